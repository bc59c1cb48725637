import { MASK } from './patterns.ts';
import { SCHEME } from './url.ts';
import { maskSuspectWords, OPERATOR, SHELL_WORD, VARIABLE } from './words.ts';

/** Programs that run the word after them. */
const LAUNCHERS = new Set(
  'exec env time nohup nice npx pnpx bunx uvx dumb-init tini newrelic-admin run-program ddtrace-run cross-env'.split(
    ' ',
  ),
);

/** Common programs and their subcommands and settings. An argument outside this list could be a password. */
const KNOWN_WORDS = new Set(
  `start run exec serve server worker workers web beat flower scheduler schedule clock cron work queue consume listen
  migrate migrations deploy release build install update upgrade head collectstatic runserver rqworker qcluster console
  shell seed setup test dev development staging prod production preview foreground daemon eval default critical high low
  mailers info debug warn warning error true false done main app api index
  node npm yarn pnpm bun deno tsx ts-node next nuxt nest remix-serve pm2 pm2-runtime prisma knex sequelize
  python python3 pip poetry pipenv uv gunicorn uvicorn daphne hypercorn waitress-serve celery rq flask alembic streamlit
  gevent eventlet gthread sync ruby bundle rails rake rackup puma unicorn sidekiq resque clockwork good_job
  java php artisan composer go mix elixir dotnet sh bash echo cd sleep nginx redis-cli psql`.split(/\s+/),
);

const FLAG =
  /^(?:--?|-[A-Za-z]|--[a-z]+(?:[-_.][a-z]+)*|-(?:jar|cp|classpath|server|ea|vv+)|-Xm[sx]\d+[kmgKMG]?|-Xss\d+[kmKM]?|-[a-zA-Z]\d{1,5})$/;
const FILE =
  /^[\w./@*+-]+\.(?:[cm]?[jt]sx?|py|rb|ru|php|jar|war|sh|exs?|go|dll|ya?ml|json|toml|ini|conf|cfg|erb|xml|sql|log|properties)$/;
const DIRECTORY =
  /^(?:\.{1,2}|(?:\.{0,2}\/)?(?:bin|app|src|lib|dist|build|target|config|scripts?|public|vendor|tmp|web)\/[a-z\d_./*-]*)$/;
/** `shop.wsgi`, `main:app`, `uvicorn.workers.UvicornWorker` and a listening address. */
const ENTRY_POINT =
  /^(?:[a-z_][\w.]*\.[aw]sgi(?::\w+)?|[a-z_][\w.]*:(?:app|application|api|server|create_app)|uvicorn\.workers\.\w+|(?:0\.0\.0\.0|127\.0\.0\.1|localhost|\[::\])?(?::(?:\d{1,5}|\$\{?\w+\}?))?)$/;
/** The words after which a lower-case name is a task, a script, a module or a queue. */
const NAME_ARGUMENT_PREFIX = /^(?:rake|rails|artisan|mix|run-script|yarn|pnpm|manage\.py|--app|--queues?)$/;
/** A one-letter flag has a known meaning only for a known program: `-p` is a port to puma and a password to mysql. */
const SHORT_NAME_FLAG = /^-[mAqQ]$/;
const AMBIGUOUS_FLAG = /^-[pPk]$/;
const NAME = /^[a-z][a-z_]*(?:[:.,-][a-z][a-z_]*)*$/;
const HOST_NAME = /^(?:[a-z\d-]+\.)+(?:com|net|org|io|co|dev|cloud)(?::\d{1,5})?$/;
const PROGRAM = /^[\p{L}\p{M}\w./@+-]+$/u;

/**
 * Reduces a command line to its structure: programs, flags, script paths, variables, well-known subcommands and the
 * hosts of URLs. Every other word is masked, since a positional password looks like any other argument.
 */
export function maskCommand(command: string): string {
  let [beforePrevious, previous] = ['', ''];
  let expectsProgram = true;
  let isKnownProgram = false;
  return maskSuspectWords(command).replace(SHELL_WORD, (word) => {
    const takesName =
      NAME_ARGUMENT_PREFIX.test(previous) ||
      (isKnownProgram && SHORT_NAME_FLAG.test(previous)) ||
      (previous === 'run' && /^(?:npm|yarn|pnpm|bun)$/.test(beforePrevious));
    const isRetained =
      isStructuralWord(word) ||
      (expectsProgram && PROGRAM.test(word)) ||
      (takesName && NAME.test(word)) ||
      (FLAG.test(previous) &&
        (isKnownProgram || !AMBIGUOUS_FLAG.test(previous)) &&
        /^\d{1,5}(?::\d{1,5})?$/.test(word));
    if (expectsProgram)
      isKnownProgram = KNOWN_WORDS.has(word.replace(/^bin\/(?=rails$|rake$|bundle$|puma$|sidekiq$)/, ''));
    expectsProgram = OPERATOR.test(word) || LAUNCHERS.has(word) || (expectsProgram && word.includes('='));
    [beforePrevious, previous] = [previous, word];
    return isRetained ? word : MASK;
  });
}

/** `word` has been through `maskSuspectWords`, so an assignment or a URL has lost its secret part already. */
function isStructuralWord(word: string): boolean {
  if (
    KNOWN_WORDS.has(word) ||
    word.endsWith(MASK) ||
    SCHEME.test(word) ||
    VARIABLE.test(word.replace(/^[\w.:-]+=/, ''))
  )
    return true;
  return [OPERATOR, FLAG, FILE, DIRECTORY, ENTRY_POINT, HOST_NAME].some((pattern) => pattern.test(word));
}

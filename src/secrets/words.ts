import { hasSecretKeyword, isOpaque, MASK } from './patterns.ts';
import { reduceUrlToHost, SCHEME } from './url.ts';

const MAX_MESSAGE_LENGTH = 400;
/** Longer than any path or URL that a person types. It also bounds the time that the patterns below can take. */
const MAX_WORD_LENGTH = 1000;

/** A shell word: bare text, escapes, substitutions and quoted strings, which may be left open. Not a line continuation. */
export const SHELL_WORD =
  /(?:(?!(?<=\s)\\\r?\n)\\[\s\S]?|"(?:\\[\s\S]|[^"\\])*"?|'[^']*'?|`[^`]*`?|\$\([^)]*\)?|[^\s\\"'`])+/g;
export const VARIABLE = /^\$(?:[A-Za-z_]\w*|\{[A-Za-z_]\w*\})$/;
export const OPERATOR = /^(?:&&|\|\||[;|&])$/;

/** Flags whose value is a credential in common programs, although their names do not say so. */
const SHORT_SECRET_FLAGS = new Set(['-p', '-P', '-a', '-u', '-k', '-H', '--pw', '--pin', '--user', '--header']);

/** `python -u worker.py` and `gunicorn -k gevent`: the same flags, with a script or a worker class after them. */
const NON_SECRET_FLAG_ARGUMENT = /^(?:-u [\w./-]+\.py|-k (?:gevent|eventlet|gthread|sync|uvicorn\.workers\.\w+))$/;

/** `--token:x`, `/password:x` and `password:x`, but no task name such as `sessions:clear`. */
const COLON_ASSIGNMENT = /^((?:--?|\/)[\w.-]+|pass(?:word|wd)?|pwd|secret|token|api[_-]?key):./i;

/** A URL typed without its scheme, as curl accepts it. */
const SCHEMELESS_URL = /^((?:[a-z0-9-]+\.)+(?:com|net|org|io|co|dev|cloud)(?::\d{1,5})?)[/?]./i;

/**
 * Masks the words of a text that look like secrets: assigned values, the values of secret-sounding flags, quoted strings,
 * URLs past the host, and long opaque words. Every other word stays, so it suits text that a vendor wrote.
 */
export function maskSuspectWords(text: string): string {
  let previous = '';
  return text.replace(SHELL_WORD, (word) => {
    const masked = isSecretArgument(previous, word) ? MASK : maskWord(word);
    previous = word;
    return masked;
  });
}

function isSecretArgument(flag: string, word: string): boolean {
  if (VARIABLE.test(word) || OPERATOR.test(word) || flag.includes('=')) return false;
  if (NON_SECRET_FLAG_ARGUMENT.test(`${flag} ${word}`)) return false;
  if (/^-p$/i.test(flag) && /^\d{1,5}$/.test(word)) return false;
  if (SHORT_SECRET_FLAGS.has(flag)) return !/^(?:-[a-z]|--[a-z][a-z-]*)$/i.test(word);
  if (/^(?:bearer|basic|(?:add-)?authtoken)$/i.test(flag)) return true;
  return (flag.startsWith('-') || flag.endsWith(':')) && hasSecretKeyword(flag) && !/^--[a-z][a-z-]*$/.test(word);
}

function maskWord(word: string): string {
  if (word.length > MAX_WORD_LENGTH) return MASK;
  if (word === MASK || VARIABLE.test(word)) return word;
  const assignment = /^([\w.:-]+)=([\s\S]*)$/.exec(word);
  if (assignment) {
    const [, name = '', value = ''] = assignment;
    return isOpaque(name) ? MASK : `${name}=${VARIABLE.test(value) ? value : MASK}`;
  }
  if (/["'`\\=]|\$\(|\$\{\w+[^\w}]/.test(word)) return MASK;
  if (SCHEME.test(word)) return reduceUrlToHost(word);
  // `user:password@host`, and a value joined to its flag as in `mysql -psecret`.
  if (word.includes('://') || (word.includes(':') && word.includes('@', word.indexOf(':')))) return MASK;
  const label = COLON_ASSIGNMENT.exec(word)?.[1];
  if (label !== undefined && hasSecretKeyword(label) && !isOpaque(label)) return `${label}:${MASK}`;
  const host = SCHEMELESS_URL.exec(word)?.[1];
  if (host !== undefined) return isOpaque(host) ? MASK : host;
  if (/^-[pPaukH]./.test(word) && !/^-[pP]\d{1,5}$/.test(word)) return word.slice(0, 2) + MASK;
  return isOpaque(word) ? MASK : word;
}

/**
 * Scrubs a provider's or a library's error message as `maskSuspectWords` does, removes every known credential
 * from it, and puts it on one short line.
 */
export function scrubMessage(message: string, credentials: Iterable<string> = []): string {
  let text = message;
  for (const credential of credentials) {
    if (credential !== '') text = text.replaceAll(credential, MASK);
  }
  // Truncated last, since a truncated credential would not have matched.
  text = text.slice(0, 10 * MAX_MESSAGE_LENGTH);
  // An apostrophe inside a word opens no quotation.
  const normalizedText = text.replace(/(?<=[a-z])'(?=(?:s|t|re|ve|ll|d)\b)/gi, '’').replace(/[\s\p{Cc}]+/gu, ' ');
  const scrubbed = maskSuspectWords(normalizedText).trim();
  return scrubbed.length > MAX_MESSAGE_LENGTH ? `${scrubbed.slice(0, MAX_MESSAGE_LENGTH)}…` : scrubbed;
}

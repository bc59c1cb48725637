import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { platform } from 'node:os';
import { join } from 'node:path';
import type { ConnectContext, Environment } from '../../../collect/collector.ts';
import { DEBUG_VARIABLES } from '../../../collect/debug-logging.ts';
import { createWarning, StocktakeError } from '../../../model/diagnostic.ts';
import { MEGABYTE, readText, UnreadableFile } from '../../../text/read.ts';
import { findNetrcPassword } from './netrc.ts';

const CLI_TIMEOUT_MS = 30_000;

/** What can stand in a header. Anything else would make Node.js throw an error that quotes it. */
const TOKEN_PATTERN = /^[\x21-\x7e]{1,4096}$/;

/** Without these, any command of the CLI may update the CLI and report its own use. */
const CLI_OPT_OUT_VARIABLES = {
  HEROKU_DISABLE_AUTOUPDATE: '1',
  HEROKU_SKIP_NEW_VERSION_CHECK: '1',
  HEROKU_SKIP_ANALYTICS: '1',
  DISABLE_TELEMETRY: 'true',
};

export const CREATE_TOKEN_COMMAND = 'heroku authorizations:create --scope identity,read-protected';

export const HEROKU_CREDENTIAL_SOURCES =
  'HEROKU_API_KEY, else your netrc file, else `heroku auth:token`, which makes one request of its own';

export interface HerokuCredential {
  token: string;
  /** Asks the CLI, which now logs in to the keychain and may leave an expired token in netrc. */
  fallback?: () => Promise<string | null>;
}

type CredentialContext = Pick<ConnectContext, 'env' | 'signal' | 'report'>;

export async function findHerokuCredential(context: CredentialContext): Promise<HerokuCredential> {
  const environmentToken = context.env.HEROKU_API_KEY?.trim();
  if (environmentToken) {
    if (TOKEN_PATTERN.test(environmentToken)) return { token: environmentToken };
    throw new StocktakeError('HEROKU_API_KEY holds a space or a character that no token has. Copy the token again.');
  }
  const netrcToken = readNetrcToken(context);
  if (netrcToken) return { token: netrcToken, fallback: () => getCliToken(context) };
  const token = await getCliToken(context);
  if (token) return { token };
  throw new StocktakeError(
    `No Heroku credential was found. Run \`heroku login\`, or set HEROKU_API_KEY to a token from: ${CREATE_TOKEN_COMMAND}`,
  );
}

function readNetrcToken({ env, report }: CredentialContext): string | null {
  const homeDirectories = [env.HOME, env.USERPROFILE].filter((home): home is string => Boolean(home));
  const names = platform() === 'win32' ? ['_netrc', '.netrc'] : ['.netrc'];
  for (const path of homeDirectories.flatMap((home) => names.map((name) => join(home, name)))) {
    // The CLI prefers the encrypted file, and only the CLI can open it.
    if (existsSync(`${path}.gpg`)) return null;
    if (!existsSync(path)) continue;
    try {
      const password = findNetrcPassword(readText(path, MEGABYTE), 'api.heroku.com');
      if (password && TOKEN_PATTERN.test(password)) return password;
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      report(createWarning(`${error.problem}. It is not searched for a Heroku token.`, { file: path }));
    }
  }
  return null;
}

function getCliToken({ env, signal }: CredentialContext): Promise<string | null> {
  const options = { env: buildCliEnvironment(env), signal, timeout: CLI_TIMEOUT_MS, windowsHide: true };
  // On Windows the CLI is a batch file, which only the shell can start.
  const [program, args] =
    platform() === 'win32' ? [env.ComSpec ?? 'cmd.exe', ['/d', '/c', 'heroku auth:token']] : ['heroku', ['auth:token']];
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, stdout) => {
      const token = stdout.trim().split('\n').at(-1)?.trim() ?? '';
      resolve(!error && TOKEN_PATTERN.test(token) ? token : null);
    });
    child.stdin?.end();
  });
}

/** Leaves out what would make the CLI log its token or send it elsewhere, such as HEROKU_HOST. */
function buildCliEnvironment(env: Environment): Environment {
  const isSafeVariable = ([name]: [string, unknown]): boolean =>
    name === 'HEROKU_NETRC_WRITE' || !(/^(?:HEROKU_|NODE_DEBUG)/i.test(name) || DEBUG_VARIABLES.includes(name));
  // The last one stops cmd.exe from running a heroku.cmd that lies in the workspace.
  return {
    ...Object.fromEntries(Object.entries(env).filter(isSafeVariable)),
    ...CLI_OPT_OUT_VARIABLES,
    NoDefaultCurrentDirectoryInExePath: '1',
  };
}

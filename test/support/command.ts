import { type ChildProcess, spawn } from 'node:child_process';
import { delimiter } from 'node:path';
import { fileURLToPath } from 'node:url';

export const COMMAND = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Credentials that the loopback cloud accepts. */
export const FAKE_CREDENTIALS = {
  GOOGLE_OAUTH_ACCESS_TOKEN: 'fake-google-token',
  HEROKU_API_KEY: 'fake-heroku-token',
  OPENAI_ADMIN_KEY: 'sk-admin-fake',
};

/** A `gcloud`, a `bq` and a `heroku` that fail. Without a token, the command turns to whichever is first on the PATH. */
const STUB_DIRECTORY = fileURLToPath(new URL('./stubs', import.meta.url));

function prependStubDirectory(path: string | undefined): string {
  return path ? STUB_DIRECTORY + delimiter + path : STUB_DIRECTORY;
}

/** No real credential is found, and whatever is meant for a vendor or the metadata server meets a closed local port. */
export const ISOLATED_ENV = {
  PATH: prependStubDirectory(process.env.PATH),
  HOME: '/nonexistent',
  METADATA_SERVER_DETECTION: 'none',
  GCE_METADATA_HOST: '127.0.0.1:1',
  GCE_METADATA_ROOT: '127.0.0.1:1',
  GCE_METADATA_IP: '127.0.0.1:1',
  HTTP_PROXY: 'http://127.0.0.1:1',
  HTTPS_PROXY: 'http://127.0.0.1:1',
};

export interface CommandOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
}

export interface CommandResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Starts the built command, for a test that must signal it. */
export function startStocktake(args: string[], { cwd, env, input }: CommandOptions = {}) {
  const isolatedEnv = { ...ISOLATED_ENV, ...env, PATH: prependStubDirectory(env?.PATH ?? process.env.PATH) };
  const child: ChildProcess = spawn(process.execPath, [COMMAND, ...args], { cwd, env: isolatedEnv });
  child.stdin!.on('error', () => {}).end(input);
  const readStream = async (stream) => Buffer.concat(await stream.toArray()).toString();
  const closed = new Promise<number | null>((resolve) => child.on('close', resolve));
  const result: Promise<CommandResult> = Promise.all([closed, readStream(child.stdout), readStream(child.stderr)]).then(
    ([code, stdout, stderr]) => ({ code, stdout, stderr }),
  );
  return { child, result };
}

/** Runs the built command. */
export function runStocktake(args: string[], options?: CommandOptions): Promise<CommandResult> {
  return startStocktake(args, options).result;
}

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { CaptureScope, ConnectContext, Environment } from '../../../collect/collector.ts';
import { TransportError } from '../../../collect/http-transport.ts';
import { COLLECT_MESSAGES } from '../../../collect/messages.ts';
import { getErrorCode, StocktakeError } from '../../../model/diagnostic.ts';
import { asObject, asText } from '../../../model/values.ts';
import { parseJsonOrNull } from '../../../text/json.ts';
import { sendTokenRequest } from './token-fetch.ts';

export interface GcpCredential {
  token: string;
  account: string | null;
  /** The quota project that the credential itself names. */
  quotaProject?: string;
  /** Gets another token. Throws a `StocktakeError` when it cannot. */
  renew?(): Promise<string>;
  /** What else must never be repeated in a message. */
  secrets?: string[];
}

const TOKEN_VARIABLES = ['GOOGLE_OAUTH_ACCESS_TOKEN', 'CLOUDSDK_AUTH_ACCESS_TOKEN'];

/** These would make gcloud send its refresh token elsewhere, or log it. */
const UNSAFE_GCLOUD_VARIABLE_PATTERN =
  /^CLOUDSDK_(?:API_ENDPOINT_OVERRIDES_|AUTH_\w*HOST|CORE_UNIVERSE_DOMAIN|CORE_LOG_HTTP)/i;

/** With `auth/impersonate_service_account` set, the token is not that of the account that is logged in. */
const IMPERSONATION_PATTERN = /All API calls will be executed as \[([^\]]+)\]/;

export async function findGcpCredential(scope: CaptureScope, context: ConnectContext): Promise<GcpCredential> {
  const { env } = context;
  for (const name of TOKEN_VARIABLES) {
    const token = env[name]?.trim();
    if (token) return { token: validateToken(token, name), account: null };
  }
  const file = findDefaultCredentialsFile(env);
  if (file) return (await import('./default-credentials.ts')).loadCredentialsFile(file, context);

  const gcloudCredential = await getGcloudCredential(context, scope.useMetadataServer ?? false);
  if (gcloudCredential) return gcloudCredential;
  if (scope.useMetadataServer) return getMetadataServerCredential(context);
  throw new StocktakeError(
    'No Google Cloud credential was found. Set GOOGLE_OAUTH_ACCESS_TOKEN, or run: gcloud auth application-default ' +
      'login. On a Google Cloud machine, add --use-metadata-server.',
  );
}

/** Node.js quotes a header's value in its error when the value cannot be sent. */
export function validateToken(token: unknown, source: string): string {
  if (typeof token === 'string' && /^[\x21-\x7e]+$/.test(token)) return token;
  throw new StocktakeError(`${source} does not give an access token, which is one word of printable characters.`);
}

function findDefaultCredentialsFile(env: Environment): string | null {
  if (env.GOOGLE_APPLICATION_CREDENTIALS) return env.GOOGLE_APPLICATION_CREDENTIALS;
  const directories = env.CLOUDSDK_CONFIG
    ? [env.CLOUDSDK_CONFIG]
    : [env.APPDATA && join(env.APPDATA, 'gcloud'), env.HOME && join(env.HOME, '.config', 'gcloud')];
  const files = directories.flatMap((directory) =>
    directory ? join(directory, 'application_default_credentials.json') : [],
  );
  return files.find((file) => existsSync(file)) ?? null;
}

/** Null when gcloud is not installed or not logged in. */
async function getGcloudCredential(
  { env, signal, transport }: ConnectContext,
  mayUseMetadata: boolean,
): Promise<GcpCredential | null> {
  const path = Object.entries(env).find(([name]) => name.toUpperCase() === 'PATH')?.[1];
  if (!path) return null;
  const options = {
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !UNSAFE_GCLOUD_VARIABLE_PATTERN.test(name))),
      // gcloud copies what it prints into a log file.
      CLOUDSDK_CORE_DISABLE_FILE_LOGGING: 'true',
      CLOUDSDK_CORE_DISABLE_PROMPTS: 'true',
      // Its configuration could silence it, log its traffic, or wrap the token in another format.
      CLOUDSDK_CORE_USER_OUTPUT_ENABLED: 'true',
      CLOUDSDK_CORE_VERBOSITY: 'warning',
      CLOUDSDK_CORE_LOG_HTTP: 'false',
      CLOUDSDK_CORE_FORMAT: '',
      CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: 'true',
      CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: 'true',
      ...(!mayUseMetadata && { CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false' }),
      // Without this, Windows would run a gcloud.cmd that lies in the workspace.
      NoDefaultCurrentDirectoryInExePath: '1',
    },
    signal,
    timeout: transport.stallTimeout,
  };
  // On Windows gcloud is a batch file, which only the command interpreter can start.
  const interpreter = env.ComSpec ?? env.COMSPEC;
  const runGcloud = async (...args: string[]): Promise<{ value: string | null; warnings: string }> => {
    try {
      const [program, prefixArgs] = interpreter ? [interpreter, ['/d', '/c', 'gcloud']] : ['gcloud', []];
      const { stdout, stderr } = await promisify(execFile)(program, [...prefixArgs, ...args], options);
      return { value: asText(stdout.trim()), warnings: stderr };
    } catch {
      return { value: null, warnings: '' };
    }
  };
  const printToken = (): ReturnType<typeof runGcloud> => runGcloud('auth', 'print-access-token');
  const [token, account] = await Promise.all([printToken(), runGcloud('config', 'get-value', 'account')]);
  if (token.value === null) return null;
  return {
    token: validateToken(token.value, 'gcloud'),
    account: parseEmail(IMPERSONATION_PATTERN.exec(token.warnings)?.[1] ?? account.value),
    renew: async () => validateToken((await printToken()).value, 'gcloud'),
  };
}

async function getMetadataServerCredential({ env, transport, signal }: ConnectContext): Promise<GcpCredential> {
  const host = env.GCE_METADATA_HOST ?? 'metadata.google.internal';
  async function readMetadataEntry(entry: string): Promise<string> {
    try {
      const url = new URL(`http://${host}/computeMetadata/v1/instance/service-accounts/default/${entry}`);
      const response = await sendTokenRequest(
        url,
        { headers: { 'Metadata-Flavor': 'Google' } },
        transport.stallTimeout,
        signal,
      );
      if (response.status !== 200) throw new TransportError(COLLECT_MESSAGES.httpStatus(response));
      return response.body.toString();
    } catch (error) {
      const reason = error instanceof TransportError ? error.message : getErrorCode(error);
      throw new StocktakeError(`The metadata server gave no token (${reason}). It answers only inside Google Cloud.`);
    }
  }
  async function fetchToken(): Promise<string> {
    const response = await readMetadataEntry('token');
    return validateToken(asObject(parseJsonOrNull(response)).access_token, 'The metadata server');
  }
  const token = await fetchToken();
  return { token, account: parseEmail(await readMetadataEntry('email').catch(() => null)), renew: fetchToken };
}

function parseEmail(text: string | null): string | null {
  return text !== null && /^[^\s@]+@[^\s@]+$/.test(text) ? text : null;
}

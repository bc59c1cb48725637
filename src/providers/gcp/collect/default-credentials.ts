import type { AuthClient, JWTInput, OAuth2ClientOptions } from 'google-auth-library';
import type { ConnectContext } from '../../../collect/collector.ts';
import { runWithoutDebugLogging } from '../../../collect/debug-logging.ts';
import { TransportError } from '../../../collect/http-transport.ts';
import { StocktakeError } from '../../../model/diagnostic.ts';
import type { JsonObject } from '../../../model/json.ts';
import { asObject, asText } from '../../../model/values.ts';
import { parseJsonOrNull, readJson } from '../../../text/json.ts';
import { MEGABYTE, UnreadableFile } from '../../../text/read.ts';
import { type GcpCredential, validateToken } from './credentials.ts';
import { sendTokenRequest, type TokenRequest, UNUSED_AGENT } from './token-fetch.ts';

/** The asset inventory accepts no read-only scope. */
const SCOPES = ['https://www.googleapis.com/auth/cloud-platform'];

const CREDENTIAL_TYPES = [
  'authorized_user',
  'service_account',
  'impersonated_service_account',
  'external_account',
  'external_account_authorized_user',
];

/**
 * Application default credentials from a file. The library's own search is not used: it asks the metadata server and
 * runs gcloud to find a project.
 */
export async function loadCredentialsFile(file: string, { transport, signal }: ConnectContext): Promise<GcpCredential> {
  const json = asObject(readJson(file, MEGABYTE));
  if (!CREDENTIAL_TYPES.includes(String(json.type))) {
    throw new UnreadableFile(
      file,
      `is not a Google credentials file: its type must be one of ${CREDENTIAL_TYPES.join(', ')}`,
    );
  }
  if ((json.universe_domain ?? 'googleapis.com') !== 'googleapis.com') {
    throw new UnreadableFile(file, 'is for another universe than googleapis.com, the only one on the allowlist');
  }

  // The library's errors carry the request, with its refresh token or signed assertion, so only this is reported.
  let problem = 'the file lacks a field, or its key is unusable';
  async function fetchImplementation(address: string | URL | Request, request: TokenRequest = {}): Promise<Response> {
    const url = new URL(String(address));
    try {
      const { status, body } = await sendTokenRequest(url, request, transport.stallTimeout, signal);
      const code = asText(asObject(parseJsonOrNull(body.toString())).error) ?? '';
      problem = `${url.host} answered HTTP ${status}${/^[a-z_]{1,40}$/.test(code) ? `, ${code}` : ''}`;
      return new Response(body, { status, headers: { 'content-type': 'application/json' } });
    } catch (error) {
      if (error instanceof TransportError) problem = `${url.host}: ${error.message}`;
      throw error;
    }
  }

  // A new client each time, since one that holds a token which has not expired would hand it out again.
  const fetchToken = (): Promise<string> =>
    runWithoutDebugLogging(async () => {
      try {
        const client = await createAuthClient(json, {
          transporterOptions: { fetchImplementation, agent: UNUSED_AGENT },
        });
        return validateToken((await client.getAccessToken()).token, file);
      } catch {
        throw new StocktakeError(
          `${file} gave no access token: ${problem}. Renew it (gcloud auth application-default login), or set ` +
            'GOOGLE_OAUTH_ACCESS_TOKEN.',
        );
      }
    });

  const secrets = [json, asObject(json.source_credentials)].flatMap(({ refresh_token, client_secret }) =>
    [refresh_token, client_secret].flatMap((secret) => asText(secret) ?? []),
  );
  const account = getImpersonatedAccount(json) ?? asText(json.client_email) ?? asText(json.account);
  return {
    token: await fetchToken(),
    account,
    quotaProject: asText(json.quota_project_id) ?? undefined,
    renew: fetchToken,
    secrets,
  };
}

/** Each type has its own constructor here, because the library's `fromJSON` prints a deprecation warning. */
async function createAuthClient(json: JsonObject, options: OAuth2ClientOptions): Promise<AuthClient> {
  const library = await import('google-auth-library');
  if (json.type === 'authorized_user' || json.type === 'service_account') {
    const client =
      json.type === 'authorized_user'
        ? new library.UserRefreshClient(options)
        : new library.JWT({ ...options, scopes: SCOPES });
    client.fromJSON(json as JWTInput);
    return client;
  }
  // The constructors check these options.
  const externalOptions = { ...json, ...options, scopes: SCOPES } as never;
  if (json.type === 'external_account_authorized_user')
    return new library.ExternalAccountAuthorizedUserClient(externalOptions);
  if (json.type === 'external_account') {
    const source = asObject(json.credential_source);
    if (source.environment_id) return new library.AwsClient(externalOptions);
    return new (source.executable ? library.PluggableAuthClient : library.IdentityPoolClient)(externalOptions);
  }
  if (json.type !== 'impersonated_service_account') throw new TypeError('source_credentials has an unsupported type');
  // The library would give the source credential its own transport.
  return new library.Impersonated({
    sourceClient: await createAuthClient(asObject(json.source_credentials), options),
    targetPrincipal: getImpersonatedAccount(json) ?? undefined,
    delegates: Array.isArray(json.delegates) ? json.delegates.map(String) : [],
    targetScopes: SCOPES,
  });
}

function getImpersonatedAccount({ service_account_impersonation_url: url }: JsonObject): string | null {
  return /([^/]+):generateAccessToken$/.exec(asText(url) ?? '')?.[1] ?? null;
}

import type { ConnectContext, ProviderClient, RequestFailure } from '../../../collect/collector.ts';
import type { HttpResponse } from '../../../collect/http-transport.ts';
import type { AllowedRequest } from '../../../collect/request-validator.ts';
import { asObject, asText } from '../../../model/values.ts';
import { parseJsonOrNull } from '../../../text/json.ts';
import { CREATE_TOKEN_COMMAND, findHerokuCredential } from './credentials.ts';
import { HEROKU_COLLECT_MESSAGES } from './messages.ts';
import { createRateLimiter } from './rate-limiter.ts';
import { sendHerokuRequest } from './transport.ts';

const PLATFORM_HOST = 'api.heroku.com';

export interface HerokuClient extends ProviderClient {
  /** Whether Heroku has said that the token's scopes leave out config vars. */
  lacksProtectedScope(): boolean;
}

export async function connectHeroku(context: ConnectContext): Promise<HerokuClient> {
  const { token: initialToken, fallback } = await findHerokuCredential(context);
  const rateLimiter = createRateLimiter(context);
  const tokens = [initialToken];
  let token = initialToken;
  let scopes: string | null = null;

  const lacksProtectedScope = (): boolean => scopes !== null && !/global|protected/.test(scopes);

  return {
    async send(request, signal) {
      if (request.host !== PLATFORM_HOST) return sendHerokuRequest(context.transport, request, token, signal);
      const releaseSlot = await rateLimiter.acquireSlot();
      let response: HttpResponse | undefined;
      try {
        response = await sendHerokuRequest(context.transport, request, token, signal);
        scopes = asText(response.headers['oauth-scope']) ?? scopes;
        return response;
      } finally {
        releaseSlot(response ? getRemainingRequests(response) : null);
      }
    },
    explainError: (response, request) => explainHerokuError(response, request, lacksProtectedScope()),
    async refresh() {
      const fallbackToken = await fallback?.();
      if (!fallbackToken || tokens.includes(fallbackToken)) return false;
      tokens.push(fallbackToken);
      token = fallbackToken;
      return true;
    },
    credentials: () => tokens,
    lacksProtectedScope,
  };
}

/** An error's figure is not used: a 429 has its own backoff, and a 401 is counted against another bucket. */
function getRemainingRequests({ status, headers }: HttpResponse): number | null {
  const headerValue = asText(headers['ratelimit-remaining']);
  return headerValue !== null && /^\d+$/.test(headerValue) && status !== 429 && status !== 401
    ? Number(headerValue)
    : null;
}

function explainHerokuError(
  { status, body }: HttpResponse,
  { call, host }: AllowedRequest,
  lacksScope: boolean,
): Partial<RequestFailure> {
  const { id, message } = asObject(parseJsonOrNull(body.toString()));
  const failure = { message: asText(message) ?? undefined };
  const parameters = { scope: call.permission, command: CREATE_TOKEN_COMMAND };

  // A token that the Platform API accepts can still be refused here, and that must not stop the capture.
  if (host !== PLATFORM_HOST && (status === 401 || status === 403))
    return { ...failure, reason: 'denied', advice: HEROKU_COLLECT_MESSAGES.dataApiDenied() };
  if (status === 401) return { ...failure, advice: HEROKU_COLLECT_MESSAGES.logIn(parameters) };
  if (status === 402) return { ...failure, reason: 'denied', advice: HEROKU_COLLECT_MESSAGES.paymentRequired() };
  if (status === 403) {
    if (id === 'two_factor') return { ...failure, advice: HEROKU_COLLECT_MESSAGES.secondFactorRequired(parameters) };
    if (id === 'suspended') return { ...failure, advice: HEROKU_COLLECT_MESSAGES.suspended() };
    if (call.permission === 'identity' || (call.permission === 'read-protected' && lacksScope))
      return { ...failure, advice: HEROKU_COLLECT_MESSAGES.createScopedToken(parameters) };
    return { ...failure, advice: HEROKU_COLLECT_MESSAGES.requestAccess(parameters) };
  }
  if (status === 404 && (call.id === 'app' || call.id === 'team')) {
    const command = call.id === 'app' ? 'heroku apps --all' : 'heroku teams';
    return { ...failure, advice: HEROKU_COLLECT_MESSAGES.checkName({ command }) };
  }
  return failure;
}

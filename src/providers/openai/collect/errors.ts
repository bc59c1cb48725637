import type { RequestFailure } from '../../../collect/collector.ts';
import type { HttpResponse } from '../../../collect/http-transport.ts';
import type { AllowedRequest } from '../../../collect/request-validator.ts';
import { asObject, asText } from '../../../model/values.ts';
import { parseJsonOrNull } from '../../../text/json.ts';
import { OPENAI_COLLECT_MESSAGES } from './messages.ts';

/** The types and codes of a 429 that no wait ends. */
const QUOTA_EXHAUSTED_PATTERN = /^(insufficient_quota|credit_balance_exhausted|\w+_(spend|usage)_limit_exceeded)$/;

/** Says what an error response means. As in OpenAI's client, `x-should-retry` outranks the status. */
export function explainOpenaiError(response: HttpResponse, request: AllowedRequest): Partial<RequestFailure> {
  const shouldRetryHeader = response.headers['x-should-retry'];
  return {
    ...((shouldRetryHeader === 'true' || shouldRetryHeader === 'false') && { retryable: shouldRetryHeader === 'true' }),
    ...classifyError(response, request),
  };
}

function classifyError({ status, body }: HttpResponse, { call }: AllowedRequest): Partial<RequestFailure> {
  // `error` is an object, or for some scope errors a bare string.
  const { error } = asObject(parseJsonOrNull(body.toString()));
  const { type, code, message: detail } = asObject(error);
  const errorMessage = asText(error) ?? asText(detail);

  // OpenAI has answered a missing scope with both 401 and 403.
  if ((status === 401 || status === 403) && /missing scopes?/i.test(errorMessage ?? '')) {
    const scope = call.permission;
    return {
      reason: 'denied',
      note: OPENAI_COLLECT_MESSAGES.scopeMissing({ scope }),
      advice: OPENAI_COLLECT_MESSAGES.useAdminKey({ scope }),
    };
  }
  // The message of a 401 can repeat part of the key.
  if (status === 401)
    return { note: OPENAI_COLLECT_MESSAGES.keyRejected(), advice: OPENAI_COLLECT_MESSAGES.setAdminKey() };
  const message = errorMessage?.replace(/\bsk-\S+/g, 'the key');
  if (status === 403 && /country, region/i.test(errorMessage ?? '')) {
    return { message, advice: OPENAI_COLLECT_MESSAGES.useSupportedCountry() };
  }
  if (status === 429 && [type, code].some((each) => QUOTA_EXHAUSTED_PATTERN.test(asText(each) ?? ''))) {
    const advice = OPENAI_COLLECT_MESSAGES.addCredit();
    return { retryable: false, note: OPENAI_COLLECT_MESSAGES.quotaExhausted(), message, advice };
  }
  // A 409 is a lock that timed out.
  return status === 409 ? { reason: 'unavailable', message } : { message };
}

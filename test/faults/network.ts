import { createHash } from 'node:crypto';
import { dispatchMockRequest, type MockRequest, type MockResponse, type MockService } from '../cloud/server.ts';

const FAULTS = [
  '429',
  '500',
  '503',
  'reset',
  'stall',
  'stall_body',
  'cut',
  'truncated',
  'html',
  'wrong_form',
  'loop',
  '403',
] as const;

/** A number from 0 to 1 that depends on its arguments alone, so that a seed replays whatever order requests come in. */
function hashToUnitInterval(...parts: unknown[]): number {
  return createHash('sha256').update(parts.join('\n')).digest().readUInt32BE() / 2 ** 32;
}

/** Puts a seed's faults in front of `services`: some pass after an attempt, some last, and a token may expire. */
export function injectNetworkFaults(seed: number, services: MockService[]): MockService {
  const transientRate = 0.3 * hashToUnitInterval(seed, 'passing');
  const persistentRate = 0.25 * hashToUnitInterval(seed, 'lasting') ** 2;
  const attempts = new Map<string, number>();
  const countAttempt = (key: string) => attempts.set(key, (attempts.get(key) ?? 0) + 1).get(key)!;

  return async (request) => {
    const vendor = request.host.split('.').at(-2)!;
    if (
      hashToUnitInterval(seed, vendor) < 0.15 &&
      countAttempt(vendor) > 80 * hashToUnitInterval(seed, vendor, 'expiry')
    )
      return { status: 401 };

    const requestKey = `${request.host}${request.path}?${request.query} ${request.headers.range}`;
    const faultAttempt =
      hashToUnitInterval(seed, requestKey) < persistentRate
        ? 0
        : hashToUnitInterval(seed, requestKey, countAttempt(requestKey)) < transientRate
          ? attempts.get(requestKey)
          : null;
    const response = await dispatchMockRequest(services, request);
    if (faultAttempt === null) return response;
    const fault = FAULTS[Math.floor(FAULTS.length * hashToUnitInterval(seed, requestKey, faultAttempt, 'kind'))];
    // Stalls take real time, so most of them are played as resets.
    return applyFault(
      fault.startsWith('stall') && hashToUnitInterval(seed, requestKey, 'stall') > 0.1 ? 'reset' : fault,
      response,
      request,
    );
  };
}

function applyFault(fault: (typeof FAULTS)[number], response: MockResponse, request: MockRequest): MockResponse {
  if (/^\d+$/.test(fault)) return { status: Number(fault) };
  if (fault === 'truncated') return { ...response, body: JSON.stringify(response.body).slice(0, -1) };
  if (fault === 'html') return { body: '<html>Service unavailable</html>' };
  if (fault === 'wrong_form') return { body: Array.isArray(response.body) ? {} : [] };
  if (fault !== 'loop') return { ...response, fault };

  if (response.status === 206)
    return {
      ...response,
      headers: {
        ...response.headers,
        'Next-Range': String(request.headers.range),
        'next-range': String(request.headers.range),
      },
    };
  const [key, queryParameter] = request.query.has('pageToken') ? ['nextPageToken', 'pageToken'] : ['next_page', 'page'];
  const token = request.query.get(queryParameter);
  return token === null ? response : { ...response, body: { ...response.body, has_more: true, [key]: token } };
}

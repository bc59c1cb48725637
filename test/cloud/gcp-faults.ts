import * as fc from 'fast-check';
import {
  buildGoogleError,
  buildPermissionDeniedError,
  buildRateLimitError,
  buildServiceDisabledError,
} from './gcp-responses.ts';
import type { MockResponse, MockService } from './server.ts';

const FAULTS: Record<string, MockResponse> = {
  denied: buildPermissionDeniedError(),
  disabled: buildServiceDisabledError('any.googleapis.com', '111'),
  rejected: buildGoogleError(400, 'Bad request'),
  absent: buildGoogleError(404, 'Not found'),
  expired: buildGoogleError(401, 'Expired'),
  limited: buildRateLimitError(),
  down: buildGoogleError(503, 'Unavailable'),
  redirect: { status: 302, headers: { location: 'http://127.0.0.1:1/' } },
  reset: { fault: 'reset' },
  cut: { fault: 'cut', body: { items: [] } },
  page: { body: '<html>Sign in</html>' },
  errorAs200: { body: { error: { code: 500 } } },
  wrongForm: { body: [] },
};

/** A plan of faults: which requests fail, chosen by a hash of each, and how. */
export const faultPlanArbitrary = fc.record({
  access: fc.constantFrom('full', 'viewer', 'asset_viewer'),
  bareSearch: fc.boolean(),
  faults: fc.array(fc.constantFrom(...Object.keys(FAULTS)), { minLength: 1, maxLength: 3 }),
  percent: fc.constantFrom(3, 10, 30, 60),
  salt: fc.nat(),
});

/** The same request always meets the same fate, so that retries do not heal it. */
export function createFaultInjector({
  faults,
  percent,
  salt,
}: {
  faults: string[];
  percent: number;
  salt: number;
}): MockService {
  return ({ host, path, query }) => {
    let hash = salt;
    for (const character of `${host}${path}${query.get('contentType')}${query.get('pageToken')}`) {
      hash = Math.imul(hash ^ character.charCodeAt(0), 16_777_619) >>> 0;
    }
    return hash % 100 < percent ? FAULTS[faults[(hash >>> 8) % faults.length]] : undefined;
  };
}

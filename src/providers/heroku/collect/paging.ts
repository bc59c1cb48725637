import type { Pager } from '../../../collect/collector.ts';
import { HEROKU_COLLECT_MESSAGES } from './messages.ts';

/** Asks for the largest page that Heroku gives; the default is 200 items. */
export function buildFirstPageRange(sortKey: string): string {
  return `${sortKey} ..; max=1000`;
}

/** Heroku answers 206 with a `Next-Range` header, which is sent back as `Range`. */
export const rangePager: Pager = {
  getPageParams: (params, range) => ({ ...params, range }),
  getNextCursor(_page, { status, headers }) {
    const range = [headers['next-range'] ?? []].flat()[0]?.trim();
    if (range) return range;
    return status === 206 ? { pagingError: HEROKU_COLLECT_MESSAGES.nextRangeMissing() } : null;
  },
};

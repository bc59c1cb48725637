import type { Capture, Source } from './manifest.ts';

/** How complete one source's capture is. */
export interface SourceSummary
  extends Pick<Source, 'provider' | 'account' | 'scope' | 'topics' | 'method' | 'status' | 'captured_at'> {
  calls: Record<Capture['status'], number>;
  items: number;
}

export function summariseSource(source: Source, captures: Capture[]): SourceSummary {
  const { provider, account, scope, topics, method, captured_at } = source;
  const calls = { ok: 0, partial: 0, failed: 0, skipped: 0 };
  let items = 0;
  for (const capture of captures) {
    calls[capture.status] += 1;
    if (capture.covers.kinds.length > 0) items += capture.items;
  }
  // A file that was damaged after the capture leaves it partial, whatever the manifest says.
  const status = source.status === 'complete' && calls.partial + calls.failed > 0 ? 'partial' : source.status;
  return { provider, account, scope, topics, method, status, captured_at, calls, items };
}

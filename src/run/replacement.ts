import { type Capture, type Source, type Topic, WILDCARD } from '../model/manifest.ts';
import { isEmpty } from '../model/values.ts';

export interface SourceCaptures {
  source: Source;
  captures: Capture[];
}

/** Whether a capture holds resources or spend, and not only the account's name. */
export function hasData(capture: Capture): boolean {
  return capture.pages > 0 && capture.covers.kinds.length > 0;
}

/**
 * Whether `newer` is a complete replacement for one topic of `older`: the same account, all of its scope, contents and
 * period, no older, and at least as complete. When it is not, the manifest retains both.
 */
export function canReplace(newer: SourceCaptures, older: SourceCaptures, topic: Topic): boolean {
  const [next, previous] = [newer.source, older.source];
  if (next.provider !== previous.provider || !next.topics.includes(topic)) return false;
  const scope = new Set(next.scope);
  if (!scope.has(WILDCARD) && !previous.scope.every((name) => scope.has(name))) return false;

  const storedCaptures = older.captures.filter((capture) => capture.topic === topic);
  if (!storedCaptures.some(hasData)) return true;
  return (
    next.status !== 'interrupted' &&
    Date.parse(next.captured_at) >= Date.parse(previous.captured_at) &&
    isSameAccount(next, previous) &&
    includesContents(next, previous) &&
    (topic !== 'spend' || includesPeriod(next, previous)) &&
    isAsComplete(
      newer.captures.filter((capture) => capture.topic === topic),
      storedCaptures,
    )
  );
}

/** The scope `*` means what a credential can see. Unless `contents` say what that is, two unnamed accounts may differ. */
function isSameAccount(next: Source, { account, scope, contents = {} }: Source): boolean {
  return next.account === account && (account !== null || !scope.includes(WILDCARD) || !isEmpty(contents));
}

/** A source that does not record its contents could hold anything. */
function includesContents({ contents: available = {} }: Source, { contents: required }: Source): boolean {
  if (required === undefined) return false;
  return Object.entries(required).every(([name, version]) => (available[name] ?? -1) >= version);
}

function includesPeriod({ period: next }: Source, { period: previous }: Source): boolean {
  return !!next && !!previous && next.since <= previous.since && next.until >= previous.until;
}

/** False when a call failed in `next` that gave more in `previous`. */
function isAsComplete(next: Capture[], previous: Capture[]): boolean {
  if (!next.some(hasData)) return false;
  const byCall = Map.groupBy(previous, ({ call }) => call);
  const byKey = new Map(previous.map((capture) => [capture.key, capture]));
  return next.filter(isIncomplete).every((failed) => {
    const previousCapture = byKey.get(failed.key);
    if (previousCapture) return previousCapture.status !== 'ok' && previousCapture.items <= failed.items;
    return !byCall.get(failed.call)?.some(hasData);
  });
}

/** A refusal that the collector tolerates is recorded as `not_applicable`, and still hides data. */
function isIncomplete({ status, reason, http_status: httpStatus }: Capture): boolean {
  return status !== 'ok' && (reason !== 'not_applicable' || httpStatus === 403);
}

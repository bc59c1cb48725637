import type { Gap } from '../../../../model/drift-report.ts';
import { readMessage, withMessages } from '../../../../model/message.ts';
import { sortUniqueStrings } from '../../../../model/values.ts';
import { HEROKU_DRIFT_MESSAGES } from '../messages.ts';
import type { HerokuAccount } from './index.ts';

/** More gaps than this that differ only in their app are reported as one. The manifest still has each. */
const MAX_SIMILAR_GAPS = 10;

/** The gaps that the captures leave, with one for an inaccessible app instead of one for each of its calls. */
export function listAccountGaps(account: HerokuAccount): Gap[] {
  const gaps = account.snapshots.flatMap((snapshot) => {
    const parents = account.parentResources.filter((parent) => parent.snapshot === snapshot);
    const pipelines = new Map(
      parents.flatMap(({ type, scope, name }) => (type === 'pipeline' ? [[scope, `pipeline:${name}`]] : [])),
    );
    const failures = new Map(parents.map((parent) => [parent.scope, account.getFailure(parent)]));

    return [...Map.groupBy(snapshot.gaps, ({ gap }) => gap.scope)].flatMap(([scope, entries]): Gap[] => {
      const scopeGaps = entries.map(({ gap }) => gap);
      if (scope === null) return scopeGaps;
      const failure = failures.get(scope);
      const appLevelGap = failure && entries.find(({ cause }) => cause === failure)?.gap;
      return appLevelGap
        ? [{ ...appLevelGap, kind: null }]
        : scopeGaps.map((gap) => ({ ...gap, scope: pipelines.get(scope) ?? scope }));
    });
  });

  return [...Map.groupBy(gaps, ({ kind, reason, detail }) => `${kind} ${reason} ${detail}`).values()].flatMap(
    (similarGaps) => {
      const [first] = similarGaps;
      if (!first || similarGaps.length <= MAX_SIMILAR_GAPS) return similarGaps;
      const scopes = sortUniqueStrings(similarGaps.flatMap(({ scope }) => scope ?? []));
      const detail = HEROKU_DRIFT_MESSAGES.similarGaps({
        detail: readMessage(first, 'detail'),
        scopeCount: scopes.length,
        scopes,
      });
      return [{ ...first, scope: null, ...withMessages({ detail, advice: readMessage(first, 'advice') }) }];
    },
  );
}

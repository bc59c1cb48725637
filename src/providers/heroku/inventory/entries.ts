import type { DriftOutcome } from '../../../drift/drift-input.ts';
import type { Finding } from '../../../model/drift-report.ts';
import { UUID_PATTERN } from '../../../model/heroku-api.ts';
import type { HerokuResourceType } from '../../../model/heroku-inventory.ts';
import { compareText } from '../../../model/values.ts';
import type { HerokuParentResource } from '../drift/account/parent-resources.ts';
import type { HerokuExpectedResource } from '../drift/expected-resources.ts';
import type { HerokuDriftInput } from '../drift/index.ts';
import type { HerokuLiveResource } from '../drift/live.ts';
import type { HerokuParentReference } from '../drift/parents.ts';

/** One resource with both of its sides. */
export interface HerokuInventoryEntry {
  type: HerokuResourceType;
  live: HerokuLiveResource | null;
  /** Several can each manage a part of it, as with config vars. */
  expectedResources: HerokuExpectedResource[];
  findings: Finding[];
  liveParent: HerokuParentResource | null;
  /** Its app, space, pipeline or team: by name, else by the address that declares it, else null. */
  parent: string | null;
  /** Tells parents apart where names do not. */
  parentKey: HerokuParentResource | string | null;
}

/** What the inventory lists: all that has a kind, less what merely comes with its parent. */
export function buildInventoryEntries(driftInput: HerokuDriftInput, outcomes: DriftOutcome[]): HerokuInventoryEntry[] {
  const liveResources = new Map<unknown, HerokuLiveResource>(driftInput.live.map((live) => [live, live]));
  const expectedResources = new Map<unknown, HerokuExpectedResource>(
    driftInput.expectedResources.map((expectedResource) => [expectedResource, expectedResource]),
  );
  const sortedOutcomes = outcomes.toSorted((a, b) => compareText(a.finding.id, b.finding.id));

  return [...Map.groupBy(sortedOutcomes, (outcome) => outcome.live ?? outcome).values()].flatMap(
    (outcomeGroup): HerokuInventoryEntry[] => {
      const live = liveResources.get(outcomeGroup[0]?.live) ?? null;
      const groupResources = outcomeGroup.flatMap(
        ({ expectedResource }) => expectedResources.get(expectedResource) ?? [],
      );
      const type = (live?.definition ?? groupResources[0]?.definition)?.kind;
      if (!type || (live?.ownership?.implied && groupResources.length === 0)) return [];
      const liveParent = live?.parent ?? groupResources[0]?.parent?.liveParent ?? null;
      const parent = liveParent?.name ?? getParentLabel(groupResources[0]?.parent ?? null);
      return [
        {
          type,
          live,
          expectedResources: groupResources,
          findings: outcomeGroup.map(({ finding }) => finding),
          liveParent,
          parent,
          parentKey: liveParent ?? parent,
        },
      ];
    },
  );
}

export function getParentLabel(parent: HerokuParentReference | null): string | null {
  if (typeof parent?.name === 'string' && !UUID_PATTERN.test(parent.name)) return parent.name;
  return parent?.declared?.address ?? null;
}

import type { Config } from '../model/config.ts';
import { Unknown } from '../model/partial.ts';
import type { Provider } from '../model/provider.ts';
import { UNALLOCATED } from '../model/spend-profile.ts';
import { sortUniqueStrings } from '../model/values.ts';
import type { LedgerEntry, LedgerPartition } from './ledger.ts';
import { listLedgerEntries } from './ledger.ts';

export type Labels = ReadonlyMap<string, string>;

/** The user's mapping. A label is more specific than a project or app and wins; among equals, the first listed does. */
export interface CostCenters {
  mapped: boolean;
  usesLabels: boolean;
  /** The cost centre whose labels a charge all has, or empty. */
  findByLabels(labels: Labels): string;
  getCostCenter(provider: Provider, entry: Pick<LedgerEntry, 'scope' | 'scopeName' | 'labelCenter'>): string;
  /** The patterns that match no project or app, where the providers that they are for have some. */
  listUnmatched(
    months: readonly { provider: Provider; partitions: LedgerPartition[] }[],
  ): { center: string; pattern: string }[];
}

/** The key of a cost centre that lists a provider's scopes. */
export type CostCenterKey = 'projects' | 'apps';

export function createCostCenters(
  mapping: Config['cost_centers'],
  sources: readonly { provider: Provider; costCenterKey: CostCenterKey }[],
): CostCenters {
  const keyByProvider = new Map(sources.map(({ provider, costCenterKey }) => [provider, costCenterKey]));
  const centers = Object.entries(mapping).map(([name, center]) => ({ name, ...center }));
  const labelled = centers.filter(({ labels }) => Object.keys(labels).length > 0);
  const byScope = new Map<string, string>();

  function findScopeCenter(provider: Provider, names: (string | null)[]): string {
    const key = keyByProvider.get(provider);
    const center =
      key &&
      centers.find((candidate) =>
        candidate[key].some((pattern) => names.some((name) => matchesPattern(pattern, name))),
      );
    return center?.name ?? UNALLOCATED;
  }

  return {
    mapped: centers.length > 0,
    usesLabels: labelled.length > 0,
    findByLabels: (labels) =>
      labelled.find((center) =>
        Object.entries(center.labels).every(([key, value]) => matchesPattern(value, labels.get(key))),
      )?.name ?? '',
    listUnmatched: (months) =>
      [...new Set(keyByProvider.values())].flatMap((key) => {
        const billed = centers.length > 0 ? months.filter(({ provider }) => keyByProvider.get(provider) === key) : [];
        const names = sortUniqueStrings(
          billed.flatMap(({ partitions }) =>
            listLedgerEntries(partitions).flatMap(({ scope, scopeName }) =>
              [scope, scopeName].filter((name) => name !== null),
            ),
          ),
        );
        const isUnmatched = (pattern: string): boolean =>
          names.length > 0 && !names.some((name) => matchesPattern(pattern, name));
        return centers.flatMap((center) =>
          center[key].filter(isUnmatched).map((pattern) => ({ center: center.name, pattern })),
        );
      }),
    getCostCenter(provider, { scope, scopeName, labelCenter }) {
      if (labelCenter !== null) return labelCenter;
      const key = `${provider}\0${scope}\0${scopeName}`;
      return byScope.getOrInsertComputed(key, () => findScopeCenter(provider, [scope, scopeName]));
    },
  };
}

/** `*` stands for any text. */
function matchesPattern(pattern: string, text: string | null | undefined): boolean {
  if (typeof text !== 'string') return false;
  return pattern.includes('*') ? new Unknown(pattern.split('*')).couldEqual(text) : pattern === text;
}

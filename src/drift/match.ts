import { couldEqual, type Unknown } from '../model/partial.ts';
import type { DriftInput, ExpectedResource, LiveResource } from './drift-input.ts';

export interface MatchResult {
  /** Live resources with the expected resources that match them. */
  matchedResources: Map<LiveResource, ExpectedResource[]>;
  /** Expected resources whose identity is known, and that match nothing. */
  absent: ExpectedResource[];
  /** Expected resources whose identity or count is unknown. Each could be any of several live resources, or none. */
  uncertain: ExpectedResource[];
}

export function matchExpectedResources({ live, expectedResources }: DriftInput): MatchResult {
  const byKey = new Map<string, LiveResource>();
  for (const resource of live) {
    byKey.set(resource.key, resource);
    for (const alias of resource.aliases ?? []) byKey.set(alias, resource);
  }

  const result: MatchResult = { matchedResources: new Map(), absent: [], uncertain: [] };
  for (const expectedResource of expectedResources) {
    const { key, aliases } = expectedResource;
    const isSingleInstance = expectedResource.declared.instances === 'one';
    const byAlias = aliases?.map((alias) => byKey.get(alias)).find(Boolean);
    const resource = isSingleInstance ? (byAlias ?? (key === null ? undefined : byKey.get(key))) : undefined;
    if (resource) result.matchedResources.getOrInsert(resource, []).push(expectedResource);
    else if (expectedResource.kind === null || (isSingleInstance && (key !== null || aliases?.length)))
      result.absent.push(expectedResource);
    else result.uncertain.push(expectedResource);
  }
  return matchByName(result, live);
}

/** An expected resource that lacks only its scope or location is matched by name, when each side has one candidate. */
function matchByName({ matchedResources, absent, uncertain }: MatchResult, live: LiveResource[]): MatchResult {
  const namedResources = uncertain.filter(
    ({ name, declared }) => typeof name === 'string' && declared.instances === 'one',
  );
  if (namedResources.length === 0) return { matchedResources, absent, uncertain };

  const unmatchedByName = Map.groupBy(
    live.filter((resource) => !matchedResources.has(resource)),
    ({ kind, name }) => `${kind} ${name}`,
  );
  const pairs = namedResources.flatMap((expectedResource) => {
    const candidates = (unmatchedByName.get(`${expectedResource.kind} ${expectedResource.name}`) ?? []).filter(
      (resource) => canMatchLiveResource(expectedResource, resource),
    );
    return candidates.map((resource) => ({ expectedResource, resource, isOnlyCandidate: candidates.length === 1 }));
  });
  const matched = new Set<ExpectedResource>();
  for (const [resource, [pair, secondPair]] of Map.groupBy(pairs, ({ resource }) => resource)) {
    if (!pair?.isOnlyCandidate || secondPair) continue;
    matchedResources.set(resource, [pair.expectedResource]);
    matched.add(pair.expectedResource);
  }
  return {
    matchedResources,
    absent,
    uncertain: uncertain.filter((expectedResource) => !matched.has(expectedResource)),
  };
}

/** Whether the known parts of an expected resource's identity match a live resource of its kind. */
export function canMatchLiveResource(expectedResource: ExpectedResource, live: LiveResource): boolean {
  return (
    isCompatible(expectedResource.scope, live.scope) &&
    isCompatible(expectedResource.location, live.location) &&
    (live.isNameUnknown || couldEqual(expectedResource.name, live.name))
  );
}

function isCompatible(declared: string | Unknown | null, actual: string | null): boolean {
  return declared === null || actual === null || couldEqual(declared, actual);
}

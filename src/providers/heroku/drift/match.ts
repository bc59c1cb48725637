import { readFieldValue } from '../../../drift/field.ts';
import type { DeclaredResource } from '../../../model/declared.ts';
import { couldEqual, Unknown } from '../../../model/partial.ts';
import { asText } from '../../../model/values.ts';
import type { HerokuResourceDefinition } from '../resources/resource-definition.ts';
import type { HerokuLiveResource, HerokuResourceListing } from './live.ts';
import {
  getDataSourceName,
  type HerokuParentReference,
  type HerokuParentResolver,
  readHerokuDeclaredValue,
} from './parents.ts';

/** A declared resource while it is being matched. */
export interface HerokuMatchCandidate {
  declared: DeclaredResource;
  definition: HerokuResourceDefinition;
  parent: HerokuParentReference;
  /** Null when its parent was not captured. */
  listing: HerokuResourceListing | null;
  /** Undefined when Terraform leaves the name to Heroku. */
  name: string | Unknown | undefined;
  match: HerokuLiveResource | null;
  /** It could be one of the live resources, and there is no telling which. */
  ambiguous: boolean;
}

export function getDeclaredHerokuName(
  { name }: HerokuResourceDefinition,
  declared: DeclaredResource,
): HerokuMatchCandidate['name'] {
  const value = name?.declared ? readHerokuDeclaredValue(declared, name.declared) : undefined;
  if (value instanceof Unknown) return value;
  const text = asText(value);
  return text === null ? undefined : String(name?.rule?.(text) ?? text);
}

/**
 * Pairs declared resources with live ones: by id, then by name, then by `fallbackMatchers` among those that are left.
 */
export function matchHerokuResources(
  candidates: HerokuMatchCandidate[],
  live: HerokuLiveResource[],
  parents: HerokuParentResolver,
): void {
  const byId = new Map(
    live.flatMap((each) => (each.definition.sharedId ? [] : [[`${each.kind} ${each.data.id}`, each]])),
  );
  const byName = new Map<HerokuResourceListing, Map<string, HerokuLiveResource[]>>();
  const singleInstanceCandidates = candidates.filter(({ declared }) => declared.instances === 'one');

  for (const candidate of singleInstanceCandidates) {
    const { declared, definition, listing, name } = candidate;
    if (!definition.name) {
      candidate.match = listing?.resources[0] ?? null;
      continue;
    }
    // Some ids start with the app or the space.
    const id = (asText(declared.state?.id) ?? declared.importId)?.split(':').at(-1);
    candidate.match = (id && byId.get(`${definition.kind} ${id}`)) || null;
    if (candidate.match || !listing || typeof name !== 'string') continue;
    const names = byName.getOrInsertComputed(listing, () => Map.groupBy(listing.resources, (each) => each.name));
    candidate.match = names.get(name)?.[0] ?? null;
  }

  const candidateByLiveResource = new Map(
    singleInstanceCandidates.flatMap((candidate) => (candidate.match ? [[candidate.match, candidate]] : [])),
  );
  const unmatchedCandidates = singleInstanceCandidates.filter(
    ({ match, definition, name }) => !match && definition.fallbackMatchers && typeof name !== 'string',
  );
  const candidateByDeclaration = new Map(singleInstanceCandidates.map((candidate) => [candidate.declared, candidate]));

  /** An attachment knows its add-on only by a reference, which has an id once that add-on has been matched. */
  function getFallbackKey({ declared, definition }: HerokuMatchCandidate, level: number): string | null {
    const reader = definition.fallbackMatchers?.[level]?.declared;
    const text = reader ? asText(readHerokuDeclaredValue(declared, reader)) : null;
    if (text !== null || definition.kind !== 'attachment') return text;
    const addon = parents.findReferencedResource(declared, ['addon_id']);
    return addon
      ? asText(candidateByDeclaration.get(addon)?.match?.data.id)
      : getDataSourceName(declared, ['addon_id'], 'heroku_addon');
  }

  for (const group of [
    unmatchedCandidates.filter(({ definition }) => definition.kind === 'addon'),
    unmatchedCandidates.filter(({ definition }) => definition.kind !== 'addon'),
  ]) {
    for (const level of [0, 1]) {
      for (const candidate of group) {
        const { declared, definition, listing, name } = candidate;
        const reader = definition.fallbackMatchers?.[level]?.live;
        const expectedKey = getFallbackKey(candidate, level);
        if (candidate.match || !listing || !reader || expectedKey === null) continue;
        // The state shows that Terraform has yet to make it, so a resource that is merely similar is another one.
        if (declared.pending === 'not_applied' && level > 0) continue;
        const similarResources = listing.resources.filter(
          (each) =>
            readFieldValue(each.data, reader) === expectedKey && (name === undefined || couldEqual(name, each.name)),
        );
        // Roots without a state may be alternatives, and then each describes the same resource.
        const isMatchedInOtherRoot = (each: HerokuLiveResource): boolean => {
          const other = candidateByLiveResource.get(each)?.declared;
          return other !== undefined && other.root !== declared.root && !declared.state;
        };
        const unmatchedResources = similarResources.filter((each) => !candidateByLiveResource.has(each));
        // One attachment to its own app comes with an add-on, so only a further one can be the declared one.
        const fallbackMatch =
          definition.kind !== 'attachment' || similarResources.length > 1 ? unmatchedResources.at(-1) : undefined;
        const selectedMatch =
          unmatchedResources.find(({ ownership }) => !ownership) ??
          similarResources.find(isMatchedInOtherRoot) ??
          fallbackMatch;
        if (!selectedMatch) continue;
        // The part of the list that is missing may hold a better match.
        candidate.ambiguous = listing.unverifiedReason !== null;
        if (candidate.ambiguous) continue;
        candidate.match = selectedMatch;
        candidateByLiveResource.set(selectedMatch, candidate);
      }
    }
  }
  for (const candidate of unmatchedCandidates) {
    const hasNoMatchKey =
      !candidate.declared.state && [0, 1].every((level) => getFallbackKey(candidate, level) === null);
    const hasUnmatchedResource = candidate.listing?.resources.some((each) => !candidateByLiveResource.has(each));
    if (!candidate.match && hasNoMatchKey && hasUnmatchedResource) candidate.ambiguous = true;
  }
}

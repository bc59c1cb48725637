import { memoize } from '../../../../model/values.ts';
import { FIRST_GENERATION_FUNCTION, getPolicyKind, isUnidentified } from '../../allowlist/names.ts';
import { isBeingDeleted } from '../../allowlist/projects.ts';
import { DEFINITIONS_BY_ASSET_TYPE } from '../../resources/registry.ts';
import { getRouteCaveats, ProjectCoverage, provesAbsence } from './coverage.ts';
import type { ProjectCapture } from './history.ts';
import {
  type AssetObservation,
  GCP_CAPTURE_ROUTES,
  type ParsedGcpSource,
  type PolicyObservation,
} from './parsed-source.ts';
import type { GcpAsset } from './types.ts';

/**
 * For each source, what it says of each project that it scanned. A policy in one export may name its resource by a
 * numeric id that only another export resolves, so the aliases of all sources are collected first.
 */
export function reconcileGcpSources(parsedSources: ParsedGcpSource[]): Map<string, ProjectCapture>[] {
  const aliases = new Map<string, string>();
  const selected = parsedSources.map((parsedSource) => ({
    parsedSource,
    ...selectBestObservations(parsedSource, aliases),
  }));
  return selected.map((selection) => reconcileSource(selection, aliases));
}

interface BestObservations {
  best: Map<string, AssetObservation>;
  /** The names that their own service listed. */
  confirmed: Set<string>;
}

function selectBestObservations(parsedSource: ParsedGcpSource, aliases: Map<string, string>): BestObservations {
  const best = new Map<string, AssetObservation>();
  const confirmed = new Set<string>();
  for (const observation of parsedSource.observations) {
    const existing = best.get(observation.name);
    if (!existing || rankObservation(observation) <= rankObservation(existing)) best.set(observation.name, observation);
    if (observation.route === 'service') confirmed.add(observation.name);
    if (observation.alias) aliases.set(observation.alias, observation.name);
  }
  return { best, confirmed };
}

/** Retains the best observation of each resource, and drops those that their own service says are gone. */
function reconcileSource(
  { parsedSource, best, confirmed }: BestObservations & { parsedSource: ParsedGcpSource },
  aliases: Map<string, string>,
): Map<string, ProjectCapture> {
  // A search may know an account by its id alone, and a key is named under either.
  const resolveAlias = (name: string): string => {
    if (!name.includes('/keys/')) return aliases.get(name) ?? name;
    const [, owner = name, key = ''] = /^(.*\/serviceAccounts\/\d+)(\/keys\/.*)$/.exec(name) ?? [];
    return (aliases.get(owner) ?? owner) + key;
  };
  const observations = [...best.values()].filter(({ name }) => !aliases.has(name));
  const policies = selectBestPolicies(parsedSource.policies, resolveAlias);
  const unidentified = Map.groupBy(
    [
      ...observations
        .filter((each) => lacksName(each) || hasUnrecognizedName(each))
        .map(({ project, assetType }) => ({ project, kind: assetType })),
      ...policies.filter(lacksName).map(({ project, assetType }) => ({ project, kind: getPolicyKind(assetType) })),
    ],
    ({ project }) => project,
  );

  const result = new Map<string, ProjectCapture>();
  const byProject = Map.groupBy(
    observations.filter((observation) => !lacksName(observation)),
    ({ project }) => project,
  );
  const deletedNames = new Set<string>();
  for (const project of parsedSource.projects.filter((each) => !isBeingDeleted(each))) {
    const { id } = project;
    const serviceListings = parsedSource.listCoverages(project, []).filter(({ route }) => route === 'service');
    const isProvenAbsent = memoize((assetType: string) =>
      memoize((location: string | null) => serviceListings.some((list) => provesAbsence(list, assetType, location))),
    );
    const retainedObservations = (byProject.get(id) ?? []).filter(({ name, assetType, location }) => {
      if (!isProvenAbsent(assetType)(location) || confirmed.has(name)) return true;
      deletedNames.add(name);
      return false;
    });
    const unidentifiedKinds = new Set(unidentified.get(id)?.map(({ kind }) => kind));
    const coverage = new ProjectCoverage(
      id,
      parsedSource.listCoverages(project, retainedObservations),
      unidentifiedKinds,
      parsedSource,
    );
    const assets: GcpAsset[] = [];
    result.set(id, { capturedAt: parsedSource.capturedAt, coverage, assets, policies: [] });
    for (const {
      assetType,
      name,
      location,
      data,
      isPathCaptured,
      evidence,
      route,
      summary,
      displayName,
    } of retainedObservations) {
      const caveats = getRouteCaveats(route, assetType);
      const asset: GcpAsset = {
        assetType,
        name: resolveAlias(name),
        project: id,
        location,
        data,
        isPathCaptured,
        evidence,
        caveats,
      };
      if (summary) Object.assign(asset, { summary, displayName });
      assets.push(asset);
    }
  }
  for (const { route, ...policy } of policies) {
    if (deletedNames.has(policy.name) || lacksName(policy)) continue;
    const assetType = best.get(policy.name)?.assetType ?? policy.assetType;
    result
      .get(policy.project)
      ?.policies.push({ ...policy, assetType, caveats: getRouteCaveats(route, getPolicyKind(assetType)) });
  }
  return result;
}

function lacksName({ assetType, name }: Pick<AssetObservation, 'assetType' | 'name'>): boolean {
  return isUnidentified(assetType, name);
}

/** No definition can parse its name, so it could be whichever resource of its type seems to be missing. */
function hasUnrecognizedName({ assetType, name }: AssetObservation): boolean {
  const collection = DEFINITIONS_BY_ASSET_TYPE.get(assetType)?.[0]?.assetTemplate.slots.at(-1)?.collection;
  return Boolean(collection) && !name.includes(`/${collection}/`);
}

/** Lower is better. Settings outweigh a summary, whichever route they came by. */
function rankObservation({ route, summary, assetType }: AssetObservation): number {
  return (
    (summary ? 100 : 0) + GCP_CAPTURE_ROUTES.indexOf(route) * 2 + (assetType === FIRST_GENERATION_FUNCTION ? 1 : 0)
  );
}

function selectBestPolicies(
  policyObservations: Iterable<PolicyObservation>,
  resolveAlias: (name: string) => string,
): PolicyObservation[] {
  const best = new Map<string, PolicyObservation>();
  for (const observation of policyObservations) {
    const name = resolveAlias(observation.name);
    const existing = best.get(name);
    if (!existing || GCP_CAPTURE_ROUTES.indexOf(observation.route) <= GCP_CAPTURE_ROUTES.indexOf(existing.route))
      best.set(name, { ...observation, name });
  }
  return [...best.values()];
}

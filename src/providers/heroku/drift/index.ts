import type { DriftInput, ExpectedResource, ListingStatus } from '../../../drift/drift-input.ts';
import type { TerraformAnalysis } from '../../../model/declared.ts';
import type { Gap } from '../../../model/drift-report.ts';
import { getCloudForType } from '../../../model/provider.ts';
import type { CaptureSet } from '../../../run/captures.ts';
import { listAccountGaps } from './account/gaps.ts';
import { type HerokuAccount, openHerokuAccount } from './account/index.ts';
import { buildApiSnapshot } from './account/snapshot.ts';
import { readHerokuCliCapture } from './cli/index.ts';
import {
  buildHerokuExpectedResource,
  buildUncomparedHerokuResource,
  findHerokuDefinition,
  type HerokuExpectedResource,
} from './expected-resources.ts';
import { buildResourceListings, type HerokuLiveResource } from './live.ts';
import { getDeclaredHerokuName, type HerokuMatchCandidate, matchHerokuResources } from './match.ts';
import { createParentResolver, type HerokuParentResolver } from './parents.ts';

export interface HerokuDriftInput extends DriftInput {
  live: HerokuLiveResource[];
  expectedResources: HerokuExpectedResource[];
  /** The gaps that failed captures leave. The others are questions that no capture asked. */
  failures: Gap[];
  account: HerokuAccount;
  parents: HerokuParentResolver;
}

/** Builds the live and the expected Heroku resources for the comparer. */
export function buildHerokuDriftInput(captures: CaptureSet, terraform: TerraformAnalysis): HerokuDriftInput {
  const cli = readHerokuCliCapture(captures);
  const sources = captures.getSources('heroku').filter(({ topics }) => topics.includes('inventory'));
  const account = openHerokuAccount([
    ...(cli ? [cli.snapshot] : []),
    ...sources.map((source) => buildApiSnapshot(captures, source)),
  ]);

  const resources = terraform.resources.filter(({ type }) => getCloudForType(type) === 'heroku');
  const parents = createParentResolver(resources, account);
  const typedResources = resources.map((declared) => ({ declared, definition: findHerokuDefinition(declared) }));
  const resourcesWithParents = typedResources.flatMap(({ declared, definition }) =>
    definition
      ? [
          {
            declared,
            definition,
            parent: parents.resolveParent(declared, definition.parentType, definition.parentAttributes),
          },
        ]
      : [],
  );

  const declaredApps = resourcesWithParents.flatMap(
    ({ definition, parent }) => (definition.kind === 'app' && parent.liveParent) || [],
  );
  const listingsByParent = buildResourceListings(account, new Set(declaredApps));
  const allLiveResources = [...listingsByParent.values()].flatMap((parentListings) =>
    [...parentListings.values()].flatMap((listing) => listing.resources),
  );
  const candidates = resourcesWithParents.map(({ declared, definition, parent }): HerokuMatchCandidate => {
    const listing = (parent.liveParent && listingsByParent.get(parent.liveParent)?.get(definition)) ?? null;
    return {
      declared,
      definition,
      parent,
      listing,
      name: getDeclaredHerokuName(definition, declared),
      match: null,
      ambiguous: false,
    };
  });
  matchHerokuResources(candidates, allLiveResources, parents);

  const matchedResources = new Set(candidates.map(({ match }) => match));
  const live = allLiveResources.filter(
    (resource) => matchedResources.has(resource) || !resource.definition.isInactive?.(resource.data),
  );
  const context = { account, parents, live: new Map(live.map((resource) => [resource.key, resource])) };
  const expectedResources = [
    ...candidates.map((candidate) => buildHerokuExpectedResource(candidate, context)),
    ...typedResources.flatMap(({ declared, definition }) =>
      definition ? [] : [buildUncomparedHerokuResource(declared, context)],
    ),
  ];
  // A user's own features matter only where Terraform declares one.
  const declaresAccountFeature = expectedResources.some(({ kind }) => kind === 'account_feature');
  const failures = listAccountGaps(account).map((gap) =>
    gap.kind === 'account_feature' && !declaresAccountFeature ? { ...gap, closable: false } : gap,
  );
  const coverages = new Map<ExpectedResource, ListingStatus>(
    expectedResources.map((expectedResource) => [expectedResource, expectedResource.coverage]),
  );

  return {
    provider: 'heroku',
    captured: account.snapshots.length > 0,
    live,
    expectedResources,
    getCoverage: (expectedResource) => coverages.get(expectedResource) ?? { status: 'out_of_scope' },
    failures,
    gaps: [...failures, ...expectedResources.flatMap(({ gap }) => gap ?? [])],
    diagnostics: cli?.diagnostics ?? [],
    account,
    parents,
  };
}

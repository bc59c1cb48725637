import type { ListingStatus } from '../../../../drift/drift-input.ts';
import { DAY_MS } from '../../../../model/clock.ts';
import { WILDCARD } from '../../../../model/manifest.ts';
import { type Message, readMessage } from '../../../../model/message.ts';
import { FIRST_GENERATION_FUNCTION, FUNCTION, GLOBAL, getZoneRegion } from '../../allowlist/names.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import type { ListingGap, ParsedGcpSource } from './parsed-source.ts';
import { type CoverageGap, GCP_CAPTURE_ROUTES, type GcpCaptureRoute, type ListingCoverage } from './parsed-source.ts';
import type { GcpDeclarationPredicate } from './types.ts';

/** The delays are those of https://docs.cloud.google.com/asset-inventory/docs/asset-types. */
const SLOW_SYNC_SERVICE_PATTERN = /^(?:aiplatform|cloudfunctions|logging|secretmanager|sqladmin|workflows)\./;

/** Created once, since every asset has a list of caveats. */
const CAVEATS = {
  search: GCP_DRIFT_MESSAGES.searchCaveat(),
  export: GCP_DRIFT_MESSAGES.exportCaveat(),
  policyLag: GCP_DRIFT_MESSAGES.policyLagCaveat(),
  iamLag: GCP_DRIFT_MESSAGES.iamLagCaveat(),
  serviceLag: GCP_DRIFT_MESSAGES.serviceLagCaveat(),
  gkeLag: GCP_DRIFT_MESSAGES.gkeLagCaveat(),
};

/** The notes that a finding gets when `route` is its only evidence. */
export function getRouteCaveats(route: GcpCaptureRoute, kind: string): Message[] {
  if (route === 'service') return [];
  if (route !== 'inventory') return [CAVEATS[route]];
  if (kind.endsWith('#iam')) return [CAVEATS.policyLag];
  if (kind.startsWith('iam.')) return [CAVEATS.iamLag];
  if (SLOW_SYNC_SERVICE_PATTERN.test(kind)) return [CAVEATS.serviceLag];
  return kind.startsWith('container.') ? [CAVEATS.gkeLag] : [];
}

const HOUR_MS = DAY_MS / 24;

/** How long a new resource of `kind` can take to appear in a listing by `route`. Most take minutes. */
function getLagMs(route: GcpCaptureRoute, kind: string): number {
  if (route === 'service') return 0;
  if (kind.startsWith('iam.')) return 7 * DAY_MS;
  return SLOW_SYNC_SERVICE_PATTERN.test(kind) ? 7 * HOUR_MS : HOUR_MS;
}

/** Whether a gap of a listing still matters. `listingResult` is that listing's answer for the kind and location. */
export type OpenGapPredicate = (kind: string, location: string | null, listingResult: ListingStatus) => boolean;

/** What the listings of one project can prove. */
export class ProjectCoverage {
  private readonly listings: ListingCoverage[];
  private readonly coverageCache = new Map<string, ListingStatus>();
  private readonly project: string;
  /** The kinds of which the asset inventory gave something by only a numeric id, or under a name of an unknown form. */
  private readonly unidentifiedKinds: ReadonlySet<string>;
  private readonly times: Pick<ParsedGcpSource, 'capturedAt' | 'readNotBefore'>;

  constructor(
    project: string,
    listings: ListingCoverage[],
    unidentifiedKinds: ReadonlySet<string>,
    times: Pick<ParsedGcpSource, 'capturedAt' | 'readNotBefore'>,
  ) {
    this.project = project;
    this.unidentifiedKinds = unidentifiedKinds;
    this.times = times;
    this.listings = listings.toSorted(
      (a, b) => GCP_CAPTURE_ROUTES.indexOf(a.route) - GCP_CAPTURE_ROUTES.indexOf(b.route),
    );
  }

  getCoverage(kind: string, location: string | null): ListingStatus {
    return this.coverageCache.getOrInsertComputed(`${kind} ${location}`, () =>
      this.computeCoverage(kind === FIRST_GENERATION_FUNCTION ? FUNCTION : kind, location?.toLowerCase() ?? null),
    );
  }

  /** The gaps that nothing else made up for. A gap that several projects share comes once for each. */
  *listGaps(
    isDeclared: GcpDeclarationPredicate,
    isOpen: OpenGapPredicate,
    isLatest: boolean,
  ): Generator<{ gap: ListingGap; closable: boolean }> {
    const hasNoEvidence = this.listings.every(({ evidence }) => evidence === null);
    const firstInventoryGap = this.listings.find(({ route }) => route === 'inventory')?.coverageGaps[0]?.gap;
    if (hasNoEvidence && firstInventoryGap && isLatest) yield { gap: firstInventoryGap, closable: true };
    for (const { kinds, coverageGaps, locations, parentType } of this.listings) {
      for (const { gap, location, ifDeclared } of coverageGaps) {
        // A project that refuses every call in the same way has one gap.
        if (hasNoEvidence && gap.reason === firstInventoryGap?.reason) continue;
        const gapLocation = location ?? (locations?.[0] === GLOBAL ? null : (locations?.[0] ?? null));
        const affectedKinds =
          kinds.size === 0 && parentType
            ? [parentType].filter(() => isLatest)
            : [...kinds].filter(
                (kind) =>
                  this.getCoverage(kind, gapLocation).status === 'gap' &&
                  isOpen(kind, gapLocation, this.getCoverage(kind, gapLocation)),
              );
        if (affectedKinds.length === 0) continue;
        const isRelevant =
          ifDeclared === undefined ||
          affectedKinds.some((kind) => isDeclared(kind.replace('#iam', ''), this.project, kind.endsWith('#iam')));
        if (isRelevant || ifDeclared === 'closable') yield { gap, closable: isRelevant || hasNoEvidence };
      }
    }
  }

  private computeCoverage(kind: string, location: string | null): ListingStatus {
    let firstGap: { listingCoverage: ListingCoverage; coverage: ListingStatus & { status: 'gap' } } | undefined;
    for (const listingCoverage of this.listings) {
      if (!coversKindAndLocation(listingCoverage, kind, location)) continue;
      const coverage = this.evaluateListing(listingCoverage, kind, location);
      if (coverage.status === 'gap') firstGap ??= { listingCoverage, coverage };
      else
        return firstGap && overridesListing(firstGap.listingCoverage, firstGap.coverage.reason, listingCoverage)
          ? firstGap.coverage
          : coverage;
    }
    return (
      firstGap?.coverage ?? {
        status: 'gap',
        reason: 'not_covered',
        note: GCP_DRIFT_MESSAGES.kindNotListed({ project: this.project, kind }),
      }
    );
  }

  /** A policy whose resource is not in a complete listing is left over from a deleted one. */
  private hasUnidentifiedAsset(kind: string): boolean {
    const assetType = kind.replace('#iam', '');
    return (
      this.unidentifiedKinds.has(kind) &&
      (kind === assetType || this.getCoverage(assetType, null).status !== 'complete')
    );
  }

  private evaluateListing(listingCoverage: ListingCoverage, kind: string, location: string | null): ListingStatus {
    const parentCoverage =
      listingCoverage.parentType === undefined ? null : this.getCoverage(listingCoverage.parentType, null);
    if (parentCoverage && parentCoverage.status !== 'complete') return parentCoverage;
    const coverageGap = listingCoverage.coverageGaps.find((each) => affectsLocation(each, location));
    if (coverageGap)
      return { status: 'gap', reason: coverageGap.gap.reason, note: readMessage(coverageGap.gap, 'detail') };
    if (listingCoverage.route !== 'service' && this.hasUnidentifiedAsset(kind)) {
      return {
        status: 'gap',
        reason: 'unknown_name',
        note: GCP_DRIFT_MESSAGES.unidentifiedAsset({ project: this.project, kind }),
      };
    }
    if (parentCoverage && listingCoverage.evidence === null) return parentCoverage;
    const notes =
      listingCoverage.caveat === undefined ? getRouteCaveats(listingCoverage.route, kind) : [listingCoverage.caveat];
    const { capturedAt: readAt, readNotBefore = readAt } = this.times;
    const listing = { readAt, includesUntil: Date.parse(readNotBefore) - getLagMs(listingCoverage.route, kind) };
    return { status: 'complete', evidence: listingCoverage.evidence, notes, listing };
  }
}

/** Whether a service's own complete list shows that a resource which the asset inventory has is gone. */
export function provesAbsence(listingCoverage: ListingCoverage, assetType: string, location: string | null): boolean {
  if (listingCoverage.route !== 'service' || listingCoverage.parentType !== undefined) return false;
  const kind = assetType === FIRST_GENERATION_FUNCTION ? FUNCTION : assetType;
  return (
    coversKindAndLocation(listingCoverage, kind, location) &&
    !listingCoverage.coverageGaps.some((coverageGap) => affectsLocation(coverageGap, location))
  );
}

function coversKindAndLocation({ kinds, locations }: ListingCoverage, kind: string, location: string | null): boolean {
  return (kinds.has(kind) || kinds.has(WILDCARD)) && (locations?.includes(location ?? GLOBAL) ?? true);
}

/** A zone lies in its region, and a regional resource may lie in any of its zones. */
function affectsLocation({ location: gapLocation }: CoverageGap, location: string | null): boolean {
  if (gapLocation === null || location === null) return true;
  return gapLocation === location || getZoneRegion(gapLocation) === location || getZoneRegion(location) === gapLocation;
}

/**
 * Whether a service's list that failed keeps a lesser listing from proving absence. The search never stands in for
 * it, and neither does the asset inventory for the types that it lags on.
 */
function overridesListing(failedListing: ListingCoverage, reason: string, completeListing: ListingCoverage): boolean {
  if (failedListing.route !== 'service' || completeListing.route === 'service' || reason === 'not_asked') return false;
  if (completeListing.route === 'search') return true;
  return (failedListing.confirms ?? false) && reason !== 'not_found';
}

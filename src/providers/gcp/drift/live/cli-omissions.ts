import { CLI_FILES } from '../../allowlist/cli-files.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import { createCliCoverageGap } from './cli-coverage-gaps.ts';
import { provesAbsence } from './coverage.ts';
import type { AssetObservation, ListingCoverage } from './parsed-source.ts';

const CAVEATS = {
  locations: GCP_DRIFT_MESSAGES.gcloudListCaveat(),
  items: GCP_DRIFT_MESSAGES.bqListCaveat(),
};

/**
 * Reduces the coverage of a command that can omit resources silently. Where the search has a resource that the listing
 * lacks, either could be wrong, so that location becomes a coverage gap. Returns those search results.
 */
export function applyCliOmissions(
  file: string,
  listing: ListingCoverage,
  observations: readonly AssetObservation[],
  search: { project: string; isComplete: boolean },
): AssetObservation[] {
  const omits = CLI_FILES.find(({ name }) => name === file)?.omits;
  if (!omits) return [];
  listing.caveat = CAVEATS[omits];
  // Which datasets a user may read differs from one to the next, so only the search can confirm that one is absent.
  if (omits === 'items' && !search.isComplete) {
    const note = GCP_DRIFT_MESSAGES.cliPartialAccess();
    const coverageGap = createCliCoverageGap(file, search.project, [...listing.kinds][0] ?? null, {
      location: null,
      reason: 'denied',
      note,
    });
    listing.coverageGaps.push({ ...coverageGap, ifDeclared: 'reported' });
  }
  const matchingObservations = observations.filter(({ assetType }) => listing.kinds.has(assetType));
  // One item from a location shows that it answered.
  const getKey = ({ name, location }: AssetObservation): string | null => (omits === 'items' ? name : location);
  const serviceObservations = matchingObservations.filter(({ route }) => route === 'service');
  const [names, keys] = [
    new Set(serviceObservations.map(({ name }) => name)),
    new Set(serviceObservations.map(getKey)),
  ];
  const conflictingObservations = matchingObservations.filter(
    (each) => !names.has(each.name) && !keys.has(getKey(each)) && provesAbsence(listing, each.assetType, each.location),
  );
  for (const [location, [first]] of Map.groupBy(conflictingObservations, (each) => each.location)) {
    if (!first) continue;
    const note =
      location === null
        ? GCP_DRIFT_MESSAGES.cliSearchConflict()
        : GCP_DRIFT_MESSAGES.cliSearchConflictInLocation({ location });
    listing.coverageGaps.push(
      createCliCoverageGap(file, first.project, first.assetType, { location, reason: 'unavailable', note }),
    );
  }
  return conflictingObservations;
}

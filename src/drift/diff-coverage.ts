import { posix } from 'node:path';
import type { DriftReport, Finding, Gap } from '../model/drift-report.ts';
import { type Capture, GAP_REASONS, type Source, WILDCARD } from '../model/manifest.ts';
import { SOURCE_TITLES } from '../model/provider.ts';

/** What a run captured, which decides whether something that it does not list is gone. */
export interface RunCaptureContext {
  drift: DriftReport | undefined;
  /** The sources of inventory captures, oldest first. */
  sources: Pick<Source, 'provider' | 'account' | 'scope' | 'method' | 'status' | 'details'>[];
  listings: CaptureListing[];
  /** For each live scope that has a parent, such as an app of a team: the parent's scope, and the call that lists its members. */
  parentScopes: Map<string, { scope: string; listingCall: string }>;
}

/** An inventory call, or a file of a vendor CLI's output. */
export interface CaptureListing extends Pick<Capture, 'key' | 'provider' | 'call' | 'covers'> {
  /** As evidence names it. */
  file: string | null;
  isComplete: boolean;
}

export type CoverageSubject = Pick<Finding, 'provider' | 'scope' | 'location' | 'evidence'>;

type ProviderScope = Pick<Finding, 'provider' | 'scope'>;

/** A gap reason is null when the run would have listed the subject, and otherwise says why it would not. */
export interface RunCoverage {
  /** Whether the run has a capture of this project or app at all. */
  covers(providerScope: ProviderScope): boolean;
  /** Whether the run would have listed a live resource that the other run has. */
  getLiveGapReason(subject: CoverageSubject): string | null;
  /** Whether the run would have listed a declaration that the other run has. */
  getCodeGapReason(finding: Finding): string | null;
  /** Whether both runs read all of this scope in the same way, so that a setting that one lacks is unset. */
  hasSameCaptureMethod(subject: CoverageSubject): boolean;
  /** The call that listed a resource of this run. Two calls may give different settings of one resource. */
  getListingCall(subject: CoverageSubject): string | undefined;
}

const CAPTURE_GAP_REASONS: readonly string[] = [...GAP_REASONS, 'not_captured'];
const IRRELEVANT_GAP_REASONS = ['unsupported_type', 'unknown_value'];

export function createRunCoverage(run: RunCaptureContext, other: RunCaptureContext): RunCoverage {
  const gaps = run.drift?.gaps.filter(({ reason }) => !IRRELEVANT_GAP_REASONS.includes(reason)) ?? [];
  const liveGaps = Map.groupBy(
    gaps.filter((gap) => !isTerraformGap(gap)),
    ({ provider, scope }) => `${provider} ${scope ?? ''}`,
  );
  const byKey = new Map(run.listings.map((listing) => [listing.key, listing]));
  const byScope = Map.groupBy(run.listings, ({ provider, covers }) => `${provider} ${covers.scope}`);
  const [byFile, othersByFile] = [indexListingsByFile(run), indexListingsByFile(other)];
  const roots = new Set(run.drift?.resources.flatMap(getDeclarationRoots));
  const [findSource, findOtherSource] = [createSourceFinder(run), createSourceFinder(other)];

  const findLiveGap = ({ provider, scope }: CoverageSubject): Gap | undefined =>
    (liveGaps.get(`${provider} ${scope ?? ''}`) ?? liveGaps.get(`${provider} `))?.[0];

  /** A parent's capture names the members that it found, so one that has left the parent is in the scope of no source. */
  function hasLeftParent(subject: CoverageSubject): boolean {
    const { provider, scope } = subject;
    const parent = scope === null ? undefined : other.parentScopes.get(scope);
    if (parent === undefined) return false;
    const source = findSource({ provider, scope: parent.scope });
    if (!source || source.status === 'interrupted' || source.account !== findOtherSource(subject)?.account)
      return false;
    const listings = byScope.get(`${provider} ${parent.scope}`) ?? [];
    return listings.some(({ call, isComplete }) => call === parent.listingCall && isComplete);
  }

  function getLiveGapReason(subject: CoverageSubject): string | null {
    const { provider, scope, location, evidence } = subject;
    const source = findSource(subject);
    if (!run.drift) return 'The run has no drift report.';
    if (!source) return hasLeftParent(subject) ? null : `${scope ?? SOURCE_TITLES[provider]} was not captured.`;
    if (source.method === 'asset_export' && source.details.complete !== true) {
      return 'An export proves absence only with --complete.';
    }
    const { account = null } = findOtherSource(subject) ?? {};
    const isExplicitScope = scope !== null && source.scope.includes(scope);
    if (!isExplicitScope && account !== null && source.account !== null && account !== source.account) {
      return 'It was captured with another account.';
    }
    const coversLocation = ({ isComplete, covers }: CaptureListing): boolean =>
      isComplete &&
      !covers.unreachable?.some((unreachableLocation) => location === null || location.startsWith(unreachableLocation));

    // If the same call that listed it in the other run is complete, other failures are irrelevant.
    const original = evidence ? othersByFile.get(evidence.file) : undefined;
    const matchingListing = original && byKey.get(original.key);
    if (matchingListing && coversLocation(matchingListing)) return null;
    const gap = findLiveGap(subject);
    if (gap) return gap.detail;
    // A call that fails for a type that Terraform does not declare may leave no gap in the drift report.
    const listings = [scope, WILDCARD].flatMap((listingScope) => byScope.get(`${provider} ${listingScope}`) ?? []);
    const failed = matchingListing ?? listings.find((listing) => !coversLocation(listing));
    if (failed) return `${failed.call} did not answer in full.`;
    if (scope === null && !source.scope.includes(WILDCARD)) return 'It is outside what was captured.';

    // With the same method, a call is absent because the app or the parent that it was made for is gone.
    if (source.method === findOtherSource(subject)?.method && source.method !== 'vendor_cli') return null;
    const listedKinds = new Set(listings.flatMap(({ covers }) => covers.kinds));
    const kinds = original?.covers.kinds ?? [];
    return kinds.length > 0 && kinds.every((kind) => listedKinds.has(kind))
      ? null
      : 'The call that listed it was not made.';
  }

  function getCodeGapReason(finding: Finding): string | null {
    const gap = gaps.find((candidate) => candidate.provider === finding.provider && isTerraformGap(candidate));
    if (gap) return gap.detail;
    return getDeclarationRoots(finding).some((root) => roots.has(root))
      ? null
      : 'The Terraform that declared it was not read.';
  }

  return {
    covers: (providerScope) => findSource(providerScope) !== undefined,
    getLiveGapReason,
    getCodeGapReason,
    hasSameCaptureMethod: (subject) =>
      !findLiveGap(subject) && findSource(subject)?.method === findOtherSource(subject)?.method,
    getListingCall: ({ evidence }) => (evidence ? byFile.get(evidence.file)?.call : undefined),
  };
}

function indexListingsByFile({ listings }: RunCaptureContext): Map<string | null, CaptureListing> {
  return new Map(listings.map((listing) => [listing.file, listing]));
}

/** Such as a state or a module that could not be read. */
function isTerraformGap({ reason, scope, kind }: Gap): boolean {
  return scope === null && kind === null && !CAPTURE_GAP_REASONS.includes(reason);
}

function createSourceFinder({
  sources,
}: RunCaptureContext): (providerScope: ProviderScope) => RunCaptureContext['sources'][number] | undefined {
  const newestFirst = sources.map((source) => ({ source, scopes: new Set(source.scope) })).reverse();
  return ({ provider, scope }) =>
    newestFirst.find(
      ({ source, scopes }) =>
        source.provider === provider && (scope === null || scopes.has(scope) || scopes.has(WILDCARD)),
    )?.source;
}

/** Where a declaration was read from: its state, and the directory of its source. */
function getDeclarationRoots({ state_file, declared_at }: Finding): string[] {
  return [state_file ?? [], declared_at ? posix.dirname(declared_at.file) : []].flat();
}

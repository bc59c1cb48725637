import { getNoteCause } from '../../../../collect/messages.ts';
import type { Gap } from '../../../../model/drift-report.ts';
import { type Capture, type Source, WILDCARD } from '../../../../model/manifest.ts';
import { readMessage, withMessages } from '../../../../model/message.ts';
import { asArray, asObject, asText } from '../../../../model/values.ts';
import { type CaptureSet, getCaptureEvidence, getCaptureGap, getCaptureNote } from '../../../../run/captures.ts';
import { formatRequestPath, getParentParams, type ServiceList } from '../../allowlist/lists.ts';
import type { ScopedProject } from '../../allowlist/projects.ts';
import { GCP_NOTE_CODES } from '../../collect/messages.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import type {
  AssetObservation,
  CoverageGap,
  GcpCaptureRoute,
  ListingCoverage,
  ListingGap,
  ParsedGcpSource,
} from './parsed-source.ts';

const INVENTORY_CALLS = ['asset.list', 'asset.policies', 'asset.search'];
const RESUME_REMEDIATION = GCP_DRIFT_MESSAGES.interruptedAdvice();

export function getCaptureRoute(call: string, source: Source): GcpCaptureRoute {
  if (!INVENTORY_CALLS.includes(call)) return 'service';
  if (call === 'asset.search') return 'search';
  return source.method === 'asset_export' ? 'export' : 'inventory';
}

export function createContainerGap(container: string, captures: Capture[]): Gap {
  const failedCapture = captures.find(
    ({ call, covers, status }) => call === 'asset.projects' && covers.scope === container && status !== 'ok',
  );
  const detail = failedCapture
    ? GCP_DRIFT_MESSAGES.projectListingFailed({
        container,
        call: failedCapture.call,
        cause: getCaptureNote(failedCapture),
      })
    : GCP_DRIFT_MESSAGES.projectsNotListed({ container });
  const advice =
    failedCapture?.advice === undefined
      ? RESUME_REMEDIATION
      : readMessage({ ...failedCapture, advice: failedCapture.advice }, 'advice');
  return {
    provider: 'gcp',
    scope: container,
    kind: null,
    reason: failedCapture?.reason ?? 'interrupted',
    ...withMessages({ detail, advice }),
    closable: true,
  };
}

function getListingGap(capture: Capture, kind: string | null): ListingGap | null {
  const gap = getCaptureGap(capture, kind);
  return gap && { ...gap, failure: { type: 'call', name: capture.call, cause: getCaptureNote(capture) } };
}

export interface ListingCoverageInputs {
  captureSet: CaptureSet;
  source: Source;
  captures: Capture[];
  lists: ServiceList[];
  /** Captures with an item that could not be identified, and that might be anything. */
  capturesWithUnnamedItems: ReadonlySet<Capture>;
}

/** Returns what each listing of a source can prove of a project. */
export function createListingCoverageProvider(inputs: ListingCoverageInputs): ParsedGcpSource['listCoverages'] {
  const { captureSet, source, captures, lists, capturesWithUnnamedItems } = inputs;
  const byScope = Map.groupBy(captures, ({ covers }) => covers.scope);
  const coverageByCapture = new Map<Capture, ListingCoverage>();

  /** However many calls an interruption cost, it is one gap. */
  const interruptedGap: Gap = {
    provider: 'gcp',
    scope: null,
    kind: null,
    reason: 'interrupted',
    ...withMessages({ detail: GCP_DRIFT_MESSAGES.interrupted(), advice: RESUME_REMEDIATION }),
    closable: true,
  };

  const incompleteExportGap: Gap = {
    ...interruptedGap,
    reason: 'export_incomplete',
    ...withMessages({
      detail: GCP_DRIFT_MESSAGES.incompleteExport(),
      advice: GCP_DRIFT_MESSAGES.incompleteExportAdvice(),
    }),
  };
  const isIncompleteExport = source.method === 'asset_export' && source.details.complete !== true;
  const exportGaps: CoverageGap[] = isIncompleteExport
    ? [{ location: null, gap: incompleteExportGap, ifDeclared: 'closable' }]
    : [];

  function listCoverageGaps(
    capture: Capture,
    kind: string | null,
    location: string | null,
    list?: ServiceList,
  ): CoverageGap[] {
    if (capture.reason === 'interrupted') return [{ location, gap: interruptedGap }];
    const noteCode = getNoteCause(capture)?.code;
    const partialAccessGap = list && noteCode === GCP_NOTE_CODES.onlyReadable && getListingGap(capture, kind);
    if (partialAccessGap) {
      const detail = readMessage(partialAccessGap, 'detail');
      const advice = GCP_DRIFT_MESSAGES.partialAccessAdvice({
        permission: list.call.permission,
        resume: RESUME_REMEDIATION,
      });
      const gap = { ...partialAccessGap, reason: 'denied', ...withMessages({ detail, advice }) };
      return [{ location, gap, ifDeclared: 'closable' }];
    }
    // A tolerated failure is recorded as `not_applicable`, so only its note tells a disabled API from a denied call.
    const isTolerated = capture.reason === 'not_applicable';
    const overrides: Partial<Capture> = isTolerated
      ? { reason: noteCode === GCP_NOTE_CODES.apiDisabled ? 'disabled' : 'denied' }
      : capture.status === 'ok' && capturesWithUnnamedItems.has(capture)
        ? { status: 'partial', reason: 'malformed', ...withMessages({ note: GCP_DRIFT_MESSAGES.unnamedItem() }) }
        : {};
    const gap = getListingGap({ ...capture, ...overrides }, kind);
    if (!gap) return [];
    // Partial with this reason means that the pages are complete, apart from the locations that they name.
    const isLocationSpecific =
      capture.status === 'partial' && capture.reason === 'unavailable' && !capturesWithUnnamedItems.has(capture);
    const gapLocations = (isLocationSpecific && capture.covers.unreachable) || [location];
    const ifDeclared = isTolerated ? 'reported' : isExpectedFailure(gap.reason, list) ? 'closable' : undefined;
    return gapLocations.map((gapLocation) => ({ location: gapLocation, gap, ifDeclared }));
  }

  function createUnrecordedCallGap(
    { call, assetType }: ServiceList,
    project: string,
    location: string | null,
  ): CoverageGap {
    if (source.status === 'interrupted') return { location, gap: interruptedGap };
    const cause = GCP_DRIFT_MESSAGES.callNotMade();
    const gap: ListingGap = {
      provider: 'gcp',
      scope: project,
      kind: assetType,
      reason: 'not_asked',
      ...withMessages({
        detail: GCP_DRIFT_MESSAGES.callsFailed({ calls: call.id, cause }),
        advice: GCP_DRIFT_MESSAGES.callNotMadeAdvice(),
      }),
      closable: true,
      failure: { type: 'call', name: call.id, cause },
    };
    return { location, gap, ifDeclared: 'reported' };
  }

  function buildInventoryCoverage(capture: Capture): ListingCoverage {
    return coverageByCapture.getOrInsertComputed(capture, () => ({
      route: getCaptureRoute(capture.call, source),
      kinds: new Set(capture.covers.kinds),
      coverageGaps: [...listCoverageGaps(capture, null, null), ...exportGaps],
      evidence: getCaptureEvidence(capture),
    }));
  }

  /** Null for a list that was not called and did not have to be. */
  function buildListCoverage(
    list: ServiceList,
    { id: project, number }: ScopedProject,
    capturesByCall: Map<string, Capture[]>,
    parents: AssetObservation[],
  ): ListingCoverage | null {
    const listCaptures = capturesByCall.get(list.call.id) ?? [];
    const byPath = new Map(listCaptures.map((capture) => [capture.request?.path, capture]));
    const listGapsForParams = (params: Record<string, string> | null, location: string | null): CoverageGap[] => {
      const findCapture = (name: string) => params && byPath.get(formatRequestPath(list, { ...params, project: name }));
      const capture = findCapture(project) ?? findCapture(number ?? project);
      return capture
        ? listCoverageGaps(capture, list.assetType, location, list)
        : [createUnrecordedCallGap(list, project, location)];
    };
    const [first] = listCaptures;
    const listingCoverage = {
      route: 'service' as const,
      kinds: new Set(listCaptures[0]?.covers.kinds ?? list.kinds),
      confirms: list.use === 'confirm',
      evidence: listCaptures.length === 1 && first ? getCaptureEvidence(first) : null,
      ...(list.global_only && { locations: ['global'] }),
    };
    if (list.parent) {
      if (listCaptures.length === 0 && list.use === 'fallback' && parents.length > 0) return null;
      const coverageGaps = parents.flatMap(({ name, location }) =>
        listGapsForParams(getParentParams(list, project, name), location),
      );
      return { ...listingCoverage, parentType: list.parent.type, coverageGaps };
    }
    const initialCapture = list.locations ? capturesByCall.get(list.locations)?.[0] : first;
    if (!initialCapture) {
      const isRequired = source.status === 'interrupted' || list.use === 'always';
      return isRequired ? { ...listingCoverage, coverageGaps: [createUnrecordedCallGap(list, project, null)] } : null;
    }
    const coverageGaps = listCoverageGaps(initialCapture, list.assetType, null, list);
    if (!list.locations) return { ...listingCoverage, coverageGaps };
    const locations = [...captureSet.readPages(initialCapture)].flatMap((page) => asArray(asObject(page).locations));
    for (const location of locations.flatMap((each) => asText(asObject(each).locationId) ?? [])) {
      coverageGaps.push(...listGapsForParams({ project, location }, location));
    }
    return {
      ...listingCoverage,
      coverageGaps,
      evidence: listingCoverage.evidence ?? getCaptureEvidence(initialCapture),
    };
  }

  return (project, assets) => {
    // A project that could not be looked up was captured under the number that the user gave.
    const scopes = new Set([project.id, project.number ?? project.id, ...project.within, WILDCARD]);
    const projectCaptures = [...scopes].flatMap((scope) => byScope.get(scope) ?? []);
    const capturesByCall = Map.groupBy(projectCaptures, ({ call }) => call);
    const byType = Map.groupBy(assets, ({ assetType }) => assetType);
    const inventory = projectCaptures.filter(
      ({ call, reason }) => INVENTORY_CALLS.includes(call) && reason !== 'not_applicable',
    );
    const listingCoverages = inventory.map(buildInventoryCoverage);
    if (source.status === 'interrupted') {
      listingCoverages.push({
        route: 'search',
        kinds: new Set([WILDCARD]),
        coverageGaps: [{ location: null, gap: interruptedGap }],
        evidence: null,
      });
    }
    for (const list of lists) {
      const parents = byType.get(list.parent?.type ?? '') ?? [];
      const listingCoverage = buildListCoverage(
        list,
        project,
        capturesByCall,
        list.detail ? parents.filter(({ summary }) => summary) : parents,
      );
      // A call that reads one resource in full proves nothing absent, and its failure is a gap all the same.
      if (listingCoverage)
        listingCoverages.push(list.detail ? { ...listingCoverage, kinds: new Set() } : listingCoverage);
    }
    return listingCoverages;
  };
}

/** Failures that a healthy account has: an API that it does not use, a stopped instance, the least roles. */
function isExpectedFailure(reason: string, list: ServiceList | undefined): boolean {
  if (['disabled', 'rejected', 'not_found', 'not_asked'].includes(reason)) return true;
  return reason === 'denied' && (list === undefined || list.use === 'always' || list.policy_of !== undefined);
}

import type { Allowlist } from '../../../../allowlist/calls.ts';
import type { Gap } from '../../../../model/drift-report.ts';
import { GCP_METHODS } from '../../../../model/gcp-inventory.ts';
import type { JsonObject } from '../../../../model/json.ts';
import type { Capture, Source } from '../../../../model/manifest.ts';
import { withMessages } from '../../../../model/message.ts';
import { asObject, asText, memoize } from '../../../../model/values.ts';
import type { CaptureSet } from '../../../../run/captures.ts';
import { getCaptureNote } from '../../../../run/captures.ts';
import { getListItemName, getServiceLists, type ServiceList } from '../../allowlist/lists.ts';
import {
  getAssetProjects,
  getCanonicalName,
  isAssetType,
  PROJECT,
  parseProjectFromName,
} from '../../allowlist/names.ts';
import { gcpDetailsSchema, isBeingDeleted } from '../../allowlist/projects.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import { createContainerGap, createListingCoverageProvider, getCaptureRoute } from './listing-coverage.ts';
import {
  type CapturedPathPredicate,
  countUnmappedAsset,
  createCapturedPathPredicate,
  createInventoryObservation,
  createOmittedPathPredicate,
  createServiceObservation,
} from './observations.ts';
import type { AssetObservation, GcpCaptureRoute, ParsedGcpSource, PolicyObservation } from './parsed-source.ts';

const PROJECT_FIELDS = ['projectId', 'projectNumber', 'name', 'lifecycleState', 'labels.*', 'parent.type', 'parent.id'];

/** Reads one source of our own manifest. `projectIds` has the id of each project number that any source knows. */
export function readGcpSource(
  captureSet: CaptureSet,
  source: Source,
  allowlist: Allowlist,
  projectIds: ReadonlyMap<string | null, string>,
): ParsedGcpSource {
  const details = gcpDetailsSchema.parse(source.details);
  const captures = captureSet.getCaptures(source).filter(({ topic }) => topic === 'inventory');
  const byCall = Map.groupBy(captures, ({ call }) => call);
  const lists = new Map(getServiceLists(allowlist).map((list) => [list.call.id, list]));
  const laterSources = captureSet
    .getSources('gcp')
    .slice(captureSet.getSources('gcp').indexOf(source) + 1)
    .filter(({ topics }) => topics.includes('inventory'));
  const laterScopes = new Set(laterSources.flatMap(({ scope }) => scope));
  const isCurrent = (scope: string): boolean => !laterScopes.has(scope);

  const projectDetailsById = new Map(details.projects.map((project) => [project.id, project]));
  const projects: ParsedGcpSource['projects'] = source.scope
    .filter((id) => !id.includes('/'))
    .map((id) => projectDetailsById.get(id) ?? { id, number: null, state: null, within: [] })
    .map((project) => ({ ...project, id: projectIds.get(project.id) ?? project.id }));
  const scannedProjects = new Map(
    projects.flatMap((each) => (isBeingDeleted(each) ? [] : [each.id, each.number].map((name) => [name, each]))),
  );
  for (const capture of byCall.get('project.billing') ?? []) {
    const project = scannedProjects.get(capture.covers.scope);
    const account = asText(asObject([...captureSet.readPages(capture)][0]).billingAccountName);
    if (project && account) project.billingAccount = account.replace('billingAccounts/', '');
  }

  /** All that one project's listing holds is its own, under whichever number. */
  const getProjectId = (capture: Capture, item: JsonObject): string | undefined =>
    (
      scannedProjects.get(capture.covers.scope) ??
      getAssetProjects(item)
        .map((name) => scannedProjects.get(name))
        .find(Boolean)
    )?.id;

  const getTypePathPredicate = memoize((type: string) =>
    createCapturedPathPredicate(captureSet.getRetainedFields(source, type) ?? [], createOmittedPathPredicate(type)),
  );
  const getListPathPredicate = memoize(({ call, summary }: ServiceList): CapturedPathPredicate => {
    const isSummaryPath = summary && createCapturedPathPredicate(summary);
    return createCapturedPathPredicate(
      captureSet.getRetainedFields(source, call.id) ?? [],
      isSummaryPath && ((path) => !isSummaryPath(path)),
    );
  });

  const unmapped = new Map<string, number>();
  const capturesWithUnnamedItems = new Set<Capture>();
  const isMapped = memoize((type: string) => captureSet.getRetainedFields(source, type) !== null && isAssetType(type));

  function* readInventoryObservations(capture: Capture, route: GcpCaptureRoute): Generator<AssetObservation> {
    for (const { item: each, evidence } of captureSet.readItems(capture)) {
      const item = asObject(each);
      const assetType = asText(item.assetType);
      const project = getProjectId(capture, item);
      if (assetType === null || asText(item.name) === null) capturesWithUnnamedItems.add(capture);
      else if (project === undefined) continue;
      else if (isMapped(assetType))
        yield createInventoryObservation(item, {
          route,
          project,
          evidence,
          isPathCaptured: getTypePathPredicate(assetType),
        });
      else if (route === 'export') countUnmappedAsset(unmapped, assetType);
    }
  }

  function* readServiceObservations(capture: Capture, list: ServiceList, project: string): Generator<AssetObservation> {
    const [params, isPathCaptured] = [parseRequestParams(list, capture, project), getListPathPredicate(list)];
    for (const { item, evidence } of captureSet.readItems(capture)) {
      const observation = createServiceObservation(list, params, asObject(item), {
        route: 'service',
        project,
        evidence,
        isPathCaptured,
      });
      if (observation) yield observation;
      else capturesWithUnnamedItems.add(capture);
    }
  }

  function* readProjectObservations(capture: Capture): Generator<AssetObservation> {
    const isPathCaptured = createCapturedPathPredicate(PROJECT_FIELDS);
    for (const { item, evidence } of captureSet.readItems(capture)) {
      const project = scannedProjects.get(asText(asObject(item).projectId))?.id;
      if (project === undefined) continue;
      const name = `//cloudresourcemanager.googleapis.com/projects/${project}`;
      const data = toInventoryProject(asObject(item));
      yield {
        assetType: PROJECT,
        name,
        project,
        location: null,
        data,
        isPathCaptured,
        evidence,
        route: 'service',
      };
    }
  }

  function countUnmappedAssets(capture: Capture): void {
    for (const { item } of captureSet.readItems(capture)) {
      const assetType = asText(asObject(item).assetType);
      if (assetType && !isMapped(assetType) && getProjectId(capture, asObject(item)))
        countUnmappedAsset(unmapped, assetType);
    }
  }

  function* iterateObservations(): Generator<AssetObservation> {
    for (const capture of captures) {
      const { call, covers } = capture;
      const [list, project] = [lists.get(call), scannedProjects.get(covers.scope)];
      if (call === 'asset.list' || call === 'asset.search')
        yield* readInventoryObservations(capture, getCaptureRoute(call, source));
      else if (call === 'project.get' || call === 'project.list') yield* readProjectObservations(capture);
      else if (call === 'asset.count') countUnmappedAssets(capture);
      else if (list && !list.policy_of && project) yield* readServiceObservations(capture, list, project.id);
    }
  }

  function* iteratePolicies(): Generator<PolicyObservation> {
    for (const capture of captures) {
      const list = lists.get(capture.call);
      if (capture.call !== 'asset.policies' && !(list?.policy_of && capture.status === 'ok')) continue;
      const route = getCaptureRoute(capture.call, source);
      for (const { item: each, evidence } of captureSet.readItems(capture)) {
        const item = asObject(each);
        const project = getProjectId(capture, item);
        if (project === undefined) continue;
        const assetType = list?.assetType ?? asText(item.assetType);
        const name = list ? getListItemName(list, parseRequestParams(list, capture, project), {}) : asText(item.name);
        const policy = list ? item : asObject(item.iamPolicy);
        if (assetType === null || name === null) capturesWithUnnamedItems.add(capture);
        else
          yield { assetType, name: getCanonicalName(assetType, name, project, {}), project, policy, evidence, route };
      }
    }
  }

  const listCoverages = createListingCoverageProvider({
    captureSet,
    source,
    captures,
    lists: [...lists.values()],
    capturesWithUnnamedItems,
  });
  return {
    capturedAt: source.captured_at,
    readNotBefore: details.last_update_time ?? undefined,
    absentProjectGaps: details.absent.map(describeAbsentProject),
    method: GCP_METHODS.find((method) => method === source.method) ?? 'asset_list',
    enableOffered: details.cai_enable_offered,
    enableAccepted: details.cai_enable_accepted,
    projects,
    observations: iterateObservations(),
    policies: iteratePolicies(),
    listCoverages,
    containerGaps: details.unsettled.filter(isCurrent).map((container) => createContainerGap(container, captures)),
    warnings: captures
      .filter(({ status, reason }) => status !== 'ok' && reason !== 'not_applicable')
      .filter(({ covers }) => !projectDetailsById.has(covers.scope) || isCurrent(covers.scope))
      .map((capture) =>
        GCP_DRIFT_MESSAGES.captureWarning({
          call: capture.call,
          scope: capture.covers.scope,
          cause: getCaptureNote(capture),
        }),
      ),
    unmapped,
  };
}

function describeAbsentProject(project: string): Gap {
  const text = withMessages({
    detail: GCP_DRIFT_MESSAGES.projectNotExported({ project }),
    advice: GCP_DRIFT_MESSAGES.projectNotExportedAdvice(),
  });
  return { provider: 'gcp', scope: project, kind: null, reason: 'not_found', ...text, closable: true };
}

/** The parameters that a call was made with, read back from its path. */
function parseRequestParams({ call }: ServiceList, { request }: Capture, project: string): Record<string, string> {
  const requestSegments = request?.path.split(/[/:]/) ?? [];
  const params: Record<string, string> = {};
  for (const [index, pathSegment] of call.path.split(/[/:]/).entries()) {
    if (pathSegment.startsWith('{')) params[pathSegment.slice(1, -1)] = decodePathSegment(requestSegments[index] ?? '');
  }
  return { ...params, project };
}

function decodePathSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** The asset inventory holds projects in the first version of their API, and the lookup answers in the third. */
function toInventoryProject({ name, projectId = null, displayName, state, labels, parent }: JsonObject): JsonObject {
  const [collection = '', id] = asText(parent)?.split('/') ?? [];
  return {
    projectId,
    projectNumber: parseProjectFromName(name),
    ...(displayName !== undefined && { name: displayName }),
    ...(state !== undefined && { lifecycleState: state }),
    ...(labels !== undefined && { labels }),
    ...(id !== undefined && { parent: { type: collection.replace(/s$/, ''), id } }),
  };
}

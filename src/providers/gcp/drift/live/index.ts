import { loadAllowlist } from '../../../../allowlist/calls.ts';
import type { ListingStatus } from '../../../../drift/drift-input.ts';
import { createNotice, type Diagnostic } from '../../../../model/diagnostic.ts';
import type { Gap } from '../../../../model/drift-report.ts';
import { deduplicateMessages, readMessage, withMessages } from '../../../../model/message.ts';
import { compareText, sortUniqueStrings } from '../../../../model/values.ts';
import type { CaptureSet } from '../../../../run/captures.ts';
import { formatTruncatedList } from '../../../../text/format.ts';
import { getPolicyKind } from '../../allowlist/names.ts';
import { gcpDetailsSchema, isBeingDeleted, isProjectNumber } from '../../allowlist/projects.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import { readGcpSource } from './captured.ts';
import { readGcloudCapture } from './cli.ts';
import { buildProjectHistories } from './history.ts';
import type { ListingGap, ParsedGcpSource } from './parsed-source.ts';
import { reconcileGcpSources } from './reconcile.ts';

import type { GcpDeclarationPredicate, GcpLive, GcpProject } from './types.ts';

/** Reads whatever the run has captured of Google Cloud, by whichever method, into one form. */
export function readGcpLive(captures: CaptureSet): GcpLive {
  const diagnostics: Diagnostic[] = [];
  const parsedSources = readSources(captures, diagnostics);
  const projects = mergeProjects(parsedSources);
  const projectHistories = buildProjectHistories(reconcileGcpSources(parsedSources));
  for (const { id } of projects.filter(isBeingDeleted)) projectHistories.delete(id);
  const byName = new Map(projects.flatMap((project) => [project.id, project.number].map((name) => [name, project])));
  const containerGaps = parsedSources.flatMap((parsedSource) => parsedSource.containerGaps);
  const absentProjectGaps = parsedSources
    .flatMap((parsedSource) => parsedSource.absentProjectGaps)
    .filter(({ scope }) => !byName.has(scope));
  const deletingProjects = projects.filter(isBeingDeleted);
  for (const { id } of deletingProjects) diagnostics.push(createNotice(createPendingDeletionGap(id).detail));

  // Until a project's id and number are both known, a name of the other form could be that project.
  const hasNumberOnlyProject = projects.some(({ id }) => isProjectNumber(id));
  const hasIdOnlyProject = projects.some(({ number }) => number === null);

  function getCoverage(kind: string, name: string, location: string | null): ListingStatus {
    const project = byName.get(name);
    if (project)
      return (
        projectHistories.get(project.id)?.getCoverage(kind, location) ??
        asCoverage(createPendingDeletionGap(project.id))
      );
    const gap = absentProjectGaps.find(({ scope }) => scope === name) ?? containerGaps[0];
    if (gap) return asCoverage(gap);
    if (!(isProjectNumber(name) ? hasIdOnlyProject : hasNumberOnlyProject)) return { status: 'out_of_scope' };
    return { status: 'gap', reason: 'unknown_scope', note: GCP_DRIFT_MESSAGES.unresolvedProject({ project: name }) };
  }

  function listGaps(isDeclared: GcpDeclarationPredicate): Gap[] {
    const closable = new Map<ListingGap, boolean>();
    for (const coverage of projectHistories.values()) {
      for (const each of coverage.listGaps(isDeclared))
        closable.set(each.gap, each.closable || (closable.get(each.gap) ?? false));
    }
    const mergedGaps = mergeGapsByCause(
      [...closable].map(([gap, isRemediable]) => ({ ...gap, closable: isRemediable })),
    );
    return [
      ...containerGaps,
      ...absentProjectGaps,
      ...deletingProjects.map(({ id }) => createPendingDeletionGap(id)),
      ...mergedGaps,
    ];
  }

  return {
    capture: describeCapture(parsedSources),
    projects,
    assets: [...projectHistories.values()].flatMap((history) => history.listAssets()),
    policies: [...projectHistories.values()].flatMap((history) => history.listPolicies()),
    getCoverage,
    getPolicyCoverage: (assetType, project) => getCoverage(getPolicyKind(assetType), project, null),
    listGaps,
    diagnostics,
  };
}

/** Each project once, with the latest that any source knows of it. */
function mergeProjects(parsedSources: ParsedGcpSource[]): GcpProject[] {
  const projects = new Map<string, GcpProject>();
  for (const { within: _, ...project } of parsedSources.flatMap((parsedSource) => parsedSource.projects)) {
    const existingProject = projects.get(project.id);
    const [number, state] = [
      project.number ?? existingProject?.number ?? null,
      project.state ?? existingProject?.state ?? null,
    ];
    projects.set(project.id, { ...existingProject, ...project, number, state });
  }
  return [...projects.values()];
}

/** Oldest first. */
function readSources(captures: CaptureSet, diagnostics: Diagnostic[]): ParsedGcpSource[] {
  const { run, vendorManifest } = captures;
  if (vendorManifest) return [readGcloudCapture(run, vendorManifest, loadAllowlist('gcp'), diagnostics) ?? []].flat();
  const sources = captures.getSources('gcp').filter(({ topics }) => topics.includes('inventory'));
  if (sources.length === 0) return [];
  const allowlist = loadAllowlist('gcp');
  const projectDetails = sources.flatMap(({ details }) => gcpDetailsSchema.parse(details).projects);
  const projectIds = new Map(
    projectDetails.filter(({ id }) => !isProjectNumber(id)).map(({ id, number }) => [number, id]),
  );
  return sources.map((source) => readGcpSource(captures, source, allowlist, projectIds));
}

function describeCapture(allSources: ParsedGcpSource[]): GcpLive['capture'] {
  // A source that a later one covers entirely would count its unmapped types a second time.
  const activeSources = allSources.filter((parsedSource, index) => {
    const laterProjectIds = new Set(
      allSources
        .slice(index + 1)
        .flatMap(({ projects, unmapped }) => (unmapped.size > 0 ? projects.map(({ id }) => id) : [])),
    );
    return parsedSource.projects.some(({ id }) => !laterProjectIds.has(id));
  });
  const parsedSources = activeSources.length > 0 ? activeSources : allSources;
  const newest = parsedSources.at(-1);
  if (!newest) return null;
  const unmapped = new Map<string, number>();
  for (const [type, count] of parsedSources.flatMap((parsedSource) => [...parsedSource.unmapped])) {
    unmapped.set(type, (unmapped.get(type) ?? 0) + count);
  }
  return {
    capturedAt: newest.capturedAt,
    method: newest.method,
    enableOffered: parsedSources.some(({ enableOffered }) => enableOffered),
    enableAccepted: parsedSources.some(({ enableAccepted }) => enableAccepted),
    warnings: deduplicateMessages(parsedSources.flatMap(({ warnings }) => warnings)).sort((a, b) =>
      compareText(String(a), String(b)),
    ),
    unmapped: Object.fromEntries([...unmapped].sort(([a], [b]) => compareText(a, b))),
  };
}

/** A disabled API fails each of its list calls with the same cause, and is reported as one gap. */
function mergeGapsByCause(gaps: ListingGap[]): Gap[] {
  const groups = Map.groupBy(gaps, ({ scope, reason, failure, detail, advice }) =>
    [scope, reason, failure?.cause ?? detail, advice].join('\n'),
  );
  return [...groups.values()].flatMap((group) => {
    if (!group[0]) return [];
    const { failure, ...gap } = group[0];
    const kind = group.every((other) => other.kind === gap.kind) ? gap.kind : null;
    const closable = group.some((other) => other.closable);
    if (!failure) return { ...gap, kind, closable };
    const names = sortUniqueStrings(group.flatMap((other) => other.failure?.name ?? []));
    const { type, cause } = failure;
    const detail =
      type === 'file'
        ? GCP_DRIFT_MESSAGES.filesFailed({ files: names, cause })
        : GCP_DRIFT_MESSAGES.callsFailed({ calls: formatTruncatedList(names), cause });
    return { ...gap, kind, ...withMessages({ detail, advice: readMessage(gap, 'advice') }), closable };
  });
}

function createPendingDeletionGap(project: string): Gap {
  return {
    provider: 'gcp',
    scope: project,
    kind: null,
    reason: 'pending_deletion',
    ...withMessages({
      detail: GCP_DRIFT_MESSAGES.pendingDeletion({ project }),
      advice: GCP_DRIFT_MESSAGES.pendingDeletionAdvice({ project }),
    }),
    closable: false,
  };
}

function asCoverage(gap: Gap): ListingStatus {
  return { status: 'gap', reason: gap.reason, note: readMessage(gap, 'detail') };
}

import type { CaptureSession, ListingRequest } from '../../../collect/collector.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { asArray, asObject, asText, compareText, sortUniqueStrings } from '../../../model/values.ts';
import { PROJECT, parseProjectFromName } from '../allowlist/names.ts';
import { isBeingDeleted, isProjectNumber, type ScopedProject } from '../allowlist/projects.ts';
import { TOKEN_PAGER } from './paging.ts';

/** The projects of a capture, each once, whether it is met by id or by number. */
export class ProjectRegistry {
  /** Whether any is pending deletion. */
  hasPendingDeletion = false;
  private readonly byName = new Map<string, ScopedProject>();

  find(idOrNumber: string): ScopedProject | undefined {
    return this.byName.get(idOrNumber);
  }

  add({ id, number, state, within }: ScopedProject): ScopedProject {
    const project = this.find(id) ?? this.find(number ?? id) ?? { id, number, state, within };
    if (!isProjectNumber(id)) project.id = id;
    project.number ??= number;
    project.state ??= state;
    this.hasPendingDeletion ||= isBeingDeleted(project);
    project.within = sortUniqueStrings([...project.within, ...within]);
    this.byName.set(project.id, project).set(project.number ?? id, project);
    return project;
  }

  listProjects(): ScopedProject[] {
    return [...new Set(this.byName.values())].sort((a, b) => compareText(a.id, b.id));
  }
}

export function getPageObjects(page: Json, field: string): JsonObject[] {
  return asArray(asObject(page)[field]).map(asObject);
}

/** The parameters of a call to the asset inventory for `projects/x`, `folders/N` or `organizations/N`. */
export function toScopeParams(scope: string): Record<string, string> {
  const [collection = '', id = ''] = scope.split('/');
  return { collection, id };
}

function fromResourceManager({ name, projectId, state }: JsonObject, within: string[]): ScopedProject | null {
  const id = asText(projectId);
  return id === null ? null : { id, number: parseProjectFromName(name), state: asText(state), within };
}

/** A project that cannot be looked up is still scanned: the least roles do not include the lookup. */
export async function lookUpProject(
  session: CaptureSession,
  requestedProject: string,
  within: string[] = [],
): Promise<ScopedProject> {
  let project: ScopedProject = {
    id: requestedProject,
    number: isProjectNumber(requestedProject) ? requestedProject : null,
    state: null,
    within,
  };
  await session.capture({
    call: 'project.get',
    params: { path: { project: requestedProject } },
    covers: { kinds: [], scope: requestedProject },
    onPage(page) {
      project = fromResourceManager(asObject(page), within) ?? project;
    },
  });
  return project;
}

/** Registers the projects under a folder or an organisation. False when some may not have been found. */
export async function discoverContainerProjects(
  session: CaptureSession,
  registry: ProjectRegistry,
  container: string,
): Promise<boolean> {
  const within = [container];
  const captureListing = async (listing: Omit<ListingRequest, 'covers'>): Promise<boolean> =>
    (await session.capture({ ...listing, covers: { kinds: [], scope: container }, pager: TOKEN_PAGER })).status ===
    'ok';

  const isInventoryComplete = await captureListing({
    call: 'asset.projects',
    params: { path: toScopeParams(container) },
    onPage(page) {
      for (const asset of getPageObjects(page, 'assets')) {
        const { projectId, lifecycleState } = asObject(asObject(asset.resource).data);
        const [id, number] = [asText(projectId), parseProjectFromName(asset.name)];
        if (id !== null) registry.add({ id, number, state: asText(lifecycleState), within });
      }
    },
  });
  if (isInventoryComplete || session.stopped) return isInventoryComplete;

  const visited = new Set<string>();
  async function walkContainer(parent: string): Promise<boolean> {
    if (visited.has(parent)) return true;
    visited.add(parent);
    const folders: string[] = [];
    const completionFlags = await Promise.all([
      captureListing({
        call: 'project.list',
        params: { query: { parent } },
        onPage(page) {
          for (const project of getPageObjects(page, 'projects').map((each) => fromResourceManager(each, within))) {
            if (project) registry.add(project);
          }
        },
      }),
      captureListing({
        call: 'folder.list',
        params: { query: { parent } },
        onPage: (page) => folders.push(...getPageObjects(page, 'folders').flatMap(({ name }) => asText(name) ?? [])),
      }),
    ]);
    return [...completionFlags, ...(await Promise.all(folders.map(walkContainer)))].every(Boolean);
  }
  return walkContainer(container);
}

/** What the asset inventory's own record of a project says of it. */
export function parseProjectAsset(
  assetType: string,
  name: string,
  data: JsonObject,
): Omit<ScopedProject, 'within'> | null {
  const id = asText(data.projectId);
  if (assetType !== PROJECT || id === null) return null;
  const number = [String(data.projectNumber), parseProjectFromName(name) ?? ''].find(isProjectNumber) ?? null;
  return { id, number, state: asText(data.lifecycleState) };
}

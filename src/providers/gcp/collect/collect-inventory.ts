import type { CaptureSession } from '../../../collect/collector.ts';
import type { GcpMethod } from '../../../model/gcp-inventory.ts';
import type { Capture } from '../../../model/manifest.ts';
import { asText } from '../../../model/values.ts';
import type { ServiceList } from '../allowlist/lists.ts';
import { getAssetProjects, getCanonicalAssetName } from '../allowlist/names.ts';
import { isBeingDeleted, isProjectNumber, type ScopedProject } from '../allowlist/projects.ts';
import { type AssetInventory, type AssetScope, type AssetsCallback, openAssetInventory } from './assets.ts';
import type { GcpCollectionContext } from './collection-context.ts';
import { discoverContainerProjects, lookUpProject, parseProjectAsset } from './projects.ts';
import type { GcpScope } from './scope.ts';
import { ProjectServiceLister } from './services.ts';

/** Whether to try a call again that failed because the asset API is off. */
type RetryPrompt = (failedCapture: Capture) => Promise<boolean>;

/** A source is described by the least of the methods that it had to use. */
const METHODS_BY_ASCENDING_COVERAGE: GcpMethod[] = ['per_service', 'asset_search', 'asset_list'];

/** Looks the projects up, then reads each scope by the best method that the credential allows. */
export async function collectInventory(
  collection: GcpCollectionContext,
  scope: GcpScope,
  account: string | null,
): Promise<void> {
  const { session, registry } = collection;
  const { containers } = scope;
  for (const project of await Promise.all(
    scope.projects.map((requestedProject) => lookUpProject(session, requestedProject)),
  )) {
    registry.add(project);
  }
  const listScopeNames = (): string[] => [...registry.listProjects().map(({ id }) => id), ...containers];
  const recordScope = (unresolvedContainers: string[]): void =>
    session.updateSource({
      scope: listScopeNames(),
      details: { projects: registry.listProjects(), unsettled: unresolvedContainers },
    });

  session.begin({ account, scope: listScopeNames(), method: 'asset_list' });
  recordScope(containers);
  const isContainerComplete = await Promise.all(
    containers.map((container) => discoverContainerProjects(session, registry, container)),
  );
  const unresolvedContainers = containers.filter((_, index) => !isContainerComplete[index]);
  recordScope(unresolvedContainers);

  const standaloneProjects = registry
    .listProjects()
    .filter((project) => project.within.length === 0 && !isBeingDeleted(project));
  const scopes: AssetScope[] = [
    ...containers.map((name) => ({ name, label: name })),
    ...standaloneProjects.map(({ id }) => ({ name: `projects/${id}`, label: id })),
  ];
  const shared = {
    inventory: openAssetInventory(collection),
    promptRetry: createRetryPrompt(collection),
    services: new Map(),
  };
  const methods = await Promise.all(scopes.map((each) => collectScope(collection, shared, each)));
  recordScope(unresolvedContainers);
  session.updateSource({
    method: METHODS_BY_ASCENDING_COVERAGE.find((method) => methods.includes(method)) ?? 'asset_list',
  });
}

/** The tool enables nothing. It shows how, and asks once in a capture whether to try again. */
function createRetryPrompt({ session, context: { prompter } }: GcpCollectionContext): RetryPrompt {
  let answer: Promise<boolean> | undefined;
  async function confirmRetry({ note, advice }: Capture): Promise<boolean> {
    if (!prompter) return false;
    session.updateSource({ details: { cai_enable_offered: true } });
    prompter.show(`The Cloud Asset API is off (${note}).\n${advice}\nWithout it, fewer types are covered.`);
    const accepted = await prompter.confirm('Has it been enabled? Yes tries it once more; no continues without it.');
    session.updateSource({ details: { cai_enable_accepted: accepted } });
    return accepted;
  }
  return (failedCapture) => {
    answer ??= confirmRetry(failedCapture);
    return answer;
  };
}

interface SharedScopeState {
  inventory: AssetInventory;
  promptRetry: RetryPrompt;
  /** One for each project, although a project can lie in two of the scopes. */
  services: Map<ScopedProject, ProjectServiceLister>;
}

async function collectScope(
  collection: GcpCollectionContext,
  shared: SharedScopeState,
  scope: AssetScope,
): Promise<GcpMethod> {
  const { session, registry, lists } = collection;
  const { inventory, promptRetry, services } = shared;
  const scopeProject = registry.find(scope.label);
  const backgroundTasks: Promise<unknown>[] = [];

  /** Its failure is thrown where `backgroundTasks` is awaited. */
  function runInBackground<Result>(task: Promise<Result>): Promise<Result> {
    task.catch(() => {});
    backgroundTasks.push(task);
    return task;
  }

  const getProjectLists = (project: ScopedProject): ProjectServiceLister =>
    services.getOrInsertComputed(project, () => new ProjectServiceLister(session, project.id, lists));

  const listScopeProjects = (): ScopedProject[] =>
    scopeProject
      ? [scopeProject]
      : registry.listProjects().filter((project) => project.within.includes(scope.name) && !isBeingDeleted(project));
  const captureServiceLists = (
    shouldCapture: (list: ServiceList) => boolean,
    isSupplementary: boolean,
  ): Promise<unknown> =>
    Promise.all(
      listScopeProjects().map((project) =>
        getProjectLists(project).capture(lists.filter(shouldCapture), isSupplementary),
      ),
    );

  const recordAssets = (assets: Parameters<AssetsCallback>[0], isParent = (_type: string): boolean => true): void => {
    for (const { item, data } of assets) {
      const assetType = asText(item.assetType) ?? '';
      const name = asText(item.name) ?? '';
      // Once a project has its id and its number, its assets have no more to say of it.
      const projectNames = scopeProject?.number && !isProjectNumber(scopeProject.id) ? [] : getAssetProjects(item);
      const number = projectNames.find(isProjectNumber) ?? null;
      const project =
        scopeProject ??
        projectNames.map((each) => registry.find(each)).find(Boolean) ??
        registerUnlistedProject(projectNames, number);
      if (!project) continue;
      const id = isProjectNumber(project.id) ? projectNames.find((each) => !isProjectNumber(each)) : undefined;
      if (id !== undefined) registry.add({ ...project, id });
      if (project.number === null && number !== null) registry.add({ ...project, number });
      const projectDetails = parseProjectAsset(assetType, name, data);
      if (projectDetails?.number === project.number) registry.add({ ...projectDetails, within: [] });
      if (isParent(assetType))
        getProjectLists(project).recordResource(assetType, () => getCanonicalAssetName(item, project.id, data));
    }
  };

  /** A project that was made or moved after the projects were listed. */
  function registerUnlistedProject(projectNames: string[], number: string | null): ScopedProject | null {
    const id = projectNames.find((each) => !isProjectNumber(each)) ?? number;
    return id === null ? null : registry.add({ id, number, state: null, within: [scope.name] });
  }

  // Policies are read one by one only if their listing fails, so the names of the many topics and buckets are not held.
  const parentAssetTypes = new Set(lists.flatMap(({ parent, policy_of }) => (parent && !policy_of ? parent.type : [])));

  // The rest waits for the first page, which shows that the API answers, and then overlaps the later pages.
  let policies: Promise<Capture> | undefined;
  const onListed: AssetsCallback = (assets) => {
    recordAssets(assets, (type) => parentAssetTypes.has(type));
    if (policies) return;
    policies = runInBackground(inventory.listPolicies(scope));
    runInBackground(inventory.countAssets(scope));
    runInBackground(captureServiceLists(({ use, parent }) => use !== 'fallback' && !parent, true));
  };

  const listing = runInBackground(inventory.listAssets(scope, onListed));
  for (const project of listScopeProjects()) runInBackground(captureBilling(session, project));
  let listCapture = await listing;
  if (listCapture.reason === 'disabled' && (await promptRetry(listCapture)))
    listCapture = await inventory.listAssets(scope, onListed);

  let method: GcpMethod = 'asset_list';
  if (listCapture.status !== 'ok' && !session.stopped) {
    const fallback = runInBackground(captureServiceLists(({ parent }) => !parent, false));
    const searchCapture = listCapture.reason === 'disabled' ? null : await inventory.searchAssets(scope, recordAssets);
    method = searchCapture?.pages ? 'asset_search' : 'per_service';
    if (searchCapture?.pages && !policies) runInBackground(inventory.countAssets(scope));
    await fallback;
  }
  if (!session.stopped) {
    const hasPolicies = (await policies)?.status === 'ok';
    if (!hasPolicies) inventory.replayAssets(listCapture, recordAssets);
    const isCovered = (list: ServiceList): boolean => (list.policy_of ? hasPolicies : listCapture.status === 'ok');
    await captureServiceLists((list) => list.use !== 'fallback' || !isCovered(list), listCapture.status === 'ok');
  }
  await Promise.all(backgroundTasks);
  return method;
}

function captureBilling(session: CaptureSession, { id }: ScopedProject): Promise<Capture> {
  return session.capture({
    call: 'project.billing',
    params: { path: { project: id } },
    covers: { kinds: [], scope: id },
    expected: ['denied', 'disabled', 'not_found'],
  });
}

import type { Agent, Team } from '../ai/agent.ts';
import type { ModelCall } from '../ai/model-call.ts';
import type { AiFindings } from '../ai/signals.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { getNodeLocation } from '../code/values.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';
import { toKebabCase } from '../names.ts';
import type { LexicalScope } from '../syntax/outline.ts';
import { type EntryPoint, getPackageUnitName, inferNameFromPath } from './entry-point.ts';
import { type AiWorkItem, createReachabilityPredicate } from './ownership.ts';

/** An entry point with everything that runs in its process. */
export interface ProcessGroup {
  entry: EntryPoint;
  files: Set<string>;
  calls: ModelCall[];
  agents: Agent[];
  teams: Team[];
}

const MAX_CALLER_FILES = 10;

const getWorkFile = ({ scope }: AiWorkItem): string => scope.outline.path;

/** Assigns every model call, agent and team to the entry points that run it. Unassigned work forms separate groups. */
export function groupWorkByEntryPoint(
  ev: SourceEvaluator,
  entries: EntryPoint[],
  { calls, system: { agents, teams } }: AiFindings,
): ProcessGroup[] {
  const { program } = ev;
  const allWork: AiWorkItem[] = [...new Set(calls.map(({ site }) => site)), ...agents, ...teams];
  const byFile = Map.groupBy(allWork, getWorkFile);
  const findWorkInFiles = (files: Set<string>): AiWorkItem[] => [...files].flatMap((file) => byFile.get(file) ?? []);
  const handlerEntries = entries.filter(({ handlers }) => handlers);
  const handlerFiles = new Set(handlerEntries.flatMap(({ rootFiles }) => rootFiles));
  const handlerScopes = new Set(handlerEntries.flatMap(({ handlers }) => handlers ?? []));

  /** The functions of a server that may call into `sharedWorkFiles`, the files of work that a job runs too. */
  function findServerFunctions(
    { file: entryFile, rootFiles }: EntryPoint,
    files: Set<string>,
    sharedWorkFiles: Set<string>,
  ): LexicalScope[] {
    const mayCall = (file: string): boolean => {
      if (handlerFiles.has(file) && file !== entryFile) return false;
      if (sharedWorkFiles.has(file)) return rootFiles.length === 1 && rootFiles[0] === file;
      return program.getImportedFiles(file).some((imported) => sharedWorkFiles.has(imported));
    };
    // Beside the job's own code, only a decorated function is known to be a route.
    const isServerFunction = (scope: LexicalScope): boolean =>
      scope.kind === 'function' &&
      !handlerScopes.has(scope) &&
      (!sharedWorkFiles.has(scope.outline.path) || scope.decorators.length > 0);
    return [...files]
      .filter(mayCall)
      .slice(0, MAX_CALLER_FILES)
      .flatMap((file) => program.getOutline(file)?.scopes.filter(isServerFunction) ?? []);
  }

  const assignments = new Map<EntryPoint, { files: Set<string>; work: Set<AiWorkItem> }>();
  for (const entry of handlerEntries) {
    const files = program.findReachableFiles(entry.rootFiles);
    const reachableWork = findWorkInFiles(files);
    assignments.set(entry, {
      files,
      work: new Set(
        reachableWork.length > 0 ? reachableWork.filter(createReachabilityPredicate(ev, entry.handlers ?? [])) : [],
      ),
    });
  }
  const handlerWork = new Set([...assignments.values()].flatMap(({ work }) => [...work]));

  for (const entry of entries.filter(({ handlers }) => !handlers)) {
    // A server imports a task only to enqueue it, so the task's work is assigned to the server only if the server calls
    // it too.
    const isWorkerPool = entry.class === 'temporal_worker_poll';
    const files = program.findReachableFiles(entry.rootFiles, (file) => !isWorkerPool && handlerFiles.has(file));
    const reachableWork = findWorkInFiles(files);
    const overlappingWork = reachableWork.filter((work) => handlerWork.has(work));
    const functions = isWorkerPool ? [] : findServerFunctions(entry, files, new Set(overlappingWork.map(getWorkFile)));
    const sharedWork = functions.length > 0 ? overlappingWork.filter(createReachabilityPredicate(ev, functions)) : [];
    assignments.set(entry, {
      files,
      work: new Set([...reachableWork.filter((work) => !handlerWork.has(work)), ...sharedWork]),
    });
  }

  // Calls through a registry or an interface cannot be resolved, so remaining work is assigned to a job that imports
  // it.
  const assignedWork = new Set([...assignments.values()].flatMap(({ work }) => [...work]));
  const unassignedWork: AiWorkItem[] = [];
  for (const work of allWork.filter((workItem) => !assignedWork.has(workItem))) {
    const loader = handlerEntries.find((entry) => assignments.get(entry)?.files.has(getWorkFile(work)));
    if (loader) assignments.get(loader)?.work.add(work);
    else unassignedWork.push(work);
  }
  for (const [entry, files, work] of groupUnassignedWork(
    ev,
    unassignedWork,
    new Set([...agents, ...teams]),
    assignments,
  ))
    assignments.set(entry, { files, work });

  const callsBySite = Map.groupBy(calls, ({ site }): AiWorkItem => site);
  const [agentSet, teamSet] = [new Set<AiWorkItem>(agents), new Set<AiWorkItem>(teams)];
  return [...assignments].map(([entry, { files, work }]) => ({
    entry,
    files,
    calls: [...work].flatMap((workItem) => callsBySite.get(workItem) ?? []),
    agents: [...work].filter((workItem): workItem is Agent => agentSet.has(workItem)),
    teams: [...work].filter((workItem): workItem is Team => teamSet.has(workItem)),
  }));
}

/**
 * Groups the work that no entry point runs. Agents that one program loads together are one unit. Other model calls join
 * the package's only server if a file imports them, and otherwise form one unit for their package.
 */
function groupUnassignedWork(
  ev: SourceEvaluator,
  unassignedWork: AiWorkItem[],
  agentic: Set<AiWorkItem>,
  assignments: Map<EntryPoint, { work: Set<AiWorkItem> }>,
): [EntryPoint, Set<string>, Set<AiWorkItem>][] {
  const { program } = ev;
  const { getPackageDirectory } = program.workspaceIndex;
  const programs: { dependents: Set<string>; work: (Agent | Team)[] }[] = [];
  for (const [file, work] of Map.groupBy(
    unassignedWork.filter((workItem): workItem is Agent | Team => agentic.has(workItem)),
    getWorkFile,
  )) {
    const dependents = program.getDependentFiles(file);
    const overlappingPrograms = programs.filter((other) => !other.dependents.isDisjointFrom(dependents));
    for (const other of overlappingPrograms) programs.splice(programs.indexOf(other), 1);
    programs.push({
      dependents: new Set([...overlappingPrograms.flatMap((other) => [...other.dependents]), ...dependents]),
      work: [...overlappingPrograms.flatMap((other) => other.work), ...work],
    });
  }

  const nonAgenticWork = unassignedWork.filter((work) => !agentic.has(work));
  const groups = programs.flatMap(({ dependents, work }): [EntryPoint, Set<string>, Set<AiWorkItem>][] => {
    const primaryWork = work.find((workItem) => 'pattern' in workItem) ?? work[0];
    if (!primaryWork) return [];
    const files = program.findReachableFiles([...dependents]);
    const location = getNodeLocation(primaryWork);
    const isGeneric = /^(agent|graph|builder|workflow|crew|team|app|graph-builder|)$/.test(
      toKebabCase(primaryWork.name),
    );
    const name = isGeneric
      ? getPackageUnitName(getPackageDirectory(location.file), inferNameFromPath(location.file, 'agent'))
      : toKebabCase(primaryWork.name);
    const entry: EntryPoint = {
      ...location,
      name,
      description: null,
      class: 'agent_session',
      trigger: 'unknown',
      rootFiles: [...dependents],
      handlers: null,
    };
    return [
      [entry, files, new Set([...work, ...nonAgenticWork.filter((workItem) => files.has(getWorkFile(workItem)))])],
    ];
  });

  const remainingWork = nonAgenticWork.filter((work) => !groups.some(([, , groupedWork]) => groupedWork.has(work)));
  const servers = Map.groupBy(
    [...assignments.keys()].filter(({ trigger, handlers }) => !handlers && trigger !== 'schedule'),
    ({ file }) => getPackageDirectory(file),
  );
  for (const [packageDirectory, work] of Map.groupBy(remainingWork, (workItem) =>
    getPackageDirectory(getWorkFile(workItem)),
  )) {
    const [server, secondServer] = servers.get(packageDirectory) ?? [];
    const isLoaded = (workItem: AiWorkItem): boolean =>
      server !== undefined && !secondServer && program.getImporters(getWorkFile(workItem)).length > 0;
    for (const workItem of work.filter(isLoaded)) if (server) assignments.get(server)?.work.add(workItem);
    const scripts = work.filter((workItem) => !isLoaded(workItem));
    const [first] = scripts;
    if (!first) continue;
    const rootFiles = [...new Set(scripts.map(getWorkFile))];
    const location = { file: getWorkFile(first), line: first.call?.line ?? 1 };
    const name = getPackageUnitName(
      packageDirectory,
      rootFiles.length === 1 ? inferNameFromPath(location.file, 'app') : 'app',
    );
    const description = WORKSPACE_MESSAGES.noEntryPoint();
    groups.push([
      { ...location, name, description, class: 'service', trigger: 'unknown', rootFiles, handlers: null },
      program.findReachableFiles(rootFiles),
      new Set(scripts),
    ]);
  }
  return groups;
}

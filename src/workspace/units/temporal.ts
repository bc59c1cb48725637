import type { ContextSignals } from '../../model/context-signals.ts';
import type { SourceLocation } from '../../model/diagnostic.ts';
import type { Message } from '../../model/message.ts';
import type { WorkloadClass } from '../../model/signal-values.ts';
import { sortUniqueStrings } from '../../model/values.ts';
import type { AiFindings } from '../ai/signals.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findLibraryImport } from '../code/library-calls.ts';
import { filterValuesByKind, getScopeLocation, UNKNOWN_SEGMENT } from '../code/values.ts';
import { blankComments } from '../comments.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';
import { toKebabCase } from '../names.ts';
import { getScopeCode, type LexicalScope } from '../syntax/outline.ts';
import type { EntryPoint } from './entry-point.ts';
import { replaceLineBreaks } from './evidence-text.ts';
import { createReachabilityPredicate } from './ownership.ts';
import { readTemporal, TEMPORAL_SDKS, type TemporalCode } from './temporal-code.ts';

export interface TemporalAnalysis {
  context: NonNullable<ContextSignals['temporal']>;
  entries: EntryPoint[];
  code: TemporalCode;
}

const MAX_LIGHT_IO_SECONDS = 15 * 60;
const HEAVY_LIBRARY =
  /^(torch|tensorflow|transformers|sentence_transformers|sklearn|xgboost|pyspark|ffmpeg|fluent-ffmpeg|moviepy|vllm)\b|\.fine_?tuning\.|\.batches\.create/i;
const BULK_NAME = /(^|-)(batch|bulk|backfill|reindex|etl|train|fine-?tune)(-|$)/;
/** Matches a complete host name. The suffix alone occurs in code that tests an address. */
const CLOUD_HOST = /[\w}]\.tmprl\.cloud\b/;
const SETTINGS_FILE = /(config|application|settings|temporal)[\w.-]*\.(ya?ml|toml|json|properties)$/;
const ADDRESS_VARIABLES = [
  'TEMPORAL_ADDRESS',
  'TEMPORAL_HOST',
  'TEMPORAL_HOST_URL',
  'TEMPORAL_HOST_PORT',
  'TEMPORAL_URL',
];

export function findTemporal(ev: SourceEvaluator, findings: AiFindings): TemporalAnalysis | null {
  const imports = ev.program.seeds.flatMap((outline) =>
    TEMPORAL_SDKS.flatMap(([pattern, sdk]) => {
      const importMatch = findLibraryImport(ev, outline, pattern);
      return importMatch ? [{ outline, sdk, line: importMatch.line }] : [];
    }),
  );
  const [first] = imports;
  if (!first) return null;
  const code = readTemporal(
    ev,
    imports.map(({ outline }) => outline),
  );
  const workerPools = buildWorkerPools(code, { file: first.outline.path, line: first.line });
  const activities = listActivities(
    code,
    workerPools.flatMap(({ queues }) => queues ?? []),
  );

  const classes = new Map(
    activities.map(({ scope, seconds }) => [scope, classifyActivity(ev, scope, seconds, findings)]),
  );
  const groups = Map.groupBy(activities, ({ scope, queue }) => `${queue} ${classes.get(scope)}`);
  const activityEntries = [...groups.values()].flatMap((group): EntryPoint[] => {
    const [first] = group;
    if (!first) return [];
    const { scope, queue } = first;
    const handlers = group.map((activity) => activity.scope);
    const workload = classes.get(scope) ?? 'light_io';
    const names = sortUniqueStrings(handlers.map(({ name }) => replaceLineBreaks(name)));
    return [
      {
        ...getScopeLocation(scope),
        name: toKebabCase(`${queue ?? ''} ${workload.replace('_session', '')} activities`),
        description:
          handlers.length === 1
            ? WORKSPACE_MESSAGES.temporalActivity({ names })
            : WORKSPACE_MESSAGES.temporalActivities({ names }),
        class: workload,
        trigger: 'temporal',
        rootFiles: sortUniqueStrings(handlers.map(({ outline }) => outline.path)),
        handlers,
        taskQueue: queue,
      },
    ];
  });
  const entries = [...workerPools, ...activityEntries];
  const context = {
    detected: true,
    server: detectServerType(ev, code),
    sdks: sortUniqueStrings(imports.map(({ sdk }) => sdk)),
    task_queues: sortUniqueStrings(
      entries.flatMap(({ queues = [], taskQueue }) => [...queues, ...(taskQueue ? [taskQueue] : [])]),
    ),
    activity_count: classes.size,
  } as const;
  return { context, entries, code };
}

/** The workers of one file are one process, and processes that poll the same queues are one worker pool. */
function buildWorkerPools({ workers, workflowStarts }: TemporalCode, importLocation: SourceLocation): EntryPoint[] {
  const createWorkerPool = (
    location: SourceLocation,
    queues: string[],
    files: string[],
    description: Message,
    unresolved: boolean,
  ): EntryPoint => ({
    file: location.file,
    line: location.line,
    name: toKebabCase(`${queues[0] ?? 'temporal'} worker`),
    description,
    class: 'temporal_worker_poll',
    trigger: 'temporal',
    rootFiles: files,
    handlers: null,
    queues,
    queuesUnresolved: unresolved,
  });
  if (workers.length === 0) {
    const queues = sortUniqueStrings(workflowStarts.flatMap((start) => start.queues));
    return [
      createWorkerPool(
        workflowStarts[0] ?? importLocation,
        queues,
        [],
        WORKSPACE_MESSAGES.temporalWorkerAbsent(),
        queues.length === 0,
      ),
    ];
  }
  const processes = [...Map.groupBy(workers, ({ file }) => file).values()].map((group) => ({
    group,
    queues: sortUniqueStrings(group.flatMap(({ queues }) => queues)),
  }));
  return [...Map.groupBy(processes, ({ group, queues }) => queues.join('\n') || group[0]?.file).values()].map(
    (poolProcesses) => {
      const members = poolProcesses.flatMap(({ group }) => group);
      const unresolved = members.some(({ queues }) => queues.length === 0);
      return createWorkerPool(
        members[0] ?? importLocation,
        poolProcesses[0]?.queues ?? [],
        sortUniqueStrings(members.map(({ file }) => file)),
        WORKSPACE_MESSAGES.entryPoint({ label: 'Temporal Worker' }),
        unresolved,
      );
    },
  );
}

interface Activity {
  scope: LexicalScope;
  queue: string | undefined;
  seconds: number;
}

/** Each Activity once for each queue that it runs on: the one that its caller names, else its worker's. */
function listActivities(
  { workers, annotatedActivities, executions }: TemporalCode,
  polledQueues: string[],
): Activity[] {
  const byName = Map.groupBy(executions, ({ name }) => name);
  const registrations = Map.groupBy(
    workers.flatMap(({ activities, queues }) => activities.map((scope) => ({ scope, queues }))),
    ({ scope }) => scope,
  );
  const scopes = new Set([
    ...registrations.keys(),
    ...annotatedActivities,
    ...executions.flatMap(({ targets }) => targets),
  ]);
  return [...scopes].flatMap((scope) => {
    const matchingExecutions = (byName.get(scope.name.toLowerCase()) ?? []).filter(
      ({ targets }) => targets.length === 0 || targets.includes(scope),
    );
    const registeredQueues =
      registrations.get(scope)?.flatMap(({ queues }) => queues) ??
      (new Set(polledQueues).size === 1 ? polledQueues : []);
    const calledQueues = matchingExecutions.flatMap(({ queues }) => (queues.length > 0 ? queues : registeredQueues));
    const queues = sortUniqueStrings(calledQueues.length > 0 ? calledQueues : registeredQueues);
    const seconds = Math.max(0, ...matchingExecutions.map((execution) => execution.seconds ?? 0));
    return (queues.length > 0 ? queues : [undefined]).map((queue) => ({ scope, queue, seconds }));
  });
}

function classifyActivity(
  ev: SourceEvaluator,
  activity: LexicalScope,
  seconds: number,
  { system, calls }: AiFindings,
): WorkloadClass {
  const isRunByActivity = createReachabilityPredicate(ev, [activity]);
  if ([...system.agents, ...system.teams].some(isRunByActivity)) return 'agent_session';
  const scopes = [...ev.calls.findReachableScopes([activity], 2)];
  const isHeavy = scopes.some(
    (scope) =>
      /\.cuda\(|["']cuda["']/.test(getScopeCode(scope)) ||
      scope.calls.some((call) => ev.getLibraryPaths(call.callee).some((path) => HEAVY_LIBRARY.test(path))),
  );
  const callsModelPerItem = calls.some(({ site }) => site.call?.loop?.kind === 'each' && isRunByActivity(site));
  return seconds > MAX_LIGHT_IO_SECONDS || isHeavy || callsModelPerItem || BULK_NAME.test(toKebabCase(activity.name))
    ? 'batch'
    : 'light_io';
}

/** A local address is a development default and does not identify the production server. */
function detectServerType(
  ev: SourceEvaluator,
  { addresses }: TemporalCode,
): NonNullable<ContextSignals['temporal']>['server'] {
  const { settings, files } = ev.program.workspaceIndex;
  const configured = ADDRESS_VARIABLES.flatMap((name) => settings.findByName(name)).filter(
    ({ origin }) => origin !== 'script',
  );
  const allAddresses = [...filterValuesByKind(addresses, 'text'), ...configured].flatMap(({ value }) => value ?? []);
  // Only Temporal Cloud has this domain, so it counts anywhere in the settings.
  const hasCloudHost = (path: string): boolean =>
    SETTINGS_FILE.test(path) && CLOUD_HOST.test(blankComments(files.read(path) ?? '', 'hash'));
  if (files.active.some(hasCloudHost) || ev.program.seeds.some(({ code }) => CLOUD_HOST.test(code))) return 'cloud';
  if (allAddresses.some((address) => /\.tmprl\.cloud\b|\.api\.temporal\.io\b/.test(address))) return 'cloud';
  const isRemote = (address: string): boolean =>
    /^[\w-]+[.:][\w.:-]+$/.test(address) &&
    !address.includes(UNKNOWN_SEGMENT) &&
    !/^(localhost|127\.|0\.0\.0\.0|host\.docker\.internal)/.test(address);
  return allAddresses.some(isRemote) ? 'self_hosted' : 'unknown';
}

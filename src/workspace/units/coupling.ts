import type { CouplingMode } from '../../model/signal-values.ts';
import { asObject, asText } from '../../model/values.ts';
import { getLastComponent } from '../../text/format.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findLibraryCalls, findLibraryImport } from '../code/library-calls.ts';
import { filterValuesByKind, getCompleteTexts } from '../code/values.ts';
import { buildSearchTerms, type SearchTerm } from '../code/word-search.ts';
import { tryParseData } from '../data-files.ts';
import { getParentDirectory } from '../paths.ts';
import { COMPOSE_FILE } from '../settings.ts';
import { getTrailingName, type SourceOutline } from '../syntax/outline.ts';
import type { ProcessGroup } from './grouping.ts';
import { getQueueNames } from './queue-names.ts';
import type { TemporalAnalysis } from './temporal.ts';

export interface UnitLink {
  from: ProcessGroup;
  to: ProcessGroup;
  mode: CouplingMode;
}

const ENQUEUES = /^(delay|apply_async|perform_(async|later|in|at)|dispatch|send|enqueue)$/;
const PUBLISHES =
  /^(add|addBulk|publish(Message)?|basic_publish|sendToQueue|send(_message|_task)?|produce|[lr]push|xadd|SendMessageCommand|convertAndSend)$/i;
const BROKER =
  /^(bull|celery|(io)?redis|google\.cloud\.pubsub|@google-cloud\/pubsub|cloud\.google\.com\/go\/pubsub|\w*kafka|pika|amqplib|boto3|@aws-sdk\/client-sqs|github\.com\/(redis|go-redis)|org\.springframework\.(kafka|amqp))/;

export const COUPLING_SEARCH_TERMS: SearchTerm[] = [
  ...buildSearchTerms(
    ['.delay', '.apply_async', '.send_task', '.lpush', '.rpush', '.xadd', '::dispatch', 'queue.add', 'Queue.add'],
    /\(/,
  ),
  { start: '.perform_', rest: /async|later/ },
  ...buildSearchTerms(['"http', "'http", '`http'], /s?:\/\/[\w-]+(?::\d|\/)/),
];

/** The links between units that the code shows. A link goes from the unit that sends to the one that receives. */
export function findUnitLinks(
  ev: SourceEvaluator,
  groups: ProcessGroup[],
  temporal: TemporalAnalysis | null,
): UnitLink[] {
  const links: UnitLink[] = [];
  if (groups.length < 2) return links;
  const outlines = ev.program.seeds;
  const jobFiles = new Set(groups.flatMap(({ entry }) => (entry.handlers ? entry.rootFiles : [])));
  /**
   * The units that run a file: those whose root file it is, else the servers that import it, else any unit that imports
   * it.
   */
  function findExecutingGroups(file: string): ProcessGroup[] {
    const importingGroups = groups.filter(({ files }) => files.has(file));
    const entryGroups = importingGroups.filter(({ entry }) => entry.rootFiles.includes(file));
    if (entryGroups.length > 0) return entryGroups;
    const serverGroups = importingGroups.filter(
      ({ entry }) => !entry.handlers && entry.class !== 'temporal_worker_poll',
    );
    return serverGroups.length > 0 && !jobFiles.has(file) ? serverGroups : importingGroups;
  }
  function addLinks(file: string, receivers: ProcessGroup[], mode: CouplingMode): void {
    for (const from of receivers.length > 0 ? findExecutingGroups(file) : []) {
      for (const to of receivers)
        if (from !== to && (mode === 'queue' || !to.files.has(file))) links.push({ from, to, mode });
    }
  }

  const listeners = Map.groupBy(
    groups.flatMap((group) => (group.entry.subscriptions ?? []).map((name) => ({ name, group }))),
    ({ name }) => name,
  );
  // A subscription is commonly named after its topic.
  const findListeners = (name: string): ProcessGroup[] =>
    [name, `${name}-sub`, `${name}-subscription`]
      .flatMap((queueName) => listeners.get(queueName) ?? [])
      .map(({ group }) => group);
  if (listeners.size > 0) {
    for (const call of outlines.flatMap(({ calls }) => calls.filter(({ name }) => ENQUEUES.test(name)))) {
      const receiver = call.callee.kind === 'member' ? call.callee.object : undefined;
      const task = call.name === 'enqueue' ? call.args[0] : receiver;
      const names =
        task && listeners.has(getTrailingName(task))
          ? filterValuesByKind(ev.evaluate(task), 'scope').map(({ scope }) => scope.name)
          : [];
      addLinks(call.scope.outline.path, names.flatMap(findListeners), 'queue');
    }
    for (const { call, steps } of findLibraryCalls(ev, outlines, PUBLISHES, BROKER)) {
      const names = getQueueNames(ev, call, steps).map((name) =>
        call.name === 'send_task' ? getLastComponent(name, '.') : name,
      );
      addLinks(call.scope.outline.path, names.flatMap(findListeners), 'queue');
    }
  }

  const findWorkerPools = (queue: string | undefined): ProcessGroup[] =>
    groups.filter(({ entry }) => queue !== undefined && entry.queues?.includes(queue));
  for (const activities of groups) {
    for (const workerPool of findWorkerPools(activities.entry.taskQueue)) {
      links.push(
        { from: workerPool, to: activities, mode: 'queue' },
        { from: activities, to: workerPool, mode: 'queue' },
      );
    }
  }
  for (const { file, queues } of temporal?.code.workflowStarts ?? []) {
    const clientGroups = findExecutingGroups(file).filter(({ entry }) => entry.trigger !== 'temporal');
    for (const from of clientGroups)
      for (const to of queues.flatMap(findWorkerPools)) links.push({ from, to, mode: 'queue' });
  }

  const servers = groups.filter(
    ({ entry }) => !entry.handlers && entry.trigger !== 'temporal' && entry.trigger !== 'unknown',
  );
  if (servers.length === 0) return links;
  const hosts = getComposeBuildContexts(ev);
  for (const outline of outlines) {
    for (const [host, port] of findUrlAddresses(ev, outline)) {
      const isLocal = /^(localhost|127\.0\.0\.1)$/.test(host);
      const receivers = servers.filter(({ entry }) =>
        isLocal
          ? entry.ports?.includes(port)
          : entry.name === host || ev.program.workspaceIndex.getPackageDirectory(entry.file) === hosts.get(host),
      );
      const usesA2a =
        receivers[0]?.entry.usesA2a || findLibraryImport(ev, outline, /^(a2a|@a2a-js)\b|a2a_client|remote_a2a_agent/);
      if (receivers.length === 1) addLinks(outline.path, receivers, usesA2a ? 'a2a' : 'api');
    }
  }
  return links;
}

/** The hosts and ports of the URLs in a file, apart from the origins that a server allows. */
function findUrlAddresses(ev: SourceEvaluator, outline: SourceOutline): [string, number][] {
  if (!/\b(fetch|axios|requests|httpx|aiohttp|http\.(Get|Post|NewRequest)|A2A|a2a)/.test(outline.code)) return [];
  const lines = outline.code.split('\n');
  const literalTexts = outline.texts.filter(
    ({ line }) => !/origin|cors/i.test(lines.slice(Math.max(0, line - 3), line).join(' ')),
  );
  const configuredUrls = outline.texts.flatMap(({ value, scope }) =>
    /^[A-Z_]+_URL$/.test(value) ? getCompleteTexts(ev.configuration.getEnvironmentValues(value, scope)) : [],
  );
  return [...literalTexts, ...configuredUrls].flatMap(({ value }): [string, number][] => {
    const [, host, port] = /^https?:\/\/([\w-]+|127\.0\.0\.1)(?::(\d+))?(?:\/|$)/.exec(value) ?? [];
    return host ? [[host, Number(port)]] : [];
  });
}

/** For each service of a compose file, the directory that it is built from. */
function getComposeBuildContexts({ program: { workspaceIndex } }: SourceEvaluator): Map<string, string> {
  const hosts = new Map<string, string>();
  for (const { path, text } of workspaceIndex.configs.filter((config) => COMPOSE_FILE.test(config.path))) {
    for (const [name, service] of Object.entries(asObject(asObject(tryParseData(path, text)).services))) {
      const { build } = asObject(service);
      const context = (asText(build) ?? asText(asObject(build).context))?.replace(/^\.\/?|\/$/g, '');
      if (context) hosts.set(name, `${getParentDirectory(path)}${context}/`);
    }
  }
  return hosts;
}

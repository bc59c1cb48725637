import type { ContextSignals, WorkloadUnit } from '../../model/context-signals.ts';
import { type Message, withMessages } from '../../model/message.ts';
import type { AgentFramework } from '../../model/signal-values.ts';
import { compareText, sortUniqueStrings } from '../../model/values.ts';
import { COMMON_MESSAGES } from '../../text/message-templates.ts';
import type { DetectedFramework } from '../ai/agent-rules.ts';
import { findAgentState } from '../ai/agent-state.ts';
import { findPrimaryFramework } from '../ai/agentic-profile.ts';
import { runsModel } from '../ai/model-calls.ts';
import type { AiFindings, AiSignal } from '../ai/signals.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { getNodeLocation } from '../code/values.ts';
import { formatFileLine } from '../lines.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';
import { createIdGenerator, toKebabCase } from '../names.ts';
import type { StackAnalysis } from '../stack/index.ts';
import type { SourceOutline } from '../syntax/outline.ts';
import { findUnitLinks, type UnitLink } from './coupling.ts';
import { findDeclaredEntryPoints } from './declared-entry-points.ts';
import { appendLocation } from './evidence-text.ts';
import { groupWorkByEntryPoint, type ProcessGroup } from './grouping.ts';
import { findScoringHints, type ScoringHint } from './hints.ts';
import { findJobs } from './jobs.ts';
import { buildModelSources } from './model-sources.ts';
import { findServers } from './servers.ts';
import { findSupplementalSignals } from './supplemental-signals.ts';
import type { TemporalAnalysis } from './temporal.ts';
import { findTemporal } from './temporal.ts';

const SCORED_NAMES: Record<DetectedFramework, AgentFramework> = {
  strands: 'strands',
  langgraph: 'langgraph',
  langchain: 'langchain',
  crewai: 'crewai',
  autogen: 'autogen',
  openai_agents: 'openai',
  pydantic_ai: 'custom',
  agno: 'custom',
  custom: 'custom',
};

const FRAMEWORK_PACKAGES: [RegExp, DetectedFramework][] = [
  [/^(strands-agents|@strands-agents\/sdk)$/, 'strands'],
  [/^(@langchain\/)?langgraph$/, 'langgraph'],
  [/^langchain$/, 'langchain'],
  [/^crewai$/, 'crewai'],
  [/^(pyautogen|autogen(-agentchat)?)$/, 'autogen'],
  [/^(openai-agents|@openai\/agents)$/, 'openai_agents'],
  [/^pydantic-ai(-slim)?$/, 'pydantic_ai'],
  [/^agno$/, 'agno'],
];

const API_ADDRESS = /^(https:\/\/)?(api\.(openai|anthropic)\.com|openrouter\.ai\/api|generativelanguage\.)/;
const MAX_LOCATIONS = 10;

export interface UnitRequest {
  ev: SourceEvaluator;
  stack: StackAnalysis;
  findings: AiFindings;
  signals: AiSignal[];
  /** The files that define agents or call models, and those that set them up. */
  aiOutlines: SourceOutline[];
}

/** Detects the units of the workspace and the values of the scoring keys. */
export function detectSignals({ ev, stack, findings, signals, aiOutlines }: UnitRequest): ContextSignals {
  const temporal = findTemporal(ev, findings);
  const codeEntryPoints = [...findServers(ev, stack), ...findJobs(ev), ...(temporal?.entries ?? [])];
  const groups = groupWorkByEntryPoint(
    ev,
    [...codeEntryPoints, ...findDeclaredEntryPoints(ev.program, codeEntryPoints)],
    findings,
  ).sort(
    (a, b) =>
      compareText(a.entry.file, b.entry.file) || a.entry.line - b.entry.line || compareText(a.entry.name, b.entry.name),
  );
  const generateId = createIdGenerator();
  const ids = new Map(groups.map((group) => [group, generateId(toKebabCase(group.entry.name) || 'unit')]));
  const links = Map.groupBy(findUnitLinks(ev, groups, temporal), ({ from }) => from);
  const isScanComplete = ev.program.workspaceIndex.files.listUnavailablePaths().length === 0;
  const units = new Map(groups.map((group) => [group, buildUnit(group, ids, links.get(group) ?? [], isScanComplete)]));

  const primary = findPrimaryGroup(groups);
  const source =
    primary && (units.get(primary)?.model_source ?? units.values().find((unit) => unit.model_source)?.model_source);
  // The hints describe the primary unit, so in a monorepo another agent's memory is excluded.
  const primaryOutlines = aiOutlines.filter(
    ({ path }) => !primary || !getGroupFramework(primary) || primary.files.has(path),
  );
  const primaryFindings =
    primaryOutlines.length < aiOutlines.length ? { ...findings, state: findAgentState(ev, primaryOutlines) } : findings;
  const hints = [
    ...getAgentHints(primary, signals, stack, isScanComplete),
    ...findScoringHints(ev, primaryFindings, primaryOutlines, temporal),
  ];
  // An imported SDK or a known API URL may be used by a call that was not resolved, so `model_provider` is then
  // omitted.
  const hasApiAddress = ev.program.seeds.some(({ texts }) => texts.some(({ value }) => API_ADDRESS.test(value)));
  const hasNoModel =
    isScanComplete && !hasApiAddress && !signals.some(({ kind }) => /sdk|framework|rag|platform/.test(kind));
  const provider = source?.provider ?? (hasNoModel ? 'none' : undefined);
  const call = [...(primary?.calls ?? []), ...findings.calls].find(
    (candidate) => candidate.provider === provider && runsModel(candidate),
  );
  const supplementalSignals = findSupplementalSignals(ev);
  // A framework's rule also matches the user's own packages and classes, such as `langchain_acme.ChatAcme`.
  const describeMethod =
    call?.site.style === 'framework' ? WORKSPACE_MESSAGES.codeIdentifier : WORKSPACE_MESSAGES.knownIdentifier;
  const modelBasis = call
    ? appendLocation(describeMethod({ identifier: call.site.method.name }), call)
    : WORKSPACE_MESSAGES.noModelCall();
  const detectedSignals = [
    ...hints,
    ...(provider ? [{ key: 'model_provider', value: provider, basis: modelBasis }] : []),
    ...getTemporalSignals(temporal, stack),
    ...(supplementalSignals.data_stores ?? []).map((store) => ({
      key: 'data store',
      value: store.name,
      basis: appendLocation(WORKSPACE_MESSAGES.dataStoreClient(), store),
    })),
  ];
  return {
    ...Object.fromEntries(hints.map(({ key, value }) => [key, value])),
    ...(provider && { model_provider: provider }),
    ...(primary && { primary_unit: ids.get(primary) ?? '' }),
    ...withMessages({ _detected: detectedSignals.map(WORKSPACE_MESSAGES.signal) }),
    units: units.size > 0 ? [...units.values()].sort((a, b) => compareText(a.id, b.id)) : [FALLBACK_UNIT],
    ...(temporal && { temporal: temporal.context }),
    ...supplementalSignals,
  };
}

const FALLBACK_UNIT: WorkloadUnit = {
  id: 'app',
  workload_class: 'service',
  trigger: 'unknown',
  source: 'detected',
  coupling: { interacts_with: [], mode: 'none' },
  ...withMessages({ evidence: WORKSPACE_MESSAGES.noUnit() }),
};

function getTemporalSignals(
  temporal: TemporalAnalysis | null,
  stack: StackAnalysis,
): { key: string; value: string; basis: Message }[] {
  if (temporal?.entries[0]) {
    const basis = appendLocation(WORKSPACE_MESSAGES.temporalImports(), temporal.entries[0]);
    return [{ key: 'temporal', value: temporal.context.sdks.join(', '), basis }];
  }
  const dependency = stack.technologies.find(({ name }) => name === 'Temporal');
  if (!dependency) return [];
  return [
    { key: 'temporal', value: 'declared', basis: appendLocation(WORKSPACE_MESSAGES.temporalUnused(), dependency) },
  ];
}

function describeAgents({ agents, teams }: ProcessGroup, framework: DetectedFramework): Message[] {
  const graph = teams.find(({ nodeCount }) => nodeCount > 0);
  const definition = graph ?? teams[0] ?? agents[0];
  if (!definition) return [];
  const location = getNodeLocation(definition);
  if (graph) return [appendLocation(WORKSPACE_MESSAGES.unitGraph({ framework, nodeCount: graph.nodeCount }), location)];
  const agentCount = framework === 'custom' ? agents.length || 1 : agents.length;
  const summary =
    agentCount > 0
      ? WORKSPACE_MESSAGES.unitAgents({ framework, agentCount })
      : WORKSPACE_MESSAGES.unitTeam({ framework });
  return [appendLocation(summary, location)];
}

function getGroupFramework({ agents, teams }: ProcessGroup): DetectedFramework | undefined {
  return findPrimaryFramework([...agents, ...teams]);
}

function buildUnit(
  group: ProcessGroup,
  ids: Map<ProcessGroup, string>,
  links: UnitLink[],
  isScanComplete: boolean,
): WorkloadUnit {
  const { entry, agents, teams, calls } = group;
  const framework = getGroupFramework(group);
  const [source, ...otherSources] = buildModelSources(calls, isScanComplete);
  const definitions = [...teams, ...agents];
  const clauses = [
    ...(entry.description ? [appendLocation(entry.description, entry)] : []),
    ...(framework ? describeAgents(group, framework) : []),
  ];
  const locations = [entry, ...definitions.map(getNodeLocation)].map(({ file, line }) => ({ file, line }));
  return {
    id: ids.get(group) ?? '',
    workload_class: definitions.length > 0 && entry.class !== 'temporal_worker_poll' ? 'agent_session' : entry.class,
    trigger: entry.trigger,
    source: 'detected',
    ...(framework && { framework: SCORED_NAMES[framework] }),
    ...(source && { model_source: source }),
    ...(otherSources.length > 0 && { other_model_sources: otherSources }),
    ...(entry.queues && { queues: entry.queues }),
    ...(entry.queuesUnresolved && { queues_unresolved: true }),
    ...(entry.taskQueue && { task_queue: entry.taskQueue }),
    coupling: {
      interacts_with: sortUniqueStrings(links.map(({ to }) => ids.get(to) ?? '')),
      mode: (['a2a', 'queue', 'api'] as const).find((mode) => links.some((link) => link.mode === mode)) ?? 'none',
    },
    ...withMessages({ evidence: COMMON_MESSAGES.clauses({ clauses }) }),
    locations: [...new Map(locations.map((location) => [formatFileLine(location), location])).values()].slice(
      0,
      MAX_LOCATIONS,
    ),
  };
}

/** The agent session with most tools or the largest graph, else the unit with most model calls. */
function findPrimaryGroup(groups: ProcessGroup[]): ProcessGroup | undefined {
  const getAgenticSize = ({ agents, teams }: ProcessGroup): number =>
    agents.length + teams.length === 0
      ? -1
      : Math.max(
          new Set(agents.flatMap(({ tools }) => tools)).size,
          agents.length,
          ...teams.map(({ nodeCount }) => nodeCount),
        );
  const countCallSites = ({ calls }: ProcessGroup): number =>
    new Set(calls.filter(runsModel).map(({ site }) => site)).size;
  return groups
    .filter((group) => getAgenticSize(group) >= 0 || countCallSites(group) > 0)
    .sort((a, b) => getAgenticSize(b) - getAgenticSize(a) || countCallSites(b) - countCallSites(a))[0];
}

/** The framework may be used in files that are not scanned, such as notebooks, so `none` would be unfounded. */
function getDeclaredFrameworkHint({ observations }: StackAnalysis): ScoringHint | undefined {
  const declared = observations.flatMap(({ dependency }) => {
    const framework = FRAMEWORK_PACKAGES.find(([name]) => name.test(dependency?.name ?? ''))?.[1];
    return dependency && !dependency.dev && framework ? [{ framework, dependency }] : [];
  });
  const name = findPrimaryFramework(declared);
  const dependency = declared.find(({ framework }) => framework === name)?.dependency;
  if (!name || !dependency) return undefined;
  const basis = appendLocation(WORKSPACE_MESSAGES.frameworkUnused({ dependency: dependency.name }), dependency);
  return { key: 'framework', value: SCORED_NAMES[name], basis };
}

function getAgentHints(
  primary: ProcessGroup | undefined,
  signals: AiSignal[],
  stack: StackAnalysis,
  isScanComplete: boolean,
): ScoringHint[] {
  const framework = primary && getGroupFramework(primary);
  const [primaryDefinition] = [...(primary?.teams ?? []), ...(primary?.agents ?? [])].filter(
    (definition) => definition.framework === framework,
  );
  if (!primary || !framework || !primaryDefinition) {
    const imported = signals.filter(
      ({ kind, name }) => kind === 'framework' || (kind === 'rag' && name === 'langchain'),
    );
    const name = findPrimaryFramework(imported.map((signal) => ({ framework: signal.name as DetectedFramework })));
    const signal = imported.find((candidate) => candidate.name === name);
    if (name && signal)
      return [{ key: 'framework', value: SCORED_NAMES[name], basis: appendLocation(signal.pattern, signal) }];
    const declared = getDeclaredFrameworkHint(stack);
    if (declared) return [declared];
    return isScanComplete ? [{ key: 'framework', value: 'none', basis: WORKSPACE_MESSAGES.noAgentFramework() }] : [];
  }
  const location = getNodeLocation(primaryDefinition);
  const nodeCount = Math.max(0, ...primary.teams.map((team) => team.nodeCount));
  const agentCount = primary.agents.length;
  const hints: ScoringHint[] = [
    {
      key: 'framework',
      value: SCORED_NAMES[framework],
      basis: appendLocation(
        framework === 'custom' ? WORKSPACE_MESSAGES.agentLoop() : WORKSPACE_MESSAGES.frameworkAgent({ framework }),
        location,
      ),
    },
  ];
  if (nodeCount > 1 || agentCount > 1) {
    hints.push({
      key: 'multi_agent',
      value: 'yes',
      basis: appendLocation(
        nodeCount > 1
          ? WORKSPACE_MESSAGES.multiNodeGraph({ nodeCount })
          : WORKSPACE_MESSAGES.multipleAgents({ agentCount }),
        location,
      ),
    });
  } else if (agentCount === 1 && !primaryDefinition.call?.loop && primary.teams.every((team) => team.nodeCount === 1)) {
    hints.push({ key: 'multi_agent', value: 'no', basis: appendLocation(WORKSPACE_MESSAGES.singleAgent(), location) });
  }
  return hints;
}

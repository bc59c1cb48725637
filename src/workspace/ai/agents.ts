import { isWithinScopes } from '../code/call-graph.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findDecoratedScopes, findLibraryCalls, getCallOptions, type LibraryCall } from '../code/library-calls.ts';
import { evaluateElements, evaluateFields, getExternalBasePaths } from '../code/lookup.ts';
import type { CallOptions } from '../code/options.ts';
import {
  type AbstractValue,
  filterValuesByKind,
  getCompleteTexts,
  getFunctionScopes,
  getNodeLocation,
} from '../code/values.ts';
import { getFileStem } from '../paths.ts';
import { combineRulePatterns } from '../patterns.ts';
import { stripMarkdown } from '../stack/markdown.ts';
import { type CallExpr, findNamedScope, getTrailingName, type SourceOutline } from '../syntax/outline.ts';
import type { Agent, AgentSystem, Team } from './agent.ts';
import { findAgentLoops } from './agent-loops.ts';
import { AGENT_NAME, AGENT_RULES, type DetectedFramework, TEAM_RULES } from './agent-rules.ts';
import { getCallSiteScopes, getSingleModelId, type ModelCall } from './model-call.ts';
import { TOOL_DECORATOR, ToolRegistry } from './tools.ts';

export function findAgents(ev: SourceEvaluator, calls: ModelCall[]): AgentSystem {
  const { seeds } = ev.program;
  const tools = new ToolRegistry(ev);
  const callsByConsumer = Map.groupBy(
    calls.flatMap((call) => [call.site.call, ...call.site.uses].map((consumer) => ({ user: consumer, call }))),
    ({ user: consumer }) => consumer,
  );
  const getModelId = (call: CallExpr): string | null =>
    getSingleModelId((callsByConsumer.get(call) ?? []).map((usage) => usage.call));

  const constructedAgents = findLibraryCalls(ev, seeds, AGENT_NAME, combineRulePatterns(AGENT_RULES, 'i')).flatMap(
    (libraryCall) => {
      const framework = AGENT_RULES.find(([path]) => path.test(libraryCall.path))?.[1];
      return framework ? [buildAgent(ev, tools, libraryCall.call, framework, getModelId(libraryCall.call))] : [];
    },
  );
  const teams = findLibraryCalls(ev, seeds, AGENT_NAME, combineRulePatterns(TEAM_RULES, 'i')).flatMap(
    (libraryCall) => buildTeam(ev, libraryCall) ?? [],
  );
  const nodes = findGraphNodes(ev, seeds, teams);
  const graphAgents = teams.flatMap((team) =>
    team.framework === 'langgraph' && team.pattern === 'graph'
      ? findNodeAgents(ev, tools, team, nodes.get(team.call) ?? [], calls, constructedAgents)
      : [],
  );
  const frameworkAgents = [...constructedAgents, ...findSubclassAgents(ev, seeds), ...graphAgents];
  const agents = [...frameworkAgents, ...findAgentLoops(ev, tools, calls, frameworkAgents)];
  if (agents.length + teams.length > 0) tools.addDefinedTools(seeds);

  // Pydantic AI and AutoGen attach a tool by decorating it with a method of the agent.
  const byCall = new Map(constructedAgents.map((agent) => [agent.call, agent]));
  for (const { scope, decorator } of constructedAgents.length > 0
    ? findDecoratedScopes(ev, seeds, TOOL_DECORATOR)
    : []) {
    const owner = byCall.get(decorator.steps[0]?.call ?? null);
    owner?.tools.push(...tools.resolveTools([{ kind: 'scope', scope, frame: null }], getNodeLocation(owner)));
  }
  for (const team of teams) team.nodeCount = nodes.get(team.call)?.length ?? 0;
  return { agents, teams, tools: tools.all };
}

function extractFirstSentence(text: string | null | undefined): string | null {
  return (
    stripMarkdown(/^[\s\S]*?(?:[.!?](?=\s|$)|\n\s*\n|$)/.exec(text?.replaceAll('\\n', '\n').trim() ?? '')?.[0] ?? '') ||
    null
  );
}

/** A variable named `agent` is less descriptive than its function or file name. */
function inferAgentName(call: CallExpr, nameValues: AbstractValue[]): string {
  const names = [
    call.assignedTo,
    getCompleteTexts(nameValues)[0]?.value.slice(0, 60),
    findNamedScope(call.scope).name.replace(/^_*(create|get|build|make)_?/, ''),
  ];
  return (
    names.find((name) => name && !/^(_*init_*|constructor|main|default)$/.test(name)) ??
    getFileStem(call.scope.outline.path)
  );
}

function buildAgent(
  ev: SourceEvaluator,
  tools: ToolRegistry,
  call: CallExpr,
  framework: DetectedFramework,
  model: string | null,
): Agent {
  const options = getCallOptions(ev, call);
  const toolOptionValues = options.get('tools', 'mcpservers', 'toolsets', 'functions', 'workbench');
  const toolValues =
    toolOptionValues.length === 0 && framework.startsWith('lang')
      ? ev.evaluate(call.args[call.name === 'initialize_agent' ? 0 : 1])
      : toolOptionValues;
  const configuredRoles = evaluateFields(ev, options.get('config'), 'role');
  const [description] = getCompleteTexts([
    ...options.get('role', 'description', 'handoffdescription'),
    ...configuredRoles,
  ]);
  const agentTools = tools.resolveTools(toolValues, getNodeLocation(call));
  return {
    framework,
    name: inferAgentName(call, [
      ...options.get('name', 'role'),
      ...(framework === 'autogen' ? ev.evaluate(call.args[0]) : []),
    ]),
    scope: call.scope,
    line: call.line,
    call,
    model,
    tools: agentTools,
    memory: getMemoryType(options),
    role: extractFirstSentence(description?.value),
    delegates: getDelegationMode(ev, call, options, toolValues),
  };
}

const HISTORY_KEYS = [
  'memory',
  'checkpointer',
  'checkpointsaver',
  'sessionmanager',
  'conversationmanager',
  'storage',
  'addhistorytomessages',
  'addhistorytocontext',
  'modelcontext',
];

function getMemoryType(options: CallOptions): Agent['memory'] {
  if (options.isEnabled('knowledge', 'knowledgesources', 'retriever')) return 'rag';
  return options.isEnabled(...HISTORY_KEYS) ? 'conversation_buffer' : 'unknown';
}

/** Whether a tool is an agent, or a function that runs one. */
function wrapsAgent(ev: SourceEvaluator, tool: AbstractValue): boolean {
  if (tool.kind === 'external') return /\.as_?tool\(\)$|\.AgentTool\(\)$/i.test(tool.path);
  const runsAgent = (path: string): boolean => /\.Agent(\(\)(\.run\w*)?)?$|\.Runner\.run/.test(path);
  return tool.kind === 'scope' && tool.scope.calls.some(({ callee }) => ev.getLibraryPaths(callee).some(runsAgent));
}

function getDelegationMode(
  ev: SourceEvaluator,
  call: CallExpr,
  options: CallOptions,
  toolValues: AbstractValue[],
): Agent['delegates'] {
  const tools = filterValuesByKind(toolValues, 'list').flatMap((list) => evaluateElements(ev, list));
  if (tools.some((tool) => wrapsAgent(ev, tool)) || options.isEnabled('subagents', 'managedagents', 'team'))
    return 'as_tool';
  const variable = call.assignedTo?.replace(/\W/g, '');
  const hasHandoffAssignment =
    variable !== undefined && new RegExp(`\\b${variable}\\.handoffs\\b`).test(call.scope.outline.code);
  return options.isEnabled('handoffs') || hasHandoffAssignment ? 'handoff' : null;
}

function findSubclassAgents(ev: SourceEvaluator, outlines: SourceOutline[]): Agent[] {
  return outlines.flatMap(({ scopes }) =>
    scopes.flatMap((scope): Agent[] => {
      const bases = getExternalBasePaths(ev, scope);
      const framework = AGENT_RULES.find(([path]) => bases.some((base) => path.test(base)))?.[1];
      if (!framework) return [];
      const { name, line, doc } = scope;
      return [
        {
          framework,
          name,
          scope,
          line,
          call: null,
          model: null,
          tools: [],
          memory: 'unknown',
          role: extractFirstSentence(doc),
          delegates: null,
        },
      ];
    }),
  );
}

function buildTeam(ev: SourceEvaluator, { call, path }: LibraryCall): Team | null {
  const [, framework, defaultPattern] = TEAM_RULES.find(([pattern]) => pattern.test(path)) ?? [];
  if (!framework || !defaultPattern) return null;
  const options = getCallOptions(ev, call);
  const tokens = options.collectTokens('process', 'speakerselectionmethod');
  let pattern = tokens.has('roundrobin') ? 'sequential' : defaultPattern;
  if (tokens.has('hierarchical') || options.isEnabled('manageragent')) pattern = 'hierarchical';
  return { framework, pattern, name: inferAgentName(call, []), scope: call.scope, line: call.line, call, nodeCount: 0 };
}

/** The `add_node` calls of each graph. */
function findGraphNodes(
  ev: SourceEvaluator,
  outlines: SourceOutline[],
  teams: Team[],
): Map<CallExpr | null, CallExpr[]> {
  const addNodeCalls = teams.length > 0 ? findLibraryCalls(ev, outlines, /^add_?node$/i, /Graph(Builder)?\(\)/) : [];
  const graphs = Map.groupBy(addNodeCalls, ({ steps }) => steps[0]?.call ?? null);
  return new Map([...graphs].map(([graph, calls]) => [graph, calls.map(({ call }) => call)]));
}

/** The nodes of a graph that call a model. A graph with no such node and no agent counts as one agent. */
function findNodeAgents(
  ev: SourceEvaluator,
  tools: ToolRegistry,
  graph: Team,
  nodes: CallExpr[],
  calls: ModelCall[],
  constructedAgents: Agent[],
): Agent[] {
  const compileCall = graph.scope.calls.find(({ name }) => name === 'compile');
  const memory =
    compileCall && getCallOptions(ev, compileCall).isEnabled('checkpointer') ? 'conversation_buffer' : 'unknown';
  const base = { framework: graph.framework, call: null, memory, delegates: null } as const;
  const toolNodes = graph.scope.outline.calls.filter(({ name }) => name === 'ToolNode');
  const sharedTools = toolNodes.flatMap((call) =>
    tools.resolveTools([...ev.evaluate(call.args[0]), ...ev.evaluate(call.named[0]?.value)], getNodeLocation(call)),
  );

  const agents = nodes.flatMap((node): Agent[] => {
    const [body] = getFunctionScopes(node.args.slice(0, 2).flatMap((arg) => ev.evaluate(arg)));
    if (!body) return [];
    const reached = ev.calls.findReachableScopes([body], 3);
    const nodeModelCalls = calls.filter(
      ({ site, traits }) =>
        traits.has('text') && getCallSiteScopes(site).some((scope) => isWithinScopes(scope, reached)),
    );
    if (
      nodeModelCalls.length === 0 ||
      nodeModelCalls.every(({ site }) => constructedAgents.some((agent) => agent.call === site.call))
    )
      return [];
    const invokedSteps = body.calls
      .flatMap((call) => filterValuesByKind(ev.evaluate(call.callee), 'external'))
      .flatMap(({ steps }) => steps);
    const bindToolsCalls = [...invokedSteps, ...body.calls.map((call) => ({ call, frame: null }))].filter(({ call }) =>
      /^bind_?tools$/i.test(call.name),
    );
    const nodeTools = bindToolsCalls.flatMap(({ call, frame }) =>
      tools.resolveTools(ev.evaluate(call.args[0], frame), getNodeLocation(call)),
    );
    const name =
      getCompleteTexts(ev.evaluate(node.args[0]))[0]?.value.slice(0, 60) ??
      (node.args[0] ? getTrailingName(node.args[0]) : body.name);
    return [
      {
        ...base,
        name,
        scope: body,
        line: body.line,
        model: getSingleModelId(nodeModelCalls),
        tools: [...new Set(nodeTools)],
        role: extractFirstSentence(body.doc),
      },
    ];
  });
  if (agents.length > 0 || constructedAgents.some(({ scope }) => scope.outline === graph.scope.outline)) return agents;
  const sameFileCalls = calls.filter(({ file }) => file === graph.scope.outline.path);
  return [
    {
      ...base,
      name: graph.name,
      scope: graph.scope,
      line: graph.line,
      call: graph.call,
      model: getSingleModelId(sameFileCalls),
      tools: sharedTools,
      role: null,
    },
  ];
}

import type { AgenticProfile, AiProfile } from '../../model/ai-profile.ts';
import { compareText, sortUniqueStrings } from '../../model/values.ts';
import { getNodeLocation } from '../code/values.ts';
import { createIdGenerator, toKebabCase } from '../names.ts';
import type { Agent, Team } from './agent.ts';
import type { DetectedFramework, OrchestrationPattern } from './agent-rules.ts';
import { toProfileModelId } from './model-ids.ts';
import type { AiFindings, AiSignal } from './signals.ts';

/** The framework with most agents. LangChain ranks above only `custom`, regardless of its agent count. */
export function findPrimaryFramework(definitions: { framework: DetectedFramework }[]): DetectedFramework | undefined {
  const getRank = (framework: DetectedFramework): number => ['langchain', 'custom'].indexOf(framework);
  return [...Map.groupBy(definitions, ({ framework }) => framework)].sort(
    ([a, first], [b, second]) => getRank(a) - getRank(b) || second.length - first.length || compareText(a, b),
  )[0]?.[0];
}

function getOrchestrationPattern(agents: Agent[], teams: Team[]): OrchestrationPattern {
  const patterns = new Set(teams.map(({ pattern }) => pattern));
  if (patterns.has('graph')) return 'graph';
  if (agents.length === 1) return 'single';
  if (patterns.size > 0) return patterns.size === 1 ? (teams[0]?.pattern ?? 'unknown') : 'unknown';
  const handoffCount = agents.filter(({ delegates }) => delegates === 'handoff').length;
  if (handoffCount > 1) return 'swarm';
  return agents.some(({ delegates }) => delegates) ? 'hierarchical' : 'unknown';
}

/** Both sections, or neither when nothing is agentic. */
export function buildAgenticSections(
  { system, state }: AiFindings,
  signals: AiSignal[],
): Pick<AiProfile, 'agentic_profile' | 'tool_manifest'> {
  const imported = signals
    .filter(({ kind }) => kind === 'framework')
    .map(({ name }) => ({ framework: name as DetectedFramework }));
  const filterNamedFrameworks = (definitions: { framework: DetectedFramework }[]): { framework: DetectedFramework }[] =>
    definitions.filter(({ framework }) => framework !== 'custom' && framework !== 'langchain');
  const primaryFramework = [
    filterNamedFrameworks(system.agents),
    filterNamedFrameworks(system.teams),
    system.agents,
    imported,
  ]
    .map(findPrimaryFramework)
    .find(Boolean);
  if (!primaryFramework) return {};

  const generateId = createIdGenerator();
  const agents = system.agents
    .map((agent) => ({ agent, ...getNodeLocation(agent) }))
    .sort((a, b) => compareText(a.file, b.file) || a.line - b.line)
    .map((entry) => ({ ...entry, id: generateId(toKebabCase(entry.agent.name) || 'agent') }));
  const agentsByTool = Map.groupBy(
    agents.flatMap(({ agent, id }) => agent.tools.map((tool) => ({ tool, id }))),
    ({ tool }) => tool,
  );
  const tools = system.tools
    .map((tool) => ({ ...tool, used_by_agents: sortUniqueStrings((agentsByTool.get(tool) ?? []).map(({ id }) => id)) }))
    .sort((a, b) => compareText(a.name, b.name) || compareText(a.file, b.file) || a.line - b.line);

  const framework: AgenticProfile['framework'] = primaryFramework === 'langchain' ? 'custom' : primaryFramework;
  const filterByPrimaryFramework = <Definition extends { framework: DetectedFramework }>(
    definitions: Definition[],
  ): Definition[] => definitions.filter((definition) => definition.framework === primaryFramework);
  const hasMemory = Boolean(state.memory ?? state.retrieval);
  return {
    agentic_profile: {
      is_agentic: true,
      framework,
      agents: agents
        .map(({ agent, file, line, id }) => ({
          agent_id: id,
          file,
          line,
          model_id: agent.model === null ? 'unknown' : toProfileModelId(agent.model),
          tools: sortUniqueStrings(agent.tools.map(({ name }) => name)),
          memory_type:
            agent.memory === 'unknown' && !hasMemory && agent.framework === 'langgraph'
              ? ('none' as const)
              : agent.memory,
          role: agent.role ?? `The ${id} agent, defined in ${file}.`,
        }))
        .sort((a, b) => compareText(a.agent_id, b.agent_id)),
      orchestration_pattern: getOrchestrationPattern(system.agents, filterByPrimaryFramework(system.teams)),
      agent_count: agents.length,
      tool_count: tools.length,
      has_human_in_loop: state.humanInLoop !== null,
      has_memory: hasMemory,
      memory_backend: state.memory?.backend ?? (state.retrieval ? 'vector_store' : null),
    },
    tool_manifest: tools,
  };
}

import type { AgentEntry } from '../../model/ai-profile.ts';
import type { CallExpr, LexicalScope } from '../syntax/outline.ts';
import type { DetectedFramework, OrchestrationPattern } from './agent-rules.ts';
import type { Tool } from './tools.ts';

/** The location of a definition. `call` is null for a class, a graph's node or a loop. */
interface AgentDefinitionSite {
  framework: DetectedFramework;
  name: string;
  scope: LexicalScope;
  line: number;
  call: CallExpr | null;
}

export interface Agent extends AgentDefinitionSite {
  model: string | null;
  tools: Tool[];
  memory: AgentEntry['memory_type'];
  /** From its description or docstring. Prompts are never copied. */
  role: string | null;
  /** How it passes work to other agents. */
  delegates: 'handoff' | 'as_tool' | null;
}

export interface Team extends AgentDefinitionSite {
  pattern: OrchestrationPattern;
  /** For a graph, how many nodes it has. */
  nodeCount: number;
}

export interface AgentSystem {
  agents: Agent[];
  teams: Team[];
  tools: Tool[];
}

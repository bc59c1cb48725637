import type { AgenticProfile } from '../../model/ai-profile.ts';

export type OrchestrationPattern = AgenticProfile['orchestration_pattern'];

/** `langchain` and `custom` are both `custom` in the AI profile, which has no value for the first. */
export type DetectedFramework = Exclude<AgenticProfile['framework'], 'none'> | 'langchain';

/** The constructors and factories of a single agent. */
export const AGENT_RULES: [RegExp, DetectedFramework][] = [
  [
    /^(langgraph\.prebuilt|@langchain\/langgraph\/prebuilt)(\.\w+)*\.create_?react_?agent$|^deepagents\.create_?deep_?agent$/i,
    'langgraph',
  ],
  [
    /^(langchain\w*|@langchain\/classic)(\.agents|\/agents)?(\.\w+)*\.(create_?agent|initialize_agent|initializeAgentExecutor\w*|AgentExecutor(\.from_agent_and_tools)?)$/i,
    'langchain',
  ],
  [/^crewai(\.agent)?\.Agent$/, 'crewai'],
  [
    /^(autogen|ag2|autogen_agentchat|autogen_core|autogen_ext)(\.\w+)*\.(?!UserProxy|\w*CodeExecutor)\w+(Agent|Surfer)$/,
    'autogen',
  ],
  [
    /^(agents(\.\w+)?|@openai\/agents[\w/-]*)\.(Realtime)?Agent(\.create)?$|^openai\b.*\.beta\.assistants\.create$/,
    'openai_agents',
  ],
  [/^(strands(\.agent)*|@strands-agents\/sdk)\.Agent$/, 'strands'],
  [/^pydantic_ai(\.agent)?\.Agent$/, 'pydantic_ai'],
  [/^(agno|phi)\.agent(\.agent)?\.Agent$/, 'agno'],
  [
    /^google\.adk(\.\w+)*\.(Llm)?Agent$|^smolagents\.\w+Agent$|^llama_index\..*\.(ReAct|Function|OpenAI)Agent(\.from_tools)?$|^@mastra\/core[\w/]*\.Agent$|^ai\.(Experimental_|ToolLoop)Agent$|^swarm\.Agent$|^claude_(agent|code)_sdk\.(ClaudeSDKClient|query)$|^@anthropic-ai\/claude-(agent-sdk|code)\.query$/,
    'custom',
  ],
];

/** The constructors that orchestrate agents or steps in one process. */
export const TEAM_RULES: [RegExp, DetectedFramework, OrchestrationPattern][] = [
  [/^(langgraph|@langchain\/langgraph[\w/]*)(\.\w+)*\.(State|Message)Graph$/, 'langgraph', 'graph'],
  [/^(langgraph_supervisor|@langchain\/langgraph-supervisor)\.create_?supervisor$/i, 'langgraph', 'hierarchical'],
  [/^(langgraph_swarm|@langchain\/langgraph-swarm)\.create_?swarm$/i, 'langgraph', 'swarm'],
  [/^crewai(\.crew)?\.Crew$/, 'crewai', 'sequential'],
  [/^(autogen|ag2)(\.\w+)*\.GroupChat$|^autogen_agentchat\.teams\.Swarm$/, 'autogen', 'swarm'],
  [/^autogen_agentchat\.teams\.RoundRobinGroupChat$/, 'autogen', 'sequential'],
  [/^autogen_agentchat\.teams\.(Selector|MagenticOne)GroupChat$/, 'autogen', 'hierarchical'],
  [/^autogen_agentchat\.teams\.GraphFlow$/, 'autogen', 'graph'],
  [/^strands\.multiagent(\.\w+)?\.Swarm$/, 'strands', 'swarm'],
  [/^strands\.multiagent(\.\w+)?\.GraphBuilder$/, 'strands', 'graph'],
  [/^agno\.team(\.team)?\.Team$/, 'agno', 'hierarchical'],
  [/^google\.adk(\.\w+)*\.(Sequential|Loop)Agent$/, 'custom', 'sequential'],
];

export const AGENT_NAME =
  /agent|graph|crew|swarm|supervisor|team|surfer|^(create|query|from_tools|ClaudeSDKClient)$|groupchat/i;

/** The imports that show a framework, and its packages. */
export const FRAMEWORK_IMPORTS: [DetectedFramework, RegExp][] = [
  ['langgraph', /^(langgraph|@langchain\/langgraph)(?![-_]sdk)/],
  ['crewai', /^crewai\b/],
  ['autogen', /^(autogen|ag2|autogen_(agentchat|core|ext))\b/],
  ['openai_agents', /^(agents\.(Agent|Runner|function_tool|handoff|RunContextWrapper)|@openai\/agents\b.*)$/],
  ['strands', /^(strands|@strands-agents\/sdk)\b/],
  ['pydantic_ai', /^pydantic_ai\b/],
  ['agno', /^agno\b/],
  ['langchain', /^(langchain|@langchain\/(?!langgraph)|dev\.langchain4j|github\.com\/tmc\/langchaingo)/],
];

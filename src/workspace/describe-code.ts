import { type AiProfile, PROFILE_THRESHOLD } from '../model/ai-profile.ts';
import type { ContextSignals } from '../model/context-signals.ts';
import { findAgentState } from './ai/agent-state.ts';
import { findAgents } from './ai/agents.ts';
import { FRAMEWORK_MODULE } from './ai/framework-calls.ts';
import { findModelCalls } from './ai/model-calls.ts';
import { buildCodeAiProfile } from './ai/profile.ts';
import { ENDPOINT_SEARCH_TERMS } from './ai/rest-calls.ts';
import { SDKS } from './ai/sdks.ts';
import {
  BIGQUERY_ML_SEARCH_TERMS,
  computeAiConfidence,
  describeSignal,
  findSignals,
  SIGNAL_IMPORTS,
} from './ai/signals.ts';
import { SourceEvaluator } from './code/evaluator.ts';
import { findLibraryImport } from './code/library-calls.ts';
import { loadProgram, type SeedFilter } from './code/program.ts';
import { buildSearchTerms, type SearchTerm } from './code/word-search.ts';
import { DRIVER_IMPORTS, findImportedTechnologies } from './stack/imported.ts';
import type { ImportedTechnology, StackAnalysis } from './stack/index.ts';
import { COUPLING_SEARCH_TERMS } from './units/coupling.ts';
import { HINT_IMPORTS, HINT_SEARCH_TERMS } from './units/hints.ts';
import { detectSignals } from './units/index.ts';
import { JOB_IMPORTS, JOB_SEARCH_TERMS } from './units/jobs.ts';
import { SERVER_IMPORTS, SERVER_SEARCH_TERMS } from './units/servers.ts';
import { SUPPLEMENTAL_IMPORTS, SUPPLEMENTAL_SEARCH_TERMS } from './units/supplemental-signals.ts';
import { TEMPORAL_SDKS } from './units/temporal-code.ts';
import type { WorkspaceIndex } from './workspace-index.ts';

/** A file may call a client that another file created, and Ruby and PHP have no imports. */
const CALL_SEARCH_TERMS: SearchTerm[] = [
  ...buildSearchTerms(
    ['ompletion', 'ompletions', 'essages', 'esponses', 'mbeddings', 'ranscriptions', 'peech', 'mages'],
    /(?:\(\))?(?:\s*\.|->)(?:[cC]reate|parse|stream|New|generate)/,
  ),
  ...buildSearchTerms(['generate', 'Generate', 'embed', 'Embed'], /_?[cC]ontent/),
  ...buildSearchTerms(['invoke', 'Invoke'], /_?[mM]odel/),
  ...buildSearchTerms(['OpenAI', 'Anthropic', 'Langchain', 'async_openai', 'Gemini'], /::/),
  ...buildSearchTerms(['.files', '.batches', '.moderations', '.chats'], /\.create/),
  'ChatCompletion',
  '.converse',
  '.beta.',
  { start: 'RubyLLM', rest: /[.:]/ },
  { start: '.vector', rest: /_?[sS]tores\./ },
  { start: '.chat(', rest: /\s*param/ },
  { start: 'chat()', rest: /\s*(?:\.|->)create/ },
  { start: 'bind', rest: /_?[tT]ools/ },
  { start: 'ith', rest: /_?[sS]tructured_?[oO]utput/ },
  { start: '.tool', rest: /(?<=@\w+\.tool)/ },
  { start: '.add', rest: /_?[nN]ode\(/ },
];

const SEED_FILTER: SeedFilter = {
  imports: [
    ...SDKS.filter(({ provider }) => provider !== 'bedrock').map(({ module }) => module),
    ...TEMPORAL_SDKS.map(([module]) => module),
    /bedrock-?runtime|^mem0|^Google\\Cloud/,
    FRAMEWORK_MODULE,
    ...SIGNAL_IMPORTS,
    SERVER_IMPORTS,
    JOB_IMPORTS,
    ...HINT_IMPORTS,
    ...SUPPLEMENTAL_IMPORTS,
    ...DRIVER_IMPORTS,
  ],
  words: [
    ...CALL_SEARCH_TERMS,
    ...ENDPOINT_SEARCH_TERMS,
    ...BIGQUERY_ML_SEARCH_TERMS,
    ...SERVER_SEARCH_TERMS,
    ...JOB_SEARCH_TERMS,
    ...COUPLING_SEARCH_TERMS,
    ...HINT_SEARCH_TERMS,
    ...SUPPLEMENTAL_SEARCH_TERMS,
  ],
};

export interface CodeDescription {
  signals: ContextSignals;
  /** Null below the threshold of confidence. */
  profile: AiProfile | null;
  imported: ImportedTechnology[];
}

/** Runs the detectors that read source code. */
export async function describeCode(
  workspaceIndex: WorkspaceIndex,
  stack: StackAnalysis,
  now: Date,
): Promise<CodeDescription> {
  const program = await loadProgram(workspaceIndex, SEED_FILTER);
  const ev = new SourceEvaluator(program);
  const calls = findModelCalls(ev);
  const agentSystem = findAgents(ev, calls);
  const definingOutlines = new Set(
    [...calls.map(({ site }) => site), ...agentSystem.agents, ...agentSystem.teams].map(({ scope }) => scope.outline),
  );
  const aiOutlines = [
    ...new Set([
      ...definingOutlines,
      ...program.seeds.filter((outline) => findLibraryImport(ev, outline, FRAMEWORK_MODULE)),
    ]),
  ];
  const findings = { calls, system: agentSystem, state: findAgentState(ev, aiOutlines) };
  const signals = findSignals(ev, stack, findings);
  const confidence = computeAiConfidence(signals);
  return {
    signals: {
      ...detectSignals({ ev, stack, findings, signals, aiOutlines }),
      ai_confidence: { ...confidence, signals: signals.map(describeSignal) },
    },
    imported: findImportedTechnologies(ev),
    profile:
      confidence.confidence >= PROFILE_THRESHOLD ? buildCodeAiProfile(workspaceIndex, findings, signals, now) : null,
  };
}

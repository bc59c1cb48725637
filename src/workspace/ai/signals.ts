import type { AiProfile } from '../../model/ai-profile.ts';
import type { SourceLocation } from '../../model/diagnostic.ts';
import type { MessageText } from '../../model/message.ts';
import { compareText } from '../../model/values.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findLibraryImport } from '../code/library-calls.ts';
import { getNodeLocation } from '../code/values.ts';
import type { SearchTerm } from '../code/word-search.ts';
import { blankComments } from '../comments.ts';
import { findMatchLine, formatFileLine } from '../lines.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';
import { getPathBaseName } from '../paths.ts';
import type { StackAnalysis } from '../stack/index.ts';
import type { AgentSystem } from './agent.ts';
import { FRAMEWORK_IMPORTS } from './agent-rules.ts';
import type { AgentState } from './agent-state.ts';
import type { ModelCall } from './model-call.ts';
import { runsModel } from './model-calls.ts';
import { toProfileModelId } from './model-ids.ts';
import { getPackageName, SDKS } from './sdks.ts';

export interface AiSignal extends SourceLocation {
  kind: 'sdk' | 'platform' | 'api' | 'framework' | 'rag' | 'voice' | 'model' | 'tools' | 'memory' | 'loop' | 'weak';
  /** The package, framework or model. */
  name: string;
  /** What matched. A framework's is a `Message`, because it can become the basis of a signal in the reports. */
  pattern: MessageText;
  confidence: number;
  /** For an SDK, its provider. */
  provider?: string;
}

/** Any one of these is proof that the code uses AI. */
const STRONG_SIGNAL_KINDS = new Set<AiSignal['kind']>(['sdk', 'platform', 'api', 'framework', 'rag', 'voice']);

const GOOGLE_CLOUD = String.raw`^(?:google\.cloud\.|@google-cloud\/|cloud\.google\.com\/go\/|com\.google\.cloud\.|google\/cloud\/|Google\\Cloud\\)`;
const GOOGLE_APIS = [
  'documentai',
  'vision',
  'speech',
  'texttospeech',
  'translate',
  'dialogflow',
  'language',
  'videointelligence',
];

const IMPORTS: [AiSignal['kind'], name: string, confidence: number, RegExp][] = [
  ['platform', 'google-cloud-aiplatform', 0.95, new RegExp(`${GOOGLE_CLOUD}aiplatform`, 'i')],
  ...GOOGLE_APIS.map((api): [AiSignal['kind'], string, number, RegExp] => [
    'api',
    `google-cloud-${api}`,
    0.9,
    new RegExp(
      GOOGLE_CLOUD + api.replace('texttospeech', 'text[-_]?to[-_]?speech').replace('documentai', 'document_?ai'),
      'i',
    ),
  ]),
  ['rag', 'llamaindex', 0.85, /^(llama_index|llamaindex|@llamaindex)\b/],
  ['voice', 'voice platform', 0.9, /^(vapi|vapi_python|@vapi-ai\/|retell|retell-sdk|bland)\b/],
  [
    'tools',
    'MCP',
    0.9,
    /^(mcp|fastmcp|@modelcontextprotocol\/sdk|langchain_mcp_adapters|github\.com\/mark3labs\/mcp-go)\b/,
  ],
];

export const SIGNAL_IMPORTS = [...IMPORTS.map(([, , , pattern]) => pattern), /^vertexai\b/];

const BIGQUERY_ML =
  /\bCREATE\s+(?:OR\s+REPLACE\s+)?MODEL\s+[`\w]|\b(?:FROM|JOIN|SELECT)\s+(?:\*\s+FROM\s+)?ML\.[A-Z_]{4,}\s*\(/i;
export const BIGQUERY_ML_SEARCH_TERMS: SearchTerm[] = [
  'CREATE MODEL',
  'CREATE OR REPLACE MODEL',
  { start: 'ML.', rest: /(?<=\bML\.)[A-Z]{4}/ },
];

export interface AiFindings {
  calls: ModelCall[];
  system: AgentSystem;
  state: AgentState;
}

/** Every signal that the code uses AI, once for each kind and name, with its first location. */
export function findSignals(
  ev: SourceEvaluator,
  stack: StackAnalysis,
  { calls, system, state }: AiFindings,
): AiSignal[] {
  const { seeds, workspaceIndex } = ev.program;
  const signals = new Map<string, AiSignal>();
  const addSignal = (
    kind: AiSignal['kind'],
    name: string,
    confidence: number,
    pattern: MessageText,
    { file, line }: SourceLocation,
    provider?: string,
  ): void => {
    signals.getOrInsert(`${kind} ${name}`, {
      kind,
      name,
      confidence,
      pattern,
      file,
      line,
      ...(provider && { provider }),
    });
  };

  for (const outline of seeds) {
    const checkImport = (pattern: RegExp, onMatch: (module: string, location: SourceLocation) => void): void => {
      const importMatch = findLibraryImport(ev, outline, pattern);
      if (importMatch) onMatch(importMatch.module, { file: outline.path, line: importMatch.line });
    };
    // boto3 is all of AWS, so only a call shows Bedrock.
    for (const { module, provider } of SDKS.filter((sdk) => sdk.provider !== 'bedrock')) {
      checkImport(module, (name, location) =>
        addSignal(
          'sdk',
          getPackageName(name, workspaceIndex.dependencyNames),
          0.98,
          `import of ${getPackageName(name, workspaceIndex.dependencyNames)}`,
          location,
          provider,
        ),
      );
    }
    for (const [name, pattern] of FRAMEWORK_IMPORTS) {
      const [kind, confidence] = name === 'langchain' ? (['rag', 0.85] as const) : (['framework', 0.95] as const);
      const description = WORKSPACE_MESSAGES.libraryImport({ library: name });
      checkImport(pattern, (_, location) => addSignal(kind, name, confidence, description, location));
    }
    for (const [kind, name, confidence, pattern] of IMPORTS)
      checkImport(pattern, (_, location) => addSignal(kind, name, confidence, `import of ${name}`, location));
    const query = outline.texts.find(({ value }) => BIGQUERY_ML.test(value));
    if (query) addSignal('weak', 'BigQuery ML', 0.85, 'BigQuery ML query', getNodeLocation(query));
  }

  for (const call of calls.filter(runsModel)) {
    const { site, model, provider } = call;
    const isSignalled =
      site.style === 'framework' &&
      FRAMEWORK_IMPORTS.some(([name]) => signals.values().some((signal) => signal.name === name));
    if (!isSignalled)
      addSignal(
        'sdk',
        site.sdk === 'http' ? `${provider} HTTP API` : site.sdk,
        0.98,
        `call of ${site.method.name}`,
        call,
        provider,
      );
    const aliasSuffix =
      model && toProfileModelId(model.value) !== model.value ? `, counted as ${toProfileModelId(model.value)}` : '';
    if (model) addSignal('model', model.value, 0.98, `model id ${model.value}${aliasSuffix}`, model);
  }
  for (const definition of [...system.agents, ...system.teams]) {
    if (definition.framework === 'custom') addSignal('loop', 'custom', 0.8, 'agent loop', getNodeLocation(definition));
    else if (definition.framework !== 'langchain')
      addSignal(
        'framework',
        definition.framework,
        0.95,
        WORKSPACE_MESSAGES.agentDefinition(definition),
        getNodeLocation(definition),
      );
  }
  const [tool] = system.tools;
  if (tool) addSignal('tools', 'definitions', 0.9, 'tool definitions', tool);
  for (const codeMatch of [state.memory, state.retrieval])
    if (codeMatch) addSignal('memory', codeMatch.text, 0.85, `agent memory (${codeMatch.text})`, codeMatch);

  for (const path of workspaceIndex.files.active) {
    if (/^\.?mcp\.json$/.test(getPathBaseName(path)) && !/(^|\/)\.\w+\//.test(path))
      addSignal('tools', 'MCP', 0.9, 'MCP configuration', { file: path, line: 1 });
    const text = path.endsWith('.sql') ? workspaceIndex.files.read(path) : null;
    const line = text && BIGQUERY_ML.test(text) && findMatchLine(blankComments(text, 'sql'), BIGQUERY_ML);
    if (line) addSignal('weak', 'BigQuery ML', 0.85, 'BigQuery ML query', { file: path, line });
  }
  if (!signals.values().some(({ kind }) => STRONG_SIGNAL_KINDS.has(kind))) {
    for (const { category, dependency } of stack.observations) {
      if (category === 'ai' && dependency)
        addSignal('weak', dependency.name, 0.65, `dependency ${dependency.name}, with no use in the code`, dependency);
    }
  }
  return [...signals.values()].sort(
    (a, b) => b.confidence - a.confidence || compareText(String(a.pattern), String(b.pattern)),
  );
}

export interface AiConfidence {
  confidence: number;
  level: AiProfile['summary']['confidence_level'];
}

export function computeAiConfidence(signals: AiSignal[]): AiConfidence {
  const strongSignalCount = new Set(signals.filter(({ kind }) => STRONG_SIGNAL_KINDS.has(kind)).map(({ name }) => name))
    .size;
  if (strongSignalCount > 0)
    return strongSignalCount > 1 ? { confidence: 0.95, level: 'very_high' } : { confidence: 0.9, level: 'high' };
  return signals.length > 0 ? { confidence: 0.65, level: 'medium' } : { confidence: 0, level: 'none' };
}

export function describeSignal(signal: AiSignal): string {
  return `${signal.pattern} (${formatFileLine(signal)})`;
}

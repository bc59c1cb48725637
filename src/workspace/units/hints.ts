import type { SourceLocation } from '../../model/diagnostic.ts';
import type { Message, MessageText } from '../../model/message.ts';
import type { Scoring, ScoringKey } from '../../model/signal-values.ts';
import type { AiFindings } from '../ai/signals.ts';
import { type CodeMatch, findCodeMatch } from '../code/code-matches.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findFirstImport, getCallOptions } from '../code/library-calls.ts';
import { filterValuesByKind, getNodeLocation } from '../code/values.ts';
import type { SearchTerm } from '../code/word-search.ts';
import { findMatchLine, getLineAtOffset } from '../lines.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';
import { CI_FILE } from '../settings.ts';
import type { SourceOutline } from '../syntax/outline.ts';
import { getSecondsPerUnit } from './durations.ts';
import { appendLocation } from './evidence-text.ts';
import type { TemporalAnalysis } from './temporal.ts';

/** The value of a scoring key, and its evidence. */
export type ScoringHint = {
  [Key in ScoringKey]: { key: Key; value: NonNullable<Scoring[Key]>; basis: MessageText };
}[ScoringKey];

const SANDBOXES = /^(e2b|e2b_code_interpreter|@e2b\/|daytona|@daytonaio\/|llm_sandbox|@vercel\/sandbox|isolated-vm)/;
const GPU_LIBRARIES = /^(vllm|cupy|tensorrt|pycuda)\b/;
const INFERENCE_LIBRARIES =
  /^(torch|tensorflow|sentence_transformers|onnxruntime|llama_cpp|faster_whisper|diffusers|transformers\.(pipeline|AutoModel\w*))\b/;
export const HINT_IMPORTS = [SANDBOXES, GPU_LIBRARIES, INFERENCE_LIBRARIES];
export const HINT_SEARCH_TERMS: SearchTerm[] = [
  'SESSION_TIMEOUT',
  { start: 'subprocess.', rest: /\w+\(\s*\[?\s*["'](?:gcc|g\+\+|clang|cargo|make|ffmpeg)/ },
];

/** Only for a pattern whose matches are a closed set of vendor names, since anonymized reports show the match. */
function describeCodeMatch(codeMatch: CodeMatch | null): Message | null {
  return codeMatch && appendLocation(WORKSPACE_MESSAGES.knownIdentifier({ identifier: codeMatch.text }), codeMatch);
}

function describeFirstImport(ev: SourceEvaluator, pattern: RegExp): Message | null {
  const importMatch = findFirstImport(ev, pattern);
  return importMatch ? appendLocation(WORKSPACE_MESSAGES.moduleImport(importMatch), importMatch) : null;
}

/** Returns hints for positive evidence only. The absence of a match never yields `stateless` or `not_needed`. */
export function findScoringHints(
  ev: SourceEvaluator,
  findings: AiFindings,
  outlines: SourceOutline[],
  temporal: TemporalAnalysis | null,
): ScoringHint[] {
  const { memory, humanInLoop } = findings.state;
  const hints: ScoringHint[] = [];
  const workflows = temporal
    ? ev.program.seeds.filter(({ code }) =>
        /wait_condition\(|\bcondition\(|Workflow\.await\(|GetSignalChannel\(/.test(code),
      )
    : [];
  const approval = findCodeMatch(
    workflows,
    /(?<=wait_condition\(|\bcondition\(|Workflow\.await\(|GetSignalChannel\()[^;]{0,80}?(?:approv|confirm|human|review)/i,
  );
  const humanWait =
    describeCodeMatch(humanInLoop) ?? (approval && appendLocation(WORKSPACE_MESSAGES.approvalWait(), approval));
  if (humanWait) hints.push({ key: 'session_state', value: 'hitl', basis: humanWait });
  if (memory) {
    const basis = appendLocation(memory.description, memory);
    if (!humanWait) hints.push({ key: 'session_state', value: 'stateful', basis });
    if (memory.isPersistent !== null)
      hints.push({ key: 'memory_needs', value: memory.isPersistent ? 'cross_session' : 'session_only', basis });
  }

  const sessionTimeout = findMaxSessionTimeout(ev, findings, outlines, temporal);
  if (sessionTimeout) {
    const value = classifyDuration(sessionTimeout.seconds);
    hints.push({
      key: 'session_duration',
      value,
      basis: appendLocation(WORKSPACE_MESSAGES.sessionTimeout(sessionTimeout), sessionTimeout),
    });
  }

  const isolationMatch =
    findCodeMatch(
      outlines,
      /\bDockerCommandLineCodeExecutor\(|\buse_docker["']?\s*[:=]\s*True|\ballow_code_execution\s*=\s*True/,
    ) ?? findCodeMatch(outlines, /\btenant_?id\b(?!["']?\s*[=:]\s*(?:os\.|process\.env))(?<!AZURE_TENANT_ID)/i);
  const isSignIn =
    isolationMatch &&
    /tenant/i.test(isolationMatch.text) &&
    /azure[./-]identity|\bmsal\b/.test(ev.program.getText(isolationMatch.file));
  const isolation = describeFirstImport(ev, SANDBOXES) ?? describeCodeMatch(isSignIn ? null : isolationMatch);
  if (isolation) hints.push({ key: 'isolation', value: 'required', basis: isolation });
  return [...hints, ...detectComputeTier(ev)];
}

/** Finds session timeouts only. A request timeout does not bound the session's duration. */
function findMaxSessionTimeout(
  ev: SourceEvaluator,
  { system }: AiFindings,
  outlines: SourceOutline[],
  temporal: TemporalAnalysis | null,
): (SourceLocation & { seconds: number }) | undefined {
  const timeouts = (temporal?.code.workflowStarts ?? []).flatMap(({ seconds, file, line }) =>
    seconds ? [{ seconds, file, line }] : [],
  );
  for (const { call } of [...system.agents, ...system.teams]) {
    const values = call ? getCallOptions(ev, call).get('maxexecutiontime', 'executiontimeout') : [];
    if (call)
      timeouts.push(
        ...filterValuesByKind(values, 'number').map(({ value }) => ({ seconds: value, ...getNodeLocation(call) })),
      );
  }
  for (const { root, path, code } of system.agents.length > 0 ? outlines : []) {
    for (const [name, exprs] of root.bindings) {
      const factor = getTimeoutUnitSeconds(name, path);
      for (const value of factor > 0 ? ev.evaluateAll(exprs, null) : []) {
        const amount = value.kind === 'number' || value.kind === 'text' ? Number(value.value) : 0;
        if (amount > 0) timeouts.push({ seconds: amount * factor, file: path, line: findMatchLine(code, name) ?? 1 });
      }
    }
  }
  return timeouts.sort((a, b) => b.seconds - a.seconds)[0];
}

/** For a session timeout constant, the number of seconds in the unit that `name` states. Zero for any other name. */
function getTimeoutUnitSeconds(name: string, path: string): number {
  const [, unit] =
    /^(?:MAX_)?(?:SESSION|AGENT)_(?:TIMEOUT|DURATION)_(SECONDS|SECS?|S|MS|MINUTES|HOURS)$/.exec(name) ?? [];
  if (unit) return getSecondsPerUnit(unit);
  // Without a unit in its name, a Python timeout is in seconds.
  return path.endsWith('.py') && /^(MAX_)?(SESSION|AGENT)_TIMEOUT$/.test(name) ? 1 : 0;
}

function classifyDuration(seconds: number): NonNullable<Scoring['session_duration']> {
  if (seconds < 15 * 60) return 'under_15min';
  return seconds <= 8 * 3600 ? '15min_to_8hr' : 'over_8hr';
}

const GPU_CONFIG =
  /nvidia\.com\/gpu|^FROM +\S*nvidia\/cuda|driver:[ \t]*nvidia|runtime:[ \t]*nvidia|--gpus?\b|\bnvidia-(?:l4|tesla|a100|h100)/m;
const CPU_LIMIT = /(?:^[ \t]*cpus?[ \t]*[:=]|--cpu[ =])[ \t]*["']?([\d.]+)(m?)\b/gm;
const MEMORY_LIMIT = /(?:^[ \t]*(?:memory|mem_limit)[ \t]*[:=]|--memory[ =])[ \t]*["']?([\d.]+)[ \t]*([mg])/gim;

function detectComputeTier(ev: SourceEvaluator): ScoringHint[] {
  const { seeds, workspaceIndex } = ev.program;
  const configs = workspaceIndex.configs.filter(({ path, text }) => !CI_FILE.test(path) || /\bdeploy\b/.test(text));
  const createTierHints = (value: NonNullable<Scoring['compute_tier']>, basis: Message): ScoringHint[] => [
    { key: 'compute_tier', value, basis },
  ];
  const gpuConfig = configs.find(({ text }) => GPU_CONFIG.test(text));
  if (gpuConfig) {
    const location = { file: gpuConfig.path, line: findMatchLine(gpuConfig.text, GPU_CONFIG) ?? 1 };
    return createTierHints('gpu', appendLocation(WORKSPACE_MESSAGES.gpuDeployment(), location));
  }
  const gpu =
    describeFirstImport(ev, GPU_LIBRARIES) ??
    describeCodeMatch(findCodeMatch(seeds, /\.cuda\(\)|(?:\.to\(|\bdevice(?:_map)?\s*[=(]\s*)["']cuda\b/));
  if (gpu) return createTierHints('gpu', gpu);
  const heavyComputeMatch =
    describeFirstImport(ev, INFERENCE_LIBRARIES) ??
    describeCodeMatch(
      findCodeMatch(seeds, /(?<=subprocess\.\w{1,20}\(\s{0,20}\[?\s{0,20}["'])(?:gcc|g\+\+|clang|cargo|make|ffmpeg)\b/),
    );
  if (heavyComputeMatch) return createTierHints('heavy_non_gpu', heavyComputeMatch);

  const findMaxLimit = (
    pattern: RegExp,
    normalizeAmount: (amount: number, unit: string) => number,
  ): (SourceLocation & { amount: number }) | undefined =>
    configs
      .flatMap(({ path, text }) =>
        [...text.matchAll(pattern)].slice(0, 50).map((match) => ({
          file: path,
          line: getLineAtOffset(text, match.index),
          amount: normalizeAmount(Number(match[1]), match[2]?.toLowerCase() ?? ''),
        })),
      )
      .sort((a, b) => b.amount - a.amount)[0];
  const cpu = findMaxLimit(CPU_LIMIT, (amount, unit) => (unit === 'm' ? amount / 1000 : amount));
  const memory = findMaxLimit(MEMORY_LIMIT, (amount, unit) => (unit === 'm' ? amount / 1024 : amount));
  if (!cpu || !memory) return [];
  const limits = WORKSPACE_MESSAGES.resourceLimits({
    cpuCount: cpu.amount,
    gigabytes: Math.round(memory.amount * 100) / 100,
  });
  return createTierHints(
    cpu.amount <= 2 && memory.amount <= 8 ? 'light' : 'heavy_non_gpu',
    appendLocation(limits, cpu),
  );
}

import type { SourceEvaluator } from '../code/evaluator.ts';
import { evaluateFields, flattenValues } from '../code/lookup.ts';
import type { CallOptions } from '../code/options.ts';
import type { AbstractValue } from '../code/values.ts';
import { filterValuesByKind, getCompleteTexts } from '../code/values.ts';

export interface ModelRequest {
  ev: SourceEvaluator;
  options: CallOptions;
  /** The name of the call, and the site's method. */
  name: string;
  surface: string;
  /** Whether a token of the messages, or of the tools, matches `pattern`. */
  hasMessageToken(pattern: RegExp): boolean;
  hasToolToken(pattern: RegExp): boolean;
}

const HOSTED_TOOL =
  /^(web_?search|web_fetch|file_search|code_interpreter|code_execution|image_generation|tool_search|mcp)|^(WebSearch|FileSearch|CodeInterpreter)Tool$/;

function hasCustomTools({ ev, options, name }: ModelRequest): boolean {
  if (
    /^(bind_?tools|with_tools?|run_?tools|tool_?runner)$/i.test(name) ||
    options.isEnabled('functions', 'toolconfig', 'tool')
  )
    return true;
  const isHosted = (tool: AbstractValue): boolean =>
    tool.kind === 'external'
      ? HOSTED_TOOL.test(tool.path.replace(/^.*\.|\(\)/g, ''))
      : getCompleteTexts(evaluateFields(ev, [tool], 'type')).some(({ value }) => HOSTED_TOOL.test(value)) ||
        (tool.kind === 'record' && tool.expr.entries.some(({ key }) => /^google_?search$/i.test(key ?? '')));
  const tools = flattenValues(ev, options.get('tools'));
  return options.isEnabled('tools') && (tools.length === 0 || !tools.every(isHosted));
}

/** The last message is known only for a list literal that is never appended to. */
function endsWithAssistant({ ev, options }: ModelRequest): boolean {
  const lists = filterValuesByKind(options.get('messages'), 'list');
  if (lists.some(({ expr }) => expr.appended)) return false;
  return lists.some(({ expr, frame }) => {
    const last = expr.items.at(-1);
    const roles =
      last?.kind === 'element' ? [] : getCompleteTexts(evaluateFields(ev, ev.evaluate(last, frame), 'role'));
    return roles.length === 1 && roles[0]?.value === 'assistant';
  });
}

function isStructured({ options, name }: ModelRequest): boolean {
  if (/^(with_?structured_?output|with_schema|(generate|stream)Object|entity)$/i.test(name)) return true;
  const formats = options.collectTokens('responseformat', 'text', 'outputconfig', 'outputformat');
  return (
    options.isEnabled(
      'responseschema',
      'responsejsonschema',
      'textformat',
      'responsemodel',
      'outputtype',
      'resulttype',
      'outputschema',
      'outputformat',
    ) ||
    (options.isEnabled('responseformat') &&
      !['text', 'url', 'b64json'].some((token) => formats.has(token) && formats.size <= 2)) ||
    ['jsonschema', 'jsonobject', 'zodtextformat'].some((token) => formats.has(token)) ||
    options.collectTokens('responsemimetype').has('applicationjson')
  );
}

const isText = ({ surface }: ModelRequest): boolean =>
  !/embed|image|audio|files|vector|batches$|moderation|video|rerank|fine_tuning|models|predictions/.test(surface) ||
  surface === 'message_batches';

/** Vendor-neutral properties of a request. */
export const TRAITS = {
  text: isText,
  streaming: (request) =>
    isText(request) &&
    (request.options.isEnabled('stream', 'streaming', 'modelclientstream') || /stream/i.test(request.name)),
  tools: hasCustomTools,
  structured: (request) => isText(request) && isStructured(request),
  vision: ({ hasMessageToken }) => hasMessageToken(/^(image(url|png|jpe?g|webp|gif)?|inputimage|newimageblock\w*)$/),
  sampling: (request) => isText(request) && request.options.isEnabled('temperature', 'topp', 'topk'),
  penalties: ({ options }) => options.isEnabled('frequencypenalty', 'presencepenalty'),
  maxTokens: ({ options }) =>
    options.isEnabled('maxtokens', 'maxcompletiontokens', 'maxoutputtokens', 'maxtokenstosample'),
  budget: ({ options }) =>
    options.collectTokens('thinking', 'provideroptions').has('budgettokens') ||
    options.has('enabledthinking') ||
    options.collectTokens('thinking').has('thinkingconfigparamofenabled'),
  reasoning: ({ options }) => options.isEnabled('reasoning', 'reasoningeffort'),
  candidates: (request) =>
    isText(request) && filterValuesByKind(request.options.get('n'), 'number').some(({ value }) => value > 1),
  prefill: endsWithAssistant,
  caching: ({ options, hasMessageToken, hasToolToken }) =>
    options.isEnabled('cachecontrol') || hasMessageToken(/^cache(control|point)$/) || hasToolToken(/^cachecontrol$/),
  citations: ({ hasMessageToken }) => hasMessageToken(/^citations$/),
  urlSources: ({ hasMessageToken }) => hasMessageToken(/^source$/) && hasMessageToken(/^url$/),
  webSearch: ({ options, hasToolToken }) =>
    options.isEnabled('websearchoptions') || hasToolToken(/^websearch(preview|tool|\d+)?\d*$/),
  fileSearch: ({ hasToolToken }) => hasToolToken(/^filesearch(tool)?$/),
  serverTools: ({ hasToolToken }) => hasToolToken(/^(websearch|webfetch|codeexecution|toolsearchtool[a-z]*\d*)\d{8}$/),
  vectorStores: ({ surface, hasToolToken }) => surface === 'vector_stores' || hasToolToken(/^vectorstoreids$/),
  files: ({ surface, hasMessageToken }) => surface === 'files' || hasMessageToken(/^fileid$/),
  batches: ({ surface }) => surface.endsWith('batches'),
  models: ({ surface }) => surface === 'models',
  counting: ({ name }) => /count_?tokens/i.test(name),
  assistants: ({ surface }) => surface === 'assistants',
  audio: ({ surface, options, hasMessageToken }) =>
    surface === 'audio' ||
    surface === 'realtime' ||
    options.collectTokens('modalities').has('audio') ||
    hasMessageToken(/^inputaudio$/),
  embeddings: ({ surface }) => surface.startsWith('embed'),
  images: ({ surface, hasToolToken }) => surface.endsWith('images') || hasToolToken(/^imagegeneration$/),
  fallbacks: ({ options }) => options.isEnabled('fallbacks', 'fallbackmodel'),
  serverState: ({ options }) =>
    options.isEnabled('previousresponseid', 'conversation') ||
    filterValuesByKind(options.get('container'), 'text').length > 0,
  agentInfra: ({ options, surface }) =>
    surface === 'agents' || options.isEnabled('mcpservers') || options.collectTokens('container').has('skills'),
} satisfies Record<string, (request: ModelRequest) => boolean>;

export type RequestTrait = keyof typeof TRAITS | 'refusal';

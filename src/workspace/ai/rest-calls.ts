import type { ModelProvider } from '../../model/signal-values.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { CallOptions } from '../code/options.ts';
import {
  type AbstractValue,
  filterValuesByKind,
  getNodeLocation,
  type TextValue,
  UNKNOWN_SEGMENT,
} from '../code/values.ts';
import { type CallExpr, findNamedScope, type SourceOutline } from '../syntax/outline.ts';
import type { CallSite } from './model-call.ts';
import { extractModelIds, MODEL_KEYS } from './model-values.ts';
import { getUrlDestination } from './routing.ts';
import * as sdks from './sdks.ts';

const ENDPOINTS: [RegExp, sdks.SdkMethod, ModelProvider][] = [
  [/\/chat\/completions\b/, sdks.CHAT_COMPLETIONS, 'openai'],
  [/\/v1\/responses\/?$/, sdks.RESPONSES, 'openai'],
  [/\/v1\/completions\b/, sdks.COMPLETIONS, 'openai'],
  [/\/embeddings\b/, sdks.EMBEDDINGS, 'openai'],
  [/\/images\/generations\b/, sdks.IMAGES, 'openai'],
  [/\/audio\/speech\b/, sdks.SPEECH, 'openai'],
  [/\/audio\/transcriptions\b/, sdks.TRANSCRIPTIONS, 'openai'],
  [/\/v1\/realtime\b/, sdks.REALTIME, 'openai'],
  [/\/v1\/messages\/?$/, sdks.MESSAGES, 'anthropic'],
  [/:(streamG|g)enerateContent\b/, sdks.GENERATE_CONTENT, 'google_genai'],
  [/:(embedContent|batchEmbedContents)\b/, sdks.EMBED_CONTENT, 'google_genai'],
];

/** The search terms that select a file for this detector. */
export const ENDPOINT_SEARCH_TERMS = [
  'api.openai.com',
  'api.anthropic.com',
  'openrouter.ai',
  'generativelanguage.',
  'chat/completions',
  ':generateContent',
  ':streamGenerateContent',
];
const ENDPOINT_PATTERN = new RegExp(ENDPOINT_SEARCH_TERMS.map(RegExp.escape).join('|'));

const HTTP_CALL_NAME =
  /^(\w*post|post\w*|fetch\w*|request|NewRequest(WithContext)?|stream|axios|got|ky|uri|url|exchange|curl_init|curl_setopt|WebSocket)$/i;
const MAX_IMPORTERS = 20;

/** Raw HTTP requests to a model's API. */
export function findRestCalls(ev: SourceEvaluator, seeds: SourceOutline[]): CallSite[] {
  const { program } = ev;
  const endpointOutlines = seeds.filter(({ texts }) => texts.some(({ value }) => ENDPOINT_PATTERN.test(value)));
  // The address is often a constant that another file uses.
  const importers = endpointOutlines.flatMap(({ path }) =>
    program
      .getImporters(path)
      .filter((file) => /\b(post|fetch|NewRequest\w*)\(/i.test(program.getText(file)))
      .slice(0, MAX_IMPORTERS),
  );
  const outlines = new Set([...endpointOutlines, ...importers.flatMap((path) => program.getOutline(path) ?? [])]);
  return [...outlines].flatMap(({ calls }) =>
    calls.filter(({ name }) => HTTP_CALL_NAME.test(name)).flatMap((call) => buildRestCallSites(ev, call)),
  );
}

function buildRestCallSites(ev: SourceEvaluator, call: CallExpr): CallSite[] {
  const steps = filterValuesByKind(ev.evaluate(call.callee), 'external')[0]?.steps ?? [];
  let request = new CallOptions(ev, [{ call, frame: null }]);
  const urlArguments = filterValuesByKind(
    [...call.args.slice(0, 3).flatMap((arg) => ev.evaluate(arg)), ...request.get('url', 'path')],
    'text',
  );
  // The host may be set on the client, or passed as a separate argument.
  const hosts = [...urlArguments, ...filterValuesByKind(request.get('hostname', 'host'), 'text')].filter(
    ({ value }) => /^[\w.-]+$/.test(value) && getUrlDestination(value),
  );
  const [base] = [
    ...filterValuesByKind(new CallOptions(ev, steps).get('baseurl', 'baseuri', 'url'), 'text'),
    ...hosts.map((host) => ({ value: `https://${host.value}` })),
  ];
  const urls = urlArguments.map((url) =>
    base && !url.value.includes('://')
      ? { ...url, value: `${base.value.replace(/\/$/, '')}/${url.value.replace(/^\//, '')}` }
      : url,
  );

  return urls.flatMap((url): CallSite[] => {
    const [, method, apiProvider] = ENDPOINTS.find(([path]) => path.test(url.value)) ?? [];
    // A path alone is a route of this server, or a call of it.
    if (!method || !apiProvider || !/^(https?:|wss?:|\0)/.test(url.value)) return [];
    if (!request.has(...MODEL_KEYS)) request = findRequestBody(ev, call) ?? request;
    if (getUrlDestination(url.value) === null && !(request.has(...MODEL_KEYS) && request.has('messages'))) return [];

    const urlModelId = /(?:\/models\/|\/deployments\/|[?&]model=)([^/:&?]+)/.exec(url.value)?.[1];
    const urlModels: TextValue[] =
      urlModelId && !urlModelId.includes(UNKNOWN_SEGMENT)
        ? [{ kind: 'text', value: urlModelId, ...getNodeLocation(call) }]
        : [];
    const client = new CallOptions(ev);
    client.add('baseurl', (): AbstractValue[] => [url]);
    client.add('headers', () => request.get('headers'));
    const models = extractModelIds(ev, urlModels.length > 0 ? urlModels : request.get(...MODEL_KEYS), call);
    const { scope, line } = call;
    return [
      {
        scope,
        line,
        call,
        path: `HTTP ${method.surface}`,
        style: 'rest_api',
        sdk: 'http',
        provider: apiProvider,
        method,
        request,
        client,
        models,
        uses: [],
      },
    ];
  });
}

/** Where the body is attached in a separate statement, it is the object in the same function that names a model. */
function findRequestBody(ev: SourceEvaluator, call: CallExpr): CallOptions | null {
  const enclosingScope = findNamedScope(call.scope);
  const bodies = enclosingScope.outline.records.filter(
    ({ entries, scope }) =>
      findNamedScope(scope) === enclosingScope && entries.some(({ key }) => /^model$/i.test(key ?? '')),
  );
  return bodies.length === 1 ? CallOptions.fromValues(ev, ev.evaluateAll(bodies, null)) : null;
}

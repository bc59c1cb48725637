import type { SourceEvaluator } from '../code/evaluator.ts';
import { findLibraryImport, getCallOptions } from '../code/library-calls.ts';
import { flattenValues } from '../code/lookup.ts';
import { CallOptions } from '../code/options.ts';
import { type AbstractValue, type CallStep, type ExternalValue, filterValuesByKind } from '../code/values.ts';
import type { CallExpr, OutlineExpr, SourceOutline } from '../syntax/outline.ts';
import type { CallSite } from './model-call.ts';
import { getModelFamily, isModelId } from './model-ids.ts';
import { extractModelIds, MODEL_KEYS } from './model-values.ts';
import {
  type AiSdkDefinition,
  CHAT_COMPLETIONS,
  EMBED_CONTENT,
  GENERATE_CONTENT,
  getPackageName,
  MESSAGES,
  METHOD_NAME,
  SDKS,
  type SdkMethod,
} from './sdks.ts';

/** In Google's older SDKs the model is an object, which one of these factories creates from its id. */
const MODEL_FACTORY = /^(GenerativeModel|getGenerativeModel|EmbeddingModel|from_pretrained)$/i;

/** Method names that no other library has, so the file's import is sufficient when the client cannot be resolved. */
const DISTINCT_METHOD =
  /\.(chat\.completions|responses|embeddings|images|audio\.\w+|models|messages)\.(create|parse|stream|new|generate\w*|embedcontent)$|\.(createchatcompletion|generatecontent|invokemodel|converse)\w*$/;

function normalizeMethodPath(path: string): string {
  return path
    .replace(/\(\)|_|\.(beta|aio|async|with_?(raw|streaming)_?response|with_?options)(?=[.(])/gi, '')
    .toLowerCase();
}

function getMemberPath(expr: OutlineExpr): string {
  if (expr.kind === 'member') return `${getMemberPath(expr.object)}.${expr.name}`;
  return expr.kind === 'call' ? getMemberPath(expr.callee) : '';
}

interface SdkMethodMatch {
  sdk: AiSdkDefinition;
  method: SdkMethod;
  callee: ExternalValue;
}

function matchSdkMethods(ev: SourceEvaluator, call: CallExpr, imported: [AiSdkDefinition, string][]): SdkMethodMatch[] {
  const values = ev.evaluate(call.callee);
  const matches = filterValuesByKind(values, 'external').flatMap((callee) => {
    const sdk = SDKS.find(({ module }) => module.test(callee.path));
    const method = sdk?.methods.find(({ pattern }) => pattern.test(normalizeMethodPath(callee.path)));
    return sdk && method ? [{ sdk, method, callee }] : [];
  });
  const memberPath = normalizeMethodPath(getMemberPath(call.callee));
  // A receiver that leads anywhere else, such as to Twilio's `messages.create`, is not a model's.
  const isUnresolved = values.every(
    (value) => value.kind === 'external' && /^(global|flask|quart|fastapi|streamlit)\./.test(value.path),
  );
  if (matches.length > 0 || !isUnresolved || !DISTINCT_METHOD.test(memberPath)) return matches;
  const candidates = imported.flatMap(([sdk, path]): SdkMethodMatch[] => {
    const method = sdk.methods.find(({ pattern }) => pattern.test(memberPath));
    return method ? [{ sdk, method, callee: { kind: 'external', path, steps: [] } }] : [];
  });
  const [firstCandidate] = candidates;
  const needsModel = firstCandidate?.sdk.provider !== 'google_genai';
  if (!firstCandidate || candidates.length > 1 || (needsModel && !getCallOptions(ev, call).has(...MODEL_KEYS)))
    return [];
  // The clients that the file creates determine the destination of its requests.
  const clients = call.scope.outline.calls.filter(({ name }) => /^(Async)?(Azure)?(OpenAI|Anthropic\w*)$/.test(name));
  const clientValues = clients
    .flatMap((client) => filterValuesByKind(ev.evaluate(client), 'external'))
    .filter(({ path }) => firstCandidate.sdk.module.test(path));
  return clientValues.length > 0 ? clientValues.map((callee) => ({ ...firstCandidate, callee })) : [firstCandidate];
}

/** The calls of the vendors' own SDKs in a file. */
export function findSdkCalls(ev: SourceEvaluator, outline: SourceOutline): CallSite[] {
  const imported = SDKS.flatMap((sdk): [AiSdkDefinition, string][] => {
    const importMatch = findLibraryImport(ev, outline, sdk.module);
    return importMatch ? [[sdk, importMatch.module]] : [];
  });
  if (outline.dialect === 'jvm')
    return imported.flatMap(([sdk, path]) =>
      inferCallSitesFromStrings(ev, outline, sdk, getPackageName(path, ev.program.workspaceIndex.dependencyNames)),
    );

  return outline.calls.flatMap((call) => {
    const hasArguments = call.args.length + call.named.length > 0;
    // In Ruby and PHP `client.chat` without arguments is an intermediate accessor.
    if (!METHOD_NAME.test(call.name) || (!hasArguments && call.name !== 'list')) return [];
    return matchSdkMethods(ev, call, imported).map((match) => buildSdkCallSite(ev, call, match));
  });
}

/** Google model objects whose construction is found and whose calls cannot be resolved. */
export function findUncalledModels(ev: SourceEvaluator, outlines: SourceOutline[], sites: CallSite[]): CallSite[] {
  const usedCalls = new Set(
    sites
      .flatMap(({ call }) => filterValuesByKind(ev.evaluate(call?.callee), 'external'))
      .flatMap(({ steps }) => steps.map((step) => step.call)),
  );
  const sdk = SDKS.find(({ provider }) => provider === 'google_genai');
  return outlines
    .flatMap(({ calls }) =>
      calls.filter(
        (call) =>
          (MODEL_FACTORY.test(call.name) || /\.chats\.create$/i.test(getMemberPath(call.callee))) &&
          !usedCalls.has(call),
      ),
    )
    .flatMap((call) => {
      const callee = filterValuesByKind(ev.evaluate(call.callee), 'external').find(({ path }) =>
        sdk?.module.test(path),
      );
      const method = /embedding/i.test(callee?.path ?? '') ? EMBED_CONTENT : GENERATE_CONTENT;
      return sdk && callee ? [buildSdkCallSite(ev, call, { sdk, method, callee })] : [];
    });
}

function buildSdkCallSite(ev: SourceEvaluator, call: CallExpr, { sdk, method, callee }: SdkMethodMatch): CallSite {
  const callStep: CallStep = { call, frame: null };
  const isGoogle = sdk.provider === 'google_genai';
  const request = new CallOptions(
    ev,
    isGoogle ? [...callee.steps.filter((step) => !/^(New)?Client$/.test(step.call.name)), callStep] : [callStep],
  );
  const client = new CallOptions(ev, callee.steps);
  const isLiteLlm = callee.path.startsWith('litellm');

  function getModelValues(): AbstractValue[] {
    if (method.auxiliary) return [];
    if (method.surface === 'message_batches')
      return CallOptions.fromValues(ev, flattenValues(ev, request.get('requests'))).get('model');
    const deploymentKeys = ['deploymentid', 'engine'];
    if (request.has(...MODEL_KEYS, ...deploymentKeys)) return request.get(...MODEL_KEYS, ...deploymentKeys);
    const factoryStep = [...callee.steps, callStep].find((step) => MODEL_FACTORY.test(step.call.name));
    if (factoryStep) return ev.evaluate(factoryStep.call.args[0], factoryStep.frame);
    const { dialect } = call.scope.outline;
    const hasPositionalModel =
      isLiteLlm ||
      callee.path.startsWith('replicate') ||
      (isGoogle && /\.models\./i.test(callee.path)) ||
      /^(getChatCompletions|getEmbeddings)/.test(call.name);
    return hasPositionalModel
      ? ev.evaluate(call.args[dialect === 'go' ? 1 : 0])
      : client.get('azuredeployment', 'deployment');
  }

  return {
    scope: call.scope,
    line: call.line,
    call,
    path: callee.path,
    style: 'direct_sdk',
    sdk: getPackageName(callee.path, ev.program.workspaceIndex.dependencyNames),
    provider: isLiteLlm || /^(portkey|@openrouter)/.test(callee.path) ? 'slug' : sdk.provider,
    method,
    request,
    client: isLiteLlm ? request : client,
    models: extractModelIds(ev, getModelValues(), call),
    uses: [],
  };
}

/** In Kotlin and Scala, a model id in a file that imports its vendor's SDK counts as a call. */
function inferCallSitesFromStrings(
  ev: SourceEvaluator,
  outline: SourceOutline,
  sdk: AiSdkDefinition,
  name: string,
): CallSite[] {
  if (![CHAT_COMPLETIONS, MESSAGES, GENERATE_CONTENT].some((method) => sdk.methods.includes(method))) return [];
  const texts = outline.texts.filter(({ value }) => isModelId(value) && getModelFamily(value) === sdk.provider);
  return texts.map((text) => ({
    scope: outline.root,
    line: text.line,
    call: null,
    path: name,
    style: 'direct_sdk',
    sdk: name,
    provider: sdk.provider,
    method: { name: 'unknown', surface: 'unknown' },
    request: new CallOptions(ev),
    client: new CallOptions(ev),
    models: filterValuesByKind(ev.evaluate(text), 'text'),
    uses: [],
  }));
}

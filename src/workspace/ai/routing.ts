import type { ModelProvider } from '../../model/signal-values.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { type AbstractValue, filterValuesByKind, type TextValue, UNKNOWN_SEGMENT } from '../code/values.ts';
import type { CallSite, Gateway } from './model-call.ts';
import { getModelFamily, getSlugProvider } from './model-ids.ts';

export interface ModelRoute {
  model: TextValue | null;
  provider: ModelProvider;
  gateway: Gateway | null;
}

type Destination = ModelProvider | Gateway;

const HOSTS: [RegExp, Destination][] = [
  [/openrouter\.ai/, 'OpenRouter'],
  [/portkey\.ai/, 'Portkey'],
  [/helicone\.ai|hconeai\.com/, 'Helicone'],
  [/litellm/, 'LiteLLM'],
  [/\.(openai|cognitiveservices)\.azure\.com/, 'azure_openai'],
  [/api\.openai\.com/, 'openai'],
  [/api\.anthropic\.com/, 'anthropic'],
  [/(generativelanguage|aiplatform)\.googleapis\.com/, 'google_genai'],
  [/bedrock-\w+\./, 'bedrock'],
  [
    /groq\.com|deepseek\.com|together\.(xyz|ai)|\bx\.ai|mistral\.ai|perplexity\.ai|fireworks\.ai|cerebras\.ai|nvidia\.com|huggingface\.co|aliyuncs\.com|moonshot\.|models\.github\.ai|inference\.ai\.azure|:(11434|1234)\b/,
    'unknown',
  ],
  [/\b(kong|apigee)|gateway/, 'proxy'],
];

const KEY_NAMES: [RegExp, Destination][] = [
  [/^(OPENROUTER_\w+|OR_API_KEY)$/, 'OpenRouter'],
  [/^LITELLM_/, 'LiteLLM'],
  [/^AZURE_OPENAI_/, 'azure_openai'],
];

const ADDRESS_KEYS = ['baseurl', 'apibase', 'basepath', 'baseuri', 'uribase', 'openaiapibase', 'anthropicapiurl'];

/** The provider or gateway of a URL, or null if the URL is not recognized. */
export function getUrlDestination(url: string): Destination | null {
  const host = /^(?:\w+:\/\/)?([^/]*)/.exec(url)?.[1] ?? '';
  return HOSTS.find(([pattern]) => pattern.test(host))?.[1] ?? null;
}

function isGateway(destination: Destination | 'elsewhere'): destination is Gateway {
  return /^([A-Z]|proxy)/.test(destination);
}

/** Base URLs set library-wide: `openai.api_base = …`, a `configure` block, or the SDK's environment variable. */
function findGlobalBaseUrls(ev: SourceEvaluator, { scope, provider }: CallSite): AbstractValue[] {
  const variables = provider === 'anthropic' ? ['ANTHROPIC_BASE_URL'] : ['OPENAI_BASE_URL', 'OPENAI_API_BASE'];
  const assigned = scope.outline.records.flatMap(({ entries: [entry, secondEntry] }) =>
    entry && !secondEntry && [...variables, 'api_base', 'base_url', 'uri_base'].includes(entry.key ?? '')
      ? ev.evaluate(entry.value)
      : [],
  );
  return [
    ...assigned,
    ...variables.flatMap((name) => filterValuesByKind(ev.configuration.getEnvironmentValues(name, scope), 'text')),
  ];
}

/** The possible destinations of a site's requests. `elsewhere` is a base URL that is set and cannot be resolved. */
function findDestinations(ev: SourceEvaluator, site: CallSite): (Destination | 'elsewhere')[] {
  const { client, path, provider } = site;
  if (/openrouter/i.test(path)) return ['OpenRouter'];
  if (/litellm/i.test(path)) return ['LiteLLM'];
  if (/portkey/i.test(path)) return ['Portkey'];
  if (provider !== 'openai' && provider !== 'anthropic' && provider !== 'slug') return [provider];
  const tokens = client.collectTokens(
    'headers',
    'defaultheaders',
    'config',
    'options',
    'newclient',
    'newclientwithconfig',
    'backend',
  );
  const searchText = [path, ...tokens].join(' ');
  if (/bedrock/i.test(searchText)) return ['bedrock'];
  if (
    /azure/i.test(searchText) ||
    (site.scope.outline.code.match(/\bapi_type\s*=\s*["']azure/) && provider === 'openai')
  )
    return ['azure_openai'];
  if (/\bxportkey/.test(searchText)) return ['Portkey'];
  if (/\bx?helicone/.test(searchText)) return ['Helicone'];

  const hasBaseUrl = client.isEnabled(...ADDRESS_KEYS);
  const addresses = hasBaseUrl ? client.get(...ADDRESS_KEYS) : findGlobalBaseUrls(ev, site);
  const variables = filterValuesByKind(
    [...addresses, ...client.get('apikey', 'openaiapikey', 'accesstoken')],
    'env',
  ).map(({ name }) => name);
  const keyDestination = KEY_NAMES.find(([pattern]) => variables.some((name) => pattern.test(name)))?.[1];
  const urls = filterValuesByKind(addresses, 'text').filter(({ value }) => value !== '');
  const urlDestinations = urls.map(
    ({ value }) =>
      getUrlDestination(value) ?? keyDestination ?? (value.startsWith(UNKNOWN_SEGMENT) ? 'elsewhere' : 'proxy'),
  );
  if (urlDestinations.length > 0) return [...new Set(urlDestinations)];
  if (keyDestination) return [keyDestination];
  // When the workspace does not set the SDK's environment variable, the vendor's default URL applies.
  const isSdkVariable = variables.some((name) => /^(OPENAI|ANTHROPIC)_\w*(BASE|URL|ENDPOINT)/.test(name));
  return hasBaseUrl && !isSdkVariable ? ['elsewhere'] : [];
}

/** A router that only the project's settings name counts for a model that needs one, or when no direct key is named. */
function inferRouterFromSettings(
  ev: SourceEvaluator,
  { scope, provider }: CallSite,
  model: TextValue | null,
): Gateway | null {
  const { path, code } = scope.outline;
  const isReferenced = (name: string): boolean =>
    code.includes(name) || ev.program.workspaceIndex.settings.findByName(name, path).length > 0;
  if (provider !== 'openai' || (!model?.value.includes('/') && isReferenced('OPENAI_API_KEY'))) return null;
  if (isReferenced('OPENROUTER_API_KEY') || isReferenced('OR_API_KEY')) return 'OpenRouter';
  return isReferenced('LITELLM_PROXY_BASE_URL') || isReferenced('LITELLM_API_KEY') ? 'LiteLLM' : null;
}

/** The provider and gateway of each model that a site may receive. */
export function resolveModelRoutes(ev: SourceEvaluator, site: CallSite): ModelRoute[] {
  const destinations = findDestinations(ev, site);
  const routes = site.models.flatMap((model) => resolveModelRoute(ev, site, destinations, model) ?? []);
  return routes.length > 0
    ? routes
    : [resolveModelRoute(ev, site, destinations, null) ?? { model: null, provider: 'unknown', gateway: null }];
}

function resolveModelRoute(
  ev: SourceEvaluator,
  site: CallSite,
  destinations: (Destination | 'elsewhere')[],
  model: TextValue | null,
): ModelRoute | null {
  const id = model?.value ?? '';
  const slugProvider = getSlugProvider(id);
  // Of several addresses, a model goes to the one that can serve it.
  const matchingDestination = destinations.find((candidate) =>
    id.includes('/') ? isGateway(candidate) : candidate === slugProvider,
  );
  const otherDestinations = destinations.filter((candidate) => candidate !== site.provider);
  const destination =
    matchingDestination ??
    (slugProvider === null && model ? otherDestinations[0] : undefined) ??
    destinations[0] ??
    inferRouterFromSettings(ev, site, model);

  if (/^openrouter[/:]/.test(id)) return { model, provider: slugProvider ?? 'unknown', gateway: 'OpenRouter' };
  if (destination === 'elsewhere') return { model, provider: getModelFamily(id) ?? 'unknown', gateway: null };
  if (destination && isGateway(destination)) {
    const passesThrough =
      !model && (destination === 'Helicone' || destination === 'proxy') && site.provider === 'anthropic';
    return { model, provider: passesThrough ? 'anthropic' : (slugProvider ?? 'unknown'), gateway: destination };
  }
  const provider = destination ?? site.provider;
  if (provider === 'slug')
    return { model, provider: slugProvider ?? 'unknown', gateway: /^litellm\b/.test(id) ? 'LiteLLM' : null };
  // One variable often feeds the clients of several vendors, and each can serve only its own models.
  const isModelVendor = provider === 'openai' || provider === 'anthropic' || provider === 'google_genai';
  if (
    isModelVendor &&
    slugProvider !== null &&
    slugProvider !== provider &&
    !/^(projects|publishers|tunedModels|models)\//.test(id)
  )
    return null;
  return { model, provider, gateway: null };
}

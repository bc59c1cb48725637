import type { OpenAI } from 'openai';
import type { ProviderClient } from '../../../collect/collector.ts';
import { runWithoutDebugLogging } from '../../../collect/debug-logging.ts';
import type { HttpResponse, HttpTransport } from '../../../collect/http-transport.ts';
import { type AllowedRequest, DisallowedRequestError, validateRequest } from '../../../collect/request-validator.ts';
import { explainOpenaiError } from './errors.ts';

/** What the client reads when it is constructed. The first two can send the key elsewhere, or replace it. */
const CLIENT_VARIABLES = [
  'OPENAI_BASE_URL',
  'OPENAI_CUSTOM_HEADERS',
  'OPENAI_ADMIN_KEY',
  'OPENAI_API_KEY',
  'OPENAI_ORG_ID',
  'OPENAI_PROJECT_ID',
  'OPENAI_WEBHOOK_SECRET',
];

type Organization = OpenAI['admin']['organization'];
type ReadMethod = (organization: Organization, query: never) => { asResponse(): Promise<Response> };

/** The client can also create and delete. These are the only methods that are ever reached, by the end of their path. */
const READ_METHODS: Record<string, ReadMethod> = {
  projects: ({ projects }, query) => projects.list(query),
  costs: ({ usage }, query) => usage.costs(query),
  completions: ({ usage }, query) => usage.completions(query),
  embeddings: ({ usage }, query) => usage.embeddings(query),
  moderations: ({ usage }, query) => usage.moderations(query),
  images: ({ usage }, query) => usage.images(query),
  audio_speeches: ({ usage }, query) => usage.audioSpeeches(query),
  audio_transcriptions: ({ usage }, query) => usage.audioTranscriptions(query),
  vector_stores: ({ usage }, query) => usage.vectorStores(query),
  code_interpreter_sessions: ({ usage }, query) => usage.codeInterpreterSessions(query),
  file_search_calls: ({ usage }, query) => usage.fileSearchCalls(query),
  web_search_calls: ({ usage }, query) => usage.webSearchCalls(query),
};

export interface OpenaiClient extends ProviderClient {
  /** The organisation that the responses so far have named. */
  getOrganization(): string | null;
}

export async function createOpenaiClient(key: string, transport: HttpTransport): Promise<OpenaiClient> {
  const { OpenAI } = await runWithoutDebugLogging(() => import('openai'));
  let organization: string | null = null;

  async function sendRequest(request: AllowedRequest, signal: AbortSignal): Promise<HttpResponse> {
    const readMethod = READ_METHODS[request.path.split('/').at(-1) ?? ''];
    if (!readMethod) throw new DisallowedRequestError(`The OpenAI client has no read method for ${request.call.id}`);

    // The client is shown no response: it would repeat a server's text in its errors, and wrap ours in its own.
    let pendingResponse: Promise<HttpResponse> | undefined;
    const interceptFetch = async (address: string | URL | Request, init?: RequestInit): Promise<Response> => {
      pendingResponse = forwardRequest(request, String(address), init, signal);
      await pendingResponse.catch(() => {});
      return Response.json({});
    };
    const settings = { baseURL: `https://${request.host}/v1`, adminAPIKey: key, maxRetries: 0, fetch: interceptFetch };
    const sdk = await runWithoutDebugLogging(() => new OpenAI({ ...settings, logLevel: 'off' }), CLIENT_VARIABLES);
    await readMethod(sdk.admin.organization, toSdkQuery(request) as never).asResponse();
    if (!pendingResponse) throw new Error(`The OpenAI client made no request for ${request.call.id}`);

    const response = await pendingResponse;
    organization ??= /^[\w-]{1,100}$/.exec(String(response.headers['openai-organization'] ?? ''))?.[0] ?? null;
    return response;
  }

  /** Of the client's headers only the key is forwarded: the others describe this machine. */
  async function forwardRequest(
    request: AllowedRequest,
    address: string,
    init: RequestInit | undefined,
    signal: AbortSignal,
  ) {
    const headers = {
      Authorization: new Headers(init?.headers).get('authorization') ?? '',
      Accept: 'application/json',
    };
    return transport.send(validateRequest(request, init?.method ?? 'GET', address), headers, signal);
  }

  return {
    send: sendRequest,
    explainError: explainOpenaiError,
    credentials: () => [key],
    getOrganization: () => organization,
  };
}

/** The validated query as the client takes it: `name[]` is a list. */
function toSdkQuery({ search }: AllowedRequest): Record<string, string | string[]> {
  const query = new URLSearchParams(search);
  return Object.fromEntries(
    [...query].map(([name, value]) => (name.endsWith('[]') ? [name.slice(0, -2), query.getAll(name)] : [name, value])),
  );
}

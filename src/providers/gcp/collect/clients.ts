// Makes calls with Google's client libraries. They get no credential and no socket: their `authClient` passes each
// request to the request validator and to our transport, so their redirects, retries and credential lookup are unused.
import { runWithoutDebugLogging } from '../../../collect/debug-logging.ts';
import type { HttpResponse } from '../../../collect/http-transport.ts';
import { type AllowedRequest, DisallowedRequestError, validateRequest } from '../../../collect/request-validator.ts';
import { isObject } from '../../../model/values.ts';
import { parseJsonOrNull } from '../../../text/json.ts';

type RequestSender = (request: AllowedRequest, signal: AbortSignal) => Promise<HttpResponse>;

export interface GoogleClients {
  /** Sends `request` with a client if one serves its call, and as plain REST otherwise. */
  send: RequestSender;
  /** Starts loading the clients ahead of their first request. */
  preload(): void;
}

type ClientOptions = ReturnType<typeof createClientOptions>;
type CallOptions = { autoPaginate: false; retry: null; otherArgs: { headers: Record<string, string> } };
type ClientFetch = (url: string, init: { method: string; headers: Headers }) => Promise<Response>;

/** Makes one call, and resolves to the decoded response message. */
type ClientMethod = (request: AllowedRequest, options: CallOptions) => Promise<unknown>;

/**
 * The calls that a client serves, by allowlist id. A client drops the fields that its protos lack and turns resource
 * data into Structs, so `listAssets` and `asset.search` go as plain REST: the latter would lose
 * `versionedResources.assetExceptions`, which marks a resource as truncated.
 */
const METHOD_LOADERS: Record<string, (options: ClientOptions) => Promise<ClientMethod>> = {
  async 'project.billing'(clientOptions) {
    const { CloudBillingClient } = await import('@google-cloud/billing');
    const client = new CloudBillingClient(clientOptions);
    await client.initialize();
    return async ({ params }, options) => {
      const [billingInfo] = await client.getProjectBillingInfo({ name: `projects/${params.path?.project}` }, options);
      return billingInfo;
    };
  },
  async 'asset.count'(clientOptions) {
    const { AssetServiceClient } = await import('@google-cloud/asset');
    const client = new AssetServiceClient(clientOptions);
    await client.initialize();
    return async ({ params, search }, options) => {
      const query = new URLSearchParams(search);
      const searchRequest = {
        scope: `${params.path?.collection}/${params.path?.id}`,
        assetTypes: query.getAll('assetTypes'),
        pageSize: Number(query.get('pageSize')),
        pageToken: query.get('pageToken'),
        readMask: { paths: query.get('readMask')?.split(',') },
      };
      const [, , page] = await client.searchAllResources(searchRequest, options);
      return page;
    };
  },
};

/** Ties the HTTP request that a client makes to the call that it was given. It is not sent. */
const CORRELATION_HEADER = 'x-correlation-id';

export function openGoogleClients(sendHttpRequest: RequestSender): GoogleClients {
  const methodsByCall = new Map<string, Promise<ClientMethod>>();
  const fetchByCorrelationId = new Map<string, ClientFetch>();
  let lastCorrelationId = 0;

  const clientOptions = createClientOptions(async (url, init) => {
    const correlationId = init.headers.get(CORRELATION_HEADER) ?? '';
    const fetchResponse = fetchByCorrelationId.get(correlationId);
    // The entry is removed, so that a call can make only one request.
    fetchByCorrelationId.delete(correlationId);
    if (!fetchResponse) throw new DisallowedRequestError('A Google Cloud client made a request outside a call');
    return fetchResponse(url, init);
  });

  function loadMethod(callId: string): Promise<ClientMethod> | undefined {
    const load = METHOD_LOADERS[callId];
    return load && methodsByCall.getOrInsertComputed(callId, () => runWithoutDebugLogging(() => load(clientOptions)));
  }

  async function sendRequest(request: AllowedRequest, signal: AbortSignal): Promise<HttpResponse> {
    const pendingMethod = loadMethod(request.call.id);
    if (!pendingMethod) return sendHttpRequest(request, signal);
    const callMethod = await pendingMethod;

    const sendValidatedRequest = async (method: string, url: string): Promise<HttpResponse> =>
      sendHttpRequest(validateRequest(request, method, removeEnumEncoding(url)), signal);
    let pendingResponse: Promise<HttpResponse> | undefined;
    let isDecoding = false;
    const correlationId = String(++lastCorrelationId);
    fetchByCorrelationId.set(correlationId, async (url, { method }) => {
      pendingResponse = sendValidatedRequest(method, url);
      const response = await pendingResponse.catch(() => null);
      isDecoding = response !== null && hasResponseMessage(response);
      // The client is given no failure: it would wrap a transport error, and repeat a server's text in its own.
      return new Response(response && isDecoding ? response.body : '{}');
    });

    const headers = { [CORRELATION_HEADER]: correlationId };
    const message = await callMethod(request, { autoPaginate: false, retry: null, otherArgs: { headers } })
      // A decoding error can quote the response, so it is dropped.
      .catch((error: unknown) => (pendingResponse ? null : Promise.reject(error)))
      .finally(() => fetchByCorrelationId.delete(correlationId));
    if (!pendingResponse) throw new DisallowedRequestError(`The client made no request for ${request.call.id}`);
    const response = await pendingResponse;
    if (!isDecoding) return response;
    // The session treats an empty body as malformed.
    return { ...response, body: Buffer.from(message ? JSON.stringify(message, omitEmptyField) : '') };
  }

  return {
    send: sendRequest,
    preload() {
      // A failure to load is thrown by the first request.
      for (const callId of Object.keys(METHOD_LOADERS)) loadMethod(callId)?.catch(() => {});
    },
  };
}

function createClientOptions(fetchResponse: ClientFetch) {
  // In REST mode (`fallback`), a client uses only these two methods of an `AuthClient`.
  const authClient = { getRequestHeaders: async () => new Headers(), fetch: fetchResponse };
  return { fallback: true, universeDomain: 'googleapis.com', authClient: authClient as never };
}

/** A gateway can return an error with status 200, which a client would decode as a message without results. */
function hasResponseMessage({ status, body }: HttpResponse): boolean {
  if (status < 200 || status >= 300) return false;
  const json = parseJsonOrNull(body.toString());
  return isObject(json) && json.error === undefined;
}

/** The clients request integer enums with `$alt`, which the allowlist does not permit. They also decode enum names. */
function removeEnumEncoding(address: string): URL {
  const url = new URL(address);
  url.searchParams.delete('$alt');
  return url;
}

/** A `JSON.stringify` replacer. Decoding gives each unset field a default, which the documented JSON form omits. */
function omitEmptyField(_key: string, value: unknown): unknown {
  return value === '' || value === null || (Array.isArray(value) && value.length === 0) ? undefined : value;
}

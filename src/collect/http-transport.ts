import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import querystring from 'node:querystring';
import { TLSSocket } from 'node:tls';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { getErrorCode } from '../model/diagnostic.ts';
import type { Message } from '../model/message.ts';
import { TOOL } from '../model/package.ts';
import { MAX_TEXT_BYTES, MEGABYTE } from '../text/read.ts';
import { runWithoutDebugLogging } from './debug-logging.ts';
import { COLLECT_MESSAGES } from './messages.ts';
import { resolveProxyUrl } from './proxy.ts';
import { type AllowedRequest, assertAllowed } from './request-validator.ts';

/** A response as it arrived. The body may hold secrets, and goes no further than the projection. */
export interface HttpResponse {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

/** No complete response arrived: a reset, a timeout, a truncated body, or no connection. */
export class TransportError extends Error {
  override name = 'TransportError';
  /** Whether another attempt could end differently. */
  readonly retryable: boolean;
  /** The message with its code, for the capture's note. */
  readonly note: Message;

  constructor(note: Message, retryable: boolean = true) {
    super(note.text);
    this.note = note;
    this.retryable = retryable;
  }
}

/** Where a request goes, for a vendor's client that opens its own connection. */
export interface RequestRoute {
  url: URL;
  headers: Record<string, string>;
  agent: http.Agent;
}

/** The only access to the network. It sends only validated requests, and follows no redirect. */
export interface HttpTransport {
  send(request: AllowedRequest, credentials: Record<string, string>, signal: AbortSignal): Promise<HttpResponse>;
  resolveRoute(request: AllowedRequest): Promise<RequestRoute>;
  /** Milliseconds without data after which a request times out. */
  stallTimeout: number;
  close(): void;
}

const STALL_TIMEOUT_MS = 60_000;

export function openHttpTransport(endpoint: URL | null, stallTimeout: number = STALL_TIMEOUT_MS): HttpTransport {
  const agents = new Map<string, Promise<http.Agent>>();

  async function resolveRoute(request: AllowedRequest): Promise<RequestRoute> {
    assertAllowed(request);
    const base = endpoint ? endpoint.href.replace(/\/$/, '') : `https://${request.host}`;
    const url = new URL(base + request.path + request.search);
    // Plain http is loopback only, and a proxy would read its credential.
    const proxy = url.protocol === 'https:' ? resolveProxyUrl(url) : '';
    const agent = agents.getOrInsertComputed(proxy, () => createAgent(url, proxy));
    const headers = {
      Host: url.host,
      'User-Agent': `${TOOL.name}/${TOOL.version} (gzip)`,
      'Accept-Encoding': 'gzip',
      ...(request.body !== null && { 'Content-Type': 'application/json' }),
      ...(endpoint && { 'X-Forwarded-Host': request.host }),
      ...request.headers,
    };
    return { url, headers, agent: await agent };
  }

  async function sendRequest(request: AllowedRequest, credentials: Record<string, string>, signal: AbortSignal) {
    const { url, headers, agent } = await resolveRoute(request);
    return new Promise<HttpResponse>((resolve, reject) => {
      const outgoing = (url.protocol === 'https:' ? https : http).request(url, {
        method: request.method,
        agent,
        signal,
      });
      // Set afterwards, because NODE_DEBUG prints the options that a request was made with.
      for (const [name, value] of Object.entries({ ...credentials, ...headers })) outgoing.setHeader(name, value);
      const handleTimeout = (): void => {
        reject(new TransportError(COLLECT_MESSAGES.timedOut({ seconds: stallTimeout / 1000 })));
        outgoing.destroy();
      };
      // A socket's own timeout starts only once it is connected.
      const responseTimer = setTimeout(handleTimeout, stallTimeout);
      outgoing.on('response', (response) => {
        clearTimeout(responseTimer);
        outgoing.setTimeout(stallTimeout, handleTimeout);
        readResponse(response).then(resolve, reject);
      });
      handleProxyRejection(outgoing, reject);
      outgoing.on('error', (error) => {
        clearTimeout(responseTimer);
        reject(toTransportError(error));
      });
      outgoing.end(request.body ?? undefined);
    });
  }

  function closeAgents(): void {
    for (const pending of agents.values()) pending.then((agent) => agent.destroy()).catch(() => {});
  }

  return { send: sendRequest, resolveRoute, stallTimeout, close: closeAgents };
}

export async function createAgent(url: URL, proxy: string): Promise<http.Agent> {
  if (proxy === '') return new (url.protocol === 'https:' ? https : http).Agent({ keepAlive: true });
  if (!URL.canParse(proxy) || !/^https?:/i.test(proxy)) {
    throw new TransportError(COLLECT_MESSAGES.invalidProxyUrl(), false);
  }
  const { HttpsProxyAgent } = await runWithoutDebugLogging(() => import('https-proxy-agent'));
  // NODE_DEBUG prints the agent, so the password moves from its URL into a function.
  const address = new URL(proxy);
  const proxyCredentials =
    address.username || address.password ? querystring.unescape(`${address.username}:${address.password}`) : null;
  Object.assign(address, { username: '', password: '' });
  const getProxyHeaders = (): http.OutgoingHttpHeaders =>
    proxyCredentials === null
      ? {}
      : { 'Proxy-Authorization': `Basic ${Buffer.from(proxyCredentials).toString('base64')}` };
  // Node.js discards a socket that has unread bytes, and a nearby proxy delivers the TLS handshake that early.
  class TunnelAgent extends HttpsProxyAgent<string> {
    override async connect(
      ...parameters: Parameters<InstanceType<typeof HttpsProxyAgent>['connect']>
    ): Promise<Socket> {
      const socket = await super.connect(...parameters);
      if (!(socket instanceof TLSSocket)) return socket;
      const [request] = parameters;
      // Until it has the socket, a request cannot close it.
      const abortPollTimer = setInterval(
        () => request.destroyed && socket.destroy(new TransportError(COLLECT_MESSAGES.aborted())),
        100,
      );
      await once(socket, 'secureConnect').finally(() => clearInterval(abortPollTimer));
      return socket;
    }
  }
  // Left to itself, the agent guesses the protocol from a stack trace.
  return Object.assign(new TunnelAgent(address, { keepAlive: true, headers: getProxyHeaders }), {
    protocol: url.protocol,
  });
}

/** The agent passes on a proxy's refusal as if the provider had said it. A 407 needs no help: only a proxy says that. */
export function handleProxyRejection(outgoing: http.ClientRequest, reject: (error: TransportError) => void): void {
  outgoing.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
    if (statusCode === 200 || statusCode === 407) return;
    const isRetryable = statusCode === 429 || statusCode >= 500;
    reject(new TransportError(COLLECT_MESSAGES.proxyRejected({ status: statusCode }), isRetryable));
  });
}

/** Reads a response as bytes, so that a character split across chunks stays intact and a truncated body is an error. */
export async function readResponse(
  response: http.IncomingMessage,
  maxBytes: number = MAX_TEXT_BYTES,
): Promise<HttpResponse> {
  let size = 0;
  try {
    const chunks: Buffer[] = [];
    for await (const chunk of response as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) throw new RangeError();
      chunks.push(chunk);
    }
    const raw = Buffer.concat(chunks);
    const isGzipped = response.headers['content-encoding'] === 'gzip' && raw.length > 0;
    const body = isGzipped ? await promisify(gunzip)(raw, { maxOutputLength: maxBytes }) : raw;
    return { status: response.statusCode ?? 0, headers: response.headers, body };
  } catch (error) {
    throw size > maxBytes || getErrorCode(error) === 'ERR_BUFFER_TOO_LARGE'
      ? new TransportError(COLLECT_MESSAGES.responseTooLarge({ megabytes: maxBytes / MEGABYTE }), false)
      : new TransportError(COLLECT_MESSAGES.responseTruncated());
  }
}

/** Keeps an error's code and none of its text, which can quote a URL or a header. */
export function toTransportError(error: unknown): TransportError {
  if (error instanceof TransportError) return error;
  const code = getErrorCode(error) ?? 'no error code';
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)) {
    return new TransportError(COLLECT_MESSAGES.untrustedCertificate({ code }), false);
  }
  return new TransportError(COLLECT_MESSAGES.connectionFailed({ code }), code !== 'ENOTFOUND');
}

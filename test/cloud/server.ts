import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface MockRequest {
  method: string;
  /** The vendor's host, from `X-Forwarded-Host`. */
  host: string;
  /** As sent, still escaped. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface MockResponse {
  status?: number;
  headers?: Record<string, string>;
  /** Anything but text or bytes is sent as JSON. */
  body?: unknown;
  /** Breaks the exchange: no answer, a reset, or half of the body followed by a close or by silence. */
  fault?: 'stall' | 'reset' | 'cut' | 'stall_body';
}

/** One vendor's API, or a fault in front of it. Undefined passes the request on. */
export type MockService = (request: MockRequest) => MockResponse | undefined | Promise<MockResponse | undefined>;

export interface MockCloud {
  /** For `--endpoint`. */
  url: string;
  requests: MockRequest[];
  /** The maximum number of concurrent requests. */
  peak: number;
  /** The first that answers wins. Tests may change the list between captures. */
  services: MockService[];
  close(): Promise<void>;
}

/** A loopback server that stands in for every vendor. */
export async function startCloud(services: MockService[], { latency = 0 } = {}): Promise<MockCloud> {
  let inFlightCount = 0;
  const server = createServer(async (incoming, response) => {
    cloud.peak = Math.max(cloud.peak, ++inFlightCount);
    response.on('close', () => inFlightCount--);
    const url = new URL(incoming.url!, 'http://loopback');
    const chunks = await incoming.toArray().catch(() => []);
    const request = {
      method: incoming.method!,
      host: String(incoming.headers['x-forwarded-host']),
      path: url.pathname,
      query: url.searchParams,
      headers: incoming.headers,
      body: Buffer.concat(chunks).toString(),
    };
    cloud.requests.push(request);
    if (latency > 0) await sleep(latency);
    sendResponse(response, await dispatchMockRequest(cloud.services, request));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));

  const cloud: MockCloud = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    peak: 0,
    services,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
  return cloud;
}

export async function dispatchMockRequest(services: MockService[], request: MockRequest): Promise<MockResponse> {
  for (const service of services) {
    const response = await service(request);
    if (response) return response;
  }
  return { status: 404, body: { error: { message: 'No service on this loopback cloud has that path' } } };
}

function sendResponse(response: ServerResponse, { status = 200, headers, body = {}, fault }: MockResponse): void {
  if (fault === 'stall') return;
  if (fault === 'reset') return void response.socket?.resetAndDestroy();
  const bytes = Buffer.from(typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body));
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': bytes.length, ...headers });
  if (!fault) return void response.end(bytes);
  response.write(bytes.subarray(0, bytes.length >> 1), () => fault === 'cut' && response.destroy());
}

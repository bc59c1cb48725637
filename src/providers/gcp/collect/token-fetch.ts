import http from 'node:http';
import https from 'node:https';
import { isLoopback } from '../../../collect/endpoint.ts';
import {
  createAgent,
  type HttpResponse,
  handleProxyRejection,
  readResponse,
  TransportError,
  toTransportError,
} from '../../../collect/http-transport.ts';
import { COLLECT_MESSAGES } from '../../../collect/messages.ts';
import { resolveProxyUrl } from '../../../collect/proxy.ts';

export interface TokenRequest {
  method?: string;
  headers?: RequestInit['headers'];
  body?: RequestInit['body'];
}

/** Given an agent, Google's transport leaves the proxy variables alone, which it reads by rules of its own. */
export const UNUSED_AGENT = http.globalAgent;

/**
 * One exchange in getting a token, which stands outside the allowlist. Unlike the auth library's own transport it
 * follows no redirect, has a timeout, and shows NODE_DEBUG no header.
 */
export async function sendTokenRequest(url: URL, request: TokenRequest, stallTimeout: number, signal: AbortSignal) {
  // Plain http is for a source of tokens on this machine or its metadata server, and a proxy would read the token.
  const agent = await createAgent(url, url.protocol === 'https:' && !isLoopback(url) ? resolveProxyUrl(url) : '');
  return new Promise<HttpResponse>((resolve, reject) => {
    const outgoing = (url.protocol === 'https:' ? https : http).request(url, {
      method: request.method,
      agent,
      signal,
    });
    for (const [name, value] of new Headers(request.headers)) outgoing.setHeader(name, value);
    const timer = setTimeout(() => {
      reject(new TransportError(COLLECT_MESSAGES.timedOut({ seconds: stallTimeout / 1000 })));
      outgoing.destroy();
    }, stallTimeout);
    outgoing.on('close', () => clearTimeout(timer));
    outgoing.on('response', (response) => readResponse(response).then(resolve, reject));
    handleProxyRejection(outgoing, reject);
    outgoing.on('error', (error) => {
      clearTimeout(timer);
      reject(toTransportError(error));
    });
    outgoing.end(request.body ? String(request.body) : undefined);
  }).finally(() => agent.destroy());
}

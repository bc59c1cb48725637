import type http from 'node:http';
import { createRequire } from 'node:module';
import { runWithoutDebugLogging } from '../../../collect/debug-logging.ts';
import {
  type HttpResponse,
  type HttpTransport,
  handleProxyRejection,
  readResponse,
  TransportError,
  toTransportError,
} from '../../../collect/http-transport.ts';
import { COLLECT_MESSAGES } from '../../../collect/messages.ts';
import type { AllowedRequest } from '../../../collect/request-validator.ts';

/** heroku-client has no types. These are the parts of its `Request` that are used, in the version that is pinned. */
interface VendorRequest {
  agent: Connector;
  secure: boolean;
  isRetryAllowed(): boolean;
  logRequest(outgoing: http.ClientRequest): void;
  request(): Promise<unknown>;
}

/** What Node.js asks of an agent. Its types leave `addRequest` out. */
interface Connector {
  protocol: string;
  keepAlive: boolean;
  addRequest(outgoing: http.ClientRequest, options: http.RequestOptions): void;
}

interface VendorOptions {
  host: string;
  path: string;
  method: string;
  partial: true;
  rejectUnauthorized: true;
  middleware(response: http.IncomingMessage): void;
}

/** Its constructor throws when these name what does not exist, and would send the token to a proxy of its own. */
const VENDOR_VARIABLES = ['SSL_CERT_FILE', 'SSL_CERT_DIR', 'HEROKU_HTTP_PROXY_HOST'];

const requireModule = createRequire(import.meta.url);

function createVendorRequest(options: VendorOptions): Promise<VendorRequest> {
  return runWithoutDebugLogging(() => {
    const Request: new (options: VendorOptions) => VendorRequest = requireModule('heroku-client/lib/request.js');
    return new Request(options);
  }, VENDOR_VARIABLES);
}

/**
 * The library's options name no protocol. A proxy agent then guesses it from the call stack, files each tunnel under
 * a name that it never looks up, and so opens a new one for every request and leaves them all open.
 */
function createProtocolConnector(protocol: string, agent: http.Agent): Connector {
  const delegateAgent = agent as http.Agent & Pick<Connector, 'addRequest'>;
  return {
    protocol,
    keepAlive: true,
    addRequest: (outgoing, options) => delegateAgent.addRequest(outgoing, { ...options, protocol }),
  };
}

/**
 * One exchange through heroku-client, with its paging, retries, body reading and logging taken out: it resends after
 * a timeout, never settles on a truncated body, corrupts characters split across chunks, and logs config var values.
 */
export async function sendHerokuRequest(
  transport: HttpTransport,
  request: AllowedRequest,
  token: string,
  signal: AbortSignal,
): Promise<HttpResponse> {
  const { url, headers, agent } = await transport.resolveRoute(request);
  let onResponse: VendorOptions['middleware'] = () => {};
  const vendorRequest = await createVendorRequest({
    host: url.origin,
    path: url.pathname + url.search,
    method: request.method,
    partial: true,
    rejectUnauthorized: true,
    // The continuation is never called, so the library does not see the body.
    middleware: (response) => onResponse(response),
  });
  vendorRequest.agent = createProtocolConnector(url.protocol, agent);
  vendorRequest.secure = url.protocol === 'https:';
  vendorRequest.isRetryAllowed = () => false;

  return new Promise<HttpResponse>((resolve, reject) => {
    if (signal.aborted) return reject(new TransportError(COLLECT_MESSAGES.interrupted(), false));
    // The only hook that gets the request before it leaves. NODE_DEBUG prints options, so the token is set here.
    vendorRequest.logRequest = (outgoing) => {
      for (const name of ['Range', 'Content-type']) outgoing.removeHeader(name);
      for (const [name, value] of Object.entries(headers)) outgoing.setHeader(name, value);
      outgoing.setHeader('Authorization', `Bearer ${token}`);

      const abortRequest = (error: TransportError): void => {
        reject(error);
        outgoing.destroy();
      };
      const handleTimeout = (): void =>
        abortRequest(new TransportError(COLLECT_MESSAGES.timedOut({ seconds: transport.stallTimeout / 1000 })));
      const handleAbort = (): void => abortRequest(new TransportError(COLLECT_MESSAGES.interrupted(), false));
      // A socket's own timeout starts only once it is connected.
      const responseTimer = setTimeout(handleTimeout, transport.stallTimeout);
      signal.addEventListener('abort', handleAbort);
      handleProxyRejection(outgoing, reject);
      outgoing.on('close', () => {
        clearTimeout(responseTimer);
        signal.removeEventListener('abort', handleAbort);
      });
      onResponse = (response) => {
        clearTimeout(responseTimer);
        outgoing.setTimeout(transport.stallTimeout, handleTimeout);
        readResponse(response).then(resolve, reject);
      };
    };
    vendorRequest.request().catch((error: unknown) => reject(toTransportError(error)));
  });
}

import http from 'node:http';
import https from 'node:https';
import { StocktakeError, UsageError } from '../model/diagnostic.ts';
import type { ProbedShape } from '../model/evidence-api.ts';
import type { Json, JsonObject } from '../model/json.ts';
import { TOOL } from '../model/package.ts';
import { compareText, isObject, sortUniqueStrings } from '../model/values.ts';
import { hasSecretKeyword } from '../secrets/patterns.ts';
import { maskSuspectWords } from '../secrets/words.ts';
import { decodeText } from '../text/decode.ts';
import { MEGABYTE } from '../text/read.ts';
import type { Prompter } from './collector.ts';
import { isLoopback } from './endpoint.ts';
import { createAgent, type HttpResponse, readResponse, TransportError, toTransportError } from './http-transport.ts';
import { COLLECT_MESSAGES } from './messages.ts';
import { resolveProxyUrl } from './proxy.ts';

export interface ProbeOptions {
  /** Agreed in advance. Otherwise the prompter asks, and without one nothing is sent. */
  consent?: boolean;
  prompter?: Prompter | null;
  /** Milliseconds for the whole exchange. */
  timeout?: number;
}

const MAX_RESPONSE_BYTES = 10 * MEGABYTE;
const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_SHAPE_DEPTH = 12;
const MAX_PROPERTIES = 300;

/** GET promises nothing, and a path like these says that it acts. */
const MUTATING_PATH_PATTERN =
  /\/(?:log[_-]?out|sign[_-]?out|delete|destroy|remove|purge|reset|revoke|unsubscribe|cancel|shutdown|restart)(?:\/|$)/i;
const METADATA_HOST_PATTERN =
  /^(?:169\.254\.\d+\.\d+|\[(?:fd00:ec2::254|::ffff:a9fe:\w+)\]|metadata(?:\.google\.internal|\.goog)?\.?)$/;

export function parseProbeUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError('That is no http or https URL. Give one such as https://api.example.com/v1/users');
  const hasSecretParameter = [...url.searchParams.keys()].some(
    (key) => /^sig$/i.test(key) || hasSecretKeyword(key.replace(/author(?!i[sz])|keyword|page_?token/gi, '')),
  );
  if (url.username || url.password || hasSecretParameter)
    throw new UsageError('The URL seems to hold a credential, and a probe carries none. Take it out.');
  if (MUTATING_PATH_PATTERN.test(url.pathname))
    throw new UsageError('The path names an action, and a probe must change nothing. Give a URL that only reads.');
  if (METADATA_HOST_PATTERN.test(url.hostname))
    throw new UsageError("That is a machine's metadata server, which hands out credentials and is never probed.");
  url.hash = '';
  return url;
}

/** Without the query's values, or a step of the path that looks like a key. */
export function formatRedactedUrl(url: URL): string {
  const query = sortUniqueStrings(url.searchParams.keys()).map((key) => `${encodeURIComponent(key)}=`);
  return (
    url.origin +
    url.pathname.split('/').map(maskSuspectWords).join('/') +
    (query.length > 0 ? `?${query.join('&')}` : '')
  );
}

export function formatProbeConsentScreen(url: URL): string {
  return [
    'Probe: nothing is sent until you agree',
    `  Request     one GET of ${formatRedactedUrl(url)}`,
    '  Credential  none, and no cookie; a redirect is not followed',
    "  Kept        the status, and the names and types of the response's fields",
    '  Never kept  any value, header or body',
    '  Note        some servers act on a GET. If this is production, be sure that you may call it',
  ].join('\n');
}

/** Makes one GET of a URL that the user gave, with consent, and returns the shape of the response and nothing else of it. */
export async function probeUrl(
  text: string,
  { consent = false, prompter = null, timeout = DEFAULT_TIMEOUT_MS }: ProbeOptions = {},
): Promise<ProbedShape> {
  const url = parseProbeUrl(text);
  if (!consent) {
    if (!prompter)
      throw new UsageError(
        `${formatProbeConsentScreen(url)}\nNothing was sent. To agree without a terminal, add --consent.`,
      );
    prompter.show(formatProbeConsentScreen(url));
    if (!(await prompter.confirm(`Send it to ${url.host}?`))) throw new UsageError('Nothing was sent.');
  }
  const { status, headers, body } = await sendGetRequest(url, timeout);
  const type = /^[\w.+-]{1,40}\/[\w.+-]{1,60}/.exec(headers['content-type'] ?? '')?.[0] ?? null;
  const result = { url: formatRedactedUrl(url), status, content_type: type, shape: null, trust: 'low' } as const;
  if (status >= 300 && status < 400) return { ...result, problem: 'it redirects, which is not followed' };
  if (status < 200 || status >= 400)
    return {
      ...result,
      problem: `it answered ${status}${status === 401 || status === 403 ? ', and a probe carries no credential' : ''}`,
    };
  try {
    return { ...result, shape: inferShape([JSON.parse(decodeText(body)) as Json], 0), problem: null };
  } catch (error) {
    if (error instanceof SyntaxError) return { ...result, problem: 'the response is not JSON' };
    throw error;
  }
}

async function sendGetRequest(url: URL, timeout: number): Promise<HttpResponse> {
  const signal = AbortSignal.timeout(timeout);
  let agent: http.Agent | undefined;
  try {
    agent = await createAgent(url, isLoopback(url) ? '' : resolveProxyUrl(url));
    const headers = {
      Accept: 'application/json, */*;q=0.1',
      'Accept-Encoding': 'gzip',
      'User-Agent': `${TOOL.name}/${TOOL.version}`,
    };
    return await new Promise<HttpResponse>((resolve, reject) => {
      (url.protocol === 'https:' ? https : http)
        .get(url, { agent, signal, headers }, (response) =>
          readResponse(response, MAX_RESPONSE_BYTES).then(resolve, reject),
        )
        // The agent passes on a proxy's refusal as if the server had said it.
        .on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
          if (statusCode !== 200)
            reject(new TransportError(COLLECT_MESSAGES.proxyRejected({ status: statusCode }), false));
        })
        .on('error', reject);
    });
  } catch (error) {
    const problem = signal.aborted
      ? `no complete response arrived in ${timeout / 1000} s`
      : toTransportError(error).message;
    throw new StocktakeError(`The probe of ${url.host} failed: ${problem}.`);
  } finally {
    agent?.destroy();
  }
}

function getJsonType(value: Json): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** One schema for all of `values`, which are the items of a list or what one field held in each of them. */
function inferShape(values: Json[], depth: number): JsonObject {
  const types = sortUniqueStrings(values.map(getJsonType));
  const shape: JsonObject = types.length === 0 ? {} : { type: types.length === 1 ? types.join() : types };
  if (depth >= MAX_SHAPE_DEPTH) return shape;
  if (types.includes('array'))
    shape.items = inferShape(
      values.flatMap((value) => (Array.isArray(value) ? value : [])),
      depth + 1,
    );
  if (!types.includes('object')) return shape;

  const fields = Map.groupBy(values.filter(isObject).flatMap(Object.entries<Json>), ([name]) => name);
  const getFieldValues = (names: string[]): Json[] =>
    names.flatMap((name) => fields.get(name)?.map(([, value]) => value) ?? []);
  const names = [...fields.keys()].sort(compareText);
  // A map's keys are data too: ids, addresses, tokens. One that is no plain word shows that the others may be as well.
  const isMap =
    names.length > MAX_PROPERTIES ||
    names.some(
      (name) =>
        !/^[$@_#]{0,2}[A-Za-z][A-Za-z_:-]*(?:\d{1,3}[A-Za-z_]*)?$/.test(name) || maskSuspectWords(name) !== name,
    );
  if (isMap) shape.additionalProperties = inferShape(getFieldValues(names), depth + 1);
  else
    shape.properties = Object.fromEntries(names.map((name) => [name, inferShape(getFieldValues([name]), depth + 1)]));
  return shape;
}

import { AssetServiceClient } from '@google-cloud/asset';
import { CloudBillingClient } from '@google-cloud/billing';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { loadAllowlist } from '../../../../src/allowlist/calls.ts';
import { type HttpResponse, TransportError } from '../../../../src/collect/http-transport.ts';
import { COLLECT_MESSAGES } from '../../../../src/collect/messages.ts';
import { type AllowedRequest, assertAllowed, buildRequest } from '../../../../src/collect/request-validator.ts';
import { openGoogleClients } from '../../../../src/providers/gcp/collect/clients.ts';
import { readCapturePages } from '../../../../src/run/captures.ts';
import { captureGcp, startMockGoogle, stubMatchingRequests, VM_ASSET_TYPE } from './support.ts';

const allowlist = loadAllowlist('gcp');
const { signal } = new AbortController();
const SCOPE = { collection: 'folders', id: '2' };
const COUNT_REQUEST = buildRequest(allowlist, 'asset.count', { path: SCOPE, query: { pageToken: 'a+b/c&d==' } });
const BILLING_REQUEST = buildRequest(allowlist, 'project.billing', { path: { project: 'example.com:shop' } });

const createResponse = (body: unknown, status = 200): HttpResponse => ({
  status,
  headers: {},
  body: Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)),
});

async function sendWithClients(request: AllowedRequest, response: HttpResponse) {
  const sendHttpRequest = vi.fn(async (sentRequest: AllowedRequest) => {
    assertAllowed(sentRequest);
    return response;
  });
  const result = await openGoogleClients(sendHttpRequest).send(request, signal);
  return { result, sentRequests: sendHttpRequest.mock.calls.map(([sentRequest]) => sentRequest) };
}

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

describe("Google's clients", () => {
  it('read billing info in one validated request, whatever universe the environment names', async () => {
    vi.stubEnv('GOOGLE_CLOUD_UNIVERSE_DOMAIN', 'example.com');
    const method = vi.spyOn(CloudBillingClient.prototype, 'getProjectBillingInfo');
    const billingInfo = { billingAccountName: 'billingAccounts/0-0-0', billingEnabled: true };
    const { result, sentRequests } = await sendWithClients(
      BILLING_REQUEST,
      createResponse({ ...billingInfo, added: 1 }),
    );
    expect(method).toHaveBeenCalledOnce();
    expect(sentRequests).toEqual([BILLING_REQUEST]);
    expect(JSON.parse(result.body.toString())).toEqual(billingInfo);
  });

  it('search one page, and leave paging to the session', async () => {
    const method = vi.spyOn(AssetServiceClient.prototype, 'searchAllResources');
    const page = { results: [{ assetType: VM_ASSET_TYPE, project: 'projects/111' }], nextPageToken: 'more' };
    const { result, sentRequests } = await sendWithClients(COUNT_REQUEST, createResponse(page));
    expect(method).toHaveBeenCalledOnce();
    expect(sentRequests).toEqual([COUNT_REQUEST]);
    expect(JSON.parse(result.body.toString())).toMatchObject(page);
  });

  it.each(['asset.list', 'asset.policies', 'asset.projects', 'asset.search'])('do not decode %s', async (call) => {
    const response = createResponse({ results: [{ versionedResources: [{ assetExceptions: [{}] }] }] });
    expect((await sendWithClients(buildRequest(allowlist, call, { path: SCOPE }), response)).result).toBe(response);
  });

  it.each([
    ['a 503', createResponse({ error: { code: 503, status: 'UNAVAILABLE' } }, 503)],
    ['a redirect', createResponse('', 307)],
    ['an error with status 200', createResponse({ error: { code: 403 } })],
    ['truncated JSON', createResponse('{"results": [')],
    ['an array', createResponse([])],
  ])('return %s unchanged, without a retry', async (_, response) => {
    const { result, sentRequests } = await sendWithClients(COUNT_REQUEST, response);
    expect(result).toBe(response);
    expect(sentRequests).toHaveLength(1);
  });

  it('reject with the error of the transport', async () => {
    const error = new TransportError(COLLECT_MESSAGES.responseTruncated());
    await expect(openGoogleClients(() => Promise.reject(error)).send(BILLING_REQUEST, signal)).rejects.toBe(error);
  });

  it('give each of several concurrent calls its own response', async () => {
    const clients = openGoogleClients(async ({ params }) => createResponse({ projectId: params.path?.project }));
    const projects = ['first', 'second', 'third'];
    const responses = await Promise.all(
      projects.map((project) =>
        clients.send(buildRequest(allowlist, 'project.billing', { path: { project } }), signal),
      ),
    );
    expect(responses.map(({ body }) => JSON.parse(body.toString()).projectId)).toEqual(projects);
  });

  it('store no default for a field that the response omits', async () => {
    const page = { results: [{ assetType: VM_ASSET_TYPE }] };
    const cloud = await startMockGoogle(
      { projects: [{ id: 'shop', number: '111' }] },
      stubMatchingRequests('readMask=assetType', { body: page }),
    );
    const { run, captures } = await captureGcp(cloud);
    expect([...readCapturePages(run, captures.find(({ call }) => call === 'asset.count')!)]).toEqual([page]);
  });

  it('record a response that they cannot decode as malformed, without its text', async () => {
    const cloud = await startMockGoogle(
      { projects: [{ id: 'shop', number: '111' }] },
      stubMatchingRequests('/billingInfo', { body: { billingEnabled: 'CANARY' } }),
    );
    const { captures } = await captureGcp(cloud);
    expect(captures.find(({ call }) => call === 'project.billing')).toMatchObject({
      status: 'failed',
      reason: 'malformed',
    });
    expect(JSON.stringify(captures)).not.toContain('CANARY');
  });
});

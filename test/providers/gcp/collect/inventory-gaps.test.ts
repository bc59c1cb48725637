import { describe, expect, it } from 'vitest';
import {
  buildGoogleError,
  buildPermissionDeniedError,
  buildRateLimitError,
  buildServiceDisabledError,
} from '../../../cloud/gcp.ts';
import { createFakeClock } from '../../../support/capture.ts';
import { getExpectedNames, isAlwaysDeclared, isNeverDeclared, RESOURCES_BY_METHOD } from './inventory-fixtures.ts';
import {
  ASSET_API,
  BUCKET_ASSET_TYPE,
  buildShopProject,
  captureGcp,
  getSortedNames,
  RUN_ASSET_TYPE,
  SQL_ASSET_TYPE,
  startMockGoogle,
  stubMatchingRequests,
  VM_ASSET_TYPE,
} from './support.ts';

describe('a gap is never a fact', () => {
  it.each(Object.keys(RESOURCES_BY_METHOD))(
    'names the SQL API when it is off, and proves no instance missing (%s)',
    async (method) => {
      const { live } = await captureGcp(
        await startMockGoogle(
          RESOURCES_BY_METHOD[method](),
          stubMatchingRequests(
            'sqladmin.googleapis.com/v1',
            buildServiceDisabledError('sqladmin.googleapis.com', '111'),
          ),
        ),
      );
      expect(live.getCoverage(SQL_ASSET_TYPE, 'shop', 'us-central1')).toMatchObject({
        status: 'gap',
        reason: 'disabled',
      });
      expect(live.getCoverage(VM_ASSET_TYPE, 'shop', null).status).toBe('complete');
      expect(live.listGaps((type) => type === SQL_ASSET_TYPE)).toContainEqual(
        expect.objectContaining({
          scope: 'shop',
          reason: 'disabled',
          detail: expect.stringMatching(
            /sql.instances.*: HTTP 403: sqladmin.googleapis.com is not enabled in project shop$/,
          ),
          advice: 'An owner can enable it with: gcloud services enable sqladmin.googleapis.com --project shop',
          closable: true,
        }),
      );
      expect(live.listGaps(isNeverDeclared).filter(({ closable }) => closable)).toEqual([]);
    },
  );

  it('does not count an API that the project does not use against a capture', async () => {
    const disabled = ['cloudscheduler', 'container', 'cloudbilling'].map((api) => `${api}.googleapis.com`);
    const { live, source } = await captureGcp(
      await startMockGoogle({ projects: [buildShopProject('shop', '111', { disabled, assets: [] })] }),
    );
    expect(source.status).toBe('complete');
    expect(live.listGaps(isNeverDeclared)).toEqual([]);
    expect(live.getCoverage('cloudscheduler.googleapis.com/Job', 'shop', 'us-central1').status).toBe('gap');
  });

  it('checks once in a project whether an API is on, and makes that one gap', async () => {
    const cloud = await startMockGoogle({
      projects: [buildShopProject('shop', '111', { disabled: [ASSET_API, 'compute.googleapis.com'] })],
    });
    const { live } = await captureGcp(cloud);
    expect(cloud.requests.filter(({ host }) => host.startsWith('compute.'))).toHaveLength(1);
    expect(live.getCoverage('compute.googleapis.com/Firewall', 'shop', null)).toMatchObject({
      status: 'gap',
      reason: 'disabled',
    });
    expect(live.listGaps(isNeverDeclared).filter(({ detail }) => detail.includes('compute.'))).toHaveLength(1);
  });

  it('tracks each region when one answers and another is denied', async () => {
    const { live } = await captureGcp(
      await startMockGoogle(
        RESOURCES_BY_METHOD.asset_list(),
        stubMatchingRequests('/us-central1/jobs', buildPermissionDeniedError()),
      ),
    );
    const getJobCoverageStatus = (location) =>
      live.getCoverage('cloudscheduler.googleapis.com/Job', 'shop', location).status;
    expect([
      getJobCoverageStatus('europe-west1'),
      getJobCoverageStatus('us-central1'),
      getJobCoverageStatus(null),
    ]).toEqual(['complete', 'gap', 'gap']);
  });

  it.each([
    ['namespaces/shop/services', RUN_ASSET_TYPE, { unreachable: ['us-east1'] }, 'complete'],
    [
      '/v1/projects/shop/instances?',
      SQL_ASSET_TYPE,
      { warnings: [{ code: 'REGION_UNREACHABLE', region: 'us-east1' }] },
      'complete',
    ],
    ['aggregated/instances?', VM_ASSET_TYPE, { unreachables: ['zones/us-east1-b'] }, 'complete'],
    [
      'aggregated/instances?',
      VM_ASSET_TYPE,
      { items: { 'zones/us-east1-b': { warning: { code: 'UNREACHABLE' } } } },
      'complete',
    ],
    [
      '/-/functions',
      'cloudfunctions.googleapis.com/Function',
      { unreachable: ['projects/shop/locations/us-east1'] },
      'complete',
    ],
    ['storage/v1/b?', BUCKET_ASSET_TYPE, { unreachable: ['projects/_/buckets/logs'] }, 'gap'],
    ['global/networks?', 'compute.googleapis.com/Network', { warning: { code: 'PARTIAL_SUCCESS' } }, 'gap'],
    ['/clusters?', 'container.googleapis.com/Cluster', { nextPageToken: 'more' }, 'gap'],
    ['/topics?', 'pubsub.googleapis.com/Topic', { topics: [{ labels: {} }] }, 'gap'],
    ['/topics?', 'pubsub.googleapis.com/Topic', { nextPageToken: 'same' }, 'gap'],
  ])('sees that a 200 from %s is incomplete (%s, %j)', async (path, type, body, elsewhere) => {
    const { live } = await captureGcp(
      await startMockGoogle(RESOURCES_BY_METHOD.per_service(), stubMatchingRequests(path, { body })),
    );
    expect(live.getCoverage(type, 'shop', 'us-east1').status).toBe('gap');
    expect(live.getCoverage(type, 'shop', 'us-east10').status).toBe(elsewhere);
    expect(live.listGaps(isNeverDeclared)).toContainEqual(expect.objectContaining({ kind: type, closable: true }));
  });

  it("takes Redis's stand-in for a region that did not answer for a gap, and not for an instance", async () => {
    const body = { instances: [{ name: 'projects/shop/locations/us-east1/instances/-' }] };
    const { live } = await captureGcp(
      await startMockGoogle(
        RESOURCES_BY_METHOD.per_service(),
        stubMatchingRequests('/locations/-/instances', { body }),
      ),
    );
    expect(live.getCoverage('redis.googleapis.com/Instance', 'shop', 'us-east1').status).toBe('gap');
    expect(live.assets.filter(({ name }) => name.endsWith('/-'))).toEqual([]);
  });

  it('advises on an exhausted quota, and blames no permission', async () => {
    const refusal = { status: 403, body: { error: { code: 403, errors: [{ reason: 'quotaExceeded' }] } } };
    const { live } = await captureGcp(
      await startMockGoogle(RESOURCES_BY_METHOD.per_service(), stubMatchingRequests('/topics?', refusal)),
    );
    expect(live.listGaps(isNeverDeclared)).toContainEqual(
      expect.objectContaining({ reason: 'rejected', advice: expect.stringContaining('--quota-project') }),
    );
  });

  it('proves no database missing while their instances could not be listed', async () => {
    const { live } = await captureGcp(
      await startMockGoogle(
        RESOURCES_BY_METHOD.per_service(),
        stubMatchingRequests('/v1/projects/shop/instances?', buildPermissionDeniedError()),
      ),
    );
    expect(live.getCoverage('sqladmin.googleapis.com/Database', 'shop', null)).toMatchObject({
      status: 'gap',
      reason: 'denied',
    });
  });

  it('marks a resource whose settings were not read', async () => {
    const faults = [
      stubMatchingRequests('/datasets/sales', buildPermissionDeniedError()),
      stubMatchingRequests('aggregated/instances?', buildPermissionDeniedError()),
    ];
    const { live } = await captureGcp(
      await startMockGoogle({ ...RESOURCES_BY_METHOD.asset_search(), bareSearch: true }, ...faults),
    );
    const summaries = live.assets.filter(({ summary }) => summary);
    expect(summaries.map(({ assetType }) => assetType).sort()).toEqual([
      'bigquery.googleapis.com/Dataset',
      VM_ASSET_TYPE,
    ]);
    expect(
      summaries.some(
        ({ isPathCaptured }) => isPathCaptured('machineType') || isPathCaptured('defaultTableExpirationMs'),
      ),
    ).toBe(false);
    expect(live.listGaps(isNeverDeclared).map(({ detail }) => detail.split(':')[0])).toEqual(
      expect.arrayContaining(['bigquery.dataset', 'compute.instances']),
    );
  });

  it('names the project that the call is charged to, and does not blame the one that is scanned', async () => {
    const projects = [buildShopProject(), { id: 'tools', number: '999', disabled: [ASSET_API] }];
    const { live } = await captureGcp(await startMockGoogle({ projects, consumer: 'tools' }));
    const gap = live.listGaps(isNeverDeclared).find(({ detail }) => detail.startsWith('asset.list'))!;
    expect(gap.advice).toContain('gcloud services enable cloudasset.googleapis.com --project 999');
    expect(gap.detail + gap.advice).not.toMatch(/shop|111/);
  });

  it('advises a quota project for a user login, and sends the one that is given', async () => {
    const cloud = await startMockGoogle({ projects: [buildShopProject()], userLogin: true });
    const advice = (await captureGcp(cloud)).live
      .listGaps(isNeverDeclared)
      .map((gap) => gap.advice)
      .join();
    expect(advice).toContain('--quota-project');
    expect(advice).not.toContain('764086051850');
    expect((await captureGcp(cloud, { quotaProject: 'shop' })).source.method).toBe('asset_list');
  });

  it('reads the services without the quota project when their APIs are off in it', async () => {
    const tools = { id: 'tools', number: '999', disabled: ['sqladmin.googleapis.com'] };
    const cloud = await startMockGoogle({ projects: [buildShopProject(), tools], userLogin: true });
    const { live, source } = await captureGcp(cloud, { quotaProject: 'tools' });
    expect(source.method).toBe('asset_list');
    expect(getSortedNames(live.assets)).toEqual(getExpectedNames());
    expect(live.getCoverage('sqladmin.googleapis.com/User', 'shop', null).status).toBe('complete');
    const without = cloud.requests.filter(({ headers }) => !headers['x-goog-user-project']);
    expect(new Set(without.map(({ host }) => host))).toEqual(new Set(['sqladmin.googleapis.com']));
  });

  it('asks the asset API and the services again without a quota project that is refused', async () => {
    const { live, source } = await captureGcp(await startMockGoogle({ projects: [buildShopProject()] }), {
      quotaProject: 'locked',
    });
    expect(source.method).toBe('asset_list');
    expect(getSortedNames(live.assets)).toEqual(getExpectedNames());
    expect(live.listGaps(isAlwaysDeclared)).toEqual([]);
  });

  it('keeps the advice on the quota project when a service needs one', async () => {
    const refusal = stubMatchingRequests('sqladmin.googleapis.com/v1', ({ headers }) =>
      buildServiceDisabledError('sqladmin.googleapis.com', headers['x-goog-user-project'] ? '999' : '764086051850'),
    );
    const cloud = await startMockGoogle({ projects: [buildShopProject(), { id: 'tools', number: '999' }] }, refusal);
    const { live } = await captureGcp(cloud, { quotaProject: 'tools' });
    expect(live.listGaps(isAlwaysDeclared).map(({ advice }) => advice)).toContainEqual(
      expect.stringContaining('enable sqladmin.googleapis.com --project 999'),
    );
  });

  it('keeps every address under the 8 KB that common proxies accept', async () => {
    const cloud = await startMockGoogle({ projects: [buildShopProject()], access: 'viewer' });
    await captureGcp(cloud);
    expect(Math.max(...cloud.requests.map(({ path, query }) => `${path}?${query}`.length))).toBeLessThan(8192 - 2000);
  });

  it('makes a project that answers nothing one to be closed', async () => {
    const { live } = await captureGcp(
      await startMockGoogle({ projects: [buildShopProject(), buildShopProject('vault', '222', { denied: true })] }),
      {
        projects: ['shop', 'vault'],
      },
    );
    expect(live.getCoverage(VM_ASSET_TYPE, 'vault', null)).toMatchObject({ status: 'gap', reason: 'denied' });
    expect(live.getPolicyCoverage(BUCKET_ASSET_TYPE, 'vault').status).toBe('gap');
    expect(live.listGaps(isNeverDeclared).map(({ scope, closable }) => [scope, closable])).toEqual([['vault', true]]);
  });

  it('backs off from two 429s, and turns endless ones into a gap', async () => {
    let refusals = 2;
    const clock = createFakeClock();
    const twice = await captureGcp(
      await startMockGoogle(
        RESOURCES_BY_METHOD.asset_list(),
        stubMatchingRequests('contentType=RESOURCE', () => (refusals-- > 0 ? buildRateLimitError() : undefined)),
      ),
      { clock },
    );
    expect([twice.source.status, clock.waits]).toEqual(['complete', [1000, 2000]]);
    const { live } = await captureGcp(
      await startMockGoogle(
        RESOURCES_BY_METHOD.asset_list(),
        stubMatchingRequests(`${ASSET_API}/v1`, buildRateLimitError()),
      ),
    );
    expect(live.listGaps(isNeverDeclared)).toContainEqual(
      expect.objectContaining({ reason: 'rate_limited', closable: true }),
    );
  });

  it("retries Compute Engine's 403 for a rate limit", async () => {
    let refusals = 1;
    const limited = { status: 403, body: { error: { code: 403, errors: [{ reason: 'rateLimitExceeded' }] } } };
    const { live } = await captureGcp(
      await startMockGoogle(
        RESOURCES_BY_METHOD.per_service(),
        stubMatchingRequests('aggregated/instances?', () => (refusals-- > 0 ? limited : undefined)),
      ),
    );
    expect(live.getCoverage(VM_ASSET_TYPE, 'shop', null).status).toBe('complete');
  });

  it('stops on a 401 with one gap, and resumes without repeating finished calls', async () => {
    const cloud = await startMockGoogle(
      RESOURCES_BY_METHOD.asset_list(),
      stubMatchingRequests('/rrsets', buildGoogleError(401, 'Expired')),
    );
    const first = await captureGcp(cloud);
    expect(first.source.status).toBe('interrupted');
    expect(first.live.getCoverage('dns.googleapis.com/ResourceRecordSet', 'shop', null).status).toBe('gap');
    cloud.services.shift();
    cloud.requests.length = 0;
    const { live } = await captureGcp(cloud, { run: first.run });
    expect(cloud.requests.filter(({ query }) => query.get('contentType') === 'RESOURCE')).toEqual([]);
    expect([getSortedNames(live.assets), live.listGaps(isAlwaysDeclared)]).toEqual([getExpectedNames(), []]);
  });
});

import { describe, expect, it } from 'vitest';
import type { Prompter } from '../../../../src/collect/collector.ts';
import {
  buildGoogleError,
  buildMockAsset,
  buildPermissionDeniedError,
  type MockResources,
} from '../../../cloud/gcp.ts';
import {
  getExpectedNames,
  isAlwaysDeclared,
  isNeverDeclared,
  PROJECT_NAME,
  RESOURCES_BY_METHOD,
} from './inventory-fixtures.ts';
import {
  ASSET_API,
  BUCKET_ASSET_TYPE,
  buildShopProject,
  captureGcp,
  getSortedNames,
  SQL_ASSET_TYPE,
  startMockGoogle,
  stubMatchingRequests,
  VM_ASSET_TYPE,
} from './support.ts';

describe.each(Object.keys(RESOURCES_BY_METHOD))('by %s', (method) => {
  it('finds every resource and policy under one canonical name, a page at a time', async () => {
    const { live, source } = await captureGcp(await startMockGoogle({ ...RESOURCES_BY_METHOD[method](), pageSize: 1 }));
    expect(source.method).toBe(method);
    expect(live.capture?.method).toBe(method);
    expect(getSortedNames(live.assets)).toEqual(getExpectedNames());
    expect(live.assets.filter(({ summary }) => summary)).toEqual([]);
    expect(getSortedNames(live.policies.filter(({ policy }) => policy.bindings))).toEqual(
      [PROJECT_NAME, ...getSortedNames(buildShopProject().assets!.filter(({ policy }) => policy))].sort(),
    );
    for (const { assetType, name } of buildShopProject().assets!) {
      const liveAsset = live.assets.find((each) => each.name === name)!;
      expect(liveAsset.assetType).toBe(assetType);
      expect(live.getCoverage(assetType, '111', liveAsset.location).status, assetType).toBe('complete');
    }
    expect(live.projects).toEqual([
      { id: 'shop', number: '111', state: 'ACTIVE', billingAccount: '0A0A0A-1B1B1B-2C2C2C' },
    ]);
    expect(live.getCoverage(VM_ASSET_TYPE, 'other', null)).toEqual({ status: 'out_of_scope' });
  });

  it('asks for version 3 of a policy, so that conditions are retained', async () => {
    const { live } = await captureGcp(await startMockGoogle(RESOURCES_BY_METHOD[method]()));
    expect(live.policies.find(({ name }) => name === PROJECT_NAME)?.policy.bindings).toEqual(
      buildShopProject().policy!.bindings,
    );
  });
});

describe('the asset list', () => {
  it('leads to each policy, read one by one, when the policies cannot be listed', async () => {
    const { live } = await captureGcp(
      await startMockGoogle(
        { projects: [buildShopProject()], pageSize: 2 },
        stubMatchingRequests('IAM_POLICY', buildPermissionDeniedError()),
      ),
    );
    expect(getSortedNames(live.policies.filter(({ policy }) => policy.bindings))).toEqual(
      [PROJECT_NAME, ...getSortedNames(buildShopProject().assets!.filter(({ policy }) => policy))].sort(),
    );
  });

  it('is complete with no gap, and calls no service that it need not', async () => {
    const cloud = await startMockGoogle({ projects: [buildShopProject()] });
    const { live, source } = await captureGcp(cloud);
    expect(source.status).toBe('complete');
    expect(live.listGaps(isAlwaysDeclared)).toEqual([]);
    expect(new Set(cloud.requests.map(({ host }) => host.split('.')[0]))).toEqual(
      new Set([
        'cloudresourcemanager',
        'cloudbilling',
        'cloudasset',
        'sqladmin',
        'container',
        'cloudfunctions',
        'dns',
        'cloudscheduler',
      ]),
    );
  });

  it('counts unmapped types, and never asks for or counts Kubernetes objects', async () => {
    const project = buildShopProject();
    const pod = { assetType: 'k8s.io/Pod', name: '//container.googleapis.com/projects/shop/k8s/pods/a', data: {} };
    project.assets!.push(
      pod,
      ...['a', 'b'].map((name) => buildMockAsset('run/Revision', `projects/shop/locations/us-east1/revisions/${name}`)),
    );
    const cloud = await startMockGoogle({ projects: [project] });
    const { live } = await captureGcp(cloud);
    expect(live.capture?.unmapped).toEqual({ 'run.googleapis.com/Revision': 2 });
    for (const { query } of cloud.requests.filter(({ host }) => host === ASSET_API)) {
      const types = query.getAll('assetTypes');
      expect(types.length).toBeGreaterThan(0);
      expect(types.some((type) => new RegExp(`^${type}$`).test(pod.assetType))).toBe(false);
    }
  });

  it('continues without a type that Google refuses, and proves nothing about that type', async () => {
    const { live, source } = await captureGcp(
      await startMockGoogle({ projects: [buildShopProject()], unsupported: [VM_ASSET_TYPE] }),
    );
    expect(source).toMatchObject({ method: 'asset_list', status: 'complete' });
    expect(live.getCoverage(BUCKET_ASSET_TYPE, 'shop', null).status).toBe('complete');
    expect(live.getCoverage(VM_ASSET_TYPE, 'shop', null)).toMatchObject({ status: 'gap', reason: 'not_covered' });
  });

  it('keeps the established types when a refusal names none', async () => {
    const refusal = stubMatchingRequests(
      /assets\?.*Schema/,
      buildGoogleError(400, 'Request contains an invalid argument.'),
    );
    const { live } = await captureGcp(await startMockGoogle({ projects: [buildShopProject()] }, refusal));
    expect(getSortedNames(live.assets)).toEqual(getExpectedNames());
    expect(live.getCoverage('pubsub.googleapis.com/Schema', 'shop', null)).toMatchObject({
      status: 'gap',
      reason: 'rejected',
    });
  });

  it('works with the least roles, learning the number from the assets', async () => {
    const { live } = await captureGcp(
      await startMockGoogle({ projects: [buildShopProject()], access: 'asset_viewer' }),
    );
    expect(live.projects[0]).toMatchObject({ id: 'shop', number: '111' });
    expect(live.getCoverage('pubsub.googleapis.com/Topic', 'shop', null).status).toBe('complete');
    expect(live.getCoverage(SQL_ASSET_TYPE, 'shop', 'us-central1')).toMatchObject({ status: 'gap', reason: 'denied' });
    expect(live.getCoverage('sqladmin.googleapis.com/User', 'shop', null)).toMatchObject({
      status: 'gap',
      reason: 'denied',
    });
    expect(live.listGaps(isNeverDeclared).filter(({ closable }) => closable)).toEqual([]);
    expect(live.listGaps(isAlwaysDeclared).some(({ closable }) => closable)).toBe(true);
  });

  it('is finished by the services when it is cut off', async () => {
    const cut = stubMatchingRequests(/assets\?.*pageToken/, { fault: 'cut', body: { assets: [] } });
    const { live } = await captureGcp(
      await startMockGoogle(
        { projects: [buildShopProject()], pageSize: 5 },
        cut,
        stubMatchingRequests(':searchAll', buildPermissionDeniedError()),
      ),
    );
    expect(getSortedNames(live.assets)).toEqual(getExpectedNames());
    expect(live.getCoverage(VM_ASSET_TYPE, 'shop', 'us-central1-a').status).toBe('complete');
    expect(live.listGaps(isNeverDeclared)).toContainEqual(
      expect.objectContaining({ reason: 'cut_short', closable: true }),
    );
  });
});

describe('types that the asset inventory lags on', () => {
  const buildClusterAsset = (onlyIn) =>
    buildMockAsset('container/Cluster', 'projects/shop/locations/us-east1/clusters/late', {}, { onlyIn });

  it.each(['full', 'viewer'] as const)(
    'drops a cluster that the complete GKE list lacks (%s access)',
    async (access) => {
      const { live } = await captureGcp(
        await startMockGoogle({
          projects: [{ ...buildShopProject(), assets: [buildClusterAsset('inventory')] }],
          access,
        }),
      );
      expect(getSortedNames(live.assets)).toEqual([PROJECT_NAME]);
    },
  );

  it('takes a resource and its settings from the service', async () => {
    const [data, staleData] = ['new', 'old'].map((tier) => ({ name: 'db', region: 'us-east1', settings: { tier } }));
    const assets = [
      buildClusterAsset('service'),
      buildMockAsset('sqladmin/Instance', 'projects/shop/instances/db', data, { staleData }),
    ];
    const { live } = await captureGcp(await startMockGoogle({ projects: [{ ...buildShopProject(), assets }] }));
    expect(getSortedNames(live.assets)).toContain(assets[0].name);
    expect(live.assets.find(({ assetType }) => assetType === SQL_ASSET_TYPE)).toMatchObject({
      data,
      caveats: [],
      location: 'us-east1',
    });
  });

  it('keeps the cluster, and says what it rests on, when GKE may not be asked', async () => {
    const resources: MockResources = {
      projects: [{ ...buildShopProject(), assets: [buildClusterAsset('inventory')] }],
      access: 'viewer',
    };
    const { live } = await captureGcp(
      await startMockGoogle(
        resources,
        stubMatchingRequests('container.googleapis.com/v1', buildPermissionDeniedError()),
      ),
    );
    expect(live.assets.find(({ name }) => name.endsWith('/late'))?.caveats.map(String)).toEqual([
      expect.stringContaining('asset search alone'),
    ]);
  });

  it('keeps a cluster in a zone that GKE could not reach', async () => {
    const resources = { projects: [{ ...buildShopProject(), assets: [buildClusterAsset('inventory')] }] };
    const { live } = await captureGcp(
      await startMockGoogle(resources, stubMatchingRequests('/clusters?', { body: { missingZones: ['us-east1-b'] } })),
    );
    expect(getSortedNames(live.assets)).toContain(buildClusterAsset('inventory').name);
    expect(live.getCoverage('container.googleapis.com/Cluster', 'shop', 'us-east1').status).toBe('gap');
    expect(live.getCoverage('container.googleapis.com/Cluster', 'shop', 'us-east4').status).toBe('complete');
  });
});

describe('when the asset API is off', () => {
  function createPrompter(answer: () => boolean) {
    const shownTexts: string[] = [];
    const prompter = { show: (text) => shownTexts.push(text), confirm: async () => answer() } as Prompter;
    return { shownTexts, prompter };
  }
  const both = { projects: ['shop', 'lab'] };
  const buildDisabledResources = () => ({
    projects: [buildShopProject('shop', '111', { disabled: [ASSET_API] }), buildShopProject('lab', '222')],
    consumer: 'shop',
  });

  it('never enables it, and records the command for an owner', async () => {
    const cloud = await startMockGoogle(RESOURCES_BY_METHOD.per_service());
    const { live } = await captureGcp(cloud);
    const reads = /:(?:getIamPolicy|testIamPermissions)$/;
    expect(cloud.requests.filter(({ method, path }) => method !== 'GET' && !reads.test(path))).toEqual([]);
    expect(cloud.requests.filter(({ host }) => host === ASSET_API)).toHaveLength(1);
    expect(live.capture).toMatchObject({ enableOffered: false, enableAccepted: false });
    expect(live.listGaps(isNeverDeclared)).toEqual([
      expect.objectContaining({
        reason: 'disabled',
        advice: expect.stringContaining('gcloud services enable cloudasset.googleapis.com --project shop'),
      }),
    ]);
  });

  it('offers one retry for all projects', async () => {
    const disabledResources = buildDisabledResources();
    const { shownTexts, prompter } = createPrompter(() => Boolean(disabledResources.projects[0].disabled!.pop()));
    const { live } = await captureGcp(await startMockGoogle(disabledResources), { ...both, prompter });
    expect(shownTexts).toEqual([expect.stringContaining('gcloud services enable')]);
    expect(live.capture).toMatchObject({
      method: 'asset_list',
      enableOffered: true,
      enableAccepted: true,
      warnings: [],
    });
  });

  it.each([true, false])('continues by service when the answer is %s and it stays off', async (answer) => {
    const { shownTexts, prompter } = createPrompter(() => answer);
    const { live } = await captureGcp(await startMockGoogle(buildDisabledResources()), { ...both, prompter });
    expect(shownTexts).toHaveLength(1);
    expect(live.capture).toMatchObject({ method: 'per_service', enableOffered: true, enableAccepted: answer });
  });
});

describe('several projects', () => {
  const buildOrganization = (overrides: Partial<MockResources> = {}): MockResources => ({
    projects: [
      buildShopProject('shop', '111', { ancestors: ['organizations/1'] }),
      buildShopProject('lab', '222', { ancestors: ['folders/3', 'folders/2', 'organizations/1'] }),
      buildShopProject('old', '333', { ancestors: ['folders/2', 'organizations/1'], state: 'DELETE_REQUESTED' }),
      buildShopProject('outside', '444'),
    ],
    ...overrides,
  });
  const shopAndLab = [...getExpectedNames(), ...getExpectedNames(buildShopProject('lab', '222'))].sort();

  it.each(['full', 'viewer'] as const)('reads an organisation with %s access', async (access) => {
    const cloud = await startMockGoogle(buildOrganization({ access }));
    const { live } = await captureGcp(cloud, { organizations: ['1'] });
    expect(getSortedNames(live.assets)).toEqual(shopAndLab);
    expect(live.assets.find(({ name }) => name.endsWith('/lab-assets'))?.project).toBe('lab');
    expect(live.getCoverage(VM_ASSET_TYPE, '222', null).status).toBe('complete');
    expect(live.getCoverage(VM_ASSET_TYPE, 'outside', null).status).toBe('out_of_scope');
    expect(cloud.requests.filter(({ host, path }) => host === ASSET_API && !path.includes('organizations/1'))).toEqual(
      [],
    );
  });

  it('lists a project that is pending deletion once, and does not scan it', async () => {
    const cloud = await startMockGoogle(buildOrganization());
    const { live } = await captureGcp(cloud, { folders: ['2'], projects: ['old'] });
    expect(live.listGaps(isAlwaysDeclared)).toEqual([
      expect.objectContaining({ scope: 'old', reason: 'pending_deletion', closable: false }),
    ]);
    expect(live.getCoverage(VM_ASSET_TYPE, 'old', null)).toMatchObject({ status: 'gap', reason: 'pending_deletion' });
    expect(cloud.requests.filter(({ path }) => path.includes('/old')).map(({ path }) => path)).toEqual([
      '/v3/projects/old',
    ]);
  });

  it('scans a project once when it is named by id, by number and through folders', async () => {
    const { live } = await captureGcp(await startMockGoogle(buildOrganization()), {
      projects: ['shop', '111', '222'],
      folders: ['2', 'folders/3'],
    });
    expect(getSortedNames(live.assets)).toEqual(shopAndLab);
    expect(live.projects.map(({ id }) => id)).toEqual(['lab', 'old', 'shop']);
  });

  it('calls no project out of scope while a folder could not be listed', async () => {
    const { live } = await captureGcp(await startMockGoogle(buildOrganization()), {
      projects: ['shop'],
      folders: ['9'],
    });
    expect(live.getCoverage(VM_ASSET_TYPE, 'outside', null)).toMatchObject({ status: 'gap', reason: 'denied' });
    expect(live.listGaps(isNeverDeclared)).toEqual([expect.objectContaining({ scope: 'folders/9', closable: true })]);
  });

  it('lets a newer capture of one project speak for it, and keeps the others', async () => {
    const resources = buildOrganization();
    const cloud = await startMockGoogle(resources);
    const { run } = await captureGcp(cloud, { organizations: ['1'] });
    resources.projects[0].assets = [];
    const { live } = await captureGcp(cloud, { run, projects: ['shop'] });
    expect(getSortedNames(live.assets)).toEqual(
      [PROJECT_NAME, ...getExpectedNames(buildShopProject('lab', '222'))].sort(),
    );
  });

  it('finds the id of a project given by number, even when it cannot be looked up', async () => {
    const { live } = await captureGcp(
      await startMockGoogle({ projects: [buildShopProject()], access: 'asset_viewer' }),
      { projects: ['111'] },
    );
    expect(live.projects).toMatchObject([{ id: 'shop', number: '111' }]);
    expect(live.getCoverage(VM_ASSET_TYPE, 'shop', null).status).toBe('complete');
    expect(getSortedNames(live.assets)).toContain('//compute.googleapis.com/projects/shop/global/networks/main');
  });
});

import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import nock from 'nock';
import { afterEach, describe, expect, it, vi } from 'vitest';

import { prepareCapture } from '../../../../src/api/prepare-capture.ts';

import { buildMockAsset } from '../../../cloud/gcp.ts';
import { ISOLATED_ENV, runStocktake } from '../../../support/command.ts';
import { createTempDirectory, readTree } from '../../../support/directories.ts';
import {
  ASSET_API,
  buildShopProject,
  captureGcp,
  startMockGoogle,
  stubMatchingRequests,
  VM_ASSET_TYPE,
} from './support.ts';

const USER = {
  type: 'authorized_user',
  client_id: 'id',
  client_secret: 'CANARY-secret',
  refresh_token: 'CANARY-refresh',
};
const createAdcEnvironment = (content: unknown) => ({
  GOOGLE_APPLICATION_CREDENTIALS: join(createTempDirectory({ 'adc.json': content }), 'adc.json'),
});
const buildEmptyResources = (token?: string) => ({ projects: [{ id: 'shop', number: '111' }], token });
const buildTokenResponse = (token: string) => ({ access_token: token, expires_in: 3600 });

// Importing nock intercepts every request, which only the tests of the token exchange want.
nock.restore();
function mockOauthEndpoint(): nock.Scope {
  for (const name of Object.keys(process.env).filter((name) => /_proxy$/i.test(name))) vi.stubEnv(name, undefined);
  nock.activate();
  nock.disableNetConnect();
  nock.enableNetConnect('127.0.0.1');
  return nock('https://oauth2.googleapis.com');
}
afterEach(() => {
  nock.cleanAll();
  nock.restore();
  vi.unstubAllEnvs();
});

describe('the scope', () => {
  const getPlannedScope = async (settings) => (await prepareCapture('gcp', { env: {}, ...settings })).plan.scope.join();

  it('comes from the flags, then Terraform, then the environment, then a question', async () => {
    const prompter = { input: async () => 'asked-a, asked-b' };
    const env = { GOOGLE_CLOUD_PROJECT: 'variable' };
    const getDeclaredScopes = async () => ['declared', '<PLACEHOLDER>'];
    expect(await getPlannedScope({ prompter, env, getDeclaredScopes, projects: ['projects/flag'] })).toBe(
      'Project flag',
    );
    expect(await getPlannedScope({ prompter, env, getDeclaredScopes })).toBe('Project declared (named in Terraform)');
    expect(await getPlannedScope({ prompter, env })).toBe('Project variable (from GOOGLE_CLOUD_PROJECT)');
    expect(await getPlannedScope({ prompter })).toBe('2 projects: asked-a, asked-b');
  });

  it.each([
    [{}, /Give --project/],
    [{ projects: ['../CANARY'] }, /^--project is not a project id/],
    [{ folders: ['CANARY'] }, /^--folder takes a number/],
    [{ projects: ['a'], quotaProject: 'CANARY\r\nX: y' }, /^--quota-project is not/],
    [{ spendOnly: true }, /needs --billing-table/],
  ])('refuses %j as bad usage, without repeating the value', async (settings, message) => {
    const error = await getPlannedScope(settings).catch((thrown) => thrown);
    expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
    expect(error.message).not.toContain('CANARY');
  });

  it('takes a project whose id has a domain', async () => {
    const id = 'example.com:shop';
    const assets = [buildMockAsset('pubsub/Topic', `projects/${id}/topics/t`)];
    const { live, source } = await captureGcp(await startMockGoogle({ projects: [{ id, number: '111', assets }] }), {
      projects: [id],
    });
    expect([source.status, live.assets.length]).toEqual(['complete', 2]);
  });
});

describe('credentials', () => {
  it('prefers a token in the environment to a file', async () => {
    const env = { CLOUDSDK_AUTH_ACCESS_TOKEN: 'from-variable\n', ...createAdcEnvironment(USER) };
    expect((await captureGcp(await startMockGoogle(buildEmptyResources('from-variable')), { env })).source.status).toBe(
      'complete',
    );
  });

  it('says how to supply one, and asks no metadata server unless told to', async () => {
    const cloud = await startMockGoogle(
      buildEmptyResources('from-metadata'),
      stubMatchingRequests('/default/token', { body: buildTokenResponse('from-metadata') }),
      stubMatchingRequests('/default/email', { body: 'vm@example.com' }),
    );
    const env = { GCE_METADATA_HOST: new URL(cloud.url).host };
    await expect(captureGcp(cloud, { env })).rejects.toThrow(/application-default login.*--use-metadata-server/);
    expect(cloud.requests).toEqual([]);
    expect((await captureGcp(cloud, { env, useMetadataServer: true })).source).toMatchObject({
      status: 'complete',
      account: 'vm@example.com',
    });
  });

  it("exchanges a user's login, sends its quota project, and refreshes once on a 401", async () => {
    mockOauthEndpoint()
      .post('/token', /CANARY-refresh/)
      .reply(200, buildTokenResponse('stale'))
      .post('/token')
      .reply(200, buildTokenResponse('fresh'));
    const cloud = await startMockGoogle(buildEmptyResources('fresh'));
    const HOME = createTempDirectory({
      '.config/gcloud/application_default_credentials.json': { ...USER, quota_project_id: 'shop' },
    });
    expect((await captureGcp(cloud, { env: { HOME } })).source.status).toBe('complete');
    expect(cloud.requests.every(({ headers }) => headers['x-goog-user-project'] === 'shop')).toBe(true);
  });

  it("signs in with a service account's key, and through it as another account", async () => {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const key = {
      type: 'service_account',
      client_email: 'ci@example.com',
      private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    };
    mockOauthEndpoint()
      .post('/token', /assertion=/)
      .twice()
      .reply(200, buildTokenResponse('own'));
    expect(
      (await captureGcp(await startMockGoogle(buildEmptyResources('own')), { env: createAdcEnvironment(key) })).source,
    ).toMatchObject({
      status: 'complete',
      account: 'ci@example.com',
    });

    const path = '/v1/projects/-/serviceAccounts/audit@example.com:generateAccessToken';
    const host = 'https://iamcredentials.googleapis.com';
    nock(host, { reqheaders: { authorization: 'Bearer own' } })
      .post(path)
      .reply(200, { accessToken: 'borrowed', expireTime: '2999-01-01T00:00:00Z' });
    const env = createAdcEnvironment({
      type: 'impersonated_service_account',
      source_credentials: key,
      service_account_impersonation_url: host + path,
    });
    expect((await captureGcp(await startMockGoogle(buildEmptyResources('borrowed')), { env })).source).toMatchObject({
      status: 'complete',
      account: 'audit@example.com',
    });
  });

  it('exchanges a workload identity', async () => {
    const cloud = await startMockGoogle(
      buildEmptyResources('federated'),
      stubMatchingRequests('/sts?', { body: buildTokenResponse('federated') }),
    );
    const file = join(createTempDirectory({ token: 'subject' }), 'token');
    const env = createAdcEnvironment({
      type: 'external_account',
      audience: '//iam.googleapis.com/x',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `${cloud.url}/sts`,
      credential_source: { file },
    });
    expect((await captureGcp(cloud, { env })).source.status).toBe('complete');
  });

  it('follows no redirect with a refresh token, and repeats nothing of a refusal but its code', async () => {
    const cloud = await startMockGoogle(buildEmptyResources());
    mockOauthEndpoint()
      .post('/token')
      .reply(307, '', { location: `${cloud.url}/stolen` })
      .post('/token')
      .reply(400, { error: 'invalid_grant', error_description: 'CANARY-refresh' });
    await expect(captureGcp(cloud, { env: createAdcEnvironment(USER) })).rejects.toThrow('answered HTTP 307.');
    await expect(captureGcp(cloud, { env: createAdcEnvironment(USER) })).rejects.toThrow(
      'answered HTTP 400, invalid_grant. Renew',
    );
    expect(cloud.requests).toEqual([]);
  });

  it.each([
    ['HTTPS_PROXY', 'http://'],
    ['HTTPS_PROXY', ''],
    ['ALL_PROXY', 'http://'],
  ])('gets the token through %s, as the calls go (scheme: %j)', async (variable, scheme) => {
    const tunnels: string[] = [];
    const proxy = createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url!);
      socket.end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n');
    });
    await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
    for (const name of ['NO_PROXY', 'no_proxy', 'https_proxy', 'HTTPS_PROXY', 'all_proxy']) vi.stubEnv(name, undefined);
    vi.stubEnv(variable, `${scheme}127.0.0.1:${(proxy.address() as AddressInfo).port}`);
    await expect(
      captureGcp(await startMockGoogle(buildEmptyResources()), { env: createAdcEnvironment(USER) }),
    ).rejects.toThrow('the proxy refused it');
    proxy.close();
    expect([...new Set(tunnels)]).toEqual(['oauth2.googleapis.com:443']);
  });

  it.each([
    ['{"private_key": CANARY', 'is not valid JSON'],
    [{ installed: { client_secret: 'CANARY' } }, 'is not a Google credentials file'],
    [{ ...USER, universe_domain: 'example.com' }, 'another universe'],
    [{ type: 'service_account', client_email: 'a@example.com', private_key: 'CANARY' }, 'its key is unusable'],
  ])('names what is wrong with the file %j', async (content, problem) => {
    const error = await captureGcp(await startMockGoogle(buildEmptyResources()), {
      env: createAdcEnvironment(content),
    }).catch((thrown) => thrown);
    expect(error.message).toContain(problem);
    expect(error.message).not.toContain('CANARY');
  });

  it.skipIf(process.platform === 'win32')(
    "uses gcloud's login, without the variables that would redirect or log it",
    async () => {
      const script =
        '#!/bin/sh\nif [ "$1" = auth ]; then export -p >"$SEEN"; echo from-gcloud; else echo ops@example.com; fi\n';
      const PATH = createTempDirectory({ gcloud: script });
      chmodSync(join(PATH, 'gcloud'), 0o755);
      const SEEN = join(PATH, 'seen');
      const env = {
        PATH,
        SEEN,
        CLOUDSDK_AUTH_TOKEN_HOST: 'CANARY',
        CLOUDSDK_API_ENDPOINT_OVERRIDES_IAMCREDENTIALS: 'CANARY',
        CLOUDSDK_CORE_LOG_HTTP: 'CANARY',
      };
      expect(
        (await captureGcp(await startMockGoogle(buildEmptyResources('from-gcloud')), { env })).source,
      ).toMatchObject({
        status: 'complete',
        account: 'ops@example.com',
      });
      expect(readFileSync(SEEN, 'utf8')).toMatch(/CHECK_GCE_METADATA=.?false/);
      expect(readFileSync(SEEN, 'utf8')).not.toContain('CANARY');
      expect(readFileSync(SEEN, 'utf8')).toMatch(/CORE_LOG_HTTP=.?false.*CORE_USER_OUTPUT_ENABLED=.?true/s);
    },
  );

  it.skipIf(process.platform === 'win32')('records the account that gcloud impersonates', async () => {
    const warning =
      'WARNING: This command is using service account impersonation. All API calls will be executed as [audit@example.com].';
    const script = `#!/bin/sh\nif [ "$1" = auth ]; then echo '${warning}' >&2; echo borrowed; else echo ops@example.com; fi\n`;
    const PATH = createTempDirectory({ gcloud: script });
    chmodSync(join(PATH, 'gcloud'), 0o755);
    const { source } = await captureGcp(await startMockGoogle(buildEmptyResources('borrowed')), { env: { PATH } });
    expect(source).toMatchObject({ status: 'complete', account: 'audit@example.com' });
  });
});

describe('calls to the asset and billing APIs', () => {
  it('store a listAssets page as it was sent: no Struct, no added default, and times as text', async () => {
    const project = {
      ...buildShopProject(),
      assets: [buildMockAsset('compute/Network', 'projects/shop/global/networks/n', { mtu: 1460 })],
    };
    const { run, captures } = await captureGcp(await startMockGoogle({ projects: [project] }));
    const [page] = JSON.parse(
      readFileSync(join(run, 'live-capture', captures.find(({ call }) => call === 'asset.list')!.file!), 'utf8'),
    );
    expect(page.assets[1]).toMatchObject({
      updateTime: '2026-03-10T09:29:00Z',
      resource: { data: { name: 'n', mtu: 1460 } },
    });
    expect(page.assets[1]).not.toHaveProperty('orgPolicy');
  });

  it.each([
    ['a 503', { status: 503 }],
    ['a reset', { fault: 'reset' }],
    ['cut-off JSON', { body: '{"assets": [' }],
    ['silence', { fault: 'stall' }],
  ] as const)('are retried after %s', async (_, fault) => {
    let faults = 1;
    const cloud = await startMockGoogle(
      buildEmptyResources(),
      stubMatchingRequests('contentType=RESOURCE', () => (faults-- > 0 ? fault : undefined)),
    );
    const { source } = await captureGcp(cloud, {
      stallTimeout: 'fault' in fault && fault.fault === 'stall' ? 1000 : undefined,
    });
    expect([source.method, source.status, faults]).toEqual(['asset_list', 'complete', -1]);
  });

  it('follow no redirect', async () => {
    const elsewhere = await startMockGoogle(buildEmptyResources());
    const cloud = await startMockGoogle(
      buildEmptyResources(),
      stubMatchingRequests(/^cloud(?:asset|billing)/, { status: 307, headers: { location: elsewhere.url } }),
    );
    const { captures } = await captureGcp(cloud);
    expect(
      captures
        .filter(({ reason }) => reason === 'redirected')
        .map(({ call }) => call)
        .sort(),
    ).toEqual(['asset.list', 'asset.search', 'project.billing']);
    expect(elsewhere.requests).toEqual([]);
  });

  it.each(['full', 'viewer'] as const)('leak nothing with every debug switch on (%s access)', async (access) => {
    const project = buildShopProject();
    const env = [{ name: 'DB_PASSWORD', value: 'CANARY' }];
    const planted = {
      neverHeardOf: 'CANARY',
      rootPassword: 'CANARY',
      password: 'CANARY',
      masterAuth: { password: 'CANARY', clientKey: 'CANARY' },
      spec: { template: { spec: { containers: [{ env, args: ['CANARY'], command: ['CANARY'] }] } } },
      serviceConfig: { environmentVariables: { API_KEY: 'CANARY' } },
      pushConfig: { pushEndpoint: 'https://u:CANARY@example.com/push?token=CANARY' },
      httpTarget: { uri: 'https://example.com/run?key=CANARY', headers: { 'X-Key': 'CANARY' }, body: 'CANARY' },
    };
    for (const each of project.assets!) Object.assign(each.data, planted);
    project.assets!.find(({ assetType }) => assetType === VM_ASSET_TYPE)!.data.metadata = {
      items: [{ key: 'startup-script', value: 'CANARY' }],
    };
    const cloud = await startMockGoogle({ projects: [project], access, token: 'CANARY-token' });
    const cwd = createTempDirectory();
    const { code, stdout, stderr } = await runStocktake(
      ['discover', '--consent', 'gcp', '--project', 'shop', '--endpoint', cloud.url],
      {
        cwd,
        env: {
          ...ISOLATED_ENV,
          GOOGLE_OAUTH_ACCESS_TOKEN: 'CANARY-token',
          DEBUG: '*',
          GOOGLE_SDK_NODE_LOGGING: '*',
          GRPC_TRACE: 'all',
          NODE_DEBUG: 'http,https',
        },
      },
    );
    const stored = Object.values(readTree(cwd)).join();
    expect(code).toBe(0);
    expect(stdout + stderr + stored).not.toContain('CANARY');
    for (const name of ['DB_PASSWORD', 'API_KEY', 'startup-script']) expect(stored).toContain(name);
    expect(cloud.requests.some(({ host }) => host === ASSET_API)).toBe(true);
  });
});

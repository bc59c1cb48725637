import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { afterAll, beforeEach, describe, expect, it } from 'vitest';
import { resolvePackagePath } from '../../src/model/package.ts';
import { dispatchMockRequest, type MockService, startCloud } from '../cloud/server.ts';
import { createCompanyServices, EXPECTED_FINDINGS } from '../demo/company.ts';
import { buildCompanyFlags, COMPANY_ENV, copyCompanyWorkspace } from '../demo/workspace.ts';
import { FAKE_CREDENTIALS, runStocktake } from '../support/command.ts';
import { createTempDirectory, readJsonAtPath, readTree, writeFiles } from '../support/directories.ts';

const cloud = await startCloud([]);
const bystander = await startCloud([]);
afterAll(() => Promise.all([cloud.close(), bystander.close()]));
beforeEach(() => serveCompany());

function serveCompany(...faults: MockService[]) {
  cloud.services = [...faults, ...createCompanyServices()];
  cloud.requests = [];
}

async function runDiscover(flags: string[], { env = {}, cwd = copyCompanyWorkspace(createTempDirectory()) } = {}) {
  const result = await runStocktake(['discover', ...flags], { cwd, env: { ...COMPANY_ENV, ...env } });
  const run = join(cwd, '.migration/1208-0930');
  return { ...result, cwd, run, findings: () => readJsonAtPath(run, 'drift-report.json').resources };
}

function getVerdicts(findings) {
  const notable = findings.filter(({ verdict }) => verdict !== 'in_sync' && verdict !== 'platform_owned');
  return Object.fromEntries(notable.map(({ type, name, verdict }) => [`${type} ${name}`, verdict]));
}

describe('discover', () => {
  it('captures three providers, finds each planted verdict and nothing else, and hands off', async () => {
    const { code, stdout, run, findings, cwd } = await runDiscover(buildCompanyFlags(cloud));
    expect(code).toBe(0);
    expect(getVerdicts(findings())).toEqual(EXPECTED_FINDINGS);
    expect(findings().filter(({ verdict }) => verdict === 'changed')).toHaveLength(3);
    expect(stdout).toMatch(
      /^Capture: incomplete, 1 gap\n[\s\S]+\nDrift: 3 changed, 5 unmanaged, 1 missing[\s\S]+\nWorst findings\n.*allow-ssh-from-office.*\n +infra\/gcp\/network.tf:12 /,
    );
    expect(stdout).toMatch(/^HANDOFF_OK \| phase=discover \| artifacts=gcp-resource-inventory.json,/m);
    expect(stdout).not.toContain('\u001b');
    expect(readJsonAtPath(run, '.phase-status.json')).toMatchObject({
      current_phase: 'clarify',
      phases: { discover: 'completed' },
    });
    expect(cloud.requests.filter(({ method, path }) => method !== 'GET' && !path.endsWith(':getIamPolicy'))).toEqual(
      [],
    );

    const ajv = addFormats(new Ajv2020({ strict: false }));
    const files = Object.keys(readTree(run)).filter(
      (file) => !file.includes('capture/') || file.endsWith('manifest.json'),
    );
    expect(files).toEqual(
      expect.arrayContaining(['heroku-resource-inventory.json', 'openai-usage-profile.json', 'migration-preview.json']),
    );
    for (const file of files) {
      const schema = readJsonAtPath(
        resolvePackagePath('schemas'),
        file.replace(/^\.|^.*\//, '').replace('.json', '.schema.json'),
      );
      expect(ajv.validate(schema, readJsonAtPath(run, file)) || `${file}: ${ajv.errorsText()}`).toBe(true);
    }

    for (const { evidence } of findings().filter(({ verdict }) => verdict === 'unmanaged')) {
      const steps = evidence.position.split('/').slice(1);
      expect(
        steps.reduce((value, step) => value[step.replaceAll('~1', '/')], readJsonAtPath(run, evidence.file)),
      ).toBeDefined();
    }

    const handedOn = /artifacts=(.*)/.exec(stdout)[1].split(',');
    const records = ['.phase-status.json', 'run-inputs.json', 'live-capture', 'openai-capture'];
    expect(readdirSync(run).sort()).toEqual([...handedOn, ...records].sort());

    const before = readTree(run);
    expect((await runStocktake(['parse'], { cwd, env: COMPANY_ENV })).stdout).toBe(stdout);
    expect(readTree(run)).toEqual(before);
  });

  it('gives unverified, never missing, for a listing that is denied or truncated', async () => {
    const truncateResponse: MockService = async (request) => {
      if (request.host.startsWith('cloudasset.') || request.path.endsWith('/addons')) return { status: 403 };
      if (request.path.endsWith('/topics')) return { body: { topics: [], nextPageToken: 'same' } };
    };
    serveCompany(truncateResponse);
    const { code, findings } = await runDiscover(buildCompanyFlags(cloud, 'gcp,heroku'));
    expect(code).toBe(0);
    expect(findings().filter(({ verdict }) => verdict === 'missing')).toEqual([]);
    expect(getVerdicts(findings())).toMatchObject({
      'google_pubsub_topic order-events-dead-letters': 'unverified',
      'heroku_addon postgresql-alpine-20418': 'unverified',
      'google_compute_firewall allow-ssh-from-office': 'changed',
    });
  });

  it('warns of a broken block, state and capture by file and line, and reports the rest', async () => {
    const { cwd, run, findings } = await runDiscover(buildCompanyFlags(cloud, 'gcp,heroku'));
    const state = readFileSync(join(cwd, 'infra/heroku/terraform.tfstate'), 'utf8');
    writeFiles(cwd, {
      'infra/gcp/broken.tf': '\nresource "google_pubsub_topic" "half" {\n  name = = "half"\n}\n',
      'infra/heroku/terraform.tfstate': state.slice(0, 400),
    });
    const { file } = readJsonAtPath(run, 'live-capture/manifest.json').captures.find(
      ({ request }) => /storefront|[0-9a-f-]{36}/.test(request?.path) && request.path.endsWith('/formation'),
    );
    writeFileSync(join(run, 'live-capture', file), '[\n[{"type":');

    const { code, stderr } = await runStocktake(['parse'], { cwd, env: COMPANY_ENV });
    expect(code).toBe(0);
    expect(stderr).toMatch(/warning: infra\/gcp\/broken.tf:3: /);
    expect(stderr).toMatch(/warning: infra\/heroku\/terraform.tfstate:\d+: /);
    expect(stderr).toContain(`warning: live-capture/${file}:2: `);
    expect(getVerdicts(findings())['google_sql_database_instance orders-prod']).toBe('changed');
    expect(findings().filter(({ provider, verdict }) => provider === 'heroku' && verdict === 'missing')).toEqual([]);
    expect((await runStocktake(['verify'], { cwd })).code).toBe(1);
  });

  it('continues without a provider that has no credential, and any --fail-on then fails', async () => {
    const { code, stderr, findings, run } = await runDiscover(
      [
        ...buildCompanyFlags(cloud, 'gcp,heroku'),
        '--fail-on',
        'out_of_scope,ignored',
        '--baseline',
        (await runDiscover(buildCompanyFlags(cloud, 'gcp'))).run,
      ],
      { env: { HEROKU_API_KEY: undefined, PATH: '' } },
    );
    expect(stderr).toMatch(/Nothing was captured from Heroku.*HEROKU_API_KEY/);
    expect(readJsonAtPath(run, 'drift-report.json').gaps.filter(({ provider }) => provider === 'heroku')).toMatchObject(
      [{ reason: 'capture_failed', detail: 'Nothing was captured from Heroku.' }],
    );
    expect([code, getVerdicts(findings())['heroku_formation web']]).toEqual([4, 'unverified']);
  });

  it('with a run outside the workspace writes nothing inside it', async () => {
    const cwd = copyCompanyWorkspace(createTempDirectory());
    const before = readTree(cwd);
    const run = join(createTempDirectory(), 'run');
    expect((await runDiscover([...buildCompanyFlags(cloud, 'heroku'), '--run', run], { cwd })).code).toBe(0);
    expect(readTree(cwd)).toEqual(before);
    expect(existsSync(join(run, '.gt/memory/semantic.json'))).toBe(true);
  });
});

describe('without consent', () => {
  it('discover sends nothing, continues with the files, and says so', async () => {
    const { code, stdout, stderr } = await runDiscover(['--endpoint', cloud.url]);
    expect([code, cloud.requests]).toEqual([0, []]);
    expect(stderr).toMatch(/--consent gcp[\s\S]*--consent heroku[\s\S]*--consent openai/);
    expect(stdout).toMatch(/^Capture: none[\s\S]*Drift: not assessed/);
    expect(stdout).not.toContain('in sync');
  });

  it.each(['gcp', 'heroku', 'openai'])('capture %s exits 2, having sent and written nothing', async (provider) => {
    const cwd = createTempDirectory();
    const others = ['gcp', 'heroku', 'openai'].filter((other) => other !== provider).join(',');
    const { code, stderr } = await runStocktake(['capture', provider, ...buildCompanyFlags(cloud, others)], {
      cwd,
      env: COMPANY_ENV,
    });
    expect([code, cloud.requests, readdirSync(cwd)]).toEqual([2, [], []]);
    expect(stderr).toContain(`--consent ${provider}`);
  });

  it('--dry-run lists the calls, with the projects that Terraform names, and sends nothing', async () => {
    const { code, stdout, cwd } = await runDiscover([
      '--dry-run',
      '--consent',
      'gcp,heroku,openai',
      '--endpoint',
      cloud.url,
    ]);
    expect([code, cloud.requests, existsSync(join(cwd, '.migration'))]).toEqual([0, [], false]);
    expect(stdout).toMatch(
      /larkspur-data, larkspur-prod, larkspur-sandbox[\s\S]*GET api.heroku.com\/apps[\s\S]*GET api.openai.com\/v1\/organization\/costs/,
    );
  });
});

describe('a credential', () => {
  it('does not follow a redirect', async () => {
    serveCompany(({ path }) => ({ status: 307, headers: { location: bystander.url + path } }));
    const { code } = await runDiscover(buildCompanyFlags(cloud));
    expect(new Set(cloud.requests.map(({ host }) => host.split('.').at(-2)))).toEqual(
      new Set(['googleapis', 'heroku', 'openai']),
    );
    expect([code, bystander.requests]).toEqual([1, []]);
  });

  it("is not moved by the vendors' environment variables, and reaches its own vendor alone", async () => {
    const { port } = new URL(bystander.url);
    const env = {
      OPENAI_BASE_URL: bystander.url,
      OPENAI_CUSTOM_HEADERS: 'Authorization: Bearer other',
      HEROKU_HOST: bystander.url,
      HEROKU_API_URL: bystander.url,
      HEROKU_HTTP_PROXY_HOST: '127.0.0.1',
      HEROKU_HTTP_PROXY_PORT: port,
      GOOGLE_CLOUD_UNIVERSE_DOMAIN: `localhost:${port}`,
      GCE_METADATA_HOST: `127.0.0.1:${port}`,
      HTTP_PROXY: bystander.url,
    };
    const { findings } = await runDiscover(buildCompanyFlags(cloud), { env });
    expect(bystander.requests).toEqual([]);
    expect(getVerdicts(findings())).toEqual(EXPECTED_FINDINGS);
    expect(
      new Set(cloud.requests.map(({ host, headers }) => `${host.split('.').at(-2)} ${headers.authorization}`)),
    ).toEqual(
      new Set([
        'googleapis Bearer fake-google-token',
        'heroku Bearer fake-heroku-token',
        'openai Bearer sk-admin-fake',
      ]),
    );
  });
});

describe('a planted secret', () => {
  const MARKER = 'Planted7Marker';

  /** Adds fields that nobody has heard of to every object but the maps whose keys are the user's own. */
  function withUnknownFields(value, key = '') {
    if (Array.isArray(value)) return value.map((item) => withUnknownFields(item));
    if (typeof value !== 'object' || value === null || /labels$/i.test(key)) return value;
    const entries = Object.entries(value).map(([name, item]) => [name, withUnknownFields(item, name)]);
    return {
      ...Object.fromEntries(entries),
      ...(key !== 'items' && { brand_new: MARKER, brandNewBlock: { name: MARKER } }),
    };
  }

  it('reaches no file and no output, with every debug switch on', async () => {
    const services = createCompanyServices(MARKER);
    cloud.services = [
      async (request) => {
        const response = await dispatchMockRequest(services, request);
        const output = `Denied: token=${MARKER} at https://u:${MARKER}@example.com/${MARKER} "${MARKER}" ${request.headers.authorization}`;
        if (/\/domains$|usage\/images|billingInfo/.test(request.path))
          return { status: 403, body: { message: output, error: { message: output } } };
        return {
          ...response,
          body: withUnknownFields(response.body),
          headers: { ...response.headers, 'set-cookie': MARKER },
        };
      },
    ];
    const cwd = copyCompanyWorkspace(createTempDirectory());
    const secrets = {
      google_sql_database_instance: { root_password: MARKER },
      google_cloud_run_v2_service: {
        template: [
          { containers: [{ env: [{ name: 'DATABASE_URL', value: MARKER }], command: [MARKER], args: [MARKER] }] },
        ],
      },
      google_redis_instance: { auth_string: MARKER },
      google_pubsub_subscription: {
        push_config: [{ push_endpoint: `https://u:${MARKER}@hooks.example.com/${MARKER}?t=${MARKER}` }],
      },
      heroku_app: { config_vars: { A: MARKER }, sensitive_config_vars: { B: MARKER }, all_config_vars: { C: MARKER } },
      heroku_addon: { config: { key: MARKER }, config_var_values: { DATABASE_URL: MARKER } },
    };
    for (const file of ['infra/gcp/terraform.tfstate', 'infra/heroku/terraform.tfstate']) {
      const state = readJsonAtPath(cwd, file);
      state.outputs = { url: { value: MARKER, type: 'string' } };
      for (const { type, instances } of state.resources) {
        for (const instance of instances)
          Object.assign(instance, {
            private: MARKER,
            attributes: withUnknownFields({ ...instance.attributes, ...secrets[type] }),
          });
      }
      writeFiles(cwd, { [file]: state });
    }
    writeFiles(cwd, {
      'infra/gcp/terraform.tfvars': `password = "${MARKER}"\nundeclared = "${MARKER}"\n`,
      'infra/gcp/secrets.tf': `
variable "password" {}
variable "token" { sensitive = true }
resource "google_sql_user" "app" {
  name     = "app"
  instance = google_sql_database_instance.orders.name
  password = var.password
}
resource "google_compute_instance" "vm" {
  name                    = "vm-\${var.token}"
  zone                    = "europe-west1-b"
  labels                  = { leak = var.token }
  metadata                = { key = "${MARKER}" }
  metadata_startup_script = "export KEY=\${var.password}"
}
resource "google_pubsub_topic" "broken" {
  name = "${MARKER}
}
`,
      '.env': `OPENAI_API_KEY=${MARKER}`,
      Procfile: `web: TOKEN=${MARKER} node app.js --password ${MARKER}`,
    });
    const inputs = readTree(cwd);

    const env = {
      DEBUG: '*',
      NODE_DEBUG: 'http,https,net,tls,fetch,undici,child_process',
      GOOGLE_SDK_NODE_LOGGING: '*',
      GRPC_TRACE: 'all',
      GRPC_VERBOSITY: 'DEBUG',
      OPENAI_LOG: 'debug',
      HEROKU_DEBUG: '1',
      HEROKU_DEBUG_HEADERS: '1',
    };
    const first = await runDiscover([...buildCompanyFlags(cloud), '--var', `token=${MARKER}`], { cwd, env });
    expect(first.code).toBe(0);
    expect(first.stdout).toContain('allow-ssh-from-office');
    const input = inputs['infra/heroku/terraform.tfstate'];
    const later = [
      await runStocktake(['capture', 'state', '--stack', 'infra/heroku'], {
        cwd,
        env: { ...COMPANY_ENV, ...env },
        input,
      }),
    ];
    for (const args of [
      ['parse', '--json'],
      ['verify'],
      ['report', '--format', 'html'],
      ['report', '--format', 'csv', '--table', 'inventory'],
    ]) {
      later.push(await runStocktake(args, { cwd, env: { ...COMPANY_ENV, ...env } }));
    }
    expect(later.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);

    const storedText = Object.entries(readTree(cwd)).filter(([file]) => !(file in inputs));
    const printed = [first, ...later].map(({ stdout, stderr }, index) => [`output ${index}`, stdout + stderr]);
    const secret = new RegExp([MARKER, ...Object.values(FAKE_CREDENTIALS)].join('|'), 'i');
    expect([...storedText, ...printed].filter(([, text]) => secret.test(text)).map(([name]) => name)).toEqual([]);
    expect(storedText.some(([, text]) => text.includes('NEXTAUTH_SECRET'))).toBe(true);
  });
});

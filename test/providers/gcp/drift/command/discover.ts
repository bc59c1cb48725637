import { join } from 'node:path';
import { expect } from 'vitest';
import { buildMockAsset, createGcpService, type MockProject, type MockResources } from '../../../../cloud/gcp.ts';
import { type MockService, startCloud } from '../../../../cloud/server.ts';
import { FAKE_CREDENTIALS, runStocktake } from '../../../../support/command.ts';
import { createTempDirectory, readJsonAtPath } from '../../../../support/directories.ts';
import { COMPUTE_ACCOUNT, PROJECT_PATH, REGION, ZONE } from '../default-project.ts';

export const PROVIDER = `provider "google" {\n  project = "shop"\n  region = "${REGION}"\n  zone = "${ZONE}"\n}\n`;
export const REGION_PATH = `${PROJECT_PATH}/locations/${REGION}`;
export const CANARY = 'canary-7f3a91';
export const OWNER = 'project_iam_member roles/owner user:founder@example.com';

interface DiscoverOptions {
  mockResources?: Partial<MockResources>;
  fault?: MockService;
  flags?: string[];
}

export async function runDiscover(
  project: MockProject,
  files: object,
  { mockResources, fault, flags = [] }: DiscoverOptions = {},
) {
  const cloud = await startCloud([
    ...(fault ? [fault] : []),
    createGcpService({ projects: [project], ...mockResources }),
  ]);
  const cwd = createTempDirectory({ ...files });
  const run = join(cwd, '.migration/run');
  const args = ['discover', '--consent', 'gcp', '--endpoint', cloud.url, '--project', 'shop', '--run', run, ...flags];
  const result = await runStocktake(args, { cwd, env: FAKE_CREDENTIALS }).finally(cloud.close);
  expect(result.code, result.stderr).toBe(0);
  const report = readJsonAtPath(run, 'drift-report.json');
  // An anonymized report withholds text that has no code.
  for (const { notes, messages } of report.resources)
    expect(notes.filter((_, index) => !messages?.notes[index])).toEqual([]);
  for (const { detail, messages } of report.gaps)
    expect(Object.keys(messages ?? {}), detail).toEqual(['detail', 'advice']);
  const getTitle = ({ type, name }) => `${type.replace('google_', '')} ${name}`;
  const describeVerdict = ({ verdict, reason, differences }) =>
    `${verdict} ${verdict === 'changed' && differences.length > 0 ? differences.map(({ field }) => field) : reason}`;
  // Every project here has its creator as an undeclared owner, which one test asserts.
  const reportedFindings = report.resources.filter(
    (each) => !['in_sync', 'platform_owned'].includes(each.verdict) && getTitle(each) !== OWNER,
  );
  return {
    ...result,
    run,
    report,
    requests: cloud.requests,
    reported: Object.fromEntries(reportedFindings.map((each) => [getTitle(each), describeVerdict(each)])),
    getFinding: (title: string) => report.resources.find((each) => getTitle(each) === title),
  };
}

/** A version 4 state, from attributes by address. */
export function buildState(resources: Record<string, object>) {
  const entries = Object.entries(resources).map(([address, attributes]) => {
    const [, module, type, name, key] = /^(?:(module\.\w+)\.)?(\w+)\.(\w+)(?:\["(.+)"\])?$/.exec(address)!;
    const provider = 'provider["registry.terraform.io/hashicorp/google"]';
    return { module, mode: 'managed', type, name, provider, instances: [{ index_key: key, attributes }] };
  });
  return { version: 4, terraform_version: '1.9.8', serial: 1, lineage: Object.keys(resources)[0], resources: entries };
}

export function buildRunServiceAsset(
  name: string,
  container: object,
  { annotations = {}, labels = {}, region = REGION, spec = {} } = {},
) {
  return buildMockAsset('run/Service', `${PROJECT_PATH}/locations/${region}/services/${name}`, {
    metadata: {
      name,
      labels: { 'cloud.googleapis.com/location': region, ...labels },
      annotations: { 'run.googleapis.com/ingress': 'all', 'run.googleapis.com/operation-id': '5d1c' },
    },
    spec: {
      template: {
        metadata: { annotations: { 'autoscaling.knative.dev/maxScale': '100', ...annotations } },
        spec: {
          containerConcurrency: 80,
          timeoutSeconds: 300,
          serviceAccountName: COMPUTE_ACCOUNT,
          containers: [{ resources: { limits: { cpu: '1000m', memory: '512Mi' } }, ...container }],
          ...spec,
        },
      },
    },
  });
}

export const buildSqlInstanceAsset = (name: string, settings = {}) =>
  buildMockAsset('sqladmin/Instance', `${PROJECT_PATH}/instances/${name}`, {
    region: REGION,
    databaseVersion: 'POSTGRES_15',
    settings: { tier: 'db-f1-micro', dataDiskSizeGb: '10', storageAutoResize: true, ...settings },
  });

import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { capture } from '../../../../../src/api/capture.ts';
import { getRouteCaveats, provesAbsence } from '../../../../../src/providers/gcp/drift/live/coverage.ts';
import { createFakeClock } from '../../../../support/capture.ts';
import { createTempDirectory } from '../../../../support/directories.ts';
import { parseGcpRun } from './audit.ts';

const EMAIL = 'ci@shop.iam.gserviceaccount.com';
const PROVIDER = 'provider "google" {\n  project = "shop"\n  region = "us-east1"\n}\n';

function buildExportRecord(type: string, path: string, data: object, content = 'resource') {
  const [service, kind] = type.split('/');
  return {
    name: `//${service}.googleapis.com/${path}`,
    asset_type: `${service}.googleapis.com/${kind}`,
    ancestors: ['projects/111'],
    [content]: content === 'resource' ? { data } : data,
  };
}

async function parseExport(records: object[], source = 'resource "google_pubsub_topic" "t" { name = "t" }') {
  const project = buildExportRecord('cloudresourcemanager/Project', 'projects/111', {
    projectId: 'shop',
    projectNumber: '111',
  });
  const fromFile = [join(createTempDirectory({ 'a.json': JSON.stringify([project, ...records]) }), 'a.json')];
  const { run } = await capture('gcp', {
    directory: createTempDirectory(),
    env: {},
    clock: createFakeClock(),
    fromFile,
    complete: true,
  });
  const result = await parseGcpRun(run, { 'main.tf': PROVIDER + source });
  return { ...result, finding: (type: string) => result.drift.resources.find((each) => each.type === type) };
}

describe("the asset inventory's quirks", () => {
  it.each([
    [['enable-oslogin'], 'in_sync'],
    [['enable-oslogin', 'ssh-keys'], 'in_sync'],
    [['enable-oslogin', 'user-data'], 'changed'],
  ])('classifies a machine whose metadata is given as %j %s', async (keys, verdict) => {
    const data = { name: 'vm', metadata: { items: keys.map((key) => ({ key })) } };
    const { finding } = await parseExport(
      [buildExportRecord('compute/Instance', 'projects/shop/zones/us-east1-b/instances/vm', data)],
      `resource "google_compute_instance" "vm" {
        name = "vm"
        zone = "us-east1-b"
        metadata = { enable-oslogin = "TRUE", ssh-keys = "k" }
      }`,
    );
    expect(finding('google_compute_instance')?.verdict).toBe(verdict);
  });

  it.each([
    [undefined, 'in_sync'],
    [[{ name: 'OTHER' }], 'changed'],
  ])('classifies a service whose variables are given as %j %s', async (env, verdict) => {
    const data = { spec: { template: { spec: { containers: [{ image: 'api:1', env }] } } } };
    const { finding } = await parseExport(
      [buildExportRecord('run/Service', 'projects/shop/locations/us-east1/services/api', data)],
      `resource "google_cloud_run_v2_service" "api" {
        name = "api"
        location = "us-east1"
        template {
          containers {
            image = "api:1"
            env { name = "MODE" }
          }
        }
      }`,
    );
    expect(finding('google_cloud_run_v2_service')?.verdict).toBe(verdict);
  });

  it('counts a regional variant that has no definition as unmapped', async () => {
    const path = 'projects/shop/regions/us-east1/securityPolicies/edge';
    const { inventory } = await parseExport([buildExportRecord('compute/SecurityPolicy', path, { name: 'edge' })]);
    expect(inventory.live_metadata?.unmapped_asset_types).toEqual({ 'compute.googleapis.com/SecurityPolicy': 1 });
  });

  it("ties keys and grants under an account's number to an account that is listed by email", async () => {
    const policy = { bindings: [{ role: 'roles/iam.serviceAccountUser', members: ['group:dev@example.com'] }] };
    const { inventory, finding } = await parseExport([
      buildExportRecord('iam/ServiceAccount', `projects/shop/serviceAccounts/${EMAIL}`, {
        email: EMAIL,
        uniqueId: '1001',
      }),
      buildExportRecord('iam/ServiceAccountKey', 'projects/shop/serviceAccounts/1001/keys/abc', {
        keyType: 'USER_MANAGED',
      }),
      buildExportRecord('iam/ServiceAccount', 'projects/shop/serviceAccounts/1001', policy, 'iam_policy'),
    ]);
    expect(finding('google_service_account_iam_member')?.verdict).toBe('unmanaged');
    expect(JSON.stringify(inventory.resources.map(({ config }) => config))).not.toContain('1001');
  });

  it.each(['policies', 'alertPolicies'])('finds an alert policy under %s', async (collection) => {
    const { finding } = await parseExport([
      buildExportRecord('monitoring/AlertPolicy', `projects/111/${collection}/5`, { displayName: 'CPU' }),
    ]);
    expect(finding('google_monitoring_alert_policy')?.import_id).toContain('projects/shop/alertPolicies/5');
  });

  it.each([
    ['topics', 'missing'],
    ['Topic', 'unverified'],
  ])('beside another topic under /%s/, calls a declared one %s', async (collection, verdict) => {
    const { drift } = await parseExport([
      buildExportRecord('pubsub/Topic', `projects/shop/${collection}/other`, { name: 'other' }),
    ]);
    expect(drift.resources.find(({ name }) => name === 't')?.verdict).toBe(verdict);
  });

  it.each([
    ['speech/Config', false],
    ['dialogflow/LocationSettings', false],
    ['speech/Recognizer', true],
  ])('takes %s for an AI workload: %s', async (type, expected) => {
    const { inventory } = await parseExport([buildExportRecord(type, 'projects/111/locations/global/x', {})]);
    expect(inventory.ai_detection.has_ai_workload).toBe(expected);
  });

  it("addresses Firestore's first database as default, and files Cloud SQL under its provider's region", async () => {
    const { inventory } = await parseExport(
      [buildExportRecord('firestore/Database', 'projects/111/databases/(default)', { locationId: 'nam5' })],
      'resource "google_sql_database_instance" "db" { name = "db" }',
    );
    expect(inventory.resources.map(({ address, cluster_id }) => [address, cluster_id])).toEqual([
      ['google_firestore_database.default', 'database_firestore_nam5_001'],
      ['google_sql_database_instance.db', 'database_sql_us-east1_001'],
    ]);
  });

  it.each([
    ['iam.googleapis.com/ServiceAccount', '7 days'],
    ['iam.googleapis.com/ServiceAccount#iam', '36 hours'],
    ['secretmanager.googleapis.com/Secret', '7 hours'],
    ['workflows.googleapis.com/Workflow', '7 hours'],
    ['aiplatform.googleapis.com/Endpoint', '7 hours'],
  ])('says that %s can be %s behind', (kind, delay) => {
    expect(getRouteCaveats('inventory', kind).map(String)).toEqual([expect.stringContaining(delay)]);
  });

  it.each([
    ['us', 'us-east1', true],
    ['us-east1', 'us-east1-b', false],
    ['us-east1-b', 'us-east1', false],
    ['us-east1-b', 'us-east1-c', true],
  ])('with a gap in %s, proves absence in %s: %s', (location, requestedLocation, expected) => {
    const listingCoverage = {
      route: 'service',
      kinds: new Set(['kind']),
      coverageGaps: [{ location }],
      evidence: null,
    };
    expect(provesAbsence(listingCoverage as never, 'kind', requestedLocation)).toBe(expected);
  });
});

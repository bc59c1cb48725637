import { describe, expect, it } from 'vitest';
import { buildMockAsset } from '../../../../cloud/gcp.ts';
import { runStocktake } from '../../../../support/command.ts';
import { createTempDirectory, readJsonAtPath, readTree } from '../../../../support/directories.ts';
import {
  buildBucketAsset,
  buildComputeAsset,
  buildDefaultProject,
  buildFirewallAsset,
  buildVmAssets,
  formatServiceAgent,
  PROJECT_PATH,
  REGION,
  ZONE,
} from '../default-project.ts';

import {
  buildRunServiceAsset,
  buildSqlInstanceAsset,
  buildState,
  CANARY,
  PROVIDER,
  REGION_PATH,
  runDiscover,
} from './discover.ts';

describe('source with a state', () => {
  it('normalizes equivalent values, and reports what differs, what was edited and what is detached', async () => {
    const buildGroupManager = (locationPath: string) =>
      buildComputeAsset('InstanceGroupManager', `${locationPath}/instanceGroupManagers/web`, { targetSize: 1 });
    const assets = [
      buildComputeAsset('Network', 'global/networks/mynetwork', { autoCreateSubnetworks: false }),
      buildFirewallAsset('office', ['10.2.0.0/16', '10.1.0.0/16'], [{ IPProtocol: 'icmp' }]),
      buildFirewallAsset('default-allow-ssh', ['0.0.0.0/0'], [{ IPProtocol: 'tcp', ports: ['22', '2222'] }]),
      buildMockAsset('pubsub/Topic', `${PROJECT_PATH}/topics/orders`, { labels: {} }),
      buildGroupManager('regions/europe-west4'),
      buildGroupManager('zones/europe-west4-a'),
      ...buildVmAssets('worker'),
      buildComputeAsset('Disk', `zones/${ZONE}/disks/detached`, { sizeGb: '500' }),
      buildRunServiceAsset('api', { image: 'api:2' }),
      buildSqlInstanceAsset('orders-eu', { tier: 'db-custom-2-7680' }),
    ];
    const files = {
      'main.tf': `resource "google_cloud_run_v2_service" "api" {
          name     = "api"
          location = "${REGION}"
          template {
            containers { image = "api:1" }
          }
          lifecycle { ignore_changes = [template[0].containers[0].image] }
        }
        module "db" { source = "./modules/db" }
        ${PROVIDER}`,
      'modules/db/main.tf': `resource "google_sql_database_instance" "main" {
          for_each = toset(["eu"])
          name     = "orders-\${each.key}"
          settings { tier = "db-f1-micro" }
        }`,
      'terraform.tfstate': buildState({
        'google_compute_network.n': { id: 'mynetwork', name: 'mynetwork', project: 'shop', added_in_v99: [{ a: 1 }] },
        'google_compute_firewall.f': { name: 'office', project: 'shop', source_ranges: ['10.1.0.0/16', '10.2.0.0/16'] },
        'google_pubsub_topic.t': { name: 'orders', project: 'shop', labels: null },
        'google_compute_region_instance_group_manager.g': { name: 'web', project: 'shop', region: 'europe-west4' },
        'google_compute_instance_group_manager.g': { name: 'web', project: 'shop', zone: 'europe-west4-a' },
        'google_compute_instance.w': { name: 'worker', project: 'shop', zone: ZONE, metadata: { 'user-data': CANARY } },
        'google_cloud_run_v2_service.api': {
          name: 'api',
          project: 'shop',
          location: REGION,
          template: [{ containers: [{ image: 'api:1', resources: [{ limits: { cpu: '1', memory: '512Mi' } }] }] }],
        },
        'module.db.google_sql_database_instance.main["eu"]': {
          name: 'orders-eu',
          project: 'shop',
          settings: [{ tier: 'db-f1-micro' }],
        },
      }),
    };
    const { reported, getFinding, report } = await runDiscover(buildDefaultProject(assets), files);
    expect(reported).toEqual({
      'compute_firewall default-allow-ssh': 'unmanaged edited_default',
      'compute_disk detached': 'unmanaged not_in_terraform',
      'sql_database_instance orders-eu': 'changed settings.tier',
    });
    expect(report.summary.in_sync).toBe(7);
    expect(getFinding('compute_disk worker').reason).toBe('boot_disk');
    expect(getFinding('cloud_run_v2_service api').notes.join()).toContain('ignore_changes at main.tf:7');
    expect(getFinding('sql_database_instance orders-eu')).toMatchObject({
      address: 'module.db.google_sql_database_instance.main["eu"]',
      state_file: 'terraform.tfstate',
      declared_at: { file: 'modules/db/main.tf', line: 1 },
      differences: [{ cause: 'changed_outside_terraform' }],
    });
  });

  it('tells members from bindings, conditions from none, and service agents from external accounts', async () => {
    const [a, b] = ['user:a@example.com', 'user:b@example.com'];
    const externalAccount = 'serviceAccount:ci@other-project.iam.gserviceaccount.com';
    const condition = { title: 'until 2030', expression: 'request.time < timestamp("2030-01-01T00:00:00Z")' };
    const project = buildDefaultProject([], {
      'roles/logging.viewer': [a, b],
      'roles/monitoring.viewer': [a, b],
      'roles/browser': [a],
      'roles/spanner.admin': [b],
      'roles/pubsub.publisher': [formatServiceAgent('gcp-sa-pubsub'), externalAccount],
    });
    (project.policy!.bindings as object[]).push({ role: 'roles/browser', members: [a], condition });
    const grant = { project: 'shop', etag: 'BwOld' };
    const files = {
      'terraform.tfstate': buildState({
        'google_project_iam_member.logs': { ...grant, role: 'roles/logging.viewer', member: 'user:A@example.com' },
        'google_project_iam_binding.metrics': { ...grant, role: 'roles/monitoring.viewer', members: [a] },
        'google_project_iam_member.brief': { ...grant, role: 'roles/browser', member: a, condition: [condition] },
      }),
    };
    const { reported, getFinding, stdout } = await runDiscover(
      { ...project, disabled: ['cloudasset.googleapis.com'] },
      files,
    );
    expect(reported).toEqual({
      [`project_iam_member roles/logging.viewer ${b}`]: 'unmanaged not_in_terraform',
      [`project_iam_binding roles/monitoring.viewer ${b}`]: 'changed members',
      [`project_iam_member roles/browser ${a}`]: 'unmanaged not_in_terraform',
      [`project_iam_member roles/spanner.admin ${b}`]: 'unmanaged not_in_terraform',
      [`project_iam_member roles/pubsub.publisher ${externalAccount}`]: 'unmanaged not_in_terraform',
    });
    expect(getFinding(`project_iam_binding roles/monitoring.viewer ${b}`).notes.join()).toContain('would remove');
    expect(stdout.split('Worst findings')[1].split('\n').slice(1, 5).join()).toContain('spanner.admin');
  });

  it('keeps no secret from source, state or cloud, whatever the type', async () => {
    const assets = [
      buildRunServiceAsset('api', { image: 'api:1', env: [{ name: 'MODE', value: CANARY }] }),
      ...buildVmAssets('worker', { metadata: { items: [{ key: 'user-data', value: CANARY }] } }),
      buildMockAsset('cloudscheduler/Job', `${REGION_PATH}/jobs/nightly`, {
        httpTarget: { uri: `https://example.com/?k=${CANARY}`, headers: { 'X-Signature': CANARY } },
      }),
    ];
    const files = {
      'terraform.tfstate': buildState({
        'google_compute_instance_template.t': {
          name: 't',
          disk: [{ source_image_encryption_key: [{ raw_key: CANARY }] }],
        },
        'google_monitoring_notification_channel.c': { display_name: 'pager', labels: { url: CANARY } },
        'google_kms_secret_ciphertext.c': { id: `shop/us/ring/key/${CANARY}`, plaintext: CANARY, ciphertext: CANARY },
        'google_storage_hmac_key.k': { project: 'shop', secret: CANARY },
      }),
    };
    const { run, stdout, stderr } = await runDiscover(buildDefaultProject(assets), files);
    const outputText = JSON.stringify(readTree(run)) + stdout + stderr;
    expect(outputText).not.toContain(CANARY);
    for (const name of ['MODE', 'user-data', 'X-Signature']) expect(outputText).toContain(name);
  });
});

describe('several states', () => {
  const buildBucketState = (label: string) =>
    buildState({ [`google_storage_bucket.${label}`]: { name: 'both', project: 'shop' } });
  const files = {
    'a.json': buildBucketState('a'),
    'b.json': buildBucketState('b'),
    'cut.json': JSON.stringify(buildBucketState('c')).slice(0, 90),
  };
  const project = buildDefaultProject([buildBucketAsset('both'), buildBucketAsset('stray')]);
  const states = (...names: string[]) => ({ flags: names.flatMap((name) => ['--state', name]) });

  it('give one result in either order, with double ownership as a finding', async () => {
    const [first, second] = await Promise.all([
      runDiscover(project, files, states('a.json', 'b.json')),
      runDiscover(project, files, states('b.json', 'a.json')),
    ]);
    expect(first.reported).toEqual({
      'storage_bucket both': 'changed owned_twice',
      'storage_bucket stray': 'unmanaged not_in_terraform',
    });
    expect(second.report.resources).toEqual(first.report.resources);
  });

  it('leave unverified what an unreadable one might own, and name it', async () => {
    const unreadableStates = {
      ...files,
      'old.json': { version: 2, modules: [] },
      'sealed.json': { encrypted_data: 'AAAA', encryption_version: 'v0' },
    };
    const { getFinding, stdout, stderr } = await runDiscover(
      project,
      unreadableStates,
      states('a.json', 'cut.json', 'old.json', 'sealed.json'),
    );
    expect(getFinding('storage_bucket both').verdict).toBe('in_sync');
    expect(getFinding('storage_bucket stray')).toMatchObject({ verdict: 'unverified', likely: 'unmanaged' });
    for (const pattern of [/cut\.json/, /old\.json.*version 2/, /sealed\.json.*encrypted/])
      expect(stdout + stderr).toMatch(pattern);
  });

  it('are refused at once when a pattern matches none', async () => {
    const { code, stderr } = await runStocktake(['discover', '--state', 'envs/*.tfstate'], {
      cwd: createTempDirectory(files),
    });
    expect([code, stderr]).toEqual([2, expect.stringContaining('envs/*.tfstate')]);
  });

  it('are not needed for an inventory', async () => {
    const { report, run } = await runDiscover(project, {});
    expect(report).toMatchObject({ assessed: false, summary: { unmanaged: 0 } });
    expect(readJsonAtPath(run, 'gcp-resource-inventory.json').summary.primary_resources).toBe(2);
  });
});

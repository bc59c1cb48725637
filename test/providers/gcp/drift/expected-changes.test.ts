import { describe, expect, it } from 'vitest';
import { UNKNOWN } from '../../../../src/model/partial.ts';
import { buildDeclaredResource, buildGcpAsset, buildSummaryAsset, declareInCode, declareInState } from './scenario.ts';
import { computeSingleFinding, sourceLocation } from './single-finding.ts';

describe('labels', () => {
  const buildTopicAssets = (labels) => [buildGcpAsset('pubsub/Topic', 'topics/t', { labels })];
  const declareTopic = (sides) => [buildDeclaredResource('google_pubsub_topic.t', sides)];
  const buildTopicState = (labels, more = {}) => ({
    name: 't',
    project: 'shop',
    labels,
    terraform_labels: labels,
    effective_labels: labels,
    ...more,
  });

  it("adds the provider's default labels, and leaves Google's own out", () => {
    const terraform = declareTopic({
      code: { name: 't', labels: { team: 'web' } },
      state: buildTopicState({ team: 'web', env: 'prod' }, { labels: { team: 'web' } }),
      providerDefaults: { default_labels: { env: 'prod' } },
    });
    expect(
      computeSingleFinding({
        assets: buildTopicAssets({ team: 'web', env: 'prod', 'goog-terraform-provisioned': 'true' }),
        terraform,
      }).verdict,
    ).toBe('in_sync');
  });

  it('reports a label added since the last refresh, with low severity', () => {
    const terraform = declareTopic({
      code: { name: 't', labels: { team: 'web' } },
      state: buildTopicState({ team: 'web' }),
    });
    expect(computeSingleFinding({ assets: buildTopicAssets({ team: 'web', owner: 'ops' }), terraform })).toMatchObject({
      severity: 'low',
      differences: [{ field: 'labels', cause: 'changed_outside_terraform' }],
    });
  });

  it('accepts a label that a refresh has seen and Terraform does not manage', () => {
    const live = { team: 'web', owner: 'ops' };
    const terraform = declareTopic({
      code: { name: 't', labels: { team: 'web' } },
      state: buildTopicState({ team: 'web' }, { effective_labels: live }),
    });
    expect(computeSingleFinding({ assets: buildTopicAssets(live), terraform }).verdict).toBe('in_sync');
  });

  it('holds source alone to its own keys', () => {
    const terraform = declareTopic({ code: { name: 't', labels: { team: 'web' } } });
    expect(computeSingleFinding({ assets: buildTopicAssets({ team: 'web', owner: 'ops' }), terraform }).verdict).toBe(
      'in_sync',
    );
    expect(computeSingleFinding({ assets: buildTopicAssets({ team: 'data' }), terraform }).verdict).toBe('changed');
  });

  it('says nothing from the source when a label is unknown', () => {
    const terraform = declareTopic({ code: { name: 't', labels: { team: UNKNOWN } } });
    expect(computeSingleFinding({ assets: buildTopicAssets({ team: 'web' }), terraform })).toMatchObject({
      verdict: 'in_sync',
      compared_fields: [],
    });
  });
});

describe('changes that are no drift', () => {
  it.each([
    [true, 30, 'expected_growth'],
    [false, 30, 'fields_differ'],
    [true, 10, 'fields_differ'],
  ])('Cloud SQL with autoresize %s, from 20 to %i GB, is %s', (storageAutoResize, size, reason) => {
    const assets = [
      buildGcpAsset('sqladmin/Instance', 'instances/db', {
        settings: { dataDiskSizeGb: String(size), storageAutoResize },
      }),
    ];
    const terraform = [
      declareInState('google_sql_database_instance.db', { name: 'db', settings: [{ disk_size: 20 }] }),
    ];
    expect(computeSingleFinding({ assets, terraform }).reason).toBe(reason);
  });

  it.each([
    ['1.30', 'in_sync'],
    ['1.29.4-gke.10', 'in_sync'],
    ['latest', 'in_sync'],
    ['1.31', 'changed'],
  ])('a GKE control plane at 1.30.2 with a minimum of %s is %s', (minimum, verdict) => {
    const assets = [
      buildGcpAsset('container/Cluster', 'zones/us-east1-b/clusters/main', { currentMasterVersion: '1.30.2-gke.100' }),
    ];
    const code = { name: 'main', location: 'us-east1-b', min_master_version: minimum };
    expect(
      computeSingleFinding({ assets, terraform: [declareInCode('google_container_cluster.main', code)] }).verdict,
    ).toBe(verdict);
  });

  it.each([
    [['ssh-keys'], 'ignore_changes'],
    [['ssh-keys', 'enable-oslogin'], 'fields_differ'],
  ])('ignoring one metadata key, with %j added, is %s', (keys, reason) => {
    const items = ['role', ...keys].map((key) => ({ key, value: 'x' }));
    const assets = [buildGcpAsset('compute/Instance', 'zones/us-east1-b/instances/web', { metadata: { items } })];
    const state = { name: 'web', zone: 'us-east1-b', metadata: { role: 'x' } };
    const ignoreChanges = [{ path: ['metadata', 'ssh-keys'], at: sourceLocation }];
    expect(
      computeSingleFinding({
        assets,
        terraform: [declareInState('google_compute_instance.web', state, { ignoreChanges })],
      }).reason,
    ).toBe(reason);
  });

  it('takes an empty list in the source for one that Google fills in', () => {
    const assets = [
      buildGcpAsset('compute/Firewall', 'global/firewalls/out', {
        direction: 'EGRESS',
        destinationRanges: ['0.0.0.0/0'],
      }),
    ];
    const code = { name: 'out', direction: 'EGRESS', destination_ranges: [] };
    expect(
      computeSingleFinding({ assets, terraform: [declareInCode('google_compute_firewall.out', code)] }).verdict,
    ).toBe('in_sync');
  });

  it("leaves a security policy's rules to their own resources when its block has none", () => {
    const assets = [
      buildGcpAsset('compute/SecurityPolicy', 'global/securityPolicies/edge', {
        rules: [{ priority: 10, action: 'deny(403)' }],
      }),
    ];
    const computeVerdict = (more) =>
      computeSingleFinding({
        assets,
        terraform: [declareInState('google_compute_security_policy.edge', { name: 'edge', rule: [] }, more)],
      }).verdict;
    expect([computeVerdict({ code: { name: 'edge' } }), computeVerdict({})]).toEqual(['in_sync', 'changed']);
  });

  it.each([
    ['enable-oslogin', 'in_sync'],
    ['serial-port-enable', 'changed'],
  ])("when only %s of a VM's metadata keys was captured, it is %s", (key, verdict) => {
    const isPathCaptured = (path) => !path.startsWith('metadata');
    const assets = [
      buildGcpAsset(
        'compute/Instance',
        'zones/us-east1-b/instances/web',
        { metadata: { items: [{ key }] } },
        { isPathCaptured },
      ),
    ];
    const state = { name: 'web', zone: 'us-east1-b', metadata: { 'enable-oslogin': 'TRUE', role: 'web' } };
    expect(
      computeSingleFinding({ assets, terraform: [declareInState('google_compute_instance.web', state)] }).verdict,
    ).toBe(verdict);
  });

  it('does not call a resource in sync when only a summary of it was captured', () => {
    const terraform = [
      declareInState('google_redis_instance.cache', { name: 'cache', region: 'us-east1', memory_size_gb: 1 }),
    ];
    const finding = computeSingleFinding({
      assets: [buildSummaryAsset('redis/Instance', 'locations/us-east1/instances/cache')],
      terraform,
    });
    expect(finding).toMatchObject({ verdict: 'unverified', reason: 'settings_not_captured', likely: 'in_sync' });
  });
});

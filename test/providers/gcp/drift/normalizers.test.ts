import { describe, expect, it } from 'vitest';
import {
  isSameResourceReference,
  normalizeByteQuantity,
  normalizeCpuQuantity,
  normalizeDuration,
} from '../../../../src/providers/gcp/resources/normalizers.ts';
import {
  buildGcpAsset,
  COMPUTE,
  computeScenarioFindings,
  computeScenarioVerdicts,
  declareInCode,
  declareInState,
  PROJECT_NUMBER,
} from './scenario.ts';
import { computeSingleFinding, listChangedFields, sourceLocation } from './single-finding.ts';

describe('equivalent values in different formats', () => {
  it('builds the key from project and name, whatever the id in state', () => {
    const finding = computeSingleFinding({
      assets: [buildGcpAsset('compute/Network', 'global/networks/mynetwork')],
      terraform: [declareInState('google_compute_network.main', { id: 'mynetwork', name: 'mynetwork' })],
    });
    expect(finding).toMatchObject({ verdict: 'in_sync', id: 'gcp:compute/projects/shop/global/networks/mynetwork' });
  });

  it('takes null labels for empty ones, and ranges in any order', () => {
    const rule = {
      sourceRanges: ['10.1.0.0/16', '10.0.0.1'],
      allowed: [
        { IPProtocol: 'tcp', ports: ['443'] },
        { IPProtocol: 'tcp', ports: ['80'] },
      ],
    };
    const buildFirewall = (ranges) =>
      declareInState('google_compute_firewall.web', {
        name: 'web',
        source_ranges: ranges,
        allow: [{ protocol: 'TCP', ports: [80, '443-443'] }],
      });
    const assets = [
      buildGcpAsset('compute/Firewall', 'global/firewalls/web', rule),
      buildGcpAsset('pubsub/Topic', 'topics/t', { labels: {} }),
    ];
    const topic = declareInState('google_pubsub_topic.t', { name: 't', labels: null });
    expect(
      computeScenarioVerdicts({ assets, terraform: [buildFirewall(['10.0.0.1/32', '10.1.0.0/16']), topic] }),
    ).toEqual({
      web: 'in_sync fields_agree',
      t: 'in_sync fields_agree',
    });
    expect(computeScenarioFindings({ assets, terraform: [buildFirewall(['10.1.0.0/16']), topic] })[0]).toMatchObject({
      verdict: 'changed',
      severity: 'high',
    });
  });

  describe('a Cloud Run service', () => {
    const buildService = (limits) =>
      buildGcpAsset('run/Service', 'locations/europe-west1/services/api', {
        metadata: {
          name: 'api',
          labels: { 'cloud.googleapis.com/location': 'europe-west1' },
          annotations: { 'run.googleapis.com/operation-id': 'x', 'run.googleapis.com/ingress': 'all' },
        },
        spec: { template: { spec: { containers: [{ image: 'api:2', resources: { limits } }] } } },
      });
    const declareService = (container, more = {}) =>
      declareInCode(
        'google_cloud_run_v2_service.api',
        { name: 'api', location: 'europe-west1', template: [{ containers: [container] }] },
        more,
      );

    it.each([
      [{ memory: '1024Mi' }, 'in_sync'],
      [{ memory: '1Gi', cpu: 1 }, 'in_sync'],
      [{ memory: '2Gi' }, 'changed'],
      [{ cpu: '2' }, 'changed'],
    ])('with limits %j is %s against 1000m and 1Gi', (limits, verdict) => {
      const scenario = {
        assets: [buildService({ cpu: '1000m', memory: '1Gi' })],
        terraform: [declareService({ resources: [{ limits }] })],
      };
      expect(computeSingleFinding(scenario).verdict).toBe(verdict);
    });

    it('accepts an image that the source ignores, and cites the line', () => {
      const ignoreChanges = [{ path: ['template', 'containers', 'image'], at: sourceLocation }];
      const finding = computeSingleFinding({
        assets: [buildService({})],
        terraform: [declareService({ image: 'api:1' }, { ignoreChanges })],
      });
      expect(finding).toMatchObject({
        verdict: 'in_sync',
        reason: 'ignore_changes',
        notes: [expect.stringContaining('main.tf:9')],
      });
    });

    it('is one kind with the v1 type', () => {
      const template = [{ spec: [{ containers: [{ image: 'api:1' }] }] }];
      const finding = computeSingleFinding({
        assets: [buildService({})],
        terraform: [
          declareInState('google_cloud_run_service.api', { name: 'api', location: 'europe-west1', template }),
        ],
      });
      expect(listChangedFields(finding)).toEqual(['template.spec.containers.image']);
    });

    it('is unverified when the API answered in a shape that is not known', () => {
      const other = buildGcpAsset('run/Service', 'locations/europe-west1/services/api', {
        template: { containers: [{ image: 'api:2' }] },
      });
      expect(computeSingleFinding({ assets: [other], terraform: [declareService({ image: 'api:1' })] })).toMatchObject({
        verdict: 'unverified',
        likely: 'in_sync',
      });
    });
  });

  it('distinguishes groups of one name in a region and in a zone', () => {
    const findings = computeScenarioFindings({
      assets: ['regions/europe-west4', 'zones/europe-west4-a'].map((place) =>
        buildGcpAsset('compute/InstanceGroupManager', `${place}/instanceGroupManagers/web`),
      ),
      terraform: [
        declareInState('google_compute_region_instance_group_manager.web', { name: 'web', region: 'europe-west4' }),
      ],
    });
    expect(findings.map(({ type, location, verdict }) => [type, location, verdict])).toEqual([
      ['google_compute_instance_group_manager', 'europe-west4-a', 'unmanaged'],
      ['google_compute_region_instance_group_manager', 'europe-west4', 'in_sync'],
    ]);
  });

  it('sees a first-generation function once, in whichever shapes it was listed', () => {
    const path = 'locations/us-east1/functions/resize';
    const shapes = [
      buildGcpAsset('cloudfunctions/CloudFunction', path, {
        runtime: 'nodejs20',
        availableMemoryMb: 256,
        timeout: '60s',
      }),
      buildGcpAsset('cloudfunctions/Function', path, {
        environment: 'GEN_1',
        buildConfig: { runtime: 'nodejs20' },
        serviceConfig: { availableMemory: '256M', timeoutSeconds: 60 },
      }),
    ];
    const state = { name: 'resize', region: 'us-east1', runtime: 'nodejs20', available_memory_mb: 256, timeout: 60 };
    for (const assets of [shapes, [shapes[0]], [shapes[1]]]) {
      expect(computeSingleFinding({ assets })).toMatchObject({
        type: 'google_cloudfunctions_function',
        verdict: 'unmanaged',
      });
      const finding = computeSingleFinding({
        assets,
        terraform: [declareInState('google_cloudfunctions_function.resize', state)],
      });
      expect(finding).toMatchObject({
        verdict: 'in_sync',
        compared_fields: ['available_memory_mb', 'runtime', 'timeout'],
      });
    }
  });

  it('reads what people write for a VM as what the API answers', () => {
    const vm = buildGcpAsset('compute/Instance', 'zones/us-east1-b/instances/web', {
      machineType: `${COMPUTE}/zones/us-east1-b/machineTypes/custom-2-4096`,
      networkInterfaces: [{ network: `${COMPUTE}/global/networks/main`, accessConfigs: [{ natIP: '203.0.113.1' }] }],
      serviceAccounts: [
        {
          email: `${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`,
          scopes: ['https://www.googleapis.com/auth/devstorage.read_only'],
        },
      ],
    });
    const code = {
      name: 'web',
      machine_type: 'n1-custom-2-4096',
      network_interface: [{ network: 'main', access_config: [{}] }],
      service_account: [{ email: 'default', scopes: ['storage-ro'] }],
      guest_accelerator: [{ type: 'nvidia-l4', count: 0 }],
    };
    const finding = computeSingleFinding({
      assets: [vm],
      terraform: [declareInCode('google_compute_instance.web', code, { providerDefaults: { zone: 'us-east1-b' } })],
    });
    expect(finding.verdict).toBe('in_sync');
    expect(finding.compared_fields).toHaveLength(6);
  });

  it.each([
    ['TXT', 'v=spf1 -all', '"v=spf1 -all"'],
    ['TXT', '"abc""def"', '"abc" "def"'],
    ['AAAA', '2001:DB8:0:0:0:0:0:1', '2001:db8::1'],
    ['CNAME', 'Web.Example.com.', 'web.example.com.'],
  ])('takes the %s record %s for %s', (type, written, stored) => {
    const record = buildGcpAsset('dns/ResourceRecordSet', `managedZones/main/rrsets/www.example.com./${type}`, {
      name: 'www.example.com.',
      type,
      rrdatas: [stored],
    });
    const code = { name: 'WWW.example.com', managed_zone: 'main', type, rrdatas: [written] };
    expect(
      computeSingleFinding({ assets: [record], terraform: [declareInCode('google_dns_record_set.www', code)] }).verdict,
    ).toBe('in_sync');
  });

  it("leaves Certificate Manager's certificates out of a proxy's own, as the provider does", () => {
    const sslCertificates = ['//certificatemanager.googleapis.com/projects/shop/locations/global/certificates/web'];
    const assets = [buildGcpAsset('compute/TargetHttpsProxy', 'global/targetHttpsProxies/web', { sslCertificates })];
    const terraform = [declareInState('google_compute_target_https_proxy.web', { name: 'web', ssl_certificates: [] })];
    expect(computeSingleFinding({ assets, terraform }).verdict).toBe('in_sync');
  });

  it('brings quantities to one format', () => {
    expect(['1024Mi', '1Gi', '1073741824', '0.5Gi', '512M'].map(normalizeByteQuantity)).toEqual([
      '1Gi',
      '1Gi',
      '1Gi',
      '512Mi',
      '512M',
    ]);
    expect(['1000m', 1, '0.5', '500m'].map(normalizeCpuQuantity)).toEqual(['1', '1', '0.5', '0.5']);
    expect([600, '600s', '600.000s', '10m', '0h10m0s'].map(normalizeDuration)).toEqual(Array(5).fill('600s'));
  });

  it("lets a project's number stand for its id, and no other project", () => {
    expect(isSameResourceReference('projects/123/topics/a', 'projects/shop/topics/a')).toBe(true);
    expect(isSameResourceReference('a', 'projects/shop/topics/a')).toBe(true);
    const subnet = 'projects/shop/regions/us-east1/subnetworks/a';
    for (const shortPath of ['us-east1/a', 'shop/us-east1/a', '123/us-east1/a']) {
      expect([isSameResourceReference(shortPath, subnet), isSameResourceReference(subnet, shortPath)]).toEqual([
        true,
        true,
      ]);
    }
    for (const other of ['us-west1/a', 'host/us-east1/a', 'us-east1/b'])
      expect(isSameResourceReference(other, subnet)).toBe(false);
    expect(isSameResourceReference('shop/a', 'projects/shop/global/networks/a')).toBe(true);
    expect(isSameResourceReference('host/a', 'projects/shop/global/networks/a')).toBe(false);
    expect(isSameResourceReference('global/ring/a', 'projects/shop/locations/global/keyRings/ring/cryptoKeys/a')).toBe(
      true,
    );
    expect(isSameResourceReference('projects/other/topics/a', 'projects/shop/topics/a')).toBe(false);
  });
});

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildMockAsset, type MockAsset, type MockProject } from '../cloud/gcp.ts';

// An organisation of projects with 500 resources each: VMs, firewalls, buckets, topics and subscriptions. States have
// the attributes that the Google provider records for each type. One resource in 50 has drifted.

const COMPUTE_URL = 'https://www.googleapis.com/compute/v1';
const labels = { env: 'prod', team: 'platform' };
const labelAttributes = { labels, terraform_labels: labels, effective_labels: labels };
const fillAttributes = (names: string, value: unknown) =>
  Object.fromEntries(names.split(' ').map((name) => [name, value]));

type ResourceFactory = (
  project: string,
  name: string,
  isDrifted: boolean,
) => [type: string, state: object, live: MockAsset];

const buildVm: ResourceFactory = (project, name, isDrifted) => {
  const zone = `projects/${project}/zones/us-central1-a`;
  const id = `${zone}/instances/${name}`;
  const network = `${COMPUTE_URL}/projects/${project}/global/networks/main`;
  const state = {
    ...{
      id,
      name,
      project,
      zone: 'us-central1-a',
      self_link: `${COMPUTE_URL}/${id}`,
      machine_type: 'e2-medium',
      tags: ['web'],
      ...labelAttributes,
    },
    ...{
      cpu_platform: 'Intel Broadwell',
      current_status: 'RUNNING',
      instance_id: '4815162342481516234',
      metadata: { 'enable-oslogin': 'TRUE' },
    },
    ...{
      creation_timestamp: '2025-03-04T02:00:00.000-08:00',
      ...fillAttributes('label_fingerprint metadata_fingerprint tags_fingerprint', '42WmSpB8rSM='),
    },
    ...fillAttributes(
      'advanced_machine_features attached_disk confidential_instance_config guest_accelerator instance_encryption_key network_performance_config params reservation_affinity resource_policies scratch_disk service_account',
      [],
    ),
    ...fillAttributes('allow_stopping_for_update desired_status metadata_startup_script timeouts', null),
    ...fillAttributes('can_ip_forward deletion_protection enable_display', false),
    ...fillAttributes('description hostname key_revocation_action_type min_cpu_platform', ''),
    boot_disk: [
      {
        auto_delete: true,
        device_name: 'persistent-disk-0',
        mode: 'READ_WRITE',
        source: `${COMPUTE_URL}/${zone}/disks/${name}`,
        initialize_params: [
          {
            size: 10,
            type: 'pd-standard',
            image: `${COMPUTE_URL}/projects/debian-cloud/global/images/debian-12`,
            labels: {},
          },
        ],
      },
    ],
    network_interface: [
      {
        name: 'nic0',
        network,
        network_ip: '10.0.0.2',
        stack_type: 'IPV4_ONLY',
        queue_count: 0,
        ...fillAttributes('access_config alias_ip_range ipv6_access_config', []),
      },
    ],
    scheduling: [
      {
        automatic_restart: true,
        on_host_maintenance: 'MIGRATE',
        preemptible: false,
        provisioning_model: 'STANDARD',
        node_affinities: [],
      },
    ],
    shielded_instance_config: [{ enable_integrity_monitoring: true, enable_secure_boot: false, enable_vtpm: true }],
  };
  const live = {
    ...{
      machineType: `${COMPUTE_URL}/${zone}/machineTypes/${isDrifted ? 'e2-standard-8' : 'e2-medium'}`,
      status: 'RUNNING',
      labels,
      tags: { items: ['web'] },
    },
    metadata: { items: [{ key: 'enable-oslogin', value: 'TRUE' }] },
    disks: [{ boot: true, autoDelete: true, source: `${COMPUTE_URL}/${zone}/disks/${name}`, diskSizeGb: '10' }],
    networkInterfaces: [{ name: 'nic0', network, networkIP: '10.0.0.2', stackType: 'IPV4_ONLY' }],
    scheduling: {
      automaticRestart: true,
      onHostMaintenance: 'MIGRATE',
      preemptible: false,
      provisioningModel: 'STANDARD',
    },
    shieldedInstanceConfig: { enableIntegrityMonitoring: true, enableSecureBoot: false, enableVtpm: true },
  };
  return ['google_compute_instance', state, buildMockAsset('compute/Instance', id, live)];
};

const buildFirewall: ResourceFactory = (project, name) => {
  const id = `projects/${project}/global/firewalls/${name}`;
  const network = `${COMPUTE_URL}/projects/${project}/global/networks/main`;
  const state = {
    ...{
      id,
      name,
      project,
      network,
      self_link: `${COMPUTE_URL}/${id}`,
      direction: 'INGRESS',
      priority: 1000,
      disabled: false,
      description: '',
    },
    ...{
      allow: [{ protocol: 'tcp', ports: ['443'] }],
      source_ranges: ['10.0.0.0/8'],
      target_tags: ['web'],
      creation_timestamp: '2025-03-04T02:00:00.000-08:00',
    },
    ...fillAttributes(
      'deny destination_ranges log_config params source_service_accounts source_tags target_service_accounts',
      [],
    ),
    ...fillAttributes('enable_logging timeouts', null),
  };
  const live = {
    network,
    direction: 'INGRESS',
    priority: 1000,
    allowed: [{ IPProtocol: 'tcp', ports: ['443'] }],
    sourceRanges: ['10.0.0.0/8'],
    targetTags: ['web'],
  };
  return ['google_compute_firewall', state, buildMockAsset('compute/Firewall', id, live)];
};

const buildBucket: ResourceFactory = (project, shortName) => {
  const name = `${project}-${shortName}`;
  const state = {
    ...{
      id: name,
      name,
      project,
      project_number: 1234,
      location: 'US',
      storage_class: 'STANDARD',
      url: `gs://${name}`,
      rpo: 'DEFAULT',
      ...labelAttributes,
    },
    ...{
      self_link: `https://www.googleapis.com/storage/v1/b/${name}`,
      uniform_bucket_level_access: true,
      public_access_prevention: 'inherited',
    },
    ...fillAttributes(
      'autoclass cors custom_placement_config encryption ip_filter lifecycle_rule logging retention_policy versioning website',
      [],
    ),
    ...fillAttributes('default_event_hold enable_object_retention force_destroy requester_pays', false),
    ...fillAttributes('time_created updated', '2025-03-04T10:00:00.000Z'),
    ...{
      hierarchical_namespace: [{ enabled: false }],
      soft_delete_policy: [{ effective_time: '2025-03-04T10:00:00.000Z', retention_duration_seconds: 604800 }],
      timeouts: null,
    },
  };
  const iamConfiguration = { uniformBucketLevelAccess: { enabled: true }, publicAccessPrevention: 'inherited' };
  return [
    'google_storage_bucket',
    state,
    buildMockAsset('storage/Bucket', name, {
      storageClass: 'STANDARD',
      labels,
      rpo: 'DEFAULT',
      iamConfiguration,
      softDeletePolicy: { retentionDurationSeconds: '604800' },
    }),
  ];
};

const buildTopic: ResourceFactory = (project, name) => {
  const id = `projects/${project}/topics/${name}`;
  const state = {
    ...{
      id,
      name,
      project,
      ...labelAttributes,
      ...fillAttributes('kms_key_name message_retention_duration', ''),
      ...fillAttributes('tags timeouts', null),
    },
    ...fillAttributes('ingestion_data_source_settings message_storage_policy message_transforms schema_settings', []),
  };
  return ['google_pubsub_topic', state, buildMockAsset('pubsub/Topic', id, { labels })];
};

const buildSubscription: ResourceFactory = (project, name) => {
  const id = `projects/${project}/subscriptions/${name}`;
  const topicName = `projects/${project}/topics/r-3`;
  const state = {
    ...{
      id,
      name,
      project,
      topic: topicName,
      ack_deadline_seconds: 20,
      message_retention_duration: '604800s',
      filter: '',
      ...labelAttributes,
      ...fillAttributes('tags timeouts', null),
    },
    ...fillAttributes(
      'bigquery_config cloud_storage_config dead_letter_policy message_transforms push_config retry_policy',
      [],
    ),
    ...fillAttributes('enable_exactly_once_delivery enable_message_ordering retain_acked_messages', false),
    expiration_policy: [{ ttl: '2678400s' }],
  };
  const live = {
    topic: topicName,
    ackDeadlineSeconds: 20,
    messageRetentionDuration: '604800s',
    expirationPolicy: { ttl: '2678400s' },
    labels,
  };
  return ['google_pubsub_subscription', state, buildMockAsset('pubsub/Subscription', id, live)];
};

const RESOURCE_FACTORIES = [buildVm, buildFirewall, buildBucket, buildTopic, buildSubscription];

/** Writes a state for each project under `workspace`, and returns the live side. */
export function generateOrganisation(workspace: string, projectCount: number): MockProject[] {
  return Array.from({ length: projectCount }, (_, index) => {
    const id = `project-${index}`;
    const generatedResources = Array.from({ length: 500 }, (_, n) =>
      RESOURCE_FACTORIES[n % RESOURCE_FACTORIES.length](id, `r-${n}`, n % 50 === 0),
    );
    const resources = generatedResources.map(([type, attributes], n) => ({
      ...{ mode: 'managed', type, name: `r${n}`, provider: 'provider["registry.terraform.io/hashicorp/google"]' },
      instances: [
        { schema_version: 0, attributes, sensitive_attributes: [], private: 'eyJzY2hlbWFfdmVyc2lvbiI6IjAifQ==' },
      ],
    }));
    mkdirSync(join(workspace, id), { recursive: true });
    writeFileSync(
      join(workspace, id, 'terraform.tfstate'),
      JSON.stringify({ version: 4, terraform_version: '1.13.4', serial: 1, lineage: id, resources }, null, 2),
    );
    return { id, number: String(100_000 + index), assets: generatedResources.map(([, , live]) => live) };
  });
}

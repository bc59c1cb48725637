import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildMockAsset, createGcpService } from '../cloud/gcp.ts';
import { createHerokuService } from '../cloud/heroku.ts';
import { createOpenaiService } from '../cloud/openai.ts';
import type { MockService } from '../cloud/server.ts';
import { buildCompanyGcpResources, HEROKU, OPENAI } from '../demo/company.ts';
import { copyCompanyWorkspace } from '../demo/workspace.ts';
import { buildChangedCompanyAccount, buildCompanyStateEntries } from '../providers/heroku/drift/company.ts';

// The sample company, and with it things whose verdict rests on a second listing: what a parent made, what lives
// inside another resource, and every Heroku type.

const PROJECT_PATH = 'projects/larkspur-prod';
const ZONE = `${PROJECT_PATH}/zones/europe-west1-b`;
const COMPUTE_URL = 'https://www.googleapis.com/compute/v1';
const REGION = `${PROJECT_PATH}/locations/europe-west1`;

const CHILDREN = [
  buildMockAsset('compute/Instance', `${ZONE}/instances/bastion`, {
    machineType: `${COMPUTE_URL}/${ZONE}/machineTypes/e2-small`,
    disks: [{ boot: true, autoDelete: true, source: `${COMPUTE_URL}/${ZONE}/disks/bastion` }],
  }),
  buildMockAsset('compute/Disk', `${ZONE}/disks/bastion`, {
    sizeGb: '10',
    users: [`${COMPUTE_URL}/${ZONE}/instances/bastion`],
  }),
  buildMockAsset('compute/Disk', `${ZONE}/disks/detached`, { sizeGb: '200' }),
  buildMockAsset('container/Cluster', `${PROJECT_PATH}/locations/europe-west1-b/clusters/batch`, {
    id: '1a2b3c4d5e6f',
    nodePools: [
      {
        name: 'default-pool',
        instanceGroupUrls: [`${COMPUTE_URL}/${ZONE}/instanceGroupManagers/gke-batch-default-pool-1a2b3c4d-grp`],
      },
    ],
  }),
  buildMockAsset('compute/InstanceGroupManager', `${ZONE}/instanceGroupManagers/gke-batch-default-pool-1a2b3c4d-grp`, {
    baseInstanceName: 'gke-batch-default-pool-1a2b3c4d',
    targetSize: 1,
  }),
  buildMockAsset('compute/Instance', `${ZONE}/instances/gke-batch-default-pool-1a2b3c4d-x7k2`, {
    labels: { 'goog-gke-node': '', 'goog-k8s-cluster-name': 'batch' },
  }),
  buildMockAsset('compute/Firewall', `${PROJECT_PATH}/global/firewalls/gke-batch-1a2b3c4d-vms`, {
    targetTags: ['gke-batch-1a2b3c4d-node'],
  }),
  buildMockAsset('cloudfunctions/Function', `${REGION}/functions/resize`, {
    environment: 'GEN_2',
    buildConfig: { runtime: 'nodejs22' },
    serviceConfig: { service: `${REGION}/services/resize` },
  }),
  buildMockAsset('run/Service', `${REGION}/services/resize`, {
    metadata: {
      name: 'resize',
      labels: { 'cloud.googleapis.com/location': 'europe-west1', 'goog-managed-by': 'cloudfunctions' },
    },
  }),
  buildMockAsset('compute/Subnetwork', 'projects/larkspur-prod/regions/us-east1/subnetworks/auto', {
    network: `${COMPUTE_URL}/${PROJECT_PATH}/global/networks/auto`,
    ipCidrRange: '10.142.0.0/20',
  }),
  buildMockAsset('compute/Network', `${PROJECT_PATH}/global/networks/auto`, { autoCreateSubnetworks: true }),
  buildMockAsset('sqladmin/Database', `${PROJECT_PATH}/instances/orders-prod/databases/orders`, { charset: 'UTF8' }),
  buildMockAsset('sqladmin/Database', `${PROJECT_PATH}/instances/orders-prod/databases/postgres`, { charset: 'UTF8' }),
  buildMockAsset(
    'dns/ResourceRecordSet',
    `${PROJECT_PATH}/managedZones/larkspur-public/rrsets/www.larkspur.example./A`,
    {
      ttl: 60,
      rrdatas: ['203.0.113.7'],
    },
  ),
  buildMockAsset('dns/ResourceRecordSet', `${PROJECT_PATH}/managedZones/larkspur-public/rrsets/larkspur.example./NS`, {
    ttl: 21600,
    rrdatas: ['ns.example.'],
  }),
];

const project = 'larkspur-prod';
const DECLARED = [
  ['google_compute_instance.bastion', { project, zone: 'europe-west1-b', name: 'bastion', machine_type: 'e2-micro' }],
  ['google_container_cluster.batch', { project, location: 'europe-west1-b', name: 'batch' }],
  [
    'google_cloudfunctions2_function.resize',
    { project, location: 'europe-west1', name: 'resize', build_config: [{ runtime: 'nodejs20' }] },
  ],
  ['google_compute_network.auto', { project, name: 'auto', auto_create_subnetworks: true }],
  ['google_sql_database.orders', { project, instance: 'orders-prod', name: 'orders' }],
  [
    'google_dns_record_set.www',
    { project, managed_zone: 'larkspur-public', name: 'www.larkspur.example.', type: 'A', ttl: 300 },
  ],
  ['google_project_iam_binding.editors', { project, role: 'roles/editor', members: ['group:dev@example.com'] }],
  [
    'google_storage_bucket_iam_member.gone',
    { bucket: 'b/larkspur-invoices', role: 'roles/storage.admin', member: 'group:finance@example.com' },
  ],
];

/** Pages are short, so that faults meet paging. The variant picks the asset list, search, or the services alone. */
export function createEdgeCaseServices(variant = 0): MockService[] {
  const google = { ...buildCompanyGcpResources(), pageSize: 4, access: variant % 3 === 1 ? 'viewer' : 'full' };
  google.projects[0].assets.push(...CHILDREN);
  google.projects[0].policy = {
    bindings: [{ role: 'roles/editor', members: ['group:dev@example.com', 'group:all@example.com'] }],
  };
  if (variant % 3 === 2) for (const each of google.projects) each.disabled = ['cloudasset.googleapis.com'];
  const account = buildChangedCompanyAccount();
  const heroku = { ...account, apps: [...account.apps, ...HEROKU.apps] };
  return [createGcpService(google), createHerokuService(heroku, { largestPage: 2 }), createOpenaiService(OPENAI)];
}

export function createEdgeCaseWorkspace(directory: string): string {
  const resources = [...DECLARED, ...buildCompanyStateEntries()].map(([address, attributes]) => {
    const [type, name] = address.split('.');
    return { mode: 'managed', type, name, instances: [{ attributes }] };
  });
  mkdirSync(join(copyCompanyWorkspace(directory), 'more'));
  writeFileSync(
    join(directory, 'more/terraform.tfstate'),
    JSON.stringify({ version: 4, lineage: 'more', serial: 1, resources }),
  );
  return directory;
}

import { describe, expect, it } from 'vitest';
import { buildMockAsset, type MockResources } from '../../../../cloud/gcp.ts';
import {
  buildBucketAsset,
  buildComputeAsset,
  buildComputeLink,
  buildDefaultProject,
  buildFirewallAsset,
  buildVmAssets,
  COMPUTE_ACCOUNT,
  formatServiceAgent,
  NEW_PROJECT_NUMBER,
  PROJECT_PATH,
  REGION,
  ZONE,
} from '../default-project.ts';

import { buildRunServiceAsset, buildState, CANARY, OWNER, PROVIDER, REGION_PATH, runDiscover } from './discover.ts';

const ROUTES: [string, Partial<MockResources>, string[]][] = [
  ['the asset list', {}, []],
  ['search', { access: 'viewer' }, []],
  ['service lists', {}, ['cloudasset.googleapis.com']],
];

describe.each(ROUTES)('by %s', (_, mockResources, disabled) => {
  it('a fresh project has nothing unmanaged, and its open ports and its owner stay visible', async () => {
    const files = { 'main.tf': PROVIDER, 'terraform.tfstate': buildState({}) };
    const { reported, getFinding, report } = await runDiscover({ ...buildDefaultProject(), disabled }, files, {
      mockResources,
    });
    expect(reported).toEqual({});
    expect(report.summary.platform_owned).toBeGreaterThanOrEqual(20);
    expect(getFinding('compute_firewall default-allow-ssh').severity).toBe('medium');
    expect(getFinding('compute_firewall default-allow-rdp').severity).toBe('medium');
    expect(getFinding(OWNER)).toMatchObject({ verdict: 'unverified', reason: 'no_terraform', severity: 'high' });
  });

  it('a managed cluster and a second-generation function bring nothing unmanaged', async () => {
    const group = 'gke-primary-workers-3f2a9c1e-grp';
    const nodeLabels = { 'goog-gke-node': '', 'goog-k8s-cluster-name': 'primary' };
    const transport = `eventarc-${REGION}-resize-771204`;
    const functionLabels = { 'goog-managed-by': 'cloudfunctions' };
    const assets = [
      buildMockAsset('container/Cluster', `${PROJECT_PATH}/locations/${ZONE}/clusters/primary`, {
        currentMasterVersion: '1.31.4-gke.1256000',
        network: 'default',
        networkConfig: { network: `${PROJECT_PATH}/global/networks/default`, defaultEnablePrivateNodes: false },
        releaseChannel: { channel: 'REGULAR' },
        resourceLabels: { 'goog-terraform-provisioned': 'true' },
        workloadIdentityConfig: { workloadPool: 'shop.svc.id.goog' },
        nodePools: [
          {
            name: 'workers',
            initialNodeCount: 1,
            config: { machineType: 'e2-medium', preemptible: true, serviceAccount: 'default', diskSizeGb: 100 },
            management: { autoUpgrade: true, autoRepair: true },
            instanceGroupUrls: [buildComputeLink(`zones/${ZONE}/instanceGroupManagers/${group}`)],
          },
        ],
      }),
      ...buildVmAssets('gke-primary-workers-3f2a9c1e-x7kq', { labels: nodeLabels }, { labels: nodeLabels }),
      buildComputeAsset('InstanceGroupManager', `zones/${ZONE}/instanceGroupManagers/${group}`, {
        baseInstanceName: 'gke-primary-workers-3f2a9c1e',
        instanceGroup: buildComputeLink(`zones/${ZONE}/instanceGroups/${group}`),
      }),
      buildComputeAsset('InstanceGroup', `zones/${ZONE}/instanceGroups/${group}`),
      buildComputeAsset('InstanceTemplate', `regions/${REGION}/instanceTemplates/gke-primary-workers-3f2a9c1e`),
      ...['all', 'vms', 'inkubelet', 'exkubelet'].map((end) =>
        buildFirewallAsset(`gke-primary-9b1d44e0-${end}`, ['10.4.0.0/14'], [{ IPProtocol: 'tcp' }], { priority: 1000 }),
      ),
      buildComputeAsset('Subnetwork', `regions/${REGION}/subnetworks/default`, {
        network: buildComputeLink('global/networks/default'),
        ipCidrRange: '10.128.0.0/20',
        privateIpGoogleAccess: true,
        secondaryIpRanges: [{ rangeName: 'gke-primary-pods-9b1d44e0', ipCidrRange: '10.4.0.0/14' }],
      }),
      buildComputeAsset('Address', `regions/${REGION}/addresses/gk3-primary-9b1d44e0-51c7aa02-pe`, {
        purpose: 'GCE_ENDPOINT',
      }),
      buildMockAsset('cloudfunctions/Function', `${REGION_PATH}/functions/resize`, {
        environment: 'GEN_2',
        buildConfig: { runtime: 'nodejs20', entryPoint: 'resize' },
        serviceConfig: {
          service: `${REGION_PATH}/services/resize`,
          availableMemory: '256M',
          availableCpu: '0.1666',
          maxInstanceCount: 3,
          ingressSettings: 'ALLOW_ALL',
          serviceAccountEmail: COMPUTE_ACCOUNT,
          environmentVariables: { SIZE: CANARY, LOG_EXECUTION_ID: 'true' },
        },
        eventTrigger: {
          trigger: `${REGION_PATH}/triggers/resize-771204`,
          eventType: 'google.cloud.storage.object.v1.finalized',
        },
      }),
      buildRunServiceAsset('resize', { image: 'resize:version_1' }, { labels: functionLabels }),
      buildMockAsset('eventarc/Trigger', `${REGION_PATH}/triggers/resize-771204`, { labels: functionLabels }),
      buildMockAsset('pubsub/Topic', `${PROJECT_PATH}/topics/${transport}-518`, { labels: { 'goog-eventarc': '' } }),
      buildMockAsset('pubsub/Subscription', `${PROJECT_PATH}/subscriptions/${transport}-sub-306`, {
        labels: { 'goog-eventarc': '' },
      }),
      buildMockAsset('pubsub/Topic', `${PROJECT_PATH}/topics/container-analysis-notes-v1`),
      buildMockAsset('artifactregistry/Repository', `${REGION_PATH}/repositories/gcf-artifacts`, {
        format: 'DOCKER',
        labels: functionLabels,
      }),
      buildBucketAsset(`gcf-v2-sources-${NEW_PROJECT_NUMBER}-${REGION}`),
      buildBucketAsset(`gcf-v2-uploads-${NEW_PROJECT_NUMBER}.${REGION}.cloudfunctions.appspot.com`),
      buildBucketAsset('shop-images'),
      buildMockAsset('iam/ServiceAccount', `${PROJECT_PATH}/serviceAccounts/shop@appspot.gserviceaccount.com`),
    ];
    const roles = {
      'roles/container.serviceAgent': [formatServiceAgent('container-engine-robot')],
      'roles/container.defaultNodeServiceAgent': [formatServiceAgent('gcp-sa-gkenode')],
      'roles/cloudfunctions.serviceAgent': [formatServiceAgent('gcf-admin-robot')],
      'roles/run.serviceAgent': [formatServiceAgent('serverless-robot-prod')],
      'roles/eventarc.serviceAgent': [formatServiceAgent('gcp-sa-eventarc')],
      'roles/containerregistry.ServiceAgent': [formatServiceAgent('containerregistry')],
      'roles/cloudbuild.builds.builder': [`serviceAccount:${NEW_PROJECT_NUMBER}@cloudbuild.gserviceaccount.com`],
      'roles/pubsub.publisher': [formatServiceAgent('gs-project-accounts')],
    };
    const source = `${PROVIDER}
      data "google_project" "this" {}
      resource "google_container_cluster" "primary" {
        name                     = "primary"
        location                 = "${ZONE}"
        remove_default_node_pool = true
        initial_node_count       = 1
        workload_identity_config { workload_pool = "\${data.google_project.this.project_id}.svc.id.goog" }
      }
      resource "google_container_node_pool" "workers" {
        name       = "workers"
        cluster    = google_container_cluster.primary.id
        node_count = 1
        node_config {
          preemptible  = true
          machine_type = "e2-medium"
        }
      }
      resource "google_storage_bucket" "images" {
        name     = "shop-images"
        location = "us"
      }
      resource "google_cloudfunctions2_function" "resize" {
        name     = "resize"
        location = "${REGION}"
        build_config {
          runtime     = "nodejs20"
          entry_point = "resize"
        }
        service_config {
          available_memory      = "256M"
          max_instance_count    = 3
          environment_variables = { SIZE = "64" }
        }
        event_trigger {
          event_type = "google.cloud.storage.object.v1.finalized"
          event_filters {
            attribute = "bucket"
            value     = google_storage_bucket.images.name
          }
        }
      }`;
    const project = { ...buildDefaultProject(assets, roles), disabled };
    const { reported, report } = await runDiscover(project, { 'main.tf': source }, { mockResources });
    expect(reported).toEqual({});
    expect(report.summary.in_sync).toBe(4);
  });
});

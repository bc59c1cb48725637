import { describe, expect, it } from 'vitest';
import { buildMockAsset } from '../../../../cloud/gcp.ts';
import {
  buildBucketAsset,
  buildComputeAsset,
  buildComputeLink,
  buildDefaultProject,
  buildRolePolicy,
  buildVmAssets,
  COMPUTE_ACCOUNT,
  NEW_PROJECT_NUMBER,
  PROJECT_PATH,
  REGION,
} from '../default-project.ts';

import { PROVIDER, REGION_PATH, runDiscover } from './discover.ts';

describe('source without a state', () => {
  it('reports no drift for generated names, loops, data sources and parts that a parent makes', async () => {
    const member = 'serviceAccount:jobs@shop.iam.gserviceaccount.com';
    const template = 'global/instanceTemplates/web-20260310092900000000000001';
    const assets = [
      buildComputeAsset('InstanceTemplate', template, { properties: { machineType: 'e2-small' } }),
      buildComputeAsset('InstanceGroupManager', `regions/${REGION}/instanceGroupManagers/web`, {
        baseInstanceName: 'web',
        targetSize: 1,
        versions: [{ instanceTemplate: buildComputeLink(template) }],
      }),
      buildComputeAsset('InstanceGroup', `regions/${REGION}/instanceGroups/web`),
      ...buildVmAssets('web-k3x9'),
      buildComputeAsset('InstanceTemplate', 'global/instanceTemplates/by-hand'),
      buildMockAsset('container/Cluster', `${REGION_PATH}/clusters/auto`, {
        autopilot: { enabled: true },
        nodePools: [{ name: 'default-pool' }, { name: 'pool-1' }],
      }),
      buildMockAsset(
        'iam/ServiceAccount',
        `${PROJECT_PATH}/serviceAccounts/jobs@shop.iam.gserviceaccount.com`,
        {},
        {
          policy: buildRolePolicy({ 'roles/iam.workloadIdentityUser': ['serviceAccount:shop.svc.id.goog[apps/Jobs]'] }),
        },
      ),
      buildMockAsset('iam/Role', `${PROJECT_PATH}/roles/deployer`, {
        title: 'Deployer',
        stage: 'GA',
        includedPermissions: ['run.jobs.run'],
      }),
      buildMockAsset(
        'pubsub/Topic',
        `${PROJECT_PATH}/topics/ticks`,
        {},
        { policy: buildRolePolicy({ 'roles/pubsub.publisher': [member] }) },
      ),
      buildMockAsset('cloudscheduler/Job', `${REGION_PATH}/jobs/tick`, {
        schedule: '0 * * * *',
        state: 'ENABLED',
        pubsubTarget: { topicName: `${PROJECT_PATH}/topics/ticks` },
      }),
      buildMockAsset('redis/Instance', `${REGION_PATH}/instances/cache`, {
        memorySizeGb: 1,
        authorizedNetwork: `${PROJECT_PATH}/global/networks/default`,
      }),
      buildMockAsset(
        'bigquery/Dataset',
        `${PROJECT_PATH}/datasets/sales`,
        {},
        {
          policy: buildRolePolicy({
            'roles/bigquery.dataOwner': ['projectOwner:shop'],
            'roles/bigquery.dataEditor': ['projectEditor:shop'],
            'roles/bigquery.dataViewer': ['projectViewer:shop', member],
          }),
        },
      ),
      buildMockAsset('logging/LogBucket', `${PROJECT_PATH}/locations/global/buckets/_Default`, { retentionDays: 90 }),
      buildMockAsset('logging/LogSink', `${PROJECT_PATH}/sinks/audit`, {
        destination: `pubsub.googleapis.com/${PROJECT_PATH}/topics/ticks`,
      }),
      buildMockAsset(
        'artifactregistry/Repository',
        `${REGION_PATH}/repositories/images`,
        { format: 'DOCKER' },
        {
          policy: buildRolePolicy({ 'roles/artifactregistry.reader': [member] }),
        },
      ),
      buildBucketAsset('shop-logs-9f3c1a2b'),
    ];
    const roles = {
      'roles/logging.logWriter': [member, `serviceAccount:${COMPUTE_ACCOUNT}`],
      'roles/cloudsql.client': [member],
      [`${PROJECT_PATH}/roles/deployer`]: [member],
    };
    const source = `${PROVIDER}
      data "google_project" "this" {}
      data "google_compute_network" "default" { name = "default" }
      data "google_iam_policy" "publishers" {
        binding {
          role    = "roles/pubsub.publisher"
          members = ["${member}"]
        }
      }
      resource "google_compute_instance_template" "web" {
        name_prefix  = "web-"
        machine_type = "e2-small"
      }
      resource "google_compute_region_instance_group_manager" "web" {
        name               = "web"
        base_instance_name = "web"
        version { instance_template = google_compute_instance_template.web.self_link_unique }
      }
      resource "google_container_cluster" "auto" {
        name             = "auto"
        enable_autopilot = true
      }
      resource "google_service_account" "jobs" { account_id = "jobs" }
      resource "google_service_account_iam_member" "pods" {
        service_account_id = google_service_account.jobs.name
        role               = "roles/iam.workloadIdentityUser"
        member             = "serviceAccount:shop.svc.id.goog[apps/Jobs]"
      }
      resource "google_project_iam_custom_role" "deployer" {
        role_id     = "deployer"
        title       = "Deployer"
        permissions = ["run.jobs.run"]
      }
      resource "google_project_iam_member" "jobs" {
        for_each = { logs = "roles/logging.logWriter", sql = "roles/cloudsql.client" }
        project  = "${NEW_PROJECT_NUMBER}"
        role     = each.value
        member   = "serviceAccount:\${google_service_account.jobs.email}"
      }
      resource "google_project_iam_binding" "deployer" {
        project = data.google_project.this.id
        role    = google_project_iam_custom_role.deployer.id
        members = [google_service_account.jobs.member]
      }
      resource "google_project_iam_member" "nodes" {
        project = "projects/shop"
        role    = "roles/logging.logWriter"
        member  = "serviceAccount:\${data.google_project.this.number}-compute@developer.gserviceaccount.com"
      }
      resource "google_pubsub_topic" "ticks" { name = "ticks" }
      resource "google_pubsub_topic_iam_policy" "ticks" {
        topic       = google_pubsub_topic.ticks.id
        policy_data = data.google_iam_policy.publishers.policy_data
      }
      resource "google_cloud_scheduler_job" "tick" {
        name     = "tick"
        schedule = "0 * * * *"
        pubsub_target { topic_name = google_pubsub_topic.ticks.id }
      }
      resource "google_redis_instance" "cache" {
        name               = "cache"
        memory_size_gb     = 1
        authorized_network = data.google_compute_network.default.id
      }
      resource "google_bigquery_dataset" "sales" { dataset_id = "sales" }
      resource "google_bigquery_dataset_iam_member" "reader" {
        dataset_id = google_bigquery_dataset.sales.dataset_id
        role       = "roles/bigquery.dataViewer"
        member     = google_service_account.jobs.member
      }
      resource "google_logging_project_bucket_config" "default" {
        project        = "projects/shop"
        location       = "global"
        bucket_id      = "_Default"
        retention_days = 90
      }
      resource "google_logging_project_sink" "audit" {
        name        = "audit"
        destination = "pubsub.googleapis.com/\${google_pubsub_topic.ticks.id}"
      }
      resource "google_artifact_registry_repository" "images" {
        repository_id = "images"
        format        = "docker"
      }
      resource "google_artifact_registry_repository_iam_member" "pull" {
        repository = google_artifact_registry_repository.images.name
        location   = google_artifact_registry_repository.images.location
        role       = "roles/artifactregistry.reader"
        member     = google_service_account.jobs.member
      }
      resource "random_id" "suffix" { byte_length = 4 }
      resource "google_storage_bucket" "logs" {
        name     = "shop-logs-\${random_id.suffix.hex}"
        location = "US"
      }`;
    const { reported, report } = await runDiscover(buildDefaultProject(assets, roles), { 'main.tf': source });
    const nodes = 'project_iam_member roles/logging.logWriter serviceAccount:';
    const unknown = 'unverified unknown_name';
    expect(reported).toEqual({
      'compute_instance_template by-hand': 'unmanaged not_in_terraform',
      'compute_instance_template web-*': unknown,
      'compute_instance_template web-20260310092900000000000001': unknown,
      'storage_bucket shop-logs-*': unknown,
      'storage_bucket shop-logs-9f3c1a2b': unknown,
      [`${nodes}*-compute@developer.gserviceaccount.com`]: unknown,
      [`${nodes}${COMPUTE_ACCOUNT}`]: unknown,
    });
    expect(report.summary.in_sync).toBe(18);
  });
});

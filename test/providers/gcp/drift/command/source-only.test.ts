import { describe, expect, it } from 'vitest';
import { buildMockAsset } from '../../../../cloud/gcp.ts';
import { readJsonAtPath, readTree } from '../../../../support/directories.ts';
import {
  buildBucketAsset,
  buildComputeAsset,
  buildComputeLink,
  buildDefaultProject,
  buildFirewallAsset,
  buildRolePolicy,
  buildVmAssets,
  NEW_PROJECT_NUMBER,
  PROJECT_PATH,
  REGION,
} from '../default-project.ts';

import { buildRunServiceAsset, buildSqlInstanceAsset, CANARY, PROVIDER, REGION_PATH, runDiscover } from './discover.ts';

describe('source without a state', () => {
  it('is in sync when written with references, defaults, numbers and short names', async () => {
    const network = buildComputeLink('global/networks/main');
    const subnetwork = buildComputeLink(`regions/${REGION}/subnetworks/apps`);
    const email = 'api@shop.iam.gserviceaccount.com';
    const member = `serviceAccount:${email}`;
    const key = `${REGION_PATH}/keyRings/main/cryptoKeys/data`;
    const invoker = buildRunServiceAsset(
      'api',
      {
        image: 'api:1',
        env: [{ name: 'MODE', value: CANARY }],
        resources: { limits: { cpu: '1000m', memory: '1Gi' } },
      },
      {
        spec: { serviceAccountName: email },
        annotations: { 'run.googleapis.com/cloudsql-instances': `shop:${REGION}:db` },
      },
    );
    const assets = [
      buildComputeAsset('Network', 'global/networks/main', {
        autoCreateSubnetworks: false,
        peerings: [
          { name: 'servicenetworking-googleapis-com', network: 'projects/t1-tp/global/networks/servicenetworking' },
        ],
      }),
      buildComputeAsset('Subnetwork', `regions/${REGION}/subnetworks/apps`, { network, ipCidrRange: '10.0.0.0/24' }),
      buildFirewallAsset('web', ['10.1.0.0/16', '10.0.0.1/32'], [{ IPProtocol: 'tcp', ports: ['80', '443'] }], {
        network,
        priority: 1000,
      }),
      buildComputeAsset('Router', `regions/${REGION}/routers/edge`, {
        network,
        nats: [
          {
            name: 'nat',
            natIpAllocateOption: 'AUTO_ONLY',
            sourceSubnetworkIpRangesToNat: 'ALL_SUBNETWORKS_ALL_IP_RANGES',
          },
        ],
      }),
      buildComputeAsset('GlobalAddress', 'global/addresses/services', {
        addressType: 'INTERNAL',
        prefixLength: 16,
        network,
      }),
      ...buildVmAssets('worker', {
        networkInterfaces: [{ network, subnetwork, accessConfigs: [{ natIP: '203.0.113.9' }] }],
        serviceAccounts: [{ email, scopes: ['https://www.googleapis.com/auth/cloud-platform'] }],
        metadata: { items: [{ key: 'enable-oslogin', value: 'TRUE' }] },
      }),
      buildMockAsset('iam/ServiceAccount', `${PROJECT_PATH}/serviceAccounts/${email}`),
      { ...invoker, policy: buildRolePolicy({ 'roles/run.invoker': ['allUsers'] }) },
      buildRunServiceAsset('legacy', { image: 'legacy:1' }),
      buildSqlInstanceAsset('db', {
        ipConfiguration: { ipv4Enabled: false, privateNetwork: `${PROJECT_PATH}/global/networks/main` },
      }),
      ...['postgres', 'app'].flatMap((name) => [
        buildMockAsset('sqladmin/Database', `${PROJECT_PATH}/instances/db/databases/${name}`, { charset: 'UTF8' }),
        buildMockAsset('sqladmin/User', `${PROJECT_PATH}/instances/db/users/${name}`, { host: '' }),
      ]),
      buildMockAsset('cloudkms/KeyRing', `${REGION_PATH}/keyRings/main`),
      buildMockAsset('cloudkms/CryptoKey', key, { purpose: 'ENCRYPT_DECRYPT', rotationPeriod: '7776000s' }),
      buildBucketAsset(
        'shop-data',
        {
          location: 'US-CENTRAL1',
          encryption: { defaultKmsKeyName: key },
          labels: { team: 'web', 'goog-terraform-provisioned': 'true' },
          lifecycle: { rule: [{ action: { type: 'Delete' }, condition: { age: 30 } }] },
        },
        { 'roles/storage.objectViewer': [member] },
      ),
      buildMockAsset('pubsub/Topic', `${PROJECT_PATH}/topics/orders`),
      buildMockAsset('pubsub/Subscription', `${PROJECT_PATH}/subscriptions/ship`, {
        topic: `${PROJECT_PATH}/topics/orders`,
        ackDeadlineSeconds: 10,
      }),
      buildMockAsset(
        'secretmanager/Secret',
        `${PROJECT_PATH}/secrets/db`,
        { name: `projects/${NEW_PROJECT_NUMBER}/secrets/db`, replication: { automatic: {} } },
        { policy: buildRolePolicy({ 'roles/secretmanager.secretAccessor': [member] }) },
      ),
      buildMockAsset('secretmanager/SecretVersion', `${PROJECT_PATH}/secrets/db/versions/1`, { state: 'ENABLED' }),
      buildMockAsset('dns/ManagedZone', `${PROJECT_PATH}/managedZones/public`, {
        dnsName: 'example.com.',
        visibility: 'public',
      }),
      buildMockAsset('dns/ResourceRecordSet', `${PROJECT_PATH}/managedZones/public/rrsets/www.example.com./A`, {
        ttl: 300,
        rrdatas: ['203.0.113.9'],
      }),
    ];
    const source = `${PROVIDER}
      resource "google_project_service" "apis" {
        for_each = toset(["compute", "storage"])
        service  = "\${each.key}.googleapis.com"
      }
      resource "google_compute_network" "main" {
        name                    = "main"
        auto_create_subnetworks = "false"
      }
      resource "google_compute_subnetwork" "apps" {
        name          = "apps"
        network       = google_compute_network.main.id
        ip_cidr_range = cidrsubnet("10.0.0.0/16", 8, 0)
      }
      resource "google_compute_firewall" "web" {
        name          = "web"
        network       = google_compute_network.main.name
        priority      = "1000"
        source_ranges = ["10.0.0.1", "10.1.0.0/16"]
        allow {
          protocol = "TCP"
          ports    = [443, 80]
        }
      }
      resource "google_compute_router" "edge" {
        name    = "edge"
        region  = google_compute_subnetwork.apps.region
        network = google_compute_network.main.self_link
      }
      resource "google_compute_router_nat" "nat" {
        name                               = "nat"
        router                             = google_compute_router.edge.name
        region                             = google_compute_router.edge.region
        nat_ip_allocate_option             = "AUTO_ONLY"
        source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
      }
      resource "google_compute_global_address" "services" {
        name          = "services"
        address_type  = "INTERNAL"
        prefix_length = 16
      }
      resource "google_service_networking_connection" "private" {
        network = google_compute_network.main.id
        service = "servicenetworking.googleapis.com"
      }
      resource "google_service_account" "api" { account_id = "api" }
      resource "google_compute_instance" "worker" {
        name         = "worker"
        machine_type = "e2-medium"
        metadata     = { enable-oslogin = "TRUE", user-data = "${CANARY}" }
        boot_disk {
          initialize_params { image = "debian-cloud/debian-12" }
        }
        network_interface {
          subnetwork = "shop/${REGION}/apps"
          access_config {}
        }
        service_account {
          email  = google_service_account.api.email
          scopes = ["cloud-platform"]
        }
      }
      resource "google_cloud_run_v2_service" "api" {
        name     = "api"
        location = "${REGION}"
        template {
          service_account = google_service_account.api.email
          volumes {
            name = "cloudsql"
            cloud_sql_instance { instances = [google_sql_database_instance.db.connection_name] }
          }
          containers {
            image = "api:1"
            resources { limits = { memory = "1024Mi" } }
            env {
              name  = "MODE"
              value = "${CANARY}"
            }
          }
        }
      }
      resource "google_cloud_run_service_iam_member" "public" {
        service  = google_cloud_run_v2_service.api.name
        location = google_cloud_run_v2_service.api.location
        role     = "roles/run.invoker"
        member   = "allUsers"
      }
      resource "google_cloud_run_service" "legacy" {
        name     = "legacy"
        location = "${REGION}"
        template {
          spec {
            containers { image = "legacy:1" }
          }
        }
      }
      resource "google_sql_database_instance" "db" {
        name             = "db"
        database_version = "POSTGRES_15"
        settings {
          tier = "db-f1-micro"
          ip_configuration {
            ipv4_enabled    = "false"
            private_network = google_compute_network.main.self_link
          }
        }
      }
      resource "google_sql_database" "app" {
        name     = "app"
        instance = google_sql_database_instance.db.name
      }
      resource "google_sql_user" "app" {
        name     = "app"
        instance = google_sql_database_instance.db.id
        password = "${CANARY}"
      }
      resource "google_kms_key_ring" "main" {
        name     = "main"
        location = "${REGION}"
      }
      resource "google_kms_crypto_key" "data" {
        name            = "data"
        key_ring        = google_kms_key_ring.main.id
        rotation_period = "7776000s"
      }
      resource "google_storage_bucket" "data" {
        name     = "shop-data"
        location = "${REGION}"
        labels   = { team = "web" }
        encryption { default_kms_key_name = google_kms_crypto_key.data.id }
        lifecycle_rule {
          action { type = "Delete" }
          condition { age = "30" }
        }
      }
      resource "google_storage_bucket_iam_binding" "readers" {
        bucket  = google_storage_bucket.data.name
        role    = "roles/storage.objectViewer"
        members = [google_service_account.api.member]
      }
      resource "google_pubsub_topic" "orders" {
        project = "${NEW_PROJECT_NUMBER}"
        name    = "orders"
      }
      resource "google_pubsub_subscription" "ship" {
        name  = "ship"
        topic = google_pubsub_topic.orders.name
      }
      resource "google_secret_manager_secret" "db" {
        secret_id = "db"
        replication {
          auto {}
        }
      }
      resource "google_secret_manager_secret_iam_member" "api" {
        secret_id = google_secret_manager_secret.db.id
        role      = "roles/secretmanager.secretAccessor"
        member    = "serviceAccount:\${google_service_account.api.email}"
      }
      resource "google_dns_managed_zone" "public" {
        name     = "public"
        dns_name = "example.com."
      }
      resource "google_dns_record_set" "www" {
        managed_zone = google_dns_managed_zone.public.name
        name         = "www.\${google_dns_managed_zone.public.dns_name}"
        type         = "A"
        ttl          = "300"
        rrdatas      = [google_compute_instance.worker.network_interface[0].access_config[0].nat_ip]
      }`;
    const { reported, report, run } = await runDiscover(buildDefaultProject(assets), { 'main.tf': source });
    // Only an apply assigns the address that the record points to.
    expect(reported).toEqual({ 'dns_record_set www.example.com.': 'unverified unknown_value' });
    expect(report.summary.in_sync).toBe(26);
    const { resources } = readJsonAtPath(run, 'gcp-resource-inventory.json');
    const account = resources.find(({ type }) => type === 'google_service_account');
    expect(account.config).toMatchObject({ email, account_id: 'api' });
    expect(JSON.stringify(readTree(run))).not.toContain(CANARY);
  });
});

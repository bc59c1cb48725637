import { describe, expect, it } from 'vitest';
import { buildMockAsset, buildPermissionDeniedError } from '../../../../cloud/gcp.ts';
import type { MockService } from '../../../../cloud/server.ts';
import { readJsonAtPath } from '../../../../support/directories.ts';
import { buildBucketAsset, buildComputeAsset, buildDefaultProject, buildVmAssets, REGION } from '../default-project.ts';

import {
  buildRunServiceAsset,
  buildSqlInstanceAsset,
  buildState,
  PROVIDER,
  REGION_PATH,
  runDiscover,
} from './discover.ts';

describe('what could not be captured', () => {
  it('is unverified by API and by region, and the gap says what to enable', async () => {
    const buildJob = (region: string) => ({ name: region, project: 'shop', region });
    const files = {
      'terraform.tfstate': buildState({
        'google_sql_database_instance.db': { name: 'db', project: 'shop' },
        'google_cloud_scheduler_job.a': buildJob(REGION),
        'google_cloud_scheduler_job.b': buildJob('europe-west1'),
      }),
    };
    const project = {
      ...buildDefaultProject([buildMockAsset('cloudscheduler/Job', `${REGION_PATH}/jobs/${REGION}`)]),
      disabled: ['cloudasset.googleapis.com', 'sqladmin.googleapis.com'],
    };
    const fault: MockService = ({ path }) =>
      path.endsWith('/europe-west1/jobs') ? buildPermissionDeniedError() : undefined;
    const { report, getFinding, requests } = await runDiscover(project, files, { fault });
    expect(getFinding('sql_database_instance db').verdict).toBe('unverified');
    expect(getFinding(`cloud_scheduler_job ${REGION}`).verdict).toBe('in_sync');
    expect(getFinding('cloud_scheduler_job europe-west1').verdict).toBe('unverified');
    for (const api of project.disabled) expect(JSON.stringify(report.gaps)).toContain(`services enable ${api}`);
    expect(requests.filter(({ path }) => path.includes(':enable'))).toEqual([]);
  });

  it('reports the project that the error names', async () => {
    const other = { id: 'tools', number: '990099009900', disabled: ['cloudasset.googleapis.com'] };
    const mockResources = { projects: [buildDefaultProject(), other], consumer: 'tools' };
    const { report } = await runDiscover(buildDefaultProject(), { 'main.tf': PROVIDER }, { mockResources });
    expect(report.gaps.map(({ advice }) => advice).join()).toContain(other.number);
  });

  it("prefers the service's listing to the inventory's", async () => {
    const cluster = buildMockAsset('container/Cluster', `${REGION_PATH}/clusters/gone`, {}, { onlyIn: 'inventory' });
    const files = {
      'terraform.tfstate': buildState({ 'google_container_cluster.c': { id: `${REGION_PATH}/clusters/gone` } }),
    };
    const { reported } = await runDiscover(buildDefaultProject([cluster]), files, {
      mockResources: { access: 'viewer' },
    });
    expect(reported).toEqual({ 'container_cluster gone': 'missing deleted_outside_terraform' });
  });

  it('says when a finding rests on the inventory alone, and when everything was ignored', async () => {
    const project = buildDefaultProject([buildSqlInstanceAsset('stray'), buildBucketAsset('kept')]);
    const files = { 'terraform.tfstate': buildState({ 'google_storage_bucket.b': { name: 'kept', project: 'shop' } }) };
    const lagging = await runDiscover(project, files, { mockResources: { access: 'asset_viewer' } });
    expect(lagging.getFinding('sql_database_instance stray').notes.join()).toMatch(/asset inventory/i);
    const ignoredResult = await runDiscover(project, {
      ...files,
      '.stocktake.yaml': 'ignore: [{ name: "*", reason: all }]',
    });
    expect(ignoredResult.stdout).toMatch(/nothing was compared/i);
    expect(ignoredResult.report.summary.in_sync).toBe(0);
  });

  it('lists a project pending deletion once, and does not scan it', async () => {
    const deletedProject = { id: 'old', number: '770077007700', state: 'DELETE_REQUESTED' } as const;
    const options = {
      mockResources: { projects: [buildDefaultProject(), deletedProject] },
      flags: ['--project', 'old'],
    };
    const files = {
      'main.tf': `${PROVIDER}resource "google_project_service" "a" { service = "compute.googleapis.com" }`,
    };
    const { report, requests } = await runDiscover(buildDefaultProject(), files, options);
    expect(report.gaps.map(({ scope, reason }) => `${scope} ${reason}`)).toEqual(['old pending_deletion']);
    expect(requests.filter(({ path }) => /projects\/(?:old|770077007700)/.test(path))).toHaveLength(1);
  });

  it('reports no drift when the inventory withholds variables and metadata', async () => {
    const withInventoryData = (completeAsset, partialAsset) => ({
      ...completeAsset,
      staleData: partialAsset.data,
      onlyIn: 'inventory',
    });
    const buildFunction = (data) =>
      buildMockAsset('cloudfunctions/Function', `${REGION_PATH}/functions/f`, { environment: 'GEN_2', ...data });
    const assets = [
      withInventoryData(buildRunServiceAsset('api', { env: [{ name: 'MODE' }] }), buildRunServiceAsset('api', {})),
      withInventoryData(
        buildFunction({ serviceConfig: { environmentVariables: { MODE: 'a' } } }),
        buildFunction({ serviceConfig: { timeoutSeconds: 60 } }),
      ),
      ...buildVmAssets('worker'),
    ];
    const source = `${PROVIDER}
      resource "google_cloud_run_v2_service" "api" {
        name     = "api"
        location = "${REGION}"
        template {
          containers {
            env { name = "MODE" }
          }
        }
      }
      resource "google_cloudfunctions2_function" "f" {
        name     = "f"
        location = "${REGION}"
        service_config { environment_variables = { MODE = "a" } }
      }
      resource "google_compute_instance" "worker" {
        name     = "worker"
        metadata = { user-data = "a" }
      }`;
    const { report } = await runDiscover(
      buildDefaultProject(assets),
      { 'main.tf': source },
      { mockResources: { access: 'asset_viewer' } },
    );
    expect(report.summary).toMatchObject({ in_sync: 3, changed: 0 });
  });

  it('counts or lists a resource in a location type that has no definition', async () => {
    const assets = [
      buildComputeAsset('SecurityPolicy', `regions/${REGION}/securityPolicies/edge`, { type: 'CLOUD_ARMOR' }),
      buildComputeAsset('BackendBucket', `regions/${REGION}/backendBuckets/static`, { bucketName: 'static' }),
    ];
    const { run, stdout, stderr } = await runDiscover(buildDefaultProject(assets), { 'main.tf': PROVIDER });
    expect(readJsonAtPath(run, 'gcp-resource-inventory.json').live_metadata.unmapped_asset_types).toEqual({
      'compute.googleapis.com/BackendBucket': 1,
      'compute.googleapis.com/SecurityPolicy': 1,
    });
    expect(stdout + stderr).toContain(`regions/${REGION}/securityPolicies/edge`);
  });
});

import { readFieldValue } from '../../src/drift/field.ts';
import type { Json, JsonObject } from '../../src/model/json.ts';
import { asArray, asObject, isObject } from '../../src/model/values.ts';
import { getLastSegment } from '../../src/providers/gcp/allowlist/names.ts';
import { flattenStrings } from '../../src/providers/gcp/resources/fields.ts';
import { toRelativeResourcePath } from '../../src/providers/gcp/resources/template.ts';
import type { GcpResourceSample } from './sample.ts';

export const SAMPLE_GRANT = { role: 'roles/viewer', member: 'user:auditor@example.com' };

/** Blocks that the real API always sends, and that the provider's hand-written readers take for granted. */
const REQUIRED_BLOCKS: Record<string, JsonObject> = {
  'compute/Instance': { metadata: {}, scheduling: {}, tags: {} },
  'compute/InstanceTemplate': { properties: { metadata: {}, scheduling: {}, tags: {} } },
  'compute/InstanceGroupManager': {
    distributionPolicy: {},
    updatePolicy: { maxSurge: {}, maxUnavailable: {} },
    status: { versionTarget: {}, stateful: { perInstanceConfigs: {} }, allInstancesConfig: {} },
  },
  'container/Cluster': { masterAuth: {}, legacyAbac: {}, networkConfig: {}, shieldedNodes: {}, status: 'RUNNING' },
  'bigquery/Dataset': { selfLink: 'https://bigquery.googleapis.com/bigquery/v2/dataset' },
  'sqladmin/Database': { instance: 'parent', selfLink: 'https://sqladmin.googleapis.com/database' },
  'sqladmin/Instance': { settings: {} },
  'bigquery/Table': { type: 'TABLE' },
  'composer/Environment': { config: { softwareConfig: {} } },
  'secretmanager/SecretVersion': { state: 'ENABLED' },
  'storage/Bucket': { id: 'bucket', projectNumber: '1000' },
  'compute/Subnetwork': { logConfig: { enable: false, metadata: 'INCLUDE_ALL_METADATA' } },
  'serviceusage/Service': { state: 'ENABLED' },
};

const buildBigqueryReferences = (projectId: string): JsonObject => ({
  datasetReference: { projectId },
  tableReference: { projectId, datasetId: 'parent' },
});

function applyDefaults(data: Json | undefined, defaults: Json): Json {
  if (!isObject(data) || !isObject(defaults)) return data ?? defaults;
  return {
    ...data,
    ...Object.fromEntries(Object.entries(defaults).map(([key, value]) => [key, applyDefaults(data[key], value)])),
  };
}

/** What the provider is told about a sample, by `service path`. */
export function buildSampleResponses({ kind, project, path, data: sampleData }: GcpResourceSample): [string, Json][] {
  const type = kind.assetType.replace('.googleapis.com', '');
  const [, scope, location] = /\/(zones|regions)\/([^/]+)/.exec(path) ?? [];
  const locationFields =
    type.startsWith('compute') && scope
      ? { [scope.slice(0, -1)]: `https://www.googleapis.com/compute/v1/projects/${project}/${scope}/${location}` }
      : {};
  const data = asObject(
    applyDefaults(structuredClone(sampleData), {
      ...locationFields,
      ...REQUIRED_BLOCKS[type],
      ...(type.startsWith('bigquery') && buildBigqueryReferences(project)),
    }),
  );
  for (const metadata of [data.metadata, asObject(data.properties).metadata]) {
    const { items } = asObject(metadata);
    if (items) asObject(metadata).items = asArray(items).map((item) => ({ value: '', ...asObject(item) }));
  }
  const parent = path.slice(0, path.lastIndexOf('/'));
  const name = path.slice(parent.length + 1);
  const responses: [string, Json][] = [
    [path, data],
    [`projects/${project}`, { name: project, projectId: project, projectNumber: '1000', lifecycleState: 'ACTIVE' }],
    [`projects/${project}/billingInfo`, {}],
  ];
  const addResponse = (responsePath: string, response: Json): number => responses.push([responsePath, response]);

  if (type === 'cloudresourcemanager/Project') addResponse(path, data);
  if (type === 'storage/Bucket') addResponse(`projects/${data.projectNumber}`, { name: project });
  if (type === 'sqladmin/User' || type === 'sqladmin/Database') {
    addResponse(parent, { items: [{ ...data, instance: 'parent', project }] });
    addResponse(parent.replace(/\/\w+$/, ''), {
      name: 'parent',
      databaseVersion: 'POSTGRES_15',
      settings: { activationPolicy: 'ALWAYS' },
    });
  }
  if (type === 'dns/ResourceRecordSet') addResponse(path.replace(/rrsets.*/, 'rrsets'), { rrsets: [data] });
  if (type === 'serviceusage/Service') addResponse(parent, { services: [data] });
  if (type === 'secretmanager/SecretVersion') addResponse(`${path}:access`, { payload: { data: 'eA==' } });
  if (type === 'container/Cluster')
    for (const pool of asArray(data.nodePools))
      addResponse(`${path}/nodePools/${asObject(pool).name}`, { ...asObject(pool), status: 'RUNNING' });
  if (type === 'container/Cluster') addResponse(`${path}/nodePools`, { nodePools: data.nodePools ?? [] });
  if (type === 'container/Cluster') {
    for (const link of flattenStrings(readFieldValue(data, 'nodePools.instanceGroupUrls'))) {
      const group = { name: getLastSegment(link), selfLink: link, targetSize: 1 };
      addResponse(toRelativeResourcePath(link), group);
      addResponse(toRelativeResourcePath(link).replace(/\/[^/]+$/, ''), { items: [group] });
    }
  }
  if (type === 'compute/InstanceGroupManager')
    for (const version of asArray(data.versions)) asObject(version).targetSize ??= {};
  if (type.startsWith('redis/'))
    for (const secret of ['authString', 'certificateAuthority']) addResponse(`${path}/${secret}`, {});
  if (type === 'iam/WorkloadIdentityPool') addResponse(`${path}:listAttestationRules`, {});
  if (type === 'apikeys/Key') addResponse(`${path}/keyString`, {});
  if (type === 'compute/InstanceGroup') addResponse(`${path}/listInstances`, {});
  if (type === 'compute/Instance') {
    for (const disk of asArray(data.disks).map(asObject)) {
      addResponse(String(disk.source).replace(/^.*?\/projects/, 'projects'), {
        sizeGb: disk.diskSizeGb ?? '10',
        type: 'pd-ssd',
      });
    }
  }
  if (type.startsWith('run/')) {
    addResponse(
      `namespaces/${project}/${path.split('/').at(-2)}/${name}`,
      applyDefaults(data, { status: { conditions: [{ type: 'Ready', status: 'True' }] } }),
    );
    addResponse(path, toCloudRunV2(path, data));
  }
  return responses;
}

/** Cloud Run's other view of one resource, as its documentation maps the two. The v2 types read this one. */
function toCloudRunV2(name: string, data: JsonObject): JsonObject {
  const isJob = name.includes('/jobs/');
  const readPath = (path: string): Json => readFieldValue(data, path) ?? null;
  const readTemplateAnnotation = (key: string): Json => readPath(`spec.template.metadata.annotations['${key}']`);
  const readServiceAnnotation = (key: string): Json => readPath(`metadata.annotations['run.googleapis.com/${key}']`);
  const spec = asObject(readPath(isJob ? 'spec.template.spec.template.spec' : 'spec.template.spec'));
  const egress = readTemplateAnnotation('run.googleapis.com/vpc-access-egress');
  const sql = readTemplateAnnotation('run.googleapis.com/cloudsql-instances');
  const shared = {
    containers: asArray(spec.containers)
      .map(asObject)
      .map(({ image = null, resources = null, env }) => ({
        image,
        resources,
        env: asArray(env).map((each) => ({ name: asObject(each).name ?? null })),
      })),
    serviceAccount: spec.serviceAccountName ?? null,
    timeout: spec.timeoutSeconds ? `${spec.timeoutSeconds}s` : null,
    encryptionKey: readTemplateAnnotation('run.googleapis.com/encryption-key'),
    vpcAccess: egress && {
      connector: readTemplateAnnotation('run.googleapis.com/vpc-access-connector'),
      egress: String(egress).toUpperCase().replaceAll('-', '_'),
    },
    volumes: sql && [{ name: 'cloudsql', cloudSqlInstance: { instances: [sql] } }],
  };
  const labels = readPath('metadata.labels');
  if (isJob) {
    const template = { ...shared, maxRetries: spec.maxRetries ?? null };
    return {
      name,
      labels,
      template: {
        template,
        taskCount: readPath('spec.template.spec.taskCount'),
        parallelism: readPath('spec.template.spec.parallelism'),
      },
    };
  }
  const readScalingLimit = (key: string): number => Number(readTemplateAnnotation(`autoscaling.knative.dev/${key}`));
  const ingress = { internal: 'INTERNAL_ONLY', 'internal-and-cloud-load-balancing': 'INTERNAL_LOAD_BALANCER' }[
    String(readServiceAnnotation('ingress'))
  ];
  return {
    name,
    labels,
    ingress: `INGRESS_TRAFFIC_${ingress ?? 'ALL'}`,
    invokerIamDisabled: readServiceAnnotation('invoker-iam-disabled') === 'true',
    template: {
      ...shared,
      maxInstanceRequestConcurrency: spec.containerConcurrency ?? null,
      scaling: { minInstanceCount: readScalingLimit('minScale'), maxInstanceCount: readScalingLimit('maxScale') },
    },
  };
}

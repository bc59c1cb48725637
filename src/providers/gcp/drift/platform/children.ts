import { readFieldValue } from '../../../../drift/field.ts';
import { asText } from '../../../../model/values.ts';
import { flattenStrings } from '../../resources/fields.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import type { GcpLiveResource } from '../resources.ts';
import {
  classifyAsChild,
  classifyAsOwned,
  classifyAsUnverified,
  type GcpPlatformRule,
  type GcpRuleContext,
  getResourceLabels,
  type PlatformClassification,
  toComputeTypes,
} from './rule.ts';

/** Labels that only a Google service puts on what it runs, with the service's name. */
const SERVICE_LABELS = new Map([
  ['goog-dataproc-cluster-name', 'Dataproc'],
  ['goog-dataproc-batch-id', 'Dataproc'],
  ['goog-composer-environment', 'Cloud Composer'],
  ['goog-dataflow-job-id', 'Dataflow'],
  ['dataflow_job_id', 'Dataflow'],
  ['goog-caip-notebook', 'Vertex AI Workbench'],
  ['notebooks-product', 'Vertex AI Workbench'],
  ['goog-caip-notebook-volume', 'Vertex AI Workbench'],
  ['batch-job-id', 'Batch'],
  ['goog-eventarc', 'Eventarc'],
]);

/** These carry their own service's labels, and are what the user made. */
const SELF_LABELLED_TYPES = ['google_dataproc_cluster', 'google_composer_environment', 'google_workbench_instance'];

function classifyByOwner(resource: GcpLiveResource, context: GcpRuleContext): PlatformClassification | null {
  const owner = context.getOwner(resource);
  return owner ? classifyAsChild(owner) : null;
}

export const CHILD_RULES: GcpPlatformRule[] = [
  {
    reason: 'boot_disk',
    summary: "A VM's boot disk, or another that is deleted with it",
    types: toComputeTypes('disk', 'region_disk'),
    classify(disk, context) {
      const classification = classifyByOwner(disk, context);
      if (classification) return classification;
      const users = flattenStrings(disk.data.users);
      if (users.length === 0 && disk.isPathCaptured('users')) return null;
      const sameNameInstance = context.findResource(disk.name, disk, 'google_compute_instance');
      if (sameNameInstance && !sameNameInstance.isPathCaptured('disks.source'))
        return classifyAsChild(sameNameInstance);
      const isUncaptured = (link: string): boolean => !context.findResource(link, disk)?.isPathCaptured('disks.source');
      const isUndetermined =
        users.length > 0 ? users.some(isUncaptured) : !context.isListed('google_compute_instance', disk.scope);
      return isUndetermined ? classifyAsUnverified(GCP_DRIFT_MESSAGES.possibleBootDisk()) : null;
    },
  },
  {
    reason: 'managed_group',
    summary: 'The instance group and the VMs of a managed instance group',
    types: toComputeTypes('instance', 'instance_group'),
    classify(resource, context) {
      const { name, scope, location, data } = resource;
      if (resource.type === 'google_compute_instance_group') {
        const manager =
          context.getOwner(resource) ?? context.findResource(name, resource, 'google_compute_instance_group_manager');
        if (manager) return classifyAsChild(manager);
        return String(data.description).startsWith('This instance group is controlled by')
          ? classifyAsOwned(GCP_DRIFT_MESSAGES.managedGroup())
          : null;
      }
      const keys = flattenStrings(readFieldValue(data, 'metadata.items.key'));
      const hasManagerMetadata = keys.includes('created-by') && keys.includes('instance-template');
      // A manager adds four random characters to its base name. The asset inventory leaves the metadata out.
      const baseName = /^(.+)-(?!prod|test|demo|main|live|temp|beta|east|west)[a-z0-9]{4}$/.exec(name)?.[1];
      const manager =
        baseName &&
        context.listGroupManagers(baseName, scope).find((each) => location?.startsWith(each.location ?? ''));
      if (manager) return classifyAsChild(manager);
      return hasManagerMetadata ? classifyAsOwned(GCP_DRIFT_MESSAGES.managedInstance()) : null;
    },
  },
  {
    reason: 'function_part',
    summary: "A function's Cloud Run service and Eventarc trigger",
    types: ['google_cloud_run_v2_service', 'google_eventarc_trigger'],
    classify: (resource, context) =>
      classifyByOwner(resource, context) ??
      (getResourceLabels(resource)['goog-managed-by'] === 'cloudfunctions'
        ? classifyAsOwned(GCP_DRIFT_MESSAGES.functionPart())
        : null),
  },
  {
    reason: 'event_transport',
    summary: 'The topic and subscription that Eventarc or a function made for a trigger',
    types: ['google_pubsub_topic', 'google_pubsub_subscription'],
    classify(resource, context) {
      const isEventarcName = /^eventarc-(?:[a-z]+-[a-z]+\d+|global|us|eu|nam\d+|eur\d+)-.+-\d{3}$/.test(resource.name);
      const isFunctionName =
        resource.type === 'google_pubsub_subscription' && /^gcf-.+-[a-z]+-[a-z]+\d+-./.test(resource.name);
      return (
        classifyByOwner(resource, context) ??
        (isEventarcName || isFunctionName ? classifyAsOwned(GCP_DRIFT_MESSAGES.eventTransport()) : null)
      );
    },
  },
  {
    reason: 'service_label',
    summary: 'What Dataproc, Composer, Dataflow, Batch, Workbench or Eventarc labels as its own',
    types: null,
    classify(resource, context) {
      if (SELF_LABELLED_TYPES.includes(resource.type)) return null;
      for (const label in getResourceLabels(resource)) {
        const service = SERVICE_LABELS.get(label);
        if (service) return classifyAsOwned(GCP_DRIFT_MESSAGES.serviceLabel({ service }));
      }
      return resource.type === 'google_container_cluster' ? classifyByOwner(resource, context) : null;
    },
  },
  {
    reason: 'app_engine_database',
    summary: 'The `(default)` Firestore database that came with an App Engine application',
    types: ['google_firestore_database'],
    classify({ name, data, scope }, context) {
      const [application] = context.listByType('google_app_engine_application', scope);
      return application && name === '(default)' && data.appEngineIntegrationMode === 'ENABLED'
        ? classifyAsChild(application)
        : null;
    },
  },
  {
    reason: 'replica_copy',
    summary: 'The databases and users that a Cloud SQL replica copies from its primary',
    types: ['google_sql_database', 'google_sql_user'],
    classify(resource, context) {
      const instance = context.findResource(resource.parts.instance ?? '', resource, 'google_sql_database_instance');
      return instance && asText(instance.data.masterInstanceName) ? classifyAsChild(instance) : null;
    },
  },
  {
    reason: 'zone_record',
    summary: "A zone's own NS and SOA records, and the records in a zone that GKE keeps",
    types: ['google_dns_record_set'],
    classify(record, context) {
      const { zone: zoneName = '', type } = record.parts;
      const zone = context.findResource(zoneName, record, 'google_dns_managed_zone');
      if (zone && /^gk[e3]-.+-[0-9a-f]{8}-/.test(zoneName)) return classifyAsChild(zone);
      const apex = asText(zone?.data.dnsName)?.toLowerCase();
      if (type === 'NS' && apex === undefined) return classifyAsUnverified(GCP_DRIFT_MESSAGES.possibleZoneRecord());
      return type === 'SOA' || (type === 'NS' && record.name === apex)
        ? classifyAsOwned(GCP_DRIFT_MESSAGES.zoneRecord())
        : null;
    },
  },
];

import type { FieldReader } from '../../../../drift/field.ts';
import { normalizeNumber } from '../../../../drift/normalizers.ts';
import { asObject } from '../../../../model/values.ts';
import type { Severity } from '../../../../model/verdict.ts';
import {
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineCountField,
  defineReferenceField,
  defineServiceAccountField,
  defineSetField,
  defineTextField,
  flattenStrings,
  mapReader,
  prefixFields,
  treatEmptyAsUnset,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import {
  createStringNormalizer,
  mapAliases,
  normalizeByteQuantity,
  normalizeCpuQuantity,
  normalizeDuration,
} from '../normalizers.ts';
import type { GcpField, GcpResourceDefinition } from '../resource-definition.ts';

// The API is read in its Knative shape, where what the v2 types have as arguments are annotations.
const INGRESS = 'run.googleapis.com/ingress';
const MIN_SCALE = 'autoscaling.knative.dev/minScale';
const MAX_SCALE = 'autoscaling.knative.dev/maxScale';
const CONNECTOR = 'run.googleapis.com/vpc-access-connector';
const EGRESS = 'run.googleapis.com/vpc-access-egress';
const CLOUD_SQL = 'run.googleapis.com/cloudsql-instances';
const ENCRYPTION_KEY = 'run.googleapis.com/encryption-key';

function getAnnotationPath(key: string, metadata = 'metadata'): string {
  return `${metadata}.annotations['${key}']`;
}

const createConnectionNamesReader = (path: string): FieldReader =>
  mapReader(path, (value) => flattenStrings(value).flatMap((list) => list.split(',').map((name) => name.trim())));

/** A revision with no limit has 100, which Terraform's state shows as either 0 or 100. */
const MAX_INSTANCES_OPTIONS = {
  rule: (value) => normalizeNumber(value) || null,
  apiDefault: 100,
} satisfies Partial<GcpField>;

const containerFields: GcpField[] = [
  defineComputedField('containers.image', 'medium'),
  defineComputedField('containers.resources.limits.cpu', 'medium', { rule: normalizeCpuQuantity }),
  defineComputedField('containers.resources.limits.memory', 'medium', { rule: normalizeByteQuantity }),
  defineSetField('containers.env', 'low', {
    live: 'containers.env.name',
    declared: 'containers.env.name',
    contentType: 'env',
  }),
];

/** What v2 services and jobs share. A job has its annotations one level above its containers. */
function defineV2TemplateFields(prefix: string, spec: string): GcpField[] {
  const getTemplateAnnotationPath = (key: string): string => getAnnotationPath(key, 'spec.template.metadata');
  return [
    ...prefixFields(prefix, spec, [
      ...containerFields,
      defineServiceAccountField('service_account', 'serviceAccountName'),
      defineComputedField('timeout', 'low', { live: 'timeoutSeconds', rule: normalizeDuration }),
    ]),
    ...prefixFields(prefix, '', [
      defineReferenceField('vpc_access.connector', 'high', {
        live: getTemplateAnnotationPath(CONNECTOR),
        link: 'google_vpc_access_connector',
      }),
      defineComputedField('vpc_access.egress', 'high', {
        live: getTemplateAnnotationPath(EGRESS),
        rule: mapAliases({
          all: 'ALL_TRAFFIC',
          'all-traffic': 'ALL_TRAFFIC',
          'private-ranges-only': 'PRIVATE_RANGES_ONLY',
        }),
      }),
      defineSetField('volumes.cloud_sql_instance.instances', 'medium', {
        live: createConnectionNamesReader(getTemplateAnnotationPath(CLOUD_SQL)),
      }),
      defineReferenceField('encryption_key', 'high', getTemplateAnnotationPath(ENCRYPTION_KEY)),
    ]),
  ];
}

/** One annotation of a v1 service. `effective_annotations`, where there is one, also has what was not configured. */
function defineV1AnnotationField(
  key: string,
  severity: Severity,
  inTemplate: boolean,
  overrides: Partial<GcpField> = {},
): GcpField {
  const maps = inTemplate
    ? ['template.metadata.annotations']
    : ['metadata.effective_annotations', 'metadata.annotations'];
  const live = getAnnotationPath(key, inTemplate ? 'spec.template.metadata' : 'metadata');
  return defineTextField(getAnnotationPath(key, inTemplate ? 'template.metadata' : 'metadata'), severity, {
    live,
    declared: { from: maps, to: (...values) => values.map((map) => asObject(map)[key]).find(Boolean) ?? null },
    allowlistPaths: { live: [live], declared: maps.map((map) => `${map}['${key}']`) },
    ...overrides,
  });
}

function buildLinks(spec: string): GcpResourceDefinition['links'] {
  return {
    [getAnnotationPath(CLOUD_SQL, 'spec.template.metadata')]: 'google_sql_database_instance',
    [`${spec}.containers.env.valueFrom.secretKeyRef.name`]: 'google_secret_manager_secret',
    [`${spec}.volumes.secret.secretName`]: 'google_secret_manager_secret',
  };
}

const DIRECT_VPC = getAnnotationPath('run.googleapis.com/network-interfaces', 'spec.template.metadata');

export const cloudRunDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_cloud_run_v2_service',
    newest: 'google_cloud_run_v2_service',
    assetType: 'run.googleapis.com/Service',
    path: 'projects/{project}/locations/{location}/services/{name}',
    nameField: 'metadata.name',
    fields: [
      ...defineV2TemplateFields('template', 'spec.template.spec'),
      ...prefixFields('template', 'spec.template', [
        defineCountField('scaling.min_instance_count', 'medium', getAnnotationPath(MIN_SCALE)),
        defineCountField('scaling.max_instance_count', 'medium', {
          live: getAnnotationPath(MAX_SCALE),
          ...MAX_INSTANCES_OPTIONS,
        }),
        defineComputedNumberField('max_instance_request_concurrency', 'low', 'spec.containerConcurrency'),
      ]),
      treatEmptyAsUnset(
        defineTextField('ingress', 'high', {
          live: getAnnotationPath(INGRESS),
          apiDefault: 'all',
          rule: mapAliases({
            all: 'INGRESS_TRAFFIC_ALL',
            internal: 'INGRESS_TRAFFIC_INTERNAL_ONLY',
            'internal-and-cloud-load-balancing': 'INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER',
            none: 'INGRESS_TRAFFIC_NONE',
          }),
        }),
      ),
      defineBooleanField('invoker_iam_disabled', 'high', getAnnotationPath('run.googleapis.com/invoker-iam-disabled')),
      defineLabelsField('labels', 'metadata.labels'),
    ],
    variants: [
      {
        type: 'google_cloud_run_service',
        fields: [
          ...prefixFields('template.spec', 'spec.template.spec', [
            ...containerFields,
            defineServiceAccountField('service_account_name'),
            defineComputedNumberField('timeout_seconds', 'low'),
            defineComputedNumberField('container_concurrency', 'low'),
          ]),
          defineV1AnnotationField(MIN_SCALE, 'medium', true, { rule: normalizeNumber, apiDefault: 0 }),
          defineV1AnnotationField(MAX_SCALE, 'medium', true, { ...MAX_INSTANCES_OPTIONS, onlyIfInCode: true }),
          defineV1AnnotationField(CONNECTOR, 'high', true, {
            rule: createStringNormalizer((name) => name.replace(/^.*\//, '')),
          }),
          defineV1AnnotationField(CLOUD_SQL, 'medium', true, {
            rule: createStringNormalizer((names) =>
              names
                .split(/\s*,\s*/)
                .sort()
                .join(','),
            ),
          }),
          defineV1AnnotationField(INGRESS, 'high', false, { apiDefault: 'all' }),
          defineLabelsField('metadata.labels'),
        ],
      },
    ],
    iam: [
      { prefix: 'google_cloud_run_v2_service', naming: {} },
      { prefix: 'google_cloud_run_service', naming: { name: 'service' } },
    ],
    links: buildLinks('spec.template.spec'),
    details: [DIRECT_VPC, 'status.url|host'],
  },
  {
    type: 'google_cloud_run_v2_job',
    assetType: 'run.googleapis.com/Job',
    path: 'projects/{project}/locations/{location}/jobs/{name}',
    nameField: 'metadata.name',
    fields: [
      ...defineV2TemplateFields('template.template', 'spec.template.spec.template.spec'),
      defineComputedNumberField('template.task_count', 'medium', 'spec.template.spec.taskCount'),
      defineComputedNumberField('template.parallelism', 'low', 'spec.template.spec.parallelism'),
      defineComputedNumberField('template.template.max_retries', 'low', 'spec.template.spec.template.spec.maxRetries'),
      defineLabelsField('labels', 'metadata.labels'),
    ],
    iam: [{ prefix: 'google_cloud_run_v2_job', naming: {} }],
    links: buildLinks('spec.template.spec.template.spec'),
    details: [DIRECT_VPC],
  },
  {
    type: 'google_cloud_run_domain_mapping',
    assetType: 'run.googleapis.com/DomainMapping',
    path: 'projects/{project}/locations/{location}/domainmappings/{name}',
    nameField: 'metadata.name',
    importId: 'locations/{location}/namespaces/{project}/domainmappings/{name}',
    fields: [defineReferenceField('spec.route_name', 'high', { link: 'google_cloud_run_v2_service' })],
  },
];

import type { FieldReader } from '../../../../drift/field.ts';
import type { Normalizer } from '../../../../drift/normalizers.ts';
import {
  createKeysReader,
  defineBlockFields,
  defineComputedField,
  defineComputedNumberField,
  defineCountField,
  defineReferenceField,
  defineServiceAccountField,
  defineSetField,
  defineTextField,
  flattenStrings,
  mapReader,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import {
  createStringNormalizer,
  dropUnspecifiedEnum,
  mapAliases,
  normalizeByteQuantity,
  normalizeCpuQuantity,
} from '../normalizers.ts';
import type { GcpField, GcpResourceDefinition, GcpTerraformType } from '../resource-definition.ts';

const FIRST_GENERATION_TYPE = 'google_cloudfunctions_function';
const SECOND_GENERATION_TYPE = 'google_cloudfunctions2_function';

/** Google adds these to a function's environment. */
const PLATFORM_VARIABLES = new Set(['LOG_EXECUTION_ID', 'EVENTARC_CLOUD_EVENT_SOURCE']);

function defineEnvironmentField(field: string, live: string): GcpField {
  const createNamesReader = (path: string): FieldReader =>
    mapReader(createKeysReader(path), (keys) => flattenStrings(keys).filter((name) => !PLATFORM_VARIABLES.has(name)));
  return defineSetField(field, 'low', {
    live: createNamesReader(live),
    declared: createNamesReader(field),
    contentType: 'env',
  });
}

function defineSecretVariablesField(live: string): GcpField {
  const field = 'secret_environment_variables';
  return defineSetField(field, 'low', { live: `${live}.key`, declared: `${field}.key`, contentType: 'env' });
}

/** The v2 API shows a first-generation function's 256 MB as `256M` or `256Mi`. */
const normalizeMegabytes: Normalizer = (value) => {
  const [, amount, unit] = /^(\d+)(?:([MG])i?)?$/.exec(String(value)) ?? [];
  return amount === undefined ? value : Number(amount) * (unit === 'G' ? 1024 : 1);
};

const INGRESS_OPTIONS = { rule: dropUnspecifiedEnum, apiDefault: 'ALLOW_ALL' };
const CONNECTOR_OPTIONS = { link: 'google_vpc_access_connector' };

/** The first generation's type, against the paths of one of the API's two shapes. */
function defineFirstGenerationType(
  livePaths: Record<'build' | 'service' | 'memory' | 'timeout' | 'min' | 'max', string>,
): GcpTerraformType {
  return {
    type: FIRST_GENERATION_TYPE,
    naming: { location: 'region' },
    fields: [
      defineComputedField('runtime', 'medium', `${livePaths.build}runtime`),
      defineComputedField('entry_point', 'medium', `${livePaths.build}entryPoint`),
      defineComputedField('available_memory_mb', 'medium', { live: livePaths.memory, rule: normalizeMegabytes }),
      defineComputedField('timeout', 'low', {
        live: livePaths.timeout,
        rule: createStringNormalizer((seconds) => Number.parseFloat(seconds)),
      }),
      defineCountField('min_instances', 'medium', livePaths.min),
      defineComputedNumberField('max_instances', 'medium', livePaths.max),
      defineServiceAccountField('service_account_email', `${livePaths.service}serviceAccountEmail`),
      defineTextField('ingress_settings', 'high', { live: `${livePaths.service}ingressSettings`, ...INGRESS_OPTIONS }),
      defineReferenceField('vpc_connector', 'high', { live: `${livePaths.service}vpcConnector`, ...CONNECTOR_OPTIONS }),
      defineReferenceField('kms_key_name', 'high'),
      defineEnvironmentField('environment_variables', `${livePaths.service}environmentVariables`),
      defineSecretVariablesField(`${livePaths.service}secretEnvironmentVariables`),
      defineLabelsField(),
    ],
  };
}

const functionDefaults: Pick<GcpResourceDefinition, 'newest' | 'path' | 'iam'> = {
  newest: SECOND_GENERATION_TYPE,
  path: 'projects/{project}/locations/{location}/functions/{name}',
  iam: [
    { prefix: SECOND_GENERATION_TYPE, naming: { name: 'cloud_function' } },
    { prefix: FIRST_GENERATION_TYPE, naming: { name: 'cloud_function', location: 'region' } },
  ],
};

export const functionDefinitions: GcpResourceDefinition[] = [
  {
    ...functionDefaults,
    type: SECOND_GENERATION_TYPE,
    assetType: 'cloudfunctions.googleapis.com/Function',
    typeFor: mapReader(
      'environment',
      mapAliases({
        GEN_1: FIRST_GENERATION_TYPE,
        GEN_2: SECOND_GENERATION_TYPE,
        ENVIRONMENT_UNSPECIFIED: SECOND_GENERATION_TYPE,
      }),
    ),
    fields: [
      ...defineBlockFields('build_config', [
        defineComputedField('runtime', 'medium'),
        defineComputedField('entry_point', 'medium'),
      ]),
      ...defineBlockFields('service_config', [
        defineComputedField('available_memory', 'medium', { rule: normalizeByteQuantity }),
        defineComputedField('available_cpu', 'medium', {
          rule: normalizeCpuQuantity,
          agrees: (a, b) => Math.abs(Number(a) - Number(b)) < 0.002,
        }),
        defineComputedNumberField('timeout_seconds', 'low'),
        defineCountField('min_instance_count', 'medium'),
        defineComputedNumberField('max_instance_count', 'medium'),
        defineServiceAccountField('service_account_email'),
        defineTextField('ingress_settings', 'high', INGRESS_OPTIONS),
        defineReferenceField('vpc_connector', 'high', CONNECTOR_OPTIONS),
        defineEnvironmentField('environment_variables', 'environmentVariables'),
        defineSecretVariablesField('secretEnvironmentVariables'),
      ]),
      ...defineBlockFields('event_trigger', [
        defineTextField('event_type', 'medium'),
        defineComputedField('retry_policy', 'low', { rule: dropUnspecifiedEnum }),
      ]),
      defineReferenceField('kms_key_name', 'high'),
      defineLabelsField(),
    ],
    variants: [
      defineFirstGenerationType({
        build: 'buildConfig.',
        service: 'serviceConfig.',
        memory: 'serviceConfig.availableMemory',
        timeout: 'serviceConfig.timeoutSeconds',
        min: 'serviceConfig.minInstanceCount',
        max: 'serviceConfig.maxInstanceCount',
      }),
    ],
    owns: { from: ['serviceConfig.service', 'eventTrigger.trigger'], to: (...names) => names },
    links: {
      'eventTrigger.pubsubTopic': true,
      'serviceConfig.secretEnvironmentVariables.secret': 'google_secret_manager_secret',
    },
  },
  {
    ...functionDefaults,
    ...defineFirstGenerationType({
      build: '',
      service: '',
      memory: 'availableMemoryMb',
      timeout: 'timeout',
      min: 'minInstances',
      max: 'maxInstances',
    }),
    assetType: 'cloudfunctions.googleapis.com/CloudFunction',
    variants: [
      {
        type: SECOND_GENERATION_TYPE,
        fields: [defineComputedField('build_config.runtime', 'medium', 'runtime'), defineLabelsField()],
      },
    ],
    links: { 'eventTrigger.resource': true },
  },
];

import type { FieldReader } from '../../../../drift/field.ts';
import { createSetNormalizer, normalizeNumber } from '../../../../drift/normalizers.ts';
import {
  compareOnlyIfListed,
  defineBlockFields,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineComputedReferenceField,
  defineCountField,
  defineExposure,
  defineRecordSetField,
  defineReferenceField,
  defineReferenceSetField,
  defineSetField,
  flattenStrings,
  mapReader,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { GCP_RESOURCE_MESSAGES } from '../messages.ts';
import {
  createStringNormalizer,
  normalizeCidr,
  normalizePortRange,
  normalizeToUpperCase,
  normalizeWhitespace,
  toShortName,
} from '../normalizers.ts';
import type { GcpField, GcpResourceDefinition } from '../resource-definition.ts';
import { defineByLocationType } from './location-types.ts';
import { networkField } from './network.ts';

const schemeField = defineComputedField('load_balancing_scheme', 'high');
const urlMapField = defineComputedReferenceField('url_map', 'high');
/** The API lists Certificate Manager's certificates here too, and Terraform has another argument for those. */
const createCertificateReader = (path: string): FieldReader =>
  mapReader(path, (links) =>
    links === null ? null : flattenStrings(links).filter((link) => !link.includes('/locations/')),
  );
const certificateFields = [
  defineReferenceSetField('ssl_certificates', 'high', {
    live: createCertificateReader('sslCertificates'),
    declared: createCertificateReader('ssl_certificates'),
  }),
  defineReferenceField('ssl_policy', 'high'),
];

const probeTimingFields = [
  defineComputedNumberField('check_interval_sec', 'low'),
  defineComputedNumberField('timeout_sec', 'low'),
  defineComputedNumberField('healthy_threshold', 'low'),
  defineComputedNumberField('unhealthy_threshold', 'low'),
];

const probeTargetFields = [
  defineComputedNumberField('port', 'medium'),
  defineComputedField('request_path', 'medium', { filter: 'url' }),
];
const normalizeCondition = createStringNormalizer(normalizeWhitespace);

const endpointTypeField = defineComputedField('network_endpoint_type', 'medium');
const defaultPortField = defineCountField('default_port', 'medium');

const backendsField: GcpField = defineReferenceSetField('backend.group', 'high', 'backends.group');

const domainsField = defineSetField('managed.domains', 'high', {
  rule: createStringNormalizer((domain) => domain.replace(/\.$/, '').toLowerCase()),
});

function defineGlobalResource(
  collection: string,
  type: string,
  assetType: string,
  fields: GcpField[],
): GcpResourceDefinition[] {
  return defineByLocationType(
    collection,
    { global: type },
    { assetType: `compute.googleapis.com/${assetType}`, fields },
  );
}

/** What Kubernetes makes for a Service or an Ingress says so in its description. */
const details = ['description|description'];

const definitions: GcpResourceDefinition[] = [
  ...defineByLocationType(
    'forwardingRules',
    { regions: 'forwarding_rule', global: 'global_forwarding_rule' },
    {
      assetType: 'compute.googleapis.com/ForwardingRule',
      fields: [
        schemeField,
        defineComputedField('ip_protocol', 'high', { live: 'IPProtocol', rule: normalizeToUpperCase }),
        defineComputedField('port_range', 'high', { rule: normalizePortRange }),
        defineReferenceField('target', 'high'),
        defineLabelsField(),
      ],
      links: { backendService: true, network: true, subnetwork: true },
      exposure: defineExposure(['loadBalancingScheme'], (value) =>
        String(value).startsWith('EXTERNAL') ? GCP_RESOURCE_MESSAGES.externalLoadBalancer() : null,
      ),
    },
    { global: { assetType: 'compute.googleapis.com/GlobalForwardingRule' } },
  ),
  ...defineByLocationType(
    'backendServices',
    { global: 'backend_service', regions: 'region_backend_service' },
    {
      assetType: 'compute.googleapis.com/BackendService',
      fields: [
        schemeField,
        defineComputedField('protocol', 'medium'),
        defineComputedNumberField('timeout_sec', 'low'),
        backendsField,
        defineReferenceSetField('health_checks', 'medium'),
        defineReferenceField('security_policy', 'high'),
        defineBooleanField('enable_cdn', 'medium', 'enableCDN'),
        defineBooleanField('iap.enabled', 'high'),
        defineBooleanField('log_config.enable', 'low'),
      ],
    },
    { regions: { assetType: 'compute.googleapis.com/RegionBackendService' } },
  ),
  ...defineGlobalResource('backendBuckets', 'backend_bucket', 'BackendBucket', [
    defineComputedField('bucket_name', 'high', { link: 'google_storage_bucket' }),
    defineBooleanField('enable_cdn', 'medium'),
    defineReferenceField('edge_security_policy', 'high'),
  ]),
  ...defineByLocationType(
    'urlMaps',
    { global: 'url_map', regions: 'region_url_map' },
    {
      assetType: 'compute.googleapis.com/UrlMap',
      fields: [
        defineReferenceField('default_service', 'high'),
        defineRecordSetField(
          'host_rule',
          'high',
          { hosts: { rule: createSetNormalizer() }, path_matcher: {} },
          { live: 'hostRules' },
        ),
        defineReferenceSetField('path_matcher.default_service', 'high', 'pathMatchers.defaultService'),
        defineRecordSetField(
          'path_matcher.path_rule',
          'high',
          { paths: { rule: createSetNormalizer(), filter: 'url' }, service: { rule: toShortName } },
          { live: 'pathMatchers.pathRules' },
        ),
        defineBooleanField('default_url_redirect.https_redirect', 'high'),
      ],
    },
  ),
  ...defineByLocationType(
    'targetHttpProxies',
    { global: 'target_http_proxy', regions: 'region_target_http_proxy' },
    {
      assetType: 'compute.googleapis.com/TargetHttpProxy',
      fields: [urlMapField],
    },
  ),
  ...defineByLocationType(
    'targetHttpsProxies',
    { global: 'target_https_proxy', regions: 'region_target_https_proxy' },
    {
      assetType: 'compute.googleapis.com/TargetHttpsProxy',
      fields: [urlMapField, ...certificateFields],
    },
  ),
  ...defineByLocationType(
    'targetTcpProxies',
    { global: 'target_tcp_proxy', regions: 'region_target_tcp_proxy' },
    {
      assetType: 'compute.googleapis.com/TargetTcpProxy',
      fields: [
        defineComputedReferenceField('backend_service', 'high', 'service'),
        defineComputedField('proxy_header', 'low'),
      ],
    },
  ),
  ...defineGlobalResource('targetSslProxies', 'target_ssl_proxy', 'TargetSslProxy', [
    defineComputedReferenceField('backend_service', 'high', 'service'),
    ...certificateFields,
  ]),
  ...defineByLocationType(
    'targetPools',
    { regions: 'target_pool' },
    {
      assetType: 'compute.googleapis.com/TargetPool',
      fields: [defineReferenceSetField('health_checks', 'medium'), defineComputedField('session_affinity', 'low')],
    },
  ),
  ...defineByLocationType(
    'healthChecks',
    { global: 'health_check', regions: 'region_health_check' },
    {
      assetType: 'compute.googleapis.com/HealthCheck',
      severity: 'low',
      fields: [
        ...probeTimingFields,
        defineComputedField('type', 'medium'),
        ...defineBlockFields('http_health_check', probeTargetFields),
        ...defineBlockFields('https_health_check', probeTargetFields),
        defineComputedNumberField('tcp_health_check.port', 'medium'),
      ],
    },
  ),
  ...defineGlobalResource('httpHealthChecks', 'http_health_check', 'HttpHealthCheck', [
    ...probeTimingFields,
    ...probeTargetFields,
  ]),
  ...defineGlobalResource('httpsHealthChecks', 'https_health_check', 'HttpsHealthCheck', [
    ...probeTimingFields,
    ...probeTargetFields,
  ]),
  ...defineByLocationType(
    'sslCertificates',
    { global: 'ssl_certificate', regions: 'region_ssl_certificate' },
    {
      assetType: 'compute.googleapis.com/SslCertificate',
      fields: [
        defineComputedField('expire_time', 'medium', {
          agrees: (a, b) => Date.parse(String(a)) === Date.parse(String(b)),
        }),
      ],
    },
    {
      global: {
        typeFor: mapReader('type', (type) => (type === 'MANAGED' ? 'google_compute_managed_ssl_certificate' : null)),
        variants: [{ type: 'google_compute_managed_ssl_certificate', fields: [domainsField] }],
      },
    },
  ),
  ...defineByLocationType(
    'sslPolicies',
    { global: 'ssl_policy', regions: 'region_ssl_policy' },
    {
      assetType: 'compute.googleapis.com/SslPolicy',
      fields: [
        defineComputedField('min_tls_version', 'high'),
        defineComputedField('profile', 'high'),
        defineSetField('custom_features', 'high'),
      ],
    },
  ),
  ...defineGlobalResource('securityPolicies', 'security_policy', 'SecurityPolicy', [
    defineComputedField('type', 'medium'),
    {
      ...compareOnlyIfListed(
        defineRecordSetField(
          'rule',
          'high',
          {
            priority: { rule: normalizeNumber, unset: -1 },
            action: {},
            preview: {},
            'match.config.src_ip_ranges': { rule: createSetNormalizer(normalizeCidr) },
            'match.expr.expression': { rule: normalizeCondition, filter: 'condition' },
          },
          // The last rule is always there, and Google adds it if the source does not.
          { live: 'rules', only: ({ priority, action }) => priority !== 2 ** 31 - 1 || action !== 'allow' },
        ),
      ),
      // Rules can be resources of their own, which the state follows.
      writtenByOthers: true,
      mayBeMasked: true,
    },
    defineBooleanField('adaptive_protection_config.layer_7_ddos_defense_config.enable', 'medium'),
  ]),
  ...defineByLocationType(
    'networkEndpointGroups',
    {
      zones: 'network_endpoint_group',
      regions: 'region_network_endpoint_group',
      global: 'global_network_endpoint_group',
    },
    {
      assetType: 'compute.googleapis.com/NetworkEndpointGroup',
      fields: [endpointTypeField, defaultPortField],
    },
    {
      zones: { fields: [endpointTypeField, defaultPortField, networkField] },
      regions: {
        fields: [
          endpointTypeField,
          defineReferenceField('cloud_run.service', 'high', { link: 'google_cloud_run_v2_service' }),
          defineReferenceField('cloud_function.function', 'high', { link: 'google_cloudfunctions2_function' }),
        ],
      },
    },
  ),
  ...defineByLocationType(
    'serviceAttachments',
    { regions: 'service_attachment' },
    {
      assetType: 'compute.googleapis.com/ServiceAttachment',
      fields: [
        defineComputedField('connection_preference', 'high'),
        defineComputedReferenceField('target_service', 'high'),
        defineReferenceSetField('nat_subnets', 'medium'),
      ],
    },
  ),
];

export const loadBalancingDefinitions: GcpResourceDefinition[] = definitions.map((kind) => ({ ...kind, details }));

import {
  defineBooleanField,
  defineComputedField,
  defineReferenceSetField,
  defineSetField,
  defineTextField,
  mapReader,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

export const certificateDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_certificate_manager_certificate',
    assetType: 'certificatemanager.googleapis.com/Certificate',
    path: 'projects/{project}/locations/{location}/certificates/{name}',
    defaults: { location: 'global' },
    fields: [
      defineSetField('managed.domains', 'high'),
      defineTextField('scope', 'medium', { apiDefault: 'DEFAULT' }),
      defineLabelsField(),
    ],
  },
  {
    type: 'google_certificate_manager_certificate_map',
    assetType: 'certificatemanager.googleapis.com/CertificateMap',
    path: 'projects/{project}/locations/global/certificateMaps/{name}',
    severity: 'low',
    fields: [defineLabelsField()],
  },
  {
    type: 'google_certificate_manager_certificate_map_entry',
    assetType: 'certificatemanager.googleapis.com/CertificateMapEntry',
    path: 'projects/{project}/locations/global/certificateMaps/{map}/certificateMapEntries/{name}',
    fields: [defineTextField('hostname', 'high'), defineReferenceSetField('certificates', 'high'), defineLabelsField()],
  },
  {
    type: 'google_certificate_manager_dns_authorization',
    assetType: 'certificatemanager.googleapis.com/DnsAuthorization',
    path: 'projects/{project}/locations/{location}/dnsAuthorizations/{name}',
    defaults: { location: 'global' },
    severity: 'low',
    fields: [defineComputedField('domain', 'medium'), defineLabelsField()],
  },
  {
    type: 'google_privateca_ca_pool',
    assetType: 'privateca.googleapis.com/CaPool',
    path: 'projects/{project}/locations/{location}/caPools/{name}',
    fields: [
      defineComputedField('tier', 'medium'),
      defineBooleanField('publishing_options.publish_crl', 'medium'),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_privateca_ca_pool', naming: { name: 'ca_pool' } }],
  },
  {
    type: 'google_privateca_certificate_authority',
    assetType: 'privateca.googleapis.com/CertificateAuthority',
    path: 'projects/{project}/locations/{location}/caPools/{pool}/certificateAuthorities/{name}',
    naming: { name: 'certificate_authority_id' },
    deleted: mapReader('state', (state) => state === 'DELETED'),
    severity: 'high',
    fields: [
      defineComputedField('type', 'high'),
      defineComputedField('key_spec.algorithm', 'high'),
      defineLabelsField(),
    ],
  },
];

import type { FieldReader } from '../../../../drift/field.ts';
import { caseInsensitive } from '../../../../drift/normalizers.ts';
import { asText } from '../../../../model/values.ts';
import {
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineReferenceSetField,
  defineSetField,
  defineTextField,
  mapReader,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { createStringNormalizer, normalizeToUpperCase } from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

const toFullyQualifiedName = (name: string): string => name.toLowerCase().replace(/\.?$/, '.');
const recordNameReader: FieldReader = mapReader('name', (name) => asText(name) && toFullyQualifiedName(String(name)));

/** Cloud DNS quotes text, splits it into strings of 255, and writes host names and IPv6 addresses in one way. */
const normalizeRecordData = createStringNormalizer((data) => {
  const text = data.replace(/"\s+"/g, '').replaceAll('"', '').replace(/\s+/g, ' ').trim();
  if (/^[0-9a-f:]+$/i.test(text) && text.includes(':') && URL.canParse(`http://[${text}]`)) {
    return new URL(`http://[${text}]`).hostname.slice(1, -1);
  }
  return text.endsWith('.') ? text.toLowerCase() : text;
});

export const dnsDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_dns_managed_zone',
    assetType: 'dns.googleapis.com/ManagedZone',
    path: 'projects/{project}/managedZones/{name}',
    liveNaming: { name: 'name' },
    alias: 'id',
    fields: [
      defineComputedField('dns_name', 'high', { rule: createStringNormalizer(toFullyQualifiedName) }),
      defineTextField('visibility', 'high', { rule: caseInsensitive, apiDefault: 'public' }),
      defineTextField('dnssec_config.state', 'medium', { rule: caseInsensitive, apiDefault: 'off' }),
      defineReferenceSetField('private_visibility_config.networks.network_url', 'high'),
      defineSetField('forwarding_config.target_name_servers.ipv4_address', 'high'),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_dns_managed_zone', naming: { name: 'managed_zone' } }],
    details: ['description|description'],
  },
  {
    type: 'google_dns_record_set',
    assetType: 'dns.googleapis.com/ResourceRecordSet',
    path: 'projects/{project}/managedZones/{zone}/rrsets/{name}/{type}',
    naming: { zone: 'managed_zone', name: recordNameReader, type: mapReader('type', normalizeToUpperCase) },
    liveNaming: { name: recordNameReader },
    fields: [
      defineSetField('rrdatas', 'high', { rule: normalizeRecordData, filter: 'text' }),
      defineComputedNumberField('ttl', 'low'),
    ],
    details: ['type'],
  },
  {
    type: 'google_dns_policy',
    assetType: 'dns.googleapis.com/Policy',
    path: 'projects/{project}/policies/{name}',
    liveNaming: { name: 'name' },
    fields: [
      defineBooleanField('enable_inbound_forwarding', 'high'),
      defineBooleanField('enable_logging', 'low'),
      defineReferenceSetField('networks.network_url', 'medium'),
    ],
  },
];

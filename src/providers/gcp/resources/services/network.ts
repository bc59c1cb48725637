import type { FieldReader } from '../../../../drift/field.ts';
import type { Json } from '../../../../model/json.ts';
import { asText, flattenJson } from '../../../../model/values.ts';
import {
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineComputedReferenceField,
  defineCountField,
  defineExposure,
  definePresenceField,
  defineRecordSetField,
  defineReferenceField,
  defineSetField,
  defineTextField,
  flattenObjects,
  flattenStrings,
  mapReader,
  treatEmptyAsUnset,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { GCP_RESOURCE_MESSAGES } from '../messages.ts';
import { normalizeCidr, normalizePortRange, toShortName } from '../normalizers.ts';
import type { GcpField, GcpResourceDefinition } from '../resource-definition.ts';
import { defineByLocationType } from './location-types.ts';

export const networkField: GcpField = defineComputedReferenceField('network', 'high', {
  link: 'google_compute_network',
});

const PROTOCOL_NUMBERS = new Map([
  ['1', 'icmp'],
  ['6', 'tcp'],
  ['17', 'udp'],
]);

/** `tcp:22` for each port, however the rule groups them. */
export function listFirewallPorts(blocks: Json | undefined, protocolKey = 'IPProtocol'): string[] {
  return flattenObjects(blocks).flatMap((each) => {
    const rawProtocol = String(each[protocolKey]).toLowerCase();
    const protocol = PROTOCOL_NUMBERS.get(rawProtocol) ?? rawProtocol;
    const ports = flattenJson(each.ports ?? []);
    return ports.length === 0 ? [protocol] : ports.map((port) => `${protocol}:${normalizePortRange(port)}`);
  });
}

function defineTrafficField(field: string, live: string): GcpField {
  const createPortsReader = (path: string, key: string): FieldReader =>
    mapReader(path, (blocks) => (blocks === null ? null : listFirewallPorts(blocks, key)));
  return defineSetField(field, 'high', {
    live: createPortsReader(live, 'IPProtocol'),
    declared: createPortsReader(field, 'protocol'),
    displayReader: mapReader(live, (blocks) =>
      flattenObjects(blocks).map(({ IPProtocol: protocol = null, ...rest }) => ({ protocol, ...rest })),
    ),
    allowlistPaths: {
      live: [`${live}.IPProtocol`, `${live}.ports`],
      declared: [`${field}.protocol`, `${field}.ports`],
    },
  });
}

/** 0 is a priority like any other, and the API always sends one. */
function definePriorityField(severity: GcpField['severity']): GcpField {
  return defineCountField('priority', severity, {
    live: mapReader('priority', (value) => value ?? undefined),
    apiDefault: 1000,
  });
}

/** Terraform turns logging on with a block, and the API with a switch. */
function defineLoggingField(severity: GcpField['severity']): GcpField {
  return { ...definePresenceField('log_config', severity), live: 'logConfig.enable' };
}

/** GKE adds ranges for its pods and services to the subnet that a cluster is in. */
export const GKE_RANGE = /^gke-.+-(?:pods|services)-[0-9a-f]{8}$/;

export const networkDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_compute_network',
    assetType: 'compute.googleapis.com/Network',
    path: 'projects/{project}/global/networks/{name}',
    fields: [
      defineComputedField('auto_create_subnetworks', 'medium'),
      defineComputedField('routing_mode', 'medium', 'routingConfig.routingMode'),
      defineCountField('mtu', 'low', { rule: (mtu) => Number(mtu) || null, apiDefault: 1460 }),
    ],
    details: ['description|description'],
  },
  {
    type: 'google_compute_network_peering',
    assetType: 'compute.googleapis.com/Network',
    path: 'projects/{project}/global/networks/{network}/peerings/{name}',
    within: 'peerings',
    importId: '{project}/{network}/{name}',
    severity: 'high',
    fields: [
      defineComputedReferenceField('peer_network', 'high', 'network'),
      defineBooleanField('export_custom_routes', 'medium'),
      defineBooleanField('import_custom_routes', 'medium'),
    ],
    variants: [
      {
        type: 'google_service_networking_connection',
        naming: { name: mapReader('service', (service) => asText(service)?.replaceAll('.', '-') ?? null) },
        fields: [],
        shared: true,
      },
      {
        type: 'google_compute_network_peering_routes_config',
        naming: { name: 'peering' },
        fields: [
          defineBooleanField('export_custom_routes', 'medium'),
          defineBooleanField('import_custom_routes', 'medium'),
        ],
        shared: true,
      },
    ],
  },
  {
    type: 'google_compute_subnetwork',
    assetType: 'compute.googleapis.com/Subnetwork',
    path: 'projects/{project}/regions/{location}/subnetworks/{name}',
    fields: [
      networkField,
      defineComputedField('ip_cidr_range', 'medium'),
      defineBooleanField('private_ip_google_access', 'medium'),
      defineRecordSetField(
        'secondary_ip_range',
        'medium',
        { range_name: {}, ip_cidr_range: {} },
        {
          live: 'secondaryIpRanges',
          only: ({ range_name: name }) => !GKE_RANGE.test(String(name)),
        },
      ),
      defineComputedField('stack_type', 'medium'),
      defineLoggingField('low'),
    ],
    iam: [{ prefix: 'google_compute_subnetwork', naming: { name: 'subnetwork' } }],
    details: ['purpose'],
  },
  {
    type: 'google_compute_firewall',
    assetType: 'compute.googleapis.com/Firewall',
    path: 'projects/{project}/global/firewalls/{name}',
    fields: [
      networkField,
      treatEmptyAsUnset(defineTextField('direction', 'high', { apiDefault: 'INGRESS' })),
      definePriorityField('high'),
      defineBooleanField('disabled', 'high'),
      defineTrafficField('allow', 'allowed'),
      defineTrafficField('deny', 'denied'),
      treatEmptyAsUnset(defineSetField('source_ranges', 'high', { rule: normalizeCidr })),
      treatEmptyAsUnset(defineSetField('destination_ranges', 'high', { rule: normalizeCidr })),
      defineSetField('source_tags', 'high'),
      defineSetField('target_tags', 'high'),
      defineSetField('source_service_accounts', 'high'),
      defineSetField('target_service_accounts', 'high'),
      defineLoggingField('low'),
    ],
    exposure: defineExposure(['sourceRanges', 'allowed', 'disabled'], (ranges, allowed, disabled) =>
      !disabled && flattenObjects(allowed).length > 0 && flattenStrings(ranges).some((range) => range.endsWith('/0'))
        ? GCP_RESOURCE_MESSAGES.openFirewall({ ports: listFirewallPorts(allowed).join(', ') })
        : null,
    ),
    details: ['description|description'],
  },
  {
    type: 'google_compute_route',
    assetType: 'compute.googleapis.com/Route',
    path: 'projects/{project}/global/routes/{name}',
    fields: [
      networkField,
      defineComputedField('dest_range', 'high'),
      definePriorityField('medium'),
      defineSetField('tags', 'medium'),
      defineTextField('next_hop_gateway', 'high', { rule: toShortName }),
      defineComputedField('next_hop_ip', 'high'),
      defineReferenceField('next_hop_instance', 'high'),
      defineReferenceField('next_hop_vpn_tunnel', 'high'),
    ],
    links: { nextHopIlb: true },
    details: ['description|description', 'nextHopNetwork', 'nextHopPeering'],
  },
  ...defineByLocationType(
    'addresses',
    { regions: 'address', global: 'global_address' },
    {
      assetType: 'compute.googleapis.com/Address',
      fields: [
        defineComputedField('address', 'medium'),
        defineTextField('address_type', 'high', { apiDefault: 'EXTERNAL' }),
        defineComputedNumberField('prefix_length', 'medium'),
        defineLabelsField(),
      ],
      links: { network: true, subnetwork: true, users: true },
      details: ['purpose', 'status', 'description|description'],
    },
    { global: { assetType: 'compute.googleapis.com/GlobalAddress' } },
  ),
  {
    type: 'google_vpc_access_connector',
    assetType: 'vpcaccess.googleapis.com/Connector',
    path: 'projects/{project}/locations/{location}/connectors/{name}',
    naming: { location: 'region' },
    fields: [
      networkField,
      defineComputedField('ip_cidr_range', 'medium'),
      defineReferenceField('subnet.name', 'high', { link: 'google_compute_subnetwork' }),
      defineComputedField('machine_type', 'medium'),
      defineComputedNumberField('min_instances', 'medium'),
      defineComputedNumberField('max_instances', 'medium'),
    ],
  },
];

import {
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineComputedReferenceField,
  defineCountField,
  defineReferenceField,
  defineReferenceSetField,
  defineSetField,
  defineTextField,
  treatEmptyAsUnset,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';
import { networkField } from './network.ts';

const ROUTER_PATH = 'projects/{project}/regions/{location}/routers/{router}';

const routerChildDefaults = {
  assetType: 'compute.googleapis.com/Router',
  importId: '{project}/{location}/{router}/{name}',
};

export const routingDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_compute_router',
    assetType: 'compute.googleapis.com/Router',
    path: 'projects/{project}/regions/{location}/routers/{name}',
    fields: [
      networkField,
      defineCountField('bgp.asn', 'medium'),
      defineTextField('bgp.advertise_mode', 'high', { apiDefault: 'DEFAULT' }),
      defineSetField('bgp.advertised_ip_ranges.range', 'high'),
    ],
  },
  {
    ...routerChildDefaults,
    type: 'google_compute_router_nat',
    path: `${ROUTER_PATH}/nats/{name}`,
    within: 'nats',
    fields: [
      defineComputedField('nat_ip_allocate_option', 'medium'),
      treatEmptyAsUnset(defineReferenceSetField('nat_ips', 'high')),
      defineComputedField('source_subnetwork_ip_ranges_to_nat', 'high'),
      defineReferenceSetField('subnetwork.name', 'high', 'subnetworks.name'),
      defineComputedNumberField('min_ports_per_vm', 'low'),
      defineBooleanField('log_config.enable', 'low'),
    ],
  },
  {
    ...routerChildDefaults,
    type: 'google_compute_router_peer',
    path: `${ROUTER_PATH}/bgpPeers/{name}`,
    within: 'bgpPeers',
    fields: [
      defineComputedNumberField('peer_asn', 'high'),
      defineComputedField('peer_ip_address', 'high'),
      defineComputedField('interface', 'medium', 'interfaceName'),
      defineComputedNumberField('advertised_route_priority', 'medium'),
    ],
    details: ['managementType'],
  },
  {
    ...routerChildDefaults,
    type: 'google_compute_router_interface',
    path: `${ROUTER_PATH}/interfaces/{name}`,
    within: 'interfaces',
    fields: [
      defineComputedField('ip_range', 'medium'),
      defineReferenceField('vpn_tunnel', 'medium', 'linkedVpnTunnel'),
    ],
    details: ['managementType'],
  },
  {
    type: 'google_compute_vpn_gateway',
    assetType: 'compute.googleapis.com/TargetVpnGateway',
    path: 'projects/{project}/regions/{location}/targetVpnGateways/{name}',
    fields: [networkField],
  },
  {
    type: 'google_compute_ha_vpn_gateway',
    assetType: 'compute.googleapis.com/VpnGateway',
    path: 'projects/{project}/regions/{location}/vpnGateways/{name}',
    fields: [networkField, defineComputedField('stack_type', 'medium')],
  },
  {
    type: 'google_compute_external_vpn_gateway',
    assetType: 'compute.googleapis.com/ExternalVpnGateway',
    path: 'projects/{project}/global/externalVpnGateways/{name}',
    fields: [
      defineComputedField('redundancy_type', 'medium'),
      defineSetField('interface.ip_address', 'high', 'interfaces.ipAddress'),
    ],
  },
  {
    type: 'google_compute_vpn_tunnel',
    assetType: 'compute.googleapis.com/VpnTunnel',
    path: 'projects/{project}/regions/{location}/vpnTunnels/{name}',
    severity: 'high',
    fields: [
      defineComputedField('peer_ip', 'high'),
      defineComputedNumberField('ike_version', 'high'),
      defineReferenceField('router', 'medium'),
      defineReferenceField('vpn_gateway', 'medium'),
      defineReferenceField('target_vpn_gateway', 'medium'),
      treatEmptyAsUnset(defineSetField('remote_traffic_selector', 'high')),
    ],
  },
  {
    type: 'google_compute_interconnect_attachment',
    assetType: 'compute.googleapis.com/InterconnectAttachment',
    path: 'projects/{project}/regions/{location}/interconnectAttachments/{name}',
    fields: [
      defineComputedReferenceField('router', 'medium'),
      defineComputedField('type', 'medium'),
      defineComputedField('bandwidth', 'medium'),
      defineComputedField('admin_enabled', 'high'),
    ],
  },
  {
    type: 'google_network_connectivity_hub',
    assetType: 'networkconnectivity.googleapis.com/Hub',
    path: 'projects/{project}/locations/global/hubs/{name}',
    fields: [defineComputedField('preset_topology', 'high'), defineLabelsField()],
  },
  {
    type: 'google_network_connectivity_spoke',
    assetType: 'networkconnectivity.googleapis.com/Spoke',
    path: 'projects/{project}/locations/{location}/spokes/{name}',
    severity: 'high',
    fields: [
      defineComputedReferenceField('hub', 'high'),
      defineReferenceField('linked_vpc_network.uri', 'high'),
      defineLabelsField(),
    ],
  },
];

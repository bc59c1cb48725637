import { readFieldValue } from '../../../../drift/field.ts';
import { asText, sortUniqueStrings } from '../../../../model/values.ts';
import { getLastSegment } from '../../allowlist/names.ts';
import { flattenStrings } from '../../resources/fields.ts';
import { GKE_RANGE, listFirewallPorts } from '../../resources/services/network.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import type { GcpLiveResource } from '../resources.ts';
import {
  classifyAsEdited,
  classifyAsOwned,
  classifyAsUnverified,
  type GcpPlatformRule,
  toComputeTypes,
} from './rule.ts';

/** The rules of a new default network: the source range and the ports that each allows. */
const DEFAULT_FIREWALLS = new Map([
  ['default-allow-internal', { from: '10.128.0.0/9', opens: 'icmp tcp udp' }],
  ['default-allow-icmp', { from: '0.0.0.0/0', opens: 'icmp' }],
  ['default-allow-ssh', { from: '0.0.0.0/0', opens: 'tcp:22', remote: 'SSH' }],
  ['default-allow-rdp', { from: '0.0.0.0/0', opens: 'tcp:3389', remote: 'RDP' }],
]);

function getNetworkName({ data }: GcpLiveResource): string | null {
  return asText(data.network) && getLastSegment(String(data.network));
}

export const NETWORK_RULES: GcpPlatformRule[] = [
  {
    reason: 'default_network',
    summary: 'The `default` network, in auto mode with regional routing',
    types: toComputeTypes('network'),
    classify({ name, data }) {
      const description = asText(data.description);
      if (name !== 'default' || (description !== null && !description.startsWith('Default network'))) return null;
      const isModified =
        data.autoCreateSubnetworks === false ||
        readFieldValue(data, 'routingConfig.routingMode') === 'GLOBAL' ||
        Number(data.mtu ?? 1460) !== 1460;
      return isModified
        ? classifyAsEdited(GCP_DRIFT_MESSAGES.editedDefaultNetwork())
        : classifyAsOwned(GCP_DRIFT_MESSAGES.projectDefault());
    },
  },
  {
    reason: 'auto_subnet',
    summary: 'The subnet that an auto-mode network has in each region',
    types: toComputeTypes('subnetwork'),
    classify(subnet, context) {
      const { name, data, scope } = subnet;
      if ((getNetworkName(subnet) ?? name) !== name) return null;
      const network = context.findResource(name, subnet, 'google_compute_network');
      const isAuto = network?.data.autoCreateSubnetworks;
      if (isAuto === false) return null;
      const range = asText(data.ipCidrRange);
      // Auto mode takes its ranges from 10.128.0.0/9.
      if (range !== null && !/^10\.(?:12[89]|1[3-9]\d|2\d\d)\./.test(range)) return null;
      if (isAuto !== true && name !== 'default') {
        const isDetermined = network ? !network.asset.summary : context.isListed('google_compute_network', scope);
        return isDetermined || (!network && getNetworkName(subnet) === null)
          ? null
          : classifyAsUnverified(GCP_DRIFT_MESSAGES.possibleAutoSubnet({ name }));
      }
      const hasAddedRange = flattenStrings(readFieldValue(data, 'secondaryIpRanges.rangeName')).some(
        (each) => !GKE_RANGE.test(each),
      );
      return hasAddedRange || (range !== null && !range.endsWith('/20'))
        ? classifyAsEdited(GCP_DRIFT_MESSAGES.editedAutoSubnet())
        : classifyAsOwned(GCP_DRIFT_MESSAGES.autoSubnet({ name }));
    },
  },
  {
    reason: 'default_firewall',
    summary: 'The four `default-allow-*` rules, unchanged. SSH and RDP have medium severity',
    types: toComputeTypes('firewall'),
    classify(firewall) {
      const { name, data, asset } = firewall;
      const defaultRule = DEFAULT_FIREWALLS.get(name);
      if (!defaultRule || (getNetworkName(firewall) ?? 'default') !== 'default') return null;
      if (asset.summary) return classifyAsUnverified(GCP_DRIFT_MESSAGES.possibleDefaultFirewall());
      const allowedPorts = sortUniqueStrings(
        listFirewallPorts(data.allowed).map((each) => each.replace(/:[01]-65535$/, '')),
      ).join(' ');
      const isDifferent = (path: string, actual: string, expected: string): boolean =>
        firewall.isPathCaptured(path) && actual !== expected;
      const isModified =
        isDifferent('sourceRanges', flattenStrings(data.sourceRanges).join(), defaultRule.from) ||
        isDifferent('allowed', allowedPorts, defaultRule.opens) ||
        Number(data.priority ?? 65534) !== 65534 ||
        data.disabled === true ||
        flattenStrings([data.targetTags ?? null, data.sourceTags ?? null, data.targetServiceAccounts ?? null]).length >
          0;
      if (isModified) return classifyAsEdited(GCP_DRIFT_MESSAGES.editedDefaultFirewall());
      return defaultRule.remote
        ? classifyAsOwned(GCP_DRIFT_MESSAGES.remoteAccessFirewall({ protocol: defaultRule.remote }), 'medium')
        : classifyAsOwned(GCP_DRIFT_MESSAGES.defaultFirewall());
    },
  },
  {
    reason: 'default_route',
    summary: "A network's routes to its subnets, its peers and the internet",
    types: toComputeTypes('route'),
    classify({ name, data }) {
      if (data.nextHopIp || data.nextHopInstance || data.nextHopVpnTunnel || data.nextHopIlb) return null;
      // Only Google can make a route whose next hop is a network or a peering.
      const isAutoCreated =
        data.nextHopNetwork || data.nextHopPeering || /^(?:default|peering)-route-(?:r-)?[0-9a-f]{8,}$/.test(name);
      const hasDefaultDescription =
        name.startsWith('default-route-') && /^Default (?:local )?route to/.test(String(data.description));
      return isAutoCreated || hasDefaultDescription ? classifyAsOwned(GCP_DRIFT_MESSAGES.defaultRoute()) : null;
    },
  },
  {
    reason: 'automatic_address',
    summary: 'An address that Cloud NAT or a serverless service reserved',
    types: toComputeTypes('address'),
    classify({ name, data, asset }) {
      const hasAutomaticName = asset.summary && /^(?:nat-auto-ip|serverless-ipv[46])-/.test(name);
      return hasAutomaticName || data.purpose === 'NAT_AUTO' || data.purpose === 'SERVERLESS'
        ? classifyAsOwned(GCP_DRIFT_MESSAGES.automaticAddress())
        : null;
    },
  },
  {
    reason: 'service_peering',
    summary: 'A peering that GKE, Cloud SQL, Memorystore or Filestore made',
    types: toComputeTypes('network_peering'),
    classify: ({ name }) =>
      /^(?:gke-n?[0-9a-f-]+-peer|cloudsql-(?:mysql|postgres)-googleapis-com|(?:redis|filestore)-peer-\d+)$/.test(name)
        ? classifyAsOwned(GCP_DRIFT_MESSAGES.servicePeering())
        : null,
  },
  {
    reason: 'connector_firewall',
    summary: 'The `aet-*` rules of a Serverless VPC Access connector',
    types: toComputeTypes('firewall'),
    classify: ({ name }) =>
      /^aet-[a-z]+\d+-.+-[a-z]*fw$/.test(name) ? classifyAsOwned(GCP_DRIFT_MESSAGES.connectorFirewall()) : null,
  },
  {
    reason: 'attachment_session',
    summary: 'The router interface and BGP peer of a Partner Interconnect attachment',
    types: toComputeTypes('router_peer', 'router_interface'),
    classify: ({ data }) =>
      data.managementType === 'MANAGED_BY_ATTACHMENT' ? classifyAsOwned(GCP_DRIFT_MESSAGES.attachmentSession()) : null,
  },
];

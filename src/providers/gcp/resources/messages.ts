import { defineMessages } from '../../../text/message-templates.ts';

export const GCP_RESOURCE_MESSAGES = defineMessages('gcp.resources', {
  // Why an unmanaged resource is publicly reachable.
  externalIpAddress: 'It has an external IP address.',
  externalLoadBalancer: 'It takes traffic from the internet.',
  openFirewall: 'It opens {ports:term} to any address.',
  openDatabase: 'It accepts connections from any address.',

  // Why a difference is expected growth. Each value is a number or a GKE version.
  groupAutoscaled: 'An autoscaler moved its size from {declared:term} to {live:term}.',
  capacityAutoscaled: 'The autoscaler moved {field:term} from {declared:term} to {live:term}.',
  nodePoolAutoscaled: 'The autoscaler sets its node count.',
  nodePoolUpgraded: 'Auto-upgrade moved its nodes from {declared:term} to {live:term}.',
  diskAutoResized: 'The disk grew from {declared:term} to {live:term} GB, and automatic storage increase is on.',
});

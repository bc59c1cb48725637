import { defineMessages } from '../../../text/message-templates.ts';

export const GCP_INVENTORY_MESSAGES = defineMessages('gcp.inventory', {
  clusterCycle: 'Clusters {from} and {to} are in a cycle, which was broken at its weakest edge ({relationship:term}).',

  // The evidence of an AI signal.
  aiResources: '{addresses:list}',
  aiAssets: '{count:count|resource} in the asset inventory',
  aiName: '{kind:term} "{name}" at {file}:{line:term}',
});

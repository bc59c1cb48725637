import type { ProviderPresenter } from '../../../report/presenter.ts';
import { buildGcpReportInventory } from './inventory.ts';
import { formatGcpBillingSummary, formatGcpLines } from './summary.ts';

export const gcpPresenter: ProviderPresenter = {
  provider: 'gcp',
  scopeNoun: 'project',
  inventoryArtifact: 'gcpInventory',
  detailArtifacts: ['gcpClusters'],
  buildInventory: buildGcpReportInventory,
  // A binding or a policy has a finding for each grant, and which of them represents it changes with its members.
  getStableId: ({ type, address }) => (/_iam_(?:binding|policy)$/.test(type) ? `gcp:${address}` : null),
  cli: {
    command: 'gcloud',
    matchesManifest: (manifest) => 'gcloud_version' in manifest || 'project' in manifest,
    getCaptureMetadata: ({ gcpInventory }) => gcpInventory?.live_metadata,
  },
  formatSummaryLines: formatGcpLines,
  formatSpendSummaryLines: formatGcpBillingSummary,
  loadPublicNames: async () => (await import('./public-names.ts')).GCP_PUBLIC_NAMES,
};

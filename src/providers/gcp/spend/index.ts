import { isHerokuManifest } from '../../../run/manifest.ts';
import type { SpendSource } from '../../../spend/spend-source.ts';
import { listServicesWithoutInventory, listUnpricedDrift } from './drift-cost.ts';
import { GCP_SPEND_MESSAGES } from './messages.ts';
import { priceGcpResources } from './prices.ts';
import { buildBillingProfile, getMultiMonthWarnings } from './profile.ts';

export const gcpSpendSource: SpendSource = {
  provider: 'gcp',
  costCenterKey: 'projects',
  inventoryArtifact: 'gcpInventory',
  outputArtifacts: ['billingProfile'],
  missingDataAdvice: GCP_SPEND_MESSAGES.supplyBillingData(),
  fileDescription: 'a Google Cloud cost table, report, export or FOCUS file',
  captureHint: 'the BigQuery billing export: stocktake capture gcp --spend-only --billing-table PROJECT.DATASET.TABLE',
  ownsVendorManifest: (manifest) => !isHerokuManifest(manifest),
  loadCaptureReader: async () => (await import('./captures.ts')).readGcpSpend,
  loadFileFormats: async () => (await import('./file-formats.ts')).GCP_FILE_FORMATS,
  getWarnings: getMultiMonthWarnings,
  buildArtifacts(_, { ledger, retainedArtifacts }) {
    const billingProfile = retainedArtifacts?.billingProfile ?? buildBillingProfile(ledger);
    return billingProfile ? { billingProfile } : {};
  },
  priceResources: priceGcpResources,
  listUnpricedDrift,
  listServicesWithoutInventory,
};

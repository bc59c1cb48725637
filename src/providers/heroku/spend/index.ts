import { isHerokuManifest } from '../../../run/manifest.ts';
import type { SpendSource } from '../../../spend/spend-source.ts';
import { HEROKU_SPEND_MESSAGES } from './messages.ts';
import { computeHerokuRunRate, priceHerokuResources } from './prices.ts';
import { attachBilling, buildHerokuBilling } from './profile.ts';

export const herokuSpendSource: SpendSource = {
  provider: 'heroku',
  costCenterKey: 'apps',
  fixedCurrency: 'USD',
  invoicesPerScope: true,
  inventoryArtifact: 'herokuInventory',
  outputArtifacts: ['herokuInventory'],
  missingDataAdvice: HEROKU_SPEND_MESSAGES.supplyBillingData(),
  fileDescription: 'a Heroku invoice',
  captureHint: 'Heroku’s invoices: stocktake capture heroku --spend-only',
  ownsVendorManifest: isHerokuManifest,
  loadCaptureReader: async () => (await import('./captures.ts')).readHerokuSpend,
  loadFileFormats: async () => (await import('./layouts.ts')).HEROKU_FILE_FORMATS,
  buildArtifacts({ herokuInventory }, { ledger, retainedArtifacts }) {
    if (!herokuInventory) return {};
    const billing = retainedArtifacts?.herokuInventory?.billing_profile ?? buildHerokuBilling(ledger);
    return { herokuInventory: attachBilling(herokuInventory, billing) };
  },
  priceResources: (findings, { liveById }) => priceHerokuResources(findings, liveById),
  computeRunRate: computeHerokuRunRate,
};

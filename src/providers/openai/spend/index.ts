import type { SpendSource } from '../../../spend/spend-source.ts';
import { OPENAI_SPEND_MESSAGES } from './messages.ts';

export const openaiSpendSource: SpendSource = {
  provider: 'openai',
  costCenterKey: 'projects',
  fixedCurrency: 'USD',
  capturesOnlySpend: true,
  outputArtifacts: ['openaiUsage'],
  missingDataAdvice: OPENAI_SPEND_MESSAGES.supplyBillingData(),
  fileDescription: 'an OpenAI cost export',
  captureHint: 'OpenAI’s costs: stocktake capture openai',
  loadCaptureReader: async () => (await import('./capture-reader.ts')).readOpenaiSpend,
  loadFileFormats: async () => (await import('./layouts.ts')).OPENAI_FILE_FORMATS,
};

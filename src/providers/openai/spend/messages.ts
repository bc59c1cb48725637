import { defineMessages } from '../../../text/message-templates.ts';

export const OPENAI_SPEND_MESSAGES = defineMessages('openai.spend', {
  supplyBillingData:
    'Run: stocktake capture openai --month YYYY-MM. Or give the dashboard’s cost export with --billing FILE.',

  // Notes on a source.
  resultsWithoutAmount: '{resultCount:count|result} had no usable amount.',
  noSpendInProjects: 'No spend from {window:term} (UTC) in {projects:list|10}.',
  noSpendInAnyProject: 'No spend from {window:term} (UTC) in any project.',

  // What is wrong with a cell.
  cellResultWithoutAmount: 'has a result without an amount',

  // Warnings and notes of the usage profile.
  callIncomplete: '{call:term}: {status:term} ({cause:message}). Its figures are unknown, not zero.',
  callNotCaptured: '{call:term}: not captured. Its figures are unknown, not zero.',
  resultsWithoutUsd: '{call:term}: {resultCount:count|result} without an amount in USD left out.',
  projectNamesUnavailable: 'Project names could not be listed ({cause:message}).',
  keyCostsUnavailable: 'Costs by API key are not available ({cause:message}).',
  otherWindows: 'Captures of other windows are in the spend profile only.',
});

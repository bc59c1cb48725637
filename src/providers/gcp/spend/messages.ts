import { defineMessages } from '../../../text/message-templates.ts';

export const GCP_SPEND_MESSAGES = defineMessages('gcp.spend', {
  supplyBillingData:
    'Download a month’s cost table (Billing > Cost table > Download CSV) and give it with --billing FILE. Or switch on the BigQuery export (Billing > Billing export) and run: stocktake capture gcp --billing-table PROJECT.DATASET.TABLE',
  unmanagedCostUnknown:
    'The cost of {resourceCount:count|unmanaged Google Cloud resource} is unknown: no billing source names resources.',
  enableDetailedExport:
    'Switch on the detailed usage cost export, and give its table with --billing-table or its rows with --billing.',
  queryNotRun: '{call:term}: the query was not run',
  queryRowsMissing: '{call:term}: not every row arrived',
  rerunQuery: 'Run it again with: stocktake capture gcp --spend-only --billing-table PROJECT.DATASET.TABLE',

  // Notes on a source.
  tableEmpty: 'The table has no rows for the months that were asked for.',
  multiMonthSum: 'It covers {window:term} as one sum. Download it grouped by month to see months.',
  noUnroundedCosts: 'It has no unrounded costs, so its sum can miss the invoice by some cents.',
  amountDueInvalid: 'Total amount due {problem:message}.',
  discountCurrencyDiffers:
    'Its list prices are in USD and its discounts in {currency:term}, so the discounts are left out.',
  noCreditsColumn: 'It has no credits column, so its net may be above the invoice.',
  rowsMayBeJoined: 'It has one label or credit to a row. If a join made those rows, a cost with several is repeated.',
  otherProviderRows: '{rowCount:count|row} of other providers left out.',
  multiMonthFooter: 'Its {kind:term} of {amount:term} is for several months, and is in none of them.',

  // What is wrong with a cell.
  cellNotList: 'is not a JSON or Python list',
  creditWithoutAmount: 'has a credit without an amount',

  // Warnings of the billing profile.
  monthOpen: '{month:term} is still open. These are its figures so far, and nothing is extrapolated.',
  daysMissing: 'The source has rows for {coveredDayCount:term} of the {dayCount:count|day} of {month:term}.',
  commitmentFeesExcluded:
    "total_monthly_spend leaves out {fees:term} of commitment fees, and credits and tax. The month's net is {net:term}.",
  otherCurrencyOrBasis: '{sources:list|Infinity} is in another currency or basis, and is in spend-profile.json only.',
});

import { defineMessages } from '../../../text/message-templates.ts';

export const HEROKU_SPEND_MESSAGES = defineMessages('heroku.spend', {
  supplyBillingData: 'Run: stocktake capture heroku --spend-only. Or give an invoice with --billing FILE.',
  unitsAreNotMoney: 'Heroku reports Enterprise usage in units and credits, which are not money.',
  seeOrderForm: 'What they cost is on the order form. The units are in spend-profile.json, under usage_units.',
  invoicesDenied: 'The invoices of {scope} could not be read.',
  captureAsAdmin: 'Capture with the token of an admin, or give an invoice with --billing FILE.',
  noListPrice: 'No list price is known for {resourceCount:count|resource}: {resources:list}.',
  seeInvoice: 'For contract and metered plans, Private Spaces and other dyno sizes, see the invoice or the order form.',

  // Notes on a source.
  invoiceInvalid: 'The invoice at {position:term} has no usable {field:term}, and is left out.',
  totalDiffers: 'The {month:term} total differs from its charges and credits by {difference:term}. The total counts.',
  unitsWithoutTotal: 'It has dyno units and no total, and units are not money: what the dynos cost is unknown.',
  ecoSubscription: 'Eco dynos share one subscription, which is not in the run rate.',

  // What is wrong with a cell.
  cellAbsent: 'is absent',
  cellNotList: 'is not a list',
  cellMalformed: 'is not as Heroku writes it',
  invalidItem: 'item {position:term}: {problem:message}',

  // Warnings of the billing profile.
  noInvoiceForMonth: 'No invoice is for {month:term}.',
  noClosedInvoice: 'No invoice is for a closed period.',
  monthOpen: '{month:term} is still open.',
  sourceDiffers: '{source} gives {amount:term} for the same period.',
});

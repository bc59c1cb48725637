import { defineMessages } from '../text/message-templates.ts';

export const SPEND_MESSAGES = defineMessages('spend', {
  // Unknown or incomplete spend, each followed by its advice.
  captureIncomplete: 'Spend was not read completely ({detail:message}).',
  noBillingData: '{title:term} spend is unknown, not zero: the run has no billing data for it.',
  monthUnknown: '{title:term} spend for {month:term} is unknown: its sources have {availableMonths:term}.',
  periodIncomplete: '{title:term} spend for {period:term} is incomplete. {cause:message}',
  shardsMissing: 'The export lacks the shard {shards:list}.',
  downloadAllShards: 'Download every shard of the extract.',
  invoiceLinesMissing: '{source} lacks lines of its invoice. The amount due counts, and the rest is not itemised.',
  downloadWithoutFilter: 'Download it again without a filter.',
  fileUnreadable: '{file} could not be read.',
  correctFile: 'Correct it, or give the files that count with --billing.',
  accountAbsent: 'The account {account} has spend in {month:term} and no source for this month.',
  namedAccountAbsent: 'The account {name} ({account}) has spend in {month:term} and no source for this month.',
  addAccountFile: 'Add its file, or give its last month under closed_accounts in {configFile:term}.',
  scopeLimited: 'Only {projects:list} was captured.',
  captureAllProjects: 'Capture without naming projects.',
  savedBeforeMonthEnd: '{source} was saved before the month ended.',
  downloadAgain: 'Download it again.',
  sourcesConflict:
    '{source} and {otherSource} describe the same charges with different amounts, and only {source} counts for those.',
  resolveConflict:
    'If they are versions, give the right one alone with --billing. If they are parts, add them by putting their rows in one file, or download the whole at once.',

  // Why a source, or part of it, is not in the totals.
  allRowsDuplicated: 'its rows are also in {source}',
  someRowsDuplicated: '{rowCount:count|row} of it are also in {source}',
  superseded: '{sources:list} counts instead: {precedence:message}',
  sameLines: 'it has the same lines',
  higherRank: '{selected:term} beats {superseded:term}',
  equalOrMoreDetail: 'it covers and says at least as much',
  apiOverFile: 'the API beats a file',
  newerCapture: 'it is newer',
  reasons: '{reasons:message|, }',
  truncatedReasons: '{reasons:message|, } and {omittedCount:term} more',

  // Notes on a source.
  tooManyResources: 'It bills over {limit:term} resources. All are in the totals; only the first have a price.',
  monthAssumed: 'It has no dates, and is read as {month:term} (--month).',
  currencyInferred: 'It gives no currency code. The other sources are in {currency:term}, so it is read as that.',
  totalRowDiffers: 'Its total row says {amount:term}, so it may be filtered.',
  totalRowInvalid: 'The total on line {line:term} {problem:message}.',
  positiveDiscounts: 'Its discounts are positive, and are subtracted.',

  // Warnings about a source.
  noDates: 'It has no dates, in its rows or in its name. Put its month in its name, or give it with --month YYYY-MM.',
  totalDiffers:
    'Its lines add up to {computed:term} and it states {stated:term}, a difference of {difference:term}. {resolution:message}',
  amountDueCounts: 'The amount due counts, with the difference as a line that is not itemised.',
  linesCount: 'The lines count.',
  noCurrency: 'It names no currency.',
  ambiguousCurrency: 'It gives its currency only as {symbol:term}, which several share.',
  oneOtherSource: 'So does 1 other source.',
  otherSources: 'So do {sourceCount:count|other source}.',
  giveCurrency: 'The totals stand; give the code with --currency, such as --currency USD.',
  currencyNotApplied: '--currency {currency:term} does not fit that, and is not applied.',
  rowRejected: '{problem:message}. The row is left out, so the total may be short.',
  moreRowsRejected: '{rowCount:count|more row} left out.',

  // Why a row is rejected.
  rowTruncated: 'The file ends in the middle of this row',
  tooManyCells:
    'It has {cellCount:term} cells and the header has {columnCount:term}; a value with a separator in it needs quotes',
  rowWithoutAmount: 'It has no amount',
  invalidJsonRecord: 'It is not a valid JSON object',
  recordNotObject: 'It is not an object',
  invalidCell: '{column} {problem:message}',

  // What is wrong with a cell. Each follows the name of its column.
  cellEmpty: 'is empty',
  cellNotAmount: 'is not an amount',
  cellDecimalMarkDiffers: 'is not an amount with a decimal {mark:term}, as the others are',
  cellNotDate: 'is not a date',
  cellDateOrderDiffers: 'is not a date with the {firstComponent:term} first, as the others are',
  cellNotCurrency: 'is not a currency',
  cellCurrencyDiffers: 'is in {currency:term}, and the others are in {expected:term}',
});

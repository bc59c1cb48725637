import { CONFIG_FILE } from '../model/config.ts';
import { createNotice, createWarning, type Diagnostic } from '../model/diagnostic.ts';
import { readMessage } from '../model/message.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import type { Reconciliation, UnknownSpend } from '../model/spend-profile.ts';
import { sortUniqueStrings } from '../model/values.ts';
import type { CaptureSet } from '../run/captures.ts';
import { formatTruncatedList } from '../text/format.ts';
import { COMMON_MESSAGES } from '../text/message-templates.ts';
import type { CostCenters } from './cost-centers.ts';
import { isCurrencyCode } from './currency.ts';
import { type BillingStatement, listLedgerEntries, NOT_ITEMISED, UNKNOWN_CURRENCY } from './ledger.ts';
import { SPEND_MESSAGES } from './messages.ts';
import type { MonthlySpend } from './months.ts';
import type { SpendSource } from './spend-source.ts';
import { createUnknownSpend } from './unknown-spend.ts';

interface SpendWarningInput {
  sources: readonly SpendSource[];
  statements: readonly BillingStatement[];
  withoutCurrency: readonly BillingStatement[];
  reconciliation: readonly Reconciliation[];
  months: readonly MonthlySpend[];

  centers: CostCenters;
  month: string | undefined;
  /** `--currency`. */
  currency: string | undefined;
}

/** The diagnostics about the sources, after overlaps have been resolved. */
export function getSpendWarnings({
  sources,
  statements,
  withoutCurrency,
  reconciliation,
  months,
  centers,
  month,
  currency,
}: SpendWarningInput): Diagnostic[] {
  const hasLabels = statements.some(({ partitions }) =>
    listLedgerEntries(partitions).some(({ labelCenter }) => labelCenter !== null),
  );
  const withRemainder = months
    .flatMap(({ exports }) => exports)
    .filter((partitions) => listLedgerEntries(partitions).some(({ service }) => service === NOT_ITEMISED));
  const byAmountDue = new Set(withRemainder.flat().map(({ statement }) => statement.source));
  return [
    ...getCurrencyWarnings(withoutCurrency, currency),
    ...sources.flatMap((source) => source.getWarnings?.(months) ?? []),
    ...statements.flatMap(({ source, partitions, range, rowsRead, capturedAt }) => {
      if (rowsRead === 0 && capturedAt === null) return createNotice('It has a header and no rows.', { file: source });
      const undated = !range && partitions.some((partition) => partition.month === null);
      return undated ? createWarning(SPEND_MESSAGES.noDates(), { file: source }) : [];
    }),
    ...reconciliation.flatMap(({ source, our_total, stated_total, difference }) =>
      stated_total !== null && difference !== null && Math.abs(Number(difference)) > 0.01
        ? createWarning(
            SPEND_MESSAGES.totalDiffers({
              computed: our_total,
              stated: stated_total,
              difference,
              resolution: byAmountDue.has(source) ? SPEND_MESSAGES.amountDueCounts() : SPEND_MESSAGES.linesCount(),
            }),
            { file: source },
          )
        : [],
    ),
    ...centers.listUnmatched(months).map(({ center, pattern }) =>
      createWarning(`The cost centre ${center} lists ${pattern}, which matches no billed project or app.`, {
        file: CONFIG_FILE,
      }),
    ),
    ...listMissingMonthSpend(sources, months, month).map((entry) => createWarning(readMessage(entry, 'what'))),
    ...(centers.usesLabels && months.length > 0 && !hasLabels
      ? [
          createNotice(
            'No charge has the labels that cost_centers names. Labels are in BigQuery exports, and in no invoice.',
          ),
        ]
      : []),
  ];
}

/** One warning for each symbol, since one `--currency` flag resolves every file that has it. */
function getCurrencyWarnings(statements: readonly BillingStatement[], currencyFlag: string | undefined): Diagnostic[] {
  const getCurrencySymbol = ({ partitions }: BillingStatement): string =>
    partitions.find(({ currency }) => !isCurrencyCode(currency))?.currency ?? UNKNOWN_CURRENCY;
  return [...Map.groupBy(statements, getCurrencySymbol)].map(([symbol, symbolStatements]) => {
    const file = symbolStatements[0]?.source ?? '';
    const sourceCount = symbolStatements.length - 1;
    const sentences = [
      symbol === UNKNOWN_CURRENCY ? SPEND_MESSAGES.noCurrency() : SPEND_MESSAGES.ambiguousCurrency({ symbol }),
      ...(sourceCount === 1 ? [SPEND_MESSAGES.oneOtherSource()] : []),
      ...(sourceCount > 1 ? [SPEND_MESSAGES.otherSources({ sourceCount })] : []),
      currencyFlag === undefined
        ? SPEND_MESSAGES.giveCurrency()
        : SPEND_MESSAGES.currencyNotApplied({ currency: currencyFlag }),
    ];
    return createWarning(COMMON_MESSAGES.sentences({ sentences }), { file });
  });
}

/** One entry for each captured provider that has no billing data, unless `reported` already has one for it. */
export function listProvidersWithoutData(
  sources: readonly SpendSource[],
  captures: CaptureSet,
  statements: readonly BillingStatement[],
  reported: readonly UnknownSpend[],
): UnknownSpend[] {
  const { vendorManifest } = captures;
  return sources.flatMap(({ provider, missingDataAdvice, ownsVendorManifest }) => {
    const isCaptured =
      captures.getSources(provider).length > 0 || (vendorManifest !== null && ownsVendorManifest?.(vendorManifest));
    const hasData = statements.some((statement) => statement.provider === provider && statement.partitions.length > 0);
    if (!isCaptured || hasData || reported.some((entry) => entry.provider === provider)) return [];
    return createUnknownSpend(
      provider,
      SPEND_MESSAGES.noBillingData({ title: SOURCE_TITLES[provider] }),
      missingDataAdvice,
    );
  });
}

/** One entry for each provider that has billing data, and none for `requestedMonth`. */
export function listMissingMonthSpend(
  sources: readonly SpendSource[],
  months: readonly MonthlySpend[],
  requestedMonth: string | undefined,
): UnknownSpend[] {
  return sources.flatMap(({ provider, missingDataAdvice }) => {
    const availableMonths = sortUniqueStrings(
      months.filter((each) => each.provider === provider).flatMap(({ month }) => month ?? []),
    );
    if (requestedMonth === undefined || availableMonths.length === 0 || availableMonths.includes(requestedMonth))
      return [];
    const what = SPEND_MESSAGES.monthUnknown({
      title: SOURCE_TITLES[provider],
      month: requestedMonth,
      availableMonths: formatTruncatedList(availableMonths.reverse()),
    });
    return createUnknownSpend(provider, what, missingDataAdvice);
  });
}

import type { Artifacts } from '../model/artifacts.ts';
import type { BillingOptions } from '../model/billing-options.ts';
import type { Config } from '../model/config.ts';
import type { Diagnostic } from '../model/diagnostic.ts';
import { createNotice, createWarning } from '../model/diagnostic.ts';
import type { Gap } from '../model/drift-report.ts';
import { readMessage } from '../model/message.ts';
import type { InputFile } from '../model/run-inputs.ts';
import type { WorkspaceTree } from '../model/workspace.ts';
import type { CaptureSet } from '../run/captures.ts';
import { COMMON_MESSAGES, toDiagnosticMessage } from '../text/message-templates.ts';
import { addUnitemisedLine, describeUncertainties, recordAbsentData, recordMissingShards } from './completeness.ts';
import { createCostCenters } from './cost-centers.ts';
import { resolveCurrencies } from './currency.ts';
import { ALL_DAYS_MASK } from './days.ts';
import { resolveBillingInput } from './files/find.ts';
import type { BillingFiles } from './files/index.ts';
import type { BillingStatement } from './ledger.ts';
import { SPEND_MESSAGES } from './messages.ts';
import { groupSpendByMonth } from './months.ts';
import { reconcileStatements } from './reconcile.ts';
import { selectSpendSources } from './select.ts';
import type { SpendLedger } from './spend-ledger.ts';
import type { SpendSource } from './spend-source.ts';
import { getSpendWarnings, listMissingMonthSpend, listProvidersWithoutData } from './warnings.ts';

export interface SpendRequest {
  sources: readonly SpendSource[];
  tree: WorkspaceTree;
  captures: CaptureSet;
  costCenters: Config['cost_centers'];
  closedAccounts?: Config['closed_accounts'];
  /** `--billing`, absolute. When empty, the workspace is searched. */
  files: string[];
  month?: string;
  options: BillingOptions;
  now: Date;
}

export interface SpendAnalysis {
  sources: readonly SpendSource[];
  /** The artifacts that providers build from their captures alone. */
  artifacts: Artifacts;
  /** The input of `spendProfile` and of the providers' profiles, which are built once the drift is known. */
  ledger: SpendLedger;
  /** The billing files that were read. */
  files: InputFile[];
  /** Spend captures that were requested and are incomplete. */
  gaps: Gap[];
  diagnostics: Diagnostic[];
}

/** Reads every billing file and spend capture into one ledger, offline. */
export async function readSpend(request: SpendRequest): Promise<SpendAnalysis> {
  const { sources, tree, captures, month, options, now } = request;
  const centers = createCostCenters(request.costCenters, sources);
  const input = resolveBillingInput(tree, request.files);
  const billingFiles: BillingFiles =
    input.paths.length > 0
      ? await (await import('./files/index.ts')).readBillingFiles(input, sources, options, centers)
      : { statements: [], files: [], unreadableFiles: [], diagnostics: [] };
  const captureReaders = await Promise.all(
    sources.filter((source) => hasSpendCaptures(source, captures)).map((source) => source.loadCaptureReader()),
  );
  const captured = captureReaders.map((readCaptures) => readCaptures(captures, centers, now));
  const statements = [...captured, billingFiles].flatMap((each) => each.statements);
  const unknownFromCaptures = captured.flatMap(({ unknown }) => unknown);

  if (month !== undefined) assumeMonth(statements, month);
  const withoutCurrency = resolveCurrencies(statements, sources, options.currency);
  const selection = await selectSpendSources(statements);
  recordMissingShards(statements);
  selection.counted.forEach(addUnitemisedLine);
  recordAbsentData(selection.counted, billingFiles.unreadableFiles, request.closedAccounts ?? {});
  const months = groupSpendByMonth(selection.counted, now);
  const uncertain = describeUncertainties(months);
  const reconciliation = reconcileStatements(statements, selection.choices);

  const diagnostics = [
    ...input.samples.map((file) =>
      createNotice('Skipped as billing data: it is named like a sample. If it is real, give it with --billing.', {
        file,
      }),
    ),
    ...billingFiles.diagnostics,
    ...uncertain.map((entry) =>
      createWarning(
        COMMON_MESSAGES.sentences({ sentences: [readMessage(entry, 'what'), readMessage(entry, 'advice')] }),
      ),
    ),
    ...getSpendWarnings({
      sources,
      statements,
      withoutCurrency,
      reconciliation,
      months,
      centers,
      month,
      currency: options.currency,
    }),
  ];

  return {
    sources,
    artifacts: Object.assign({}, ...captured.map(({ artifacts }) => artifacts)),
    ledger: {
      statements,
      months,
      exports: selection.exports,
      alternatives: selection.alternatives,
      reconciliation,
      units: [...captured, ...statements].flatMap(({ units = [] }) => units),
      unknown: [
        ...unknownFromCaptures,
        ...uncertain,
        ...listProvidersWithoutData(sources, captures, statements, unknownFromCaptures),
        ...listMissingMonthSpend(sources, months, month),
      ],
      unknownFromCaptures,
      centers,
      captures,
      requestedMonth: month,
      workspace: tree.root,
      now,
      getSourceWarnings: createSourceWarningLookup(statements, diagnostics),
    },
    files: billingFiles.files,
    gaps: captured.flatMap(({ gaps }) => gaps),
    diagnostics,
  };
}

function hasSpendCaptures({ provider, capturesOnlySpend }: SpendSource, captures: CaptureSet): boolean {
  return captures
    .getSources(provider)
    .some((source) => capturesOnlySpend || captures.getCaptures(source).some(({ topic }) => topic === 'spend'));
}

/** Assigns `month`, from `--month`, to the files that have no dates. */
function assumeMonth(statements: readonly BillingStatement[], month: string): void {
  for (const { partitions, range, notes } of statements) {
    const undated = range ? [] : partitions.filter((partition) => partition.month === null);
    for (const partition of undated) Object.assign(partition, { month, days: ALL_DAYS_MASK });
    if (undated.length > 0) notes.push(SPEND_MESSAGES.monthAssumed({ month }));
  }
}

function createSourceWarningLookup(
  statements: readonly BillingStatement[],
  diagnostics: readonly Diagnostic[],
): SpendLedger['getSourceWarnings'] {
  const warningsByFile = Map.groupBy(
    diagnostics.filter(({ severity }) => severity === 'warning'),
    ({ file }) => file,
  );
  const notesBySource = new Map(statements.map(({ source, notes }) => [source, notes]));
  return (source) => [
    ...(warningsByFile.get(source) ?? []).map(toDiagnosticMessage),
    ...(notesBySource.get(source) ?? []).map((message) => COMMON_MESSAGES.atLocation({ location: source, message })),
  ];
}

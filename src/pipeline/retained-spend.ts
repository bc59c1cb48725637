import type { Artifacts } from '../model/artifacts.ts';
import { createWarning, type Diagnostic } from '../model/diagnostic.ts';
import type { Provider } from '../model/provider.ts';
import type { InputFile } from '../model/run-inputs.ts';
import type { UnknownSpend } from '../model/spend-profile.ts';
import { isRunRate, type SpendFigures, type SpendProfile, type SpendTotal } from '../model/spend-profile.ts';
import { compareText } from '../model/values.ts';
import { readArtifacts } from '../run/artifacts.ts';
import { readInputs } from '../run/status.ts';
import { UnreadableFile } from '../text/read.ts';

/** What a run's artifacts hold from billing files that can no longer be read, as in a received run. */
export interface RetainedSpend {
  /** The artifacts of the previous parse. */
  previous: Artifacts & { spendProfile: SpendProfile };
  totals: SpendTotal[];
  files: InputFile[];
  diagnostics: Diagnostic[];
}

type CurrentMonth = Pick<SpendTotal, 'provider' | 'month' | 'complete' | 'sources'>;

/** Null when every billing file of the previous parse was read again, or its months have a complete replacement. */
export function findRetainedSpend(
  run: string,
  currentFiles: InputFile[],
  months: CurrentMonth[],
): RetainedSpend | null {
  const currentFileKeys = new Set(currentFiles.flatMap(({ path, sha256 }) => [path, sha256]));
  const missingFiles = readInputs(run).files.filter(
    ({ role, path, sha256 }) => role === 'billing' && !currentFileKeys.has(path) && !currentFileKeys.has(sha256),
  );
  const previous = missingFiles.length > 0 ? readPreviousArtifacts(run) : {};
  const { spendProfile } = previous;
  if (!spendProfile) return null;

  const isDerivedFrom = ({ sources }: SpendTotal, { path }: InputFile): boolean =>
    sources.some((source) => source.startsWith(path));
  const isReplaced = (total: SpendTotal): boolean =>
    months.some(
      ({ provider, month, complete, sources }) =>
        provider === total.provider &&
        month === total.month &&
        complete &&
        sources.some((source) => !total.sources.includes(source)),
    );
  const totals = spendProfile.totals.filter(
    (total) => missingFiles.some((file) => isDerivedFrom(total, file)) && !isReplaced(total),
  );
  const files = missingFiles.filter((file) => totals.some((total) => isDerivedFrom(total, file)));
  const message =
    'This billing file was not read again, so its months keep the figures of the last parse. ' +
    'To replace or drop them, give the files that count with --billing.';
  const diagnostics = files.map(({ path }) => createWarning(message, { file: path }));
  return totals.length > 0 ? { previous: { ...previous, spendProfile }, totals, files, diagnostics } : null;
}

function readPreviousArtifacts(run: string): Artifacts {
  try {
    return readArtifacts(run, ['spendProfile', 'billingProfile', 'herokuInventory', 'drift']);
  } catch (error) {
    if (error instanceof UnreadableFile) return {};
    throw error;
  }
}

/** Whether the latest billed month of `provider` is a retained one, so that its profile must be retained too. */
export function retainsLatestMonth({ totals }: RetainedSpend, provider: Provider, months: CurrentMonth[]): boolean {
  const getLatest = (rows: CurrentMonth[]): string | undefined =>
    rows
      .filter((row) => row.provider === provider)
      .map(({ month }) => month ?? '')
      .sort()
      .at(-1);
  const retained = getLatest(totals);
  return retained !== undefined && retained >= (getLatest(months) ?? '');
}

/** `current` with the rows of the retained months in place of its own. */
export function mergeRetainedRows(current: SpendProfile, { previous, totals }: RetainedSpend): SpendProfile {
  type Row = Pick<SpendFigures, 'provider' | 'month' | 'currency' | 'basis'>;
  const stored = previous.spendProfile;
  const retainedMonths = new Set(totals.map(({ provider, month }) => `${provider} ${month}`));
  const isRetained = (row: Row): boolean => !isRunRate(row) && retainedMonths.has(`${row.provider} ${row.month}`);
  const getSortKey = ({ provider, currency, basis, month }: Row): string =>
    `${provider} ${currency} ${basis} ${month ?? ''}`;
  const mergeRows = <Item extends Row>(currentRows: Item[], storedRows: Item[]): Item[] =>
    [...currentRows.filter((row) => !isRetained(row)), ...storedRows.filter(isRetained)].sort((a, b) =>
      compareText(getSortKey(a), getSortKey(b)),
    );

  const reconciled = new Set(current.reconciliation.map(({ source }) => source));
  const sources = new Set(totals.flatMap((total) => total.sources));
  const providers = new Set(totals.map(({ provider }) => provider));
  // Spend that is unknown only because those files are missing was not unknown to the previous parse.
  const wasUnknown = (entry: UnknownSpend): boolean => stored.unknown.some(({ what }) => what === entry.what);
  return {
    ...current,
    totals: mergeRows(current.totals, stored.totals),
    breakdown: mergeRows(current.breakdown, stored.breakdown),
    by_scope: mergeRows(current.by_scope, stored.by_scope),
    by_service: mergeRows(current.by_service, stored.by_service),
    by_cost_center: mergeRows(current.by_cost_center, stored.by_cost_center),
    movers: mergeRows(current.movers, stored.movers),
    reconciliation: [
      ...current.reconciliation,
      ...stored.reconciliation.filter(({ source }) => sources.has(source) && !reconciled.has(source)),
    ],
    unknown: current.unknown.filter(
      (entry) => entry.scope !== null || !providers.has(entry.provider) || wasUnknown(entry),
    ),
  };
}

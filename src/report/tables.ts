import type { Difference, Finding } from '../model/drift-report.ts';
import type { ReportTableName } from './formats.ts';
import { formatFileLocation, formatJsonValue } from './formatting.ts';
import { describeUncheckedFields, getFindingRemediation } from './remediation.ts';
import type { Report } from './report.ts';
import { escapeControlCharacters } from './terminal/style.ts';

/** An amount is a decimal string, a time is ISO 8601 in UTC and a month is YYYY-MM. */
export type ReportColumnType = 'text' | 'amount' | 'count' | 'flag' | 'time' | 'month';

/** Null is an empty cell: unknown, which is not zero. */
export type ReportCell = string | number | boolean | null;

export interface ReportTable {
  columns: { name: string; kind: ReportColumnType }[];
  rows: ReportCell[][];
}

type Column<Row> = [name: string, read: (row: Row) => ReportCell | undefined, kind?: ReportColumnType];

export function buildReportTable<Row>(rows: readonly Row[], columns: Column<Row>[]): ReportTable {
  return {
    columns: columns.map(([name, , kind = 'text']) => ({ name, kind })),
    rows: rows.map((row) => columns.map(([, readCell]) => readCell(row) ?? null)),
  };
}

/** Columns that show a property under its own name. */
export function definePropertyColumns<Row extends Partial<Record<Key, ReportCell>>, Key extends string>(
  kind: ReportColumnType,
  ...keys: Key[]
): Column<Row>[] {
  return keys.map((key) => [key, (row) => row[key], kind]);
}

const COST_COLUMNS: Column<Pick<Finding, 'monthly_cost'>>[] = [
  ['monthly_cost', ({ monthly_cost }) => monthly_cost?.amount, 'amount'],
  ['currency', ({ monthly_cost }) => monthly_cost?.currency],
  ['cost_basis', ({ monthly_cost }) => monthly_cost?.basis],
];

/** Each is null when the run lacks its artifact, since an empty table would read as "nothing found". */
export const TABLE_BUILDERS: Record<ReportTableName, (report: Report) => ReportTable | null> = {
  drift: ({ drift }) =>
    drift &&
    buildReportTable(drift.resources, [
      ...definePropertyColumns(
        'text',
        'provider',
        'scope',
        'location',
        'type',
        'name',
        'verdict',
        'severity',
        'reason',
        'likely',
      ),
      ['differences', ({ differences }) => differences.map(formatDifference).join('\n') || null],
      ...COST_COLUMNS,
      ['next_step', getFindingRemediation],
      ['notes', ({ notes }) => notes.join('\n') || null],
      ['address', ({ address }) => address],
      ['declared_at', ({ declared_at }) => declared_at && formatFileLocation(declared_at)],
      ...definePropertyColumns('text', 'state_file', 'import_id'),
      ['evidence', ({ evidence }) => evidence && formatEvidence(evidence)],
      ['id', ({ id }) => id],
      ['unchecked_fields', (finding) => describeUncheckedFields(finding).join('\n') || null],
    ]),

  inventory: ({ inventory }) =>
    inventory &&
    buildReportTable(inventory.resources, [
      ...definePropertyColumns(
        'text',
        'provider',
        'scope',
        'location',
        'type',
        'name',
        'category',
        'seen_in',
        'verdict',
        'address',
      ),
      ...COST_COLUMNS,
      ['config', ({ config }) => JSON.stringify(config)],
      ['id', ({ id }) => id],
    ]),

  spend: ({ spend }) =>
    spend &&
    buildReportTable(spend.breakdown, [
      ['provider', ({ provider }) => provider],
      ['month', ({ month }) => month, 'month'],
      ...definePropertyColumns('text', 'scope', 'service', 'cost_center', 'currency', 'basis'),
      ...definePropertyColumns('amount', 'gross', 'credits', 'tax', 'net', 'change'),
      ['complete', ({ complete }) => complete, 'flag'],
    ]),

  gaps: ({ gaps }) =>
    buildReportTable(gaps, [
      ...definePropertyColumns('text', 'provider', 'scope', 'kind', 'reason', 'detail', 'advice'),
      ['closable', ({ closable }) => closable, 'flag'],
    ]),
};

export function formatEvidence({ file, position }: NonNullable<Finding['evidence']>): string {
  return position === '' ? file : `${file}#${position}`;
}

function formatDifference({ field, code, state, live, cause }: Difference): string {
  return `${field}: code ${formatJsonValue(code)} | state ${formatJsonValue(state)} | live ${formatJsonValue(live)} (${cause})`;
}

/** Keeps line breaks and tabs, which a cell can contain, and escapes the other control characters. */
export function escapeCellText(text: string): string {
  return text.replace(/[^\n\t]+/g, (line) => escapeControlCharacters(line.replace(/\r$/, '')));
}

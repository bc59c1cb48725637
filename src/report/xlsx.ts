import type { Blob } from 'node:buffer';
import type { Stream } from 'node:stream';
import writeExcelFile, { type Feature, type Cell as SheetCell } from 'write-excel-file/node';
import {
  getCellAddress,
  getOrderOfSiblings,
  getSelfClosingTagMarkup,
  insertElementMarkupAccordingToOrderOfSiblings,
} from 'write-excel-file/utility';
import { StocktakeError } from '../model/diagnostic.ts';
import { TOOL } from '../model/package.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import { formatNumber, truncateText } from '../text/format.ts';
import {
  formatFileLocation,
  formatJsonValue,
  humanizeIdentifier,
  VERDICT_ORDER,
  VERDICT_TITLES,
} from './formatting.ts';
import {
  formatReportScope,
  formatTerraformCoverage,
  getReportHeadline,
  hasComparedResources,
  summarizeUnmanagedCost,
} from './overview.ts';
import type { ProviderPresenter, ProviderSections, RenderContext } from './presenter.ts';
import type { Report } from './report.ts';
import { buildSpendSeries, formatBasis, formatSpendPeriod, listReconciliationNotes } from './spend-series.ts';
import {
  buildReportTable,
  definePropertyColumns,
  escapeCellText,
  type ReportCell,
  type ReportColumnType,
  type ReportTable,
  TABLE_BUILDERS,
} from './tables.ts';
import { resetZipTimestamps } from './zip-times.ts';

// Excel's own limits.
const MAX_ROWS = 1_048_575;
const MAX_CELL_LENGTH = 32_767;

const HEADER_STYLE = { fontWeight: 'bold', textColor: '#ffffff', backgroundColor: '#0b6b63' } as const;

export async function renderXlsx(report: Report, { presenters, sections }: RenderContext): Promise<Uint8Array> {
  const tables = Object.entries(buildSheetTables(report, sections)).flatMap(([name, table]) =>
    table ? { name, ...table } : [],
  );
  const oversizedTable = tables.find(({ rows }) => rows.length > MAX_ROWS);
  if (oversizedTable) {
    throw new StocktakeError(
      `The ${oversizedTable.name} sheet would have ${formatNumber(oversizedTable.rows.length)} rows, more than Excel opens. Use --format csv.`,
    );
  }
  const summary = {
    sheet: 'Summary',
    data: buildSummaryRows(report, presenters),
    columns: [{ width: 72 }, { width: 70 }],
  };
  const sheets = tables.map(({ name, columns, rows }) => ({
    sheet: name,
    stickyRowsCount: 1,
    orientation: 'landscape' as const,
    columns: columns.map((column, index) => ({ width: getColumnWidth(column.name, rows, index) })),
    data: [
      columns.map((column) => ({ value: column.name, ...HEADER_STYLE })),
      ...rows.map((row) => columns.map(({ kind }, index) => toSheetCell(row[index] ?? null, kind))),
    ],
  }));
  const workbook = writeExcelFile([{ ...summary, showGridLines: false }, ...sheets], {
    features: [createAutoFilterFeature([null, ...tables])],
  });
  return resetZipTimestamps(await workbook.toBuffer());
}

function buildSheetTables(report: Report, sections: ProviderSections[]): Record<string, ReportTable | null> {
  const { drift, spend, signals, ai, sources, calls } = report;
  const differences = drift?.resources.flatMap((finding) =>
    finding.differences.map((each) => ({ ...finding, ...each })),
  );
  return {
    Drift: TABLE_BUILDERS.drift(report),
    Differences: differences?.length
      ? buildReportTable(differences, [
          ...definePropertyColumns(
            'text',
            'provider',
            'scope',
            'type',
            'name',
            'verdict',
            'field',
            'severity',
            'cause',
          ),
          ['code', ({ code }) => (code === null ? null : formatJsonValue(code))],
          ['state', ({ state }) => (state === null ? null : formatJsonValue(state))],
          ['live', ({ live }) => (live === null ? null : formatJsonValue(live))],
        ])
      : null,
    Inventory: TABLE_BUILDERS.inventory(report),
    Spend: TABLE_BUILDERS.spend(report),
    'Spend totals':
      spend &&
      buildReportTable(spend.totals, [
        ['provider', ({ provider }) => provider],
        ['month', ({ month }) => month, 'month'],
        ...definePropertyColumns('text', 'currency', 'basis', 'month_basis'),
        ...definePropertyColumns('amount', 'gross', 'credits', 'tax', 'net', 'change'),
        ...definePropertyColumns('flag', 'complete', 'open', 'provisional'),
      ]),
    Reconciliation:
      spend &&
      buildReportTable(spend.reconciliation, [
        ...definePropertyColumns('text', 'source', 'provider', 'currency', 'basis'),
        ...definePropertyColumns('amount', 'stated_total', 'our_total', 'difference'),
        ...definePropertyColumns('count', 'rows_read', 'rows_rejected'),
        ['counted', ({ counted }) => counted, 'flag'],
        ['notes', (source) => listReconciliationNotes(source).join('\n') || null],
      ]),
    ...Object.fromEntries(sections.flatMap((section) => Object.entries(section.buildUsageSheets(report)))),
    Technologies: signals?.technologies?.length
      ? buildReportTable(signals.technologies, [
          ...definePropertyColumns('text', 'name', 'version'),
          ['found_at', formatFileLocation],
        ])
      : null,
    'AI models': ai?.models.length
      ? buildReportTable(ai.models, [
          ...definePropertyColumns('text', 'model_id', 'service'),
          ['capabilities', ({ capabilities_used }) => capabilities_used.join(', ')],
          ['found_at', ({ evidence }) => [...new Set(evidence.map(formatFileLocation))].join('\n')],
        ])
      : null,
    Gaps: TABLE_BUILDERS.gaps(report),
    Sources: sources.length
      ? buildReportTable(sources, [
          ...definePropertyColumns('text', 'provider', 'account', 'method', 'status'),
          ['scope', ({ scopes }) => scopes.join(', ')],
          ['captured_at', ({ captured_at }) => captured_at, 'time'],
          ['consent', ({ consent }) => consent?.how],
          ['consent_at', ({ consent }) => consent?.at, 'time'],
          ['allowlist_sha256', ({ consent }) => consent?.allowlist_sha256],
          ['endpoint', ({ endpoint }) => endpoint],
        ])
      : null,
    Calls: calls.length
      ? buildReportTable(calls, [
          ...definePropertyColumns('text', 'provider', 'call', 'scope', 'request', 'status'),
          ...definePropertyColumns('count', 'http_status', 'items'),
          ['captured_at', ({ captured_at }) => captured_at, 'time'],
          ['note', ({ note }) => note],
        ])
      : null,
  };
}

function buildSummaryRows(report: Report, presenters: readonly ProviderPresenter[]): SheetCell[][] {
  const { title, remark } = getReportHeadline(report);
  const { sums, partial, unpriced } = summarizeUnmanagedCost(report);
  const summary = hasComparedResources(report) ? report.drift?.summary : null;
  const buildRow = (label: string, value: ReportCell, kind: ReportColumnType = 'text'): SheetCell[] => [
    { value: escapeCellText(label), textColor: '#4d535f' },
    { ...toSheetCell(value, kind), align: 'left' },
  ];
  return [
    [{ value: title, fontWeight: 'bold', fontSize: 16, height: 26 }],
    ...[remark, ...report.cautions].flatMap((text) => (text === null ? [] : [[toSheetCell(text, 'text')]])),
    [],
    buildRow('Scope', formatReportScope(report, presenters) || 'The workspace'),
    buildRow('Rendered at (UTC)', report.rendered_at, 'time'),
    buildRow(
      'Rendered by',
      `${TOOL.name} ${TOOL.version}${report.anonymized ? ', with names replaced by aliases' : ''}`,
    ),
    buildRow('Terraform coverage', formatTerraformCoverage(report) ?? 'Not assessed'),
    ...(summary ? VERDICT_ORDER.map((verdict) => buildRow(VERDICT_TITLES[verdict], summary[verdict], 'count')) : []),
    ...sums.map(({ amount, currency, basis }) =>
      buildRow(
        `Unmanaged, ${partial ? 'part of ' : ''}a month (${currency}, ${humanizeIdentifier(basis)})`,
        amount,
        'amount',
      ),
    ),
    ...(unpriced > 0 ? [buildRow('Unmanaged resources with no known cost', unpriced, 'count')] : []),
    ...buildSpendSeries(report.spend).map(({ focus }) =>
      buildRow(
        `${SOURCE_TITLES[focus.provider]} net, ${formatSpendPeriod(focus)}, ${focus.currency} ${formatBasis(focus.basis)}`,
        focus.net,
        'amount',
      ),
    ),
    buildRow('Gaps', report.gaps.length, 'count'),
  ];
}

function toSheetCell(cell: ReportCell, kind: ReportColumnType): Extract<SheetCell, { value?: unknown }> | null {
  if (cell === null) return null;
  if (kind === 'amount') return { type: Number, value: Number(cell), format: '#,##0.00' };
  if (kind === 'count') return { type: Number, value: Number(cell), format: '#,##0' };
  if (kind === 'flag') return { type: Boolean, value: cell === true };
  if (kind === 'time') return { type: Date, value: new Date(String(cell)), format: 'yyyy-mm-dd hh:mm' };
  if (kind === 'month') return { type: Date, value: new Date(`${cell}-01T00:00:00Z`), format: 'yyyy-mm' };
  // The file format reads `_x000A_` as a character, unless its first underscore is escaped in the same way.
  const text = truncateText(escapeCellText(String(cell)), MAX_CELL_LENGTH).replace(/_(?=x[0-9a-f]{4}_)/gi, '_x005F_');
  // The library looks texts up in a plain object, where `constructor` is found already. It drops a NUL after that.
  if (text in Object.prototype) return { type: String, value: `${text}\0` };
  // The text format keeps a cell from turning into a formula when someone edits it.
  return /^\s*[=+\-@]/.test(text) ? { type: String, value: text, format: '@' } : { type: String, value: text };
}

function getColumnWidth(name: string, rows: ReportCell[][], index: number): number {
  const maxLength = Math.max(...rows.slice(0, 200).map((row) => String(row[index] ?? '').length));
  return Math.min(Math.max(name.length + 4, maxLength + 2), 48);
}

/** A filter is an element of its sheet and a hidden name in the workbook. LibreOffice shows none without both. */
function createAutoFilterFeature(
  tables: ((ReportTable & { name: string }) | null)[],
): Feature<string | Stream | Buffer | Blob> {
  const getCellRange = ({ rows, columns }: ReportTable): string =>
    `A1:${getCellAddress(rows.length, columns.length - 1)}`;
  const transformSheet = (xml: string, _options: unknown, { sheetIndex }: { sheetIndex: number }): string => {
    const table = tables[sheetIndex];
    if (!table) return xml;
    const order = getOrderOfSiblings('xl/worksheets/sheet{id}.xml', 'worksheet') ?? [];
    const element = getSelfClosingTagMarkup('autoFilter', { ref: getCellRange(table) });
    return insertElementMarkupAccordingToOrderOfSiblings(xml, element, order, 'worksheet');
  };
  const names = tables.flatMap((table, index) => {
    const cells = table && `'${table.name}'!${getCellRange(table).replace(/[A-Z]+|\d+/g, '$$$&')}`;
    return cells
      ? `<definedName name="_xlnm._FilterDatabase" localSheetId="${index}" hidden="1">${cells}</definedName>`
      : [];
  });
  const transformWorkbook = (xml: string): string =>
    xml.replace('<definedNames/>', () => `<definedNames>${names.join('')}</definedNames>`);
  const transform = {
    'xl/worksheets/sheet{id}.xml': { transform: transformSheet },
    'xl/workbook.xml': { transform: transformWorkbook },
  };
  return { files: { transform } };
}

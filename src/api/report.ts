import { ARTIFACTS, type ArtifactName } from '../model/artifacts.ts';
import { createWarning, type Diagnostic, StocktakeError, UsageError } from '../model/diagnostic.ts';
import { readParsedArtifacts } from '../pipeline/report-artifacts.ts';
import { assembleReport } from '../pipeline/report-assemble.ts';
import { PROVIDER_PRESENTERS } from '../providers/registry.ts';
import { REPORT_FORMATS, REPORT_TABLE_NAMES, type ReportFormat, type ReportTableName } from '../report/formats.ts';
import { loadRenderContext } from '../report/presenter.ts';
import type { Report } from '../report/report.ts';
import { openCaptures } from '../run/captures.ts';
import { findRun } from '../run/directory.ts';

export interface ReportOptions {
  format: ReportFormat;
  /** For `csv`. Default: `drift`. */
  table?: ReportTableName;
  /** Replaces names, ids, emails, domains, addresses and paths with aliases. */
  anonymize?: boolean;
  /** The date of the report, from which the captures' ages are counted. Default: the present. */
  now?: Date;
  /** Receives what the format cannot express, such as rows that it omits. */
  onDiagnostic?(diagnostic: Diagnostic): void;
}

const RENDERED_ARTIFACTS: ArtifactName[] = [
  'drift',
  ...PROVIDER_PRESENTERS.flatMap(({ inventoryArtifact = [], detailArtifacts = [] }) =>
    [inventoryArtifact, detailArtifacts].flat(),
  ),
  'spendProfile',
  'contextSignals',
  'aiProfile',
];

const INVENTORY_REMEDIATION = 'It takes Terraform or a capture, and then: stocktake parse';
const DRIFT_REMEDIATION = 'Drift takes Terraform or a capture, and then: stocktake parse';
const BILLING_REMEDIATION = 'It takes billing data, and then: stocktake spend';

/** Renders the artifacts of the run directory `run`. It writes nothing. A workbook is bytes, and all else is text. */
export function renderReport(run: string, options: ReportOptions & { format: 'xlsx' }): Promise<Uint8Array>;
export function renderReport(
  run: string,
  options: ReportOptions & { format: Exclude<ReportFormat, 'xlsx'> },
): Promise<string>;
export function renderReport(run: string, options: ReportOptions): Promise<string | Uint8Array>;
export async function renderReport(run: string, options: ReportOptions): Promise<string | Uint8Array> {
  const { format, table, now = new Date(), onDiagnostic } = options;
  if (!REPORT_FORMATS.includes(format))
    throw new UsageError(`The format must be one of: ${REPORT_FORMATS.join(', ')}.`);
  if (table !== undefined && !REPORT_TABLE_NAMES.includes(table)) {
    throw new UsageError(`The table must be one of: ${REPORT_TABLE_NAMES.join(', ')}.`);
  }
  if (table !== undefined && format !== 'csv') throw new UsageError('--table goes with --format csv only.');

  const path = findRun(undefined, run);
  const artifacts = readParsedArtifacts(path, RENDERED_ARTIFACTS);
  if (Object.keys(artifacts).length === 0) {
    throw new StocktakeError(`The run ${path} has no artifacts to report on. Make them with: stocktake parse`);
  }
  const originalReport = assembleReport(artifacts, openCaptures(path), now);
  const report = options.anonymize ? await toAnonymizedReport(originalReport) : originalReport;
  for (const message of report.cautions) onDiagnostic?.(createWarning(message));
  return renderFormat(report, options);
}

async function toAnonymizedReport(report: Report): Promise<Report> {
  const [{ anonymizeReport }, { loadMessageTemplates }] = await Promise.all([
    import('../pipeline/report-anonymize.ts'),
    import('./message-templates.ts'),
  ]);
  return anonymizeReport(report, await loadMessageTemplates());
}

async function renderFormat(
  report: Report,
  { format, table, onDiagnostic }: ReportOptions,
): Promise<string | Uint8Array> {
  switch (format) {
    case 'html':
      return (await import('../report/html/page.ts')).renderHtml(report, await loadRenderContext(PROVIDER_PRESENTERS));
    case 'markdown':
      return (await import('../report/markdown.ts')).renderMarkdown(report, PROVIDER_PRESENTERS);
    case 'xlsx':
      return (await import('../report/xlsx.ts')).renderXlsx(report, await loadRenderContext(PROVIDER_PRESENTERS));
    case 'csv': {
      const { addByteOrderMark, renderCsv } = await import('../report/csv.ts');
      const { TABLE_BUILDERS } = await import('../report/tables.ts');
      const name = table ?? 'drift';
      const content = TABLE_BUILDERS[name](report);
      if (content) return addByteOrderMark(renderCsv(content));
      if (name === 'spend') throw createMissingArtifactError(ARTIFACTS.spendProfile.file, BILLING_REMEDIATION);
      if (name === 'inventory') throw createMissingArtifactError('inventory', INVENTORY_REMEDIATION);
      const spendHint = report.spend ? 'For its spend, add --table spend. ' : '';
      throw createMissingArtifactError(ARTIFACTS.drift.file, `${spendHint}${DRIFT_REMEDIATION}`);
    }
    case 'focus': {
      if (!report.spend) throw createMissingArtifactError(ARTIFACTS.spendProfile.file, BILLING_REMEDIATION);
      const { table: charges, diagnostics } = (await import('../report/focus.ts')).buildFocusTable(
        report.spend,
        PROVIDER_PRESENTERS,
      );
      for (const diagnostic of diagnostics) onDiagnostic?.(diagnostic);
      return (await import('../report/csv.ts')).renderCsv(charges);
    }
    case 'mermaid':
      if (!report.inventory) throw createMissingArtifactError('inventory', INVENTORY_REMEDIATION);
      return (await import('../report/mermaid.ts')).renderMermaid(report.inventory);
    case 'import':
      if (!report.drift) throw createMissingArtifactError(ARTIFACTS.drift.file, DRIFT_REMEDIATION);
      return (await import('../report/import-blocks.ts')).renderImports(report);
  }
}

function createMissingArtifactError(artifactName: string, remediation: string): StocktakeError {
  return new StocktakeError(`This run has no ${artifactName}. ${remediation}`);
}

import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { BillingOptions } from '../../model/billing-options.ts';
import { createNotice, createWarning, type Diagnostic, StocktakeError } from '../../model/diagnostic.ts';
import type { InputFile } from '../../model/run-inputs.ts';
import { toDisplayPath } from '../../text/paths.ts';
import { UnreadableFile } from '../../text/read.ts';
import type { UnreadableBillingFile } from '../completeness.ts';
import { recordEarlyDownload } from '../completeness.ts';
import type { CostCenters } from '../cost-centers.ts';
import type { BillingStatement } from '../ledger.ts';
import type { SpendSource } from '../spend-source.ts';
import type { BillingInput } from './find.ts';
import { CONSOLE_DOWNLOAD, describeBillingFiles } from './find.ts';
import { LayoutDetector } from './layouts.ts';
import { getPeriodOfName, getSingleMonth } from './period.ts';
import { NoRowsError, NotBillingDataError, UnknownLayoutError } from './problems.ts';
import { readBillingFile } from './read.ts';

export interface BillingFiles {
  statements: BillingStatement[];
  files: InputFile[];
  /** The files that hold billing data, or are named like a download of it, and could not be read. */
  unreadableFiles: UnreadableBillingFile[];
  diagnostics: Diagnostic[];
}

/** Reads `paths`. An explicit path that is not billing data is an error, and a discovered one is skipped. */
export async function readBillingFiles(
  { workspace, paths, isExplicit }: BillingInput,
  sources: readonly SpendSource[],
  options: BillingOptions,
  centers: CostCenters,
): Promise<BillingFiles> {
  const result: BillingFiles = { statements: [], files: [], unreadableFiles: [], diagnostics: [] };
  const formats = await Promise.all(sources.map((source) => source.loadFileFormats()));
  const detector = new LayoutDetector(formats, describeBillingFiles(sources));

  for (const path of paths) {
    const file = toDisplayPath(workspace, path);
    try {
      const { statements, sha256, diagnostics, sheetErrors, firstRejectedRow } = await readBillingFile(path, {
        file,
        detector,
        options,
        centers,
        hasOtherFiles: paths.length > 1,
      });
      if (firstRejectedRow && statements.every(({ rowsRead, rowsRejected }) => rowsRead === 0 && rowsRejected > 0))
        throw new UnreadableFile(
          file,
          `has no row that can be read: ${firstRejectedRow.problem}`,
          firstRejectedRow.line,
        );
      for (const statement of statements) recordEarlyDownload(statement, statSync(path).mtime);
      result.statements.push(...statements);
      result.files.push({ path: file, role: 'billing', sha256 });
      result.diagnostics.push(
        ...diagnostics,
        ...sheetErrors.map((sheet) =>
          reportSkippedFile(sheet, sheet.file, isExplicit && !(sheet instanceof NotBillingDataError)),
        ),
      );
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      const displayPath = error.file === path ? file : error.file;
      // One day without charges is an empty list in the legacy export.
      const isEmptyShard = error instanceof NoRowsError && paths.length > 1;
      result.diagnostics.push(reportSkippedFile(error, displayPath, isExplicit && !isEmptyShard));
      const name = basename(path);
      if (!(error instanceof NotBillingDataError) || CONSOLE_DOWNLOAD.test(name))
        result.unreadableFiles.push({ file, month: getSingleMonth(getPeriodOfName(name)) });
    }
  }
  return result;
}

/** Returns the diagnostic for a file or sheet that is not in the totals, or throws if it is `required`. */
function reportSkippedFile(error: UnreadableFile, file: string, required: boolean): Diagnostic {
  const { problem, line } = error;
  if (required) throw new StocktakeError(`${new UnreadableFile(file, problem, line).message}.`);
  return error instanceof NotBillingDataError
    ? createNotice(`Skipped as billing data: it ${error instanceof UnknownLayoutError ? error.summary : problem}.`, {
        file,
      })
    : createWarning(`${problem}. It is left out, and its spend is unknown.`, { file, line });
}

import { type Command, Option } from 'commander';
import { createWarning, type Diagnostic, UsageError } from '../../model/diagnostic.ts';
import { REPORT_FORMATS, REPORT_TABLE_NAMES, type ReportFormat, type ReportTableName } from '../../report/formats.ts';
import { DIRECTORY_ARGUMENT, JSON_FLAG, RUN_FLAG } from '../flags.ts';
import { addRunArgumentsToDiagnostic } from '../run-paths.ts';
import type { Terminal } from '../terminal.ts';

interface ReportFlags {
  format?: ReportFormat;
  table?: ReportTableName;
  out?: string;
  anonymize?: boolean;
  run?: string;
  json?: boolean;
}

/** The formats whose files people open by their extension. */
const EXTENSIONS: Partial<Record<ReportFormat, string>> = {
  html: '.html',
  xlsx: '.xlsx',
  csv: '.csv',
  focus: '.csv',
  markdown: '.md',
};

function getExtensionWarnings(outputPath: string, format: ReportFormat): Diagnostic[] {
  const actualExtension = Object.values(EXTENSIONS).find((extension) => outputPath.toLowerCase().endsWith(extension));
  const expectedExtension = EXTENSIONS[format];
  if (actualExtension === undefined || expectedExtension === undefined || actualExtension === expectedExtension)
    return [];
  return [
    createWarning(
      `--format is ${format}, so name the file ${expectedExtension}, not ${actualExtension}, or it will open in the wrong program.`,
    ),
  ];
}

export function defineReport(program: Command, terminal: Terminal): void {
  program
    .command('report')
    .description('render a run as a page, a spreadsheet, a comment, a diagram or import blocks')
    .argument(...DIRECTORY_ARGUMENT)
    .addOption(new Option('--format <F>', 'what to render; required').choices(REPORT_FORMATS))
    .addOption(new Option('--table <T>', 'the table of a CSV (default: drift)').choices(REPORT_TABLE_NAMES))
    .option('--out <PATH>', 'the file to write, outside the run directory (default: stdout)')
    .option('--anonymize', 'replace names, ids, emails, domains, addresses and paths with aliases')
    .option(...RUN_FLAG)
    .option(...JSON_FLAG)
    .action(async (directory: string | undefined, flags: ReportFlags) => {
      const { format, table, anonymize, json } = flags;
      if (format === undefined) throw new UsageError(`Say what to render with --format: ${REPORT_FORMATS.join(', ')}.`);
      const outputPath = flags.out === '-' ? undefined : flags.out;
      if (format === 'xlsx' && outputPath === undefined && (json || process.stdout.isTTY)) {
        throw new UsageError('A workbook is not text. Give a file for it: --out report.xlsx');
      }
      const [{ renderReport }, { writeReport }, { findRun }, { escapeControlCharacters }] = await Promise.all([
        import('../../api/report.ts'),
        import('../../pipeline/report-file.ts'),
        import('../../run/directory.ts'),
        import('../../report/terminal/style.ts'),
      ]);
      const run = findRun(directory, flags.run);
      const diagnostics: Diagnostic[] = [];
      const onDiagnostic = (diagnostic: Diagnostic): void => void diagnostics.push(diagnostic);
      const content = await renderReport(run, { format, table, anonymize, now: terminal.clock.now(), onDiagnostic });
      if (outputPath !== undefined) diagnostics.push(...getExtensionWarnings(outputPath, format));
      terminal.reportDiagnostics(
        diagnostics.map((diagnostic) => addRunArgumentsToDiagnostic(diagnostic, { directory, run: flags.run })),
      );

      if (outputPath !== undefined) writeReport(outputPath, content, run);
      if (json)
        terminal.printJson({ format, ...(outputPath === undefined ? { content } : { out: outputPath }), diagnostics });
      else if (outputPath === undefined) terminal.write(content);
      else terminal.printStderr(`Wrote ${escapeControlCharacters(outputPath)}`);
    });
}

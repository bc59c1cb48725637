import { parse } from 'csv-parse/sync';
import readExcelFile from 'read-excel-file/node';
import { renderReport } from '../../src/api/report.ts';
import { REPORT_TABLE_NAMES } from '../../src/report/formats.ts';
import { createTempDirectory } from '../support/directories.ts';
import {
  buildSampleArtifacts,
  buildSampleDifference,
  buildSampleFinding,
  buildSampleGap,
  buildSampleManifest,
  buildSampleSpendLine,
  buildSampleSpendProfile,
  NOW,
  writeRun,
} from './sample.ts';

export function createTempRun(content): string {
  return writeRun(createTempDirectory(), content);
}

export function renderTestReport(content, format, options = {}) {
  return renderReport(typeof content === 'string' ? content : createTempRun(content), { format, now: NOW, ...options });
}

/** Every output of a run as text, by format. */
export async function renderAllFormats(run, anonymize) {
  const outputsByFormat = {};
  for (const format of ['html', 'markdown', 'focus', 'mermaid', 'import'])
    outputsByFormat[format] = await renderTestReport(run, format, { anonymize });
  for (const table of REPORT_TABLE_NAMES)
    outputsByFormat[table] = await renderTestReport(run, 'csv', { anonymize, table });
  outputsByFormat.xlsx = JSON.stringify(
    await readExcelFile(Buffer.from(await renderTestReport(run, 'xlsx', { anonymize }))),
  );
  return outputsByFormat;
}

export function parseCsvRows(csv: string): Record<string, string>[] {
  return parse(csv, { columns: true, bom: true });
}

/** Text that means something in HTML, Markdown, Mermaid, HCL, a spreadsheet or a terminal. */
export const INJECTION_STRINGS = [
  '=1+1',
  '@SUM(A1:A9)',
  '+cmd|calc',
  'a;=2+2',
  '</script><script>document.title="run"</script>',
  '<img src=x onerror="document.title=`run`">',
  '"] --> evil["x',
  '%%{init: {"theme":"dark"}}%%',
  '[link](https://example.com/) ![i](https://example.com/i.png) **bold** | `tick` @here #12',
  '${file("secret")} %{if true}x%{endif} $${a} \\',
  '\u001b[31mred\u001b]0;title\u0007 \u202eevil',
  'café, "quoted"\nsecond line',
  '__proto__',
  'constructor',
  '_x0041_',
];

/** Each injection string as a name, a project, a value, a note, an import id, a gap and a service. */
export function buildInjectionRun() {
  const findings = INJECTION_STRINGS.flatMap((text, index) => [
    buildSampleFinding(text, 'unmanaged', {
      scope: INJECTION_STRINGS[0],
      notes: [text],
      import_id: text,
      config: { [text]: text },
    }),
    buildSampleFinding(`changed-${index}`, 'changed', {
      scope: text,
      differences: [buildSampleDifference('labels', { [text]: 'a' }, text)],
      uses: [text],
    }),
  ]);
  return buildSampleArtifacts(findings, {
    drift: { gaps: INJECTION_STRINGS.map((text) => buildSampleGap(text, { detail: text, advice: text })) },
    manifest: buildSampleManifest(
      { [INJECTION_STRINGS[4]]: { note: INJECTION_STRINGS[5] } },
      { account: INJECTION_STRINGS[5] },
    ),
    spendProfile: buildSampleSpendProfile(
      INJECTION_STRINGS.map((text) => buildSampleSpendLine(text, '-5.00', { scope: text })),
    ),
  });
}

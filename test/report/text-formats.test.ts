import { parse as parseHcl } from '@cdktn/hcl2json';
import { describe, expect, it } from 'vitest';
import { buildInjectionRun, INJECTION_STRINGS, renderTestReport } from './render.ts';
import {
  buildSampleArtifacts,
  buildSampleDifference,
  buildSampleFinding,
  buildSampleGap,
  buildTypicalRun,
} from './sample.ts';

const CONTROL = /[^\P{Cc}\n]|\u202e/u;

describe('Markdown', () => {
  it('gives the counts, the cost, the findings and the gaps', async () => {
    const text = await renderTestReport(buildTypicalRun(), 'markdown');
    expect(text).toContain('| 2 | 1 | 3 | 1 | 2 | 1 | 1 | 1 | 70% to 80% |');
    expect(text).toContain('Unmanaged resources cost **\\$1,259.75** (reported) a month. 1 more has no known cost.');
    expect(text).toContain('source_ranges: live adds 0.0.0.0/0');
    expect(text).toContain('| `zorbix-data` | storage.list: the caller lacks permission |');
    expect(text).not.toContain('numbat-vpc');
  });

  it('lets no text open a tag, a link, a mention or a new cell', async () => {
    const text = await renderTestReport(buildInjectionRun(), 'markdown');
    const outsideCode = text.replace(/\\./g, '').replace(/`[^`\n]+`/g, 'code');
    expect(outsideCode.replace(/<\/?(?:details|summary)>/g, '')).not.toMatch(/[<[\]`]|@\w|:\/\/|\*\*bold|(?<!&)#\d/);
    expect(text).not.toMatch(CONTROL);
    for (const table of outsideCode.split('\n\n').filter((block) => block.startsWith('|'))) {
      expect(new Set(table.split('\n').map((row) => row.split('|').length)).size).toBe(1);
    }
  });

  it('fits a pull request comment whatever the size, and says what it left out', async () => {
    const buildLongName = (index) => `${index}${'<é'.repeat(400)}`;
    const findings = Array.from({ length: 300 }, (_, index) =>
      buildSampleFinding(buildLongName(index), 'changed', {
        scope: buildLongName(index),
        differences: [buildSampleDifference('labels', buildLongName(1), buildLongName(2))],
      }),
    );
    const gaps = findings.map(({ scope }) => buildSampleGap(scope, { detail: scope, advice: scope }));
    const text = await renderTestReport(
      buildSampleArtifacts(findings, { drift: { gaps }, manifest: undefined }),
      'markdown',
    );
    expect(Buffer.byteLength(text)).toBeLessThan(65_536);
    expect(text).toMatch(/\d+ more rows are in `stocktake report --format csv`/);
  });
});

describe('Mermaid', () => {
  it('draws each project with its links and marks drift', async () => {
    const text = await renderTestReport(buildTypicalRun(), 'mermaid');
    const findNodeId = (name) => new RegExp(`(n\\d+)\\["${name}<br>`).exec(text)?.[1];
    expect(text).toMatch(/^flowchart LR\n {2}subgraph s0\["zorbix-prod \(Google Cloud\)"\]/);
    expect(text).toContain(`${findNodeId('ibex-api')} -->|"data dependency"| ${findNodeId('quokka-db')}`);
    expect(text).toContain('["tapir-events<br>pubsub topic (missing)"]:::missing');
  });

  it('lets no text leave its label', async () => {
    const text = await renderTestReport(buildInjectionRun(), 'mermaid');
    const frame = text.replaceAll('<br>', '').replace(/"(?:[\p{L}\p{N} .,()/@-]|#\d+;)*"/gu, 'L');
    for (const line of frame.trim().split('\n')) {
      expect(line.trim()).toMatch(
        /^(?:flowchart LR|subgraph s\d+\[L\]|end|n\d+\[L\](?::::\w+)?|n\d+ -->\|L\| n\d+|classDef .*)$/,
      );
    }
  });

  it("stays within Mermaid's limits, and says what it left out", async () => {
    const findings = Array.from({ length: 3000 }, (_, index) =>
      buildSampleFinding(`b${index}`, 'in_sync', {
        scope: `p${index % 30}`,
        uses: index < 30 ? [] : [`b${index - 30}`],
      }),
    );
    const text = await renderTestReport(buildSampleArtifacts(findings), 'mermaid');
    expect(text.length).toBeLessThan(50_000);
    expect(text.split('-->').length).toBeLessThan(500);
    expect(text).toMatch(/Not drawn, for lack of room: [\d,]+ resources and [\d,]+ links/);
  });
});

describe('import blocks', () => {
  const listImportBlocks = async (findings) =>
    (await parseHcl('import.tf', await renderTestReport(buildSampleArtifacts(findings), 'import'))).import ?? [];

  it('imports what is unmanaged, and not what Terraform may own or a rule ignores', async () => {
    const findings = [
      buildSampleFinding('exports', 'unmanaged'),
      buildSampleFinding('maybe', 'unverified', { likely: 'unmanaged', import_id: 'p/maybe' }),
      buildSampleFinding('accepted', 'ignored', { import_id: 'p/accepted' }),
      buildSampleFinding('odd', 'unmanaged', { import_id: null }),
    ];
    expect(await listImportBlocks(findings)).toEqual([
      { to: '${google_storage_bucket.exports}', id: 'zorbix-prod/exports' },
    ]);
    const text = await renderTestReport(buildSampleArtifacts(findings), 'import');
    expect(text).toContain('# Left out: 1 unverified resource');
    expect(text).toContain('# No import id is known for google_storage_bucket odd in zorbix-prod.');
  });

  it('gives valid addresses that repeat neither each other nor a declared one', async () => {
    const names = ['a-b', 'a_b', 'a.b', 'A-B', 'a b', '9lives', '日本', '中国', 'taken'];
    const declared = buildSampleFinding('other', 'in_sync', { address: 'prod::google_storage_bucket.taken["x"]' });
    const addresses = (
      await listImportBlocks([...names.map((name) => buildSampleFinding(name, 'unmanaged')), declared])
    ).map(({ to }) => to);
    expect(new Set(addresses).size).toBe(names.length);
    for (const address of addresses) expect(address).toMatch(/^\$\{google_storage_bucket\.[a-z][a-z0-9_]*\}$/);
    expect(addresses).not.toContain('${google_storage_bucket.taken}');
  });

  it('keeps an id literal, so that it can call no function', async () => {
    const text = await renderTestReport(buildInjectionRun(), 'import');
    expect((await parseHcl('import.tf', text)).import).toHaveLength(INJECTION_STRINGS.length);
    expect(text).toContain('id = "$${file(\\"secret\\")} %%{if true}x%%{endif} $$\\u007ba} \\\\"');
    expect(text).not.toMatch(CONTROL);
  });

  it('says so when drift was not assessed', async () => {
    const text = await renderTestReport(
      buildSampleArtifacts([buildSampleFinding('a', 'unverified')], { drift: { assessed: false } }),
      'import',
    );
    expect(text).toMatch(/^# Drift was not assessed/);
  });
});

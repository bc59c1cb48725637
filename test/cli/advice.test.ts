import { afterAll, describe, expect, it } from 'vitest';
import { addRunArguments } from '../../src/cli/run-paths.ts';
import { createHerokuService } from '../cloud/heroku.ts';
import { startCloud } from '../cloud/server.ts';
import { createCliCaptureRun, stubPathResponse } from '../providers/heroku/drift/audit.ts';
import { buildHerokuCliOutput } from '../providers/heroku/drift/cli-output.ts';
import { buildCompanyAccount, buildCompanyStateEntries, buildHerokuState } from '../providers/heroku/drift/company.ts';
import { FAKE_CREDENTIALS, runStocktake } from '../support/command.ts';
import { createTempDirectory, writeFiles } from '../support/directories.ts';

const cloud = await startCloud([
  stubPathResponse(/\/domains$/, { status: 400 }),
  createHerokuService(buildCompanyAccount()),
]);
afterAll(() => cloud.close());

const withRepository = () =>
  createTempDirectory({ 'repo/terraform.tfstate': buildHerokuState(buildCompanyStateEntries()) });

describe('a suggested command', () => {
  it('reaches the workspace and the run that were given, after a capture and after a parse', async () => {
    const options = { cwd: withRepository(), env: FAKE_CREDENTIALS };
    const runPaths = ['repo', '--run', 'my run'];
    const live = ['--consent', 'heroku', '--endpoint', cloud.url];
    const resume = 'stocktake capture heroku repo --run "my run" --resume\n';

    const captured = await runStocktake(['capture', 'heroku', ...runPaths, ...live], options);
    expect(captured.stderr).toContain(resume);
    expect(captured.stdout).toContain('Next: stocktake parse repo --run "my run"\n');

    const parsed = await runStocktake(['parse', ...runPaths], options);
    expect(parsed.stdout).toContain(resume);
    expect(parsed.stdout).toContain('Report: stocktake report repo --run "my run" --format html --out report.html\n');
    expect(parsed.stderr).not.toContain('new run');
  });

  it('reaches them from an error too, unless it names a run of its own', async () => {
    const cwd = withRepository();
    const unspent = await runStocktake(['spend', 'repo', '--run', 'out'], { cwd });
    expect(unspent.stderr).toContain('stocktake capture openai repo --run out\n');

    await runStocktake(['parse', 'repo', '--run', 'out'], { cwd });
    writeFiles(cwd, { 'out/drift-report.json': '{' });
    const damaged = await runStocktake(['report', 'repo', '--run', 'out', '--format', 'csv'], { cwd });
    expect(damaged.stderr).toMatch(/stocktake parse --run \S+out\n/);
  });

  it.each([
    [['capture', 'state', '.'], '| stocktake capture state .\n'],
    [['parse', '.'], ': stocktake capture gcp .\n'],
  ])('ends its line, so that it can be copied, after %j', async (args, ending) => {
    expect((await runStocktake(args, { cwd: createTempDirectory() })).stderr).toContain(ending);
  });

  it("does not lead a live capture into a run made with a vendor's CLI", async () => {
    const run = createCliCaptureRun(buildHerokuCliOutput(buildCompanyAccount()));
    const { stdout } = await runStocktake(['parse', 'repo', '--run', run], { cwd: withRepository() });
    expect(stdout).toContain('stocktake capture heroku repo\n');
    expect(stdout).toContain(`Report: stocktake report repo --run ${run} `);
    const spent = await runStocktake(['spend', 'repo', '--run', run], { cwd: withRepository() });
    expect(spent.stdout).toContain('stocktake capture heroku repo --spend-only');
  });

  it.each([
    [{}, 'Run: stocktake parse'],
    [{ run: 'C:\\runs\\a' }, 'Run: stocktake parse --run C:\\runs\\a'],
    [{ run: "$HOME's" }, "Run: stocktake parse --run '$HOME'\\''s'"],
  ])('is quoted for a shell, given %j', (runPaths, expected) => {
    expect(addRunArguments('Run: stocktake parse', runPaths)).toBe(expected);
  });
});

it('says when --run leads parse to a new run', async () => {
  const { code, stderr } = await runStocktake(['parse', 'repo', '--run', 'recieved'], { cwd: withRepository() });
  expect(code).toBe(0);
  expect(stderr).toContain('--run recieved held no live-capture/manifest.json, so it is a new run.');
});

it("warns of another source's scope flag, and not of its own", async () => {
  const flags = ['--dry-run', '--project', 'proj_a', '--openai-project', 'proj_b'];
  const { code, stderr } = await runStocktake(['capture', 'openai', ...flags], { cwd: createTempDirectory() });
  expect([code, stderr]).toEqual([
    0,
    'warning: --project is for capture gcp, and has no effect here. This scope is set by --openai-project.\n',
  ]);
});

it('says that the pipe was empty before it asks for consent to read backends', async () => {
  const { code, stderr } = await runStocktake(['capture', 'state'], { cwd: createTempDirectory(), input: '' });
  expect(code).toBe(2);
  expect(stderr).toMatch(/^note: Standard input was empty.*\nerror: No consent/);
});

it("warns when a report's file is named for another format", async () => {
  const cwd = createTempDirectory({ 'main.tf': 'resource "heroku_app" "a" {\n  name = "shop"\n  region = "us"\n}\n' });
  await runStocktake(['parse'], { cwd });
  const writeReport = async (out: string) =>
    (await runStocktake(['report', '--format', 'xlsx', '--out', out], { cwd })).stderr;
  expect(await writeReport('report.html')).toContain('name the file .xlsx, not .html');
  expect(await writeReport('report.XLSX')).toBe('Wrote report.XLSX\n');
});

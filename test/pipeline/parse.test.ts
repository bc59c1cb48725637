import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from '../../src/api/parse.ts';
import { verify } from '../../src/api/verify.ts';
import { resolvePackagePath } from '../../src/model/package.ts';
import { formatHandoffLines } from '../../src/run/handoff.ts';
import { computeSha256 } from '../../src/text/hash.ts';
import { CAPTURED_AT } from '../demo/company.ts';
import { copyCompanyWorkspace } from '../demo/workspace.ts';
import { createFakeClock } from '../support/capture.ts';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory, readJsonAtPath, readTree, writeFiles } from '../support/directories.ts';

const clock = createFakeClock(CAPTURED_AT);
const TOPIC =
  'variable "name" {\n default = "a"\n}\nresource "google_pubsub_topic" "t" {\n project = "larkspur-prod"\n name = var.name\n}\n';
const APP = 'resource "heroku_app" "a" {\n name = "a"\n region = "us"\n}\n';

function copyCapturedRun(directory = ''): string {
  const run = createTempDirectory();
  cpSync(resolvePackagePath(`captures/run/${directory}`), join(run, directory), { recursive: true });
  return run;
}

const createCompanyOptions = (more = {}) =>
  parse({ directory: copyCompanyWorkspace(createTempDirectory()), run: copyCapturedRun(), clock, ...more });
const listDeclaredNames = ({ artifacts }) =>
  artifacts.drift.resources.filter(({ address }) => address).map(({ name }) => name);

describe('a re-parse', () => {
  it('removes the artifacts that no longer have a source, and names the next tool by the cloud found', async () => {
    const directory = createTempDirectory({ 'topic.tf': TOPIC, 'app.tf': APP });
    const { run } = await parse({ directory, clock });
    expect(readJsonAtPath(run, '.phase-status.json').owning_skill).toBe('GCP_TO_AWS');
    rmSync(join(directory, 'topic.tf'));
    expect((await parse({ directory, clock })).run).toBe(run);
    expect(existsSync(join(run, 'gcp-resource-inventory.json'))).toBe(false);
    expect(readJsonAtPath(run, '.phase-status.json').owning_skill).toBe('HEROKU_TO_AWS');
  });

  it('uses the paths last given, until others are', async () => {
    const directory = createTempDirectory({
      'one/main.tf': TOPIC,
      'two/main.tf': TOPIC,
      'b.tfvars': 'name = "b"',
      'c.tfvars': 'name = "c"',
    });
    await parse({ directory, clock, terraform: ['one'], variables: [{ file: 'b.tfvars' }] });
    expect(listDeclaredNames(await parse({ directory, clock }))).toEqual(['b']);
    expect(listDeclaredNames(await parse({ directory, clock, variables: [{ file: 'c.tfvars' }] }))).toEqual(['c']);
    expect(listDeclaredNames(await parse({ directory, clock, terraform: ['two'] }))).toEqual(['a']);
  });

  it('takes a --var that is not given again as unknown, not as its default', async () => {
    const directory = createTempDirectory({ 'main.tf': TOPIC });
    const { run } = await parse({ directory, clock, variables: [{ assignment: 'name=given' }] });
    expect(readJsonAtPath(run, 'run-inputs.json').given.variables).toEqual([{ name: 'name' }]);
    expect(listDeclaredNames(await parse({ directory, clock }))).toEqual(['*']);
  });

  it('reports nothing missing when a variable file that it was given has gone', async () => {
    const directory = createTempDirectory({ 'main.tf': TOPIC });
    const outside = createTempDirectory({ 'prod.tfvars': 'name = "order-events"' });
    const run = copyCapturedRun('live-capture');
    expect(
      (await parse({ directory, run, clock, variables: [{ file: join(outside, 'prod.tfvars') }] })).artifacts.drift
        .summary.missing,
    ).toBe(0);
    rmSync(join(outside, 'prod.tfvars'));
    const { artifacts, diagnostics } = await parse({ directory, run, clock });
    expect(artifacts.drift.summary.missing).toBe(0);
    expect(diagnostics.some(({ file }) => file?.endsWith('prod.tfvars'))).toBe(true);
  });

  it('is refused before any write once a later phase has built on the run, unless forced', async () => {
    const directory = createTempDirectory({ 'main.tf': TOPIC });
    const { run } = await parse({ directory, clock });
    const status = readJsonAtPath(run, '.phase-status.json');
    writeFiles(run, {
      'preferences.json': {},
      '.phase-status.json': { ...status, current_phase: 'design', phases: { ...status.phases, clarify: 'completed' } },
    });
    const before = readTree(directory);
    const refused = await runStocktake(['parse', directory]);
    expect([refused.code, refused.stdout]).toEqual([
      1,
      'GATE_FAIL | phase=discover | field=preferences.json | reason=stale_downstream\n',
    ]);
    expect(readTree(directory)).toEqual(before);

    await parse({ directory, clock, force: true });
    expect(readJsonAtPath(run, '.phase-status.json')).toMatchObject({
      run_id: status.run_id,
      current_phase: 'clarify',
      phases: { discover: 'completed', clarify: 'pending' },
    });
  });
});

describe('the hand-off gate', () => {
  it('is not passed by OpenAI usage alone, and points to spend', async () => {
    const run = copyCapturedRun('openai-capture');
    const { exitCode, handoff } = await parse({ directory: createTempDirectory(), run, clock });
    expect([exitCode, readJsonAtPath(run, '.phase-status.json').phases.discover]).toEqual([1, 'in_progress']);
    expect(handoff.failures).toMatchObject([
      { reason: 'missing', message: expect.stringContaining('stocktake spend') },
    ]);
  });

  it('is passed by a capture without Terraform, with drift not assessed', async () => {
    const { exitCode, artifacts } = await parse({ directory: createTempDirectory(), run: copyCapturedRun(), clock });
    expect([exitCode, artifacts.drift.assessed, artifacts.drift.summary.unmanaged]).toEqual([0, false, 0]);
    expect(artifacts.gcpInventory.summary.total_resources).toBeGreaterThan(10);
  });

  it('names each artifact that is missing or invalid', async () => {
    const { run } = await createCompanyOptions();
    rmSync(join(run, 'gcp-resource-clusters.json'));
    writeFiles(run, { 'drift-report.json': { ...readJsonAtPath(run, 'drift-report.json'), assessed: 'yes' } });
    expect(formatHandoffLines(verify({ run }).handoff)).toEqual([
      'GATE_FAIL | phase=discover | field=drift-report.json:assessed | reason=invalid',
      'GATE_FAIL | phase=discover | field=gcp-resource-clusters.json | reason=missing',
    ]);
  });
});

describe('a manifest', () => {
  function createEditedRun(edit) {
    const run = copyCapturedRun();
    const manifest = readJsonAtPath(run, 'live-capture/manifest.json');
    edit(
      manifest,
      manifest.captures.find(({ call }) => call === 'asset.list'),
      join(run, 'live-capture'),
    );
    writeFiles(run, { 'live-capture/manifest.json': manifest });
    return run;
  }
  const listProblems = (run) =>
    verify({ run }).checks.flatMap(({ name, problems }) => problems.map(({ message }) => `${name}: ${message}`));

  it('as the collector wrote it verifies before it is parsed', () => {
    expect(verify({ run: copyCapturedRun() })).toMatchObject({ ok: true, handoff: null });
  });

  it('of a newer format is refused by name', async () => {
    await expect(
      createCompanyOptions({ run: createEditedRun((manifest) => (manifest.format_version = 2)) }),
    ).rejects.toThrow(/manifest.json has format_version 2/);
  });

  it('that is broken is a warning with its line, and proves nothing missing', async () => {
    const run = copyCapturedRun();
    writeFileSync(join(run, 'live-capture/manifest.json'), '{\n"format_version": 1,\n');
    const { diagnostics, artifacts } = await createCompanyOptions({ run });
    expect(diagnostics).toContainEqual(expect.objectContaining({ file: 'live-capture/manifest.json', line: 3 }));
    expect([artifacts.drift.summary.missing, Boolean(artifacts.openaiUsage)]).toEqual([0, true]);
  });

  it('cannot lead the parser out of the capture directory', () => {
    expect(
      listProblems(createEditedRun((_, capture) => (capture.file = '../openai-capture/manifest.json')))[0],
    ).toMatch(/outside the capture directory/);
  });

  it('fails verification with a request that is not on the allowlist', () => {
    expect(listProblems(createEditedRun((_, capture) => (capture.request.path += ':export')))).toEqual([
      expect.stringMatching(/^allowlist: The request/),
    ]);
  });

  /** The hash is made to match. */
  function withPages(change, allowlist?: string) {
    return createEditedRun((manifest, capture, directory) => {
      const text = JSON.stringify(readJsonAtPath(directory, capture.file).map(change), null, 1);
      writeFileSync(join(directory, capture.file), text);
      capture.sha256 = computeSha256(text);
      if (allowlist) manifest.sources.find(({ id }) => id === capture.source).consent.allowlist_sha256 = allowlist;
    });
  }
  const UNLISTED = [expect.stringMatching(/^allowlist: This capture holds a field/)];
  const OLDER = computeSha256('an older allowlist');

  it.each([undefined, OLDER])('fails verification with an unlisted field (allowlist %s)', (allowlist) => {
    expect(listProblems(withPages((page) => ({ ...page, password: 'x' }), allowlist))).toEqual(UNLISTED);
  });

  it('verifies with a warning if it holds text that only its own, older allowlist kept', () => {
    const check = {
      assetType: 'compute.googleapis.com/HealthCheck',
      name: '//compute.googleapis.com/projects/larkspur-prod/global/healthChecks/it',
      resource: { data: { httpHealthCheck: { requestPath: '/up?key=1' } } },
    };
    const withQuery = (page) => ({ ...page, assets: [...page.assets, check] });
    expect(verify({ run: withPages(withQuery, OLDER) })).toMatchObject({
      ok: true,
      diagnostics: [{ severity: 'warning', message: expect.stringContaining('Capture again before you share') }, {}],
    });
    expect(listProblems(withPages(withQuery))).toEqual(UNLISTED);
  });

  it('fails verification with a file that it does not list', () => {
    expect(listProblems(createEditedRun((_, __, directory) => writeFiles(directory, { 'gcp/raw.json': {} })))).toEqual([
      expect.stringMatching(/^hashes: .* does not list/),
    ]);
  });
});

describe('--fail-on', () => {
  it.each([
    [['drift'], 3],
    [['missing', 'incomplete'], 3],
    [['incomplete'], 4],
    [[], 0],
  ])('%j on the sample workspace exits %i', async (failOn, code) =>
    expect((await createCompanyOptions({ failOn })).exitCode).toBe(code),
  );

  it('counts only new findings against a baseline', async () => {
    // No finding is new, so what remains is that the sample's credential was denied one listing.
    const { ruling } = await createCompanyOptions({ failOn: ['drift'], baseline: (await createCompanyOptions()).run });
    expect(ruling).toEqual({ code: 4, why: expect.stringContaining('1 declared resource not checked') });
  });

  it('exits 4 when nothing was compared', async () => {
    expect((await createCompanyOptions({ failOn: ['drift'], run: createTempDirectory() })).ruling).toEqual({
      code: 4,
      why: 'nothing was compared',
    });
  });
});

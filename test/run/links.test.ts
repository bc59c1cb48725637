import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from '../../src/api/parse.ts';
import { verify } from '../../src/api/verify.ts';
import { resolvePackagePath } from '../../src/model/package.ts';
import { readFailOn } from '../../src/pipeline/fail-on.ts';
import { openCaptures } from '../../src/run/captures.ts';
import { PageFile } from '../../src/run/page-file.ts';
import { CAPTURED_AT } from '../demo/company.ts';
import { createFakeClock } from '../support/capture.ts';
import { createTempDirectory, readJsonAtPath, readTree, writeFiles } from '../support/directories.ts';

const TOPIC = 'resource "google_pubsub_topic" "t" {\n project = "shop"\n name = "t"\n}\n';
const parseRun = (run: string) =>
  parse({ directory: createTempDirectory({ 'main.tf': TOPIC }), run, clock: createFakeClock(CAPTURED_AT) });

function createApiRun(): string {
  const run = createTempDirectory();
  cpSync(resolvePackagePath('captures/run'), run, { recursive: true });
  return run;
}

function createGcloudRun(): string {
  return createTempDirectory({
    'live-capture/manifest.json': { project: 'shop', captures: [{ file: 'pubsub.json', status: 'ok' }] },
    'live-capture/pubsub.json': [{ name: 'projects/shop/topics/elsewhere' }],
  });
}

/** Moves a part of a run out of it, and leaves a link in its place. */
function replaceWithLink(run: string, name: string): void {
  const outside = join(createTempDirectory(), 'outside');
  renameSync(join(run, name), outside);
  symlinkSync(outside, join(run, name));
}

describe.skipIf(process.platform === 'win32')('a received run', () => {
  it("has no file of gcloud's read through a link", async () => {
    const run = createGcloudRun();
    replaceWithLink(run, 'live-capture/pubsub.json');
    const { gaps } = await parseRun(run);
    expect(gaps).toContainEqual(
      expect.objectContaining({ reason: 'damaged', detail: expect.stringContaining('leads out of') }),
    );
    expect(JSON.stringify(readTree(run))).not.toContain('elsewhere');
  });

  it('has no capture read through a link, although its hash matches', () => {
    const run = createApiRun();
    const { file } = readJsonAtPath(run, 'live-capture/manifest.json').captures.find((capture) => capture.file);
    replaceWithLink(run, `live-capture/${file}`);
    expect(openCaptures(run).diagnostics).toMatchObject([
      { file: `live-capture/${file}`, message: expect.stringContaining('leads out of the capture directory') },
    ]);
  });

  it.each([
    'live-capture',
    'live-capture/manifest.json',
    'live-capture/gcp',
    'openai-capture',
    'run-inputs.json',
    '.phase-status.json',
    'drift-report.json',
  ])('is refused when %s is a link out of it', async (name) => {
    const run = createApiRun();
    await parseRun(run);
    replaceWithLink(run, name);
    const message = `${join(run, name)}: is a link that leads out of the run`;
    await expect(parseRun(run)).rejects.toThrow(message);
    expect(() => verify({ run })).toThrow(message);
    expect(() => readFailOn(['drift'], run)).toThrow(message);
  });

  it('has nothing swept up behind a link', async () => {
    const [run, outside] = [createGcloudRun(), createTempDirectory({ 'notes.1.tmp': 'mine' })];
    symlinkSync(outside, join(run, 'more'));
    await parseRun(run);
    expect(readdirSync(outside)).toEqual(['notes.1.tmp']);
  });

  it('has no file outside it truncated by its journal', async () => {
    const run = join(createTempDirectory({ 'own.txt': 'mine' }), 'run');
    cpSync(resolvePackagePath('captures/run'), run, { recursive: true });
    const { sources, captures } = readJsonAtPath(run, 'live-capture/manifest.json');
    const capture = { ...captures.find(({ provider, file }) => provider === 'gcp' && file), file: '../../own.txt' };
    const lines = [{ source: sources.find(({ provider }) => provider === 'gcp') }, { capture, bytes: 0 }];
    writeFiles(run, { 'live-capture/gcp/journal.jsonl': lines.map((line) => JSON.stringify(line)).join('\n') });
    await expect(parseRun(run)).rejects.toThrow(/own\.txt: lies outside the capture directory/);
    expect(readFileSync(join(run, '../own.txt'), 'utf8')).toBe('mine');
  });

  it('has no page written through a link', () => {
    const directory = createTempDirectory({ 'own.txt': 'mine' });
    symlinkSync(join(directory, 'own.txt'), join(directory, 'page.json'));
    new PageFile(join(directory, 'page.json')).append({});
    expect(readTree(directory)).toEqual({ 'own.txt': 'mine', 'page.json': '[\n{}\n]\n' });
  });

  it('reads an input outside the workspace only in the directory where it was given', async () => {
    const [run, directory] = [createGcloudRun(), createTempDirectory({ 'main.tf': TOPIC })];
    const state = join(createTempDirectory({ 'other.tfstate': { version: 4, resources: [] } }), 'other.tfstate');
    const listMessages = async (options = {}) =>
      (await parse({ directory, run, ...options })).diagnostics.filter(({ message }) =>
        message.includes('outside the workspace'),
      );
    expect(await listMessages({ state: [state] })).toEqual([]);
    expect(await listMessages()).toEqual([]);
    const received = createTempDirectory();
    cpSync(run, received, { recursive: true });
    for (const _ of [1, 2])
      expect(await listMessages({ run: received })).toMatchObject([{ severity: 'warning', file: state }]);
  });

  it('does not wait on a pipe', async () => {
    const run = createGcloudRun();
    rmSync(join(run, 'live-capture/pubsub.json'));
    execFileSync('mkfifo', [join(run, 'live-capture/pubsub.json')]);
    expect((await parseRun(run)).gaps.map(({ detail }) => detail).join()).toContain('is not an ordinary file');
  });

  it('is read when the run itself is reached through a link', async () => {
    const link = join(createTempDirectory(), 'latest');
    symlinkSync(createGcloudRun(), link);
    expect((await parseRun(link)).artifacts.drift?.resources.map(({ name }) => name)).toContain('elsewhere');
  });
});

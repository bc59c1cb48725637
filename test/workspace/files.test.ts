import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { isSecretFile } from '../../src/secrets/files.ts';
import { walkWorkspace } from '../../src/workspace/walk.ts';
import { createTempDirectory } from '../support/directories.ts';
import { OPENAI_PY, scanTestDirectory, scanTestFiles } from './scan.ts';

const fileSpy = vi.hoisted(() => ({ opened: [] as string[] }));
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  return {
    ...fs,
    readFileSync: (path, options) => fileSpy.opened.push(String(path)) && fs.readFileSync(path, options),
  };
});

const CALL = `${OPENAI_PY}client.responses.create(model="o3")\n`;
const listWalkedFiles = (root: string) =>
  walkWorkspace(root).files.map(({ path, gitIgnored }) => `${gitIgnored ? '!' : ''}${path}`);

describe('the walk', () => {
  it('marks what git ignores, the deepest rule deciding', () => {
    const root = createTempDirectory({
      '.gitignore': '\ufeff*.log\r\n/out/\r\n',
      '.git/info/exclude': 'mine.py',
      'a/.gitignore': '!keep.log',
      'a/keep.log': '',
      'a/b.log': '',
      'a/out/c.py': '',
      'mine.py': '',
      'out/.gitignore': '!d.py',
      'out/d.py': '',
    });
    expect(listWalkedFiles(root)).toEqual([
      '.gitignore',
      'a/.gitignore',
      '!a/b.log',
      'a/keep.log',
      'a/out/c.py',
      '!mine.py',
      '!out/.gitignore',
      '!out/d.py',
    ]);
  });

  it('enters an ignored directory that a deeper .gitignore re-includes', () => {
    const root = createTempDirectory({ '.gitignore': 'lib/', 'web/.gitignore': '!lib/', 'web/lib/a.ts': '' });
    expect(listWalkedFiles(root)).toContain('web/lib/a.ts');
  });

  it('enters neither runs, nor memory, nor installed packages', () => {
    const files = [
      '.migration/0101-0000/a.py',
      'old-run/.phase-status.json',
      'old-run/a.py',
      '.gt/a.py',
      'node_modules/a.js',
      'env/lib/site-packages/a.py',
      'a.py',
    ];
    expect(listWalkedFiles(createTempDirectory(Object.fromEntries(files.map((file) => [file, '']))))).toEqual(['a.py']);
  });

  it('follows no symlink to a directory, out of the workspace, or in a cycle', () => {
    const [root, outside] = [createTempDirectory({ 'a.py': '' }), createTempDirectory({ 'b.py': CALL, ignore: '*' })];
    symlinkSync(outside, join(root, 'out'));
    symlinkSync(join(outside, 'b.py'), join(root, 'b.py'));
    symlinkSync(join(root, 'loop.py'), join(root, 'loop.py'));
    symlinkSync(join(root, 'a.py'), join(root, 'inside.py'));
    mkdirSync(join(root, '.git/info'), { recursive: true });
    symlinkSync(join(outside, 'ignore'), join(root, '.git/info/exclude'));
    expect(listWalkedFiles(root)).toEqual(['a.py', 'inside.py']);
  });
});

describe('secrets', () => {
  const SECRET_FILES = [
    '.env',
    '.env.local',
    'credentials.json',
    'service-account.json',
    'ci-service-account.json',
    'a.pem',
    'a.key',
    'a.p12',
    'A.PFX',
    'secrets.yaml',
    'k8s/secrets.yml',
  ];

  it('are never opened or cited, even when the code or a link leads to them', async () => {
    const code = `import json\n${OPENAI_PY}client.responses.create(model=json.load(open("credentials.json"))["model"])`;
    const root = createTempDirectory({
      ...Object.fromEntries(SECRET_FILES.map((file) => [file, '{"model": "gpt-4o"}'])),
      'a.py': code,
    });
    symlinkSync(join(root, '.env'), join(root, '.env.example'));
    const { signals, profile, memory, models } = await scanTestDirectory(root);
    expect(fileSpy.opened.filter((path) => path.startsWith(root))).toEqual([join(root, 'a.py')]);
    expect(models).toEqual([]);
    expect(signals?.scan).toMatchObject({ source_files: 1, skipped: { secret: SECRET_FILES.length + 1 } });
    expect(JSON.stringify([signals, profile, memory])).not.toMatch(/\.env|credentials|account|\.pem|secrets\.y/);
  });

  it('do not include templates', () => {
    expect(['.env.example', 'a/web.env.example', '.env.sample', 'environment.py'].filter(isSecretFile)).toEqual([]);
  });

  it('reach no output from source, configuration or docs', async () => {
    const key = 'sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8tUv';
    const { signals, profile, memory, diagnostics } = await scanTestFiles({
      'a.py': `from openai import OpenAI\nfrom agents import Agent\nfrom temporalio.worker import Worker\nOpenAI(api_key="hunter2", base_url="https://u:hunter2@h.example.com").responses.create(model="${key}")\nAgent(instructions="Use hunter2.", handoff_description="Signs in with ${key} daily.")\nWorker(c, task_queue="${key}")`,
      'b.js': 'const s = new (require("@google-cloud/storage").Storage)({ key: "hunter2" });',
      '.env.example': 'OPENAI_API_KEY=hunter2\nDATABASE_URL=postgres://u:hunter2@h/d',
      Procfile: 'clock: PASSWORD=hunter2 python a.py',
      'README.md': `# A\n\nCall it with token=hunter2 at https://u:hunter2@h.example.com using ${key} today.`,
    });
    expect(JSON.stringify([signals, profile, memory, diagnostics])).not.toMatch(/hunter2|Ab3d/);
  });
});

describe('other files', () => {
  it('that are binary, minified or huge are skipped with a count', async () => {
    const call = 'import OpenAI from "openai"; new OpenAI().responses.create({ model: "o3" });';
    const { signals, profile, diagnostics } = await scanTestFiles({
      'a.py': Buffer.concat([Buffer.from(CALL), Buffer.alloc(9)]),
      'b.js': call.repeat(50),
      'c.min.js': call,
      'd.py': CALL.repeat(20_000),
    });
    expect(profile).toBeNull();
    expect(signals?.scan?.skipped).toEqual({ secret: 0, binary: 1, minified: 2, too_large: 1, unreadable: 0 });
    expect(signals).not.toHaveProperty('model_provider');
    expect(diagnostics.map(({ message }) => message)).toEqual(['Not searched, because over the size limit: d.py.']);
  });

  it('that a link leads to are too large when that file is', async () => {
    const root = createTempDirectory({ 'big.txt': CALL.repeat(20_000) });
    symlinkSync(join(root, 'big.txt'), join(root, 'a.py'));
    expect((await scanTestDirectory(root)).signals?.scan?.skipped).toMatchObject({ too_large: 1, unreadable: 0 });
  });

  it.each([
    ['broken syntax', `${CALL}def (:\n`],
    ['very deep nesting', `${CALL}x = ${'['.repeat(5000)}${']'.repeat(5000)}`],
    ['UTF-16 and old line ends', Buffer.from(`\ufeff# é 😀\r${CALL.replaceAll('\n', '\r')}`, 'utf16le')],
  ])('with %s still give their calls', async (_, content) => {
    expect((await scanTestFiles({ 'a.py': content })).models).toEqual(['o3']);
  });

  it('that would take minutes to parse are aborted, and reported', async () => {
    const { signals, diagnostics } = await scanTestFiles({
      'a.ts': `import OpenAI from "openai";\n${'/* \n'.repeat(50_000)}`,
    });
    expect(signals).not.toHaveProperty('model_provider');
    expect(diagnostics.map(({ message }) => message)).toEqual(['Not searched, because unreadable: a.ts.']);
  });

  it('that are too ambiguous to parse are aborted, and the next is parsed from its start', async () => {
    const call = "<?php use OpenAI; OpenAI::chat()->create(['model' => 'gpt-4o']);\n";
    const ambiguous = `${call}${'\n'.repeat(1000)}function f() { A${'^~'.repeat(30_000)}B; }`;
    const { models, diagnostics } = await scanTestFiles({ 'a.php': ambiguous, 'b.php': call });
    expect(diagnostics.map(({ message }) => message)).toEqual(['Not searched, because unreadable: a.php.']);
    expect(models).toEqual(['gpt-4o']);
  });

  it.each([
    [7000, []],
    [100_000, ['Not searched, because unreadable: a.go.']],
  ])('with %i unclosed brackets leave the parser usable', async (depth, warnings) => {
    const go = `package a\nimport "github.com/sashabaranov/go-openai"\n${'\n'.repeat(5000)}package ${'${['.repeat(depth)}b`;
    const { models, diagnostics } = await scanTestFiles({ 'a.go': go, 'b.py': CALL });
    expect(diagnostics.map(({ message }) => message)).toEqual(warnings);
    expect(models).toEqual(['o3']);
  });

  it.each([
    ['a.rb', `class A\n${'  include B\n'.repeat(8000)}end\n`],
    ['a.py', `${OPENAI_PY}${'client = client\n'.repeat(8000)}`],
    ['go.mod', `module ${'a'.repeat(300_000)}\n`],
    ['requirements.txt', `flask${'\n'.repeat(300_000)}`],
  ])('that repeat one thing thousands of times, as %s does, are read to the end', async (file, text) => {
    const { models, diagnostics } = await scanTestFiles({ [file]: `${text}# openai\n`, 'b.py': CALL });
    expect({ models, diagnostics }).toEqual({ models: ['o3'], diagnostics: [] });
  });

  it('load no grammar unless one of them is a seed', async () => {
    fileSpy.opened.length = 0;
    await scanTestFiles({ 'main.tf': '', 'a.py': 'print(1)', 'package.json': {} });
    expect(fileSpy.opened.filter((path) => path.endsWith('.wasm'))).toEqual([]);
    await scanTestFiles({ 'a.py': CALL, 'b.go': 'package b' });
    expect(fileSpy.opened.flatMap((path) => /tree-sitter-(\w+)\.wasm$/.exec(path)?.[1] ?? [])).toEqual(['python']);
  });
});

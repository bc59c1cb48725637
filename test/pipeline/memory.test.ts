import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkMemory, writeMemory } from '../../src/pipeline/memory.ts';
import { createTempDirectory, readJsonAtPath, readTree, writeFiles } from '../support/directories.ts';
import { scanTestDirectory } from '../workspace/scan.ts';

const SEMANTIC = '.gt/memory/semantic.json';
const buildAppFiles = (next: string) => ({ 'package.json': { name: 'shop', dependencies: { next } } });
const rescan = async (root: string) => writeMemory(root, await scanTestDirectory(root));

describe('a rescan', () => {
  it('writes the same bytes, and only the files that have evidence', async () => {
    const root = createTempDirectory(buildAppFiles('14'));
    await rescan(root);
    const first = readTree(root);
    expect(await rescan(root)).toEqual([]);
    expect(readTree(root)).toEqual(first);
    expect(Object.keys(first).sort()).toEqual([SEMANTIC, 'package.json']);
  });

  it('replaces previously scanned values and retains manual additions', async () => {
    const root = createTempDirectory({ ...buildAppFiles('14'), 'README.md': '## Constraints\n- Old\n' });
    await rescan(root);
    const memory = readJsonAtPath(root, SEMANTIC);
    memory.constraints.push('Mine');
    Object.assign(memory, { glossary: { a: 'b' }, project: { ...memory.project, name: 'Our shop' } });
    memory.tech_stack.database = 'Ledger DB';
    writeFiles(root, { [SEMANTIC]: memory, ...buildAppFiles('15'), 'README.md': '## Constraints\n- New\n' });

    for (const _ of [1, 2]) {
      expect(await rescan(root)).toMatchObject([
        { severity: 'notice', message: expect.stringContaining('project.name keeps your edit') },
      ]);
      expect(readJsonAtPath(root, SEMANTIC)).toMatchObject({
        project: { name: 'Our shop' },
        tech_stack: { framework: 'Next.js 15', database: 'Ledger DB' },
        constraints: ['New', 'Mine'],
        glossary: { a: 'b' },
      });
    }
    expect(JSON.stringify(readJsonAtPath(root, SEMANTIC).evidence.unresolved)).not.toContain('database');
  });

  it("refreshes the scanned fields of another tool's file, and retains the rest", async () => {
    const foreignMemory = { tech_stack: { framework: 'Next.js 12', auth: 'Own' }, non_goals: ['Mobile'] };
    const root = createTempDirectory({ ...buildAppFiles('14'), [SEMANTIC]: foreignMemory });
    await rescan(root);
    expect(readJsonAtPath(root, SEMANTIC)).toMatchObject({
      tech_stack: { framework: 'Next.js 14', auth: 'Own' },
      non_goals: ['Mobile'],
    });
  });

  it('drops a decision whose record is deleted, and retains a manual one', async () => {
    const root = createTempDirectory({ 'adr/1-a.md': '# A\n\nStatus: accepted\n' });
    await rescan(root);
    const episodic = readJsonAtPath(root, '.gt/memory/episodic.json');
    writeFiles(root, { '.gt/memory/episodic.json': { ...episodic, decisions: [...episodic.decisions, 'Mine'] } });
    rmSync(join(root, 'adr'), { recursive: true });
    await rescan(root);
    expect(readJsonAtPath(root, '.gt/memory/episodic.json').decisions).toEqual(['Mine']);
  });

  it('leaves a file that it cannot read as it is', async () => {
    const root = createTempDirectory({ ...buildAppFiles('14'), [SEMANTIC]: '{\n"constraints": ["Mine",]\n}' });
    expect(await rescan(root)).toMatchObject([{ severity: 'warning', file: SEMANTIC, line: 2 }]);
    expect(readTree(root)[SEMANTIC]).toContain('Mine');
  });

  it('does not write through a link', async () => {
    const [root, outside] = [createTempDirectory(buildAppFiles('14')), createTempDirectory()];
    symlinkSync(outside, join(root, '.gt'));
    expect(await rescan(root)).toMatchObject([{ severity: 'warning', file: '.gt' }]);
    expect(readdirSync(outside)).toEqual([]);
  });
});

describe('the memory checks', () => {
  const validMemory = {
    project: { name: 'a' },
    tech_stack: { runtime: 'Go', orm: 'Ent' },
    evidence: { files_analyzed: ['go.mod'] },
  };
  it.each([
    [validMemory, []],
    ['{', ['semantic_valid blocker']],
    [{ ...validMemory, project: { name: ' ' } }, ['project_identified blocker']],
    [{ ...validMemory, tech_stack: { runtime: 'Go', orm: null } }, ['tech_stack_detected blocker']],
    [{ ...validMemory, evidence: { files_analyzed: [] } }, ['evidence_recorded warning']],
  ])('%#: %j fails %j', (content, failed) => {
    expect(
      checkMemory(createTempDirectory({ [SEMANTIC]: content })).map(
        ({ checkName, severity }) => `${checkName} ${severity}`,
      ),
    ).toEqual(failed);
  });
});

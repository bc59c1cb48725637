import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createTempDirectory } from '../support/directories.ts';
import { readTerraformDirectory, toComparableJson } from './support/read.ts';
import { buildTopicBlock, evaluateNameExpression, readTerraformFiles } from './support/workspace.ts';

const buildLocalsChain = (count: number, first: string, buildNextValue: (previous: string) => string) =>
  `locals {\n v0 = ${first}\n${Array.from({ length: count }, (_, index) => ` v${index + 1} = ${buildNextValue(`local.v${index}`)}\n`).join('')}}\n`;

describe('past a limit, one value is unknown and the rest is read', () => {
  it.each([
    ['a huge count', buildTopicBlock('t', '"t"', 'count = 1e9'), '100,000 instances of a block'],
    [
      'nested ranges',
      buildTopicBlock('t', 'length([for a in range(1024) : [for b in range(1024) : [for c in range(1024) : c]]])'),
      '5,000,000 steps',
    ],
    [
      'a limit inside try',
      buildTopicBlock('t', 'try(length(setproduct(range(999), range(999), range(999))), 0)'),
      '5,000,000 steps',
    ],
    [
      'a string that doubles',
      buildLocalsChain(40, '"ab"', (last) => `"\${${last}}\${${last}}"`) + buildTopicBlock('t', 'md5(local.v40)'),
      'characters in a string',
    ],
    [
      'a list that doubles',
      buildLocalsChain(40, '[1]', (last) => `[${last}, ${last}]`) + buildTopicBlock('t', 'md5(jsonencode(local.v40))'),
      'elements in a value',
    ],
    [
      'a number that squares',
      buildLocalsChain(40, '10', (last) => `${last} * ${last}`) + buildTopicBlock('t', 'local.v40'),
      'digits in a number',
    ],
    [
      'a long chain of locals',
      buildLocalsChain(5000, '"a"', (last) => last) + buildTopicBlock('t', 'local.v5000'),
      'levels of expressions and references',
    ],
    ['a wide format', buildTopicBlock('t', 'format("%999999999s", "a")'), 'characters in a string'],
    [
      'a long pattern',
      buildTopicBlock('t', `regex("${'a?'.repeat(3000)}", "a")`),
      'characters in a regular expression',
    ],
    [
      'a template that calls itself',
      `locals {\n t = "$\${templatestring(t, { t = t })}"\n}\n${buildTopicBlock('t', 'templatestring(local.t, { t = local.t })')}`,
      'levels of expressions',
    ],
    [
      'YAML aliases that multiply',
      buildTopicBlock(
        't',
        `length(yamldecode("a0: &a0 [1]\\n${Array.from({ length: 30 }, (_, index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]\\n`).join('')}"))`,
      ),
      'elements in a value',
    ],
    [
      'a cycle of locals',
      `locals {\n a = local.b\n b = local.a\n}\n${buildTopicBlock('t', 'local.a')}`,
      'depends on itself',
    ],
  ])('%s', async (_, source, limit) => {
    const { byAddress, warnings } = await readTerraformFiles(source + buildTopicBlock('other'));
    const { instances, code } = byAddress['google_pubsub_topic.t'];
    expect(instances === 'unknown' || code.name === '<*>').toBe(true);
    expect(warnings[0]).toMatch(/^main\.tf:\d+: \w+ is left unknown: /);
    expect(warnings[0]).toContain(limit);
    expect(byAddress['google_pubsub_topic.other'].code.name).toBe('other');
  });

  it('stays inside the limits when thousands of instances each index one splat', async () => {
    const dependentBlock = buildTopicBlock('b', 'element(google_pubsub_topic.a.*.name, count.index)', 'count = 5000');
    const { namesByAddress, warnings } = await readTerraformFiles(
      buildTopicBlock('a', '"a-${count.index}"', 'count = 5000') + dependentBlock,
    );
    expect([namesByAddress['google_pubsub_topic.b[4999]'], warnings]).toEqual(['a-4999', []]);
  });

  it('matches a pattern that would make a backtracking engine hang', async () => {
    expect(await evaluateNameExpression(`can(regex("^(a+)+$", "${'a'.repeat(5000)}!")) ? "yes" : "no"`)).toBe('no');
  });

  it('names a cycle of modules, and still reads each of them once', async () => {
    const buildModuleCall = (name: string) => `module "${name}" {\n source = "../${name}"\n}\n`;
    const { addresses, blockers } = await readTerraformFiles({
      'a/main.tf': buildModuleCall('b') + buildTopicBlock('a'),
      'b/main.tf': buildModuleCall('a') + buildTopicBlock('b'),
    });
    expect(addresses).toEqual(['google_pubsub_topic.a', 'module.b.google_pubsub_topic.b']);
    expect(blockers).toMatchObject([{ reason: 'module_cycle', at: { file: 'b/main.tf', line: 1 } }]);
  });

  it('stops modules that each call the next twice', async () => {
    const buildModuleCalls = (to: string) =>
      ['a', 'b'].map((name) => `module "${name}" {\n source = "${to}"\n}\n`).join('');
    const levels = Array.from({ length: 30 }, (_, index) => [
      `modules/${index}/main.tf`,
      buildModuleCalls(`../${index + 1}`),
    ]);
    const { warnings } = await readTerraformFiles({
      'main.tf': buildModuleCalls('./modules/0'),
      ...Object.fromEntries(levels),
      'modules/30/main.tf': '',
    });
    expect(warnings[0]).toContain('over the limit of 20,000 module calls');
  });

  it('refuses a state that no string could hold, without reading it', async () => {
    const directory = createTempDirectory({ 'terraform.tfstate': '{}' });
    truncateSync(join(directory, 'terraform.tfstate'), 600 * 1024 * 1024);
    expect(toComparableJson(await readTerraformDirectory(directory)).blockers).toMatchObject([
      { message: 'This file is 600 MB, over the limit of 500 MB.' },
    ]);
  });
});

describe('outside the workspace', () => {
  it('reads no file, module or link, and does not pretend that they are absent', async () => {
    const expressions = [
      'file("../outside.txt")',
      'file("link.txt")',
      'try(file("../absent"), "x")',
      'fileexists("../outside.txt")',
      'join("", fileset("..", "*"))',
      'templatefile("../outside.txt", {})',
    ];
    const parentDirectory = createTempDirectory({
      'outside.txt': 'planted-secret',
      'module/main.tf': buildTopicBlock('outside', '"planted-secret"'),
      'work/main.tf': `${expressions.map((text, index) => buildTopicBlock(`t${index}`, text)).join('')}module "m" {\n source = "../module"\n}\n`,
    });
    symlinkSync('../outside.txt', join(parentDirectory, 'work/link.txt'));
    symlinkSync('../module/main.tf', join(parentDirectory, 'work/linked.tf'));
    const analysis = toComparableJson(await readTerraformDirectory(join(parentDirectory, 'work')));
    expect(analysis.resources.map(({ code }) => code.name)).toEqual(expressions.map(() => '<*>'));
    expect(analysis.blockers.map(({ message }) => message)).toContain('The module m lies outside the workspace.');
    expect(JSON.stringify(analysis)).not.toContain('planted-secret');
  });
});

import { parse } from '@cdktn/hcl2json';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseJsonSyntax } from '../../src/terraform/hcl/json.ts';
import { parseExpressionText, parseNativeSyntax } from '../../src/terraform/hcl/native.ts';
import { getHclLocation, HclSourceFile } from '../../src/terraform/hcl/syntax.ts';
import { createExpressionArbitrary } from './support/generate.ts';
import { buildTopicBlock, readTerraformFiles } from './support/workspace.ts';

const parseSource = (text: string) => parseNativeSyntax(new HclSourceFile('main.tf', text));
const listLabels = (text: string) => parseSource(text).blocks.map((block) => block.labels.at(-1));
const serializeSyntaxTree = (value: unknown) =>
  JSON.stringify(value, (key, each) => (['start', 'end', 'source'].includes(key) ? undefined : each));
const PROPERTY_OPTIONS = { seed: 3, numRuns: 300 };

describe('the syntax', () => {
  it('gives each block, argument and expression its range', () => {
    const text = '# note\nresource a "b" {\n  size = 1 + max(2, 3) # more\n\n  inner { on = true }\n}\n';
    const [block] = parseSource(text).blocks;
    const size = block.attributes.get('size')!;
    const getSourceText = ({ start, end }) => text.slice(start, end);
    expect([block.labels, getHclLocation(block).line, getHclLocation(size).line]).toEqual([['a', 'b'], 2, 3]);
    expect([getSourceText(size.value), getSourceText(block.blocks[0]), getSourceText(block).at(-1)]).toEqual([
      '1 + max(2, 3)',
      'inner { on = true }',
      '}',
    ]);
  });

  it.each([
    ['a missing brace', 'resource "t" "bad" {\n  a = 1\n', 4],
    ['an extra brace', 'resource "t" "bad" {\n  a = 1 }\n}\n', 6],
    ['an open string', 'resource "t" "bad" {\n  a = "x\n}\n', 5],
    ['an open bracket', 'resource "t" "bad" {\n  a = [1,\n}\n', 6],
    ['an open heredoc', 'resource "t" "bad" {\n  a = <<END\n}\n', 5],
    ['an open comment', 'resource "t" "bad" {\n  /* a\n}\n', 5],
    ['a repeated argument', 'resource "t" "bad" {\n  a = 1\n  a = 2\n}\n', 6],
    ['a bad escape', 'resource "t" "bad" {\n  a = "\\d"\n}\n', 5],
    ['an if without endif', 'resource "t" "bad" {\n  a = "%{ if x }y"\n}\n', 5],
    ['a merge conflict', 'resource "t" "bad" {\n<<<<<<< HEAD\n  a = 1\n=======\n}\n', 5],
  ])('keeps the blocks around %s, and names its line', (_, broken, line) => {
    const { blocks, problems } = parseSource(`resource "t" "first" {\n}\n\n${broken}\nresource "t" "last" {\n}\n`);
    expect(blocks.map((block) => block.labels[1]).filter((label) => label !== 'bad')).toEqual(['first', 'last']);
    expect(problems.map((problem) => problem.line)).toEqual([line]);
  });

  it('does not take the text of a heredoc in a broken block for a block', () => {
    expect(
      listLabels('locals {\n  a = = 1\n  b = <<END\nresource "t" "quoted" {\n}\nEND\n}\nresource "t" "real" {}\n'),
    ).toEqual(['real']);
  });

  it('refuses deep nesting and endless errors by their limits', () => {
    for (const opener of ['[', '(', '{a=', '"${', '!', 'a ? b : ', 'f(', 'a[']) {
      expect(parseSource(`a = ${opener.repeat(100_000)}`).problems[0].message).toBe(
        'nesting is over the limit of 200 levels',
      );
    }
    expect(parseSource('b {\n'.repeat(100_000)).problems[0].message).toMatch(/limit of 200/);
    expect(parseJsonSyntax(new HclSourceFile('a.tf.json', '['.repeat(100_000), 'json')).problems[0].message).toMatch(
      /limit of 200/,
    );
    expect(parseSource('locals {\n a = <<X\n'.repeat(5000)).problems.at(-1)!.message).toBe(
      'the file is over the limit of 100 errors',
    );
  });
});

describe('properties', () => {
  it('reads an expression the same with comments and line ends between its parts', async () => {
    await fc.assert(
      fc.property(
        createExpressionArbitrary(),
        fc.constantFrom(' /* c */ ', '\n', ' # c\n', '\r\n\t'),
        (text, separator) => {
          fc.pre(!text.includes('{'));
          expect(serializeSyntaxTree(parseExpressionText(text.replaceAll(', ', `${separator},${separator}`)))).toBe(
            serializeSyntaxTree(parseExpressionText(text)),
          );
        },
      ),
      PROPERTY_OPTIONS,
    );
  });

  it('reads any string back from its quoted form', async () => {
    await fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'ab$%{}"\\\n\t#~é😀') }), (text) => {
        fc.pre(!/\$\$\{|%%\{/.test(text));
        const quoted = JSON.stringify(text).replace(/[$%](?=\{)/g, '$&$&');
        expect(parseExpressionText(quoted)).toMatchObject({ kind: 'literal', value: text });
      }),
      PROPERTY_OPTIONS,
    );
  });

  it('loses no other block, and quotes nothing, wherever one block is damaged', async () => {
    const noise = fc.string({ unit: fc.constantFrom(...'"{}[]()$%=,.\\\n<?:x'), maxLength: 4 });
    await fc.assert(
      fc.property(createExpressionArbitrary(), fc.nat(), fc.nat(5), noise, (text, index, deleteCount, insertedText) => {
        const body = `  a = ${text}\n  b = "planted-secret"\n}`;
        const from = index % body.length;
        const file = `resource "t" "first" {}\nresource "t" "hurt" {\n${body.slice(0, from)}${insertedText}${body.slice(from + deleteCount)}\nresource "t" "last" {}\n`;
        const { blocks, problems } = parseSource(file);
        expect([blocks[0].labels[1], blocks.at(-1)!.labels[1]]).toEqual(['first', 'last']);
        expect(problems.map(({ message }) => message).join()).not.toContain('planted');
      }),
      PROPERTY_OPTIONS,
    );
  });

  it("accepts the generated expressions that HashiCorp's parser accepts", async () => {
    const texts = await fc.sample(createExpressionArbitrary(), { seed: 5, numRuns: 200 });
    const file = `locals {\n${texts.map((text, index) => `  v${index} = ${text}\n`).join('')}}\n`;
    const referenceResult = await parse('main.tf', file);
    expect([...parseSource(file).blocks[0].attributes.keys()].sort()).toEqual(
      Object.keys(referenceResult.locals[0]).sort(),
    );
  });
});

describe('files', () => {
  const source = `locals {\n  name = <<-END\n    café\n  END\n}\n\n${buildTopicBlock('t', 'trimspace(local.name)')}`;
  const encodeUtf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');

  it.each([
    ['a byte order mark', `\ufeff${source}`],
    ['CRLF', source.replaceAll('\n', '\r\n')],
    ['UTF-16', encodeUtf16(source.replaceAll('\n', '\r\n'))],
    ['big-endian UTF-16', encodeUtf16(source).swap16()],
    ['Windows-1252', Buffer.from(source, 'latin1')],
    ['no last line end', source.trimEnd()],
  ])('reads a file with %s like a clean one', async (_, content) => {
    const { resources, warnings } = await readTerraformFiles({ 'main.tf': content });
    expect([resources[0].code.name, resources[0].declaredAt.line, warnings]).toEqual(['café', 7, []]);
  });

  it('reads .tofu in place of .tf, and skips the files that editors leave', async () => {
    const files = {
      'a.tf': buildTopicBlock('hidden'),
      'a.tofu': buildTopicBlock('shown'),
      '.b.tf': buildTopicBlock('dot'),
      '#c.tf': buildTopicBlock('hash'),
      'd.tf~': buildTopicBlock('tilde'),
    };
    expect((await readTerraformFiles(files)).addresses).toEqual(['google_pubsub_topic.shown']);
  });

  it('loses one block to a broken template in JSON syntax, and one file to broken JSON', async () => {
    const resource = { google_pubsub_topic: { bad: { name: '${1 +}' }, good: { name: 'good' } } };
    const { addresses, warnings } = await readTerraformFiles({
      'a.tf.json': { resource },
      'b.tf.json': '{\n"resource": {,}}',
    });
    expect(addresses).toEqual(['google_pubsub_topic.good']);
    expect(warnings).toEqual([
      expect.stringMatching(/^a.tf.json:5: Syntax error/),
      expect.stringMatching(/^b.tf.json:2: .*not valid JSON/),
    ]);
  });
});

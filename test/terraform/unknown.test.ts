import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Unknown } from '../../src/model/partial.ts';
import { toPartialValue } from '../../src/terraform/eval/json.ts';
import { EvaluationFailure } from '../../src/terraform/eval/limits.ts';
import { createTempDirectory, readTree } from '../support/directories.ts';
import { createConsoleEvaluator } from './support/console.ts';
import { EXPRESSIONS_DIRECTORY } from './support/expression-cases.ts';
import { createExpressionArbitrary } from './support/generate.ts';
import { toComparableJson } from './support/read.ts';
import { buildTopicBlock, evaluateNameExpression, readTerraformFiles } from './support/workspace.ts';

describe('an unknown value', () => {
  it.each([
    ['"app-${var.open}-db"', '<app-*-db>'],
    ['upper(replace("a_${var.open}${var.open}_b", "_", "-"))', '<A-*-B>'],
    ['format("%s-%03d-%s", "a", var.open, "z")', '<a-*-z>'],
    ['join("-", ["a", var.open, "z"])', '<a-*-z>'],
    ['substr("app-${var.open}", 0, 2)', '<*>'],
    ['var.open ? "a" : "b"', '<*>'],
    ['var.open ? "a" : "a"', 'a'],
    ['var.open && false ? "a" : "b"', 'b'],
    ['"x-${var.open}" == "y" ? "a" : "b"', 'b'],
    ['merge({ a = var.open }, { b = "known" }).b', 'known'],
    ['merge({ b = "known" }, var.open).b', '<*>'],
    ['length([var.open, var.open])', 2],
    ['length(toset([var.open, "a"]))', '<*>'],
    ['try(var.open.name, "fallback")', '<*>'],
    ['try({ a = var.open.x, b = "first" }, { b = "second" }).b', '<*>'],
    ['try({ a = var.open, b = "first" }, { b = "second" }).b', 'first'],
    ['try(a_newer_function("x"), "fallback")', '<*>'],
    ['try(timestamp(), "fallback")', '<*>'],
    ['can(var.open.x) ? "a" : "b"', '<*>'],
    ['try(true ? "a" : var.open, "fallback")', '<*>'],
    ['try(true ? "a" : null.x, "fallback")', 'a'],
    ['coalesce(var.open, "fallback")', '<*>'],
    ['coalesce("first", var.open)', 'first'],
  ])('makes %s %j', async (expression, name) => {
    expect(await evaluateNameExpression(expression)).toBe(name);
  });

  it('is distinct from null and from an error', async () => {
    const { namesByAddress, warnings, notices } = await readTerraformFiles(
      `variable "open" {}\n${buildTopicBlock('a', 'var.open')}${buildTopicBlock('b', 'null')}${buildTopicBlock('c', '[][0]')}`,
    );
    expect(Object.values(namesByAddress)).toEqual(['<*>', null, '<*>']);
    expect(warnings).toEqual(['main.tf:11: name is left unknown: the index is out of range.']);
    expect(notices).toEqual([expect.stringContaining('no value is given for open')]);
  });

  it('does not let try catch the failure of a local', async () => {
    expect(await evaluateNameExpression('try(local.bad, "fallback")', 'locals {\n bad = null.x\n}')).toBe('<*>');
  });

  it('stands for any number of instances when it is a count', async () => {
    const { byAddress } = await readTerraformFiles({
      'main.tf': `variable "n" {}\n${buildTopicBlock('t', '"t-${count.index}"', 'count = var.n')}${buildTopicBlock('u', '"${google_pubsub_topic.t[0].name}-u"')}module "m" {\n source = "./m"\n for_each = var.n\n}`,
      'm/main.tf': buildTopicBlock('inner'),
    });
    expect(Object.values(byAddress).map(({ address, instances, code }) => [address, instances, code.name])).toEqual([
      ['google_pubsub_topic.t', 'unknown', '<t-*>'],
      ['google_pubsub_topic.u', 'one', '<t-*-u>'],
      ['module.m.google_pubsub_topic.inner', 'unknown', 'inner'],
    ]);
  });
});

/** Whether all that is known in `partial` is so in `complete`. As in a comparison, `1` and `"1"` are one value. */
function isConsistent(partial, complete): boolean {
  if (partial instanceof Unknown)
    return (
      partial.fragments.length === 0 ||
      complete instanceof Unknown ||
      (typeof complete === 'string' && partial.couldEqual(complete))
    );
  if (complete instanceof Unknown) return true;
  if (typeof partial !== 'object' || partial === null || typeof complete !== 'object' || complete === null)
    return partial === null || complete === null ? partial === complete : String(partial) === String(complete);
  return (
    String(Object.keys(partial)) === String(Object.keys(complete)) &&
    Object.keys(partial).every((key) => isConsistent(partial[key], complete[key]))
  );
}

describe('properties', () => {
  const declared = readTree(EXPRESSIONS_DIRECTORY)['main.tf'];
  const inputs = {
    text: ['string', '"a-b"'],
    count: ['number', '2'],
    flag: ['bool', 'true'],
    items: ['list(string)', '["a", "1"]'],
    pairs: ['map(string)', '{ a = "b" }'],
  };
  const createEvaluatorWithInputs = (buildSetting: (value: string) => string) => {
    const blocks = Object.entries(inputs).map(
      ([name, [type, value]]) => `variable "${name}" {\n type = ${type}\n ${buildSetting(value)}\n}\n`,
    );
    return createConsoleEvaluator(createTempDirectory({ 'main.tf': declared + blocks.join('') }));
  };
  const names = Object.keys(inputs).map((name) => `var.${name}`);
  const propertyOptions = {
    seed: 11,
    numRuns: Number(process.env.PROPERTY_RUNS ?? 1500),
    unbiased: true,
    endOnFailure: true,
  };

  it('never says of an expression with unknown inputs what its real value contradicts', async () => {
    const [evaluateUnknown, evaluateKnown] = [
      createEvaluatorWithInputs(() => ''),
      createEvaluatorWithInputs((value) => `default = ${value}`),
    ];
    await fc.assert(
      fc.property(createExpressionArbitrary([...names, '"x-${var.text}"'], 2), (text) => {
        const [partial, complete] = [evaluateUnknown(text), evaluateKnown(text)];
        if (complete instanceof EvaluationFailure) return;
        expect(partial).not.toBeInstanceOf(EvaluationFailure);
        expect(
          isConsistent(toPartialValue(partial), toPartialValue(complete)),
          JSON.stringify(toComparableJson([toPartialValue(partial), toPartialValue(complete)])),
        ).toBe(true);
      }),
      propertyOptions,
    );
  });

  it('discloses no content of a sensitive variable in a value or in a message', async () => {
    const evaluateSensitive = createEvaluatorWithInputs(
      (value) => `sensitive = true\n default = ${value.replace(/"[ab1-]+"/g, '"zqzq"').replace('2', '7919')}`,
    );
    await fc.assert(
      fc.property(
        createExpressionArbitrary([...names, ...names.map((name) => `nonsensitive(${name})`)]),
        fc.boolean(),
        (text, isUnmarked) => {
          const value = evaluateSensitive(isUnmarked ? `nonsensitive(${text})` : text);
          expect(
            JSON.stringify(
              value instanceof EvaluationFailure ? value.message : toComparableJson([toPartialValue(value)]),
            ),
          ).not.toMatch(/zq|ZQZQ|enF6|7919/);
        },
      ),
      propertyOptions,
    );
  });
});

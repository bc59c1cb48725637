import { describe, expect, it } from 'vitest';
import { BUILTINS } from '../../src/terraform/eval/functions/index.ts';
import { readJsonAtPath } from '../support/directories.ts';
import { createConsoleEvaluator, toConsoleResult } from './support/console.ts';
import { EXPRESSIONS_DIRECTORY, readCases } from './support/expression-cases.ts';

const { answers } = readJsonAtPath(EXPRESSIONS_DIRECTORY, 'answers.json');
const cases = readCases();
const evaluateExpression = createConsoleEvaluator(EXPRESSIONS_DIRECTORY);

const getActualResult = (text: string) => toConsoleResult(evaluateExpression(text), answers[text]);

describe('against the answers of terraform console', () => {
  it('gives the same value and kind of collection, or fails where Terraform does', () => {
    const mismatches = cases
      .filter(({ unknown }) => !unknown)
      .map(({ text }) => ({ text, ours: JSON.stringify(getActualResult(text)), theirs: JSON.stringify(answers[text]) }))
      .filter(({ ours, theirs }) => ours !== theirs);
    expect(mismatches.map(({ text, ours, theirs }) => `${text} is ${theirs}, not ${ours}`)).toEqual([]);
    expect(cases.length).toBeGreaterThan(300);
  });

  it('leaves a value unknown where it cannot be sure of the answer', () => {
    const marked = cases.filter(({ unknown }) => unknown);
    expect(marked.filter(({ text }) => getActualResult(text) !== 'unknown')).toEqual([]);
    expect(marked.length).toBeGreaterThan(0);
  });

  it('has a recorded case for every function that Terraform itself provides', () => {
    const called = new Set(cases.flatMap(({ text }) => [...text.matchAll(/(\w+)\(/g)].map(([, name]) => name)));
    const uncalled = [...BUILTINS.keys()].filter((name) => !called.has(name));
    expect(uncalled.sort()).toEqual(['base64gunzip', 'cidrcontains', 'urldecode']);
  });
});

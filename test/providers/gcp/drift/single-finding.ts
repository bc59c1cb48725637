import { expect } from 'vitest';
import { computeScenarioFindings } from './scenario.ts';

export const sourceLocation = { file: 'main.tf', line: 9 };

export function computeSingleFinding(scenario) {
  const [finding, ...others] = computeScenarioFindings(scenario);
  expect(others).toEqual([]);
  return finding;
}

export const listChangedFields = (finding) => finding.differences.map(({ field }) => field);

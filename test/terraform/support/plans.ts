import { fileURLToPath } from 'node:url';
import { applyProjection } from '../../../src/allowlist/projection.ts';
import { loadTerraformAllowlist } from '../../../src/allowlist/terraform.ts';
import type { DeclaredResource } from '../../../src/model/declared.ts';
import { containsUnknown, isPartialObject, Unknown } from '../../../src/model/partial.ts';

export const CONFIGURATIONS_DIRECTORY = fileURLToPath(new URL('../fixtures/configurations', import.meta.url));

const KNOWN_AFTER_APPLY = '(known after apply)';
const SENSITIVE = '(sensitive)';

const isEmpty = (value) =>
  value === null ||
  value === undefined ||
  value === '' ||
  (typeof value === 'object' && Object.keys(value).length === 0);

function applyMarkers(value, unknown, sensitive) {
  if (unknown === true) return KNOWN_AFTER_APPLY;
  if (sensitive === true && !isEmpty(value)) return SENSITIVE;
  if (typeof value !== 'object' || value === null) return value;
  const markMember = (key) => applyMarkers(value[key], unknown?.[key], sensitive?.[key]);
  if (Array.isArray(value)) return value.map((_, index) => markMember(index));
  const keys = [...new Set([...Object.keys(value), ...Object.keys(unknown ?? {})])].sort();
  return Object.fromEntries(keys.map((key) => [key, markMember(key)]).filter(([, each]) => !isEmpty(each)));
}

/** The Google resources that `terraform show -json` of a plan would leave, by address. */
export function getPlannedValues(plan): Record<string, object> {
  const changes = (plan.resource_changes ?? []).filter(
    ({ mode, type, change }) => mode === 'managed' && type.startsWith('google_') && change.after,
  );
  return Object.fromEntries(
    changes.map(({ address, change }) => [
      address,
      applyMarkers(change.after, change.after_unknown, change.after_sensitive),
    ]),
  );
}

export interface PlanComparison {
  matchCount: number;
  /** Unknown to us, and known to the plan. */
  unknown: string[];
  /** Known to us alone, such as an id that follows from a name. */
  inferredCount: number;
  mismatches: string[];
}

const createComparison = (): PlanComparison => ({ matchCount: 0, unknown: [], inferredCount: 0, mismatches: [] });

/** The provider's own changes to what is written: it lowers or raises case, and shortens or completes a link. */
function isSameScalar(actual, expected, path: string): boolean {
  const [a, b] = [String(actual), String(expected ?? '')];
  if (a === b || (isEmpty(expected) && (actual === false || a === '0'))) return true;
  if (/\.(?:location|members?(?:\.\d+)?|protocol)$/.test(path)) return a.toLowerCase() === b.toLowerCase();
  return /\.(?:network|subnetwork|region|router)$/.test(path) && a.split('/').at(-1) === b.split('/').at(-1);
}

function compareValues(actual, expected, path: string, comparison: PlanComparison): void {
  if (actual === null) return;
  if (expected === KNOWN_AFTER_APPLY) comparison.inferredCount += containsUnknown(actual) ? 0 : 1;
  else if (actual instanceof Unknown) {
    if (typeof expected === 'string' && expected !== SENSITIVE && !actual.couldEqual(expected))
      comparison.mismatches.push(`${path}: ${expected} does not fit ${actual}`);
    else if (expected !== SENSITIVE && !isEmpty(expected) && !JSON.stringify(expected).includes(KNOWN_AFTER_APPLY))
      comparison.unknown.push(path);
  } else if (expected === SENSITIVE) {
    if (!containsUnknown(actual) && typeof actual !== 'object') comparison.mismatches.push(`${path}: is sensitive`);
  } else if (Array.isArray(actual)) compareItems(actual, expected ?? [], path, comparison);
  else if (isPartialObject(actual)) {
    for (const [key, value] of Object.entries(actual))
      compareValues(value, expected?.[key], `${path}.${key}`, comparison);
    const missingKeys = /labels$/.test(path) ? Object.keys(expected ?? {}).filter((key) => !(key in actual)) : [];
    if (missingKeys.length > 0) comparison.mismatches.push(`${path}: lacks ${missingKeys}`);
  } else if (isSameScalar(actual, expected, path)) comparison.matchCount += 1;
  else comparison.mismatches.push(`${path}: ${JSON.stringify(expected)}, not ${JSON.stringify(actual)}`);
}

/** Many lists are sets, which a plan orders its own way and rids of repeats. */
function compareItems(actual, expected, path: string, comparison: PlanComparison): void {
  const unmatched = new Set(expected.keys());
  for (const [index, item] of actual.entries()) {
    const candidates = expected.map((other, expectedIndex) => {
      const candidateComparison = createComparison();
      compareValues(item, other, `${path}.${index}`, candidateComparison);
      return {
        expectedIndex,
        comparison: candidateComparison,
        cost:
          candidateComparison.mismatches.length * 1000 +
          (unmatched.has(expectedIndex) ? 0 : 500) -
          candidateComparison.matchCount,
      };
    });
    const [best] = candidates.sort((a, b) => a.cost - b.cost);
    if (!best) {
      if (!isEmpty(item)) comparison.mismatches.push(`${path}: is empty`);
      continue;
    }
    unmatched.delete(best.expectedIndex);
    comparison.matchCount += best.comparison.matchCount;
    comparison.inferredCount += best.comparison.inferredCount;
    comparison.unknown.push(...best.comparison.unknown);
    comparison.mismatches.push(...best.comparison.mismatches);
  }
  if (unmatched.size > 0) comparison.mismatches.push(`${path}: has ${expected.length} items, not ${actual.length}`);
}

const allowlist = loadTerraformAllowlist();

/**
 * Projects a planned resource as the source is, so that a field retained only as its names or its presence compares.
 */
function projectPlannedValues(values: object, type: string) {
  const valuesWithUnknowns = JSON.parse(JSON.stringify(values), (_key, each) =>
    each === KNOWN_AFTER_APPLY || each === SENSITIVE ? new Unknown([each]) : each,
  );
  const retained = applyProjection(valuesWithUnknowns, allowlist.getProjection(type));
  return JSON.parse(
    JSON.stringify(retained, (_key, each) =>
      each instanceof Unknown ? (each.fragments[0] ?? KNOWN_AFTER_APPLY) : each,
    ),
  );
}

/** Compares every value that the source sets, and the project that its provider supplies, with a plan's. */
export function compareWithPlan(resources: DeclaredResource[], planned: Record<string, object>): PlanComparison {
  const comparison = createComparison();
  for (const { address, type, code, providerDefaults } of resources) {
    if (!planned[address] || !code) continue;
    const expected = projectPlannedValues(planned[address], type);
    const inherited =
      expected.project && !address.includes('_iam_')
        ? { project: code.project ?? providerDefaults.project ?? null }
        : {};
    compareValues({ ...code, ...inherited }, expected, address, comparison);
    const defaults = providerDefaults.default_labels;
    if (isPartialObject(defaults) && expected.terraform_labels && !(code.labels instanceof Unknown)) {
      const labels = { 'goog-terraform-provisioned': 'true', ...defaults, ...(code.labels as object) };
      compareValues(labels, expected.terraform_labels, `${address}.terraform_labels`, comparison);
    }
  }
  return comparison;
}

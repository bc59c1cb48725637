import { getPathSegments } from '../allowlist/field-path.ts';
import type { IgnoredChange } from '../model/declared.ts';
import type { Difference, UncheckedField } from '../model/drift-report.ts';
import type { Json } from '../model/json.ts';
import type { MessageText } from '../model/message.ts';
import { containsUnknown, type PartialValue } from '../model/partial.ts';
import { isObject } from '../model/values.ts';
import type { Cause } from '../model/verdict.ts';
import { MASK } from '../secrets/patterns.ts';
import type { ExpectedResource, LiveResource, UnverifiedReason } from './drift-input.ts';
import { type ComparedField, getReaderPaths, getUnsetValue, readFieldValue } from './field.ts';
import { DRIFT_MESSAGES } from './messages.ts';
import { isSameValue, isUnset } from './normalizers.ts';
import type { FieldStatus } from './unchecked.ts';
import { listUncheckedFields, readsAttribute } from './unchecked.ts';

export interface FieldComparison {
  differences: Difference[];
  compared: string[];
  /** Compared fields that have masked parts. */
  masked: string[];
  /** Differences that are no drift, each with the reason code and a note. */
  accepted: { reason: 'ignore_changes' | 'expected_growth'; note: MessageText }[];
  /** Why agreement proves too little: a live value could not be read, or a high-severity value is not known. */
  unverifiedReasons: UnverifiedReason[];
  unchecked: UncheckedField[];
}

/** Each side's value after the field's normalizer. Undefined where that side has no value. */
interface FieldValues {
  code: Json | undefined;
  state: Json | undefined;
  live: Json;
  /** The source was read and leaves the field to the provider, so it accepts what state records. */
  isUnsetInCode: boolean;
}

/** Compares source, state and live on each field that Terraform has a known value for. */
export function compareFields(expectedResource: ExpectedResource, live: LiveResource): FieldComparison {
  const result: FieldComparison = {
    differences: [],
    compared: [],
    masked: [],
    accepted: [],
    unverifiedReasons: [],
    unchecked: [],
  };
  const statuses = new Map<ComparedField, FieldStatus>();
  for (const field of expectedResource.getFields(live)) {
    const values = readFieldValues(field, expectedResource, live);
    if (!values) continue;
    if (typeof values === 'string') {
      statuses.set(field, values);
      if (values === 'unknown_value' && hidesSevereChange(field, expectedResource)) {
        result.unverifiedReasons.push({
          reason: values,
          note: DRIFT_MESSAGES.unknownField(field),
        });
      }
      continue;
    }
    statuses.set(field, 'reason' in values ? 'not_captured' : 'compared');
    if ('reason' in values) {
      result.unverifiedReasons.push(values);
      continue;
    }
    result.compared.push(field.field);
    if (field.mayBeMasked && JSON.stringify(values.live).includes(MASK)) result.masked.push(field.field);
    if (!hasDifference(field, values)) continue;

    const ignored = findIgnoreChangesEntry(field, values, expectedResource.declared.ignoreChanges);
    const growthNote = ignored ? null : getExpectedGrowthNote(field, values, live);
    if (ignored) {
      const note = DRIFT_MESSAGES.ignoredChange({ field: field.field, ...ignored.at });
      result.accepted.push({ reason: 'ignore_changes', note });
    } else if (growthNote) {
      result.accepted.push({ reason: 'expected_growth', note: growthNote });
    } else {
      const { code = null, state = null } = values;
      const cause = getDifferenceCause(field, values);
      result.differences.push({ field: field.field, code, state, live: values.live, cause, severity: field.severity });
    }
  }
  result.unchecked = listUncheckedFields(expectedResource, statuses);
  return result;
}

/** A value that is withheld on purpose can never be compared, and one that `ignore_changes` names cannot drift. */
function hidesSevereChange(field: ComparedField, { declared, identifiedBy }: ExpectedResource): boolean {
  if (field.severity !== 'high' || identifiedBy?.includes(field.field)) return false;
  const isWithheld = declared.attributes?.some(
    ({ path, retention }) => retention === 'sensitive' && readsAttribute(field, path),
  );
  return !isWithheld && !findCoveringEntry(field, declared.ignoreChanges);
}

function readFieldValues(
  field: ComparedField,
  expectedResource: ExpectedResource,
  live: LiveResource,
): FieldValues | UnverifiedReason | Exclude<FieldStatus, 'compared'> | null {
  const reader = field.declared ?? field.field;
  const source = expectedResource.code === undefined ? expectedResource.declared.code : expectedResource.code;
  const stateAttributes =
    expectedResource.state === undefined ? expectedResource.declared.state : expectedResource.state;

  // In source, null means that the argument is not set.
  const declaredValue = (source ? readFieldValue(source, reader) : undefined) ?? undefined;
  const code = normalizeFieldValue(field, declaredValue);
  const state = stateAttributes ? normalizeFieldValue(field, readFieldValue(stateAttributes, reader)) : undefined;
  if (state === undefined && containsUnknown(declaredValue)) return 'unknown_value';
  if (code === undefined && (state === undefined || (field.onlyIfInCode && declaredValue === undefined))) return null;

  let liveValue = readFieldValue(live.data, field.live);
  const paths = getReaderPaths(field.live);
  if (liveValue === undefined || paths.length > 1) {
    let absentCount = 0;
    let isCaptured = true;
    for (const path of paths) {
      if (readFieldValue(live.data, path) !== undefined) continue;
      const readFailure = live.getReadFailure?.(path);
      if (readFailure) return readFailure;
      isCaptured &&= live.isPathCaptured(path);
      absentCount += 1;
    }
    if (!isCaptured) return 'not_captured';
    if (absentCount === paths.length) liveValue = getUnsetValue(field.live);
  }
  const actual = normalizeFieldValue(field, liveValue);
  if (actual === undefined) return 'not_captured';
  return { code, state, live: actual, isUnsetInCode: source !== null && declaredValue === undefined };
}

function normalizeFieldValue(field: ComparedField, value: PartialValue | undefined): Json | undefined {
  if (value === undefined || containsUnknown(value)) return undefined;
  const { rule: normalizer, apiDefault } = field;
  return (
    applyNormalizer(value as Json, normalizer) ??
    (apiDefault === undefined ? null : applyNormalizer(apiDefault, normalizer))
  );
}

function applyNormalizer(value: Json, normalizer: ComparedField['rule']): Json {
  if (isUnset(value)) return null;
  const result = normalizer ? normalizer(value) : value;
  return result !== value && isUnset(result) ? null : result;
}

function isEquivalent(field: ComparedField, declared: Json, live: Json): boolean {
  return isSameValue(declared, live) || (field.agrees?.(declared, live) ?? false);
}

function listMismatchedValues(field: ComparedField, { code, state, live }: FieldValues): Json[] {
  return [code, state].filter((value): value is Json => value !== undefined && !isEquivalent(field, value, live));
}

function hasDifference(field: ComparedField, { code, state, live }: FieldValues): boolean {
  return (
    (code !== undefined && !isEquivalent(field, code, live)) ||
    (state !== undefined && !isEquivalent(field, state, live))
  );
}

function getExpectedGrowthNote(field: ComparedField, values: FieldValues, { data }: LiveResource): MessageText | null {
  const notes = listMismatchedValues(field, values).map(
    (declared) => field.tolerate?.(declared, values.live, data) ?? null,
  );
  return notes.includes(null) ? null : (notes[0] ?? null);
}

function getDifferenceCause(field: ComparedField, { code, state, live, isUnsetInCode }: FieldValues): Cause {
  if (state === undefined) return 'undetermined';
  if (code === undefined) return isUnsetInCode ? 'changed_outside_terraform' : 'undetermined';
  if (isEquivalent(field, state, live)) return 'not_applied';
  if (isEquivalent(field, code, live)) return 'state_stale';
  return isEquivalent(field, code, state) ? 'changed_outside_terraform' : 'undetermined';
}

/** An entry covers a field when it names the field or a block around it, or every map key in which the sides differ. */
function findIgnoreChangesEntry(
  field: ComparedField,
  values: FieldValues,
  entries: IgnoredChange[],
): IgnoredChange | undefined {
  if (entries.length === 0) return undefined;
  const coveringEntry = findCoveringEntry(field, entries);
  if (coveringEntry) return coveringEntry;
  const paths = listIgnorablePaths(field);

  const byKey = entries.filter(({ path }) =>
    paths.some((steps) => path.length === steps.length + 1 && startsWith(path, steps)),
  );
  const keys = new Set(byKey.map(({ path }) => path.at(-1)));
  const omitIgnoredKeys = (value: Json): Json => {
    const remaining = isObject(value)
      ? Object.fromEntries(Object.entries(value).filter(([key]) => !keys.has(key)))
      : value;
    return isUnset(remaining) ? null : remaining;
  };
  const isCovered = listMismatchedValues(field, values).every((declared) =>
    isEquivalent(field, omitIgnoredKeys(declared), omitIgnoredKeys(values.live)),
  );
  return isCovered ? byKey[0] : undefined;
}

function listIgnorablePaths(field: ComparedField): string[][] {
  return [field.field, ...getReaderPaths(field.declared ?? field.field), ...(field.ignoredBy ?? [])].map(
    getPathSegments,
  );
}

function findCoveringEntry(field: ComparedField, entries: IgnoredChange[]): IgnoredChange | undefined {
  return entries.find(({ path }) => listIgnorablePaths(field).some((steps) => startsWith(steps, path)));
}

function startsWith(steps: string[], prefix: string[]): boolean {
  return prefix.every((step, index) => step === steps[index]);
}

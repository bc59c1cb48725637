import { ANY_KEY, getPathSegments } from '../allowlist/field-path.ts';
import type { DeclaredAttribute } from '../model/declared.ts';
import type { UncheckedField } from '../model/drift-report.ts';
import { compareText } from '../model/values.ts';
import type { ExpectedResource } from './drift-input.ts';
import { type ComparedField, getReaderPaths } from './field.ts';

/** What became of a field: it was compared, or a side had no known value. */
export type FieldStatus = 'compared' | 'unknown_value' | 'not_captured';

const coveredPaths = new WeakMap<ComparedField, Map<string, boolean>>();

/** Whether `field` reads the attribute at `path`, a block around it, or a part of it. */
export function readsAttribute(field: ComparedField, path: string): boolean {
  return coveredPaths
    .getOrInsertComputed(field, () => new Map())
    .getOrInsertComputed(path, () => {
      const paths = field.allowlistPaths?.declared ?? [field.field, ...getReaderPaths(field.declared ?? field.field)];
      return paths.some((candidate) => overlapsPath(candidate, path));
    });
}

function overlapsPath(a: string, b: string): boolean {
  const other = getPathSegments(b);
  return getPathSegments(a).every((step, index) => index >= other.length || step === ANY_KEY || step === other[index]);
}

/** Each attribute that the source declares and that was not compared in full, with the reason. */
export function listUncheckedFields(
  { declared, identifiedBy = [] }: ExpectedResource,
  statuses: Map<ComparedField, FieldStatus>,
): UncheckedField[] {
  function getReason({ path, retention }: DeclaredAttribute): UncheckedField['reason'] | null {
    if (retention === 'none') return 'not_retained';
    let status: FieldStatus | undefined;
    for (const [field, candidate] of statuses)
      if (status !== 'compared' && readsAttribute(field, path)) status = candidate;
    if (status !== 'compared' && identifiedBy.some((candidate) => overlapsPath(candidate, path))) return null;
    if (retention === 'sensitive') return 'sensitive';
    if (status !== 'compared') return status ?? 'not_compared';
    return retention === 'partial' ? 'partly_retained' : null;
  }
  const unchecked = new Map<string, UncheckedField>();
  for (const attribute of declared.attributes ?? []) {
    const reason = getReason(attribute);
    if (reason) unchecked.set(attribute.path, { field: attribute.path, reason });
  }
  return [...unchecked.values()].sort((a, b) => compareText(a.field, b.field));
}

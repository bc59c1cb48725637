import type { IgnoredChange } from '../../model/declared.ts';
import type { HclBlock } from '../hcl/syntax.ts';
import { findNestedBlock } from './module.ts';
import { parseAddressExpression } from './traversal.ts';

/** State does not record `ignore_changes`, so it can only come from here. */
export function getIgnoredChanges(resource: HclBlock): IgnoredChange[] {
  const attribute = findNestedBlock(resource, 'lifecycle')?.attributes.get('ignore_changes');
  if (!attribute) return [];
  const { source, value } = attribute;
  const isList = value.kind === 'tuple';
  return (isList ? value.items : [value]).flatMap((entry) => {
    const steps = parseAddressExpression(entry);
    if (!steps) return [];
    const path = steps.flatMap(({ name, key }) => [
      ...(/^(?:\d*|[%#*])$/.test(name) ? [] : [name]),
      ...(typeof key === 'string' ? [key] : []),
    ]);
    const ignoresAll = !isList && path.join() === 'all';
    return [{ path: ignoresAll ? [] : path, at: { file: source.path, line: source.getLineNumber(entry.start) } }];
  });
}

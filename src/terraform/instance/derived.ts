import { getMarks, markValue } from '../eval/marks.ts';
import { concatenateValues } from '../eval/text.ts';
import { type HclValue, UNKNOWN_NOT_NULL, UNKNOWN_NULLABLE, UnknownValue, unmarkValue } from '../eval/value.ts';
import type { FormulaHints } from '../hints.ts';

/** Evaluates the formula for the attribute `name` of `type`. Undefined when it has none. */
export function deriveAttribute(
  hints: FormulaHints,
  type: string,
  name: string,
  getAttribute: (name: string) => HclValue,
): HclValue | undefined {
  const formulas = Object.hasOwn(hints.byType, type) ? hints.byType[type] : undefined;
  const formula = formulas && Object.hasOwn(formulas, name) ? formulas[name] : undefined;
  if (formula === undefined) return undefined;
  const getString = (attribute: string): string | null => {
    const value = unmarkValue(getAttribute(attribute));
    return typeof value === 'string' ? value : null;
  };
  if (!hints.isApplicable(type, getString)) return UNKNOWN_NOT_NULL;
  return concatenateValues(
    formula
      .split(/[{}]/)
      .map((part, index) => (index % 2 === 0 ? part : resolvePlaceholder(hints, part, getAttribute))),
  );
}

function resolvePlaceholder(
  { placeholders }: FormulaHints,
  name: string,
  getAttribute: (name: string) => HclValue,
): HclValue {
  const transform = placeholders[name];
  const value = getAttribute(transform?.attribute ?? name.replace('*', ''));
  const text = unmarkValue(value);
  if (typeof text !== 'string') {
    const isUsable = text instanceof UnknownValue && (name.endsWith('*') || !/[/:]/.test(text.fragments.join()));
    return isUsable ? value : markValue(UNKNOWN_NULLABLE, getMarks(value));
  }
  const part = name.endsWith('*') ? text : text.slice(text.lastIndexOf('/') + 1);
  return markValue(transform ? transform.formatValue(part) : part, getMarks(value));
}

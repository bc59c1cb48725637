import { getNumericValue, type SourceEvaluator } from '../code/evaluator.ts';
import type { AbstractValue } from '../code/values.ts';
import type { LexicalScope } from '../syntax/outline.ts';

const UNITS: [RegExp, number][] = [
  [/^micro/, 0.000_001],
  [/^(ms|milli)/, 0.001],
  [/^s/, 1],
  [/^m/, 60],
  [/^h/, 3600],
  [/^d/, 86_400],
  [/^w/, 604_800],
];

export function getSecondsPerUnit(unit: string): number {
  return UNITS.find(([pattern]) => pattern.test(unit.toLowerCase()))?.[1] ?? Number.NaN;
}

/**
 * The maximum duration in `values`, in seconds: `timedelta(hours=2)`, `Duration.ofMinutes(5)`, `'1 minute'` or a
 * number.
 */
export function getMaxDurationSeconds(
  ev: SourceEvaluator,
  values: AbstractValue[],
  { scope }: { scope: LexicalScope },
): number | null {
  const durations = values.map((value): number => {
    if (value.kind === 'text') {
      const [, amount, name = ''] = /^([\d.]+) ?([a-z]+)$/i.exec(value.value) ?? [];
      return Number(amount) * getSecondsPerUnit(name);
    }
    const step = value.kind === 'external' && /timedelta|Duration\.of/.test(value.path) ? value.steps[0] : undefined;
    if (!step) return (getNumericValue(value) ?? Number.NaN) * (scope.outline.dialect === 'javascript' ? 0.001 : 1);
    const { call, frame } = step;
    const parts =
      call.named.length > 0
        ? call.named
        : [{ key: call.name.replace(/^of/, '').replace('timedelta', 'days'), value: call.args[0] }];
    return parts.reduce(
      (sum, { key, value: amount }) =>
        sum + (ev.evaluate(amount, frame).map(getNumericValue)[0] ?? Number.NaN) * getSecondsPerUnit(key ?? ''),
      0,
    );
  });
  const validDurations = durations.filter((duration) => duration > 0);
  return validDurations.length > 0 ? Math.max(...validDurations) : null;
}

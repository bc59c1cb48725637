import { Decimal } from 'decimal.js';
import type { SpendFigures, SpendProfile, SpendTotal } from '../model/spend-profile.ts';
import { isRunRate } from '../model/spend-profile.ts';

/** Net amounts. One that a run does not have is null, and then so is the change: unknown is not zero. */
interface AmountChange {
  before: string | null;
  after: string | null;
  change: string | null;
}

export interface SpendChange extends AmountChange, Pick<SpendFigures, 'provider' | 'month' | 'currency' | 'basis'> {
  /** Whether each run that has the month has all of it. If not, a change may only be days that were not read. */
  complete: boolean;
  /** For a changed total, the lines behind it, largest first. */
  lines: (AmountChange & { scope: string | null; service: string })[];
}

/** By provider, month, currency and basis. */
export interface SpendChanges {
  new: SpendChange[];
  changed: SpendChange[];
  /** In the older run only. */
  unverified: SpendChange[];
}

type Line = SpendProfile['breakdown'][number];

export function diffSpend(previous: SpendProfile | undefined, current: SpendProfile | undefined): SpendChanges {
  const changes: SpendChanges = { new: [], changed: [], unverified: [] };
  const [oldTotals, newTotals] = [
    Map.groupBy(previous?.totals ?? [], getSpendKey),
    Map.groupBy(current?.totals ?? [], getSpendKey),
  ];
  const [oldLines, newLines] = [
    Map.groupBy(previous?.breakdown ?? [], getSpendKey),
    Map.groupBy(current?.breakdown ?? [], getSpendKey),
  ];

  for (const key of new Set([...newTotals.keys(), ...oldTotals.keys()])) {
    const [before, after] = [oldTotals.get(key) ?? [], newTotals.get(key) ?? []];
    const totals = [...before, ...after];
    const latest = totals.at(-1);
    if (!latest) continue;
    const change = createTotalChange(latest, computeAmountChange(before, after));
    if (before.length === 0) changes.new.push(change);
    else if (after.length === 0) changes.unverified.push(change);
    else {
      const lines = diffSpendLines(oldLines.get(key) ?? [], newLines.get(key) ?? []);
      if (lines.length === 0 && Number(change.change) === 0) continue;
      changes.changed.push({ ...change, complete: totals.every(({ complete }) => complete), lines });
    }
  }
  return changes;
}

/** A run rate is dated by its capture, and is the same figure when the next capture falls in another month. */
function getSpendKey(figures: SpendFigures): string {
  const { provider, month, currency, basis } = figures;
  return [provider, isRunRate(figures) ? 'run rate' : month, currency, basis].join(' ');
}

function createTotalChange(
  { provider, month, currency, basis, complete }: SpendTotal,
  amountChange: AmountChange,
): SpendChange {
  return { provider, month, currency, basis, ...amountChange, complete, lines: [] };
}

/** Cost centres are summed over, since a new mapping moves no money. */
function diffSpendLines(previous: Line[], current: Line[]): SpendChange['lines'] {
  const oldRows = new Set(previous);
  const getMagnitude = ({ before, after }: AmountChange): number => Math.abs(Number(after) - Number(before));
  return [...Map.groupBy([...previous, ...current], ({ scope, service }) => JSON.stringify([scope, service])).values()]
    .flatMap((rows) => {
      const rowsByIsOld = Map.groupBy(rows, (row) => oldRows.has(row));
      const amountChange = computeAmountChange(rowsByIsOld.get(true) ?? [], rowsByIsOld.get(false) ?? []);
      return rows[0] && getMagnitude(amountChange) > 0
        ? { scope: rows[0].scope, service: rows[0].service, ...amountChange }
        : [];
    })
    .sort((a, b) => getMagnitude(b) - getMagnitude(a));
}

function computeAmountChange(previous: SpendFigures[], current: SpendFigures[]): AmountChange {
  const decimalPlaces = Math.max(...[...previous, ...current].map(({ net }) => net.split('.')[1]?.length ?? 0));
  const [before, after] = [previous, current].map((rows) =>
    rows.length > 0 ? Decimal.sum(...rows.map(({ net }) => net)) : null,
  );
  return {
    before: before?.toFixed(decimalPlaces) ?? null,
    after: after?.toFixed(decimalPlaces) ?? null,
    change: before && after ? after.minus(before).toFixed(decimalPlaces) : null,
  };
}

import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { CellParser } from '../../src/spend/files/cells.ts';
import { Money } from '../../src/spend/money.ts';
import { ExactSum } from '../../src/spend/sum.ts';

it('adds cells to exactly what decimals give, whichever of them are parsed as billionths', async () => {
  const cell = fc.stringMatching(/^-?(?:0|[1-9]\d{0,7})\.\d{4,12}$|^[1-9]\.\d{1,9}e-\d$/);
  const property = fc.property(fc.array(cell, { maxLength: 60 }), (texts) => {
    const [cells, sum] = [new CellParser({}, ','), new ExactSum()];
    for (const text of texts) sum.add(cells.parseBillionths(text) ?? cells.parseAmount(text)!);
    expect(sum.value.equals(Money.sum(0, ...texts))).toBe(true);
  });
  await fc.assert(property, { seed: 6, numRuns: 200 });
});

it('stays exact past the largest integer that a double holds', () => {
  const sum = new ExactSum();
  for (let count = 0; count < 1000; count++) sum.add(999_999_999_999_999);
  expect(sum.value.toFixed()).toBe('999999999.999999');
});

import { expect, it } from 'vitest';
import { parseJsonOrNull } from '../../src/text/json.ts';

it('gives the value of JSON, and null for anything else', () => {
  expect(['{"id":"forbidden"}', '<html>502</html>', ''].map(parseJsonOrNull)).toEqual([
    { id: 'forbidden' },
    null,
    null,
  ]);
});

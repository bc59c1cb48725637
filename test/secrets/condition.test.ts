import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { maskCondition } from '../../src/secrets/condition.ts';

it.each([
  [`request.headers['x-edge'] == 'a && b'`, `request.headers['x-edge'] == '[REDACTED]'`],
  [`"it's" != request.headers["x-edge"]`, `'[REDACTED]' != request.headers["x-edge"]`],
  [`request.headers['x-edge'] in ['a']`, `request.headers['x-edge'] in ['[REDACTED]']`],
  [
    `has(request.headers['cookie']) && request.headers['cookie'].contains('id=a\\'b') || origin.region_code == 'AU'`,
    `has(request.headers['cookie']) && request.headers['cookie'].contains('[REDACTED]') || origin.region_code == 'AU'`,
  ],
  [
    `request.path.matches(R'\\') && request.query.contains("""a"b""")`,
    `request.path.matches(R'\\') && request.query.contains('[REDACTED]')`,
  ],
  [`request.query == 'left open`, `request.query == '[REDACTED]'`],
])('masks what %s compares with', (expression, masked) => {
  expect(maskCondition(expression)).toBe(masked);
  expect(maskCondition(masked)).toBe(masked);
});

it.each([
  `evaluatePreconfiguredWaf('xss-v33-stable', {'sensitivity': 1})`,
  `request.headers['host'].lower().contains('shop.example.com') && request.path.matches('/admin')`,
  `inIpRange(origin.ip, '198.51.100.0/24')`,
  `inIpRange(request.headers['x-forwarded-for'], '198.51.100.0/24')`,
  `inIpRange(request.headers['x-forwarded-for'], "2001:db8::/32")`,
  '',
])('retains %s', (expression) => {
  expect(maskCondition(expression)).toBe(expression);
});

it('changes nothing when applied twice', async () => {
  const piece = fc.constantFrom(
    'request.query',
    'request.headers',
    "['a']",
    "'",
    '"',
    '\\',
    'R',
    '&&',
    '|',
    'x',
    '::/0',
    ' ',
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
      const once = maskCondition(pieces.join(''));
      expect(maskCondition(once)).toBe(once);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

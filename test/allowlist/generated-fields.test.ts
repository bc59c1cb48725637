import { describe, expect, it } from 'vitest';
import { ALLOWLIST_GENERATORS, applyAllowlistEdits } from '../../scripts/allowlist-edits.ts';
import { mergeFieldPaths } from '../../src/allowlist/field-path.ts';
import { readAllowlistText } from '../../src/allowlist/file.ts';

describe('the generated fields of the allowlists', () => {
  it.each(Object.keys(ALLOWLIST_GENERATORS))('are current in %s.json', (name) => {
    expect(ALLOWLIST_GENERATORS[name](readAllowlistText(name)), 'Run: npm run allowlists').toEqual([]);
  });

  const findDrainsCall = (allowlist) => allowlist.calls.find(({ id }) => id === 'app.drains');

  it.each([
    ['a missing shape', 'gcp', (allowlist) => delete allowlist.shapes['dns.googleapis.com/Policy']],
    ['a shape without a definition', 'gcp', (allowlist) => (allowlist.shapes['x.googleapis.com/X'] = ['name'])],
    ['an extra field of a shape', 'heroku', (allowlist) => allowlist.shapes.app.push('git_url')],
    ['a missing filter of a call', 'heroku', (allowlist) => (findDrainsCall(allowlist).items.fields = ['id', 'url'])],
    ['an extra attribute', 'terraform', (allowlist) => allowlist.types.google_sql_user.push('password')],
  ])('are restored after %s, and nothing else changes', (_, name, modifyAllowlist) => {
    const parseUnordered = (text: string) =>
      JSON.parse(text, (_key, value) =>
        typeof value?.[0] === 'string' && Array.isArray(value) ? new Set(value) : value,
      );
    const allowlist = JSON.parse(readAllowlistText(name));
    modifyAllowlist(allowlist);
    const text = JSON.stringify(allowlist);
    const edits = ALLOWLIST_GENERATORS[name](text);
    expect(edits).toHaveLength(1);
    expect(parseUnordered(applyAllowlistEdits(text, edits))).toEqual(parseUnordered(readAllowlistText(name)));
  });
});

describe('mergeFieldPaths', () => {
  it('retains the filter of a path that is also listed without one', () => {
    expect(mergeFieldPaths(['url', 'id', 'url|host', 'id'])).toEqual(['id', 'url|host']);
  });

  it('rejects two filters for one path', () => {
    expect(() => mergeFieldPaths(['url|url', 'url|host'])).toThrow(
      'Conflicting filters for one path: url|url, url|host',
    );
  });
});

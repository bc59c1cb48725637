import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseAllowlist } from '../../src/allowlist/calls.ts';
import { isPathRetained } from '../../src/allowlist/field-path.ts';
import { applyProjection, compileFields } from '../../src/allowlist/projection.ts';
import { buildResponseProjection, getPageItems } from '../../src/allowlist/responses.ts';
import { UNKNOWN, Unknown } from '../../src/model/partial.ts';

const projectFields = (value, ...fields) => applyProjection(value, compileFields(fields));

describe('projection', () => {
  it('retains listed fields in their own shape, through lists', () => {
    const service = { name: 'web', spec: { containers: [{ image: 'a', args: ['secret'] }, { image: 'b' }] }, extra: 1 };
    expect(projectFields(service, 'name', 'spec.containers.image')).toEqual({
      name: 'web',
      spec: { containers: [{ image: 'a' }, { image: 'b' }] },
    });
  });

  it('drops an object that turns up where a plain value is listed', () => {
    expect(projectFields({ plan: { password: 'x' }, tags: ['a', { token: 'x' }] }, 'plan', 'tags')).toEqual({
      tags: ['a'],
    });
  });

  it('drops a plain value that turns up where an object is listed', () => {
    expect(projectFields({ owner: 'secret', env: 'A=secret' }, 'owner.id', 'env|keys')).toEqual({});
  });

  it('retains the names of a map and none of its values', () => {
    expect(projectFields({ A: 'secret', B: { deep: 'secret' } }, '|keys')).toEqual({ A: null, B: null });
  });

  it('retains one annotation by its dotted name, and every label by a star', () => {
    const metadata = { annotations: { 'run.googleapis.com/ingress': 'all', note: 'secret' }, labels: { team: 'a' } };
    expect(projectFields(metadata, "annotations['run.googleapis.com/ingress']", 'labels.*')).toEqual({
      annotations: { 'run.googleapis.com/ingress': 'all' },
      labels: { team: 'a' },
    });
  });

  it('applies the filter of a field that is also listed plainly, in either order', () => {
    const drain = { url: 'https://token@logs.example.com/x' };
    expect(projectFields(drain, 'url', 'url|host')).toEqual({ url: 'https://logs.example.com' });
    expect(projectFields(drain, 'url|host', 'url')).toEqual({ url: 'https://logs.example.com' });
  });

  it('records only that a value is present', () => {
    expect(projectFields({ key: 'secret', none: '' }, 'key|present', 'none|present')).toEqual({
      key: true,
      none: false,
    });
  });

  it('drops the known fragments of an unknown value that a filter would have cut', () => {
    const partiallyKnown = new Unknown(['https://user:secret@', '/x']);
    expect(projectFields({ url: partiallyKnown, name: partiallyKnown }, 'url|host', 'name')).toEqual({
      url: UNKNOWN,
      name: partiallyKnown,
    });
  });

  it('survives lists nested deeper than the stack', () => {
    const deep = JSON.parse(`${'['.repeat(4000)}"x"${']'.repeat(4000)}`);
    expect(JSON.stringify(projectFields({ tags: deep }, 'tags'))).not.toContain('x');
  });

  it('changes nothing when applied twice, and retains no unlisted key', async () => {
    const key = fc.constantFrom('a', 'b', 'c', 'url', 'env', 'unlisted');
    const { tree } = fc.letrec((tie) => ({
      tree: fc.oneof(
        { depthSize: 'small' },
        fc.string(),
        fc.webUrl(),
        fc.integer(),
        fc.array(tie('tree'), { maxLength: 3 }),
        fc.dictionary(key, tie('tree')),
      ),
    }));
    const projection = compileFields(['a.b', 'b.c|command', 'url|host', 'c.url|url', 'c.a|present']);
    await fc.assert(
      fc.property(fc.dictionary(key, tree), (value) => {
        const projected = applyProjection(value, projection);
        expect(applyProjection(projected, projection)).toEqual(projected);
        expect(JSON.stringify(projected)).not.toContain('"unlisted":');
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

it('knows which paths a list of fields retains', () => {
  const fields = ['labels.*', 'spec.image', 'env|keys'];
  expect(['labels', 'labels.team', 'spec.image', 'env'].map((path) => isPathRetained(fields, path))).not.toContain(
    false,
  );
  expect(['spec.args', 'name'].map((path) => isPathRetained(fields, path))).not.toContain(true);
});

describe('responses', () => {
  const items = { path: 'assets', fields: ['type'], shape_by: { key: 'type', at: 'data' } };
  const call = {
    id: 'list',
    purpose: '',
    method: 'GET',
    host: 'h',
    path: '/',
    permission: '',
    fields: ['next'],
    items,
  };
  const list = parseAllowlist(
    JSON.stringify({
      provider: 'gcp',
      description: '',
      kept: [],
      never_kept: [],
      least_access: [],
      calls: [call],
      shapes: { vm: ['size'] },
    }),
  );

  it("retains each item's fields by its own type, and none of an unknown type's", () => {
    const page = {
      next: 't',
      assets: ['vm', 'other', 'constructor'].map((type) => ({ type, data: { size: 1, script: 'secret' } })),
    };
    expect(applyProjection(page, buildResponseProjection(list.calls.get('list')!, list.shapes))).toEqual({
      next: 't',
      assets: [{ type: 'vm', data: { size: 1 } }, { type: 'other' }, { type: 'constructor' }],
    });
  });

  it('tells a list that is left out from a page of the wrong form', () => {
    expect(getPageItems({}, 'assets')).toEqual([]);
    for (const page of [[], 'ok', null, { assets: {} }, { assets: [null] }])
      expect(getPageItems(page, 'assets')).toBeNull();
    expect(getPageItems({}, '')).toBeNull();
    expect(getPageItems([], null)).toBeNull();
  });

  it('points at items under a map of scopes', () => {
    expect(getPageItems({ items: { 'zones/a': { vms: [{}] }, 'zones/b': {} } }, 'items.*.vms')).toEqual([
      { item: {}, pointer: '/items/zones~1a/vms/0' },
    ]);
  });
});

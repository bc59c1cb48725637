import type { Json } from '../model/json.ts';
import { isObject, memoize } from '../model/values.ts';
import type { Allowlist, Call } from './calls.ts';
import { ANY_KEY, parseFieldPath } from './field-path.ts';
import { compileFields, ensureProjectionNode, type Projection } from './projection.ts';

/** The projection of one page of a call's response. */
export function buildResponseProjection(call: Call, shapes: Allowlist['shapes']): Projection {
  const page = compileFields([...call.fields, ...getShapeFields(shapes, call.shape)]);
  if (!call.items) return page;

  const { path, shape_by: shapeBy } = call.items;
  const commonFields = getItemFields(call, shapes);
  const defaultProjection = compileFields(commonFields);
  const getProjection = memoize((type: string) =>
    compileFields([...commonFields, ...getShapeFields(shapes, type).map((field) => `${shapeBy?.at}.${field}`)]),
  );
  ensureProjectionNode(page, parseFieldPath(path).steps).selectProjection = (item) => {
    const type = shapeBy && item[shapeBy.key];
    return typeof type === 'string' && Object.hasOwn(shapes, type) ? getProjection(type) : defaultProjection;
  };
  return page;
}

/** What a manifest records of a call: its own fields under its id, and each shape that it can use under that name. */
export function getRetainedFields(call: Call, shapes: Allowlist['shapes']): Record<string, string[]> {
  const callFields = call.items ? getItemFields(call, shapes) : [...call.fields, ...getShapeFields(shapes, call.shape)];
  const shapeNames = call.items?.shape_by ? Object.keys(shapes) : [call.shape, call.items?.shape];
  const shapeEntries = shapeNames.flatMap((shape) =>
    shape === undefined ? [] : [[shape, getShapeFields(shapes, shape)]],
  );
  return { [call.id]: callFields, ...Object.fromEntries(shapeEntries) };
}

function getItemFields(call: Call, shapes: Allowlist['shapes']): string[] {
  return [...(call.items?.fields ?? []), ...getShapeFields(shapes, call.items?.shape)];
}

function getShapeFields(shapes: Allowlist['shapes'], name: string | undefined): string[] {
  return name === undefined ? [] : (shapes[name] ?? []);
}

export interface PageItem {
  item: Json;
  /** A JSON Pointer from the page. */
  pointer: string;
}

/**
 * The items of a page, or null when the page does not have the expected form. That must not pass for an empty list,
 * which would prove resources missing. A list that is left out is empty, as Google's APIs have it.
 */
export function getPageItems(page: Json, path: string | null): PageItem[] | null {
  if (path === null) return isObject(page) ? [{ item: page, pointer: '' }] : null;
  const items: PageItem[] = [];

  function collectItems(value: Json | undefined, [step, ...rest]: string[], pointer: string): boolean {
    if (value === undefined) return true;
    if (step === undefined) {
      if (!Array.isArray(value) || !value.every(isObject)) return false;
      for (let index = 0; index < value.length; index++)
        items.push({ item: value[index] ?? null, pointer: `${pointer}/${index}` });
      return true;
    }
    if (!isObject(value)) return false;
    return (step === ANY_KEY ? Object.keys(value) : [step]).every((key) =>
      collectItems(value[key], rest, `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`),
    );
  }

  return collectItems(page, parseFieldPath(path).steps, '') ? items : null;
}

// Compares the retained fields in allowlists/ with those that the resource definitions require.
import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { parseAllowlist } from '../src/allowlist/calls.ts';
import { mergeFieldPaths } from '../src/allowlist/field-path.ts';
import { listRequiredGcpPaths } from '../src/providers/gcp/resources/allowlist-paths.ts';
import { listRequiredHerokuPaths } from '../src/providers/heroku/resources/allowlist-paths.ts';

/** A field list that differs from the definitions. */
export interface AllowlistEdit {
  path: JSONPath;
  /** Undefined when the list is to be removed. */
  fields: string[] | undefined;
  added: string[];
  removed: string[];
}

/** Returns the edits that bring the text of `allowlists/<name>.json` up to date, by name. */
export const ALLOWLIST_GENERATORS: Record<string, (text: string) => AllowlistEdit[]> = {
  gcp: (text) => diffSection('shapes', parseAllowlist(text).shapes, listRequiredGcpPaths().shapes),
  heroku: listHerokuEdits,
  terraform: listTerraformEdits,
};

/** Changes only the edited lists. The result needs formatting. */
export function applyAllowlistEdits(text: string, edits: AllowlistEdit[]): string {
  let editedText = text;
  for (const { path, fields } of edits) {
    const getInsertionIndex = (keys: string[]): number => keys.findLastIndex((key) => key < String(path.at(-1))) + 1;
    editedText = applyEdits(editedText, modify(editedText, path, fields, { getInsertionIndex }));
  }
  return editedText;
}

/** Ignores order: manifests record the file's hash, so the text changes only when a retained field does. */
function diffFields(path: JSONPath, storedFields: string[] | undefined, fields: string[] | undefined): AllowlistEdit[] {
  const [stored, required] = [new Set(storedFields), new Set(fields)];
  const [added, removed] = [[...required.difference(stored)], [...stored.difference(required)]];
  const isCurrent = added.length + removed.length === 0 && (storedFields === undefined) === (fields === undefined);
  return isCurrent ? [] : [{ path, fields, added, removed }];
}

/** For a top-level object whose every entry is generated. */
function diffSection(key: string, stored: Record<string, string[]>, required: Map<string, string[]>): AllowlistEdit[] {
  const names = new Set([...Object.keys(stored), ...required.keys()]);
  return [...names].flatMap((name) => diffFields([key, name], stored[name], required.get(name)));
}

/** A definition's fields go to the shape of its call, or else to the call itself. Other calls are hand-written. */
function listHerokuEdits(text: string): AllowlistEdit[] {
  const { calls, shapes } = parseAllowlist(text);
  const callIds = [...calls.keys()];
  const fieldsByShape = new Map<string, string[]>();
  const edits: AllowlistEdit[] = [];
  for (const [id, fields] of listRequiredHerokuPaths().calls) {
    const call = calls.get(id);
    if (!call) throw new Error(`A resource definition names the call "${id}", which allowlists/heroku.json lacks`);
    const { shape, fields: storedFields } = call.items ?? call;
    const path = ['calls', callIds.indexOf(id), ...(call.items ? ['items'] : []), 'fields'];
    if (shape === undefined) edits.push(...diffFields(path, storedFields, fields));
    else fieldsByShape.getOrInsert(shape, []).push(...fields);
  }
  for (const [shape, fields] of fieldsByShape)
    edits.push(...diffFields(['shapes', shape], shapes[shape], mergeFieldPaths(fields)));
  return edits;
}

/** A type lists only the attributes that it does not inherit from `every_type` or from a suffix entry. */
function listTerraformEdits(text: string): AllowlistEdit[] {
  const stored: Record<'every_type' | 'types', Record<string, string[]>> = JSON.parse(text);
  const required = new Map([...listRequiredGcpPaths().types, ...listRequiredHerokuPaths().types]);
  const suffixEntries = [...required].filter(([key]) => key.startsWith('*'));
  const fieldsByType = new Map<string, string[]>();
  for (const [type, fields] of required) {
    // Only Google Cloud has suffix entries.
    const typeName = type.replace(/^\*/, 'google');
    const inheritedFields = [
      ...Object.entries(stored.every_type).filter(([prefix]) => typeName.startsWith(prefix)),
      ...suffixEntries.filter(([key]) => key !== type && type.endsWith(key.slice(1))),
    ].flatMap(([, entryFields]) => entryFields);
    const typeFields = mergeFieldPaths([...inheritedFields, ...fields]).filter(
      (field) => !inheritedFields.includes(field),
    );
    if (typeFields.length > 0) fieldsByType.set(type, typeFields);
  }
  return diffSection('types', stored.types, fieldsByType);
}

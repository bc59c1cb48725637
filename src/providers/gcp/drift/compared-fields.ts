import { getPathSegments } from '../../../allowlist/field-path.ts';
import type { LiveResource } from '../../../drift/drift-input.ts';
import { type ComparedField, getReaderPaths, readFieldValue } from '../../../drift/field.ts';
import type { DeclaredResource } from '../../../model/declared.ts';
import type { Json } from '../../../model/json.ts';
import { containsUnknown } from '../../../model/partial.ts';
import { asText } from '../../../model/values.ts';
import { flattenStrings } from '../resources/fields.ts';
import { toShortName } from '../resources/normalizers.ts';
import { type CompiledGcpType, normalizeFieldShapes } from '../resources/registry.ts';
import type { GcpField } from '../resources/resource-definition.ts';
import { type GcpLiveResource, isGcpLiveResource } from './resources.ts';

/** The fields on which a declared resource is compared with the live one that it matched. */
export function getComparedGcpFields(declared: DeclaredResource, resource: LiveResource): readonly ComparedField[] {
  if (!isGcpLiveResource(resource)) return [];
  const type = resource.definition.types.get(declared.type);
  if (!type) return [];
  const baseFields = normalizeFieldShapes(declared.state ? type.fields : type.sourceFields);
  const adaptedFields = type.fieldsVary ? baseFields.map((field) => adaptField(field, declared, resource)) : baseFields;
  const renameField = buildRenameField(declared, type, resource);
  return renameField ? [renameField, ...adaptedFields] : adaptedFields;
}

function adaptField(baseField: GcpField, declared: DeclaredResource, resource: GcpLiveResource): ComparedField {
  // The asset inventory shows a few of a VM's metadata keys, so there only an added key proves anything.
  const isPartial =
    baseField.contentType === 'names' && !getReaderPaths(baseField.live).every((path) => resource.isPathCaptured(path));
  const field = isPartial ? { ...baseField, agrees: hasNoAddedNames } : baseField;
  if (field.writtenByOthers && declared.code) return { ...field, onlyIfInCode: true };
  return declared.ignoreChanges.length === 0 ? field : applyIgnoredKeys(field, declared, resource);
}

function hasNoAddedNames(declared: Json, live: Json): boolean {
  return flattenStrings(live).every((name) => flattenStrings(declared).includes(name));
}

/** `ignore_changes = [metadata["ssh-keys"]]` covers a list of names when the sides differ in no other name. */
function applyIgnoredKeys(
  field: GcpField,
  { ignoreChanges, code, state }: DeclaredResource,
  { data }: GcpLiveResource,
): ComparedField {
  if (field.contentType !== 'env' && field.contentType !== 'names') return field;
  const pathSegments = getPathSegments(field.field);
  const ignoredKeys = ignoreChanges.flatMap(({ path }) =>
    pathSegments.every((segment, index) => segment === path[index])
      ? path.slice(pathSegments.length, pathSegments.length + 1)
      : [],
  );
  const joinUnignoredNames = (names: Json | undefined): string =>
    flattenStrings(names)
      .filter((name) => !ignoredKeys.includes(name))
      .sort()
      .join();
  const live = joinUnignoredNames(readFieldValue(data, field.live));
  const isCovered = [code, state].every((side) => {
    const names = side && readFieldValue(side, field.declared ?? field.field);
    return (
      names === undefined || names === null || containsUnknown(names) || joinUnignoredNames(names as Json) === live
    );
  });
  return isCovered ? { ...field, ignoredBy: ignoredKeys.map((key) => `${field.field}['${key}']`) } : field;
}

/** The state says which resource is meant. A new name in the source is a replacement that has not been applied. */
function buildRenameField(
  { code, state }: DeclaredResource,
  { naming, kind }: CompiledGcpType,
  { parts }: GcpLiveResource,
): ComparedField | null {
  const field = naming?.name ?? 'name';
  if (typeof field !== 'string' || parts.name === undefined || kind.liveNaming) return null;
  const codeName = asText(code?.[field]);
  const stateName = asText(state?.[field]);
  if (codeName === null || stateName === null || toShortName(codeName) === toShortName(stateName)) return null;
  return {
    field,
    live: { from: [kind.nameField ?? 'name'], to: () => parts.name },
    rule: toShortName,
    severity: 'medium',
  };
}

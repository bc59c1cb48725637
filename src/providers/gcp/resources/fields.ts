import type { FieldFilter } from '../../../allowlist/field-path.ts';
import { appendFieldFilter } from '../../../allowlist/field-path.ts';
import { type FieldReader, getReaderPaths, readFieldValue } from '../../../drift/field.ts';
import {
  createSetNormalizer,
  isSameValue,
  isUnset,
  type Normalizer,
  normalizeNumber,
} from '../../../drift/normalizers.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import type { Message } from '../../../model/message.ts';
import { asObject, flattenJson, isObject } from '../../../model/values.ts';
import type { Severity } from '../../../model/verdict.ts';
import {
  applyPerBlock,
  isSameResourceReference,
  normalizeAccountEmail,
  toResourcePath,
  toShortName,
} from './normalizers.ts';
import type { GcpExposure, GcpField } from './resource-definition.ts';

/** A field's further settings, or just its live path. The live path defaults to the Terraform path in camel case. */
export type GcpFieldOptions = string | Partial<GcpField>;

export function snakeToCamelCase(path: string): string {
  return path.replace(/_([a-z0-9])/g, (_, letter: string) => letter.toUpperCase());
}

function buildField(
  field: string,
  severity: Severity,
  defaults: Partial<GcpField>,
  options: GcpFieldOptions = {},
): GcpField {
  const overrides = typeof options === 'string' ? { live: options } : options;
  return { field, severity, live: snakeToCamelCase(field), ...defaults, ...overrides };
}

/** A reader that passes another's value through a function. */
export function mapReader(reader: FieldReader, transform: (value: Json) => Json | undefined): FieldReader {
  if (typeof reader === 'string') return { from: [reader], to: transform };
  return {
    from: reader.from,
    to: (...values) => {
      const value = reader.to(...values);
      return value === undefined ? undefined : transform(value);
    },
  };
}

/** `describeExposure` gets the live value at each path of `from`, and returns null when the resource is not exposed. */
export function defineExposure(from: string[], describeExposure: (...values: Json[]) => Message | null): GcpExposure {
  return {
    from,
    to: (...values) => describeExposure(...values)?.text ?? null,
    getMessage: (data) => describeExposure(...from.map((path) => readFieldValue(data, path) ?? null)),
  };
}

/** The first of several paths that is set. */
export function createFallbackReader(...from: string[]): FieldReader {
  return { from, to: (...values) => values.find((value) => !isUnset(value)) ?? null };
}

/** The objects in a value that is one block, a list of blocks, or a list of those. */
export function flattenObjects(value: Json | undefined): JsonObject[] {
  return flattenJson(value).filter(isObject);
}

/** The strings in a value that is one string, a list of them, or a list of lists. */
export function flattenStrings(value: Json | undefined): string[] {
  return flattenJson(value).filter((item): item is string => typeof item === 'string' && item !== '');
}

/** A setting that may be left unset, so that setting or clearing it is a change. */
export function defineTextField(field: string, severity: Severity, options?: GcpFieldOptions): GcpField {
  const baseField = buildField(field, severity, {}, options);
  return { ...baseField, rule: applyPerBlock(baseField.rule) };
}

/** A setting that Google always fills in. A side that lacks it has nothing to say, and is not compared. */
export function defineComputedField(field: string, severity: Severity, options?: GcpFieldOptions): GcpField {
  const baseField = defineTextField(field, severity, options);
  const toKnownValue = (value: Json): Json | undefined =>
    value === 0 || isUnset(value) || isUnset(baseField.rule?.(value)) ? undefined : value;
  const isEquivalent = (declared: Json, live: Json): boolean =>
    isUnset(declared) || isUnset(live) || isSameValue(declared, live) || (baseField.agrees?.(declared, live) ?? false);
  return {
    ...baseField,
    live: mapReader(baseField.live, toKnownValue),
    declared: mapReader(baseField.declared ?? field, toKnownValue),
    agrees: (declared, live) => comparePairwise(declared, live, isEquivalent),
  };
}

function comparePairwise(declared: Json, live: Json, isEquivalent: (declared: Json, live: Json) => boolean): boolean {
  const left = Array.isArray(declared) ? declared : [declared];
  const right = Array.isArray(live) ? live : [live];
  return left.length === right.length && left.every((value, index) => isEquivalent(value, right[index] ?? null));
}

/** A number that Google always fills in. */
export function defineComputedNumberField(field: string, severity: Severity, options?: GcpFieldOptions): GcpField {
  return defineComputedField(field, severity, buildField(field, severity, { rule: normalizeNumber }, options));
}

/** A number that the API leaves out when it is 0. */
export function defineCountField(field: string, severity: Severity, options?: GcpFieldOptions): GcpField {
  return buildField(field, severity, { rule: normalizeNumber, apiDefault: 0 }, options);
}

/** A switch that the API leaves out when it is off. */
export function defineBooleanField(field: string, severity: Severity, options?: GcpFieldOptions): GcpField {
  const rule: Normalizer = (value) => (value === 'true' || value === 'false' ? value === 'true' : value);
  return buildField(field, severity, { rule, apiDefault: false }, options);
}

/** A list whose order does not matter. A `rule` applies to each item. */
export function defineSetField(field: string, severity: Severity, options?: GcpFieldOptions): GcpField {
  const baseField = buildField(field, severity, {}, options);
  return { ...baseField, rule: createSetNormalizer(baseField.rule) };
}

/** Another resource, by name, path or self link. */
export function defineReferenceField(field: string, severity: Severity, options?: GcpFieldOptions): GcpField {
  const isSameReference = (declared: Json, live: Json): boolean =>
    comparePairwise(declared, live, isSameResourceReference);
  return defineTextField(
    field,
    severity,
    buildField(field, severity, { rule: toResourcePath, agrees: isSameReference, link: true }, options),
  );
}

/** A reference that Google fills in when the source has none. */
export function defineComputedReferenceField(field: string, severity: Severity, options?: GcpFieldOptions): GcpField {
  const defaults = { rule: toResourcePath, agrees: isSameResourceReference, link: true } as const;
  return defineComputedField(field, severity, buildField(field, severity, defaults, options));
}

/** Other resources, in any order. */
export function defineReferenceSetField(field: string, severity: Severity, options?: GcpFieldOptions): GcpField {
  return defineSetField(field, severity, buildField(field, severity, { rule: toShortName, link: true }, options));
}

/** The service account that a resource runs as. */
export function defineServiceAccountField(field: string, options?: GcpFieldOptions): GcpField {
  const defaults = { rule: normalizeAccountEmail, link: 'google_service_account' };
  return defineComputedField(field, 'high', buildField(field, 'high', defaults, options));
}

/** The keys of a map whose values are never retained. */
export function createKeysReader(path: string): FieldReader {
  return { from: [`${path}|keys`], to: (maps) => flattenObjects(maps).flatMap((map) => Object.keys(map)) };
}

/** Whether a block is there at all. What it holds is not retained. */
export function definePresenceField(field: string, severity: Severity, live = snakeToCamelCase(field)): GcpField {
  const createPresenceReader = (path: string): FieldReader =>
    mapReader(`${path}|present`, (value) => flattenJson(value).some((each) => each === true || isObject(each)) || null);
  return defineBooleanField(field, severity, {
    live: createPresenceReader(live),
    declared: createPresenceReader(field),
  });
}

export interface RecordSetColumn {
  /** The default is the Terraform path in camel case. */
  live?: string;
  rule?: Normalizer;
  /** As `GcpField.filter`. */
  filter?: FieldFilter;
  /** A value that means the same as none. `false` and 0 always do, unless this says otherwise. */
  unset?: Json;
}

/** A list of blocks whose order does not matter, compared on the listed columns. */
export function defineRecordSetField(
  field: string,
  severity: Severity,
  columns: Record<string, RecordSetColumn>,
  {
    live = snakeToCamelCase(field),
    only: shouldInclude,
  }: { live?: string; only?: (record: JsonObject) => boolean } = {},
): GcpField {
  const resolvedColumns = Object.entries(columns).map(([name, column]) => ({
    ...column,
    declared: name,
    live: column.live ?? snakeToCamelCase(name),
  }));
  const createRowsReader = (path: string, side: 'live' | 'declared'): FieldReader =>
    mapReader(path, (blocks) => {
      const rows = flattenObjects(blocks).map((block) => {
        const row: JsonObject = {};
        for (const column of resolvedColumns) {
          const value = normalizeCell(readFieldValue(block, column[side]) ?? null, column);
          if (value !== null) setAtPath(row, column.declared, value);
        }
        return row;
      });
      return blocks === null ? null : rows.filter((row) => shouldInclude?.(row) ?? true);
    });
  const allowlistPaths = {
    live: resolvedColumns.flatMap((column) => appendFieldFilter([`${live}.${column.live}`], column.filter)),
    declared: resolvedColumns.flatMap((column) => appendFieldFilter([`${field}.${column.declared}`], column.filter)),
  };
  return defineSetField(field, severity, {
    live: createRowsReader(live, 'live'),
    declared: createRowsReader(field, 'declared'),
    allowlistPaths,
  });
}

function setAtPath(row: JsonObject, path: string, value: Json): void {
  const [segment = '', ...rest] = path.split('.');
  const inner = asObject(row[segment]);
  if (rest.length > 0) setAtPath(inner, rest.join('.'), value);
  row[segment] = rest.length > 0 ? inner : value;
}

function normalizeCell(value: Json, { rule, unset }: RecordSetColumn): Json {
  const normalized = rule && !isUnset(value) ? rule(value) : value;
  if (isUnset(normalized)) return null;
  const isEmptyValue =
    unset === undefined ? ['false', '0'].includes(String(normalized)) : isSameValue(normalized, unset);
  return isEmptyValue ? null : normalized;
}

/** Fields that sit in a block, on each side. Either prefix may be empty. */
export function prefixFields(declaredPrefix: string, livePrefix: string, fields: GcpField[]): GcpField[] {
  const prefixPaths = (prefix: string, paths: string[]): string[] =>
    prefix === '' ? paths : paths.map((path) => `${prefix}.${path}`);
  const prefixReader = (prefix: string, reader: FieldReader): FieldReader => {
    const from = prefixPaths(prefix, getReaderPaths(reader));
    return typeof reader === 'string' ? from.join('') : { ...reader, from };
  };
  return fields.map(({ field, live, declared = field, allowlistPaths, ignoredBy, ...rest }) => ({
    ...rest,
    field: prefixPaths(declaredPrefix, [field]).join(''),
    live: prefixReader(livePrefix, live),
    declared: prefixReader(declaredPrefix, declared),
    ...(allowlistPaths && {
      allowlistPaths: {
        live: prefixPaths(livePrefix, allowlistPaths.live),
        declared: prefixPaths(declaredPrefix, allowlistPaths.declared),
      },
    }),
    ...(ignoredBy && { ignoredBy: prefixPaths(declaredPrefix, ignoredBy) }),
  }));
}

/** Fields in a block that has the same name on both sides. */
export function defineBlockFields(name: string, fields: GcpField[]): GcpField[] {
  return prefixFields(name, snakeToCamelCase(name), fields);
}

/** For blocks that the state fills in from elsewhere, such as a template: only what the source sets is compared. */
export function compareOnlyIfInCode(fields: GcpField[]): GcpField[] {
  return fields.map((field) => ({ ...field, onlyIfInCode: true }));
}

/** For an argument that the provider fills in when the source gives `""` or `[]`, as modules often do. */
export function treatEmptyAsUnset(field: GcpField): GcpField {
  return { ...field, declared: mapReader(field.declared ?? field.field, (value) => (isUnset(value) ? null : value)) };
}

/** For a list that is never empty, and that some views of the resource leave out. */
export function compareOnlyIfListed(field: GcpField): GcpField {
  const { from, to: transform } =
    typeof field.live === 'string' ? { from: [field.live], to: (value: Json) => value } : field.live;
  return { ...field, live: { from, to: (...values) => (values.every(isUnset) ? undefined : transform(...values)) } };
}

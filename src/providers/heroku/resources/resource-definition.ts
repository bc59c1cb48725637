import type { FieldFilter } from '../../../allowlist/field-path.ts';
import type { ComparedField, FieldReader } from '../../../drift/field.ts';
import type { Normalizer } from '../../../drift/normalizers.ts';
import type { DeclaredResource } from '../../../model/declared.ts';
import { getTeamName } from '../../../model/heroku-api.ts';
import type { HerokuResourceType } from '../../../model/heroku-inventory.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import type { MessageText } from '../../../model/message.ts';
import type { PartialObject } from '../../../model/partial.ts';
import { asArray, asObject, asText, isObject, sortUniqueStrings } from '../../../model/values.ts';
import type { Severity } from '../../../model/verdict.ts';
import type { HerokuAccount } from '../drift/account/index.ts';
import type { HerokuParentResource, HerokuParentType } from '../drift/account/parent-resources.ts';
import type { HerokuItemList, HerokuUnverifiedReason } from '../drift/account/snapshot.ts';
import type { HerokuParentResolver } from '../drift/parents.ts';

/** A captured resource, with where it was found. */
export interface CapturedHerokuResource {
  data: JsonObject;
  parent: HerokuParentResource;
  account: HerokuAccount;
}

export interface HerokuResourcePair extends CapturedHerokuResource {
  declared: DeclaredResource;
  parents: HerokuParentResolver;
}

/** Why a resource that nothing declares is not drift. */
export interface HerokuOwnership {
  reason: string;
  note: MessageText;
  /** It comes with its parent, and the inventory does not list it. */
  implied?: boolean;
}

/** Null when a person made it, and `unverifiedReason` when the capture cannot tell. */
export type HerokuOwnershipResult = HerokuOwnership | { unverifiedReason: HerokuUnverifiedReason } | null;

/** A compared field, with what the allowlists need to know about it. */
export interface HerokuField extends ComparedField {
  /** Reduces the value on both sides before it is stored. Required for free text, URLs and maps of variables. */
  filter?: FieldFilter;
  /** `list` computes the live value from another call, so `live` is not a path in the response to `call`. */
  isDerived?: boolean;
  /** The only one of the definition's `types` that has the attribute. */
  terraformType?: string;
  /** Returns the settings that depend on the matched pair, or null when the field is not compared for that pair. */
  getOverrides?(pair: HerokuResourcePair): Partial<ComparedField> | null;
}

/** One kind of Heroku resource, as data. */
export interface HerokuResourceDefinition {
  kind: HerokuResourceType;
  /** The Terraform types that declare it. `getImportType` picks the one to import it as, by default the first. */
  types: [string, ...string[]];
  getImportType?(parent: HerokuParentResource): string;
  /** For a type that two definitions share: the attribute that tells them apart, and this definition's value of it. */
  discriminator?: { attribute: string; is: string };
  parentType: HerokuParentType;
  /** The attributes that name its parent. None when it is the parent. */
  parentAttributes: string[];
  /** The id of the allowlist call that returns it. The fields of that call, or of its shape, are generated. */
  call: string;
  /** By default, the parent's listing of `call`. */
  list?(parent: HerokuParentResource, account: HerokuAccount): HerokuItemList;
  /** Without a name, a parent has one at most. `declared` is left out when two can have the same name. */
  name?: { live: FieldReader; declared?: FieldReader; rule?: Normalizer };
  /** Its id is the same under every parent, so it identifies nothing. */
  sharedId?: boolean;
  /** How to know it when Terraform gives no name or id, best first. */
  fallbackMatchers?: { live: FieldReader; declared: FieldReader }[];
  /** What the provider assumes for an argument that the source leaves out. */
  defaults?: PartialObject;
  fields: HerokuField[];
  /** Live paths that are retained without being compared, for a rule or the inventory. Each may end in `|filter`. */
  details?: string[];
  /** As `details`, for Terraform attributes. */
  attributes?: string[];
  /** Several resources may each manage a part of it. */
  shared?: boolean;
  severity: { unmanaged: Severity; missing: Severity };
  /** Null when the provider cannot import it. */
  importId(captured: CapturedHerokuResource & { name: string }): string | null;
  getOwnership?(captured: CapturedHerokuResource): HerokuOwnershipResult;
  /** Heroku lists it although there is nothing, like a feature that is off. It counts only when it is declared. */
  isInactive?(data: JsonObject): boolean;
  /** Why a declared one can be absent from a complete list without being gone, or a remark on its being gone. */
  absent?(context: Omit<HerokuResourcePair, 'data'>): HerokuUnverifiedReason | { remark: MessageText } | null;
}

/** The fields of `definition` that are compared for `pair`. */
export function resolveHerokuFields({ fields }: HerokuResourceDefinition, pair: HerokuResourcePair): ComparedField[] {
  return fields.flatMap((field) => {
    if (!field.getOverrides) return [field];
    const overrides = field.getOverrides(pair);
    return overrides ? [{ ...field, ...overrides }] : [];
  });
}

/** The attributes by which a resource names its app: `app` until version 5 of the provider. */
export const APP_PARENT = {
  parentType: 'app',
  parentAttributes: ['app_id', 'app'],
} satisfies Partial<HerokuResourceDefinition>;

/** Terraform converts `"true"` where a boolean is expected. */
export const normalizeHerokuBoolean: Normalizer = (value) =>
  value === 'true' || value === 'false' ? value === 'true' : value;

/** Reads a path, and has nothing to say when it is unset. */
export function createOptionalReader(
  path: string,
  convert: (text: string) => Json | undefined = (text) => text,
): FieldReader {
  return { from: [path], to: (value) => (typeof value === 'string' && value !== '' ? convert(value) : undefined) };
}

/** A copy in which `team.name` is set, whichever way the response names the team. */
export function normalizeTeam(data: JsonObject): JsonObject {
  const name = getTeamName(data);
  return name === null ? { ...data } : { ...data, team: { ...asObject(data.team), name } };
}

export function createIdImportFormatter(prefix: 'parent' | 'none'): HerokuResourceDefinition['importId'] {
  return ({ data, parent }) => {
    const id = asText(data.id);
    return id && (prefix === 'parent' ? `${parent.name}:${id}` : id);
  };
}

export const formatImportIdByName: HerokuResourceDefinition['importId'] = ({ parent, name }) =>
  `${parent.name}:${name}`;

/**
 * The names in a map of config vars. The provider manages only the names that it was given, so the declared ones must
 * be among the live ones, and the others are no drift.
 */
export function defineVariableNamesField(field: string): HerokuField {
  return {
    field,
    live: 'config_var_keys',
    filter: 'keys',
    isDerived: true,
    getOverrides: ({ declared }) => createVariableNameReaders(field, declared),
    agrees: (names, live) => new Set(asArray(names)).isSubsetOf(new Set(asArray(live))),
    severity: 'medium',
  };
}

function createVariableNameReaders(
  field: string,
  declared: DeclaredResource,
): Pick<ComparedField, 'declared' | 'live'> {
  const ignored = new Set(declared.ignoreChanges.flatMap(({ path }) => (path[0] === field ? path.slice(1, 2) : [])));
  const getVariableNames = (map: unknown): string[] =>
    isObject(map) ? Object.keys(map).filter((name) => !ignored.has(name)) : [];
  const declaredNames = new Set(
    [declared.code, declared.state].flatMap((attributes) => getVariableNames(attributes?.[field])),
  );
  return {
    declared: {
      from: [field],
      to: (map) => (getVariableNames(map).length > 0 ? sortUniqueStrings(getVariableNames(map)) : undefined),
    },
    live: {
      from: ['config_var_keys'],
      to: (names) => asArray(names).filter((name) => declaredNames.has(String(name))),
    },
  };
}

/** A config-vars response, which is a map, as one item that lists its names. */
export function toVariableNameList({ items, ...rest }: HerokuItemList, extraData: JsonObject = {}): HerokuItemList {
  const nameItems = items.map(({ data, evidence }) => ({
    data: { ...extraData, config_var_keys: sortUniqueStrings(Object.keys(data)) },
    evidence,
  }));
  return { ...rest, items: rest.unverifiedReason ? [] : nameItems };
}

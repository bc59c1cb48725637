// Hints are loaded at start-up with the provider registry, so they use plain values and never import the evaluator.
import type { StateObjectLocation } from '../model/declared.ts';
import type { Json } from '../model/json.ts';
import type { PartialObject, Unknown } from '../model/partial.ts';
import type { Cloud } from '../model/provider.ts';

/** What the Terraform reader needs to know of a provider. */
export interface TerraformHints {
  cloud: Cloud;
  /** The provider's local name, with which its resource types start. */
  name: string;
  /** The name that reports give a resource of `type`. Null when it does not come from the resource's arguments. */
  getShortName(type: string, attributes: PartialObject): string | Unknown | null;
  /** The arguments that distinguish two resources with the same type, project and short name. */
  identityArguments: readonly string[];
  /** The arguments of the provider block that its resources inherit. No other argument of that block is evaluated. */
  defaultArguments?: readonly string[];
  /** The entry of `defaultArguments` that supplies `attribute` of `type` when it is unset or empty, if any. */
  getInheritedDefault?(type: string, attribute: string, isDataSource: boolean): string | null;
  /** The value that the provider stores for a string argument. */
  normalizeArgument?(type: string, argument: string, value: string): string;
  /** Set when resources belong to a `project`, which a stack or a Terragrunt unit can supply. */
  projects?: ProjectHints;
  formulas?: FormulaHints;
  /** The arguments whose change replaces a resource, so that the ids in its state are out of date. */
  renameArguments?: readonly string[];
  /** Attributes that hold JSON which the provider builds from the block with no API call, by `TYPE.ATTRIBUTE`. */
  jsonAttributes?: ReadonlyMap<string, (block: BlockReader) => Json>;
  /** Provider-defined functions of one string, by unqualified name. An undefined result is unknown. */
  functions?: Readonly<Record<string, (argument: string) => string | undefined>>;
  backend?: BackendHints;
}

export interface ProjectHints {
  /** Whether a resource of `type` is in the project that its `project` argument or its provider block names. */
  isProjectScoped(type: string): boolean;
  /** Matches the `source` of a module that creates projects or works across them. */
  multiProjectModulePattern: RegExp;
}

/** Templates by attribute name. `{x}` is the last path segment of the attribute `x`, and `{x*}` is its full value. */
export type AttributeFormulas = Readonly<Record<string, string>>;

/** The attributes that the provider computes from a resource's arguments. */
export interface FormulaHints {
  byType: Readonly<Record<string, AttributeFormulas>>;
  /** Placeholders that are a transformation of an attribute's last path segment. */
  placeholders: Readonly<Record<string, { attribute: string; formatValue(value: string): string }>>;
  /** False makes the computed attributes unknown. `getString` returns null for a value that is not a known string. */
  isApplicable(type: string, getString: (attribute: string) => string | null): boolean;
}

/**
 * Evaluates the contents of a block. An unset argument is empty. So is an unknown one, and the reader's owner then
 * discards the result, so a caller handles neither unknown nor sensitive values.
 */
export interface BlockReader {
  getString(argument: string): string;
  getStringList(argument: string): string[];
  /** The nested blocks of `type`, with `dynamic` blocks expanded. */
  listBlocks(type: string): BlockReader[];
}

/** Returns a setting of a `backend` block: undefined when it is unset, and null when it is unknown. */
export type BackendSettingReader = (name: string) => string | null | undefined;

/** A state backend that `capture state` can read with this provider's credential. */
export interface BackendHints {
  /** The label of the `backend` block. */
  type: string;
  /** Whether `capture state` can read the backend that these literal settings and environment variables configure. */
  canCapture(getSetting: BackendSettingReader, environment: Readonly<Record<string, string | undefined>>): boolean;
  /** Null when the evaluated settings do not determine the object. */
  getStateObject(getSetting: BackendSettingReader, workspace: string): StateObjectLocation | null;
}

/** The hints of the provider that defines the resource or data source `type`. */
export function findTypeHints(providers: readonly TerraformHints[], type: string): TerraformHints | undefined {
  return providers.find(({ name }) => type.startsWith(name) && type[name.length] === '_');
}

import type { FieldFilter } from '../../../allowlist/field-path.ts';
import type { ComparedField, FieldReader } from '../../../drift/field.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Message } from '../../../model/message.ts';
import type { Severity } from '../../../model/verdict.ts';

/** A compared field, with what the allowlists and the inventory need to know about it. */
export interface GcpField extends ComparedField {
  /** Reduces the value on both sides before it is stored. Required for free text, URLs and expressions. */
  filter?: FieldFilter;
  /** Resources of another type add to it too, so it is not compared when the source is read and leaves it to them. */
  writtenByOthers?: boolean;
  /** Reads the live value for the inventory, where the compared form is not Terraform's. */
  displayReader?: FieldReader;
  /** Its live value names other resources. A Terraform type says how to read a name that is not a full path. */
  link?: string | true;
  /**
   * `env` and `names` are the keys of a map, and the inventory lists the first as `env_var_names`. Of `labels`, the
   * source is compared only on the keys that it declares.
   */
  contentType?: 'env' | 'names' | 'labels';
}

/**
 * How Terraform names a resource: the attribute for each slot of the definition's path that does not use the default.
 */
export type GcpSlotReaders = Record<string, FieldReader>;

export interface GcpTerraformType {
  type: string;
  /**
   * By default a slot is read from the attribute of its own name, and `{location}` from `zone`, `region` or
   * `location`, as the path has it. A value that is itself a path fills the earlier slots too.
   */
  naming?: GcpSlotReaders;
  /** The value of a slot that the source leaves out. */
  defaults?: Record<string, string>;
  fields: GcpField[];
  /** Attributes that are retained without being compared, for a rule or the inventory. Each may end in `|filter`. */
  attributes?: string[];
  /** Another name that the API may store for what the source says. */
  toStoredName?: (name: string) => string;
  /** Several blocks may declare the same resource without conflict. */
  shared?: boolean;
}

/** The `_iam_member`, `_iam_binding` and `_iam_policy` types of a definition. */
export interface IamFamily {
  /** The types' names up to `_iam_`. */
  prefix: string;
  naming: GcpSlotReaders;
  /** How an import id names the parent, when not by the definition's path. */
  importId?: string;
}

/** Detects that anyone can reach a resource. As a `FieldReader` it returns the text of `getMessage`. */
export interface GcpExposure extends Exclude<FieldReader, string> {
  getMessage(data: JsonObject): Message | null;
}

/** One resource type, as the API and Terraform each describe it. Its own `type` is the one offered for import. */
export interface GcpResourceDefinition extends GcpTerraformType {
  assetType: string;
  /**
   * The resource's name within its service, with a `{slot}` for each part of its identity. `{name*}` may hold slashes.
   * Definitions with the same service and path describe one resource type that the API shows in two shapes, and the
   * first is preferred.
   */
  path: string;
  /** For a resource that is a list inside its parent's asset, the list's key. Its `path` extends the parent's. */
  within?: string;
  /** Where the API's shape has the resource's name, if not at `name`. */
  nameField?: string;
  /** Slots that the asset's name does not give, or gives as a number. */
  liveNaming?: GcpSlotReaders;
  /** Another value of the `name` slot by which Terraform may refer to it. */
  alias?: string;
  /** Where Google assigns the `name` slot: the label that people know it by, on each side. */
  title?: { live: string; declared: string };
  /** Other Terraform types that manage the same resources. */
  variants?: GcpTerraformType[];
  /** Gives the type that would manage a live resource, where that depends on the resource. */
  typeFor?: FieldReader;
  /** Where the types are generations of one product, the newest. The inventory names it as `live_type`. */
  newest?: string;
  iam?: IamFamily[];
  /** Of its being missing or unmanaged. The default is medium. */
  severity?: Severity;
  /** An exposed resource that is unmanaged has high severity. */
  exposure?: GcpExposure;
  /** Gives true for what has been deleted and is still listed. */
  deleted?: FieldReader;
  /** Live paths that are not compared, and name other resources. The values are as `GcpField.link`. */
  links?: Record<string, string | true>;
  /** Gives the paths of the resources that it creates and deletes by itself. */
  owns?: FieldReader;
  /** Live paths that are retained without being compared, for a rule or the inventory. Each may end in `|filter`. */
  details?: string[];
  /** A template like `path`, or a function, when the import id is not the path. Null if it cannot be imported. */
  importId?: string | ((parts: Record<string, string>, data: JsonObject) => string) | null;
}

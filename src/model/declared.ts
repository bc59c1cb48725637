import type { Diagnostic, SourceLocation } from './diagnostic.ts';
import type { JsonObject } from './json.ts';
import type { MessageText } from './message.ts';
import type { PartialObject, Unknown } from './partial.ts';
import type { Cloud } from './provider.ts';

/**
 * One instance of a managed resource of a supported provider, as its source and its state have it.
 *
 * `code` and `state` have the layout of a state file, in which every nested block is a list, and hold only the fields
 * that allowlists/terraform.json retains.
 */
export interface DeclaredResource {
  /** The full address, prefixed `<root>::` when there are several roots or stacks. Unique. */
  address: string;
  /** The name of the root or stack. */
  root: string;
  type: string;
  /** The block's second label. */
  label: string;
  declaredAt: SourceLocation | null;
  stateFile: string | null;
  /** The arguments that the source sets; an absent key is not set. Null when no block declares this instance. */
  code: PartialObject | null;
  /** Every argument that the source sets, retained or not. */
  attributes?: readonly DeclaredAttribute[];
  /** Null when no state that was read records this instance. */
  state: JsonObject | null;
  /** What the resource's provider block supplies: `project`, `region`, `zone`, `default_labels`. */
  providerDefaults: PartialObject;
  /** `unknown` stands for any number of instances, even none: the block's `count` or `for_each` is not known. */
  instances: 'one' | 'unknown';
  /**
   * Set when only one side has the instance although both were read: it is `not_applied` yet, or `removed` from the
   * source and due to be destroyed.
   */
  pending: 'not_applied' | 'removed' | null;
  /** The id that an `import` block gives for an instance that is not in state yet. */
  importId: string | null;
  /** The identifying attributes that an `import` block gives in place of an id. */
  importIdentity?: PartialObject;
  ignoreChanges: IgnoredChange[];
  references: ResourceReference[];
  /** Arguments that refer to a data source, such as `app_id = data.heroku_app.web.id`. */
  lookups?: DataSourceReference[];
  /** Set when the source declares it only under values that may not be the applied ones. Its absence proves nothing. */
  assumption?: { reason: string; note: MessageText };
  /** Remarks for the finding: tainted, deposed, moved. */
  notes: MessageText[];
}

export interface DeclaredAttribute {
  /** The dotted path without block indexes. */
  path: string;
  /** How much of its value `code` holds. A `sensitive` value is there as unknown. */
  retention: 'full' | 'partial' | 'sensitive' | 'none';
}

export interface IgnoredChange {
  /** The steps of the path without list indexes: `['labels', 'team']`. Empty for `all`. */
  path: string[];
  at: SourceLocation;
}

/** An argument that refers to another resource, directly or through variables, locals and module outputs. */
export interface ResourceReference {
  /** The argument's dotted path without list indexes, or `depends_on`. */
  field: string;
  /** The `address` of the resource referred to. */
  address: string;
  /** The attribute of it that is read, such as `id`, or null for the whole resource. */
  attribute: string | null;
}

export interface DataSourceReference {
  field: string;
  /** The data source's type, and the `name` that it is given. */
  type: string;
  name: string;
  attribute: string | null;
}

/** An input that was not read and might own live resources. Null in a bound means that it could be any. */
export interface Blocker {
  root: string;
  /** A code such as `remote_backend`, `absent_module` or `unreadable_state`. */
  reason: string;
  /** What was not read. */
  message: MessageText;
  /** What the user can do about it. */
  advice: MessageText;
  at: { file: string; line?: number } | null;
  clouds: Cloud[] | null;
  /** Terraform types. */
  types: string[] | null;
  /** Project ids or app names. */
  scopes: (string | Unknown)[] | null;
  /** Short names, when the input is known to own no others. */
  names?: (string | Unknown)[];
}

export interface TerraformRoot {
  name: string;
  /** The root's directory, or null for a state that belongs to none. */
  directory: string | null;
  workspace: string;
  stateFiles: string[];
  varFiles: string[];
  /** `stateObject` is set when `capture state` can read the backend and the source names this workspace's object. */
  backend: { type: string; at: SourceLocation; stateObject: StateObjectLocation | null } | null;
}

export interface StateObjectLocation {
  bucket: string;
  name: string;
}

/** The result of reading a workspace's Terraform source, states and plans. */
export interface TerraformAnalysis {
  roots: TerraformRoot[];
  /** Sorted by address. */
  resources: DeclaredResource[];
  blockers: Blocker[];
  diagnostics: Diagnostic[];
  /** From a state if there is one, else the source's `required_version`. */
  terraformVersion: string | null;
  /** The variables whose value `TF_VAR_*` gives, or gave in an earlier parse. */
  environmentNames: string[];
  /** Every file that was read. */
  files: { path: string; role: 'source' | 'state' | 'plan' | 'var_file'; sha256: string }[];
  /** The names of module calls and variables, which hint at AI workloads. */
  names: { kind: 'module' | 'variable'; name: string; at: SourceLocation }[];
}

/** The Terraform flags. Paths are absolute; `root` is the part before `=` in `ROOT=FILE`. */
export interface TerraformInputs {
  roots: string[];
  states: BoundFile[];
  plans: BoundFile[];
  /**
   * `--var-file` and `--var` in the order given, because the later one wins. A null value is unknown: an earlier
   * parse of this run was given it, and values are never stored.
   */
  variables: (BoundFile | { name: string; value: string | null })[];
  /** Each is `NAME` or `ROOT=NAME`. */
  workspaces: string[];
  /** Paths that the run remembers and that are not read: they are gone, or a received run names them. */
  unavailable?: (BoundFile & { role: 'root' | 'state' | 'plan' | 'var_file' | 'billing' })[];
  /** The plans were given to an earlier parse, so the files may have changed since they were made. */
  hasRememberedPlans?: boolean;
  /** `TF_VAR_*` and `TF_WORKSPACE` are read from here. */
  environment?: Readonly<Record<string, string | undefined>>;
  /** The variables that `TF_VAR_*` set in an earlier parse of this run. Without a value now, they are unknown. */
  environmentNames?: string[];
}

export interface BoundFile {
  root: string | null;
  path: string;
}

import type { ListingStatus } from '../../../../drift/drift-input.ts';
import type { Diagnostic } from '../../../../model/diagnostic.ts';
import type { Evidence, Gap } from '../../../../model/drift-report.ts';
import type { GcpMethod } from '../../../../model/gcp-inventory.ts';
import type { JsonObject } from '../../../../model/json.ts';
import type { Message, MessageText } from '../../../../model/message.ts';

/** One live resource, whichever way it was captured, after the sources that saw it have been reconciled. */
export interface GcpAsset {
  /** Such as `compute.googleapis.com/Instance`; a key of the allowlist's `shapes`. */
  assetType: string;
  /**
   * The full resource name, `//service/projects/ID/...`, in canonical form: the project's id in place of its number, a
   * GKE cluster under `locations`, a service account by its email and a DNS zone by its name.
   */
  name: string;
  /** The project's id. */
  project: string;
  /** Lower case; null for a global resource. */
  location: string | null;
  /** The resource in its service's own REST shape, with today's key names. */
  data: JsonObject;
  /** Set when only a summary was captured, such as a search result: it exists, and its settings are unknown. */
  summary?: true;
  /** A summary's display name, by which a resource with a generated id is matched. */
  displayName?: string;
  /** Whether a path that `data` lacks is unset, and not merely uncaptured. */
  isPathCaptured(path: string): boolean;
  evidence: Evidence;
  /** What a finding that rests on it should add, such as that only the asset inventory, which lags, saw it. */
  caveats: Message[];
}

/** The IAM policy of a project or of a resource. */
export interface GcpPolicy extends Pick<GcpAsset, 'assetType' | 'name' | 'project' | 'evidence' | 'caveats'> {
  /** `bindings[]`, each with `role`, `members` and `condition`. */
  policy: JsonObject;
}

export interface GcpProject {
  id: string;
  number: string | null;
  /** `ACTIVE` or `DELETE_REQUESTED`, when known. */
  state: string | null;
  /** The id of the billing account that pays for it, when known. */
  billingAccount?: string;
}

/** Whether Terraform declares a resource of this type in the project or, with `policy`, a grant on one. */
export type GcpDeclarationPredicate = (assetType: string, project: string, policy: boolean) => boolean;

/** What the captures say of Google Cloud. */
export interface GcpLive {
  /** Null when the run has no inventory capture of Google Cloud. */
  capture: {
    capturedAt: string;
    method: GcpMethod;
    enableOffered: boolean;
    enableAccepted: boolean;
    /** Each names its call. */
    warnings: MessageText[];
    /** Counts of the asset types that have no shape. */
    unmapped: Record<string, number>;
  } | null;
  /** The projects that were asked for. */
  projects: GcpProject[];
  assets: GcpAsset[];
  policies: GcpPolicy[];
  /** Whether a resource of this type would have been seen. `project` is an id or a number. */
  getCoverage(assetType: string, project: string, location: string | null): ListingStatus;
  /** The same for the IAM policies of resources of this type. */
  getPolicyCoverage(assetType: string, project: string): ListingStatus;
  /** An API that is off is a gap worth closing only where Terraform declares something that it would have listed. */
  listGaps(isDeclared: GcpDeclarationPredicate): Gap[];
  diagnostics: Diagnostic[];
}

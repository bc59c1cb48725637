import type { Blocker, DeclaredResource } from '../model/declared.ts';
import type { Diagnostic } from '../model/diagnostic.ts';
import type { DriftReport, Evidence, Finding, Gap } from '../model/drift-report.ts';
import type { JsonObject } from '../model/json.ts';
import type { MessageText } from '../model/message.ts';
import type { PartialObject, Unknown } from '../model/partial.ts';
import type { Cloud } from '../model/provider.ts';
import type { Severity } from '../model/verdict.ts';
import type { ComparedField } from './field.ts';

/** The live and the expected resources of one cloud, in a form that is independent of the provider. */
export interface DriftInput {
  provider: Cloud;
  /** Whether the run has an inventory capture of this cloud, even a failed one. */
  captured: boolean;
  live: LiveResource[];
  expectedResources: ExpectedResource[];
  /** Whether the captures would have listed an expected resource that matched nothing. */
  getCoverage(expectedResource: ExpectedResource): ListingStatus;
  gaps: Gap[];
  diagnostics: Diagnostic[];
}

/** Why a verdict cannot be given. `reason` becomes the finding's. */
export interface UnverifiedReason {
  reason: string;
  note: MessageText;
}

export interface LiveResource {
  kind: string;
  /** Canonical: unique within the cloud, the same in every run, and equal to the `key` of its expected resource. */
  key: string;
  /** Other keys by which an expected resource may match it, such as a UUID. */
  aliases?: string[];
  scope: string | null;
  location: string | null;
  name: string;
  /** `name` is a generated id, and the capture lacks the display name that Terraform knows it by. */
  isNameUnknown?: boolean;
  /** The Terraform type that would manage it. */
  type: string;
  /** Every type that could, when there are several. */
  terraformTypes?: readonly string[];
  data: JsonObject;
  /** Whether an absent path means "unset". It does not when the capture never retained that field. */
  isPathCaptured(path: string): boolean;
  evidence: Evidence | null;
  importId: string | null;
  /** The verdict when no expected resource matches it. `reason` names the rule. */
  defaultVerdict: {
    verdict: 'unmanaged' | 'platform_owned' | 'unverified' | 'in_sync';
    reason: string;
    severity: Severity;
    note?: MessageText;
  };
  /** Why a path that `data` lacks could not be read, when a call for it failed. Agreement elsewhere then proves too little. */
  getReadFailure?(path: string): UnverifiedReason | null;
  /** Added to a finding that reports drift, such as that the capture's source can lag. */
  caveats?: MessageText[];
}

/** What a declared resource says should exist. Most have one of these; an IAM policy has one for each grant. */
export interface ExpectedResource {
  declared: DeclaredResource;
  /** Null for a type that has no resource definition. */
  kind: string | null;
  /** The canonical key, or null when part of the identity is unknown. */
  key: string | null;
  /** Tried before `key`, such as the UUID in state. */
  aliases?: string[];
  /** Null where the kind has no such thing. */
  scope: string | Unknown | null;
  location: string | Unknown | null;
  name: string | Unknown;
  /** The source and state to compare, when they are not the declared resource's own. */
  code?: PartialObject | null;
  state?: JsonObject | null;
  getFields(live: LiveResource): readonly ComparedField[];
  /** The attributes by which it was matched, which agree with the live resource by that alone. */
  identifiedBy?: readonly string[];
  /** When the state says that it was created, in milliseconds since the epoch. */
  createdAt?: number;
  /** Set when its identity rests on an assumption, which can match a live resource and cannot prove one absent. */
  assumption?: UnverifiedReason;
  /** Of its being missing. */
  severity: Severity;
  /** Other expected resources that match the same live resource are no conflict, as when two modules enable one service. */
  shared?: boolean;
}

export type ListingStatus =
  /** A complete listing would have shown it. */
  | {
      status: 'complete';
      evidence: Evidence | null;
      notes?: MessageText[];
      /** When the listing was read, and the latest creation time of a resource that it is sure to hold. */
      listing?: { readAt: string; includesUntil: number };
    }
  | { status: 'out_of_scope' }
  /** Its absence proves nothing. */
  | ({ status: 'gap' } & UnverifiedReason);

/** A finding with what it was made from, for the inventories and the cost of drift. */
export interface DriftOutcome {
  finding: Finding;
  expectedResource: ExpectedResource | null;
  live: LiveResource | null;
  /** The unread Terraform that might own `live`, when that made the finding unverified. */
  blocker?: Blocker;
}

export interface DriftComparison {
  report: DriftReport;
  /** In the order of the report's resources. */
  outcomes: DriftOutcome[];
  diagnostics: Diagnostic[];
}

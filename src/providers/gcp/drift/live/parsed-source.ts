import type { Evidence, Gap } from '../../../../model/drift-report.ts';
import type { GcpMethod } from '../../../../model/gcp-inventory.ts';
import type { Message, MessageText } from '../../../../model/message.ts';
import type { ScopedProject } from '../../allowlist/projects.ts';
import type { GcpAsset, GcpPolicy, GcpProject } from './types.ts';

/** The ways to learn of a resource, the most reliable first. */
export const GCP_CAPTURE_ROUTES = ['service', 'inventory', 'export', 'search'] as const;
export type GcpCaptureRoute = (typeof GCP_CAPTURE_ROUTES)[number];

/** A resource as one listing returned it. */
export interface AssetObservation extends Omit<GcpAsset, 'caveats'> {
  route: GcpCaptureRoute;
  /** Another name by which a policy may refer to it, with a numeric id. */
  alias?: string;
}

export interface PolicyObservation extends Omit<GcpPolicy, 'caveats'> {
  route: GcpCaptureRoute;
}

/** A gap with the parts of its `detail`, by which gaps with one cause are merged. */
export interface ListingGap extends Gap {
  /** `name` is a call id, or the name of a file that gcloud wrote. */
  failure?: { type: 'call' | 'file'; name: string; cause: MessageText };
}

/** A part of a listing that was not read. */
export interface CoverageGap {
  /** Null when it could be anywhere. */
  location: string | null;
  gap: ListingGap;
  /** When the gap is reported, or is worth closing, only if Terraform declares what it hides. */
  ifDeclared?: 'reported' | 'closable';
}

/** A listing, which may have taken many calls, as proof that what it lacks does not exist. */
export interface ListingCoverage {
  route: GcpCaptureRoute;
  /** Asset types, and the policy kinds of asset types. */
  kinds: ReadonlySet<string>;
  /** The locations that it covers, when not all. */
  locations?: string[];
  /** It was made for each resource of this type, so it is no more complete than their listing. */
  parentType?: string;
  /** It was made because the asset inventory lags for its kinds. */
  confirms?: boolean;
  /** What a finding must add when it rests on what this listing lacks. */
  caveat?: Message;
  coverageGaps: CoverageGap[];
  evidence: Evidence | null;
}

/** What one source says, before its listings are reconciled. */
export interface ParsedGcpSource {
  capturedAt: string;
  /** The earliest that its listings can have been read, when that is before `capturedAt`. */
  readNotBefore?: string;
  method: GcpMethod;
  enableOffered: boolean;
  enableAccepted: boolean;
  projects: (GcpProject & ScopedProject)[];
  observations: Iterable<AssetObservation>;
  policies: Iterable<PolicyObservation>;
  /** A project's listings. Some depend on the parents that it turned out to have. */
  listCoverages(project: ScopedProject, assets: readonly AssetObservation[]): ListingCoverage[];
  /** The gaps of folders and organisations whose projects could not all be found. */
  containerGaps: Gap[];
  /** The gaps of projects that were asked for and that it does not hold. */
  absentProjectGaps: Gap[];
  warnings: MessageText[];
  /** Complete once `observations` has been read. */
  unmapped: Map<string, number>;
}

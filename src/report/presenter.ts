import type { ArtifactName, Artifacts } from '../model/artifacts.ts';
import type { Finding } from '../model/drift-report.ts';
import type { JsonObject } from '../model/json.ts';
import type { Provider, SourceName } from '../model/provider.ts';
import type { PublicNames } from './anonymize/public-names.ts';
import type { HtmlContent } from './html/markup.ts';
import type { Report, ReportInventory, ReportResource } from './report.ts';
import type { ReportTable } from './tables.ts';

import type { TerminalStyle } from './terminal/style.ts';

export type FindingLookup = (findingId: string | null | undefined) => Finding | undefined;

/** What the reports need to know of a provider. Every command loads it, so anything large is behind a `load` method. */
export interface ProviderPresenter {
  provider: Provider;
  /** What a scope is called, such as `project`. */
  scopeNoun: string;
  /** A type of scope that contains other scopes and is listed beside them, such as a team beside its apps. */
  parentScope?: {
    noun: string;
    prefix: string;
    /** The allowlist id of the call that lists a parent's members. */
    listingCall: string;
    /** Each live scope that has a parent, with the parent's name. */
    listMembers(resources: ReportResource[]): [scope: string, parent: string][];
  };
  /** The labels of scopes whose ids are opaque. */
  listScopeLabels?(artifacts: Artifacts): [scope: string, label: string][];

  /** The artifact that lists its resources. */
  inventoryArtifact?: ArtifactName;
  /** Its other artifacts that a report reads. */
  detailArtifacts?: ArtifactName[];
  /** Null without its inventory artifact. The links are indexes into its own `resources`. */
  buildInventory?(artifacts: Artifacts, getFinding: FindingLookup): ReportInventory | null;
  /** The id that matches `resource` between two runs, where `resource.id` is not stable. */
  getStableId?(resource: ReportResource): string | null;

  /** For a capture that was made with the vendor's CLI. */
  cli?: {
    command: string;
    matchesManifest(manifest: JsonObject): boolean;
    /** What its inventory records of the capture, if there is one. */
    getCaptureMetadata(artifacts: Artifacts): { captured_at?: string | null } | null | undefined;
  };

  /** Its section in the summary of `discover` and `parse`. */
  formatSummaryLines?(artifacts: Artifacts, style: TerminalStyle): string[];
  /** Its lines in the spend section of that summary. */
  formatSpendSummaryLines?(artifacts: Artifacts): string[];
  /** Its usage section in the output of `spend`. */
  formatUsageLines?(artifacts: Artifacts): string[];
  /** The title of the card that lists its `usage_units`. */
  usageUnitsTitle?: string;
  /** The FOCUS `ServiceCategory` of all its services. Default: inferred from each service's name. */
  serviceCategory?: string;

  loadSections?(): Promise<ProviderSections>;
  loadPublicNames(): Promise<PublicNames>;
}

/** What a provider adds to the HTML report and to the workbook. */
export interface ProviderSections {
  renderUsageCard(report: Report): HtmlContent;
  /** By sheet name. Null omits the sheet. */
  buildUsageSheets(report: Report): Record<string, ReportTable | null>;
}

/** What the HTML and workbook renderers receive beside the report. */
export interface RenderContext {
  presenters: readonly ProviderPresenter[];
  sections: ProviderSections[];
}

export async function loadRenderContext(presenters: readonly ProviderPresenter[]): Promise<RenderContext> {
  return {
    presenters,
    sections: await Promise.all(presenters.flatMap((presenter) => presenter.loadSections?.() ?? [])),
  };
}

export function findPresenter(
  presenters: readonly ProviderPresenter[],
  provider: string,
): ProviderPresenter | undefined {
  return presenters.find((presenter) => presenter.provider === provider);
}

/** Terraform state has no presenter, and its scopes are stacks. */
export function getScopeNoun(presenters: readonly ProviderPresenter[], provider: SourceName): string {
  return findPresenter(presenters, provider)?.scopeNoun ?? 'stack';
}

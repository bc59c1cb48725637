import type { AiProfile } from '../model/ai-profile.ts';
import type { ContextSignals } from '../model/context-signals.ts';
import type { DriftReport, Finding, Gap } from '../model/drift-report.ts';
import type { JsonObject } from '../model/json.ts';
import type { Capture, Source } from '../model/manifest.ts';
import type { StoredMessages } from '../model/message.ts';
import type { OpenaiUsage } from '../model/openai-usage.ts';
import type { Cloud, SourceName } from '../model/provider.ts';
import type { SpendProfile } from '../model/spend-profile.ts';
import type { Verdict } from '../model/verdict.ts';

/**
 * All that a report can say about a run. Every format renders this and reads no other data of the run, so anonymizing it once
 * anonymizes them all. A part is null when the run has no such artifact.
 */
export interface Report {
  /** The name of the run directory. Null when anonymized. */
  run: string | null;
  anonymized: boolean;
  rendered_at: string;
  sources: ReportSource[];
  calls: ReportCall[];
  drift: Omit<DriftReport, 'gaps' | 'format_version'> | null;
  /** From every source: drift, spend and captures. */
  gaps: Gap[];
  inventory: ReportInventory | null;
  spend: SpendProfile | null;
  usage: OpenaiUsage | null;
  signals: ContextSignals | null;
  ai: AiProfile | null;
  /** Warnings that apply to the entire report. */
  cautions: string[];
  messages?: StoredMessages;
}

/** The reason of a gap for spend that could not be priced. */
export const SPEND_UNKNOWN = 'spend_unknown';

export interface ReportSource extends Pick<Source, 'provider' | 'account' | 'method' | 'status' | 'consent'> {
  scopes: string[];
  /** Null when a vendor CLI's manifest gives no date. */
  captured_at: string | null;
  endpoint: string | null;
}

export interface ReportCall extends Pick<Capture, 'call' | 'status' | 'http_status' | 'note' | 'messages'> {
  provider: SourceName;
  scope: string | null;
  /** Method, host and path, or a vendor CLI's command line. Null when nothing was sent. */
  request: string | null;
  /** It left no gap: the response was complete, or no request was needed. */
  isComplete: boolean;
  items: number | null;
  captured_at: string | null;
}

export interface ReportInventory {
  resources: ReportResource[];
  links: ReportDependency[];
  /** Asset types that were counted and not listed. */
  uncompared: { type: string; count: number }[];
}

/** A resource of any provider's inventory, with what the drift report knows of it. */
export interface ReportResource {
  provider: Cloud;
  /** Its id in the drift report, or else its key in its inventory. */
  id: string;
  scope: string | null;
  location: string | null;
  type: string;
  name: string;
  category: string;
  /** A standalone resource, as opposed to a setting of one. */
  primary: boolean;
  seen_in: string;
  verdict: Verdict | null;
  address: string | null;
  monthly_cost: Finding['monthly_cost'];
  config: JsonObject;
}

/** `from` and `to` are indexes into `resources`. */
export interface ReportDependency {
  from: number;
  to: number;
  relationship: string;
}

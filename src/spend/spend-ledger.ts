import type { MessageText } from '../model/message.ts';
import type { Reconciliation, UnknownSpend, UsageUnits } from '../model/spend-profile.ts';
import type { CaptureSet } from '../run/captures.ts';
import type { CostCenters } from './cost-centers.ts';
import type { BillingStatement } from './ledger.ts';
import type { MonthlySpend } from './months.ts';
import type { BillingExport, SourceSelection } from './select.ts';

/** Every billing file and spend capture, after overlapping sources have been resolved. */
export interface SpendLedger {
  /** Every source that was read, whether or not it is in the totals. */
  statements: BillingStatement[];
  /** The spend that is in the totals. */
  months: MonthlySpend[];
  /** Includes the superseded exports, which may be the only ones that name resources. */
  exports: BillingExport[];
  alternatives: SourceSelection['alternatives'];
  reconciliation: Reconciliation[];
  units: UsageUnits[];
  unknown: UnknownSpend[];
  /** The part of `unknown` that the captures themselves report. */
  unknownFromCaptures: UnknownSpend[];
  centers: CostCenters;
  captures: CaptureSet;
  /** `--month`. */
  requestedMonth: string | undefined;
  workspace: string;
  now: Date;
  /** The warnings and notes about a file or capture, each prefixed with its name. */
  getSourceWarnings(source: string): MessageText[];
}

import { REPORT_COLUMN_PREFIX } from '../../model/spend-profile.ts';
import type { BillingLayout, HeaderTranslation, Preamble, ProviderFileFormats, TableRow } from './layout.ts';
import { toColumnKey } from './layout.ts';
import { NotBillingDataError } from './problems.ts';

/** Detects the layout of a table among those of every provider. */
export class LayoutDetector {
  private readonly formats: readonly ProviderFileFormats[];
  /** The files that can be read, for error messages. */
  readonly description: string;

  constructor(formats: readonly ProviderFileFormats[], description: string) {
    this.formats = formats.toSorted((a, b) => a.detectionOrder - b.detectionOrder);
    this.description = description;
  }

  /** Throws `NotBillingDataError` for a known table that must not be read as billing data. */
  detectLayout(keys: ReadonlySet<string>, preamble: Preamble, file: string): BillingLayout | undefined {
    const rejectionReason = this.getRejectionReason(keys);
    if (rejectionReason) throw new NotBillingDataError(file, rejectionReason);
    for (const { layouts } of this.formats) {
      const match = layouts.find((layout) =>
        layout.matchesHeader((field) => layout.columns[field]?.some((key) => keys.has(key)) ?? false, keys, preamble),
      );
      if (match) return match;
    }
    return undefined;
  }

  translateHeader(header: TableRow, followingRows: readonly TableRow[]): HeaderTranslation | undefined {
    return this.formats
      .values()
      .map((format) => format.translateHeader?.(header, followingRows))
      .find((translation) => translation !== null && translation !== undefined);
  }

  private getRejectionReason(keys: ReadonlySet<string>): string | null {
    const markerKey = toColumnKey(REPORT_COLUMN_PREFIX);
    const isArtifact =
      (keys.has('formatversion') && keys.has('generatedat')) ||
      keys.has('metadatareportdate') ||
      keys.has('metadatadiscoverytimestamp');
    if (isArtifact || keys.values().some((key) => key.startsWith(markerKey)))
      return 'is one of stocktake’s own reports, which are never read back in';
    for (const format of this.formats) {
      const reason = format.getRejectionReason?.(keys);
      if (reason) return reason;
    }
    if (keys.has('lineitemunblendedcost') || keys.has('metercategory')) return 'is billing data of another provider';
    return null;
  }
}

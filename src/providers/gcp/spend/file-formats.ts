import type { ProviderFileFormats } from '../../../spend/files/layout.ts';
import { costTableLayout } from './cost-table.ts';
import { billingExportLayout } from './export.ts';
import { focusLayout } from './focus.ts';
import { legacyExportLayout } from './legacy.ts';
import { reportsLayout } from './reports.ts';
import { translateReportsHeader } from './translated-reports.ts';

export const GCP_FILE_FORMATS: ProviderFileFormats = {
  detectionOrder: 2,
  layouts: [focusLayout, legacyExportLayout, reportsLayout, costTableLayout, billingExportLayout],
  translateHeader: translateReportsHeader,
};

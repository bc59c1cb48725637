export const REPORT_FORMATS = ['html', 'markdown', 'csv', 'xlsx', 'focus', 'mermaid', 'import'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export const REPORT_TABLE_NAMES = ['drift', 'inventory', 'spend', 'gaps'] as const;
export type ReportTableName = (typeof REPORT_TABLE_NAMES)[number];

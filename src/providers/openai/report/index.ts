import type { ProviderPresenter } from '../../../report/presenter.ts';
import { formatOpenaiUsageLines, formatOpenaiUsageSummary } from './summary.ts';

export const openaiPresenter: ProviderPresenter = {
  provider: 'openai',
  scopeNoun: 'project',
  listScopeLabels: ({ openaiUsage }) => openaiUsage?.metadata.projects.map(({ id, label }) => [id, label]) ?? [],
  detailArtifacts: ['openaiUsage'],
  formatSpendSummaryLines: formatOpenaiUsageSummary,
  formatUsageLines: formatOpenaiUsageLines,
  serviceCategory: 'AI and Machine Learning',
  loadSections: async () => (await import('./usage-sections.ts')).openaiReportSections,
  loadPublicNames: async () => (await import('./public-names.ts')).OPENAI_PUBLIC_NAMES,
};

import type { TerraformAnalysis } from '../../model/declared.ts';
import { getCloudForType, SOURCE_TITLES } from '../../model/provider.ts';
import { sortUniqueStrings } from '../../model/values.ts';
import type { ProviderModule } from '../types.ts';
import { renderCustomRole } from './allowlist/role.ts';
import { gcpPresenter } from './report/index.ts';
import { gcpTerraformHints } from './terraform/index.ts';

export const gcpProvider: ProviderModule = {
  id: 'gcp',
  title: SOURCE_TITLES.gcp,
  terraform: gcpTerraformHints,
  presenter: gcpPresenter,
  scopeOptions: ['projects', 'folders', 'organizations', 'billingTable'],
  listDeclaredScopes: listDeclaredProjects,
  loadCollector: async () => (await import('./collect/index.ts')).planGcp,
  loadExportImporter: async () => (await import('./collect/from-file.ts')).captureAssetExports,
  loadScriptGenerator: async () => (await import('./collect/script.ts')).generateGcpScript,
  formatCustomRole: renderCustomRole,
  loadAnalyzer: async () => (await import('./analyzer.ts')).analyzeGcp,
  loadSpendSource: async () => (await import('./spend/index.ts')).gcpSpendSource,
  loadMessageCatalogs: async () => (await import('./messages.ts')).GCP_MESSAGE_CATALOGS,
};

const PROJECT_ID = /^(?:[a-z0-9.-]+:)?[a-z][a-z0-9-]*[a-z0-9]$/;

function listDeclaredProjects({ resources }: TerraformAnalysis): string[] {
  const projectIds = resources.flatMap(({ type, state, code, providerDefaults }) => {
    if (getCloudForType(type) !== 'gcp') return [];
    const key = type === 'google_project' ? 'project_id' : 'project';
    const project = state?.[key] || (code?.[key] ?? providerDefaults[key]);
    return typeof project === 'string' ? [project.replace(/^projects\//, '')] : [];
  });
  return sortUniqueStrings(projectIds).filter((project) => PROJECT_ID.test(project));
}

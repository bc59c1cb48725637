import type { TerraformAnalysis } from '../../model/declared.ts';
import { SOURCE_TITLES } from '../../model/provider.ts';
import { asText, sortUniqueStrings } from '../../model/values.ts';
import type { ProviderModule } from '../types.ts';
import { herokuPresenter } from './report/index.ts';
import { herokuTerraformHints } from './terraform/index.ts';

export const herokuProvider: ProviderModule = {
  id: 'heroku',
  title: SOURCE_TITLES.heroku,
  terraform: herokuTerraformHints,
  presenter: herokuPresenter,
  scopeOptions: ['apps', 'teams'],
  listDeclaredScopes: listDeclaredApps,
  loadCollector: async () => (await import('./collect/index.ts')).planHeroku,
  loadScriptGenerator: async () => (await import('./collect/script.ts')).generateHerokuScript,
  loadAnalyzer: async () => (await import('./analyzer.ts')).analyzeHeroku,
  loadSpendSource: async () => (await import('./spend/index.ts')).herokuSpendSource,
  loadMessageCatalogs: async () => (await import('./messages.ts')).HEROKU_MESSAGE_CATALOGS,
};

function listDeclaredApps({ resources }: TerraformAnalysis): string[] {
  const apps = resources.filter(({ type }) => type === 'heroku_app');
  return sortUniqueStrings(apps.flatMap(({ state, code }) => asText(state?.name) ?? asText(code?.name) ?? []));
}

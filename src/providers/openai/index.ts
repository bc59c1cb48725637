import { SOURCE_TITLES } from '../../model/provider.ts';
import type { ProviderModule } from '../types.ts';
import { openaiPresenter } from './report/index.ts';

export const openaiProvider: ProviderModule = {
  id: 'openai',
  title: SOURCE_TITLES.openai,
  presenter: openaiPresenter,
  scopeOptions: ['openaiProjects'],
  isInUse: ({ env, code }) => code.usesOpenai || Boolean(env.OPENAI_ADMIN_KEY),
  loadCollector: async () => (await import('./collect/index.ts')).planOpenai,
  loadSpendSource: async () => (await import('./spend/index.ts')).openaiSpendSource,
  loadMessageCatalogs: async () => (await import('./messages.ts')).OPENAI_MESSAGE_CATALOGS,
};

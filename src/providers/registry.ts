// The only file outside a provider's directory that imports it.

import type { Provider } from '../model/provider.ts';
import type { ProviderPresenter } from '../report/presenter.ts';
import type { SpendSource } from '../spend/spend-source.ts';
import type { TerraformHints } from '../terraform/hints.ts';
import { gcpProvider } from './gcp/index.ts';
import { herokuProvider } from './heroku/index.ts';
import { openaiProvider } from './openai/index.ts';
import type { ProviderModule } from './types.ts';

const MODULE_BY_ID: Record<Provider, ProviderModule> = {
  gcp: gcpProvider,
  heroku: herokuProvider,
  openai: openaiProvider,
};

/** In the order in which they are offered and reported. */
export const PROVIDER_MODULES: readonly ProviderModule[] = Object.values(MODULE_BY_ID);

export const TERRAFORM_HINTS: readonly TerraformHints[] = PROVIDER_MODULES.flatMap(({ terraform }) => terraform ?? []);

export const PROVIDER_PRESENTERS: readonly ProviderPresenter[] = PROVIDER_MODULES.map(({ presenter }) => presenter);

export function getProviderModule(id: Provider): ProviderModule {
  return MODULE_BY_ID[id];
}

export function loadSpendSources(): Promise<SpendSource[]> {
  return Promise.all(PROVIDER_MODULES.map((provider) => provider.loadSpendSource()));
}

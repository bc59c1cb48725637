import { Unknown } from '../../../model/partial.ts';
import type { TerraformHints } from '../../../terraform/hints.ts';

/** Reports name a resource of any other type after its parent. */
const TOP_LEVEL_TYPES = new Set(['heroku_app', 'heroku_pipeline', 'heroku_space']);

export const herokuTerraformHints: TerraformHints = {
  cloud: 'heroku',
  name: 'heroku',
  getShortName: (type, { name }) =>
    TOP_LEVEL_TYPES.has(type) && (typeof name === 'string' || name instanceof Unknown) ? name : null,
  identityArguments: ['role', 'region'],
};

import { appendFieldFilter, mergeFieldPaths, selectLeafPaths } from '../../../allowlist/field-path.ts';
import { getReaderPaths, listReaderPaths } from '../../../drift/field.ts';
import { HEROKU_RESOURCE_DEFINITIONS, UNCOMPARED_HEROKU_ATTRIBUTES } from './registry.ts';
import type { HerokuResourceDefinition } from './resource-definition.ts';

/** The field list of a response that is a map of config vars. */
const VARIABLE_NAMES_FIELD = '|keys';

/** Every path that is retained from the response to a definition's `call`. */
function listLivePaths({ name, fallbackMatchers = [], fields, details = [] }: HerokuResourceDefinition): string[] {
  // The readers of such a definition get only what `list` derives from the names.
  if (details.includes(VARIABLE_NAMES_FIELD)) return details;
  const readPaths = [
    ...listReaderPaths([name?.live, ...fallbackMatchers.map(({ live }) => live)]),
    ...fields.flatMap(({ live, filter, isDerived }) =>
      isDerived ? [] : appendFieldFilter(getReaderPaths(live), filter),
    ),
  ];
  return [...selectLeafPaths([...readPaths, ...details]), ...details];
}

/** Every attribute that is retained from `type`, which is one of the definition's `types`. */
function listDeclaredPaths(definition: HerokuResourceDefinition, type: string): string[] {
  const { name, discriminator, fallbackMatchers = [], fields, attributes = [] } = definition;
  return selectLeafPaths([
    ...definition.parentAttributes,
    ...listReaderPaths([discriminator?.attribute, name?.declared, ...fallbackMatchers.map(({ declared }) => declared)]),
    ...fields
      .filter(({ terraformType = type }) => terraformType === type)
      .flatMap(({ field, declared = field, filter }) => appendFieldFilter(getReaderPaths(declared), filter)),
    ...attributes,
  ]);
}

/** The fields that `npm run allowlists` writes: live paths by call id, and attributes by Terraform type. */
export function listRequiredHerokuPaths(): { calls: Map<string, string[]>; types: Map<string, string[]> } {
  const calls = new Map<string, string[]>();
  const types = new Map(Object.entries(UNCOMPARED_HEROKU_ATTRIBUTES));
  const addPaths = (pathsByName: Map<string, string[]>, name: string, additionalPaths: string[]): void => {
    pathsByName.set(name, mergeFieldPaths([...(pathsByName.get(name) ?? []), ...additionalPaths]));
  };
  for (const definition of HEROKU_RESOURCE_DEFINITIONS) {
    addPaths(calls, definition.call, listLivePaths(definition));
    for (const type of definition.types) addPaths(types, type, listDeclaredPaths(definition, type));
  }
  return { calls, types };
}

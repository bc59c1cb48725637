import { getReferenceName } from '../../../model/heroku-api.ts';
import type { JsonObject } from '../../../model/json.ts';
import { isPartialObject } from '../../../model/partial.ts';
import { asArray, asText, sortUniqueStrings } from '../../../model/values.ts';
import type { HerokuExpectedResource } from '../drift/expected-resources.ts';
import type { HerokuDriftInput } from '../drift/index.ts';
import type { HerokuInventoryEntry } from './entries.ts';

/** The Terraform attributes that hold config vars. */
export const VARIABLE_FIELDS = ['config_vars', 'sensitive_config_vars', 'vars', 'sensitive_vars'];

export function getDeclaredVariableNames(expectedResources: HerokuExpectedResource[]): string[] {
  const maps = expectedResources.flatMap(({ declared: { code, state } }) =>
    VARIABLE_FIELDS.map((field) => [code?.[field], state?.[field]].find(isPartialObject)),
  );
  return sortUniqueStrings(maps.flatMap((map) => Object.keys(map ?? {})));
}

/** Null when they were not captured. */
export function getLiveVariableNames(
  { liveParent }: HerokuInventoryEntry,
  { account }: HerokuDriftInput,
): string[] | null {
  const { items, unverifiedReason } = liveParent
    ? account.list(liveParent, 'app.config')
    : { items: [], unverifiedReason: null };
  return items[0] && !unverifiedReason ? sortUniqueStrings(Object.keys(items[0].data)) : null;
}

/** Terraform declares an app's config vars on the app and in any number of associations. They become one entry. */
export function mergeAppConfigEntries(
  entries: HerokuInventoryEntry[],
  driftInput: HerokuDriftInput,
): HerokuInventoryEntry[] {
  const hasVariables = ({ type }: HerokuInventoryEntry): boolean => type === 'app' || type === 'config';
  const configs = [...Map.groupBy(entries.filter(hasVariables), (entry) => entry.parentKey ?? entry).values()].flatMap(
    (appEntries): HerokuInventoryEntry[] => {
      const associations = appEntries.filter(({ type }) => type === 'config');
      const apps = appEntries.filter(
        ({ type, expectedResources }) => type === 'app' && getDeclaredVariableNames(expectedResources).length > 0,
      );
      const declaringEntries = [...associations, ...apps];
      const [first] = appEntries;
      if (!first || (declaringEntries.length === 0 && !getLiveVariableNames(first, driftInput)?.length)) return [];
      const [expectedResources, findings] = [
        declaringEntries.flatMap((each) => each.expectedResources),
        declaringEntries.flatMap((each) => each.findings),
      ];
      return [{ ...first, type: 'config', live: associations[0]?.live ?? null, expectedResources, findings }];
    },
  );
  return [...entries.filter(({ type }) => type !== 'config'), ...configs];
}

/** An app's names, those of them that add-ons inject, and those that neither an add-on nor Terraform explains. */
export function classifyAppVariables(entry: HerokuInventoryEntry, driftInput: HerokuDriftInput): JsonObject {
  const declared = getDeclaredVariableNames(entry.expectedResources);
  const live = getLiveVariableNames(entry, driftInput);
  if (!live || !entry.liveParent) return { config_var_keys: declared, addon_var_keys: null, undeclared_keys: null };

  const { account } = driftInput;
  const [addons, attachments] = [
    account.listForApp(entry.liveParent, 'addons'),
    account.listForApp(entry.liveParent, 'attachments'),
  ];
  const addonVariables = new Set(addons.items.flatMap(({ data }) => asArray(data.config_vars)));
  // An attachment's name is the prefix of the variables that it injects.
  const prefixes = attachments.items.flatMap(({ data }) => asText(getReferenceName(data))?.concat('_') ?? []);
  const hasSharedAddon = attachments.items.some(
    ({ data }) => !addons.items.some((addon) => addon.data.name === getReferenceName(data.addon)),
  );
  const declaredVariables = new Set(declared);
  const isInjected = (name: string): boolean =>
    addonVariables.has(name) ||
    (!declaredVariables.has(name) &&
      prefixes.some((prefix) => name === `${prefix}URL` || (hasSharedAddon && name.startsWith(prefix))));
  // The CLI's files need not hold attachments, and then only the names of the app's own add-ons can be known.
  const canUseAddonsOnly =
    entry.liveParent.snapshot.method === 'cli' && addons.items.every(({ data }) => Array.isArray(data.config_vars));
  const isAddonDataComplete = !addons.unverifiedReason && (!attachments.unverifiedReason || canUseAddonsOnly);
  return {
    config_var_keys: live,
    addon_var_keys: isAddonDataComplete ? live.filter(isInjected) : null,
    undeclared_keys:
      isAddonDataComplete && !attachments.unverifiedReason
        ? live.filter((name) => !isInjected(name) && !declaredVariables.has(name))
        : null,
  };
}

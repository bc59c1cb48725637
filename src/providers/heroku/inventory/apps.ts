import { getHerokuGeneration, getReferenceName, UUID_PATTERN } from '../../../model/heroku-api.ts';
import type { HerokuApp } from '../../../model/heroku-inventory.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { MessageText } from '../../../model/message.ts';
import { withMessages } from '../../../model/message.ts';
import { asText, compareText } from '../../../model/values.ts';
import type { HerokuAccount } from '../drift/account/index.ts';
import type { HerokuParentResource } from '../drift/account/parent-resources.ts';
import { HEROKU_INVENTORY_MESSAGES } from './messages.ts';
import type { HerokuInventoryRow } from './resources.ts';

/** Every app that is live or declared, and those that were asked for and refused. */
export function buildHerokuApps(account: HerokuAccount, rows: HerokuInventoryRow[]): HerokuApp[] {
  const apps = new Map<string, HerokuApp>();
  const spaces = new Map(
    rows.flatMap(({ resource: { resource_type: type, config } }) =>
      type === 'space' ? [[config.space_name, config.generation]] : [],
    ),
  );

  for (const { entry, resource } of rows) {
    const { config, heroku_app: name, unmanaged_by_terraform, not_found_live } = resource;
    if (entry.type !== 'app' || apps.has(name)) continue;
    const state = entry.expectedResources[0]?.declared.state;
    const generation = entry.live ? entry.live.data.generation : state?.generation;
    const stateId = [state?.uuid, state?.id].map(asText).find((id) => id && UUID_PATTERN.test(id));
    apps.set(name, {
      ...createBaseApp(
        name,
        entry.liveParent,
        account,
        resolveGeneration(
          { generation: generation ?? null, stack: config.stack ?? null },
          asText(spaces.get(config.space)),
        ),
      ),
      app_id: entry.liveParent?.id ?? stateId ?? null,
      space: asText(config.space),
      region: asText(config.region),
      stack: asText(config.stack),
      team: asText(config.organization),
      buildpacks: Array.isArray(config.buildpacks) ? config.buildpacks.map(String) : null,
      ...(unmanaged_by_terraform && { unmanaged_by_terraform }),
      ...(not_found_live && { not_found_live }),
    });
  }
  for (const parent of account.parentResources) {
    if (parent.unreadable && !parent.unreadable.notAttempted && !apps.has(parent.name)) {
      apps.set(parent.name, createBaseApp(parent.name, parent, account, resolveGeneration({}, null)));
    }
  }
  return [...apps.values()].sort((a, b) => compareText(a.app_name, b.app_name));
}

interface ResolvedGeneration {
  generation: HerokuApp['heroku_generation'];
  /** Why `generation` is `unknown`. */
  diagnostics: MessageText[];
}

function createBaseApp(
  name: string,
  parent: HerokuParentResource | null,
  account: HerokuAccount,
  { generation, diagnostics }: ResolvedGeneration,
): HerokuApp {
  const failure = parent && account.getFailure(parent);
  const { generation_diagnostics, ...failureFields } = withMessages({
    generation_diagnostics: diagnostics,
    failure_reason: failure?.note ?? null,
  });
  return {
    app_name: name,
    app_id: parent?.id ?? null,
    heroku_generation: generation,
    generation_diagnostics,
    generation_action: 'detect_only',
    space: null,
    discovery_status: failure ? 'discovery_failed' : 'success',
    ...failureFields,
    procfile_parse_warning: null,
    app_json_parse_warning: null,
    heroku_yml_parse_warning: null,
    region: null,
    stack: null,
    team: null,
    buildpacks: null,
  };
}

function resolveGeneration(app: JsonObject, spaceGeneration: string | null): ResolvedGeneration {
  const generation = getHerokuGeneration(app) ?? getHerokuGeneration({ generation: spaceGeneration });
  if (generation) return { generation, diagnostics: [] };
  const stack = getReferenceName(app.stack);
  const reason =
    stack === null ? HEROKU_INVENTORY_MESSAGES.stackUnknown() : HEROKU_INVENTORY_MESSAGES.generationUnknown({ stack });
  return { generation: 'unknown', diagnostics: [reason] };
}

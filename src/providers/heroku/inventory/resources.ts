import { isSameValue } from '../../../drift/normalizers.ts';
import type { Difference } from '../../../model/drift-report.ts';
import { type HerokuConflict, type HerokuInventoryResource, UNASSOCIATED } from '../../../model/heroku-inventory.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { asArray, asText, compareText, sortUniqueStrings } from '../../../model/values.ts';
import type { HerokuDriftInput } from '../drift/index.ts';
import { getAddonDetails } from './addons.ts';
import { buildResourceConfig, HEROKU_CONFIG_COLUMNS, normalizeColumnValue } from './columns.ts';
import type { HerokuInventoryEntry } from './entries.ts';
import { buildGroupIndex, type HerokuGroupIndex } from './groups.ts';
import { classifyAppVariables, getDeclaredVariableNames, getLiveVariableNames, VARIABLE_FIELDS } from './variables.ts';

export interface HerokuInventoryRow {
  entry: HerokuInventoryEntry;
  resource: HerokuInventoryResource;
  conflicts: HerokuConflict[];
}

export function buildInventoryRows(
  driftInput: HerokuDriftInput,
  entries: HerokuInventoryEntry[],
): HerokuInventoryRow[] {
  const groups = buildGroupIndex(driftInput, entries);
  const ids = new Set<string>();

  return entries.toSorted(compareIdPriority).map((entry) => {
    const { type, live, expectedResources, findings } = entry;
    const declared = expectedResources[0]?.declared;
    const columns = buildResourceConfig(type, live?.data ?? null, [
      expectedResources[0]?.code ?? null,
      declared?.state ?? null,
    ]);
    const config = { ...columns, ...buildDerivedConfig(entry, columns, driftInput, groups) };

    const baseId = buildBaseId(entry, config);
    let id = baseId;
    for (let duplicateNumber = 2; ids.has(id); duplicateNumber++) {
      id = `${baseId}:${duplicateNumber === 2 ? (asText(config.addon_name) ?? declared?.address ?? duplicateNumber) : duplicateNumber}`;
    }
    ids.add(id);

    const isLive = live !== null || (type === 'config' && getLiveVariableNames(entry, driftInput) !== null);
    const verdict = findings[0]?.verdict;
    const resource: HerokuInventoryResource = {
      resource_id: id,
      resource_type: type,
      heroku_app:
        ((live?.definition ?? expectedResources[0]?.definition)?.parentType ?? 'app') === 'app'
          ? (entry.parent ?? UNASSOCIATED)
          : UNASSOCIATED,
      config,
      source: declared ? (isLive ? 'live+terraform' : 'terraform') : 'live',
      tf_file: declared?.declaredAt?.file ?? null,
      tf_resource_name: declared?.label ?? null,
      tf_address: declared?.address ?? null,
      // An app's own finding would count twice if its config had it too.
      finding_id: findings.find((finding) => type !== 'config' || finding.type !== 'heroku_app')?.id ?? null,
      ...(verdict === 'unmanaged' && { unmanaged_by_terraform: true }),
      ...(verdict === 'missing' && { not_found_live: true }),
    };
    return { entry, resource, conflicts: listConflicts(entry, resource) };
  });
}

/** Which entry gets the id without a suffix when two would share it: what is live, and then the older. */
function compareIdPriority(a: HerokuInventoryEntry, b: HerokuInventoryEntry): number {
  const getSortKey = ({ live, findings }: HerokuInventoryEntry): string =>
    live ? `0 ${asText(live.data.created_at) ?? ''} ${live.key}` : `1 ${findings[0]?.id}`;
  return compareText(getSortKey(a), getSortKey(b));
}

function buildBaseId(
  { type, live, expectedResources: [expectedResource], parent }: HerokuInventoryEntry,
  config: JsonObject,
): string {
  const parentName = parent ?? UNASSOCIATED;
  if (type === 'addon')
    return [
      'addon',
      parentName,
      config.addon_service ?? expectedResource?.declared.label,
      config.plan ?? 'default',
    ].join(':');
  if (live) return live.key;
  if (type === 'config' || !expectedResource?.definition?.name) return `${type}:${parentName}`;
  return `${type}:${parentName}:${typeof expectedResource.name === 'string' ? expectedResource.name : expectedResource.declared.label}`;
}

function buildDerivedConfig(
  entry: HerokuInventoryEntry,
  columns: JsonObject,
  driftInput: HerokuDriftInput,
  groups: HerokuGroupIndex,
): JsonObject {
  const { type, live, expectedResources, parent } = entry;
  const parentType = (live?.definition ?? expectedResources[0]?.definition)?.parentType;
  switch (type) {
    case 'app': {
      const space =
        expectedResources[0] && !live && columns.space === null
          ? driftInput.parents.findReferencedResource(expectedResources[0].declared, ['space'])
          : null;
      return { app_name: parent, ...(space && { space: asText(space.code?.name) }) };
    }
    case 'addon':
      return getAddonDetails(columns.addon_service, live);
    case 'config':
      return classifyAppVariables(entry, driftInput);
    case 'pipeline':
      return groups.getPipelineConfig(entry);
    case 'space':
      return groups.getSpaceConfig(entry);
    case 'pipeline_coupling':
      return live ? {} : { pipeline_name: groups.getPipelineName(entry) };
    case 'pipeline_config':
      return {
        pipeline_name: parent,
        config_var_keys: live?.data.config_var_keys ?? getDeclaredVariableNames(expectedResources),
      };
    default:
      return parentType === 'app' || parentType === 'account' ? {} : { [`${parentType}_name`]: parent };
  }
}

function listConflicts(
  { expectedResources, findings }: HerokuInventoryEntry,
  resource: HerokuInventoryResource,
): HerokuConflict[] {
  const { resource_id, resource_type: type, config } = resource;
  const hasVariables = type === 'config' || type === 'pipeline_config';
  // An app's differences in config vars are reported on its config, and the others on the app.
  const differences = findings
    .flatMap((finding) => (finding.verdict === 'changed' ? finding.differences : []))
    .filter(({ field }) => VARIABLE_FIELDS.includes(field) === hasVariables);

  if (hasVariables && differences.length > 0) {
    // Each difference has the names of one map only, and `config` has one list for them all.
    const names = [
      ...getDeclaredVariableNames(expectedResources),
      ...differences.flatMap((each) => asArray(getTerraformValue(each))),
    ];
    const [terraform_value, live_value] = [sortUniqueStrings(names.map(String)), config.config_var_keys ?? null];
    return [{ resource_id, field: 'config_var_keys', terraform_value, live_value }];
  }
  return differences.map((difference) => {
    const [field = difference.field, column] =
      Object.entries(HEROKU_CONFIG_COLUMNS[type]).find(([, each]) => each.field === difference.field) ?? [];
    const toDisplayValue = (value: Json): Json => (column ? normalizeColumnValue(column, value) : value);
    return {
      resource_id,
      field,
      terraform_value: toDisplayValue(getTerraformValue(difference)),
      live_value: toDisplayValue(difference.live),
    };
  });
}

/** The side of Terraform that disagrees with Heroku. */
function getTerraformValue({ code, state, live, cause }: Difference): Json {
  return code === null || cause === 'state_stale' || isSameValue(code, live) ? state : code;
}

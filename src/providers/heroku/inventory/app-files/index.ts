import type { Diagnostic } from '../../../../model/diagnostic.ts';
import { splitPlan } from '../../../../model/heroku-api.ts';
import { type HerokuApp, type HerokuInventoryResource, UNASSOCIATED } from '../../../../model/heroku-inventory.ts';
import type { JsonObject } from '../../../../model/json.ts';
import { asArray, sortUniqueStrings } from '../../../../model/values.ts';
import type { WorkspaceTree } from '../../../../model/workspace.ts';
import { COMMON_MESSAGES, toDiagnosticMessage } from '../../../../text/message-templates.ts';
import { getAddonDetails } from '../addons.ts';
import { buildResourceConfig } from '../columns.ts';
import type { AppDeclaration } from './declaration.ts';
import { type AppDirectory, type AppFileKind, findAppFiles } from './find.ts';

const WARNING_KEYS = {
  procfile: 'procfile_parse_warning',
  'app.json': 'app_json_parse_warning',
  'heroku.yml': 'heroku_yml_parse_warning',
} as const satisfies Record<AppFileKind, keyof HerokuApp>;

export interface AppFileMergeResult {
  /** What only these files know of. */
  added: HerokuInventoryResource[];
  hasData: boolean;
  diagnostics: Diagnostic[];
}

/** Fills in `apps` and `resources` from Procfile, app.json and heroku.yml, never over what Heroku or Terraform says. */
export function mergeAppFiles(
  tree: WorkspaceTree,
  apps: HerokuApp[],
  resources: HerokuInventoryResource[],
): AppFileMergeResult {
  const byName = new Map(apps.map((app) => [app.app_name, app]));
  const byApp = Map.groupBy(resources, ({ heroku_app: app }) => app);
  const declared = resources.filter(
    ({ resource_type: type, source }) => type === 'app' && source.includes('terraform'),
  );
  const directories = findAppFiles(
    tree,
    new Set(byName.keys()),
    sortUniqueStrings(declared.map(({ heroku_app: app }) => app)),
  );
  const ids = new Set(resources.map(({ resource_id: id }) => id));

  const added = directories.flatMap((directory) => {
    const appResources = directory.apps.flatMap((app) => byApp.get(app) ?? []);
    const mergedDeclaration = mergeDeclarations(directory);
    for (const app of directory.apps.flatMap((name) => byName.get(name) ?? [])) {
      for (const { kind, warnings } of directory.files) setParseWarning(app, kind, warnings);
    }
    const owner = (directory.isUnambiguous && directory.apps[0]) || UNASSOCIATED;
    if (directory.isUnambiguous) addBuildpacks(mergedDeclaration, byName.get(owner), appResources);
    return [
      ...addProcesses(mergedDeclaration, owner, appResources),
      ...addAddons(mergedDeclaration, owner, appResources),
      ...addVariables(mergedDeclaration, owner, directory.isUnambiguous ? appResources : []),
    ];
  });

  const files = directories.flatMap((directory) => directory.files);
  const hasDeclarations = (each: AppDeclaration | null): boolean =>
    each !== null && each.processes.size + each.buildpacks.length + each.addons.length + each.variables.length > 0;
  return {
    added: added.filter(({ resource_id: id }) => !ids.has(id)),
    hasData: files.some(({ declaration }) => hasDeclarations(declaration)),
    diagnostics: files.flatMap(({ warnings }) => warnings),
  };
}

/** Adds to the `messages` of `app`, which may already have the codes of its other fields. */
function setParseWarning(app: HerokuApp, kind: AppFileKind, warnings: Diagnostic[]): void {
  if (warnings.length === 0) return;
  const message = COMMON_MESSAGES.sentences({ sentences: warnings.map(toDiagnosticMessage) });
  app[WARNING_KEYS[kind]] = message.text;
  app.messages = { ...app.messages, [WARNING_KEYS[kind]]: message.toStored() };
}

interface MergedDeclaration extends Pick<AppDeclaration, 'processes' | 'buildpacks' | 'addons' | 'variables'> {
  /** The paths of the files that say a thing. */
  findFiles(predicate: (declaration: AppDeclaration) => boolean): string[];
}

function mergeDeclarations({ files }: AppDirectory): MergedDeclaration {
  const declarations = files.flatMap(({ declaration }) => declaration ?? []);
  const processes = new Map<string, string | null>();
  for (const [type, command] of declarations.flatMap((each) => [...each.processes]))
    processes.set(type, processes.get(type) ?? command);
  return {
    processes,
    buildpacks: declarations.flatMap(({ buildpacks }) => buildpacks),
    addons: sortUniqueStrings(declarations.flatMap(({ addons }) => addons.map((plan) => plan.toLowerCase()))),
    variables: sortUniqueStrings(declarations.flatMap(({ variables }) => variables)),
    findFiles: (predicate) =>
      sortUniqueStrings(
        files.flatMap(({ path, declaration }) => (declaration && predicate(declaration) ? [path] : [])),
      ),
  };
}

function addBuildpacks(
  { buildpacks }: MergedDeclaration,
  app: HerokuApp | undefined,
  appResources: HerokuInventoryResource[],
): void {
  const resource = appResources.find(({ resource_type: type }) => type === 'app');
  if (!app || !resource || buildpacks.length === 0) return;
  const isUnset = app.buildpacks === null || (app.buildpacks.length === 0 && resource.source === 'terraform');
  if (!isUnset) return;
  app.buildpacks = buildpacks;
  resource.config.buildpacks = buildpacks;
}

function addProcesses(
  { processes, findFiles }: MergedDeclaration,
  app: string,
  appResources: HerokuInventoryResource[],
): HerokuInventoryResource[] {
  const formations = Map.groupBy(
    appResources.filter(({ resource_type: type }) => type === 'formation'),
    ({ config }) => config.process_type,
  );
  return [...processes].flatMap(([type, command]) => {
    const existing = formations.get(type) ?? [];
    for (const { config } of existing) config.command ??= command;
    const config = { process_type: type, command, dyno_type: 'unknown', quantity: 0 };
    const files = findFiles((each) => each.processes.has(type));
    return existing.length > 0
      ? []
      : [createAppFileResource(files, `formation:${app}:${type}`, 'formation', app, config)];
  });
}

/** These files name the plan that a new app starts with, so any plan of that service is the same add-on. */
function addAddons(
  { addons, findFiles }: MergedDeclaration,
  app: string,
  appResources: HerokuInventoryResource[],
): HerokuInventoryResource[] {
  const services = new Set(appResources.map(({ config }) => config.addon_service));
  return addons.flatMap((plan) => {
    const { service, tier } = splitPlan(plan);
    if (services.has(service)) return [];
    services.add(service);
    const config = { ...buildResourceConfig('addon', null, [{ plan }]), ...getAddonDetails(service, null) };
    const files = findFiles((each) => each.addons.some((other) => splitPlan(other).service === service));
    return [createAppFileResource(files, `addon:${app}:${service}:${tier ?? 'default'}`, 'addon', app, config)];
  });
}

function addVariables(
  { variables, findFiles }: MergedDeclaration,
  app: string,
  appResources: HerokuInventoryResource[],
): HerokuInventoryResource[] {
  if (variables.length === 0) return [];
  const existing = appResources.find(({ resource_type: type }) => type === 'config');
  if (!existing) {
    const config = {
      config_var_keys: variables,
      addon_var_keys: null,
      undeclared_keys: null,
      app_file_keys: variables,
    };
    const files = findFiles((each) => each.variables.length > 0);
    return [createAppFileResource(files, `config:${app}`, 'config', app, config)];
  }
  existing.config.app_file_keys = variables;
  // The live names are all that the app has.
  if (existing.source === 'terraform') {
    existing.config.config_var_keys = sortUniqueStrings([
      ...asArray(existing.config.config_var_keys).map(String),
      ...variables,
    ]);
  }
  return [];
}

function createAppFileResource(
  files: string[],
  id: string,
  type: HerokuInventoryResource['resource_type'],
  app: string,
  config: JsonObject,
): HerokuInventoryResource {
  const emptyTerraformFields = { tf_file: null, tf_resource_name: null, tf_address: null, finding_id: null };
  return {
    resource_id: id,
    resource_type: type,
    heroku_app: app,
    config,
    source: 'terraform',
    app_files: files,
    ...emptyTerraformFields,
  };
}

import { getReferenceName, VARIABLE_NAME } from '../../../../model/heroku-api.ts';
import type { Json } from '../../../../model/json.ts';
import { asArray, asObject, asText, isObject } from '../../../../model/values.ts';
import { UnreadableFile } from '../../../../text/read.ts';
import type { HerokuItem } from '../account/snapshot.ts';
import { normalizeAddon, readAppAddons } from './addons.ts';
import { readDatabases } from './databases.ts';
import type { HerokuCliFile } from './files.ts';
import type { HerokuCliReader } from './reader.ts';

/** What the account-wide lists say of an app. */
export interface CliAppSummary {
  name: string;
  listed: boolean;
  addons: HerokuItem[];
}

export function readCliAppFiles(
  reader: HerokuCliReader,
  files: Map<string, HerokuCliFile>,
  summary: CliAppSummary,
): void {
  const { name: app } = summary;
  const getAppFile = (prefix: string): HerokuCliFile | undefined => files.get(`${prefix}-${app}`);
  const [info, ps, domains, config] = [
    getAppFile('app'),
    getAppFile('ps'),
    getAppFile('domains'),
    getAppFile('config-keys'),
  ];
  const addonsFile = getAppFile('addons');
  // Read before `apps:info`, whose add-ons lack the price of their plan.
  const ownedAddons = [
    ...summary.addons,
    ...(addonsFile ? readAppAddons(reader, addonsFile, app, summary.listed) : []),
  ];
  let dynos: HerokuItem[] | undefined;

  if (info) {
    const appListing = reader.readJsonListing(info, 'app', app, (content) => {
      const parts = asObject(content);
      if (!isObject(parts.app)) throw new UnreadableFile(info.file, 'is not what `heroku apps:info --json` prints');
      const readSection = (key: string, shape: string): HerokuItem[] | undefined =>
        parts[key] === undefined ? undefined : reader.projectItems(info, parts[key], shape, `/${key}`);
      const [addons, collaborators] = [
        readSection('addons', 'addon')?.map(normalizeAddon),
        readSection('collaborators', 'collaborator'),
      ];
      dynos = readSection('dynos', 'dyno');
      const evidence = { file: info.file, position: '' };
      if (addons) {
        const items = addons.map((item) => ({ ...item, data: { app: { name: app }, ...item.data } }));
        reader.addListing('app.addons', app, { items, unverifiedReason: null, evidence });
        ownedAddons.push(...items.filter(({ data }) => getReferenceName(data.app) === app));
      }
      // The CLI prints an empty list when the call for it failed, and an app always has its owner.
      if (collaborators?.length)
        reader.addListing('app.collaborators', app, { items: collaborators, unverifiedReason: null, evidence });
      // Null proves nothing: the CLI prints it whenever the call for it failed.
      if (isObject(parts.pipeline_coupling)) {
        const items = setEvidencePosition(
          reader.projectItems(info, [parts.pipeline_coupling], 'coupling'),
          '/pipeline_coupling',
        );
        reader.addListing('app.coupling', app, {
          items: items.map((item) => addAppName(item, app)),
          unverifiedReason: null,
          evidence,
        });
      }
      return setEvidencePosition(reader.projectItems(info, [parts.app], 'app'), '/app');
    });
    // An app whose own file was read has not failed, whatever became of its other files.
    reader.addListing('app.info', app, { ...appListing, items: [] });
  }

  if (ps)
    reader.readJsonListing(ps, 'app.formation', app, (content) =>
      groupDynosIntoFormations(reader.projectItems(ps, content, 'dyno')),
    );
  else if (info && dynos?.length) {
    reader.addListing('app.formation', app, {
      items: groupDynosIntoFormations(dynos),
      unverifiedReason: null,
      evidence: { file: info.file, position: '/dynos' },
    });
  }
  if (domains)
    reader.readJsonListing(domains, 'app.domains', app, (content) => reader.projectItems(domains, content, 'domain'));
  if (config)
    reader.readJsonListing(config, 'app.config', app, (content) => [parseVariableNames(reader, config, content)]);

  readDatabases(
    reader,
    files,
    app,
    ownedAddons.map(({ data }) => data),
  );
}

export function setEvidencePosition(items: HerokuItem[], position: string): HerokuItem[] {
  return items.map(({ data, evidence }) => ({ data, evidence: evidence && { ...evidence, position } }));
}

/** The allowlist retains only the id of a coupling's app, and a trimmed file may lack that. */
export function addAppName(coupling: HerokuItem, name: string | null): HerokuItem {
  return { ...coupling, data: { ...coupling.data, app: { ...asObject(coupling.data.app), name } } };
}

/** The CLI lists dynos, so a process type is as many as run. */
function groupDynosIntoFormations(dynos: HerokuItem[]): HerokuItem[] {
  const getProcessType = ({ data }: HerokuItem): string | null =>
    asText(data.type) ?? asText(data.name)?.split('.')[0] ?? null;
  return [...Map.groupBy(dynos, getProcessType)].map(([type, typeDynos]) => {
    const { size, command } = typeDynos[0]?.data ?? {};
    const data = { type, quantity: typeDynos.length, ...(size && { size }), ...(command && { command }) };
    return { data, evidence: typeDynos[0]?.evidence ?? null };
  });
}

function parseVariableNames(reader: HerokuCliReader, file: HerokuCliFile, content: Json): HerokuItem {
  const names = asArray(content).filter((name): name is string => typeof name === 'string' && VARIABLE_NAME.test(name));
  if (!Array.isArray(content) || names.length < content.length) {
    if (typeof content === 'object' && Object.keys(content ?? {}).length > 0) reader.warnOfSecrets(file);
    throw new UnreadableFile(file.file, 'is not a list of names, and is discarded');
  }
  return { data: Object.fromEntries(names.map((name) => [name, null])), evidence: { file: file.file, position: '' } };
}

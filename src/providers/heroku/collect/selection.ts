import type { CaptureSession } from '../../../collect/collector.ts';
import { formatHerokuScope, getReferenceId, getReferenceName, getTeamName } from '../../../model/heroku-api.ts';
import type { JsonObject } from '../../../model/json.ts';
import { WILDCARD } from '../../../model/manifest.ts';
import { asText, sortUniqueStrings } from '../../../model/values.ts';
import {
  buildAppRequest,
  captureApp,
  createAddonDetailsCollector,
  fetchOwnedAddons,
  type ListedHerokuApp,
  omitUnrequestedApp,
  parseApps,
} from './apps.ts';
import type { HerokuCaller, HerokuCallResult } from './calls.ts';
import { buildTeamRequest, captureUnlistedApp } from './full-account.ts';
import { createSharedResourceCollector } from './shared.ts';

export interface HerokuSelection {
  apps: string[];
  teams: string[];
}

interface Team {
  name: string;
  id: string | null;
  /** Its apps that the account-wide lists speak for, and the others. */
  listed: ListedHerokuApp[];
  unlisted: ListedHerokuApp[];
}

export function getSelectionScopes({ apps, teams }: HerokuSelection): string[] {
  return sortUniqueStrings([...apps, ...teams.map((team) => formatHerokuScope('team', team))]);
}

/** Captures some apps and teams, with the pipelines and spaces that they use. Nothing about other apps is stored. */
export async function captureSelection(
  session: CaptureSession,
  calls: HerokuCaller,
  selection: HerokuSelection,
): Promise<void> {
  const [teams, namedApps] = await Promise.all([
    Promise.all(selection.teams.map((team) => findTeam(calls, team))).then((each) => each.flat()),
    Promise.all(selection.apps.map((app) => findApp(calls, app))).then((each) => each.flat()),
  ]);
  const teamApps = teams.flatMap(({ listed, unlisted }) => [...listed, ...unlisted]);
  const teamAppIds = new Set(teamApps.map(({ id }) => id));
  const standaloneApps = [...new Map(namedApps.map((app) => [app.id, app])).values()].filter(
    ({ id }) => !teamAppIds.has(id),
  );
  const apps = [...teamApps, ...standaloneApps];
  const requestedApps = new Set(apps.map(({ name }) => name));
  session.updateSource({ scope: getSelectionScopes({ ...selection, apps: [...selection.apps, ...requestedApps] }) });

  const captureAddonDetails = createAddonDetailsCollector(calls);
  const sharedCollector = createSharedResourceCollector(calls, (team) => teams.some(({ name }) => name === team));
  const omitOtherApps = (attachment: JsonObject): JsonObject => omitUnrequestedApp(attachment, requestedApps);

  const couplings = Promise.all([
    ...teams.map(({ name }) => calls.get(buildTeamRequest('team.couplings', name))),
    fetchCouplings(calls, standaloneApps),
  ]).then((results) => results.flat());
  const pipelines = Promise.all(teams.map((team) => fetchTeamPipelines(calls, team)));
  const spaces = Promise.all(teams.map(({ name }) => calls.get(buildTeamRequest('team.spaces', name))));
  const sharedCaptures = Promise.all([couplings, pipelines, spaces]).then(
    ([couplingResults, teamsPipelines, teamsSpaces]) =>
      Promise.all([
        ...teamsPipelines.flat().map(sharedCollector.capturePipelines),
        ...teamsSpaces.map(sharedCollector.captureSpaces),
        sharedCollector.lookUpUnlisted(
          couplingResults.flatMap(({ items }) => items.flatMap(({ pipeline }) => getReferenceId(pipeline) ?? [])),
          apps.flatMap(({ item }) => getReferenceName(item.space) ?? []),
        ),
      ]),
  );

  await Promise.all([
    sharedCaptures,
    apps.length > 0 && calls.get({ call: 'dyno-sizes', scope: WILDCARD }),
    ...teams.flatMap(({ name, listed, unlisted }) => [
      calls.get(buildTeamRequest('team.addons', name)).then(captureAddonDetails),
      calls.get(buildTeamRequest('team.members', name)),
      listed.length > 0 && fetchTeamAttachments(calls, name, listed, omitOtherApps),
      ...listed.map((app) => captureApp(calls, app)),
      ...unlisted.map((app) => captureUnlistedApp(calls, app, omitOtherApps)),
    ]),
    ...standaloneApps.flatMap((app) => [
      fetchOwnedAddons(calls, app).then(captureAddonDetails),
      calls.get({ ...buildAppRequest('app.attachments', app), filterItem: omitOtherApps }),
      captureApp(calls, app),
    ]),
  ]);
}

async function findApp(calls: HerokuCaller, name: string): Promise<ListedHerokuApp[]> {
  const { capture, items } = await calls.get(buildAppRequest('app', { name }));
  if (capture.reason === 'not_found') {
    // One 404 does not prove that an app is deleted. `missing` needs a complete list that lacks it.
    await calls.get({ call: 'apps', scope: name, kinds: [], filterItem: (app) => (app.name === name ? app : null) });
  }
  return parseApps(items);
}

async function findTeam(calls: HerokuCaller, name: string): Promise<Team[]> {
  const [team, teamAppsResult] = await Promise.all([
    calls.get(buildTeamRequest('team', name)),
    calls.get(buildTeamRequest('team.apps', name)),
  ]);
  if (!team.isComplete && teamAppsResult.capture.pages === 0) return [];
  const accountAppsResult = await calls.get({
    call: 'apps',
    scope: formatHerokuScope('team', name),
    filterItem: (app) => (getTeamName(app) === name ? app : null),
  });
  // Which attachments are retained follows from this list, and a resumed capture would not fetch them again.
  const listed = accountAppsResult.isComplete ? parseApps(accountAppsResult.items) : [];
  const ids = new Set(listed.map(({ id }) => id));
  const unlisted = parseApps(teamAppsResult.items).filter(({ id }) => !ids.has(id));
  return [{ name, id: asText(team.items[0]?.id), listed, unlisted }];
}

/** One list answers for most apps. It may leave out an app that was not joined, so one that it lacks is asked itself. */
async function fetchCouplings(calls: HerokuCaller, apps: ListedHerokuApp[]): Promise<HerokuCallResult[]> {
  if (apps.length === 0) return [];
  const ids = new Set(apps.map(({ id }) => id));
  const filterItem = (coupling: JsonObject): JsonObject | null =>
    ids.has(getReferenceId(coupling.app) ?? '') ? coupling : null;
  const accountCouplings = await calls.get({ call: 'couplings', scope: WILDCARD, kinds: [], filterItem });
  if (accountCouplings.capture.reason === 'interrupted') return [];
  const coupledAppIds = new Set(accountCouplings.items.map(({ app }) => getReferenceId(app)));
  const uncoupledApps = apps.filter(({ id }) => !coupledAppIds.has(id));
  return [
    accountCouplings,
    ...(await Promise.all(
      uncoupledApps.map((app) => calls.get({ ...buildAppRequest('app.coupling', app), expected: ['not_found'] })),
    )),
  ];
}

async function fetchTeamPipelines(calls: HerokuCaller, { name, id }: Team): Promise<HerokuCallResult[]> {
  if (id === null) return [];
  const filterItem = (pipeline: JsonObject): JsonObject | null =>
    getReferenceId(pipeline.owner) === id ? pipeline : null;
  return [await calls.get({ call: 'pipelines', scope: formatHerokuScope('team', name), filterItem })];
}

function fetchTeamAttachments(
  calls: HerokuCaller,
  team: string,
  apps: ListedHerokuApp[],
  transformItem: (item: JsonObject) => JsonObject,
): Promise<HerokuCallResult> {
  const ids = new Set(apps.map(({ id }) => id));
  const filterItem = (attachment: JsonObject): JsonObject | null =>
    ids.has(getReferenceId(attachment.app) ?? '') ? transformItem(attachment) : null;
  return calls.get({ call: 'attachments', scope: formatHerokuScope('team', team), filterItem });
}

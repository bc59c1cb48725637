import { formatHerokuScope, getTeamName } from '../../../model/heroku-api.ts';
import { WILDCARD } from '../../../model/manifest.ts';
import { asText, sortUniqueStrings } from '../../../model/values.ts';
import { buildAppRequest, captureApp, createAddonDetailsCollector, type ListedHerokuApp, parseApps } from './apps.ts';
import type { HerokuCaller, HerokuCallRequest, HerokuCallResult } from './calls.ts';
import { createSharedResourceCollector } from './shared.ts';

export interface AccountApps {
  /** Those that the account-wide lists speak for. */
  listed: ListedHerokuApp[];
  /** Team apps that the account has not joined, which the account-wide lists may leave out. */
  unlisted: ListedHerokuApp[];
  /** The teams of which the account sees more than the apps that it collaborates on. */
  teams: string[];
}

export function buildTeamRequest(call: string, team: string): HerokuCallRequest {
  return { call, scope: formatHerokuScope('team', team), path: { team } };
}

/** Finds every app that the account can see: its own, its teams', and those of its enterprise accounts' teams. */
export async function listApps(calls: HerokuCaller): Promise<AccountApps> {
  const [apps, { teams, teamApps }] = await Promise.all([
    calls.get({ call: 'apps', scope: WILDCARD }),
    listTeams(calls),
  ]);
  const listed = new Map(parseApps(apps.items).map((app) => [app.id, app]));
  const unlisted = new Map(teamApps.filter(({ id }) => !listed.has(id)).map((app) => [app.id, app]));
  return { listed: [...listed.values()], unlisted: [...unlisted.values()], teams };
}

async function listTeams(calls: HerokuCaller): Promise<{ teams: string[]; teamApps: ListedHerokuApp[] }> {
  const [memberTeams, enterprise] = await Promise.all([
    calls.get({ call: 'teams', scope: WILDCARD }),
    listEnterpriseTeams(calls),
  ]);
  const collaboratorTeams = new Set(
    memberTeams.items.filter(({ role }) => role === 'collaborator').map(({ name }) => name),
  );
  const teams = sortUniqueStrings(
    [...memberTeams.items, ...enterprise].flatMap(({ name }) => asText(name) ?? []),
  ).filter((team) => !collaboratorTeams.has(team));
  const results = await Promise.all(teams.map((team) => calls.get(buildTeamRequest('team.apps', team))));
  return { teams, teamApps: results.flatMap(({ items }) => parseApps(items)) };
}

async function listEnterpriseTeams(calls: HerokuCaller): Promise<HerokuCallResult['items']> {
  const accounts = await calls.get({
    call: 'enterprise.accounts',
    scope: WILDCARD,
    expected: ['denied', 'not_found'],
  });
  const ids = accounts.items.flatMap(({ id }) => asText(id) ?? []);
  const results = await Promise.all(
    ids.map((enterprise) => calls.get({ call: 'enterprise.teams', scope: WILDCARD, path: { enterprise } })),
  );
  return results.flatMap(({ items }) => items);
}

/** A team's list lacks an app's generation and ACM setting, and there is no team-wide list of attachments. */
export async function captureUnlistedApp(
  calls: HerokuCaller,
  app: ListedHerokuApp,
  filterItem?: HerokuCallRequest['filterItem'],
): Promise<void> {
  const [{ items }] = await Promise.all([
    calls.get(buildAppRequest('app', app)),
    calls.get({ ...buildAppRequest('app.attachments', app), filterItem }),
  ]);
  await captureApp(calls, parseApps(items)[0] ?? app);
}

/** A list holds only what the account can see. A lookup tells an app that is gone (404) from one that is closed (403). */
async function lookUpDeclaredApp(calls: HerokuCaller, name: string): Promise<void> {
  const { items } = await calls.get({ ...buildAppRequest('app', { name }), expected: ['not_found', 'denied'] });
  await Promise.all(parseApps(items).map((app) => captureApp(calls, app)));
}

export async function captureFullAccount(
  calls: HerokuCaller,
  { listed, unlisted, teams }: AccountApps,
  declaredApps: string[],
): Promise<void> {
  const knownAppNames = new Set([...listed, ...unlisted].map(({ name }) => name));
  const captureAddonDetails = createAddonDetailsCollector(calls);
  const sharedCollector = createSharedResourceCollector(calls, (team) => team !== null && teams.includes(team));
  const fetchAccountList = (call: string): Promise<HerokuCallResult> => calls.get({ call, scope: WILDCARD });
  const partiallyListedTeams = sortUniqueStrings(unlisted.flatMap(({ item }) => getTeamName(item) ?? []));

  await Promise.all([
    fetchAccountList('addons').then(captureAddonDetails),
    fetchAccountList('pipelines').then(sharedCollector.capturePipelines),
    fetchAccountList('spaces').then(sharedCollector.captureSpaces),
    ...['attachments', 'couplings', 'account.features', 'dyno-sizes'].map(fetchAccountList),
    ...teams.map((team) => calls.get(buildTeamRequest('team.members', team))),
    ...partiallyListedTeams.map((team) => calls.get(buildTeamRequest('team.addons', team)).then(captureAddonDetails)),
    ...partiallyListedTeams.map((team) => calls.get(buildTeamRequest('team.couplings', team))),
    ...unlisted.map((app) => captureUnlistedApp(calls, app)),
    ...listed.map((app) => captureApp(calls, app)),
    ...declaredApps.filter((name) => !knownAppNames.has(name)).map((name) => lookUpDeclaredApp(calls, name)),
  ]);
}

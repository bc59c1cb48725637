import type { CaptureSession, Collector, Prompter } from '../../../collect/collector.ts';
import { UsageError } from '../../../model/diagnostic.ts';
import { type Source, type Topic, WILDCARD } from '../../../model/manifest.ts';
import { asText, sortUniqueStrings } from '../../../model/values.ts';
import { formatTruncatedList } from '../../../text/format.ts';
import { APP_PROMPT_THRESHOLD, promptForApps } from './app-prompt.ts';
import { createHerokuCaller } from './calls.ts';
import { connectHeroku } from './client.ts';
import { HEROKU_CREDENTIAL_SOURCES } from './credentials.ts';
import { type AccountApps, captureFullAccount, listApps } from './full-account.ts';
import { formatRateLimitNote, planHerokuCalls } from './plan.ts';
import { captureSelection, getSelectionScopes, type HerokuSelection } from './selection.ts';
import { planHerokuSpend } from './spend.ts';

export const HEROKU_CONCURRENCY = 10;

export const planHeroku: Collector = async (scope, context) => {
  const selection: HerokuSelection = {
    apps: parseNameFlags('--app', scope.apps),
    teams: parseNameFlags('--team', scope.teams),
  };
  const includesInventory = !scope.spendOnly;
  const spend = planHerokuSpend({ ...scope, ...selection }, context);
  const topics: Topic[] = [...(includesInventory ? ['inventory' as const] : []), ...(spend ? ['spend' as const] : [])];
  if (topics.length === 0) {
    throw new UsageError('Heroku invoices an account or a team, not an app. Leave out --app, or give --team.');
  }
  const selectedScopes = getSelectionScopes(selection);
  const declaredApps = includesInventory && selectedScopes.length === 0 ? await context.getDeclaredScopes() : [];

  return {
    provider: 'heroku',
    scope: [...(includesInventory ? describeScope(selection) : []), ...(spend?.scope ?? [])],
    asked: { ...selection, ...spend?.asked },
    period: spend?.period,
    topics,
    calls: [
      { id: 'account', times: 'once' },
      ...(includesInventory ? planHerokuCalls(selection, context.prompter !== null) : []),
      ...(spend?.calls ?? []),
    ],
    credentials: HEROKU_CREDENTIAL_SOURCES,
    notes: [...(includesInventory ? [formatRateLimitNote(selection)] : []), ...(spend?.notes ?? [])],
    async connect(connectContext) {
      const client = await connectHeroku(connectContext);

      async function collectAccount(session: CaptureSession): Promise<void> {
        const calls = createHerokuCaller(session, context.allowlist, client);
        // A token without the scope `identity` cannot say whose it is, and can still read the apps.
        const { items } = await calls.get({ call: 'account', scope: WILDCARD });
        const account = asText(items[0]?.email);
        const resumedSource = session.begin({
          account,
          scope: selectedScopes.length > 0 ? selectedScopes : [WILDCARD],
          method: 'api',
        });
        if (session.stopped) return;
        // The question comes first, so that no progress is drawn over it.
        const accountApps = includesInventory && selectedScopes.length === 0 ? await listApps(calls) : null;
        const selectedApps = accountApps && (await selectApps(session, accountApps, context.prompter, resumedSource));
        if (selectedApps) session.updateSource({ scope: sortUniqueStrings(selectedApps) });

        function captureInventory(): Promise<void> {
          if (selectedApps) return captureSelection(session, calls, { apps: selectedApps, teams: [] });
          return accountApps
            ? captureFullAccount(calls, accountApps, declaredApps)
            : captureSelection(session, calls, selection);
        }

        await Promise.all([spend?.collect(session, connectContext), includesInventory && captureInventory()]);
      }

      return { client, concurrency: HEROKU_CONCURRENCY, collect: collectAccount };
    },
  };
};

/** The apps that the user picks now, or picked for the capture that is being resumed. Null for all of them. */
async function selectApps(
  session: CaptureSession,
  { listed, unlisted }: AccountApps,
  prompter: Prompter | null,
  resumedSource: Source | null,
): Promise<string[] | null> {
  // Without a terminal the calls for picked apps are not in the plan.
  if (!prompter || session.stopped) return null;
  const previousSelection = resumedSource?.details.picked_apps;
  if (previousSelection !== undefined) return Array.isArray(previousSelection) ? previousSelection.map(String) : null;
  if (listed.length + unlisted.length <= APP_PROMPT_THRESHOLD) return null;
  const selectedApps = await promptForApps(prompter, [...listed, ...unlisted]);
  session.updateSource({ details: { picked_apps: selectedApps } });
  return selectedApps;
}

function parseNameFlags(flag: string, values: string[] = []): string[] {
  const names = values.map((value) => value.trim().toLowerCase());
  if (!names.every((name) => /^[a-z0-9][a-z0-9_-]{0,99}$/.test(name))) {
    throw new UsageError(`${flag} takes one name of letters, digits and dashes. Repeat the flag to give several.`);
  }
  return sortUniqueStrings(names);
}

function describeScope({ apps, teams }: HerokuSelection): string[] {
  if (apps.length === 0 && teams.length === 0) return ['Every app, pipeline, space and team that the account can see'];
  return [
    ...(apps.length > 0 ? [`Apps, with their pipelines and spaces: ${formatTruncatedList(apps, 10)}`] : []),
    ...(teams.length > 0
      ? [`Teams, with their apps, pipelines, spaces and members: ${formatTruncatedList(teams, 10)}`]
      : []),
  ];
}

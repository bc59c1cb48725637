import type {
  CapturePlanPart,
  CaptureScope,
  CaptureSession,
  ListingRequest,
  PlanContext,
} from '../../../collect/collector.ts';
import { getMonthsWindow, resolveMonthRange } from '../../../collect/spend-window.ts';
import { getReferenceId } from '../../../model/heroku-api.ts';
import type { JsonObject } from '../../../model/json.ts';
import { type GapReason, WILDCARD } from '../../../model/manifest.ts';
import { asArray, asObject, sortUniqueStrings } from '../../../model/values.ts';
import { buildFirstPageRange, rangePager } from './paging.ts';

const PERSONAL_ACCOUNT_SCOPE = 'the personal account';

interface HerokuSpendRequest {
  /** Empty for the whole account. */
  teams: string[];
  months: { start: string; end: string };
  /** The failures that are an answer and no gap. */
  expected: GapReason[];
}

/** The spend calls of a capture, or null when the flags ask for none. */
export function planHerokuSpend(scope: CaptureScope, { clock }: PlanContext): CapturePlanPart | null {
  const teams = sortUniqueStrings(scope.teams ?? []);
  // An invoice is for a whole account or team, which is more than `--app` asks for.
  if (scope.apps?.length && teams.length === 0) return null;
  const { first, last } = resolveMonthRange(scope, clock.now());
  // Most members of a team may not see its invoices, which is no gap in a capture of its apps.
  const expected: GapReason[] = scope.spendOnly ? ['not_found'] : ['not_found', 'denied'];
  const isFullAccount = teams.length === 0;

  return {
    scope: [
      `Invoice totals of ${isFullAccount ? 'the account and its teams' : teams.join(', ')}, and Enterprise usage from ${first} to ${last}`,
    ],
    period: getMonthsWindow(first, last),
    asked: { spend_teams: teams, spend_months: [first, last] },
    calls: [
      ...(isFullAccount ? [{ id: 'spend.invoices', times: 'once' }] : []),
      { id: 'spend.teams', times: 'once' },
      { id: 'spend.team_invoices', times: 'once for each team' },
      { id: 'spend.team_usage', times: 'at most once for each Enterprise team' },
      ...(isFullAccount
        ? [
            { id: 'spend.enterprises', times: 'once' },
            { id: 'spend.enterprise_usage', times: 'once for each Enterprise account' },
          ]
        : []),
    ],
    notes: [],
    collect: (session) => collectSpend({ teams, months: { start: first, end: last }, expected }, session),
  };
}

async function collectSpend(
  { teams: requestedTeams, months, expected }: HerokuSpendRequest,
  session: CaptureSession,
): Promise<void> {
  const isFullAccount = requestedTeams.length === 0;
  const isRequested = (team: JsonObject): boolean =>
    isFullAccount || requestedTeams.includes(String(team.name)) || requestedTeams.includes(String(team.id));
  const buildPagedListing = (call: string, scope: string, path?: Record<string, string>): ListingRequest => ({
    call,
    params: { path, range: buildFirstPageRange('id') },
    covers: { kinds: scope === WILDCARD ? [] : ['spend'], scope },
    pager: rangePager,
    expected,
  });
  const captureUsage = (call: string, scope: string, path: Record<string, string>) =>
    session.capture({ call, params: { path, query: months }, covers: { kinds: ['spend'], scope }, expected });

  async function fetchList(call: string, shouldRetain: (item: JsonObject) => boolean): Promise<JsonObject[]> {
    const items: JsonObject[] = [];
    await session.capture({
      ...buildPagedListing(call, WILDCARD),
      // An account without Enterprise may be refused the list of Enterprise accounts.
      ...(call === 'spend.enterprises' && { expected: ['not_found', 'denied'] }),
      filterPage: (page) => asArray(page).filter((item) => shouldRetain(asObject(item))),
      onPage: (page) => items.push(...asArray(page).map(asObject)),
    });
    return items;
  }

  const [teams, enterprises] = await Promise.all([
    fetchList('spend.teams', isRequested),
    isFullAccount ? fetchList('spend.enterprises', () => true) : [],
    isFullAccount && session.capture(buildPagedListing('spend.invoices', PERSONAL_ACCOUNT_SCOPE)),
  ]);
  const capturedEnterpriseIds = await Promise.all(
    enterprises.map(async ({ id, name }) => {
      const { status } = await captureUsage('spend.enterprise_usage', `enterprise ${name}`, { account: String(id) });
      return status === 'ok' ? id : null;
    }),
  );
  const unlistedTeams = requestedTeams.filter((name) => !teams.some((team) => team.name === name || team.id === name));

  await Promise.all(
    [...teams, ...unlistedTeams.map((name): JsonObject => ({ name }))].map((team) => {
      const [scope, enterprise] = [`team ${team.name}`, getReferenceId(team.enterprise_account)];
      // Enterprise customers get no invoices from Heroku.
      if (team.type !== 'enterprise')
        return session.capture(buildPagedListing('spend.team_invoices', scope, { team: String(team.name) }));
      return enterprise !== null && capturedEnterpriseIds.includes(enterprise)
        ? null
        : captureUsage('spend.team_usage', scope, { team: String(team.id) });
    }),
  );
}

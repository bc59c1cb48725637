import type { MockRequest, MockResponse, MockService } from './server.ts';

/** Amounts are cents. An invoice with `through` is the running month's, up to that day. */
export interface MockHerokuInvoice {
  month: string;
  charges: number;
  credits?: number;
  /** Default: charges less credits. */
  total?: number;
  through?: string;
  platform?: number;
  addons?: number;
  databases?: number;
}

type AppUsage = { app_name: string; dynos: number; addons?: number; data?: number; partner?: number };
export type MockHerokuUsage = { month: string; apps: AppUsage[] };

export interface HerokuBillingTeam {
  name: string;
  /** Needed only where the usage is asked for by id. */
  id?: string;
  invoices?: MockHerokuInvoice[];
  /** The name of its Enterprise account. */
  enterprise?: string;
  usage?: MockHerokuUsage[];
  /** The token is a member's, who may not see billing. */
  denied?: boolean;
}

export interface MockHerokuBilling {
  token?: string;
  invoices?: MockHerokuInvoice[];
  teams?: HerokuBillingTeam[];
  /** Added to every object, as fields that no schema has. */
  extra?: Record<string, unknown>;
  /** The most items in one response. */
  pageSize?: number;
}

const TIMESTAMPS = { created_at: '2024-01-01T00:00:00Z', updated_at: '2024-01-01T00:00:00Z' };

/**
 * Heroku's invoices and Enterprise usage. It also lists the teams, so behind a service that lists them itself it
 * answers only for billing.
 */
export function createHerokuBillingService(billing: MockHerokuBilling = {}): MockService {
  const { token = 'fake-heroku-token', extra, pageSize = 1000 } = billing;
  const teams = (billing.teams ?? []).map((team) => ({ ...team, id: team.id ?? deriveUuid(team.name) }));
  const enterprises = [...new Set(teams.flatMap(({ enterprise }) => enterprise ?? []))];

  function routeRequest({ path, query }: MockRequest): object[] | MockResponse | undefined {
    const [, collection, id, rest] =
      /^\/(teams|enterprise-accounts)\/([^/]+)\/(invoices|usage\/monthly)$/.exec(path) ?? [];
    if (path === '/account/invoices') return (billing.invoices ?? []).map((invoice) => buildInvoice(invoice, ''));
    if (path === '/teams') return teams.map(buildTeam);
    if (path === '/enterprise-accounts') return enterprises.map(buildEnterpriseAccount);
    if (!rest) return undefined;

    const name = decodeURIComponent(id!);
    const matchedTeams = teams.filter((team) =>
      collection === 'teams' ? team.id === name || team.name === name : deriveUuid(team.enterprise ?? '') === name,
    );
    if (matchedTeams.length === 0) return buildErrorResponse(404, 'not_found', 'Couldn’t find that team.');
    if (matchedTeams.some(({ denied }) => denied))
      return buildErrorResponse(403, 'forbidden', 'You do not have access to billing.');
    if (rest === 'invoices')
      return (matchedTeams[0]!.invoices ?? []).map((invoice) => buildInvoice(invoice, matchedTeams[0]!.name));

    const start = query.get('start') ?? '';
    if (!/^\d{4}-\d\d$/.test(start)) return buildErrorResponse(422, 'invalid_params', 'start must be YYYY-MM.');
    const months = [...new Set(matchedTeams.flatMap(({ usage = [] }) => usage.map(({ month }) => month)))];
    const usage = months
      .filter((month) => month >= start && month <= (query.get('end') ?? start))
      .map((month) => {
        const byTeam = matchedTeams.map(({ id, name, usage = [] }) => ({ id, name, ...sumUsageUnits(usage, month) }));
        if (collection === 'teams') return { ...byTeam[0], month };
        const { apps: _, ...units } = sumUsageUnits([{ month, apps: byTeam.flatMap(({ apps }) => apps) }], month);
        return { id: name, name: matchedTeams[0]!.enterprise, month, ...units, teams: byTeam };
      });
    return { body: usage.map((item) => ({ ...item, ...extra })) };
  }

  return (request) => {
    const result = request.host === 'api.heroku.com' && request.method === 'GET' ? routeRequest(request) : undefined;
    if (!result) return undefined;
    const basic = `Basic ${Buffer.from(`:${token}`).toString('base64')}`;
    if (![`Bearer ${token}`, basic].includes(request.headers.authorization ?? '')) {
      return buildErrorResponse(401, 'unauthorized', 'Invalid credentials provided.');
    }
    if (!request.headers.accept?.includes('version=3'))
      return buildErrorResponse(406, 'not_acceptable', 'Give a version.');
    if (!Array.isArray(result)) return result;
    const offset = Number(/\](\d+)\.\./.exec(request.headers.range ?? '')?.[1] ?? 0);
    const body = result.slice(offset, offset + pageSize).map((item) => ({ ...item, ...extra }));
    const hasMore = offset + pageSize < result.length;
    return hasMore
      ? { status: 206, headers: { 'next-range': `id ]${offset + pageSize}..; max=1000` }, body }
      : { body };
  };
}

function buildErrorResponse(status: number, id: string, message: string): MockResponse {
  return { status, body: { id, message } };
}

function deriveUuid(name: string): string {
  const hex = Buffer.from(name).toString('hex').padStart(12, '0').slice(-12);
  return `00000000-0000-4000-8000-${hex}`;
}

function buildTeam({ id, name, enterprise }: HerokuBillingTeam) {
  return {
    ...{ id, name, ...TIMESTAMPS, role: 'admin', type: enterprise ? 'enterprise' : 'team', default: false },
    ...{ credit_card_collections: !enterprise, membership_limit: 25, provisioned_licenses: Boolean(enterprise) },
    enterprise_account: enterprise ? { id: deriveUuid(enterprise), name: enterprise } : null,
    identity_provider: null,
  };
}

function buildEnterpriseAccount(name: string) {
  const flags = { trial: false, partner_benefits: false, identity_provider: null };
  return { id: deriveUuid(name), name, ...TIMESTAMPS, permissions: ['view', 'billing'], ...flags };
}

function buildInvoice(invoice: MockHerokuInvoice, team: string) {
  const { month, charges, credits = 0, total = charges - credits, through } = invoice;
  const nextMonth = new Date(`${month}-01`);
  nextMonth.setUTCMonth(nextMonth.getUTCMonth() + 1);
  return {
    id: deriveUuid(team + month),
    number: Number(month.replace('-', '')) * 100 + team.length,
    ...TIMESTAMPS,
    period_start: `${month}-01`,
    period_end: through ?? nextMonth.toISOString().slice(0, 10),
    charges_total: charges,
    credits_total: credits,
    total,
    state: through ? 0 : 1,
    ...(team !== '' && {
      platform_total: invoice.platform ?? 0,
      addons_total: invoice.addons ?? 0,
      database_total: invoice.databases ?? 0,
      dyno_units: 1,
      weighted_dyno_hours: 720,
      payment_status: 'Paid',
    }),
  };
}

function sumUsageUnits(usage: MockHerokuUsage[], month: string) {
  const apps = (usage.find((each) => each.month === month)?.apps ?? []).map((app) => ({
    addons: 0,
    data: 0,
    partner: 0,
    ...app,
  }));
  const sumUnit = (unit: string) => apps.reduce((total, app) => total + app[unit], 0);
  return {
    dynos: sumUnit('dynos'),
    addons: sumUnit('addons'),
    data: sumUnit('data'),
    partner: sumUnit('partner'),
    space: 0,
    connect: 0,
    apps,
  };
}

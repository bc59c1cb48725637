import { WILDCARD } from '../model/manifest.ts';
import { CLOUDS, SOURCE_TITLES, type SourceName } from '../model/provider.ts';
import { sortUniqueStrings } from '../model/values.ts';
import { countComparedResources } from '../model/verdict.ts';
import { formatCount, formatTruncatedList } from '../text/format.ts';
import { sumDecimalStrings } from './amounts.ts';
import { formatPercentRange } from './formatting.ts';
import type { ProviderPresenter } from './presenter.ts';
import { findPresenter, getScopeNoun } from './presenter.ts';
import type { Report, ReportSource } from './report.ts';

// The statements that open every format. They are worded once, so that no format can state more than another.

/** Whether any resource got a verdict that rests on both sides. */
export function hasComparedResources({ drift }: Report): boolean {
  return drift?.assessed === true && countComparedResources(drift.summary) > 0;
}

export function countDriftFindings({ changed, missing, unmanaged }: NonNullable<Report['drift']>['summary']): number {
  return changed + missing + unmanaged;
}

export function getReportHeadline(report: Report): { title: string; remark: string | null } {
  const { drift } = report;
  if (!drift) {
    const title = report.spend || report.usage ? 'What was spent' : 'What the code uses';
    return { title, remark: 'Drift was not assessed: this run has no inventory.' };
  }
  const { in_sync, unverified, ignored } = drift.summary;
  if (!drift.assessed) {
    const causes = report.gaps.filter(({ reason }) =>
      ['no_terraform', 'not_captured', 'capture_failed'].includes(reason),
    );
    const explanation = [...new Set(causes.map(({ detail }) => detail))].slice(0, CLOUDS.length).join(' ');
    return { title: 'Drift was not assessed', remark: explanation || 'That takes both Terraform and a capture.' };
  }
  const unverifiedNote = unverified > 0 ? `${formatCount(unverified, 'resource')} could not be verified.` : null;
  if (!hasComparedResources(report)) {
    const ignoredNote = ignored > 0 ? `Ignore rules cover ${formatCount(ignored, 'resource')}.` : null;
    const remark =
      [ignoredNote, unverifiedNote].filter(Boolean).join(' ') || 'No resource in scope was declared or found.';
    return { title: 'Nothing was compared', remark };
  }
  const driftedCount = countDriftFindings(drift.summary);
  if (driftedCount > 0) {
    return {
      title: `${formatCount(driftedCount, 'resource differs', 'resources differ')} from Terraform`,
      remark: unverifiedNote,
    };
  }
  if (unverifiedNote || report.gaps.some(({ closable }) => closable)) {
    const remark = unverifiedNote ?? 'Part of the infrastructure could not be read.';
    return { title: `No drift in the ${formatCount(in_sync, 'resource')} that could be checked`, remark };
  }
  return { title: `No drift: ${formatCount(in_sync, 'resource matches', 'resources match')} Terraform`, remark: null };
}

/** `72%`, or `72% to 80%` when some resources may or may not be managed. Null when it cannot be told. */
export function formatTerraformCoverage({ drift }: Report): string | null {
  const { low = null, high = null } = drift?.assessed ? drift.summary.terraform_coverage : {};
  if (low === null || high === null) return null;
  return formatPercentRange(low, high);
}

export interface UnmanagedCost {
  /** One for each currency and basis, largest first. They are never added together. */
  sums: { amount: string; currency: string; basis: string }[];
  /** Some of it is for part of a month only. */
  partial: boolean;
  priced: number;
  unpriced: number;
}

export function summarizeUnmanagedCost({ drift, spend }: Report): UnmanagedCost {
  const costs = drift?.resources.flatMap((each) => (each.verdict === 'unmanaged' && each.monthly_cost) || []) ?? [];
  const parts: UnmanagedCost['sums'] = spend?.drift_cost?.totals ?? costs;
  const sums = [...Map.groupBy(parts, ({ currency, basis }) => `${currency} ${basis}`).values()].map((group) => ({
    amount: sumDecimalStrings(group.map(({ amount }) => amount)),
    currency: group[0]?.currency ?? '',
    basis: group[0]?.basis ?? '',
  }));
  const priced = spend?.drift_cost?.priced ?? costs.length;
  return {
    sums: sums.sort((a, b) => Number(b.amount) - Number(a.amount)),
    partial: spend?.drift_cost?.totals.some(({ partial }) => partial) ?? false,
    priced,
    unpriced: spend?.drift_cost?.unpriced ?? (drift?.summary.unmanaged ?? 0) - priced,
  };
}

export function formatSourceScope(
  { provider, scopes }: ReportSource,
  presenters: readonly ProviderPresenter[],
): string {
  if (scopes.includes(WILDCARD)) return `all ${getScopeNoun(presenters, provider)}s`;
  return formatScopeList(presenters, provider, scopes, (count, names) =>
    names.length > 3 ? `${count}: ${formatTruncatedList(names, 2)}` : null,
  );
}

/** Parent scopes, such as teams, are listed first and are not counted with the others. */
function formatScopeList(
  presenters: readonly ProviderPresenter[],
  provider: SourceName,
  scopes: string[],
  abbreviateNames: (count: string, names: string[]) => string | null,
): string {
  const { noun = '', prefix } = findPresenter(presenters, provider)?.parentScope ?? {};
  const scopesByIsParent = Map.groupBy(scopes, (scope) => prefix !== undefined && scope.startsWith(prefix));
  const parents = (scopesByIsParent.get(true) ?? []).map((scope) => scope.slice(prefix?.length));
  const names = scopesByIsParent.get(false) ?? [];
  return [
    parents.length > 0 && `${noun}${parents.length === 1 ? '' : 's'} ${formatTruncatedList(parents, 2)}`,
    abbreviateNames(formatCount(names.length, getScopeNoun(presenters, provider)), names) ?? names.join(', '),
  ]
    .filter(Boolean)
    .join('; ');
}

/** `Google Cloud (2 projects), Heroku (5 apps)`. */
export function formatReportScope({ sources, drift, spend }: Report, presenters: readonly ProviderPresenter[]): string {
  const inScopeFindings = drift?.resources.filter(({ verdict }) => verdict !== 'out_of_scope') ?? [];
  const providers = [...sources, ...inScopeFindings, ...(spend?.totals ?? [])].map(({ provider }) => provider);
  return sortUniqueStrings(providers)
    .flatMap((name) => providers.find((provider) => provider === name && name !== 'state') ?? [])
    .map((provider) => {
      const requestedScopes = sources.flatMap((source) => (source.provider === provider ? source.scopes : []));
      const observedScopes = inScopeFindings.flatMap(
        (finding) => (finding.provider === provider && finding.scope) || [],
      );
      const scopes = sortUniqueStrings(
        requestedScopes.length === 0 || requestedScopes.includes(WILDCARD) ? observedScopes : requestedScopes,
      );
      const scopeList = formatScopeList(presenters, provider, scopes, (count, names) =>
        names.length > 2 ? count : null,
      );
      return `${SOURCE_TITLES[provider]}${scopeList && ` (${scopeList})`}`;
    })
    .join(', ');
}

import type { Allowlist } from '../allowlist/calls.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import { sortUniqueStrings } from '../model/values.ts';
import { formatCount, wrapText } from '../text/format.ts';
import type { CapturePlan, Prompter } from './collector.ts';

/** A plan as data, for the consent screen, `--dry-run` and `--json`. */
export interface PlanDescription {
  provider: CapturePlan['provider'];
  scope: string[];
  hosts: string[];
  endpoint: string | null;
  calls: { id: string; method: string; host: string; path: string; times: string }[];
  kept: string[];
  never_kept: string[];
  credentials: string;
  notes: string[];
}

export type Consent = { how: 'prompt' | 'flag' } | { how: 'declined' | 'not_asked' };

export function describePlan(plan: CapturePlan, allowlist: Allowlist, endpoint: URL | null): PlanDescription {
  const calls = plan.calls.map(({ id, times }) => {
    const call = allowlist.calls.get(id);
    if (!call) throw new Error(`The plan names ${id}, which is not on the allowlist`);
    return { id, method: call.method, host: call.host, path: call.path, times };
  });
  const { provider, scope, credentials, notes } = plan;
  const hosts = sortUniqueStrings(calls.map(({ host }) => host));
  const { kept: retainedFields, never_kept } = allowlist;
  return {
    provider,
    scope,
    hosts,
    endpoint: endpoint?.href ?? null,
    calls,
    kept: retainedFields,
    never_kept,
    credentials,
    notes,
  };
}

const LABEL_WIDTH = 12;
const TEXT_WIDTH = 65;

/** The body of the consent screen, 80 columns wide. `--dry-run` gives the calls themselves in place of their count. */
export function formatPlanLines(plan: PlanDescription, calls?: string[]): string[] {
  const wrapItems = (...texts: string[]): string[] =>
    texts.flatMap((text) =>
      wrapText(text, TEXT_WIDTH - 2).map((line, index) =>
        texts.length > 1 ? `${index === 0 ? '-' : ' '} ${line}` : line,
      ),
    );
  const callSummary = `${formatCount(plan.calls.length, 'kind of read-only call', 'kinds of read-only call')}: stocktake allowlist ${plan.provider}`;
  const rows: [string, string[]][] = [
    ['Scope', wrapItems(...plan.scope)],
    ['Hosts', wrapItems(formatHostList(plan.hosts))],
    [
      'Sent to',
      plan.endpoint ? wrapItems(`${plan.endpoint} in place of those hosts, with your credential (--endpoint)`) : [],
    ],
    ['Calls', calls ?? [callSummary]],
    ['Kept', wrapItems(...plan.kept)],
    ['Never kept', wrapItems(...plan.never_kept)],
    ['Credential', wrapItems(plan.credentials)],
    ['Note', wrapItems(...plan.notes)],
  ];
  return rows.flatMap(([label, lines]) =>
    lines.map((line, index) => `  ${(index === 0 ? label : '').padEnd(LABEL_WIDTH)}${line}`),
  );
}

/** Many hosts of one domain name it once. */
function formatHostList(hosts: string[]): string {
  const domain = /\.[^.]+\.[^.]+$/.exec(hosts[0] ?? '')?.[0] ?? '';
  if (hosts.length <= 4 || !hosts.every((host) => host.endsWith(domain))) return hosts.join(', ');
  return `Under ${domain.slice(1)}: ${hosts.map((host) => host.slice(0, -domain.length)).join(', ')}`;
}

function formatConsentScreen(plan: PlanDescription): string {
  const title = `${SOURCE_TITLES[plan.provider]}: nothing is changed, and nothing is sent until you agree`;
  return [title, ...formatPlanLines(plan)].join('\n');
}

/** Consent comes from the flag or from the person at the terminal, and from nowhere else. */
export async function requestConsent(
  plan: PlanDescription,
  hasConsentFlag: boolean,
  prompter: Prompter | null,
): Promise<Consent> {
  if (hasConsentFlag) return { how: 'flag' };
  if (!prompter) return { how: 'not_asked' };
  prompter.show(formatConsentScreen(plan));
  return { how: (await prompter.confirm(`Read from ${SOURCE_TITLES[plan.provider]}?`)) ? 'prompt' : 'declined' };
}

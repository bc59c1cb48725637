import { getEnvironmentPaths } from '../../api/environment-paths.ts';
import {
  type CardOptions,
  findLeads,
  lintCards,
  listCardStatuses,
  promoteCard,
  recordCardUsage,
  recordFacts,
  writeCard,
} from '../../evidence/index.ts';
import { buildLeadFacts } from '../../evidence/report/facts.ts';
import { StocktakeError, UsageError } from '../../model/diagnostic.ts';
import { alignColumns } from '../../report/terminal/style.ts';
import { formatCount } from '../../text/format.ts';
import type { Terminal } from '../terminal.ts';
import { type OutputFlags, openCurrentRepository, printEvidenceResult, probeWithConsent } from './command-helpers.ts';
import { renderLeads } from './render.ts';

export async function runWriteCard(
  terminal: Terminal,
  source: string,
  flags: OutputFlags & CardOptions,
): Promise<void> {
  const card = await writeCard(openCurrentRepository(terminal), source, { ...flags, ...getEnvironmentPaths(terminal) });
  printEvidenceResult(terminal, flags, card, () => [
    `Wrote ${card.path}: ${card.reasons.join('; ')}`,
    'Nothing was committed.',
  ]);
}

export async function runLint(
  terminal: Terminal,
  flags: OutputFlags & { strict?: boolean; checkUrl?: string; consent?: string | boolean },
): Promise<void> {
  const repository = openCurrentRepository(terminal);
  const url = flags.checkUrl;
  const probed = url === undefined ? undefined : { url, status: await fetchHttpStatus(terminal, url, flags.consent) };
  const result = lintCards(repository, { strict: flags.strict, probed });
  const { cards, violations } = result;
  printEvidenceResult(terminal, flags, result, () => [
    ...violations.map(
      ({ card, line, rule, problem }) => `${card}${line === null ? '' : `:${line}`}: ${rule}: ${problem}`,
    ),
    `${formatCount(cards, 'card')}, ${formatCount(violations.length, 'violation')}. A clean card is still no proof.`,
  ]);
  if (violations.length > 0) terminal.setExitCode(1);
}

async function fetchHttpStatus(
  terminal: Terminal,
  url: string,
  consent: string | boolean | undefined,
): Promise<number> {
  try {
    return (await probeWithConsent(terminal, url, consent)).status;
  } catch (error) {
    // A failed request does not show that the card is wrong, so it is reported as a lint failure.
    throw error instanceof StocktakeError && !(error instanceof UsageError)
      ? new StocktakeError(error.message, 3)
      : error;
  }
}

export function runStatus(terminal: Terminal, flags: OutputFlags): void {
  const cards = listCardStatuses(openCurrentRepository(terminal), getEnvironmentPaths(terminal));
  const rows = cards.map(({ card, origin, tier, state, reason }) => [
    card,
    origin,
    tier,
    state + (reason ? `: ${reason}` : ''),
  ]);
  const remediation = cards.some(({ state }) => state === 'stale')
    ? ['', 'Of a stale card, use only the negative facts and the pointers.']
    : [];
  printEvidenceResult(terminal, flags, { cards }, () =>
    cards.length > 0 ? [...alignColumns(rows), ...remediation] : ['There are no cards.'],
  );
}

export function runLeads(terminal: Terminal, name: string, flags: OutputFlags): void {
  const repository = openCurrentRepository(terminal);
  const leads = findLeads(repository, name, getEnvironmentPaths(terminal));
  terminal.reportDiagnostics(recordFacts(repository, buildLeadFacts(leads.filter(({ kind }) => kind !== 'pointer'))));
  printEvidenceResult(terminal, flags, { leads }, () =>
    leads.length > 0 ? renderLeads(leads).slice(1) : [`No card speaks of ${name}.`],
  );
}

export function runSeen(terminal: Terminal, source: string, flags: OutputFlags): void {
  const cardUsage = recordCardUsage(openCurrentRepository(terminal), source, getEnvironmentPaths(terminal));
  printEvidenceResult(terminal, flags, cardUsage, () => [
    `${cardUsage.card} (${cardUsage.tier}) has been seen in ${formatCount(cardUsage.seen_in.length, 'repository', 'repositories')}.`,
    ...(cardUsage.suggest_promotion
      ? [`To share it with your other projects: stocktake evidence card promote ${source}`]
      : []),
  ]);
}

export function runPromote(terminal: Terminal, source: string, flags: OutputFlags & { manual?: boolean }): void {
  const result = promoteCard(openCurrentRepository(terminal), source, {
    ...getEnvironmentPaths(terminal),
    manual: flags.manual,
  });
  printEvidenceResult(terminal, flags, result, () => [
    `Wrote ${result.path} (${result.tier}). Other projects take it as a lead only.`,
  ]);
}

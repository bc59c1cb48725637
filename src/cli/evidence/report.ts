import { createGitRunner } from '../../api/git-runner.ts';
import { describeGitState, findRepositoryRoot, GIT_BUSY_EXIT_CODE, readGitState } from '../../evidence/git.ts';
import { checkReport } from '../../evidence/report/check.ts';
import { addEvidenceItem, SESSION_REPORT_PATH, startReport } from '../../evidence/report/session.ts';
import { createWarning, UsageError } from '../../model/diagnostic.ts';
import type { EvidenceItem } from '../../model/evidence.ts';
import { formatCount } from '../../text/format.ts';
import type { Terminal } from '../terminal.ts';
import { type OutputFlags, openCurrentRepository, printEvidenceResult } from './command-helpers.ts';
import { renderEvidenceSection } from './render.ts';

export function runGitState(terminal: Terminal, flags: OutputFlags): void {
  const state = readGitState(findRepositoryRoot(terminal.cwd), createGitRunner(terminal.env));
  const clean = state.in_progress.length === 0;
  printEvidenceResult(terminal, flags, { clean, ...state }, () => [describeGitState(state)]);
  if (!clean) terminal.setExitCode(GIT_BUSY_EXIT_CODE);
}

export function runInit(terminal: Terminal, flags: OutputFlags & { task?: string }): void {
  const repository = openCurrentRepository(terminal);
  const report = startReport(repository, flags.task);
  printEvidenceResult(terminal, flags, { report, head: repository.head }, () => [`Opened ${report}`]);
}

export function runAdd(
  terminal: Terminal,
  flags: OutputFlags & EvidenceItem & { observedAt?: string; notSearched?: string },
): void {
  const { json, observedAt, notSearched, ...itemFields } = flags;
  const { item, diagnostics } = addEvidenceItem(openCurrentRepository(terminal), {
    ...itemFields,
    observed_at: observedAt,
    not_searched: notSearched,
  });
  terminal.reportDiagnostics(diagnostics);
  printEvidenceResult(terminal, { json }, { report: SESSION_REPORT_PATH, item }, () => [
    `Added to ${item.bucket} in ${SESSION_REPORT_PATH}`,
  ]);
}

export function runCheck(terminal: Terminal, flags: OutputFlags): void {
  const check = checkReport(openCurrentRepository(terminal));
  const listClaims = (items: EvidenceItem[]): string[] => items.map(({ claim }) => claim);
  printEvidenceResult(terminal, flags, check, () => [
    `${formatCount(check.verified, 'fact')} standing, ${check.voided.length} voided, ${check.unconfirmed.length} unconfirmed, ${formatCount(check.gaps.length, 'gap')}`,
    ...renderEvidenceSection(
      'Voided; read these again',
      check.voided.map(({ claim, reason }) => `${claim} (${reason})`),
    ),
    ...renderEvidenceSection(
      'Never confirmed; to confirm one, add the same claim as verified with its source',
      listClaims(check.unconfirmed),
    ),
    ...renderEvidenceSection('Written as verified, with no file to check', listClaims(check.unproven)),
    ...renderEvidenceSection('Gaps', listClaims(check.gaps)),
    '',
    'A clean check is no proof: try a risky or irreversible step with the real tool all the same.',
  ]);
  if (!check.ok) terminal.setExitCode(1);
}

interface EventFlags extends OutputFlags {
  type: string;
  requestSchema?: string;
  responseSchema?: string;
  evidence?: string[];
  sampleSize?: string;
}

export async function runEvent(terminal: Terminal, flags: EventFlags): Promise<void> {
  const { recordEvent } = await import('../../evidence/events.ts');
  const { type, requestSchema = 'null', responseSchema, evidence = [], sampleSize } = flags;
  const locations = evidence.flatMap((list) => list.split(/(?<=:\d+), */));
  const result = recordEvent(openCurrentRepository(terminal), {
    scope: 'project',
    contextSource: null,
    ...flags,
    requestSchema: parseJsonFlag('--request-schema', requestSchema),
    responseSchema: responseSchema === undefined ? undefined : parseJsonFlag('--response-schema', responseSchema),
    evidence: type === 'context_stale' ? evidence.join(', ') || undefined : locations,
    sampleSize: Number(sampleSize ?? Math.max(locations.length, 2)),
  });
  printEvidenceResult(terminal, flags, result, () => [`Appended to ${result.path}`]);
}

function parseJsonFlag(flag: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(`${flag} is not valid JSON.`);
  }
}

export async function runConsolidate(terminal: Terminal, flags: OutputFlags & { write?: boolean }): Promise<void> {
  const { consolidateEvents } = await import('../../evidence/events.ts');
  const batch = consolidateEvents(openCurrentRepository(terminal), flags);
  terminal.reportDiagnostics(
    batch.skipped.map((location) => createWarning('This line is no valid event, and is skipped.', location)),
  );
  printEvidenceResult(terminal, flags, batch, () => {
    if (batch.pages.length === 0) return ['The intake has no new events.'];
    if (batch.written) return [...batch.pages.map(({ path }) => `Wrote ${path}`), 'Nothing was committed.'];
    const pages = batch.pages.flatMap(({ path, exists, text }) =>
      renderEvidenceSection(`${path} (${exists ? 'to be added to' : 'new'})`, text.trimEnd().split('\n')),
    );
    return [
      `${formatCount(batch.pages.length, 'page')} to review`,
      ...pages,
      '',
      'Nothing was written. To write these, add --write.',
    ];
  });
}

import { existsSync, readdirSync, renameSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import {
  createNotice,
  createWarning,
  type Diagnostic,
  getErrorCode,
  StocktakeError,
  UsageError,
} from '../../model/diagnostic.ts';
import { BUCKETS, type EvidenceItem } from '../../model/evidence.ts';
import type { JsonObject } from '../../model/json.ts';
import { asObject } from '../../model/values.ts';
import { createDirectory, runWrite } from '../../run/files.ts';
import { detectSecret } from '../../secrets/detect.ts';
import { computeSha256 } from '../../text/hash.ts';
import { toDisplayPath } from '../../text/paths.ts';
import { CARDS_DIRECTORY, parseCard } from '../cards/card.ts';
import {
  createIgnoredDirectory,
  listManagedFiles,
  readManagedFile,
  resolveManagedPath,
  runWithDirectoryLock,
  writeManagedFile,
} from '../files.ts';
import { formatEvidenceTimestamp } from '../markdown.ts';
import type { Repository } from '../repository.ts';
import {
  formatEvidenceItem,
  getClaimKey,
  parseReportItems,
  removeReportItems,
  renderEmptyReport,
  upsertReportItem,
} from './format.ts';

const SESSION_DIRECTORY = 'agents/memory/knowledge/session';
export const SESSION_REPORT_PATH = `${SESSION_DIRECTORY}/evidence-report.md`;
/** For each verified item, HEAD and the fingerprints of its files when it was added. */
const READS_PATH = `${SESSION_DIRECTORY}/reads.json`;
const ARCHIVE_DIRECTORY = `${SESSION_DIRECTORY}/archive`;
const ABSENCE_LOG_PATH = `${SESSION_DIRECTORY}/absence-log.md`;
const SIDECAR_FILE = /^(?:reads|schema|api|probe|model|package|find)\.json$|^absence-log\.md$/;
const RECOMMENDED_MAX_ITEMS = 20;
const MAX_TEXT_LENGTH = 4000;

/** An item, the files and directories that it was read from, and a predicate for the earlier items that it replaces. */
export type EvidenceFact = EvidenceItem & { files?: string[]; replaces?: (claim: string) => boolean };

/**
 * Opens the report for `task`. An open report continues when `task` is empty or the same, and is archived otherwise.
 */
export function startReport({ root, head, clock }: Repository, task: string = ''): string {
  assertNoSecret(task);
  createIgnoredDirectory(root, SESSION_DIRECTORY);
  runWithDirectoryLock(root, SESSION_DIRECTORY, () => {
    const report = renderEmptyReport(task.trim() || '(unnamed)', formatEvidenceTimestamp(clock.now()), head);
    const previous = readManagedFile(root, SESSION_REPORT_PATH);
    if (previous !== null && (task.trim() === '' || getTaskLine(previous) === getTaskLine(report))) return;
    if (previous !== null) archiveReport(root);
    writeManagedFile(root, SESSION_REPORT_PATH, report);
  });
  return SESSION_REPORT_PATH;
}

function getTaskLine(report: string): string | undefined {
  return /^task:.*/m.exec(report)?.[0];
}

/** Moves the report and the files beside it to the next numbered directory of `archive/`. */
function archiveReport(root: string): void {
  const numbers = listManagedFiles(root, ARCHIVE_DIRECTORY, /^\d+$/).map((path) => Number(basename(path)));
  const directory = resolveManagedPath(root, `${ARCHIVE_DIRECTORY}/${Math.max(0, ...numbers) + 1}`);
  createDirectory(directory);
  for (const path of [...listManagedFiles(root, SESSION_DIRECTORY, SIDECAR_FILE), SESSION_REPORT_PATH]) {
    runWrite(directory, () => renameSync(resolveManagedPath(root, path), join(directory, basename(path))));
  }
}

function assertNoSecret(text: string): void {
  const secret = detectSecret(text);
  if (secret)
    throw new UsageError(
      `This seems to contain ${secret}, and the report stores no secret. Describe it without the value.`,
    );
}

export function requireReport(root: string): string {
  const report = readManagedFile(root, SESSION_REPORT_PATH);
  if (report === null)
    throw new StocktakeError('No evidence report is open. Start one with: stocktake evidence init --task "..."');
  return report;
}

/** Adds an item that a person or an agent supplies. */
export function addEvidenceItem(
  repository: Repository,
  input: EvidenceItem,
): { item: EvidenceItem; diagnostics: Diagnostic[] } {
  const { root, clock } = repository;
  const texts = Object.values(input).filter((value) => typeof value === 'string');
  if (!BUCKETS.includes(input.bucket)) throw new UsageError(`--bucket must be one of ${BUCKETS.join(', ')}.`);
  if (input.claim.trim() === '') throw new UsageError('--claim is empty.');
  if (texts.some((text) => text.length > MAX_TEXT_LENGTH))
    throw new UsageError(`A value is over the limit of ${MAX_TEXT_LENGTH} characters.`);
  if (
    input.observed_at !== undefined &&
    !(/^\d{4}-\d\d-\d\d/.test(input.observed_at) && Date.parse(input.observed_at) >= 0)
  ) {
    throw new UsageError('--observed-at must be an ISO date or time, such as 2026-03-01T12:00:00+00:00.');
  }
  assertNoSecret(texts.join('\n'));
  const file = resolveCitedFile(repository, input.source);
  if (input.bucket === 'verified' && isIndirectEvidence(repository, input)) {
    throw new UsageError(
      "A card's structure is never verified by the card. Add it with --bucket assumed, or cite the real source.",
    );
  }
  requireReport(root);
  const item = { ...input, observed_at: input.observed_at ?? formatEvidenceTimestamp(clock.now()) };
  const diagnostics = recordFacts(repository, [item]);
  if (item.bucket === 'verified' && !item.source)
    diagnostics.push(createWarning('This claim cites no source, so it cannot be checked. Give --source.'));
  if (item.bucket === 'verified' && file !== null && getFileFingerprint(root, file) === null)
    diagnostics.push(createWarning('This source does not exist.', { file }));
  return { item, diagnostics };
}

/** Whether the item's source is a card or a probe. A local card's negative facts and pointers count as verified. */
export function isIndirectEvidence(repository: Repository, { origin, trust, source = '' }: EvidenceItem): boolean {
  if (origin === 'global' || trust === 'low') return true;
  const file = resolveCitedFile(repository, source);
  if (file?.includes('agent-config/knowledge/')) return true;
  if (!file?.startsWith(`${CARDS_DIRECTORY}/`)) return false;
  const card = parseCard(file, readManagedFile(repository.root, file) ?? '');
  const line = Number(/:(\d+)$/.exec(source)?.[1]);
  if (Number.isNaN(line)) return card.positives.length > 0 || card.negatives.length === 0;
  return ![...card.negatives, ...card.pointers].some((fact) => fact.line === line);
}

/** The file that a source cites, if it has the form of a path. */
export function resolveCitedFile({ root, directory }: Repository, source: string | undefined): string | null {
  if (!source || source.includes('://')) return null;
  const path = source.replace(/:\d+(?:[-:]\d+)?$/, '');
  const existingPath = [root, directory].map((base) => resolve(base, path)).find((candidate) => existsSync(candidate));
  if (existingPath) return toDisplayPath(root, existingPath);
  // Without a line number or a directory, `example.com` and `users.email` would be treated as files.
  return /^\S+\.\w+$/.test(path) && (path !== source || path.includes('/')) ? path : null;
}

/** A fingerprint that changes whenever the file is written. Null if the file does not exist. */
export function getFileFingerprint(root: string, file: string): string | null {
  try {
    const path = resolve(root, file);
    const stats = statSync(path);
    if (!stats.isDirectory()) return `${stats.mtimeMs}:${stats.size}`;
    // A directory's mtime changes with every temporary file, so its entry names are hashed instead.
    const names = readdirSync(path).filter((name) => /^[^.].*[^~]$/.test(name) && name !== 'agents');
    return `folder:${computeSha256(names.sort().join('/'))}`;
  } catch (error) {
    if (getErrorCode(error) === null) throw error;
    return null;
  }
}

export function readFingerprints(root: string): Map<string, JsonObject> {
  try {
    return new Map(
      Object.entries(asObject(JSON.parse(readManagedFile(root, READS_PATH) ?? '{}'))).map(([claim, readRecord]) => [
        claim,
        asObject(readRecord),
      ]),
    );
  } catch (error) {
    // Without the fingerprints, `check` uses each item's timestamp.
    if (error instanceof SyntaxError) return new Map();
    throw error;
  }
}

/** Adds a command's facts if a report is open, and stores its full result beside the report as `NAME.json`. */
export function recordFacts(
  repository: Repository,
  facts: EvidenceFact[],
  dump?: { name: string; result: object },
): Diagnostic[] {
  const { root, head, clock } = repository;
  if (readManagedFile(root, SESSION_REPORT_PATH) === null) return [];
  createIgnoredDirectory(root, SESSION_DIRECTORY);
  return runWithDirectoryLock(root, SESSION_DIRECTORY, () => {
    let report = requireReport(root);
    const fingerprints = readFingerprints(root);
    const absences: string[] = [];
    for (const { replaces } of facts)
      if (replaces) report = removeReportItems(report, ({ bucket, claim }) => bucket !== 'assumed' && replaces(claim));
    for (const { files = [], replaces: _, ...input } of facts) {
      const item = { observed_at: formatEvidenceTimestamp(clock.now()), ...input };
      report = upsertReportItem(report, item);
      if (item.bucket === 'gaps' && (item.searched || item.not_searched))
        absences.push(`${formatEvidenceItem(item)}\n`);
      if (item.bucket !== 'verified') continue;
      const sourceFiles = [...files, resolveCitedFile(repository, item.source) ?? []].flat();
      fingerprints.set(getClaimKey(item), {
        head,
        files: Object.fromEntries(sourceFiles.map((file) => [file, getFileFingerprint(root, file)])),
      });
    }
    writeManagedFile(root, READS_PATH, `${JSON.stringify(Object.fromEntries(fingerprints))}\n`);
    writeManagedFile(root, SESSION_REPORT_PATH, report);
    if (absences.length > 0)
      writeManagedFile(
        root,
        ABSENCE_LOG_PATH,
        (readManagedFile(root, ABSENCE_LOG_PATH) ?? '# Absence log\n\n') + absences.join(''),
      );
    if (dump)
      writeManagedFile(root, `${SESSION_DIRECTORY}/${dump.name}.json`, `${JSON.stringify(dump.result, null, 2)}\n`);
    const itemCount = parseReportItems(report.split('\n')).length;
    return itemCount > RECOMMENDED_MAX_ITEMS
      ? [
          createNotice(`It has ${itemCount} items. Keep to about ${RECOMMENDED_MAX_ITEMS} that bear on the decision.`, {
            file: SESSION_REPORT_PATH,
          }),
        ]
      : [];
  });
}

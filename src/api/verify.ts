import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createNotice, createWarning, type Diagnostic } from '../model/diagnostic.ts';
import { SOURCES } from '../model/provider.ts';
import { checkMemory, hasMemory, toMemoryCheckWarning } from '../pipeline/memory.ts';
import { checkAgainstAllowlists } from '../pipeline/verify-allowlist.ts';
import { hasJournal } from '../run/capture-journal.ts';
import { type CaptureSet, getCaptureEvidence, openCaptures } from '../run/captures.ts';
import { findRun, listRunFiles, resolveWorkspace } from '../run/directory.ts';
import { checkArtifacts, checkHandoff, type Handoff } from '../run/handoff.ts';
import { getLateCaptureWarnings } from '../run/late-captures.ts';
import { CAPTURE_DIRECTORIES, MANIFEST_FILE } from '../run/manifest.ts';
import { RUNS_DIRECTORY } from '../run/ownership.ts';
import { readInputs, readStatus } from '../run/status.ts';
import { UnreadableFile } from '../text/read.ts';
import { getMemoryBaseDirectory } from './parse.ts';

export interface VerifyOptions {
  directory?: string;
  run?: string;
  /** Fail when the description of the workspace in `.gt/memory/` fails one of its checks. */
  strict?: boolean;
}

export interface VerificationCheck {
  name: 'hashes' | 'allowlist' | 'schemas' | 'memory';
  /** The number of items checked. */
  checked: number;
  problems: Diagnostic[];
}

export interface Verification {
  run: string;
  ok: boolean;
  checks: VerificationCheck[];
  /** Null for a run that has not been parsed. */
  handoff: Handoff | null;
  diagnostics: Diagnostic[];
}

/** Re-checks a run from disk, and changes nothing. */
export function verify({ directory, run: runPath, strict = false }: VerifyOptions = {}): Verification {
  const run = findRun(directory, runPath);
  const captures = openCaptures(run);
  const storedCaptures = captures.getSources().flatMap((source) => captures.getCaptures(source));
  const records = checkRecords(run);
  const artifactCheck = checkArtifacts(run);
  const handoff = records.parsed ? checkHandoff(run, artifactCheck) : null;
  const { failures } = handoff ?? artifactCheck;
  const invalid = failures.filter(({ reason }) => reason === 'invalid').map(({ message }) => createWarning(message));
  const directoryPath = findMemoryBaseDirectory(directory, run);
  const memory = records.parsed ? checkMemory(directoryPath) : [];
  const blocking = strict ? memory.filter(({ severity }) => severity === 'blocker') : [];
  const allowlist = checkAgainstAllowlists(captures);

  const checks: VerificationCheck[] = [
    {
      name: 'hashes',
      checked: storedCaptures.filter(({ sha256 }) => sha256 !== null).length,
      problems: [...captures.diagnostics, ...findUnlistedFiles(captures)],
    },
    { name: 'allowlist', checked: storedCaptures.length, problems: allowlist.problems },
    { name: 'schemas', checked: artifactCheck.present.length, problems: [...records.problems, ...invalid] },
  ];
  if (strict) checks.push({ name: 'memory', checked: 1, problems: blocking.map(toMemoryCheckWarning) });

  const diagnostics = [
    ...allowlist.notices,
    ...memory.filter((failedCheck) => !blocking.includes(failedCheck)).map(toMemoryCheckWarning),
  ];
  diagnostics.push(
    ...getLateCaptureWarnings(artifactCheck.artifacts, captures).map((message) => createWarning(message)),
  );
  if (!records.parsed)
    diagnostics.push(createNotice('This run has not been parsed, so the hand-off gate does not apply yet.'));
  if (captures.vendorManifest)
    diagnostics.push(createNotice("Captures made with a vendor's CLI have no hashes to check."));
  const ok = checks.every(({ problems }) => problems.length === 0) && (handoff?.ok ?? true);
  return { run, ok, checks, handoff, diagnostics };
}

/** Without DIR, the current directory need not be the parsed workspace, so the run's location is used. */
function findMemoryBaseDirectory(directory: string | undefined, run: string): string {
  if (directory !== undefined) {
    const expected = getMemoryBaseDirectory(resolveWorkspace(directory), run);
    return hasMemory(expected) ? expected : run;
  }
  if (hasMemory(run)) return run;
  const runsDirectory = dirname(run);
  return basename(runsDirectory) === RUNS_DIRECTORY
    ? dirname(runsDirectory)
    : getMemoryBaseDirectory(realpathSync('.'), run);
}

function checkRecords(run: string): { parsed: boolean; problems: Diagnostic[] } {
  try {
    const completed = readStatus(run)?.phases.discover === 'completed';
    return { parsed: readInputs(run).routes.length > 0 || completed, problems: [] };
  } catch (error) {
    if (error instanceof UnreadableFile) return { parsed: false, problems: [createWarning(error.message)] };
    throw error;
  }
}

/** A file that no manifest lists has been through no allowlist, and would travel with the run. */
function findUnlistedFiles(captures: CaptureSet): Diagnostic[] {
  const { run } = captures;
  const unfinished = SOURCES.filter((provider) => hasJournal(run, provider));
  if (unfinished.length > 0) {
    return unfinished.map((provider) =>
      createWarning(`A capture is under way or was killed. Finish it with: stocktake capture ${provider} --resume`),
    );
  }
  const listedFiles = new Set([
    ...captures
      .getSources()
      .flatMap((source) => captures.getCaptures(source).map((capture) => getCaptureEvidence(capture)?.file)),
    ...captures.diagnostics.map(({ file }) => file),
  ]);
  return CAPTURE_DIRECTORIES.filter((directoryPath) => existsSync(join(run, directoryPath)))
    .filter((directoryPath) => !captures.unreadable.includes(`${directoryPath}/${MANIFEST_FILE}`))
    .filter((directoryPath) => directoryPath !== 'live-capture' || captures.vendorManifest === null)
    .flatMap((directoryPath) =>
      listRunFiles(run, directoryPath).filter((file) => file !== `${directoryPath}/${MANIFEST_FILE}`),
    )
    .filter((file) => !listedFiles.has(file) && !file.endsWith('/.DS_Store'))
    .map((file) => createWarning('The manifest does not list this file.', { file }));
}

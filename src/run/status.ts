import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { PHASES, type PhaseStatus, phaseStatusSchema } from '../model/phase-status.ts';
import { type RunInputs, runInputsSchema } from '../model/run-inputs.ts';
import { computeSha256 } from '../text/hash.ts';
import { writeJson } from './files.ts';
import { readValidatedJson } from './stored.ts';

export const STATUS_FILE = '.phase-status.json';
export const INPUTS_FILE = 'run-inputs.json';

export function readStatus(run: string): PhaseStatus | null {
  const path = join(run, STATUS_FILE);
  return existsSync(path) ? readValidatedJson(path, phaseStatusSchema) : null;
}

/** Reads, merges and writes `.phase-status.json`, creating it in a new run. */
export function updateStatus(run: string, now: Date, changes: Partial<PhaseStatus> = {}): void {
  const status = readStatus(run) ?? {
    migration_id: basename(run),
    run_id: randomUUID(),
    owning_skill: 'GCP_TO_AWS',
    last_updated: '',
    current_phase: 'discover',
    phases: Object.fromEntries(PHASES.map((phase) => [phase, phase === 'discover' ? 'in_progress' : 'pending'])),
  };
  const phases = { ...status.phases, ...changes.phases };
  writeJson(join(run, STATUS_FILE), { ...status, ...changes, phases, last_updated: now.toISOString() });
}

/** Whether a later phase has built on this run's artifacts, so that replacing them would leave it stale. */
export function hasDownstreamWork(run: string): boolean {
  return existsSync(join(run, 'preferences.json')) && readStatus(run)?.phases.clarify === 'completed';
}

export function readInputs(run: string): RunInputs {
  const path = join(run, INPUTS_FILE);
  return existsSync(path) ? readValidatedJson(path, runInputsSchema) : runInputsSchema.parse({});
}

export function updateInputs(run: string, changes: Partial<RunInputs> = {}): void {
  writeJson(join(run, INPUTS_FILE), { ...readInputs(run), ...changes });
}

/**
 * A signature of `given` that only this run directory can have. Its inode and creation time are not in an archive and
 * not known to a sender, so a received or copied run never carries a valid one.
 */
export function signInputs(run: string, flagInputs: RunInputs['given']): string {
  const { ino, birthtimeNs } = statSync(run, { bigint: true });
  return computeSha256(`${ino} ${birthtimeNs} ${JSON.stringify(flagInputs)}`);
}

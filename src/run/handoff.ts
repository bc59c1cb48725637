import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ARTIFACT_NAMES, ARTIFACTS, type ArtifactName, type Artifacts } from '../model/artifacts.ts';
import { StocktakeError } from '../model/diagnostic.ts';
import { UnreadableFile } from '../text/read.ts';
import { readArtifacts } from './artifacts.ts';
import { hasDownstreamWork, readInputs } from './status.ts';
import { InvalidFile } from './stored.ts';

export interface HandoffFailure {
  /** A file of the run, with the path of the wrong value after a colon when there is one. */
  field: string;
  reason: 'missing' | 'invalid' | 'stale_downstream';
  /** What is wrong and what to do. */
  message: string;
}

export interface Handoff {
  ok: boolean;
  /** The files that were verified. */
  artifacts: string[];
  failures: HandoffFailure[];
}

/** The hand-off gate refused before anything was written. */
export class GateRefusal extends StocktakeError {
  override name = 'GateRefusal';
  readonly failure: HandoffFailure;

  constructor(failure: HandoffFailure) {
    super(failure.message);
    this.failure = failure;
  }
}

/** Spend and usage do not describe what runs, so a run needs one of these artifacts to be handed off. */
const PRIMARY_ARTIFACTS: ArtifactName[] = [
  'gcpInventory',
  'herokuInventory',
  'aiProfile',
  'billingProfile',
  'contextSignals',
];

/** An artifact that is present requires these. */
const ARTIFACT_DEPENDENCIES: Partial<Record<ArtifactName, ArtifactName[]>> = {
  gcpInventory: ['gcpClusters', 'drift', 'preview'],
  herokuInventory: ['drift', 'preview'],
  aiProfile: ['preview'],
  billingProfile: ['preview'],
};

/** The re-entry guard. */
export function assertNoDownstreamWork(run: string): void {
  if (!hasDownstreamWork(run)) return;
  const message =
    'A later phase has already built on this run, and parsing again would leave it stale. ' +
    'Use --fresh for a new run, or --force to continue and set the later phases to pending.';
  throw new GateRefusal({ field: 'preferences.json', reason: 'stale_downstream', message });
}

/** Reads each artifact that is present against its schema and postconditions. */
export function checkArtifacts(run: string): {
  artifacts: Artifacts;
  present: ArtifactName[];
  failures: HandoffFailure[];
} {
  const present = ARTIFACT_NAMES.filter((name) => existsSync(join(run, ARTIFACTS[name].file)));
  const artifacts: Artifacts = {};
  const failures: HandoffFailure[] = [];
  for (const name of present) {
    try {
      Object.assign(artifacts, readArtifacts(run, [name]));
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      const { file } = ARTIFACTS[name];
      const field = error instanceof InvalidFile && error.field !== '' ? `${file}:${error.field}` : file;
      failures.push({ field, reason: 'invalid', message: `${file} ${error.problem}. Parse the run again.` });
    }
  }
  return { artifacts, present, failures };
}

/** The hand-off gate. It reads every artifact from disk again. */
export function checkHandoff(
  run: string,
  artifactCheck: ReturnType<typeof checkArtifacts> = checkArtifacts(run),
): Handoff {
  const { artifacts, present } = artifactCheck;
  const failures = [...artifactCheck.failures];
  const { routes } = readInputs(run);
  const required = ARTIFACT_NAMES.filter(
    (name) =>
      routes.includes(ARTIFACTS[name].file) || present.some((other) => ARTIFACT_DEPENDENCIES[other]?.includes(name)),
  );
  for (const name of required.filter((candidate) => !present.includes(candidate))) {
    const { file } = ARTIFACTS[name];
    failures.push({ field: file, reason: 'missing', message: `${file} is missing. Parse the run again.` });
  }

  if (!PRIMARY_ARTIFACTS.some((name) => present.includes(name) || required.includes(name))) {
    const message =
      'The run has no inventory, AI profile, billing profile or code signals to hand on. ' +
      'For usage and spend alone, run: stocktake spend';
    failures.push({ field: ARTIFACTS.gcpInventory.file, reason: 'missing', message });
  }
  const analysedSources = artifacts.aiProfile?.metadata.sources_analyzed;
  if (analysedSources && routes.includes(ARTIFACTS.openaiUsage.file) && analysedSources.openai_usage_api !== true) {
    const field = `${ARTIFACTS.aiProfile.file}:metadata.sources_analyzed.openai_usage_api`;
    failures.push({ field, reason: 'invalid', message: 'The AI profile lacks the OpenAI usage. Parse the run again.' });
  }
  return { ok: failures.length === 0, artifacts: present.map((name) => ARTIFACTS[name].file), failures };
}

/** The lines that the tools which read the run next look for. */
export function formatHandoffLines({ ok, artifacts, failures }: Handoff): string[] {
  if (ok) return [`HANDOFF_OK | phase=discover | artifacts=${artifacts.join(',')}`];
  return failures.map(({ field, reason }) => `GATE_FAIL | phase=discover | field=${field} | reason=${reason}`);
}

// The `evidence` namespace of the library. The read functions return their result and do not modify the report.

import type { Environment } from '../collect/collector.ts';
import { findRepositoryRoot } from '../evidence/git.ts';
import * as core from '../evidence/index.ts';
import type { Clock } from '../model/clock.ts';
import type { EvidenceItem, GitState } from '../model/evidence.ts';
import type { ApiEvidence } from '../model/evidence-api.ts';
import type { KnowledgeEvent } from '../model/evidence-event.ts';
import type { SchemaEvidence } from '../model/evidence-schema.ts';
import { getEnvironmentPaths } from './environment-paths.ts';
import { createGitRunner } from './git-runner.ts';

export { type ProbeOptions, probeUrl as probe } from '../collect/probe.ts';
export type {
  Batch,
  CardStatus,
  CardViolation,
  Finding,
  Lead,
  ModelEvidence,
  PackageEvidence,
  ReportCheck,
  Sighting,
  WrittenCard,
} from '../evidence/index.ts';
export { GitBusy } from '../evidence/index.ts';
export type { EvidenceGap, EvidenceItem, GitState } from '../model/evidence.ts';
export type { ApiEvidence, ApiOperation, ApiType, ProbedShape } from '../model/evidence-api.ts';
export type { KnowledgeEvent } from '../model/evidence-event.ts';
export type { SchemaColumn, SchemaDrift, SchemaEvidence, SchemaTable } from '../model/evidence-schema.ts';

export interface Options {
  /** Any directory of the repository; other paths are relative to it. Default: the current directory. */
  directory?: string;
  /** Read for PATH, VIRTUAL_ENV and EVENT4U_CONFIG_HOME. Default: the process's. */
  env?: Environment;
  clock?: Clock;
}

type ReadOptions = Options & { from?: string[] };
type WithoutTimestamp<Event> = Event extends unknown ? Omit<Event, 'ts'> : never;

function openRepositoryFromOptions({ directory, env = process.env, clock }: Options): core.Repository {
  return core.openRepository({ directory, clock, git: createGitRunner(env) });
}

function addEnvironmentPaths<InputOptions extends Options>(
  options: InputOptions,
): ReturnType<typeof getEnvironmentPaths> & InputOptions {
  return { ...getEnvironmentPaths({ env: options.env ?? process.env }), ...options };
}

export function gitState({ directory = '.', env = process.env }: Options = {}): GitState {
  return core.readGitState(findRepositoryRoot(directory), createGitRunner(env));
}

/** Returns the report's path in the repository. */
export function init(options: Options & { task?: string } = {}): string {
  return core.startReport(openRepositoryFromOptions(options), options.task);
}

export function add(item: EvidenceItem, options: Options = {}): ReturnType<typeof core.addEvidenceItem> {
  return core.addEvidenceItem(openRepositoryFromOptions(options), item);
}

export function check(options: Options = {}): core.ReportCheck {
  return core.checkReport(openRepositoryFromOptions(options));
}

export async function schema(options: Options & core.SchemaOptions = {}): Promise<SchemaEvidence> {
  return core.readSchema(openRepositoryFromOptions(options), options);
}

export async function api(options: ReadOptions = {}): Promise<ApiEvidence> {
  return core.readApi(openRepositoryFromOptions(options), options);
}

export async function model(name: string, options: ReadOptions = {}): Promise<core.ModelEvidence> {
  return core.readModel(openRepositoryFromOptions(options), name, options);
}

/** `package` is a reserved word. */
export async function installedPackage(
  name: string,
  options: Options & core.PackageOptions = {},
): Promise<core.PackageEvidence> {
  return core.readPackage(openRepositoryFromOptions(options), name, addEnvironmentPaths(options));
}

export async function find(name: string, options: ReadOptions = {}): Promise<core.Finding> {
  return core.findEvidence(openRepositoryFromOptions(options), name, addEnvironmentPaths(options));
}

export async function writeCard(source: string, options: Options & core.CardOptions = {}): Promise<core.WrittenCard> {
  return core.writeCard(openRepositoryFromOptions(options), source, addEnvironmentPaths(options));
}

/** Refuses a finding whose search was not exhausted. */
export function writeNegativeCard(finding: core.Finding, options: Options = {}): string {
  return core.writeNegativeCard(openRepositoryFromOptions(options), finding);
}

export function lintCards(options: Options & core.LintOptions = {}): ReturnType<typeof core.lintCards> {
  return core.lintCards(openRepositoryFromOptions(options), options);
}

export function cardStatuses(options: Options = {}): core.CardStatus[] {
  return core.listCardStatuses(openRepositoryFromOptions(options), addEnvironmentPaths(options));
}

export function leads(name: string, options: Options = {}): core.Lead[] {
  return core.findLeads(openRepositoryFromOptions(options), name, addEnvironmentPaths(options));
}

export function recordSighting(source: string, options: Options = {}): core.Sighting {
  return core.recordCardUsage(openRepositoryFromOptions(options), source, addEnvironmentPaths(options));
}

export function promoteCard(
  source: string,
  options: Options & { manual?: boolean } = {},
): ReturnType<typeof core.promoteCard> {
  return core.promoteCard(openRepositoryFromOptions(options), source, addEnvironmentPaths(options));
}

export function event(
  fields: WithoutTimestamp<KnowledgeEvent>,
  options: Options = {},
): ReturnType<typeof core.recordEvent> {
  return core.recordEvent(openRepositoryFromOptions(options), fields);
}

export function consolidate(options: Options & { write?: boolean } = {}): core.Batch {
  return core.consolidateEvents(openRepositoryFromOptions(options), options);
}

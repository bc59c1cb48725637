import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createNotice, createWarning, type Diagnostic, StocktakeError } from '../model/diagnostic.ts';
import type { JsonObject } from '../model/json.ts';
import { STACK_FIELDS } from '../model/memory.ts';
import { asArray, asObject, asText, isObject } from '../model/values.ts';
import { removeExpiredTemporaryFiles, writeJson } from '../run/files.ts';
import { readJson } from '../text/json.ts';
import { isLink } from '../text/paths.ts';
import { MEGABYTE, UnreadableFile } from '../text/read.ts';
import type { WorkspaceAnalysis } from '../workspace/index.ts';
import { mergeMemory } from '../workspace/stack/merge-memory.ts';

const MEMORY_DIRECTORY = '.gt/memory';
const MAX_MEMORY_FILE_BYTES = 20 * MEGABYTE;

function readMemory(directory: string, file: string): JsonObject | null {
  const path = join(directory, file);
  if (!existsSync(path)) return null;
  const content = readJson(path, MAX_MEMORY_FILE_BYTES);
  if (!isObject(content)) throw new UnreadableFile(path, 'is not a JSON object');
  return content;
}

/** Writes `.gt/memory/` under `directory`, which is the workspace, or the run when that is outside the workspace. */
export function writeMemory(directory: string, code: Pick<WorkspaceAnalysis, 'memory'>): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  for (const name of ['semantic', 'episodic', 'procedural'] as const) {
    const file = `${MEMORY_DIRECTORY}/${name}.json`;
    const link = ['.gt', MEMORY_DIRECTORY, file].find((path) => isLink(join(directory, path)));
    if (link) {
      diagnostics.push(
        createWarning('This is a link, so the project memory is not written through it.', { file: link }),
      );
      if (link === file) continue;
      break;
    }
    try {
      const merged = mergeMemory(name, code.memory[name] as JsonObject | null, readMemory(directory, file));
      if (!merged) continue;
      removeExpiredTemporaryFiles(join(directory, file));
      writeJson(join(directory, file), merged.content);
      for (const field of merged.overruled) {
        diagnostics.push(
          createNotice(`${field} keeps your edit; the scan found another value. Set it to null to take that.`, {
            file,
          }),
        );
      }
    } catch (error) {
      if (error instanceof UnreadableFile) {
        const message = `This file ${error.problem}, and is left as it is. Fix or delete it, then parse again.`;
        diagnostics.push(createWarning(message, { file, ...(error.line && { line: error.line }) }));
      } else if (error instanceof StocktakeError) diagnostics.push(createWarning(error.message));
      else throw error;
    }
  }
  // A Terraform-only workspace always fails these checks, so for it only `verify` reports them.
  const isApplication = code.memory.semantic.project.primary_language !== null;
  const failedChecks = isApplication && diagnostics.length === 0 ? checkMemory(directory) : [];
  return [...diagnostics, ...failedChecks.map(toMemoryCheckWarning)];
}

interface FailedMemoryCheck {
  checkName: 'semantic_valid' | 'project_identified' | 'tech_stack_detected' | 'evidence_recorded';
  severity: 'blocker' | 'warning';
  message: string;
}

export function toMemoryCheckWarning({ checkName, message }: FailedMemoryCheck): Diagnostic {
  return createWarning(`${checkName}: ${message}`);
}

export function hasMemory(directory: string): boolean {
  return existsSync(join(directory, MEMORY_DIRECTORY));
}

/** Re-reads `.gt/memory/` under `directory` and returns the failed checks. Blockers fail `verify --strict`. */
export function checkMemory(directory: string): FailedMemoryCheck[] {
  const file = `${MEMORY_DIRECTORY}/semantic.json`;
  const createInvalidResult = (problem: string): FailedMemoryCheck[] => [
    { checkName: 'semantic_valid', severity: 'blocker', message: `${file} ${problem}.` },
  ];
  let memory: JsonObject | null;
  try {
    memory = readMemory(directory, file);
  } catch (error) {
    if (error instanceof UnreadableFile) return createInvalidResult(error.problem);
    throw error;
  }
  if (!memory) return createInvalidResult('does not exist');

  const stack = asObject(memory.tech_stack);
  const knownFieldCount = STACK_FIELDS.filter((field) => asText(stack[field])?.trim()).length;
  const failedChecks: FailedMemoryCheck[] = [];
  if (!asText(asObject(memory.project).name)?.trim()) {
    const message = `no manifest or README names the project. Set project.name in ${file}; a rescan keeps it.`;
    failedChecks.push({ checkName: 'project_identified', severity: 'blocker', message });
  }
  if (knownFieldCount < 2) {
    const message = `${knownFieldCount} of the tech_stack fields in ${file} could be filled, and 2 are expected.`;
    failedChecks.push({ checkName: 'tech_stack_detected', severity: 'blocker', message });
  }
  if (asArray(asObject(memory.evidence).files_analyzed).length === 0) {
    failedChecks.push({
      checkName: 'evidence_recorded',
      severity: 'warning',
      message: `${file} lists no file that was analysed.`,
    });
  }
  return failedChecks;
}

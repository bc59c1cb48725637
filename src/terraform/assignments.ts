import { createWarning } from '../model/diagnostic.ts';
import { UnreadableFile } from '../text/read.ts';
import { parseHclFile } from './config/parse.ts';
import { fromJson } from './eval/json.ts';
import { LimitExceededError } from './eval/limits.ts';
import { UNKNOWN_NULLABLE } from './eval/value.ts';
import type { TerraformFiles } from './files.ts';
import type { VariableAssignment } from './instance/context.ts';
import { TERRAFORM_MESSAGES } from './messages.ts';
import { listAutomaticVarFiles } from './roots/local.ts';
import type { AnalysisContext } from './roots/root.ts';
import { catchUnreadable, type RootConfiguration } from './roots/root.ts';
import type { StateSnapshot } from './state/snapshot.ts';

export const UNKNOWN_ASSIGNMENT: VariableAssignment = { value: UNKNOWN_NULLABLE };

/** The values of a root's variables, in Terraform's order of precedence. */
export function resolveAssignments(
  root: RootConfiguration,
  plan: StateSnapshot['plan'],
  { files, inputs }: AnalysisContext,
): Map<string, VariableAssignment> {
  const declared = [...(root.nodes[0]?.module.variables.keys() ?? [])];
  const assignments = new Map<string, VariableAssignment>();
  for (const name of declared) {
    const text = inputs.environment?.[`TF_VAR_${name}`];
    if (text !== undefined) assignments.set(name, { text });
    // Terragrunt passes inputs of its own, which a variable file overrides.
    else if (root.terragrunt || inputs.environmentNames?.includes(name)) assignments.set(name, UNKNOWN_ASSIGNMENT);
  }
  const loadVarFile = (path: string): void => {
    for (const [name, assignment] of readVarFile(path, declared, files)) assignments.set(name, assignment);
  };
  for (const path of root.directory === null ? [] : listAutomaticVarFiles(root.directory)) loadVarFile(path);
  for (const [name, json] of Object.entries(plan?.variables ?? {})) {
    // A file may have been edited since a plan that was passed to an earlier parse.
    if (inputs.hasRememberedPlans && 'expression' in (assignments.get(name) ?? {})) continue;
    try {
      assignments.set(name, { value: fromJson(json) });
    } catch (error) {
      if (!(error instanceof LimitExceededError)) throw error;
      assignments.set(name, UNKNOWN_ASSIGNMENT);
    }
  }
  for (const input of root.variables) {
    if ('path' in input) loadVarFile(input.path);
    else assignments.set(input.name, input.value === null ? UNKNOWN_ASSIGNMENT : { text: input.value });
  }
  return assignments;
}

/** A variable that the unreadable part of a file might set is unknown, since its default may not apply. */
export function readVarFile(
  path: string,
  declared: readonly string[],
  files: TerraformFiles,
): Map<string, VariableAssignment> {
  const file = files.getDisplayPath(path);
  const parsed = catchUnreadable(() => parseHclFile(files, path, 'var_file'));
  if (parsed instanceof UnreadableFile) {
    files.report(createWarning(TERRAFORM_MESSAGES.varFileUnreadable(parsed), { file }));
    return new Map(declared.map((name) => [name, UNKNOWN_ASSIGNMENT]));
  }
  const { attributes, blocks, problems, source } = parsed;
  const assignments = new Map<string, VariableAssignment>();
  for (const { message, line } of problems)
    files.report(createWarning(TERRAFORM_MESSAGES.varFileSyntaxError({ problem: message }), { file, line }));
  for (const block of blocks) {
    files.report(
      createWarning(TERRAFORM_MESSAGES.blockInVarFile(), {
        file,
        line: source.getLineNumber(block.start),
      }),
    );
  }
  if (problems.length > 0 || blocks.length > 0) {
    const tokens = new Set(source.text.match(/[\p{ID_Continue}-]+/gu));
    const isTruncated = source.syntax === 'json';
    for (const name of declared) if (isTruncated || tokens.has(name)) assignments.set(name, UNKNOWN_ASSIGNMENT);
  }
  const repeated = new Set(problems.map(({ header }) => header[0]));
  for (const [name, expression] of attributes) if (!repeated.has(name)) assignments.set(name, { expression });
  return assignments;
}

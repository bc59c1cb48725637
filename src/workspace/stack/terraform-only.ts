import { STACK_FIELDS, type TechStack } from '../../model/memory.ts';
import type { WorkspaceTree } from '../../model/workspace.ts';
import { getFileRole } from '../file-roles.ts';
import { buildSemanticMemory, type ProjectFacts, type ProjectMemory } from './memory.ts';

/** Simple names only: a hidden directory, a capital or a second dot may match another detector. */
const TERRAFORM_FILE =
  /^(?:[\w-]+\/)*(?:[a-z0-9_-]+\.(?:tf|(?:auto\.)?tfvars|tfstate(?:\.backup)?)|\.terraform\.lock\.hcl|\.gitignore)$/;
/** Documents and the settings of ORMs that are known by these names, whatever their extension. */
const READ_BY_NAME = /(?:^|\/)(?:changelog|licen[cs]e|knexfile|ormconfig|data-source)\./;

/**
 * The detectors' result for a Terraform-only workspace, computed without loading them or their tables. Null for any
 * other workspace.
 */
export function describeTerraformOnlyWorkspace({ files }: WorkspaceTree, now: Date): ProjectMemory | null {
  const isTerraform = (path: string): boolean => TERRAFORM_FILE.test(path) && !READ_BY_NAME.test(path);
  if (!files.every(({ path, gitIgnored }) => gitIgnored || isTerraform(path))) return null;
  const firstTerraformFile = files.find(({ path, gitIgnored }) => !gitIgnored && path.endsWith('.tf'));
  if (!firstTerraformFile || getFileRole(firstTerraformFile.path) !== 'active') return null;
  const facts: ProjectFacts = {
    project: { name: null, type: 'infrastructure', primary_language: null, description: null },
    techStack: Object.fromEntries(STACK_FIELDS.map((field) => [field, null])) as TechStack,
    technologies: [
      { name: 'Terraform', category: 'infrastructure', version: null, file: firstTerraformFile.path, line: 1 },
    ],
    sources: {},
    documents: { readme: null, personas: [], constraints: [], nonGoals: [] },
    manifests: [],
    configs: [],
    analysed: [],
  };
  return { semantic: buildSemanticMemory(facts, now), episodic: null, procedural: null };
}

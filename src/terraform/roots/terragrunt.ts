import { dirname, join, resolve } from 'node:path';
import { asObject, asText } from '../../model/values.ts';
import { decodeText } from '../../text/decode.ts';
import { parseJson } from '../../text/json.ts';
import { UnreadableFile } from '../../text/read.ts';
import { listConfigurationFiles } from '../config/module.ts';
import { parseHclFile } from '../config/parse.ts';
import { resolveLocalSource } from '../config/tree.ts';
import type { TerraformFiles } from '../files.ts';
import { getPathKind, MAX_TERRAFORM_SOURCE_BYTES } from '../files.ts';
import { getLiteralText, type HclExpression } from '../hcl/syntax.ts';
import { catchUnreadable, type TerragruntUnit } from './root.ts';

export const TERRAGRUNT_FILES = ['terragrunt.hcl', 'terragrunt.hcl.json'];

export function findTerragruntFile(directory: string): string | null {
  return TERRAGRUNT_FILES.map((name) => join(directory, name)).find((path) => getPathKind(path) === 'file') ?? null;
}

/** The functions that give the unit's directory or one above it. */
const ANCESTOR_PATH_FUNCTIONS =
  /^(?:get_(?:repo_root|path_to_repo_root|(?:parent_|original_)?terragrunt_dir)|path_relative_from_include)$/;

/** Terragrunt's configuration can run commands, so only what it states literally is used. */
export function readTerragruntUnit(path: string, files: TerraformFiles): TerragruntUnit {
  if (path.endsWith('.json')) return readJsonUnit(path, files);
  const parsed = catchUnreadable(() => parseHclFile(files, path, 'source'));
  const file = files.getDisplayPath(path);
  if (parsed instanceof UnreadableFile) return { file, hasSource: false, sourceDirectory: null, project: null };

  const source = parsed.blocks.find(({ type }) => type === 'terraform')?.attributes.get('source');
  const inputs = parsed.attributes.get('inputs')?.value;
  const projects = (inputs?.kind === 'object' ? inputs.items : []).filter(
    ({ key }) => key.kind === 'literal' && /project/.test(String(key.value)),
  );
  const [{ key = null, value = null } = {}] = projects;
  const hasProjectKey = projects.length === 1 && key?.kind === 'literal' && /^project(?:_id)?$/.test(String(key.value));
  return {
    file,
    hasSource: source !== undefined,
    sourceDirectory:
      resolveLocalSource(dirname(path), getLiteralText(source)) ??
      resolveAncestorSource(dirname(path), source?.value, files),
    project: hasProjectKey && value?.kind === 'literal' && typeof value.value === 'string' ? value.value : null,
  };
}

function readJsonUnit(path: string, files: TerraformFiles): TerragruntUnit {
  const file = files.getDisplayPath(path);
  const content = catchUnreadable(() =>
    parseJson(decodeText(files.read(path, 'source', MAX_TERRAFORM_SOURCE_BYTES)), file),
  );
  const { terraform = null } = content instanceof UnreadableFile ? {} : asObject(content);
  const source = asText(asObject([terraform].flat()[0]).source);
  const isLiteral = source !== null && !source.includes('${');
  return {
    file,
    hasSource: source !== null,
    sourceDirectory: isLiteral ? resolveLocalSource(dirname(path), source) : null,
    project: null,
  };
}

function isAncestorPathCall(expression: HclExpression | undefined): boolean {
  if (expression?.kind !== 'call') return false;
  const [firstArgument] = expression.args;
  const findsParent = firstArgument?.kind === 'call' && firstArgument.name === 'find_in_parent_folders';
  return ANCESTOR_PATH_FUNCTIONS.test(expression.name) || (expression.name === 'dirname' && findsParent);
}

/** A source that is a path from some directory above the unit, when it leads to a module from only one of them. */
function resolveAncestorSource(unit: string, source: HclExpression | undefined, files: TerraformFiles): string | null {
  const [ancestorCall, rest, extraPart] = source?.kind === 'template' ? source.parts : [];
  if (!isAncestorPathCall(ancestorCall) || extraPart || rest?.kind !== 'literal') return null;
  const matches: string[] = [];
  for (let ancestor = unit; files.canRead(ancestor) && ancestor !== dirname(ancestor); ancestor = dirname(ancestor)) {
    const directory = resolve(join(ancestor, String(rest.value)));
    if (files.canRead(directory) && listConfigurationFiles(directory).length > 0) matches.push(directory);
  }
  return matches.length === 1 ? (matches[0] ?? null) : null;
}

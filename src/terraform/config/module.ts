import { join } from 'node:path';
import { createWarning } from '../../model/diagnostic.ts';
import type { Message } from '../../model/message.ts';
import { UnreadableFile } from '../../text/read.ts';
import { getPathKind, listDirectoryNames, type TerraformFiles } from '../files.ts';
import { getBlockType, getHclLocation, getLiteralText, type HclAttribute, type HclBlock } from '../hcl/syntax.ts';
import { TERRAFORM_MESSAGES } from '../messages.ts';
import { parseHclFile } from './parse.ts';

/** A part of a module that could not be read. */
export interface ModuleParseFailure {
  /** The type and labels of the lost block, as far as they are known. Empty when anything may have been lost. */
  header: string[];
  at: { file: string; line?: number };
}

/** One directory's configuration, with its override files applied. */
export interface TerraformModule {
  /** Absolute. */
  directory: string;
  /** Managed resources by `TYPE.LABEL`, and data sources by `data.TYPE.LABEL`. */
  resources: Map<string, HclBlock>;
  calls: Map<string, HclBlock>;
  variables: Map<string, HclBlock>;
  outputs: Map<string, HclBlock>;
  /** By `NAME` or `NAME.ALIAS`. */
  providers: Map<string, HclBlock>;
  locals: Map<string, HclAttribute>;
  moves: HclBlock[];
  imports: HclBlock[];
  removals: HclBlock[];
  /** A `backend` or a `cloud` block. */
  backend: HclBlock | null;
  requiredVersion: string | null;
  requiredProviders: string[];
  parseFailures: ModuleParseFailure[];
}

const CONFIGURATION = /^([^.#].*)\.(tf|tofu)(\.json)?$/;

const LABEL_COUNTS: Record<string, number> = { resource: 2, data: 2, module: 1, variable: 1, output: 1, provider: 1 };

const COLLECTION_BY_BLOCK_TYPE: Record<string, 'calls' | 'variables' | 'outputs' | 'providers'> = {
  module: 'calls',
  variable: 'variables',
  output: 'outputs',
  provider: 'providers',
};

export function isConfigurationFile(name: string): boolean {
  return CONFIGURATION.test(name);
}

/** Loads each directory once, however many roots call it. */
export class ModuleCache {
  private readonly loaded = new Map<string, TerraformModule>();
  readonly files: TerraformFiles;

  constructor(files: TerraformFiles) {
    this.files = files;
  }

  get(directory: string): TerraformModule {
    return this.loaded.getOrInsertComputed(directory, () => loadModule(directory, this.files));
  }
}

/** In the order in which they apply. OpenTofu reads `x.tofu` in place of `x.tf`. */
export function listConfigurationFiles(directory: string): { name: string; overrides: boolean }[] {
  const names = new Set(listDirectoryNames(directory));
  const entries = [...names].flatMap((name) => {
    const [, base, tool, json = ''] = CONFIGURATION.exec(name) ?? [];
    if (
      base === undefined ||
      (tool === 'tf' && names.has(`${base}.tofu${json}`)) ||
      getPathKind(join(directory, name)) === 'directory'
    )
      return [];
    return [{ name, overrides: base === 'override' || base.endsWith('_override') }];
  });
  return entries.sort((a, b) => Number(a.overrides) - Number(b.overrides));
}

function loadModule(directory: string, files: TerraformFiles): TerraformModule {
  const module: TerraformModule = {
    directory,
    resources: new Map(),
    calls: new Map(),
    variables: new Map(),
    outputs: new Map(),
    providers: new Map(),
    locals: new Map(),
    moves: [],
    imports: [],
    removals: [],
    backend: null,
    requiredVersion: null,
    requiredProviders: [],
    parseFailures: [],
  };
  const recordParseFailure = (header: string[], message: Message, location: ModuleParseFailure['at']): void => {
    module.parseFailures.push({ header, at: location });
    files.report(createWarning(message, location));
  };

  for (const { name, overrides } of listConfigurationFiles(directory)) {
    const path = join(directory, name);
    const file = files.getDisplayPath(path);
    try {
      const { blocks, problems } = parseHclFile(files, path, 'source');
      for (const { header, line, message } of problems) {
        const createMessage = header.length > 0 ? TERRAFORM_MESSAGES.blockSyntaxError : TERRAFORM_MESSAGES.syntaxError;
        recordParseFailure(header, createMessage({ problem: message }), { file, line });
      }
      for (const block of blocks) {
        const problem = addBlock(module, block, overrides);
        if (problem) recordParseFailure([block.type, ...block.labels], problem, getHclLocation(block));
      }
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      recordParseFailure([], TERRAFORM_MESSAGES.sourceFileUnreadable(error), { file });
    }
  }
  return module;
}

/** Returns what is wrong with the block, if anything. */
function addBlock(module: TerraformModule, block: HclBlock, overrides: boolean): Message | null {
  const { type, labels } = block;
  if (type === 'terraform') addSettings(module, block);
  else if (type === 'moved') module.moves.push(block);
  else if (type === 'import') module.imports.push(block);
  else if (type === 'removed') module.removals.push(block);
  else if (type === 'locals') {
    for (const [name, attribute] of block.attributes)
      if (overrides || !module.locals.has(name)) module.locals.set(name, attribute);
  }
  if (!Object.hasOwn(LABEL_COUNTS, type)) return null;
  if (labels.length !== LABEL_COUNTS[type])
    return LABEL_COUNTS[type] === 1
      ? TERRAFORM_MESSAGES.oneLabelExpected({ type })
      : TERRAFORM_MESSAGES.twoLabelsExpected({ type });

  const alias = type === 'provider' ? getLiteralText(block.attributes.get('alias')) : null;
  const name = alias === null ? labels.join('.') : `${labels[0]}.${alias}`;
  const key = type === 'data' ? `data.${name}` : name;
  const blocks = module[COLLECTION_BY_BLOCK_TYPE[type] ?? 'resources'];
  const existingBlock = blocks.get(key);
  if (existingBlock && !overrides) {
    const { file, line } = getHclLocation(existingBlock);
    return TERRAFORM_MESSAGES.duplicateBlock({ type, location: `${file}:${line}` });
  }
  blocks.set(key, existingBlock ? applyOverride(existingBlock, block) : block);
  return null;
}

function addSettings(module: TerraformModule, { attributes, blocks }: HclBlock): void {
  const version = getLiteralText(attributes.get('required_version'));
  if (version !== null && /^[\d\s.,<>=!~v-]+(?:[a-z]+\d*)?$/.test(version)) module.requiredVersion = version;
  for (const block of blocks) {
    if (block.type === 'backend' || block.type === 'cloud') module.backend = block;
    if (block.type === 'required_providers')
      module.requiredProviders = [...module.requiredProviders, ...block.attributes.keys()];
  }
}

/** Arguments replace arguments, and a nested block replaces all of its type. `lifecycle` alone merges by argument. */
function applyOverride(base: HclBlock, override: HclBlock): HclBlock {
  const replaced = new Set([...override.blocks.map(getBlockType), ...override.attributes.keys()]);
  const lifecycle = base.blocks.find(({ type }) => type === 'lifecycle');
  const added = override.blocks.map((block) =>
    lifecycle && block.type === 'lifecycle' ? applyOverride(lifecycle, block) : block,
  );
  return {
    ...base,
    attributes: new Map([...[...base.attributes].filter(([name]) => !replaced.has(name)), ...override.attributes]),
    blocks: [...base.blocks.filter((block) => !replaced.has(getBlockType(block))), ...added],
  };
}

/** Whether the block with this type and these labels could be among what was lost. */
export function isPossiblyUnparsed({ parseFailures }: TerraformModule, ...header: string[]): boolean {
  return parseFailures.some((failure) =>
    failure.header.every((token, index) => index >= header.length || token === header[index]),
  );
}

export function findNestedBlock({ blocks }: HclBlock, type: string): HclBlock | undefined {
  return blocks.find((block) => block.type === type);
}

/** Whether an argument such as `sensitive` is set to anything but a plain false. */
export function isAttributeEnabled(attribute: HclAttribute | undefined): boolean {
  const expression = attribute?.value;
  return (
    expression !== undefined &&
    !(expression.kind === 'literal' && (expression.value === false || expression.value === 'false'))
  );
}

import { join, resolve } from 'node:path';
import { createWarning } from '../../model/diagnostic.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Message } from '../../model/message.ts';
import { asArray, asObject, asText } from '../../model/values.ts';
import { formatNumber } from '../../text/format.ts';
import { readJson } from '../../text/json.ts';
import { UnreadableFile } from '../../text/read.ts';
import { EVALUATION_LIMITS } from '../eval/limits.ts';
import { getPathKind, MAX_TERRAFORM_SOURCE_BYTES } from '../files.ts';
import { getLiteralText, type HclBlock } from '../hcl/syntax.ts';
import { TERRAFORM_MESSAGES } from '../messages.ts';
import { listConfigurationFiles, type ModuleCache, type TerraformModule } from './module.ts';

/** A module where it is called. One directory can be the module of many nodes. */
export interface ModuleNode {
  module: TerraformModule;
  /** Such as `module.net.module.subnets`, without keys. Empty for the root. */
  address: string;
  children: Map<string, ModuleNode | AbsentModule>;
}

export interface AbsentModule {
  reason: 'absent_module' | 'module_cycle' | 'over_limit';
  /** Continues a sentence about the module. Never quotes its source, which may hold a token. */
  problem: Message;
  /** What to do about it, as the first clause of a sentence. */
  fix: Message;
}

export function isModuleLoaded(child: ModuleNode | AbsentModule | undefined): child is ModuleNode {
  return child !== undefined && 'module' in child;
}

/** The directory that a `source` such as `../modules/db` names, or null for one that has to be downloaded. */
export function resolveLocalSource(caller: string, source: string | null): string | null {
  return source !== null && /^\.\.?(?:[/\\]|$)/.test(source) ? resolve(caller, source.replaceAll('\\', '/')) : null;
}

/**
 * Loads a root with every module under it that is on disk. Returns the root first. `computed` has the directory of
 * each call whose `source` is no literal, by the call's address.
 */
export function loadModuleTree(
  rootDirectory: string,
  modules: ModuleCache,
  computed?: ReadonlyMap<string, string>,
): ModuleNode[] {
  const downloaded = readDownloadedModules(rootDirectory, modules);
  const nodes: ModuleNode[] = [];

  function loadNode(directory: string, calls: string[], callers: string[]): ModuleNode {
    const module = modules.get(directory);
    const node: ModuleNode = { module, address: calls.map((name) => `module.${name}`).join('.'), children: new Map() };
    nodes.push(node);
    for (const [name, call] of module.calls) {
      const path = [...calls, name];
      const resolvedSource =
        resolveLocalSource(directory, getLiteralText(call.attributes.get('source'))) ??
        computed?.get(path.map((each) => `module.${each}`).join('.')) ??
        resolveDownloadedModule(call, downloaded.get(path.join('.')));
      const chain = [...callers, directory];
      node.children.set(
        name,
        typeof resolvedSource === 'string'
          ? (checkModuleLoadable(resolvedSource, chain) ?? loadNode(resolvedSource, path, chain))
          : resolvedSource,
      );
    }
    return node;
  }

  function resolveDownloadedModule(call: HclBlock, entry: JsonObject | undefined): string | AbsentModule {
    const directory = asText(entry?.Dir);
    const fix = TERRAFORM_MESSAGES.downloadModule();
    if (!entry || directory === null)
      return { reason: 'absent_module', problem: TERRAFORM_MESSAGES.moduleNotDownloaded(), fix };
    if (isOutdated(call, entry)) return { reason: 'absent_module', problem: TERRAFORM_MESSAGES.moduleOutdated(), fix };
    return resolve(rootDirectory, directory.replaceAll('\\', '/'));
  }

  function checkModuleLoadable(directory: string, callers: string[]): AbsentModule | null {
    if (callers.includes(directory))
      return {
        reason: 'module_cycle',
        problem: TERRAFORM_MESSAGES.moduleCycle(),
        fix: TERRAFORM_MESSAGES.breakCycle(),
      };
    if (callers.length > EVALUATION_LIMITS.moduleDepth) {
      const problem = TERRAFORM_MESSAGES.moduleDepthLimit({ limit: EVALUATION_LIMITS.moduleDepth });
      return { reason: 'over_limit', problem, fix: TERRAFORM_MESSAGES.flattenModules() };
    }
    if (nodes.length > EVALUATION_LIMITS.moduleCalls) {
      const problem = TERRAFORM_MESSAGES.moduleCallLimit({ limit: formatNumber(EVALUATION_LIMITS.moduleCalls) });
      return { reason: 'over_limit', problem, fix: TERRAFORM_MESSAGES.splitRoot() };
    }
    if (!modules.files.canRead(directory)) {
      const problem = TERRAFORM_MESSAGES.moduleOutsideWorkspace();
      return { reason: 'absent_module', problem, fix: TERRAFORM_MESSAGES.runInParentDirectory() };
    }
    if (listConfigurationFiles(directory).length > 0) return null;
    return {
      reason: 'absent_module',
      problem: TERRAFORM_MESSAGES.moduleEmpty(),
      fix: TERRAFORM_MESSAGES.restoreModuleDirectory(),
    };
  }

  loadNode(rootDirectory, [], []);
  return nodes;
}

/** What `terraform init` recorded, by the dotted names of the calls. */
function readDownloadedModules(rootDirectory: string, { files }: ModuleCache): Map<string, JsonObject> {
  const path = join(rootDirectory, '.terraform', 'modules', 'modules.json');
  if (getPathKind(path) !== 'file' || !files.canRead(path)) return new Map();
  try {
    const entries = asArray(asObject(readJson(path, MAX_TERRAFORM_SOURCE_BYTES)).Modules).map(asObject);
    return new Map(entries.map((entry) => [asText(entry.Key) ?? '', entry]));
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    const location = { file: files.getDisplayPath(path), line: error.line };
    files.report(createWarning(TERRAFORM_MESSAGES.moduleManifestUnreadable(error), location));
    return new Map();
  }
}

/** Terraform rewrites a source before it records it, so only a pinned version or a `ref` can be compared. */
function isOutdated({ attributes }: HclBlock, { Source: source, Version: version }: JsonObject): boolean {
  const pinned = /^=?\s*v?(\d+\.\d+\.\d+)$/.exec(getLiteralText(attributes.get('version')) ?? '')?.[1];
  const [requestedRef, downloadedRef] = [getLiteralText(attributes.get('source')), asText(source)].map(
    (text) => /[?&]ref=([\w.-]+)(?:&|$)/.exec(text ?? '')?.[1],
  );
  return (
    (pinned !== undefined && typeof version === 'string' && pinned !== version) ||
    (!!requestedRef && !!downloadedRef && requestedRef !== downloadedRef)
  );
}

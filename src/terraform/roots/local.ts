import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createNotice } from '../../model/diagnostic.ts';
import { readText } from '../../text/read.ts';
import { findNestedBlock } from '../config/module.ts';
import { getPathKind, listDirectoryNames, type TerraformFiles } from '../files.ts';
import { getLiteralText, type HclBlock } from '../hcl/syntax.ts';
import type { BackendSettingReader, TerraformHints } from '../hints.ts';
import { TERRAFORM_MESSAGES } from '../messages.ts';
import type { AnalysisContext } from './root.ts';
import { catchUnreadable, createStateSource, type RootConfiguration, type StateSource } from './root.ts';

export function getRootBackend({ nodes }: RootConfiguration): HclBlock | null {
  return nodes[0]?.module.backend ?? null;
}

export function getBackendType(backend: HclBlock): string {
  return backend.labels[0] ?? backend.type;
}

export function hasRemoteState(root: RootConfiguration): boolean {
  const backend = getRootBackend(root);
  return root.terragrunt !== null || (backend !== null && getBackendType(backend) !== 'local');
}

/** The one workspace that a `cloud` block is tied to. */
export function getBoundWorkspace(root: RootConfiguration): string | null {
  const backend = getRootBackend(root);
  const workspaces = backend?.type === 'cloud' ? findNestedBlock(backend, 'workspaces') : undefined;
  return getLiteralText(workspaces?.attributes.get('name'));
}

/** The workspace that `TF_WORKSPACE` names, or else the one that `terraform workspace select` last chose. */
export function getSelectedWorkspace(root: RootConfiguration, { files, inputs }: AnalysisContext): string | null {
  const path = join(root.directory ?? '', '.terraform', 'environment');
  const content =
    getPathKind(path) === 'file' && files.canRead(path) ? catchUnreadable(() => readText(path, 1024).trim()) : null;
  const selected = inputs.environment?.TF_WORKSPACE || content;
  return typeof selected === 'string' && /^[\w.~-]+$/.test(selected) ? selected : null;
}

/** The states in a root's directory, by workspace. */
export function findLocalStates(root: RootConfiguration, files: TerraformFiles): Map<string, StateSource> {
  const { directory } = root;
  const states = new Map<string, StateSource>();
  if (directory === null) return states;
  const backend = getRootBackend(root);
  const resolvePathSetting = (name: string, fallback: string): string =>
    resolve(
      directory,
      (backend && getBackendType(backend) === 'local' ? getLiteralText(backend.attributes.get(name)) : null) ??
        fallback,
    );
  const workspaces = resolvePathSetting('workspace_dir', 'terraform.tfstate.d');
  const paths = (files.canRead(workspaces) ? listDirectoryNames(workspaces) : []).map(
    (name) => [name, join(workspaces, name, 'terraform.tfstate')] as const,
  );

  for (const [name, path] of [['default', resolvePathSetting('path', 'terraform.tfstate')] as const, ...paths]) {
    if (!files.canRead(path)) {
      files.report(
        createNotice(TERRAFORM_MESSAGES.stateOutsideWorkspace(), {
          file: files.getDisplayPath(path),
        }),
      );
    } else if (getPathKind(path) === 'file' && !(hasRemoteState(root) && statSync(path).size === 0)) {
      // Moving a state to a remote backend leaves an empty file behind.
      states.set(name, { ...createStateSource(files, path), isPossiblyStale: hasRemoteState(root) });
    }
  }
  return states;
}

/** The variable files that Terraform loads by itself, in its order. */
export function listAutomaticVarFiles(directory: string): string[] {
  const names = listDirectoryNames(directory);
  const defaultFileNames = ['terraform.tfvars', 'terraform.tfvars.json'].filter((name) => names.includes(name));
  return [...defaultFileNames, ...names.filter((name) => /\.auto\.tfvars(?:\.json)?$/.test(name))]
    .map((name) => join(directory, name))
    .filter((path) => getPathKind(path) !== 'directory');
}

/** The provider with whose credential `capture state` can read the state of `backend`, if there is one. */
export function findBackendProvider(
  backend: HclBlock,
  { providers, inputs }: AnalysisContext,
): TerraformHints | undefined {
  const getLiteralSetting: BackendSettingReader = (name) =>
    backend.attributes.has(name) ? getLiteralText(backend.attributes.get(name)) : undefined;
  return providers.find(
    ({ backend: hints }) =>
      hints?.type === getBackendType(backend) && hints.canCapture(getLiteralSetting, inputs.environment ?? {}),
  );
}

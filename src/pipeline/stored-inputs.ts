import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { BoundFile } from '../model/declared.ts';
import { createNotice, createWarning, type Diagnostic } from '../model/diagnostic.ts';
import { type RunInputs, runInputsSchema } from '../model/run-inputs.ts';
import { readInputs, signInputs } from '../run/status.ts';
import { isInside, toDisplayPath } from '../text/paths.ts';
import type { ResolvedInputs } from './inputs.ts';

type StoredInputs = RunInputs['given'];
type UnavailableInput = NonNullable<ResolvedInputs['unavailable']>[number];

const FLAG_NAMES = {
  root: '--terraform',
  state: '--state',
  plan: '--plan',
  var_file: '--var-file',
  billing: '--billing',
};

/** What `run-inputs.json` records of the inputs: portable paths, and no value of a `--var`. */
export function serializeInputs(inputs: ResolvedInputs, workspace: string): StoredInputs {
  const toPortable = (path: string): string => toDisplayPath(workspace, path);
  const toPortableFile = ({ root, path }: BoundFile): BoundFile => ({ root, path: toPortable(path) });
  const listUnavailable = (role: UnavailableInput['role']): BoundFile[] =>
    (inputs.unavailable ?? []).filter((input) => input.role === role).map(toPortableFile);
  const { currency, decimalMark, dateOrder } = inputs.billingOptions;
  // A search may find other files next time, which the flags were not meant for.
  const hasFlags = inputs.billing.length > 0 && Boolean(currency ?? decimalMark ?? dateOrder);
  return {
    roots: inputs.roots.map(toPortable),
    states: [...inputs.states.map(toPortableFile), ...listUnavailable('state')],
    plans: [...inputs.plans.map(toPortableFile), ...listUnavailable('plan')],
    variables: inputs.variables.map((input) => ('path' in input ? toPortableFile(input) : { name: input.name })),
    workspaces: inputs.workspaces,
    environment: inputs.environmentNames?.length ? inputs.environmentNames : undefined,
    billing: [...inputs.billing.map(toPortable), ...listUnavailable('billing').map(({ path }) => path)],
    billing_flags: hasFlags ? { currency, decimal_mark: decimalMark, date_order: dateOrder } : undefined,
  };
}

/**
 * The `given` and `origin` to store. The signature covers every path, so it is left out while `given` has a path
 * outside the workspace that the user of this machine did not name.
 */
export function signStoredInputs(
  run: string,
  workspace: string,
  storedInputs: StoredInputs,
  flagInputs: ResolvedInputs,
): Pick<RunInputs, 'given' | 'origin'> {
  const trustedPaths = new Set([...listPaths(serializeInputs(flagInputs, workspace)), ...listTrustedPaths(run)]);
  const externalPaths = listPaths(storedInputs).filter((path) => !isInWorkspace(workspace, resolve(workspace, path)));
  const isSigned = externalPaths.length > 0 && externalPaths.every((path) => trustedPaths.has(path));
  return {
    given: storedInputs,
    origin: isSigned ? signInputs(run, runInputsSchema.parse({ given: storedInputs }).given) : undefined,
  };
}

function listPaths({ roots, states, plans, variables, billing }: StoredInputs): string[] {
  const files = [...states, ...plans, ...variables].flatMap((input) => ('path' in input ? input.path : []));
  return [...roots, ...files, ...billing];
}

function listTrustedPaths(run: string): string[] {
  const { given: storedInputs, origin } = readInputs(run);
  return origin === signInputs(run, storedInputs) ? listPaths(storedInputs) : [];
}

function isInWorkspace(workspace: string, path: string): boolean {
  return isInside(workspace, existsSync(path) ? realpathSync(path) : path);
}

/** Fills each flag that was not given with what the last parse of `run` had for it. */
export function restoreInputs(
  flagInputs: ResolvedInputs,
  run: string | null,
  workspace: string,
  scope: 'all' | 'billing' = 'all',
): { inputs: ResolvedInputs; diagnostics: Diagnostic[] } {
  if (run === null) return { inputs: flagInputs, diagnostics: [] };
  const stored = readInputs(run).given;
  const trustedPaths = new Set(listTrustedPaths(run));
  const diagnostics: Diagnostic[] = [];
  const unavailable: UnavailableInput[] = [];

  function findProblem(storedPath: string, role: UnavailableInput['role']): string | null {
    const path = resolve(workspace, storedPath);
    if (!trustedPaths.has(storedPath) && !isInWorkspace(workspace, path)) {
      return 'The run names this path outside the workspace, and may come from someone else, so it is not read.';
    }
    const stats = existsSync(path) ? statSync(path) : null;
    const isUsable = role === 'root' ? stats?.isDirectory() : stats?.isFile();
    return isUsable ? null : 'An earlier parse of this run was given this path, which is not here.';
  }
  function restoreFiles(role: UnavailableInput['role'], files: BoundFile[]): BoundFile[] {
    return files.flatMap((file) => {
      const restored = { root: file.root, path: resolve(workspace, file.path) };
      const problem = findProblem(file.path, role);
      if (problem === null) return [restored];
      diagnostics.push(createWarning(`${problem} To read it, give it with ${FLAG_NAMES[role]}.`, { file: file.path }));
      unavailable.push({ ...restored, role });
      // An unread variable file makes its variables unknown, where their defaults would be wrong.
      return role === 'var_file' ? [restored] : [];
    });
  }
  const restorePaths = (role: UnavailableInput['role'], paths: string[]): string[] =>
    restoreFiles(
      role,
      paths.map((path) => ({ root: null, path })),
    ).map(({ path }) => path);

  function restoreBilling(): Pick<ResolvedInputs, 'billing' | 'billingOptions'> {
    if (flagInputs.billing.length > 0) {
      const droppedPaths = stored.billing.filter((path) => !flagInputs.billing.includes(resolve(workspace, path)));
      const message = '--billing replaces the files that this run had. To count this one too, give it again.';
      diagnostics.push(...droppedPaths.map((file) => createNotice(message, { file })));
      return flagInputs;
    }
    const billing = restorePaths('billing', stored.billing);
    const flags = billing.length > 0 ? stored.billing_flags : undefined;
    const {
      currency = flags?.currency,
      decimalMark = flags?.decimal_mark,
      dateOrder = flags?.date_order,
    } = flagInputs.billingOptions;
    return { billing, billingOptions: { currency, decimalMark, dateOrder } };
  }

  function restoreVariables(): ResolvedInputs['variables'] {
    const hasVarFiles = flagInputs.variables.some((variable) => 'path' in variable);
    const overriddenNames = new Set(
      flagInputs.variables.map((variable) => ('name' in variable ? variable.name : null)),
    );
    return stored.variables.flatMap((variable): ResolvedInputs['variables'] => {
      if ('path' in variable) return hasVarFiles ? [] : restoreFiles('var_file', [variable]);
      if (overriddenNames.has(variable.name)) return [];
      const message = `--var ${variable.name} was given before. A run does not remember values, so it is unknown until you give it again.`;
      diagnostics.push(createNotice(message));
      return [{ name: variable.name, value: null }];
    });
  }

  const { billing, billingOptions } = restoreBilling();
  const inputs: ResolvedInputs = { ...flagInputs, billing, billingOptions, unavailable };
  // States and variables that were given for other roots would describe these ones wrongly.
  const hasOtherRoots =
    flagInputs.roots.length > 0 && String(serializeInputs(flagInputs, workspace).roots) !== String(stored.roots);
  if (scope === 'billing' || hasOtherRoots) return { inputs, diagnostics };

  if (inputs.roots.length === 0) inputs.roots = restorePaths('root', stored.roots);
  if (inputs.states.length === 0) inputs.states = restoreFiles('state', stored.states);
  if (inputs.plans.length === 0)
    Object.assign(inputs, { plans: restoreFiles('plan', stored.plans), hasRememberedPlans: true });
  if (inputs.workspaces.length === 0) inputs.workspaces = stored.workspaces;
  inputs.variables = [...restoreVariables(), ...flagInputs.variables];
  inputs.environmentNames = stored.environment;
  for (const name of stored.environment?.filter(
    (variableName) => inputs.environment?.[`TF_VAR_${variableName}`] === undefined,
  ) ?? []) {
    diagnostics.push(
      createNotice(`TF_VAR_${name} was set before. Values are never stored, so it is unknown until you set it again.`),
    );
  }
  return { inputs, diagnostics };
}

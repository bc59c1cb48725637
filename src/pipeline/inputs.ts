import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { BillingOptions } from '../model/billing-options.ts';
import type { BoundFile, TerraformInputs } from '../model/declared.ts';
import { UsageError } from '../model/diagnostic.ts';
import { billingFlagsSchema } from '../model/run-inputs.ts';
import { compareText } from '../model/values.ts';
import { toPosix } from '../text/paths.ts';

/** The input flags as typed. A file may be a pattern, and may be bound to a root as `ROOT=FILE`. */
export interface InputFlags {
  terraform?: string[];
  state?: string[];
  plan?: string[];
  /** `--var-file` and `--var` (`NAME=VALUE`) in the order given, because the later one wins. */
  variables?: ({ file: string } | { assignment: string })[];
  terraformWorkspaces?: string[];
  billing?: string[];
  billingOptions?: BillingOptions;
  /** Where `TF_VAR_*` and `TF_WORKSPACE` are looked up. The default is this process's environment. */
  env?: TerraformInputs['environment'];
}

export interface ResolvedInputs extends TerraformInputs {
  billing: string[];
  billingOptions: BillingOptions;
}

/** Checks the flags, and makes their paths absolute. A path is tried from the current directory, then from the workspace. */
export function resolveInputs(flags: InputFlags, workspace: string, cwd: string): ResolvedInputs {
  function findPaths(flag: string, text: string): string[] {
    const matchedPaths = [cwd, workspace].map((base) => expandGlob(base, text)).find((paths) => paths.length > 0);
    // Skipping it would treat a subset of the inputs as all of them.
    const brokenLink = matchedPaths?.find((path) => !existsSync(path));
    if (brokenLink) throw new UsageError(`${flag} ${text}: ${brokenLink} is a link that leads nowhere.`);
    if (matchedPaths) return matchedPaths;
    throw new UsageError(
      `${flag} ${text}: ${picomatch.scan(toPosix(text)).isGlob ? 'no file matches' : 'does not exist'}.`,
    );
  }

  function resolveBoundFiles(flag: string, text: string): BoundFile[] {
    const equalsIndex = text.indexOf('=');
    const isBound = equalsIndex > 0 && ![cwd, workspace].some((base) => existsSync(resolve(base, text)));
    const root = isBound ? text.slice(0, equalsIndex) : null;
    return resolveFiles(flag, isBound ? text.slice(equalsIndex + 1) : text).map((path) => ({ root, path }));
  }

  function resolveFiles(flag: string, text: string): string[] {
    const paths = findPaths(flag, text);
    if (paths.some((path) => statSync(path).isDirectory()))
      throw new UsageError(`${flag} ${text}: is a directory, not a file.`);
    return paths;
  }

  function resolveRootDirectories(text: string): string[] {
    const paths = findPaths('--terraform', text).filter((path) => statSync(path).isDirectory());
    if (paths.length === 0) throw new UsageError(`--terraform ${text}: is a file. Give the root module's directory.`);
    return paths;
  }

  return {
    roots: [...new Set((flags.terraform ?? []).flatMap(resolveRootDirectories))],
    states: deduplicateBoundFiles((flags.state ?? []).flatMap((text) => resolveBoundFiles('--state', text))),
    plans: deduplicateBoundFiles((flags.plan ?? []).flatMap((text) => resolveBoundFiles('--plan', text))),
    variables: (flags.variables ?? []).flatMap((input): ResolvedInputs['variables'] =>
      'file' in input ? resolveBoundFiles('--var-file', input.file) : [parseAssignment(input.assignment)],
    ),
    workspaces: flags.terraformWorkspaces ?? [],
    environment: flags.env ?? {},
    billing: (flags.billing ?? []).flatMap((text) => resolveFiles('--billing', text)),
    billingOptions: validateBillingOptions(flags.billingOptions ?? {}),
  };
}

/** A caller without types can give anything, and a run that remembered it could not be opened again. */
function validateBillingOptions({ currency, decimalMark, dateOrder }: BillingOptions): BillingOptions {
  const input = {
    currency: currency || undefined,
    decimal_mark: decimalMark || undefined,
    date_order: dateOrder || undefined,
  };
  const { data, error } = billingFlagsSchema.safeParse(input);
  if (data) return { currency: data.currency, decimalMark: data.decimal_mark, dateOrder: data.date_order };
  throw new UsageError(
    `billingOptions has a bad ${error.issues[0]?.path.join().replace('_', ' ')}. ${error.issues[0]?.message}`,
  );
}

function parseAssignment(text: string): { name: string; value: string } {
  const equalsIndex = text.indexOf('=');
  // The text may be a secret value, so the message does not repeat it.
  if (equalsIndex <= 0) throw new UsageError('--var needs the form NAME=VALUE.');
  return { name: text.slice(0, equalsIndex).trim(), value: text.slice(equalsIndex + 1) };
}

function deduplicateBoundFiles(files: BoundFile[]): BoundFile[] {
  return [...new Map(files.map((file) => [`${file.root} ${file.path}`, file])).values()];
}

/** Windows shells pass patterns on as they are, and so does any shell for `ROOT=PATTERN`. */
function expandGlob(base: string, text: string): string[] {
  const literal = resolve(base, text);
  if (existsSync(literal)) return [literal];
  const { base: globBase, glob, isGlob } = picomatch.scan(toPosix(text));
  const directory = resolve(base, globBase);
  if (!isGlob || !existsSync(directory) || !statSync(directory).isDirectory()) return [];
  const isMatch = picomatch(glob);
  return readdirSync(directory, { recursive: /\/|\*\*/.test(glob), encoding: 'utf8' })
    .filter((path) => isMatch(toPosix(path)))
    .sort(compareText)
    .map((path) => join(directory, path));
}

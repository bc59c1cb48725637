import type { Blocker, DeclaredResource } from '../model/declared.ts';
import type { PartialValue } from '../model/partial.ts';
import { Unknown } from '../model/partial.ts';
import type { Cloud } from '../model/provider.ts';
import { sortUniqueStrings } from '../model/values.ts';
import type { ModuleNode } from './config/tree.ts';
import { isModuleLoaded, loadModuleTree } from './config/tree.ts';
import { toPartialValue } from './eval/json.ts';
import { getLiteralText } from './hcl/syntax.ts';
import type { TerraformHints } from './hints.ts';
import { findTypeHints } from './hints.ts';
import type { ModuleCall } from './instance/module-instance.ts';
import { getProviderDefaults } from './instance/providers.ts';
import type { AnalysisContext } from './roots/root.ts';

/** The live resources whose verdicts a blocker can make unverified. */
export type BlockerBounds = Pick<Blocker, 'clouds' | 'types' | 'scopes' | 'names'>;

export const UNBOUNDED: BlockerBounds = { clouds: null, types: null, scopes: null };

/** The last part of a registry address names the module's provider. These create nothing in a supported cloud. */
const UNSUPPORTED_PROVIDERS =
  /^(?:aws|azurerm|azuread|azure|alicloud|oci|ibm|digitalocean|cloudflare|github|datadog|null|random|template|local)$/;
const UNSUPPORTED_CLOUD_PROVIDERS = new Set(['aws', 'azurerm', 'alicloud', 'oci', 'ibm', 'digitalocean']);
const REGISTRY_ADDRESS = /^(?:tfr:\/\/)?(?:[\w.-]*\/)?[\w-]+\/[\w-]+\/([a-z\d-]+)(?:\/\/|\?|$)/;

/** The clouds that a root's source mentions. Null when it mentions no provider at all. */
export function listModuleClouds(nodes: ModuleNode[], providers: readonly TerraformHints[]): Cloud[] | null {
  const providerNames = new Set<string>();
  for (const module of new Set(nodes.map((node) => node.module))) {
    const types = [...module.resources.values()].map(({ labels }) => labels[0] ?? '');
    const called = [...module.calls.values()].flatMap(
      ({ attributes }) => getSourceProvider(getLiteralText(attributes.get('source'))) ?? [],
    );
    for (const name of [...types, ...module.providers.keys(), ...module.requiredProviders, ...called])
      providerNames.add(name.split(/[_.-]/)[0] ?? '');
  }
  const clouds = providers.filter(({ name }) => providerNames.has(name)).map(({ cloud }) => cloud);
  return clouds.length > 0 || !providerNames.isDisjointFrom(UNSUPPORTED_CLOUD_PROVIDERS) ? clouds : null;
}

function getSourceProvider(source: string | null): string | null {
  if (source === null || /^(?:\.|github\.com|bitbucket\.org)/.test(source)) return null;
  return REGISTRY_ADDRESS.exec(source)?.[1] ?? null;
}

/** The bounds of a module that is not on disk, inferred from its `source` and its project arguments. */
export function getAbsentModuleBounds(
  { scope, block, bindings }: ModuleCall,
  rootClouds: Cloud[] | null,
): BlockerBounds {
  const source = getLiteralText(block.attributes.get('source'));
  const provider = getSourceProvider(source) ?? '';
  const { providers } = scope.context.settings;
  const sourceCloud = providers.find(({ name }) => name === provider.split('-')[0])?.cloud;
  const clouds = sourceCloud ? [sourceCloud] : UNSUPPORTED_PROVIDERS.test(provider) ? [] : rootClouds;
  const hints = clouds?.length === 1 ? providers.find(({ cloud }) => cloud === clouds[0]) : undefined;
  if (!hints?.projects || hints.projects.multiProjectModulePattern.test(source ?? '')) return { ...UNBOUNDED, clouds };

  const projectArguments = [...block.attributes.values()].filter(({ name }) =>
    /(?:^|_)projects?(?:_ids?)?$/.test(name),
  );
  const values = projectArguments.map((argument) =>
    scope.context.evaluateIsolated(argument, () => scope.evaluator.evaluate(argument.value, bindings), true),
  );
  const hasProjectArgument = projectArguments.some(({ name }) => /^project(?:_id)?$/.test(name));
  const inherited = block.attributes.has('providers')
    ? undefined
    : getProviderDefaults(scope, hints, block, null).get('project');
  const projects = [...values, ...(hasProjectArgument ? [] : [inherited ?? null])].flatMap((value) =>
    toPartialValue(value),
  );
  const bounded = projects.every(
    (project): project is string | Unknown =>
      typeof project === 'string' || (project instanceof Unknown && project.fragments.length > 0),
  );
  return { clouds, types: null, scopes: bounded ? (projects as (string | Unknown)[]) : null };
}

/** What identifies the live resource that an instance manages. A null part is not determined by its arguments. */
export interface DeclaredIdentity {
  type: string;
  /** Null for a type of an unsupported provider. */
  cloud: Cloud | null;
  project: string | Unknown | null;
  shortName: string | Unknown | null;
  /** The values of the provider's `identityArguments`. */
  qualifiers: (PartialValue | undefined)[];
}

export function getDeclaredIdentity(
  { type, code, providerDefaults }: Pick<DeclaredResource, 'type' | 'code' | 'providerDefaults'>,
  providers: readonly TerraformHints[],
): DeclaredIdentity {
  const hints = findTypeHints(providers, type);
  const attributes = code ?? {};
  const project = hints?.projects?.isProjectScoped(type) ? attributes.project || providerDefaults.project : null;
  return {
    type,
    cloud: hints?.cloud ?? null,
    project: typeof project === 'string' || project instanceof Unknown ? project : null,
    shortName: hints?.getShortName(type, attributes) ?? null,
    qualifiers: hints?.identityArguments.map((name) => attributes[name]) ?? [],
  };
}

function getIdentifyingParts({ type, project, shortName, qualifiers }: DeclaredIdentity): unknown[] {
  return [type, project, shortName, ...qualifiers];
}

/** A key that is equal for two instances that manage the same live resource. */
export function getIdentitySignature(identity: DeclaredIdentity): string {
  return getIdentifyingParts(identity).map(String).join('\n');
}

/** Whether `other` agrees with everything that is known of `identity`. */
export function canIdentitiesMatch(identity: DeclaredIdentity, other: DeclaredIdentity): boolean {
  const otherParts = getIdentifyingParts(other);
  return getIdentifyingParts(identity).every(
    (part, index) => part instanceof Unknown || String(part) === String(otherParts[index]),
  );
}

/** The narrowest bounds that cover `identities`, one for each type. */
export function getIdentityBounds(identities: DeclaredIdentity[]): BlockerBounds[] {
  return [...Map.groupBy(identities, ({ type }) => type)].flatMap(([type, typeIdentities]) => {
    const cloud = typeIdentities[0]?.cloud;
    const [scopes, names] = (['project', 'shortName'] as const).map((part) => {
      const values = typeIdentities.map((identity) => identity[part]);
      return values.includes(null) ? null : [...new Set(values.filter((value) => value !== null))];
    });
    return cloud ? [{ clouds: [cloud], types: [type], scopes: scopes ?? null, ...(names && { names }) }] : [];
  });
}

/** What the module tree at `directory` could declare under any inputs. Unbounded when it is not all on disk. */
export function getModuleBounds(
  directory: string | null,
  { files, modules, providers }: AnalysisContext,
): BlockerBounds {
  const nodes = directory !== null && files.canRead(directory) ? loadModuleTree(directory, modules) : [];
  const isComplete = nodes.every(
    ({ module, children }) => module.parseFailures.length === 0 && [...children.values()].every(isModuleLoaded),
  );
  const types = sortUniqueStrings(
    nodes.flatMap(({ module }) =>
      [...module.resources.values()].flatMap(({ type, labels }) => (type === 'resource' ? labels.slice(0, 1) : [])),
    ),
  );
  return {
    clouds: listModuleClouds(nodes, providers),
    types: isComplete && types.length > 0 ? types : null,
    scopes: null,
  };
}

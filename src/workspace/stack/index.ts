import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { SourceLocation } from '../../model/diagnostic.ts';
import { STACK_FIELDS, type StackField, type Technology, type TechStack } from '../../model/memory.ts';
import { compareText } from '../../model/values.ts';
import { getFileLanguage } from '../file-roles.ts';
import type { PackageManifest } from '../manifests/manifest.ts';
import { getParentDirectory, getPathDepth } from '../paths.ts';
import { MAX_SOURCE_BYTES } from '../source-file.ts';
import type { WorkspaceIndex } from '../workspace-index.ts';
import { findTechnologyObservations, type TechnologyObservation } from './observations.ts';
import { detectRuntime, getLanguageEcosystem } from './runtime.ts';

export interface StackAnalysis {
  techStack: TechStack;
  /** The source location of each known field. */
  sources: Partial<Record<StackField, SourceLocation>>;
  technologies: Technology[];
  observations: TechnologyObservation[];
  language: string | null;
  framework: TechnologyObservation | undefined;
  /** The manifests of the runtime, nearest the root first. */
  runtimeManifests: PackageManifest[];
  analysed: string[];
}

const BASIS_PRIORITY: TechnologyObservation['basis'][] = ['orm_config', 'dependency', 'file', 'sample'];

/** The tech-stack pass. It reads manifests and configuration, and parses no source. */
export function describeStack(workspaceIndex: WorkspaceIndex): StackAnalysis {
  const { manifests, versions } = workspaceIndex;
  const detection = findTechnologyObservations(workspaceIndex);
  const observations = detection.observations.filter(isRelevantObservation);
  const language = detectPrimaryLanguage(workspaceIndex);
  const byCategory = Map.groupBy(observations, ({ category }) => category);
  const selectBest = (
    category: string,
    ...keys: ((observation: TechnologyObservation) => number | boolean)[]
  ): TechnologyObservation | undefined =>
    byCategory
      .get(category)
      ?.toSorted((a, b) => keys.reduce((order, key) => order || Number(key(a)) - Number(key(b)), 0))[0];
  const getDepth = ({ file }: TechnologyObservation): number =>
    getPathDepth(file.replace(/^\.github\/workflows\/|requirements\//, ''));
  const getRank = (observation: TechnologyObservation): number => observation.rank;
  const isDev = ({ dependency }: TechnologyObservation): boolean => dependency?.dev ?? false;
  const isSecondary = ({ tier }: TechnologyObservation): boolean => tier === 'secondary';

  const framework = selectBest('framework', getDepth, getRank, ({ dependency }) => !dependency?.versionRange);
  const ecosystem = framework?.dependency?.ecosystem ?? getLanguageEcosystem(language) ?? manifests[0]?.ecosystem;
  const runtimeManifests = manifests.filter((manifest) => manifest.ecosystem === ecosystem);
  const isOtherEcosystem = ({ dependency }: TechnologyObservation): boolean =>
    dependency !== undefined && dependency.ecosystem !== ecosystem;
  const isFile = ({ dependency }: TechnologyObservation): boolean => !dependency;
  const testScript = runtimeManifests[0]?.scripts?.test?.toLowerCase().split(/[^a-z]+/) ?? [];
  const isAbsentFromTestScript = ({ name }: TechnologyObservation): boolean => !testScript.includes(name.toLowerCase());
  const selected: Partial<Record<StackField, TechnologyObservation | undefined>> = {
    framework,
    database: selectBest(
      'database',
      isSecondary,
      ({ basis }) => BASIS_PRIORITY.indexOf(basis),
      isDev,
      getDepth,
      getRank,
    ),
    auth: selectBest('auth', ({ name }) => name === 'JWT', getDepth, getRank),
    deployment: selectBest(
      'deployment',
      isSecondary,
      (observation) => (isSecondary(observation) ? getRank(observation) : getDepth(observation)),
      getRank,
      getDepth,
    ),
    styling: selectBest('styling', getDepth, getRank),
    testing: selectBest(
      'testing',
      isOtherEcosystem,
      isAbsentFromTestScript,
      ({ basis }) => basis === 'sample',
      getDepth,
      getRank,
      isFile,
    ),
    orm: selectBest('orm', getDepth, isOtherEcosystem, getRank),
  };

  const byName = Map.groupBy(observations, ({ name, category }) => `${category} ${name}`);
  function toTechnology(observation: TechnologyObservation): Technology {
    const { name, category, file, line } = observation;
    // A starter or a plugin may name the technology while a line beside it gives the version.
    const relatedObservations = (byName.get(`${category} ${name}`) ?? []).filter(
      (other) => getParentDirectory(other.file) === getParentDirectory(file) || other.version,
    );
    let version: string | null = null;
    for (const other of relatedObservations)
      version ??=
        other.version ?? (other.versioned && other.dependency ? versions.getMajorVersion(other.dependency) : null);
    return { name, category, version, file, line };
  }

  const runtimeFile =
    framework?.file ??
    runtimeManifests[0]?.path ??
    workspaceIndex.files.sources.find((path) => getFileLanguage(path) === language);
  const runtime =
    ecosystem && runtimeFile
      ? { category: 'runtime', ...detectRuntime(workspaceIndex, ecosystem, runtimeFile) }
      : undefined;
  const fields = STACK_FIELDS.map((field) => {
    const observation = selected[field];
    return [field, field === 'runtime' ? runtime : observation && toTechnology(observation)] as const;
  });
  const shallowestObservations = [...byName.values()].map((group) =>
    group.reduce((a, b) => (getDepth(b) < getDepth(a) ? b : a)),
  );
  return {
    techStack: Object.fromEntries(
      fields.map(([field, technology]) => [field, technology ? formatDisplayName(technology) : null]),
    ) as TechStack,
    sources: Object.fromEntries(
      fields.flatMap(([field, technology]) =>
        technology ? [[field, { file: technology.file, line: technology.line }]] : [],
      ),
    ),
    technologies: [...(runtime ? [runtime] : []), ...shallowestObservations.map(toTechnology)].sort(
      compareByCategoryAndName,
    ),
    observations,
    language,
    framework,
    runtimeManifests,
    analysed: [...detection.analysed, ...(runtime ? [runtime.file] : [])],
  };
}

export type ImportedTechnology = Technology & { category: StackField };

/** Fills the fields that the manifests left empty from the code's imports. */
export function addImportedTechnologies(stack: StackAnalysis, imported: ImportedTechnology[]): StackAnalysis {
  const missing = imported.filter(({ category }) => stack.techStack[category] === null);
  return {
    ...stack,
    techStack: { ...stack.techStack, ...Object.fromEntries(missing.map(({ category, name }) => [category, name])) },
    sources: {
      ...stack.sources,
      ...Object.fromEntries(missing.map(({ category, file, line }) => [category, { file, line }])),
    },
    technologies: [...stack.technologies, ...missing].sort(compareByCategoryAndName),
  };
}

function compareByCategoryAndName(a: Technology, b: Technology): number {
  return compareText(a.category, b.category) || compareText(a.name, b.name);
}

function formatDisplayName({ name, version }: Technology): string {
  return version === null ? name : `${name} ${version}`;
}

/**
 * A server that only the tests start is not the framework. Front-end frameworks are compiled, so they are often dev
 * dependencies.
 */
function isRelevantObservation({ category, tier, dependency }: TechnologyObservation): boolean {
  if (!dependency?.dev) return true;
  if (category === 'framework') return dependency.ecosystem === 'npm' && tier !== 'server';
  return category !== 'auth' || dependency.name === 'supabase';
}

/** By bytes of source. SQL counts only where there is nothing else. */
function detectPrimaryLanguage({ files }: WorkspaceIndex): string | null {
  const byLanguage = Map.groupBy(files.sources, getFileLanguage);
  if (byLanguage.size > 1) byLanguage.delete('SQL');
  if (byLanguage.size < 2) return [...byLanguage.keys()][0] ?? null;
  const getSourceBytes = (path: string): number => {
    // Vendored libraries among static assets are not the project's code.
    if (/[.-]min\.js$/.test(path) || /(^|\/)(static|public|assets)\//.test(getParentDirectory(path))) return 0;
    try {
      const { size } = statSync(join(files.root, path));
      return size > MAX_SOURCE_BYTES ? 0 : size;
    } catch {
      return 0;
    }
  };
  const totals = [...byLanguage].map(([name, paths]) => ({
    name,
    size: paths.reduce((sum, path) => sum + getSourceBytes(path), 0),
  }));
  return totals.reduce((a, b) => (b.size > a.size ? b : a)).name;
}

import { DAY_MS } from '../../model/clock.ts';
import type { Project } from '../../model/memory.ts';
import { maskProse } from '../../secrets/free-text.ts';
import { getLastComponent } from '../../text/format.ts';
import { findMatchLine, formatFileLine } from '../lines.ts';
import type { PackageManifest } from '../manifests/manifest.ts';
import type { WorkspaceIndex } from '../workspace-index.ts';
import { findConventions } from './conventions.ts';
import { type ProjectDocuments, readDocuments } from './documents.ts';
import type { StackAnalysis } from './index.ts';
import { stripMarkdown } from './markdown.ts';
import { buildSemanticMemory, DEFAULT_TTL_DAYS, type ProjectFacts, type ProjectMemory } from './memory.ts';

const COMMAND_LINE_LIBRARIES = new Set([
  'github.com/spf13/cobra',
  'github.com/urfave/cli/v2',
  'clap',
  'structopt',
  'thor',
]);

export function describeProject(workspaceIndex: WorkspaceIndex, stack: StackAnalysis, now: Date): ProjectMemory {
  const documents = readDocuments(workspaceIndex.files);
  const { project, sources } = identifyProject(workspaceIndex, stack, documents);
  const stackSources = Object.entries(stack.sources).map(([key, location]) => [
    `tech_stack.${key}`,
    formatFileLine(location),
  ]);
  const facts: ProjectFacts = {
    project,
    techStack: stack.techStack,
    technologies: stack.technologies,
    sources: { ...sources, ...Object.fromEntries(stackSources) },
    documents,
    manifests: workspaceIndex.manifests.map(({ path }) => path),
    configs: workspaceIndex.configs.map(({ path }) => path),
    analysed: [...stack.analysed, ...workspaceIndex.versions.listReadLockFiles(), ...documents.analysed],
  };
  const { patterns, heuristics } = findConventions(workspaceIndex, stack);
  const expires_at = new Date(now.getTime() + DEFAULT_TTL_DAYS * DAY_MS).toISOString();
  const decisions = documents.decisions.map((decision) => ({ ...decision, expires_at }));
  return {
    semantic: buildSemanticMemory(facts, now),
    episodic:
      decisions.length > 0 ? { $schema: 'episodic-memory-v1', default_ttl_days: DEFAULT_TTL_DAYS, decisions } : null,
    procedural:
      patterns.length + heuristics.length > 0 ? { $schema: 'procedural-memory-v1', patterns, heuristics } : null,
  };
}

function identifyProject(
  workspaceIndex: WorkspaceIndex,
  stack: StackAnalysis,
  { readme }: ProjectDocuments,
): { project: Project; sources: Record<string, string> } {
  const rootManifests = [...stack.runtimeManifests, ...workspaceIndex.manifests].filter(
    ({ directory }) => directory === '',
  );
  const namedManifests = workspaceIndex.manifests.filter(({ name }) => name);
  // One package's name is not the name of a monorepo.
  const singlePackageManifests =
    new Set(namedManifests.map(({ directory }) => directory)).size === 1 ? namedManifests : [];
  const sources: Record<string, string> = {};

  function resolveField(key: 'name' | 'description', fromReadme: string | null | undefined): string | null {
    const hasField = (manifest: PackageManifest): boolean =>
      Boolean(manifest[key]) && manifest[key] !== 'Add your description here';
    const manifest = rootManifests.find(hasField) ?? (fromReadme ? undefined : singlePackageManifests.find(hasField));
    const value = manifest?.[key];
    if (!manifest || !value) {
      if (fromReadme) sources[`project.${key}`] = `${readme?.path}:1`;
      return fromReadme ?? null;
    }
    sources[`project.${key}`] = `${manifest.path}:${findMatchLine(manifest.text, value) ?? 1}`;
    return (
      stripMarkdown(manifest.ecosystem === 'go' ? getLastComponent(value.replace(/\/v\d+$/, ''), '/') : value) || null
    );
  }

  const name = resolveField('name', readme?.title);
  const description = resolveField('description', readme?.summary);
  return {
    project: {
      name,
      type: detectProjectType(workspaceIndex, stack),
      primary_language: stack.language,
      description: description && maskProse(description),
    },
    sources,
  };
}

function detectProjectType(
  { files, dependencies }: WorkspaceIndex,
  { framework, observations, runtimeManifests }: StackAnalysis,
): string | null {
  if (framework?.tier === 'native')
    return /Electron|Tauri/.test(framework.name) ? 'desktop-application' : 'mobile-application';
  if (framework?.tier === 'server') {
    const hasPages =
      observations.some(({ tier }) => tier === 'view' || tier === 'full') ||
      files.active.some((path) =>
        /(^|\/)(templates|views|public|static)\/.*\.(html|ejs|pug|hbs|erb|twig|jinja2?|tmpl)$/.test(path),
      );
    return hasPages ? 'web-application' : 'api-service';
  }
  const builds = runtimeManifests.find((manifest) => manifest.directory === '' && manifest.builds)?.builds;
  if (builds === 'cli') return 'cli';
  if (framework && builds !== 'library') return 'web-application';
  if (builds) return builds;
  // Servers parse a command line too, and most of them have a database.
  const hasDatabase = observations.some(({ category }) => category === 'database');
  if (!hasDatabase && dependencies.some(({ name, dev }) => !dev && COMMAND_LINE_LIBRARIES.has(name))) return 'cli';
  return files.sources.length === 0 && observations.some(({ category }) => category === 'infrastructure')
    ? 'infrastructure'
    : null;
}

import type { SourceLocation } from '../model/diagnostic.ts';
import { isEnvTemplate } from '../secrets/files.ts';
import { hasSecretKeyword } from '../secrets/patterns.ts';
import { blankComments } from './comments.ts';
import type { WorkspaceFiles } from './files.ts';
import { createLineFinder } from './lines.ts';

/** A mention of an environment variable outside the source. */
interface EnvironmentSetting extends SourceLocation {
  name: string;
  /** Null when the variable has no value here, or its name contains a secret keyword. */
  value: string | null;
  /** A template shows a sample. A script sets the variable for one command. Other files set the deployed value. */
  origin: 'template' | 'script' | 'deployment';
}

/** A file that configures, builds or deploys the project, with its comments blanked. */
export interface ProjectConfigFile {
  path: string;
  text: string;
}

export const COMPOSE_FILE = /(^|\/)(docker-)?compose[\w.-]*\.ya?ml$/;
export const DOCKERFILE = /(^|\/)(Dockerfile(\.[\w-]+)?|[\w.-]+\.[Dd]ockerfile|Containerfile)$/;
export const CI_FILE =
  /(^|\/)(\.github\/workflows\/[^/]+\.ya?ml|\.gitlab-ci\.yml|cloudbuild[\w.-]*\.ya?ml|Jenkinsfile)$/;
const SCRIPT = /\.sh$|(^|\/)Makefile$/;
const PLATFORM_FILE =
  /(^|\/)((fly|railway|netlify|wrangler)\.toml|(render|app|service|serverless|cron)\.ya?ml|vercel\.json|Procfile)$|(^|\/)(k8s|kubernetes|kustomize|manifests|deploy(ments?)?)\/.*\.ya?ml$/;
/** Development containers and test set-ups are not what is deployed. */
const NOT_DEPLOYED = /(^|\/)\.devcontainer\/|[.-](test|ci)\.ya?ml$/;

export function readConfigFiles(files: WorkspaceFiles): ProjectConfigFile[] {
  const configPatterns = [COMPOSE_FILE, DOCKERFILE, SCRIPT, PLATFORM_FILE];
  const isConfig = (path: string): boolean =>
    CI_FILE.test(path) ||
    isEnvTemplate(path) ||
    (configPatterns.some((pattern) => pattern.test(path)) && !NOT_DEPLOYED.test(path));
  return files.active.filter(isConfig).flatMap((path) => {
    const text = files.read(path);
    return text === null ? [] : [{ path, text: blankComments(text, path.endsWith('Jenkinsfile') ? 'slash' : 'hash') }];
  });
}

const NAME = /\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b|\bMODEL\b/g;
const VALUE = /^["']?[ \t]*(?:[:?]?=|:-?)[ \t]*["']?(?:\$\{\w+:?-)?([^\s"',}$]+)/;
const VALUE_ON_NEXT_LINE = /^["']?[ \t]*\n[ \t]*value:[ \t]*["']?([^\s"'$]+)/;
const VALUE_AFTER_SPACE = /^[ \t]+["']?([^\s"'$]+)/;

/** The environment variables that templates, compose files, CI files, scripts and platform files name. */
export class EnvironmentSettings {
  private readonly byName: Map<string, EnvironmentSetting[]>;
  private readonly getPackageDirectory: (path: string) => string;

  constructor(configs: ProjectConfigFile[], getPackageDirectory: (path: string) => string) {
    this.getPackageDirectory = getPackageDirectory;
    this.byName = Map.groupBy(configs.flatMap(parseSettings), ({ name }) => name);
  }

  /** Those that can apply to a source file: another package's settings do not. */
  findByName(name: string, source?: string): EnvironmentSetting[] {
    const settings = this.byName.get(name) ?? [];
    return source === undefined
      ? settings
      : settings.filter(({ file }) => source.startsWith(this.getPackageDirectory(file)));
  }
}

function getSettingOrigin(path: string): EnvironmentSetting['origin'] {
  if (isEnvTemplate(path)) return 'template';
  return SCRIPT.test(path) || CI_FILE.test(path) ? 'script' : 'deployment';
}

function parseSettings({ path, text }: ProjectConfigFile): EnvironmentSetting[] {
  const origin = getSettingOrigin(path);
  const findLine = createLineFinder(text);
  const settings: EnvironmentSetting[] = [];
  for (const { 0: name, index } of text.matchAll(NAME)) {
    const line = findLine(index);
    const followingText = text.slice(index + name.length, index + name.length + 300);
    const afterEnv = text.slice(Math.max(0, index - 4), index) === 'ENV ';
    const value =
      VALUE.exec(followingText) ??
      VALUE_ON_NEXT_LINE.exec(followingText) ??
      (afterEnv ? VALUE_AFTER_SPACE.exec(followingText) : null);
    settings.push({ name, value: hasSecretKeyword(name) ? null : (value?.[1] ?? null), origin, file: path, line });
  }
  return settings;
}

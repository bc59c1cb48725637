import { createRequire } from 'node:module';
import { VARIABLE_NAME } from '../../../../model/heroku-api.ts';
import type { Json, JsonObject } from '../../../../model/json.ts';
import { asObject, asText, isObject } from '../../../../model/values.ts';
import { maskCommand } from '../../../../secrets/command.ts';
import { redactUrl } from '../../../../secrets/url.ts';
import { parseJson } from '../../../../text/json.ts';
import { UnreadableFile } from '../../../../text/read.ts';
import { normalizeBuildpackName } from '../../resources/apps.ts';
import { HEROKU_INVENTORY_MESSAGES } from '../messages.ts';
import {
  ADDON_PLAN_PATTERN,
  type AppDeclaration,
  createEmptyAppDeclaration,
  PROCESS_TYPE_PATTERN,
} from './declaration.ts';

/** Expo, React Native and WeChat mini programs name their manifest app.json too. */
const NON_HEROKU_KEYS = ['expo', 'displayName', 'slug', 'sdkVersion', 'pages', 'tabBar'];
const HEROKU_KEYS = ['addons', 'buildpacks', 'env', 'formation', 'environments', 'stack', 'scripts'];

/** Null when the file is not Heroku's. Throws `UnreadableFile`. */
export function readAppJson(text: string, file: string): AppDeclaration | null {
  let content: Json;
  try {
    content = parseJson(text, file);
  } catch (error) {
    if (/"expo"\s*:/.test(text)) return null;
    throw error;
  }
  if (!isObject(content)) throw new UnreadableFile(file, 'is not a JSON object');
  const hasKey = (key: string): boolean => Object.hasOwn(content, key);
  if (hasKey('expo') || (NON_HEROKU_KEYS.some(hasKey) && !HEROKU_KEYS.some(hasKey))) return null;

  const declaration = createEmptyAppDeclaration();
  const sectionReader = createSectionReader(declaration);
  return {
    ...declaration,
    name: asText(content.name) ?? undefined,
    processes: new Map(
      sectionReader.keys(content.formation, 'formation', PROCESS_TYPE_PATTERN).map((type) => [type, null]),
    ),
    buildpacks: sectionReader
      .list(content.buildpacks, 'buildpacks', 'url', /./)
      .map((url) => String(normalizeBuildpackName(redactUrl(url)))),
    addons: sectionReader.list(content.addons, 'addons', 'plan', ADDON_PLAN_PATTERN),
    variables: sectionReader.keys(content.env, 'env', VARIABLE_NAME),
  };
}

/** Throws `UnreadableFile`. */
export function readHerokuYml(text: string, file: string): AppDeclaration {
  const { setup, build, release, run } = parseYaml(text, file);
  const declaration = createEmptyAppDeclaration();
  const sectionReader = createSectionReader(declaration);
  const { processes } = declaration;

  // An image without a `run` entry runs its Dockerfile's command. `release` and helper images are no process types.
  if (Object.hasOwn(asObject(asObject(build).docker), 'web')) processes.set('web', null);
  for (const type of sectionReader.keys(run, 'run', PROCESS_TYPE_PATTERN))
    processes.set(type, parseCommand(asObject(run)[type]));
  if (release) processes.set('release', parseCommand(release));
  return {
    ...declaration,
    addons: sectionReader.list(asObject(setup).addons, 'setup.addons', 'plan', ADDON_PLAN_PATTERN),
    variables: sectionReader.keys(asObject(setup).config, 'setup.config', VARIABLE_NAME),
  };
}

/** A command is text, or a list of words, alone or under `command`. */
function parseCommand(entry: Json | undefined): string | null {
  const words = [isObject(entry) ? entry.command : entry].flat();
  const text = words.filter((word) => word !== null && word !== undefined && typeof word !== 'object').join(' ');
  return asText(maskCommand(text.trim()));
}

const YAML_CAUSES: Record<string, string> = {
  TAB_AS_INDENT: ': it is indented with a tab',
  DUPLICATE_KEY: ': a key is repeated',
};

function parseYaml(text: string, file: string): JsonObject {
  const { LineCounter, parseDocument } = createRequire(import.meta.url)('yaml') as typeof import('yaml');
  const lineCounter = new LineCounter();
  // The library's messages quote the file, so only their position is used.
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), {
    lineCounter,
    merge: true,
    logLevel: 'silent',
    prettyErrors: false,
  });
  const [error] = document.errors;
  if (error) {
    const cause = YAML_CAUSES[error.code] ?? '';
    throw new UnreadableFile(file, `is not valid YAML${cause}`, lineCounter.linePos(error.pos[0]).line);
  }
  let content: unknown;
  try {
    content = document.toJS();
  } catch {
    throw new UnreadableFile(file, 'is not valid YAML: an alias is unknown, or expands too far');
  }
  if (!isObject(content)) throw new UnreadableFile(file, content === null ? 'is empty' : 'is not a YAML mapping');
  return content;
}

/** Reads the parts of a manifest, noting each that has the wrong form. */
function createSectionReader({ problems }: AppDeclaration) {
  function filterValidEntries(entries: (string | null)[], key: string, pattern: RegExp): string[] {
    const valid = entries.filter((text): text is string => text !== null && pattern.test(text));
    if (valid.length < entries.length) problems.push({ problem: HEROKU_INVENTORY_MESSAGES.invalidEntry({ key }) });
    return valid;
  }

  function reportWrongType(value: Json | undefined, key: string, expectedType: string): [] {
    if (value !== undefined && value !== null)
      problems.push({ problem: HEROKU_INVENTORY_MESSAGES.wrongType({ key, expectedType }) });
    return [];
  }

  return {
    keys: (value: Json | undefined, key: string, pattern: RegExp): string[] =>
      isObject(value) ? filterValidEntries(Object.keys(value), key, pattern) : reportWrongType(value, key, 'a map'),
    /** Each entry is text, or a map that has it under `member`. */
    list: (value: Json | undefined, key: string, member: string, pattern: RegExp): string[] =>
      Array.isArray(value)
        ? filterValidEntries(
            value.map((entry) => asText(isObject(entry) ? entry[member] : entry)?.trim() ?? null),
            key,
            pattern,
          )
        : reportWrongType(value, key, 'a list'),
  };
}

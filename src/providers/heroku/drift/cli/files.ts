import type { JsonObject } from '../../../../model/json.ts';
import { asArray, asText, isObject } from '../../../../model/values.ts';
import { resolveRunPath } from '../../../../run/path-containment.ts';
import { scrubMessage } from '../../../../secrets/words.ts';
import { MEGABYTE, readText } from '../../../../text/read.ts';
import type { HerokuUnverifiedReason } from '../account/snapshot.ts';
import { HEROKU_DRIFT_MESSAGES } from '../messages.ts';

const CAPTURE_DIRECTORY = 'live-capture';

/** `heroku addons --all --json` is the largest, at about 5 kB an add-on. */
const MAX_FILE_BYTES = 200 * MEGABYTE;

/** The name that each command's output is saved under, followed by its app, add-on, pipeline or space. */
const FILE_PREFIX_BY_COMMAND: Record<string, string> = {
  'apps:info': 'app-',
  addons: 'addons-',
  ps: 'ps-',
  domains: 'domains-',
  config: 'config-keys-',
  'pg:info': 'pg-',
  'data:pg:info': 'data-pg-',
  'redis:info': 'redis-',
  'kafka:info': 'kafka-',
  'pipelines:info': 'pipeline-',
  'spaces:info': 'space-',
  'spaces:peerings': 'space-peerings-',
};

export interface HerokuCliFile {
  /** Without its extension. */
  stem: string;
  /** Relative to the run. */
  file: string;
  /** Why the command gave nothing. */
  failure: HerokuUnverifiedReason | null;
  /** Throws `UnreadableFile`. */
  readText(): string;
}

/** The files that a manifest lists. Of two entries for one file, the later one is a retry. */
export function listHerokuCliFiles(run: string, manifest: JsonObject): HerokuCliFile[] {
  const files = new Map<string, HerokuCliFile>();
  for (const entry of asArray(manifest.captures).filter(isObject)) {
    // Only the last part of a path is used, so that a manifest from someone else cannot lead to other files.
    const name = asText(entry.file)?.split(/[\\/]/).at(-1) ?? deriveFileName(asText(entry.command) ?? '');
    if (!name) continue;
    const stem = name.replace(/\.(?:json|out|txt)$/i, '');
    const readFileText = (): string => readText(resolveRunPath(run, CAPTURE_DIRECTORY, name), MAX_FILE_BYTES);
    files.set(stem, {
      stem,
      file: `${CAPTURE_DIRECTORY}/${name}`,
      failure: getCommandFailure(entry, name),
      readText: readFileText,
    });
  }
  return [...files.values()];
}

/** What follows a prefix in the names of the files that have it. */
export function listFileSuffixes(files: Map<string, HerokuCliFile>, prefix: string): string[] {
  return [...files.keys()].flatMap((stem) => (stem.startsWith(prefix) ? [stem.slice(prefix.length)] : []));
}

/** A command that failed may be listed without a file. */
function deriveFileName(command: string): string | null {
  const [, subcommand = '', argumentText = ''] = /^heroku\s+([a-z:]+)([^|>]*)/.exec(command) ?? [];
  const subject = argumentText.split(/[\s=]+/).find((word) => /^\w/.test(word));
  const hasAppFlag = /\s(?:--app|-a)\b/.test(argumentText);
  if (['apps', 'pipelines', 'spaces'].includes(subcommand) || (subcommand === 'addons' && !hasAppFlag))
    return subcommand;
  return subject && Object.hasOwn(FILE_PREFIX_BY_COMMAND, subcommand)
    ? FILE_PREFIX_BY_COMMAND[subcommand] + subject
    : null;
}

function getCommandFailure({ status, note }: JsonObject, file: string): HerokuUnverifiedReason | null {
  const outcome = asText(status)?.trim().toLowerCase() ?? 'ok';
  if (outcome === 'ok') return null;
  const reason = outcome === 'skipped' ? 'not_captured' : 'unavailable';
  const { commandSkipped, commandFailed, commandError, commandDenied } = HEROKU_DRIFT_MESSAGES;
  const output = asText(note);
  if (output === null) return { reason, note: (outcome === 'skipped' ? commandSkipped : commandFailed)({ file }) };
  const error = scrubMessage(output);
  if (!/\b403\b|forbidden|not have access/i.test(error)) return { reason, note: commandError({ file, error }) };
  // The CLI prints the id of an error and not its status.
  return { reason: 'denied', note: (error.includes('403') ? commandError : commandDenied)({ file, error }) };
}

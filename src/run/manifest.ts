import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../model/json.ts';
import type { Topic } from '../model/manifest.ts';
import { type Capture, FORMAT_VERSION, type Manifest, manifestSchema } from '../model/manifest.ts';
import { TOOL } from '../model/package.ts';
import type { SourceName } from '../model/provider.ts';
import { asArray, asText, compareText, isObject, memoize } from '../model/values.ts';
import { readJson } from '../text/json.ts';
import { upgradeManifest } from './migration.ts';
import type { SourceCaptures } from './replacement.ts';
import { canReplace } from './replacement.ts';
import { validateStoredJson } from './stored.ts';

export const MANIFEST_FILE = 'manifest.json';
export const CAPTURE_DIRECTORIES = ['live-capture', 'openai-capture'] as const;

export type StoredManifest =
  | { form: 'absent' }
  | { form: 'ours'; manifest: Manifest }
  /** Written by hand or by script around the output of `gcloud` or `heroku`. */
  | { form: 'vendor_cli'; content: JsonObject };

/** The directory, relative to the run, that holds a provider's manifest. */
export function getCaptureDirectory(provider: SourceName): (typeof CAPTURE_DIRECTORIES)[number] {
  return provider === 'openai' ? 'openai-capture' : 'live-capture';
}

/** The prefix of a provider's capture files, relative to its manifest. */
export function getCaptureFilePrefix(provider: SourceName): string {
  return provider === 'openai' ? '' : `${provider}/`;
}

export function readManifest(run: string, directory: string): StoredManifest {
  const path = join(run, directory, MANIFEST_FILE);
  if (!existsSync(path)) return { form: 'absent' };
  const content = readJson(path);
  if (isObject(content) && !('format_version' in content) && !('sources' in content)) {
    if (Array.isArray(content.captures)) return { form: 'vendor_cli', content };
  }
  return { form: 'ours', manifest: upgradeManifest(validateStoredJson(path, content, manifestSchema)) };
}

/** The manifest around a vendor CLI's output may be written by hand, and show its vendor only in its commands. */
export function isHerokuManifest(manifest: JsonObject): boolean {
  if ('cli_version' in manifest || 'apps_selected' in manifest) return true;
  return asArray(manifest.captures).some((entry) => isObject(entry) && /^heroku\s/.test(asText(entry.command) ?? ''));
}

/** One source with all that it captured. */
export interface SourceRecord extends SourceCaptures {
  retainedFields: Record<string, string[]>;
}

/** Adds a source to a manifest, and removes from older sources each topic that it replaces completely. */
export function mergeSource(manifest: Manifest | null, record: SourceRecord): Manifest {
  const { source, captures, retainedFields } = record;
  const otherSources = manifest?.sources.filter(({ id }) => id !== source.id) ?? [];
  const bySource = Map.groupBy(manifest?.captures ?? [], (capture) => capture.source);
  const retainedCaptures = otherSources.flatMap((other) => {
    const older = { source: other, captures: bySource.get(other.id) ?? [] };
    const isReplaced = memoize((topic: Topic) => canReplace(record, older, topic));
    // The call that identifies the account is filed under `inventory`, also in a source without that topic.
    return other.topics.every(isReplaced)
      ? []
      : older.captures.filter(({ topic }) => !other.topics.includes(topic) || !isReplaced(topic));
  });
  const referencedSourceIds = new Set(retainedCaptures.map((capture) => capture.source));
  const sources = otherSources.filter(
    ({ id, provider }) => provider !== source.provider || referencedSourceIds.has(id),
  );
  return {
    format_version: FORMAT_VERSION,
    tool: TOOL,
    captured_at: source.captured_at,
    sources: [...sources, source],
    captures: [...retainedCaptures, ...captures.toSorted(compareCaptures)],
    kept_fields: {
      ...Object.fromEntries(sources.map(({ id }) => [id, manifest?.kept_fields[id] ?? {}])),
      [source.id]: Object.fromEntries(Object.entries(retainedFields).sort(([a], [b]) => compareText(a, b))),
    },
  };
}

function compareCaptures(a: Capture, b: Capture): number {
  return compareText(a.covers.scope, b.covers.scope) || compareText(a.call, b.call) || compareText(a.key, b.key);
}

import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { JITLESS_OPTIONS } from '../model/json.ts';
import { type Capture, captureSchema, type Manifest, manifestSchema, sourceSchema } from '../model/manifest.ts';
import { SOURCES, type SourceName } from '../model/provider.ts';
import { UnreadableFile } from '../text/read.ts';
import { FILE_MODE, runWrite, TEMPORARY_FILE, writeAtomic, writeJson } from './files.ts';
import {
  getCaptureDirectory,
  getCaptureFilePrefix,
  MANIFEST_FILE,
  mergeSource,
  readManifest,
  type SourceRecord,
} from './manifest.ts';
import { restorePages } from './page-file.ts';
import { resolveRunPath } from './path-containment.ts';

const lineSchema = z.object({
  source: sourceSchema.optional(),
  kept_fields: z.record(z.string(), z.array(z.string())).optional(),
  capture: captureSchema.optional(),
  bytes: z.int().optional(),
});

/** A later line about the source, or about one capture, replaces the earlier ones. */
export type JournalLine = z.infer<typeof lineSchema>;

/** The names that `CaptureWriter` gives. Nothing else in a capture directory is ever removed. */
const CAPTURE_FILE = /-[0-9a-f]{12}\.json$/;

const JOURNAL_FILE = 'journal.jsonl';

function getJournalPath(run: string, provider: SourceName): string {
  return join(run, getCaptureDirectory(provider), getCaptureFilePrefix(provider) + JOURNAL_FILE);
}

/** An empty journal marks a capture as in progress, so that the files of a killed one are cleaned up. */
export function startJournal(run: string, provider: SourceName, lines: JournalLine[]): void {
  writeAtomic(getJournalPath(run, provider), lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
}

export function appendToJournal(run: string, provider: SourceName, line: JournalLine): void {
  const path = getJournalPath(run, provider);
  runWrite(path, () => appendFileSync(path, `${JSON.stringify(line)}\n`, { mode: FILE_MODE }));
}

export function hasJournal(run: string, provider: SourceName): boolean {
  return existsSync(getJournalPath(run, provider));
}

/** Moves what a killed process had finished from its journal into the manifest, as an interrupted source. */
export function recoverCaptures(run: string): void {
  for (const provider of SOURCES) {
    if (!hasJournal(run, provider)) continue;
    const record = replayJournal(run, provider);
    if (record) commitSource(run, record);
    else removeStaleFiles(run, provider, readProviderManifest(run, provider));
  }
}

/** Writes a source into the manifest. */
export function commitSource(run: string, record: SourceRecord): Manifest {
  const { provider } = record.source;
  const directory = join(run, getCaptureDirectory(provider));
  // Parsing puts the keys in the schema's order, so that a resumed capture has the bytes of an uninterrupted one.
  const manifest = manifestSchema.parse(mergeSource(readProviderManifest(run, provider), record), JITLESS_OPTIONS);
  writeJson(join(directory, MANIFEST_FILE), manifest);
  removeStaleFiles(run, provider, manifest);
  return manifest;
}

/** Removes the files that the manifest does not name, and the journal last, so that recovery repeats after a kill. */
function removeStaleFiles(run: string, provider: SourceName, manifest: Manifest | null): void {
  const directory = join(run, getCaptureDirectory(provider));
  const referencedFiles = new Set(manifest?.captures.map(({ file }) => file));
  for (const prefix of new Set(['', getCaptureFilePrefix(provider)])) {
    for (const name of readdirSync(join(directory, prefix))) {
      const isStale =
        prefix === getCaptureFilePrefix(provider) && CAPTURE_FILE.test(name) && !referencedFiles.has(prefix + name);
      if (isStale || TEMPORARY_FILE.test(name)) rmSync(join(directory, prefix, name));
    }
  }
  rmSync(getJournalPath(run, provider), { force: true });
}

/** The manifest that a new capture of this provider joins. */
export function readProviderManifest(run: string, provider: SourceName): Manifest | null {
  const stored = readManifest(run, getCaptureDirectory(provider));
  if (stored.form !== 'vendor_cli') return stored.form === 'ours' ? stored.manifest : null;
  throw new UnreadableFile(
    join(run, getCaptureDirectory(provider), MANIFEST_FILE),
    "was made with a vendor's CLI and is left as it is. Capture into another run, with --fresh or --run.",
  );
}

function replayJournal(run: string, provider: SourceName): SourceRecord | null {
  const journal = resolveRunPath(run, getCaptureDirectory(provider), getCaptureFilePrefix(provider) + JOURNAL_FILE);
  const lines = readFileSync(journal, 'utf8').split('\n').flatMap(parseLine);
  const source = lines.findLast((line) => line.source)?.source;
  if (!source) return null;

  const latestLines = new Map(lines.flatMap((line) => (line.capture ? [[line.capture.key, line] as const] : [])));
  const captures: Capture[] = [];
  for (const { capture, bytes } of latestLines.values()) {
    if (!capture) continue;
    const path = capture.file && resolveRunPath(run, getCaptureDirectory(provider), capture.file);
    if (path && capture.sha256 && bytes !== undefined && existsSync(path)) restorePages(path, bytes, capture.sha256);
    captures.push(capture);
  }
  return { source, captures, retainedFields: Object.assign({}, ...lines.map((line) => line.kept_fields)) };
}

/** A line that a kill truncated is dropped: the work that it describes did not finish. */
function parseLine(text: string): JournalLine[] {
  try {
    return [lineSchema.parse(JSON.parse(text))];
  } catch {
    return [];
  }
}

import { getPageItems } from '../allowlist/responses.ts';
import { createWarning, type Diagnostic } from '../model/diagnostic.ts';
import type { Evidence, Gap } from '../model/drift-report.ts';
import type { Json, JsonObject } from '../model/json.ts';
import { type Capture, type Manifest, type Source, WILDCARD } from '../model/manifest.ts';
import type { MessageText } from '../model/message.ts';
import { readMessage, withMessages } from '../model/message.ts';
import type { SourceName } from '../model/provider.ts';
import { computeSha256 } from '../text/hash.ts';
import { parseJson } from '../text/json.ts';
import { MAX_TEXT_BYTES, MEGABYTE, readBytes, UnreadableFile } from '../text/read.ts';
import { CAPTURE_DIRECTORIES, getCaptureDirectory, MANIFEST_FILE, readManifest } from './manifest.ts';
import { RUN_MESSAGES } from './messages.ts';
import { createPageUpgrade } from './migration.ts';
import { readPages } from './page-file.ts';
import { resolveRunPath } from './path-containment.ts';

const MAX_CAPTURE_BYTES = 2000 * MEGABYTE;

/** A run's captures, checked against their hashes. It is the parser's only source of live data. */
export interface CaptureSet {
  /** The run directory. */
  run: string;
  /** Oldest first, by the time that they describe. */
  getSources(provider?: SourceName): Source[];

  /** A capture whose file is absent, unreadable or fails its hash is returned as `failed`, reason `damaged`, with no pages. */
  getCaptures(source: Source): Capture[];
  /** The pages as the files hold them. `readPages` also applies the migration. */
  readStoredPages(capture: Capture): Iterable<Json>;
  readPages(capture: Capture): Iterable<Json>;
  readItems(capture: Capture): Iterable<{ item: Json; evidence: Evidence }>;
  /** The fields that a source retained for a call id or shape, or null when it has no record of that name. */
  getRetainedFields(source: Source, name: string): string[] | null;
  /** `live-capture/manifest.json` when it describes the output of a vendor's CLI, whose files lie beside it. */
  vendorManifest: JsonObject | null;
  /** Manifests that could not be read at all, relative to the run. */
  unreadable: string[];
  diagnostics: Diagnostic[];
}

export function openCaptures(run: string): CaptureSet {
  const manifests: Manifest[] = [];
  const diagnostics: Diagnostic[] = [];
  const unreadable: string[] = [];
  let vendorManifest: JsonObject | null = null;

  for (const directory of CAPTURE_DIRECTORIES) {
    try {
      const stored = readManifest(run, directory);
      if (stored.form === 'ours') manifests.push(stored.manifest);
      if (stored.form === 'vendor_cli' && directory === 'live-capture') vendorManifest = stored.content;
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      const file = `${directory}/${MANIFEST_FILE}`;
      unreadable.push(file);
      diagnostics.push(createWarning(RUN_MESSAGES.manifestUnreadable(error), { file, line: error.line }));
    }
  }

  function verifyCapture(capture: Capture): Capture {
    const integrityError = findCaptureIntegrityError(run, capture);
    if (!integrityError) return capture;
    const file = getCaptureEvidence(capture)?.file ?? '';
    diagnostics.push(
      createWarning(RUN_MESSAGES.captureUnreadable(integrityError), { file, line: integrityError.line }),
    );

    return {
      ...capture,
      status: 'failed',
      reason: 'damaged',
      ...withMessages({
        note: RUN_MESSAGES.fileDamaged({ file, problem: integrityError.problem }),
        advice: RUN_MESSAGES.repeatCapture(capture),
      }),
      file: null,
      pages: 0,
      items: 0,
    };
  }

  const sources = manifests
    .flatMap((manifest) => manifest.sources)
    .sort((a, b) => Date.parse(a.captured_at) - Date.parse(b.captured_at));
  const bySource = Map.groupBy(
    manifests.flatMap((manifest) => manifest.captures.map(verifyCapture)),
    (capture) => capture.source,
  );
  const upgradePage = createPageUpgrade(sources);
  function* readUpgradedPages(capture: Capture): Generator<Json> {
    for (const page of readCapturePages(run, capture)) yield upgradePage(capture, page);
  }
  const retainedFields: Manifest['kept_fields'] = Object.assign(
    {},
    ...manifests.map((manifest) => manifest.kept_fields),
  );

  return {
    run,
    getSources: (provider) => sources.filter((source) => provider === undefined || source.provider === provider),

    getCaptures: (source) => bySource.get(source.id) ?? [],
    readStoredPages: (capture) => readCapturePages(run, capture),
    readPages: readUpgradedPages,
    readItems: (capture) => iterateCaptureItems(capture, readUpgradedPages(capture)),
    getRetainedFields: (source, name) => retainedFields[source.id]?.[name] ?? null,
    vendorManifest,
    unreadable,
    diagnostics,
  };
}

/** The evidence that points at a capture's entire file. */
export function getCaptureEvidence({ provider, file }: Capture): Evidence | null {
  return file === null ? null : { file: `${getCaptureDirectory(provider)}/${file}`, position: '' };
}

/** The gap that a capture leaves, or null when it is complete or not applicable. */
export function getCaptureGap(capture: Capture, kind: string | null = capture.covers.kinds[0] ?? null): Gap | null {
  if (capture.status === 'ok' || capture.reason === 'not_applicable') return null;
  const reason = capture.reason ?? 'cut_short';
  return {
    provider: capture.provider,
    scope: capture.covers.scope === WILDCARD ? null : capture.covers.scope,
    kind,
    reason,
    ...withMessages({
      detail: RUN_MESSAGES.callFailed({ call: capture.call, cause: getCaptureNote(capture) }),
      advice:
        capture.advice === undefined
          ? RUN_MESSAGES.resumeCapture(capture)
          : readMessage({ ...capture, advice: capture.advice }, 'advice'),
    }),
    closable: reason !== 'not_asked',
  };
}

/** Why a call did not succeed: its note, or else its reason. */
export function getCaptureNote({ note, reason = 'cut_short', messages }: Capture): MessageText {
  return note === null ? RUN_MESSAGES.reason({ reason }) : readMessage({ note, messages }, 'note');
}

/** Why a capture's file cannot be trusted, or null. */
export function findCaptureIntegrityError(run: string, capture: Capture): UnreadableFile | null {
  if (capture.file === null) {
    return capture.status === 'ok' ? new UnreadableFile(capture.call, 'is recorded without a file') : null;
  }
  try {
    const content = readCapture(run, capture);
    if (computeSha256(content) === capture.sha256) return null;
    if (content.length <= MAX_TEXT_BYTES) parseJson(content.toString(), capture.file);
    return new UnreadableFile(capture.file, 'does not match its hash in the manifest');
  } catch (error) {
    if (error instanceof UnreadableFile) return error;
    throw error;
  }
}

export function* readCapturePages(run: string, capture: Capture): Generator<Json> {
  if (capture.file === null) return;
  const content = readCapture(run, capture);
  // A file that was reformatted and rehashed is still an array of pages.
  const onePerLine = /^\[\n[[{]/.test(content.toString('utf8', 0, 3));
  yield* onePerLine ? readPages(content, capture.file) : [parseJson(content.toString(), capture.file)].flat();
}

function* iterateCaptureItems(capture: Capture, pages: Iterable<Json>): Generator<{ item: Json; evidence: Evidence }> {
  const file = getCaptureEvidence(capture)?.file ?? '';
  let index = 0;
  for (const page of pages) {
    for (const { item, pointer } of getPageItems(page, capture.items_path) ?? []) {
      yield { item, evidence: { file, position: `/${index}${pointer}` } };
    }
    index += 1;
  }
}

function readCapture(run: string, { provider, file }: Capture): Buffer {
  return readBytes(resolveRunPath(run, getCaptureDirectory(provider), file ?? ''), MAX_CAPTURE_BYTES);
}

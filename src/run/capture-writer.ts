import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { DAY_MS } from '../model/clock.ts';
import type { Json } from '../model/json.ts';
import type { Capture, Manifest, Source } from '../model/manifest.ts';
import type { SourceName } from '../model/provider.ts';
import { computeSha256 } from '../text/hash.ts';
import {
  appendToJournal,
  commitSource,
  type JournalLine,
  readProviderManifest,
  startJournal,
} from './capture-journal.ts';
import { findCaptureIntegrityError, readCapturePages } from './captures.ts';
import { runWrite } from './files.ts';
import { getCaptureDirectory, getCaptureFilePrefix, type SourceRecord } from './manifest.ts';
import { PageFile } from './page-file.ts';
import { hasData } from './replacement.ts';

export type NewSource = Omit<Source, 'id' | 'status'>;

/** What is known of a call before it is made. */
export type CaptureStart = Pick<Capture, 'key' | 'call' | 'topic' | 'request' | 'covers' | 'items_path'>;

/** How a call ended, or the status to record if the process is killed now. */
export type CaptureOutcome = Pick<Capture, 'status'> &
  Partial<Pick<Capture, 'http_status' | 'reason' | 'note' | 'advice' | 'messages' | 'next_page' | 'covers'>>;

export interface OpenCapture {
  /** Stores a page that has been projected to the listed fields. */
  addPage(page: Json, items: number, outcome: CaptureOutcome): Capture;
  end(outcome: CaptureOutcome): Capture;
}

/**
 * Stores one source's captures. From `begin` on, each page is journalled on arrival; without it, a source counts
 * only once it is finished. The caller holds the run's lock.
 */
export class CaptureWriter {
  private readonly captures = new Map<string, Capture>();
  private readonly retainedFields: Record<string, string[]> = {};
  private readonly previous: Manifest | null;
  private source: Source;
  private isJournalStarted = false;
  private readonly run: string;
  private readonly now: () => Date;

  constructor(run: string, source: NewSource, now: () => Date) {
    this.run = run;
    this.now = now;
    this.previous = readProviderManifest(run, source.provider);
    this.source = {
      id: getNextSourceId(this.previous, source.provider),
      status: 'interrupted',
      contents: {},
      ...source,
    };
    startJournal(run, source.provider, []);
  }

  updateSource(
    changes: Partial<Pick<Source, 'account' | 'scope' | 'method' | 'details' | 'contents' | 'captured_at'>>,
  ): void {
    this.source = { ...this.source, ...changes, details: { ...this.source.details, ...changes.details } };
    this.writeJournalLine({ source: this.source });
  }

  /**
   * Starts the journal. First it takes over the provider's last source, if that is under a day old, has the same
   * account, scope, endpoint and allowlist, and either was interrupted or `resume` is true. Returns that source.
   */
  begin(resume: boolean | undefined): Source | null {
    const lastSource = this.previous?.sources.findLast(({ provider }) => provider === this.source.provider);
    const shouldResume =
      lastSource !== undefined &&
      (resume ?? lastSource.status === 'interrupted') &&
      this.now().getTime() - Date.parse(lastSource.captured_at) <= DAY_MS &&
      getSourceIdentity(lastSource) === getSourceIdentity(this.source);
    if (shouldResume) this.resumeSource(lastSource);
    const captures = [...this.captures.values()].map((capture) => ({ capture }));
    startJournal(this.run, this.source.provider, [
      { source: this.source, kept_fields: this.retainedFields },
      ...captures,
    ]);
    this.isJournalStarted = true;
    return shouldResume ? lastSource : null;
  }

  private resumeSource({ id, captured_at, details }: Source): void {
    this.source = { ...this.source, id, captured_at, details: { ...details, ...this.source.details } };
    for (const capture of this.captures.values()) {
      const { file: previousFile } = capture;
      const file = previousFile && this.getFileName(capture);
      if (previousFile && file)
        runWrite(this.getFilePath(file), () => renameSync(this.getFilePath(previousFile), this.getFilePath(file)));
      this.captures.set(capture.key, { ...capture, source: id, file });
    }
    this.recordRetainedFields(this.previous?.kept_fields[id] ?? {});
    for (const capture of this.previous?.captures ?? []) {
      if (capture.source === id && !this.captures.has(capture.key)) this.captures.set(capture.key, capture);
    }
  }

  /** An earlier capture of this source that is intact, with its pages. */
  findPreviousCapture(key: string): { capture: Capture; pages: () => Iterable<Json> } | null {
    const capture = this.captures.get(key);
    if (!capture || findCaptureIntegrityError(this.run, capture)) return null;
    return { capture, pages: () => readCapturePages(this.run, capture) };
  }

  /** Records the retained fields, by call id or shape. */
  recordRetainedFields(fields: Record<string, string[]>): void {
    const addedFields = Object.entries(fields).filter(([name]) => !Object.hasOwn(this.retainedFields, name));
    if (addedFields.length === 0) return;
    Object.assign(this.retainedFields, Object.fromEntries(addedFields));
    this.writeJournalLine({ kept_fields: Object.fromEntries(addedFields) });
  }

  /** Starts a capture, or appends after the pages of `previousCapture`. */
  open(start: CaptureStart, previousCapture?: Capture): OpenCapture {
    const { provider, id } = this.source;
    const name = previousCapture?.file ?? this.getFileName(start);
    const path = this.getFilePath(name);
    const file = previousCapture ? PageFile.reopen(path) : new PageFile(path);
    if (previousCapture) this.recordCapture(previousCapture, file.bytes);
    let pages = previousCapture?.pages ?? 0;
    let items = previousCapture?.items ?? 0;

    const endCapture = (outcome: CaptureOutcome): Capture => {
      const stored = pages > 0 ? { file: name, sha256: file.sha256 } : { file: null, sha256: null };
      const capture = { ...start, source: id, provider, http_status: null, note: null, ...outcome, ...stored };
      return this.recordCapture({ ...capture, captured_at: this.now().toISOString(), pages, items }, file.bytes);
    };
    const addPage: OpenCapture['addPage'] = (page, count, outcome) => {
      file.append(page);
      pages += 1;
      items += count;
      return endCapture(outcome);
    };
    return { addPage, end: endCapture };
  }

  /** Writes the manifest. */
  finish(interrupted: boolean): SourceRecord {
    const captures = [...this.captures.values()];
    const isComplete = captures.every(({ status }) => status === 'ok' || status === 'skipped');
    const status = interrupted ? 'interrupted' : isComplete ? 'complete' : 'partial';
    const record = {
      source: { ...this.source, status },
      captures,
      retainedFields: this.retainedFields,
    } satisfies SourceRecord;
    commitSource(this.run, record);
    return record;
  }

  private recordCapture(capture: Capture, bytes?: number): Capture {
    this.captures.set(capture.key, capture);
    this.writeJournalLine({ capture, bytes });
    return capture;
  }

  private writeJournalLine(line: JournalLine): void {
    if (this.isJournalStarted) appendToJournal(this.run, this.source.provider, line);
  }

  /** A name is made of the allowlist's id and a hash, and never of a provider's text. */
  private getFileName({ call, key }: Pick<Capture, 'call' | 'key'>): string {
    return `${getCaptureFilePrefix(this.source.provider)}${call}-${computeSha256(`${this.source.id} ${key}`).slice(0, 12)}.json`;
  }

  private getFilePath(file: string): string {
    return join(this.run, getCaptureDirectory(this.source.provider), file);
  }
}

/** A source that was interrupted before it stored a page releases its id, and the next source replaces it. */
function getNextSourceId(manifest: Manifest | null, provider: SourceName): string {
  const sourceIdsWithData = new Set(manifest?.captures.filter(hasData).map(({ source }) => source));
  const retainedSources = manifest?.sources.filter(
    (source) => source.provider === provider && (source.status !== 'interrupted' || sourceIdsWithData.has(source.id)),
  );
  return `${provider}-${Math.max(0, ...(retainedSources ?? []).map(({ id }) => Number(id.split('-').at(-1)) || 0)) + 1}`;
}

function getSourceIdentity({ account, asked: requestedScope, topics, endpoint, consent }: Source): string {
  return JSON.stringify([account, requestedScope, topics, endpoint, consent?.allowlist_sha256]);
}

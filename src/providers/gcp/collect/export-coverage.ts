import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Json, JsonObject } from '../../../model/json.ts';
import { asArray, asObject, asText } from '../../../model/values.ts';

export type ContentType = 'resource' | 'iam-policy';

/** Collects what the files of an export say about themselves: when they were read, and whether pages are lacking. */
export class ExportCoverage {
  /** One entry for each file, content type and asset type. */
  readonly contents: Record<string, number> = {};
  private readTime = Number.POSITIVE_INFINITY;
  private lastUpdate = Number.NEGATIVE_INFINITY;
  private readonly typesWithNextPage = new Set<ContentType>();
  private readonly typesWithLastPage = new Set<ContentType>();

  /** Notes a saved response of the API. Only the last page of a listing has no `nextPageToken`. */
  addPage(page: JsonObject, assets: Json[]): void {
    const readTime = parseTime(page.readTime ?? page.read_time);
    if (readTime !== null) this.readTime = Math.min(this.readTime, readTime);
    const { iamPolicy, iam_policy: policy } = asObject(asArray(assets)[0]);
    const contentType = (iamPolicy ?? policy) ? 'iam-policy' : 'resource';
    (asText(page.nextPageToken ?? page.next_page_token) ? this.typesWithNextPage : this.typesWithLastPage).add(
      contentType,
    );
  }

  addAsset(file: string, contentType: ContentType, { assetType, updateTime }: JsonObject): void {
    this.contents[`${basename(file)} ${contentType} ${assetType}`] = 0;
    this.lastUpdate = Math.max(this.lastUpdate, parseTime(updateTime) ?? this.lastUpdate);
  }

  lacksPages(contentType: ContentType): boolean {
    return this.typesWithNextPage.has(contentType) && !this.typesWithLastPage.has(contentType);
  }

  /** `capturedAt` is the `readTime`, or else the latest that it can have been. `lastUpdateTime` is then the earliest. */
  getTimes(files: string[], now: Date): { capturedAt: string; lastUpdateTime: string | null } {
    const hasReadTime = Number.isFinite(this.readTime);
    const modificationTimes = files
      .map((file) => statSync(file))
      .filter((stats) => stats.isFile())
      .map(({ mtimeMs }) => mtimeMs);
    // A file's time is only a hint: one from before its own content was set by an archiver.
    const captureTime = hasReadTime ? this.readTime : Math.max(Math.min(...modificationTimes), this.lastUpdate);
    return {
      capturedAt: new Date(Math.min(captureTime, now.getTime())).toISOString(),
      lastUpdateTime: hasReadTime || !Number.isFinite(this.lastUpdate) ? null : new Date(this.lastUpdate).toISOString(),
    };
  }
}

function parseTime(value: Json | undefined): number | null {
  return Date.parse(asText(value) ?? '') || null;
}

import { type DateWindow, formatUtcDay, isDay, listWindowDays } from '../../../model/calendar.ts';
import type { JsonObject } from '../../../model/json.ts';
import { type Capture, type Source, WILDCARD } from '../../../model/manifest.ts';
import { asArray, asObject, asText } from '../../../model/values.ts';
import type { CaptureSet } from '../../../run/captures.ts';

/** One capture of OpenAI: a window, and some projects or all. */
export interface OpenaiCapture {
  source: Source;
  window: DateWindow;
  /** By call id. */
  calls: Map<string, Capture>;
  /** Project names by id, where the key could list them. */
  names: Map<string, string>;
  /** The days of the window that a call has answered for. */
  listDays(call: string): string[];
  /** A call's results, less those that a newer capture has too. */
  listResults(call: string): { day: string; result: JsonObject }[];
}

/** Newest first. */
export function listOpenaiCaptures(captures: CaptureSet): OpenaiCapture[] {
  const loadedCaptures: OpenaiCapture[] = [];
  for (const source of captures.getSources('openai').toReversed()) {
    const [since, until] = [String(source.asked.since), String(source.asked.until)];
    if (isDay(since) && isDay(until) && since < until)
      loadedCaptures.push(loadCapture(captures, source, { since, until }, [...loadedCaptures]));
  }
  return loadedCaptures;
}

function loadCapture(captures: CaptureSet, source: Source, window: DateWindow, newer: OpenaiCapture[]): OpenaiCapture {
  const calls = new Map(captures.getCaptures(source).map((capture) => [capture.call, capture]));
  const listItems = (call: string): JsonObject[] => {
    const capture = calls.get(call);
    return capture ? [...captures.readItems(capture)].map(({ item }) => asObject(item)) : [];
  };
  const listBuckets = (call: string): { day: string; results: JsonObject[] }[] =>
    listItems(call)
      .map((bucket) => ({ day: getBucketDay(bucket.start_time), results: asArray(bucket.results).map(asObject) }))
      .filter(({ day }) => day >= window.since && day < window.until);

  return {
    source,
    window,
    calls,
    names: new Map(listItems('projects.list').map(({ id, name }) => [String(id), asText(name) ?? String(id)])),
    listDays: (call) =>
      calls.get(call)?.status === 'ok' ? listWindowDays(window) : listBuckets(call).map(({ day }) => day),
    listResults(call) {
      const newerCoverage = newer
        .filter((other) => other.source.account === source.account)
        .map((other) => ({ days: new Set(other.listDays(call)), scope: new Set(other.source.scope) }));
      const isSuperseded = (day: string, { project_id: project }: JsonObject): boolean =>
        newerCoverage.some(({ days, scope }) => days.has(day) && (scope.has(WILDCARD) || scope.has(String(project))));
      return listBuckets(call).flatMap(({ day, results }) =>
        results.filter((result) => !isSuperseded(day, result)).map((result) => ({ day, result })),
      );
    },
  };
}

function getBucketDay(seconds: unknown): string {
  const time = new Date(Number(seconds) * 1000);
  return Number.isNaN(time.getTime()) ? '' : formatUtcDay(time);
}

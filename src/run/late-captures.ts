import type { Artifacts } from '../model/artifacts.ts';
import type { Message } from '../model/message.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import type { CaptureSet } from './captures.ts';
import { RUN_MESSAGES } from './messages.ts';

/** A warning for each source that is newer than the artifacts. Calls count too: a resumed source keeps its first time. */
export function getLateCaptureWarnings({ drift, spendProfile }: Artifacts, captures: CaptureSet): Message[] {
  const parseTimes = { inventory: drift?.generated_at, spend: spendProfile?.generated_at };
  const lateSources = captures
    .getSources()
    .filter((source) =>
      [
        ...source.topics.map((topic) => ({ topic, captured_at: source.captured_at })),
        ...captures.getCaptures(source),
      ].some(({ topic, captured_at }) => Date.parse(captured_at) > Date.parse(parseTimes[topic] ?? '')),
    );
  return [...new Set(lateSources.map(({ provider }) => SOURCE_TITLES[provider]))].map((title) =>
    RUN_MESSAGES.capturedAfterParse({ title }),
  );
}

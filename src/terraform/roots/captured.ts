import type { Capture } from '../../model/manifest.ts';
import { readMessage } from '../../model/message.ts';
import { asObject } from '../../model/values.ts';
import { type CaptureSet, getCaptureEvidence, getCaptureNote } from '../../run/captures.ts';
import { TERRAFORM_MESSAGES } from '../messages.ts';
import { toStateSnapshot, UnusableStateError } from '../state/index.ts';
import { catchUnreadable, type StateSource } from './root.ts';

export interface CapturedState {
  /** The root or stack that it was captured for. */
  name: string;
  source: StateSource;
  succeeded: boolean;
}

/**
 * The states that `capture state` stored, newest first: for each root and lineage, the one with the highest serial.
 * A failed attempt is returned only for a root that has no state at all.
 */
export function listCapturedStates(captures: CaptureSet | null): CapturedState[] {
  if (!captures) return [];
  const stateCaptures = captures.getSources('state').flatMap(captures.getCaptures).toReversed();
  return [...Map.groupBy(stateCaptures, ({ covers }) => covers.scope)].flatMap(([name, attempts]) => {
    const stored = attempts.filter(({ status }) => status === 'ok');
    const current = stored.length > 1 ? selectLatestPerLineage(captures, stored) : stored;
    return (current.length > 0 ? current : attempts.slice(0, 1)).map((capture) => ({
      name,
      succeeded: capture.status === 'ok',
      source: createCapturedStateSource(captures, capture),
    }));
  });
}

function selectLatestPerLineage(captures: CaptureSet, newestFirst: Capture[]): Capture[] {
  const states = newestFirst.map((capture) => {
    const { lineage, serial } = asObject([...captures.readPages(capture)][0]);
    return { capture, lineage, serial: Number(serial) || 0 };
  });
  return [...Map.groupBy(states, ({ lineage }) => lineage).values()].map(
    (versions) => versions.reduce((latest, state) => (state.serial > latest.serial ? state : latest)).capture,
  );
}

function createCapturedStateSource(captures: CaptureSet, capture: Capture): StateSource {
  const file = getCaptureEvidence(capture)?.file ?? 'live-capture/manifest.json';
  const loadSnapshot: StateSource['load'] = () => {
    if (capture.status === 'ok')
      return catchUnreadable(() => toStateSnapshot([...captures.readPages(capture)][0] ?? null, file));
    const { covers, advice, messages } = capture;
    const problem = TERRAFORM_MESSAGES.stateCaptureFailed({ root: covers.scope, cause: getCaptureNote(capture) });
    const getAdvice = advice === undefined ? undefined : () => readMessage({ advice, messages }, 'advice');
    return new UnusableStateError(file, problem, getAdvice);
  };
  return { file, path: null, load: loadSnapshot };
}

import { type Message, withMessages } from '../../../../model/message.ts';
import { sortUniqueStrings } from '../../../../model/values.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import type { GcloudOutput } from './cli-files.ts';
import type { CoverageGap } from './parsed-source.ts';

/** What a file of a capture made with gcloud is known to leave out. `kind` is null for the search. */
export function listCliCoverageGaps(output: GcloudOutput, project: string, kind: string | null): CoverageGap[] {
  const { name, region, failure, unreachable } = output;
  const unreachableLocations = sortUniqueStrings(unreachable).map((locationName) => ({
    location: /^[a-z][a-z0-9-]{0,40}$/.test(locationName) ? locationName : null,
    reason: 'unavailable',
  }));
  const problems = [
    ...(failure ? [{ location: region, ...failure }] : []),
    ...unreachableLocations.map((each) => ({
      ...each,
      note:
        each.location === null
          ? GCP_DRIFT_MESSAGES.cliUnknownLocationUnreachable()
          : GCP_DRIFT_MESSAGES.cliLocationUnreachable({ location: each.location }),
    })),
  ];
  return problems.map((problem) => createCliCoverageGap(name, project, kind, problem));
}

export function createCliCoverageGap(
  name: string,
  project: string,
  kind: string | null,
  { location, reason, note }: { location: string | null; reason: string; note: Message },
): CoverageGap {
  const file = `${name}.json`;
  const detail = GCP_DRIFT_MESSAGES.filesFailed({ files: [file], cause: note });
  const isExpectedFailure = reason === 'disabled' || reason === 'not_asked' || kind === null;
  return {
    location,
    gap: {
      provider: 'gcp',
      scope: project,
      kind,
      reason,
      ...withMessages({ detail, advice: GCP_DRIFT_MESSAGES.cliAdvice() }),
      closable: true,
      failure: { type: 'file', name: file, cause: note },
    },
    ifDeclared: isExpectedFailure ? 'closable' : undefined,
  };
}

import type { Gap } from '../model/drift-report.ts';
import { CLOUDS } from '../model/provider.ts';
import type { SpendProfile } from '../model/spend-profile.ts';
import { createRunCoverage, type RunCaptureContext } from './diff-coverage.ts';
import { diffFindings, type FindingChanges } from './diff-findings.ts';
import { diffResources, type ResourceChanges, type SnapshotResource } from './diff-resources.ts';
import { diffSpend, type SpendChanges } from './diff-spend.ts';

export interface RunSnapshot extends RunCaptureContext {
  resources: SnapshotResource[];
  spend: SpendProfile | undefined;
}

/** What changed from one run to another. Nothing that stayed the same is listed. */
export interface RunChanges {
  findings: FindingChanges;
  resources: ResourceChanges;
  spend: SpendChanges;
  gaps: { opened: Gap[]; closed: Gap[] };
}

export function diffSnapshots(previous: RunSnapshot, current: RunSnapshot): RunChanges {
  const coverages = { old: createRunCoverage(previous, current), new: createRunCoverage(current, previous) };
  const [oldGaps = [], newGaps = []] = [previous.drift?.gaps, current.drift?.gaps];
  // A gap in a project that is no longer captured has not been closed.
  const isStillCaptured = ({ provider, scope }: Gap): boolean => {
    const cloud = CLOUDS.find((candidate) => candidate === provider);
    return cloud === undefined || coverages.new.covers({ provider: cloud, scope });
  };
  return {
    findings: diffFindings(previous.drift?.resources ?? [], current.drift?.resources ?? [], coverages),
    resources: diffResources(previous.resources, current.resources, coverages),
    spend: diffSpend(previous.spend, current.spend),
    gaps: {
      opened: subtractGaps(newGaps, oldGaps),
      closed: current.drift ? subtractGaps(oldGaps, newGaps).filter(isStillCaptured) : [],
    },
  };
}

/** The reason is left out, since a call that fails in a new way is the same gap. */
function subtractGaps(gaps: Gap[], excludedGaps: Gap[]): Gap[] {
  const getGapKey = ({ provider, scope, kind, reason }: Gap): string => [provider, scope, kind ?? reason].join('\n');
  const excludedKeys = new Set(excludedGaps.map(getGapKey));
  return gaps.filter((gap) => !excludedKeys.has(getGapKey(gap)));
}

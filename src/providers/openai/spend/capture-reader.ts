import type { CaptureSet } from '../../../run/captures.ts';
import { getCaptureGap } from '../../../run/captures.ts';
import type { CapturedSpend } from '../../../spend/captured.ts';
import type { CostCenters } from '../../../spend/cost-centers.ts';
import { toUnknownSpend } from '../../../spend/unknown-spend.ts';
import { listOpenaiCaptures } from './captures.ts';
import { buildCostsStatement, COSTS_CALL } from './costs.ts';
import { buildOpenaiUsageProfile } from './usage-profile.ts';

/** The costs of every OpenAI capture, and the usage profile of the newest. */
export function readOpenaiSpend(captureSet: CaptureSet, _centers: CostCenters, now: Date): CapturedSpend {
  const captures = listOpenaiCaptures(captureSet);
  const gaps = [...(captures[0]?.calls.values() ?? [])].flatMap((capture) =>
    capture.covers.kinds.length > 0 ? (getCaptureGap(capture) ?? []) : [],
  );
  const openaiUsage = buildOpenaiUsageProfile(captures, now);
  return {
    statements: captures.flatMap((capture) => buildCostsStatement(capture) ?? []),
    gaps,
    unknown: gaps.filter(({ kind }) => kind === COSTS_CALL).map((gap) => toUnknownSpend(gap, 'openai')),
    artifacts: openaiUsage && { openaiUsage },
  };
}

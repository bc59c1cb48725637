import type { Artifacts } from './artifacts.ts';
import type { SourceSummary } from './capture-summary.ts';
import type { Diagnostic } from './diagnostic.ts';
import type { Gap } from './drift-report.ts';
import type { InputFile } from './run-inputs.ts';

/** What the summary of `discover` and `parse` is made from. */
export interface RunOverview {
  /** The run directory. */
  run: string;
  artifacts: Artifacts;
  sources: SourceSummary[];
  gaps: Gap[];
  terraform: { roots: string[]; resources: number };
  /** Every input that was read. */
  files: InputFile[];
  diagnostics: Diagnostic[];
}

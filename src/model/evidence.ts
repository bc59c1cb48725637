/** A relevant input that could not be read. It never quotes the file. */
export interface EvidenceGap {
  file: string;
  line: number | null;
  reason: string;
}

export const BUCKETS = ['verified', 'assumed', 'gaps'] as const;
export type Bucket = (typeof BUCKETS)[number];

/** One bullet of the evidence report. */
export interface EvidenceItem {
  bucket: Bucket;
  claim: string;
  observed_at?: string;
  /** `file:line`, a URL, or any other description. */
  source?: string;
  version?: string;
  origin?: 'local' | 'global';
  trust?: 'low';
  searched?: string;
  not_searched?: string;
}

export interface GitState {
  /** The short SHA, or `unknown` outside git and before the first commit. */
  head: string;
  /** The markers of a merge, rebase or cherry-pick in progress. */
  in_progress: string[];
}

/** Runs git in `directory`. Null when git is absent or fails. */
export type GitRunner = (directory: string, args: string[]) => string | null;

import { join, posix } from 'node:path';
import { sortUniqueStrings } from '../../model/values.ts';
import type { WorkspaceTree } from '../../model/workspace.ts';

const EXTENSION = /\.(?:(?:csv|tsv|json|jsonl|ndjson)(?:\.gz)?|xlsx)$/i;
const TABLE = /\.(?:[ct]sv(?:\.gz)?|xlsx)$/i;

/** The usual words, and the names that the billing console and BigQuery give to downloads. */
const NAME = /billing|cost|usage|invoice|_reports[,_ ]+\d{4}-|^bquxjob_|^bq-results-/i;

/** `{account}_{page}, {first day} — {last day}`, with the page's name in the console's language. */
export const CONSOLE_DOWNLOAD = /^(.+)_\p{L}[\p{L}\p{M}' ]*, \d{4}-\d\d-\d\d\D{1,5}\d{4}-\d\d-\d\d/u;
/** Test data and documentation are synthetic, and must not be added to the real bill. */
const SAMPLE_PATH =
  /(?:^|\/)(?:tests?|specs?|__\w+__|fixtures?|testdata|test[-_]data|examples?|samples?|mocks?)\/|(?:^|[/_. -])(?:sample|example|mock|fake|dummy|fixture|template)[_. -][^/]*$/i;
/** Excel's lock files and macOS's resource forks take the name of the file beside them. */
const SIDECAR_FILE_PATTERN = /^(?:~\$|\._|\.~lock)/;

export interface BillingInput {
  workspace: string;
  paths: string[];
  /** The user gave them, so each must be billing data. Otherwise their content decides whether they are. */
  isExplicit: boolean;
  /** The files that the search passed over as samples. */
  samples: string[];
}

/** `explicitPaths`, or else the workspace's files that are named like billing data. */
export function resolveBillingInput(tree: WorkspaceTree, explicitPaths: readonly string[]): BillingInput {
  const workspace = tree.root;
  if (explicitPaths.length > 0)
    return { workspace, paths: sortUniqueStrings(explicitPaths), isExplicit: true, samples: [] };
  const candidatePaths = listDataFiles(tree).filter(isNamedLikeBilling);
  const isSample = (path: string): boolean =>
    SAMPLE_PATH.test(path.replace(/[^/]+$/, (name) => (CONSOLE_DOWNLOAD.test(name) ? '' : name)));
  const paths = candidatePaths.filter((path) => !isSample(path)).map((path) => join(workspace, path));
  return { workspace, paths, isExplicit: false, samples: candidatePaths.filter(isSample) };
}

/** The workspace's tables that the search passes over for their names. JSON is far more often something else. */
export function listUnsearchedTables(tree: WorkspaceTree): string[] {
  return listDataFiles(tree).filter((path) => TABLE.test(path) && !isNamedLikeBilling(path));
}

/** The files that the providers can read, as `a, b, or c`. */
export function describeBillingFiles(sources: readonly { fileDescription: string }[]): string {
  const descriptions = sources.map(({ fileDescription }) => fileDescription);
  const last = descriptions.pop() ?? '';
  return descriptions.length === 0 ? last : `${descriptions.join(', ')}, or ${last}`;
}

function isNamedLikeBilling(path: string): boolean {
  return NAME.test(posix.basename(path)) || CONSOLE_DOWNLOAD.test(posix.basename(path));
}

function listDataFiles({ files }: WorkspaceTree): string[] {
  return files
    .map(({ path }) => path)
    .filter((path) => EXTENSION.test(path) && !SIDECAR_FILE_PATTERN.test(posix.basename(path)));
}

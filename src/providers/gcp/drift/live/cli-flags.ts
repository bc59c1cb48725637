import type { Message } from '../../../../model/message.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';

/** The value of a flag in a recorded command, written `--flag=value` or `--flag value`, without its quotes. */
function getFlagValue(command: string, flag: string): string | null {
  const match = new RegExp(`(?:^|\\s)${flag}(?:=|\\s+)["']?([^\\s"']*)`).exec(command);
  return match?.[1] ?? null;
}

const FILTER_FLAGS = ['--filter', '--query', '--network'];
const LOCATION_FLAGS = ['--region', '--regions', '--zone', '--zones', '--location'];

/** `bq ls` silently truncates its output to this many items by default. */
const BQ_DEFAULT_LIMIT = 50;

/** Why a list that succeeded may still leave resources out, or null. A regional file is held to its region already. */
export function getIncompleteListReason(command: string, itemCount: number, isRegional: boolean): Message | null {
  const flag = [...FILTER_FLAGS, ...(isRegional ? [] : LOCATION_FLAGS)].find(
    (each) => (getFlagValue(command, each) ?? '-') !== '-',
  );
  if (flag) return GCP_DRIFT_MESSAGES.cliFiltered({ flag });
  const limit = /^bq\b/.test(command)
    ? (getFlagValue(command, '--max_results') ?? getFlagValue(command, '-n') ?? BQ_DEFAULT_LIMIT)
    : getFlagValue(command, '--limit');
  return limit !== null && itemCount === Number(limit) ? GCP_DRIFT_MESSAGES.cliLimited({ limit: itemCount }) : null;
}

/** Whether a command's `--format` names a field of the top level. */
export function isFieldInFormat(command: string, field: string): boolean {
  return new RegExp(`--format\\b.*[(,]\\s*${field}\\s*[,)]`).test(command);
}

/** Whether a search asked for a type. A pattern that is more than text with `.*` at its ends is taken not to match. */
export function isAssetTypeSearched(command: string, assetType: string): boolean {
  const patterns = getFlagValue(command, '--asset-types')?.split(',') ?? ['.*'];
  return patterns.some((pattern) => {
    const text = pattern.replace(/^\.\*|\.\*$/g, '').replaceAll('\\.', '.');
    const [hasLeadingWildcard, hasTrailingWildcard] = [pattern.startsWith('.*'), pattern.endsWith('.*')];
    if (hasLeadingWildcard) return hasTrailingWildcard ? assetType.includes(text) : assetType.endsWith(text);
    return hasTrailingWildcard ? assetType.startsWith(text) : assetType === text;
  });
}

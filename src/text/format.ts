/** `1234567.891` as `1,234,567.891`. Not `toLocaleString`, whose first call loads locale data and slows a short run. */
export function formatNumber(count: number | string): string {
  return String(count).replace(/^-?\d+/, (integerPart) => integerPart.replace(/\B(?=(\d{3})+$)/g, ','));
}

/** `1 app`, `2 apps`, `1,200 policies`. */
export function formatCount(count: number, singular: string, plural: string = `${singular}s`): string {
  return `${formatNumber(count)} ${count === 1 ? singular : plural}`;
}

/** `a, b, c and 4 more`. */
export function formatTruncatedList(items: readonly string[], maxCount: number = 3): string {
  const omittedCount = items.length - maxCount;
  return omittedCount > 0 ? `${items.slice(0, maxCount).join(', ')} and ${omittedCount} more` : items.join(', ');
}

/** Truncates text to `maxLength` code units with an ellipsis, without splitting a surrogate pair. */
export function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, Math.max(1, maxLength - 1)).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** `just now`, `5 minutes ago`, `3 days ago`. */
export function formatAge(timestamp: string, now: Date, { underOneMinute = 'just now', suffix = 'ago' } = {}): string {
  const minutes = Math.floor((now.getTime() - Date.parse(timestamp)) / 60_000);
  if (Number.isNaN(minutes)) return 'at an unknown time';
  if (minutes < 1) return minutes < -5 ? `on ${timestamp.slice(0, 10)}` : underOneMinute;
  if (minutes < 60) return `${formatCount(minutes, 'minute')} ${suffix}`;
  const hours = Math.floor(minutes / 60);
  return `${hours < 48 ? formatCount(hours, 'hour') : formatCount(Math.floor(hours / 24), 'day')} ${suffix}`;
}

/** Breaks text at spaces into lines of at most `width`, but for a word that is longer. */
export function wrapText(text: string, width: number, getLength = (part: string): number => part.length): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && getLength(last) + 1 + getLength(word) <= width)
      lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** What follows the last `separator` in a qualified name, or all of it. */
export function getLastComponent(name: string, separator: string): string {
  const separatorIndex = name.lastIndexOf(separator);
  return separatorIndex < 0 ? name : name.slice(separatorIndex + separator.length);
}

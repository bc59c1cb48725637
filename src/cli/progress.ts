import type { Progress } from '../collect/collector.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import { escapeControlCharacters } from '../report/terminal/style.ts';
import { formatCount, truncateText } from '../text/format.ts';

const ERASE_LINE = '\r\u001b[2K';
const REDRAW_INTERVAL_MS = 80;

export interface ProgressLine {
  show(progress: Exclude<Progress, { type: 'diagnostic' }>): void;
  /** Clears the progress line before other output. */
  clear(): void;
}

/** One line that is redrawn on a terminal. Waits get a line of their own anywhere, so that a log explains its pauses. */
export function createProgressLine(write: (text: string) => void, isTty: boolean, width: number): ProgressLine {
  let drawnAt: number | null = null;
  let waitingUntil = 0;

  function clearLine(): void {
    if (drawnAt !== null) write(ERASE_LINE);
    drawnAt = null;
  }

  function showProgress(progress: Exclude<Progress, { type: 'diagnostic' }>): void {
    const title = SOURCE_TITLES[progress.provider];
    const now = performance.now();
    if (progress.type === 'wait') {
      // Concurrent waits are reported once.
      if (now + progress.milliseconds < waitingUntil + 250) return;
      waitingUntil = now + progress.milliseconds;
      clearLine();
      write(
        `${title}: waiting ${Math.ceil(progress.milliseconds / 100) / 10} s (${escapeControlCharacters(progress.why)})\n`,
      );
    } else if (isTty && (drawnAt === null || now - drawnAt >= REDRAW_INTERVAL_MS || progress.done === progress.total)) {
      const text = `${title}: ${progress.done} of ${formatCount(progress.total, 'call')}, ${formatCount(progress.items, 'item')}`;
      write(ERASE_LINE + truncateText(text, width - 1));
      drawnAt = now;
    }
  }

  return { show: showProgress, clear: clearLine };
}

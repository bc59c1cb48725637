import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorCode } from '../model/diagnostic.ts';
import { isSecretFile } from '../secrets/files.ts';
import { decodeText } from '../text/decode.ts';
import { isInside, toPosix } from '../text/paths.ts';
import { MEGABYTE } from '../text/read.ts';

/** A larger source file is assumed to be generated. */
export const MAX_SOURCE_BYTES = MEGABYTE;

export type SkipReason = 'secret' | 'binary' | 'minified' | 'too_large' | 'unreadable';

export type SourceText = { text: string } | { skipped: SkipReason };

const MINIFIABLE = /\.([cm]?js|css)$/i;

/**
 * Reads a file of the workspace, with line ends normalized to `\n`, or returns the reason for skipping it. A symlink is
 * checked by its target, so it cannot expose a secret file.
 */
export function readWorkspaceSource(root: string, path: string, maxBytes: number = MAX_SOURCE_BYTES): SourceText {
  if (isSecretFile(path)) return { skipped: 'secret' };
  const absolutePath = join(root, path);
  let text: string;
  try {
    let stats = lstatSync(absolutePath);
    if (stats.isSymbolicLink()) {
      const target = realpathSync(absolutePath);
      if (isSecretFile(toPosix(target))) return { skipped: 'secret' };
      if (!isInside(root, target)) return { skipped: 'unreadable' };
      stats = lstatSync(target);
    }
    if (!stats.isFile()) return { skipped: 'unreadable' };
    if (stats.size > maxBytes) return { skipped: 'too_large' };
    text = decodeText(readFileSync(absolutePath));
  } catch (error) {
    if (getErrorCode(error) !== null) return { skipped: 'unreadable' };
    throw error;
  }
  if (text.includes('\0')) return { skipped: 'binary' };
  if (text.includes('\r')) text = text.replace(/\r\n?/g, '\n');
  return MINIFIABLE.test(path) && isMinified(path, text) ? { skipped: 'minified' } : { text };
}

function isMinified(path: string, text: string): boolean {
  if (/[.-]min\.\w+$/i.test(path)) return true;
  if (text.length < 2000) return false;
  const maxLineCount = text.length / 400;
  let lineCount = 0;
  for (let index = text.indexOf('\n'); index !== -1 && lineCount <= maxLineCount; index = text.indexOf('\n', index + 1))
    lineCount++;
  return lineCount <= maxLineCount;
}

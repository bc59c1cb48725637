import { readFileSync } from 'node:fs';
import { resolvePackagePath } from '../model/package.ts';

/** The text of `allowlists/<name>.json`. A manifest records its hash, so a reviewer can check it with `sha256sum`. */
export function readAllowlistText(name: string): string {
  return readFileSync(resolvePackagePath(`allowlists/${name}.json`), 'utf8');
}

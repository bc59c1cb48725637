import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The absolute path of a file that ships with the package, such as `allowlists/gcp.json`. */
export function resolvePackagePath(path: string): string {
  return fileURLToPath(new URL(path, import.meta.resolve('stocktake/package.json')));
}

const { name, version } = JSON.parse(readFileSync(resolvePackagePath('package.json'), 'utf8')) as Record<
  'name' | 'version',
  string
>;

export const TOOL = { name, version };

// Writes the retained fields in allowlists/ from the resource definitions, and prints each change.
// Calls, hosts, permissions and `every_type` are hand-written, and are left as they are.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { readAllowlistText } from '../src/allowlist/file.ts';
import { resolvePackagePath } from '../src/model/package.ts';
import { ALLOWLIST_GENERATORS, applyAllowlistEdits } from './allowlist-edits.ts';

const BIOME_PATH = fileURLToPath(import.meta.resolve('@biomejs/biome/bin/biome'));

for (const [name, listEdits] of Object.entries(ALLOWLIST_GENERATORS)) {
  const file = `allowlists/${name}.json`;
  const text = readAllowlistText(name);
  const edits = listEdits(text);
  if (edits.length === 0) {
    console.log(`${file} is current`);
    continue;
  }
  const formattedText = execFileSync(process.execPath, [BIOME_PATH, 'format', `--stdin-file-path=${file}`], {
    cwd: resolvePackagePath('.'),
    input: applyAllowlistEdits(text, edits),
  });
  writeFileSync(resolvePackagePath(file), formattedText);
  for (const { path, added, removed } of edits) {
    const changes = [...added.map((field) => `+${field}`), ...removed.map((field) => `-${field}`)];
    console.log(`${file} ${path.join(' > ')}: ${changes.join(' ')}`);
  }
}

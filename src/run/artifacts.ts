import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ARTIFACT_NAMES, ARTIFACTS, type ArtifactName, type Artifacts } from '../model/artifacts.ts';
import { writeJson } from './files.ts';
import { readValidatedJson } from './stored.ts';

/** Replaces the named artifacts, and removes those of them that no longer have a source. */
export function writeArtifacts(
  run: string,
  artifacts: Artifacts,
  names: readonly ArtifactName[] = ARTIFACT_NAMES,
): void {
  for (const name of names) {
    const path = join(run, ARTIFACTS[name].file);
    const content = artifacts[name];
    if (content) writeJson(path, content);
    else rmSync(path, { force: true });
  }
}

/** Reads whichever of the named artifacts a run has. One that fails its schema is an error. */
export function readArtifacts(run: string, names: readonly ArtifactName[] = ARTIFACT_NAMES): Artifacts {
  const presentNames = names.filter((name) => existsSync(join(run, ARTIFACTS[name].file)));
  return Object.fromEntries(
    presentNames.map((name) => [name, readValidatedJson(join(run, ARTIFACTS[name].file), ARTIFACTS[name].schema)]),
  );
}

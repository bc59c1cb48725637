import { basename } from 'node:path';
import { ARTIFACTS, type ArtifactName, type Artifacts } from '../model/artifacts.ts';
import { StocktakeError } from '../model/diagnostic.ts';
import { readArtifacts } from '../run/artifacts.ts';
import { UnreadableFile } from '../text/read.ts';

const SPEND_ARTIFACTS = [ARTIFACTS.spendProfile, ARTIFACTS.billingProfile, ARTIFACTS.openaiUsage];

/** As `readArtifacts`, for the commands that build on a parse: a damaged artifact's error says how to make it again. */
export function readParsedArtifacts(run: string, names: readonly ArtifactName[]): Artifacts {
  try {
    return readArtifacts(run, names);
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    const command = SPEND_ARTIFACTS.some(({ file }) => file === basename(error.file)) ? 'spend' : 'parse';
    throw new StocktakeError(
      `${error.message}\nTo write it again, run this in the workspace that it describes: stocktake ${command} --run ${run}`,
    );
  }
}

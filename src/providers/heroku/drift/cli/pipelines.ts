import { formatHerokuScope, getReferenceName } from '../../../../model/heroku-api.ts';
import type { JsonObject } from '../../../../model/json.ts';
import { WILDCARD } from '../../../../model/manifest.ts';
import { asObject, asText, isObject } from '../../../../model/values.ts';
import { UnreadableFile } from '../../../../text/read.ts';
import type { HerokuItem, HerokuItemList, HerokuUnverifiedReason } from '../account/snapshot.ts';
import { HEROKU_DRIFT_MESSAGES } from '../messages.ts';
import { addAppName, setEvidencePosition } from './apps.ts';
import { type HerokuCliFile, listFileSuffixes } from './files.ts';
import type { HerokuCliReader } from './reader.ts';

const PIPELINE_APPS_UNAVAILABLE_REASON: HerokuUnverifiedReason = {
  reason: 'not_captured',
  note: HEROKU_DRIFT_MESSAGES.pipelineAppsNotCaptured(),
  notAttempted: { advice: HEROKU_DRIFT_MESSAGES.addPipelineInfo() },
};

/** Reads the file of each pipeline, which is named for its id or for its name. */
export function readPipelines(
  reader: HerokuCliReader,
  files: Map<string, HerokuCliFile>,
  list: HerokuItemList | undefined,
): void {
  const couplings: HerokuItem[] = [];
  const describedPipelines: JsonObject[] = [];
  const unverifiedReasons: HerokuUnverifiedReason[] = list?.unverifiedReason ? [list.unverifiedReason] : [];

  for (const pipelineKey of listFileSuffixes(files, 'pipeline-')) {
    const file = files.get(`pipeline-${pipelineKey}`);
    if (!file) continue;
    const { items, unverifiedReason } = reader.readJsonListing(
      file,
      'pipeline',
      formatHerokuScope('pipeline', pipelineKey),
      (content) => {
        const { pipeline, apps } = asObject(content);
        if (!isObject(pipeline) || !Array.isArray(apps)) {
          throw new UnreadableFile(file.file, 'is not what `heroku pipelines:info --json` prints');
        }
        const rawCouplings = apps.filter(isObject).map((app) => buildCoupling(app, pipeline));
        for (const [index, item] of reader.projectItems(file, rawCouplings, 'coupling', '/apps').entries()) {
          couplings.push(addAppName(item, getReferenceName(rawCouplings[index]?.app)));
        }
        return setEvidencePosition(reader.projectItems(file, [pipeline], 'pipeline'), '/pipeline');
      },
    );
    describedPipelines.push(...items.map(({ data }) => data));
    if (unverifiedReason) unverifiedReasons.push(unverifiedReason);
  }
  const isComplete = list?.items.every(({ data }) => describedPipelines.some((each) => isSamePipeline(each, data)));
  reader.addListing('couplings', WILDCARD, {
    items: couplings,
    unverifiedReason: unverifiedReasons[0] ?? (isComplete ? null : PIPELINE_APPS_UNAVAILABLE_REASON),
    evidence: list?.evidence ?? null,
  });
}

/** Two pipelines can share a name, so it decides only where a trimmed file has no id. */
function isSamePipeline(a: JsonObject, b: JsonObject): boolean {
  return asText(a.id) && asText(b.id) ? a.id === b.id : a.name === b.name;
}

/** Older versions of the CLI print `coupling`, and newer ones `pipelineCoupling`. */
function buildCoupling(
  { id = null, name = null, coupling, pipelineCoupling }: JsonObject,
  pipeline: JsonObject,
): JsonObject {
  return { ...asObject(coupling ?? pipelineCoupling), app: { id, name }, pipeline };
}

import { getReferenceId, getReferenceName } from '../../../model/heroku-api.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { containsUnknown } from '../../../model/partial.ts';
import { asArray, asText, compareText } from '../../../model/values.ts';
import type { HerokuDriftInput } from '../drift/index.ts';
import { readHerokuDeclaredValue } from '../drift/parents.ts';
import { getParentLabel, type HerokuInventoryEntry } from './entries.ts';

const STAGE_ORDER = ['test', 'review', 'development', 'staging', 'production'];

type Stage = { stage: string; app: string };

/** What a pipeline's and a space's `config` says of the resources that belong to them. */
export interface HerokuGroupIndex {
  getPipelineConfig(entry: HerokuInventoryEntry): JsonObject;
  getSpaceConfig(entry: HerokuInventoryEntry): JsonObject;
  /** The name of a coupling's pipeline, which Terraform gives by id or by reference. */
  getPipelineName(coupling: HerokuInventoryEntry): string | null;
}

export function buildGroupIndex(
  { account, parents }: HerokuDriftInput,
  entries: HerokuInventoryEntry[],
): HerokuGroupIndex {
  const children = Map.groupBy(entries, ({ parentKey }) => parentKey);
  const getChildren = (
    { parentKey }: HerokuInventoryEntry,
    type: HerokuInventoryEntry['type'],
  ): HerokuInventoryEntry[] => (children.get(parentKey) ?? []).filter((each) => each.type === type && isPresent(each));
  const getDeclaredPipeline = ({ expectedResources: [expectedResource] }: HerokuInventoryEntry) =>
    expectedResource && parents.resolveParent(expectedResource.declared, 'pipeline', ['pipeline']);

  const stages = new Map<unknown, Map<string, Stage>>();
  const recordStage = (pipeline: unknown, app: string | null, stage: string | null): void => {
    if (app && stage) stages.getOrInsert(pipeline, new Map()).set(app, { stage, app });
  };
  for (const entry of entries.filter((each) => each.type === 'pipeline_coupling' && isPresent(each))) {
    const [expectedResource] = entry.expectedResources;
    const declared = getDeclaredPipeline(entry);
    if (entry.live)
      recordStage(
        account.find('pipeline', getReferenceId(entry.live.data.pipeline) ?? '')[0],
        entry.parent,
        asText(entry.live.data.stage),
      );
    else if (expectedResource && declared)
      recordStage(
        declared.liveParent ?? getParentLabel(declared),
        entry.parent,
        asText(readHerokuDeclaredValue(expectedResource.declared, 'stage')),
      );
  }
  // The CLI names every app of a pipeline, whether or not it was selected.
  for (const { items } of account.snapshots.flatMap((each) =>
    each.method === 'cli' ? each.getListingsByCall('couplings') : [],
  )) {
    for (const { data } of items) {
      const pipeline = getReferenceId(data.pipeline) ?? getReferenceName(data.pipeline) ?? '';
      recordStage(account.find('pipeline', pipeline)[0], getReferenceName(data.app), asText(data.stage));
    }
  }

  return {
    getPipelineName: (coupling) => getParentLabel(getDeclaredPipeline(coupling) ?? null),
    getPipelineConfig(entry) {
      const pipelineStages = [...(stages.get(entry.parentKey)?.values() ?? [])].sort(
        (a, b) => STAGE_ORDER.indexOf(a.stage) - STAGE_ORDER.indexOf(b.stage) || compareText(a.app, b.app),
      );
      const settings = entry.liveParent && account.list(entry.liveParent, 'pipeline.review-config');
      const hasReviewAppEvidence =
        getChildren(entry, 'review_app_config').length > 0 || pipelineStages.some(({ stage }) => stage === 'review');
      const enabled =
        settings && !settings.unverifiedReason
          ? settings.items.length > 0
          : hasReviewAppEvidence || (settings ? null : false);
      return { stages: pipelineStages, review_apps_enabled: enabled, detection_status: 'detect-only' };
    },
    getSpaceConfig(entry) {
      const peerings = getChildren(entry, 'peering').filter(
        ({ live, expectedResources }) => !live?.ownership || expectedResources.length > 0,
      );
      const data = peerings.find(({ live }) => live)?.live?.data ?? {};
      const unverifiedReason =
        peerings.length === 0 && entry.liveParent && account.list(entry.liveParent, 'space.peerings').unverifiedReason;
      const declared =
        entry.expectedResources[0] && readHerokuDeclaredValue(entry.expectedResources[0].declared, 'outbound_ips');
      const sources = entry.liveParent ? account.list(entry.liveParent, 'space.nat').items[0]?.data.sources : undefined;
      return {
        peering: {
          detected: unverifiedReason ? null : peerings.length > 0,
          vpc_id: data.aws_vpc_id ?? null,
          peer_cidr: asArray(data.cidr_blocks)[0] ?? null,
        },
        outbound_ips: sources ?? (containsUnknown(declared) ? null : ((declared ?? null) as Json)),
      };
    },
  };
}

/** What a complete listing lacks is no part of a parent that does exist. */
function isPresent({ findings, liveParent }: HerokuInventoryEntry): boolean {
  return liveParent === null || findings[0]?.verdict !== 'missing';
}

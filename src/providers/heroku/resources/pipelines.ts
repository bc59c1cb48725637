import type { ComparedField } from '../../../drift/field.ts';
import { caseInsensitive, isUnset, normalizeNumber } from '../../../drift/normalizers.ts';
import { CONFIG_STAGES, getReferenceId, getReferenceName, UUID_PATTERN } from '../../../model/heroku-api.ts';
import { WILDCARD } from '../../../model/manifest.ts';
import { asObject, asText } from '../../../model/values.ts';
import type { HerokuAccount } from '../drift/account/index.ts';
import type { HerokuParentResource } from '../drift/account/parent-resources.ts';
import { findSnapshotListing, type HerokuItemList } from '../drift/account/snapshot.ts';
import { HEROKU_DRIFT_MESSAGES } from '../drift/messages.ts';
import {
  APP_PARENT,
  createIdImportFormatter,
  createOptionalReader,
  defineVariableNamesField,
  type HerokuOwnershipResult,
  type HerokuResourceDefinition,
  type HerokuResourcePair,
  normalizeHerokuBoolean,
  toVariableNameList,
} from './resource-definition.ts';

const PIPELINE_PARENT = {
  parentType: 'pipeline',
  parentAttributes: ['pipeline_id'],
} satisfies Partial<HerokuResourceDefinition>;

export const pipelineDefinition: HerokuResourceDefinition = {
  kind: 'pipeline',
  types: ['heroku_pipeline'],
  parentType: 'pipeline',
  parentAttributes: [],
  call: 'pipelines',
  fields: [
    { field: 'name', live: 'name', severity: 'low' },
    { field: 'owner.id', live: 'owner.id', declared: createOptionalReader('owner.id'), severity: 'high' },
    { field: 'owner.type', live: 'owner.type', declared: createOptionalReader('owner.type'), severity: 'high' },
  ],
  details: ['id', 'generation', 'generation.name'],
  severity: { unmanaged: 'low', missing: 'medium' },
  importId: createIdImportFormatter('none'),
};

function listCouplings(parent: HerokuParentResource, account: HerokuAccount): HerokuItemList {
  const listing = account.listForApp(parent, 'couplings');
  const items = listing.items.map((item) => {
    const id = getReferenceId(item.data.pipeline);
    const name = (id && account.find('pipeline', id)[0]?.name) ?? getReferenceName(item.data.pipeline);
    if (name) return { ...item, data: { ...item.data, pipeline: { id, name } } };
    const unverifiedReason = { reason: 'not_captured', note: HEROKU_DRIFT_MESSAGES.pipelineNameNotCaptured() };
    return { ...item, readFailures: { 'pipeline.name': unverifiedReason } };
  });
  return { ...listing, items };
}

/** State knows the pipeline by its id, and source by the resource that it refers to. Reports give its name. */
function getPipelineFieldOverrides({ declared, parents, account }: HerokuResourcePair): Partial<ComparedField> {
  const getPipelineName = (id: string): string => account.find('pipeline', id)[0]?.name ?? id;
  const pipelineId = asText(declared.state?.pipeline) ?? asText(declared.code?.pipeline);
  const referencedName = parents.resolveParent(declared, 'pipeline', ['pipeline']).name;
  return pipelineId !== null || typeof referencedName !== 'string'
    ? { rule: (id) => getPipelineName(String(id)) }
    : { live: 'pipeline.name', declared: { from: ['stage'], to: () => referencedName } };
}

export const couplingDefinition: HerokuResourceDefinition = {
  kind: 'pipeline_coupling',
  types: ['heroku_pipeline_coupling'],
  ...APP_PARENT,
  call: 'couplings',
  list: listCouplings,
  fields: [
    { field: 'stage', live: 'stage', rule: caseInsensitive, severity: 'medium' },
    { field: 'pipeline', live: 'pipeline.id', getOverrides: getPipelineFieldOverrides, severity: 'medium' },
  ],
  details: ['id', 'app.id', 'pipeline.name'],
  severity: { unmanaged: 'low', missing: 'medium' },
  importId: createIdImportFormatter('none'),
};

/** A pipeline makes and destroys its review apps and its CI apps, with everything on them. */
export function getPipelineOwnership(app: HerokuParentResource, account: HerokuAccount): HerokuOwnershipResult {
  const { items, unverifiedReason } = listCouplings(app, account);
  const [couplingItem] = items;
  if (couplingItem) {
    const { stage, pipeline: owner } = couplingItem.data;
    const note = HEROKU_DRIFT_MESSAGES.reviewApp({
      pipeline: String(getReferenceName(owner) ?? getReferenceId(owner)),
      app: app.name,
    });
    return stage === 'review' || stage === 'test' ? { reason: 'review_app', note } : null;
  }
  const { snapshot } = app;
  const pipelines = findSnapshotListing(snapshot, 'pipelines', WILDCARD);
  if (!unverifiedReason || (!pipelines.unverifiedReason && pipelines.items.length === 0)) return null;
  const unverifiedReasons = [unverifiedReason, findSnapshotListing(snapshot, 'couplings', WILDCARD).unverifiedReason];
  const failure = unverifiedReasons.find((each) => each && (!each.notAttempted || snapshot.interrupted));
  return failure
    ? {
        unverifiedReason: {
          ...failure,
          note: HEROKU_DRIFT_MESSAGES.possibleReviewApp({ app: app.name, cause: failure.note }),
        },
      }
    : null;
}

export const pipelineConfigDefinition: HerokuResourceDefinition = {
  kind: 'pipeline_config',
  types: ['heroku_pipeline_config_var'],
  ...PIPELINE_PARENT,
  call: 'pipeline.config',
  list(parent, account) {
    const stages = CONFIG_STAGES.map((stage) =>
      toVariableNameList(account.list(parent, 'pipeline.config', stage), { stage }),
    );
    const unverifiedReason = stages.find((stage) => stage.unverifiedReason)?.unverifiedReason ?? null;
    return {
      items: stages.flatMap(({ items }) => items),
      unverifiedReason,
      evidence: stages[0]?.evidence ?? null,
    };
  },
  name: { live: 'stage', declared: 'pipeline_stage' },
  sharedId: true,
  fields: [defineVariableNamesField('vars'), defineVariableNamesField('sensitive_vars')],
  shared: true,
  details: ['|keys'],
  severity: { unmanaged: 'low', missing: 'medium' },
  importId: () => null,
  isInactive: ({ config_var_keys: names }) => isUnset(names),
};

/** Heroku gives a region by its id, and the provider records its name. */
function listReviewAppSettings(parent: HerokuParentResource, account: HerokuAccount): HerokuItemList {
  const listing = account.list(parent, 'pipeline.review-config');
  const regions = findSnapshotListing(parent.snapshot, 'regions', WILDCARD);
  const items = listing.items.map((item) => {
    const { id, ...target } = asObject(item.data.deploy_target);
    if (target.type !== 'region' || !UUID_PATTERN.test(String(id))) return item;
    const name = asText(regions.items.find(({ data }) => data.id === id)?.data.name);
    const unverifiedReason = regions.unverifiedReason ?? {
      reason: 'not_captured',
      note: HEROKU_DRIFT_MESSAGES.regionNameNotCaptured(),
    };
    const data = { ...item.data, deploy_target: { ...target, ...(name && { id: name }) } };
    return { ...item, data, ...(!name && { readFailures: { 'deploy_target.id': unverifiedReason } }) };
  });
  return { ...listing, items };
}

export const reviewAppConfigDefinition: HerokuResourceDefinition = {
  kind: 'review_app_config',
  types: ['heroku_review_app_config'],
  ...PIPELINE_PARENT,
  call: 'pipeline.review-config',
  list: listReviewAppSettings,
  defaults: { automatic_review_apps: false, destroy_stale_apps: false, wait_for_ci: false },
  fields: [
    ...['automatic_review_apps', 'destroy_stale_apps', 'wait_for_ci'].map(
      (field): ComparedField => ({
        field,
        live: field,
        rule: normalizeHerokuBoolean,
        apiDefault: false,
        severity: 'low',
      }),
    ),
    { field: 'stale_days', live: 'stale_days', rule: normalizeNumber, apiDefault: 0, severity: 'low' },
    { field: 'base_name', live: 'base_name', declared: createOptionalReader('base_name'), severity: 'low' },
    { field: 'repo_id', live: 'repo.id', rule: normalizeNumber, apiDefault: 0, severity: 'high' },
    { field: 'deploy_target.type', live: 'deploy_target.type', severity: 'medium' },
    { field: 'deploy_target.id', live: 'deploy_target.id', severity: 'medium' },
  ],
  attributes: ['org_repo'],
  severity: { unmanaged: 'low', missing: 'low' },
  // The import needs the repository's name, and Heroku gives only its number.
  importId: () => null,
};

import { type FieldReader, readFieldValue } from '../../../drift/field.ts';
import { caseInsensitive, type Normalizer } from '../../../drift/normalizers.ts';
import { getReferenceId, getReferenceName, splitPlan, UUID_PATTERN } from '../../../model/heroku-api.ts';
import { asObject, asText } from '../../../model/values.ts';
import { HEROKU_DRIFT_MESSAGES } from '../drift/messages.ts';
import {
  APP_PARENT,
  createIdImportFormatter,
  createOptionalReader,
  type HerokuResourceDefinition,
} from './resource-definition.ts';

/** The provider also takes a plan's id, which says nothing without the catalogue. */
const declaredPlanReader = createOptionalReader('plan', (plan) =>
  UUID_PATTERN.test(plan) ? undefined : plan.toLowerCase(),
);
const getPlanService = (plan: string): string | undefined =>
  UUID_PATTERN.test(plan) ? undefined : splitPlan(plan).service;

/** A trimmed capture can name an add-on's service and not its plan. */
export const liveServiceReader: FieldReader = {
  from: ['plan.name', 'addon_service.name'],
  to(plan, service) {
    const name = asText(plan) ?? asText(service);
    return name === null ? undefined : splitPlan(name).service;
  },
};

export const addonDefinition: HerokuResourceDefinition = {
  kind: 'addon',
  types: ['heroku_addon'],
  ...APP_PARENT,
  call: 'addons',
  list(parent, account) {
    const listing = account.listForApp(parent, 'addons');
    const unverifiedReason = { reason: 'not_captured', note: HEROKU_DRIFT_MESSAGES.planNotCaptured() };
    const items = listing.items
      .filter(({ data }) => data.state !== 'deprovisioned')
      .map((item) =>
        getReferenceName(item.data.plan) === null ? { ...item, readFailures: { 'plan.name': unverifiedReason } } : item,
      );
    return { ...listing, items };
  },
  name: { live: 'name', declared: 'name' },
  fallbackMatchers: [
    { live: createOptionalReader('plan.name', (plan) => plan.toLowerCase()), declared: declaredPlanReader },
    { live: liveServiceReader, declared: createOptionalReader('plan', getPlanService) },
  ],
  fields: [
    { field: 'name', live: 'name', declared: createOptionalReader('name'), severity: 'low' },
    {
      field: 'plan',
      live: 'plan.name',
      declared: declaredPlanReader,
      rule: caseInsensitive,
      // A plan that was declared without a tier is recorded without one.
      agrees: (declared, live) => declared === splitPlan(String(live)).service,
      severity: 'medium',
    },
  ],
  details: [
    'id',
    'created_at',
    'state',
    'app.id',
    'app.name',
    'plan.price.cents',
    'plan.price.unit',
    'plan.price.contract',
    'plan.price.metered',
    'billed_price.cents',
    'billed_price.unit',
    'billed_price.contract',
    'billing_entity.name',
    'billing_entity.type',
    'config_vars',
  ],
  attributes: ['config_vars'],
  severity: { unmanaged: 'medium', missing: 'high' },
  importId: createIdImportFormatter('none'),
  absent({ declared, parent, account }) {
    if (
      account
        .listForApp(parent, 'addons')
        .items.some(({ data }) => readFieldValue(data, liveServiceReader) === undefined)
    ) {
      const note = HEROKU_DRIFT_MESSAGES.unidentifiedAddon();
      return { reason: 'malformed', note, notAttempted: { advice: HEROKU_DRIFT_MESSAGES.captureWithPlans() } };
    }
    const id = asText(declared.state?.id);
    const isAttached = account
      .listForApp(parent, 'attachments')
      .items.some(({ data }) => id && getReferenceId(data.addon) === id);
    const note = HEROKU_DRIFT_MESSAGES.addonNotListed();
    return isAttached
      ? { reason: 'denied', note, notAttempted: { advice: HEROKU_DRIFT_MESSAGES.requestAddonAccess() } }
      : null;
  },
};

const toUpperCase: Normalizer = (name) => String(name).toUpperCase();

export const attachmentDefinition: HerokuResourceDefinition = {
  kind: 'attachment',
  types: ['heroku_addon_attachment'],
  ...APP_PARENT,
  call: 'attachments',
  list: (parent, account) => account.listForApp(parent, 'attachments'),
  name: { live: 'name', declared: 'name', rule: toUpperCase },
  fallbackMatchers: [
    { live: 'addon.id', declared: createOptionalReader('addon_id') },
    { live: 'addon.name', declared: createOptionalReader('addon_id') },
  ],
  fields: [
    { field: 'name', live: 'name', declared: createOptionalReader('name'), rule: toUpperCase, severity: 'low' },
    { field: 'namespace', live: 'namespace', severity: 'high' },
    {
      field: 'addon_id',
      live: 'addon.id',
      declared: createOptionalReader('addon_id'),
      getOverrides: ({ data }) => ({ agrees: (declared) => declared === getReferenceName(data.addon) }),
      severity: 'high',
    },
  ],
  details: ['id', 'app.id', 'app.name', 'addon.app.id', 'addon.app.name'],
  severity: { unmanaged: 'medium', missing: 'high' },
  importId: createIdImportFormatter('none'),
  getOwnership: ({ data, parent }) =>
    getReferenceName(asObject(data.addon).app) === parent.name && !data.namespace
      ? {
          reason: 'own_attachment',
          note: HEROKU_DRIFT_MESSAGES.ownerAttachment({ addon: String(getReferenceName(data.addon)) }),
          implied: true,
        }
      : null,
};

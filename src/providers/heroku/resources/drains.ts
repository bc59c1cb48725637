import type { FieldReader } from '../../../drift/field.ts';
import { caseInsensitive, createSetNormalizer, type Normalizer } from '../../../drift/normalizers.ts';
import { getReferenceName } from '../../../model/heroku-api.ts';
import { asObject, asText } from '../../../model/values.ts';
import { HEROKU_DRIFT_MESSAGES } from '../drift/messages.ts';
import {
  APP_PARENT,
  createIdImportFormatter,
  createOptionalReader,
  type HerokuResourceDefinition,
} from './resource-definition.ts';

/** Only the scheme and host of these URLs are retained, so a change further along is not seen. */
const normalizeOrigin: Normalizer = (url) =>
  caseInsensitive(typeof url === 'string' ? url.replace(/^(https:.*):443$|^(http:.*):80$/i, '$1$2') : url);

export const getDrainHost: Normalizer = (url) => String(normalizeOrigin(url)).replace(/^.*\/\//, '');

const createHostReader = (path: string): FieldReader => createOptionalReader(path, getDrainHost);
const createDrainUrlReader = (normalizer: Normalizer): FieldReader => ({
  from: ['url', 'sensitive_url'],
  to: (url, sensitive) => ((asText(url) ?? asText(sensitive)) ? normalizer(url || sensitive) : undefined),
});

export const drainUrlReader = createDrainUrlReader(normalizeOrigin);

export const drainDefinition: HerokuResourceDefinition = {
  kind: 'drain',
  types: ['heroku_drain'],
  ...APP_PARENT,
  call: 'app.drains',
  name: { live: createHostReader('url') },
  fallbackMatchers: [{ live: createHostReader('url'), declared: createDrainUrlReader(getDrainHost) }],
  fields: [
    { field: 'url', live: 'url', declared: drainUrlReader, filter: 'host', rule: normalizeOrigin, severity: 'high' },
  ],
  details: ['id', 'created_at', 'addon.id', 'addon.name'],
  severity: { unmanaged: 'high', missing: 'medium' },
  importId: createIdImportFormatter('parent'),
  getOwnership: ({ data }) =>
    data.addon
      ? {
          reason: 'addon_drain',
          note: HEROKU_DRIFT_MESSAGES.addonDrain({ addon: String(getReferenceName(data.addon)) }),
        }
      : null,
};

function defineTelemetryDrain(owner: 'app' | 'space'): HerokuResourceDefinition {
  const call = `${owner}.telemetry`;
  return {
    kind: 'telemetry_drain',
    types: ['heroku_telemetry_drain'],
    discriminator: { attribute: 'owner_type', is: owner },
    parentType: owner,
    parentAttributes: ['owner_id'],
    call,
    list(parent, account) {
      const listing = account.list(parent, call);
      return { ...listing, items: listing.items.filter(({ data }) => (asObject(data.owner).type ?? owner) === owner) };
    },
    name: { live: createHostReader('exporter.endpoint') },
    fallbackMatchers: [{ live: createHostReader('exporter.endpoint'), declared: createHostReader('endpoint') }],
    fields: [
      {
        field: 'endpoint',
        live: 'exporter.endpoint',
        declared: createOptionalReader('endpoint'),
        filter: 'host',
        rule: normalizeOrigin,
        severity: 'high',
      },
      { field: 'exporter_type', live: 'exporter.type', severity: 'low' },
      { field: 'signals', live: 'signals', rule: createSetNormalizer(), severity: 'medium' },
      {
        field: 'headers',
        live: 'exporter.headers',
        filter: 'keys',
        rule: (headers) => createSetNormalizer(caseInsensitive)(Object.keys(asObject(headers))),
        severity: 'low',
      },
    ],
    details: ['id', 'created_at', 'owner.id', 'owner.type'],
    severity: { unmanaged: 'high', missing: 'medium' },
    // The provider's documentation describes an import that its code lacks.
    importId: () => null,
  };
}

export const appTelemetryDrainDefinition = defineTelemetryDrain('app');
export const spaceTelemetryDrainDefinition = defineTelemetryDrain('space');

const hostAndEventsReader: FieldReader = {
  from: ['url', 'include'],
  to: (url, include) => (url ? `${getDrainHost(url)} ${createSetNormalizer()(include)}` : undefined),
};

export const webhookDefinition: HerokuResourceDefinition = {
  kind: 'webhook',
  types: ['heroku_app_webhook'],
  ...APP_PARENT,
  call: 'app.webhooks',
  name: { live: createHostReader('url') },
  fallbackMatchers: [
    { live: hostAndEventsReader, declared: hostAndEventsReader },
    { live: createHostReader('url'), declared: createHostReader('url') },
  ],
  fields: [
    {
      field: 'url',
      live: 'url',
      declared: createOptionalReader('url'),
      filter: 'host',
      rule: normalizeOrigin,
      severity: 'high',
    },
    { field: 'level', live: 'level', severity: 'low' },
    { field: 'include', live: 'include', rule: createSetNormalizer(), severity: 'medium' },
  ],
  details: ['id', 'created_at'],
  severity: { unmanaged: 'high', missing: 'medium' },
  importId: createIdImportFormatter('parent'),
};

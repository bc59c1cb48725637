import { getAddonDetailCalls, getReferenceName, splitPlan } from '../../../../model/heroku-api.ts';
import type { JsonObject } from '../../../../model/json.ts';
import { asArray, asText } from '../../../../model/values.ts';
import type { HerokuCliFile } from './files.ts';
import { type InfoSection, parseInfoSections } from './info.ts';
import type { HerokuCliReader } from './reader.ts';

const DATABASES = {
  pg: ['heroku-postgresql', 'postgres'],
  redis: ['heroku-redis', 'redis'],
  kafka: ['heroku-kafka', 'kafka'],
} as const;

/** `data:pg:info` counts in powers of 1,000. */
const GIGABYTES_PER_UNIT: Record<string, number> = { MB: 0.001, GB: 1, TB: 1000 };

type AddonResponse = [addon: JsonObject, data: JsonObject];

/** Reads the text of the `:info` commands, as the data API's responses for an app's own add-ons. */
export function readDatabases(
  reader: HerokuCliReader,
  files: Map<string, HerokuCliFile>,
  app: string,
  ownedAddons: JsonObject[],
): void {
  function readInfoFile(stem: string, call: string, toResponses: (sections: InfoSection[]) => AddonResponse[]): void {
    const file = files.get(stem);
    if (!file) return;
    const evidence = { file: file.file, position: '' };
    const unverifiedReason = reader.readFileText(file, (text) => {
      if (/:\/\/[^\s/:@]*:[^\s/@]+@/.test(text)) reader.warnOfSecrets(file);
      for (const [{ id, name }, data] of toResponses(parseInfoSections(text))) {
        reader.addListing(
          call,
          app,
          { items: [{ data, evidence }], unverifiedReason: null, evidence },
          asText(id) ?? String(name),
        );
      }
    });
    if (unverifiedReason) reader.addListing(call, app, { items: [], unverifiedReason, evidence: null });
  }

  // Several files list an add-on, and the first entry is used.
  const addons = ownedAddons.filter(({ name }, index) => ownedAddons.findIndex((each) => each.name === name) === index);
  for (const addon of addons.filter((each) => getAddonDetailCalls(each).includes('postgres.advanced'))) {
    readInfoFile(`data-pg-${addon.name}`, 'postgres', ([first]) =>
      first ? [[addon, parseAdvancedPostgresMetrics(first)]] : [],
    );
  }
  for (const [prefix, [service, call]] of Object.entries(DATABASES)) {
    const serviceAddons = addons.filter(({ plan }) => splitPlan(getReferenceName(plan) ?? '').service === service);
    readInfoFile(`${prefix}-${app}`, call, (sections) =>
      sections.flatMap((section): AddonResponse[] => {
        const addon = findSectionAddon(section, serviceAddons, sections.length === 1);
        if (!addon) return [];
        const info = [...section.rows].map(([name, value]) => ({ name, values: [value] }));
        return [[addon, call === 'kafka' ? parseKafkaMetrics(section) : reader.projectResponse(call, { info })]];
      }),
    );
  }
}

/** An app's output also describes the databases that other apps share with it, and their config vars can be alike. */
function findSectionAddon(
  { heading, rows }: InfoSection,
  addons: JsonObject[],
  isOnlySection: boolean,
): JsonObject | undefined {
  // `redis:info` has no row for the add-on, and heads a section `NAME (VARIABLES)`.
  const headingName = heading.length > 1 && /[a-z]/.test(heading[0] ?? '') ? heading[0] : undefined;
  const addonName = rows.get('Add-on')?.match(/[\w-]+/)?.[0] ?? headingName;
  if (addonName) return addons.find(({ name }) => name === addonName);
  const isInHeading = ({ name, config_vars: variables }: JsonObject): boolean =>
    [name, ...asArray(variables)].some((word) => heading.includes(String(word)));
  return addons.find(isInHeading) ?? (isOnlySection && addons.length === 1 ? addons[0] : undefined);
}

/** The plugin prints nothing of any one topic: its row `Partitions` counts the replicas of the entire cluster. */
function parseKafkaMetrics({ rows }: InfoSection): JsonObject {
  return { topic_count: parseCount(rows.get('Topics')) };
}

function parseAdvancedPostgresMetrics({ rows }: InfoSection): JsonObject {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ([MGT]B)\b/.exec(rows.get('Data Size') ?? '') ?? [];
  const factor = GIGABYTES_PER_UNIT[unit];
  return {
    version: rows.get('PG Version') ?? null,
    plan_limits: [
      { name: 'storage-limit-in-gb', current: factor === undefined ? null : Number(amount) * factor },
      { name: 'table-limit', current: parseCount(rows.get('Tables')) },
    ],
  };
}

function parseCount(row: string | undefined): number | null {
  const digits = row?.match(/\d[\d,]*/)?.[0];
  return digits ? Number(digits.replaceAll(',', '')) : null;
}

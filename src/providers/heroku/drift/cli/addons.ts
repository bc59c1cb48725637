import { getReferenceName } from '../../../../model/heroku-api.ts';
import type { Json } from '../../../../model/json.ts';
import { WILDCARD } from '../../../../model/manifest.ts';
import { asArray, asObject } from '../../../../model/values.ts';
import type { HerokuItem, HerokuUnverifiedReason } from '../account/snapshot.ts';
import { HEROKU_DRIFT_MESSAGES } from '../messages.ts';
import type { HerokuCliFile } from './files.ts';
import type { HerokuCliReader } from './reader.ts';

const PARTIAL_ATTACHMENTS_REASON: HerokuUnverifiedReason = {
  reason: 'not_captured',
  note: HEROKU_DRIFT_MESSAGES.partialAttachments(),
  notAttempted: { advice: HEROKU_DRIFT_MESSAGES.captureThroughApi() },
};

/** What `heroku addons --json` prints, taken apart. */
interface AddonsOutput {
  addons: HerokuItem[];
  /** The attachments of each entry, or null where it has no list of them. */
  attachments: (HerokuItem[] | null)[];
}

/** Reads `heroku addons --all --json`. */
export function readAllAddons(reader: HerokuCliReader, file: HerokuCliFile | undefined): HerokuItem[] {
  if (!file) return [];
  return reader.readJsonListing(file, 'addons', WILDCARD, (content) => {
    const { addons, attachments } = parseAddonsOutput(reader, file, content);
    const items = attachments.flatMap((list) => list ?? []);
    // The CLI prints an empty list for every add-on, without having asked. A file put together by hand may have them.
    if (items.length > 0 && !attachments.includes(null)) {
      reader.addListing('attachments', WILDCARD, {
        items,
        unverifiedReason: null,
        evidence: { file: file.file, position: '' },
      });
    }
    return addons;
  }).items;
}

/** Reads `heroku addons --app APP --json`, and returns the app's own add-ons. `isListed`: it is in the list of apps. */
export function readAppAddons(
  reader: HerokuCliReader,
  file: HerokuCliFile,
  app: string,
  isListed: boolean,
): HerokuItem[] {
  const evidence = { file: file.file, position: '' };
  const belongsToApp = ({ data }: HerokuItem): boolean => getReferenceName(data.app) === app;
  let output: AddonsOutput = { addons: [], attachments: [] };
  const failure = reader.parseFileJson(file, (content) => {
    output = parseAddonsOutput(reader, file, content);
  });
  if (failure) {
    reader.addListing('app.attachments', app, { items: [], unverifiedReason: failure, evidence: null });
    return [];
  }
  const lists = output.attachments.map((list) => list?.filter(belongsToApp) ?? []);
  // The CLI takes them from the account-wide list, which may leave out an app that was not joined. It then prints
  // nothing for another app's add-on, so only an attachment shows that the app was in that list.
  const isComplete = isListed && lists.length > 0 && lists.every((list) => list.length > 0);
  reader.addListing('app.attachments', app, {
    items: lists.flat(),
    unverifiedReason: isComplete ? null : PARTIAL_ATTACHMENTS_REASON,
    evidence,
  });
  const addons = output.addons.filter(belongsToApp);
  // A trimmed entry that names no app could be this app's.
  if (output.addons.every(({ data }) => getReferenceName(data.app) !== null)) {
    reader.addListing('app.addons', app, { items: addons, unverifiedReason: null, evidence });
  }
  return addons;
}

function parseAddonsOutput(reader: HerokuCliReader, file: HerokuCliFile, content: Json): AddonsOutput {
  const entries = reader.projectItems(file, content, 'addon');
  const attachments = entries.map(({ data: { id = null, name = null, app = null } }, index) => {
    const list = asObject(asArray(content)[index]).attachments;
    if (!Array.isArray(list)) return null;
    return reader.projectItems(file, list, 'attachment', `/${index}/attachments`).map((item) => ({
      ...item,
      data: { ...item.data, addon: { id, name, app, ...asObject(item.data.addon) } },
    }));
  });
  // The CLI makes up an entry without a plan for an add-on that it sees only through an attachment.
  const isPlaceholder = ({ data }: HerokuItem, index: number): boolean =>
    Boolean(attachments[index]?.length) &&
    (getReferenceName(data.plan) ?? getReferenceName(data.addon_service)) === null;
  return { addons: entries.filter((item, index) => !isPlaceholder(item, index)).map(normalizeAddon), attachments };
}

export function normalizeAddon(item: HerokuItem): HerokuItem {
  return omitAmbiguousZeroPrice(qualifyPlanName(item));
}

/** The API names a plan `service:tier`. A file that someone has reshaped may give the two apart. */
function qualifyPlanName(item: HerokuItem): HerokuItem {
  const { plan, addon_service: service } = item.data;
  const [tier, name] = [getReferenceName(plan), getReferenceName(service)];
  if (tier === null || name === null || tier.includes(':') || tier === name) return item;
  return { ...item, data: { ...item.data, plan: { ...asObject(plan), name: `${name}:${tier}` } } };
}

/** A metered add-on is billed at 0 as a free one is. Only its plan's price tells them apart, and `apps:info` has none. */
function omitAmbiguousZeroPrice(item: HerokuItem): HerokuItem {
  const { billed_price: billedPrice, ...data } = item.data;
  return asObject(billedPrice).cents === 0 && asObject(data.plan).price === undefined ? { ...item, data } : item;
}

import { getCaptureAdvice } from '../../../collect/capture-advice.ts';
import {
  getAddonDetailCalls,
  getHerokuGeneration,
  getReferenceId,
  getReferenceName,
} from '../../../model/heroku-api.ts';
import type { JsonObject } from '../../../model/json.ts';
import { asObject, asText } from '../../../model/values.ts';
import type { HerokuCaller, HerokuCallRequest, HerokuCallResult } from './calls.ts';
import { HEROKU_COLLECT_MESSAGES } from './messages.ts';

/** Made first. When Heroku refuses both, the app is closed to this account and the other calls are saved. */
const FIRST_CALLS = ['app.formation', 'app.domains'];
const LATER_CALLS = ['app.config', 'app.certificates', 'app.features', 'app.collaborators', 'app.webhooks'];
const GENERATION_CALLS = { cedar: ['app.buildpacks', 'app.drains'], fir: ['app.telemetry'] };

export const APP_CALLS = { every: [...FIRST_CALLS, ...LATER_CALLS], ...GENERATION_CALLS };

export interface ListedHerokuApp {
  id: string;
  name: string;
  item: JsonObject;
}

export function parseApps(items: JsonObject[]): ListedHerokuApp[] {
  return items.flatMap((item) => {
    const [id, name] = [asText(item.id), asText(item.name)];
    return id && name ? [{ id, name, item }] : [];
  });
}

export function buildAppRequest(call: string, { name }: Pick<ListedHerokuApp, 'name'>): HerokuCallRequest {
  return { call, scope: name, path: { app: name } };
}

/** Makes the calls that no account-wide list can replace. */
export async function captureApp(calls: HerokuCaller, app: ListedHerokuApp): Promise<void> {
  const [first, second] = await Promise.all(FIRST_CALLS.map((call) => calls.get(buildAppRequest(call, app))));
  const isAccessDenied = first?.capture.reason === 'denied' && second?.capture.reason === 'denied';
  const generation = getHerokuGeneration(app.item);
  const inapplicableCalls = generation ? GENERATION_CALLS[generation === 'fir' ? 'cedar' : 'fir'] : [];

  await Promise.all(
    [...LATER_CALLS, ...GENERATION_CALLS.cedar, ...GENERATION_CALLS.fir].map((call) => {
      const request = buildAppRequest(call, app);
      if (generation && inapplicableCalls.includes(call)) {
        const note = HEROKU_COLLECT_MESSAGES.notInGeneration({ generation, resourceType: 'app' });
        return calls.skip(request, { reason: 'not_applicable', note });
      }
      if (isAccessDenied) {
        const note = HEROKU_COLLECT_MESSAGES.appDenied({ status: String(first.capture.http_status) });
        return calls.skip(request, { reason: 'denied', note, advice: getCaptureAdvice(first.capture) });
      }
      return call === 'app.config' ? calls.getProtected(request) : calls.get(request);
    }),
  );
}

/** An app's list includes the add-ons that other apps share with it, and those are the other apps' own. */
export function fetchOwnedAddons(calls: HerokuCaller, app: ListedHerokuApp): Promise<HerokuCallResult> {
  return calls.get({
    ...buildAppRequest('app.addons', app),
    filterItem: (addon) => (getReferenceId(addon.app) === app.id ? addon : null),
  });
}

/** Takes out of an attachment the name of an app that was not requested. */
export function omitUnrequestedApp(attachment: JsonObject, requestedApps: ReadonlySet<string>): JsonObject {
  const { app: owner, ...addon } = asObject(attachment.addon);
  return requestedApps.has(getReferenceName(owner) ?? '') ? attachment : { ...attachment, addon };
}

/** Asks the data API about each Postgres, Redis and Kafka add-on, once however many lists name it. */
export function createAddonDetailsCollector(calls: HerokuCaller): (addons: HerokuCallResult) => Promise<void> {
  const seen = new Set<string>();
  return async ({ items }) => {
    const requests = items.flatMap((addon): HerokuCallRequest[] => {
      const [id, app] = [asText(addon.id), getReferenceName(addon.app)];
      if (!id || !app || seen.has(id) || addon.state === 'deprovisioned') return [];
      seen.add(id);
      // A database that is still being provisioned answers 404.
      return getAddonDetailCalls(addon).map((call) => ({
        call,
        scope: app,
        path: { addon: id },
        expected: ['not_found'],
      }));
    });
    await Promise.all(requests.map(calls.get));
  };
}

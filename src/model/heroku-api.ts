import type { Json, JsonObject } from './json.ts';
import { asObject, asText } from './values.ts';

/** How Heroku's responses and captures name things, which the collector and the parser must agree on. */

export type HerokuGeneration = 'cedar' | 'fir';

/** Only these stages of a pipeline have config vars. */
export const CONFIG_STAGES = ['review', 'test'] as const;

export const UUID_PATTERN = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export const VARIABLE_NAME = /^[\w.:[\]-]{1,256}$/;

/** The `covers.scope` of a capture that is about something other than an app. */
export function formatHerokuScope(type: 'team' | 'space' | 'pipeline', nameOrId: string): string {
  return `${type}:${nameOrId}`;
}

/** The name in a reference such as `"region": { "id": "…", "name": "eu" }`, which some responses give as a string. */
export function getReferenceName(reference: Json | undefined): string | null {
  return asText(reference) ?? asText(asObject(reference).name);
}

export function getReferenceId(reference: Json | undefined): string | null {
  return asText(asObject(reference).id);
}

/** A team owns its apps through an address at herokumanager.com. Older responses call it an organization. */
export function getTeamName(item: JsonObject): string | null {
  const owner = /^(.+)@herokumanager\.com$/.exec(asText(asObject(item.owner).email) ?? '')?.[1];
  return getReferenceName(item.team) ?? getReferenceName(item.organization) ?? owner ?? null;
}

/** The API's own field, else what the stack's name implies. */
export function getHerokuGeneration({ generation, stack, build_stack }: JsonObject): HerokuGeneration | null {
  const declaredGeneration = getReferenceName(generation)?.toLowerCase();
  if (declaredGeneration === 'cedar' || declaredGeneration === 'fir') return declaredGeneration;
  const name = getReferenceName(stack) ?? getReferenceName(build_stack) ?? '';
  if (/fir|cnb/i.test(name)) return 'fir';
  return /^(?:heroku|cedar)-\d+$/i.test(name) ? 'cedar' : null;
}

/** `heroku-postgresql:standard-0` is a service and a tier. Without a tier, Heroku picks the service's default. */
export function splitPlan(plan: string): { service: string; tier: string | null } {
  const [service = '', tier] = plan.toLowerCase().split(':');
  return { service, tier: tier || null };
}

/** The data API calls that describe an add-on. */
export function getAddonDetailCalls(addon: JsonObject): string[] {
  const { service, tier } = splitPlan(getReferenceName(addon.plan) ?? '');
  if (service === 'heroku-postgresql')
    return [/^(?:advanced|performance)/.test(tier ?? '') ? 'postgres.advanced' : 'postgres'];
  if (service === 'heroku-redis') return ['redis'];
  return service === 'heroku-kafka' ? ['kafka', 'kafka.topics'] : [];
}

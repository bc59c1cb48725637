import type { Artifacts } from '../../../model/artifacts.ts';
import type { Finding } from '../../../model/drift-report.ts';
import type { HerokuInventoryResource, HerokuResourceType } from '../../../model/heroku-inventory.ts';
import { UNASSOCIATED } from '../../../model/heroku-inventory.ts';
import { asArray, asObject, asText } from '../../../model/values.ts';
import { createLink } from '../../../report/inventory.ts';
import type { FindingLookup } from '../../../report/presenter.ts';
import type { ReportDependency, ReportInventory, ReportResource } from '../../../report/report.ts';

const HEROKU_CATEGORIES: Partial<Record<HerokuResourceType, string>> = {
  app: 'app',
  formation: 'compute',
  addon: 'add-on',
  attachment: 'add-on',
  domain: 'networking',
  certificate: 'networking',
  space: 'networking',
  ruleset: 'networking',
  peering: 'networking',
  vpn: 'networking',
  drain: 'monitoring',
  telemetry_drain: 'monitoring',
  collaborator: 'access',
  space_access: 'access',
  team_member: 'access',
  pipeline: 'delivery',
  pipeline_coupling: 'delivery',
  review_app_config: 'delivery',
};

export function buildHerokuReportInventory(
  { herokuInventory }: Artifacts,
  getFinding: FindingLookup,
): ReportInventory | null {
  if (!herokuInventory) return null;
  const { resources } = herokuInventory;
  return {
    resources: resources.map((resource) => toHerokuReportResource(resource, getFinding(resource.finding_id))),
    links: listHerokuLinks(resources),
    uncompared: [],
  };
}

function toHerokuReportResource(resource: HerokuInventoryResource, finding: Finding | undefined): ReportResource {
  const { resource_id: id, resource_type: type, heroku_app: app, config } = resource;
  return {
    provider: 'heroku',
    id: finding?.id ?? `heroku:${id}`,
    scope: app === UNASSOCIATED ? null : app,
    location: finding?.location ?? asText(config.region),
    type: finding?.type ?? `heroku_${type}`,
    name: finding?.name ?? asText(config.addon_service) ?? id.slice(id.lastIndexOf(':') + 1),
    category: HEROKU_CATEGORIES[type] ?? 'configuration',
    primary: type === 'app',
    seen_in: resource.app_files ? 'procfile' : resource.source,
    verdict: finding?.verdict ?? null,
    address: resource.tf_address,
    monthly_cost: finding?.monthly_cost ?? null,
    config,
  };
}

/** The Heroku inventory is flat, so its links are derived from the parent of each resource. */
function listHerokuLinks(resources: HerokuInventoryResource[]): ReportDependency[] {
  const indexByKey = new Map(resources.map(({ resource_id: id }, index) => [id, index]));
  const addons = new Map(
    resources.flatMap(({ resource_type: type, config }, index) =>
      type === 'addon' && asText(config.addon_name) ? [[config.addon_name, index] as const] : [],
    ),
  );
  const pipelines = new Map(
    resources.flatMap(({ resource_type: type, config }, index) =>
      type === 'pipeline' ? asArray(config.stages).map((stage) => [asObject(stage).app, index] as const) : [],
    ),
  );
  return resources.flatMap(({ resource_type: type, heroku_app: name, config }, resourceIndex) => {
    const appIndex = indexByKey.get(`app:${name}`);
    if (type === 'domain') return createLink(resourceIndex, appIndex, 'routes_to');
    if (type === 'formation') return createLink(appIndex, resourceIndex, 'runs');
    if (type === 'addon') return createLink(appIndex, resourceIndex, 'uses');
    if (type === 'attachment') return createLink(appIndex, addons.get(config.addon_name), 'uses');
    if (type === 'drain' || type === 'telemetry_drain') return createLink(appIndex, resourceIndex, 'logs_to');
    if (type !== 'app') return [];
    return [
      ...createLink(resourceIndex, indexByKey.get(`space:${asText(config.space)}`), 'runs_in'),
      ...createLink(resourceIndex, pipelines.get(name), 'stage_of'),
    ];
  });
}

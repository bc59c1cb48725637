import type { Artifacts } from '../../../model/artifacts.ts';
import type { Finding } from '../../../model/drift-report.ts';
import type { GcpInventoryResource } from '../../../model/gcp-inventory.ts';
import { asText } from '../../../model/values.ts';
import { createLink } from '../../../report/inventory.ts';
import type { FindingLookup } from '../../../report/presenter.ts';
import type { ReportInventory, ReportResource } from '../../../report/report.ts';

export function buildGcpReportInventory(
  { gcpInventory, gcpClusters }: Artifacts,
  getFinding: FindingLookup,
): ReportInventory | null {
  if (!gcpInventory) return null;
  const { resources, live_metadata: live } = gcpInventory;
  const indexByAddress = new Map(resources.map(({ address }, index) => [address, index]));
  const edges = (gcpClusters?.clusters ?? []).flatMap((cluster) => cluster.edges);
  return {
    resources: resources.map((resource) => toGcpReportResource(resource, getFinding(resource.finding_id))),
    links: edges.flatMap(({ from, to, relationship_type }) =>
      createLink(indexByAddress.get(from), indexByAddress.get(to), relationship_type),
    ),
    uncompared: Object.entries(live?.unmapped_asset_types ?? {}).map(([type, count]) => ({ type, count })),
  };
}

function toGcpReportResource(resource: GcpInventoryResource, finding: Finding | undefined): ReportResource {
  const { address, config, source } = resource;
  return {
    provider: 'gcp',
    id: finding?.id ?? `gcp:${address}`,
    scope: finding?.scope ?? asText(config.project),
    location: finding?.location ?? asText(config.zone) ?? asText(config.region) ?? asText(config.location),
    type: resource.type,
    name: (finding && !finding.name.includes('*') ? finding.name : asText(config.name)) ?? resource.name,
    category: resource.tier,
    primary: resource.classification === 'PRIMARY',
    seen_in: source,
    verdict: finding?.verdict ?? null,
    address: source === 'live' ? null : address,
    monthly_cost: finding?.monthly_cost ?? null,
    config,
  };
}

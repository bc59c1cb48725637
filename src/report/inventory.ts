import type { Artifacts } from '../model/artifacts.ts';
import type { ProviderPresenter } from './presenter.ts';
import type { ReportDependency, ReportInventory } from './report.ts';

/** The inventories of all providers as one list, joined to the drift report, with the links between resources. */
export function assembleInventory(
  artifacts: Artifacts,
  presenters: readonly ProviderPresenter[],
): ReportInventory | null {
  const findingById = new Map(artifacts.drift?.resources.map((finding) => [finding.id, finding]));
  const inventories = presenters.flatMap(
    (presenter) => presenter.buildInventory?.(artifacts, (id) => (id ? findingById.get(id) : undefined)) ?? [],
  );
  if (inventories.length === 0) return null;

  // Terraform and the live side may each show the same link, and a diagram draws one arrow.
  const uniqueLinks = new Map<string, ReportDependency>();
  let offset = 0;
  for (const { resources, links } of inventories) {
    for (const { from, to, relationship } of links)
      uniqueLinks.set(`${offset + from} ${offset + to}`, { from: offset + from, to: offset + to, relationship });
    offset += resources.length;
  }
  return {
    resources: inventories.flatMap(({ resources }) => resources),
    links: [...uniqueLinks.values()],
    uncompared: inventories.flatMap(({ uncompared }) => uncompared),
  };
}

/** Empty when an index is undefined, or when `from` equals `to`. */
export function createLink(from: number | undefined, to: number | undefined, relationship: string): ReportDependency[] {
  return from === undefined || to === undefined || from === to ? [] : [{ from, to, relationship }];
}

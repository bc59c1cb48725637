import type { Cloud } from '../model/provider.ts';
import { getCloudForType } from '../model/provider.ts';
import { compareText } from '../model/values.ts';
import { DRIFT_VERDICTS } from '../model/verdict.ts';
import { humanizeIdentifier } from './formatting.ts';
import type { ReportDependency, ReportInventory, ReportResource } from './report.ts';

/** What depends on what in one project or app. The links' ends are positions in `nodes`. */
export interface DependencyDiagram {
  provider: Cloud;
  scope: string | null;
  nodes: ReportResource[];
  links: ReportDependency[];
  /** The number of resources that the size limit excludes. */
  omitted: number;
}

/** Every resource has grants and enabled services, and drawing them would bury the rest. */
const EXCLUDED_RELATIONSHIPS = ['access_control', 'orchestration'];

/** One diagram for each project or app, those with most links first. A resource elsewhere is drawn where it is used. */
export function buildDependencyDiagrams(
  { resources, links: allLinks }: ReportInventory,
  maxNodes: number,
): DependencyDiagram[] {
  const links = allLinks.filter(({ relationship }) => !EXCLUDED_RELATIONSHIPS.includes(relationship));
  const getScopeKey = (index: number): string => `${resources[index]?.provider} ${resources[index]?.scope ?? ''}`;
  const linksByScope = Map.groupBy(links, ({ from }) => getScopeKey(from));
  const linkedIndexes = new Set(links.flatMap(({ from, to }) => [from, to]));
  const includedIndexes = resources.flatMap(({ primary }, index) => (primary || linkedIndexes.has(index) ? index : []));

  const diagrams = [...Map.groupBy(includedIndexes, getScopeKey)].flatMap(([scopeKey, members]) => {
    const first = resources[members[0] ?? 0];
    if (!first) return [];
    const scopeLinks = linksByScope.get(scopeKey) ?? [];
    const isDrifted = (index: number): boolean =>
      DRIFT_VERDICTS.some((verdict) => verdict === resources[index]?.verdict);
    // Nodes are added link by link, so that a truncated diagram has both endpoints of each of its links.
    const driftedLinks = scopeLinks.filter(({ from, to }) => isDrifted(from) || isDrifted(to));
    const endpointIndexes = [...driftedLinks, ...scopeLinks].flatMap(({ from, to }) => [from, to]);
    const candidateIndexes = [...new Set([...endpointIndexes, ...members.filter(isDrifted), ...members])];
    const retainedIndexes = candidateIndexes.slice(0, maxNodes).sort((a, b) => a - b);
    const positions = new Map(retainedIndexes.map((index, position) => [index, position]));
    return {
      provider: first.provider,
      scope: first.scope,
      nodes: retainedIndexes.flatMap((index) => resources[index] ?? []),
      links: scopeLinks.flatMap(({ from, to, relationship }) => {
        const [start, end] = [positions.get(from), positions.get(to)];
        return start === undefined || end === undefined ? [] : { from: start, to: end, relationship };
      }),
      omitted: candidateIndexes.length - retainedIndexes.length,
    };
  });
  return diagrams.sort(
    (a, b) =>
      compareText(a.provider, b.provider) ||
      b.links.length - a.links.length ||
      compareText(a.scope ?? '', b.scope ?? ''),
  );
}

/** `google_sql_database_instance` as `sql database instance`. */
export function formatResourceType(type: string): string {
  return humanizeIdentifier(getCloudForType(type) === null ? type : type.slice(type.indexOf('_') + 1));
}

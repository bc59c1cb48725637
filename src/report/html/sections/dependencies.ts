import { SOURCE_TITLES } from '../../../model/provider.ts';
import { formatCount, truncateText } from '../../../text/format.ts';
import { buildDependencyDiagrams, type DependencyDiagram, formatResourceType } from '../../diagrams.ts';
import { humanizeIdentifier, VERDICT_TITLES } from '../../formatting.ts';
import type { Report, ReportResource } from '../../report.ts';
import { type HtmlSection, renderAside, renderCode, renderHeading } from '../components.ts';
import { computeGraphLayout, type LayoutPoint } from '../layout.ts';
import { type HtmlContent, html, type Markup } from '../markup.ts';

const MAX_DIAGRAMS = 30;
const MAX_NODES = 60;

const NODE_SIZE = { width: 196, height: 42 };
const ROW_HEIGHT = 52;
const COLUMN_WIDTH = 258;

export function renderDependencySection({ inventory }: Report): HtmlSection | null {
  const diagrams = inventory
    ? buildDependencyDiagrams(inventory, MAX_NODES).filter(({ links }) => links.length > 0)
    : [];
  if (diagrams.length === 0) return null;
  // Each provider gets an equal share of the diagram limit, and its first diagram is expanded.
  const displayedDiagrams = Object.keys(SOURCE_TITLES).flatMap((name) =>
    diagrams.filter(({ provider }) => provider === name).slice(0, MAX_DIAGRAMS),
  );
  const cards = displayedDiagrams.map((diagram, index) => {
    const { provider, scope, nodes, links, omitted } = diagram;
    const sizeSummary = `${SOURCE_TITLES[provider]} · ${formatCount(nodes.length, 'resource')}, ${formatCount(links.length, 'link')}`;
    return html`<details class="card"${displayedDiagrams[index - 1]?.provider !== provider && html` open`}>
      <summary><b>${scope ?? 'No known project or app'}</b> <span class="faint">${sizeSummary}</span></summary>
      <div class="picture" tabindex="0" role="group" aria-label="Dependencies in ${scope ?? SOURCE_TITLES[provider]}">${renderDiagramSvg(diagram, `arrow-${index}`)}</div>
      ${renderUnlinkedNodes(diagram)}
      ${omitted > 0 && renderAside(`Not drawn, for lack of room: ${formatCount(omitted, 'more resource')}.`)}
    </details>`;
  });
  const omittedCount = diagrams.length - displayedDiagrams.length;
  const introduction =
    'An arrow points at what a resource depends on. Links come from references, never from similar names. Grants and enabled services are not drawn.';
  const content = html`${renderHeading('Dependencies', introduction)}${cards}
    ${omittedCount > 0 && html`<p class="faint">Not drawn: ${formatCount(omittedCount, 'more project or app', 'more projects and apps')}. Their resources are in ${renderCode('stocktake report --format csv --table inventory')}.</p>`}`;
  return { id: 'dependencies', title: 'Dependencies', content };
}

function renderDiagramSvg({ nodes, links, scope }: DependencyDiagram, marker: string): Markup {
  const linkedIndexes = [...new Set(links.flatMap(({ from, to }) => [from, to]))].sort((a, b) => a - b);
  const layoutEdges = links.map(({ from, to, relationship }) => ({
    from: linkedIndexes.indexOf(from),
    to: linkedIndexes.indexOf(to),
    relationship,
  }));
  const layout = computeGraphLayout(linkedIndexes.length, layoutEdges, ROW_HEIGHT);
  const width = (layout.columns - 1) * COLUMN_WIDTH + NODE_SIZE.width + 2;

  const paths = layout.routes.map(({ link, points, backwards }) => {
    const [from, to] = [link.from, link.to].map((end) => nodes[linkedIndexes[end] ?? 0]?.name);
    const side = backwards ? 'start' : 'end';
    return html`<path d="${buildEdgePath(points)}" data-ends="${link.from} ${link.to}" marker-${side}="url(#${marker})">
      <title>${from} → ${to}: ${humanizeIdentifier(link.relationship)}</title></path>`;
  });
  const boxes = linkedIndexes.map((index, position) => {
    const [node, point] = [nodes[index], layout.nodes[position]];
    return node && point && renderNode(node, point, position, node.scope === scope);
  });
  return html`<svg viewBox="0 0 ${width} ${layout.height}" style="max-width:${width}px;--least:${Math.round(width * 0.7)}px">
    <marker id="${marker}" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse" orient="auto-start-reverse"><path d="M0 0l8 4-8 4z"/></marker>
    ${paths}${boxes}
  </svg>`;
}

function renderUnlinkedNodes({ nodes, links }: DependencyDiagram): HtmlContent {
  const linkedIndexes = new Set(links.flatMap(({ from, to }) => [from, to]));
  const items = nodes.flatMap(({ name, type, verdict }, index) => {
    const description = `${formatResourceType(type)}${formatVerdictSuffix(verdict)}`;
    return linkedIndexes.has(index)
      ? []
      : html`<li class="${verdict ?? 'none'}"><b>${truncateText(name, 80)}</b><small>${description}</small></li>`;
  });
  return items.length > 0 && html`<div class="body"><small>No link found</small><ul class="loose">${items}</ul></div>`;
}

function formatVerdictSuffix(verdict: ReportResource['verdict']): string {
  return verdict === null || verdict === 'in_sync' ? '' : ` · ${VERDICT_TITLES[verdict].toLowerCase()}`;
}

function buildEdgePath(points: LayoutPoint[]): string {
  const controlOffset = (COLUMN_WIDTH - NODE_SIZE.width) / 2;
  return points
    .map(({ column, y }, index) => {
      const left = column * COLUMN_WIDTH + 1;
      const previousPoint = points[index - 1];
      if (!previousPoint) return `M${left + NODE_SIZE.width} ${y}`;
      const horizontalSegment = index < points.length - 1 ? `h${NODE_SIZE.width}` : '';
      return `C${left - controlOffset} ${previousPoint.y} ${left - controlOffset} ${y} ${left} ${y}${horizontalSegment}`;
    })
    .join('');
}

function renderNode(
  { name, type, verdict, scope }: ReportResource,
  { column, y }: LayoutPoint,
  position: number,
  isInScope: boolean,
): Markup {
  const verdictSuffix = formatVerdictSuffix(verdict);
  const scopeSuffix = isInScope || scope === null ? '' : ` in ${scope}`;
  return html`<g class="${verdict ?? 'none'}" data-node="${position}" transform="translate(${column * COLUMN_WIDTH + 1} ${y - NODE_SIZE.height / 2})">
    <title>${name} (${type})${scopeSuffix}${verdictSuffix}</title>
    <rect class="box" width="${NODE_SIZE.width}" height="${NODE_SIZE.height}" rx="7"/>
    <circle class="stripe" cx="13" cy="14" r="3.5"/>
    <text x="23" y="18">${truncateText(name, 23)}</text>
    <text x="23" y="33">${truncateText(formatResourceType(type) + scopeSuffix, 32 - verdictSuffix.length)}${verdictSuffix}</text>
  </g>`;
}

import { SOURCE_TITLES } from '../model/provider.ts';
import { formatCount, truncateText } from '../text/format.ts';
import { buildDependencyDiagrams, type DependencyDiagram, formatResourceType } from './diagrams.ts';
import { humanizeIdentifier } from './formatting.ts';
import type { ReportInventory, ReportResource } from './report.ts';
import { escapeControlCharacters } from './terminal/style.ts';

// By default Mermaid refuses a diagram of more than 500 edges or 50,000 characters.
const MAX_EDGES = 480;
const MAX_CHARACTERS = 45_000;
const MAX_NODES = 120;

const STYLES = {
  changed: 'fill:#fdf1dc,stroke:#e79a25,color:#171a21',
  missing: 'fill:#fbe5e6,stroke:#d9484d,color:#171a21,stroke-dasharray:4 3',
  unmanaged: 'fill:#eee8fb,stroke:#8a63dc,color:#171a21',
  unverified: 'fill:#edf0f5,stroke:#7d93b2,color:#171a21',
};

/** A flowchart with a box for each project or app. An arrow points at what a resource depends on. */
export function renderMermaid(inventory: ReportInventory): string {
  const ids = new Map<ReportResource, string>();
  const lines = ['flowchart LR'];
  const edges: string[] = [];
  let remainingCharacters = MAX_CHARACTERS;
  let omittedNodeCount = 0;
  const reserveLine = (line: string): boolean => {
    remainingCharacters -= line.length + 1;
    return remainingCharacters > 0;
  };

  const diagrams = buildDependencyDiagrams(inventory, MAX_NODES);
  for (const [index, diagram] of diagrams.entries()) {
    omittedNodeCount += diagram.omitted;
    const subgraphHeader = `  subgraph s${index}["${escapeLabel(getDiagramTitle(diagram))}"]`;
    const members: string[] = [];
    const isSubgraphOpen = reserveLine(`${subgraphHeader}\n  end`);
    for (const node of diagram.nodes.filter(({ scope }) => scope === diagram.scope)) {
      const line = `    ${formatNodeLine(`n${ids.size}`, node)}`;
      // Characters for the edges are reserved as the nodes are added.
      if (isSubgraphOpen && reserveLine(line.padEnd(line.length + 45))) {
        members.push(line);
        ids.set(node, `n${ids.size}`);
      } else omittedNodeCount += 1;
    }
    if (members.length > 0) lines.push(subgraphHeader, ...members, '  end');
  }

  remainingCharacters = MAX_CHARACTERS - lines.join('\n').length;
  let omittedEdgeCount = 0;
  for (const { nodes, links } of diagrams) {
    for (const { from, to, relationship } of links) {
      const [start, end] = [nodes[from], nodes[to]].map((node) => node && ids.get(node));
      const line = `  ${start} -->|"${escapeLabel(humanizeIdentifier(relationship))}"| ${end}`;
      if (start && end && edges.length < MAX_EDGES && reserveLine(line)) edges.push(line);
      else omittedEdgeCount += 1;
    }
  }

  const omittedCounts = [
    omittedNodeCount > 0 && formatCount(omittedNodeCount, 'resource'),
    omittedEdgeCount > 0 && formatCount(omittedEdgeCount, 'link'),
  ].filter(Boolean);
  if (omittedCounts.length > 0) lines.push(`  rest["Not drawn, for lack of room: ${omittedCounts.join(' and ')}"]`);
  else if (ids.size === 0) lines.push('  rest["The inventory has nothing to draw"]');
  const styles = Object.entries(STYLES).map(([verdict, style]) => `  classDef ${verdict} ${style}`);
  return `${[...lines, ...edges, ...styles].join('\n')}\n`;
}

function getDiagramTitle({ provider, scope }: DependencyDiagram): string {
  return scope === null ? SOURCE_TITLES[provider] : `${scope} (${SOURCE_TITLES[provider]})`;
}

function formatNodeLine(id: string, { name, type, verdict }: ReportResource): string {
  const hasStyle = verdict !== null && verdict in STYLES;
  const text = `${escapeLabel(truncateText(name, 60))}<br>${escapeLabel(formatResourceType(type))}${hasStyle ? ` (${verdict})` : ''}`;
  return `${id}["${text}"]${hasStyle ? `:::${verdict}` : ''}`;
}

/** A label can hold Markdown, HTML, icons and directives, so all but the plainest characters are entity codes. */
function escapeLabel(text: string): string {
  return escapeControlCharacters(text).replace(
    /[^\p{L}\p{N} .,()/@-]/gu,
    (character) => `#${character.codePointAt(0)};`,
  );
}

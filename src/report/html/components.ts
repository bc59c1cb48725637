import type { Finding } from '../../model/drift-report.ts';
import type { Severity, Verdict } from '../../model/verdict.ts';
import { formatNumber } from '../../text/format.ts';
import { formatMoney, humanizeIdentifier, toSentenceCase, VERDICT_TITLES } from '../formatting.ts';
import { type HtmlContent, html, type Markup } from './markup.ts';

export interface HtmlSection {
  id: string;
  title: string;
  /** Shown beside the title in the navigation. */
  count?: number;
  content: Markup;
}

export function renderHeading(title: string, introduction: HtmlContent): Markup {
  return html`<header><h2>${title}</h2><p>${introduction}</p></header>`;
}

export function renderCard(title: HtmlContent, headerNote: HtmlContent, body: HtmlContent): Markup {
  return html`<div class="card"><header><h3>${title}</h3>${!!headerNote && html`<span class="faint">${headerNote}</span>`}</header>${body}</div>`;
}

export function renderCardBody(content: HtmlContent): Markup {
  return html`<div class="body">${content}</div>`;
}

export function renderAside(content: HtmlContent): Markup {
  return html`<p class="aside">${content}</p>`;
}

export function renderCode(text: string): Markup {
  return html`<code>${text}</code>`;
}

export function renderVerdictBadge(verdict: Verdict): Markup {
  return html`<span class="badge ${verdict}">${VERDICT_TITLES[verdict]}</span>`;
}

export function renderStatusBadge(status: string, title: string = toSentenceCase(status)): Markup {
  return html`<span class="badge ${status}">${title}</span>`;
}

export function renderSeverityBadge(severity: Severity): HtmlContent {
  return severity !== 'none' && html`<span class="level ${severity}">${toSentenceCase(severity)}</span>`;
}

export function renderCostCell(cost: Finding['monthly_cost']): HtmlContent {
  return cost && html`${formatMoney(cost.amount, cost.currency)}<small>${humanizeIdentifier(cost.basis)}</small>`;
}

/** A list of labelled values. One without a value is left out. */
export function renderDefinitionList(entries: [label: string, value: HtmlContent][]): Markup {
  const nonEmptyEntries = entries.filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value || value === 0,
  );
  return html`<dl class="facts">${nonEmptyEntries.map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
}

export function renderNotes(lines: readonly HtmlContent[]): HtmlContent {
  return lines.length > 0 && html`<ul class="notes">${lines.map((renderRow) => html`<li>${renderRow}</li>`)}</ul>`;
}

export function renderChips(items: readonly HtmlContent[]): HtmlContent {
  return items.length > 0 && html`<ul class="chips">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** Decoration: the same figures are always beside it as text. */
export function renderStackedBar(parts: [tone: string, size: number][], kind: 'thin' | 'thick' = 'thick'): Markup {
  const total = parts.reduce((sum, [, size]) => sum + size, 0);
  const segments = parts
    .filter(([, size]) => size > 0)
    .map(([className, size]) => html`<i class="${className}" style="flex:${((size / total) * 1000).toFixed(1)}"></i>`);
  return html`<div class="bar ${kind}" aria-hidden="true">${segments}</div>`;
}

const MAX_ROWS = 200;

/** A static table. A header that starts with `>` is aligned to the right. An empty column or table is left out. */
export function renderHtmlTable<Row>(
  headers: string[],
  rows: readonly Row[],
  renderCells: (row: Row) => HtmlContent[],
  overflowSource: string,
): HtmlContent {
  const body = rows.slice(0, MAX_ROWS).map((row) => renderCells(row).map((content) => html`${content}`));
  const columns = headers
    .map((header, index) => ({
      index,
      title: header.replace(/^>/, ''),
      aligned: header.startsWith('>') && html` class="amount"`,
    }))
    .filter(({ index }) => body.some((row) => row[index]?.source));
  const renderRow = (row: Markup[]): Markup[] =>
    columns.map(
      ({ index, title, aligned }) => html`<td${aligned}${index > 0 && html` data-label="${title}"`}>${row[index]}</td>`,
    );
  return (
    rows.length > 0 &&
    html`<div class="scroll"><table class="stacks">
        <thead><tr>${columns.map(({ title, aligned }) => html`<th scope="col"${aligned}>${title}</th>`)}</tr></thead>
        <tbody>${body.map((row) => html`<tr>${renderRow(row)}</tr>`)}</tbody>
      </table></div>
      ${rows.length > MAX_ROWS && renderAside(html`The other ${formatNumber(rows.length - MAX_ROWS)} are in ${renderCode(overflowSource)}.`)}`
  );
}

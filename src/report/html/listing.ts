import { compareText } from '../../model/values.ts';
import { formatNumber } from '../../text/format.ts';
import { type HtmlContent, html, type Markup } from './markup.ts';

export interface ListingColumn<Row> {
  title: string;
  /** A share of the table's width, in percent. */
  width: number;
  cell(row: Row): HtmlContent;
  /** Sorts by this number, lowest first, in place of the cell's text. Null goes last. */
  rank?(row: Row): number | null;
  /** Right-aligned, and sorted highest first. */
  amount?: boolean;
}

export interface ListingFilter<Row> {
  /** A lower-case word. */
  key: string;
  /** The choice that filters nothing, such as `All verdicts`. */
  unfilteredLabel: string;
  value(row: Row): string | null;
  /** Fixed choices, whose values are words; a choice may match several. Default: the values that occur. */
  choices?: { title: string; values: readonly string[] }[];
}

export interface ListingOptions<Row> {
  /** Plural, such as `findings`. */
  noun: string;
  /** The most important first, since only `maxRows` of them are put into the page. */
  rows: readonly Row[];
  maxRows: number;
  /** Where to find the rest. */
  overflowHint: HtmlContent;
  /** The first column names the row, and opens it when it has a detail. */
  name: { title: string; width: number; text(row: Row): string; renderSubtitle(row: Row): HtmlContent };
  columns: ListingColumn<Row>[];
  filters: ListingFilter<Row>[];
  detail?(row: Row): HtmlContent;
  id?(index: number): string;
  perPage: number;
  maxPrintRows: number;
}

/** A table that the page's script can search, filter, sort and page. */
export function renderListing<Row>(options: ListingOptions<Row>): Markup {
  const { noun, name, columns, perPage, maxPrintRows } = options;
  const rows = options.rows.slice(0, options.maxRows);
  const omittedCount = options.rows.length - rows.length;
  const filters = options.filters.map((filter) => prepareFilter(filter, rows));
  const renderHeader = (title: string, width: number, sort: string): Markup =>
    html`<th scope="col" data-sort="${sort}" data-title="${title}" style="width:${width}%"${sort === 'amount' && html` class="amount"`}>
      <button type="button">${title}</button>
    </th>`;

  const body = rows.map((row, index) => {
    const detail = options.detail?.(row);
    const title = detail
      ? html`<td class="opens"><button type="button" aria-expanded="false">${name.text(row)}</button>`
      : html`<td><b>${name.text(row)}</b>`;
    const id = options.id && html` id="${options.id(index)}"`;
    return html`<tbody${id}${filters.map(({ mark: renderDataAttribute }) => renderDataAttribute(row))}${index >= perPage && html` hidden`}>
      <tr class="summary">${title}<small>${name.renderSubtitle(row)}</small></td>${columns.map((column) => renderCell(column, row))}</tr>
      ${!!detail && html`<tr class="detail"><td colspan="${columns.length + 1}"><div class="panel">${detail}</div></td></tr>`}
    </tbody>`;
  });

  return html`<div class="card listing" data-page="${perPage}" data-paper="${maxPrintRows}">
    <div class="tools needs-script">
      <input type="search" placeholder="Search ${noun}" aria-label="Search ${noun}" autocomplete="off">
      ${filters.map(({ control }) => control)}
      <button type="button" class="button" data-reset hidden>Clear</button>
    </div>
    <table class="rows stacks" aria-label="${noun}">
      <thead><tr>
        ${renderHeader(name.title, name.width, 'text')}
        ${columns.map((column) => renderHeader(column.title, column.width, getSortType(column)))}
      </tr></thead>
      ${body}
    </table>
    <p class="empty" data-empty hidden>Nothing ${omittedCount > 0 && 'on this page '}matches.</p>
    <div class="foot needs-script">
      <span role="status"></span><button type="button" class="button" data-more hidden>Show more</button>
    </div>
    ${omittedCount > 0 && html`<p class="aside">This page holds the first ${formatNumber(rows.length)} of ${formatNumber(options.rows.length)} ${noun}. The other ${formatNumber(omittedCount)} are in ${options.overflowHint}.</p>`}
  </div>`;
}

function getSortType<Row>({ rank, amount }: ListingColumn<Row>): string {
  if (amount) return 'amount';
  return rank ? 'rank' : 'text';
}

function renderCell<Row>({ cell, rank, amount }: ListingColumn<Row>, row: Row): Markup {
  const key = rank?.(row) ?? null;
  return html`<td${amount && html` class="amount"`}${key !== null && html` data-key="${key}"`}>${cell(row)}</td>`;
}

/** Values that come from the data are numbered, which keeps the rows short and any text usable as a choice. */
function prepareFilter<Row>(filter: ListingFilter<Row>, rows: Row[]): { control: HtmlContent; mark(row: Row): Markup } {
  const presentValues = new Set(rows.flatMap((row) => filter.value(row) ?? []));
  const indexByValue = new Map(
    filter.choices ? [] : [...presentValues].sort(compareText).map((value, index) => [value, index]),
  );
  const choices = filter.choices
    ? filter.choices
        .filter(({ values }) => values.some((value) => presentValues.has(value)))
        .map(({ title, values }) => html`<option value="${values.join(' ')}">${title}</option>`)
    : [...indexByValue].map(([value, index]) => html`<option value="${index}">${value}</option>`);
  return {
    control:
      presentValues.size > 1 &&
      html`<select data-filter="${filter.key}" aria-label="Filter by ${filter.key}" autocomplete="off">
        <option value="">${filter.unfilteredLabel}</option>${choices}
      </select>`,
    mark(row) {
      const value = filter.value(row) ?? '';
      return html` data-${filter.key}="${filter.choices ? value : indexByValue.get(value)}"`;
    },
  };
}

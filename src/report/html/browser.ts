// The page's script. The functions below are sent as their own source text, so they may use one another and nothing
// else of this program. The page is complete without them: they hide, reorder and reveal what is already there.
import type { PageElement, PageEvent, PageWindow } from './dom.ts';

interface ListingState {
  root: PageElement;
  /** In display order. */
  rows: PageElement[];
  /** The order that the page came in, which breaks ties. */
  ranks: Map<PageElement, number>;
  texts: Map<PageElement, string>;
  limit: number;
}

function queryAll(root: PageElement, selector: string): PageElement[] {
  return [...root.querySelectorAll(selector)];
}

function getPageSize({ root }: Pick<ListingState, 'root'>): number {
  return Number(root.dataset.page);
}

/** Text nodes are joined with spaces, so that the end of one cell and the start of the next make no word. */
function getSearchText(page: PageWindow, listing: ListingState, row: PageElement): string {
  let text = listing.texts.get(row);
  if (text === undefined) {
    const textNodesOnly = 4;
    const walker = page.document.createTreeWalker(row, textNodesOnly);
    text = '';
    for (let node = walker.nextNode(); node; node = walker.nextNode()) text += ` ${node.data.toLowerCase()}`;
    listing.texts.set(row, text);
  }
  return text;
}

function filterRows(page: PageWindow, listing: ListingState): PageElement[] {
  const words = (listing.root.querySelector('input')?.value ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  const filters = queryAll(listing.root, 'select')
    .filter((select) => select.value)
    .map((select) => ({ key: select.dataset.filter ?? '', values: (select.value ?? '').split(' ') }));
  return listing.rows.filter(
    (row) =>
      filters.every(({ key, values }) => values.includes(row.dataset[key] ?? '')) &&
      words.every((word) => getSearchText(page, listing, row).includes(word)),
  );
}

function refreshListing(page: PageWindow, listing: ListingState): void {
  const { root, rows } = listing;
  const matching = filterRows(page, listing);
  const visibleRows = new Set(matching.slice(0, listing.limit));
  for (const row of rows) if (row.hidden === visibleRows.has(row)) row.hidden = !visibleRows.has(row);

  const [visibleCount, matchCount, totalCount] = [visibleRows.size, matching.length, rows.length].map((n) =>
    n.toLocaleString('en-US'),
  );
  const isFiltered = matching.length < rows.length;
  for (const status of queryAll(root, '[role=status]')) {
    status.textContent = `Showing ${visibleCount} of ${isFiltered ? `${matchCount} that match, out of ${totalCount}` : totalCount}`;
  }
  for (const button of queryAll(root, '[data-more]')) button.hidden = visibleRows.size === matching.length;
  for (const button of queryAll(root, '[data-reset]')) button.hidden = !isFiltered;
  for (const notice of queryAll(root, '[data-empty]')) notice.hidden = matching.length > 0;
  for (const select of queryAll(root, 'select')) select.classList.toggle('set', Boolean(select.value));
}

function sortRows(listing: ListingState, header: PageElement): void {
  const column = queryAll(listing.root, '.rows > thead th').indexOf(header);
  const numeric = header.dataset.sort !== 'text';
  const previous = header.getAttribute('aria-sort');
  const descending = previous ? previous === 'ascending' : header.dataset.sort === 'amount';
  for (const other of queryAll(listing.root, '[aria-sort]')) other.removeAttribute('aria-sort');
  header.setAttribute('aria-sort', descending ? 'descending' : 'ascending');

  const collator = new Intl.Collator('en', { numeric: true });
  const keyed = listing.rows.map((row) => {
    const cell = row.querySelector(`tr > :nth-child(${column + 1})`);
    return {
      row,
      rank: listing.ranks.get(row) ?? 0,
      key: cell?.dataset.key ?? (numeric ? '' : cell?.textContent) ?? '',
    };
  });
  keyed.sort((a, b) => {
    // An unknown cost is not the lowest one, so it goes last either way.
    if ((a.key === '') !== (b.key === '')) return a.key === '' ? 1 : -1;
    const order = numeric ? Number(a.key) - Number(b.key) : collator.compare(a.key, b.key);
    return (descending ? -order : order) || a.rank - b.rank;
  });
  listing.rows = keyed.map(({ row }) => row);
  listing.root.querySelector('.rows')?.append(...listing.rows);
}

function setRowExpanded(row: PageElement, open: boolean): void {
  row.classList.toggle('open', open);
  row.querySelector('[aria-expanded]')?.setAttribute('aria-expanded', String(open));
}

function clearFilters(listing: ListingState): void {
  for (const control of queryAll(listing.root, 'input, select')) control.value = '';
  listing.limit = getPageSize(listing);
}

function handleListingClick(page: PageWindow, listing: ListingState, { target }: PageEvent): void {
  const header = target.closest('th[data-sort]');
  const row = target.closest('.summary')?.closest('tbody');
  if (row) {
    const selecting = page.getSelection()?.isCollapsed === false && !target.closest('button');
    const toggle = row.querySelector('[aria-expanded]');
    if (toggle && !selecting) setRowExpanded(row, toggle.getAttribute('aria-expanded') === 'false');
    return;
  }
  if (header) sortRows(listing, header);
  else if (target.closest('[data-more]')) listing.limit += getPageSize(listing) * 4;
  else if (target.closest('[data-reset]')) {
    clearFilters(listing);
    listing.root.querySelector('input')?.focus();
  } else return;
  refreshListing(page, listing);
}

function initializeListing(page: PageWindow, root: PageElement): ListingState {
  const rows = queryAll(root, '.rows > tbody');
  const ranks = new Map(rows.map((row, index) => [row, index]));
  const listing: ListingState = { root, rows, ranks, texts: new Map(), limit: getPageSize({ root }) };
  root.addEventListener('click', (event) => handleListingClick(page, listing, event));
  root.addEventListener('input', () => {
    listing.limit = getPageSize(listing);
    refreshListing(page, listing);
  });
  refreshListing(page, listing);
  return listing;
}

/** Opens the row that a link names, even when a filter or the paging hides it. */
function revealRow(page: PageWindow, listings: ListingState[], hash: string): void {
  for (const listing of listings) {
    const row = listing.rows.find(({ id }) => id !== '' && `#${id}` === hash);
    if (!row) continue;
    if (row.hidden) {
      clearFilters(listing);
      listing.limit = Math.max(listing.limit, listing.rows.indexOf(row) + 1);
      refreshListing(page, listing);
    }
    setRowExpanded(row, true);
    row.scrollIntoView({ block: 'start' });
    row.querySelector('button')?.focus();
  }
}

function handlePageClick(page: PageWindow, listings: ListingState[], event: PageEvent): void {
  const rootElement = page.document.documentElement;
  if (event.target.closest('[data-print]')) page.print();
  if (event.target.closest('[data-switch]')) {
    const dark = rootElement.dataset.theme
      ? rootElement.dataset.theme === 'dark'
      : page.matchMedia('(prefers-color-scheme: dark)').matches;
    rootElement.dataset.theme = dark ? 'light' : 'dark';
  }
  const link = event.target.closest('a');
  const hash = link?.getAttribute('href');
  if (!link || !hash) return;
  if (hash.startsWith('#finding-')) {
    event.preventDefault();
    revealRow(page, listings, hash);
  }
  const listing = listings.find(({ root }) => `#${root.closest('section')?.id}` === hash);
  const select = listing?.root.querySelector('[data-filter=verdict]');
  if (!listing || !select || link.dataset.show === undefined) return;
  clearFilters(listing);
  select.value = link.dataset.show;
  refreshListing(page, listing);
}

function getCurrentSection(page: PageWindow): PageElement | undefined {
  const sections = queryAll(page.document.documentElement, 'main > section');
  return sections.findLast((section) => section.getBoundingClientRect().top < page.innerHeight / 3) ?? sections[0];
}

function updateNavigation(page: PageWindow): void {
  const hash = `#${getCurrentSection(page)?.id}`;
  for (const link of queryAll(page.document.documentElement, 'nav a')) {
    link.setAttribute('aria-current', String(link.getAttribute('href') === hash));
  }
}

function handleKeyDown(page: PageWindow, event: PageEvent): void {
  if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target.closest('input, select')) return;
  const search =
    getCurrentSection(page)?.querySelector('input') ?? page.document.documentElement.querySelector('input');
  if (!search) return;
  event.preventDefault();
  search.focus();
}

/** Paper has no buttons: it gets the rows that match the filters, and what was folded away. */
function initializePrinting(page: PageWindow, listings: ListingState[]): void {
  let limits: number[] = [];
  let collapsedDetails: PageElement[] = [];
  page.addEventListener('beforeprint', () => {
    limits = listings.map(({ limit }) => limit);
    collapsedDetails = queryAll(page.document.documentElement, 'details:not([open])');
    for (const details of collapsedDetails) details.open = true;
    for (const listing of listings) {
      listing.limit = Math.max(listing.limit, Number(listing.root.dataset.paper));
      refreshListing(page, listing);
    }
  });
  page.addEventListener('afterprint', () => {
    for (const details of collapsedDetails) details.open = false;
    for (const [index, listing] of listings.entries()) {
      listing.limit = limits[index] ?? listing.limit;
      refreshListing(page, listing);
    }
  });
}

/** Hovering over a resource in a diagram dims all links but those of that resource. */
function initializeDiagram(diagram: PageElement): void {
  diagram.addEventListener('mouseover', ({ target }) => {
    const node = target.closest('[data-node]')?.dataset.node;
    for (const edge of queryAll(diagram, '[data-ends]')) {
      const isIncident = node !== undefined && (edge.dataset.ends ?? '').split(' ').includes(node);
      edge.classList.toggle('lit', isIncident);
      edge.classList.toggle('dim', node !== undefined && !isIncident);
    }
  });
}

function initializePage(page: PageWindow): void {
  const rootElement = page.document.documentElement;
  const listings = queryAll(rootElement, '.listing').map((root) => initializeListing(page, root));
  for (const diagram of queryAll(rootElement, '.picture')) initializeDiagram(diagram);
  initializePrinting(page, listings);
  rootElement.addEventListener('click', (event) => handlePageClick(page, listings, event));
  rootElement.addEventListener('keydown', (event) => handleKeyDown(page, event));
  page.addEventListener('scroll', () => updateNavigation(page));
  rootElement.classList.toggle('scripted', true);
  updateNavigation(page);
  revealRow(page, listings, page.location.hash);
}

export function buildPageScript(): string {
  const listing = [
    queryAll,
    getPageSize,
    getSearchText,
    filterRows,
    refreshListing,
    sortRows,
    setRowExpanded,
    clearFilters,
    handleListingClick,
  ];
  const page = [revealRow, handlePageClick, getCurrentSection, updateNavigation, handleKeyDown];
  const initializers = [initializeListing, initializePrinting, initializeDiagram, initializePage];
  return `'use strict';\n${[...listing, ...page, ...initializers].join('\n')}\n${initializePage.name}(window);`;
}

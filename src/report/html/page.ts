import { createHash } from 'node:crypto';
import { TOOL } from '../../model/package.ts';
import { formatNumber } from '../../text/format.ts';
import { formatDayTitle, formatTimeTitle } from '../formatting.ts';
import type { RenderContext } from '../presenter.ts';
import type { Report } from '../report.ts';
import { buildPageScript } from './browser.ts';
import { html, Markup } from './markup.ts';
import { renderCodeSection } from './sections/code.ts';
import { renderDependencySection } from './sections/dependencies.ts';
import { renderDriftSection } from './sections/drift.ts';
import { renderGapSection } from './sections/gaps.ts';
import { renderInventorySection } from './sections/inventory.ts';
import { renderOverviewSection } from './sections/overview.ts';
import { renderAuditSection } from './sections/record.ts';
import { renderSpendSection } from './sections/spend.ts';
import { BASE_CSS } from './styles/base.ts';
import { COMPONENT_CSS } from './styles/components.ts';
import { MEDIA_QUERY_CSS } from './styles/media.ts';
import { TABLE_CSS } from './styles/tables.ts';

const SECTION_RENDERERS = [
  renderOverviewSection,
  renderDriftSection,
  renderInventorySection,
  renderDependencySection,
  renderSpendSection,
  renderCodeSection,
  renderGapSection,
  renderAuditSection,
];

/** Five tally marks. */
const LOGO = html`<svg viewBox="0 0 24 24" aria-hidden="true"><rect width="24" height="24" rx="6" fill="#0b6b63"/>
  <path d="M7.2 7v10M10.4 7v10M13.6 7v10M16.8 7v10M4.8 15.2l14.4-6.4" stroke="#fff" stroke-width="1.5" stroke-linecap="round"/></svg>`;

/** One file that needs nothing else. Its policy lets the browser load nothing, and run this one script only. */
export function renderHtml(report: Report, context: RenderContext): string {
  const sections = SECTION_RENDERERS.flatMap((renderSection) => renderSection(report, context) ?? []);
  const script = buildPageScript();
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'; img-src data:; base-uri 'none'; form-action 'none'`;
  const links = sections.map(
    ({ id, title, count }) =>
      html`<a href="#${id}">${title}${!!count && html`<span>${formatNumber(count)}</span>`}</a>`,
  );

  const page = html`<!doctype html><html lang="en"><head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width,initial-scale=1">
    <meta name="generator" content="${TOOL.name} ${TOOL.version}">
    <title>${TOOL.name} report, ${formatDayTitle(report.rendered_at)}</title>
    <link rel="icon" href="data:,">
    <style>${new Markup(BASE_CSS + COMPONENT_CSS + TABLE_CSS + MEDIA_QUERY_CSS)}</style>
  </head><body>
    <a class="skip" href="#overview">Skip to the report</a>
    <header class="side">
      <div class="brand">${LOGO}${TOOL.name}</div>
      <nav aria-label="Sections">${links}</nav>
      <div class="actions needs-script">
        <button type="button" class="button" data-switch aria-label="Theme: switch between light and dark">Theme</button>
        <button type="button" class="button" data-print>Print</button>
      </div>
    </header>
    <main>
      <div class="brand print-only">${LOGO}${TOOL.name}</div>
      ${sections.map(({ id, title, content }) => html`<section id="${id}" aria-label="${title}">${content}</section>`)}
      <footer>
        Rendered by ${TOOL.name} ${TOOL.version} on ${formatTimeTitle(report.rendered_at)}${report.run && ` from run ${report.run}`}.
        ${' '}Money is only ever what a provider billed, reported or lists.
      </footer>
    </main>
    <script>${new Markup(script)}</script>
  </body></html>`;
  return `${page.source}\n`;
}

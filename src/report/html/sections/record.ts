import { SOURCE_TITLES } from '../../../model/provider.ts';
import { formatNumber, truncateText } from '../../../text/format.ts';
import {
  formatCaptureAge,
  formatTimeTitle,
  getScopeTitle,
  humanizeIdentifier,
  toSentenceCase,
} from '../../formatting.ts';
import { formatSourceScope } from '../../overview.ts';
import type { ProviderPresenter, RenderContext } from '../../presenter.ts';
import type { Report, ReportCall, ReportSource } from '../../report.ts';
import {
  type HtmlSection,
  renderCard,
  renderCardBody,
  renderCode,
  renderDefinitionList,
  renderHeading,
  renderStatusBadge,
} from '../components.ts';
import { renderListing } from '../listing.ts';
import { html, type Markup } from '../markup.ts';

const MAX_CALLS = 1000;
const MAX_SOURCES = 50;
const STATUS_ORDER = ['failed', 'partial', 'skipped', 'ok'];

export function renderAuditSection(
  { sources, calls, rendered_at }: Report,
  { presenters }: RenderContext,
): HtmlSection | null {
  if (sources.length === 0) return null;
  const rows = renderListing<ReportCall>({
    noun: 'calls',
    rows: calls.toSorted((a, b) => Number(a.isComplete) - Number(b.isComplete)),
    maxRows: MAX_CALLS,
    overflowHint: html`the workbook: ${renderCode('stocktake report --format xlsx')}`,
    perPage: 10,
    maxPrintRows: 100,
    name: {
      title: 'Call',
      width: 20,
      text: ({ call }) => call,
      renderSubtitle: ({ provider }) => SOURCE_TITLES[provider],
    },
    columns: [
      { title: 'Where', width: 15, cell: getScopeTitle },
      {
        title: 'Request',
        width: 46,
        cell: ({ request, note }) =>
          html`${request && renderCode(request)}${note && html`<small>${truncateText(note, 300)}</small>`}`,
      },
      {
        title: 'Result',
        width: 11,
        cell: ({ status, http_status: http }) =>
          renderStatusBadge(
            status,
            status === 'ok' ? 'OK' : `${toSentenceCase(status)}${http && http >= 300 ? ` ${http}` : ''}`,
          ),
        rank: ({ status }) => STATUS_ORDER.indexOf(status),
      },
      {
        title: 'Items',
        width: 8,
        amount: true,
        cell: ({ items }) => items !== null && formatNumber(items),
        rank: ({ items }) => items,
      },
    ],
    filters: [
      { key: 'provider', unfilteredLabel: 'All providers', value: ({ provider }) => SOURCE_TITLES[provider] },
      {
        key: 'result',
        unfilteredLabel: 'All results',
        value: ({ status }) => (status === 'ok' ? 'OK' : toSentenceCase(status)),
      },
      { key: 'scope', unfilteredLabel: 'All projects and apps', value: getScopeTitle },
    ],
  });
  const introduction =
    'Who agreed to what, and every call that was made or skipped. stocktake sends only the read-only calls on its allowlists.';
  const content = html`${renderHeading('Consent and calls', introduction)}
    <div class="thirds">${sources.slice(-MAX_SOURCES).map((source) => renderSourceCard(source, rendered_at, presenters))}</div>
    ${calls.length > 0 && rows}`;
  return { id: 'record', title: 'Consent and calls', content };
}

function renderSourceCard(source: ReportSource, now: string, presenters: readonly ProviderPresenter[]): Markup {
  const { provider, account, method, status, captured_at: time, consent, endpoint } = source;
  const consentLabel = consent?.how === 'flag' ? 'Given with --consent' : 'Given at the prompt';
  const definitionList = renderDefinitionList([
    ['Account', account],
    ['Scope', formatSourceScope(source, presenters)],
    ['Method', humanizeIdentifier(method)],
    ['Captured', html`${formatTimeTitle(time)}${time && html`<small>${formatCaptureAge(time, now)}</small>`}`],
    [
      'Consent',
      consent
        ? html`${consentLabel}<small>${formatTimeTitle(consent.at)}</small>`
        : 'None needed: stocktake sent nothing',
    ],
    ['Allowlist', consent && html`<code>${consent.allowlist_sha256}</code><small>SHA-256</small>`],
    ['Endpoint', endpoint && renderCode(endpoint)],
  ]);
  return renderCard(SOURCE_TITLES[provider], renderStatusBadge(status), renderCardBody(definitionList));
}

import type { Gap } from '../../../model/drift-report.ts';
import { SOURCE_TITLES } from '../../../model/provider.ts';
import { formatNumber, formatTruncatedList, truncateText } from '../../../text/format.ts';
import { getScopeTitle, toSentenceCase } from '../../formatting.ts';
import { type Report, SPEND_UNKNOWN } from '../../report.ts';
import {
  type HtmlSection,
  renderAside,
  renderCard,
  renderCode,
  renderHeading,
  renderStatusBadge,
} from '../components.ts';
import { type HtmlContent, html } from '../markup.ts';

const MAX_GROUPS = 100;
const MAX_DETAILS = 4;

export function renderGapSection({ gaps }: Report): HtmlSection | null {
  if (gaps.length === 0) return null;
  const introduction = 'What this report could not see. Nothing behind a gap is reported as missing, in sync or free.';
  const groups = Map.groupBy(gaps, getGroupTitle);
  const content = html`${renderHeading('Gaps', introduction)}${[...groups].map(([title, members]) => renderGapCard(title, members))}`;
  return { id: 'gaps', title: 'Gaps', count: gaps.length, content };
}

function getGroupTitle({ closable, reason }: Gap): string {
  if (reason === SPEND_UNKNOWN) return 'Spend that is unknown';
  return closable ? 'Gaps that you can close' : 'Other gaps and limits';
}

/** One missing role leaves a gap in every call that needs it, so gaps are listed by what closes them. */
function renderGapCard(title: string, gaps: Gap[]): HtmlContent {
  const groups = [...Map.groupBy(gaps, ({ reason, advice }) => `${reason} ${advice}`).values()];
  const items = groups.slice(0, MAX_GROUPS).map((group) => {
    const [first] = group;
    if (!first) return null;
    const scopeTitles = [...new Set(group.map(getScopeTitle))];
    const providers = new Set(group.flatMap(({ provider, scope }) => (scope === null ? [] : SOURCE_TITLES[provider])));
    const details = [...new Set(group.map(({ detail }) => detail))];
    const omittedCount = details.length - MAX_DETAILS;
    return html`<li class="gap">
      <div>${renderStatusBadge(first.closable ? 'partial' : 'skipped', toSentenceCase(first.reason))}<b>${formatTruncatedList(scopeTitles)}</b>${providers.size > 0 && html`<small>${[...providers].join(', ')}</small>`}</div>
      <div class="notes">${details.slice(0, MAX_DETAILS).map((detail) => html`<p>${truncateText(detail, 600)}</p>`)}${omittedCount > 0 && html`<small>and ${formatNumber(omittedCount)} more</small>`}</div>
      <p class="step">${truncateText(first.advice, 1200)}</p>
    </li>`;
  });
  const overflowNote =
    groups.length > MAX_GROUPS &&
    renderAside(html`The rest are in ${renderCode('stocktake report --format csv --table gaps')}.`);
  return (
    items.length > 0 &&
    renderCard(title, formatNumber(gaps.length), html`<ul class="items">${items}</ul>${overflowNote}`)
  );
}

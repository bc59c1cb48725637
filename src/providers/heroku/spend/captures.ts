import { isMonth } from '../../../model/calendar.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { UsageUnits } from '../../../model/spend-profile.ts';
import { asArray, asObject, asText } from '../../../model/values.ts';
import { type CaptureSet, getCaptureEvidence, getCaptureGap } from '../../../run/captures.ts';
import { CostAccumulator } from '../../../spend/accumulator.ts';
import { type CapturedSpend, listSpendCaptures, type SpendCapture } from '../../../spend/captured.ts';
import type { BillingStatement } from '../../../spend/ledger.ts';
import { createUnknownSpend, toUnknownSpend } from '../../../spend/unknown-spend.ts';
import { addHerokuInvoice, HEROKU_INVOICES } from './invoice.ts';
import { HEROKU_SPEND_MESSAGES } from './messages.ts';

const UNITS = ['dynos', 'addons', 'data', 'partner', 'space', 'connect'];

export function readHerokuSpend(captures: CaptureSet): CapturedSpend {
  const allCaptures = listSpendCaptures(captures, 'heroku');
  const filterByCall = (kind: string): SpendCapture[] =>
    allCaptures.filter(({ capture }) => capture.call.endsWith(kind));
  const accounts = new Set(allCaptures.map(({ source }) => source.account));
  const gaps = allCaptures.flatMap(({ capture }) => getCaptureGap(capture, 'spend') ?? []);
  // A denial is a gap only if spend was requested, but the spend is unknown either way.
  const denied = filterByCall('invoices').filter(
    ({ capture }) => capture.status === 'skipped' && capture.http_status === 403,
  );
  const units = filterByCall('usage').flatMap((each) => readUsageUnits(captures, each));
  const enterprise = createUnknownSpend(
    'heroku',
    HEROKU_SPEND_MESSAGES.unitsAreNotMoney(),
    HEROKU_SPEND_MESSAGES.seeOrderForm(),
  );
  return {
    statements: filterByCall('invoices').flatMap((each) => readInvoiceStatements(captures, each, accounts.size > 1)),
    gaps,
    units,
    unknown: [
      ...gaps.map((gap) => toUnknownSpend(gap, 'heroku')),
      ...denied.map(
        ({
          capture: {
            covers: { scope },
          },
        }) =>
          createUnknownSpend(
            'heroku',
            HEROKU_SPEND_MESSAGES.invoicesDenied({ scope }),
            HEROKU_SPEND_MESSAGES.captureAsAdmin(),
            scope,
          ),
      ),
      ...(units.length > 0 ? [enterprise] : []),
    ],
  };
}

function readInvoiceStatements(
  captures: CaptureSet,
  { source, capture }: SpendCapture,
  hasSeveralAccounts: boolean,
): BillingStatement[] {
  // Every login has a personal account, under the same scope.
  const isPersonal = hasSeveralAccounts && capture.call === 'spend.invoices';
  const account = isPersonal ? `${capture.covers.scope} (${source.account ?? source.id})` : capture.covers.scope;
  const file = getCaptureEvidence(capture)?.file;
  if (!file || capture.items === 0) return [];
  const accumulator = new CostAccumulator(file, { ...HEROKU_INVOICES, layout: 'heroku_invoices_api' });
  const { statement } = accumulator;
  statement.capturedAt = source.captured_at;
  for (const { item, evidence } of captures.readItems(capture)) {
    const invalidField = addHerokuInvoice(accumulator, (name) => asObject(item)[name], account);
    statement[invalidField ? 'rowsRejected' : 'rowsRead'] += 1;
    if (invalidField)
      accumulator.addNote(HEROKU_SPEND_MESSAGES.invoiceInvalid({ position: evidence.position, field: invalidField }));
  }
  return [statement];
}

/** A row for each app, and one with no scope for what the team or account used as a whole. */
function readUsageUnits(captures: CaptureSet, { capture }: SpendCapture): UsageUnits[] {
  return [...captures.readItems(capture)].flatMap(({ item }) => {
    const usage = asObject(item);
    const month = String(usage.month);
    if (!isMonth(month)) return [];
    const apps = [usage, ...asArray(usage.teams).map(asObject)].flatMap(({ apps }) => asArray(apps).map(asObject));
    const createUsageRow = (scope: string | null, counts: JsonObject): UsageUnits => ({
      provider: 'heroku',
      account: capture.covers.scope,
      month,
      scope,
      units: Object.fromEntries(
        UNITS.flatMap((unit) => (typeof counts[unit] === 'number' ? [[unit, counts[unit]]] : [])),
      ),
    });
    return [createUsageRow(null, usage), ...apps.map((app) => createUsageRow(asText(app.app_name) ?? '', app))];
  });
}

import { ALL_DAYS_MASK } from '../../../spend/days.ts';
import type { BillingLayout, BillingTable, TableReader } from '../../../spend/files/layout.ts';
import { NotBillingDataError } from '../../../spend/files/problems.ts';
import { SOURCE_RANKS, sumCredits } from '../../../spend/ledger.ts';
import { toMoney } from '../../../spend/sum.ts';
import { formatCount } from '../../../text/format.ts';
import { createDimensionReader, getChargeKind, getUsageDays, SHARED_COLUMNS } from './columns.ts';
import { GCP_SPEND_MESSAGES } from './messages.ts';
import { createLabelReader, getCreditKind, isNestedCell, parseCreditList } from './nested.ts';

const COLUMNS = {
  ...SHARED_COLUMNS,
  project: ['xprojectid', 'subaccountid'],
  projectName: ['xprojectname', 'subaccountname'],
  service: ['servicename'],
  sku: ['chargedescription', 'skuid'],
  region: ['regionid', 'regionname', 'region'],
  labels: ['xlabels', 'tags'],
  projectLabels: ['xprojectlabels'],
  quantity: ['consumedquantity'],
  provider: ['serviceprovidername', 'providername', 'provider'],
  issuer: ['invoiceissuername', 'invoiceissuer'],
  month: ['billingperiodstart'],
  start: ['chargeperiodstart'],
  end: ['chargeperiodend'],
  category: ['chargecategory'],
  costType: ['xcosttype'],
  billed: ['billedcost'],
  list: ['listcost'],
  credits: ['xcredits'],
  resource: ['resourcename'],
  globalName: ['resourceid'],
} as const;

type Field = keyof typeof COLUMNS;

const GOOGLE = /google|^gcp$/i;
const GOOGLE_ACCOUNT = /[0-9A-F]{6}-[0-9A-F]{6}-[0-9A-F]{6}$/i;

/** The FinOps Open Cost and Usage Specification, from Google's own export or from a tool that joins providers. */
export const focusLayout: BillingLayout<Field> = {
  kind: { provider: 'gcp', layout: 'focus', basis: 'reported', rank: SOURCE_RANKS.export },
  columns: COLUMNS,
  totalFields: ['billed'],
  matchesHeader: (hasField) => hasField('billed') && (hasField('month') || hasField('start')),
  createReader: createFocusReader,
};

function createFocusReader(table: BillingTable<Field>): TableReader<Field> {
  const { accumulator, hasField } = table;
  const readDimensions = createDimensionReader(table, 'billed');
  const getCostCenter = createLabelReader(table.centers);
  let otherProviderRowCount = 0;

  return {
    readRow(row) {
      // Marketplace rows name their seller as the provider, and are on Google's invoice all the same.
      const [provider, issuer] = [row.readText('provider'), row.readText('issuer')];
      const hasProvider = provider !== '' || issuer !== '';
      const isGoogle = hasProvider
        ? GOOGLE.test(provider) || GOOGLE.test(issuer)
        : hasField('credits') || GOOGLE_ACCOUNT.test(row.readText('account'));
      if (!isGoogle) {
        otherProviderRowCount += 1;
        return;
      }
      const invoiced = row.readMonth('month');
      const isInInvoiceMonth = (candidate: { month: string }): boolean => candidate.month === invoiced;
      const start = row.readDate('start', isInInvoiceMonth);
      const month = invoiced ?? start?.month ?? row.throwEmptyField('start');
      const billed = row.readExactAmount('billed') ?? row.throwEmptyField('billed');
      const category = row.readText('category');
      const dimensions = readDimensions(row);
      const listedCredits = isNestedCell(row.getCell('credits'))
        ? (row.parseCell('credits', parseCreditList) ?? [])
        : [];
      const isCredit = /^credit/i.test(category) && listedCredits.length === 0;
      const credits = isCredit ? [{ kind: getCreditKind(dimensions.sku), amount: billed }] : listedCredits;
      // The billed cost is net of the row's credits.
      const gross = listedCredits.length === 0 ? billed : toMoney(billed).minus(sumCredits(listedCredits));
      const [name, globalName] = [row.readText('resource'), row.readText('globalName')];
      accumulator.add({
        accountName: dimensions.accountName,
        currency: dimensions.currency,
        scopeName: dimensions.scopeName,
        service: dimensions.service,
        sku: dimensions.sku,
        region: dimensions.region,
        account: dimensions.account.replace(/^billingAccounts\//, ''),
        scope: dimensions.scope.replace(/^projects\//, ''),
        month,
        monthBasis: invoiced ? 'invoice' : 'usage',
        days: start ? getUsageDays(month, start, row.readDate('end', isInInvoiceMonth), false) : ALL_DAYS_MASK,
        kind: getChargeKind(row.readText('costType') || category),
        resource: name || globalName ? { name, globalName } : undefined,
        labelCenter: getCostCenter(row.getCell('labels'), row.getCell('projectLabels')),
        amount: isCredit ? 0 : gross,
        list: isCredit ? null : row.readExactAmount('list'),
        credits,
        day: start?.day,
        detail: start?.time,
      });
    },
    finishTable() {
      if (otherProviderRowCount === 0) return undefined;
      const { statement } = accumulator;
      if (statement.partitions.length === 0 && statement.rowsRejected === 0) {
        throw new NotBillingDataError(
          statement.source,
          `is a FOCUS file whose ${formatCount(otherProviderRowCount, 'row')} are all of other providers`,
        );
      }
      statement.rowsRead -= otherProviderRowCount;
      // A total row would hold their costs too.
      statement.statedTotal = null;
      accumulator.addNote(GCP_SPEND_MESSAGES.otherProviderRows({ rowCount: otherProviderRowCount }));
      return undefined;
    },
  };
}

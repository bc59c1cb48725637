import { toDayMask } from '../../../spend/days.ts';
import { getPacificDay } from '../../../spend/files/dates.ts';
import type { BillingLayout, BillingTable, TableReader } from '../../../spend/files/layout.ts';
import { type Credit, SOURCE_RANKS } from '../../../spend/ledger.ts';
import { createDimensionReader, SHARED_COLUMNS } from './columns.ts';
import { createLabelReader, getCreditKind, parseCreditList } from './nested.ts';

const COLUMNS = {
  ...SHARED_COLUMNS,
  account: ['accountid'],
  project: ['projectid'],
  projectNumber: ['projectnumber', 'project'],
  currency: ['costcurrency', 'currency'],
  labels: ['projectlabels'],
  sku: ['description'],
  lineItem: ['lineitem', 'lineitemid'],
  start: ['starttime'],
  cost: ['costamount', 'cost'],
  credits: ['credits'],
  credit1: ['credit1'],
  credit1Amount: ['credit1amount'],
  credit2: ['credit2'],
  credit2Amount: ['credit2amount'],
  credit3: ['credit3'],
  credit3Amount: ['credit3amount'],
} as const;

type Field = keyof typeof COLUMNS;

const LINE_ITEM = /\/services\/([^/]+)\/?(.*)$/;

/** The slugs that are not just the service's name in lower case. */
const SERVICE_NAMES = new Map([
  ['big-query', 'BigQuery'],
  ['bigquery', 'BigQuery'],
  ['cloud-sql', 'Cloud SQL'],
  ['cloud-dns', 'Cloud DNS'],
  ['pubsub', 'Cloud Pub/Sub'],
  ['container-engine', 'Kubernetes Engine'],
]);

/** The daily file export to a bucket, as CSV or JSON. It has no tax and no invoice month. */
export const legacyExportLayout: BillingLayout<Field> = {
  kind: { provider: 'gcp', layout: 'legacy', basis: 'reported', rank: SOURCE_RANKS.export },
  // The description is optional, so the line item is what names a row.
  columns: { ...COLUMNS, service: COLUMNS.lineItem },
  totalFields: ['cost'],
  hasSeparateCredits: true,
  matchesHeader: (hasField) => hasField('lineItem') && hasField('start') && hasField('cost'),
  createReader: createLegacyReader,
};

function createLegacyReader(table: BillingTable<Field>): TableReader<Field> {
  const readDimensions = createDimensionReader(table, 'cost');
  const getCostCenter = createLabelReader(table.centers);
  return {
    readRow(row) {
      const start = row.readDate('start') ?? row.throwEmptyField('start');
      const day = start.instant === undefined ? start.day : getPacificDay(start.instant);
      const dimensions = readDimensions(row);
      const [, slug = dimensions.service, item = ''] = LINE_ITEM.exec(dimensions.service) ?? [];
      const numbered = (['credit1', 'credit2', 'credit3'] as const).flatMap((field): Credit[] => {
        if (row.readText(field) !== '') row.readRequiredAmount(`${field}Amount`);
        const amount = row.readCredit(`${field}Amount`);
        return amount ? [{ kind: getCreditKind(row.readText(field)), amount }] : [];
      });
      table.accumulator.add({
        ...dimensions,
        month: day.slice(0, 7),
        monthBasis: 'usage',
        days: toDayMask(Number(day.slice(8))),
        service:
          SERVICE_NAMES.get(slug) ?? slug.replaceAll('-', ' ').replace(/\b[a-z]/g, (letter) => letter.toUpperCase()),
        sku: dimensions.sku || item,
        labelCenter: getCostCenter(undefined, row.getCell('labels')),
        amount: row.readRequiredAmount('cost'),
        credits: [...numbered, ...(row.getCell('credits') ? (row.parseCell('credits', parseCreditList) ?? []) : [])],
        day,
      });
    },
  };
}

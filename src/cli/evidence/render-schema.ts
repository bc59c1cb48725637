import { describeColumn, describeDifference, formatCitation } from '../../evidence/descriptions.ts';
import type {
  SchemaColumn,
  SchemaDifference,
  SchemaDrift,
  SchemaEvidence,
  SchemaSource,
  SchemaTable,
} from '../../model/evidence-schema.ts';
import { alignColumns } from '../../report/terminal/style.ts';
import { formatCount, formatTruncatedList } from '../../text/format.ts';
import { indentLines, renderEvidenceSection, renderGaps, trimLeadingBlankLine, truncateLines } from './render.ts';

/** Above this table count, each table is summarized in one line unless it is requested by name. */
const MAX_DETAILED_TABLES = 15;

export function renderSchema({ sources, drift, gaps }: SchemaEvidence, isRequested: boolean): string[] {
  const isDetailed = isRequested || sources.reduce((sum, { tables }) => sum + tables.length, 0) <= MAX_DETAILED_TABLES;
  const sourceLines = drift && !isRequested ? [] : sources.flatMap((source) => renderSource(source, isDetailed));
  const hint =
    sourceLines.length > 0 && !isDetailed ? ['', 'For columns, keys and relations, name tables or add --json.'] : [];
  return trimLeadingBlankLine([...sourceLines, ...hint, ...(drift ? renderDrift(drift) : []), ...renderGaps(gaps)]);
}

function renderSource(
  { path, format, dialect, dialect_assumed, files, tables, enums }: SchemaSource,
  isDetailed: boolean,
): string[] {
  const attributes = [
    format.replace('_', ' '),
    dialect_assumed ? `taken for ${dialect}` : dialect,
    files.length > 1 && formatCount(files.length, 'file'),
  ].filter(Boolean);
  const summaryRows = tables.map(({ name, kind, columns, complete }) => [
    name,
    kind,
    formatTruncatedList(
      columns.map((column) => column.name),
      6,
    ) + (complete ? '' : ' (may have more)'),
  ]);
  const types = enums.map(({ name, values }) => `${name}: ${formatTruncatedList(values, isDetailed ? 40 : 6)}`);
  return [
    '',
    `${path} (${attributes.join(', ')}): ${formatCount(tables.length, 'table')}`,
    ...indentLines([
      ...(isDetailed ? tables.flatMap(renderTable) : alignColumns(summaryRows)),
      ...renderEvidenceSection('Enums', types),
    ]),
  ];
}

function formatColumnCapabilities({ filterable, sortable, groupable, indexed }: SchemaColumn): string {
  return [filterable && 'filter', sortable && 'sort', groupable && 'group', indexed && '(indexed)']
    .filter(Boolean)
    .join(' ');
}

function renderTable(table: SchemaTable): string[] {
  const { name, kind, model, complete, primary_key, foreign_keys, indexes, checks, relations, at: location } = table;
  const attributes = [kind, model && `model ${model}`, !complete && 'may have more than is listed'].filter(Boolean);
  const rows = table.columns.map((column) => {
    const values =
      column.values && !column.type?.startsWith('enum(') ? `, one of ${formatTruncatedList(column.values, 6)}` : '';
    return [
      column.name + (column.field ? ` (${column.field})` : ''),
      describeColumn(column) + values,
      formatColumnCapabilities(column),
    ];
  });
  const constraintRows = [
    ...(primary_key.length > 0 ? [['primary key', `(${primary_key.join(', ')})`]] : []),
    ...indexes.map((index) => [
      index.unique ? 'unique' : 'index',
      [index.name, index.method, `(${index.columns.join(', ')})`, index.where && `where ${index.where}`]
        .filter(Boolean)
        .join(' '),
    ]),
    ...foreign_keys.map((key) => [
      'foreign key',
      `(${key.columns.join(', ')}) -> ${key.table}(${key.references.join(', ')})${key.on_delete ? ` on delete ${key.on_delete}` : ''}`,
    ]),
    ...checks.map(({ expression }) => ['check', expression]),
    ...relations.map((relation) => [
      relation.kind.replaceAll('_', ' '),
      `${relation.table}, through ${relation.through}`,
    ]),
  ];
  return [
    '',
    `${name} (${attributes.join(', ')})  ${formatCitation(location)}`,
    ...indentLines([...alignColumns(rows), ...alignColumns(constraintRows)]),
  ];
}

function formatDriftVerdict({ differences, tables_compared, unverified }: SchemaDrift): string {
  if (differences.length > 0) return `Drift: ${formatCount(differences.length, 'difference')}`;
  if (tables_compared === 0) return 'Nothing was compared';
  return unverified.length > 0 ? 'No certain drift' : 'No drift';
}

function renderDrift(drift: SchemaDrift): string[] {
  const { dump, source, alternatives, tables_compared, differences, unverified, ignored, not_compared } = drift;
  const formatDifference = (difference: SchemaDifference): string =>
    `${describeDifference(difference)}  ${[difference.intended_at, difference.live_at].flatMap((location) => (location ? [formatCitation(location)] : [])).join(', ')}`;
  return [
    '',
    `${formatDriftVerdict(drift)} between ${source.path} and ${dump} (${formatCount(tables_compared, 'table')} compared)`,
    ...indentLines(differences.map(formatDifference)),
    ...renderEvidenceSection(
      'Cannot tell',
      truncateLines(unverified.map((difference) => `${formatDifference(difference)} (${difference.reason})`)),
    ),
    ...renderEvidenceSection('Left out', truncateLines(ignored.map(({ table, reason }) => `${table}: ${reason}`))),
    '',
    `Not compared: ${not_compared.join('; ')}.`,
    ...(alternatives.length > 0
      ? [`To compare another source, give --from: ${formatTruncatedList(alternatives)}.`]
      : []),
  ];
}

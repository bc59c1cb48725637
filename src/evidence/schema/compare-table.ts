import type { SourceLocation } from '../../model/diagnostic.ts';
import type { Dialect, SchemaDifference } from '../../model/evidence-schema.ts';
import { type SqlExpression, walkSqlExpression } from '../sql/expression.ts';
import { normalizeSqlExpression } from '../sql/normalizer.ts';
import { getTypeFamily } from '../sql/types.ts';
import {
  type CatalogColumn,
  type CatalogKey,
  type CatalogTable,
  getKeyColumns,
  getKeyExpressions,
  type SchemaCatalog,
} from './catalog.ts';
import { formatKeyParts, formatRedactedExpression, isSimpleKey, listAllColumns } from './describe.ts';

export interface SchemaComparison {
  intended: SchemaCatalog;
  live: SchemaCatalog;
  dialect: Dialect;
  /**
   * `sql` specifies every property. `typed` models specify exact column types, and `outline` models only the type
   * family.
   */
  detail: 'sql' | 'typed' | 'outline';
}

/** Includes the reason why the difference is unverified. */
export type CandidateDifference = SchemaDifference & { unverifiedReason: string | null };

/** A key, a foreign key or a check. Two are equal when their definitions are, regardless of name. */
interface ComparableConstraint {
  object: SchemaDifference['object'];
  name: string | null;
  /** The key that pairs two constraints whose definitions differ. */
  subject: string;
  signature: string;
  displayValue: string;
  /** Its absence on the other side proves nothing. */
  optional: boolean;
  opaque: boolean;
  at: SourceLocation;
}

const OPAQUE_EXPRESSION_REASON = 'an expression could not be parsed, and a server may respell it';

export function createSchemaDifference(
  object: SchemaDifference['object'],
  table: string | null,
  name: string,
  [intended, live]: ({ displayValue: string | null; at: SourceLocation } | undefined)[],
  property: string | null = null,
): CandidateDifference {
  const change = intended && live ? 'changed' : intended ? 'only_in_source' : 'only_in_live';
  const sides = {
    intended: intended?.displayValue ?? null,
    live: live?.displayValue ?? null,
    intended_at: intended?.at ?? null,
    live_at: live?.at ?? null,
  };
  return { object, table, name, change, property, ...sides, unverifiedReason: null };
}

export function compareTable(
  comparison: SchemaComparison,
  intended: CatalogTable,
  live: CatalogTable,
): CandidateDifference[] {
  const foldCase = (name: string): string => comparison.live.foldCase(name);
  const liveColumns = new Map(listAllColumns(comparison.live, live).map((column) => [foldCase(column.name), column]));
  const differences: CandidateDifference[] = [];
  const toComparisonSide = ({ type, at }: CatalogColumn) => ({ displayValue: type, at });
  for (const column of listAllColumns(comparison.intended, intended)) {
    const other = liveColumns.get(foldCase(column.name));
    liveColumns.delete(foldCase(column.name));
    if (other) differences.push(...compareColumn(comparison, intended, column, other));
    else
      differences.push(
        createSchemaDifference('column', intended.name, column.name, [toComparisonSide(column), undefined]),
      );
  }
  for (const column of liveColumns.values())
    differences.push(
      createSchemaDifference('column', intended.name, column.name, [undefined, toComparisonSide(column)]),
    );
  return [...differences, ...compareConstraints(comparison, intended, live)];
}

function compareColumn(
  comparison: SchemaComparison,
  table: CatalogTable,
  intended: CatalogColumn,
  live: CatalogColumn,
): CandidateDifference[] {
  const differences: CandidateDifference[] = [];
  const addDifference = (
    property: string,
    formatValue: (column: CatalogColumn) => string | null,
    unverifiedReason: string | null = null,
  ): void => {
    const sides = [intended, live].map((column) => ({ displayValue: formatValue(column), at: column.at }));
    differences.push({
      ...createSchemaDifference('column', table.name, intended.name, sides, property),
      unverifiedReason,
    });
  };
  if (!isSameType(comparison, intended.type, live.type)) addDifference('type', ({ type }) => type);
  // SQLite allows nulls in a primary key without NOT NULL, which no model intends.
  const isInPrimaryKey =
    comparison.detail !== 'sql' &&
    table.keys.some((key) => key.kind === 'primary' && getKeyColumns(key).includes(intended.name));
  if (intended.nullable !== null && intended.nullable !== live.nullable && !isInPrimaryKey)
    addDifference('nullable', ({ nullable }) => String(nullable));
  if (comparison.detail !== 'sql' || intended.nullable === null) return differences;

  if (intended.autoIncrement !== live.autoIncrement)
    addDifference('auto_increment', ({ autoIncrement }) => String(autoIncrement));
  for (const [property, key] of [
    ['default', 'default'],
    ['generated', 'generated'],
    ['on_update', 'onUpdate'],
  ] as const) {
    const type = key === 'default' ? (comparison.live.enums.has(live.type ?? '') ? 'enum' : live.type) : null;
    const [expected, actual] = [intended[key], live[key]].map((value) =>
      normalizeSqlExpression(value, comparison.dialect, type),
    );
    // Postgres turns the text 'now' into the moment at which the statement ran.
    if (expected === actual || (expected === "'now'" && actual?.startsWith('@'))) continue;
    const formatValue = (column: CatalogColumn): string | null =>
      column[key] && formatRedactedExpression(column[key], column.name);
    addDifference(property, formatValue, isOpaque([intended[key], live[key]]) ? OPAQUE_EXPRESSION_REASON : null);
  }
  return differences;
}

/** Type families that a database without the first stores as one of the others. */
const FALLBACK_TYPE_FAMILIES = new Map([
  ['boolean', ['integer']],
  ['integer', ['boolean']],
  ['identifier', ['text', 'binary']],
  ['json', ['text']],
  ['enum', ['text', 'integer']],
  ['array', ['json', 'text']],
]);

function isSameType({ detail, dialect }: SchemaComparison, intended: string | null, live: string | null): boolean {
  if (intended === null || intended === live) return true;
  if (detail !== 'outline') return false;
  const [expected, actual] = [getTypeFamily(intended), getTypeFamily(live)];
  if (expected === null || actual === null) return true;
  if (expected !== actual)
    return dialect !== 'postgres'
      ? (FALLBACK_TYPE_FAMILIES.get(expected)?.includes(actual) ?? false)
      : expected === 'enum';
  const getTypeSize = (type: string | null): string | undefined => /\((.*)\)/.exec(type ?? '')?.[1];
  if (!/^(?:varchar|char|decimal|numeric)\(/.test(intended) || (dialect === 'sqlite' && !getTypeSize(live)))
    return true;
  return getTypeSize(intended) === getTypeSize(live);
}

function isOpaque(expressions: (SqlExpression | null)[]): boolean {
  return expressions.some((root) => walkSqlExpression(root).some(({ kind }) => kind === 'opaque'));
}

function compareConstraints(
  comparison: SchemaComparison,
  intended: CatalogTable,
  live: CatalogTable,
): CandidateDifference[] {
  const expected = listConstraints(comparison, comparison.intended, intended);
  const actual = listConstraints(comparison, comparison.live, live);
  const subtractConstraints = (
    constraints: ComparableConstraint[],
    others: ComparableConstraint[],
  ): ComparableConstraint[] => {
    const signatures = new Set(others.map(({ signature }) => signature));
    return [
      ...new Map(
        constraints
          .filter(({ signature }) => !signatures.has(signature))
          .map((constraint) => [constraint.signature, constraint]),
      ).values(),
    ];
  };
  const [missing, extra] = [subtractConstraints(expected, actual), subtractConstraints(actual, expected)];
  const unverifiedReason = [...missing, ...extra].some(({ opaque }) => opaque) ? OPAQUE_EXPRESSION_REASON : null;
  const differences: CandidateDifference[] = [];
  const addDifference = (
    constraint: ComparableConstraint,
    sides: (ComparableConstraint | undefined)[],
    property: string | null,
  ): void => {
    const isUnverified = sides.some((side) => side?.opaque) || (constraint.object === 'check' && property === null);
    differences.push({
      ...createSchemaDifference(
        constraint.object,
        intended.name,
        constraint.name ?? constraint.displayValue,
        sides,
        property,
      ),
      unverifiedReason: isUnverified ? unverifiedReason : null,
    });
  };
  for (const constraint of missing) {
    const counterpart =
      extra.find(
        (other) =>
          comparison.live.isSameName(other.name, constraint.name) &&
          (other.object === 'foreign_key') === (constraint.object === 'foreign_key'),
      ) ?? extra.find((other) => other.subject === constraint.subject);
    if (counterpart) extra.splice(extra.indexOf(counterpart), 1);
    if (counterpart || !constraint.optional)
      addDifference(constraint, [constraint, counterpart], counterpart ? 'definition' : null);
  }
  for (const constraint of extra) if (!constraint.optional) addDifference(constraint, [undefined, constraint], null);
  return differences;
}

function listConstraints(
  comparison: SchemaComparison,
  catalog: SchemaCatalog,
  table: CatalogTable,
): ComparableConstraint[] {
  const { dialect, detail } = comparison;
  const joinNames = (names: string[]): string => names.map((name) => comparison.live.foldCase(name)).join();
  const isExact = detail === 'sql';
  const foreignKeyColumns = new Set(
    dialect === 'mysql' ? table.foreignKeys.map(({ columns }) => joinNames(columns)) : [],
  );
  const getKeyColumnSets = (kind: CatalogKey['kind'][]): Set<string> =>
    new Set(
      table.keys
        .filter((key) => kind.includes(key.kind) && isSimpleKey(key))
        .map((key) => joinNames(getKeyColumns(key))),
    );
  const [primary, unique] = [getKeyColumnSets(['primary']), getKeyColumnSets(['primary', 'unique'])];

  const keys = table.keys.flatMap((key): ComparableConstraint[] => {
    const columns = joinNames(getKeyColumns(key));
    const isSimple = isSimpleKey(key) && key.method === null;
    // Servers and ORMs drop a key that a stronger one makes redundant.
    if (
      isSimple &&
      (key.kind === 'unique' ? primary.has(columns) : key.kind === 'index' && !isExact && unique.has(columns))
    )
      return [];
    if (!isExact && (!isSimpleKey(key) || key.parts.some((part) => part.detail.endsWith('pattern_ops')))) return [];
    const parts = key.parts.map(
      ({ value, descending, detail }) => `${normalizeSqlExpression(value, dialect)} ${descending} ${detail}`,
    );
    const displayParts = [
      key.kind === 'unique' && 'unique',
      key.method,
      `(${formatKeyParts(key).join(', ')})`,
      key.include.length > 0 && `include (${key.include.join(', ')})`,
      key.where && `where ${formatRedactedExpression(key.where)}`,
    ];
    return [
      {
        object: key.kind === 'index' ? 'index' : `${key.kind}_key`,
        name: key.name,
        subject: key.kind === 'primary' ? 'primary' : `key ${columns || parts}`,
        signature: [
          key.kind,
          ...(isExact
            ? [parts, key.method, joinNames(key.include), normalizeSqlExpression(key.where, dialect)]
            : [columns]),
        ].join('|'),
        displayValue: displayParts.filter(Boolean).join(' '),
        optional:
          key.implicit || (key.kind === 'index' && catalog === comparison.live && foreignKeyColumns.has(columns)),
        opaque: isOpaque(getKeyExpressions(key)),
        at: key.at,
      },
    ];
  });

  // NO ACTION is the default, and InnoDB makes no difference between it and RESTRICT.
  const normalizeAction = (name: string | null): string | null =>
    name === 'no action' || (name === 'restrict' && dialect === 'mysql') ? null : name;
  const foreignKeys = table.foreignKeys.map((key): ComparableConstraint => {
    const references = catalog.getReferencedColumns(key);
    const actions = [
      normalizeAction(key.onDelete) && `on delete ${key.onDelete}`,
      normalizeAction(key.onUpdate) && `on update ${key.onUpdate}`,
    ].filter(Boolean);
    return {
      object: 'foreign_key',
      name: key.name,
      subject: `foreign ${joinNames(key.columns)}`,
      signature: [
        'foreign',
        joinNames(key.columns),
        joinNames([key.table]),
        ...(isExact ? [joinNames(references), ...actions] : []),
      ].join('|'),
      displayValue: [`(${key.columns.join(', ')}) references ${key.table}(${references.join(', ')})`, ...actions].join(
        ' ',
      ),
      optional: key.optional,
      opaque: false,
      at: key.at,
    };
  });

  const checks = (isExact && table.parents.length === 0 ? table.checks : []).map(
    ({ name, test, at }): ComparableConstraint => {
      const signature = `check ${normalizeSqlExpression(test, dialect)}`;
      return {
        object: 'check',
        name,
        subject: signature,
        signature,
        displayValue: formatRedactedExpression(test),
        optional: false,
        opaque: isOpaque([test]),
        at,
      };
    },
  );
  return [...keys, ...foreignKeys, ...checks];
}

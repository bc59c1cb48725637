import type { SourceLocation } from '../../model/diagnostic.ts';
import type { Dialect } from '../../model/evidence-schema.ts';
import { getLastNameSegment, parseKeyValuePairs, toSnakeCase } from '../inflection.ts';
import {
  createOutlineValue,
  getBooleanLiteral,
  getCallChain,
  getCalleeName,
  getNumberLiteral,
  getOptionValue,
  getReturnValue,
  getStringLiteral,
  type OutlineEntry,
  type OutlineValue,
  toValueList,
} from '../outline/model.ts';
import { findNearestByPath } from '../outline/scope.ts';
import {
  type CatalogColumn,
  type CatalogKey,
  type CatalogTable,
  createCatalogColumn,
  createCatalogKey,
  createForeignKey,
  type ForeignKey,
  type ParsedSchema,
  qualifyTableName,
  SchemaCatalog,
} from '../schema/catalog.ts';
import { detectDialectFromName } from '../sql/dialect.ts';
import { createCallExpression, type SqlExpression } from '../sql/expression.ts';
import { formatSizedType, normalizeSqlType, quoteSqlString } from '../sql/types.ts';
import {
  addModelTable,
  getColumnNameForField,
  markTableUnverified,
  OPAQUE_ORM_EXPRESSION,
  type OrmModelFiles,
  parseSqlExpression,
  toLiteralExpression,
  toParsedSchemas,
} from './reader.ts';

const COLUMN_BUILDER =
  /^(?:(?:tiny|small|medium|big)?(?:int|serial)|integer|boolean|(?:tiny|medium|long)?(?:text|blob)|(?:var)?(?:char|binary)|numeric|decimal|real|float|double(?:Precision)?|jsonb?|uuid|date(?:time)?|time(?:stamp)?|year|interval|inet|cidr|macaddr8?|point|line|vector|halfvec|bit|bytea)$/;
const DEFAULT_FUNCTIONS = parseKeyValuePairs('defaultNow=now defaultRandom=gen_random_uuid');
const FACTORY_FUNCTION = /^(pg|mysql|sqlite)(Table|TableCreator|Schema|Enum|View|MaterializedView)$/;

/** A call that declares a table, a view or an enum. */
interface Declaration {
  call: OutlineValue;
  /** Drizzle's function, or the factory call that returned the called function. */
  factory: OutlineValue;
  role: string;
  dialect: Dialect;
}

interface DeclaredTable {
  table: CatalogTable;
  call: OutlineValue;
  file: string;
  dialect: Dialect;
}

/** An unresolved foreign key, added once every table has its columns. */
interface PendingForeignKey {
  columns: string[];
  /** Each is `table.field`. */
  targets: OutlineValue[];
  isSelfReference: boolean;
  at: SourceLocation;
  overrides: Partial<ForeignKey>;
}

export function readDrizzle(files: OrmModelFiles): ParsedSchema[] {
  const { sources } = files;
  const configs = sources.allFiles.filter((path) => /(?:^|\/)drizzle[\w.-]*\.config\.\w+$/.test(path));
  const useSnakeCase = configs.some((path) => /casing:\s*['"]snake_case/.test(sources.tryReadText(path)));
  const catalogs = new Map<Dialect, SchemaCatalog>();
  const declared = registerDeclarations(files, catalogs);
  const foreignKeys = declared.map((candidate) => populateTable(files, candidate, useSnakeCase));
  const byBinding = Map.groupBy(declared, ({ dialect, table }) => `${dialect} ${table.model}`);
  for (const [index, { table, dialect }] of declared.entries()) {
    for (const { columns, targets, isSelfReference, at, overrides } of foreignKeys[index] ?? []) {
      const candidates = byBinding.get(`${dialect} ${getColumnQualifier(targets[0])}`);
      const target = isSelfReference ? table : findNearestByPath(candidates, at.file)?.table;
      const references = targets.map(({ text }) => getColumnNameForField(target, getLastNameSegment(text)));
      if (target) table.foreignKeys.push(createForeignKey(columns, target.name, at, { references, ...overrides }));
      else markTableUnverified(sources, table, at, 'the table that it refers to was not found');
    }
  }
  return [...catalogs.values()].flatMap((catalog) => toParsedSchemas('drizzle', catalog));
}

/** `users` in `users.id`. */
function getColumnQualifier(column: OutlineValue | undefined): string | undefined {
  return column?.text.split('.').at(-2);
}

/** Adds every enum and view, and every table without its columns, to the catalog of its dialect. */
function registerDeclarations(files: OrmModelFiles, catalogs: Map<Dialect, SchemaCatalog>): DeclaredTable[] {
  const { sources, outlines, scope } = files;
  const declared: DeclaredTable[] = [];
  for (const { file, bindings } of outlines) {
    for (const { key, value: boundValue, line } of bindings) {
      const declaration = parseDeclaration(files, boundValue, file);
      if (!declaration) continue;
      const { call, role, dialect } = declaration;
      const catalog = catalogs.get(dialect) ?? new SchemaCatalog(dialect);
      catalogs.set(dialect, catalog);
      const at = { file, line };
      const name = resolveDeclaredName(files, declaration, file);
      if (role === 'Enum') {
        const values = scope.getEnumValues(call.items[1], file);
        if (name !== null && values) catalog.enums.set(name, { name, values, at });
        else sources.addGap(file, line, `The enum ${key} is worked out at run time`);
      } else if (name === null) {
        sources.addGap(file, line, `The name of the table ${key} is worked out at run time`);
        catalog.unnamedTableReason ??= `${file}:${line}: the name of a table is worked out at run time`;
      } else if (role.endsWith('View'))
        catalog.addTable(name, at, {
          kind: 'view',
          model: key,
          unverifiedReason: `${file}:${line}: its columns come from a query`,
        });
      else {
        const table = addModelTable(sources, catalog, name, at, { model: key });
        if (table) declared.push({ table, call, file, dialect });
      }
    }
  }
  return declared;
}

/** `pgTable(...)`, `schema.table(...)`, `pgSchema(...).table(...)`, or a function made by `pgTableCreator`. */
function parseDeclaration({ scope }: OrmModelFiles, boundValue: OutlineValue, file: string): Declaration | null {
  const [first, second] = getCallChain(boundValue);
  if (!first) return null;
  const call = second && /^(?:table|enum)$/.test(second.text) ? second : first;
  const callee = createOutlineValue('name', first.text.replace(/\.(?:table|enum)$/, ''), first.line);
  const factory = call === first ? scope.resolveValue(callee, file) : first;
  const [, family = '', factoryKind = ''] = FACTORY_FUNCTION.exec(getCalleeName(factory)) ?? [];
  const dialect = detectDialectFromName(family);
  if (!dialect || (factory.kind === 'name' && (factoryKind === 'Schema' || factoryKind === 'TableCreator')))
    return null;
  const role = getCalleeName(call) === 'enum' ? 'Enum' : factoryKind;
  // MySQL's enum is a column type, not a schema object.
  return role === 'Enum' && dialect !== 'postgres' ? null : { call, factory, role, dialect };
}

/** Null when any part of the name is computed at run time. */
function resolveDeclaredName(
  { scope }: OrmModelFiles,
  { call, factory, role, dialect }: Declaration,
  file: string,
): string | null {
  const declaredName = getStringLiteral(scope.resolveValue(call.items[0], file));
  if (declaredName === null) return null;
  if (role === 'Schema' && dialect === 'postgres') {
    const schema = getStringLiteral(scope.resolveValue(factory.items[0], file));
    return schema === null ? null : qualifyTableName(schema, declaredName);
  }
  if (role !== 'TableCreator') return declaredName;
  const result = factory.items[0]?.kind === 'function' ? getReturnValue(factory.items[0]) : undefined;
  if (result?.kind === 'name') return declaredName;
  const name = result?.kind === 'template' ? result.text.replace(/\$\{\w+\}/, () => declaredName) : null;
  return name?.includes('${') ? null : name;
}

/** Adds the table's columns, keys and checks, and returns its foreign keys. */
function populateTable(files: OrmModelFiles, declared: DeclaredTable, useSnakeCase: boolean): PendingForeignKey[] {
  const { sources, scope } = files;
  const { table, call, file } = declared;
  const foreignKeys: PendingForeignKey[] = [];
  const record = scope.resolveValue(getReturnValue(call.items[1]), file);
  if (record?.kind !== 'record')
    markTableUnverified(sources, table, table.at, 'its columns are worked out at run time');
  for (const entry of scope.expandEntries(record, file)) {
    const at = { file: scope.getEntryFile(entry) ?? file, line: entry.line };
    if (entry.key === '...') markTableUnverified(sources, table, at, 'some of its columns are worked out at run time');
    else addColumn(files, declared, entry, useSnakeCase, at, foreignKeys);
  }
  const extraConfig = getReturnValue(call.items[2]);
  for (const item of extraConfig?.kind === 'record'
    ? extraConfig.entries.map((entry) => entry.value)
    : toValueList(extraConfig))
    addConstraint(files, declared, item, foreignKeys);
  return foreignKeys;
}

/** A `sql` template, with `${table.column}` turned into the column's name. */
function toSqlExpression(node: OutlineValue | undefined, { table, dialect }: DeclaredTable): SqlExpression | null {
  const result = getReturnValue(node);
  if (result?.kind !== 'call') return toLiteralExpression(result);
  if (getCalleeName(result) !== 'sql') return OPAQUE_ORM_EXPRESSION;
  const text = result.items[0]?.text.replace(/\$\{\w+\.(\w+)\}/g, (_, name: string) =>
    dialect === 'mysql' ? getColumnNameForField(table, name) : `"${getColumnNameForField(table, name)}"`,
  );
  return parseSqlExpression(text ?? '', dialect);
}

function addColumn(
  files: OrmModelFiles,
  declared: DeclaredTable,
  entry: OutlineEntry,
  useSnakeCase: boolean,
  at: SourceLocation,
  foreignKeys: PendingForeignKey[],
): void {
  const { table, dialect } = declared;
  const [builder, ...chainedCalls] = getCallChain(files.scope.resolveValue(entry.value, at.file));
  const findChainedCall = (...names: string[]): OutlineValue | undefined =>
    chainedCalls.find(({ text }) => names.includes(text));
  const { type, values } = getColumnType(files, builder, at.file, dialect);
  const name = getStringLiteral(builder?.items[0]) ?? (useSnakeCase ? toSnakeCase(entry.key) : entry.key);
  const isAutoIncrement =
    /serial$/.test(getCalleeName(builder)) ||
    findChainedCall('autoincrement', 'generatedAlwaysAsIdentity', 'generatedByDefaultAsIdentity') !== undefined;
  const builtIn = DEFAULT_FUNCTIONS.get(findChainedCall(...DEFAULT_FUNCTIONS.keys())?.text ?? '');
  const column: CatalogColumn = createCatalogColumn(name, at, {
    field: entry.key,
    type: type && type + (findChainedCall('array') ? '[]' : ''),
    nullable: findChainedCall('notNull', 'primaryKey') || isAutoIncrement ? false : type === null ? null : true,
    autoIncrement:
      isAutoIncrement ||
      getBooleanLiteral(getOptionValue(findChainedCall('primaryKey')?.items[0], 'autoIncrement')) === true,
    default: builtIn ? createCallExpression(builtIn) : toSqlExpression(findChainedCall('default')?.items[0], declared),
    generated: findChainedCall('generatedAlwaysAs') ? OPAQUE_ORM_EXPRESSION : null,
    values,
  });
  table.columns.push(column);
  if (type === null)
    markTableUnverified(
      files.sources,
      table,
      at,
      `${entry.key} is built by the project's own code, so its type is unknown`,
    );
  if (findChainedCall('primaryKey')) table.keys.push(createCatalogKey('primary', [name], at));
  if (findChainedCall('unique') || (dialect === 'mysql' && getCalleeName(builder) === 'serial'))
    table.keys.push(createCatalogKey('unique', [name], at));
  const [target, actions] = findChainedCall('references')?.items ?? [];
  const overrides = {
    onDelete: getStringLiteral(getOptionValue(actions, 'onDelete')),
    onUpdate: getStringLiteral(getOptionValue(actions, 'onUpdate')),
  };
  if (target)
    foreignKeys.push({
      columns: [name],
      targets: toValueList(getReturnValue(target)),
      isSelfReference: false,
      at,
      overrides,
    });
}

function getColumnType(
  files: OrmModelFiles,
  builder: OutlineValue | undefined,
  file: string,
  dialect: Dialect,
): Pick<CatalogColumn, 'type' | 'values'> {
  const name = getCalleeName(builder);
  const settings = builder?.items.find(({ kind }) => kind === 'record');
  if (name === 'mysqlEnum') {
    const values = files.scope.getEnumValues(builder?.items.at(-1), file);
    return { type: values && `enum(${values.map(quoteSqlString)})`, values };
  }
  if (!builder || !COLUMN_BUILDER.test(name)) {
    const enumDeclaration = builder && files.scope.resolveValue({ ...builder, kind: 'name' }, file);
    return {
      type: /^(?:pgEnum|enum)$/.test(getCalleeName(enumDeclaration))
        ? getStringLiteral(enumDeclaration?.items[0])
        : null,
      values: null,
    };
  }
  const sizes = ['length', 'dimensions', 'precision', 'scale', 'fsp'].map((key) =>
    getNumberLiteral(files.scope.resolveValue(getOptionValue(settings, key), file)),
  );
  const base = name === 'int' && dialect === 'sqlite' ? 'integer' : toSnakeCase(name).replace('_', ' ');
  const zone = getBooleanLiteral(getOptionValue(settings, 'withTimezone')) ? ' with time zone' : '';
  const sign = getBooleanLiteral(getOptionValue(settings, 'unsigned')) ? ' unsigned' : '';
  return {
    type: normalizeSqlType(formatSizedType(base, sizes) + zone + sign, dialect),
    values: files.scope.getEnumValues(getOptionValue(settings, 'enum'), file),
  };
}

function addConstraint(
  { sources }: OrmModelFiles,
  declared: DeclaredTable,
  item: OutlineValue,
  foreignKeys: PendingForeignKey[],
): void {
  const { table, file } = declared;
  const [first, ...chainedCalls] = getCallChain(item);
  const at = { file, line: item.line };
  const findChainedCall = (...names: string[]): OutlineValue | undefined =>
    chainedCalls.find(({ text }) => names.includes(text));
  const settings = first?.items.find(({ kind }) => kind === 'record');
  const getColumnNames = (nodes: OutlineValue[]): string[] =>
    nodes.map(({ text }) => getColumnNameForField(table, getLastNameSegment(text)));
  const kind = getCalleeName(first);
  if (kind === 'primaryKey')
    table.keys.push(
      createCatalogKey(
        'primary',
        getColumnNames(settings ? toValueList(getOptionValue(settings, 'columns')) : (first?.items ?? [])),
        at,
      ),
    );
  else if (kind === 'foreignKey') {
    const overrides = {
      name: getStringLiteral(getOptionValue(settings, 'name')),
      onDelete: getStringLiteral(findChainedCall('onDelete')?.items[0]),
      onUpdate: getStringLiteral(findChainedCall('onUpdate')?.items[0]),
    };
    const [columns, targets] = [
      toValueList(getOptionValue(settings, 'columns')),
      toValueList(getOptionValue(settings, 'foreignColumns')),
    ];
    foreignKeys.push({
      columns: getColumnNames(columns),
      targets,
      isSelfReference: getColumnQualifier(columns[0]) === getColumnQualifier(targets[0]),
      at,
      overrides,
    });
  } else if (kind === 'check')
    table.checks.push({
      name: getStringLiteral(first?.items[0]),
      test: toSqlExpression(first?.items[1], declared) ?? OPAQUE_ORM_EXPRESSION,
      column: null,
      at,
    });
  else if (/^(?:index|uniqueIndex|unique)$/.test(kind)) {
    const indexArguments = findChainedCall('on', 'onOnly', 'using')?.items ?? [];
    const method = getStringLiteral(indexArguments[0]);
    const parts = indexArguments.slice(method ? 1 : 0).map((node): CatalogKey['parts'][number] => {
      const chain = getCallChain(node);
      // `table.name` or `table.name.desc()`
      const field = (chain[0] ? /^\w+\.(\w+)\.\w+$/.exec(chain[0].text) : /\.(\w+)$/.exec(node.text))?.[1];
      const value: SqlExpression = field
        ? { kind: 'column', name: getColumnNameForField(table, field) }
        : (toSqlExpression(node, declared) ?? OPAQUE_ORM_EXPRESSION);
      return { value, descending: chain.some((candidate) => getCalleeName(candidate) === 'desc'), detail: '' };
    });
    const overrides = {
      name: getStringLiteral(first?.items[0]),
      parts,
      method: method === 'btree' ? null : method,
      where: toSqlExpression(findChainedCall('where')?.items[0], declared),
    };
    table.keys.push(createCatalogKey(kind === 'index' ? 'index' : 'unique', [], at, overrides));
  } else if (kind !== 'pgPolicy')
    markTableUnverified(sources, table, at, 'this key or index is worked out at run time');
}

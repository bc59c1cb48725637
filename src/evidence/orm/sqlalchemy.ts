import type { SourceLocation } from '../../model/diagnostic.ts';
import { getLastNameSegment, parseKeyValuePairs, toSnakeCase } from '../inflection.ts';
import {
  createOutlineValue,
  getBooleanLiteral,
  getBooleanOption,
  getCalleeName,
  getNumberLiteral,
  getOptionValue,
  getStringLiteral,
  getStringLiterals,
  type OutlineDefinition,
  type OutlineField,
  type OutlineValue,
  toValueList,
} from '../outline/model.ts';
import { getBaseTypeName, mergeInheritedFields } from '../outline/scope.ts';
import {
  type CatalogTable,
  createCatalogColumn,
  createCatalogKey,
  createForeignKey,
  getKeyColumns,
  type ParsedSchema,
  qualifyTableName,
  SchemaCatalog,
} from '../schema/catalog.ts';
import type { SqlExpression } from '../sql/expression.ts';
import { formatSizedType } from '../sql/types.ts';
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

/** SQLAlchemy's types and Python's, in lower case. Others of SQLAlchemy's are named as in SQL. */
const COLUMN_TYPES = parseKeyValuePairs(
  `int=integer biginteger=bigint smallinteger=smallint str=varchar string=varchar unicode=varchar emailstr=varchar
  autostring=varchar unicodetext=text bool=boolean datetime=timestamp timedelta=interval largebinary=blob bytes=blob
  pickletype=blob dict=json`,
);
const SQL_TYPES =
  /^(?:integer|bigint|smallint|tinyint|varchar|char|(?:medium|long)?text|boolean|date|time|timestamp|interval|float|double|real|numeric|decimal|jsonb?|uuid|enum|array|blob|bytea|inet|tsvector)$/;
const FIELDLESS_BASE =
  /^(?:Base|Model|DeclarativeBase|SQLModel|MappedAsDataclass|AsyncAttrs|object|Generic|UserMixin)$/;

export function readSqlAlchemy(files: OrmModelFiles): ParsedSchema[] {
  const { sources, outlines, scope } = files;
  const catalog = new SchemaCatalog(null);
  const tables = new Map<OutlineDefinition, CatalogTable>();
  const definitions = outlines
    .flatMap((outline) => outline.definitions)
    .map((definition) => ({ definition, ...scope.getInheritanceChain(definition) }));

  for (const { definition, chain, unknown: unresolvedBases } of definitions.sort(
    (a, b) => a.chain.length - b.chain.length,
  )) {
    const { file, line } = definition;
    const getClassAttribute = (name: string): OutlineValue | null | undefined =>
      definition.fields.find((field) => field.name === name)?.value;
    const parent = chain.slice(1).find((base) => tables.has(base));
    const inherited = new Set(parent ? scope.getInheritanceChain(parent).chain : []);
    const fields = mergeInheritedFields(chain.filter((candidate) => !inherited.has(candidate)));
    const sqlModel = getBooleanLiteral(getOptionValue({ entries: definition.options }, 'table')) === true;
    const hasPrimaryKey = fields.some((field) => getBooleanLiteral(getOptionValue(field.value, 'primary_key')));
    const computedNameField = mergeInheritedFields(chain).find(
      (field) => field.name === '__tablename__' && field.value?.kind !== 'text',
    );
    // Flask-SQLAlchemy names the table of a class that has a primary key.
    const implicitName = sqlModel
      ? definition.name.toLowerCase()
      : hasPrimaryKey && (computedNameField || unresolvedBases.some((base) => /\.Model$/.test(base)))
        ? toSnakeCase(definition.name)
        : null;
    const name = getBooleanLiteral(getClassAttribute('__abstract__'))
      ? null
      : (getStringLiteral(scope.resolveValue(getClassAttribute('__tablename__') ?? undefined, file)) ?? implicitName);
    const settings = toValueList(fields.find((field) => field.name === '__table_args__')?.value);
    const schema = settings.map((item) => getStringLiteral(getOptionValue(item, 'schema'))).find(Boolean) ?? null;
    // A subclass with no table of its own adds its columns to its parent's.
    const table =
      name === null
        ? parent && tables.get(parent)
        : addModelTable(sources, catalog, qualifyTableName(schema, name), { file, line }, { model: definition.name });
    if (getClassAttribute('__table__')?.kind === 'call')
      addTableCall(files, catalog, getClassAttribute('__table__'), file, definition.name);
    if (!table) continue;
    tables.set(definition, table);
    if (computedNameField && name === implicitName)
      markTableUnverified(sources, table, table.at, 'its name is worked out at run time');
    for (const base of unresolvedBases.filter((candidate) => !FIELDLESS_BASE.test(getBaseTypeName(candidate))))
      markTableUnverified(sources, table, table.at, `its base ${base} was not found`);
    for (const field of fields) addField(files, table, field, field.owner.file, sqlModel);
    for (const item of settings) addConstraint(files, table, item, file);
  }

  for (const { file, bindings, calls } of outlines) {
    for (const call of [...bindings.map((binding) => binding.value), ...calls])
      addTableCall(files, catalog, call, file, null);
    for (const call of calls.filter((candidate) => getCalleeName(candidate) === 'Index')) {
      const owner = scope.findDefinition(call.items[1]?.text.split('.')[0] ?? '', file);
      const table = owner && tables.get(owner);
      if (table) addConstraint(files, table, call, file);
    }
  }
  const byModel = new Map([...tables].map(([definition, table]) => [definition.name, table]));
  for (const table of catalog.tables.values()) {
    for (const key of table.foreignKeys) {
      const target = catalog.getTable(key.table) ?? byModel.get(key.table);
      key.table = target?.name ?? key.table;
      const column = catalog.getColumn(table, key.columns[0] ?? '');
      if (column && target) column.type ??= catalog.getColumn(target, key.references[0] ?? '')?.type ?? null;
    }
  }
  return toParsedSchemas('sqlalchemy', catalog);
}

function addTableCall(
  files: OrmModelFiles,
  catalog: SchemaCatalog,
  call: OutlineValue | null | undefined,
  file: string,
  model: string | null,
): void {
  const name = call?.kind === 'call' && getCalleeName(call) === 'Table' ? getStringLiteral(call.items[0]) : null;
  const schema = getStringLiteral(getOptionValue(call, 'schema'));
  const table =
    call &&
    name !== null &&
    addModelTable(files.sources, catalog, qualifyTableName(schema, name), { file, line: call.line }, { model });
  if (!table) return;
  if (getOptionValue(call, 'autoload_with'))
    markTableUnverified(files.sources, table, table.at, 'its columns are loaded from the database');
  for (const item of call.items) {
    if (getCalleeName(item) === 'Column')
      addColumn(files, table, { name: '', type: null, optional: false, line: item.line }, item, file);
  }
  for (const item of call.items) addConstraint(files, table, item, file);
}

function addField(
  files: OrmModelFiles,
  table: CatalogTable,
  field: OutlineField,
  file: string,
  sqlModel: boolean,
): void {
  const unwrappedValue = /^(?:deferred|column_property)$/.test(getCalleeName(field.value))
    ? field.value?.items[0]
    : field.value;
  const call = getOptionValue(unwrappedValue, 'sa_column') ?? unwrappedValue;
  if (field.name.startsWith('__')) return;
  if (call?.kind === 'call' && /^(?:Column|mapped_column)$/.test(getCalleeName(call)))
    addColumn(files, table, field, call, file);
  else if (
    sqlModel
      ? field.type &&
        field.decorators.length === 0 &&
        getCalleeName(call) !== 'Relationship' &&
        !/ClassVar/.test(field.type)
      : !call && /\bMapped\[/.test(field.type ?? '')
  ) {
    addColumn(
      files,
      table,
      field,
      getCalleeName(call) === 'Field' && call ? call : createOutlineValue('call', '', field.line),
      file,
    );
  }
}

function addColumn(
  files: OrmModelFiles,
  table: CatalogTable,
  field: Pick<OutlineField, 'name' | 'type' | 'optional' | 'line'>,
  call: OutlineValue,
  file: string,
): void {
  const at: SourceLocation = { file, line: field.line };
  const positional = getCalleeName(call) === 'Field' ? [] : call.items;
  const name = getStringLiteral(positional[0]) ?? getStringLiteral(getOptionValue(call, 'name')) ?? field.name;
  if (table.columns.some((column) => column.name === name)) return;
  const reference = positional.find((item) => getCalleeName(item) === 'ForeignKey');
  let declaredType =
    getOptionValue(call, 'type_') ??
    getOptionValue(call, 'sa_type') ??
    positional.find(
      (item) =>
        item.kind !== 'text' &&
        !/^(?:ForeignKey|Identity|Sequence|Computed|CheckConstraint)$/.test(getCalleeName(item)),
    );
  while (declaredType?.target) declaredType = declaredType.target;
  const annotatedType =
    /^[\w.]+/.exec(
      field.type?.replace(/^[\w.]*Mapped\[|["']/g, '').replace(/^(?:typing\.)?Optional\[|^None \| /, '') ?? '',
    )?.[0] ?? '';
  const lowercaseType = getLastNameSegment(
    declaredType ? declaredType.text : reference ? '' : annotatedType,
  ).toLowerCase();
  const base = COLUMN_TYPES.get(lowercaseType) ?? (SQL_TYPES.test(lowercaseType) ? lowercaseType : null);
  const getSize = (node: OutlineValue | undefined): string | null =>
    getNumberLiteral(files.scope.resolveValue(node, file));
  const sizes = [
    ...(declaredType?.items ?? []),
    ...['length', 'precision', 'scale'].map((key) => getOptionValue(declaredType, key)),
    getOptionValue(call, 'max_length'),
  ].map(getSize);
  const primary = getBooleanLiteral(getOptionValue(call, 'primary_key')) === true;
  // An `Annotated` alias can add column settings.
  const aliased = files.scope
    .resolveValue(createOutlineValue('name', annotatedType, field.line), file)
    .text.includes('Annotated[');
  if (aliased)
    markTableUnverified(files.sources, table, at, `the settings that ${annotatedType} gives ${name} are not read`);
  table.columns.push(
    createCatalogColumn(name, at, {
      field: field.name || null,
      type: base && (/^(?:varchar|char|numeric|decimal)$/.test(base) ? formatSizedType(base, sizes) : base),
      nullable:
        !primary &&
        getBooleanOption(call, 'nullable', field.type === null || getCalleeName(call) === 'Column' || field.optional),
      default: getDefaultExpression(files, getOptionValue(call, 'server_default')),
      values: base === 'enum' ? getStringLiterals(declaredType?.items ?? []) : null,
    }),
  );
  const key = table.keys.find(({ kind }) => kind === 'primary');
  if (primary && key) key.parts = createCatalogKey('primary', [...getKeyColumns(key), name], at).parts;
  else if (primary) table.keys.push(createCatalogKey('primary', [name], at));
  if (getBooleanLiteral(getOptionValue(call, 'unique'))) table.keys.push(createCatalogKey('unique', [name], at));
  else if (getBooleanLiteral(getOptionValue(call, 'index'))) table.keys.push(createCatalogKey('index', [name], at));
  const target = reference?.items[0] ?? getOptionValue(call, 'foreign_key');
  if (target) addReference(table, [name], [target], reference ?? call, at);
}

function getDefaultExpression(
  { dialect }: OrmModelFiles,
  defaultValue: OutlineValue | undefined,
): SqlExpression | null {
  const sql = getCalleeName(defaultValue) === 'text' ? getStringLiteral(defaultValue?.items[0]) : null;
  if (sql) return parseSqlExpression(sql, dialect);
  return defaultValue?.text.includes('func.')
    ? parseSqlExpression(`${getCalleeName(defaultValue)}()`, dialect)
    : toLiteralExpression(defaultValue);
}

/** Each target is `table.column` or `Model.column`. */
function addReference(
  table: CatalogTable,
  columns: string[],
  targets: OutlineValue[],
  call: OutlineValue,
  at: SourceLocation,
): void {
  const getReferentialAction = (key: string): string | null =>
    getStringLiteral(getOptionValue(call, key))?.toLowerCase() ?? null;
  const name = targets[0]?.text.replace(/^public\.|(?:\.c)?\.\w+$/g, '') ?? '';
  table.foreignKeys.push(
    createForeignKey(columns, name, at, {
      references: targets.map(({ text }) => getLastNameSegment(text)),
      onDelete: getReferentialAction('ondelete'),
      onUpdate: getReferentialAction('onupdate'),
    }),
  );
}

function addConstraint({ dialect }: OrmModelFiles, table: CatalogTable, call: OutlineValue, file: string): void {
  const at = { file, line: call.line };
  const kind = getCalleeName(call);
  const name = getStringLiteral(getOptionValue(call, 'name'));
  const getColumnNames = (nodes: OutlineValue[]): string[] =>
    nodes.map((node) =>
      node.kind === 'text' ? node.text : getColumnNameForField(table, getLastNameSegment(node.text)),
    );
  if (kind === 'ForeignKeyConstraint')
    addReference(table, getColumnNames(toValueList(call.items[0])), toValueList(call.items[1]), call, at);
  if (kind === 'CheckConstraint')
    table.checks.push({
      name,
      test: call.items[0]?.kind === 'text' ? parseSqlExpression(call.items[0].text, dialect) : OPAQUE_ORM_EXPRESSION,
      column: null,
      at,
    });
  if (kind === 'UniqueConstraint')
    table.keys.push(createCatalogKey('unique', getColumnNames(call.items), at, { name }));
  if (kind === 'PrimaryKeyConstraint') {
    const columns = getColumnNames(call.items);
    table.keys = [
      createCatalogKey('primary', columns, at, { name }),
      ...table.keys.filter((key) => key.kind !== 'primary'),
    ];
    for (const column of table.columns) if (columns.includes(column.name)) column.nullable = false;
  }
  if (kind !== 'Index') return;
  const [indexName, ...parts] = call.items;
  const where = call.entries.some(({ key }) => key.endsWith('_where')) ? OPAQUE_ORM_EXPRESSION : null;
  const key = createCatalogKey(
    getBooleanLiteral(getOptionValue(call, 'unique')) ? 'unique' : 'index',
    getColumnNames(parts),
    at,
    {
      name: getStringLiteral(indexName),
      where,
    },
  );
  for (const [index, part] of key.parts.entries())
    if (parts[index]?.kind === 'call') part.value = OPAQUE_ORM_EXPRESSION;
  table.keys.push(key);
}

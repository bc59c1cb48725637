import type { SourceLocation } from '../../model/diagnostic.ts';
import { parseKeyValuePairs, pluralizeWord, singularizeWord } from '../inflection.ts';
import {
  getBooleanLiteral,
  getBooleanOption,
  getCalleeName,
  getNumberLiteral,
  getOptionValue,
  getReturnValue,
  getStringLiteral,
  type OutlineValue,
  toValueList,
} from '../outline/model.ts';
import {
  type CatalogColumn,
  type CatalogTable,
  createCatalogColumn,
  createCatalogKey,
  createForeignKey,
  type ForeignKey,
  getKeyColumns,
  type SchemaCatalog,
} from '../schema/catalog.ts';
import { dropColumn, renameColumn, renameTable } from '../schema/edits.ts';
import type { EvidenceSources } from '../sources.ts';
import type { SqlExpression } from '../sql/expression.ts';
import { formatSqlExpression } from '../sql/normalizer.ts';
import { formatSizedType } from '../sql/types.ts';
import { markTableUnverified, parseSqlExpression, toLiteralExpression } from './reader.ts';

export interface RailsMigrationContext {
  sources: EvidenceSources;
  catalog: SchemaCatalog;
  file: string;
}

const COLUMN_TYPES = parseKeyValuePairs(
  'string=varchar datetime=timestamp binary=blob primary_key=bigint serial=integer bigserial=bigint',
);
/** `add_column :users, :age` does what `t.column :age` does inside a block for that table. */
const TABLE_BLOCK_METHODS = parseKeyValuePairs(
  `add_column=column remove_column=remove remove_columns=remove rename_column=rename change_column=change
  change_column_null=change_null change_column_default=change_default add_index=index remove_index=remove_index
  rename_index=rename_index add_reference=references add_belongs_to=references remove_reference=remove_references
  remove_belongs_to=remove_references add_timestamps=timestamps remove_timestamps=remove_timestamps
  add_foreign_key=foreign_key remove_foreign_key=remove_foreign_key add_check_constraint=check_constraint
  remove_check_constraint=remove_check_constraint add_unique_constraint=unique_constraint`,
);
const SCHEMA_CHANGE_METHOD =
  /^(?:add|remove|create|drop|rename|change)_(?!function|trigger|schema|column_comment|table_comment)|^(?:execute|revert)$/;

export function applyRailsSteps(context: RailsMigrationContext, calls: OutlineValue[]): void {
  const { sources, catalog, file } = context;
  for (const call of calls) {
    const at = { file, line: call.line };
    const methodName = getCalleeName(call);
    const [first, second] = call.items;
    const name = getStringLiteral(first)?.replace(/^public\./, '') ?? null;
    const table = name === null ? undefined : catalog.getTable(name);
    const blockMethod = TABLE_BLOCK_METHODS.get(methodName);
    if (/^(?:reversible|up|up_only|safety_assured|say_with_time|transaction|suppress_messages)$/.test(methodName))
      applyRailsSteps(context, call.block);
    else if (methodName === 'create_table' && name !== null) createTable(context, name, call, at);
    else if (methodName === 'create_join_table' && name !== null && second)
      createJoinTable(context, [name, second.text], call, at);
    else if (methodName === 'create_enum' && name !== null)
      catalog.enums.set(name, { name, values: toValueList(second).map(({ text }) => text), at });
    else if (/^create_(?:view|virtual_table)$/.test(methodName) && name !== null) {
      catalog.addTable(name, at, {
        kind: methodName === 'create_view' ? 'view' : 'table',
        role: 'unmanaged',
        unverifiedReason: `${file}:${at.line}: its columns are not read`,
      });
    } else if (methodName === 'drop_table' && name !== null) catalog.tables.delete(name);
    else if (table && methodName === 'rename_table' && second)
      renameWithIndexes(table, () => renameTable(catalog, table, second.text));
    else if (table && methodName === 'change_table') applyBlock(context, table, call);
    else if (table && blockMethod)
      applyTableChange(context, table, blockMethod, { ...call, items: call.items.slice(1) }, at);
    else if (mayChangeSchema(call)) {
      if (methodName === 'execute' && /^\s*(?:update|insert|delete)\b/i.test(name ?? '')) continue;
      sources.addGap(
        file,
        call.line,
        'This step is raw SQL, depends on a condition or names an unknown table, and was not applied',
      );
      catalog.unverifiedReason ??= `${file}:${call.line}: a step was not applied`;
    }
  }
}

function mayChangeSchema(step: OutlineValue): boolean {
  if (step.kind !== 'call') return /\b(?:add|remove|create|drop|rename|change)_[a-z]+\b/.test(step.text);
  return SCHEMA_CHANGE_METHOD.test(getCalleeName(step)) || containsSchemaChange(step.block);
}

function containsSchemaChange(block: OutlineValue[]): boolean {
  return block.some(
    (call) =>
      getCalleeName(call) !== 'down' &&
      (SCHEMA_CHANGE_METHOD.test(getCalleeName(call)) || containsSchemaChange(call.block)),
  );
}

function applyBlock(context: RailsMigrationContext, table: CatalogTable, { block }: OutlineValue): void {
  for (const call of block) {
    const at = { file: context.file, line: call.line };
    if (call.kind === 'call' && call.text.includes('.') && call.block.length === 0)
      applyTableChange(context, table, getCalleeName(call), call, at);
    else markTableUnverified(context.sources, table, at, 'this step is worked out at run time');
  }
}

function createTable(context: RailsMigrationContext, name: string, call: OutlineValue, at: SourceLocation): void {
  const table = context.catalog.addTable(name, at);
  const id = getOptionValue(call, 'id');
  const keys = getOptionValue(call, 'primary_key');
  const primary = keys ? toValueList(keys).map(({ text }) => text) : ['id'];
  if (getBooleanLiteral(id) !== false) {
    const type = getStringLiteral(id) ?? getStringLiteral(getOptionValue(id, 'type')) ?? 'bigint';
    if (keys?.kind !== 'list')
      table.columns.push(
        createCatalogColumn(primary[0] ?? 'id', at, {
          type: COLUMN_TYPES.get(type) ?? type,
          nullable: false,
          autoIncrement: /int|serial/.test(type),
        }),
      );
    table.keys.push(createCatalogKey('primary', primary, at));
  }
  applyBlock(context, table, call);
}

function createJoinTable(
  context: RailsMigrationContext,
  names: string[],
  call: OutlineValue,
  at: SourceLocation,
): void {
  const columns = names.map((name) =>
    createCatalogColumn(`${singularizeWord(name)}_id`, at, { type: 'bigint', nullable: false }),
  );
  applyBlock(
    context,
    context.catalog.addTable(getStringLiteral(getOptionValue(call, 'table_name')) ?? names.toSorted().join('_'), at, {
      columns,
    }),
    call,
  );
}

function getDefaultExpression(node: OutlineValue | undefined): SqlExpression | null {
  return node?.kind === 'function'
    ? parseSqlExpression(getReturnValue(node)?.text ?? '', null)
    : toLiteralExpression(node);
}

function buildColumn(name: string, type: string, call: OutlineValue, at: SourceLocation): CatalogColumn {
  const declaredType = type === 'virtual' ? (getStringLiteral(getOptionValue(call, 'type')) ?? '') : type;
  const base =
    getStringLiteral(getOptionValue(call, 'enum_type')) ??
    (declaredType === 'integer' && getNumberLiteral(getOptionValue(call, 'limit')) === '8'
      ? 'bigint'
      : (COLUMN_TYPES.get(declaredType) ?? declaredType));
  const sizes =
    base === 'varchar'
      ? [getOptionValue(call, 'limit')]
      : base === 'decimal' && getOptionValue(call, 'scale')
        ? [getOptionValue(call, 'precision'), getOptionValue(call, 'scale')]
        : [];
  const generated = getStringLiteral(getOptionValue(call, 'as'));
  return createCatalogColumn(name, at, {
    type:
      formatSizedType(base, sizes.map(getNumberLiteral)) +
      (getBooleanLiteral(getOptionValue(call, 'array')) ? '[]' : ''),
    nullable: getBooleanOption(call, 'null', !/^primary_key$|serial$/.test(type)),
    default: getDefaultExpression(getOptionValue(call, 'default')),
    generated: generated === null ? null : parseSqlExpression(generated, null),
  });
}

function getDefaultIndexName(table: CatalogTable, columns: string[]): string {
  return `index_${table.name}_on_${columns.join('_and_')}`;
}

/** Rails renames indexes that have the default name along with their table or column. */
function renameWithIndexes(table: CatalogTable, rename: () => void): void {
  const defaultNamedKeys = table.keys.filter((key) => key.name === getDefaultIndexName(table, getKeyColumns(key)));
  rename();
  for (const key of defaultNamedKeys) key.name = getDefaultIndexName(table, getKeyColumns(key));
}

/** Whether an option such as `index:` is set, to `true` or to a hash of settings. */
function isOptionEnabled(call: OutlineValue, key: string): boolean {
  return getOptionValue(call, key) !== undefined && getBooleanLiteral(getOptionValue(call, key)) !== false;
}

function addIndex(
  table: CatalogTable,
  names: string[],
  settings: OutlineValue | undefined,
  at: SourceLocation,
  unique: boolean = false,
): void {
  const where = getStringLiteral(getOptionValue(settings, 'where'));
  const method = getStringLiteral(getOptionValue(settings, 'using') ?? getOptionValue(settings, 'type'));
  const key = createCatalogKey(
    unique || getBooleanLiteral(getOptionValue(settings, 'unique')) ? 'unique' : 'index',
    names,
    at,
    {
      name: getStringLiteral(getOptionValue(settings, 'name')) ?? getDefaultIndexName(table, names),
      where: where === null ? null : parseSqlExpression(where, null),
      method: method === 'btree' ? null : method,
    },
  );
  for (const [index, part] of key.parts.entries()) {
    const name = names[index] ?? '';
    const getColumnSetting = (setting: string): OutlineValue | undefined =>
      getOptionValue(getOptionValue(settings, setting), name) ?? getOptionValue(settings, setting);
    const length = getNumberLiteral(getColumnSetting('length'));
    if (/\W/.test(name)) part.value = parseSqlExpression(name, null);
    Object.assign(part, {
      descending: getColumnSetting('order')?.text === 'desc',
      detail: length ? `(${length})` : (getStringLiteral(getColumnSetting('opclass')) ?? ''),
    });
  }
  table.keys.push(key);
}

function addForeignKey(
  table: CatalogTable,
  column: string[],
  target: string,
  settings: OutlineValue | undefined,
  at: SourceLocation,
): void {
  const getReferentialAction = (key: string): string | null =>
    getStringLiteral(getOptionValue(settings, key))?.replace('nullify', 'set null') ?? null;
  const references = toValueList(getOptionValue(settings, 'primary_key')).map(({ text }) => text);
  const overrides = {
    name: getStringLiteral(getOptionValue(settings, 'name')),
    references,
    onDelete: getReferentialAction('on_delete'),
    onUpdate: getReferentialAction('on_update'),
  };
  table.foreignKeys.push(createForeignKey(column, target.replace(/^public\./, ''), at, overrides));
}

function addReference(table: CatalogTable, name: string, call: OutlineValue, at: SourceLocation): void {
  const columns = [buildColumn(`${name}_id`, getStringLiteral(getOptionValue(call, 'type')) ?? 'bigint', call, at)];
  if (isOptionEnabled(call, 'polymorphic')) columns.unshift(buildColumn(`${name}_type`, 'string', call, at));
  table.columns.push(...columns);
  if (getBooleanLiteral(getOptionValue(call, 'index')) !== false)
    addIndex(
      table,
      columns.map((column) => column.name),
      getOptionValue(call, 'index'),
      at,
    );
  const key = getOptionValue(call, 'foreign_key');
  if (isOptionEnabled(call, 'foreign_key'))
    addForeignKey(
      table,
      [`${name}_id`],
      getStringLiteral(getOptionValue(key, 'to_table')) ?? pluralizeWord(name),
      key,
      at,
    );
}

function applyTableChange(
  context: RailsMigrationContext,
  table: CatalogTable,
  methodName: string,
  call: OutlineValue,
  at: SourceLocation,
): void {
  const { catalog } = context;
  const items = call.items.flatMap(toValueList);
  const names = items.map(({ text }) => text);
  const [first = '', second = ''] = names;
  const column = catalog.getColumn(table, first);
  const constraintName = getStringLiteral(getOptionValue(call, 'name'));
  const columnOption = toValueList(getOptionValue(call, 'column')).map(({ text }) => text);
  const dropColumns = (...columns: string[]): void => {
    for (const name of columns) dropColumn(catalog, table, name);
  };
  if (items[0] && items[0].kind !== 'text')
    markTableUnverified(context.sources, table, at, 'this name is worked out at run time');
  else if (methodName === 'index' || methodName === 'unique_constraint')
    addIndex(table, names, call, at, methodName !== 'index');
  else if (methodName === 'references' || methodName === 'belongs_to')
    for (const name of names) addReference(table, name, call, at);
  else if (methodName === 'foreign_key')
    addForeignKey(table, columnOption.length > 0 ? columnOption : [`${singularizeWord(first)}_id`], first, call, at);
  else if (methodName === 'check_constraint')
    table.checks.push({ name: constraintName, test: parseSqlExpression(first, null), column: null, at });
  else if (methodName === 'timestamps') {
    for (const name of ['created_at', 'updated_at'])
      table.columns.push({
        ...buildColumn(name, 'datetime', call, at),
        nullable: getBooleanOption(call, 'null', false),
      });
  } else if (methodName === 'remove') dropColumns(...(call.text === 'remove_column' ? [first] : names));
  else if (methodName === 'remove_timestamps') dropColumns('created_at', 'updated_at');
  else if (methodName === 'remove_references') dropColumns(`${first}_id`, `${first}_type`);
  else if (methodName === 'rename') renameWithIndexes(table, () => renameColumn(catalog, table, first, second));
  else if (methodName === 'rename_index')
    for (const key of table.keys) key.name = key.name === first ? second : key.name;
  else if (methodName === 'remove_index')
    table.keys = table.keys.filter((key) =>
      constraintName ? key.name !== constraintName : getKeyColumns(key).join() !== [...names, ...columnOption].join(),
    );
  else if (methodName === 'remove_check_constraint') {
    const expressionText = formatSqlExpression(parseSqlExpression(first, null));
    table.checks = table.checks.filter(({ name, test }) =>
      constraintName ? name !== constraintName : formatSqlExpression(test) !== expressionText,
    );
  } else if (methodName === 'remove_foreign_key') {
    const isTargetKey = (key: ForeignKey): boolean => {
      if (constraintName) return key.name === constraintName;
      if (columnOption.length > 0) return key.columns.join() === columnOption.join();
      return key.table === (first || getOptionValue(call, 'to_table')?.text);
    };
    table.foreignKeys = table.foreignKeys.filter((key) => !isTargetKey(key));
  } else if (methodName.startsWith('change')) {
    if (!column) markTableUnverified(context.sources, table, at, `it has no column ${first}`);
    else if (methodName === 'change_null') column.nullable = getBooleanLiteral(call.items[1]);
    else if (methodName === 'change_default')
      column.default = getDefaultExpression(getOptionValue(call, 'to') ?? call.items[1]);
    else
      Object.assign(column, {
        type: buildColumn(first, second, call, at).type,
        nullable: getBooleanOption(call, 'null', column.nullable),
        at,
      });
  } else if (methodName !== 'exclusion_constraint') {
    for (const name of methodName === 'column' ? [first] : names) {
      table.columns.push(buildColumn(name, methodName === 'column' ? second : methodName, call, at));
      if (methodName === 'primary_key' || getBooleanLiteral(getOptionValue(call, 'primary_key')))
        table.keys.push(createCatalogKey('primary', [name], at));
      if (isOptionEnabled(call, 'index')) addIndex(table, [name], getOptionValue(call, 'index'), at);
    }
  }
}

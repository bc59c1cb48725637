import type { SourceLocation } from '../../model/diagnostic.ts';
import { capitalizeName, parseKeyValuePairs, toSnakeCase } from '../inflection.ts';
import {
  findDecorator,
  getBooleanLiteral,
  getBooleanOption,
  getCalleeName,
  getNumberLiteral,
  getOptionValue,
  getReturnValue,
  getStringLiteral,
  type OutlineDefinition,
  type OutlineField,
  type OutlineValue,
  toValueList,
} from '../outline/model.ts';
import { findCodeMatching } from '../outline/read.ts';
import { mergeInheritedFields } from '../outline/scope.ts';
import {
  type CatalogColumn,
  type CatalogTable,
  createCatalogColumn,
  createCatalogKey,
  createForeignKey,
  type ParsedSchema,
  qualifyTableName,
  SchemaCatalog,
} from '../schema/catalog.ts';
import { createCallExpression } from '../sql/expression.ts';
import { formatSizedType } from '../sql/types.ts';
import {
  addJoinTable,
  addModelTable,
  getColumnNameForField,
  getPrimaryColumn,
  markTableUnverified,
  OPAQUE_ORM_EXPRESSION,
  type OrmModelFiles,
  parseSqlExpression,
  toLiteralExpression,
  toParsedSchemas,
} from './reader.ts';

const COLUMN_DECORATORS = [
  'Column',
  'PrimaryColumn',
  'PrimaryGeneratedColumn',
  'CreateDateColumn',
  'UpdateDateColumn',
  'DeleteDateColumn',
  'VersionColumn',
];
const INFERRED_TYPES = parseKeyValuePairs('string=varchar number=integer boolean=boolean date=timestamp buffer=blob');

const NAMING_STRATEGY = /^[^/\n]*\bnamingStrategy: *(?:new )?(\w+)/m;

interface Entity {
  table: CatalogTable;
  chain: OutlineDefinition[];
  primary: string[];
}

export function readTypeOrm(files: OrmModelFiles): ParsedSchema[] {
  const { sources, outlines, scope } = files;
  const catalog = new SchemaCatalog(null);
  // The only common naming strategy comes from a separate package.
  const strategies = findCodeMatching(sources, NAMING_STRATEGY).map(
    ({ text }) => NAMING_STRATEGY.exec(text)?.[1] ?? '',
  );
  const customStrategy = strategies.find((name) => !/^(?:Snake|Default)NamingStrategy$/.test(name));
  const useSnakeCase =
    strategies.some((name) => /snake/i.test(name)) ||
    sources.allFiles.some(
      (path) => path.endsWith('package.json') && sources.tryReadText(path).includes('"typeorm-naming-strateg'),
    );
  const applyNamingStrategy = (name: string): string => (useSnakeCase ? toSnakeCase(name) : name);
  const entities = new Map<OutlineDefinition, Entity>();
  const definitions = outlines.flatMap((outline) => outline.definitions);

  for (const definition of definitions) {
    const decoratorCall = findDecorator(definition, 'Entity', 'ViewEntity');
    if (!decoratorCall) continue;
    const { file, line } = definition;
    const settings = getDecoratorOptions(decoratorCall);
    const declaredName = scope.resolveValue(
      getOptionValue(settings, 'name') ?? decoratorCall.items.find(({ kind }) => kind !== 'record'),
      file,
    );
    const schema = getStringLiteral(getOptionValue(settings, 'schema'));
    const name = qualifyTableName(schema, getStringLiteral(declaredName) ?? toSnakeCase(definition.name));
    const table = addModelTable(
      sources,
      catalog,
      name,
      { file, line },
      { model: definition.name, kind: getCalleeName(decoratorCall) === 'Entity' ? 'table' : 'view' },
    );
    if (!table) continue;
    const { chain, unknown: unresolvedBases } = scope.getInheritanceChain(definition);
    if (customStrategy)
      markTableUnverified(sources, table, table.at, `${customStrategy} may give it and its columns other names`);
    if (declaredName && declaredName.kind !== 'text')
      markTableUnverified(sources, table, table.at, 'its name is worked out at run time');
    for (const base of unresolvedBases.filter((candidate) => candidate !== 'BaseEntity'))
      markTableUnverified(sources, table, table.at, `its base ${base} was not found`);
    if (findDecorator(definition, 'Tree', 'TableInheritance'))
      markTableUnverified(sources, table, table.at, 'the columns that trees and inheritance add are not listed');
    const entity = { table, chain, primary: [] };
    entities.set(definition, entity);
    addColumns(files, entity, chain, '', applyNamingStrategy);
    if (entity.primary.length > 0) table.keys.push(createCatalogKey('primary', entity.primary, table.at));
  }

  for (const { table, chain } of entities.values()) {
    for (const field of mergeInheritedFields(chain)) {
      const at = { file: field.owner.file, line: field.line };
      const relation = findDecorator(field, 'ManyToOne', 'OneToOne', 'ManyToMany');
      const join = findDecorator(field, 'JoinColumn', 'JoinTable');
      if (!relation || (getCalleeName(relation) !== 'ManyToOne' && !join)) continue;
      const definition = scope.findDefinition(getReturnValue(relation.items[0])?.text ?? '', at.file);
      const target = definition && entities.get(definition)?.table;
      if (!target) markTableUnverified(sources, table, at, `the entity that ${field.name} refers to was not found`);
      else if (getCalleeName(relation) !== 'ManyToMany')
        addReference(table, target, field.name, relation, toValueList(join?.items[0]), at, applyNamingStrategy);
      else {
        const settings = join?.items[0];
        const getJoinColumn = (key: string, owner: CatalogTable): [string, string] => {
          const defaultName = applyNamingStrategy(
            owner.name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()) +
              capitalizeName(getPrimaryColumn(owner)?.name ?? 'id'),
          );
          return [
            getStringLiteral(
              getOptionValue(getOptionValue(settings, key) ?? getOptionValue(settings, `${key}s`)?.items[0], 'name'),
            ) ?? defaultName,
            owner.name,
          ];
        };
        const name =
          getStringLiteral(getOptionValue(settings, 'name')) ??
          toSnakeCase(`${table.name}_${field.name}_${target.name}`);
        addJoinTable(
          catalog,
          name,
          [getJoinColumn('joinColumn', table), getJoinColumn('inverseJoinColumn', target)],
          at,
        );
      }
    }
    for (const owner of chain)
      for (const decoratorCall of owner.decorators) addKey(table, decoratorCall, null, owner.file);
    for (const field of mergeInheritedFields(chain))
      for (const decoratorCall of field.decorators) addKey(table, decoratorCall, field.name, field.owner.file);
  }
  return toParsedSchemas('typeorm', catalog);
}

function getDecoratorOptions(decoratorCall: OutlineValue): OutlineValue | undefined {
  return decoratorCall.items.findLast(({ kind }) => kind === 'record');
}

/** The decorator with the constants and spreads in its arguments resolved. */
function resolveDecoratorArguments({ scope }: OrmModelFiles, decoratorCall: OutlineValue, file: string): OutlineValue {
  const items = decoratorCall.items.map((item) => scope.resolveValue(item, file));
  return { ...decoratorCall, items: items.map((item) => ({ ...item, entries: scope.expandEntries(item, file) })) };
}

function addColumns(
  files: OrmModelFiles,
  entity: Entity,
  chain: OutlineDefinition[],
  prefix: string,
  applyNamingStrategy: (name: string) => string,
): void {
  const { table } = entity;
  for (const field of mergeInheritedFields(chain)) {
    const at = { file: field.owner.file, line: field.line };
    const columnDecorator = findDecorator(field, ...COLUMN_DECORATORS, 'ViewColumn');
    const customDecorator = field.decorators.find(
      (candidate) =>
        /Column$/.test(getCalleeName(candidate)) && !/^(?:Join|Virtual)Column$/.test(getCalleeName(candidate)),
    );
    if (!columnDecorator) {
      if (customDecorator)
        markTableUnverified(files.sources, table, at, `${field.name} is declared by the project's own decorator`);
      if (customDecorator)
        table.columns.push(createCatalogColumn(applyNamingStrategy(field.name), at, { field: field.name }));
      continue;
    }
    const decoratorCall = resolveDecoratorArguments(files, columnDecorator, at.file);
    const settings = getDecoratorOptions(decoratorCall);
    if (decoratorCall.items[0]?.kind === 'function') {
      const embedded = files.scope.findDefinition(getReturnValue(decoratorCall.items[0])?.text ?? '', at.file);
      const embeddedPrefix =
        getBooleanLiteral(getOptionValue(settings, 'prefix')) === false
          ? ''
          : (getStringLiteral(getOptionValue(settings, 'prefix')) ?? field.name);
      if (!embedded || chain.includes(embedded) || prefix.length > 200)
        markTableUnverified(files.sources, table, at, `the class embedded as ${field.name} was not found`);
      else
        addColumns(
          files,
          entity,
          files.scope.getInheritanceChain(embedded).chain,
          prefix ? prefix + capitalizeName(embeddedPrefix) : embeddedPrefix,
          applyNamingStrategy,
        );
      continue;
    }
    const declaredName = getStringLiteral(getOptionValue(settings, 'name'));
    const name = prefix
      ? applyNamingStrategy(prefix + capitalizeName((declaredName ?? field.name).toLowerCase()))
      : (declaredName ?? applyNamingStrategy(field.name));
    const column = buildColumn(files, field, decoratorCall, name, at);
    table.columns.push(column);
    if (getCalleeName(decoratorCall).startsWith('Primary') || getBooleanLiteral(getOptionValue(settings, 'primary')))
      entity.primary.push(name);
    if (getBooleanLiteral(getOptionValue(settings, 'unique'))) table.keys.push(createCatalogKey('unique', [name], at));
  }
}

function buildColumn(
  { scope, dialect }: OrmModelFiles,
  field: OutlineField,
  decoratorCall: OutlineValue,
  name: string,
  at: SourceLocation,
): CatalogColumn {
  const kind = getCalleeName(decoratorCall);
  const settings = getDecoratorOptions(decoratorCall);
  const typeArgument = getOptionValue(settings, 'type') ?? decoratorCall.items.find((item) => item.kind !== 'record');
  const generated = kind === 'PrimaryGeneratedColumn';
  const declaredType = getStringLiteral(typeArgument)
    ?.replace(/^(?:increment|identity|rowid)$/, 'integer')
    .replace(/^simple-(?:array|json)$/, 'text')
    .replace('simple-', '');
  const inferred = INFERRED_TYPES.get(
    (typeArgument?.text ?? field.type ?? '').replace(/\s*\|\s*(?:null|undefined)/g, '').toLowerCase(),
  );
  const base = declaredType ?? (generated ? 'integer' : kind.endsWith('DateColumn') ? 'timestamp' : inferred);
  const sizes = ['length', 'precision', 'scale'].map((key) => getNumberLiteral(getOptionValue(settings, key)));
  // A single argument that is not a known type may be the options.
  const isNullabilityUnknown = kind === 'ViewColumn' || (typeArgument !== undefined && !settings && base === undefined);
  const defaultValue = getOptionValue(settings, 'default');
  const sql = defaultValue?.kind === 'function' ? getStringLiteral(getReturnValue(defaultValue)) : null;
  return createCatalogColumn(name, at, {
    field: field.name,
    type: base
      ? formatSizedType(base, sizes) + (getBooleanLiteral(getOptionValue(settings, 'array')) ? '[]' : '')
      : null,
    nullable: isNullabilityUnknown ? null : getBooleanOption(settings, 'nullable', kind === 'DeleteDateColumn'),
    default: sql
      ? parseSqlExpression(sql, dialect)
      : /^(?:Create|Update)Date/.test(kind)
        ? createCallExpression('now')
        : toLiteralExpression(defaultValue),
    autoIncrement: generated && base !== 'uuid',
    values: scope.getEnumValues(getOptionValue(settings, 'enum'), at.file),
  });
}

function addReference(
  table: CatalogTable,
  target: CatalogTable,
  field: string,
  relation: OutlineValue,
  joins: OutlineValue[],
  at: SourceLocation,
  applyNamingStrategy: (name: string) => string,
): void {
  const settings = getDecoratorOptions(relation);
  const columnPairs = (joins.length > 0 ? joins : [undefined]).map((join) => {
    const referenced =
      getStringLiteral(getOptionValue(join, 'referencedColumnName')) ?? getPrimaryColumn(target)?.field ?? 'id';
    const name =
      getStringLiteral(getOptionValue(join, 'name')) ?? applyNamingStrategy(field + capitalizeName(referenced));
    const other = target.columns.find((column) => column.field === referenced);
    if (!table.columns.some((column) => column.name === name)) {
      table.columns.push(
        createCatalogColumn(name, at, {
          field,
          type: other?.type ?? null,
          nullable: getBooleanOption(settings, 'nullable', true),
        }),
      );
    }
    return [name, other?.name ?? referenced] as const;
  });
  const columns = columnPairs.map(([name]) => name);
  const getReferentialAction = (key: string): string | null =>
    getStringLiteral(getOptionValue(settings, key))?.toLowerCase() ?? null;
  const optional = getBooleanLiteral(getOptionValue(settings, 'createForeignKeyConstraints')) === false;
  table.foreignKeys.push(
    createForeignKey(columns, target.name, at, {
      references: columnPairs.map(([, name]) => name),
      onDelete: getReferentialAction('onDelete'),
      onUpdate: getReferentialAction('onUpdate'),
      optional,
    }),
  );
  if (getCalleeName(relation) === 'OneToOne')
    table.keys.push(createCatalogKey('unique', columns, at, { implicit: optional }));
}

function addKey(table: CatalogTable, decoratorCall: OutlineValue, field: string | null, file: string): void {
  const kind = getCalleeName(decoratorCall);
  if (kind !== 'Index' && kind !== 'Unique') return;
  const settings = getDecoratorOptions(decoratorCall);
  const listedFields = toValueList(
    getReturnValue(decoratorCall.items.find((item) => item.kind === 'list' || item.kind === 'function')),
  );
  const fields =
    listedFields.length > 0 ? listedFields.map(({ text }) => text.replace(/^\w+\./, '')) : field ? [field] : [];
  const columns = fields.map((name) => {
    const column = getColumnNameForField(table, name);
    // A relation maps to its join column, which may also be declared explicitly.
    return table.columns.some((candidate) => candidate.name === column)
      ? column
      : (table.columns.find((candidate) => toSnakeCase(candidate.name) === `${toSnakeCase(name)}_id`)?.name ?? column);
  });
  const unique = kind === 'Unique' || getBooleanLiteral(getOptionValue(settings, 'unique'));
  const overrides = {
    name: getStringLiteral(decoratorCall.items[0]),
    where: getOptionValue(settings, 'where') ? OPAQUE_ORM_EXPRESSION : null,
  };
  if (columns.length > 0)
    table.keys.push(
      createCatalogKey(unique ? 'unique' : 'index', columns, { file, line: decoratorCall.line }, overrides),
    );
}

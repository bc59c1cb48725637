import type { Dialect } from '../../model/evidence-schema.ts';
import { compareText } from '../../model/values.ts';
import { getParentDirectory } from '../../workspace/paths.ts';
import { toSnakeCase } from '../inflection.ts';
import { getOptionValue, getStringLiteral, type OutlineValue, toValueList } from '../outline/model.ts';
import {
  type CatalogColumn,
  type CatalogKey,
  type CatalogTable,
  createCatalogColumn,
  createCatalogKey,
  createForeignKey,
  type ParsedSchema,
  qualifyTableName,
  SchemaCatalog,
} from '../schema/catalog.ts';
import type { EvidenceSources } from '../sources.ts';
import { detectDialectFromName } from '../sql/dialect.ts';
import { createCallExpression, type SqlExpression } from '../sql/expression.ts';
import { formatSizedType, normalizeSqlType, quoteSqlString } from '../sql/types.ts';
import { type PrismaBlock, type PrismaMember, parsePrisma } from './prisma-syntax.ts';
import {
  addJoinTable,
  addModelTable,
  getColumnNameForField,
  markTableUnverified,
  OPAQUE_ORM_EXPRESSION,
  parseSqlExpression,
  toLiteralExpression,
  toParsedSchemas,
} from './reader.ts';

const SCALARS = new Map<string, Record<Dialect, string>>([
  ['String', { postgres: 'text', mysql: 'varchar(191)', sqlite: 'text' }],
  ['Boolean', { postgres: 'boolean', mysql: 'tinyint(1)', sqlite: 'boolean' }],
  ['Int', { postgres: 'integer', mysql: 'int', sqlite: 'integer' }],
  ['BigInt', { postgres: 'bigint', mysql: 'bigint', sqlite: 'bigint' }],
  ['Float', { postgres: 'double precision', mysql: 'double', sqlite: 'real' }],
  ['Decimal', { postgres: 'numeric(65,30)', mysql: 'decimal(65,30)', sqlite: 'decimal' }],
  ['DateTime', { postgres: 'timestamp(3)', mysql: 'datetime(3)', sqlite: 'datetime' }],
  ['Json', { postgres: 'jsonb', mysql: 'json', sqlite: 'jsonb' }],
  ['Bytes', { postgres: 'bytea', mysql: 'longblob', sqlite: 'blob' }],
]);

export function readPrisma(sources: EvidenceSources): ParsedSchema[] {
  const blocks = sources.files
    .filter((file) => /\.prisma$/i.test(file))
    .flatMap((file) => {
      const fileBlocks = parsePrisma(sources.readText(file) ?? '', file);
      if (fileBlocks.length === 0) sources.addGap(file, null, 'No Prisma block was found in it');
      return fileBlocks;
    });
  // A schema may span a directory, with the data source in one of its files.
  const roots = blocks
    .filter(({ keyword }) => keyword === 'datasource')
    .map(({ file }) => file)
    .sort((a, b) => getParentDirectory(b).length - getParentDirectory(a).length);
  const findDatasourceFile = ({ file }: PrismaBlock): string | undefined =>
    roots.find((root) => root === file) ?? roots.find((root) => file.startsWith(getParentDirectory(root)));
  return [...Map.groupBy(blocks, findDatasourceFile).values()].flatMap((schema) => readSchema(sources, schema));
}

function findAttribute({ attributes }: { attributes: OutlineValue[] }, name: string): OutlineValue | undefined {
  return attributes.find(({ text }) => text === name);
}

function getArgument(call: OutlineValue | undefined, name: string): OutlineValue | undefined {
  return getOptionValue(call, name) ?? call?.items[0];
}

function getMappedName(declaration: PrismaBlock | PrismaMember): string {
  return getStringLiteral(getArgument(findAttribute(declaration, 'map'), 'name')) ?? declaration.name;
}

function getBaseType({ type }: PrismaMember): string {
  return type.replace(/\?$|\[\]$/, '');
}

function readSchema(sources: EvidenceSources, blocks: PrismaBlock[]): ParsedSchema[] {
  const settings = blocks.find(({ keyword }) => keyword === 'datasource')?.members ?? [];
  const getSetting = (name: string): string => settings.find((member) => member.name === name)?.type ?? '';
  const catalog = new SchemaCatalog(detectDialectFromName(getSetting('provider')));
  const isDocumentStore = getSetting('provider').includes('mongodb');
  const enums = new Map(blocks.filter(({ keyword }) => keyword === 'enum').map((block) => [block.name, block]));
  for (const block of enums.values()) {
    const name = getMappedName(block);
    catalog.enums.set(name, {
      name,
      values: block.members.map(getMappedName),
      at: { file: block.file, line: block.line },
    });
  }
  const models = blocks.filter(({ keyword }) => keyword === 'model' || keyword === 'view');
  const modelNames = new Set(models.map(({ name }) => name));
  const tables = new Map<string, { block: PrismaBlock; table: CatalogTable }>();
  for (const block of models) {
    const { file, line } = block;
    const schema = getStringLiteral(findAttribute(block, 'schema')?.items[0]);
    const kind = isDocumentStore ? 'collection' : block.keyword === 'view' ? 'view' : 'table';
    const table = addModelTable(
      sources,
      catalog,
      qualifyTableName(schema, getMappedName(block)),
      { file, line },
      { model: block.name, kind },
    );
    if (!table) continue;
    tables.set(block.name, { block, table });
    if (!block.closed) markTableUnverified(sources, table, table.at, 'the block is never closed');
    table.columns = block.members
      .filter((member) => !modelNames.has(getBaseType(member)))
      .map((member) => buildColumn(catalog, member, enums.get(getBaseType(member)), file));
    table.keys = buildKeys(block, table);
  }
  for (const { block, table } of tables.values()) {
    for (const member of block.members) {
      const target = tables.get(getBaseType(member));
      if (!target) continue;
      const at = { file: block.file, line: member.line };
      table.links.push({ name: member.name, type: member.type, at });
      const relation = findAttribute(member, 'relation');
      const getColumnNames = (key: string, owner: CatalogTable): string[] =>
        toValueList(getOptionValue(relation, key)).map(({ text }) => getColumnNameForField(owner, text));
      const getReferentialAction = (key: string): string | undefined =>
        getOptionValue(relation, key) && toSnakeCase(getOptionValue(relation, key)?.text ?? '').replace('_', ' ');
      const getRelationName = (relationMember: PrismaMember): string | null =>
        getStringLiteral(getArgument(findAttribute(relationMember, 'relation'), 'name'));
      if (getOptionValue(relation, 'fields')) {
        table.foreignKeys.push(
          createForeignKey(getColumnNames('fields', table), target.table.name, at, {
            references: getColumnNames('references', target.table),
            onDelete: getReferentialAction('onDelete') ?? (member.type.endsWith('?') ? 'set null' : 'restrict'),
            onUpdate: getReferentialAction('onUpdate') ?? 'cascade',
            optional: getSetting('relationMode').includes('prisma'),
          }),
        );
      } else if (
        member.type.endsWith('[]') &&
        target.block.members.some(
          (other) =>
            other !== member && other.type === `${block.name}[]` && getRelationName(other) === getRelationName(member),
        )
      ) {
        const [a = target, b = target] = [{ block, table }, target].sort((x, y) =>
          compareText(x.block.name, y.block.name),
        );
        addJoinTable(
          catalog,
          `_${getRelationName(member) ?? `${a.block.name}To${b.block.name}`}`,
          [
            ['A', a.table.name],
            ['B', b.table.name],
          ],
          at,
        );
      }
    }
  }
  return toParsedSchemas('prisma', catalog);
}

function buildColumn(
  { dialect }: SchemaCatalog,
  member: PrismaMember,
  enumBlock: PrismaBlock | undefined,
  file: string,
): CatalogColumn {
  const isList = member.type.endsWith('[]');
  const values = enumBlock?.members.map(getMappedName) ?? null;
  const native = member.attributes.find(({ text }) => text.includes('.'));
  const nativeName = native?.text
    .replace(/^\w+\./, '')
    .replace(/^Unsigned(.*)/, '$1 unsigned')
    .replace('DoublePrecision', 'double precision');
  const enumType =
    enumBlock &&
    dialect &&
    { postgres: `"${getMappedName(enumBlock)}"`, mysql: `enum(${values?.map(quoteSqlString)})`, sqlite: 'text' }[
      dialect
    ];
  const declaredType =
    (nativeName && formatSizedType(nativeName.toLowerCase(), native?.items.map(({ text }) => text) ?? [])) ??
    /^Unsupported\("(.*)"\)$/.exec(getBaseType(member))?.[1] ??
    enumType ??
    (dialect && SCALARS.get(getBaseType(member))?.[dialect]) ??
    getBaseType(member);
  const defaultValue = getArgument(findAttribute(member, 'default'), 'value');
  return createCatalogColumn(
    getMappedName(member),
    { file, line: member.line },
    {
      field: member.name,
      type: (dialect ? normalizeSqlType(declaredType, dialect) : declaredType) + (isList ? '[]' : ''),
      // Prisma makes a list's column nullable, and reads either kind.
      nullable: isList ? null : member.type.endsWith('?'),
      default: getDefaultExpression(defaultValue, enumBlock, dialect),
      autoIncrement: defaultValue?.text === 'autoincrement',
      values,
    },
  );
}

function getDefaultExpression(
  defaultValue: OutlineValue | undefined,
  enumBlock: PrismaBlock | undefined,
  dialect: Dialect | null,
): SqlExpression | null {
  const sql = defaultValue?.text === 'dbgenerated' ? getStringLiteral(defaultValue.items[0]) : null;
  if (sql) return parseSqlExpression(sql, dialect);
  const enumMember = enumBlock?.members.find(({ name }) => name === defaultValue?.text);
  if (enumMember) return { kind: 'string', text: getMappedName(enumMember) };
  return defaultValue?.kind === 'call' && defaultValue.text === 'now'
    ? createCallExpression('current_timestamp')
    : toLiteralExpression(defaultValue);
}

function buildKeys(block: PrismaBlock, table: CatalogTable): CatalogKey[] {
  const kinds = new Map<string, CatalogKey['kind']>([
    ['id', 'primary'],
    ['unique', 'unique'],
    ['index', 'index'],
    ['fulltext', 'index'],
  ]);
  const keyAttributes = [
    ...block.members.flatMap((member) =>
      member.attributes.map((keyAttribute) => ({ mark: keyAttribute, fields: [member.name] })),
    ),
    ...block.attributes.map((keyAttribute) => ({
      mark: keyAttribute,
      fields: toValueList(getArgument(keyAttribute, 'fields')).map(({ text }) => text),
    })),
  ];
  return keyAttributes.flatMap(({ mark: keyAttribute, fields }) => {
    const kind = kinds.get(keyAttribute.text);
    const method =
      keyAttribute.text === 'fulltext'
        ? keyAttribute.text
        : (getOptionValue(keyAttribute, 'type')?.text.toLowerCase() ?? null);
    const overrides = {
      name: getStringLiteral(getOptionValue(keyAttribute, 'map')),
      method: method === 'btree' ? null : method,
      where: getOptionValue(keyAttribute, 'where') ? OPAQUE_ORM_EXPRESSION : null,
    };
    const columns = fields.map((name) => getColumnNameForField(table, name));
    return kind ? [createCatalogKey(kind, columns, { file: block.file, line: keyAttribute.line }, overrides)] : [];
  });
}

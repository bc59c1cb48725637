import { posix } from 'node:path';
import type { SourceLocation } from '../../model/diagnostic.ts';
import { getLastNameSegment, parseKeyValuePairs } from '../inflection.ts';
import {
  getBooleanLiteral,
  getBooleanOption,
  getCalleeName,
  getNumberLiteral,
  getOptionValue,
  getStringLiteral,
  getStringLiterals,
  type OutlineDefinition,
  type OutlineValue,
  toValueList,
} from '../outline/model.ts';
import { getBaseTypeName, mergeInheritedFields } from '../outline/scope.ts';
import {
  type CatalogColumn,
  type CatalogTable,
  createCatalogColumn,
  createCatalogKey,
  createForeignKey,
  type ParsedSchema,
  SchemaCatalog,
} from '../schema/catalog.ts';
import { formatSizedType } from '../sql/types.ts';
import {
  addJoinTable,
  addModelTable,
  getColumnNameForField,
  getPrimaryColumn,
  markTableUnverified,
  OPAQUE_ORM_EXPRESSION,
  type OrmModelFiles,
  toLiteralExpression,
  toParsedSchemas,
} from './reader.ts';

/** Keyed by the field class name without `Field`. A number after the colon is the default length. */
const COLUMN_TYPES = parseKeyValuePairs(
  `Auto=integer BigAuto=bigint SmallAuto=smallint Integer=integer BigInteger=bigint SmallInteger=smallint
  PositiveInteger=integer PositiveBigInteger=bigint PositiveSmallInteger=smallint Float=float Decimal=decimal
  Boolean=boolean NullBoolean=boolean Char=varchar Email=varchar:254 URL=varchar:200 Slug=varchar:50 File=varchar:100
  Image=varchar:100 FilePath=varchar:100 Text=text Date=date DateTime=timestamp Time=time Duration=duration UUID=uuid
  JSON=json Binary=blob GenericIPAddress=inet Array=array HStore=hstore SearchVector=tsvector`,
);
const BUILT_IN_TABLES = parseKeyValuePairs(
  'User=auth_user Group=auth_group Permission=auth_permission ContentType=django_content_type Site=django_site',
);
const FOREIGN_KEY_FIELD = /^(?:ForeignKey|OneToOneField|TreeForeignKey|ParentalKey)$/;
const FIELDLESS_BASE = /^(?:Model|object|Generic|Protocol)$/;

interface DjangoModel {
  table: CatalogTable;
  definition: OutlineDefinition;
  /** The class and its abstract bases. */
  chain: OutlineDefinition[];
  parents: OutlineDefinition[];
  label: string;
}

export function readDjango(files: OrmModelFiles): ParsedSchema[] {
  const { sources, outlines, scope } = files;
  const catalog = new SchemaCatalog(null);
  const models = new Map<OutlineDefinition, DjangoModel>();
  const isModel = (definition: OutlineDefinition): boolean => {
    const { chain, unknown: unresolvedBases } = scope.getInheritanceChain(definition);
    const fields = chain.some((candidate) =>
      candidate.fields.some(({ value }) => /^models\.(?:\w+Field|ForeignKey)$/.test(value?.text ?? '')),
    );
    return (
      unresolvedBases.some((base) => /^(?:models\.)?Model$|^Abstract(?:Base)?User$/.test(base)) ||
      (fields && unresolvedBases.some((base) => /Model|Page|Node/.test(base)))
    );
  };
  const isConcrete = (definition: OutlineDefinition): boolean =>
    isModel(definition) &&
    !getBooleanLiteral(getMetaOption([definition], 'abstract')) &&
    !getBooleanLiteral(getMetaOption([definition], 'proxy'));

  for (const definition of outlines.flatMap((outline) => outline.definitions).filter(isConcrete)) {
    const { file, line, name } = definition;
    const { chain: fullChain, unknown: unresolvedBases } = scope.getInheritanceChain(definition);
    const parents = fullChain.slice(1).filter(isConcrete);
    const inherited = new Set(parents.flatMap((parent) => scope.getInheritanceChain(parent).chain));
    const chain = fullChain.filter((candidate) => !inherited.has(candidate));
    const label = getStringLiteral(getMetaOption(chain, 'app_label')) ?? getAppLabel(files, file);
    const role = getBooleanLiteral(getMetaOption(chain, 'managed')) === false ? 'unmanaged' : null;
    const declaredName = scope.resolveValue(getMetaOption([definition], 'db_table'), file);
    const table = addModelTable(
      sources,
      catalog,
      getStringLiteral(declaredName) ?? `${label}_${name.toLowerCase()}`,
      { file, line },
      { model: name, role },
    );
    if (!table) continue;
    if (declaredName && declaredName.kind !== 'text')
      markTableUnverified(sources, table, table.at, 'its name is worked out at run time');
    models.set(definition, {
      table,
      definition,
      chain,
      label,
      parents: parents.filter((parent) =>
        chain.some(({ bases }) => bases.some((base) => getBaseTypeName(base) === parent.name)),
      ),
    });
    for (const base of unresolvedBases.filter((candidate) => !FIELDLESS_BASE.test(getBaseTypeName(candidate))))
      markTableUnverified(sources, table, table.at, `the fields of its base ${base} are not listed`);
  }

  const byLabel = new Map(
    [...models.values()].map(({ label, definition, table }) => [`${label}.${definition.name}`.toLowerCase(), table]),
  );
  const settings = sources.allFiles
    .filter((path) => /(?:^|\/)settings(?:\/\w+)?\.py$/.test(path))
    .map((path) => sources.tryReadText(path));
  const userModel = /^AUTH_USER_MODEL\s*=\s*['"]([\w.]+)/m.exec(settings.join('\n'))?.[1] ?? 'auth.User';
  const getAutoFieldType = (file: string): string => {
    const [app, first] = ['apps.py', 'migrations/0001_initial.py'].map((name) =>
      sources.tryReadText(posix.join(getAppDirectory(file), name)),
    );
    // The default changed in Django 6, so without a setting it is read from the app's first migration.
    const kind =
      /^[ \t]*default_auto_field\s*=.*?(\w*Auto)Field/im.exec([app, ...settings].join('\n'))?.[1] ??
      /["']id["'],\s*models\.(\w*Auto)Field/.exec(first ?? '')?.[1];
    return COLUMN_TYPES.get(kind ?? '') ?? 'integer';
  };
  const resolveTargetTable = (model: DjangoModel, node: OutlineValue | undefined, file: string): string | null => {
    const sourceText = /AUTH_USER_MODEL|get_user_model/.test(scope.resolveValue(node, file)?.text ?? '')
      ? userModel
      : (node?.text ?? '');
    if (sourceText === 'self') return model.table.name;
    const isQualified = node?.kind === 'text' || sourceText === userModel;
    const definition = scope.findDefinition(sourceText, file);
    const inheritanceChain = definition && scope.getInheritanceChain(definition).chain;
    const labelMatch = byLabel.get(
      (sourceText.includes('.') ? sourceText : `${model.label}.${sourceText}`).toLowerCase(),
    );
    const targetTable = isQualified
      ? labelMatch
      : (inheritanceChain?.map((candidate) => models.get(candidate)).find(Boolean)?.table ?? labelMatch);
    return (
      targetTable?.name ??
      BUILT_IN_TABLES.get(getLastNameSegment(sourceText)) ??
      (isQualified && sourceText.includes('.') ? sourceText.replace('.', '_').toLowerCase() : null)
    );
  };

  // These need every model's columns.
  const deferredActions: (() => void)[] = [];
  for (const model of models.values()) {
    const { table } = model;
    for (const parent of model.parents) {
      const name = `${parent.name.toLowerCase()}_ptr_id`;
      table.columns.push(createCatalogColumn(name, table.at, { nullable: false }));
      table.keys.push(createCatalogKey(getPrimaryColumn(table) ? 'unique' : 'primary', [name], table.at));
      table.foreignKeys.push(createForeignKey([name], models.get(parent)?.table.name ?? parent.name, table.at));
    }
    for (const { name, value: call, owner, line } of mergeInheritedFields(model.chain)) {
      if (call?.kind !== 'call') continue;
      const at = { file: owner.file, line };
      const kind = getFieldKind(files, call, at.file);
      const isRelation = FOREIGN_KEY_FIELD.test(kind) || kind.endsWith('ManyToManyField');
      const target = isRelation
        ? resolveTargetTable(model, getOptionValue(call, 'to') ?? call.items[0], at.file)
        : null;
      if (isRelation && target === null)
        markTableUnverified(sources, table, at, `the model that ${name} refers to was not found`);
      if (kind.endsWith('ManyToManyField')) {
        if (target !== null && !getOptionValue(call, 'through'))
          deferredActions.push(() => addManyToManyTable(catalog, table, name, call, target, at));
      } else if (kind === 'CompositePrimaryKey') {
        const getColumns = (): string[] => call.items.map(({ text }) => getColumnNameForField(table, text));
        deferredActions.push(() => table.keys.push(createCatalogKey('primary', getColumns(), at)));
      } else if (isRelation || kind.endsWith('Field')) addField(files, table, name, call, kind, target, at);
    }
    if (
      !getPrimaryColumn(table) &&
      !model.chain.some(({ fields }) => fields.some(({ value }) => getCalleeName(value) === 'CompositePrimaryKey'))
    ) {
      table.columns.unshift(createAutoIdColumn(table.at, getAutoFieldType(table.at.file)));
      table.keys.unshift(createCatalogKey('primary', ['id'], table.at));
    }
    addMetaKeys(model);
  }
  for (const add of deferredActions) add();
  for (const { table } of models.values()) {
    for (const key of table.foreignKeys) {
      const column = catalog.getColumn(table, key.columns[0] ?? '');
      if (column && key.references.length === 0)
        column.type ??= getPrimaryColumn(catalog.getTable(key.table))?.type ?? null;
    }
  }
  return toParsedSchemas('django', catalog);
}

function getMetaOption(chain: OutlineDefinition[], name: string): OutlineValue | undefined {
  const fields = chain.flatMap(({ inner }) => inner.find((candidate) => candidate.name === 'Meta')?.fields ?? []);
  return fields.find((field) => field.name === name)?.value ?? undefined;
}

function createAutoIdColumn(at: SourceLocation, type: string | null): CatalogColumn {
  return createCatalogColumn('id', at, { type, nullable: false, autoIncrement: true });
}

function getAppDirectory(file: string): string {
  return posix.dirname(file).replace(/(?:^|\/)models(?:\/.*)?$/, '');
}

function getAppLabel({ sources }: OrmModelFiles, file: string): string {
  const directory = getAppDirectory(file);
  const label = /^[ \t]+label\s*=\s*['"](\w+)/m.exec(sources.tryReadText(posix.join(directory, 'apps.py')))?.[1];
  return label ?? posix.basename(posix.resolve(sources.repository.root, directory)).toLowerCase();
}

/** The project's own field classes count as the Django field that they extend. */
function getFieldKind({ scope }: OrmModelFiles, call: OutlineValue, file: string): string {
  const customField = call.text.startsWith('models.') ? undefined : scope.findDefinition(call.text, file);
  return (
    (customField &&
      scope
        .getInheritanceChain(customField)
        .unknown.map(getBaseTypeName)
        .find((base) => /Field$|^ForeignKey$/.test(base))) ??
    getCalleeName(call)
  );
}

function addField(
  { sources, scope }: OrmModelFiles,
  table: CatalogTable,
  field: string,
  call: OutlineValue,
  kind: string,
  target: string | null,
  at: SourceLocation,
): void {
  const isForeignKey = FOREIGN_KEY_FIELD.test(kind);
  const name = getStringLiteral(getOptionValue(call, 'db_column')) ?? (isForeignKey ? `${field}_id` : field);
  const [type, length = null] = COLUMN_TYPES.get(kind.replace(/Field$/, ''))?.split(':') ?? [];
  const getSize = (key: string): string | null =>
    getNumberLiteral(scope.resolveValue(getOptionValue(call, key), at.file));
  const maxLength = getOptionValue(call, 'max_length') ? getSize('max_length') : length;
  const sizes = type === 'varchar' ? [maxLength] : [getSize('max_digits'), getSize('decimal_places')];
  // A choice is a value and its label, or the title of a group and its choices.
  const choices = toValueList(scope.resolveValue(getOptionValue(call, 'choices'), at.file)).flatMap((choice) =>
    choice.items[1]?.kind === 'list' ? choice.items[1].items : [choice],
  );
  const isKnownType = type !== undefined || isForeignKey;
  const column: CatalogColumn = createCatalogColumn(name, at, {
    field,
    type: type ? formatSizedType(type, sizes) : null,
    nullable: getBooleanOption(call, 'null', isKnownType ? kind === 'NullBooleanField' : null),
    default: toLiteralExpression(getOptionValue(call, 'db_default')),
    autoIncrement: kind.endsWith('AutoField'),
    values: getStringLiterals(choices.map((choice) => (choice.kind === 'list' ? choice.items[0] : null))),
  });
  table.columns.push(column);
  if (!isKnownType) markTableUnverified(sources, table, at, `${field} is a ${kind}, whose columns are not known`);
  if (getBooleanLiteral(getOptionValue(call, 'primary_key'))) table.keys.push(createCatalogKey('primary', [name], at));
  else if (getBooleanLiteral(getOptionValue(call, 'unique')) || kind === 'OneToOneField')
    table.keys.push(createCatalogKey('unique', [name], at));
  else if (getBooleanLiteral(getOptionValue(call, 'db_index')) ?? (isForeignKey || kind === 'SlugField'))
    table.keys.push(createCatalogKey('index', [name], at, { implicit: isForeignKey }));
  // Django emulates `on_delete`, so the database has no referential action.
  const references = toValueList(getOptionValue(call, 'to_field')).map(({ text }) => text);
  if (target !== null)
    table.foreignKeys.push(
      createForeignKey([name], target, at, {
        references,
        optional: getBooleanLiteral(getOptionValue(call, 'db_constraint')) === false,
      }),
    );
}

function addManyToManyTable(
  catalog: SchemaCatalog,
  table: CatalogTable,
  field: string,
  call: OutlineValue,
  target: string,
  at: SourceLocation,
): void {
  const modelName = table.model?.toLowerCase();
  const other = catalog.getTable(target)?.model?.toLowerCase() ?? target.replace(/^[^_]*_/, '');
  const [from, to] =
    modelName === other ? [`from_${modelName}_id`, `to_${modelName}_id`] : [`${modelName}_id`, `${other}_id`];
  const name = getStringLiteral(getOptionValue(call, 'db_table')) ?? `${table.name}_${field}`;
  if (catalog.getTable(name)) return;
  addJoinTable(
    catalog,
    name,
    [
      [from, table.name],
      [to, target],
    ],
    at,
  );
  const key = getPrimaryColumn(table);
  catalog.getTable(name)?.columns.unshift(createAutoIdColumn(at, key?.autoIncrement ? key.type : null));
  catalog.getTable(name)?.keys.unshift(createCatalogKey('primary', ['id'], at));
}

function addMetaKeys({ table, chain }: DjangoModel): void {
  const getColumnNames = (node: OutlineValue | undefined): string[] =>
    toValueList(node).map(({ text }) => getColumnNameForField(table, text.replace(/^-/, '')));
  const getLocation = (node: OutlineValue): SourceLocation => ({
    file: table.at.file,
    line: chain.length === 1 ? node.line : table.at.line,
  });
  for (const [name, kind] of [
    ['unique_together', 'unique'],
    ['index_together', 'index'],
  ] as const) {
    const metaOption = getMetaOption(chain, name);
    const groups =
      metaOption?.items[0]?.kind === 'list' ? metaOption.items : metaOption?.items.length ? [metaOption] : [];
    for (const group of groups) table.keys.push(createCatalogKey(kind, getColumnNames(group), getLocation(group)));
  }
  for (const item of [
    ...toValueList(getMetaOption(chain, 'indexes')),
    ...toValueList(getMetaOption(chain, 'constraints')),
  ]) {
    const name = getStringLiteral(getOptionValue(item, 'name'));
    if (getCalleeName(item) === 'CheckConstraint')
      table.checks.push({ name, test: OPAQUE_ORM_EXPRESSION, column: null, at: getLocation(item) });
    if (!/Index$|^UniqueConstraint$/.test(getCalleeName(item))) continue;
    const key = createCatalogKey(
      getCalleeName(item).endsWith('Index') ? 'index' : 'unique',
      getColumnNames(getOptionValue(item, 'fields')),
      getLocation(item),
      { name, where: getOptionValue(item, 'condition') ? OPAQUE_ORM_EXPRESSION : null },
    );
    if (key.parts.length === 0) key.parts.push({ value: OPAQUE_ORM_EXPRESSION, descending: false, detail: '' });
    table.keys.push(key);
  }
  if (getMetaOption(chain, 'order_with_respect_to'))
    table.columns.push(createCatalogColumn('_order', table.at, { type: 'integer', nullable: false }));
}

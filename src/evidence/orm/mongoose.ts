import type { SourceLocation } from '../../model/diagnostic.ts';
import { capitalizeName, getLastNameSegment, pluralizeWord } from '../inflection.ts';
import {
  createOutlineValue,
  findDecorator,
  getBooleanLiteral,
  getCallChain,
  getCalleeName,
  getOptionValue,
  getStringLiteral,
  type OutlineDefinition,
  type OutlineEntry,
  type OutlineValue,
  toValueList,
} from '../outline/model.ts';
import { mergeInheritedFields } from '../outline/scope.ts';
import {
  type CatalogTable,
  createCatalogColumn,
  createCatalogKey,
  type ParsedSchema,
  SchemaCatalog,
} from '../schema/catalog.ts';
import {
  addModelTable,
  markTableUnverified,
  OPAQUE_ORM_EXPRESSION,
  type OrmModelFiles,
  toLiteralExpression,
  toParsedSchemas,
} from './reader.ts';

const MAX_PATH_DEPTH = 8;

interface MongooseModel {
  model: string;
  /** The variable that its schema is bound to, for `schema.index(...)`. */
  variable: string | null;
  paths: OutlineEntry[] | null;
  settings: OutlineValue | undefined;
  collection: string | null;
  at: SourceLocation;
}

export function readMongoose(files: OrmModelFiles): ParsedSchema[] {
  const { sources, outlines } = files;
  const catalog = new SchemaCatalog(null);
  const mongooseModels = [...findModelCalls(files), ...findSchemaClasses(files)];
  const getCollectionName = ({ collection, settings, model }: MongooseModel): string =>
    collection ?? getStringLiteral(getOptionValue(settings, 'collection')) ?? pluralizeWord(model.toLowerCase());
  const collections = new Map(
    mongooseModels.map((mongooseModel) => [mongooseModel.model, getCollectionName(mongooseModel)]),
  );
  for (const mongooseModel of mongooseModels) {
    const { at, settings } = mongooseModel;
    const table = addModelTable(sources, catalog, getCollectionName(mongooseModel), at, {
      kind: 'collection',
      model: mongooseModel.model,
    });
    if (!table) continue;
    if (!mongooseModel.paths) markTableUnverified(sources, table, at, 'its schema is worked out at run time');
    if (!mongooseModel.paths?.some(({ key }) => key === '_id'))
      table.columns.push(createCatalogColumn('_id', at, { type: 'ObjectId', nullable: false }));
    table.keys.push(createCatalogKey('primary', ['_id'], at));
    for (const entry of mongooseModel.paths ?? []) addPath(files, table, entry, '', collections);
    const timestampsOption = getOptionValue(settings, 'timestamps');
    for (const timestampField of timestampsOption && getBooleanLiteral(timestampsOption) !== false
      ? ['createdAt', 'updatedAt']
      : []) {
      const name = getStringLiteral(getOptionValue(timestampsOption, timestampField)) ?? timestampField;
      if (
        getBooleanLiteral(getOptionValue(timestampsOption, timestampField)) !== false &&
        !catalog.getColumn(table, name)
      )
        table.columns.push(createCatalogColumn(name, at, { type: 'Date', nullable: false }));
    }
    for (const call of outlines.find(({ file }) => file === at.file)?.calls ?? []) {
      const location = { file: at.file, line: call.line };
      const [fields, options] = call.items;
      if (call.text === `${mongooseModel.variable}.add`)
        for (const entry of fields?.entries ?? []) addPath(files, table, entry, '', collections);
      if (call.text === `${mongooseModel.variable}.plugin`)
        markTableUnverified(sources, table, location, 'a plugin may add fields');
      if (call.text !== `${mongooseModel.variable}.index`) continue;
      const key = createCatalogKey(
        getBooleanLiteral(getOptionValue(options, 'unique')) ? 'unique' : 'index',
        fields?.entries.map((entry) => entry.key) ?? [],
        location,
      );
      for (const [index, part] of key.parts.entries()) part.descending = fields?.entries[index]?.value.text === '-1';
      table.keys.push({
        ...key,
        method: fields?.entries.map((entry) => getStringLiteral(entry.value)).find(Boolean) ?? null,
        where: getOptionValue(options, 'partialFilterExpression') ? OPAQUE_ORM_EXPRESSION : null,
      });
    }
  }
  return toParsedSchemas('mongoose', catalog);
}

/** `model('User', schema)`, or, where there is no such call, every schema that is bound to a name. */
function findModelCalls({ outlines, scope }: OrmModelFiles): MongooseModel[] {
  const createModel = (
    model: string,
    argument: OutlineValue | undefined,
    collection: string | null,
    at: SourceLocation,
  ): MongooseModel => {
    const [schema] = getCallChain(scope.resolveValue(argument, at.file));
    const schemaDefinition =
      getCalleeName(schema) === 'Schema'
        ? scope.resolveValue(schema?.items[0], at.file)
        : scope.resolveValue(argument, at.file);
    const declaringOutline = outlines.find(({ bindings }) =>
      bindings.some((binding) => getCallChain(binding.value)[0] === schema),
    );
    const paths = schemaDefinition?.kind === 'record' ? scope.expandEntries(schemaDefinition, at.file) : null;
    const location = schema && declaringOutline ? { file: declaringOutline.file, line: schema.line } : at;
    return {
      model,
      variable: argument?.kind === 'name' ? argument.text : null,
      paths,
      settings: scope.resolveValue(schema?.items[1], at.file),
      collection,
      at: location,
    };
  };
  const mongooseModels = outlines.flatMap(({ file, bindings, calls }) =>
    [...bindings.flatMap((binding) => toValueList(binding.value)), ...calls].flatMap((call) => {
      const [name, schema, collection] = call.items;
      const model = getCalleeName(call) === 'model' && schema ? getStringLiteral(scope.resolveValue(name, file)) : null;
      return model === null
        ? []
        : [createModel(model, schema, getStringLiteral(collection), { file, line: call.line })];
    }),
  );
  if (mongooseModels.length > 0) return mongooseModels;
  return outlines.flatMap(({ file, bindings }) =>
    bindings
      .filter((binding) => getCalleeName(binding.value) === 'Schema')
      .map(({ key, line }) =>
        createModel(capitalizeName(key.replace(/_?schema$/i, '')), createOutlineValue('name', key, line), null, {
          file,
          line,
        }),
      ),
  );
}

/** NestJS writes a schema as a class. */
function findSchemaClasses(files: OrmModelFiles): MongooseModel[] {
  return files.outlines.flatMap(({ file, definitions, bindings }) =>
    definitions.flatMap((definition): MongooseModel[] => {
      const decoratorCall = findDecorator(definition, 'Schema');
      if (!decoratorCall || getBooleanLiteral(getOptionValue(decoratorCall.items[0], '_id')) === false) return [];
      const variable =
        bindings.find(
          (binding) =>
            getCalleeName(binding.value) === 'createForClass' && binding.value.items[0]?.text === definition.name,
        )?.key ?? null;
      return [
        {
          model: definition.name,
          variable,
          paths: getClassPaths(files, definition),
          settings: decoratorCall.items[0],
          collection: null,
          at: { file, line: definition.line },
        },
      ];
    }),
  );
}

function getClassPaths({ scope }: OrmModelFiles, definition: OutlineDefinition): OutlineEntry[] {
  return mergeInheritedFields(scope.getInheritanceChain(definition).chain).flatMap((field) => {
    const decoratorCall = findDecorator(field, 'Prop');
    if (!decoratorCall) return [];
    const { name: key, line } = field;
    const [argument] = decoratorCall.items;
    if (argument && argument.kind !== 'record') return [{ key, value: argument, line }];
    const type = createOutlineValue('name', capitalizeName(field.type?.replace(/\s*\|.*/, '') ?? 'Mixed'), line);
    return [
      {
        key,
        value: createOutlineValue('record', '', line, {
          entries: [{ key: 'type', value: type, line }, ...(argument?.entries ?? [])],
        }),
        line,
      },
    ];
  });
}

function addPath(
  files: OrmModelFiles,
  table: CatalogTable,
  entry: OutlineEntry,
  prefix: string,
  collections: Map<string, string>,
): void {
  const { scope, sources } = files;
  const at = { file: scope.getEntryFile(entry) ?? table.at.file, line: entry.line };
  if (entry.key === '...') {
    markTableUnverified(sources, table, at, 'some of its fields are worked out at run time');
    return;
  }
  const name = prefix + entry.key;
  let [node, isArray] = [scope.resolveValue(entry.value, at.file), false];
  let settings: OutlineEntry[] = [];
  // `[{ type: [String] }]`: lists and option records wrap the type in any order. A `type` with a `type` is a nested field.
  for (let depth = 0; depth < MAX_PATH_DEPTH; depth++) {
    const inner =
      node.kind === 'list'
        ? (node.items[0] ?? createOutlineValue('name', 'Mixed', entry.line))
        : getOptionValue(node, 'type');
    if (!inner || (node.kind === 'record' && getOptionValue(inner, 'type'))) break;
    isArray ||= node.kind === 'list';
    settings = [...scope.expandEntries(node, at.file), ...settings];
    node = scope.resolveValue(inner, at.file);
  }
  const getSetting = (key: string): OutlineValue | undefined => getOptionValue({ entries: settings }, key);
  const nested =
    getCalleeName(node) === 'Schema' && node.kind === 'call' ? scope.resolveValue(node.items[0], at.file) : node;
  const isNested = nested?.kind === 'record' && nested.entries.length > 0;
  const type = isNested ? 'Object' : getTypeName(node);
  const choices = scope.resolveValue(getSetting('enum'), at.file);
  table.columns.push(
    createCatalogColumn(name, at, {
      type: type && type + (isArray ? '[]' : ''),
      nullable: name !== '_id' && isOptional(getSetting('required')),
      default: toLiteralExpression(getSetting('default')),
      values: scope.getEnumValues(getOptionValue(choices, 'values') ?? choices, at.file),
    }),
  );
  if (getBooleanLiteral(getSetting('unique'))) table.keys.push(createCatalogKey('unique', [name], at));
  else if (getSetting('index') && getBooleanLiteral(getSetting('index')) !== false)
    table.keys.push(createCatalogKey('index', [name], at));
  const target = getSetting('ref')?.text.replace(/\.name$/, '');
  if (target)
    table.relations.push({
      kind: isArray ? 'many_to_many' : 'many_to_one',
      table: collections.get(target) ?? pluralizeWord(target.toLowerCase()),
      through: `${table.name}(${name})`,
    });
  if (isNested && name.split('.').length < MAX_PATH_DEPTH) {
    for (const child of scope.expandEntries(nested, at.file)) addPath(files, table, child, `${name}.`, collections);
  }
}

function getTypeName({ kind, text }: OutlineValue): string | null {
  if (kind === 'name' || kind === 'text') return getLastNameSegment(text);
  return kind === 'record' ? 'Mixed' : null;
}

/** `required` is a flag, a message, or a list of both. Null when it is computed. */
function isOptional(required: OutlineValue | undefined): boolean | null {
  const [argument] = toValueList(required);
  if (!argument) return true;
  const isRequired = argument.kind === 'text' || getBooleanLiteral(argument);
  return isRequired === null ? null : !isRequired;
}

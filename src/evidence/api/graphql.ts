import type { DefinitionNode, FieldDefinitionNode, InputValueDefinitionNode, NameNode } from 'graphql';
import type { SourceLocation } from '../../model/diagnostic.ts';
import type { ApiField, ApiOperation, ApiSource, ApiType } from '../../model/evidence-api.ts';
import { compareText, sortUniqueStrings } from '../../model/values.ts';
import { capitalizeName } from '../inflection.ts';
import { type EvidenceSources, getCommonPath } from '../sources.ts';
import { type DocumentNode, getDocumentItems, getDocumentNode, getDocumentText } from './tree.ts';

export interface GraphqlText {
  file: string;
  text: string;
  /** Where the text starts in its file. */
  line: number;
}

type GraphqlField = ApiField & { args: ApiField[]; deprecated: boolean };
type GraphqlType = Omit<ApiType, 'fields'> & { fields: GraphqlField[] };

const TYPE_KINDS: [RegExp, ApiType['kind']][] = [
  [/^input/i, 'input'],
  [/^object/i, 'object'],
  [/^interface/i, 'interface'],
  [/^enum/i, 'enum'],
  [/^union/i, 'union'],
  [/^scalar/i, 'alias'],
];
const ROOT_OPERATIONS = ['query', 'mutation', 'subscription'];

/** Schema files are often parts of one schema, and are read as one unless they define a type twice. */
export async function readGraphql(sources: EvidenceSources, texts: GraphqlText[]): Promise<ApiSource[]> {
  if (texts.length === 0) return [];
  const graphql = await import('graphql/language/index.js');
  const schemas: {
    types: Map<string, GraphqlType>;
    defined: Set<string>;
    roots: Map<string, string>;
    files: string[];
  }[] = [];
  for (const { file, text, line } of texts) {
    let definitions: readonly DefinitionNode[];
    try {
      definitions = graphql
        .parse(text)
        .definitions.filter((definition) => !graphql.isExecutableDefinitionNode(definition));
    } catch (error) {
      const { locations } = error as { locations?: { line: number }[] };
      sources.addGap(file, line - 1 + (locations?.[0]?.line ?? 1), 'It is not valid GraphQL');
      continue;
    }
    if (definitions.length === 0) continue;
    const getLocation = (name: NameNode): SourceLocation => ({
      file,
      line: line - 1 + (name.loc?.startToken.line ?? 1),
    });
    const toApiField = (node: FieldDefinitionNode | InputValueDefinitionNode): ApiField => ({
      name: node.name.value,
      type: graphql.print(node.type),
      required: node.type.kind === 'NonNullType' && !('defaultValue' in node && node.defaultValue),
      at: getLocation(node.name),
    });
    const newTypeNames = definitions.flatMap((definition) =>
      definition.kind.endsWith('TypeDefinition') &&
      'fields' in definition &&
      !/^(?:Query|Mutation|Subscription)$/.test(definition.name.value)
        ? [definition.name.value]
        : [],
    );
    let schema = schemas.find(({ defined }) => !newTypeNames.some((name) => defined.has(name)));
    if (!schema) {
      schema = { types: new Map(), defined: new Set(), roots: new Map(), files: [] };
      schemas.push(schema);
    }
    schema.files.push(file);
    for (const name of newTypeNames) schema.defined.add(name);
    for (const node of definitions) {
      if ('operationTypes' in node)
        for (const { operation, type } of node.operationTypes ?? []) schema.roots.set(operation, type.name.value);
      const kind = TYPE_KINDS.find(([pattern]) => pattern.test(node.kind))?.[1];
      if (!kind || !('name' in node) || !node.name) continue;
      const type = schema.types.get(node.name.value) ?? {
        name: node.name.value,
        kind,
        fields: [],
        values: [],
        complete: true,
        at: getLocation(node.name),
      };
      schema.types.set(type.name, type);
      for (const member of ('fields' in node && node.fields) || []) {
        const args = ('arguments' in member && member.arguments) || [];
        type.fields.push({
          ...toApiField(member),
          args: args.map(toApiField),
          deprecated: member.directives?.some(({ name }) => name.value === 'deprecated') ?? false,
        });
      }
      for (const { name } of ('values' in node && node.values) || ('types' in node && node.types) || [])
        type.values.push(name.value);
    }
  }
  return schemas.map(({ types, roots, files }) => {
    return buildApiSource('graphql', getCommonPath(files), sortUniqueStrings(files), [...types.values()], roots);
  });
}

/** A saved introspection response, with or without its `data` wrapper. */
export function readIntrospection(root: DocumentNode): ApiSource | null {
  const schema = getDocumentNode(root, 'data', '__schema') ?? getDocumentNode(root, '__schema');
  if (!schema || getDocumentItems(schema, 'types').length === 0) return null;
  const formatType = (type: DocumentNode | undefined): string => {
    const kind = getDocumentText(type, 'kind');
    if (kind === 'NON_NULL') return `${formatType(getDocumentNode(type, 'ofType'))}!`;
    return kind === 'LIST'
      ? `[${formatType(getDocumentNode(type, 'ofType'))}]`
      : (getDocumentText(type, 'name') ?? 'unknown');
  };
  const toApiField = (node: DocumentNode): ApiField => {
    const type = formatType(getDocumentNode(node, 'type'));
    return {
      name: getDocumentText(node, 'name') ?? '',
      type,
      required: type.endsWith('!') && (getDocumentText(node, 'defaultValue') ?? 'null') === 'null',
      at: (getDocumentNode(node, 'name') ?? node).at,
    };
  };
  const types = getDocumentItems(schema, 'types').flatMap((node): GraphqlType[] => {
    const name = getDocumentText(node, 'name') ?? '';
    const kind = TYPE_KINDS.find(([pattern]) => pattern.test(getDocumentText(node, 'kind') ?? ''))?.[1];
    if (!kind || /^__|^(?:String|Int|Float|Boolean|ID)$/.test(name)) return [];
    const members = [...getDocumentItems(node, 'fields'), ...getDocumentItems(node, 'inputFields')];
    const fields = members.map((member) => ({
      ...toApiField(member),
      args: getDocumentItems(member, 'args').map(toApiField),
      deprecated: getDocumentText(member, 'isDeprecated') === 'true',
    }));
    const values = getDocumentItems(node, kind === 'union' ? 'possibleTypes' : 'enumValues').map(
      (value) => getDocumentText(value, 'name') ?? '',
    );
    return [{ name, kind, fields, values, complete: true, at: (getDocumentNode(node, 'name') ?? node).at }];
  });
  const roots = new Map(ROOT_OPERATIONS.map((role) => [role, getDocumentText(schema, `${role}Type`, 'name') ?? '']));
  return buildApiSource('graphql_introspection', root.at.file, [root.at.file], types, roots);
}

function buildApiSource(
  format: ApiSource['format'],
  path: string,
  files: string[],
  graphqlTypes: GraphqlType[],
  roots: Map<string, string>,
): ApiSource {
  const operations = ROOT_OPERATIONS.flatMap((method) => {
    const root = graphqlTypes.find(({ name }) => name === (roots.get(method) ?? capitalizeName(method)));
    return (root?.fields ?? []).map(({ name, type, args, deprecated, at }): ApiOperation => {
      const parameters = args.map((arg) => ({ ...arg, in: 'argument' }));
      return {
        method,
        path: name,
        id: null,
        deprecated,
        parameters,
        request: null,
        responses: [{ status: 'data', type }],
        at,
      };
    });
  });
  const types = graphqlTypes.map((graphqlType) => ({
    ...graphqlType,
    fields: graphqlType.fields.map(({ name, type, required, at }) => ({ name, type, required, at })),
  }));
  return {
    format,
    path,
    files,
    version: null,
    base_paths: [],
    operations,
    types: types.sort((a, b) => compareText(a.name, b.name)),
  };
}

import type { ApiOperation, ApiSource } from '../../model/evidence-api.ts';
import { compareText, sortUniqueStrings } from '../../model/values.ts';
import type { EvidenceSources } from '../sources.ts';
import { OpenApiSchemaResolver } from './schema-resolver.ts';
import {
  type DocumentNode,
  getDocumentEntries,
  getDocumentItems,
  getDocumentNode,
  getDocumentText,
  isDocumentFlagSet,
} from './tree.ts';

const HTTP_METHOD = /^(?:get|put|post|delete|options|head|patch|trace|query)$/;

/** OpenAPI 3 and Swagger 2. Descriptions, examples, defaults and hosts are not retained, since they contain values. */
export function readOpenApi(sources: EvidenceSources, root: DocumentNode): ApiSource {
  const resolver = new OpenApiSchemaResolver(sources, root);
  const namedSchemas = [
    ...getDocumentEntries(resolver.resolveReference(getDocumentNode(root, 'components', 'schemas'))),
    ...getDocumentEntries(resolver.resolveReference(getDocumentNode(root, 'definitions'))),
  ];
  for (const [name, schema] of namedSchemas) {
    // `Pet: { $ref: pet.yaml }` names the file's schema.
    resolver.registerName(
      (getDocumentText(schema, '$ref')?.startsWith('#') === false && resolver.resolveReference(schema)) || schema,
      name,
    );
  }
  const paths = [
    ...getDocumentEntries(resolver.resolveReference(getDocumentNode(root, 'paths'))).filter(
      ([path]) => !path.startsWith('x-'),
    ),
    ...getDocumentEntries(root, 'webhooks').map(([name, item]) => [`webhook:${name}`, item] as const),
  ];
  const operations = paths.flatMap(([path, node]) => {
    const item = resolver.resolveReference(node);
    const methods = [
      ...getDocumentEntries(item).filter(([method]) => HTTP_METHOD.test(method)),
      ...getDocumentEntries(item, 'additionalOperations'),
    ];
    return methods.map(([method, operation]) =>
      buildOperation(
        resolver,
        method.toUpperCase(),
        path,
        resolver.resolveReference(operation) ?? operation,
        getDocumentItems(item, 'parameters'),
      ),
    );
  });
  const types = resolver.buildTypes().sort((a, b) => compareText(a.name, b.name));
  const servers = getDocumentItems(root, 'servers').map((server) =>
    getDocumentText(server, 'url')?.replace(/^(?:[^/]*\/\/)?[^/]*|[?#].*/g, ''),
  );
  return {
    format: getDocumentNode(root, 'swagger') ? 'swagger' : 'openapi',
    path: root.at.file,
    files: [...resolver.files].flatMap(([file, tree]) => (tree ? [file] : [])),
    version: getDocumentText(root, 'info', 'version'),
    base_paths: sortUniqueStrings(
      [getDocumentText(root, 'basePath'), ...servers].flatMap((path) => path?.replace(/\/$/, '') || []),
    ),
    operations,
    types,
  };
}

function buildOperation(
  resolver: OpenApiSchemaResolver,
  method: string,
  path: string,
  operation: DocumentNode,
  pathParameters: DocumentNode[],
): ApiOperation {
  const id = getDocumentText(operation, 'operationId');
  const label = id ?? `${method} ${path}`;
  const getBodyType = (node: DocumentNode | undefined, inlineTypeName: string): string | null => {
    const parent = resolver.resolveReference(node);
    const media = getDocumentEntries(parent, 'content');
    const [mediaType, content] = media.find(([name]) => name.includes('json')) ?? media[0] ?? [];
    const schema = getDocumentNode(parent, 'schema') ?? getDocumentNode(resolver.resolveReference(content), 'schema');
    return schema ? resolver.getTypeText(schema, inlineTypeName) : node && !parent ? 'unknown' : (mediaType ?? null);
  };
  // An operation's parameter overrides its path's.
  const allParameters = [...pathParameters, ...getDocumentItems(operation, 'parameters')].flatMap(
    (parameter) => resolver.resolveReference(parameter) ?? [],
  );
  const parameters = [
    ...new Map(
      allParameters.map((candidate) => [
        `${getDocumentText(candidate, 'in')} ${getDocumentText(candidate, 'name')}`,
        candidate,
      ]),
    ).values(),
  ];
  const isBody = (parameter: DocumentNode): boolean => getDocumentText(parameter, 'in') === 'body';
  return {
    method,
    path,
    id,
    deprecated: isDocumentFlagSet(operation, 'deprecated'),
    parameters: parameters
      .filter((parameter) => !isBody(parameter))
      .map((parameter) => {
        const name = getDocumentText(parameter, 'name') ?? '';
        const type = getBodyType(parameter, `${label}.${name}`) ?? resolver.getTypeText(parameter, `${label}.${name}`);
        return {
          name,
          in: getDocumentText(parameter, 'in') ?? '',
          type,
          required: isDocumentFlagSet(parameter, 'required'),
          at: parameter.at,
        };
      }),
    request: getBodyType(getDocumentNode(operation, 'requestBody') ?? parameters.find(isBody), `${label}.request`),
    responses: getDocumentEntries(resolver.resolveReference(getDocumentNode(operation, 'responses')))
      .filter(([status]) => !status.startsWith('x-'))
      .map(([status, response]) => ({ status, type: getBodyType(response, `${label}.${status}`) })),
    at: operation.at,
  };
}

import type { ApiEvidence, ApiSource } from '../../model/evidence-api.ts';
import { compareText } from '../../model/values.ts';
import { blankText, createLineFinder } from '../../workspace/lines.ts';
import { combinePatterns } from '../../workspace/patterns.ts';
import { findCodeMatching } from '../outline/read.ts';
import type { Repository } from '../repository.ts';
import { EvidenceSources, MAX_DEFINITION_BYTES } from '../sources.ts';
import { type GraphqlText, readGraphql, readIntrospection } from './graphql.ts';
import { readOpenApi } from './openapi.ts';
import { readDocumentTree } from './schema-resolver.ts';
import { getDocumentText } from './tree.ts';

const DATA_FILE = /\.(?:json|ya?ml)$/i;
const NON_API_FILE = /(?:^|\/)(?:package(?:-lock)?|composer|pnpm-lock)\.\w+$|(?:^|\/)\.github\//;
const API_DESCRIPTION_FILE = /(?:^|[/._-])(?:openapi|swagger|introspection)\.(?:json|ya?ml)$/i;
const GRAPHQL_FILE = /\.(?:graphqls?|gql)$/i;
const API_MARKER =
  /(?:^|[{,])[ \t]{0,8}["']?(?:(?:openapi|swagger)["']? ?: *["']?\d|__schema"|(asyncapi)["']? ?:|(_postman_id)")/m;
const EMBEDDED_GRAPHQL =
  /(?:\b(?:gql|graphql|buildSchema|typeDefs =)\(?|\/\* GraphQL \*\/) ?`([^`\\]*(?:\\[\s\S][^`\\]*)*)`/g;
/** Matches only a comment that starts its line, since `//` and `/*` also occur in URLs and patterns. */
const COMMENT = /^[ \t]*(?:\/\/.*|\/\*(?! GraphQL \*\/)[\s\S]*?(?:\*\/|(?![\s\S])))/gm;
const GRAPHQL_TYPE_DEFINITION = /^[ \t]*(?:extend )?(?:type|input|interface|enum) \w+[^\n{]{0,200}\{/m;
const UNSUPPORTED_FORMATS: [RegExp, string][] = [
  [/\.proto$/, 'Protocol Buffers are not read'],
  [/\.(?:raml|apib|wsdl|smithy|tsp)$/, 'This API format is not read'],
];
const ROUTES_IN_CODE =
  /\bFastAPI\(|\bAPIRouter\(|@\w+\.route\(|^urlpatterns\b|\.routes\.draw\b|@(?:Rest)?Controller\b|\bexpress\(\)|\bRouter\(\)|\bnew Hono\b|\bfastify\(|\bRoute::|\.HandleFunc\(|\bgin\.(?:Default|New)\(|#\[(?:get|post)\("|^export (?:async )?function (?:GET|POST)\b|\bnew GraphQLSchema\b|@Resolver\(|\bHttpServer::new\b/m;

/**
 * Reads every API description in the repository, without a cache. `from` lists files or directories to read instead of
 * searching.
 */
export async function readApi(repository: Repository, { from }: { from?: string[] } = {}): Promise<ApiEvidence> {
  const sources = new EvidenceSources(repository, from);
  return { sources: await findApis(sources), gaps: sources.gaps };
}

export async function findApis(sources: EvidenceSources): Promise<ApiSource[]> {
  const apiSources: ApiSource[] = [];
  const texts: GraphqlText[] = [];
  sources.addExcludedFilesGap(combinePatterns([API_DESCRIPTION_FILE, GRAPHQL_FILE], 'i'), 'API description');
  for (const [pattern, reason] of UNSUPPORTED_FORMATS)
    sources.addGapForFiles(
      sources.files.filter((path) => pattern.test(path)),
      reason,
    );

  for (const file of sources.files) {
    const expected = sources.isExplicitFile(file) || API_DESCRIPTION_FILE.test(file);
    if (GRAPHQL_FILE.test(file)) {
      const text = sources.readText(file, MAX_DEFINITION_BYTES) ?? '';
      if (text.replace(/#.*/g, '').trim() !== '') texts.push({ file, text, line: 1 });
    } else if (expected || (DATA_FILE.test(file) && !NON_API_FILE.test(file))) {
      const text = expected
        ? sources.readText(file, MAX_DEFINITION_BYTES)
        : sources.tryReadText(file, MAX_DEFINITION_BYTES);
      const source = text === null ? null : readDataFile(sources, file, text);
      if (source) apiSources.push(source);
      else if (expected && !sources.gapPaths.has(file))
        sources.addGap(file, null, 'It is no OpenAPI 3, Swagger 2 or introspection file');
    }
  }

  const codeFiles = findCodeMatching(sources, combinePatterns([EMBEDDED_GRAPHQL, ROUTES_IN_CODE], 'm'));
  for (const { file, text: sourceText } of codeFiles) {
    const text = sourceText.replace(COMMENT, blankText);
    const getLineNumber = createLineFinder(text);
    for (const match of text.matchAll(EMBEDDED_GRAPHQL)) {
      const templateText = match[1] ?? '';
      if (GRAPHQL_TYPE_DEFINITION.test(templateText))
        texts.push({
          file,
          text: templateText.replace(/\$\{[^}\n]*\}|\\(?=`)/g, ''),
          line: getLineNumber(match.index),
        });
    }
  }
  const routeFiles = codeFiles.filter(({ text }) => ROUTES_IN_CODE.test(text)).map(({ file }) => file);
  sources.addGapForFiles(
    routeFiles,
    'Routes and resolvers in code are not read; export a description and name it with --from',
  );
  return [...apiSources, ...(await readGraphql(sources, texts))].sort((a, b) => compareText(a.path, b.path));
}

function readDataFile(sources: EvidenceSources, file: string, text: string): ApiSource | null {
  const markerMatch = API_MARKER.exec(text);
  if (!markerMatch) return null;
  if (markerMatch[1] || markerMatch[2]) {
    sources.addGap(file, null, `${markerMatch[1] ? 'AsyncAPI is' : 'Postman collections are'} not read`);
    return null;
  }
  const root = readDocumentTree(sources, file, text);
  if (!root) return null;
  const version = getDocumentText(root, 'openapi') ?? getDocumentText(root, 'swagger');
  if (version === null) return readIntrospection(root);
  if (/^[23](?:\.|$)/.test(version)) return readOpenApi(sources, root);
  sources.addGap(file, null, 'This version of OpenAPI is not read');
  return null;
}

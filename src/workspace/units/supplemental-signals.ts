import type { ContextSignals } from '../../model/context-signals.ts';
import { compareText } from '../../model/values.ts';
import { findCodeMatch } from '../code/code-matches.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findFirstImport, findLibraryCalls, findLibraryImport } from '../code/library-calls.ts';
import { getNodeLocation } from '../code/values.ts';
import { buildSearchTerms, type SearchTerm } from '../code/word-search.ts';
import type { ImportStatement, SourceDialect } from '../syntax/outline.ts';

const GOOGLE_CLOUD =
  /^(?:google\.cloud\.|@google-cloud\/|cloud\.google\.com\/go\/|com\.google\.cloud\.|google\/cloud\/|Google\\Cloud\\|google_cloud_)/;

/** A client import has lower confidence for services that code usually runs on without importing them. */
const GCP_SERVICES: [RegExp, service: string, confidence: number][] = [
  [/^storage/i, 'storage', 0.8],
  [/^firestore/i, 'firestore', 0.8],
  [/^pub_?sub/i, 'pubsub', 0.8],
  [/^bigquery/i, 'bigquery', 0.8],
  [/^secret[-_]?manager/i, 'secretmanager', 0.8],
  [/^(cloud-)?sql/i, 'sql', 0.7],
  [/^redis/i, 'redis', 0.7],
  [/^functions/i, 'functions', 0.7],
  [/^run(?![a-z])/i, 'run', 0.6],
];

const ALIASES: [RegExp, string][] = [
  [/^functions_framework$|functions-framework-go\/functions$/, 'functions'],
  [/^cloud\.google\.com\/go\/cloudsqlconn/, 'sql'],
  [/^firebase[-_]admin[./]firestore$/, 'firestore'],
];

const SOCKETS =
  /^(ws|websockets?|socket\.io(-client)?|socketio|flask_sock(etio)?|sse_starlette|channels\.generic\.websocket|fastapi\.WebSocket|starlette\.websockets|@nestjs\/websockets|@fastify\/websocket|sockjs|eventsource|tokio_tungstenite|faye\/websocket)\b|\/websocket$|\.(web\.socket|websocket)\.|\.SseEmitter$|axum::extract::ws/;
const SOCKET_CODE = /\bnew (?:WebSocket|EventSource)\(|@\w+\.websocket\(|["']text\/event-stream|\blong_?poll/i;

const STORES: [string, RegExp][] = [
  ['Redis', /^(redis|aioredis|ioredis|@upstash\/redis)\b|\/(go-redis|redigo)\b|^redis\.clients|\.data\.redis\./],
  ['DynamoDB', /dynamodb|^dynamoose$/i],
  ['Pinecone', /^(pinecone|langchain_pinecone|@pinecone-database|@langchain\/pinecone)\b/],
  ['Qdrant', /^(qdrant_client|langchain_qdrant|@qdrant)\b/],
  ['Weaviate', /^(langchain_)?weaviate\b/],
  ['Chroma', /^(chromadb|langchain_chroma)\b|vectorstores\.Chroma$/],
  ['Milvus', /^(pymilvus|@zilliz)\b/],
  ['FAISS', /^faiss\b|vectorstores[./]faiss$/i],
  ['pgvector', /\bpgvector\b/i],
];

export const SUPPLEMENTAL_IMPORTS = [
  GOOGLE_CLOUD,
  SOCKETS,
  ...ALIASES.map(([pattern]) => pattern),
  ...STORES.map(([, pattern]) => pattern),
];
export const SUPPLEMENTAL_SEARCH_TERMS: SearchTerm[] = [
  ...buildSearchTerms(['new WebSocket', 'new EventSource', '.websocket'], /\(/),
  'text/event-stream',
  { start: 'long', rest: /_?[pP]oll/ },
  ...buildSearchTerms(['"dynamodb', "'dynamodb"], /["']/),
];

/** The import statement in its language's syntax, rebuilt from its parts so that nothing else on the line is copied. */
function formatImportStatement(dialect: SourceDialect, { module }: ImportStatement, name: string | null): string {
  if (dialect === 'python') return name ? `from ${module} import ${name}` : `import ${module}`;
  if (dialect === 'ruby') return `require '${module}'`;
  if (dialect === 'php' || dialect === 'rust') return `use ${module}`;
  if (dialect === 'go') return `import "${module}"`;
  return dialect === 'javascript' ? `import '${module}'` : `import ${module}`;
}

export function findSupplementalSignals(
  ev: SourceEvaluator,
): Pick<ContextSignals, 'data_stores' | 'websocket_signals_found' | 'websocket_signal_files' | 'gcp_imports'> {
  const { seeds } = ev.program;
  const gcpImports = seeds.flatMap(({ path, dialect, imports }) => {
    const seen = new Set<string>();
    return imports.flatMap((imported) =>
      (dialect === 'python' && imported.names.length > 0 ? imported.names : [null]).flatMap((name) => {
        const qualifiedName = name ? `${imported.module}.${name}` : imported.module;
        const servicePath =
          ALIASES.find(([pattern]) => pattern.test(qualifiedName))?.[1] ??
          (GOOGLE_CLOUD.test(qualifiedName) ? qualifiedName.replace(GOOGLE_CLOUD, '') : '');
        const [, service, confidence = 0] = GCP_SERVICES.find(([pattern]) => pattern.test(servicePath)) ?? [];
        if (!service || seen.has(service)) return [];
        seen.add(service);
        return [
          {
            file_path: path,
            line: imported.line,
            import_statement: formatImportStatement(dialect, imported, name),
            inferred_gcp_service: service,
            confidence,
          },
        ];
      }),
    );
  });

  const stores = STORES.flatMap(([name, pattern]) => {
    const importMatch = findFirstImport(ev, pattern);
    if (importMatch) return [{ name, file: importMatch.file, line: importMatch.line }];
    const clients = name === 'DynamoDB' ? findLibraryCalls(ev, seeds, /^(client|resource)$/, /^boto3\./) : [];
    const client = clients.find(({ call: { args } }) => args[0]?.kind === 'text' && args[0].value === 'dynamodb');
    return client ? [{ name, ...getNodeLocation(client.call) }] : [];
  });
  const websocketFiles = seeds
    .filter((outline) => findLibraryImport(ev, outline, SOCKETS) ?? findCodeMatch([outline], SOCKET_CODE))
    .map(({ path }) => path);
  return {
    data_stores: stores.sort((a, b) => compareText(a.name, b.name)),
    websocket_signals_found: websocketFiles.length > 0,
    websocket_signal_files: websocketFiles,
    gcp_imports: gcpImports,
  };
}

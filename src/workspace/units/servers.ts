import { asObject, asText } from '../../model/values.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findLibraryCalls, findLibraryImport, getCallOptions, type LibraryCall } from '../code/library-calls.ts';
import { filterValuesByKind, getCompleteTexts, getNodeLocation } from '../code/values.ts';
import { buildSearchTerms, type SearchTerm } from '../code/word-search.ts';
import { tryParseData } from '../data-files.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';
import { getParentDirectory, getPathBaseName } from '../paths.ts';
import { combineRulePatterns } from '../patterns.ts';
import type { StackAnalysis } from '../stack/index.ts';
import type { OutlineExpr, SourceOutline } from '../syntax/outline.ts';
import { getDialect } from '../syntax/read-outline.ts';
import { type EntryPoint, getPackageUnitName, inferNameFromPath } from './entry-point.ts';

/** The calls that create a server, the most specific first. A daemon keeps a connection open instead of listening. */
const SERVERS: [RegExp, label: string, kind?: 'daemon' | 'socket' | 'a2a'][] = [
  [/^(a2a|@a2a-js|strands\.multiagent\.a2a).*\.A2A\w*(Application|Server|App)$|\.to_a2a$/, 'A2A server', 'a2a'],
  [/^fastapi\.FastAPI$/, 'FastAPI server'],
  [/^(flask\.Flask|quart\.Quart)$/, 'Flask server'],
  [
    /^(sanic\.Sanic|litestar\.Litestar|starlette\.applications\.Starlette|(aiohttp|tornado)\.web\.Application|bottle\.Bottle|falcon\.(asgi\.)?App)$/,
    'Python web server',
  ],
  [/^gradio\..*\.launch$/, 'Gradio app'],
  [/^bedrock_agentcore\.(\w+\.)*BedrockAgentCoreApp$|^agno\.(os\.AgentOS|playground\.Playground)$/, 'agent server'],
  [/^@nestjs\/core\.NestFactory\.create$/, 'NestJS server'],
  [/^express$/, 'Express server'],
  [
    /^(fastify(\.fastify)?|koa|hono\.Hono|elysia\.Elysia|@hapi\/hapi\.[sS]erver|global\.(Bun|Deno)\.serve)$/,
    'JavaScript web server',
  ],
  [/^github\.com\/(gin-gonic\/gin\.(Default|New)|(labstack\/echo|gofiber\/fiber)(\/v\d+)?\.New)$/, 'Go web server'],
  [/^(grpc(\.aio)?\.server|@grpc\/grpc-js\.Server|google\.golang\.org\/grpc\.NewServer)$/, 'gRPC server'],
  [
    /^ws\.(WebSocket\.)?(WebSocket)?Server$|^socket\.io(\.Server)?$|^websockets(\.\w+)*\.serve$|^socketio\.(Async)?Server$/,
    'WebSocket server',
    'socket',
  ],
  [
    /^https?\.createServer$|^net\/http\.(Server\(\)\.)?ListenAndServe(TLS)?$|^http\.server\.(Threading)?HTTPServer$/,
    'HTTP server',
  ],
  [/^(mcp\.server(\.\w+)*|fastmcp)\.(FastMCP|Server)$|^@modelcontextprotocol\/sdk.*\.(Mcp)?Server$/, 'MCP server'],
  [
    /^discord(\.js|\.ext\.commands)?\.(Client|Bot)$|^(slack_bolt(\.\w+)*|@slack\/bolt)\.(Async)?App$|^(telegraf\.Telegraf|grammy\.Bot|aiogram\.Dispatcher|telebot\.TeleBot)$|^telegram\.ext\..*\.run_polling$/,
    'chat bot',
    'daemon',
  ],
];
const ANY_SERVER = combineRulePatterns(SERVERS);
const SERVER_NAME = /^[A-Z]|^(express|fastify|serve|server|create|createServer|launch|to_a2a|run_polling)$/;

export const SERVER_SEARCH_TERMS: SearchTerm[] = [
  ...buildSearchTerms(
    ['FastAPI', 'Flask', 'Quart', 'Sanic', 'Litestar', 'Starlette', 'web.Application', 'Bottle', 'falcon.App'],
    /[(<]/,
  ),
  ...buildSearchTerms(
    ['Koa', 'Hono', 'Elysia', '.serve', '.server', 'createServer', 'HTTPServer', 'NestFactory.create'],
    /[(<]/,
  ),
  ...buildSearchTerms(['express', 'fastify', 'Fastify'], /(?:["']\))?[(<]/),
  ...buildSearchTerms(
    ['gin.Default', 'gin.New', 'echo.New', 'fiber.New', 'grpc.NewServer', 'ListenAndServe', 'ListenAndServeTLS'],
    /[(<]/,
  ),
];
export const SERVER_IMPORTS =
  /^(gradio|streamlit|chainlit|bedrock_agentcore|a2a|@a2a-js|discord|slack_bolt|@slack\/bolt|telegraf|grammy|aiogram|telebot|telegram\.ext|@grpc\/grpc-js)\b/;

/** A dependency on these does not prove a server: they are detected in the code, or may only build static pages. */
const INCONCLUSIVE_FRAMEWORKS = /^(Streamlit|Gradio|Chainlit|Gatsby|Astro)$/;
const MAX_LIGHT_IO_ROUTES = 3;
const HEALTH = /^\/(api\/)?_*(health\w*|ready\w*|live(z|ness)|ping|status|metrics)\/?$/;
const WEBHOOK = /hook|\/(events?|callback|pubsub|push)\b/i;

export function findServers(ev: SourceEvaluator, stack: StackAnalysis): EntryPoint[] {
  const { program } = ev;
  const serverCalls = findLibraryCalls(ev, program.seeds, SERVER_NAME, ANY_SERVER)
    .map((candidate) => ({ ...candidate, rank: SERVERS.findIndex(([path]) => path.test(candidate.path)) }))
    .sort((a, b) => a.rank - b.rank);

  // A server that loads another's file mounts or wraps it, and they are one process.
  const processes: { calls: typeof serverCalls; rootFiles: string[]; reachableFiles: Set<string> }[] = [];
  for (const candidate of serverCalls) {
    const { path } = candidate.call.scope.outline;
    const rootFiles = findRootFiles(ev, path);
    const loaded = program.findReachableFiles(rootFiles);
    const existingProcess = processes.find(
      (other) => other.reachableFiles.has(path) || other.calls.some(({ call }) => loaded.has(call.scope.outline.path)),
    );
    if (!existingProcess) processes.push({ calls: [candidate], rootFiles, reachableFiles: loaded });
    else {
      existingProcess.calls.push(candidate);
      existingProcess.rootFiles.push(...rootFiles);
      for (const file of loaded) existingProcess.reachableFiles.add(file);
    }
  }

  const serverEntries = processes.flatMap(({ calls, rootFiles }): EntryPoint[] => {
    const [first] = calls;
    if (!first) return [];
    const [, defaultLabel = '', kind] = SERVERS[first.rank] ?? [];
    const label = first.path.startsWith('quart') ? 'Quart server' : defaultLabel;
    const kinds = calls.map(({ rank }) => SERVERS[rank]?.[2]);
    const location = getNodeLocation(first.call);
    const outlines = [...new Set(rootFiles)].flatMap((path) => program.getOutline(path) ?? []);
    const routes =
      kind || kinds.includes('socket') || kinds.includes('daemon') ? null : findServerRoutes(ev, outlines, first);
    const isWebhook =
      routes?.some((route) => WEBHOOK.test(route)) && routes.every((route) => WEBHOOK.test(route) || route === '/');
    const hasFewRoutes = routes !== null && routes.length > 0 && routes.length <= MAX_LIGHT_IO_ROUTES;
    const packageDirectory = program.workspaceIndex.getPackageDirectory(location.file);
    const isOnlyServer =
      processes.filter(
        (other) => program.workspaceIndex.getPackageDirectory(other.rootFiles[0] ?? '') === packageDirectory,
      ).length === 1;
    return [
      {
        ...location,
        name:
          isOnlyServer && packageDirectory !== ''
            ? getPackageUnitName(packageDirectory, 'server')
            : inferNameFromPath(location.file, kind === 'daemon' ? 'bot' : 'server'),
        description: isWebhook ? WORKSPACE_MESSAGES.webhookServer({ label }) : WORKSPACE_MESSAGES.entryPoint({ label }),
        class: isWebhook || hasFewRoutes ? 'light_io' : 'service',
        trigger: isWebhook || kinds.includes('daemon') ? 'event' : 'request',
        rootFiles: [...new Set(rootFiles)],
        handlers: null,
        ports: findServerPorts(ev, outlines),
        usesA2a: kinds.includes('a2a'),
      },
    ];
  });
  const frameworkEntries = [...findFrameworkServers(ev, stack), ...findScriptApps(ev), ...findLangGraphServers(ev)];
  const includesEntry = (other: EntryPoint, entry: EntryPoint): boolean => other.rootFiles.includes(entry.file);
  return [
    ...frameworkEntries,
    ...serverEntries.filter((entry) => !frameworkEntries.some((other) => includesEntry(other, entry))),
  ];
}

/** A server's own file, the files that add routes to it, and in Go the programs that are built around it. */
function findRootFiles(ev: SourceEvaluator, path: string): string[] {
  const { program } = ev;
  if (getDialect(path) === 'go') {
    const mainFiles = [...program.getDependentFiles(path)].filter((file) =>
      /^func main\(/m.test(program.getText(file)),
    );
    return mainFiles.length === 1 ? [path, ...mainFiles] : [path];
  }
  const addsRoutes = /^@?(app|server|bot)\.(route|get|post|use|listen|include_router|event|command)\b/m;
  return [path, ...program.getImporters(path).filter((file) => addsRoutes.test(program.getText(file)))];
}

/** The paths of a server's routes, excluding health checks. Null unless all of them can be resolved. */
function findServerRoutes(ev: SourceEvaluator, outlines: SourceOutline[], server: LibraryCall): string[] | null {
  const routes: string[] = [];
  const isServer = (expr: OutlineExpr): boolean =>
    filterValuesByKind(ev.evaluate(expr), 'external').some(({ steps }) => steps[0]?.call === server.call);
  for (const call of outlines.flatMap(({ calls }) => calls)) {
    const isRoute = /^(route|get|post|put|patch|delete|all|api_route)$/i.test(call.name);
    if (!isServer(call.callee)) {
      if (
        !/^(run|serve|createServer|Fatal|ListenAndServe)$/.test(call.name) &&
        call.args.some((arg) => arg.kind === 'name' && isServer(arg))
      )
        return null;
    } else if (isRoute) {
      const [path] = getCompleteTexts(ev.evaluate(call.args[0]));
      if (!path) return null;
      if (path.value.startsWith('/') && !HEALTH.test(path.value)) routes.push(path.value);
    } else if (/^(include_router|register\w*|mount|Group|websocket|ws|add_\w*(route|rule|resource))$/.test(call.name))
      return null;
    else if (call.name === 'use' && call.args.some((arg) => arg.kind !== 'call' && arg.kind !== 'scope')) return null;
  }
  return routes;
}

function findServerPorts(ev: SourceEvaluator, outlines: SourceOutline[]): number[] {
  const calls = outlines.flatMap((outline) =>
    outline.calls.filter(({ name }) => /^(run|listen|serve|ListenAndServe)$/i.test(name)),
  );
  const values = calls.flatMap((call) => [...getCallOptions(ev, call).get('port'), ...ev.evaluate(call.args[0])]);
  const ports = values.map((value) =>
    value.kind === 'text' || value.kind === 'number' ? Number(/(?:^|:)(\d{2,5})$/.exec(`${value.value}`)?.[1]) : 0,
  );
  return ports.filter((port) => port > 0);
}

/** Rails, Django, Next.js, Spring and similar frameworks serve an entire package. */
function findFrameworkServers({ program }: SourceEvaluator, stack: StackAnalysis): EntryPoint[] {
  const { getPackageDirectory } = program.workspaceIndex;
  const frameworks = stack.observations
    .filter(({ category, tier, name, dependency }) => {
      const isInCode = tier === 'server' && /^(npm|pypi|go)$/.test(dependency?.ecosystem ?? '');
      return (
        category === 'framework' &&
        (tier === 'full' || tier === 'server') &&
        !isInCode &&
        !INCONCLUSIVE_FRAMEWORKS.test(name)
      );
    })
    .sort((a, b) => a.rank - b.rank);
  const sources = Map.groupBy(program.paths, getPackageDirectory);
  const dialects = {
    npm: /javascript/,
    pypi: /python/,
    go: /go/,
    maven: /java$|jvm/,
    cargo: /rust/,
    gem: /ruby/,
    composer: /php/,
  };
  return [
    ...Map.groupBy(
      frameworks,
      ({ file, dependency }) => `${dependency?.ecosystem} ${getPackageDirectory(file)}`,
    ).values(),
  ].flatMap(([framework]): EntryPoint[] => {
    if (!framework?.dependency) return [];
    const { file, line, name, dependency } = framework;
    const packageDirectory = getPackageDirectory(file);
    const rootFiles = (sources.get(packageDirectory) ?? []).filter(
      (path) =>
        dialects[dependency.ecosystem].test(getDialect(path) ?? '') &&
        !/^(scripts?|bin|tools)\//.test(path.slice(packageDirectory.length)),
    );
    const manifest = program.workspaceIndex.manifests.find(({ path }) => path === file);
    const lacksWebDependency =
      name === 'Spring Boot' &&
      !manifest?.dependencies.some((candidate) =>
        /-(web|webflux|webmvc|websocket|graphql|jersey|rest)$/.test(candidate.name),
      );
    if (rootFiles.length === 0 || lacksWebDependency || manifest?.builds === 'library') return [];
    return [
      {
        file,
        line,
        name: getPackageUnitName(packageDirectory, 'web'),
        description: WORKSPACE_MESSAGES.frameworkApplication({ framework: name }),
        class: 'service',
        trigger: 'request',
        rootFiles,
        handlers: null,
      },
    ];
  });
}

/** Streamlit and Chainlit run a script that imports them. A file that such a script loads is part of it. */
function findScriptApps(ev: SourceEvaluator): EntryPoint[] {
  const { program } = ev;
  const importMatches = program.seeds.flatMap((outline) => {
    const importMatch = findLibraryImport(ev, outline, /^(streamlit|chainlit)$/);
    return importMatch ? [{ file: outline.path, ...importMatch }] : [];
  });
  return [...Map.groupBy(importMatches, ({ file }) => program.workspaceIndex.getPackageDirectory(file))].flatMap(
    ([packageDirectory, files]): EntryPoint[] => {
      const main =
        files.find(({ file }) => program.getImporters(file).length === 0 && !file.includes('pages/')) ?? files[0];
      if (!main) return [];
      const label = main.module === 'streamlit' ? 'Streamlit app' : 'Chainlit app';
      const rootFiles = files.map(({ file }) => file);
      return [
        {
          file: main.file,
          line: main.line,
          name: getPackageUnitName(packageDirectory, inferNameFromPath(main.file, 'app')),
          description: WORKSPACE_MESSAGES.entryPoint({ label }),
          class: 'service',
          trigger: 'request',
          rootFiles,
          handlers: null,
        },
      ];
    },
  );
}

function findLangGraphServers({ program: { workspaceIndex } }: SourceEvaluator): EntryPoint[] {
  const { files } = workspaceIndex;
  return files.active
    .filter((path) => getPathBaseName(path) === 'langgraph.json')
    .flatMap((path): EntryPoint[] => {
      const content = asObject(tryParseData(path, files.read(path)));
      const targets = [...Object.values(asObject(content.graphs)), asObject(content.http).app];
      const rootFiles = targets
        .map(
          (target) =>
            getParentDirectory(path) +
            (asText(target) ?? asText(asObject(target).path) ?? '').replace(/^\.\/|:.*/g, ''),
        )
        .filter((file) => files.has(file));
      const name = getPackageUnitName(
        getParentDirectory(path),
        inferNameFromPath(Object.keys(asObject(content.graphs))[0] ?? '', 'agent'),
      );
      return rootFiles.length > 0
        ? [
            {
              file: path,
              line: 1,
              name,
              description: WORKSPACE_MESSAGES.entryPoint({ label: 'LangGraph server' }),
              class: 'service',
              trigger: 'request',
              rootFiles,
              handlers: null,
            },
          ]
        : [];
    });
}

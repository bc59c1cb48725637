import type { ToolEntry } from '../../model/ai-profile.ts';
import type { SourceLocation } from '../../model/diagnostic.ts';
import { isSafeIdentifier } from '../../secrets/patterns.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findDecoratedScopes, findLibraryCalls, getCallOptions } from '../code/library-calls.ts';
import { evaluateFields, flattenValues, getExternalBasePaths } from '../code/lookup.ts';
import { CallOptions } from '../code/options.ts';
import {
  type AbstractValue,
  type ExternalValue,
  getCompleteTexts,
  getFunctionScopes,
  getNodeLocation,
  getScopeLocation,
} from '../code/values.ts';
import { type CallExpr, getScopeCode, type LexicalScope, type SourceOutline } from '../syntax/outline.ts';

export type Tool = Omit<ToolEntry, 'used_by_agents'>;

const LIBRARY = String.raw`^(langchain|@langchain|langgraph|crewai|agents|@openai\/agents|@?strands|pydantic_ai|agno|autogen|smolagents|llama_?index|ai\b|@mastra|google\.adk|claude_agent_sdk|anthropic|dev\.langchain4j|org\.springframework\.ai|RubyLLM)`;

export const TOOL_DECORATOR = new RegExp(
  `${LIBRARY}.*\\.(tool|tool_plain|function_tool|beta_tool|register_for_llm|Tool)$`,
);
const TOOL_FACTORY = new RegExp(
  `${LIBRARY}[^()]*\\.(tool|function_tool|createTool|(Dynamic|Structured|DynamicStructured|Function)?Tool(\\.from_(function|defaults))?)$`,
);
const TOOL_BASE = new RegExp(`${LIBRARY}.*\\.(BaseTool|StructuredTool|Tool|Toolkit)$`);

const HTTP_CLIENT =
  /^(requests|httpx|aiohttp|urllib|http\.client|axios|got|ky|node-fetch|undici|global\.fetch|net\/http|reqwest|Faraday|HTTParty|Net\.HTTP|GuzzleHttp|java\.net\.http|okhttp3)\b/;

const AUTH_HINTS: [RegExp, Tool['auth_hint']][] = [
  [/oauth|refresh_?token|client_?secret/i, 'oauth'],
  [/api[_-]?key|bearer|authorization|_TOKEN\b/i, 'api_key'],
  [/\bboto3\b|google\.auth|DefaultAzureCredential|service_account/, 'iam'],
];

/** The tools of the workspace. Each is recorded once, however many agents use it. */
export class ToolRegistry {
  private readonly toolsByIdentity = new Map<unknown, Tool>();
  private readonly ev: SourceEvaluator;

  constructor(ev: SourceEvaluator) {
    this.ev = ev;
  }

  get all(): Tool[] {
    return [...new Set(this.toolsByIdentity.values())];
  }

  /** Records the tools that files define, whether or not an agent references them. */
  addDefinedTools(outlines: SourceOutline[]): void {
    const { ev } = this;
    for (const { scope } of findDecoratedScopes(ev, outlines, TOOL_DECORATOR)) this.fromScope(scope);
    const decorators = new Set(outlines.flatMap(({ scopes }) => scopes.flatMap((scope) => scope.decorators)));
    for (const { call } of findLibraryCalls(ev, outlines, /tool$|^from_(function|defaults)$/i, TOOL_FACTORY)) {
      if (!decorators.has(call)) this.fromFactory(call, null);
    }
    for (const scope of outlines.flatMap(({ scopes }) => scopes)) {
      if (getExternalBasePaths(ev, scope).some((path) => TOOL_BASE.test(path))) this.fromScope(scope);
    }
  }

  /**
   * The tools among the values of a `tools` option. Tools that the workspace does not define get the location of the
   * option.
   */
  resolveTools(values: AbstractValue[], location: SourceLocation, depth: number = 0): Tool[] {
    return flattenValues(this.ev, values).flatMap((value): Tool[] => {
      if (value.kind === 'scope' || value.kind === 'instance') return this.fromScope(value.scope);
      if (value.kind === 'external') return this.fromLibrary(value, location);
      if (value.kind === 'module')
        return this.registerTool(value.module, value.module.files[0]?.replace(/^.*\/|\.\w+$/g, ''), location, null);
      return (value.kind === 'record' || value.kind === 'data') && depth < 3
        ? this.fromSchema(value, location, depth)
        : [];
    });
  }

  private fromScope(scope: LexicalScope): Tool[] {
    const { ev } = this;
    const options = scope.decorators.flatMap((decorator) =>
      decorator.kind === 'call' && /tool/i.test(decorator.name) ? [decorator] : [],
    );
    const names = [
      ...options.flatMap((call) => [
        ...getCallOptions(ev, call).get('name', 'nameoverride'),
        ...ev.evaluate(call.args[0]),
      ]),
      ...(scope.kind === 'class' ? ev.evaluateAll(scope.bindings.get('name') ?? [], null) : []),
    ];
    const name = getCompleteTexts(names).find(({ value }) => isSafeIdentifier(value))?.value ?? scope.name;
    return this.registerTool(scope, name, getScopeLocation(scope), scope);
  }

  private fromFactory(call: CallExpr, key: string | null): Tool[] {
    const options = getCallOptions(this.ev, call);
    const [body] = getFunctionScopes([
      ...options.get('func', 'fn', 'execute', 'coroutine', 'callback'),
      ...this.ev.evaluate(call.args[0]),
    ]);
    const [nameValue] = getCompleteTexts([...options.get('name', 'id'), ...this.ev.evaluate(call.args[0])]).filter(
      ({ value }) => isSafeIdentifier(value),
    );
    const functionName = body && !/^(func|execute|fn)$/.test(body.name) ? body.name : null;
    return this.registerTool(
      call,
      nameValue?.value ?? key ?? (functionName || call.assignedTo),
      getNodeLocation(call),
      body ?? null,
    );
  }

  private fromLibrary({ path, steps }: ExternalValue, location: SourceLocation, key: string | null = null): Tool[] {
    const [firstStep] = steps;
    // An agent that serves as a tool is listed among the agents.
    if (/\.as_?tool\(\)$|^global\./i.test(path)) return [];
    if (firstStep && TOOL_FACTORY.test(path.replace(/\(\).*/, ''))) return this.fromFactory(firstStep.call, key);
    const toolLocation = firstStep ? getNodeLocation(firstStep.call) : location;
    if (/mcp/i.test(path))
      return this.registerTool(firstStep?.call ?? path, firstStep?.call.assignedTo ?? 'mcp', toolLocation, null, 'mcp');
    if (/\.(Tool|FunctionDeclaration)\(\)$/.test(path))
      return this.fromOptions(new CallOptions(this.ev, steps), firstStep?.call, toolLocation, 0);
    return this.registerTool(path, path.replace(/\(\).*/, '').replace(/^.*[./]/, ''), toolLocation, null);
  }

  private fromSchema(
    value: Extract<AbstractValue, { kind: 'record' | 'data' }>,
    location: SourceLocation,
    depth: number,
  ): Tool[] {
    const options = CallOptions.fromValues(this.ev, [value]);
    if (value.kind === 'data') return this.fromOptions(options, value.content, { file: value.file, line: 1 }, depth);
    const schemaTools = this.fromOptions(
      options,
      value.expr,
      getNodeLocation(value.expr),
      depth,
      value.expr.scope.outline,
    );
    if (schemaTools.length > 0) return schemaTools;
    // The AI SDK takes an object of tools, by name.
    return value.expr.entries.flatMap(({ key }) =>
      evaluateFields(this.ev, [value], key ?? '').flatMap((entry) => {
        if (entry.kind === 'external') return this.fromLibrary(entry, location, key);
        const [body] = getFunctionScopes(evaluateFields(this.ev, [entry], 'execute'));
        return entry.kind === 'record' && body
          ? this.registerTool(entry.expr, key, getNodeLocation(entry.expr), body)
          : [];
      }),
    );
  }

  private fromOptions(
    options: CallOptions,
    identity: unknown,
    location: SourceLocation,
    depth: number,
    sourceOutline?: SourceOutline,
  ): Tool[] {
    const nestedValues = options.get('function', 'functiondeclarations', 'toolspec', 'oftool', 'tools');
    if (nestedValues.length > 0) return this.resolveTools(nestedValues, location, depth + 1);
    const [type] = getCompleteTexts(options.get('type'));
    if (type?.value === 'mcp')
      return this.registerTool(
        identity,
        getCompleteTexts(options.get('serverlabel'))[0]?.value ?? 'mcp',
        location,
        null,
        'mcp',
      );
    const names = getCompleteTexts(options.get('name'));
    if (names.length === 0 && type && type.value !== 'function')
      return this.registerTool(identity, type.value, location, null);
    return names.flatMap(({ value: name, file, line }) => {
      const body = this.findImplementation(name, sourceOutline ?? this.ev.program.getOutline(file));
      return this.registerTool(
        body ?? `${file}:${line} ${name}`,
        name,
        body ? getScopeLocation(body) : { file, line },
        body,
      );
    });
  }

  /** A schema's function has the schema's name, in the same file or one that it imports or is imported by. */
  private findImplementation(name: string, sourceOutline: SourceOutline | null): LexicalScope | null {
    const { program } = this.ev;
    const relatedPaths = sourceOutline
      ? [
          sourceOutline.path,
          ...program.getImportedFiles(sourceOutline.path),
          ...program.getImporters(sourceOutline.path).slice(0, 10),
        ]
      : [];
    for (const path of relatedPaths.filter((file) => program.getText(file).includes(name))) {
      const scope = program
        .getOutline(path)
        ?.scopes.find((candidate) => candidate.kind === 'function' && candidate.name === name);
      if (scope) return scope;
    }
    return null;
  }

  private registerTool(
    identity: unknown,
    name: string | null | undefined,
    location: SourceLocation,
    body: LexicalScope | null,
    transport?: 'mcp',
  ): Tool[] {
    if (!name || !isSafeIdentifier(name)) return [];
    const tool = this.toolsByIdentity.get(identity) ?? {
      name,
      file: location.file,
      line: location.line,
      ...this.describeTransport(body),
      ...(transport && { transport }),
    };
    this.toolsByIdentity.set(identity, tool);
    return [tool];
  }

  private describeTransport(body: LexicalScope | null): Pick<Tool, 'transport' | 'auth_hint'> {
    if (!body) return { transport: 'unknown', auth_hint: 'unknown' };
    const scopes = [...this.ev.calls.findReachableScopes([body], 2)];
    const paths = scopes.flatMap(({ calls }) => calls.flatMap((call) => this.ev.getLibraryPaths(call.callee)));
    const isApi = paths.some((path) => HTTP_CLIENT.test(path) && !path.startsWith('urllib.parse'));
    const code = [...scopes.map(getScopeCode), ...paths].join('\n');
    const hint = AUTH_HINTS.find(([pattern]) => pattern.test(code))?.[1];
    return {
      transport: isApi ? 'api' : 'function',
      auth_hint: hint ?? (isApi && /\b(headers|auth)\b/i.test(code) ? 'unknown' : 'none'),
    };
  }
}

import {
  type CallExpr,
  createListExpr,
  createMemberExpr,
  type OutlineExpr,
  type RecordEntry,
} from '../syntax/outline.ts';
import type { SourceEvaluator } from './evaluator.ts';
import { type AbstractValue, type CallFrame, filterValuesByKind, getCompleteTexts } from './values.ts';

/** Methods that the detectors treat as returning their receiver. */
const RETURNS_RECEIVER =
  /^(strip|rstrip|trim|trimEnd|freeze|dup|to_s|to_json|to_h|toString|to_string|to_owned|into|as_str|as_ref|as_deref|clone|copy|unwrap|expect|ok|presence|with_indifferent_access|symbolize_keys|deep_symbolize_keys|encode|values|filter|slice|optional|describe)$/;

/** Methods that return their receiver, or else their argument. */
const RETURNS_RECEIVER_OR_ARGUMENT = /^(unwrap_or|unwrap_or_else|orElse|orElseGet|concat|merge|default)$/;

/** Functions that return their first argument, converted or wrapped. */
const RETURNS_ARGUMENT =
  /^(global\.)?(str|String|string|int|float|Number|parseInt|list|Some|Ok|trim|json_encode|(String|Arc|Box)\.(from|new)|std\.sync\.Arc\.new|Object\.(freeze|values)|JSON\.(stringify|generate|dump)|json\.dumps|encoding\/json\.Marshal|bytes\.New(Buffer|Reader)|strings\.(NewReader|TrimSpace|TrimRight|TrimSuffix)|copy\.(deep)?copy|(java\.net\.)?URI(\.create|\.parse)?|URL|functools\.partial|pydantic\.SecretStr)$|(openai-go|anthropic-sdk-go|genai|\/aws)(\/v\d+)?(\/shared)?\.(F|String|Int|Float|Bool|Ptr|Model|ChatModel|ResponsesModel)$|\.models\.(\w+\.)?(Chat)?Model\.of$|\.(wrap_?(openai|anthropic)|track_openai|observeOpenAI)$|^instructor\.(patch|from_(openai|anthropic|genai|gemini|groq))$/i;

const READS_ENVIRONMENT =
  /^(os\.(getenv|environ\.(get|setdefault)|Getenv|LookupEnv)|global\.(System\.getenv(\(\)\.(get|getOrDefault))?|Deno\.env\.get)|ENV\.fetch|(std\.)?env\.var|dotenvy?\.var|getenv|env|decouple\.config|environs?\.Env\(\)(\.str)?)$/;

const READS_DATA =
  /^(global\.)?(js-)?(ya?ml|json|toml|tomli|tomllib)\.(safe_|full_)?(load|loads|load_file|parse)$|^json_decode$/i;
const FIELD_FACTORY =
  /^(pydantic\.(\w+\.)?Field|dataclasses\.field|typer\.(Option|Argument)|fastapi\.(Query|Form|Body))$/;
const GO_FLAG = /^(flag|github\.com\/spf13\/pflag)\.String$/;

/** The result of a call into the standard library or a common helper, or null if it is neither. */
export function evaluateBuiltinCall(
  ev: SourceEvaluator,
  call: CallExpr,
  callees: AbstractValue[],
  frame: CallFrame | null,
): AbstractValue[] | null {
  const { callee, name, args, named: namedArguments, scope, line } = call;
  const evaluateArgument = (index: number): AbstractValue[] =>
    resolveFactoryValues(ev, ev.evaluate(args[index], frame));
  const evaluateDefault = (index: number): AbstractValue[] => {
    const defaultExpr = namedArguments.find(({ key }) => key === 'default' || key === 'default_factory')?.value;
    return defaultExpr ? resolveFactoryValues(ev, ev.evaluate(defaultExpr, frame)) : evaluateArgument(index);
  };

  for (const { path } of filterValuesByKind(callees, 'external')) {
    if (RETURNS_ARGUMENT.test(path)) return ev.evaluate(args[0], frame);
    if (READS_ENVIRONMENT.test(path)) {
      const defaultValues = evaluateDefault(1);
      return [
        ...defaultValues,
        ...getCompleteTexts(evaluateArgument(0)).flatMap(({ value }) =>
          ev.configuration.getEnvironmentValues(value, scope, defaultValues),
        ),
      ];
    }
    if (READS_DATA.test(path)) return ev.configuration.evaluateLoadCall(call, frame);
    if (FIELD_FACTORY.test(path)) return evaluateDefault(0);
    if (path === 'typing.cast' || GO_FLAG.test(path)) return evaluateArgument(1);
    if (path === 'fastapi.Depends') return evaluateArgument(0);
    if (/^java\.util\.(List\.of|Set\.of|Arrays\.asList)$/.test(path))
      return [{ kind: 'list', expr: createListExpr(args), frame }];
    if (path === 'java.util.Map.of') {
      const entries = args.flatMap((key, index): RecordEntry[] =>
        index % 2 === 0 && key.kind === 'text' ? [{ key: key.value, value: args[index + 1] ?? key }] : [],
      );
      return [{ kind: 'record', expr: { kind: 'record', type: null, entries, line, scope }, frame }];
    }
    if (/^(fmt\.Sprintf|format|sprintf|global\.String\.format)$/.test(path)) return evaluateFormatCall(ev, call, frame);
    if (/^zod(\/v\d)?\..*\.(parse|safeParse)$/.test(path)) return evaluateZodParse(ev, callees);
    const configuredValues = ev.configuration.lookUpKey(path, getCompleteTexts(evaluateArgument(0))[0]?.value, scope);
    if (configuredValues) return [...configuredValues, ...evaluateArgument(1)];
  }

  if (callee.kind !== 'member') return null;
  const receivers = ev.evaluate(callee.object, frame);
  if (RETURNS_RECEIVER.test(name)) return receivers;
  if (RETURNS_RECEIVER_OR_ARGUMENT.test(name) && args.length > 0)
    return [...receivers.filter(({ kind }) => kind !== 'null'), ...evaluateArgument(0)];
  const [separator] = args;
  if (name === 'split' && separator?.kind === 'text' && separator.value !== '') {
    if (getCompleteTexts(receivers).length === 0) return filterValuesByKind(receivers, 'field');
    return getCompleteTexts(receivers).map(({ value }) => {
      const parts = value.split(separator.value);
      const segments =
        args.length + namedArguments.length > 1 ? [parts[0] ?? '', parts.slice(1).join(separator.value)] : parts;
      return {
        kind: 'list',
        expr: createListExpr(segments.map((segment) => ({ ...separator, value: segment }))),
        frame,
      };
    });
  }
  const isLibrary = receivers.some((value) => value.kind === 'external' && !/^(global|flask|os)\./.test(value.path));
  if (/^(get|fetch|dig|getOrDefault|pop)$/.test(name) && args.length > 0 && !isLibrary) {
    const keys = name === 'dig' ? args : args.slice(0, 1);
    const elementValues = ev.evaluate(
      keys.reduce((object: OutlineExpr, key) => ({ kind: 'index', object, key }), callee.object),
      frame,
    );
    return name === 'dig' ? elementValues : [...elementValues, ...evaluateDefault(1)];
  }
  return null;
}

/** A default may be a factory function. */
function resolveFactoryValues(ev: SourceEvaluator, values: AbstractValue[]): AbstractValue[] {
  return values.flatMap((value) =>
    value.kind === 'scope' && value.scope.kind === 'function'
      ? ev.evaluateAll(value.scope.returns, value.frame)
      : [value],
  );
}

function evaluateFormatCall(
  ev: SourceEvaluator,
  { args: [template, ...rest], scope, line }: CallExpr,
  frame: CallFrame | null,
): AbstractValue[] {
  if (template?.kind !== 'text') return [];
  const parts = template.value.split(/(%[sdv]|\{\w*\})/).map((value, index): OutlineExpr => {
    if (index % 2 === 0) return { ...template, value };
    return /^\{\w/.test(value)
      ? { kind: 'name', name: value.slice(1, -1), scope }
      : (rest.shift() ?? createMemberExpr(template, ''));
  });
  return ev.evaluate({ kind: 'join', parts, scope, line }, frame);
}

/** What a schema's `parse` returns has the schema's defaults. */
function evaluateZodParse(ev: SourceEvaluator, callees: AbstractValue[]): AbstractValue[] {
  const shapes = filterValuesByKind(callees, 'external').flatMap(({ steps }) =>
    steps.filter(({ call }) => call.name === 'object'),
  );
  return shapes.flatMap(({ call, frame }) => ev.evaluate(call.args[0], frame));
}

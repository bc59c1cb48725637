// Defines messages by template, and renders them. docs/architecture.md lists the placeholders.
import type { Diagnostic } from '../model/diagnostic.ts';
import type { Json } from '../model/json.ts';
import { Message, type MessageText, readMessage, type StoredMessage } from '../model/message.ts';
import { asArray, isObject } from '../model/values.ts';
import { formatCount, formatTruncatedList } from './format.ts';

/** What each kind of placeholder takes. `{x}` is of the kind `name`. */
interface ParameterTypes {
  /** Anything that could identify the user: a name, an id, a path, an address. */
  name: string | number;
  /** A value from a closed set of ours or a vendor's: a type, a field, a permission, a code, a date, an amount. */
  term: string | number;
  /** Free text that a vendor, a library or a person wrote. */
  text: string;
  /** Names, shown as `a, b, c and 4 more`. `{x:list|20}` shows up to 20. */
  list: readonly string[];
  /** `{x:count|app}` is `1 app` or `2 apps`. An irregular plural follows: `{x:count|policy|policies}`. */
  count: number;
  /** Another message, or several that `{x:message|; }` joins. The default separator is a space. */
  message: MessageText | readonly MessageText[];
}
export type ParameterKind = keyof ParameterTypes;

type Placeholders<Template> = Template extends `${string}{${infer Body}}${infer Rest}`
  ? Body | Placeholders<Rest>
  : never;
type NameOf<Body> = Body extends `${infer Name}:${string}` ? Name : Body & string;
type KindOf<Body> = Body extends `${string}:${infer Format}`
  ? Format extends `${infer Kind}|${string}`
    ? Kind
    : Format
  : 'name';
type MessageFactory<Template> = [Placeholders<Template>] extends [never]
  ? () => Message
  : (
      parameters: { [Body in Placeholders<Template> as NameOf<Body>]: ParameterTypes[KindOf<Body> & ParameterKind] },
    ) => Message;

/** Templates by message code. */
export type MessageTemplates = ReadonlyMap<string, string>;

export const TEMPLATES = Symbol('templates');
export interface MessageCatalog {
  [TEMPLATES]: MessageTemplates;
}

const PLACEHOLDER = /\{(\w+)(?::(\w+)((?:\|[^|}]*)*))?\}/g;

/** Returns a factory for each template. The code of `gcp` and `apiDisabled` is `gcp.api_disabled`, and it is stored in runs. */
export function defineMessages<const Templates extends Record<string, string>>(
  namespace: string,
  templates: Templates,
): { [Name in keyof Templates]: MessageFactory<Templates[Name]> } & MessageCatalog {
  const byCode = new Map<string, string>();
  const factories = Object.entries(templates).map(([name, template]) => {
    const code = `${namespace}.${name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}`;
    byCode.set(code, template);
    return [
      name,
      (parameters: Record<string, ParameterTypes[ParameterKind]> = {}) => createMessage(code, template, parameters),
    ];
  });
  return { ...Object.fromEntries(factories), [TEMPLATES]: byCode };
}

function createMessage(code: string, template: string, values: Record<string, ParameterTypes[ParameterKind]>): Message {
  const toJson = (value: ParameterTypes[ParameterKind]): Json =>
    value instanceof Message ? value.toStored() : typeof value === 'object' ? value.map(toJson) : value;
  const parameters: StoredMessage['parameters'] = {};
  // Only what the template shows is stored, so a caller may pass a larger object.
  const text = fillTemplate(template, (name) => {
    const value = values[name] ?? '';
    parameters[name] = toJson(value);
    return [value].flat().map(String);
  });
  return new Message({ code, parameters }, text);
}

function fillTemplate(template: string, getTexts: (name: string, kind: ParameterKind) => string[]): string {
  return template.replace(PLACEHOLDER, (_, name: string, kind: ParameterKind = 'name', suffix: string = '') => {
    const [option, plural] = suffix.split('|').slice(1);
    const texts = getTexts(name, kind);
    if (kind === 'list') return formatTruncatedList(texts, option === undefined ? undefined : Number(option));
    if (kind === 'count') return formatCount(Number(texts[0]), option ?? '', plural);
    return texts.join(option ?? ' ');
  });
}

/**
 * Renders a stored message with each parameter value passed through `replaceValue`. A message whose code is unknown is
 * passed as the empty `text`, and so is a `message` parameter that has no code, with its string.
 */
export function renderStoredMessage(
  message: Json,
  templates: MessageTemplates,
  replaceValue: (value: string, kind: Exclude<ParameterKind, 'message' | 'count'>, name: string) => string,
): string {
  const template = isObject(message) ? templates.get(String(message.code)) : undefined;
  if (!isObject(message) || !isObject(message.parameters) || template === undefined)
    return replaceValue(typeof message === 'string' ? message : '', 'text', '');
  const { parameters } = message;
  return fillTemplate(template, (name, kind) =>
    asArray([parameters[name] ?? ''].flat()).map((value) => {
      if (kind === 'message') return renderStoredMessage(value, templates, replaceValue);
      return kind === 'count' ? String(value) : replaceValue(String(value), kind, name);
    }),
  );
}

/** For messages that are only joined. */
export const COMMON_MESSAGES = defineMessages('common', {
  sentences: '{sentences:message}',
  clauses: '{clauses:message|; }',
  atLocation: '{location}: {message:message}',
});

/** As `describeDiagnostic`, for text that goes into an artifact or a report. */
export function toDiagnosticMessage(diagnostic: Diagnostic): MessageText {
  const { file, line } = diagnostic;
  const message = readMessage(diagnostic, 'message');
  if (file === undefined) return message;
  return COMMON_MESSAGES.atLocation({ location: line === undefined ? file : `${file}:${line}`, message });
}

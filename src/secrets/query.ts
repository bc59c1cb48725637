import { maskLabel } from './free-text.ts';
import { isCredentialName, MASK } from './patterns.ts';

/** A comment, a string that may be left open, a field with its comparison, a function, a word, or a parenthesis. */
const TOKEN =
  /(?<comment>--.*)|(?<string>"(?:\\[\s\S]?|[^"\\])*"?|'(?:\\[\s\S]?|[^'\\])*'?)|(?<![\w.@/-])(?<field>-?[A-Za-z@][\w@-]*(?:\.(?:[\w@-]+|"[\w@./-]+"))*)\s*(?:[=!]~|[<>!]?=|[<>:])|(?<call>\w+)\(|(?<word>[^\s()"',=!<>~:]+)|[()]/g;

/** The fields of Cloud Logging and Cloud Monitoring whose values are resource references or enums. */
const STRUCTURAL_FIELD =
  /^-?(?:log_?name|severity|project|timestamp|(?:resource|metric)\.type|http_?request\.(?:status|request_?method)|proto_?payload\.(?:"?@type"?|(?:method|service|resource)_?name|status\.code|authentication_?info\.principal_?email|service_?data\.policy_?delta\.\w+\.(?:action|role)))$/i;
const LABEL_FIELD = /^-?(?:(?:resource|metric|metadata)\.\w*labels?|labels|attributes)\.(.+)/;
const STRUCTURAL_FUNCTION = /^(?:log_id|source|ip_in_net|sample)$/i;
const KEYWORD = /^(?:AND|OR|NOT|-|\*|NULL_VALUE|true|false)$/;

/**
 * Reduces a Logging, Monitoring or Pub/Sub filter to its structure. A value stays when its field holds references,
 * enums or labels. Text that is searched for in a payload is masked, and comments are dropped.
 */
export function maskQuery(query: string): string {
  /** The field or function that each open parenthesis belongs to. */
  const contexts: string[] = [];
  let pending = '';
  return query.replace(TOKEN, (token, ...rest) => {
    const { comment, string, field, call, word } = rest.at(-1) as Record<string, string | undefined>;
    const context = pending || (contexts.at(-1) ?? '');
    if (comment !== undefined) return '';
    pending = field ?? '';
    if (call !== undefined || token === '(')
      contexts.push(call !== undefined && STRUCTURAL_FUNCTION.test(call) ? call : context);
    else if (token === ')') contexts.pop();
    const value = word ?? string?.slice(1, -1);
    return value === undefined || isRetained(context, value) ? token : `"${MASK}"`;
  });
}

function isRetained(context: string, value: string): boolean {
  if (value === '' || KEYWORD.test(value) || STRUCTURAL_FIELD.test(context) || STRUCTURAL_FUNCTION.test(context))
    return true;
  const label = LABEL_FIELD.exec(context)?.[1];
  if (label !== undefined) return maskLabel(label, value) === value;
  return context !== '' && !isCredentialName(context) && /^-?\d{1,3}(?:\.\d+)?$/.test(value);
}

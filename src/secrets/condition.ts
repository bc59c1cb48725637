import { MASK } from './patterns.ts';
import { maskPath } from './url.ts';

/** A string in CEL, which may be raw, triple-quoted or left open. */
const STRING = String.raw`\b[rR](?<raw>"""|'''|["'])[\s\S]*?(?:\k<raw>|$)|(?<quote>"""|'''|["'])(?:\\[\s\S]?|[^\\])*?(?:\k<quote>|$)`;
const CLAUSE = new RegExp(String.raw`(?:${STRING}|(?!&&|\|\|)[^"'])+`, 'g');
const HEADER_NAME = String.raw`(?<=headers\s*)\[\s*["'][\w-]+["']\s*\]`;
const IP_RANGE = String.raw`(?:\d{1,3}(?:\.\d{1,3}){3}|(?:[\da-fA-F]{0,4}:){2,7}[\da-fA-F]{0,4})/\d{1,3}`;
const RETAINED_OR_STRING = new RegExp(`(?<retained>${HEADER_NAME}|'${IP_RANGE}'|"${IP_RANGE}")|${STRING}`, 'g');

/** The parts of a request in which a caller can present a secret. */
const SENSITIVE_REQUEST_FIELD =
  /\brequest\s*\.\s*(?:query|params|body|headers(?!\s*\[\s*["'](?:host|origin|content-type)["']))/i;

/**
 * A Cloud Armor rule often allows a caller by a shared secret in a header, a cookie or the query. Masks the strings
 * that a condition compares those with, and opaque path segments. The headers' names and IP ranges stay.
 */
export function maskCondition(expression: string): string {
  return expression.replace(CLAUSE, (clause) =>
    SENSITIVE_REQUEST_FIELD.test(clause)
      ? clause.replace(RETAINED_OR_STRING, (_, retained?: string) => retained ?? `'${MASK}'`)
      : clause.replace(/(?<=["'])\/[^"']*/g, maskPath),
  );
}

import { checkStringLength, throwEvaluationFailure } from '../limits.ts';
import { concatenateValues, splitGraphemes } from '../text.ts';
import {
  createObject,
  createStringList,
  createTuple,
  type HclValue,
  SequenceValue,
  UnknownValue,
  type UnmarkedValue,
} from '../value.ts';
import type { CompiledRegex, RegexMatch } from './patterns.ts';
import {
  acceptAnyValue,
  type BuiltinTable,
  defineFixedFunction,
  defineVariadicFunction,
  type EvaluationRuntime,
  requireInteger,
  requireSequence,
  requireString,
} from './signature.ts';

/** Go's definition of white space, which unlike JavaScript's has U+0085 and lacks U+FEFF. */
const SPACE =
  '\t\n\v\f\r \u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000';

/** Applies a change that treats each character alone, which therefore holds for the known parts of a string too. */
function mapKnownText(value: UnmarkedValue, transformText: (text: string) => string): HclValue {
  const partial = value instanceof UnknownValue && value.fragments.length > 0;
  return partial ? new UnknownValue(true, value.fragments.map(transformText)) : transformText(requireString(value));
}

/** Go maps one character to one: `ß` has no upper case there, and a final sigma is not special. */
function convertCase(value: string, method: 'toUpperCase' | 'toLowerCase'): string {
  return value.replace(/[\x20-\x7e]+|./gsu, (run) => {
    const changed = run[method]();
    if (changed.length === run.length) return changed;
    return run === 'İ' ? 'i' : run;
  });
}

function trimCharacters(value: string, cutset: string, ends: 'both' | 'end' = 'both'): string {
  const trimSet = new Set(cutset);
  const characters = [...value];
  const last = characters.findLastIndex((character) => !trimSet.has(character));
  const first = ends === 'end' ? 0 : characters.findIndex((character) => !trimSet.has(character));
  return last < 0 ? '' : characters.slice(first, last + 1).join('');
}

function getSubstring(value: string, offset: number, length: number): string {
  const characters = splitGraphemes(value);
  const from = offset < 0 ? Math.max(0, offset + characters.length) : offset;
  // From a negative offset, a length of zero takes the rest as well.
  return characters.slice(from, length < 0 || (length === 0 && offset < 0) ? undefined : from + length).join('');
}

function replaceLiteral(value: string, search: string, replacement: string): string {
  const parts = search === '' ? ['', ...value, ''] : value.split(search);
  checkStringLength(value.length + (parts.length - 1) * replacement.length);
  return parts.join(replacement);
}

function replaceText(
  value: UnmarkedValue,
  search: string,
  replacement: string,
  { patterns, budget }: EvaluationRuntime,
): HclValue {
  if (search.length < 2 || !search.startsWith('/') || !search.endsWith('/')) {
    const transformText = (part: string): string => replaceLiteral(part, search, replacement);
    return search.length === 1 ? mapKnownText(value, transformText) : transformText(requireString(value));
  }
  const pattern = patterns.get(search.slice(1, -1));
  const subject = requireString(value);
  let result = '';
  let from = 0;
  for (const { start, end, groups } of pattern.matches(subject)) {
    let length = result.length;
    budget.consumeSteps(replacement.length);
    // As in Go, `$1x` names the group `1x`.
    const expanded = replacement.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_, braced?: string, unbraced?: string) => {
      const name = braced ?? unbraced;
      if (name === undefined) return '$';
      const group = groups[/^(?:0|[1-9]\d*)$/.test(name) ? Number(name) : (pattern.names.get(name) ?? -1)] ?? '';
      length += group.length;
      checkStringLength(length);
      return group;
    });
    result += subject.slice(from, start) + expanded;
    checkStringLength(result.length);
    from = end;
  }
  return result + subject.slice(from);
}

function findCaptures(source: string, subject: string, maxCount: number, { patterns }: EvaluationRuntime): HclValue[] {
  const pattern: CompiledRegex = patterns.get(source);
  const { names, groupCount } = pattern;
  if (names.size > 0 && names.size < groupCount) throwEvaluationFailure('named and unnamed groups are mixed');
  return pattern.matches(subject, maxCount).map(({ groups }: RegexMatch) => {
    if (groupCount === 0) return groups[0] ?? '';
    return names.size === 0
      ? createTuple(groups.slice(1))
      : createObject([...names].map(([name, index]) => [name, groups[index] ?? null]));
  });
}

function joinLists([separator = null, ...lists]: UnmarkedValue[]): HclValue {
  const separatorText = requireString(separator);
  return concatenateValues(
    lists
      .flatMap((each) => requireSequence(each).items)
      .flatMap((item, index) => (index > 0 ? [separatorText, item] : [item])),
  );
}

function indentText(spaces: number, value: string): string {
  if (spaces < 0) throwEvaluationFailure('the number of spaces is negative');
  checkStringLength(spaces);
  return replaceLiteral(value, '\n', `\n${' '.repeat(spaces)}`);
}

export const STRING_FUNCTIONS: BuiltinTable = {
  chomp: defineFixedFunction([requireString], (value) => trimCharacters(value, '\r\n', 'end')),
  endswith: defineFixedFunction([requireString, requireString], (value, suffix) => value.endsWith(suffix)),
  indent: defineFixedFunction([requireInteger, requireString], indentText),
  join: defineVariadicFunction(acceptAnyValue, 2, joinLists, 'fragments'),
  lower: defineFixedFunction(
    [acceptAnyValue],
    (value) => mapKnownText(value, (part) => convertCase(part, 'toLowerCase')),
    'fragments',
  ),
  regex: defineFixedFunction(
    [requireString, requireString],
    (source, value, runtime) =>
      findCaptures(source, value, 1, runtime)[0] ?? throwEvaluationFailure('the pattern does not match'),
  ),
  regexall: defineFixedFunction(
    [requireString, requireString],
    (source, value, runtime) =>
      new SequenceValue(
        'list',
        findCaptures(source, value, Number.POSITIVE_INFINITY, runtime),
        runtime.patterns.get(source).groupCount === 0 ? '' : null,
      ),
  ),
  replace: defineFixedFunction([acceptAnyValue, requireString, requireString], replaceText, 'fragments'),
  split: defineFixedFunction([requireString, requireString], (separator, value) =>
    createStringList(separator === '' ? [...value] : value.split(separator)),
  ),
  startswith: defineFixedFunction(
    [acceptAnyValue, requireString],
    (value, prefix) => {
      const start = value instanceof UnknownValue ? (value.fragments[0] ?? '') : '';
      return (start.length > 0 && start.length >= prefix.length ? start : requireString(value)).startsWith(prefix);
    },
    'fragments',
  ),
  strcontains: defineFixedFunction([requireString, requireString], (value, part) => value.includes(part)),
  strrev: defineFixedFunction([requireString], (value) => splitGraphemes(value).reverse().join('')),
  substr: defineFixedFunction([requireString, requireInteger, requireInteger], getSubstring),
  title: defineFixedFunction([requireString], (value) =>
    value.replace(/(?<![\w\u0080-\u{10ffff}])\p{L}|(?<=\s)\p{L}/gu, (letter) => convertCase(letter, 'toUpperCase')),
  ),
  trim: defineFixedFunction([requireString, requireString], (value, cutset) => trimCharacters(value, cutset)),
  trimprefix: defineFixedFunction([requireString, requireString], (value, prefix) =>
    value.startsWith(prefix) ? value.slice(prefix.length) : value,
  ),
  trimspace: defineFixedFunction([requireString], (value) => trimCharacters(value, SPACE)),
  trimsuffix: defineFixedFunction([requireString, requireString], (value, suffix) =>
    value.endsWith(suffix) ? value.slice(0, value.length - suffix.length) : value,
  ),
  upper: defineFixedFunction(
    [acceptAnyValue],
    (value) => mapKnownText(value, (part) => convertCase(part, 'toUpperCase')),
    'fragments',
  ),
};

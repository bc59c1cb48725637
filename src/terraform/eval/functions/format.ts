import { throwUnknownResult } from '../convert.ts';
import { checkStringLength, EVALUATION_LIMITS, LimitExceededError, throwEvaluationFailure } from '../limits.ts';
import {
  compareNumbers,
  formatFixedDigits,
  getShortestDigits,
  getSignificantDigits,
  isNumeric,
  type Numeric,
} from '../number.ts';
import { concatenateValues, splitGraphemes } from '../text.ts';
import {
  createStringList,
  type HclValue,
  isWhollyKnown,
  SequenceValue,
  UNKNOWN_NOT_NULL,
  UnknownValue,
  type UnmarkedValue,
  unmarkValue,
} from '../value.ts';
import { encodeJson } from './json.ts';
import {
  acceptAnyValue,
  type BuiltinTable,
  defineVariadicFunction,
  type EvaluationRuntime,
  requireBigInt,
  requireBool,
  requireNumber,
  requireString,
} from './signature.ts';

interface Verb {
  letter: string;
  flags: string;
  width: number;
  precision: number | null;
}

const SEQUENCE = /%(?:%|([-+ #0]*)([1-9]\d*)?(?:\.(\d*))?(?:\[([1-9]\d*)\])?([a-zA-Z]))|%/g;
const BASES: Record<string, [radix: number, prefix: string]> = {
  b: [2, '0b'],
  d: [10, ''],
  o: [8, '0'],
  x: [16, '0x'],
  X: [16, '0x'],
};

function formatTemplate(template: string, args: readonly HclValue[], { budget }: EvaluationRuntime): HclValue {
  const parts: HclValue[] = [];
  let offset = 0;
  let argumentPosition = 0;
  let usedArgumentCount = 0;
  for (const match of template.matchAll(SEQUENCE)) {
    const [sequence, flags = '', width, precision, position, letter] = match;
    parts.push(template.slice(offset, match.index));
    offset = match.index + sequence.length;
    if (sequence === '%%') {
      parts.push('%');
      continue;
    }
    if (letter === undefined) throwEvaluationFailure('the format is not valid');
    argumentPosition = position === undefined ? argumentPosition + 1 : Number(position);
    usedArgumentCount = Math.max(usedArgumentCount, argumentPosition);
    const arg = args[argumentPosition - 1];
    if (arg === undefined) throwEvaluationFailure('the format needs more arguments');
    const verb = {
      letter,
      flags,
      width: Number(width ?? 0),
      precision: precision === undefined ? null : Number(precision),
    };
    checkStringLength(verb.width);
    const part = isWhollyKnown(arg) ? formatValue(unmarkValue(arg), verb) : formatUnknown(unmarkValue(arg), sequence);
    if (part instanceof UnknownValue) budget.uncertainOperationCount += 1;
    budget.consumeSteps(typeof part === 'string' ? 10 + (part.length >> 3) : 1);
    parts.push(part);
  }
  if (usedArgumentCount < args.length) throwEvaluationFailure('the format has too many arguments');
  return concatenateValues([...parts, template.slice(offset)]);
}

function formatUnknown(value: UnmarkedValue, sequence: string): UnknownValue {
  return value instanceof UnknownValue && (sequence === '%s' || (sequence === '%v' && value.notNull))
    ? value
    : UNKNOWN_NOT_NULL;
}

function formatValue(value: UnmarkedValue, verb: Verb): string {
  const { letter, flags, precision } = verb;
  if (letter === 'v') {
    const isDefaultFormat = !flags.includes('#');
    if (isDefaultFormat && isNumeric(value)) return padText(getSign(value, '') + formatGeneral(value, null), verb);
    return padText(isDefaultFormat && typeof value === 'string' ? value : encodeJson(value), verb);
  }
  if (letter === 't') return String(requireBool(value));
  if (letter === 's' || letter === 'q') {
    const truncated = precision
      ? splitGraphemes(requireString(value)).slice(0, precision).join('')
      : requireString(value);
    return padText(letter === 'q' ? encodeJson(truncated) : truncated, verb);
  }
  if ((precision ?? 0) > EVALUATION_LIMITS.digits)
    throw new LimitExceededError('digits in a number', EVALUATION_LIMITS.digits);
  const number = requireNumber(value);
  const base = BASES[letter];
  const [prefix, digits] = base ? formatIntegerDigits(number, base, verb) : ['', formatFloatDigits(number, verb)];
  const signAndPrefix = getSign(number, flags) + prefix;
  const padsWithZeros = flags.includes('0') && !flags.includes('-') && !(base && precision !== null);
  const formatted = signAndPrefix + (padsWithZeros ? digits.padStart(verb.width - signAndPrefix.length, '0') : digits);
  return padText(/[XEG]/.test(letter) ? formatted.toUpperCase() : formatted, {
    ...verb,
    flags: flags.replaceAll('0', ''),
  });
}

function getSign(value: Numeric, flags: string): string {
  if (compareNumbers(value, 0) < 0) return '-';
  if (flags.includes('+')) return '+';
  return flags.includes(' ') ? ' ' : '';
}

function formatIntegerDigits(
  value: Numeric,
  [radix, prefix]: [number, string],
  { flags, precision }: Verb,
): [string, string] {
  const number = requireBigInt(value);
  if (number === 0n && precision === 0) throwUnknownResult();
  return [
    flags.includes('#') ? prefix : '',
    (number < 0n ? -number : number).toString(radix).padStart(precision ?? 0, '0'),
  ];
}

function formatFloatDigits(value: Numeric, { letter, precision }: Verb): string {
  if (letter === 'f') return formatFixedDigits(value, precision ?? 6);
  if (letter === 'e' || letter === 'E') return formatScientific(getSignificantDigits(value, (precision ?? 6) + 1));
  return letter === 'g' || letter === 'G'
    ? formatGeneral(value, precision)
    : throwEvaluationFailure('the format has an unknown verb');
}

function formatScientific({ digits, exponent }: { digits: string; exponent: number }): string {
  const power = `${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
  return `${digits[0]}${digits.length > 1 ? `.${digits.slice(1)}` : ''}e${power}`;
}

function formatGeneral(value: Numeric, precision: number | null): string {
  const significand =
    precision === null
      ? (getShortestDigits(value) ?? throwUnknownResult())
      : getSignificantDigits(value, precision || 1);
  const { exponent } = significand;
  const digits = significand.digits.replace(/(?<=.)0+$/, '');
  if (exponent < -4 || exponent >= (precision === null ? 6 : precision || 1))
    return formatScientific({ digits, exponent });
  return formatFixedDigits(value, Math.max(0, digits.length - 1 - exponent));
}

function padText(value: string, { flags, width }: Verb): string {
  if (width === 0) return value;
  const padding = (flags.includes('0') ? '0' : ' ').repeat(Math.max(0, width - splitGraphemes(value).length));
  return flags.includes('-') ? value + padding : padding + value;
}

function formatList([template = null, ...args]: UnmarkedValue[], runtime: EvaluationRuntime): HclValue {
  if (args.some((arg) => arg instanceof UnknownValue && arg.fragments.length === 0)) throwUnknownResult();
  const lengths = new Set(args.flatMap((arg) => (arg instanceof SequenceValue ? [arg.items.length] : [])));
  if (lengths.size > 1) throwEvaluationFailure('the lists differ in length');
  const [length = 1] = lengths;
  const getRowArguments = (index: number): HclValue[] =>
    args.map((arg) => (arg instanceof SequenceValue ? (arg.items[index] ?? null) : arg));
  runtime.budget.consumeSteps(length * (1 + (requireString(template).length >> 3)));
  return createStringList(
    Array.from({ length }, (_, index) => formatTemplate(requireString(template), getRowArguments(index), runtime)),
  );
}

export const FORMAT_FUNCTIONS: BuiltinTable = {
  format: defineVariadicFunction(
    acceptAnyValue,
    1,
    ([template = null, ...args], runtime) => formatTemplate(requireString(template), args, runtime),
    'fragments',
  ),
  formatlist: defineVariadicFunction(acceptAnyValue, 1, formatList, 'fragments'),
};

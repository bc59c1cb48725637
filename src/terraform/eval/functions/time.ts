import { throwUnknownResult } from '../convert.ts';
import { throwEvaluationFailure } from '../limits.ts';
import type { UnmarkedValue } from '../value.ts';
import { type BuiltinTable, defineFixedFunction, requireString } from './signature.ts';

interface Timestamp {
  /** The time on the clock of its zone, as if that were UTC. */
  local: Date;
  nanoseconds: bigint;
  /** `Z` or `+01:00`. */
  zone: string;
}

const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
const SECOND = 1_000_000_000n;
const UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: 1_000_000n,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};

function parseTimestamp(value: UnmarkedValue): Timestamp {
  const [, dateTime = '', fraction = '', zone = ''] = RFC_3339.exec(requireString(value)) ?? [];
  const local = new Date(`${dateTime}Z`);
  if (dateTime === '' || !local.toJSON()?.startsWith(dateTime))
    throwEvaluationFailure('the text is no RFC 3339 timestamp');
  return { local, nanoseconds: BigInt(fraction.slice(0, 9).padEnd(9, '0')), zone: zone.endsWith('00:00') ? 'Z' : zone };
}

function toEpochNanoseconds({ local, nanoseconds, zone }: Timestamp): bigint {
  return BigInt(Date.parse(local.toJSON().replace('Z', zone))) * 1_000_000n + nanoseconds;
}

function parseDuration(value: UnmarkedValue): bigint {
  const [, sign, rest = ''] = /^([+-]?)(.{1,100})$/s.exec(requireString(value)) ?? [];
  let total = 0n;
  const unparsed = rest.replace(
    /(\d*)(?:\.(\d*))?(ns|us|µs|μs|ms|s|m|h)/gy,
    (match, integerPart: string, fraction = '', unit: string) => {
      if (integerPart + fraction === '') return match;
      total += (BigInt(integerPart + fraction) * (UNITS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
      return '';
    },
  );
  if (rest === '' || (unparsed !== '' && rest !== '0') || total >= 1n << 63n)
    throwEvaluationFailure('the text is no duration');
  return sign === '-' ? -total : total;
}

function addDuration({ local, nanoseconds, zone }: Timestamp, offset: bigint): string {
  const total = nanoseconds + offset;
  const seconds = total / SECOND - (total % SECOND < 0n ? 1n : 0n);
  const shiftedTime = new Date(local.getTime() + Number(seconds) * 1000).toJSON();
  return /^\d{4}-/.test(shiftedTime) ? shiftedTime.slice(0, 19) + zone : throwUnknownResult();
}

function formatDate(layout: string, { local, zone }: Timestamp): string {
  const formatName = (options: Intl.DateTimeFormatOptions): string =>
    local.toLocaleString('en-US', { ...options, timeZone: 'UTC' });
  const hour = local.getUTCHours();
  const numbers = {
    M: local.getUTCMonth() + 1,
    D: local.getUTCDate(),
    h: hour,
    H: hour % 12 || 12,
    m: local.getUTCMinutes(),
    s: local.getUTCSeconds(),
  };
  const offset = zone === 'Z' ? '+00:00' : zone;
  const verbs = new Map<string, string | (() => string)>([
    ...Object.entries(numbers).flatMap(([letter, number]): [string, string][] => [
      [letter, String(number)],
      [letter + letter, String(number).padStart(2, '0')],
    ]),
    ['YYYY', local.toJSON().slice(0, 4)],
    ['YY', local.toJSON().slice(2, 4)],
    ['MMMM', () => formatName({ month: 'long' })],
    ['MMM', () => formatName({ month: 'short' })],
    ['EEEE', () => formatName({ weekday: 'long' })],
    ['EEE', () => formatName({ weekday: 'short' })],
    ['AA', hour < 12 ? 'AM' : 'PM'],
    ['aa', hour < 12 ? 'am' : 'pm'],
    ['Z', zone],
    ['ZZZ', zone === 'Z' ? 'UTC' : offset.replace(':', '')],
    ['ZZZZ', offset.replace(':', '')],
    ['ZZZZZ', offset],
  ]);
  if (layout.length > 1000) throwUnknownResult();
  return layout.replace(/''|'((?:[^']|'')*)'|([A-Za-z])\2*|'/g, (match, quoted?: string) => {
    if (match === "''") return "'";
    const verb =
      quoted?.replaceAll("''", "'") ?? verbs.get(match) ?? throwEvaluationFailure('the date format is not valid');
    return typeof verb === 'string' ? verb : verb();
  });
}

export const TIME_FUNCTIONS: BuiltinTable = {
  formatdate: defineFixedFunction([requireString, parseTimestamp], formatDate),
  timeadd: defineFixedFunction([parseTimestamp, parseDuration], addDuration),
  timecmp: defineFixedFunction([parseTimestamp, parseTimestamp], (a, b) =>
    Math.sign(Number(toEpochNanoseconds(a) - toEpochNanoseconds(b))),
  ),
};

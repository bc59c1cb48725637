import type { Json } from '../../model/json.ts';
import { type PartialValue, UNKNOWN, Unknown } from '../../model/partial.ts';
import { EVALUATION_LIMITS, LimitExceededError } from './limits.ts';
import { BigNumber, formatNumeric, parseNumeric, toDouble, toExactInteger } from './number.ts';
import {
  type HclValue,
  MappingValue,
  MarkedValue,
  PUBLIC,
  SequenceValue,
  UNKNOWN_NULLABLE,
  UnknownValue,
  unmarkValue,
} from './value.ts';

/** A value from a state or a plan. JSON does not say whether an array was a list, a set or a tuple. */
export function fromJson(json: Json, depth = 0): HclValue {
  if (depth > EVALUATION_LIMITS.valueDepth)
    throw new LimitExceededError('levels in a value', EVALUATION_LIMITS.valueDepth);
  // Parsing has already rounded a longer integer.
  if (typeof json === 'number')
    return Math.abs(json) > Number.MAX_SAFE_INTEGER ? UNKNOWN_NULLABLE : parseNumeric(String(json));
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json))
    return new SequenceValue(
      null,
      json.map((item) => fromJson(item, depth + 1)),
    );
  return new MappingValue(null, new Map(Object.entries(json).map(([key, item]) => [key, fromJson(item, depth + 1)])));
}

/** The only conversion of evaluator values for other code. A sensitive value becomes unknown, without fragments. */
export function toPartialValue(input: HclValue): PartialValue {
  if (typeof input === 'string') return input;
  if (input instanceof MarkedValue && input.secrecy !== PUBLIC) return UNKNOWN;
  const value = unmarkValue(input);
  if (value instanceof UnknownValue) return value.fragments.some(Boolean) ? new Unknown(value.fragments) : UNKNOWN;
  if (value instanceof BigNumber)
    return toExactInteger(value) === null ? toDouble(value) : (formatNumeric(value) ?? UNKNOWN);
  if (value instanceof SequenceValue) return value.items.map(toPartialValue);
  return value instanceof MappingValue
    ? Object.fromEntries(value.entries.map(([key, member]) => [key, toPartialValue(member)]))
    : value;
}

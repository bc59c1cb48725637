import { throwTypeMismatch, throwUnknownResult, toHclBool, toHclNumber, toHclString } from '../convert.ts';
import { type EvaluationBudget, throwEvaluationFailure } from '../limits.ts';
import { type Numeric, toExactInteger } from '../number.ts';
import { type HclValue, MappingValue, SequenceValue, UnknownValue, type UnmarkedValue, unmarkValue } from '../value.ts';
import type { RegexCache } from './patterns.ts';

/** The files that functions may read. Paths are as the configuration gives them. */
export interface FileAccess {
  toAbsolutePath(path: string): string;
  /** Null when there is no such file. Each of these calls `throwUnknownResult` for a path outside the workspace. */
  read(path: string): Buffer | null;
  getPathKind(path: string): 'file' | 'directory' | null;
  list(directory: string): string[];
}

/** What the evaluation of one root shares. */
export interface EvaluationRuntime {
  budget: EvaluationBudget;
  patterns: RegexCache;
  files: FileAccess;
  providerFunctions: ReadonlyMap<string, Builtin>;
}

/** Converts an argument to the type that a function expects. An unknown one makes the function's result unknown. */
export type ArgumentConverter<Result> = (value: UnmarkedValue) => Result;
type ConvertedArguments<Parameters> = {
  [Index in keyof Parameters]: Parameters[Index] extends ArgumentConverter<infer Result> ? Result : never;
};

export interface Builtin {
  /**
   * - `content`: runs on wholly known arguments, and its result carries all their marks.
   * - `fragments`: the same, but is given unknown values too.
   * - `shape`: rearranges members without reading them, so that each keeps its own marks and may be unknown.
   */
  reads: 'content' | 'fragments' | 'shape';
  run(args: UnmarkedValue[], runtime: EvaluationRuntime, markedArguments: HclValue[]): HclValue;
}

export type BuiltinTable = Record<string, Builtin>;

export function defineFixedFunction<const Parameters extends ArgumentConverter<unknown>[]>(
  parameters: Parameters,
  run: (...args: [...ConvertedArguments<Parameters>, EvaluationRuntime]) => HclValue,
  reads: Builtin['reads'] = 'content',
): Builtin {
  return {
    reads,
    run(args, runtime) {
      if (args.length !== parameters.length) throwEvaluationFailure(`it takes ${parameters.length} arguments`);
      return run(
        ...(parameters.map((convertArgument, index) =>
          convertArgument(args[index] ?? null),
        ) as ConvertedArguments<Parameters>),
        runtime,
      );
    },
  };
}

export function defineVariadicFunction<Item>(
  parameter: ArgumentConverter<Item>,
  minArgumentCount: number,
  run: (args: Item[], runtime: EvaluationRuntime) => HclValue,
  reads: Builtin['reads'] = 'content',
): Builtin {
  return {
    reads,
    run: (args, runtime) =>
      args.length < minArgumentCount
        ? throwEvaluationFailure(`it takes at least ${minArgumentCount} arguments`)
        : run(args.map(parameter), runtime),
  };
}

export const acceptAnyValue: ArgumentConverter<UnmarkedValue> = (value) => value;

export function requireKnown(value: HclValue): Exclude<UnmarkedValue, UnknownValue> {
  const unmarked = unmarkValue(value);
  return unmarked instanceof UnknownValue ? throwUnknownResult() : unmarked;
}

export const requireString = (value: HclValue): string => toHclString(requireKnown(value));
export const requireBool = (value: HclValue): boolean => toHclBool(requireKnown(value));
export const requireNumber = (value: HclValue): Numeric => toHclNumber(requireKnown(value));

export function requireInteger(value: HclValue): number {
  const number = requireNumber(value);
  return typeof number === 'number' && Number.isInteger(number)
    ? number
    : throwEvaluationFailure('an integer is needed');
}

export function requireBigInt(value: Numeric): bigint {
  return toExactInteger(value) ?? throwEvaluationFailure('an integer is needed');
}

export function requireSequence(value: HclValue): SequenceValue {
  const unmarked = requireKnown(value);
  return unmarked instanceof SequenceValue ? unmarked : throwTypeMismatch('a list', unmarked);
}

/** A list or a tuple. */
export function requireOrderedSequence(value: HclValue): SequenceValue {
  const unmarked = requireSequence(value);
  return unmarked.kind === 'set' ? throwTypeMismatch('a list', unmarked) : unmarked;
}

export function requireMapping(value: HclValue): MappingValue {
  const unmarked = requireKnown(value);
  return unmarked instanceof MappingValue ? unmarked : throwTypeMismatch('a map', unmarked);
}

export const requireStringList = (value: HclValue): string[] => requireSequence(value).items.map(requireString);

import { formatNumber } from '../../text/format.ts';

/** Every bound on evaluation. Each is far above real use, and docs/terraform.md lists them. */
export const EVALUATION_LIMITS = {
  /** Levels of expressions, references and values inside one another. */
  depth: 1000,
  /** Operations for one argument, local or variable. */
  stepsPerValue: 5_000_000,
  stepsPerRoot: 40_000_000,
  /** Elements in one value, at every level. */
  elements: 10_000_000,
  valueDepth: 200,
  textLength: 16 * 1024 * 1024,
  /** Digits of a number, and the size of its exponent. */
  digits: 1000,
  patternLength: 4096,
  instancesPerBlock: 100_000,
  instancesPerRoot: 250_000,
  dynamicBlocksPerRoot: 1_000_000,
  moduleDepth: 32,
  moduleCalls: 20_000,
} as const;

/** Arithmetic on 512 bits costs about this many ordinary steps. */
export const BIG_ARITHMETIC_STEP_COST = 200;

/**
 * What Terraform itself would report as an error, and `try` catches. The message never quotes a value. It is no
 * `Error` because configurations fail on purpose all the time, and a stack trace for each would be most of the work.
 */
export class EvaluationFailure {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

export function throwEvaluationFailure(message: string): never {
  throw new EvaluationFailure(message);
}

/** A value that Terraform might compute and we will not. `try` does not catch it. */
export class LimitExceededError extends Error {
  override name = 'LimitExceeded';

  constructor(unit: string, limit: number) {
    super(`it is over the limit of ${formatNumber(limit)} ${unit}`);
  }
}

export function checkStringLength(length: number): void {
  if (length > EVALUATION_LIMITS.textLength)
    throw new LimitExceededError('characters in a string', EVALUATION_LIMITS.textLength);
}

/** The evaluation steps that remain for one root. */
export class EvaluationBudget {
  depth = 0;
  /** Counts operations on unknown values that could fail once the values are known. `try` checks it. */
  uncertainOperationCount = 0;
  /** How many calls of `try` and `can` are in progress. */
  tryDepth = 0;
  private usedSteps = 0;
  private remainingSteps: number = EVALUATION_LIMITS.stepsPerValue;

  get exhausted(): boolean {
    return this.usedSteps > EVALUATION_LIMITS.stepsPerRoot;
  }

  consumeSteps(steps: number): void {
    this.usedSteps += steps;
    this.remainingSteps -= steps;
    if (this.remainingSteps < 0) {
      // Work that is refused before it starts costs the other values nothing.
      this.usedSteps += this.remainingSteps;
      throw new LimitExceededError('steps for one value', EVALUATION_LIMITS.stepsPerValue);
    }
    if (this.exhausted) throw new LimitExceededError('steps for one root', EVALUATION_LIMITS.stepsPerRoot);
  }

  increaseDepth(levels: number): void {
    this.depth += levels;
    if (this.depth > EVALUATION_LIMITS.depth)
      throw new LimitExceededError('levels of expressions and references', EVALUATION_LIMITS.depth);
  }

  /**
   * Computes a named value with its own step budget and `uncertainOperationCount`, since `try` cannot catch its
   * failure.
   */
  runIsolated<Result>(compute: () => Result): Result {
    const { depth, uncertainOperationCount, tryDepth, remainingSteps } = this;
    this.tryDepth = 0;
    this.remainingSteps = EVALUATION_LIMITS.stepsPerValue;
    try {
      this.increaseDepth(2);
      return compute();
    } finally {
      this.depth = depth;
      this.uncertainOperationCount = uncertainOperationCount;
      this.tryDepth = tryDepth;
      this.remainingSteps = remainingSteps;
    }
  }
}

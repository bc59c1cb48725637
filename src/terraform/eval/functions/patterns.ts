import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';
import { EVALUATION_LIMITS, type EvaluationBudget, LimitExceededError, throwEvaluationFailure } from '../limits.ts';

export interface RegexMatch {
  start: number;
  end: number;
  /** The full match, then each group. Null for a group that did not participate. */
  groups: (string | null)[];
}

export interface CompiledRegex {
  names: Map<string, number>;
  groupCount: number;
  matches(text: string, maxCount?: number): RegexMatch[];
}

/** Compiles regular expressions with RE2, as Terraform does. One search takes time in proportion to its text. */
export class RegexCache {
  private readonly compiled = new Map<string, CompiledRegex>();
  private readonly budget: EvaluationBudget;

  constructor(budget: EvaluationBudget) {
    this.budget = budget;
  }

  get(source: string): CompiledRegex {
    const pattern = this.compiled.get(source) ?? this.compile(source);
    this.compiled.set(source, pattern);
    return pattern;
  }

  private compile(source: string): CompiledRegex {
    if (source.length > EVALUATION_LIMITS.patternLength) {
      throw new LimitExceededError('characters in a regular expression', EVALUATION_LIMITS.patternLength);
    }
    const library = createRequire(import.meta.url)('re2js') as typeof import('re2js');
    let expression: RE2JS;
    this.budget.consumeSteps(source.length * 20);
    try {
      expression = library.RE2JS.compile(source);
    } catch (error) {
      if (!(error instanceof library.RE2JSException)) throw error;
      return throwEvaluationFailure('the regular expression is not valid');
    }
    const size = expression.programSize();
    this.budget.consumeSteps(size * 20);
    return {
      names: new Map(Object.entries(expression.namedGroups())),
      groupCount: expression.groupCount(),
      matches: (text, maxCount = Number.POSITIVE_INFINITY) => this.search(expression, size, text, maxCount),
    };
  }

  private search(expression: RE2JS, size: number, text: string, maxCount: number): RegexMatch[] {
    const matcher = expression.matcher(text);
    const matches: RegexMatch[] = [];
    this.budget.consumeSteps(Math.ceil((text.length * size) / 8));
    for (let offset = 0; offset <= text.length && matches.length < maxCount && matcher.find(offset);) {
      const [start, end] = [matcher.start(), matcher.end()];
      // Each search may read to the end of the text, however short its match.
      this.budget.consumeSteps(10 + ((text.length - offset) >> 6));
      // An empty match straight after another does not count.
      if (end > start || start !== matches.at(-1)?.end) {
        matches.push({
          start,
          end,
          groups: Array.from({ length: expression.groupCount() + 1 }, (_, index) => matcher.group(index)),
        });
      }
      offset = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
    }
    return matches;
  }
}

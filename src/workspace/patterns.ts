/** Combines patterns into one alternation, which is faster than testing each. Their flags are dropped. */
export function combinePatterns(patterns: RegExp[], flags: string = ''): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags);
}

/** Combines the patterns in the first column of a rule table. */
export function combineRulePatterns(rules: [RegExp, ...unknown[]][], flags: string = ''): RegExp {
  return combinePatterns(
    rules.map(([pattern]) => pattern),
    flags,
  );
}

export interface CardThresholdInput {
  /** A package, a remote API, or a database that the repository neither defines nor controls. */
  external: boolean;
  /** The number of distinct methods or fields that the code uses or will use. */
  usedCount: number;
  /** The number of methods that the source exposes. */
  exposedCount: number;
  hallucinated: boolean;
  insufficientDocs: boolean;
}

export interface CardVerdict {
  worthy: boolean;
  reasons: string[];
}

export function evaluateCardThreshold({
  external,
  usedCount,
  exposedCount,
  hallucinated,
  insufficientDocs,
}: CardThresholdInput): CardVerdict {
  if (!external) return { worthy: false, reasons: ['it is defined in this repository, and is read directly instead'] };
  const reasons = [
    usedCount >= 3 && `${usedCount} of its methods or fields are used`,
    exposedCount > 50 && usedCount >= 1 && `it offers ${exposedCount} methods, and is used`,
    hallucinated && 'something was made up about it before',
    insufficientDocs && 'its own types and README fall short',
  ].filter((reason) => reason !== false);
  return reasons.length > 0
    ? { worthy: true, reasons }
    : { worthy: false, reasons: ['it is small or little used, and its own files are enough'] };
}

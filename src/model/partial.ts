/**
 * A value that the source does not determine, or that is sensitive and so was withheld. It is neither null nor an
 * error, and nothing may be concluded from it.
 */
export class Unknown {
  readonly fragments: readonly string[];

  /**
   * @param fragments For a string that is partly known, the known text around each unknown part: `"app-${x}-db"` is
   * `['app-', '-db']`. Empty when nothing is known.
   */
  constructor(fragments: readonly string[] = []) {
    this.fragments = fragments;
  }

  couldEqual(text: string): boolean {
    const first = this.fragments[0];
    const last = this.fragments.at(-1);
    if (first === undefined || last === undefined) return true;
    if (!text.startsWith(first)) return false;
    if (this.fragments.length === 1) return true;
    let offset = first.length;
    for (const fragment of this.fragments.slice(1, -1)) {
      const matchIndex = text.indexOf(fragment, offset);
      if (matchIndex < 0) return false;
      offset = matchIndex + fragment.length;
    }
    return text.length - last.length >= offset && text.endsWith(last);
  }

  /** The known fragments, with `*` for each unknown part. */
  toString(): string {
    return this.fragments.length < 2 ? `${this.fragments[0] ?? ''}*` : this.fragments.join('*');
  }
}

export const UNKNOWN = new Unknown();

/** JSON in which any part may be unknown. */
export type PartialValue = null | boolean | number | string | Unknown | PartialValue[] | PartialObject;
export type PartialObject = { [key: string]: PartialValue };

export function isPartialObject(value: unknown): value is PartialObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Unknown);
}

export function containsUnknown(value: PartialValue | undefined): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (value instanceof Unknown) return true;
  if (Array.isArray(value)) return value.some(containsUnknown);
  for (const key in value) if (containsUnknown(value[key])) return true;
  return false;
}

export function couldEqual(pattern: string | Unknown, text: string): boolean {
  return typeof pattern === 'string' ? pattern === text : pattern.couldEqual(text);
}

export function asPartialObject(value: unknown): PartialObject {
  return isPartialObject(value) ? value : {};
}

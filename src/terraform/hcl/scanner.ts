/** Far above what people write, and far below what the stack can hold. */
export const MAX_NESTING_DEPTH = 200;

export const END = -1;
export const NEWLINE = 0x0a;
export const QUOTE = 0x22;
export const STAR = 0x2a;
export const COMMA = 0x2c;
export const DOT = 0x2e;
export const COLON = 0x3a;
export const EQUALS = 0x3d;
export const OPEN_PAREN = 0x28;
export const CLOSE_PAREN = 0x29;
export const OPEN_BRACKET = 0x5b;
export const CLOSE_BRACKET = 0x5d;
export const OPEN_BRACE = 0x7b;
export const CLOSE_BRACE = 0x7d;

const RETURN = 0x0d;
const SLASH = 0x2f;
const HASH = 0x23;
const UNICODE_NAME = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;

export class HclSyntaxError extends Error {
  override name = 'HclSyntaxError';
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

export class HclNestingError extends HclSyntaxError {
  constructor(offset: number) {
    super(`nesting is over the limit of ${MAX_NESTING_DEPTH} levels`, offset);
  }
}

export function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

function isLetter(code: number): boolean {
  return (code >= 0x61 && code <= 0x7a) || (code >= 0x41 && code <= 0x5a) || code === 0x5f;
}

/** A position in HCL text. The parsers read characters through it directly, with no list of tokens in between. */
export class HclScanner {
  position = 0;
  /** Inside `()`, `[]` and `${}` a line end is white space. Elsewhere it ends an argument or an item. */
  bracketed = false;
  private depth = 0;
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  /** Resets the scanner after an error. */
  restart(position: number): void {
    this.position = position;
    this.bracketed = false;
    this.depth = 0;
  }

  getCharCode(position: number): number {
    return position < this.text.length ? this.text.charCodeAt(position) : END;
  }

  /** Skips white space and comments, and returns the character that follows without taking it. */
  peek(acrossLines: boolean = this.bracketed): number {
    const { text } = this;
    let position = this.position;
    while (position < text.length) {
      const code = text.charCodeAt(position);
      if (code === 0x20 || code === 0x09 || code === RETURN || (code === NEWLINE && acrossLines)) {
        position += 1;
      } else if (code === HASH || (code === SLASH && this.getCharCode(position + 1) === SLASH)) {
        const end = text.indexOf('\n', position);
        position = end < 0 ? text.length : end;
      } else if (code === SLASH && this.getCharCode(position + 1) === STAR) {
        const end = text.indexOf('*/', position + 2);
        if (end < 0) this.fail('this comment is never closed', position);
        position = end + 2;
      } else {
        this.position = position;
        return code;
      }
    }
    this.position = position;
    return END;
  }

  consumeChar(code: number): boolean {
    if (this.peek() !== code) return false;
    this.position += 1;
    return true;
  }

  consumeText(symbol: string): boolean {
    this.peek();
    if (!this.text.startsWith(symbol, this.position)) return false;
    this.position += symbol.length;
    return true;
  }

  expectChar(code: number, purpose: string): void {
    if (!this.consumeChar(code)) this.fail(`expected "${String.fromCharCode(code)}" ${purpose}`);
  }

  /** Takes the name that starts exactly here, if one does. */
  name(): string | null {
    const start = this.position;
    let position = start;
    let code = this.getCharCode(position);
    if (isLetter(code)) {
      do code = this.getCharCode(++position);
      while (isLetter(code) || isDigit(code) || code === 0x2d);
    }
    if (code > 0x7f) {
      UNICODE_NAME.lastIndex = start;
      position = UNICODE_NAME.test(this.text) ? UNICODE_NAME.lastIndex : start;
    }
    this.position = position;
    return position === start ? null : this.text.slice(start, position);
  }

  expectName(description: string): string {
    this.peek();
    return this.name() ?? this.fail(`expected ${description}`);
  }

  consumeKeyword(keyword: string): boolean {
    if (this.peek() !== keyword.charCodeAt(0)) return false;
    const start = this.position;
    if (this.name() === keyword) return true;
    this.position = start;
    return false;
  }

  /** Enters one nesting level. Returns the argument for the matching `leaveScope`. */
  enterScope(bracketed: boolean): boolean {
    if (++this.depth > MAX_NESTING_DEPTH) throw new HclNestingError(this.position);
    const outer = this.bracketed;
    this.bracketed = bracketed;
    return outer;
  }

  leaveScope(outer: boolean): void {
    this.depth -= 1;
    this.bracketed = outer;
  }

  fail(message: string, offset: number = this.position): never {
    throw new HclSyntaxError(message, offset);
  }
}

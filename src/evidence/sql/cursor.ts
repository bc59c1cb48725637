import type { Dialect } from '../../model/evidence-schema.ts';
import { type SqlToken, tokenizeStatements } from './tokens.ts';

/** A statement that cannot be parsed. The message contains keywords and names, never a value. */
export class SqlParseError extends Error {
  override name = 'UnreadableSql';
}

/** Postgres truncates longer names without an error. */
export const MAX_IDENTIFIER_LENGTH = 63;

/** A position in the tokens of one statement, or of a part of one. */
export class TokenCursor {
  position = 0;
  readonly tokens: SqlToken[];
  readonly dialect: Dialect;

  constructor(tokens: SqlToken[], dialect: Dialect) {
    this.tokens = tokens;
    this.dialect = dialect;
  }

  static fromText(text: string, dialect: Dialect): TokenCursor {
    return new TokenCursor([...tokenizeStatements(text, dialect)].flat(), dialect);
  }

  get done(): boolean {
    return this.position >= this.tokens.length;
  }

  get line(): number {
    return (this.peek() ?? this.tokens.at(-1))?.line ?? 1;
  }

  peek(offset: number = 0): SqlToken | undefined {
    return this.tokens[this.position + offset];
  }

  peekKey(offset: number = 0): string {
    return this.peek(offset)?.key ?? '';
  }

  next(): SqlToken {
    const token = this.tokens[this.position++];
    if (!token) throw new SqlParseError('it ends early');
    return token;
  }

  /** Whether one of the phrases, such as `IF NOT EXISTS`, comes next. */
  isAt(...phrases: string[]): boolean {
    return phrases.some((phrase) => phrase.split(' ').every((key, offset) => this.peekKey(offset) === key));
  }

  /** Consumes the first of the phrases that comes next, and returns it. */
  accept(...phrases: string[]): string | null {
    const phrase = phrases.find((candidate) => this.isAt(candidate));
    if (phrase === undefined) return null;
    this.position += phrase.split(' ').length;
    return phrase;
  }

  expect(...phrases: string[]): string {
    return this.accept(...phrases) ?? this.fail(`${phrases.join(' or ')} was expected`);
  }

  fail(problem?: string): never {
    const token = this.peek();
    const tokenLabel = token && /^(?:[A-Z_]{1,16}|\W{1,3})$/.test(token.key) ? token.key : 'a value';
    throw new SqlParseError(problem ?? (token ? `${tokenLabel} is not understood here` : 'it ends early'));
  }

  isAtName(): boolean {
    const kind = this.peek()?.kind;
    return kind === 'word' || kind === 'quoted' || (kind === 'string' && this.dialect !== 'postgres');
  }

  readName(): string {
    if (!this.isAtName()) this.fail('a name was expected');
    return getTokenIdentifier(this.next(), this.dialect);
  }

  /** `schema.table` as its parts. */
  readPath(): string[] {
    const parts = [this.readName()];
    while (this.peekKey() === '.' && this.peekKey(1) !== '*') {
      this.position++;
      parts.push(this.readName());
    }
    return parts;
  }

  readUnqualifiedName(): string {
    return this.readPath().at(-1) ?? '';
  }

  readString(): string {
    if (this.peek()?.kind !== 'string') this.fail('a quoted value was expected');
    return this.next().text;
  }

  /** Skips one token, or a bracketed group. */
  skip(): void {
    let depth = 0;
    do depth += getDepthChange(this.next());
    while (depth > 0);
  }

  /** Advances to the next of the phrases outside brackets, or to the end, and returns the consumed tokens. */
  readUntil(...phrases: string[]): TokenCursor {
    const start = this.position;
    while (!this.done && !this.isAt(...phrases)) this.skip();
    return new TokenCursor(this.tokens.slice(start, this.position), this.dialect);
  }

  /** The contents of the next pair of brackets. */
  readGroup(): TokenCursor {
    if (!this.isAt('(', '[')) this.fail('a bracket was expected');
    const start = this.position;
    this.skip();
    return new TokenCursor(this.tokens.slice(start + 1, this.position - 1), this.dialect);
  }

  /** The rest, split at commas outside brackets. */
  readItems(): TokenCursor[] {
    const items: TokenCursor[] = [];
    while (!this.done) {
      items.push(this.readUntil(','));
      this.accept(',');
    }
    return items.filter((item) => !item.done);
  }

  readNames(): string[] {
    return this.readGroup()
      .readItems()
      .map((item) => item.readName());
  }

  /** Whether the phrase comes anywhere later, outside brackets. */
  containsPhrase(...phrases: string[]): boolean {
    const start = this.position;
    this.readUntil(...phrases);
    const hasMatch = !this.done;
    this.position = start;
    return hasMatch;
  }
}

export function getTokenIdentifier({ kind, text }: SqlToken, dialect: Dialect): string {
  if (dialect !== 'postgres') return text;
  return (kind === 'word' ? text.replace(/[A-Z]+/g, (run) => run.toLowerCase()) : text).slice(0, MAX_IDENTIFIER_LENGTH);
}

function getDepthChange({ key }: SqlToken): number {
  return key === '(' || key === '[' ? 1 : key === ')' || key === ']' ? -1 : 0;
}

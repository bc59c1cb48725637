import type { Dialect } from '../../model/evidence-schema.ts';

export interface SqlToken {
  kind: 'word' | 'quoted' | 'string' | 'number' | 'symbol' | 'end' | 'unclosed' | 'include';
  /** Without quotes and escapes. */
  text: string;
  /** What grammar rules match: a word in capitals or a symbol, and empty for anything quoted. */
  key: string;
  line: number;
}

const WORD = /[\p{L}_][\p{L}\p{M}\p{N}_$]*/uy;
const MYSQL_WORD = /(?:@@?|\d+(?![eE][+-]?\d|[xX][\da-fA-F]))?[\p{L}_$][\p{L}\p{M}\p{N}_$]*/uy;
const NUMBER = /0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy;
const DOLLAR_QUOTE = /\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$/uy;
const SYMBOL = /::|:=|<=>|->>|#>>|!~~\*?|~~\*?|!?~\*|<->|[<>!=]=|<>|->|#>|=>|\|\||&&|@>|<@|@@|<<=?|>>=?|\?[|&]|!~|./suy;
const EXECUTABLE_COMMENT = /\/\*M?!(?!999999)\d*/y;
const DELIMITER = /delimiter[ \t]+(\S+)/iy;
const INCLUDE = /(?:\\(?:ir?|include(?:_relative)?|\.)|\.read|source)[ \t]+[^\s=:].*/iy;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '\0' };

/** Tokenizes SQL as the dialect's client would, skipping client commands, delimiters and inline data. */
class Scanner {
  private position = 0;
  private delimiter = ';';
  private inExecutableComment = false;
  private readonly text: string;
  private readonly dialect: Dialect;
  private line: number;

  constructor(text: string, dialect: Dialect, line: number = 1) {
    this.text = text;
    this.dialect = dialect;
    this.line = line;
  }

  get hasCustomDelimiter(): boolean {
    return this.delimiter !== ';';
  }

  next(startsStatement: boolean): SqlToken | null {
    while (this.position < this.text.length) {
      const start = this.line;
      const skipped = this.skipTrivia(startsStatement);
      if (skipped === 'unclosed') return { kind: 'unclosed', text: 'comment', key: '', line: start };
      if (!skipped) return this.readToken(startsStatement);
    }
    return null;
  }

  /** The rows of `COPY ... FROM stdin` follow the statement and are not SQL. */
  skipCopyData(): void {
    this.moveTo(this.findIndexAfter('\n\\.', this.position));
  }

  private skipTrivia(startsStatement: boolean): boolean | 'unclosed' {
    const { text, position, dialect } = this;
    const character = text.charAt(position);
    const isMysql = dialect === 'mysql';
    if (/\s/.test(character)) return this.moveTo(position + 1);
    const clientCommand =
      startsStatement && !this.match(INCLUDE) && (character === '\\' || (dialect === 'sqlite' && character === '.'));
    if (text.startsWith('--', position) || (isMysql && character === '#') || clientCommand) {
      return this.moveTo(this.findIndexAfter('\n', position));
    }
    if (this.inExecutableComment && text.startsWith('*/', position)) {
      this.inExecutableComment = false;
      return this.moveTo(position + 2);
    }
    if (text.startsWith('/*', position)) {
      const opening = isMysql ? this.match(EXECUTABLE_COMMENT) : null;
      if (opening === null) return this.skipBlockComment();
      this.inExecutableComment = true;
      return this.moveTo(position + opening[0].length);
    }
    const delimiter = isMysql && startsStatement ? this.match(DELIMITER) : null;
    if (delimiter === null) return false;
    this.delimiter = delimiter[1] ?? ';';
    return this.moveTo(position + delimiter[0].length);
  }

  private skipBlockComment(): true | 'unclosed' {
    const delimiterPattern = this.dialect === 'postgres' ? /\/\*|\*\//g : /\*\//g;
    delimiterPattern.lastIndex = this.position + 2;
    for (let depth = 1; depth > 0;) {
      const marker = delimiterPattern.exec(this.text);
      if (marker === null) {
        this.moveTo(this.text.length);
        return 'unclosed';
      }
      depth += marker[0] === '/*' ? 1 : -1;
    }
    return this.moveTo(delimiterPattern.lastIndex);
  }

  private readToken(startsStatement: boolean): SqlToken {
    const { text, position, dialect } = this;
    const character = text.charAt(position);
    const isMysql = dialect === 'mysql';
    const include = startsStatement ? this.match(INCLUDE)?.[0] : undefined;
    if (include !== undefined) return { ...this.consumeToken('include', include), key: '' };
    if (text.startsWith(this.delimiter, position)) return this.consumeToken('end', this.delimiter);
    if (character === "'") return this.readQuoted('string', "'", isMysql);
    if (character === '"') return this.readQuoted(isMysql ? 'string' : 'quoted', '"', isMysql);
    if (character === '`' && dialect !== 'postgres') return this.readQuoted('quoted', '`', false);
    if (character === '[' && dialect === 'sqlite') return this.readQuoted('quoted', ']', false);
    const tag = dialect === 'postgres' ? this.match(DOLLAR_QUOTE)?.[0] : undefined;
    if (tag !== undefined) return this.readDollarQuoted(tag);

    const word = this.match(isMysql ? MYSQL_WORD : WORD)?.[0];
    if (word !== undefined) {
      if (text[position + word.length] === "'" && /^(?:[en]|_[a-z\d]+)$/i.test(word)) {
        this.position += word.length;
        return this.readQuoted('string', "'", isMysql || /^e$/i.test(word));
      }
      // `END$$` is a word and then the delimiter.
      const delimiterIndex = word.indexOf(this.delimiter);
      return this.consumeToken('word', delimiterIndex > 0 ? word.slice(0, delimiterIndex) : word);
    }
    const number = this.match(NUMBER)?.[0];
    return number === undefined
      ? this.consumeToken('symbol', this.match(SYMBOL)?.[0] ?? character)
      : this.consumeToken('number', number);
  }

  private consumeToken(kind: SqlToken['kind'], text: string): SqlToken {
    this.position += text.length;
    return { kind, text, key: text.toUpperCase(), line: this.line };
  }

  private readQuoted(kind: SqlToken['kind'], closingQuote: string, allowsBackslashEscapes: boolean): SqlToken {
    const { text, line } = this;
    let value = '';
    let from = this.position + 1;
    for (let index = from; index < text.length; index++) {
      const character = text[index];
      const nextCharacter = text.charAt(index + 1);
      if (
        (allowsBackslashEscapes && character === '\\') ||
        (character === closingQuote && nextCharacter === closingQuote)
      ) {
        value +=
          text.slice(from, index) +
          (character === closingQuote ? closingQuote : (ESCAPES[nextCharacter] ?? nextCharacter));
        from = ++index + 1;
      } else if (character === closingQuote) {
        this.moveTo(index + 1);
        return { kind, text: value + text.slice(from, index), key: '', line };
      }
    }
    this.moveTo(text.length);
    return { kind: 'unclosed', text: 'quotation', key: '', line };
  }

  private readDollarQuoted(tag: string): SqlToken {
    const { text, line } = this;
    const from = this.position + tag.length;
    const end = text.indexOf(tag, from);
    this.moveTo(end === -1 ? text.length : end + tag.length);
    return end === -1
      ? { kind: 'unclosed', text: 'quotation', key: '', line }
      : { kind: 'string', text: text.slice(from, end), key: '', line };
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    return pattern.exec(this.text);
  }

  private findIndexAfter(marker: string, from: number): number {
    const index = this.text.indexOf(marker, from);
    return index === -1 ? this.text.length : index + marker.length;
  }

  private moveTo(end: number): true {
    for (; this.position < end; this.position++) if (this.text.charCodeAt(this.position) === 10) this.line++;
    return true;
  }
}

const ROUTINE_KEYWORDS = new Set(['TRIGGER', 'PROCEDURE', 'FUNCTION', 'EVENT']);
const NON_ROUTINE_KEYWORDS = new Set(['TABLE', 'INDEX', 'VIEW', 'TYPE', 'SCHEMA', '(']);
const CONTROL_FLOW_KEYWORDS = new Set(['IF', 'LOOP', 'WHILE', 'REPEAT']);

export function* tokenizeStatements(text: string, dialect: Dialect, firstLine: number = 1): Generator<SqlToken[]> {
  const scanner = new Scanner(text.replace(/\r\n?/g, '\n'), dialect, firstLine);
  let tokens: SqlToken[] = [];
  let isRoutine: boolean | null = null;
  let depth = 0;
  for (let token = scanner.next(true); token !== null; token = scanner.next(tokens.length === 0)) {
    if (token.kind === 'include') {
      yield [token];
      continue;
    }
    if (token.kind === 'end' && (depth <= 0 || scanner.hasCustomDelimiter)) {
      if (tokens[0]?.key === 'COPY' && tokens.some(({ key }) => key === 'STDIN')) scanner.skipCopyData();
      if (tokens.length > 0) yield tokens;
      [tokens, isRoutine, depth] = [[], null, 0];
      continue;
    }
    // A routine's body contains semicolons between BEGIN and END.
    const previous = tokens.at(-1)?.key;
    if (isRoutine === null && tokens[0]?.key === 'CREATE') {
      isRoutine = ROUTINE_KEYWORDS.has(token.key) ? true : NON_ROUTINE_KEYWORDS.has(token.key) ? false : null;
    } else if (isRoutine && previous !== '.') {
      if (token.key === 'BEGIN' || (token.key === 'CASE' && previous !== 'END')) depth++;
      else if (token.key === 'END') depth--;
      else if (previous === 'END' && CONTROL_FLOW_KEYWORDS.has(token.key)) depth++;
    }
    // Rows do not affect the schema, and one statement may contain millions.
    if (tokens[0]?.key !== 'INSERT' || token.kind === 'unclosed') tokens.push(token);
  }
  if (depth > 0 && tokens[0]) tokens.push({ kind: 'unclosed', text: 'BEGIN', key: '', line: tokens[0].line });
  if (tokens.length > 0) yield tokens;
}

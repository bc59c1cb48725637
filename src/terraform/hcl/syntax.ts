/** Offsets into a file's text. `end` is exclusive. */
export interface SourceRange {
  start: number;
  end: number;
}

export type BinaryOperator = '||' | '&&' | '==' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '%';

export type TraversalStep =
  | { kind: 'attribute'; name: string }
  | { kind: 'index'; key: HclExpression }
  /** `[*]` applies every later step to each element, and the older `.*` only the `stepCount` steps that follow it. */
  | { kind: 'splat'; stepCount: number };

export interface ForExpression extends SourceRange {
  kind: 'for';
  keyName: string | null;
  valueName: string;
  collection: HclExpression;
  /** Null when the result is a tuple. */
  key: HclExpression | null;
  value: HclExpression;
  grouped: boolean;
  condition: HclExpression | null;
}

export type HclExpression =
  | ForExpression
  | (SourceRange &
      (
        | { kind: 'literal'; value: null | boolean | string }
        | { kind: 'number'; text: string }
        | { kind: 'name'; name: string }
        | { kind: 'traversal'; base: HclExpression; steps: TraversalStep[] }
        | { kind: 'template'; parts: HclExpression[] }
        /** The `%{ for }` directive. */
        | { kind: 'repeat'; loop: ForExpression }
        | { kind: 'tuple'; items: HclExpression[] }
        | { kind: 'object'; items: { key: HclExpression; value: HclExpression }[] }
        | { kind: 'call'; name: string; args: HclExpression[]; expandLast: boolean }
        | { kind: 'unary'; operator: '!' | '-'; operand: HclExpression }
        | { kind: 'binary'; operator: BinaryOperator; left: HclExpression; right: HclExpression }
        | { kind: 'conditional'; condition: HclExpression; whenTrue: HclExpression; whenFalse: HclExpression }
      ));

export type ExpressionOf<Kind extends HclExpression['kind']> = Extract<HclExpression, { kind: Kind }>;

export interface HclAttribute extends SourceRange {
  name: string;
  value: HclExpression;
  /** The file that defines it. An override file can put it into a block of another file. */
  source: HclSourceFile;
}

export interface HclBody {
  attributes: Map<string, HclAttribute>;
  blocks: HclBlock[];
}

export interface HclBlock extends SourceRange, HclBody {
  type: string;
  labels: string[];
  source: HclSourceFile;
}

export interface SyntaxProblem {
  /** Never quotes the text, which may hold secrets. */
  message: string;
  line: number;
  /** The type and labels of the block that was lost, or the name of the argument. Empty when that is not known. */
  header: string[];
}

/** What could be read of a file. */
export interface ParsedHclFile extends HclBody {
  problems: SyntaxProblem[];
}

export class HclSourceFile {
  private lineStarts: number[] | null = null;
  readonly path: string;
  readonly text: string;
  readonly syntax: 'native' | 'json';

  constructor(path: string, text: string, syntax: 'native' | 'json' = 'native') {
    this.path = path;
    this.text = text;
    this.syntax = syntax;
  }

  getLineNumber(offset: number): number {
    this.lineStarts ??= computeLineStarts(this.text);
    let low = 0;
    let high = this.lineStarts.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }
}

function computeLineStarts(text: string): number[] {
  const starts = [0];
  for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', offset + 1)) starts.push(offset + 1);
  return starts;
}

export function getHclLocation({ source, start }: HclAttribute | HclBlock): { file: string; line: number } {
  return { file: source.path, line: source.getLineNumber(start) };
}

/** A `dynamic` block stands for blocks of the type that it is labelled with. */
export function getBlockType({ type, labels }: HclBlock): string {
  return type === 'dynamic' ? (labels[0] ?? type) : type;
}

/** The text of an argument that must be a plain string, such as a module's `source`. */
export function getLiteralText(attribute: HclAttribute | undefined): string | null {
  const expression = attribute?.value;
  return expression?.kind === 'literal' && typeof expression.value === 'string' ? expression.value : null;
}

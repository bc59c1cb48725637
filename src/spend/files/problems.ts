import type { Message } from '../../model/message.ts';
import { UnreadableFile } from '../../text/read.ts';

/** A cell that cannot be read, which rejects only its row. Not an `Error`: millions of stack traces would be slow. */
export class InvalidCellError {
  readonly problem: Message;
  /** The path of the cell inside a JSON record. */
  readonly path: (string | number)[];

  constructor(problem: Message, path: (string | number)[] = []) {
    this.problem = problem;
    this.path = path;
  }
}

export function throwInvalidCell(problem: Message): never {
  throw new InvalidCellError(problem);
}

/** A file that holds something other than billing data. Unless the user named it, it is skipped with a notice. */
export class NotBillingDataError extends UnreadableFile {}

/** A JSON file without records. */
export class NoRowsError extends NotBillingDataError {
  constructor(file: string) {
    super(file, 'holds no rows');
  }
}

export class UnknownLayoutError extends NotBillingDataError {
  /** `problem` without the list of known layouts. */
  readonly summary: string;

  constructor(file: string, missing: 'header' | 'fields', knownLayouts: string) {
    const summary = `has no ${missing} of a known billing layout`;
    super(file, `${summary}: ${knownLayouts}, with its columns named in English`);
    this.summary = summary;
  }
}

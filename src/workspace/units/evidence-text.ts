import type { SourceLocation } from '../../model/diagnostic.ts';
import type { Message, MessageText } from '../../model/message.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';

/** The schema requires a unit's `evidence` to be one line, and a file name or a function name may contain a line break. */
export function replaceLineBreaks(text: string): string {
  return text.replace(/[\r\n]/g, ' ');
}

/** Returns `message (file:line)`. */
export function appendLocation(message: MessageText, { file, line }: SourceLocation): Message {
  return WORKSPACE_MESSAGES.withLocation({ message, file: replaceLineBreaks(file), line });
}

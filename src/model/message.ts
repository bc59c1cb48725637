// Text that reaches an artifact or a report is a code with parameters, so that no reader has to parse a sentence.
import type { JsonObject } from './json.ts';

/** A message as an artifact stores it, beside its text. A parameter is a value, a list or another stored message. */
export type StoredMessage = { code: string; parameters: JsonObject };

/** The `messages` key of a record that has text fields. */
export type StoredMessages = Record<string, StoredMessage | (StoredMessage | null)[]>;

export class Message {
  readonly code: string;
  readonly parameters: StoredMessage['parameters'];
  readonly text: string;

  constructor({ code, parameters }: StoredMessage, text: string) {
    this.code = code;
    this.parameters = parameters;
    this.text = text;
  }

  toString(): string {
    return this.text;
  }

  toStored(): StoredMessage {
    return { code: this.code, parameters: this.parameters };
  }
}

/** A plain string is text without a code, as in a run of an earlier version. An anonymized report withholds it. */
export type MessageText = Message | string;

type TextFields = Record<string, MessageText | readonly MessageText[] | null | undefined>;
type RenderedField<Value> = Value extends readonly MessageText[]
  ? string[]
  : Value extends MessageText
    ? string
    : Value;
type RenderedFields<Fields> = { -readonly [Key in keyof Fields]: RenderedField<Fields[Key]> } & {
  messages?: StoredMessages;
};

/**
 * Turns text fields into their stored form: each as a string or a list of strings, and their codes under `messages`.
 * A record gets one call for all its text fields, since a second call would replace `messages`.
 */
export function withMessages<Fields extends TextFields>(fields: Fields): RenderedFields<Fields> {
  const rendered: Record<string, unknown> = {};
  const messages: StoredMessages = {};
  for (const [key, value] of Object.entries(fields)) {
    if (value instanceof Message) {
      rendered[key] = value.text;
      messages[key] = value.toStored();
    } else if (typeof value === 'object' && value !== null) {
      rendered[key] = value.map(String);
      if (value.some((item) => item instanceof Message))
        messages[key] = value.map((item) => (item instanceof Message ? item.toStored() : null));
    } else rendered[key] = value;
  }
  if (Object.keys(messages).length > 0) rendered.messages = messages;
  return rendered as RenderedFields<Fields>;
}

/** The reverse of `withMessages` for one field. */
export function readMessage<Key extends string>(
  record: Record<Key, string> & { messages?: StoredMessages },
  key: Key,
): MessageText {
  const stored = record.messages?.[key];
  return stored && !Array.isArray(stored) ? new Message(stored, record[key]) : record[key];
}

/** The reverse of `withMessages` for a field that is a list. */
export function readMessageList<Key extends string>(
  record: Record<Key, readonly string[]> & { messages?: StoredMessages },
  key: Key,
): MessageText[] {
  const stored = record.messages?.[key];
  const texts: readonly string[] = record[key];
  return texts.map((text, index) => {
    const message = Array.isArray(stored) ? stored[index] : null;
    return message ? new Message(message, text) : text;
  });
}

/** Removes the messages whose text an earlier one has. */
export function deduplicateMessages<Text extends MessageText>(messages: Iterable<Text>): Text[] {
  const byText = new Map<string, Text>();
  for (const message of messages) byText.getOrInsert(String(message), message);
  return [...byText.values()];
}

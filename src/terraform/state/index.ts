import type { Json } from '../../model/json.ts';
import type { Message, MessageText } from '../../model/message.ts';
import { asObject, isObject } from '../../model/values.ts';
import { decodeText } from '../../text/decode.ts';
import { parseJson } from '../../text/json.ts';
import { MAX_TEXT_BYTES, MEGABYTE, UnreadableFile } from '../../text/read.ts';
import { TERRAFORM_MESSAGES } from '../messages.ts';
import { parseStateVersion3, parseStateVersion4 } from './raw.ts';
import { parsePlanJson, parseShowJson } from './show-json.ts';
import type { StateSnapshot } from './snapshot.ts';

/** A file in a known format that is not a state we can read. */
export class UnusableStateError extends UnreadableFile {
  /** `problem` with its code. */
  readonly problemMessage: Message;
  readonly getAdvice: StateAdviceBuilder;
  readonly reason: 'unreadable_state' | 'encrypted_state';

  constructor(
    file: string,
    problem: Message,
    getAdvice: StateAdviceBuilder = TERRAFORM_MESSAGES.pullState,
    reason: 'unreadable_state' | 'encrypted_state' = 'unreadable_state',
  ) {
    super(file, problem.text);
    this.problemMessage = problem;
    this.getAdvice = getAdvice;
    this.reason = reason;
  }
}

/** `command` pipes in the state. The caller supplies it, since only the caller knows whether it needs `--stack`. */
type StateAdviceBuilder = (parameters: { command: Message }) => MessageText;

/** Reads a state or a plan in any format that Terraform or OpenTofu prints. Throws `UnreadableFile`. */
export function parseSnapshot(bytes: Uint8Array, file: string): StateSnapshot {
  if (bytes.length > MAX_TEXT_BYTES) {
    const problem = TERRAFORM_MESSAGES.stateTooLarge({ megabytes: MAX_TEXT_BYTES / MEGABYTE });
    throw new UnusableStateError(file, problem, TERRAFORM_MESSAGES.splitState);
  }
  if (bytes[0] === 0x50 && bytes[1] === 0x4b) {
    throw new UnusableStateError(file, TERRAFORM_MESSAGES.stateIsArchive(), TERRAFORM_MESSAGES.convertPlan);
  }
  return toStateSnapshot(parseJson(decodeText(bytes), file), file);
}

export function toStateSnapshot(content: Json, file: string): StateSnapshot {
  const state = asObject(content);
  const { version, resources = [], format_version: format } = state;
  if ('encrypted_data' in state) {
    throw new UnusableStateError(
      file,
      TERRAFORM_MESSAGES.stateEncrypted(),
      TERRAFORM_MESSAGES.decryptState,
      'encrypted_state',
    );
  }
  if (typeof format === 'string') {
    if (!/^[01]\./.test(format)) throw new UnusableStateError(file, TERRAFORM_MESSAGES.unsupportedFormatVersion());
    if ('planned_values' in state || 'resource_changes' in state) return parsePlanJson(state);
    // An empty state is shown as its format version alone.
    if (isObject(state.values) || Object.keys(state).length <= 2) return parseShowJson(state);
  }
  if (version === 4 && (resources === null || Array.isArray(resources))) return parseStateVersion4(state);
  if (version === 3 && isObject(state.backend)) {
    throw new UnusableStateError(file, TERRAFORM_MESSAGES.stateIsBackendSettings());
  }
  if (version === 3 && Array.isArray(state.modules)) return parseStateVersion3(state);
  const problem =
    Number.isInteger(version) && version !== 3 && version !== 4
      ? TERRAFORM_MESSAGES.unsupportedStateVersion({ version: Number(version) })
      : TERRAFORM_MESSAGES.notState();
  throw new UnusableStateError(file, problem);
}

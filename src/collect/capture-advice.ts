import type { Capture } from '../model/manifest.ts';
import { type MessageText, readMessage } from '../model/message.ts';

/** A capture's advice with its code, for a call that is skipped because that capture failed. */
export function getCaptureAdvice({ advice, messages }: Capture): MessageText | undefined {
  return advice === undefined ? undefined : readMessage({ advice, messages }, 'advice');
}

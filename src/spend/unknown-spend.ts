import type { Gap } from '../model/drift-report.ts';
import type { MessageText } from '../model/message.ts';
import { readMessage, withMessages } from '../model/message.ts';
import type { Provider } from '../model/provider.ts';
import type { UnknownSpend } from '../model/spend-profile.ts';
import { SPEND_MESSAGES } from './messages.ts';

export function createUnknownSpend(
  provider: Provider,
  what: MessageText,
  advice: MessageText,
  scope: string | null = null,
): UnknownSpend {
  return { provider, scope, ...withMessages({ what, advice }) };
}

export function toUnknownSpend(gap: Gap, provider: Provider): UnknownSpend {
  const what = SPEND_MESSAGES.captureIncomplete({ detail: readMessage(gap, 'detail') });
  return createUnknownSpend(provider, what, readMessage(gap, 'advice'), gap.scope);
}

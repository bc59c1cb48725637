import type { MessageCatalog } from '../../text/message-templates.ts';
import { OPENAI_COLLECT_MESSAGES } from './collect/messages.ts';
import { OPENAI_SPEND_MESSAGES } from './spend/messages.ts';

export const OPENAI_MESSAGE_CATALOGS: MessageCatalog[] = [OPENAI_COLLECT_MESSAGES, OPENAI_SPEND_MESSAGES];

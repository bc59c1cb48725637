import type { MessageCatalog } from '../../text/message-templates.ts';
import { HEROKU_COLLECT_MESSAGES } from './collect/messages.ts';
import { HEROKU_DRIFT_MESSAGES } from './drift/messages.ts';
import { HEROKU_INVENTORY_MESSAGES } from './inventory/messages.ts';
import { HEROKU_SPEND_MESSAGES } from './spend/messages.ts';

export const HEROKU_MESSAGE_CATALOGS: MessageCatalog[] = [
  HEROKU_COLLECT_MESSAGES,
  HEROKU_DRIFT_MESSAGES,
  HEROKU_INVENTORY_MESSAGES,
  HEROKU_SPEND_MESSAGES,
];

import type { MessageCatalog } from '../../text/message-templates.ts';
import { GCP_COLLECT_MESSAGES } from './collect/messages.ts';
import { GCP_DRIFT_MESSAGES } from './drift/messages.ts';
import { GCP_INVENTORY_MESSAGES } from './inventory/messages.ts';
import { GCP_RESOURCE_MESSAGES } from './resources/messages.ts';
import { GCP_SPEND_MESSAGES } from './spend/messages.ts';

export const GCP_MESSAGE_CATALOGS: MessageCatalog[] = [
  GCP_COLLECT_MESSAGES,
  GCP_DRIFT_MESSAGES,
  GCP_INVENTORY_MESSAGES,
  GCP_RESOURCE_MESSAGES,
  GCP_SPEND_MESSAGES,
];

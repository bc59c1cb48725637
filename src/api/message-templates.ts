import { BACKEND_MESSAGES } from '../backends/messages.ts';
import { COLLECT_MESSAGES } from '../collect/messages.ts';
import { DRIFT_MESSAGES } from '../drift/messages.ts';
import { PIPELINE_MESSAGES } from '../pipeline/messages.ts';
import { PROVIDER_MODULES } from '../providers/registry.ts';
import { REPORT_MESSAGES } from '../report/messages.ts';
import { RUN_MESSAGES } from '../run/messages.ts';
import { SPEND_MESSAGES } from '../spend/messages.ts';
import { TERRAFORM_MESSAGES } from '../terraform/messages.ts';
import type { MessageCatalog, MessageTemplates } from '../text/message-templates.ts';
import { COMMON_MESSAGES, TEMPLATES } from '../text/message-templates.ts';
import { WORKSPACE_MESSAGES } from '../workspace/messages.ts';

/** Every template that a stored message can name. */
export async function loadMessageTemplates(): Promise<MessageTemplates> {
  const providerCatalogs = await Promise.all(PROVIDER_MODULES.map((provider) => provider.loadMessageCatalogs()));
  const catalogs: MessageCatalog[] = [
    BACKEND_MESSAGES,
    COLLECT_MESSAGES,
    COMMON_MESSAGES,
    DRIFT_MESSAGES,
    PIPELINE_MESSAGES,
    REPORT_MESSAGES,
    RUN_MESSAGES,
    SPEND_MESSAGES,
    TERRAFORM_MESSAGES,
    WORKSPACE_MESSAGES,
    ...providerCatalogs.flat(),
  ];
  return new Map(catalogs.flatMap((catalog) => [...catalog[TEMPLATES]]));
}

import { defineMessages } from '../../../text/message-templates.ts';

export const GCP_DRIFT_MESSAGES = defineMessages('gcp.drift', {});

import { defineMessages } from '../../../text/message-templates.ts';

export const HEROKU_DRIFT_MESSAGES = defineMessages('heroku.drift', {});

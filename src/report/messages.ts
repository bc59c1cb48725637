import { defineMessages } from '../text/message-templates.ts';

export const REPORT_MESSAGES = defineMessages('report', {
  rowsRejected: 'The spend totals lack {rowCount:count|billing row} that could not be read.',
});

import { defineMessages } from '../text/message-templates.ts';

export const PIPELINE_MESSAGES = defineMessages('pipeline', {
  manifestUnreadable: '{file} cannot be read, so any capture that it lists is not used.',
  captureIntoNewRun: 'Capture into a new run, with --fresh.',
  nothingCaptured: 'Nothing was captured from {title:term}.',
  captureAgain: 'Fix the cause, then run: stocktake capture {provider:term}',
});

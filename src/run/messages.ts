import { defineMessages } from '../text/message-templates.ts';

export const RUN_MESSAGES = defineMessages('run', {
  callFailed: '{call:term}: {cause:message}',
  reason: '{reason:term}',
  manifestUnreadable: '{problem:text}. Its captures are not used.',
  captureUnreadable: '{problem:text}. What it covers is unverified.',
  fileDamaged: '{file} {problem:text}',
  capturedAfterParse:
    '{title:term} was captured after the last parse, so the figures here are older. Run: stocktake parse',
  repeatCapture: 'Capture it again: stocktake capture {provider:term} --resume',
  resumeCapture: 'Try again with: stocktake capture {provider:term} --resume',
});

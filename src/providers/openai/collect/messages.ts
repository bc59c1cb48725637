import { defineMessages } from '../../../text/message-templates.ts';

export const OPENAI_COLLECT_MESSAGES = defineMessages('openai.collect', {
  scopeMissing: 'the key lacks the scope {scope:term}',
  useAdminKey: 'Use an admin key (sk-admin-…) that has the scope {scope:term}; a project key cannot read this.',
  keyRejected: 'OpenAI does not accept the key',
  setAdminKey:
    'Set OPENAI_ADMIN_KEY to a valid admin key, or check that the IP allowlist has this address. Then run: stocktake capture openai --resume',
  useSupportedCountry: 'Run it from a country that OpenAI supports.',
  quotaExhausted: 'the credit or a spend limit is exhausted',
  addCredit: 'Add credit or raise the spend limit at OpenAI. Then run: stocktake capture openai --resume',
  malformedPage: 'a page is not in the documented form',
  cursorMissing: 'the response sets has_more and has no {field:term}',
});

import { defineMessages } from '../../../text/message-templates.ts';

export const HEROKU_COLLECT_MESSAGES = defineMessages('heroku.collect', {
  notInGeneration: 'a {generation:term} {resourceType:term} has none',
  appDenied: "not sent, because the app's first calls got HTTP {status:term}",
  protectedScopeMissing: 'not sent, because the token lacks the scope read-protected',
  nextRangeMissing: 'Heroku sent part of the list (HTTP 206) and no Next-Range',

  // Advice for error responses.
  dataApiDenied: 'The data API refused the token. One from `heroku login` may do.',
  logIn: 'Run `heroku login`, or set HEROKU_API_KEY from: {command:term}',
  paymentRequired: 'Heroku withholds this until the account is paid up or verified.',
  secondFactorRequired: 'Heroku requires a second factor, which is never sent. Use a token from: {command:term}',
  suspended: 'Ask Heroku Support why it is suspended.',
  createScopedToken: 'The token needs the scope {scope:term}. Make one with: {command:term}',
  requestAccess: 'Ask its owner for access, or use a token with the scope {scope:term}.',
  checkName: 'Check the name against `{command:term}`.',
});

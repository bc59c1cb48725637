import type { PublicNames } from '../../../report/anonymize/public-names.ts';

export const HEROKU_PUBLIC_NAMES: PublicNames = {
  // The words of invoice lines and plans, then of widely used add-ons.
  catalogWords: `
  add ons dynos databases
  heroku eco mini hobby dev free essential advanced extended shield performance ram dyno cnb cedar fir classic starter
  bronze silver gold platinum pro professional business developer sandbox trial unknown inference
  papertrail choklad fixa sendgrid mailgun newrelic wayne logdna mezmo logtail rollbar sentry bugsnag honeybadger
  memcachier cloudamqp lemur rediscloud cloudinary bonsai jawsdb cleardb bucketeer librato coralogix scout appsignal`,
  structureWords: 'heroku',
  tokenPatterns: [/^(?:api(?:\.data)?|postgres-api|dashboard)\.heroku\.com$/],
  namePatterns: [/^the personal account$/],
  scopePrefix: /^(team|space|pipeline|enterprise)[: ]/,
};

import { defineMessages } from '../../../text/message-templates.ts';

export const HEROKU_INVENTORY_MESSAGES = defineMessages('heroku.inventory', {
  // Apps.
  stackUnknown: 'Neither its generation nor its stack is known.',
  generationUnknown: 'The stack {stack} does not tell its generation.',

  // Procfile, app.json and heroku.yml. Each follows the path of the file.
  invalidProcessLine: 'is not `process type: command`',
  invalidEntry: 'has an entry in {key:term} that Heroku would not take',
  wrongType: 'has {key:term}, which is not {expectedType:term}',
  filePartlyUsed: '{problem:message}. The rest of the file is used.',
  moreProblems: 'has {count:term} more such lines.',
  fileUnreadable: '{problem:text}. It is left out of the Heroku inventory.',

  // Metadata.
  confidenceNote: '{problems:message|; }.',
  terraformWarningCount: '{count:count|Terraform warning}',
  appFileWarningCount: '{count:count|warning} about Procfile, app.json or heroku.yml',
  failedAppCount: '{count:count|app} that could not be captured',
  gapCount: '{count:count|gap} in the capture',
  cliOmitsIdleFormations: 'formations scaled to zero are not visible to live discovery',
  cliOmitsResourceTypes:
    'buildpacks, certificates, drains, webhooks, features, team members and most settings of pipelines and spaces are not in the output of the Heroku CLI',
  partialAccount: 'only the apps and teams that were asked for were captured',
});

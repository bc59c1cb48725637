import { defineMessages } from '../text/message-templates.ts';

export const DRIFT_MESSAGES = defineMessages('drift', {
  // Notes on a resource that is both declared and live.
  maskedField: '{field:term} has text that could be a secret, and that text was not compared.',
  unknownField: 'The source does not determine {field:term}, so it was not compared.',
  ignoredChange: '{field:term} differs, and ignore_changes at {file}:{line:term} accepts that.',
  pendingRemoval: 'The source no longer declares it, so the next apply would destroy it.',
  notInState: 'It exists, and the state does not record it yet.',
  matchedByName: 'Matched by name: the source does not say where it is.',
  otherOwner: 'Also claimed by {resource:message}.',

  // Notes on a resource that only one side has.
  cannotLookUp: 'It cannot be looked up: {cause:message}.',
  possibleOwner: '{resource:message} might be this resource: {cause:message}.',
  unknownCount: 'its count or for_each is not known',
  unknownName: 'its name is not known',
  unknownScope: 'the project, app or location that it belongs to is not known',
  newerThanCapture: 'It was created at {createdAt:term}, and a listing read at {readAt:term} need not hold it yet.',

  // The forms of a `resource` parameter.
  address: '{address}',
  addressInState: '{address} ({file})',
  addressInSource: '{address} ({file}:{line:term})',

  // Notes that ignore rules add.
  resourceIgnored: 'Ignored by {rule:message}: {reason:text}',
  fieldIgnored: 'The difference in {field:term} is ignored by {rule:message}: {reason:text}',
  rule: 'the rule at {file:term}:{line:term}',
  expiringRule: 'the rule at {file:term}:{line:term} until {expires:term}',
  ruleExpired: 'The ignore rule at {file:term}:{line:term} covered this until {expires:term}.',

  // Gaps, each followed by its advice.
  notCaptured: '{title:term} was not captured.',
  notCapturedAdvice: 'Capture it with: stocktake capture {provider:term}',
  noTerraform: 'No Terraform for {title:term} was found.',
  noTerraformAdvice: 'Run in the repository that holds it, or give --terraform or --state.',
  unidentifiedResources: 'The source alone does not identify {count:count|resource}: {addresses:list}.',
  unidentifiedResourcesAdvice: 'Give the state with --state, or the values with --var-file or --var.',
  unsupportedType: '{type:term} is not compared ({count:count|resource}).',
  unsupportedTypeAdvice: 'Check it with terraform plan.',
});

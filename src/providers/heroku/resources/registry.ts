import {
  accountFeatureDefinition,
  collaboratorDefinition,
  spaceAccessDefinition,
  teamMemberDefinition,
} from './access.ts';
import { addonDefinition, attachmentDefinition } from './addons.ts';
import { appDefinition, configDefinition, featureDefinition, formationDefinition } from './apps.ts';
import {
  appTelemetryDrainDefinition,
  drainDefinition,
  spaceTelemetryDrainDefinition,
  webhookDefinition,
} from './drains.ts';
import {
  couplingDefinition,
  pipelineConfigDefinition,
  pipelineDefinition,
  reviewAppConfigDefinition,
} from './pipelines.ts';
import type { HerokuResourceDefinition } from './resource-definition.ts';
import { certificateDefinition, domainDefinition } from './routing.ts';
import { peeringDefinition, rulesetDefinition, spaceDefinition, vpnDefinition } from './spaces.ts';

export const HEROKU_RESOURCE_DEFINITIONS: readonly HerokuResourceDefinition[] = [
  appDefinition,
  formationDefinition,
  configDefinition,
  featureDefinition,
  addonDefinition,
  attachmentDefinition,
  domainDefinition,
  certificateDefinition,
  drainDefinition,
  appTelemetryDrainDefinition,
  spaceTelemetryDrainDefinition,
  webhookDefinition,
  collaboratorDefinition,
  teamMemberDefinition,
  spaceAccessDefinition,
  accountFeatureDefinition,
  pipelineDefinition,
  couplingDefinition,
  pipelineConfigDefinition,
  reviewAppConfigDefinition,
  spaceDefinition,
  rulesetDefinition,
  peeringDefinition,
  vpnDefinition,
];

/** Things that Terraform did once, or holds only in its state. Nothing on Heroku is expected to match them. */
export const EPHEMERAL_HEROKU_TYPES: ReadonlySet<string> = new Set([
  'heroku_app_release',
  'heroku_build',
  'heroku_config',
  'heroku_pipeline_promotion',
  'heroku_slug',
]);

/** The attributes that are retained from types without a definition, by Terraform type. */
export const UNCOMPARED_HEROKU_ATTRIBUTES: Record<string, string[]> = {
  heroku_config: ['vars|keys', 'sensitive_vars|keys'],
};

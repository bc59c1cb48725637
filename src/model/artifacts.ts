import type * as z from 'zod';
import { aiProfileSchema } from './ai-profile.ts';
import { billingProfileSchema } from './billing-profile.ts';
import { contextSignalsSchema } from './context-signals.ts';
import { driftReportSchema } from './drift-report.ts';
import { gcpClustersSchema, gcpInventorySchema } from './gcp-inventory.ts';
import { herokuInventorySchema } from './heroku-inventory.ts';
import { openaiUsageSchema } from './openai-usage.ts';
import { previewSchema } from './preview.ts';
import { spendProfileSchema } from './spend-profile.ts';

/** What the parser writes into a run. A schema's refinements are the postconditions that the hand-off gate checks. */
export const ARTIFACTS = {
  gcpInventory: { file: 'gcp-resource-inventory.json', schema: gcpInventorySchema },
  gcpClusters: { file: 'gcp-resource-clusters.json', schema: gcpClustersSchema },
  herokuInventory: { file: 'heroku-resource-inventory.json', schema: herokuInventorySchema },
  drift: { file: 'drift-report.json', schema: driftReportSchema },
  billingProfile: { file: 'billing-profile.json', schema: billingProfileSchema },
  openaiUsage: { file: 'openai-usage-profile.json', schema: openaiUsageSchema },
  spendProfile: { file: 'spend-profile.json', schema: spendProfileSchema },
  contextSignals: { file: 'context-signals.json', schema: contextSignalsSchema },
  aiProfile: { file: 'ai-workload-profile.json', schema: aiProfileSchema },
  preview: { file: 'migration-preview.json', schema: previewSchema },
} as const;

export type ArtifactName = keyof typeof ARTIFACTS;
export const ARTIFACT_NAMES = Object.keys(ARTIFACTS) as ArtifactName[];

/** Whichever artifacts a run has. */
export type Artifacts = { [Name in ArtifactName]?: z.infer<(typeof ARTIFACTS)[Name]['schema']> };

import { join } from 'node:path';
import { billingProfileSchema } from '../../src/model/billing-profile.ts';
import { configSchema } from '../../src/model/config.ts';
import { describeDiagnostic } from '../../src/model/diagnostic.ts';
import { spendProfileSchema } from '../../src/model/spend-profile.ts';
import { joinSpend } from '../../src/pipeline/join-spend.ts';
import { buildHerokuBilling } from '../../src/providers/heroku/spend/profile.ts';
import { loadSpendSources } from '../../src/providers/registry.ts';
import { openCaptures } from '../../src/run/captures.ts';
import { readSpend } from '../../src/spend/index.ts';
import { walkWorkspace } from '../../src/workspace/walk.ts';
import { NOW } from '../support/capture.ts';
import { createTempDirectory } from '../support/directories.ts';

/** Reads billing files, found by their names unless `useExplicitFiles`, and the captures of `run`. */
export async function readSpendFromFiles(
  files,
  {
    useExplicitFiles = false,
    run = '',
    month,
    centers = {},
    now = NOW,
    artifacts = {},
    outcomes = [],
    ...options
  } = {},
) {
  const root = createTempDirectory(files);
  const spendAnalysis = await readSpend({
    sources: await loadSpendSources(),
    tree: walkWorkspace(root),
    captures: openCaptures(run || root),
    costCenters: configSchema.parse({ cost_centers: centers }).cost_centers,
    files: useExplicitFiles ? Object.keys(files).map((name) => join(root, name)) : [],
    month,
    options,
    now,
  });
  const joinedArtifacts = joinSpend(artifacts, spendAnalysis, outcomes, null);
  const profile = joinedArtifacts.spendProfile && spendProfileSchema.parse(joinedArtifacts.spendProfile);
  return {
    ...spendAnalysis,
    joined: joinedArtifacts,
    herokuBilling: buildHerokuBilling(spendAnalysis.ledger),
    profile: profile!,
    gcp: (joinedArtifacts.billingProfile && billingProfileSchema.parse(joinedArtifacts.billingProfile))!,
    messages: spendAnalysis.diagnostics.map(describeDiagnostic),
    /** Each total as `currency gross credits tax net`. */
    totals: profile?.totals.map(({ currency, gross, credits, tax, net }) =>
      [currency, gross, credits, tax, net].join(' '),
    ),
    /** Each total as `month net`. */
    nets: profile?.totals.map(({ month, net }) => `${month} ${net}`),
  };
}

import type { AiProfile } from '../model/ai-profile.ts';
import type { Artifacts } from '../model/artifacts.ts';
import type { Preview } from '../model/preview.ts';
import { sortUniqueStrings } from '../model/values.ts';

type ComplexitySignal = Preview['complexity_signal'];

const HEROKU_DATABASE = /postgres|redis|key-value|mysql|maria|mongo|jawsdb|cleardb/;

/** The preview, or null when the run has no inventory, AI profile or billing profile. */
export function buildPreview(artifacts: Artifacts, now: Date): Preview | null {
  const { gcpInventory, herokuInventory, aiProfile, billingProfile } = artifacts;
  if (!gcpInventory && !herokuInventory && !aiProfile && !billingProfile) return null;

  const gcpPrimaries = gcpInventory?.resources.filter(({ classification }) => classification === 'PRIMARY') ?? [];
  const herokuPrimaries =
    herokuInventory?.resources.filter(({ resource_type: type }) => type === 'formation' || type === 'addon') ?? [];
  const types = sortUniqueStrings(gcpPrimaries.map(({ type }) => type));
  const { currency, total_monthly_spend: spend = 0 } = billingProfile?.summary ?? {};
  // The thresholds are in dollars. A bill in another currency is known, and may be on either side of them.
  const isUsd = currency === undefined || currency === 'USD' || currency === '$';
  const primaryCount = gcpPrimaries.length + herokuPrimaries.length;

  function getInfraSignal(): ComplexitySignal {
    const hasBigQuery =
      gcpInventory?.resources.some(({ type }) => type.startsWith('google_bigquery_')) ||
      billingProfile?.services.some(({ gcp_service }) => /^bigquery/i.test(gcp_service));
    if (hasBigQuery || aiProfile?.agentic_profile || primaryCount > 8 || (isUsd && spend > 10_000)) return 'complex';
    const hasDatabase =
      gcpPrimaries.some(({ tier }) => tier === 'database') ||
      herokuPrimaries.some(({ config }) => HEROKU_DATABASE.test(String(config.addon_service)));
    return primaryCount <= 3 && !hasDatabase && isUsd && spend < 1000 ? 'likely_simple' : 'standard';
  }

  const aiOnly = aiProfile && !gcpInventory && !herokuInventory ? getAiOnlySignal(aiProfile) : null;
  const signal = aiOnly ?? getInfraSignal();
  const aiSignal = aiOnly ?? (aiProfile ? getAiWithInfraSignal(aiProfile) : null);
  const simpleInfra = aiOnly === null && signal === 'likely_simple';
  return {
    preview_version: 1,
    computed_at: now.toISOString(),
    route: aiOnly === null ? 'infra' : 'ai_only',
    primary_resource_count: primaryCount,
    complexity_signal: signal,
    ai_complexity_signal: aiSignal,
    eligible_for_clarify_fast_path: simpleInfra && !aiProfile,
    eligible_for_clarify_simple_path: simpleInfra && aiSignal === 'likely_simple',
    services_summary: types.map((type) => ({ gcp_type: type })),
    cost_preview: currency === 'USD' ? { gcp_monthly_usd: spend } : null,
    ai_detected: Boolean(
      aiProfile || gcpInventory?.ai_detection.has_ai_workload || billingProfile?.ai_signals.detected,
    ),
  };
}

function getAiOnlySignal({ agentic_profile, integration, models, summary }: AiProfile): ComplexitySignal {
  const usesRouter = integration.gateway_type === 'llm_router';
  if (agentic_profile || usesRouter || models.length > 3 || summary.ai_source === 'both') return 'complex';
  const capabilities = new Set(models.flatMap((model) => model.capabilities_used));
  return models.length === 1 && capabilities.size <= 2 ? 'likely_simple' : 'standard';
}

function getAiWithInfraSignal({ agentic_profile, integration, models }: AiProfile): ComplexitySignal {
  const usesDirectSdk = integration.pattern === 'direct_sdk' && integration.frameworks.length === 0;
  return usesDirectSdk && models.length <= 2 && !agentic_profile ? 'likely_simple' : 'standard';
}

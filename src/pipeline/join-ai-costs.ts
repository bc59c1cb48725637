import type { AiCost, AiProfile } from '../model/ai-profile.ts';
import type { Artifacts } from '../model/artifacts.ts';
import { sortUniqueStrings } from '../model/values.ts';
import { compareModels } from './join-ai-models.ts';
import { sumAmounts } from './join-ai-sum.ts';

/**
 * Prices the AI profile from whichever spend artifacts the run has, replacing what an earlier call added. A run without
 * a profile is returned as it is.
 */
export function joinAiCosts(artifacts: Artifacts): Artifacts {
  if (!artifacts.aiProfile) return artifacts;
  const { current_costs: _, model_usage: __, ...profile } = artifacts.aiProfile;
  const { billingProfile, openaiUsage } = artifacts;
  const aiServices = billingProfile?.services.filter(({ ai_signals }) => ai_signals.length > 0) ?? [];
  const exportCost = getOpenaiExportCost(artifacts);
  const reportedCost = openaiUsage?.summary.monthly_cost_usd ?? null;

  const breakdown: AiCost[] = [];
  if (billingProfile) {
    const { summary, metadata } = billingProfile;
    const spend = sumAmounts(aiServices.map(getAiCost));
    breakdown.push({
      provider: 'gcp',
      source: 'billing_export',
      monthly_spend: spend,
      currency: summary.currency,
      period: metadata.billing_period,
    });
  }
  if (openaiUsage && reportedCost !== null) {
    const { summary_since, window } = openaiUsage.metadata;
    const currency = openaiUsage.summary.currency.toUpperCase();
    breakdown.push({
      provider: 'openai',
      source: 'openai_usage_api',
      monthly_spend: reportedCost,
      currency,
      period: `${summary_since}/${window.until}`,
    });
  } else if (exportCost) breakdown.push(exportCost);

  // A bill without AI services adds nothing to a provider that has a cost.
  const includedCosts = breakdown.filter(
    ({ provider, monthly_spend }) => provider !== 'gcp' || monthly_spend > 0 || breakdown.length === 1,
  );
  const currencies = sortUniqueStrings(includedCosts.map(({ currency }) => currency));
  // A Google bill without AI services does not show that another vendor's models cost nothing.
  const isBilledElsewhere =
    aiServices.length === 0 && !profile.summary.inferred_from_iac && profile.summary.ai_source !== 'gemini';
  const lacksCost =
    !includedCosts.some(({ provider }) => provider === 'openai') && (openaiUsage !== undefined || isBilledElsewhere);
  const isKnown = currencies.length === 1 && !lacksCost;
  const costs: AiProfile['current_costs'] = {
    monthly_ai_spend: isKnown ? sumAmounts(includedCosts.map(({ monthly_spend }) => monthly_spend)) : null,
    currency: isKnown ? (currencies[0] ?? null) : null,
    services_detected: sortUniqueStrings([
      ...aiServices.map(({ gcp_service }) => gcp_service),
      ...(openaiUsage || exportCost ? ['OpenAI'] : []),
    ]),
    source: includedCosts.length > 1 ? 'mixed' : (includedCosts[0]?.source ?? 'openai_usage_api'),
    breakdown: includedCosts,
    ...(exportCost && reportedCost !== null && { conflicting_sources: [exportCost] }),
  };

  const { terraform, application_code } = profile.metadata.sources_analyzed;
  const sources_analyzed = {
    terraform,
    application_code,
    billing_data: Boolean(billingProfile ?? exportCost),
    ...(openaiUsage && { openai_usage_api: true }),
  };
  const { models, usage } = compareModels(profile, artifacts);
  const aiProfile: AiProfile = {
    ...profile,
    metadata: { ...profile.metadata, sources_analyzed },
    models,
    ...((billingProfile ?? openaiUsage ?? exportCost) && { current_costs: costs }),
    ...(usage && { model_usage: usage }),
  };
  return { ...artifacts, aiProfile };
}

const AI_SERVICE_PATTERN =
  /vertex|ai platform|bigquery ml|generative|gemini|document ai|\bvision|speech|natural language|dialogflow|translat/i;

/** BigQuery is flagged for one ML SKU, and the rest of its bill is not AI. */
function getAiCost({
  gcp_service,
  monthly_cost,
  top_skus,
}: NonNullable<Artifacts['billingProfile']>['services'][number]): number {
  if (AI_SERVICE_PATTERN.test(gcp_service)) return monthly_cost;
  return sumAmounts(
    top_skus
      .filter(({ sku_description }) => AI_SERVICE_PATTERN.test(sku_description) || /\bML\b/.test(sku_description))
      .map((sku) => sku.monthly_cost),
  );
}

/** The latest month of a cost file from OpenAI's dashboard. */
function getOpenaiExportCost({ spendProfile }: Artifacts): AiCost | null {
  const months = (spendProfile?.reconciliation ?? [])
    .filter(({ layout }) => layout === 'openai_cost_export')
    .flatMap((source) => source.months);
  const latestMonth = sortUniqueStrings(months.map(({ month }) => month ?? '')).at(-1);
  const latestRows = months.filter(({ month }) => (month ?? '') === latestMonth);
  const rows = latestRows.some(({ counted }) => counted)
    ? latestRows.filter(({ counted }) => counted)
    : latestRows.slice(0, 1);
  const [first] = rows;
  if (!first) return null;
  return {
    provider: 'openai',
    source: 'billing_export',
    monthly_spend: sumAmounts(rows.map(({ net }) => Number(net))),
    currency: first.currency,
    period: first.month,
  };
}

import type { AiModel, AiProfile, ModelUsageComparison } from '../model/ai-profile.ts';
import { ARTIFACTS, type Artifacts } from '../model/artifacts.ts';
import { type Message, withMessages } from '../model/message.ts';
import { compareText } from '../model/values.ts';
import { WORKSPACE_MESSAGES } from '../workspace/messages.ts';
import { sumAmounts } from './join-ai-sum.ts';

type BilledModel = ModelUsageComparison['paid_not_in_code'][number];

/** A bill names `gpt-4o-2024-08-06` where the code requests `gpt-4o`. */
function normalizeModelId(id: string): string {
  return id
    .toLowerCase()
    .replace(/^(openai|google|gemini|vertex_ai|models)[/:]/, '')
    .replace(/(-(\d{4}-\d\d-\d\d|\d{4}|00\d|latest|preview|exp|v2))+$|-(preview|exp)-[\d-]+$/, '');
}

function listOpenaiBilledModels({ openaiUsage }: Artifacts): BilledModel[] {
  if (!openaiUsage) return [];
  const costs = Map.groupBy(openaiUsage.costs_by_model, ({ model }) => normalizeModelId(model));
  const usage = Map.groupBy(openaiUsage.usage_by_model, ({ model }) => normalizeModelId(model ?? ''));
  return [...new Set([...costs.keys(), ...usage.keys()])]
    .map((model): BilledModel => {
      const amounts = costs.get(model)?.map(({ monthly_cost_usd }) => monthly_cost_usd);
      const requests = usage.get(model)?.reduce((sum, { num_model_requests }) => sum + num_model_requests, 0) ?? null;
      return {
        provider: 'openai',
        model,
        monthly_cost: amounts ? sumAmounts(amounts) : null,
        currency: 'USD',
        requests,
      };
    })
    .filter(({ model, monthly_cost, requests }) => model !== '' && Boolean(monthly_cost || requests));
}

function listGoogleBilledModels({ billingProfile }: Artifacts): BilledModel[] {
  const skus = (billingProfile?.services ?? []).flatMap(({ top_skus }) => top_skus);
  const byModel = Map.groupBy(skus, ({ sku_description }) => {
    const [, version, size] = /\bgemini[ -](\d(?:\.\d)?)[ -](pro|flash(?:[ -]lite)?)\b/i.exec(sku_description) ?? [];
    return version && `gemini-${version}-${size?.toLowerCase().replace(' ', '-')}`;
  });
  const currency = billingProfile?.summary.currency ?? 'unknown';
  return [...byModel].flatMap(([model, rows]): BilledModel[] => {
    const monthly_cost = sumAmounts(rows.map((row) => row.monthly_cost));
    return model ? [{ provider: 'gcp', model, monthly_cost, currency, requests: null }] : [];
  });
}

function getModelProvider({ service }: AiModel): BilledModel['provider'] | null {
  if (service === 'openai') return 'openai';
  return /^(vertex_ai|gemini)/.test(service) ? 'gcp' : null;
}

/**
 * Compares the models in the code with the billed models. A model is reported as unused only from a complete listing.
 */
export function compareModels(
  profile: AiProfile,
  artifacts: Artifacts,
): { models: AiModel[]; usage: ModelUsageComparison | null } {
  const { openaiUsage, billingProfile } = artifacts;
  const billedModels = [...listOpenaiBilledModels(artifacts), ...listGoogleBilledModels(artifacts)];
  // The profile counts Flash-Lite as Flash, so a bill for either matches it.
  const isSameModel = (model: AiModel, { provider, model: billedId }: BilledModel): boolean =>
    provider === getModelProvider(model) &&
    [billedId, billedId.replace(/(?<=2\.5-flash)-lite$/, '')].includes(normalizeModelId(model.model_id));

  const models = profile.models.map((model): AiModel => {
    const billedMatches = billedModels.filter((billedModel) => isSameModel(model, billedModel));
    const evidence = billedMatches.map(({ provider, model: pattern }) => {
      const { file } = provider === 'openai' ? ARTIFACTS.openaiUsage : ARTIFACTS.billingProfile;
      return { source: 'billing' as const, file, resource: pattern, pattern };
    });
    return {
      ...model,
      detected_via: [
        ...model.detected_via.filter((detectionSource) => detectionSource !== 'billing'),
        ...(billedMatches.length > 0 ? (['billing'] as const) : []),
      ],
      evidence: [...model.evidence.filter(({ source }) => source !== 'billing'), ...evidence],
    };
  });
  if (!profile.metadata.sources_analyzed.application_code || (!openaiUsage && !billingProfile))
    return { models, usage: null };

  const notes: Message[] = [];
  const unresolvedCallCount = profile.workloads
    .filter(({ model_id }) => model_id === 'unknown')
    .flatMap(({ call_sites }) => call_sites).length;
  const unmatchedModels = billedModels.filter(
    (billedModel) => !models.some((model) => isSameModel(model, billedModel)),
  );
  if (unresolvedCallCount > 0 && unmatchedModels.length > 0)
    notes.push(WORKSPACE_MESSAGES.modelsUnresolved({ callCount: unresolvedCallCount }));
  const isComplete = openaiUsage?.metadata.unknown_endpoints.length === 0;
  if (openaiUsage && !isComplete) notes.push(WORKSPACE_MESSAGES.openaiUsageIncomplete());
  const isAiBill = billingProfile?.ai_signals.detected === true;
  if (isAiBill) notes.push(WORKSPACE_MESSAGES.googleSkusTruncated());

  const unused = models.flatMap((model) => {
    const codeEvidence = model.evidence.find(({ source }) => source === 'code');
    const isUnused = isComplete && getModelProvider(model) === 'openai' && !model.detected_via.includes('billing');
    return isUnused && codeEvidence
      ? [{ provider: 'openai' as const, model: model.model_id, file: codeEvidence.file, line: codeEvidence.line ?? 1 }]
      : [];
  });
  if (!openaiUsage && !isAiBill) return { models, usage: null };
  return {
    models,
    usage: {
      compared: [...(isAiBill ? (['gcp'] as const) : []), ...(openaiUsage ? (['openai'] as const) : [])],
      paid_not_in_code: unmatchedModels.sort(
        (a, b) => compareText(a.provider, b.provider) || compareText(a.model, b.model),
      ),
      in_code_not_paid: unused,
      ...withMessages({ notes }),
    },
  };
}

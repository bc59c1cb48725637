import type { AiModel, AiProfile, Workload } from '../../model/ai-profile.ts';
import { compareText, sortUniqueStrings } from '../../model/values.ts';
import { formatTruncatedList } from '../../text/format.ts';
import { computeSha256 } from '../../text/hash.ts';
import { getFileLanguage } from '../file-roles.ts';
import { formatFileLine } from '../lines.ts';
import { findMostFrequent } from '../names.ts';
import { findNamedScope } from '../syntax/outline.ts';
import type { WorkspaceIndex } from '../workspace-index.ts';
import { buildAgenticSections } from './agentic-profile.ts';
import type { ModelCall } from './model-call.ts';
import { runsModel } from './model-calls.ts';
import { toProfileModelId } from './model-ids.ts';
import { type AiFindings, type AiSignal, computeAiConfidence } from './signals.ts';
import { getCallCapabilities } from './traits.ts';

const MAX_EVIDENCE_ENTRIES = 20;

const METHODS: Record<string, [Workload['capability'], Workload['capability_confidence']]> = {
  'openai.chat.completions.create': ['text_generation', 'medium'],
  'anthropic.messages.create': ['text_generation', 'medium'],
  'ai.models.generateContent': ['text_generation', 'medium'],
  'openai.completions.create': ['text_generation', 'high'],
  'cohere.generate': ['text_generation', 'high'],
  'openai.embeddings.create': ['embedding', 'high'],
  'ai.models.embedContent': ['embedding', 'high'],
  'cohere.embed': ['embedding', 'high'],
  'openai.images.generate': ['image_generation', 'high'],
  'ai.models.generateImages': ['image_generation', 'high'],
  'openai.audio.speech.create': ['text_to_speech', 'high'],
  'openai.audio.transcriptions.create': ['speech_to_text', 'high'],
  'bedrock.invoke_model': ['unknown', 'high'],
};

/** The profile of the code alone. The pipeline adds Terraform and costs. */
export function buildCodeAiProfile(
  workspaceIndex: WorkspaceIndex,
  findings: AiFindings,
  signals: AiSignal[],
  now: Date,
): AiProfile {
  const calls = findings.calls.filter(runsModel);
  const models = buildModels(calls);
  const { confidence, level } = computeAiConfidence(signals);
  const listLowercaseLanguages = (paths: string[]): string[] =>
    sortUniqueStrings(paths.flatMap((path) => getFileLanguage(path)?.toLowerCase() ?? []));
  const capabilities = new Set(findings.calls.flatMap(getCallCapabilities));
  const primarySdk =
    findMostFrequent(calls.map(({ site }) => site.sdk)) ??
    signals.find(({ kind }) => /sdk|platform|api/.test(kind))?.name;
  const dependency = workspaceIndex.dependencies.find(
    ({ name }) => name.replace(/\/v\d+$|^[\w.]+:/g, '') === primarySdk,
  );
  const frameworks = sortUniqueStrings(
    signals.filter(({ kind }) => kind === 'framework' || kind === 'rag').map(({ name }) => name),
  );
  return {
    metadata: {
      report_date: now.toISOString().slice(0, 10),
      project_directory: workspaceIndex.files.root,
      profile_source: 'application_code',
      sources_analyzed: { terraform: false, application_code: true, billing_data: false },
    },
    summary: {
      overall_confidence: confidence,
      confidence_level: level,
      total_models_detected: models.length,
      languages_found: listLowercaseLanguages(workspaceIndex.files.sources),
      ai_source: getAiSource(calls, signals),
      inferred_from_iac: false,
    },
    models,
    integration: {
      primary_sdk: primarySdk === 'http' ? null : (primarySdk ?? null),
      sdk_version: dependency ? workspaceIndex.versions.getExactVersion(dependency) : null,
      frameworks,
      languages: listLowercaseLanguages([...calls, ...signals].map(({ file }) => file)),
      pattern: getIntegrationPattern(calls, frameworks, primarySdk),
      gateway_type: getGatewayType(workspaceIndex, calls, signals),
      capabilities_summary: {
        text_generation: capabilities.has('text_generation'),
        streaming: capabilities.has('streaming'),
        function_calling: capabilities.has('function_calling'),
        vision: capabilities.has('vision'),
        embeddings: capabilities.has('embeddings'),
        batch_processing: capabilities.has('batch_processing'),
      },
    },
    infrastructure: [],
    detection_signals: signals.map((signal) => ({
      method: 'code',
      pattern: String(signal.pattern),
      confidence: signal.confidence,
      evidence: formatFileLine(signal),
    })),
    workloads: buildWorkloads(calls),
    ...buildAgenticSections(findings, signals),
  };
}

/** The integration pattern of the calls, or of the imports when no call is found. */
function getIntegrationPattern(
  calls: ModelCall[],
  frameworks: string[],
  sdk: string | undefined,
): AiProfile['integration']['pattern'] {
  const [style, secondStyle] = new Set(calls.map(({ site }) => site.style));
  if (style) return secondStyle ? 'mixed' : style;
  if (frameworks.length > 0) return 'framework';
  return sdk ? 'direct_sdk' : 'unknown';
}

function getAiSource(calls: ModelCall[], signals: AiSignal[]): AiProfile['summary']['ai_source'] {
  const callProviders = calls.map(({ provider, model }) =>
    provider === 'bedrock' && /claude/.test(model?.value ?? '') ? 'anthropic' : provider,
  );
  const providers: (string | undefined)[] = calls.length > 0 ? callProviders : signals.map(({ provider }) => provider);
  const names = { openai: 'openai', azure_openai: 'openai', anthropic: 'anthropic', google_genai: 'gemini' } as const;
  const sources = new Set(
    Object.entries(names).flatMap(([provider, source]) => (providers.includes(provider) ? [source] : [])),
  );
  return sources.size > 1 ? 'both' : ([...sources][0] ?? 'other');
}

function getGatewayType(
  workspaceIndex: WorkspaceIndex,
  calls: ModelCall[],
  signals: AiSignal[],
): AiProfile['integration']['gateway_type'] {
  const gateways = new Set(calls.flatMap(({ gateway }) => gateway ?? []));
  const hasRouter =
    signals.some(({ name }) => /^(litellm|portkey)/.test(name)) ||
    workspaceIndex.settings.findByName('LITELLM_API_KEY').length > 0;
  if (hasRouter || [...gateways].some((gateway) => gateway !== 'proxy')) return 'llm_router';
  if (gateways.has('proxy')) return 'api_gateway';
  if (signals.some(({ kind }) => kind === 'voice')) return 'voice_platform';
  if (signals.some(({ kind }) => kind === 'rag') || calls.some(({ site }) => site.style === 'framework'))
    return 'framework';
  return calls.some(({ provider, site }) => provider !== 'unknown' || site.provider === 'unknown') ? 'direct' : null;
}

function getServiceName({ provider, gateway, site, traits }: ModelCall): string {
  if (gateway === 'OpenRouter') return 'openrouter';
  if (provider !== 'google_genai') return provider === 'unknown' && site.provider === 'unknown' ? site.sdk : provider;
  const isVertex =
    /vertex/i.test(site.path) ||
    site.client.isEnabled('vertexai') ||
    site.client.collectTokens('backend').has('backendvertexai');
  if (!isVertex) return 'gemini_api';
  return traits.has('embeddings') ? 'vertex_ai_embeddings' : 'vertex_ai_generative';
}

function buildModels(calls: ModelCall[]): AiModel[] {
  const callsByModelId = Map.groupBy(calls, ({ model }) => (model ? toProfileModelId(model.value) : null));
  return [...callsByModelId]
    .flatMap(([id, uses]): AiModel[] => {
      if (id === null) return [];
      const evidence = uses.flatMap(({ file, line, site, model }) => [
        { source: 'code' as const, file, line, pattern: site.method.name },
        ...(model && (model.file !== file || model.line < line)
          ? [{ source: 'code' as const, file: model.file, line: model.line, pattern: model.value }]
          : []),
      ]);
      const locations = uses.map(
        ({ file, site }) => `${findNamedScope(site.scope).name || 'the top level'} in ${file}`,
      );
      return [
        {
          model_id: id,
          service: findMostFrequent(uses.map(getServiceName)) ?? 'unknown',
          detected_via: ['code'],
          evidence: [
            ...new Map(
              evidence.map((evidenceEntry) => [
                `${formatFileLine(evidenceEntry)} ${evidenceEntry.pattern}`,
                evidenceEntry,
              ]),
            ).values(),
          ]
            .sort((a, b) => compareText(a.file, b.file) || a.line - b.line)
            .slice(0, MAX_EVIDENCE_ENTRIES),
          capabilities_used: [...new Set(uses.flatMap(getCallCapabilities))].sort(compareText),
          usage_context: `Used by ${formatTruncatedList(sortUniqueStrings(locations))}`,
          ...(/^gemini-1\.5-(flash|pro)$/.test(id) && { lifecycle_status: 'legacy', eol_date: '2025-09-24' }),
        },
      ];
    })
    .sort((a, b) => compareText(a.model_id, b.model_id));
}

function buildWorkloads(calls: ModelCall[]): Workload[] {
  const getWorkloadKey = ({ model, site, traits }: ModelCall): string =>
    `${model ? toProfileModelId(model.value) : 'unknown'}|${site.method.name}|${traits.has('structured') ? 'structured' : 'plain'}`;
  const usedDigestPrefixes = new Set<string>();
  return [...Map.groupBy(calls, getWorkloadKey)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([key, uses]): Workload => {
      const [model_id = '', sdk_method = '', outputFormat] = key.split('|');
      const [baseCapability, capabilityConfidence] = METHODS[sdk_method] ?? ['unknown', 'low'];
      const structured = outputFormat === 'structured';
      // Six hex digits can collide; the later key then takes the digest of its digest.
      let digest = computeSha256(key);
      while (usedDigestPrefixes.has(digest.slice(0, 6))) digest = computeSha256(digest);
      usedDigestPrefixes.add(digest.slice(0, 6));
      return {
        workload_id: `wl_${digest.slice(0, 6)}`,
        model_id,
        sdk_method,
        capability: structured && capabilityConfidence === 'medium' ? 'structured_output' : baseCapability,
        capability_confidence: structured && capabilityConfidence === 'medium' ? 'high' : capabilityConfidence,
        structured_output: structured,
        call_sites: [
          ...new Map(uses.map(({ file, line }) => [formatFileLine({ file, line }), { file, line }])).values(),
        ],
      };
    })
    .sort((a, b) => compareText(a.workload_id, b.workload_id));
}

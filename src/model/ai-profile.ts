import * as z from 'zod';
import { jsonObjectSchema } from './json.ts';
import { messagesSchema } from './message-schema.ts';

const stringListSchema = z.array(z.string());
const line = z.int().min(1);
const confidence = z.number().min(0).max(1);
const origin = z.enum(['code', 'terraform', 'billing']);

const capabilitySchema = z.enum([
  'text_generation',
  'streaming',
  'function_calling',
  'vision',
  'embeddings',
  'batch_processing',
  'json_mode',
  'image_generation',
  'speech_to_text',
  'text_to_speech',
]);
export type Capability = z.infer<typeof capabilitySchema>;

const modelSchema = z.object({
  model_id: z.string(),
  service: z.string(),
  detected_via: z.array(origin).min(1),
  evidence: z.array(
    z.object({
      source: origin,
      file: z.string(),
      line: line.optional(),
      resource: z.string().optional(),
      pattern: z.string(),
    }),
  ),
  capabilities_used: z.array(capabilitySchema),
  usage_context: z.string(),
  lifecycle_status: z.literal('legacy').optional(),
  eol_date: z.iso.date().optional(),
});
export type AiModel = z.infer<typeof modelSchema>;

const workloadSchema = z.object({
  workload_id: z.string().regex(/^wl_[0-9a-f]{6}$/),
  model_id: z.string(),
  sdk_method: z.string(),
  capability: z.enum([
    'text_generation',
    'structured_output',
    'embedding',
    'image_generation',
    'text_to_speech',
    'speech_to_text',
    'unknown',
  ]),
  capability_confidence: z.enum(['high', 'medium', 'low']),
  structured_output: z.boolean(),
  call_sites: z.array(z.object({ file: z.string(), line })).min(1),
});
export type Workload = z.infer<typeof workloadSchema>;

const agentSchema = z.object({
  agent_id: z.string(),
  file: z.string(),
  line,
  model_id: z.string(),
  tools: stringListSchema,
  memory_type: z.enum(['conversation_buffer', 'rag', 'none', 'unknown']),
  role: z.string(),
});
export type AgentEntry = z.infer<typeof agentSchema>;

const agenticSchema = z.object({
  is_agentic: z.literal(true),
  framework: z.enum([
    'langgraph',
    'crewai',
    'autogen',
    'openai_agents',
    'strands',
    'pydantic_ai',
    'agno',
    'custom',
    'none',
  ]),
  agents: z.array(agentSchema),
  orchestration_pattern: z.enum(['single', 'hierarchical', 'swarm', 'graph', 'sequential', 'unknown']),
  agent_count: z.int().min(0),
  tool_count: z.int().min(0),
  has_human_in_loop: z.boolean(),
  has_memory: z.boolean(),
  memory_backend: z.enum(['redis', 'postgres', 'in_memory', 'vector_store', 'unknown']).nullable(),
});
export type AgenticProfile = z.infer<typeof agenticSchema>;

const toolSchema = z.object({
  name: z.string(),
  file: z.string(),
  line,
  transport: z.enum(['function', 'api', 'mcp', 'unknown']),
  auth_hint: z.enum(['none', 'api_key', 'oauth', 'iam', 'unknown']),
  used_by_agents: stringListSchema,
});
export type ToolEntry = z.infer<typeof toolSchema>;

const costSchema = z.object({
  provider: z.enum(['gcp', 'openai']),
  source: z.enum(['billing_export', 'openai_usage_api']),
  monthly_spend: z.number(),
  currency: z.string(),
  period: z.string().nullable(),
});
export type AiCost = z.infer<typeof costSchema>;

const modelUsageSchema = z.object({
  compared: z.array(z.enum(['gcp', 'openai'])).describe('The providers whose spend or usage names models.'),
  paid_not_in_code: z.array(
    z.object({
      provider: z.enum(['gcp', 'openai']),
      model: z.string(),
      monthly_cost: z.number().nullable(),
      currency: z.string(),
      requests: z.number().nullable(),
    }),
  ),
  in_code_not_paid: z.array(
    z.object({ provider: z.enum(['gcp', 'openai']), model: z.string(), file: z.string(), line }),
  ),
  notes: stringListSchema.describe('Why either list may be wrong or was left empty.'),
  messages: messagesSchema,
});
export type ModelUsageComparison = z.infer<typeof modelUsageSchema>;

const baseSchema = z.object({
  metadata: z.object({
    report_date: z.iso.date(),
    project_directory: z.string(),
    profile_source: z.enum(['application_code', 'iac_vertex', 'merged']),
    sources_analyzed: z.object({
      terraform: z.boolean(),
      application_code: z.boolean(),
      billing_data: z.boolean(),
      openai_usage_api: z.boolean().optional(),
    }),
  }),
  summary: z.object({
    overall_confidence: confidence,
    confidence_level: z.enum(['very_high', 'high', 'medium', 'low', 'none']),
    total_models_detected: z.int().min(0),
    languages_found: stringListSchema,
    ai_source: z.enum(['gemini', 'openai', 'anthropic', 'both', 'other']),
    inferred_from_iac: z.boolean(),
  }),
  models: z.array(modelSchema),
  integration: z.object({
    primary_sdk: z.string().nullable(),
    sdk_version: z.string().nullable(),
    frameworks: stringListSchema,
    languages: stringListSchema,
    pattern: z.enum(['direct_sdk', 'framework', 'rest_api', 'mixed', 'unknown']),
    gateway_type: z.enum(['llm_router', 'api_gateway', 'voice_platform', 'framework', 'direct']).nullable(),
    capabilities_summary: z.object({
      text_generation: z.boolean(),
      streaming: z.boolean(),
      function_calling: z.boolean(),
      vision: z.boolean(),
      embeddings: z.boolean(),
      batch_processing: z.boolean(),
    }),
  }),
  infrastructure: z.array(
    z.object({
      address: z.string(),
      type: z.string(),
      file: z.string().nullable(),
      config: jsonObjectSchema,
      role: z.literal('supports_ai').optional(),
    }),
  ),
  current_costs: z
    .object({
      monthly_ai_spend: z.number().nullable().describe('Null when the amount is unknown or currencies differ.'),
      currency: z.string().nullable(),
      services_detected: stringListSchema,
      source: z.enum(['billing_export', 'openai_usage_api', 'mixed']),
      breakdown: z.array(costSchema),
      conflicting_sources: z.array(costSchema).optional(),
    })
    .optional(),
  model_usage: modelUsageSchema.optional(),
  detection_signals: z.array(
    z.object({ method: z.enum(['code', 'terraform']), pattern: z.string(), confidence, evidence: z.string() }),
  ),
  workloads: z.array(workloadSchema),
  agentic_profile: agenticSchema.optional(),
  tool_manifest: z.array(toolSchema).optional(),
});
export type AiProfile = z.infer<typeof baseSchema>;

/** Code below this confidence gets no profile. */
export const PROFILE_THRESHOLD = 0.7;

export const aiProfileSchema = baseSchema.superRefine((profile, context) => {
  const addIssue = (message: string, ...path: (string | number)[]): void =>
    context.addIssue({ code: 'custom', message, path });
  const { metadata, summary, models, workloads, agentic_profile: agentic, tool_manifest: tools } = profile;
  const sources = metadata.sources_analyzed;
  const analysedSources = {
    code: sources.application_code,
    terraform: sources.terraform,
    billing: sources.billing_data || sources.openai_usage_api === true,
  };

  if (summary.total_models_detected !== models.length) {
    addIssue('This differs from the number of models.', 'summary', 'total_models_detected');
  }
  if (summary.inferred_from_iac !== (metadata.profile_source === 'iac_vertex')) {
    addIssue('This is true for a profile from Terraform alone, and only then.', 'summary', 'inferred_from_iac');
  }
  if (!summary.inferred_from_iac && summary.overall_confidence < PROFILE_THRESHOLD) {
    addIssue('Code of this confidence gets no profile.', 'summary', 'overall_confidence');
  }
  if (profile.current_costs && !analysedSources.billing) addIssue('Costs need billing or usage data.', 'current_costs');
  for (const [index, model] of models.entries()) {
    if (
      model.detected_via.some(
        (detectionSource) =>
          !analysedSources[detectionSource] || !model.evidence.some(({ source }) => source === detectionSource),
      )
    ) {
      addIssue('Each source must have been analysed and have evidence.', 'models', index, 'detected_via');
    }
  }

  const modelIds = new Set(['unknown', ...models.map(({ model_id }) => model_id)]);
  const workloadIds = new Set<string>();
  for (const [index, { workload_id, model_id }] of workloads.entries()) {
    if (workloadIds.has(workload_id)) addIssue('Two workloads have this id.', 'workloads', index, 'workload_id');
    workloadIds.add(workload_id);
    if (!modelIds.has(model_id)) addIssue('This model is not in models.', 'workloads', index, 'model_id');
  }

  if (!agentic && tools) addIssue('A tool manifest needs an agentic profile.', 'agentic_profile');
  if (agentic && !tools) addIssue('An agentic profile needs a tool manifest.', 'tool_manifest');
  if (!agentic || !tools) return;
  if (agentic.agent_count !== agentic.agents.length) {
    addIssue('This differs from the number of agents.', 'agentic_profile', 'agent_count');
  }
  if (agentic.tool_count !== tools.length) {
    addIssue('This differs from the number of tools.', 'agentic_profile', 'tool_count');
  }
  const agentIds = new Set(agentic.agents.map(({ agent_id }) => agent_id));
  if (agentIds.size < agentic.agents.length) addIssue('Two agents have one id.', 'agentic_profile', 'agents');
  for (const [index, tool] of tools.entries()) {
    if (tool.used_by_agents.some((id) => !agentIds.has(id))) {
      addIssue('This names an agent that is not listed.', 'tool_manifest', index, 'used_by_agents');
    }
  }
});

import * as z from 'zod';

/** The vocabularies that detected signals and their corrections share. */

export const unitIdSchema = z
  .string()
  .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, 'A unit id is lower-case words joined by hyphens.');

export const workloadClassSchema = z.enum(['agent_session', 'batch', 'light_io', 'service', 'temporal_worker_poll']);
export type WorkloadClass = z.infer<typeof workloadClassSchema>;

export const triggerSchema = z.enum(['request', 'event', 'schedule', 'temporal', 'unknown']);
export type Trigger = z.infer<typeof triggerSchema>;

export const couplingModeSchema = z.enum(['queue', 'api', 'a2a', 'none']);
export type CouplingMode = z.infer<typeof couplingModeSchema>;

export const modelProviderSchema = z.enum([
  'anthropic',
  'openai',
  'azure_openai',
  'google_genai',
  'bedrock',
  'none',
  'unknown',
]);
export type ModelProvider = z.infer<typeof modelProviderSchema>;

export const agentFrameworkSchema = z.enum([
  'strands',
  'langgraph',
  'langchain',
  'crewai',
  'autogen',
  'openai',
  'custom',
  'none',
  'unknown',
]);
export type AgentFramework = z.infer<typeof agentFrameworkSchema>;

export const temporalServerSchema = z.enum(['cloud', 'self_hosted', 'unknown']);

function defineScoringField<const Values extends readonly [string, ...string[]]>(
  ...values: Values
): z.ZodOptional<z.ZodEnum<{ [Value in Values[number] | 'unknown']: Value }>> {
  return z.enum([...values, 'unknown']).optional() as ReturnType<typeof defineScoringField<Values>>;
}

export const scoringSchema = z.object({
  framework: agentFrameworkSchema.optional(),
  multi_agent: defineScoringField('yes', 'no'),
  session_state: defineScoringField('stateless', 'stateful', 'hitl'),
  session_duration: defineScoringField('under_15min', '15min_to_8hr', 'over_8hr'),
  memory_needs: defineScoringField('cross_session', 'session_only', 'none'),
  isolation: defineScoringField('required', 'nice_to_have', 'not_needed'),
  compute_tier: defineScoringField('light', 'heavy_non_gpu', 'gpu'),
  traffic_pattern: defineScoringField('bursty', 'steady', 'idle'),
  platform_fit: defineScoringField('ecs', 'eks', 'lambda', 'none'),
  existing_cluster: defineScoringField('eks', 'ecs', 'none'),
  ops_preference: defineScoringField('minimal', 'moderate', 'full_control'),
  multi_cloud: defineScoringField('yes', 'no'),
  instance_type_requirement: defineScoringField('yes', 'no'),
  idle_resume: defineScoringField('process_level', 'filesystem', 'none'),
  launch_concurrency: defineScoringField('high', 'moderate', 'low'),
});
export type Scoring = z.infer<typeof scoringSchema>;
export type ScoringKey = keyof Scoring;
export const SCORING_KEYS = Object.keys(scoringSchema.shape) as ScoringKey[];

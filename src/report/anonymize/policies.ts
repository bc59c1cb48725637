import { SCORING_KEYS } from '../../model/signal-values.ts';
import { splitWords } from './public-names.ts';

/** `retain` is for codes, amounts, dates and the providers' types. `identifier` is for addresses, paths and ids. */
export type AnonymizationPolicy =
  'retain' | 'identifier' | 'model' | 'library' | 'service' | 'withhold' | 'setting' | { alias: string };

/** By `parent.key` or by `key`. */
const POLICY_BY_KEY = new Map<string, AnonymizationPolicy>([
  ...assignPolicy(
    'retain',
    `provider verdict likely severity cause reason kind status method how at allowlist_sha256 call type field
    compared_fields location category seen_in relationship amount currency basis month month_basis gross credits tax net
    change previous counted_net difference stated_total our_total layout expires rendered_at generated_at captured_at
    report_date since until summary_since endpoint_type unknown_endpoints workload_class trigger mode server
    api_surface detected_features model_provider primary_language version confidence_level languages_found languages
    ai_source profile_source detected_via capabilities_used capability capability_confidence eol_date lifecycle_status
        gateway_type orchestration_pattern memory_backend memory_type transport auth_hint period
    compared workload_id technologies.name data_stores.name integration.pattern
    units.framework agentic_profile.framework tech_stack.runtime tech_stack.database tech_stack.auth
    tech_stack.deployment tech_stack.styling tech_stack.testing tech_stack.orm ${SCORING_KEYS.join(' ')}`,
  ),
  ...assignPolicy(
    'identifier',
    'address file state_file import_id request endpoint sources reconciliation.source source_paths sdk_version evidence.position',
  ),
  ...assignPolicy('model', 'model model_id model_ids'),
  ...assignPolicy('library', 'sdk sdks primary_sdk frameworks sdk_method models.service'),
  ...assignPolicy('service', 'service'),
  // Elsewhere `reason` is a code.
  ...assignPolicy('withhold', 'ignore_rules.reason months.reason'),
  ...assignPolicy('setting', 'config differences.code differences.state differences.live'),
  ...assignPolicy({ alias: 'scope' }, 'scope scopes'),
  ...assignPolicy({ alias: 'project' }, 'projects.id projects.label project.name'),
  ...assignPolicy({ alias: 'account' }, 'account accounts'),
  ...assignPolicy({ alias: 'name' }, 'name'),
  ...assignPolicy({ alias: 'resource' }, 'resources.id'),
  ...assignPolicy({ alias: 'centre' }, 'cost_center'),
  ...assignPolicy({ alias: 'unit' }, 'units.id interacts_with primary_unit'),
  ...assignPolicy({ alias: 'queue' }, 'queues task_queue task_queues'),
  ...assignPolicy({ alias: 'agent' }, 'agent_id used_by_agents'),
  ...assignPolicy({ alias: 'tool' }, 'tools tool_manifest.name'),
]);

/** A string field without a policy is withheld, so a field that is added to an artifact later cannot leak. */
export function getPolicy(parentKey: string, key: string): AnonymizationPolicy {
  return POLICY_BY_KEY.get(`${parentKey}.${key}`) ?? POLICY_BY_KEY.get(key) ?? 'withhold';
}

function assignPolicy(policy: AnonymizationPolicy, keys: string): [string, AnonymizationPolicy][] {
  return splitWords(keys).map((key) => [key, policy]);
}

import type { Json, JsonObject } from '../../../model/json.ts';
import { compareText, sortUniqueStrings } from '../../../model/values.ts';
import type { BlockReader } from '../../../terraform/hints.ts';

/** The `policy_data` of a `google_iam_policy` data source. */
export function buildPolicyData(policy: BlockReader): Json {
  return omitEmptyMembers({
    bindings: mergeBindings(policy.listBlocks('binding')),
    auditConfigs: policy.listBlocks('audit_config').map(buildAuditConfig),
  });
}

/** Bindings with the same role and condition are merged. Each is a set, but a member of two of them appears twice. */
function mergeBindings(blocks: BlockReader[]): JsonObject[] {
  const bindings = blocks.map((block) => ({
    role: block.getString('role'),
    members: sortUniqueStrings(block.getStringList('members')),
    condition: buildCondition(block.listBlocks('condition')[0]),
  }));
  const groups = Map.groupBy(bindings, ({ role, condition }) => [role, ...Object.values(condition)].join('\n'));
  return [...groups]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, group]) => {
      const { role = '', condition = {} } = group[0] ?? {};
      const memberSets = new Map(group.map(({ members }) => [members.join(), members]));
      return { role, ...omitEmptyMembers({ members: [...memberSets.values()].flat().sort(compareText), condition }) };
    });
}

/** The keys are in the order by which the provider sorts bindings. */
function buildCondition(block: BlockReader | undefined): JsonObject {
  if (!block) return {};
  return omitEmptyMembers({
    title: block.getString('title'),
    expression: block.getString('expression'),
    description: block.getString('description'),
  });
}

function buildAuditConfig(block: BlockReader): JsonObject {
  const auditLogConfigs = block.listBlocks('audit_log_configs').map((logConfig) => ({
    logType: logConfig.getString('log_type'),
    ...omitEmptyMembers({ exemptedMembers: sortUniqueStrings(logConfig.getStringList('exempted_members')) }),
  }));
  return { auditLogConfigs, ...omitEmptyMembers({ service: block.getString('service') }) };
}

function omitEmptyMembers(members: Record<string, string | Json[] | JsonObject>): JsonObject {
  return Object.fromEntries(
    Object.entries(members).filter(([, value]) => (typeof value === 'string' ? value : Object.keys(value)).length > 0),
  );
}

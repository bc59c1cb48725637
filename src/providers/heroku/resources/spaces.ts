import type { FieldReader } from '../../../drift/field.ts';
import { caseInsensitive, createSetNormalizer, isUnset, type Normalizer } from '../../../drift/normalizers.ts';
import { getReferenceId, getReferenceName } from '../../../model/heroku-api.ts';
import type { Json } from '../../../model/json.ts';
import { asArray, asObject, asText } from '../../../model/values.ts';
import { HEROKU_DRIFT_MESSAGES } from '../drift/messages.ts';
import {
  createIdImportFormatter,
  createOptionalReader,
  formatImportIdByName,
  type HerokuResourceDefinition,
  normalizeHerokuBoolean,
  normalizeTeam,
} from './resource-definition.ts';

const SPACE_PARENT = { parentType: 'space', parentAttributes: ['space'] } satisfies Partial<HerokuResourceDefinition>;

export const spaceDefinition: HerokuResourceDefinition = {
  kind: 'space',
  types: ['heroku_space'],
  parentType: 'space',
  parentAttributes: [],
  call: 'spaces',
  list: ({ data, evidence }) => ({
    items: [{ data: normalizeTeam(data), evidence }],
    unverifiedReason: null,
    evidence: null,
  }),
  defaults: { shield: false },
  fields: [
    { field: 'name', live: 'name', severity: 'medium' },
    {
      field: 'organization',
      live: 'team.name',
      rule: caseInsensitive,
      getOverrides: ({ data }) => ({ agrees: (team) => team === getReferenceId(data.team) }),
      severity: 'high',
    },
    {
      field: 'region',
      live: 'region.name',
      declared: createOptionalReader('region'),
      rule: caseInsensitive,
      severity: 'medium',
    },
    { field: 'shield', live: 'shield', rule: normalizeHerokuBoolean, apiDefault: false, severity: 'high' },
    { field: 'cidr', live: 'cidr', declared: createOptionalReader('cidr'), severity: 'medium' },
    { field: 'data_cidr', live: 'data_cidr', declared: createOptionalReader('data_cidr'), severity: 'medium' },
    {
      field: 'generation',
      live: 'generation',
      rule: (value) => getReferenceName(value),
      apiDefault: 'cedar',
      severity: 'medium',
    },
  ],
  details: ['id', 'team.id', 'organization.name', 'state', 'generation', 'generation.name'],
  attributes: ['outbound_ips'],
  severity: { unmanaged: 'medium', missing: 'high' },
  importId: ({ name }) => name,
  getOwnership: ({ data }) =>
    data.state === 'deleting' ? { reason: 'pending_deletion', note: HEROKU_DRIFT_MESSAGES.pendingDeletion() } : null,
};

/** An address without a prefix length is that one address. */
const normalizeCidr: Normalizer = (value) =>
  typeof value === 'string' && /^[\d.]+$/.test(value) ? `${value}/32` : value;

function formatRuleLines(rules: Json): Json[] {
  return createSetNormalizer()(
    asArray(rules).map((rule) => `${asObject(rule).action} ${normalizeCidr(asObject(rule).source ?? null)}`),
  );
}

/** Each rule as `allow 10.0.0.0/8`. The provider holds them as a set. */
export function createRulesReader(path: string): FieldReader {
  return { from: [path], to: formatRuleLines };
}

export const rulesetDefinition: HerokuResourceDefinition = {
  kind: 'ruleset',
  types: ['heroku_space_inbound_ruleset'],
  ...SPACE_PARENT,
  call: 'space.ruleset',
  fields: [{ field: 'rule', live: createRulesReader('rules'), declared: createRulesReader('rule'), severity: 'high' }],
  details: ['id', 'rules.action', 'rules.source'],
  attributes: ['rule.action', 'rule.source'],
  severity: { unmanaged: 'high', missing: 'high' },
  importId: () => null,
  getOwnership: ({ data }) =>
    isUnset(data.rules) || formatRuleLines(data.rules ?? null).join() === 'allow 0.0.0.0/0'
      ? { reason: 'default_ruleset', note: HEROKU_DRIFT_MESSAGES.defaultRuleset() }
      : null,
};

const INACTIVE_PEERING_STATUSES = [
  'initiating-request',
  'pending-acceptance',
  'failed',
  'expired',
  'rejected',
  'deleted',
];

export const peeringDefinition: HerokuResourceDefinition = {
  kind: 'peering',
  types: ['heroku_space_peering_connection_accepter'],
  ...SPACE_PARENT,
  call: 'space.peerings',
  name: { live: 'pcx_id', declared: 'vpc_peering_connection_id' },
  fields: [{ field: 'status', live: 'status', declared: createOptionalReader('status'), severity: 'high' }],
  details: ['type', 'cidr_blocks', 'aws_vpc_id', 'aws_region', 'aws_account_id'],
  attributes: ['type'],
  severity: { unmanaged: 'high', missing: 'high' },
  importId: formatImportIdByName,
  getOwnership({ data }) {
    if (data.type === 'heroku-managed')
      return { reason: 'managed_peering', note: HEROKU_DRIFT_MESSAGES.managedPeering() };
    const status = asText(data.status) ?? '';
    return INACTIVE_PEERING_STATUSES.includes(status)
      ? { reason: 'inactive_peering', note: HEROKU_DRIFT_MESSAGES.inactivePeering({ status }) }
      : null;
  },
};

export const vpnDefinition: HerokuResourceDefinition = {
  kind: 'vpn',
  types: ['heroku_space_vpn_connection'],
  ...SPACE_PARENT,
  call: 'space.vpn',
  name: { live: 'name', declared: 'name' },
  fields: [
    { field: 'name', live: 'name', severity: 'low' },
    { field: 'public_ip', live: 'public_ip', severity: 'high' },
    { field: 'routable_cidrs', live: 'routable_cidrs', rule: createSetNormalizer(normalizeCidr), severity: 'high' },
  ],
  details: ['id', 'status'],
  attributes: ['space_cidr_block', 'ike_version'],
  severity: { unmanaged: 'high', missing: 'high' },
  importId: createIdImportFormatter('parent'),
};

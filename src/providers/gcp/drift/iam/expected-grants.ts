import type { ListingStatus } from '../../../../drift/drift-input.ts';
import type { ComparedField } from '../../../../drift/field.ts';
import type { DeclaredResource } from '../../../../model/declared.ts';
import type { JsonObject } from '../../../../model/json.ts';
import { UNKNOWN, type Unknown } from '../../../../model/partial.ts';
import { sortUniqueStrings } from '../../../../model/values.ts';
import { listIdentityPaths } from '../../resources/allowlist-paths.ts';
import type { IamType } from '../../resources/registry.ts';
import type { GcpExpectedResource } from '../expected-resources.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import { getBindingKey, getGrantKey, type IamBinding } from './bindings.ts';
import type { IamStatement } from './declared.ts';
import type { IamGrant } from './grants.ts';
import { rankGrant } from './severity.ts';

/** An IAM resource, with the resource that it grants on and what is live there. */
export interface DeclaredIamResource {
  declared: DeclaredResource;
  type: IamType;
  code: IamStatement | null;
  state: IamStatement | null;
  /** Null when the resource that it grants on is not known. */
  parentKey: string | null;
  scope: string | Unknown;
  location: string | null;
  /** The live grants on that resource, by key. */
  grants: ReadonlyMap<string, IamGrant>;
  getCoverage(): ListingStatus;
}

type ConditionalRole = Omit<IamBinding, 'members'>;

const IDENTITY_FIELDS: ComparedField[] = [
  { field: 'role', live: 'role', severity: 'high' },
  { field: 'member', live: 'member', severity: 'high' },
];

/**
 * One expected resource for each grant that the resource declares. A binding also covers every other member of its
 * role, and a policy every other grant, because an apply would remove them.
 */
export function buildExpectedGrants(iamResource: DeclaredIamResource): GcpExpectedResource[] {
  const { declared, type, code, state, parentKey, grants: live } = iamResource;
  const completeCode = code?.unresolvedGrants.length === 0 ? code : null;
  const [codeGrants, stateGrants] = [indexGrants(code, parentKey), indexGrants(state, parentKey)];
  const isIgnored = declared.ignoreChanges.some(
    ({ path: [segment] }) => segment === undefined || segment === getMemberAttribute(type),
  );
  const isAuthoritative = type.authority !== 'member' && declared.instances === 'one' && declared.pending !== 'removed';
  const authoritativeStatement = isAuthoritative
    ? (completeCode ?? (state?.unresolvedGrants.length === 0 ? state : null))
    : null;
  const roles = new Set(authoritativeStatement?.bindings.map(getBindingKey));
  const coversRole = (role: ConditionalRole): boolean =>
    authoritativeStatement !== null && (type.authority === 'policy' || roles.has(getBindingKey(role)));
  const expectedGrants: GcpExpectedResource[] = [];

  for (const [id, { role, member }] of new Map([...stateGrants, ...codeGrants])) {
    const isInState = stateGrants.has(id);
    // Terraform leaves an ignored list as it finds it, so a member that is gone is no drift.
    if (isIgnored && state && type.authority !== 'member' && parentKey !== null && !live.has(id)) continue;
    const isRemovedFromCode = isInState && completeCode !== null && !codeGrants.has(id);
    // A refresh copies an undeclared member into a binding's state. The next loop handles undeclared members.
    if (isRemovedFromCode && coversRole(role) && live.has(id)) continue;
    let { pending } = declared;
    if (isRemovedFromCode) pending = 'removed';
    else if (state && !isInState) pending = 'not_applied';
    const grantDeclaration = pending === declared.pending ? declared : { ...declared, pending };
    const fields = { role: role.role, member };
    expectedGrants.push({
      ...buildBaseExpectedGrant(iamResource, grantDeclaration, `${role.role} ${member}`),
      key: parentKey === null ? null : id,
      code: codeGrants.has(id) ? fields : null,
      state: isInState ? fields : null,
      getFields: () => IDENTITY_FIELDS,
    });
  }

  for (const [id, grant] of authoritativeStatement ? live : []) {
    const isDeclared = codeGrants.has(id) || (authoritativeStatement === state && stateGrants.has(id));
    if (coversRole(grant) && !isDeclared)
      expectedGrants.push(buildUndeclaredMemberGrant(iamResource, grant, isIgnored));
  }
  // A state resolves what the source leaves unknown.
  for (const name of (state ?? code)?.unresolvedGrants ?? [])
    expectedGrants.push(buildBaseExpectedGrant(iamResource, declared, name));
  return expectedGrants.length > 0 ? expectedGrants : [buildEmptyExpectedGrant(iamResource)];
}

function getMemberAttribute({ authority }: IamType): string {
  return { member: 'member', binding: 'members', policy: 'policy_data' }[authority];
}

function indexGrants(
  statement: IamStatement | null,
  parentKey: string | null,
): Map<string, { role: ConditionalRole; member: string }> {
  const grants = new Map<string, { role: ConditionalRole; member: string }>();
  for (const role of statement?.bindings ?? []) {
    for (const member of role.members) grants.set(getGrantKey(parentKey ?? '', role, member), { role, member });
  }
  return grants;
}

function buildBaseExpectedGrant(
  iamResource: DeclaredIamResource,
  declared: DeclaredResource,
  name: string | Unknown,
): GcpExpectedResource {
  const { type, scope, location, getCoverage } = iamResource;
  return {
    declared,
    kind: `iam ${type.kind.id}`,
    key: null,
    scope,
    location,
    name,
    getFields: () => [],
    identifiedBy: listIdentityPaths(type),
    severity: 'medium',
    shared: true,
    assetType: type.kind.assetType,
    getCoverage,
  };
}

function buildUndeclaredMemberGrant(
  iamResource: DeclaredIamResource,
  grant: IamGrant,
  isIgnored: boolean,
): GcpExpectedResource {
  const { declared, type, code, state, grants } = iamResource;
  const role = getBindingKey(grant);
  const field = getMemberAttribute(type);
  const getMemberAttributes = (statement: IamStatement | null): JsonObject | null => {
    if (!statement || statement.unresolvedGrants.length > 0) return null;
    const members = statement.bindings.flatMap((binding) => (getBindingKey(binding) === role ? binding.members : []));
    return { [field]: sortUniqueStrings(members) };
  };
  const listLiveMembers = (): string[] =>
    sortUniqueStrings([...grants.values()].flatMap((each) => (getBindingKey(each) === role ? [each.member] : [])));
  const { severity } = rankGrant(grant.role, grant.member);
  const note = GCP_DRIFT_MESSAGES.undeclaredMember(grant);
  const codeMembers = getMemberAttributes(code);
  return {
    ...buildBaseExpectedGrant(
      iamResource,
      isIgnored ? declared : { ...declared, notes: [note, ...declared.notes] },
      grant.name,
    ),
    key: grant.key,
    code: codeMembers ?? (code && { [field]: UNKNOWN }),
    state: getMemberAttributes(state),
    getFields: () => [{ field, live: { from: ['member'], to: listLiveMembers }, severity }],
  };
}

/** A binding with no members, or an empty policy. It is still listed in the report and the inventory. */
function buildEmptyExpectedGrant(iamResource: DeclaredIamResource): GcpExpectedResource {
  const { declared, code, state, parentKey, getCoverage } = iamResource;
  const name = (state ?? code)?.bindings[0]?.role ?? 'no grants';
  const note = GCP_DRIFT_MESSAGES.noGrants();
  return {
    ...buildBaseExpectedGrant(iamResource, declared, name),
    key: parentKey === null ? null : `${parentKey}/iam/${name}`,
    getCoverage: () => {
      const listing = getCoverage();
      return listing.status === 'complete' ? { status: 'gap', reason: 'grants_nothing', note } : listing;
    },
  };
}

import type { LiveResource } from '../../../../drift/drift-input.ts';
import { getReaderPaths } from '../../../../drift/field.ts';
import type { JsonObject } from '../../../../model/json.ts';
import type { Message } from '../../../../model/message.ts';
import { COMMON_MESSAGES } from '../../../../text/message-templates.ts';
import { getSlotReader } from '../../resources/naming.ts';
import { type CompiledGcpDefinition, DEFINITIONS_BY_ASSET_TYPE, IAM_SUFFIXES } from '../../resources/registry.ts';
import type { IamFamily } from '../../resources/resource-definition.ts';
import type { GcpPathParts } from '../../resources/template.ts';
import type { GcpLiveContext } from '../expected-resources.ts';
import type { GcpPolicy } from '../live/types.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import { fillSlots, type GcpLiveResource, normalizePathParts } from '../resources.ts';
import { getGrantKey, type IamBinding, type IamCondition, readIamBindings } from './bindings.ts';
import { rankGrant } from './severity.ts';

/** One member holding one role on one resource, under one condition or none. */
export interface IamGrant extends LiveResource {
  scope: string;
  role: string;
  member: string;
  condition: IamCondition | null;
  parentKind: CompiledGcpDefinition;
  parentKey: string;
  /** Null when the resource's policy was captured and the resource was not. */
  parent: GcpLiveResource | null;
  /** The Terraform attribute that names the resource, with its value. */
  target: JsonObject;
}

export function isGrant(resource: LiveResource): resource is IamGrant {
  return 'member' in resource;
}

/** Says which resource a grant is on, since its name does not. */
export function describeGrantTarget({ type }: CompiledGcpDefinition, name: string): Message | null {
  return type === 'google_project' ? null : GCP_DRIFT_MESSAGES.grantTarget({ type, name });
}

/** The live grants by the key of the resource that they are on. */
export function indexLiveGrants({ live, resources }: GcpLiveContext): Map<string, Map<string, IamGrant>> {
  const byAssetName = new Map<string, GcpLiveResource>();
  for (const resource of resources.values()) {
    if (resource.definition.iam) byAssetName.set(resource.asset.name, resource);
  }

  const grants = new Map<string, Map<string, IamGrant>>();
  for (const policy of live.policies) {
    const parent = byAssetName.get(policy.name) ?? null;
    for (const kind of parent ? [parent.definition] : (DEFINITIONS_BY_ASSET_TYPE.get(policy.assetType) ?? [])) {
      const parsedParts = parent?.parts ?? kind.template.parse(policy.name);
      const parts = parsedParts && normalizePathParts(kind, parsedParts, policy.project);
      const key = parts && kind.getKey(parts);
      const family = kind.iam?.find(({ prefix }) => prefix === parent?.type) ?? kind.iam?.[0];
      if (parts && key && family && !grants.has(key))
        grants.set(key, buildPolicyGrants(policy, { kind, family, key, parts, parent }));
    }
  }
  return grants;
}

interface ParentResource {
  kind: CompiledGcpDefinition;
  family: IamFamily;
  key: string;
  parts: GcpPathParts;
  parent: GcpLiveResource | null;
}

function buildPolicyGrants(
  policy: GcpPolicy,
  { kind, family, key: parentKey, parts, parent }: ParentResource,
): Map<string, IamGrant> {
  const name = parts.name ?? policy.project;
  const importBase = family.importId ? fillSlots(family.importId, parts) : getParentImportId(kind, parts, parent);
  const terraformTypes = (kind.iam ?? []).flatMap(({ prefix }) => IAM_SUFFIXES.map((each) => `${prefix}_iam_${each}`));
  const slot = kind.template.slots.at(-1);
  const target = { [(slot && getReaderPaths(getSlotReader(slot, family.naming))[0]) ?? 'project']: name };
  const targetNote = describeGrantTarget(kind, name);
  const grants = new Map<string, IamGrant>();

  function addGrant(binding: IamBinding, member: string): void {
    const { role, condition } = binding;
    const { severity, note } = rankGrant(role, member);
    const notes = [targetNote, condition && GCP_DRIFT_MESSAGES.grantCondition(condition), note].filter(
      (each) => each !== null,
    );
    const key = getGrantKey(parentKey, binding, member);
    grants.set(key, {
      kind: `iam ${kind.id}`,
      key,
      scope: policy.project,
      location: parent ? parent.location : (parts.location ?? null),
      name: `${role} ${member}`,
      type: `${family.prefix}_iam_member`,
      terraformTypes,
      data: condition ? { role, member, condition: { ...condition } } : { role, member },
      isPathCaptured: isCaptured,
      evidence: policy.evidence,
      importId: [importBase, role, member, ...(condition ? [condition.title] : [])].join(' '),
      defaultVerdict: {
        verdict: 'unmanaged',
        reason: 'not_in_terraform',
        severity,
        note: notes.length > 1 ? COMMON_MESSAGES.sentences({ sentences: notes }) : notes[0],
      },
      caveats: policy.caveats,
      role,
      member,
      condition,
      parentKind: kind,
      parentKey,
      parent,
      target,
    });
  }

  const groups = kind.type === 'google_bigquery_dataset' ? getSpecialGroupAliases(policy.project) : null;
  for (const binding of readIamBindings(policy.policy)) {
    for (const member of binding.members) addGrant(binding, groups?.get(member) ?? member);
  }
  return grants;
}

/** Terraform uses BigQuery's names for the members of a project's primitive roles, and a policy uses IAM's. */
function getSpecialGroupAliases(project: string): Map<string, string> {
  return new Map([
    [`projectOwner:${project}`, 'projectOwners'],
    [`projectEditor:${project}`, 'projectWriters'],
    [`projectViewer:${project}`, 'projectReaders'],
  ]);
}

function getParentImportId(
  { importId, path }: CompiledGcpDefinition,
  parts: GcpPathParts,
  parent: GcpLiveResource | null,
): string {
  return typeof importId === 'function' ? importId(parts, parent?.data ?? {}) : fillSlots(path, parts);
}

function isCaptured(): boolean {
  return true;
}

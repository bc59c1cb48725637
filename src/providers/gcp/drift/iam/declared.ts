import { readFieldValue } from '../../../../drift/field.ts';
import type { DeclaredResource } from '../../../../model/declared.ts';
import type { JsonObject } from '../../../../model/json.ts';
import { containsUnknown, type PartialObject, type PartialValue, UNKNOWN, Unknown } from '../../../../model/partial.ts';
import { asText } from '../../../../model/values.ts';
import { getServiceAccountEmail } from '../../resources/accounts.ts';
import type { GcpNameResolver } from '../../resources/naming.ts';
import type { IamType } from '../../resources/registry.ts';
import { type IamBinding, normalizeIamMember, parseIamPolicy, readIamCondition } from './bindings.ts';

/** What one side of an IAM resource grants. */
export interface IamStatement {
  bindings: IamBinding[];
  /** `role member` for each grant that is only partly known. With any of these, `bindings` is incomplete. */
  unresolvedGrants: (string | Unknown)[];
}

export function parseIamStatement(
  attributes: PartialObject,
  { authority }: IamType,
  resolveUnknown: (field: string, value: Unknown) => string | Unknown,
): IamStatement {
  if (authority === 'policy') {
    const text = asText(attributes.policy_data);
    const bindings = text === null ? null : parseIamPolicy(text);
    return bindings ? { bindings, unresolvedGrants: [] } : { bindings: [], unresolvedGrants: [UNKNOWN] };
  }

  const field = authority === 'member' ? 'member' : 'members';
  const resolveValue = (name: string, value: PartialValue | undefined): string | Unknown =>
    value instanceof Unknown ? resolveUnknown(name, value) : (asText(value) ?? UNKNOWN);
  const role = resolveValue('role', attributes.role);
  const members = [attributes[field] ?? UNKNOWN].flat().map((member) => resolveValue(field, member));
  const normalizedMembers = members.map((member) => (typeof member === 'string' ? normalizeIamMember(member) : member));
  if (typeof role !== 'string' || containsUnknown(readFieldValue(attributes, 'condition'))) {
    return { bindings: [], unresolvedGrants: normalizedMembers.map((member) => formatGrantName(role, member)) };
  }
  const condition = readIamCondition({ condition: attributes.condition ?? null } as JsonObject);
  return {
    bindings: [{ role, condition, members: normalizedMembers.filter((member) => typeof member === 'string') }],
    unresolvedGrants: normalizedMembers
      .filter((member) => member instanceof Unknown)
      .map((member) => formatGrantName(role, member)),
  };
}

/** `role member`, as a pattern if either is unknown. */
function formatGrantName(role: string | Unknown, member: string | Unknown): string | Unknown {
  const getFragments = (part: string | Unknown): readonly string[] => {
    if (typeof part === 'string') return [part];
    return part.fragments.length < 2 ? [part.fragments[0] ?? '', ''] : part.fragments;
  };
  const [left, right] = [getFragments(role), getFragments(member)];
  const joined = [...left.slice(0, -1), `${left.at(-1)} ${right[0]}`, ...right.slice(1)];
  return joined.length === 1 ? joined.join('') : new Unknown(joined);
}

/**
 * A service account's `email` and a custom role's `id` have no value before an apply, yet follow from their
 * arguments. Any other expression around them stays unknown.
 */
export function createIamReferenceResolver(declared: DeclaredResource, nameResolver: GcpNameResolver) {
  return (field: string, value: Unknown): string | Unknown => {
    const resource = nameResolver.findReferencedResource(declared, field);
    const { project, name } = (resource && nameResolver.resolveResource(resource)) ?? {};
    if (!resource || typeof project !== 'string' || typeof name !== 'string') return value;
    const attribute = declared.references.find((reference) => reference.field === field)?.attribute;
    const referenceSignature = `${resource.type} ${attribute} ${value}`;
    if (/^google_project_iam_custom_role (?:id|name) \*$/.test(referenceSignature))
      return `projects/${project}/roles/${name}`;
    if (!/^google_service_account (?:member \*|email serviceAccount:\*)$/.test(referenceSignature)) return value;
    return `serviceAccount:${getServiceAccountEmail(name, project)}`;
  };
}

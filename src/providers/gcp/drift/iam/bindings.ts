import { readFieldValue } from '../../../../drift/field.ts';
import type { Json, JsonObject } from '../../../../model/json.ts';
import { asObject, asText } from '../../../../model/values.ts';
import { flattenObjects, flattenStrings } from '../../resources/fields.ts';

export interface IamCondition {
  title: string;
  expression: string;
}

/** The members that hold one role under one condition. */
export interface IamBinding {
  role: string;
  condition: IamCondition | null;
  members: string[];
}

/** Google ignores the case of an email, and keeps that of a federated identity. */
export function normalizeIamMember(member: string): string {
  // BigQuery's prefix for a member of any other type.
  if (member.startsWith('iamMember:')) return normalizeIamMember(member.slice('iamMember:'.length));
  const [, prefix, email] = /^((?:deleted:)?(?:user|group|serviceAccount|domain):)(.*)$/.exec(member) ?? [];
  return prefix === undefined || email === undefined ? member : prefix + email.toLowerCase();
}

/** Reads the API's `condition` object and Terraform's `condition` block alike. */
export function readIamCondition(parent: JsonObject): IamCondition | null {
  const expression = asText(readFieldValue(parent, 'condition.expression'));
  if (expression === null) return null;
  return {
    title: asText(readFieldValue(parent, 'condition.title')) ?? '',
    expression: expression.replace(/\s+/g, ' ').trim(),
  };
}

export function readIamBindings(policy: Json): IamBinding[] {
  return flattenObjects(asObject(policy).bindings).flatMap((binding) => {
    const role = asText(binding.role);
    const members = flattenStrings(binding.members).map(normalizeIamMember);
    return role === null ? [] : [{ role, condition: readIamCondition(binding), members }];
  });
}

/** The bindings in a `policy_data` argument, or null when it is not JSON. */
export function parseIamPolicy(text: string): IamBinding[] | null {
  try {
    return readIamBindings(JSON.parse(text));
  } catch {
    return null;
  }
}

/** Tells a role under one condition from the same role under another, or under none. */
export function getBindingKey({ role, condition }: Omit<IamBinding, 'members'>): string {
  return condition ? `${role} if ${condition.title}: ${condition.expression}` : role;
}

export function getGrantKey(parentKey: string, binding: Omit<IamBinding, 'members'>, member: string): string {
  return `${parentKey}/iam/${member} ${getBindingKey(binding)}`;
}

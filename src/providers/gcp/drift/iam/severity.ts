import type { Message } from '../../../../model/message.ts';
import type { Severity } from '../../../../model/verdict.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';

const PRIMITIVE_ROLE_PATTERN = /^roles\/(?:owner|editor|viewer)$/;
/** Administrators of a service, and roles that lead to other identities or to secrets. */
const PRIVILEGED_ROLE_PATTERN =
  /^roles\/.*(?:admin|owner)$|^roles\/iam\.(?:serviceAccount(?:User|TokenCreator)|workloadIdentityUser)$|secretAccessor$/i;

export function isPublicMember(member: string): boolean {
  return member === 'allUsers' || member === 'allAuthenticatedUsers';
}

/** How much it matters that a grant exists which Terraform does not declare. Any access outranks size and labels. */
export function rankGrant(role: string, member: string): { severity: Severity; note: Message | null } {
  if (member.startsWith('deleted:')) return { severity: 'low', note: GCP_DRIFT_MESSAGES.deletedMember() };
  if (isPublicMember(member)) return { severity: 'high', note: GCP_DRIFT_MESSAGES.publicGrant() };
  if (PRIMITIVE_ROLE_PATTERN.test(role)) return { severity: 'high', note: GCP_DRIFT_MESSAGES.primitiveRole() };
  return { severity: PRIVILEGED_ROLE_PATTERN.test(role) ? 'high' : 'medium', note: null };
}

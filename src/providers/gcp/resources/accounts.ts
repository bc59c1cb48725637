import { getLastSegment } from '../allowlist/names.ts';

const USER_MANAGED_ACCOUNT_PATTERN = /^([^@]+)@(.+)\.iam\.gserviceaccount\.com$/;

/** An account that a user made goes by its id, which is all that the source has. Google's own retain their domain. */
export function getServiceAccountName(account: string): string {
  const email = getLastSegment(account).toLowerCase();
  return USER_MANAGED_ACCOUNT_PATTERN.exec(email)?.[1] ?? email;
}

/** The inverse of `getServiceAccountName`. The project `example.com:shop` has accounts at `shop.example.com`. */
export function getServiceAccountEmail(name: string, project: string): string {
  if (name.includes('@') || /^\d+$/.test(name)) return name;
  return `${name}@${project.split(':').reverse().join('.')}.iam.gserviceaccount.com`;
}

/** `projects/P/serviceAccounts/NAME` for an email or a resource name, whose project may be `-`. */
export function getServiceAccountPath(account: string): string {
  const email = getLastSegment(account).toLowerCase();
  const domain = USER_MANAGED_ACCOUNT_PATTERN.exec(email)?.[2]?.replace(/^([^.]+)\.(.+)$/, '$2:$1');
  const defaultAccountMatch = /^(\d+)-compute@developer\.|^([^@.]+)@appspot\./.exec(email);
  const project =
    domain ?? defaultAccountMatch?.[1] ?? defaultAccountMatch?.[2] ?? /projects\/([^/]+)/.exec(account)?.[1] ?? '-';
  return `projects/${project}/serviceAccounts/${getServiceAccountName(email)}`;
}

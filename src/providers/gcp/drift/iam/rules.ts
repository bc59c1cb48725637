import type { LiveResource } from '../../../../drift/drift-input.ts';
import type { Message } from '../../../../model/message.ts';
import type { PartialObject } from '../../../../model/partial.ts';
import { asText } from '../../../../model/values.ts';
import type { GcpExpectedResource } from '../expected-resources.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import { createDatasetGrantClassifier } from './dataset-access.ts';
import type { IamGrant } from './grants.ts';
import { isPublicMember } from './severity.ts';

export interface IamPolicyContext {
  /** Each project's number, by its id. */
  projectNumbers: ReadonlyMap<string, string | null>;
  /** The Terraform resource that the policy is on. */
  expectedParent: GcpExpectedResource | undefined;
  /** For a dataset, the `google_bigquery_dataset_access` resources on it. */
  accessEntries: PartialObject[];
}

export interface GrantRule {
  reason: string;
  /** For the manual. */
  summary: string;
  note: Message;
  /** `projectNumber` is null when it is unknown. */
  matches(grant: IamGrant, projectNumber: string | null): boolean;
}

/** Google's projects that hold service agents, besides those named `gcp-sa-*`. */
const AGENT_PROJECTS = [
  'cloud-filer',
  'cloud-memcache-sa',
  'cloud-ml\\.google\\.com',
  'cloud-redis',
  'cloud-tpu',
  'cloudcomposer-accounts',
  'compute-system',
  'container-analysis',
  'container-engine-robot',
  'containerregistry',
  'dataflow-service-producer-prod',
  'dataproc-accounts',
  'dlp-api',
  'firebase-rules',
  'gae-api-prod\\.google\\.com',
  'gcf-admin-robot',
  'genomics-api\\.google\\.com',
  'gs-project-accounts',
  'security-center-api',
  'serverless-robot-prod',
  'service-consumer-management',
  'service-networking',
  'sourcerepo-service-accounts',
  'bigquery-encryption',
  'gcp-sa-[a-z0-9-]+',
];
const SERVICE_AGENT_PATTERN = new RegExp(
  `^serviceAccount:[a-z-]*(\\d+)[\\w-]*@(?:${AGENT_PROJECTS.join('|')})\\.iam\\.gserviceaccount\\.com$`,
);
const GOOGLE_ACCOUNT_PATTERN = /^serviceAccount:(\d+)@(cloudservices|cloudbuild)\.gserviceaccount\.com$/;
const DEFAULT_COMPUTE_ACCOUNT_PATTERN = /^serviceAccount:(\d+)-compute@developer\.gserviceaccount\.com$/;

function isProjectAccount(pattern: RegExp, { member }: IamGrant, projectNumber: string | null): boolean {
  const memberProjectNumber = pattern.exec(member)?.[1];
  return memberProjectNumber !== undefined && (projectNumber === null || memberProjectNumber === projectNumber);
}

export const GRANT_RULES: GrantRule[] = [
  {
    reason: 'service_agent',
    summary:
      "A service agent with this project's number, unless it holds Owner, or Editor without Google giving it that",
    note: GCP_DRIFT_MESSAGES.serviceAgent(),
    matches(grant, projectNumber) {
      const { role, member } = grant;
      if (role === 'roles/owner') return false;
      // Google gives Editor to these two alone.
      if (role === 'roles/editor' && !/@(?:cloudservices|containerregistry)\./.test(member)) return false;
      // Anyone who can start a build acts as Cloud Build's account, so only its initial role counts as platform-owned.
      if (member.includes('@cloudbuild.') && !role.startsWith('roles/cloudbuild.')) return false;
      return (
        isProjectAccount(SERVICE_AGENT_PATTERN, grant, projectNumber) ||
        isProjectAccount(GOOGLE_ACCOUNT_PATTERN, grant, projectNumber)
      );
    },
  },
  {
    reason: 'default_account_grant',
    summary: 'The roles that the Compute Engine, App Engine and Firebase default accounts start with',
    note: GCP_DRIFT_MESSAGES.defaultAccountGrant(),
    matches(grant, projectNumber) {
      const { role, member, scope, parentKind } = grant;
      if (parentKind.type !== 'google_project') return false;
      if (
        member.startsWith('serviceAccount:firebase-adminsdk-') &&
        member.endsWith(`@${scope}.iam.gserviceaccount.com`)
      ) {
        return /^roles\/(?:firebase\.sdkAdminServiceAgent|iam\.serviceAccountTokenCreator)$/.test(role);
      }
      const isDefault =
        isProjectAccount(DEFAULT_COMPUTE_ACCOUNT_PATTERN, grant, projectNumber) ||
        member === `serviceAccount:${scope}@appspot.gserviceaccount.com`;
      return isDefault && role === 'roles/editor';
    },
  },
  {
    reason: 'default_access',
    summary: "What a new bucket or dataset gives to its own project's owners, editors and viewers",
    note: GCP_DRIFT_MESSAGES.defaultAccess(),
    matches({ role, member, scope }, projectNumber) {
      const [, group, project = scope] = /^project(Owner|Editor|Viewer|Writer|Reader)s?(?::(.+))?$/.exec(member) ?? [];
      if (group === undefined || (project !== scope && project !== projectNumber)) return false;
      if (group === 'Viewer' || group === 'Reader')
        return /^roles\/(?:storage\.legacy\w+Reader|bigquery\.dataViewer)$/.test(role);
      return /^roles\/(?:storage\.legacy|bigquery\.data(?:Owner|Editor)$)/.test(role);
    },
  },
];

/** Labels the grants in one policy that Google made, or that belong to the resource itself. */
export function applyGrantRules(grants: IamGrant[], context: IamPolicyContext): void {
  const [first] = grants;
  if (!first) return;
  const projectNumber = context.projectNumbers.get(first.scope) ?? asText(first.parent?.data.projectNumber);
  const classifyDatasetGrant =
    first.parentKind.type === 'google_bigquery_dataset'
      ? createDatasetGrantClassifier(context.expectedParent, context.accessEntries)
      : null;

  for (const grant of grants) {
    const rule = grant.condition ? undefined : GRANT_RULES.find(({ matches }) => matches(grant, projectNumber));
    const datasetClassification = rule ? null : classifyDatasetGrant?.(grant);
    if (rule)
      grant.defaultVerdict = { verdict: 'platform_owned', reason: rule.reason, severity: 'none', note: rule.note };
    else if (datasetClassification) grant.defaultVerdict = datasetClassification;
    else if (grant.role.includes('_withcond_') && !isPublicMember(grant.member))
      grant.defaultVerdict = UNCAPTURED_CONDITION_VERDICT;
  }
}

const UNCAPTURED_CONDITION_VERDICT: LiveResource['defaultVerdict'] = {
  verdict: 'unverified',
  reason: 'conditions_not_captured',
  severity: 'low',
  note: GCP_DRIFT_MESSAGES.grantConditionNotCaptured(),
};

import { defineMessages } from '../../../text/message-templates.ts';

export const GCP_COLLECT_MESSAGES = defineMessages('gcp.collect', {
  // Error responses, each followed by its advice.
  resumeAfterRateLimit:
    'Continue later with --resume. A --folder or --organization takes fewer calls than many projects.',
  renewCredential: 'Renew the credential, then continue with: stocktake capture gcp --resume',
  grantAssetViewer:
    'Grant roles/cloudasset.viewer, which has {permission:term}, and roles/serviceusage.serviceUsageConsumer on the quota project. If they are granted, check the spelling of the scope.',
  unsupportedAssetTypes: 'not supported here: {assetTypes:term}',
  quotaProjectRequired: "{service:term} needs a quota project when a user's login calls it",
  addQuotaProject:
    'Add --quota-project with a project that has {service:term} enabled, and where you hold roles/serviceusage.serviceUsageConsumer.',
  apiDisabled: '{service:term} is not enabled in {consumer:message}',
  namedProject: 'project {project}',
  chargedProject: 'project {project}, which the call is charged to',
  unnamedQuotaProject: 'the quota project',
  enableApi: 'An owner can enable it with: gcloud services enable {service:term} --project {project}',
  enableApiInQuotaProject: 'An owner can enable it with: gcloud services enable {service:term} --project QUOTA_PROJECT',
  changeQuotaProjectOrEnableApi:
    'Name another project with --quota-project, or an owner can enable it with: gcloud services enable {service:term} --project {project}',
  sqlInstanceStopped: 'Cloud SQL instance {instance} is not running, so its databases and users cannot be listed',
  startSqlInstance:
    'Capture again when it runs. If it is stopped, an owner can start it, which is billed, with: gcloud sql instances patch {instance} --activation-policy always --project {project}',
  quotaProjectDenied: 'the credential may not use the quota project',
  grantServiceUsage:
    'Grant roles/serviceusage.serviceUsageConsumer on {project}, or name another with --quota-project.',
  grantServiceUsageOnQuotaProject:
    'Grant roles/serviceusage.serviceUsageConsumer on the quota project, or name another with --quota-project.',
  insufficientScopes: "the token's OAuth scopes are too narrow",
  useCloudPlatformScope: 'Get a token with the cloud-platform scope. The asset inventory accepts no read-only scope.',
  billingDisabled: 'billing is off',
  linkBillingAccount: 'This API answers only when the project that the call is charged to has a billing account.',
  quotaExceeded: 'a quota of the project is exhausted',
  retryAfterQuota: 'Try later, or name another project with --quota-project.',
  perimeterViolation: 'a VPC Service Controls perimeter refused the call',
  captureInsidePerimeter: 'Capture from inside the perimeter, or ask for an ingress rule.',

  // Successful responses that are incomplete.
  invalidPageToken: 'the page token is not a string',
  unexpectedPageToken: 'the response has a nextPageToken, and the call accepts no page token',
  partialResponse: 'the service left part of it out',
  truncatedPolicy: 'the service left part of a policy out',
  noRegions: 'the service named no region',
  permissionMissing: 'the credential lacks {permission:term} on the project',
  onlyReadable: 'it has only what the credential may read, and {permission:term} on the project is not confirmed',

  // The billing query.
  dryRunWithoutSize: 'the dry run gave no size',
  queryDeclined: 'the billed query was declined',
  queryOverLimit: 'not run: {size:term} is over the limit of {limit:term} for --consent',
  confirmQuery: 'Run it at a terminal without --consent and agree, or give the export as a file with --billing.',
  tableGrown: 'the table has grown since the dry run',
  measureTableAgain: 'Capture again without --resume, which measures the table again.',
  jobRunning: 'the query has not finished',
  jobWithoutResult: 'the query ended without a result',
  jobFailed: 'the query failed',
  jobMayHaveFailed: 'the query may have failed',
  rerunQuery: 'Continue later with --resume, which offers to run a new query.',
  jobSuperseded: 'the query was run again',

  // Asset exports.
  captureFromApis: 'Capture from the APIs with: stocktake capture gcp',
  exportPagesMissing: 'the export has a nextPageToken, and its later pages are not there',
  exportAllPages: 'Give every page, or export with: gcloud asset export',
  exportEmpty: 'the export holds no asset, not even the project',
  exportRecordsInvalid: '{recordCount:count|record} of the export could not be read',
  exportAssetsUnassigned: 'some assets could not be tied to a project',
  exportAgain: 'Export the assets again, and give the new file.',
  exportContentTypeMissing: 'no export has the content type {contentType:term}',
  exportContentType: 'Add an export made with --content-type={contentType:term}.',
});

/** The codes that are branched on. Compare them with the code of `getNoteCause(capture)`. */
export const GCP_NOTE_CODES = {
  apiDisabled: 'gcp.collect.api_disabled',
  onlyReadable: 'gcp.collect.only_readable',
  unsupportedAssetTypes: 'gcp.collect.unsupported_asset_types',
  jobRunning: 'gcp.collect.job_running',
  jobWithoutResult: 'gcp.collect.job_without_result',
  jobFailed: 'gcp.collect.job_failed',
  jobMayHaveFailed: 'gcp.collect.job_may_have_failed',
} as const satisfies Partial<Record<keyof typeof GCP_COLLECT_MESSAGES, string>>;

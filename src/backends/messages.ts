import { defineMessages } from '../text/message-templates.ts';

export const PIPE_COMMAND = 'terraform state pull | stocktake capture state --stack NAME';

export const BACKEND_MESSAGES = defineMessages('backend', {
  gcsObjectMissing: 'gs://{bucket}/{object} does not exist',
  selectWorkspaceOrPipe: `If the root uses workspaces or -backend-config, give --workspace, or pipe the state in: ${PIPE_COMMAND}`,
  gcsQuotaProjectDenied: 'the credential may not use the quota project',
  gcsGrantQuotaRole: `Grant roles/serviceusage.serviceUsageConsumer on the quota project, name another with --quota-project, or pipe the state in: ${PIPE_COMMAND}`,
  gcsKmsKeyUnusable: "Cloud Storage could not use the state's Cloud KMS key",
  gcsEnableKmsKey:
    "The key must be enabled, and Cloud Storage's service agent needs roles/cloudkms.cryptoKeyEncrypterDecrypter on it.",
  gcsPipeEncryptedState: `If the backend has an encryption_key, pipe the state in: ${PIPE_COMMAND}`,
  gcsRequestViewerRole: `Ask for roles/storage.objectViewer on gs://{bucket}, or pipe the state in: ${PIPE_COMMAND}`,
});

import type { CaptureScope, ConnectContext, ProviderClient } from '../../../collect/collector.ts';
import { StocktakeError } from '../../../model/diagnostic.ts';
import { openGoogleClients } from './clients.ts';
import { findGcpCredential } from './credentials.ts';
import { explainGcpError } from './errors.ts';
import { createQuotaProjectSender } from './quota.ts';
import { validateProject } from './scope.ts';

/** For the consent screen: where the credential is looked for. */
export function describeGcpCredentials({ quotaProject, useMetadataServer }: CaptureScope): string {
  if (quotaProject !== undefined) validateProject(quotaProject, '--quota-project');
  return (
    'GOOGLE_OAUTH_ACCESS_TOKEN or CLOUDSDK_AUTH_ACCESS_TOKEN, else application default credentials (exchanged for a ' +
    `token at Google's OAuth endpoint), else gcloud's login${useMetadataServer ? ', else the metadata server' : ''}`
  );
}

export interface InventoryConnectOptions {
  /** Lets advice name a project by its id where Google gives the number. */
  projectId(number: string): string | undefined;
}

/** Long enough to start gcloud or send the first request, so that Google's clients load while those are awaited. */
const CLIENT_PRELOAD_DELAY_MS = 10;

export async function connectGcp(
  scope: CaptureScope,
  context: ConnectContext,
  inventory?: InventoryConnectOptions,
): Promise<{ client: ProviderClient; account: string | null }> {
  const googleClients = openGoogleClients((request, signal) => sendRequest(request, signal));
  if (inventory) setTimeout(googleClients.preload, CLIENT_PRELOAD_DELAY_MS).unref();
  const getProjectId = inventory?.projectId ?? (() => undefined);
  const credential = await findGcpCredential(scope, context);
  const configuredQuotaProject =
    scope.quotaProject ?? (context.env.GOOGLE_CLOUD_QUOTA_PROJECT || credential.quotaProject);
  const quotaProject =
    configuredQuotaProject === undefined ? null : validateProject(configuredQuotaProject, 'The quota project');
  const tokens = [credential.token];

  const sendRequest = createQuotaProjectSender(quotaProject, (request, signal, chargedProject) => {
    const headers = {
      Authorization: `Bearer ${tokens.at(-1)}`,
      ...(chargedProject && { 'X-Goog-User-Project': chargedProject }),
    };
    return context.transport.send(request, headers, signal);
  });

  const client: ProviderClient = {
    send: googleClients.send,
    explainError: (response, request) => explainGcpError(response, request, { quotaProject, projectId: getProjectId }),
    async refresh() {
      try {
        if (credential.renew) tokens.push(await credential.renew());
        return credential.renew !== undefined;
      } catch (error) {
        if (!(error instanceof StocktakeError)) throw error;
        context.report({ severity: 'warning', message: error.message });
        return false;
      }
    },
    credentials: () => [...tokens, ...(credential.secrets ?? [])],
  };
  return { client, account: credential.account };
}

import type { HttpResponse } from '../../../collect/http-transport.ts';
import type { AllowedRequest } from '../../../collect/request-validator.ts';
import {
  ASSET_HOST,
  getScannedProject,
  isDownloadQuotaProjectError,
  isQuotaProjectError,
  lacksQuotaProject,
} from './errors.ts';

/** Without a quota project these APIs charge the credential's own project, and not the one that is scanned. */
const CALLER_CHARGED_HOSTS = [ASSET_HOST, 'cloudresourcemanager.googleapis.com'];

type QuotaRequestSender = (
  request: AllowedRequest,
  signal: AbortSignal,
  quotaProject: string | null,
) => Promise<HttpResponse>;

/**
 * Naming a quota project makes every API check that project: the credential must be allowed to use it, and the API
 * may have to be on there. A service that refuses it is retried without it.
 */
export function createQuotaProjectSender(
  quotaProject: string | null,
  sendRequest: QuotaRequestSender,
): (request: AllowedRequest, signal: AbortSignal) => Promise<HttpResponse> {
  const keysWithoutQuotaProject = new Set<string>();
  return async (request, signal) => {
    const { topic, terraform_state } = request.call;
    if (quotaProject === null || topic !== 'inventory') return sendRequest(request, signal, quotaProject);
    if (terraform_state)
      return downloadWithQuotaFallback((chargedProject) => sendRequest(request, signal, chargedProject), quotaProject);
    const project = getScannedProject(request);
    const key = `${request.host} ${project}`;
    if (keysWithoutQuotaProject.has(key)) return sendRequest(request, signal, null);

    const firstResponse = await sendRequest(request, signal, quotaProject);
    const chargesCaller = CALLER_CHARGED_HOSTS.includes(request.host);
    if (!isQuotaProjectError(firstResponse, project === quotaProject && !chargesCaller)) return firstResponse;
    const secondResponse = await sendRequest(request, signal, null);
    if (secondResponse.status === 200) keysWithoutQuotaProject.add(key);
    // When the caller's own project is refused too, the first refusal names the project that the user chose.
    return lacksQuotaProject(secondResponse) || (chargesCaller && isQuotaProjectError(secondResponse, false))
      ? firstResponse
      : secondResponse;
  };
}

/** A requester-pays bucket answers 400 without a quota project, and the first refusal then says more. */
async function downloadWithQuotaFallback(
  sendRequest: (quotaProject: string | null) => Promise<HttpResponse>,
  quotaProject: string,
): Promise<HttpResponse> {
  const firstResponse = await sendRequest(quotaProject);
  if (!isDownloadQuotaProjectError(firstResponse)) return firstResponse;
  const secondResponse = await sendRequest(null);
  return secondResponse.status === 400 ? firstResponse : secondResponse;
}

import type { RequestFailure } from '../../../collect/collector.ts';
import type { HttpResponse } from '../../../collect/http-transport.ts';
import type { AllowedRequest } from '../../../collect/request-validator.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Message } from '../../../model/message.ts';
import { asArray, asObject, asText } from '../../../model/values.ts';
import { parseJsonOrNull } from '../../../text/json.ts';
import { parseProjectFromName } from '../allowlist/names.ts';
import { explainJobError } from './job-errors.ts';
import { GCP_COLLECT_MESSAGES } from './messages.ts';

export interface GcpErrorContext {
  quotaProject: string | null;
  projectId(number: string): string | undefined;
}

export const ASSET_HOST = 'cloudasset.googleapis.com';

const API_DISABLED_REASONS = ['SERVICE_DISABLED', 'accessNotConfigured'];

const RATE_LIMIT_REASONS = ['RATE_LIMIT_EXCEEDED', 'rateLimitExceeded', 'userRateLimitExceeded'];

/** The projects of the OAuth clients behind gcloud's two logins. Nobody can enable an API in them. */
const GCLOUD_PROJECTS = ['32555940559', '764086051850'];

interface GoogleError {
  error: JsonObject;
  metadata: JsonObject;
  reasons: string[];
  message: string | undefined;
  /** The project that the call was charged to, as Google names it, or empty. */
  consumer: string;
}

/** Reads the `ErrorInfo` detail and, for the older APIs, `errors`. */
function readError({ body }: HttpResponse): GoogleError {
  const error = asObject(asObject(parseJsonOrNull(body.toString())).error);
  const info = findErrorDetail(error, 'ErrorInfo');
  const metadata = asObject(info.metadata);
  const reasons = [info, ...asArray(error.errors)].map((each) => asText(asObject(each).reason) ?? '');
  const message = asText(error.message) ?? undefined;
  const consumer =
    parseProjectFromName(metadata.consumer) ?? /\bproject ([a-z0-9-]+) before/.exec(message ?? '')?.[1] ?? '';
  return { error, metadata, reasons, message, consumer };
}

function isApiDisabled({ reasons }: GoogleError): boolean {
  return reasons.some((reason) => API_DISABLED_REASONS.includes(reason));
}

/** Google gives the status and reason of an API that is off when a user's login has no quota project. */
function isLoginWithoutQuotaProject({ consumer, message }: GoogleError): boolean {
  return GCLOUD_PROJECTS.includes(consumer) || /requires a quota project/i.test(message ?? '');
}

export function lacksQuotaProject(response: HttpResponse): boolean {
  return response.status === 403 && isLoginWithoutQuotaProject(readError(response));
}

/** Whether a refusal could be about the quota project that was named, and not about the project that is scanned. */
export function isQuotaProjectError(response: HttpResponse, isScanned: boolean): boolean {
  if (response.status !== 403) return false;
  const error = readError(response);
  return error.reasons.includes('USER_PROJECT_DENIED') || (!isScanned && isApiDisabled(error));
}

/** The same for a download, whose errors are plain text. */
export function isDownloadQuotaProjectError({ status, body }: HttpResponse): boolean {
  return status === 403 && body.includes('serviceusage.services.use');
}

export function getScannedProject({ params }: AllowedRequest): string {
  return params.path?.project ?? params.path?.id ?? String(params.query?.project);
}

/** Says what an error response means. */
export function explainGcpError(
  response: HttpResponse,
  request: AllowedRequest,
  context: GcpErrorContext,
): Partial<RequestFailure> {
  const googleError = readError(response);
  const { error, reasons, message } = googleError;
  const jobFailure = explainJobError(reasons, request);
  if (jobFailure) return { ...jobFailure, message };

  if (response.status === 429 || reasons.some((reason) => RATE_LIMIT_REASONS.includes(reason))) {
    const seconds = Number.parseFloat(asText(findErrorDetail(error, 'RetryInfo').retryDelay) ?? '');
    const advice = GCP_COLLECT_MESSAGES.resumeAfterRateLimit();
    return { reason: 'rate_limited', message, advice, ...(seconds > 0 && { waitMilliseconds: seconds * 1000 }) };
  }
  if (response.status === 401) {
    return { message, advice: GCP_COLLECT_MESSAGES.renewCredential() };
  }
  if (isApiDisabled(googleError)) return explainDisabledApi(googleError, request, context);
  if (response.status === 400 && /instance is not running/.test(message ?? '')) return explainStoppedInstance(request);
  const unsupportedTypes = response.status === 400 ? findUnsupportedTypes(message ?? '', request) : [];
  if (unsupportedTypes.length > 0)
    return {
      reason: 'not_applicable',
      note: GCP_COLLECT_MESSAGES.unsupportedAssetTypes({ assetTypes: unsupportedTypes.join(' ') }),
    };

  const knownFailure = explainKnownReason(reasons.find(Boolean) ?? '', context);
  if (knownFailure) return { ...knownFailure, message };
  if (response.status !== 403 || request.host !== ASSET_HOST) return { message };
  return { message, advice: GCP_COLLECT_MESSAGES.grantAssetViewer(request.call) };
}

function findErrorDetail(error: JsonObject, type: string): JsonObject {
  const details = asArray(error.details).map(asObject);
  return details.find((each) => asText(each['@type'])?.endsWith(`.${type}`)) ?? {};
}

/** The API is off in the project that the call is charged to, which need not be the one that is scanned. */
function explainDisabledApi(
  error: GoogleError,
  request: AllowedRequest,
  { quotaProject, projectId: getProjectId }: GcpErrorContext,
): Partial<RequestFailure> {
  const { metadata, consumer: rawName } = error;
  const reportedService = asText(metadata.service) ?? '';
  const service = /^[a-z0-9-]+\.googleapis\.com$/.test(reportedService)
    ? reportedService
    : request.call.host.replace('{location}-', '');
  const consumer = /^[a-z0-9.:-]{1,100}$/.test(rawName) ? (getProjectId(rawName) ?? rawName) : quotaProject;

  if (isLoginWithoutQuotaProject(error)) {
    return {
      reason: 'denied',
      note: GCP_COLLECT_MESSAGES.quotaProjectRequired({ service }),
      advice: GCP_COLLECT_MESSAGES.addQuotaProject({ service }),
    };
  }
  const createFailure = (project: Message, advice: Message): Partial<RequestFailure> => ({
    reason: 'disabled',
    note: GCP_COLLECT_MESSAGES.apiDisabled({ service, consumer: project }),
    advice,
  });
  if (consumer === null)
    return createFailure(
      GCP_COLLECT_MESSAGES.unnamedQuotaProject(),
      GCP_COLLECT_MESSAGES.enableApiInQuotaProject({ service }),
    );
  const scannedProject = getScannedProject(request);
  const parameters = { service, project: consumer };
  return consumer === (getProjectId(scannedProject) ?? scannedProject)
    ? createFailure(GCP_COLLECT_MESSAGES.namedProject(parameters), GCP_COLLECT_MESSAGES.enableApi(parameters))
    : createFailure(
        GCP_COLLECT_MESSAGES.chargedProject(parameters),
        GCP_COLLECT_MESSAGES.changeQuotaProjectOrEnableApi(parameters),
      );
}

/** Cloud SQL reads databases and users from the engine, and has no reason code for one that is not running. */
function explainStoppedInstance(request: AllowedRequest): Partial<RequestFailure> {
  const rawName = request.params.path?.instance ?? '';
  const instance = /^[a-z][a-z0-9-]{0,97}$/.test(rawName) ? rawName : 'INSTANCE';
  return {
    note: GCP_COLLECT_MESSAGES.sqlInstanceStopped({ instance }),
    advice: GCP_COLLECT_MESSAGES.startSqlInstance({ instance, project: getScannedProject(request) }),
  };
}

/** One type that the asset inventory does not support fails the whole request, and the message names it. */
function findUnsupportedTypes(message: string, { params }: AllowedRequest): string[] {
  const typesInMessage = new Set(message.match(/[a-z0-9]+\.googleapis\.com\/\w+/g));
  return [params.query?.assetTypes ?? []].flat().filter((type) => typesInMessage.has(type));
}

function explainKnownReason(reason: string, { quotaProject }: GcpErrorContext): Partial<RequestFailure> | null {
  switch (reason) {
    case 'USER_PROJECT_DENIED':
      return {
        reason: 'denied',
        note: GCP_COLLECT_MESSAGES.quotaProjectDenied(),
        advice:
          quotaProject === null
            ? GCP_COLLECT_MESSAGES.grantServiceUsageOnQuotaProject()
            : GCP_COLLECT_MESSAGES.grantServiceUsage({ project: quotaProject }),
      };
    case 'ACCESS_TOKEN_SCOPE_INSUFFICIENT':
      return {
        reason: 'denied',
        note: GCP_COLLECT_MESSAGES.insufficientScopes(),
        advice: GCP_COLLECT_MESSAGES.useCloudPlatformScope(),
      };
    case 'BILLING_DISABLED':
      return {
        reason: 'disabled',
        note: GCP_COLLECT_MESSAGES.billingDisabled(),
        advice: GCP_COLLECT_MESSAGES.linkBillingAccount(),
      };
    case 'quotaExceeded':
      return {
        reason: 'rejected',
        note: GCP_COLLECT_MESSAGES.quotaExceeded(),
        advice: GCP_COLLECT_MESSAGES.retryAfterQuota(),
      };
    case 'SECURITY_POLICY_VIOLATED':
      return {
        reason: 'denied',
        note: GCP_COLLECT_MESSAGES.perimeterViolation(),
        advice: GCP_COLLECT_MESSAGES.captureInsidePerimeter(),
      };
    default:
      return null;
  }
}

import { handleAssetInventoryRequest } from './gcp-assets.ts';
import type { MockProject, MockResources } from './gcp-resources.ts';
import {
  buildGoogleError,
  buildListResponse,
  buildPermissionDeniedError,
  buildPolicyResponse,
  buildServiceDisabledError,
  paginateItems,
} from './gcp-responses.ts';
import { handleServiceRequest } from './gcp-services.ts';
import type { MockRequest, MockResponse, MockService } from './server.ts';

export { buildMockAsset, type MockAsset, type MockProject, type MockResources } from './gcp-resources.ts';
export {
  buildGoogleError,
  buildPermissionDeniedError,
  buildRateLimitError,
  buildServiceDisabledError,
} from './gcp-responses.ts';

const ASSET_API = 'cloudasset.googleapis.com';

/** The project of the OAuth client behind `gcloud auth application-default login`. */
const LOGIN_PROJECT = '764086051850';

/**
 * Google Cloud's inventory APIs over mock resources, which a test may change between captures. Requests for BigQuery jobs
 * and for stored objects are passed on.
 */
export function createGcpService(resources: MockResources): MockService {
  return (request) => {
    const { host, path, query, headers } = request;
    if (
      !host.endsWith('.googleapis.com') ||
      /\/(?:queries|jobs\/[^/]+|tables)(?:\/|$)|\/b\/[^/]+\/o(?:\/|$)/.test(path)
    )
      return;
    if (headers.authorization !== `Bearer ${resources.token ?? 'fake-google-token'}`) {
      return buildGoogleError(401, 'Request had invalid authentication credentials.', 'ACCESS_TOKEN_EXPIRED');
    }
    const findProject = (name: unknown) => resources.projects.find(({ id, number }) => name === id || name === number);
    const bucket = /^\/storage\/v1\/b\/([^/]+)/.exec(path)?.[1];
    const requestedProject = /\/(?:projects|namespaces)\/([^/:]+)/.exec(path)?.[1] ?? query.get('project');
    const project = bucket
      ? resources.projects.find(({ assets }) => assets?.some(({ name }) => name === `//${host}/${bucket}`))
      : findProject(decodeURIComponent(requestedProject ?? ''));

    const quotaProject = headers['x-goog-user-project'];
    if (quotaProject && !findProject(quotaProject)) {
      return buildGoogleError(
        403,
        `Caller does not have required permission to use project ${quotaProject}.`,
        'USER_PROJECT_DENIED',
      );
    }
    if (host === ASSET_API && resources.userLogin && !quotaProject) {
      const message = `Your application is authenticating by using local Application Default Credentials. The ${host} API requires a quota project, which is not set by default.`;
      return buildGoogleError(403, message, 'SERVICE_DISABLED', {
        service: host,
        consumer: `projects/${LOGIN_PROJECT}`,
      });
    }
    const consumer = findProject(quotaProject ?? resources.consumer) ?? project ?? resources.projects[0];
    const api = host.replace(/^.*-(?=aiplatform)/, '');
    if (consumer?.disabled?.includes(api)) return buildServiceDisabledError(api, consumer.number);

    // Google answers alike for a project that does not exist and for one that the caller may not see.
    if ((requestedProject || bucket) && (!project || project.denied)) return buildPermissionDeniedError();
    if (host === ASSET_API) return handleAssetRequest(resources, project, request);
    if (resources.access === 'asset_viewer') return buildPermissionDeniedError();
    if (host === 'cloudresourcemanager.googleapis.com')
      return handleResourceManagerRequest(resources, project, request);
    if (!project) return buildGoogleError(404, 'Not found');
    return host === 'cloudbilling.googleapis.com'
      ? buildBillingInfoResponse(project)
      : handleServiceRequest(resources, project, request);
  };
}

function handleAssetRequest(
  resources: MockResources,
  project: MockProject | undefined,
  request: MockRequest,
): MockResponse {
  const [, scope, method] = /^\/v1\/(\w+\/[^/:]+)(\/assets|:searchAllResources)$/.exec(request.path) ?? [];
  if (!scope || request.method !== 'GET') return buildGoogleError(404, 'Not found');
  const projects = project ? [project] : resources.projects.filter(({ ancestors }) => ancestors?.includes(scope));
  if (projects.length === 0 || (method === '/assets' && resources.access === 'viewer'))
    return buildPermissionDeniedError();
  return handleAssetInventoryRequest(resources, projects, request);
}

function handleResourceManagerRequest(
  resources: MockResources,
  project: MockProject | undefined,
  request: MockRequest,
): MockResponse {
  const describeProject = ({ id, number, state = 'ACTIVE', ancestors, displayName = id, labels }: MockProject) => ({
    name: `projects/${number}`,
    parent: ancestors?.[0],
    projectId: id,
    state,
    displayName,
    labels,
    etag: 'W/"made-up"',
  });
  if (project && request.path.endsWith(':getIamPolicy')) {
    if (request.method !== 'POST') return buildGoogleError(404, 'Not found');
    return { body: buildPolicyResponse(project.policy, JSON.parse(request.body).options?.requestedPolicyVersion) };
  }
  if (project && request.path.endsWith(':testIamPermissions')) {
    if (request.method !== 'POST') return buildGoogleError(404, 'Not found');
    return { body: project.readableDatasets ? {} : { permissions: JSON.parse(request.body).permissions } };
  }
  if (project) return { body: describeProject(project) };

  const parent = request.query.get('parent')!;
  const descendantProjects = resources.projects.filter(({ ancestors }) => ancestors?.includes(parent));
  if (descendantProjects.length === 0) return buildPermissionDeniedError();
  const getPage = <Item>(items: Item[]) => paginateItems(items, request, 100, 1000, resources.pageSize);
  if (request.path === '/v3/folders') {
    const folders = new Set(
      descendantProjects.flatMap(({ ancestors }) => ancestors![ancestors!.indexOf(parent) - 1] ?? []),
    );
    return buildListResponse('folders', getPage([...folders].map((name) => ({ name, parent, state: 'ACTIVE' }))));
  }
  const isListed = ({ ancestors, state }: MockProject) =>
    ancestors![0] === parent && (state !== 'DELETE_REQUESTED' || request.query.get('showDeleted') === 'true');
  return buildListResponse('projects', getPage(descendantProjects.filter(isListed).map(describeProject)));
}

function buildBillingInfoResponse({ id, billingAccount }: MockProject): MockResponse {
  const billingFields = billingAccount && {
    billingAccountName: `billingAccounts/${billingAccount}`,
    billingEnabled: true,
  };
  return { body: { name: `projects/${id}/billingInfo`, projectId: id, ...billingFields } };
}

import { afterEach } from 'vitest';
import { readGcpLive } from '../../../../src/providers/gcp/drift/live/index.ts';
import { openCaptures } from '../../../../src/run/captures.ts';
import { createGcpService, type MockResources } from '../../../cloud/gcp.ts';
import {
  type MockCloud,
  type MockRequest,
  type MockResponse,
  type MockService,
  startCloud,
} from '../../../cloud/server.ts';
import { captureFromMockCloud } from '../../../support/capture.ts';

export const SQL_ASSET_TYPE = 'sqladmin.googleapis.com/Instance';
export const RUN_ASSET_TYPE = 'run.googleapis.com/Service';
export const BUCKET_ASSET_TYPE = 'storage.googleapis.com/Bucket';
export const VM_ASSET_TYPE = 'compute.googleapis.com/Instance';
export const ASSET_API = 'cloudasset.googleapis.com';

export { buildShopProject } from '../../../cloud/gcp-shop.ts';

const openClouds: MockCloud[] = [];
afterEach(() => Promise.all(openClouds.splice(0).map((cloud) => cloud.close())));

/** A loopback Google, closed after the test. Faults answer before it does. */
export async function startMockGoogle(resources: MockResources, ...faults: MockService[]): Promise<MockCloud> {
  const cloud = await startCloud([...faults, createGcpService(resources)]);
  openClouds.push(cloud);
  return cloud;
}

/** Answers the requests whose host, path and query hold `pattern`. */
export function stubMatchingRequests(
  pattern: string | RegExp,
  response: MockResponse | ((request: MockRequest) => MockResponse | undefined),
): MockService {
  return (request) => {
    const requestUrl = `${request.host}${request.path}?${request.query}`;
    if (typeof pattern === 'string' ? !requestUrl.includes(pattern) : !pattern.test(requestUrl)) return;
    return typeof response === 'function' ? response(request) : response;
  };
}

export async function captureGcp(cloud: MockCloud, settings: Parameters<typeof captureFromMockCloud>[2] = {}) {
  const defaultScope = settings.folders || settings.organizations ? {} : { projects: ['shop'] };
  const record = await captureFromMockCloud(cloud, 'gcp', { ...defaultScope, ...settings });
  return { ...record, live: readGcpLive(openCaptures(record.run)) };
}

export const getSortedNames = (items: { name: string }[]) => items.map(({ name }) => name).sort();

import { posix } from 'node:path';
import type { BackendHints } from '../../../terraform/hints.ts';

/** The environment variables that supply each host setting when the block does not set it. */
const HOST_VARIABLES = {
  storage_custom_endpoint: ['GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT', 'GOOGLE_STORAGE_CUSTOM_ENDPOINT'],
  universe_domain: ['GOOGLE_BACKEND_UNIVERSE_DOMAIN', 'GOOGLE_CLOUD_UNIVERSE_DOMAIN'],
};
const DEFAULT_HOST = /^(?:|googleapis\.com|https:\/\/storage\.googleapis\.com(?:\/.*)?)$/;

export const GCS_BACKEND: BackendHints = {
  type: 'gcs',
  // Only Google's default host is read. If the backend uses another, the bucket of that name may be someone else's.
  canCapture: (getSetting, environment) =>
    getSetting('bucket') !== undefined &&
    Object.entries(HOST_VARIABLES).every(([setting, variables]) => {
      const value = getSetting(setting);
      const host = value === undefined ? variables.map((name) => environment[name]).find(Boolean) : value;
      return host !== null && DEFAULT_HOST.test(host ?? '');
    }),
  getStateObject(getSetting, workspace) {
    const [bucket, prefix = ''] = [getSetting('bucket'), getSetting('prefix')];
    if (!bucket || prefix === null) return null;
    // The backend normalizes the name as a path, so `./a//b` is `a/b`.
    return { bucket, name: posix.join(prefix.replace(/^\/+/, ''), `${workspace}.tfstate`) };
  },
};

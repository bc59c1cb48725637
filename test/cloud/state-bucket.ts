import { buildGoogleError } from './gcp-responses.ts';
import type { MockService } from './server.ts';

/** Cloud Storage downloads. `objects` holds by `BUCKET/NAME` a content, a status that refuses it, or `[status, text]`. */
export function createStateBucketService(objects: Record<string, unknown>): MockService {
  return ({ host, method, path, query, headers }) => {
    const [, bucket, name] = /^\/storage\/v1\/b\/([^/]+)\/o\/([^/]+)$/.exec(path) ?? [];
    if (host !== 'storage.googleapis.com' || name === undefined) return undefined;
    if (!headers.authorization?.startsWith('Bearer ')) return buildGoogleError(401, 'Invalid Credentials');
    if (method !== 'GET') return { status: 405, body: 'Method not allowed' };
    const key = `${decodeURIComponent(bucket)}/${decodeURIComponent(name)}`;
    const content = objects[key];
    // A download's errors come as text, unlike those of the rest of the JSON API.
    const textHeaders = { 'content-type': 'text/html; charset=UTF-8' };
    if (content === undefined) return { status: 404, headers: textHeaders, body: `No such object: ${key}` };
    if (Array.isArray(content)) return { status: content[0], headers: textHeaders, body: content[1] };
    if (typeof content === 'number') {
      return {
        status: content,
        headers: textHeaders,
        body: 'Caller does not have storage.objects.get access to the object.',
      };
    }
    return { body: query.get('alt') === 'media' ? content : { kind: 'storage#object', bucket, name } };
  };
}

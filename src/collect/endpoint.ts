import { UsageError } from '../model/diagnostic.ts';

const LOOPBACK_HOST_PATTERN = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])$/;

export function isLoopback(url: URL): boolean {
  return LOOPBACK_HOST_PATTERN.test(url.hostname);
}

/** Checks `--endpoint`. Credentials travel there, so it must be https unless it is this machine. */
export function parseEndpoint(text: string): URL {
  if (!URL.canParse(text))
    throw new UsageError('--endpoint is not a URL. Give one such as https://gateway.example.com');
  const url = new URL(text);
  if (url.protocol !== 'https:' && !(url.protocol === 'http:' && isLoopback(url))) {
    throw new UsageError('--endpoint must be https, or http on loopback: credentials are sent to it.');
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new UsageError(
      '--endpoint cannot hold a user, a password, a query or a fragment: it is recorded in the run.',
    );
  }
  return url;
}

import { getProxyForUrl } from 'proxy-from-env';

/** The proxy that the environment names for `url`, or empty. One without a scheme speaks http, as curl takes it to. */
export function resolveProxyUrl(url: URL): string {
  const proxy = getProxyForUrl(url.href);
  // The library reads these in this order, and puts the scheme of `url` in front of a proxy that has none.
  const names = [`${url.protocol.slice(0, -1)}_proxy`, 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  const configuredProxy = names.map((name) => process.env[name]).find(Boolean);
  return proxy === '' || proxy === configuredProxy ? proxy : `http://${configuredProxy}`;
}

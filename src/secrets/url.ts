import { computeSha256 } from '../text/hash.ts';
import { isOpaque, MASK } from './patterns.ts';

export const SCHEME = /^(?:[a-z][a-z0-9+.-]*:){1,2}\/\//i;
const HOST = /^(?:[a-z0-9_.*-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?$/i;

/** `postgres://user:pass@db.example.com:5432/app?x=y` becomes `postgres://db.example.com:5432`. */
export function reduceUrlToHost(url: string): string {
  if (url === '') return '';
  const parts = splitUrl(url);
  return parts ? parts.scheme + parts.host : MASK;
}

/** Keeps a URL's scheme, host and path. Text that is no URL, such as `heroku/ruby` or `/health`, is its own path. */
export function redactUrl(url: string): string {
  if (url === '' || url === MASK) return url;
  if (/^\/(?!\/)/.test(url)) return maskPath(url.replace(/[?#].*/s, ''));
  const parts = splitUrl(url);
  if (parts) return parts.scheme + parts.host + maskPath(parts.path);
  return /^[\w./:+-]+$/.test(url) && !SCHEME.test(url) ? url : MASK;
}

/** A webhook or a probe often carries its token as one segment of the path. */
export function maskPath(path: string): string {
  return path.replace(/[^/]+/g, (segment) => (isOpaque(segment) ? MASK : segment));
}

/** People paste the private key into a chain, so only the fingerprint of its first certificate is kept. */
export function getCertificateFingerprint(chain: string): string {
  if (chain === '' || /^sha256:[0-9a-f]{64}$/.test(chain)) return chain;
  const body = /-----BEGIN CERTIFICATE-----([^-]+)/.exec(chain)?.[1];
  return body === undefined ? MASK : `sha256:${computeSha256(Buffer.from(body, 'base64'))}`;
}

function splitUrl(url: string): { scheme: string; host: string; path: string } | null {
  const text = url.trim();
  const scheme = SCHEME.exec(text)?.[0] ?? '';
  const rest = text.slice(scheme.length);
  const authority = /^[^/?#]*/.exec(rest)?.[0] ?? '';
  const afterAuthority = rest.slice(authority.length);
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  // An unescaped `/`, `?` or `#` in a password ends the authority early, and a part of it then looks like a host or port.
  if (afterAuthority.includes('@') && (host.includes(':') || !host.includes('.'))) return null;
  if (!HOST.test(host) || (scheme === '' && !host.includes('.'))) return null;
  // Some services give each customer a token as a subdomain. A generated host such as Cloud Run's has shorter parts.
  return {
    scheme,
    host: host.replace(/\b(?=[a-z]{0,63}\d)[a-z\d]{24,63}\b/gi, 'redacted'),
    path: /^[^?#]*/.exec(afterAuthority)?.[0] ?? '',
  };
}

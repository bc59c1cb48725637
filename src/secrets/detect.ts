import { VENDOR_TOKEN } from './patterns.ts';

const SECRET_PATTERNS: [string, RegExp][] = [
  ['a private key', /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/],
  ['an API key', VENDOR_TOKEN],
  ['a password in a URL', /:\/\/[^\s/:@]{0,100}:[^\s/@]{1,200}@/],
  ['a bearer token', /\bbearer [\w.~+/-]{16}/i],
  [
    'an assigned secret',
    /(?:password|passwd|secret|token|api[_-]?key)\\?["']? ?[:=] ?\\?["']?(?=[^\s"']{0,40}\d)[^\s"'{[]{8}/i,
  ],
];

const PRIVATE_DATA_PATTERNS: [string, RegExp][] = [
  ['an email address', /\w@(?!example\.)[a-z][\w-]{0,60}\.[a-z]{2}/i],
  ['a home directory', /(?:\/home\/|\/Users\/|[A-Z]:\\Users\\)\w/],
  [
    'a private host',
    /\b(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+\b|\w\.(?:internal|corp|intranet|lan)\b(?!\.\w)/,
  ],
];

/** What `text` seems to hold that must not be stored, without quoting it. */
export function detectSecret(text: string): string | null {
  return SECRET_PATTERNS.find(([, pattern]) => pattern.test(text))?.[0] ?? null;
}

/** The same, for text that is to leave the project. */
export function detectPrivateData(text: string): string | null {
  return detectSecret(text) ?? PRIVATE_DATA_PATTERNS.find(([, pattern]) => pattern.test(text))?.[0] ?? null;
}

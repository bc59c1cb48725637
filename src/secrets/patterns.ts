export const MASK = '[REDACTED]';

const SECRET_WORD = /pass|pwd|secret|token|key|credential|auth|bearer|cookie|session|signature|salt|dsn|licen[cs]e/i;
/** Whole words only, so that `author`, `tokenizer` and `partition_key` are no credentials. */
const CREDENTIAL_NAME =
  /pass(?:word|wd|phrase|code)|secret|credential|apikey|(?:^|[^a-z])(?:(?:db|admin|root|user|sql|smtp|app)?(?:pass|pwd?)|token|creds?|auth|bearer|pin|psk|salt|pepper|dsn|cookie|signature|hmac)(?![a-z])|[a-z](?<!partition|routing|sort|cache|cost|project|primary|foreign|kms)[^a-z]key(?![a-z])/i;
/** The prefixes and shapes with which vendors mark their keys and tokens. */
export const VENDOR_TOKEN =
  /\b(?:AKIA[A-Z\d]{16}|AIza[\w-]{30}|[sr]k[-_][\w-]{16}|gh[pousr]_\w{20}|github_pat_\w{20}|glpat-[\w-]{20}|xox[abprs]-[\w-]{10}|HRKU-[\w-]{20}|ya29\.[\w-]{20}|eyJ[\w-]{10,}\.eyJ)/;
const KEY_PREFIX = /^(?:[sprg]s?k|hf|xai|gh[pousr]|xox.)[-_]|^(?:AIza|AKIA|eyJ|ya29\.)|:\/\/|:[^/]*@/;

/** Whether a name suggests that the value under it is a password, token, credential or key. */
export function hasSecretKeyword(name: string): boolean {
  return SECRET_WORD.test(name);
}

/** Stricter than `hasSecretKeyword`, for a name whose value is useful and is lost only for a good reason. */
export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, '_'));
}

/** Paths and task names are long too, so a word is judged by its parts: a key has a long part, or a mixed one. */
export function isOpaque(word: string): boolean {
  if (word.length < 16) return false;
  if (VENDOR_TOKEN.test(word)) return true;
  if (/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i.test(word)) return true;
  if (/^[\w+/-]{20,}$/.test(word) && [/[a-z]/, /[A-Z]/, /\d/].every((characterClass) => characterClass.test(word)))
    return true;
  return word.split(/[/.:,]/).some((part) => {
    if (part.length >= 40 || /[A-Za-z0-9+]{24,}/.test(part)) return true;
    if (part.length < 16) return false;
    return /[A-Za-z]\d+[A-Za-z]+\d|\d{10}/.test(part) || (/\d/.test(part) && /[A-Z]/.test(part));
  });
}

/** Whether a string from the code may be written out as a name, such as a model id or a queue. */
export function isSafeIdentifier(text: string): boolean {
  if (!/^[\w@][\w.:/@+-]{0,199}$/.test(text) || KEY_PREFIX.test(text)) return false;
  return !text.split(/[^A-Za-z0-9]/).some((part) => part.length >= 20 && /\d/.test(part));
}

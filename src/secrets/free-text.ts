import { isCredentialName, isOpaque, MASK, VENDOR_TOKEN } from './patterns.ts';
import { maskSuspectWords } from './words.ts';

/** The limit of a Kubernetes label's value and of Google Cloud's. */
const MAX_LABEL_LENGTH = 63;
/** Labels whose long generated value identifies a build or an object. */
const IDENTIFIER_LABEL =
  /^goog-|\/|(?:^|[-_.])(?:commit|sha|hash|version|build|revision|release|u?u?id|name)(?:$|[-_.])/i;

/** A label's value stays unless its key names a credential, or the value is opaque or is no label's at all. */
export function maskLabel(key: string, value: string): string {
  if (value === '' || value === 'true' || value === 'false') return value;
  if (value.length > MAX_LABEL_LENGTH || isCredentialName(key) || /\s/.test(value)) return MASK;
  return isOpaque(value) && (!IDENTIFIER_LABEL.test(key) || VENDOR_TOKEN.test(value)) ? MASK : value;
}

/** Cloud SQL has a database flag for the salt with which PostgreSQL pseudonymises data. */
export function isSecretFlag(name: unknown): boolean {
  return name === 'anon.salt';
}

/** A database flag stays when it is a number, a constant or a list of those. `init_connect` is a statement. */
export function maskFlagValue(name: unknown, value: string): string {
  return isSecretFlag(name) || name === 'init_connect' || !/^[\w.,:+/% -]*$/.test(value) ? MASK : value;
}

/** What Google and Kubernetes write into a description, and by which their resources are recognised. */
const PLATFORM_DESCRIPTION =
  /^(?:k8s-node-route$|Default network|Default (?:local )?route to|This instance group is controlled by)/;
const KUBERNETES_DESCRIPTION = /^\{.*(?:kubernetes\.io\/|networking\.gke\.io\/|"cluster-uid"|"k8sResource")/s;
/** What stands for a description that Kubernetes wrote. */
export const KUBERNETES_MARKER = `{"k8sResource":"${MASK}"}`;

/** A description is free text, so only a platform's marker in it is retained. */
export function maskDescription(description: string): string {
  if (KUBERNETES_DESCRIPTION.test(description)) return KUBERNETES_MARKER;
  return description === '' ? '' : (PLATFORM_DESCRIPTION.exec(description)?.[0] ?? MASK);
}

/** Masks the descriptions of the conditions in an IAM policy that is given as JSON text. */
export function maskPolicyText(policy: string): string {
  return policy.replace(/("description"\s*:\s*)"(?:\\.|[^"\\])+"/g, `$1"${MASK}"`);
}

/** For a name or a record that is compared: masks vendors' tokens, and what follows a credential's name. */
export function maskKnownSecrets(text: string): string {
  return text
    .replace(/[\w.-]{16,}/g, (word) => (VENDOR_TOKEN.test(word) ? MASK : word))
    .replace(/(?<![\w-])([\w-]+)( ?[=:] ?| is )([^\s"]+)/g, (match, name: string, separator: string) =>
      isCredentialName(name) ? name + separator + MASK : match,
    );
}

/** These words announce a value wherever they stand in a sentence, unless they only qualify another noun. */
const CREDENTIAL_STATEMENT_PATTERNS = [
  /\b(?:pass(?:word|wd|phrase|code)s?|pwd?|credentials?)\b(?![- ](?:reset|manager|polic|hash|strength|less|based|protected|recovery|field|rotation))/i,
  /\b(?:log|sign)[- ]?(?:in|on)(?: with| as| using| is|:)/i,
  /(?:\b|_)(?:secret|token|key|pin|password|pass)(?: (?:for|of|to)(?: \S+){1,4})?(?: is | was | ?[:=] ?| [-–—] )/i,
  /\b(?:as|is) (?:the|your|our|its) (?:\w+ ){0,2}(?:secret|token|key|pin)\b/i,
];
/** A sentence that gives the value of the credential that the sentence before it named. */
const CONTINUATION_PATTERN = /^(?:It|They|That|This|These|Use|Try|Currently|Default|The (?:value|default|current))\b/;

/** Both cases and an inner digit, as in a password. `OAuth2` and `i18n` are not. */
const PASSWORD_PATTERN = /^(?=.*[a-z])(?=.*[A-Z])(?=.*[A-Za-z]\d+[A-Za-z!@#$%^&*]).{8,}$/;

/** Masks each sentence that states a credential, and in the others assigned values, URL paths and opaque words. */
export function maskProse(prose: string): string {
  let followsCredential = false;
  return prose
    .split(/(?<=[.!?] )(?=[A-Z])/)
    .map((sentence) => {
      followsCredential =
        CREDENTIAL_STATEMENT_PATTERNS.some((pattern) => pattern.test(sentence)) ||
        (followsCredential && CONTINUATION_PATTERN.test(sentence));
      if (followsCredential) return sentence.endsWith(' ') ? `${MASK} ` : MASK;
      return sentence.replace(/[^\s"'()]+/g, (word) => {
        const masked = /\w=\S|:\/\/|\d/.test(word) ? maskSuspectWords(word) : word;
        return masked === word && PASSWORD_PATTERN.test(word) ? MASK : masked;
      });
    })
    .join('');
}

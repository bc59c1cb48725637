import { getCloudForType } from '../../model/provider.ts';
import { type PublicNames, splitWords } from './public-names.ts';

/** Allocates aliases, the same one for the same original, and rewrites text with them. */
export interface AliasRegistry {
  /**
   * Registers `name` before any text is rewritten, so that it is replaced even where it equals a public word.
   * `prefix` is retained where it precedes `name`, as in `team acme`.
   */
  registerName(name: string, kind: string, prefix?: string): void;
  /** Retains `type` in Terraform addresses, if it has the prefix of a provider's resource types. */
  registerResourceType(type: string): void;
  /** One alias for all of `name`. */
  anonymizeName(name: string, kind: string): string;
  /** An address, a path, an id or a value: only its structure is retained. */
  anonymizeIdentifier(text: string): string;
  /** A message's `name` parameter, which is either a name or an identifier. */
  anonymizeParameter(text: string): string;
  /** A provider's term: it is retained, except for registered names and for tokens that look like addresses. */
  anonymizeTerm(text: string): string;
}

type RewriteMode = 'identifier' | 'term';

const WORD = String.raw`[\p{L}\p{M}\p{N}_]+(?:[-.]+[\p{L}\p{M}\p{N}_]+)*`;
const EMAIL = `${WORD}(?:[+'%]${WORD})*@${WORD}`;
const IPV6 = String.raw`(?<![\w:])(?:(?:[\da-fA-F]{1,4}:){7}[\da-fA-F]{1,4}|(?:[\da-fA-F]{1,4}:){1,6}(?::[\da-fA-F]{1,4}){1,6}|(?:[\da-fA-F]{1,4}:){2,7}:)(?!\w)`;
/** A predefined role. A custom one lies under a project or an organization, and so follows a slash. */
const ROLE = String.raw`(?<![\w/.-])roles/[a-z][a-zA-Z0-9]*(?:\.[a-zA-Z0-9]+)*(?![\w/-])`;
const TOKEN_PATTERN = new RegExp(`${ROLE}|${IPV6}|${WORD}(?:(?:[+'%]${WORD}){0,4}@${WORD})?|\\p{So}+`, 'gu');
/** Tokens that only spaces separate. */
const PHRASE_PATTERN = new RegExp(`(?:${TOKEN_PATTERN.source})(?: +(?:${TOKEN_PATTERN.source}))*`, 'gu');
const ANCHORED_EMAIL_PATTERN = new RegExp(`^${EMAIL}$`, 'u');

/** Retained next to a slash or a colon, with the providers' `structureWords` and the segments of allowlisted paths. */
const STRUCTURE_WORDS = ['http', 'https', 'live-capture'];
const ADDRESS_WORDS = new Set(['module', 'data', 'var', 'local']);
const EXTENSION =
  /\.(?:tf|tofu|tfvars|tfstate|hcl|jsonl?|ya?ml|toml|csv|gz|xlsx|txt|md|py|[cm]?[jt]sx?|go|java|kt|rb|rs|php|sql|sh|xml|mod)$/;

/** The same for every customer. */
const PUBLIC_TOKEN_PATTERNS = [
  /^(?:GET|POST|tcp|udp|icmp|stocktake\.yaml)$/,
  /^(?:0\.0\.0\.0|127\.0\.0\.1)$/,
  /^\d{1,5}(?:-\d{1,5}|(?:\.\d{1,5}){0,2}[a-zA-Z]{0,3})$/,
  /^\d{4}-\d\d-\d\d(?:T\d\d)?$/,
  /^v\d(?:(?:alpha|beta)\d?)?$/,
];
const PUBLIC_NAME_PATTERN = /^(?:\*|\(?default\)?|)$/;

export function createAliasRegistry(providers: PublicNames[], pathWords: string[] = []): AliasRegistry {
  const structureWords = new Set([
    ...STRUCTURE_WORDS,
    ...pathWords,
    ...providers.flatMap((provider) => splitWords(provider.structureWords)),
  ]);
  const namePatterns = providers.flatMap((provider) => provider.namePatterns ?? []);
  const tokenPatterns = [
    ...PUBLIC_TOKEN_PATTERNS,
    ...namePatterns,
    ...providers.flatMap((provider) => provider.tokenPatterns),
  ];
  const aliasByOriginal = new Map<string, string>();
  const counts = new Map<string, number>();
  const registeredNames = new Set<string>();
  const resourceTypes = new Set<string>();

  function getAlias(original: string, kind: string): string {
    return aliasByOriginal.getOrInsertComputed(original, () => generateAlias(original, kind));
  }

  function allocateAlias(kind: string): string {
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return `${kind}-x${counts.get(kind)}`;
  }

  /** An alias has the format of an email, a host or a file if its original does. Emails of one domain share its alias. */
  function generateAlias(original: string, kind: string): string {
    if (ANCHORED_EMAIL_PATTERN.test(original)) {
      const domain = original.slice(original.lastIndexOf('@') + 1);
      const isServiceAccount = providers.some(({ serviceAccountDomain }) => serviceAccountDomain?.test(domain));
      return `${allocateAlias(isServiceAccount ? 'robot' : 'user')}@${getAlias(domain, 'host')}`;
    }
    if (/^\d+(?:\.\d+){3}$|^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(original)) return allocateAlias('ip');
    const extension = EXTENSION.exec(original)?.[0];
    if (extension && kind === 'name') return `${allocateAlias('file')}${extension}`;
    if (/^[\w*.-]+\.[a-z]{2,}\.?$/.test(original)) return `${allocateAlias('host')}.example`;
    return allocateAlias(/^\d+$/.test(original) ? 'id' : kind);
  }

  /** Null when all of `token` is to be replaced and it has no registered alias. */
  function rewriteToken(token: string, before: string, after: string, mode: RewriteMode): string | null {
    if (registeredNames.has(token)) return getAlias(token, 'name');
    // In `root::type.name` the root is a directory's name, even if it equals a public word.
    if (after === '::') return null;
    if (resourceTypes.has(token) || tokenPatterns.some((pattern) => pattern.test(token))) return token;
    if (mode === 'term' && !/@|\d{6}|\.[a-z]{2,}$|\d\.\d+\.\d+\.\d|:/.test(token)) return token;
    if (structureWords.has(token) && (/^[/:]/.test(before) || /^[/:]/.test(after))) return token;

    const parts = token.split('.');
    const isAddress =
      parts.length > 1 &&
      !token.includes('@') &&
      !EXTENSION.test(token) &&
      (ADDRESS_WORDS.has(parts[0] ?? '') || parts.some((part) => resourceTypes.has(part)));
    if (!isAddress) return null;
    const isRetainedPart = (part: string, index: number): boolean =>
      resourceTypes.has(part) || (index % 2 === 0 && ADDRESS_WORDS.has(part));
    return parts.map((part, index) => (isRetainedPart(part, index) ? part : getAlias(part, 'name'))).join('.');
  }

  /** Consecutive tokens that are replaced get one alias, since they are the words of one name. */
  function rewritePhrase(phrase: string, text: string, offset: number, mode: RewriteMode): string {
    const segments: { text: string; isOriginal: boolean }[] = [];
    for (const { 0: token, index } of phrase.matchAll(TOKEN_PATTERN)) {
      const [start, end] = [offset + index, offset + index + token.length];
      const rewritten = rewriteToken(token, text[start - 1] ?? '', text.slice(end, end + 2), mode);
      const previous = segments.at(-1);
      if (rewritten === null && previous?.isOriginal) previous.text += ` ${token}`;
      else segments.push({ text: rewritten ?? token, isOriginal: rewritten === null });
    }
    return segments.map((segment) => (segment.isOriginal ? getAlias(segment.text, 'name') : segment.text)).join(' ');
  }

  function rewriteText(text: string, mode: RewriteMode): string {
    return text.replace(PHRASE_PATTERN, (phrase, offset: number) =>
      registeredNames.has(phrase) ? getAlias(phrase, 'name') : rewritePhrase(phrase, text, offset, mode),
    );
  }

  function anonymizeIdentifier(text: string): string {
    return aliasByOriginal.get(text) ?? rewriteText(text, 'identifier');
  }

  /** A grant is named by its role and its member, and the role is the point of the finding. */
  function isGrant(name: string): boolean {
    return /^(?:(?:projects|organizations)\/[^/ ]+\/)?roles\/\S+ \S/.test(name);
  }

  function isPublic(name: string): boolean {
    return PUBLIC_NAME_PATTERN.test(name) || namePatterns.some((pattern) => pattern.test(name));
  }

  return {
    registerName(name, kind, prefix = '') {
      if (isPublic(name) || isGrant(name)) return;
      const alias = getAlias(name, kind);
      registeredNames.add(name);
      if (prefix !== '') aliasByOriginal.set(prefix + name, prefix + alias);
    },
    registerResourceType(type) {
      if (getCloudForType(type) !== null && /^[a-z0-9_]+$/.test(type)) resourceTypes.add(type);
    },
    anonymizeName(name, kind) {
      if (isPublic(name)) return name;
      return isGrant(name) ? rewriteText(name, 'identifier') : getAlias(name, kind);
    },
    anonymizeIdentifier,
    anonymizeParameter(text) {
      if (isPublic(text)) return text;
      const isMultiWordName = /\s/.test(text) && !/[/:@[]/.test(text);
      return isMultiWordName ? getAlias(text, 'name') : anonymizeIdentifier(text);
    },
    anonymizeTerm: (text) => rewriteText(text, 'term'),
  };
}

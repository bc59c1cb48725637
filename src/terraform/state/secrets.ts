import type { Json } from '../../model/json.ts';
import { formatAddressSteps, parseAddressSteps } from '../address.ts';

/** Shorter text occurs inside other values by chance, and is withheld only where it is marked. */
const MIN_SECRET_LENGTH = 4;
/**
 * A shorter secret, such as `admin`, matches only a complete segment of an id or a link: not in `roles/storage.admin`.
 */
const MIN_SUBSTRING_MATCH_LENGTH = 12;

export const MASKED_KEY = '(sensitive ';

/**
 * Text that is known to be sensitive. Terraform marks a sensitive argument in state, but not the copies that a
 * provider makes of it in ids and links, so those are found by their content.
 */
export class SecretIndex {
  /** Lengths by first characters, so that a search takes time in proportion to the text searched. */
  private readonly lengths = new Map<string, Set<number>>();
  private readonly texts = new Set<string>();

  private readonly aliases = new Map<string, string>();

  get isEmpty(): boolean {
    return this.texts.size === 0;
  }

  add(secret: string): void {
    if (secret.length < MIN_SECRET_LENGTH) return;
    // Providers change the case of some values, and escape others inside links.
    for (const variant of [secret, encodeURIComponent(Buffer.from(secret).toString())]) {
      const text = variant.toLowerCase();
      const start = text.slice(0, MIN_SECRET_LENGTH);
      this.texts.add(text);
      this.lengths.getOrInsertComputed(start, () => new Set()).add(text.length);
    }
  }

  hasMatch(value: string): boolean {
    if (this.isEmpty) return false;
    const text = value.toLowerCase();
    for (let offset = 0; offset + MIN_SECRET_LENGTH <= text.length; offset++) {
      for (const length of this.lengths.get(text.slice(offset, offset + MIN_SECRET_LENGTH)) ?? []) {
        if (!this.texts.has(text.slice(offset, offset + length))) continue;
        if (
          length >= MIN_SUBSTRING_MATCH_LENGTH ||
          !(/[\w.-]/.test(text[offset - 1] ?? '') || /[\w-]/.test(text[offset + length] ?? ''))
        )
          return true;
      }
    }
    return false;
  }

  /** An alias for a `for_each` key that holds a secret. It is numbered, since a hash would confirm a guess. */
  maskKey(key: string): string {
    if (!this.hasMatch(key)) return key;
    return this.aliases.getOrInsert(key, `${MASKED_KEY}${this.aliases.size + 1})`);
  }

  /** @param publicKeys Keys that the source states openly, and that only happen to match a secret. */
  maskAddress(address: string, publicKeys?: ReadonlySet<string>): string {
    if (this.isEmpty || !address.includes('["')) return address;
    return formatAddressSteps(
      parseAddressSteps(address).map(({ name, key }) => ({
        name,
        key: typeof key === 'string' && !publicKeys?.has(key) ? this.maskKey(key) : key,
      })),
    );
  }
}

export function collectJsonStrings(value: Json | undefined): string[] {
  const strings: string[] = [];
  const pending = [value];
  for (const item of pending) {
    if (typeof item === 'string') strings.push(item);
    else if (typeof item === 'object' && item !== null) for (const inner of Object.values(item)) pending.push(inner);
  }
  return strings;
}

/** What `count` or `for_each` gives an instance. Null for a block that has neither. */
export type InstanceKey = string | number | null;

/** One name of an address with its key: `module.db["eu"]` is the steps `module` and `db` with the key `eu`. */
export interface AddressStep {
  name: string;
  key: InstanceKey;
}

const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '"': '\\"', '\\': '\\\\' };
const NEEDS_ESCAPE = /["\\]|[$%](?=\{)|(?! )[\p{C}\p{Z}]/gu;

/** A key as Terraform writes it in an address. */
export function formatInstanceKey(key: InstanceKey): string {
  if (key === null) return '';
  if (typeof key === 'number') return `[${key}]`;
  return `["${/^[\w ./:@-]*$/.test(key) ? key : key.replace(NEEDS_ESCAPE, escapeCharacter)}"]`;
}

function escapeCharacter(character: string): string {
  if (character === '$' || character === '%') return character + character;
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return ESCAPES[character] ?? (hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`);
}

export function formatAddressSteps(steps: readonly AddressStep[]): string {
  return steps.map(({ name, key }) => name + formatInstanceKey(key)).join('.');
}

/** Joins a module's address, which is empty for the root, to an address inside it. */
export function joinModuleAddress(module: string, address: string): string {
  return module === '' ? address : `${module}.${address}`;
}

const KEY = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;
const STEP = /([^.[\]]+)(\[(?:\d+|"(?:[^"\\]|\\.)*")\])?/g;

/** The address of the block that declares an instance. */
export function stripInstanceKeys(address: string): string {
  return address.includes('[') ? address.replace(KEY, '') : address;
}

export function parseAddressSteps(address: string): AddressStep[] {
  return [...address.matchAll(STEP)].map(([, name = '', key]) => ({ name, key: key ? parseKey(key) : null }));
}

function parseKey(key: string): string | number {
  if (key[1] !== '"') return Number(key.slice(1, -1));
  return key.slice(2, -2).replace(/\\u[\da-f]{4}|\\U00(?:0[\da-f]|10)[\da-f]{4}|\\.|\$\$\{|%%\{/g, (match) => {
    if (match[0] !== '\\') return match.slice(1);
    if (match.length > 2) return String.fromCodePoint(Number.parseInt(match.slice(2), 16));
    return Object.keys(ESCAPES).find((character) => ESCAPES[character] === match) ?? match.slice(1);
  });
}

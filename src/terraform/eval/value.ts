import { EVALUATION_LIMITS, LimitExceededError } from './limits.ts';
import type { Numeric } from './number.ts';

type Primitive = boolean | string | Numeric;
export type UnmarkedValue = null | Primitive | SequenceValue | MappingValue | UnknownValue;
export type HclValue = UnmarkedValue | MarkedValue;

/** A value that the files do not determine. */
export class UnknownValue {
  readonly notNull: boolean;
  readonly fragments: readonly string[];

  /** @param fragments For a partly known string, the known text around each unknown part. */
  constructor(notNull: boolean, fragments: readonly string[] = []) {
    this.notNull = notNull;
    this.fragments = fragments;
  }
}

export const UNKNOWN_NULLABLE = new UnknownValue(false);
export const UNKNOWN_NOT_NULL = new UnknownValue(true);

/**
 * An object whose members are evaluated on access: a resource, a module's outputs, `local`. Evaluating
 * one at a time lets two modules depend on each other. Code that does not check for this class treats it as unknown.
 */
export class LazyObject extends UnknownValue {
  readonly getMember: (name: string) => HclValue;
  readonly getAllMembers: (() => HclValue) | null;
  readonly origin: ValueOrigin | null;

  /** @param getAllMembers Returns all members, when they can be listed. */
  constructor(
    getMember: (name: string) => HclValue,
    getAllMembers: (() => HclValue) | null = null,
    origin: ValueOrigin | null = null,
  ) {
    super(true);
    this.getMember = getMember;
    this.getAllMembers = getAllMembers;
    this.origin = origin;
  }
}

/** The instances of a block whose number is not known. An instance that is selected by key is still partly known. */
export class UnknownInstances extends UnknownValue {
  readonly selectInstance: (key: string | null) => HclValue;

  /** @param selectInstance Receives null for a key that is itself unknown. */
  constructor(selectInstance: (key: string | null) => HclValue) {
    super(true);
    this.selectInstance = selectInstance;
  }
}

/** The resource that a value was read from. */
export interface ValueOrigin {
  address: string;
  attribute: string | null;
  /** Set for a data source: what it looks up. */
  lookup?: () => { type: string; name: string } | null;
}

export const PUBLIC = 0;
/**
 * Sensitive as Terraform sees it, without holding a sensitive variable's content: its keys, its length, a test on it.
 */
export const SENSITIVE = 1;
/** Made from the content of a sensitive variable. Not even `nonsensitive` lifts this. */
export const SECRET = 2;
export type Secrecy = typeof PUBLIC | typeof SENSITIVE | typeof SECRET;

export interface ValueMarks {
  readonly secrecy: Secrecy;
  readonly origins: readonly ValueOrigin[];
}

/** A value with the marks that propagate through expressions. */
export class MarkedValue implements ValueMarks {
  readonly value: UnmarkedValue;
  readonly secrecy: Secrecy;
  readonly origins: readonly ValueOrigin[];

  constructor(value: UnmarkedValue, secrecy: Secrecy, origins: readonly ValueOrigin[]) {
    this.value = value;
    this.secrecy = secrecy;
    this.origins = origins;
  }
}

/** The null of a string variable. Beside it, as in `coalesce(var.name, 1)`, a number becomes a string. */
export const NULL_TEXT = new MarkedValue(null, PUBLIC, []);

/** Facts about all that a collection holds, computed once so that no query needs a traversal. */
abstract class Collection {
  weight = 1;
  depth = 1;
  hasUnknown = false;
  hasMarks = false;
  hasNull = false;

  protected computeMetadata(members: Iterable<HclValue>): void {
    for (const member of members) {
      const value = unmarkValue(member);
      this.hasMarks ||= value !== member && member !== NULL_TEXT;
      this.weight += getValueWeight(value);
      if (typeof value !== 'object') continue;
      if (value instanceof Collection) {
        this.depth = Math.max(this.depth, value.depth + 1);
        this.hasUnknown ||= value.hasUnknown;
        this.hasMarks ||= value.hasMarks;
        this.hasNull ||= value.hasNull;
      } else if (value instanceof UnknownValue) {
        this.hasUnknown = true;
        this.hasMarks ||= value instanceof LazyObject;
      } else {
        this.hasNull ||= value === null;
      }
    }
    if (this.weight > EVALUATION_LIMITS.elements)
      throw new LimitExceededError('elements in a value', EVALUATION_LIMITS.elements);
    if (this.depth > EVALUATION_LIMITS.valueDepth)
      throw new LimitExceededError('levels in a value', EVALUATION_LIMITS.valueDepth);
  }
}

/** `==` tells a list from a tuple and a map from an object. The kind is null where it depends on something unknown. */
export class SequenceValue extends Collection {
  /** The results of `[*].a.b` that have been computed, by attribute path. */
  splats: Map<string, SequenceValue> | null = null;
  readonly kind: 'tuple' | 'list' | 'set' | null;
  readonly items: readonly HclValue[];
  /** For an empty list or set, a value of the type that its items would have. */
  readonly sample: HclValue;

  constructor(kind: 'tuple' | 'list' | 'set' | null, items: readonly HclValue[], sample: HclValue = null) {
    super();
    this.kind = kind;
    this.items = items;
    this.sample = sample;
    this.computeMetadata(items);
  }
}

export class MappingValue extends Collection {
  private sortedKeys: string[] | null = null;
  readonly kind: 'object' | 'map' | null;
  readonly members: ReadonlyMap<string, HclValue>;
  /** For an empty map, a value of the type that its members would have. */
  readonly sample: HclValue;

  constructor(kind: 'object' | 'map' | null, members: ReadonlyMap<string, HclValue>, sample: HclValue = null) {
    super();
    this.kind = kind;
    this.members = members;
    this.sample = sample;
    this.computeMetadata(members.values());
    for (const key of members.keys()) this.weight += key.length >> 5;
  }

  /** In Terraform's order. */
  get keys(): readonly string[] {
    this.sortedKeys ??= [...this.members.keys()].sort(compareCodePoints);
    return this.sortedKeys;
  }

  get entries(): [string, HclValue][] {
    return this.keys.map((key) => [key, this.members.get(key) ?? null]);
  }
}

export function unmarkValue(value: HclValue): UnmarkedValue {
  return value instanceof MarkedValue ? value.value : value;
}

export function isCollection(value: HclValue): value is SequenceValue | MappingValue {
  return value instanceof Collection;
}

export function isWhollyKnown(value: HclValue): boolean {
  const unmarked = unmarkValue(value);
  return !(unmarked instanceof UnknownValue || (isCollection(unmarked) && unmarked.hasUnknown));
}

/** The number of steps to traverse a value. */
export function getValueWeight(value: HclValue): number {
  const unmarked = unmarkValue(value);
  if (typeof unmarked === 'string') return 1 + (unmarked.length >> 5);
  return isCollection(unmarked) ? unmarked.weight : 1;
}

export function getCollectionMembers(collection: SequenceValue | MappingValue): readonly HclValue[] {
  return collection instanceof SequenceValue ? collection.items : [...collection.members.values()];
}

export function mapMembers(
  collection: SequenceValue | MappingValue,
  transform: (member: HclValue) => HclValue,
): SequenceValue | MappingValue {
  if (collection instanceof SequenceValue)
    return new SequenceValue(
      collection.kind,
      collection.items.map((item) => transform(item)),
    );
  const members = new Map<string, HclValue>();
  for (const [key, member] of collection.members) members.set(key, transform(member));
  return new MappingValue(collection.kind, members);
}

export function createList(items: readonly HclValue[]): SequenceValue {
  return new SequenceValue('list', items);
}

export function createStringList(items: readonly HclValue[]): SequenceValue {
  return new SequenceValue('list', items, '');
}

export function createTuple(items: readonly HclValue[]): SequenceValue {
  return new SequenceValue('tuple', items);
}

export function createObject(entries: Iterable<readonly [string, HclValue]>): MappingValue {
  return new MappingValue('object', new Map(entries));
}

/** Terraform orders UTF-8 bytes, in which a surrogate pair comes after every single code unit. */
export function compareCodePoints(a: string, b: string): number {
  const commonLength = Math.min(a.length, b.length);
  for (let index = 0; index < commonLength; index++) {
    if (a.charCodeAt(index) !== b.charCodeAt(index)) return (a.codePointAt(index) ?? 0) - (b.codePointAt(index) ?? 0);
  }
  return a.length - b.length;
}

/** Terraform keeps every string in Unicode's composed form. */
export function normalizeUnicode(text: string): string {
  return /[\u0300-\uffff]/.test(text) ? text.normalize() : text;
}

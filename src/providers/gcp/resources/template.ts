import type { Unknown } from '../../../model/partial.ts';

/** The value of each slot of a path. */
export type GcpPathParts = Record<string, string>;
export type PartialGcpPathParts = Record<string, string | Unknown>;

export interface PathTemplateSlot {
  name: string;
  /** The segment before it, such as `zones`. */
  collection: string | null;
  allowsSlashes: boolean;
}

/** A path such as `projects/{project}/zones/{location}/disks/{name}`. */
export interface GcpPathTemplate {
  text: string;
  slots: PathTemplateSlot[];
  /** The slots of a full name, self link or relative path that ends as the template does. */
  parse(path: string): GcpPathParts | null;
  /** Whether `parse` would find them. */
  matchesPath(path: string): boolean;
  /** Null unless every slot is known. */
  fill(parts: PartialGcpPathParts): string | null;
}

const SLOT_PATTERN = /^\{(\w+)(\*)?\}$/;
const LOCATION_COLLECTIONS = ['locations', 'zones', 'regions'];

export function compileGcpPathTemplate(text: string): GcpPathTemplate {
  const segments = text.split('/');
  const slotsBySegment = segments.map((segment, index): PathTemplateSlot | null => {
    const [, name, wildcard] = SLOT_PATTERN.exec(segment) ?? [];
    const previousSegment = segments[index - 1];
    const collection = previousSegment === undefined || SLOT_PATTERN.test(previousSegment) ? null : previousSegment;
    return name === undefined ? null : { name, collection, allowsSlashes: wildcard !== undefined };
  });
  const slots = slotsBySegment.filter((slot) => slot !== null);
  const pattern = segments.map((segment, index) => {
    const slot = slotsBySegment[index];
    if (slot) return slot.allowsSlashes ? '(.+)' : '([^/]+)';
    // GKE names one cluster with `zones` or `locations`. In Compute, whose paths never say `locations`, the word
    // distinguishes resource types.
    return segment === 'locations' ? `(?:${LOCATION_COLLECTIONS.join('|')})` : segment;
  });
  const expression = new RegExp(`(?:^|/)${pattern.join('/')}$`);
  const names = slots.map(({ name }) => name);
  const literals = text.split(/\{\w+\*?\}/);

  return {
    text,
    slots,
    parse(path) {
      const match = expression.exec(path);
      if (!match) return null;
      const parts: GcpPathParts = {};
      for (let slotIndex = 0; slotIndex < names.length; slotIndex++)
        parts[names[slotIndex] ?? ''] = match[slotIndex + 1] ?? '';
      return parts;
    },
    matchesPath: (path) => expression.test(path),
    fill(parts) {
      let path = literals[0] ?? '';
      for (let slotIndex = 0; slotIndex < names.length; slotIndex++) {
        const value = parts[names[slotIndex] ?? ''];
        if (typeof value !== 'string') return null;
        path += value + literals[slotIndex + 1];
      }
      return path;
    },
  };
}

/**
 * Reads what Terraform accepts for one slot: an unqualified name, a self link, `projects/p/locations/l/keyRings/r`, or
 * a short
 * form such as `p/l/r`. The longer forms give the earlier slots too.
 */
export function parseSlotValue({ slots }: GcpPathTemplate, index: number, value: string): GcpPathParts {
  const slot = slots[index];
  if (!slot) return {};
  const parts: GcpPathParts = {};
  if (slot.allowsSlashes || !value.includes('/')) {
    parts[slot.name] = value;
    return parts;
  }
  const segments = value.split('/').filter((segment) => segment !== '');
  const hasCollectionNames = slot.collection !== null && segments.at(-2) === slot.collection;
  let end = segments.length;
  for (const { name, collection } of slots.slice(0, index + 1).reverse()) {
    const collectionNames = name === 'location' ? LOCATION_COLLECTIONS : [collection];
    const collectionIndex = hasCollectionNames
      ? segments.findLastIndex((candidate, position) => position < end - 1 && collectionNames.includes(candidate))
      : end - 2;
    const slotValue = hasCollectionNames && collectionIndex < 0 ? undefined : segments[collectionIndex + 1];
    if (slotValue === undefined) continue;
    parts[name] = slotValue;
    end = hasCollectionNames ? collectionIndex : end - 1;
  }
  return parts;
}

/** A self link or full name from `projects/` on, which is the part that every form shares. */
export function toRelativeResourcePath(link: string): string {
  const start = link.indexOf('/projects/');
  return start < 0 || link.startsWith('projects/') ? link : link.slice(start + 1);
}

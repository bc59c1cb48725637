import type { Json, JsonObject } from '../../model/json.ts';
import { asArray, asObject, asText, isObject } from '../../model/values.ts';
import { computeSha256 } from '../../text/hash.ts';
import { DEFAULT_TTL_DAYS } from './memory.ts';

/** For each file: the keys of its fact objects, the keys of its lists, and its content when a scan finds nothing. */
const LAYOUTS: Record<'semantic' | 'episodic' | 'procedural', { facts: string[]; lists: string[]; blank: JsonObject }> =
  {
    semantic: { facts: ['project', 'tech_stack'], lists: ['personas', 'constraints', 'non_goals'], blank: {} },
    episodic: {
      facts: [],
      lists: ['decisions'],
      blank: { $schema: 'episodic-memory-v1', default_ttl_days: DEFAULT_TTL_DAYS },
    },
    procedural: { facts: [], lists: ['patterns', 'heuristics'], blank: { $schema: 'procedural-memory-v1' } },
  };

function computeDigest(value: Json): string {
  return computeSha256(JSON.stringify(value)).slice(0, 12);
}

/** An item that a person edited replaces the scanned item of the same name. */
function getItemIdentity(item: Json): string {
  return (isObject(item) && (asText(item.id) ?? asText(item.name))) || computeDigest(item);
}

/**
 * Merges a scan into the existing file. Each file records digests of the scanned values, so the next scan can
 * distinguish its previous values, which it replaces, from manual edits, which it retains. `overruled` lists the edits
 * that differ from the scan. Returns null when there is nothing to write.
 */
export function mergeMemory(
  name: keyof typeof LAYOUTS,
  scanned: JsonObject | null,
  existing: JsonObject | null,
): { content: JsonObject; overruled: string[] } | null {
  const existingContent = existing ?? {};
  const recordedDigests = name === 'semantic' ? asObject(existingContent.evidence).derived : existingContent.derived;
  if (!scanned && recordedDigests === undefined) return null;
  const { facts, lists, blank: emptyContent } = LAYOUTS[name];
  const scannedContent = scanned ?? emptyContent;
  const content: JsonObject = { ...scannedContent, ...existingContent, $schema: scannedContent.$schema ?? null };
  const derived: Record<string, string[]> = {};
  const overriddenFields: string[] = [];
  const getPreviousDigests = (field: string): Set<Json> => new Set(asArray(asObject(recordedDigests)[field]));

  for (const section of facts) {
    const merged = { ...asObject(scannedContent[section]), ...asObject(existingContent[section]) };
    for (const [key, value] of Object.entries(asObject(scannedContent[section]))) {
      const field = `${section}.${key}`;
      const previous = asObject(existingContent[section])[key] ?? null;
      const isEdit = previous !== null && previous !== '' && !getPreviousDigests(field).has(computeDigest(previous));
      // In a file that another tool wrote, an edit is indistinguishable from a previous scan, so the new scan takes
      // precedence.
      const retainsEdit = isEdit && (value === null || recordedDigests !== undefined);
      merged[key] = retainsEdit ? previous : value;
      if (value !== null) derived[field] = [computeDigest(value)];
      if (retainsEdit && value !== null && value !== previous) overriddenFields.push(field);
    }
    content[section] = merged;
  }

  for (const field of lists) {
    const previousDigests = getPreviousDigests(field);
    const existingItems = existingContent[field] ?? [];
    const manualItems = (Array.isArray(existingItems) ? existingItems : [existingItems]).filter(
      (item) => !previousDigests.has(computeDigest(item)),
    );
    const manualIdentities = new Set(manualItems.map(getItemIdentity));
    const scannedItems = asArray(scannedContent[field]).filter((item) => !manualIdentities.has(getItemIdentity(item)));
    content[field] = [...scannedItems, ...manualItems];
    if (scannedItems.length > 0) derived[field] = scannedItems.map(computeDigest);
  }

  if (name !== 'semantic') return { content: { ...content, derived }, overruled: overriddenFields };
  const evidence = { ...asObject(existingContent.evidence), ...asObject(scannedContent.evidence), derived };
  const isStillUnknown = (entry: Json): boolean => {
    const [section = '', key = ''] = (asText(asObject(entry).field) ?? '').split('.');
    return asObject(content[section])[key] === null;
  };
  const unresolved = asArray(asObject(scannedContent.evidence).unresolved).filter(isStillUnknown);
  return { content: { ...content, evidence: { ...evidence, unresolved } }, overruled: overriddenFields };
}

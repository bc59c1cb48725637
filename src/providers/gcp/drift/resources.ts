import type { LiveResource, UnverifiedReason } from '../../../drift/drift-input.ts';
import { type FieldReader, readFieldValue } from '../../../drift/field.ts';
import { isUnset } from '../../../drift/normalizers.ts';
import type { JsonObject } from '../../../model/json.ts';
import { asText } from '../../../model/values.ts';
import { getServiceAccountName } from '../resources/accounts.ts';
import { flattenObjects } from '../resources/fields.ts';
import {
  COMPILED_GCP_DEFINITIONS,
  type CompiledGcpDefinition,
  DEFINITIONS_BY_ASSET_TYPE,
} from '../resources/registry.ts';
import type { GcpPathParts } from '../resources/template.ts';
import type { GcpAsset } from './live/types.ts';
import { GCP_DRIFT_MESSAGES } from './messages.ts';

/** A live resource of a known kind. */
export interface GcpLiveResource extends LiveResource {
  scope: string;
  definition: CompiledGcpDefinition;
  parts: GcpPathParts;
  /** The asset that it is, or that it sits inside. */
  asset: GcpAsset;
}

function getSummaryOnlyReason(): UnverifiedReason {
  return { reason: 'settings_not_captured', note: GCP_DRIFT_MESSAGES.summaryOnly() };
}

export function isGcpLiveResource(resource: LiveResource): resource is GcpLiveResource {
  return 'definition' in resource;
}

/** The live resources by key. Each is unmanaged unless it is declared, or a platform rule says otherwise. */
export function indexGcpLiveResources(assets: GcpAsset[]): Map<string, GcpLiveResource> {
  const resources = new Map<string, GcpLiveResource>();
  for (const inputAsset of assets) {
    // The response has none of the retained fields, so its shape is not the one that the definition expects.
    const asset: GcpAsset = isUnset(inputAsset.data)
      ? { ...inputAsset, summary: true, isPathCaptured: () => false }
      : inputAsset;
    for (const kind of DEFINITIONS_BY_ASSET_TYPE.get(asset.assetType) ?? []) {
      const parsedParts = kind.assetTemplate.parse(asset.name);
      if (!parsedParts) continue;
      for (const data of kind.within ? flattenObjects(asset.data[kind.within]) : [asset.data]) {
        const resource = buildLiveResource(kind, asset, parsedParts, data);
        const existing = resource && resources.get(resource.key);
        if (resource && (!existing || isPreferred(resource, existing))) resources.set(resource.key, resource);
      }
    }
  }
  return resources;
}

/** False for a type with no definition, and for a location type that its definitions omit, such as a regional backend bucket. */
export function hasResourceDefinition({ assetType, name }: GcpAsset): boolean {
  return (
    DEFINITIONS_BY_ASSET_TYPE.get(assetType)?.some(({ assetTemplate }) => assetTemplate.matchesPath(name)) ?? false
  );
}

function isPreferred(resource: GcpLiveResource, existing: GcpLiveResource): boolean {
  if (resource.asset.summary !== existing.asset.summary) return existing.asset.summary === true;
  return COMPILED_GCP_DEFINITIONS.indexOf(resource.definition) < COMPILED_GCP_DEFINITIONS.indexOf(existing.definition);
}

function buildLiveResource(
  kind: CompiledGcpDefinition,
  asset: GcpAsset,
  parsedParts: GcpPathParts,
  data: JsonObject,
): GcpLiveResource | null {
  const { within, title, liveNaming = within ? { name: 'name' } : {} } = kind;
  const readText = (reader: FieldReader | undefined): string | null =>
    reader ? asText(readFieldValue(data, reader)) : null;
  if (kind.deleted && readFieldValue(data, kind.deleted) === true) return null;

  const parts = normalizePathParts(kind, parsedParts, asset.project);
  for (const slot in liveNaming) {
    const value = readText(liveNaming[slot]);
    if (value !== null) parts[slot] = value;
  }
  const key = kind.getKey(parts);
  if (key === null) return null;
  const alias = readText(kind.alias);
  const aliasKey = alias === null ? null : kind.getKey({ ...parts, name: alias });
  const exposure = kind.exposure?.getMessage(data) ?? null;
  const knownTitle = readText(title?.live) ?? (title && asset.displayName);

  return {
    kind: kind.id,
    key,
    aliases: aliasKey === null ? undefined : [aliasKey],
    scope: asset.project,
    location: parts.location === 'global' ? null : (parts.location ?? asset.location),
    name: knownTitle ?? parts.name ?? asset.project,
    isNameUnknown: title !== undefined && knownTitle === undefined && asset.summary,
    type: readText(kind.typeFor) ?? kind.type,
    terraformTypes: kind.typeNames,
    data,
    isPathCaptured: within ? (path) => asset.isPathCaptured(`${within}.${path}`) : asset.isPathCaptured,
    evidence: asset.evidence,
    importId: getImportId(kind, parts, data),
    defaultVerdict: {
      verdict: 'unmanaged',
      reason: 'not_in_terraform',
      severity: exposure === null ? (kind.severity ?? 'medium') : 'high',
      note: exposure ?? undefined,
    },
    caveats: asset.caveats,
    getReadFailure: asset.summary ? getSummaryOnlyReason : undefined,
    definition: kind,
    parts,
    asset,
  };
}

/** The slots of an asset's name, in the canonical form that an expected resource has. */
export function normalizePathParts(
  kind: CompiledGcpDefinition,
  parsedParts: GcpPathParts,
  project: string,
): GcpPathParts {
  const parts: GcpPathParts = Object.assign({}, parsedParts, { project });
  if (parts.location !== undefined) parts.location = parts.location.toLowerCase();
  for (const { name, collection } of kind.template.slots) {
    const value = parts[name];
    if (collection === 'serviceAccounts' && value !== undefined) parts[name] = getServiceAccountName(value);
  }
  return parts;
}

function getImportId(
  { importId, template }: CompiledGcpDefinition,
  parts: GcpPathParts,
  data: JsonObject,
): string | null {
  if (importId === undefined) return template.fill(parts);
  if (typeof importId === 'function') return importId(parts, data);
  return importId === null ? null : fillSlots(importId, parts);
}

/** The key of the resource under which a key's path lies. */
export function getParentResourceKey(key: string): string {
  return key.slice(0, Math.max(0, key.lastIndexOf('/', key.lastIndexOf('/') - 1)));
}

export function fillSlots(text: string, parts: GcpPathParts): string {
  return text.replace(/\{(\w+)\*?\}/g, (_, slot: string) => parts[slot] ?? '');
}

import type { ExpectedResource, ListingStatus } from '../../../drift/drift-input.ts';
import { readFieldValue } from '../../../drift/field.ts';
import type { DeclaredResource } from '../../../model/declared.ts';
import { type PartialValue, UNKNOWN, Unknown } from '../../../model/partial.ts';
import { asText } from '../../../model/values.ts';
import { getLastSegment } from '../allowlist/names.ts';
import { listIdentityPaths } from '../resources/allowlist-paths.ts';
import { addPlannedLabels } from '../resources/labels.ts';
import type { CompiledGcpDefinition, CompiledGcpType } from '../resources/registry.ts';
import type { PartialGcpPathParts } from '../resources/template.ts';
import { getComparedGcpFields } from './compared-fields.ts';
import type { GcpLive } from './live/types.ts';
import { GCP_DRIFT_MESSAGES } from './messages.ts';
import { type GcpLiveResource, getParentResourceKey } from './resources.ts';

/** An expected resource that can report whether the captures would have listed it. */
export interface GcpExpectedResource extends ExpectedResource {
  /** The asset type whose listing it depends on. */
  assetType: string | null;
  getCoverage(): ListingStatus;
}

/** What expected resources are matched against. */
export interface GcpLiveContext {
  live: GcpLive;
  resources: Map<string, GcpLiveResource>;
}

export const UNKNOWN_SCOPE_COVERAGE: ListingStatus = {
  status: 'gap',
  reason: 'unknown_scope',
  note: GCP_DRIFT_MESSAGES.unknownProject(),
};

export function buildGcpExpectedResource(
  declared: DeclaredResource,
  type: CompiledGcpType,
  parts: PartialGcpPathParts,
  liveContext: GcpLiveContext,
): GcpExpectedResource {
  const { kind, labelsField, toStoredName } = type;
  const { name = parts.project ?? UNKNOWN, location = null } = parts;
  const key = kind.getKey(parts);
  const storedKey =
    toStoredName && typeof name === 'string' ? kind.getKey({ ...parts, name: toStoredName(name) }) : null;
  return {
    declared,
    kind: kind.id,
    key:
      storedKey !== null && key !== null && !liveContext.resources.has(key) && liveContext.resources.has(storedKey)
        ? storedKey
        : key,
    scope: parts.project ?? UNKNOWN,
    location: location === 'global' ? null : (location ?? getDisplayLocation(declared, key)),
    name: (kind.title && readAttribute(declared, kind.title.declared)) ?? name,
    code: labelsField === null ? declared.code : addPlannedLabels(declared, labelsField),
    getFields: (resource) => getComparedGcpFields(declared, resource),
    identifiedBy: listIdentityPaths(type),
    severity: kind.severity ?? 'medium',
    createdAt: getCreationTime(declared),
    shared: type.shared,
    assetType: kind.assetType,
    getCoverage: () => getResourceCoverage(kind, parts, liveContext),
  };
}

/** BigQuery's `creation_time` is in milliseconds; the others are RFC 3339. */
function getCreationTime({ state }: DeclaredResource): number | undefined {
  const time = state?.creation_timestamp || state?.create_time || state?.time_created || state?.creation_time;
  return (typeof time === 'number' ? new Date(time).getTime() : Date.parse(asText(time) ?? '')) || undefined;
}

/** A resource of a type that has no resource definition. It is listed and not compared. */
export function buildUnsupportedGcpResource(declared: DeclaredResource): GcpExpectedResource {
  const note = GCP_DRIFT_MESSAGES.unsupportedType(declared);
  const project = readAttribute(declared, 'project') ?? asText(declared.providerDefaults.project);
  return {
    declared,
    kind: null,
    key: null,
    scope: project,
    location: getDisplayLocation(declared, ''),
    name: getLastSegment(
      String(readAttribute(declared, 'name') ?? readAttribute(declared, 'display_name') ?? declared.label),
    ),
    getFields: () => [],
    severity: 'none',
    assetType: null,
    getCoverage: () => ({ status: 'gap', reason: 'unsupported_type', note }),
  };
}

function readAttribute({ state, code }: DeclaredResource, path: string): string | Unknown | null {
  const codeValue: PartialValue | undefined = code ? readFieldValue(code, path) : undefined;
  return asText(state && readFieldValue(state, path)) ?? (codeValue instanceof Unknown ? codeValue : asText(codeValue));
}

/** For the report alone, where the location is no part of the identity. It must not narrow a match by name. */
function getDisplayLocation(declared: DeclaredResource, key: string | null): string | null {
  if (key === null) return null;
  const readTextAttribute = (name: string): string | null => asText(readAttribute(declared, name));
  const resolvedLocation = readTextAttribute('location') ?? readTextAttribute('zone') ?? readTextAttribute('region');
  return resolvedLocation === null ? null : getLastSegment(resolvedLocation).toLowerCase();
}

function getResourceCoverage(
  kind: CompiledGcpDefinition,
  parts: PartialGcpPathParts,
  { live, resources }: GcpLiveContext,
): ListingStatus {
  const { project, location } = parts;
  if (typeof project !== 'string') return UNKNOWN_SCOPE_COVERAGE;
  const resolvedLocation = typeof location === 'string' && location !== 'global' ? location : null;
  const coverage = live.getCoverage(kind.assetType, project, resolvedLocation);
  if (coverage.status !== 'complete' || !kind.within) return coverage;

  const parent = resources.get(getParentResourceKey(kind.getKey(parts) ?? ''));
  if (!parent || parent.isPathCaptured(`${kind.within}.name`)) return coverage;
  return {
    status: 'gap',
    reason: 'settings_not_captured',
    note: GCP_DRIFT_MESSAGES.childrenNotCaptured({ parent: parent.name }),
  };
}

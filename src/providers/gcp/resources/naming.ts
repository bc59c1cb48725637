import { type FieldReader, getReaderPaths, readFieldValue } from '../../../drift/field.ts';
import type { DeclaredResource, TerraformAnalysis } from '../../../model/declared.ts';
import { type PartialObject, UNKNOWN, Unknown } from '../../../model/partial.ts';
import { asText } from '../../../model/values.ts';
import { getZoneRegion } from '../allowlist/names.ts';
import type { GcpLive } from '../drift/live/types.ts';
import { type CompiledGcpDefinition, GCP_TERRAFORM_TYPES } from './registry.ts';
import type { GcpSlotReaders } from './resource-definition.ts';
import { type GcpPathTemplate, type PartialGcpPathParts, type PathTemplateSlot, parseSlotValue } from './template.ts';

/** Works out which resource a Terraform block means. Every result has a `project`, whether or not the path does. */
export interface GcpNameResolver {
  /** The resource that the block itself manages. */
  resolveResource(declared: DeclaredResource): PartialGcpPathParts | null;
  /** The resource of `kind` that the block points at, as an IAM resource does. */
  resolveTarget(declared: DeclaredResource, kind: CompiledGcpDefinition, naming: GcpSlotReaders): PartialGcpPathParts;
  /** The resources that name no project, and were taken to be in the only one that was captured. */
  inAssumedProject: ReadonlySet<DeclaredResource>;
  /** The one resource whose identifying attribute the argument refers to. */
  findReferencedResource(declared: DeclaredResource, field: string): DeclaredResource | null;
}

const IDENTIFYING_ATTRIBUTE = /^(?:id|self_link|name|email|member|\w+_id)$/;
const LOCATION_ATTRIBUTES: Record<string, string> = { zones: 'zone', regions: 'region' };

export function getSlotReader({ name, collection }: PathTemplateSlot, naming: GcpSlotReaders = {}): FieldReader {
  return naming[name] ?? (name === 'location' ? (LOCATION_ATTRIBUTES[collection ?? ''] ?? name) : name);
}

/** Returns the function that gives a project's id for its id or its number. */
function createProjectIdResolver({ projects }: GcpLive): (project: string) => string {
  const ids = new Map(projects.map(({ id, number }) => [number, id]));
  return (project) => ids.get(project) ?? project;
}

export function createGcpNameResolver(live: GcpLive, { resources, roots }: TerraformAnalysis): GcpNameResolver {
  const resolveProjectId = createProjectIdResolver(live);
  const soleProject = live.projects.length === 1 && roots.length <= 1 ? live.projects[0]?.id : undefined;
  const partsCache = new Map<DeclaredResource, PartialGcpPathParts | null>();
  const inAssumedProject = new Set<DeclaredResource>();
  let byAddress: Map<string, DeclaredResource> | undefined;

  function findReferencedResource({ references }: DeclaredResource, field: string): DeclaredResource | null {
    const [firstReference, secondReference] = references.filter((reference) => reference.field === field);
    if (!firstReference || secondReference || !IDENTIFYING_ATTRIBUTE.test(firstReference.attribute ?? 'id'))
      return null;
    byAddress ??= new Map(resources.map((resource) => [resource.address, resource]));
    const resource = byAddress.get(firstReference.address);
    return resource?.instances === 'one' ? resource : null;
  }

  function resolveResource(declared: DeclaredResource): PartialGcpPathParts | null {
    const type = GCP_TERRAFORM_TYPES.get(declared.type);
    if (!type) return null;
    if (!partsCache.has(declared)) {
      // Marked first, so that blocks that refer to each other do not recurse.
      partsCache.set(declared, null);
      partsCache.set(declared, resolveParts(declared, type.kind, type.naming ?? {}, true));
    }
    return partsCache.get(declared) ?? null;
  }

  /** `key_ring = google_kms_key_ring.main.id` has no value before an apply, and says which ring all the same. */
  function resolveParentReference(
    declared: DeclaredResource,
    kind: CompiledGcpDefinition,
    index: number,
    reader: FieldReader,
  ): PartialGcpPathParts {
    const resource = findReferencedResource(declared, getReaderPaths(reader)[0] ?? '');
    const parent = resource && GCP_TERRAFORM_TYPES.get(resource.type)?.kind;
    if (!resource || !parent || parent.template.slots.length !== index + 1) return {};
    const stripSlotNames = (id: string): string => id.replace(/\{\w+\}/g, '{}');
    const parts = stripSlotNames(kind.id).startsWith(stripSlotNames(parent.id)) ? resolveResource(resource) : null;
    if (!parts) return {};
    const slots = parent.template.slots.map((slot, slotIndex) => [
      kind.template.slots[slotIndex]?.name,
      parts[slot.name],
    ]);
    return { project: parts.project, ...Object.fromEntries(slots) };
  }

  function resolveParts(
    declared: DeclaredResource,
    kind: CompiledGcpDefinition,
    naming: GcpSlotReaders,
    isManagedResource: boolean,
  ): PartialGcpPathParts {
    const { template } = kind;
    const { state, code, importId, providerDefaults } = declared;
    const parts: PartialGcpPathParts = {};
    if (state) mergeKnownParts(parts, readSlots(state, template, naming));
    if (isManagedResource && declared.importIdentity)
      mergeKnownParts(parts, readSlots(declared.importIdentity, template, naming));
    if (isManagedResource && template.fill(parts) === null) {
      for (const id of [state?.id, state?.self_link, importId]) {
        if (typeof id === 'string' && template.fill(parts) === null) mergeKnownParts(parts, template.parse(id) ?? {});
      }
    }
    // The state says which resource is meant, so the source only fills what the state leaves open.
    if (code && template.fill(parts) === null) mergeKnownParts(parts, readSlots(code, template, naming));
    // The provider appends a timestamp to a prefix, so only names that begin with it can match.
    const prefix = isManagedResource ? asText(code?.name_prefix) : null;
    if (prefix !== null) parts.name ??= new Unknown([prefix, '']);

    const defaults = isManagedResource ? GCP_TERRAFORM_TYPES.get(declared.type)?.defaults : undefined;
    if (defaults) for (const [slot, value] of Object.entries(defaults)) parts[slot] ??= value;

    let parentUnknown = false;
    for (const slot of template.slots) {
      const value = parts[slot.name];
      if (!(value instanceof Unknown) || !mayBeParent(slot, isManagedResource)) continue;
      if (value.fragments.length === 0) {
        mergeKnownParts(
          parts,
          resolveParentReference(declared, kind, template.slots.indexOf(slot), getSlotReader(slot, naming)),
        );
      }
      parentUnknown ||= parts[slot.name] instanceof Unknown;
    }

    // An unknown parent could be a full path, which would override the provider's project and region.
    for (const slot of template.slots) {
      if (slot.name === 'project') continue;
      const usesDefault = slot.name === 'location' && !parentUnknown;
      parts[slot.name] ??= usesDefault ? getDefaultLocation(providerDefaults, getSlotReader(slot, naming)) : UNKNOWN;
    }
    parts.project ??=
      toSlotValue(state?.project) ?? asText(declared.importIdentity?.project) ?? toSlotValue(code?.project) ?? UNKNOWN;
    const hasExplicitProject = toSlotValue(code?.project) !== undefined || !(parts.project instanceof Unknown);
    const hasProjectSlot = (): boolean => template.slots.some((slot) => slot.name === 'project');
    if (
      !hasExplicitProject &&
      !parentUnknown &&
      (isManagedResource || hasProjectSlot()) &&
      !Object.hasOwn(naming, 'project')
    ) {
      parts.project = toSlotValue(providerDefaults.project) ?? soleProject ?? UNKNOWN;
      if (providerDefaults.project == null && soleProject) inAssumedProject.add(declared);
    }
    if (typeof parts.project === 'string') parts.project = resolveProjectId(parts.project);
    if (typeof parts.location === 'string') parts.location = parts.location.toLowerCase();
    return parts;
  }

  return {
    resolveResource,
    findReferencedResource,
    inAssumedProject,
    resolveTarget: (declared, kind, naming) => resolveParts(declared, kind, naming, false),
  };
}

function mayBeParent({ name }: PathTemplateSlot, isManagedResource: boolean): boolean {
  return name !== 'project' && name !== 'location' && !(isManagedResource && name === 'name');
}

/** The last slot goes first, because a path there overrides the `project` and `region` arguments. */
function readSlots(attributes: PartialObject, template: GcpPathTemplate, naming: GcpSlotReaders): PartialGcpPathParts {
  const parts: PartialGcpPathParts = {};
  for (let index = template.slots.length - 1; index >= 0; index -= 1) {
    const slot = template.slots[index];
    const value = slot && toSlotValue(readFieldValue(attributes, getSlotReader(slot, naming)));
    if (!slot || value === undefined) continue;
    mergeKnownParts(parts, typeof value === 'string' ? parseSlotValue(template, index, value) : { [slot.name]: value });
  }
  return parts;
}

/** Fills the slots that are absent or unknown so far. */
function mergeKnownParts(parts: PartialGcpPathParts, additionalParts: PartialGcpPathParts): void {
  for (const slot in additionalParts) {
    const value = additionalParts[slot];
    const current = parts[slot];
    if (value === undefined || value === '-' || typeof current === 'string') continue;
    if (current === undefined || typeof value === 'string') parts[slot] = value;
  }
}

function toSlotValue(value: unknown): string | Unknown | undefined {
  if (value instanceof Unknown) return value;
  return typeof value === 'number' ? String(value) : (asText(value) ?? undefined);
}

/** An omitted `location` has no one default across types, so it stays unknown and the resource is matched by name. */
function getDefaultLocation({ region, zone }: PartialObject, reader: FieldReader): string | Unknown {
  if (reader === 'zone') return toSlotValue(zone) ?? UNKNOWN;
  if (reader !== 'region') return UNKNOWN;
  const zoneName = asText(zone);
  return toSlotValue(region) ?? (zoneName === null ? UNKNOWN : getZoneRegion(zoneName));
}

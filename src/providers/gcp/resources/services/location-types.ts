import type { GcpResourceDefinition } from '../resource-definition.ts';

type LocationType = 'global' | 'regions' | 'zones';

/** Compute has a Terraform type for each location type of a collection. Types are given without `google_compute_`. */
export function defineByLocationType(
  collection: string,
  types: Partial<Record<LocationType, string>>,
  defaults: Omit<GcpResourceDefinition, 'type' | 'path'>,
  overrides: Partial<Record<LocationType, Partial<GcpResourceDefinition>>> = {},
): GcpResourceDefinition[] {
  return Object.entries(types).map(([locationType, type]) => ({
    ...defaults,
    type: `google_compute_${type}`,
    path: `projects/{project}/${locationType === 'global' ? locationType : `${locationType}/{location}`}/${collection}/{name}`,
    ...overrides[locationType as LocationType],
  }));
}

import * as z from 'zod';
import type { Allowlist, Call } from '../../../allowlist/calls.ts';
import { parseFieldPath } from '../../../allowlist/field-path.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { asText, isObject, sortUniqueStrings } from '../../../model/values.ts';
import { getLastSegment, getPolicyKind, getSegmentAfter, isAssetType, listAssetTypeVariants } from './names.ts';

const hintsSchema = z.strictObject({
  /**
   * `fallback` is called when the asset inventory cannot be listed, `confirm` beside it because it lags, and `always`
   * because it lacks the type.
   */
  use: z.enum(['fallback', 'confirm', 'always']),
  /** An item's full name, from `{parameter}`, `{.field}`, and `{@.field}` for a field that may be unset. */
  name: z.string().optional(),
  /** The fields with which a successful response says that it is incomplete. */
  partial: z.array(z.string()).default([]),
  /** It silently leaves out what the credential may not read. This call tests its permission on the project itself. */
  whole_if: z.string().optional(),
  /** The call that gives each `{location}`. */
  locations: z.string().optional(),
  /** It is called for each resource of this type. A parameter is the segment after that collection in its name. */
  parent: z.strictObject({ type: z.string(), params: z.record(z.string(), z.string()) }).optional(),
  /** The response is the IAM policy of a resource of this type. */
  policy_of: z.string().optional(),
  /** The list gives these fields alone. */
  summary: z.array(z.string()).optional(),
  /** Resources of the type that have a location are not in this list. */
  global_only: z.boolean().default(false),
});

/** A call that reads resources or policies from their own service. */
export interface ServiceList extends z.infer<typeof hintsSchema> {
  call: Call;
  /** The type of its items, or the type whose policy it reads. */
  assetType: string;
  /** What its captures cover. */
  kinds: string[];
  /** It reads one resource in full that another list gave in summary. */
  detail: boolean;
}

export function getServiceLists(allowlist: Allowlist): ServiceList[] {
  return [...allowlist.calls.values()]
    .filter(({ topic, hints }) => topic === 'inventory' && 'use' in hints)
    .map((call) => {
      const hints = hintsSchema.parse(call.hints);
      const assetType = hints.policy_of ?? call.items?.shape ?? call.shape ?? '';
      const kinds = hints.policy_of ? [getPolicyKind(assetType)] : listAssetTypeVariants(assetType);
      return { ...hints, call, assetType, kinds, detail: !hints.policy_of && hints.parent?.type === assetType };
    });
}

/** The types that the asset inventory is asked for. */
export function getInventoryAssetTypes(allowlist: Allowlist): string[] {
  const unsupportedTypes = new Set(
    getServiceLists(allowlist).flatMap((list) => (list.use === 'always' ? list.kinds : [])),
  );
  return sortUniqueStrings(
    Object.keys(allowlist.shapes).filter((type) => isAssetType(type) && !unsupportedTypes.has(type)),
  );
}

/** The path parameters with which a list is called for one parent, or null when it has no way to ask for that one. */
export function getParentParams({ parent }: ServiceList, project: string, name: string): Record<string, string> | null {
  const params: Record<string, string> = { project };
  for (const [param, collection] of Object.entries(parent?.params ?? {})) {
    const value = getSegmentAfter(name, collection);
    if (value === null) return null;
    params[param] = value;
  }
  // A regional secret has the type of a global one, and lives on another host.
  return name.includes('/locations/') && !('location' in params) ? null : params;
}

/** The path that a capture's `request` shows for these parameters. */
export function formatRequestPath({ call }: ServiceList, params: Record<string, string>): string {
  return call.path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(params[name] ?? ''));
}

/** The full resource name of a list's item, or null when the item lacks a part of it. */
export function getListItemName(list: ServiceList, params: Record<string, string>, item: JsonObject): string | null {
  if (list.name === undefined && list.call.host === 'compute.googleapis.com')
    return getComputeResourceName(list, params, item);
  let isComplete = true;
  const template = list.name ?? `//${list.call.host}/{.name}`;
  const name = template.replace(/\{(@?)(\.?)([^}]+)\}/g, (_, prefix: string, dot: string, key: string) => {
    const value = dot ? getTextAtPath(item, key) : params[key];
    if (!value && !prefix) isComplete = false;
    return value ? prefix + value : '';
  });
  return isComplete && (list.name !== undefined || name.includes('/projects/')) ? name : null;
}

function getComputeResourceName(
  { call }: ServiceList,
  { project }: Record<string, string>,
  item: JsonObject,
): string | null {
  const link = asText(item.selfLink) ?? '';
  if (link.includes('/projects/')) return `//compute.googleapis.com${link.slice(link.indexOf('/projects/'))}`;
  const [name, zone, region] = [item.name, item.zone, item.region].map(asText);
  const collection = getLastSegment(call.path);
  const regionPath = region ? `regions/${getLastSegment(region)}` : 'global';
  const locationPath = zone ? `zones/${getLastSegment(zone)}` : regionPath;
  const neverGlobal = /^(?:instances|disks|subnetworks|routers)$/.test(collection);
  if (!name || (locationPath === 'global' && neverGlobal)) return null;
  return `//compute.googleapis.com/projects/${project}/${locationPath}/${collection}/${name}`;
}

function getTextAtPath(item: JsonObject, path: string): string | null {
  let value: Json | undefined = item;
  for (const step of parseFieldPath(path).steps) value = isObject(value) ? value[step] : undefined;
  return asText(value);
}

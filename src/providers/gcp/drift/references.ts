import type { LiveResource } from '../../../drift/drift-input.ts';
import { type FieldReader, getReaderPaths, readFieldValue } from '../../../drift/field.ts';
import { createLookup, memoize } from '../../../model/values.ts';
import { getServiceAccountPath } from '../resources/accounts.ts';
import { flattenStrings } from '../resources/fields.ts';
import { type CompiledGcpDefinition, GCP_TERRAFORM_TYPES } from '../resources/registry.ts';
import { parseSlotValue, toRelativeResourcePath } from '../resources/template.ts';
import { isGrant } from './iam/grants.ts';
import { type GcpLiveResource, getParentResourceKey, isGcpLiveResource } from './resources.ts';

export interface GcpLiveReference {
  /** Of the live resource that is referred to. */
  key: string;
  /** Where the reference stands in the API's shape of the resource. */
  fieldPath: string;
  reference: string;
}

/** Finds the live resource that a value names. `type` says how to read a name that is not a full path. */
export type GcpResourceResolver = (value: string, from: LiveResource, type?: string) => GcpLiveResource | undefined;

const NAME_NORMALIZERS: Record<string, (value: string) => string> = {
  google_service_account: getServiceAccountPath,
  // A connection name is `project:region:instance`, and a replica names its primary as `project:instance`.
  google_sql_database_instance: (name) => name.replace(/^(.+?):(?:[a-z]+-[a-z]+\d+:)?([^:]+)$/, '$1/$2'),
};

/** Each index is built on first use, since many runs need none. */
export function createGcpResourceResolver(resources: GcpLiveResource[]): GcpResourceResolver {
  const findByKey = createLookup(resources, ({ key }) => key);
  const findByPath = createLookup(resources, ({ key }) => toRelativeResourcePath(key));
  const findProjectByNumber = createLookup(resources, ({ type, data }) =>
    type === 'google_project' ? String(data.projectNumber) : null,
  );
  return (value, from, type) => {
    const kind = type === undefined ? undefined : GCP_TERRAFORM_TYPES.get(type)?.kind;
    const normalizedValue = NAME_NORMALIZERS[type ?? '']?.(value) ?? value;
    const path = toRelativeResourcePath(normalizedValue)
      .replace(/\/cryptoKeyVersions\/\d+$/, '')
      .replace(/^projects\/(\d+)/, (_, number: string) => `projects/${findProjectByNumber(number)?.scope ?? number}`);
    if (!kind) return findByPath(path);
    const { template } = kind;
    const defaultParts = { project: from.scope ?? '', location: from.location ?? '' };
    return findByKey(
      kind.getKey({ ...defaultParts, ...parseSlotValue(template, template.slots.length - 1, path) }) ?? '',
    );
  };
}

/** Returns the function that lists the live resources which a live resource refers to. */
export function createGcpReferenceFinder(resources: LiveResource[]): (resource: LiveResource) => GcpLiveReference[] {
  const resolveResource = createGcpResourceResolver(resources.filter(isGcpLiveResource));
  const getCachedLinks = memoize(listLinks);

  function resolveReference(
    from: LiveResource,
    fieldPath: string,
    reference: string,
    link: string | true,
  ): GcpLiveReference[] {
    const target = resolveResource(reference, from, link === true ? undefined : link);
    return target && target !== from ? [{ key: target.key, fieldPath, reference }] : [];
  }

  return (resource) => {
    if (isGrant(resource)) {
      const { parent, member } = resource;
      const account = member.startsWith('serviceAccount:') ? member.slice('serviceAccount:'.length) : null;
      return [
        ...(parent ? [{ key: parent.key, fieldPath: 'resource', reference: parent.asset.name }] : []),
        ...(account === null ? [] : resolveReference(resource, 'bindings.members', account, 'google_service_account')),
      ];
    }
    if (!isGcpLiveResource(resource)) return [];
    const kind = resource.definition;
    const hasParent = kind.template.slots.length > 2;
    const references = hasParent
      ? resolveReference(resource, 'name', toRelativeResourcePath(getParentResourceKey(resource.key)), true)
      : [];
    for (const { reader, link } of getCachedLinks(kind)) {
      const value = readFieldValue(resource.data, reader);
      if (value === undefined) continue;
      for (const list of flattenStrings(value)) {
        for (const name of list.includes(',') ? list.split(/\s*,\s*/) : [list]) {
          references.push(...resolveReference(resource, getReaderPaths(reader)[0] ?? '', name, link));
        }
      }
    }
    return references;
  };
}

function listLinks({ fields, links = {} }: CompiledGcpDefinition): { reader: FieldReader; link: string | true }[] {
  const fieldLinks = fields.flatMap(({ live, link }) => (link ? [{ reader: live, link }] : []));
  return [...fieldLinks, ...Object.entries(links).map(([reader, link]) => ({ reader, link }))];
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseFieldPath } from '../../src/allowlist/field-path.ts';
import type { Json } from '../../src/model/json.ts';

export interface DiscoverySchema {
  $ref?: string;
  type?: string;
  format?: string;
  enum?: string[];
  items?: DiscoverySchema;
  properties?: Record<string, DiscoverySchema>;
  additionalProperties?: DiscoverySchema;
}

/** The document and schema of each asset type that is not `<service>.v1` and its own name. */
const SOURCES: Record<string, string> = {
  aiplatform: 'aiplatform.v1 GoogleCloudAiplatformV1*',
  apikeys: 'apikeys.v2 V2*',
  bigquery: 'bigquery.v2 *',
  bigtableadmin: 'bigtableadmin.v2 *',
  'cloudfunctions/Function': 'cloudfunctions.v2 *',
  cloudtasks: 'cloudtasks.v2 *',
  'compute/GlobalAddress': 'compute.v1 Address',
  'compute/GlobalForwardingRule': 'compute.v1 ForwardingRule',
  'compute/RegionBackendService': 'compute.v1 BackendService',
  'compute/RegionDisk': 'compute.v1 Disk',
  firestore: 'firestore.v1 GoogleFirestoreAdminV1*',
  logging: 'logging.v2 *',
  'monitoring/Dashboard': 'monitoring.v1 *',
  monitoring: 'monitoring.v3 *',
  notebooks: 'notebooks.v2 *',
  serviceusage: 'serviceusage.v1 GoogleApiServiceusageV1*',
  'sqladmin/Instance': 'sqladmin.v1 DatabaseInstance',
};

/** One asset type's schema, from a directory of Google's discovery documents named `<api>.<version>.json`. */
export function createDiscoverySchemaLoader(directory: string) {
  const documents = new Map<string, { schemas: Record<string, DiscoverySchema> }>();

  return (assetType: string) => {
    const [service = '', name = ''] = assetType.replace('.googleapis.com', '').split('/');
    const [api = '', pattern = '*'] = (SOURCES[`${service}/${name}`] ?? SOURCES[service] ?? `${service}.v1`).split(' ');
    const document = documents.get(api) ?? JSON.parse(readFileSync(join(directory, `${api}.json`), 'utf8'));
    documents.set(api, document);
    const resolveRef = (schema: DiscoverySchema | undefined): DiscoverySchema | undefined =>
      schema?.$ref ? document.schemas[schema.$ref] : schema;
    const getElementSchema = (schema: DiscoverySchema | undefined): DiscoverySchema | undefined => {
      const resolved = resolveRef(schema);
      return resolved?.type === 'array' ? getElementSchema(resolved.items) : resolved;
    };
    const root: DiscoverySchema | undefined = document.schemas[pattern.replace('*', name)];
    /** The schema at a path, or undefined when the API has no such field. */
    const getSchemaAtPath = (path: string): DiscoverySchema | undefined =>
      parseFieldPath(path).steps.reduce<DiscoverySchema | undefined>(
        (schema, step) => getElementSchema(schema?.properties?.[step] ?? schema?.additionalProperties),
        root,
      );
    /**
     * The complete resource, with a marker that contains its path in every field. A recursive schema is cut at its
     * repeat.
     */
    const buildMarkedResource = (
      schemaOrRef: DiscoverySchema | undefined = root,
      path: string[] = [],
      ancestorSchemas: DiscoverySchema[] = [],
    ): Json => {
      const schema = resolveRef(schemaOrRef);
      if (!schema || ancestorSchemas.includes(schema)) return null;
      if (schema.type === 'array') return [buildMarkedResource(schema.items, path, ancestorSchemas)];
      const fields = schema.properties ?? (schema.additionalProperties && { '*': schema.additionalProperties });
      if (!fields) return `MARKER ${path.join('.')}`;
      return Object.fromEntries(
        Object.entries(fields).map(([key, field]) => [
          key,
          buildMarkedResource(field, [...path, key], [...ancestorSchemas, schema]),
        ]),
      );
    };
    return { root, resolve: resolveRef, at: getSchemaAtPath, annotatedActivities: buildMarkedResource };
  };
}

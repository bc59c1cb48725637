import { parseFieldPath } from '../../src/allowlist/field-path.ts';
import type { Json, JsonObject } from '../../src/model/json.ts';
import { asObject } from '../../src/model/values.ts';
import { listGcpLivePaths } from '../../src/providers/gcp/resources/allowlist-paths.ts';
import { COMPILED_GCP_DEFINITIONS, type CompiledGcpDefinition } from '../../src/providers/gcp/resources/registry.ts';
import type { createDiscoverySchemaLoader, DiscoverySchema } from './discovery.ts';
import type { GcpResourceSample } from './sample.ts';
import { SAMPLE_FIELD_VALUES } from './sample-values.ts';

type SchemaLoader = ReturnType<typeof createDiscoverySchemaLoader>;

/** `first` and `second` differ in every field that the kind reads. `bare` has its name and nothing else. */
export const SAMPLE_VARIANTS = ['first', 'second', 'bare'] as const;

/** Services whose resources give their short name as `name`. The others give their full path. */
const SHORT_NAMES =
  /^(?:compute|storage|sqladmin|container|dns|run|dataproc|bigquery|cloudresourcemanager|cloudbuild.*Trigger|logging.*(?:Sink|Metric))/;

/** Builds a resource of each kind from the discovery documents, with every field that the kind reads filled in. */
export function buildSyntheticSamples(loadSchema: SchemaLoader): GcpResourceSample[] {
  return COMPILED_GCP_DEFINITIONS.flatMap((kind, index) =>
    SAMPLE_VARIANTS.map((variant) => buildSample(kind, `p${index}-${variant}`, variant, loadSchema)),
  );
}

function buildSample(
  kind: CompiledGcpDefinition,
  project: string,
  variant: (typeof SAMPLE_VARIANTS)[number],
  loadSchema: SchemaLoader,
): GcpResourceSample {
  const { root, resolve: resolveRef } = loadSchema(kind.assetType);
  const type = kind.assetType.replace('.googleapis.com', '');
  const isZonal = kind.path.includes('/zones/');
  const name =
    {
      google_dns_record_set: 'www.example.com.',
      google_secret_manager_secret_version: '1',
      google_project_service: 'run.googleapis.com',
      google_storage_bucket: `${project}-files`,
    }[kind.type] ?? 'sample';
  const parts = Object.fromEntries(kind.template.slots.map((slot) => [slot.name, 'parent']));
  Object.assign(parts, { project, name, type: 'A', location: isZonal ? 'us-east1-b' : 'us-east1' });
  if (kind.path.includes('serviceAccounts'))
    parts[kind.path.endsWith('serviceAccounts/{name}') ? 'name' : 'account'] =
      `sample@${project}.iam.gserviceaccount.com`;
  const path = kind.assetTemplate.fill(parts)!;
  const data: JsonObject = {};

  function setField(
    parent: JsonObject,
    schema: DiscoverySchema | undefined,
    [step = '', ...rest]: string[],
    getValue: (leaf: DiscoverySchema) => Json,
  ): void {
    const fieldSchema = resolveRef(schema?.properties?.[step] ?? schema?.additionalProperties);
    const isList = fieldSchema?.type === 'array';
    const elementSchema = isList ? resolveRef(fieldSchema.items) : fieldSchema;
    const key = step === '*' ? 'team' : step;
    if (rest.length === 0) {
      const leaf = getValue(elementSchema ?? {});
      if (leaf !== null) parent[key] = isList ? [leaf] : leaf;
      return;
    }
    const child = asObject([parent[key]].flat()[0]);
    setField(child, elementSchema, rest, getValue);
    if (Object.keys(child).length > 0) parent[key] = isList ? [child] : child;
  }

  for (const field of variant === 'bare' ? [] : listGcpLivePaths(kind)) {
    const valueIndex = variant === 'first' ? 0 : 1;
    setField(data, root, parseFieldPath(field).steps, (leaf) => {
      const value =
        (SAMPLE_FIELD_VALUES.find(([pattern]) => pattern.test(`${type} ${field}`))?.[1] ??
          getSampleValues(leaf, field))[valueIndex] ?? null;
      return typeof value === 'string' ? value.replaceAll('{p}', project) : value;
    });
  }

  const shortName = path.slice(path.lastIndexOf('/') + 1);
  const identity: JsonObject = {
    [kind.nameField ?? 'name']:
      kind.type === 'google_dns_record_set' ? name : SHORT_NAMES.test(type) ? shortName : path,
    ...(kind.within && { [`${kind.within}.name`]: kind.type.endsWith('node_pool') ? 'default-pool' : name }),
    ...(type.startsWith('compute') && { selfLink: `https://www.googleapis.com/compute/v1/${path}` }),
    ...(kind.type === 'google_service_account' && { email: shortName }),
    ...(kind.type === 'google_cloudbuild_trigger' && { id: shortName }),
    ...(kind.type === 'google_dns_record_set' && { type: 'A' }),
    ...(kind.type === 'google_project' && {
      projectId: project,
      projectNumber: '1000',
      lifecycleState: 'ACTIVE',
      name: variant,
    }),
  };
  for (const [field, value] of Object.entries(identity)) setField(data, root, field.split('.'), () => value);
  return { origin: variant, kind, project, path, data };
}

function getSampleValues(schema: DiscoverySchema, field: string): Json[] {
  if (field.endsWith('|present')) return [{}];
  if (field.endsWith('|keys'))
    return ['ONE', 'TWO'].map((key) => ({ [key]: schema.additionalProperties?.type === 'string' ? 'value' : {} }));
  if (schema.enum) return schema.enum.filter((name) => !/UNSPECIFIED$|UNKNOWN$|^INVALID$|^UNDEFINED/.test(name));
  if (schema.type === 'boolean') return [true, false];
  if (schema.type === 'integer' || schema.type === 'number') return [5, 3];
  if (schema.format?.endsWith('int64')) return ['5000', '3000'];
  return schema.format === 'google-duration' ? ['600s', '900s'] : ['one', 'two'];
}

import { memoize } from '../../../model/values.ts';
import { isSubsetOfLiveLabels } from './labels.ts';
import type { GcpField, GcpResourceDefinition, GcpTerraformType, IamFamily } from './resource-definition.ts';
import { GCP_RESOURCE_DEFINITIONS } from './services/index.ts';
import { compileGcpPathTemplate, type GcpPathTemplate, type PartialGcpPathParts } from './template.ts';

/** A definition, with what is computed once for all its resources. */
export interface CompiledGcpDefinition extends GcpResourceDefinition {
  /** The service and the path, the same for both shapes of one resource type. */
  id: string;
  template: GcpPathTemplate;
  /** What an asset's name is read with. For a resource inside another, the parent's path. */
  assetTemplate: GcpPathTemplate;
  types: Map<string, CompiledGcpType>;
  typeNames: string[];
  getKey(parts: PartialGcpPathParts): string | null;
}

export interface CompiledGcpType extends GcpTerraformType {
  kind: CompiledGcpDefinition;
  /** The fields for a resource that no state records. */
  sourceFields: GcpField[];
  /** Whether some field is compared in a way that depends on the resource. */
  fieldsVary: boolean;
  /** The fields that hold the names of environment variables. */
  envFields: GcpField[];
  labelsField: string | null;
}

export interface IamType extends IamFamily {
  kind: CompiledGcpDefinition;
  authority: (typeof IAM_SUFFIXES)[number];
}

export const IAM_SUFFIXES = ['member', 'binding', 'policy'] as const;

function compileDefinition(definition: GcpResourceDefinition): CompiledGcpDefinition {
  const { assetType, path, within, variants = [] } = definition;
  const service = assetType.slice(0, assetType.indexOf('.'));
  const template = compileGcpPathTemplate(path);
  const kind: CompiledGcpDefinition = {
    ...definition,
    id: `${service}/${path}`,
    template,
    assetTemplate: within ? compileGcpPathTemplate(path.split('/').slice(0, -2).join('/')) : template,
    types: new Map(),
    typeNames: [definition, ...variants].map(({ type }) => type),
    getKey(parts) {
      const resourcePath = template.fill(parts);
      return resourcePath === null ? null : `${service}/${resourcePath}`;
    },
  };
  for (const type of [definition, ...variants]) {
    kind.types.set(type.type, {
      ...type,
      kind,
      sourceFields: type.fields.map((field) =>
        field.contentType === 'labels' ? { ...field, agrees: isSubsetOfLiveLabels } : field,
      ),
      fieldsVary: type.fields.some(
        ({ contentType, writtenByOthers }) => contentType === 'env' || contentType === 'names' || writtenByOthers,
      ),
      envFields: type.fields.filter(({ contentType }) => contentType === 'env'),
      labelsField: type.fields.find(({ contentType }) => contentType === 'labels')?.field ?? null,
    });
  }
  return kind;
}

/** The same fields, each with every key in one order. V8 reads objects of one shape several times faster. */
export const normalizeFieldShapes = memoize((fields: GcpField[]): GcpField[] =>
  fields.map(
    (each) =>
      ({
        field: each.field,
        live: each.live,
        declared: each.declared,
        severity: each.severity,
        rule: each.rule,
        apiDefault: each.apiDefault,
        onlyIfInCode: each.onlyIfInCode,
        agrees: each.agrees,
        tolerate: each.tolerate,
        ignoredBy: each.ignoredBy,
        allowlistPaths: each.allowlistPaths,
        mayBeMasked: each.mayBeMasked,
        writtenByOthers: each.writtenByOthers,
        displayReader: each.displayReader,
        link: each.link,
        filter: each.filter,
        contentType: each.contentType,
      }) satisfies Record<keyof GcpField, unknown>,
  ),
);

export const COMPILED_GCP_DEFINITIONS: readonly CompiledGcpDefinition[] =
  GCP_RESOURCE_DEFINITIONS.map(compileDefinition);

export const DEFINITIONS_BY_ASSET_TYPE: ReadonlyMap<string, CompiledGcpDefinition[]> = Map.groupBy(
  COMPILED_GCP_DEFINITIONS,
  ({ assetType }) => assetType,
);

/** Where a resource type has two shapes, a type belongs to the first. */
export const GCP_TERRAFORM_TYPES: ReadonlyMap<string, CompiledGcpType> = new Map(
  COMPILED_GCP_DEFINITIONS.toReversed().flatMap(({ types }) => [...types]),
);

export const IAM_TYPES: ReadonlyMap<string, IamType> = new Map(
  COMPILED_GCP_DEFINITIONS.toReversed().flatMap((kind) =>
    (kind.iam ?? []).flatMap((family) =>
      IAM_SUFFIXES.map((authority): [string, IamType] => [
        `${family.prefix}_iam_${authority}`,
        { ...family, kind, authority },
      ]),
    ),
  ),
);

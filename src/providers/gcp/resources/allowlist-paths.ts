import { appendFieldFilter, mergeFieldPaths, selectLeafPaths } from '../../../allowlist/field-path.ts';
import { getReaderPaths, listReaderPaths } from '../../../drift/field.ts';
import { memoize, sortUniqueStrings } from '../../../model/values.ts';
import { listAssetTypeVariants } from '../allowlist/names.ts';
import { getSlotReader } from './naming.ts';
import {
  COMPILED_GCP_DEFINITIONS,
  type CompiledGcpDefinition,
  type CompiledGcpType,
  DEFINITIONS_BY_ASSET_TYPE,
  IAM_SUFFIXES,
  IAM_TYPES,
  type IamType,
} from './registry.ts';
import type { GcpSlotReaders } from './resource-definition.ts';
import { DATASET_ACCESS_ATTRIBUTES } from './services/bigquery.ts';
import { MODEL_GARDEN_ATTRIBUTES, VERTEX_MODEL_SHAPES } from './services/vertex.ts';
import type { PathTemplateSlot } from './template.ts';

const GRANT_ATTRIBUTES = {
  member: ['role', 'member', 'condition.title', 'condition.expression'],
  binding: ['role', 'members', 'condition.title', 'condition.expression'],
  policy: ['policy_data|policy'],
};

/** The fields of an IAM policy, which has the same shape for every asset type. */
const IAM_POLICY_FIELDS = [
  'version',
  'bindings.role',
  'bindings.members',
  'bindings.condition.title',
  'bindings.condition.description|description',
  'bindings.condition.expression',
  'auditConfigs.service',
  'auditConfigs.auditLogConfigs.logType',
  'auditConfigs.auditLogConfigs.exemptedMembers',
];

/** Every path in the asset's data that a definition reads, in the allowlist's grammar. */
export function listGcpLivePaths(kind: CompiledGcpDefinition): string[] {
  const { liveNaming = {}, alias, title, typeFor, exposure, deleted, owns, links = {}, details = [], within } = kind;
  const fields = [...kind.types.values()].flatMap((type) => type.fields);
  const readPaths = [
    kind.nameField ?? 'name',
    ...fields.flatMap(({ allowlistPaths, live, filter }) =>
      appendFieldFilter(allowlistPaths?.live ?? getReaderPaths(live), filter),
    ),
    ...listReaderPaths([...Object.values(liveNaming), alias, title?.live, typeFor, exposure, deleted, owns]),
    ...Object.keys(links),
    ...details,
  ];
  const leafPaths = selectLeafPaths(readPaths);
  return mergeFieldPaths(within ? leafPaths.map((path) => `${within}.${path}`) : leafPaths);
}

/** Not the project and the location, which every type retains, and some take from their parent instead. */
function listNamingPaths(slots: PathTemplateSlot[], naming: GcpSlotReaders = {}): string[] {
  const identitySlots = slots.filter(({ name }) => name !== 'project' && name !== 'location');
  return listReaderPaths([...identitySlots.map((slot) => getSlotReader(slot, naming)), ...Object.values(naming)]);
}

/** Every attribute that is read from a Terraform type. */
function listDeclaredPaths({ kind, naming, fields, attributes = [] }: CompiledGcpType): string[] {
  return mergeFieldPaths([
    ...listNamingPaths(kind.template.slots, naming),
    ...listReaderPaths([kind.title?.declared]),
    ...fields.flatMap(({ allowlistPaths, field, declared = field, filter }) =>
      appendFieldFilter(allowlistPaths?.declared ?? getReaderPaths(declared), filter),
    ),
    ...attributes,
  ]);
}

function listGrantPaths({ kind, naming, authority }: IamType): string[] {
  return sortUniqueStrings([...listNamingPaths(kind.template.slots.slice(-1), naming), ...GRANT_ATTRIBUTES[authority]]);
}

/** The attributes that say which resource a block of this type means. */
export const listIdentityPaths = memoize((type: CompiledGcpType | IamType): string[] => [
  ...['project', 'location', 'region', 'zone', 'name_prefix'],
  ...('authority' in type
    ? listGrantPaths(type)
    : [...listNamingPaths(type.kind.template.slots, type.naming), ...listReaderPaths([type.kind.title?.declared])]),
]);

/**
 * The fields that `npm run allowlists` writes: `shapes` has the live paths by asset type, and `types` has the
 * attributes by Terraform type or by a suffix such as `*_iam_member`.
 */
export function listRequiredGcpPaths(): { shapes: Map<string, string[]>; types: Map<string, string[]> } {
  const shapes = new Map(Object.entries({ iam_policy: IAM_POLICY_FIELDS, ...VERTEX_MODEL_SHAPES }));
  const types = new Map(Object.entries({ ...DATASET_ACCESS_ATTRIBUTES, ...MODEL_GARDEN_ATTRIBUTES }));
  const addPaths = (pathsByName: Map<string, string[]>, name: string, additionalPaths: string[]): void => {
    pathsByName.set(name, mergeFieldPaths([...(pathsByName.get(name) ?? []), ...additionalPaths]));
  };
  for (const { assetType, types: terraformTypes } of COMPILED_GCP_DEFINITIONS) {
    // A list call for one asset type also returns its variants, such as regional disks, and projects all with one shape.
    const definitions = listAssetTypeVariants(assetType).flatMap((type) => DEFINITIONS_BY_ASSET_TYPE.get(type) ?? []);
    addPaths(shapes, assetType, definitions.flatMap(listGcpLivePaths));
    // The full name of an item in a Compute Engine list is derived from `selfLink`.
    if (assetType.startsWith('compute.googleapis.com/')) addPaths(shapes, assetType, ['selfLink']);
    for (const [name, type] of terraformTypes) addPaths(types, name, listDeclaredPaths(type));
  }
  for (const suffix of IAM_SUFFIXES) addPaths(types, `*_iam_${suffix}`, GRANT_ATTRIBUTES[suffix]);
  for (const [name, type] of IAM_TYPES) addPaths(types, name, listGrantPaths(type));
  return { shapes, types };
}

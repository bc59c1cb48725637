// Checks every path that the definitions read, and every path that the allowlists retain, against the vendors' own
// schemas.
// Usage: node scripts/gcp/check-schemas.ts DISCOVERY_DIRECTORY PROVIDER_SCHEMA.json
import { loadAllowlist } from '../../src/allowlist/calls.ts';
import { parseFieldPath } from '../../src/allowlist/field-path.ts';
import { applyProjection, compileFields } from '../../src/allowlist/projection.ts';
import { loadTerraformAllowlist } from '../../src/allowlist/terraform.ts';
import type { Json } from '../../src/model/json.ts';
import { listRequiredGcpPaths } from '../../src/providers/gcp/resources/allowlist-paths.ts';
import { DEFINITIONS_BY_ASSET_TYPE } from '../../src/providers/gcp/resources/registry.ts';
import { createDiscoverySchemaLoader } from './discovery.ts';
import { buildMarkedBlock, getAttributeAtPath, loadProviderSchema } from './provider-schema.ts';

const [discoveryDirectory, schemaFile] = process.argv.slice(2);
if (!discoveryDirectory || !schemaFile) {
  console.error('Usage: check-schemas.ts DISCOVERY_DIRECTORY PROVIDER_SCHEMA.json');
  process.exit(2);
}

const requiredPaths = listRequiredGcpPaths();
const problems: string[] = [];
const getAssetSchema = createDiscoverySchemaLoader(discoveryDirectory);
const { shapes } = loadAllowlist('gcp');
let livePathCount = 0;
for (const assetType of DEFINITIONS_BY_ASSET_TYPE.keys()) {
  const paths = requiredPaths.shapes.get(assetType) ?? [];
  for (const path of new Set([...paths, ...(shapes[assetType] ?? [])])) {
    livePathCount += 1;
    const schema = getAssetSchema(assetType).at(path);
    if (!schema) problems.push(`${assetType}: no field ${path}`);
    else if (schema.type === 'object' && !path.includes('|')) problems.push(`${assetType}: ${path} is an object`);
  }
}

const resources = loadProviderSchema(schemaFile);
const { lists, getFields: getAllowedFields } = loadTerraformAllowlist();
let attributeCount = 0;
for (const type of new Set([
  ...requiredPaths.types.keys().filter((name) => !name.startsWith('*')),
  ...Object.keys(lists).filter((name) => /^google_./.test(name)),
])) {
  const block = resources[type]?.block;
  if (!block) problems.push(`No resource type ${type}`);
  for (const path of block ? new Set([...(requiredPaths.types.get(type) ?? []), ...(lists[type] ?? [])]) : []) {
    attributeCount += 1;
    const attribute = block && getAttributeAtPath(block, path);
    if (!attribute) problems.push(`${type}: no attribute ${path}`);
    else if (!path.includes('|') && attribute.holds === 'keys') problems.push(`${type}: ${path} is a block or a map`);
  }
}

// Every field that the vendors describe gets a marker that contains its path. Only listed paths may retain theirs.
let markerCount = 0;
function checkMarkers(name: string, markedResource: Json, retainedPaths: string[]): void {
  const extractMarkers = (value: Json | undefined): string[] =>
    JSON.stringify(value ?? null).match(/(?<=MARKER )[^"]+/g) ?? [];
  markerCount += extractMarkers(markedResource).length;
  const untransformedPaths = retainedPaths
    .filter((path) => !path.includes('|'))
    .map((path) => parseFieldPath(path).steps.join('.'));
  for (const path of extractMarkers(applyProjection(markedResource, compileFields(retainedPaths)))) {
    if (!untransformedPaths.includes(path) && !untransformedPaths.includes(path.replace(/\w+$/, '*')))
      problems.push(`${name}: the marker in ${path} is retained`);
  }
}
for (const assetType of DEFINITIONS_BY_ASSET_TYPE.keys())
  checkMarkers(assetType, getAssetSchema(assetType).annotatedActivities(), shapes[assetType] ?? []);
for (const [type, { block }] of Object.entries(resources)) {
  checkMarkers(type, buildMarkedBlock(block), getAllowedFields(type));
  for (const path of getAllowedFields(type)) {
    if (!path.includes('|') && getAttributeAtPath(block, path)?.sensitive)
      problems.push(`${type}: ${path} is sensitive`);
  }
}

for (const problem of problems) console.error(problem);
console.log(
  `${livePathCount} live paths of ${DEFINITIONS_BY_ASSET_TYPE.size} asset types, ${attributeCount} attributes and ${markerCount} markers: ${problems.length} problems`,
);
process.exitCode = problems.length === 0 ? 0 : 1;

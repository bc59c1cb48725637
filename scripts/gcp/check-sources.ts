// Compares Terraform source, with no state, against the assets that Google's own converter derives from that source.
// This checks how people write values, which a state never shows.
// Usage: node scripts/gcp/check-sources.ts terraform-google-conversion/tfplan2cai/testdata/templates

import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { JsonObject } from '../../src/model/json.ts';
import { DEFINITIONS_BY_ASSET_TYPE } from '../../src/providers/gcp/resources/registry.ts';
import { TERRAFORM_HINTS } from '../../src/providers/registry.ts';
import { readTerraform } from '../../src/terraform/index.ts';
import { walkWorkspace } from '../../src/workspace/walk.ts';
import { buildGcpAsset, computeScenarioFindings, PROJECT } from '../../test/providers/gcp/drift/scenario.ts';

const [templateDirectory] = process.argv.slice(2);
if (!templateDirectory) {
  console.error('Usage: check-sources.ts DIRECTORY');
  process.exit(2);
}

/** The files are Go templates. */
function renderTemplate(file: string): string {
  return readFileSync(file, 'utf8')
    .replace(/\{\{if [\s\S]*?\{\{end\}\}/g, '')
    .replaceAll('{{.Provider.project}}', PROJECT)
    .replace(/\{\{.*?\}\}/g, '1');
}

const inputs = { roots: [], states: [], plans: [], variables: [], workspaces: [] };
const root = mkdtempSync(join(tmpdir(), 'stocktake-sources-'));
let [matchedCount, fieldCount, differenceCount] = [0, 0, 0];
for (const name of readdirSync(templateDirectory).filter((file) => file.endsWith('.tf'))) {
  const expected = join(templateDirectory, name.replace(/\.tf$/, '.json'));
  if (!existsSync(expected)) continue;
  writeFileSync(join(root, 'main.tf'), renderTemplate(join(templateDirectory, name)));
  const { resources } = await readTerraform({
    providers: TERRAFORM_HINTS,
    tree: walkWorkspace(root),
    inputs,
    stacks: [],
    captures: null,
  });
  const converted: { name: string; asset_type: string; resource?: { data: JsonObject } }[] = JSON.parse(
    renderTemplate(expected),
  );
  const assets = converted.flatMap(({ name: fullName, asset_type: type, resource }) =>
    resource && DEFINITIONS_BY_ASSET_TYPE.has(type)
      ? [buildGcpAsset(type, fullName.replace(/^\/\/[^/]+\//, ''), resource.data)]
      : [],
  );
  for (const { address, verdict, differences, compared_fields: compared } of computeScenarioFindings({
    assets,
    terraform: resources,
  })) {
    if (verdict !== 'in_sync' && verdict !== 'changed') continue;
    matchedCount += 1;
    fieldCount += compared.length;
    differenceCount += differences.length;
    for (const { field, code, live } of differences)
      console.error(`${name} ${address} ${field}: ${JSON.stringify([code, live])}`);
  }
}
rmSync(root, { recursive: true });
console.log(`${matchedCount} resources matched and ${fieldCount} fields compared: ${differenceCount} differ`);

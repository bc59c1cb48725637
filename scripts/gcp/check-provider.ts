// Has the real Google provider import live resources by the ids that stocktake offers, and checks that stocktake finds
// each one in sync with the state that the provider wrote. Needs `terraform` on PATH, with the provider installable.
// Usage: node scripts/gcp/check-provider.ts PROVIDER_SCHEMA.json --discovery DIRECTORY [--write PAIRS.json]
//        node scripts/gcp/check-provider.ts PROVIDER_SCHEMA.json --traffic DIRECTORY
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { JsonObject } from '../../src/model/json.ts';
import {
  buildDeclaredResource,
  buildGcpAsset,
  buildGcpPolicy,
  buildScenarioDriftInput,
  computeScenarioFindings,
} from '../../test/providers/gcp/drift/scenario.ts';
import { createDiscoverySchemaLoader } from './discovery.ts';
import { buildSampleResponses, SAMPLE_GRANT } from './provider-responses.ts';
import type { GcpResourceSample } from './sample.ts';
import { buildSyntheticSamples } from './synthetic.ts';
import { importResources, type TerraformImportResult } from './terraform-import.ts';
import { readTrafficSamples } from './traffic.ts';

const stringOption = { type: 'string' } as const;
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    discovery: stringOption,
    traffic: stringOption,
    write: stringOption,
    only: stringOption,
    keep: stringOption,
  },
});
const [schemaFile] = positionals;
if (!schemaFile || !(flags.discovery ?? flags.traffic)) {
  console.error(
    'Usage: check-provider.ts PROVIDER_SCHEMA.json (--discovery DIRECTORY [--write FILE] | --traffic DIRECTORY) [--only PATTERN]',
  );
  process.exit(2);
}

const samples = (
  flags.traffic
    ? readTrafficSamples(flags.traffic)
    : buildSyntheticSamples(createDiscoverySchemaLoader(flags.discovery!))
).filter(
  // The provider speaks gRPC to Bigtable.
  ({ kind, origin }) => !kind.id.startsWith('bigtable') && new RegExp(flags.only ?? '').test(`${kind.type} ${origin}`),
);

function buildScenario({ kind, path, data, project, projectNumber }: GcpResourceSample) {
  const live = buildGcpAsset(kind.assetType, path, data, { project });
  const grants = buildGcpPolicy(kind.assetType, path, [{ role: SAMPLE_GRANT.role, members: [SAMPLE_GRANT.member] }]);
  return {
    projects: [project],
    numbers: { [project]: projectNumber ?? '1000' },
    assets: [live],
    policies: kind.iam && !flags.traffic ? [{ ...grants, project }] : [],
  };
}

const cases = samples.flatMap((sample, index) => {
  const scenario = buildScenario(sample);
  return buildScenarioDriftInput(scenario).live.flatMap(
    ({ kind, key, type, terraformTypes = [], importId }, position) => {
      const isGrant = kind.startsWith('iam ');
      if (importId === null || (isGrant ? sample.origin !== 'first' : kind !== sample.kind.id)) return [];
      const types = isGrant
        ? [type]
        : flags.traffic
          ? [type]
          : terraformTypes.filter((each) => each === type || /cloud_run|ssl_cert|app_version/.test(each));
      return types.map((each) => ({
        sample,
        world: scenario,
        key,
        type: each,
        address: `${each}.r${index}_${position}`,
        id: each === 'google_cloud_run_service' ? `us-east1/${sample.project}/sample` : importId,
      }));
    },
  );
});

const workDirectory = flags.keep ?? mkdtempSync(join(tmpdir(), 'stocktake-provider-'));
const providers = JSON.parse(readFileSync(schemaFile, 'utf8')).provider_schemas;
const settings = Object.keys(
  Object.values<{ provider: { block: { attributes: object } } }>(providers)[0]!.provider.block.attributes,
);
const endpoints = settings.filter((name) => name.endsWith('_custom_endpoint'));
const responses = new Map(samples.flatMap(buildSampleResponses));
const states = new Map<string, JsonObject>();
const errors: TerraformImportResult['errors'] = [];
// The provider crashes on some responses, which loses the entire plan, so the largest services have their own.
for (const [service, group] of Map.groupBy(
  cases,
  ({ sample }) => /^(?:compute|container|sqladmin)/.exec(sample.kind.id)?.[0] ?? 'others',
)) {
  const imported = await importResources(group, responses, endpoints, join(workDirectory, service));
  for (const [address, state] of imported.states) states.set(address, state);
  errors.push(...imported.errors);
}
if (!flags.keep) rmSync(workDirectory, { recursive: true });

const pairs = [];
let falsePositiveCount = 0;
for (const { sample, world: scenario, key, type, address, id } of cases) {
  const state = states.get(address);
  if (!state) {
    const error = errors.find(
      ({ address: errorAddress, summary }) =>
        errorAddress === address || summary.includes(address) || summary.includes(`${sample.project}/`),
    );
    console.error(`not imported: ${type} (${sample.origin}) ${id}: ${error?.summary}`);
    continue;
  }
  const resource = buildDeclaredResource(address, { state });
  const finding = computeScenarioFindings({ ...scenario, terraform: [resource] }).find(
    (each) => each.address === address,
  );
  if (finding?.verdict !== 'in_sync' || finding.id !== `gcp:${key}`) {
    falsePositiveCount += 1;
    console.error(
      `false alarm: ${type} (${sample.origin}) ${finding?.verdict} ${finding?.id}`,
      JSON.stringify(finding?.differences.map(({ field, state, live }) => [field, state, live])),
    );
  }
  const { assetType, data } = scenario.assets[0]!;
  pairs.push({
    type,
    variant: sample.origin,
    project: sample.project,
    assetType,
    path: sample.path,
    importId: id,
    data,
    state: resource.state,
  });
}

if (flags.write) writeFileSync(flags.write, `[\n${pairs.map((pair) => JSON.stringify(pair)).join(',\n')}\n]\n`);
const types = new Set(pairs.map(({ type }) => type));
console.log(`${pairs.length} of ${cases.length} imported, of ${types.size} types; ${falsePositiveCount} false alarms`);
process.exitCode = falsePositiveCount === 0 ? 0 : 1;

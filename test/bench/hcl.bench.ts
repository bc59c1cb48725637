// Reading Terraform: parsing beside @cdktn/hcl2json, and whole workspaces beside a bare JSON.parse. Times are CPU time.
// With a directory as its argument, the parsing is measured on that directory's .tf files.

import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from '@cdktn/hcl2json';
import { TERRAFORM_HINTS } from '../../src/providers/registry.ts';
import { parseNativeSyntax } from '../../src/terraform/hcl/native.ts';
import { HclSourceFile } from '../../src/terraform/hcl/syntax.ts';
import { readTerraform } from '../../src/terraform/index.ts';
import { walkWorkspace } from '../../src/workspace/walk.ts';
import { CONFIGURATIONS_DIRECTORY } from '../terraform/support/plans.ts';

/** Milliseconds of the first round, which pays for compiling, and of the best. */
async function measureCpuTime(roundCount: number, runTask: () => unknown) {
  const times: number[] = [];
  for (let round = 0; round < roundCount; round++) {
    const before = process.cpuUsage();
    await runTask();
    const { user, system } = process.cpuUsage(before);
    times.push((user + system) / 1000);
  }
  return { first: times[0], best: Math.min(...times) };
}

function readSources(directory: string): string[] {
  const paths = readdirSync(directory, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.tf'));
  return paths.map((path) => readFileSync(join(directory, path), 'utf8'));
}

function buildStateJson(count: number, prefix: string): string {
  const resources = Array.from({ length: count }, (_, index) => {
    const name = `${prefix}-${index}`;
    const labels = { team: 'shop', stage: 'prod' };
    const attributes = {
      ...{
        id: name,
        name,
        project: 'shop',
        location: 'EU',
        storage_class: 'STANDARD',
        url: `gs://${name}`,
        force_destroy: false,
      },
      ...{
        self_link: `https://www.googleapis.com/storage/v1/b/${name}`,
        labels,
        effective_labels: labels,
        terraform_labels: labels,
      },
      ...{
        autoclass: [],
        cors: [],
        encryption: [],
        lifecycle_rule: [],
        logging: [],
        website: [],
        versioning: [{ enabled: true }],
      },
      ...{
        soft_delete_policy: [{ effective_time: '2026-01-01T00:00:00Z', retention_duration_seconds: 604800 }],
        timeouts: null,
      },
    };
    const instances = [{ schema_version: 3, attributes, sensitive_attributes: [], private: 'A'.repeat(200) }];
    return {
      mode: 'managed',
      type: 'google_storage_bucket',
      name: `b${index}`,
      provider: 'provider["hashicorp/google"]',
      instances,
    };
  });
  return JSON.stringify({ version: 4, terraform_version: '1.9.0', serial: 1, resources }, null, 2);
}

async function measureTerraformRead(files: Record<string, string>, expected: number, roundCount: number) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'stocktake-bench-')));
  try {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(join(directory, name, '..'), { recursive: true });
      writeFileSync(join(directory, name), text);
    }
    const inputs = { roots: [], states: [], plans: [], variables: [], workspaces: [] };
    return await measureCpuTime(roundCount, async () => {
      const { resources } = await readTerraform({
        providers: TERRAFORM_HINTS,
        tree: walkWorkspace(directory),
        inputs,
        stacks: [],
        captures: null,
      });
      if (resources.length !== expected) throw new Error(`Read ${resources.length} resources, not ${expected}`);
    });
  } finally {
    rmSync(directory, { recursive: true });
  }
}

const buildBucketBlock = (index: number) =>
  `resource "google_storage_bucket" "b${index}" {\n  name     = "\${local.prefix}-${index}"\n  location = "EU"\n  labels   = merge(local.labels, { stage = "prod" })\n  versioning {\n    enabled = true\n  }\n}\n`;
const locals = 'locals {\n  prefix = "shop"\n  labels = { team = "shop" }\n}\n';
const main = locals + Array.from({ length: 2000 }, (_, index) => buildBucketBlock(index)).join('\n');
const rootTiming = await measureTerraformRead(
  { 'main.tf': main, 'terraform.tfstate': buildStateJson(2000, 'shop') },
  2000,
  10,
);
console.log(
  `2,000 resources, source and state: ${rootTiming.best.toFixed(0)} ms (${rootTiming.first.toFixed(0)} ms the first time)`,
);

const sourceTexts = readSources(process.argv[2] ?? CONFIGURATIONS_DIRECTORY);
const sources = process.argv[2] ? sourceTexts : Array.from({ length: 50 }, () => sourceTexts).flat();
const megabytes = sources.reduce((sum, text) => sum + Buffer.byteLength(text), 0) / 1e6;
const nativeTiming = await measureCpuTime(8, () =>
  sources.map((text) => parseNativeSyntax(new HclSourceFile('main.tf', text))),
);
const hcl2jsonTiming = await measureCpuTime(2, async () => {
  for (const text of sources) await parse('main.tf', text);
});
const formatThroughput = (milliseconds: number) => `${((megabytes * 1000) / milliseconds).toFixed(1)} MB/s`;
console.log(
  `Parsing ${sources.length} files, ${megabytes.toFixed(1)} MB: ${formatThroughput(nativeTiming.best)} (${formatThroughput(nativeTiming.first)} the first time)`,
);
console.log(
  `@cdktn/hcl2json: ${formatThroughput(hcl2jsonTiming.best)}, so ${(hcl2jsonTiming.best / nativeTiming.best).toFixed(0)} times as long`,
);

const states = Object.fromEntries(
  Array.from({ length: 200 }, (_, index) => [`s${index}/terraform.tfstate`, buildStateJson(500, `s${index}`)]),
);
const bytes = Object.values(states).map((text) => Buffer.from(text));
const baselineTiming = await measureCpuTime(2, () => {
  for (const content of bytes) JSON.parse(content.toString());
});
const statesTiming = await measureTerraformRead(states, 100_000, 2);
console.log(
  `200 states, 100,000 resources: ${statesTiming.best.toFixed(0)} ms, ${(statesTiming.best / baselineTiming.best).toFixed(1)} times a bare JSON.parse`,
);

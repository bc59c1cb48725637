// Reads every directory of the module collections given as a root with no inputs, and reports what is known of it.

import { realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parse } from '@cdktn/hcl2json';
import { Unknown } from '../../src/model/partial.ts';
import { TERRAFORM_HINTS } from '../../src/providers/registry.ts';
import { parseHclFile } from '../../src/terraform/config/parse.ts';
import { TerraformFiles } from '../../src/terraform/files.ts';
import { readTerraform } from '../../src/terraform/index.ts';
import { walkWorkspace } from '../../src/workspace/walk.ts';

let hasFailed = false;
for (const collection of process.argv.slice(2).map((path) => realpathSync(path))) {
  const tree = walkWorkspace(collection);
  const paths = tree.files.map(({ path }) => path).filter((path) => /\.(?:tf|tofu|tfvars)(?:\.json)?$/.test(path));
  const counts = {
    files: paths.length,
    'with errors': 0,
    'unlike hcl2json': 0,
    directories: 0,
    resources: 0,
    counted: 0,
    named: 0,
    'partly named': 0,
    unnamed: 0,
    warnings: 0,
  };

  for (const path of paths) {
    const { problems, blocks, source } = parseHclFile(
      new TerraformFiles(collection, { roots: [], states: [], plans: [], variables: [], workspaces: [] }),
      join(collection, path),
      path.includes('.tfvars') ? 'var_file' : 'source',
    );
    const referenceResult = source.syntax === 'json' ? undefined : await parse(path, source.text).catch(() => null);
    const labels = Object.entries(referenceResult?.resource ?? {}).flatMap(([type, resourcesByLabel]) =>
      Object.keys(resourcesByLabel as object).map((label) => `${type},${label}`),
    );
    const parsedLabels = new Set(blocks.filter(({ type }) => type === 'resource').map((block) => String(block.labels)));
    const isEquivalent =
      referenceResult === undefined ||
      (referenceResult === null
        ? problems.length > 0
        : problems.length === 0 && String(labels.sort()) === String([...parsedLabels].sort()));
    counts['with errors'] += Number(problems.length > 0);
    counts['unlike hcl2json'] += Number(!isEquivalent);
    hasFailed ||= !isEquivalent;
    if (problems.length > 0 || !isEquivalent) console.log(`  ${path}:${problems[0]?.line} ${problems[0]?.message}`);
  }

  const roots = [
    ...new Set(paths.filter((path) => !path.includes('.tfvars')).map((path) => join(collection, posix.dirname(path)))),
  ];
  const inputs = { roots, states: [], plans: [], variables: [], workspaces: [] };
  const { resources, diagnostics } = await readTerraform({
    providers: TERRAFORM_HINTS,
    tree,
    inputs,
    stacks: [],
    captures: null,
  });
  const unknowns = diagnostics.filter(
    ({ messages }) => [messages?.message].flat()[0]?.code === 'terraform.value_unknown',
  );
  for (const { file, line, message } of unknowns) console.log(`  ${file}:${line} ${message}`);
  for (const { instances, code } of resources) {
    counts.counted += Number(instances === 'one');
    if (typeof code?.name === 'string') counts.named += 1;
    else if (code?.name instanceof Unknown) counts[code.name.fragments.length > 0 ? 'partly named' : 'unnamed'] += 1;
  }
  console.log(
    posix.basename(collection),
    JSON.stringify({ ...counts, directories: roots.length, resources: resources.length, warnings: unknowns.length }),
  );
}
process.exitCode = hasFailed ? 1 : 0;

import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { insertGeneratedTables } from '../../../../scripts/gcp/kind-tables.ts';
import { loadAllowlist } from '../../../../src/allowlist/calls.ts';
import { isPathRetained, parseFieldPath } from '../../../../src/allowlist/field-path.ts';
import { loadTerraformAllowlist } from '../../../../src/allowlist/terraform.ts';
import { getReaderPaths } from '../../../../src/drift/field.ts';
import { resolvePackagePath } from '../../../../src/model/package.ts';
import { isObject } from '../../../../src/model/values.ts';
import { listRequiredGcpPaths } from '../../../../src/providers/gcp/resources/allowlist-paths.ts';
import {
  COMPILED_GCP_DEFINITIONS,
  GCP_TERRAFORM_TYPES,
  IAM_TYPES,
} from '../../../../src/providers/gcp/resources/registry.ts';
import {
  buildDeclaredResource,
  buildGcpAsset,
  buildGcpPolicy,
  buildScenarioDriftInput,
  computeScenarioFindings,
} from './scenario.ts';
import { buildUnimportedPairs } from './unimported.ts';

// Each pair is a resource built from Google's discovery documents, and the state that the real provider wrote when it
// imported that resource: see scripts/gcp/check-provider.ts. `first` and `second` differ in every field.
// A bare word in a filter is text to search for, which is masked, so each becomes the value of a structural field.
const imported = JSON.parse(
  readFileSync(new URL('fixtures/provider-pairs.json', import.meta.url), 'utf8'),
  (key, value) => (key === 'filter' && typeof value === 'string' && value !== '' ? `resource.type=${value}` : value),
);
const pairs = [...imported, ...buildUnimportedPairs(imported)];
const { shapes } = loadAllowlist('gcp');
const attributes = loadTerraformAllowlist();
const MARKER = 'MARKER-5f1c';

/** Arguments that an import leaves out of the state, because the API does not return them as they were written. */
const ARGUMENTS = {
  google_compute_instance: { desired_status: 'RUNNING' },
  google_compute_instance_from_template: { desired_status: 'RUNNING' },
  google_container_cluster: {
    min_master_version: '1.31',
    node_config: [{ machine_type: 'e2-small', disk_size_gb: 5 }],
  },
  google_container_node_pool: { node_count: 5 },
};

function computePairFinding(pair, { data = pair.data, asSource = false } = {}) {
  const address = `${pair.type}.sample`;
  const live = buildGcpAsset(pair.assetType, pair.path, data, { project: pair.project });
  const grant = {
    ...buildGcpPolicy(pair.assetType, pair.path, [{ role: 'roles/viewer', members: ['user:auditor@example.com'] }]),
    project: pair.project,
  };
  const terraform = [
    buildDeclaredResource(address, {
      state: pair.state,
      ...(asSource && { code: { ...pair.state, ...(pair.variant === 'first' && ARGUMENTS[pair.type]) } }),
    }),
  ];
  const findings = computeScenarioFindings({
    projects: [pair.project],
    assets: [live],
    policies: IAM_TYPES.has(pair.type) ? [grant] : [],
    terraform,
  });
  return findings.find((finding) => finding.address === address);
}

/** `target` with what `source` has at a path. */
function replaceAtPath(target, source, [step, ...rest]) {
  if (step === undefined || step === '*') return source;
  if (Array.isArray(target)) return target.map((item, index) => replaceAtPath(item, source?.[index], [step, ...rest]));
  const { [step]: current, ...others } = target ?? {};
  const value = replaceAtPath(current, source?.[step], rest);
  return value === undefined ? others : { ...others, [step]: value };
}

/** Puts a marker beside every field, and in every map that retains only its names. */
function insertMarkers(value, path, lists) {
  if (Array.isArray(value)) return value.map((item) => insertMarkers(item, path, lists));
  if (!isObject(value) || lists.includes(`${path}*`) || lists.includes(`${path}*|present`)) return value;
  if (lists.includes(`${path.slice(0, -1)}|keys`)) return { NAME: MARKER };
  const entries = Object.entries(value).map(([key, item]) => [key, insertMarkers(item, `${path}${key}.`, lists)]);
  return { ...Object.fromEntries(entries), value_: MARKER, unheardOf: { nested: [MARKER] } };
}

describe('the resource definitions', () => {
  const requiredPaths = listRequiredGcpPaths();

  it('match at least 125 Terraform types, counting the three IAM types of a parent as one', () => {
    expect(GCP_TERRAFORM_TYPES.size + IAM_TYPES.size / 3).toBeGreaterThanOrEqual(125);
  });

  it('read nothing that the allowlists drop', () => {
    const listDroppedPaths = (paths, retainedFields) =>
      paths.filter((path) => !isPathRetained(retainedFields ?? [], path));
    expect([...requiredPaths.shapes].flatMap(([type, paths]) => listDroppedPaths(paths, shapes[type]))).toEqual([]);
    expect(
      [...requiredPaths.types].flatMap(([type, paths]) =>
        listDroppedPaths(paths, attributes.getFields(type.replace('*', 'google_project'))),
      ),
    ).toEqual([]);
  });

  it('retain no field whose name says that it holds a secret or a command', () => {
    const secretFieldPattern =
      /(?:^|\.)(?:\w*[pP]assword|private_?[kK]ey|client_?[kK]ey|shared_?[sS]ecret\w*|\w*[tT]oken|command|args|body|env\.value|items\.value)$/;
    const google = Object.entries(attributes.lists).filter(([type]) => !type.startsWith('heroku'));
    expect(
      [...Object.entries(shapes), ...google].flatMap(([, paths]) =>
        paths.filter((path) => secretFieldPattern.test(path)),
      ),
    ).toEqual([]);
  });

  it('are listed in the manual as they are', () => {
    const page = readFileSync(resolvePackagePath('docs/gcp-kinds.md'), 'utf8');
    expect(page, 'Run: node scripts/gcp/write-type-tables.ts').toBe(insertGeneratedTables(page));
  });

  it('have a fixture for every type', () => {
    const covered = new Set(pairs.map(({ type, assetType }) => `${type} ${assetType}`));
    const expectedPairs = COMPILED_GCP_DEFINITIONS.flatMap(({ typeNames, iam = [], assetType }) => [
      ...typeNames.map((type) => `${type} ${assetType}`),
      ...iam
        .slice(0, assetType.endsWith('/CloudFunction') ? 0 : 1)
        .map(({ prefix }) => `${prefix}_iam_member ${assetType}`),
    ]);
    expect(expectedPairs.filter((each) => !covered.has(each))).toEqual([]);
  });
});

describe.each(pairs.filter(({ variant }) => variant === 'first'))('$type as $assetType', (first) => {
  const variants = pairs.filter(({ type, assetType }) => type === first.type && assetType === first.assetType);
  const type = COMPILED_GCP_DEFINITIONS.find(
    ({ assetType, types }) => assetType === first.assetType && types.has(first.type),
  )?.types.get(first.type);

  it('is in sync when nothing has changed', () => {
    for (const pair of variants.filter(({ state }) => state)) {
      expect(computePairFinding(pair)).toMatchObject({ verdict: 'in_sync', differences: [] });
      if (type)
        expect(computePairFinding(pair, { asSource: true })).toMatchObject({ verdict: 'in_sync', differences: [] });
    }
  });

  if (type?.fields.length)
    it('finds a change to each compared field', () => {
      const second = variants.find(({ variant }) => variant === 'second');
      const other = JSON.parse(JSON.stringify(second.data).replaceAll(second.project, first.project));
      const undetectedFields = type.fields.filter(({ field, live, allowlistPaths }) => {
        const paths = (allowlistPaths?.live ?? getReaderPaths(live)).map(
          (path) => parseFieldPath(type.kind.within ? `${type.kind.within}.${path}` : path).steps,
        );
        const data = paths.reduce((changed, steps) => replaceAtPath(changed, other, steps), first.data);
        const { differences, reason, compared_fields: compared } = computePairFinding(first, { data, asSource: true });
        return (
          !differences.some((difference) => difference.field === field) &&
          !(reason === 'expected_growth' && compared.includes(field))
        );
      });
      expect(undetectedFields.map(({ field }) => field)).toEqual([]);
    });

  it('drops a marker in any field that is not listed', () => {
    const live = buildGcpAsset(first.assetType, first.path, insertMarkers(first.data, '', shapes[first.assetType]));
    const resource = buildDeclaredResource(`${first.type}.sample`, {
      state: insertMarkers(first.state, '', attributes.getFields(first.type)),
    });
    expect(JSON.stringify([live.data, resource.state])).not.toContain(MARKER);
  });

  if (first.importId && first.type !== 'google_cloud_run_service')
    it('offers the id by which the provider imported it', () => {
      const { project, assetType, path, data } = first;
      const grant = {
        ...buildGcpPolicy(assetType, path, [{ role: 'roles/viewer', members: ['user:auditor@example.com'] }]),
        project,
      };
      const { live } = buildScenarioDriftInput({
        projects: [project],
        assets: [buildGcpAsset(assetType, path, data, { project })],
        policies: [grant],
      });
      expect(live.map(({ importId }) => importId)).toContain(first.importId);
    });
});

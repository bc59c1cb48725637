import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadAllowlist } from '../../../../src/allowlist/calls.ts';
import { isPathRetained } from '../../../../src/allowlist/field-path.ts';
import { CLI_FILES } from '../../../../src/providers/gcp/allowlist/cli-files.ts';
import { getServiceLists } from '../../../../src/providers/gcp/allowlist/lists.ts';
import { renderCustomRole } from '../../../../src/providers/gcp/allowlist/role.ts';

const allowlist = loadAllowlist('gcp');
const calls = [...allowlist.calls.values()].filter((call) => call.topic === 'inventory' && !call.terraform_state);

it('has no call that writes or returns a secret', () => {
  for (const { id, method, path, permission } of calls) {
    expect(/:(\w+)$/.exec(path)?.[1] ?? 'none', id).toMatch(
      /^(?:none|getIamPolicy|testIamPermissions|searchAllResources)$/,
    );
    expect(method === 'GET' || /:(?:getIamPolicy|testIamPermissions)$/.test(path), id).toBe(true);
    expect(path, id).not.toMatch(/authString|keyString|\/versions/);
    expect(permission, id).toMatch(
      /^\w+\.\w+\.(?:get|list|getIamPolicy|listResource|listIamPolicy|searchAllResources)$/,
    );
  }
});

it('retains the fields by which numeric ids are tied to names', () => {
  const requiredPaths = {
    'iam.googleapis.com/ServiceAccount': ['email'],
    'dns.googleapis.com/ManagedZone': ['name'],
    'cloudresourcemanager.googleapis.com/Project': ['projectId', 'projectNumber', 'lifecycleState'],
  };
  for (const [type, paths] of Object.entries(requiredPaths)) {
    expect(
      paths.filter((path) => !isPathRetained(allowlist.shapes[type], path)),
      type,
    ).toEqual([]);
  }
});

it('has the call behind every list of locations and every gcloud file', () => {
  const referencedCallIds = [
    ...getServiceLists(allowlist).flatMap(({ locations, whole_if }) => locations ?? whole_if ?? []),
    ...CLI_FILES.map(({ call }) => call),
  ];
  expect(referencedCallIds.filter((id) => !allowlist.calls.has(id))).toEqual([]);
});

it('gives a custom role with every permission that a project can hold', () => {
  const { includedPermissions } = parse(renderCustomRole(allowlist).join('\n'));
  const missingPermissions = calls
    .map(({ permission }) => permission)
    .filter((each) => !includedPermissions.includes(each));
  expect(missingPermissions).toEqual(['resourcemanager.projects.list', 'resourcemanager.folders.list']);
  expect(includedPermissions).toContain('serviceusage.services.use');
});

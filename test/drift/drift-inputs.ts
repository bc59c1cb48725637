import { detectDrift } from '../../src/drift/index.ts';
import { NOW } from '../support/capture.ts';

// A cloud with one kind, so that the drift engine is tested apart from any provider.
export function buildLiveResource(name: string, data = {}, overrides = {}) {
  const scope = overrides.scope ?? 'p';
  return {
    kind: 'thing',
    key: `thing/${scope}/${name}`,
    scope,
    location: null,
    name,
    type: 'google_thing',
    data,
    isPathCaptured: () => true,
    evidence: { file: 'capture.json', position: '/0' },
    importId: name,
    defaultVerdict: { verdict: 'unmanaged', reason: 'not_declared', severity: 'medium' },
    ...overrides,
  };
}

export function buildExpectedResource(
  name,
  { fields = [{ field: 'size', live: 'size', severity: 'medium' }], scope = 'p', overrides = {}, ...declared } = {},
) {
  return {
    declared: {
      address: `google_thing.${name}`,
      type: 'google_thing',
      declaredAt: { file: 'main.tf', line: 1 },
      stateFile: declared.state ? 'terraform.tfstate' : null,
      code: null,
      state: null,
      instances: 'one',
      pending: null,
      importId: null,
      ignoreChanges: [],
      notes: [],
      ...declared,
    },
    kind: 'thing',
    key: typeof name === 'string' && typeof scope === 'string' ? `thing/${scope}/${name}` : null,
    scope,
    location: null,
    name,
    getFields: () => fields,
    severity: 'high',
    ...overrides,
  };
}

export function computeDriftReport(expectedResources, live, { blockers = [], ...inputOverrides } = {}) {
  const getCoverage = () => ({ status: 'complete', evidence: null });
  const driftInputs = [
    {
      provider: 'gcp',
      captured: true,
      expectedResources,
      live,
      getCoverage,
      gaps: [],
      diagnostics: [],
      ...inputOverrides,
    },
  ];
  return detectDrift({ driftInputs, blockers, ignore: [], now: NOW }).report;
}

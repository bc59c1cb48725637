import { loadAllowlist } from '../../../../src/allowlist/calls.ts';
import { isPathRetained } from '../../../../src/allowlist/field-path.ts';
import { applyProjection, compileFields } from '../../../../src/allowlist/projection.ts';
import { loadTerraformAllowlist } from '../../../../src/allowlist/terraform.ts';
import type { ListingStatus } from '../../../../src/drift/drift-input.ts';
import { detectDrift } from '../../../../src/drift/index.ts';
import type { DeclaredResource, TerraformAnalysis } from '../../../../src/model/declared.ts';
import type { JsonObject } from '../../../../src/model/json.ts';
import type { PartialObject } from '../../../../src/model/partial.ts';
import { buildGcpDriftInput } from '../../../../src/providers/gcp/drift/index.ts';
import type { GcpAsset, GcpLive, GcpPolicy } from '../../../../src/providers/gcp/drift/live/types.ts';

// Both sides pass through the real allowlists here, so a test also proves that the fields it relies on are retained.
const { shapes } = loadAllowlist('gcp');
const terraformAllowlist = loadTerraformAllowlist();

export const PROJECT = 'shop';
export const PROJECT_NUMBER = '123456789012';
export const COMPUTE = `https://www.googleapis.com/compute/v1/projects/${PROJECT}`;

const EVIDENCE = { file: 'live-capture/gcp/assets.json', position: '' };

function toFullName(assetType: string, path: string) {
  const host = assetType.split('/')[0]!.replace('sqladmin', 'cloudsql');
  return `//${host}/${/^(?:projects|apps)\//.test(path) || host.startsWith('storage') ? path : `projects/${PROJECT}/${path}`}`;
}

function toFullType(type: string) {
  return type.includes('.') ? type : type.replace('/', '.googleapis.com/');
}

/** `asset('compute/Network', 'global/networks/main', {...})`. A path that names no project is in `shop`. */
export function buildGcpAsset(
  type: string,
  path: string,
  data: JsonObject = {},
  overrides: Partial<GcpAsset> = {},
): GcpAsset {
  const assetType = toFullType(type);
  const retainedFields = shapes[assetType]!;
  const name = toFullName(assetType, path);
  const dataWithName = { name: path.split('/').at(-1)!, ...data };
  return {
    assetType,
    name,
    project: /\/(?:projects|apps)\/([^/]+)/.exec(name)?.[1] ?? PROJECT,
    location: /\/(?:zones|regions|locations)\/([^/]+)/.exec(name)?.[1] ?? null,
    data: applyProjection(dataWithName, compileFields(retainedFields)) as JsonObject,
    isPathCaptured: (field) => isPathRetained(retainedFields, field),
    evidence: EVIDENCE,
    caveats: [],
    ...overrides,
  };
}

/** What a search result says: that it exists. */
export function buildSummaryAsset(type: string, path: string) {
  return buildGcpAsset(type, path, {}, { summary: true, isPathCaptured: () => false });
}

export function buildGcpPolicy(type: string, path: string, bindings: JsonObject[]): GcpPolicy {
  const assetType = toFullType(type);
  return {
    assetType,
    name: toFullName(assetType, path),
    project: PROJECT,
    policy: { bindings },
    evidence: EVIDENCE,
    caveats: [],
  };
}

export function buildProjectPolicy(roles: Record<string, string[]>, ...extraBindings: JsonObject[]) {
  const bindings = Object.entries(roles).map(([role, members]) => ({ role, members }));
  return buildGcpPolicy('cloudresourcemanager/Project', `projects/${PROJECT}`, [...bindings, ...extraBindings]);
}

type DeclarationOptions = Partial<Omit<DeclaredResource, 'state' | 'code'>> & {
  state?: JsonObject;
  code?: PartialObject;
};

export function buildDeclaredResource(
  address: string,
  { state, code, ...overrides }: DeclarationOptions,
): DeclaredResource {
  const [type = '', label = ''] = address.split('.');
  const projection = terraformAllowlist.getProjection(type);
  return {
    address,
    root: '.',
    type,
    label,
    declaredAt: code ? { file: 'main.tf', line: 1 } : null,
    stateFile: state ? 'terraform.tfstate' : null,
    code: code ? (applyProjection(code, projection) as PartialObject) : null,
    state: state ? (applyProjection(state, projection) as JsonObject) : null,
    providerDefaults: {},
    instances: 'one',
    pending: null,
    importId: null,
    ignoreChanges: [],
    references: [],
    notes: [],
    ...overrides,
  };
}

export function declareInState(address: string, state: JsonObject, overrides: DeclarationOptions = {}) {
  return buildDeclaredResource(address, { state: { project: PROJECT, ...state }, ...overrides });
}

export function declareInCode(address: string, code: PartialObject, overrides: DeclarationOptions = {}) {
  return buildDeclaredResource(address, { code, ...overrides });
}

export interface GcpScenario {
  assets?: GcpAsset[];
  policies?: GcpPolicy[];
  terraform?: DeclaredResource[];
  projects?: string[];
  numbers?: Record<string, string>;
  /** Asset types whose listing was denied, and `iam` for policies. */
  denied?: string[];
}

export function buildScenarioDriftInput({
  assets = [],
  policies = [],
  terraform = [],
  projects = [PROJECT],
  numbers = { [PROJECT]: PROJECT_NUMBER },
  denied = [],
}: GcpScenario) {
  const getCoverage = (type: string, scope: string): ListingStatus => {
    if (!projects.includes(scope)) return { status: 'out_of_scope' };
    const isDenied = denied.map(toFullType).includes(type);
    return isDenied ? { status: 'gap', reason: 'denied', note: 'Denied.' } : { status: 'complete', evidence: EVIDENCE };
  };
  const live: GcpLive = {
    capture: {
      capturedAt: '',
      method: 'asset_list',
      enableOffered: false,
      enableAccepted: false,
      warnings: [],
      unmapped: {},
    },
    projects: projects.map((id) => ({ id, number: numbers[id] ?? null, state: 'ACTIVE' })),
    assets,
    policies,
    getCoverage,
    getPolicyCoverage: (_type, scope) => getCoverage('iam', scope),
    listGaps: () => [],
    diagnostics: [],
  };
  const analysis = { roots: [], resources: terraform } as unknown as TerraformAnalysis;
  return buildGcpDriftInput(live, analysis);
}

/** Declared in a project that is not captured, so that the run has Terraform that matches no live resource. */
const OUT_OF_SCOPE_RESOURCE = declareInState('google_pubsub_topic.elsewhere', {
  name: 'elsewhere',
  project: 'elsewhere',
});

export function computeScenarioOutcomes(scenario: GcpScenario) {
  const driftInput = buildScenarioDriftInput({
    ...scenario,
    terraform: [...(scenario.terraform ?? []), OUT_OF_SCOPE_RESOURCE],
  });
  const { outcomes } = detectDrift({ driftInputs: [driftInput], blockers: [], ignore: [], now: new Date(0) });
  return outcomes.filter(({ expectedResource }) => expectedResource?.declared !== OUT_OF_SCOPE_RESOURCE);
}

export function computeScenarioFindings(scenario: GcpScenario) {
  return computeScenarioOutcomes(scenario).map(({ finding }) => finding);
}

/** `verdict reason` by name. */
export function computeScenarioVerdicts(scenario: GcpScenario) {
  return Object.fromEntries(
    computeScenarioFindings(scenario).map(({ name, verdict, reason }) => [name, `${verdict} ${reason}`]),
  );
}

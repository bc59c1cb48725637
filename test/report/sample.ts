import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ARTIFACTS } from '../../src/model/artifacts.ts';
import { SEVERITIES, VERDICTS } from '../../src/model/verdict.ts';
import { computeSha256 } from '../../src/text/hash.ts';

// Runs written straight from artifacts, so that a test can put any text or verdict anywhere.

const PARSED_AT = '2026-03-10T09:30:00.000Z';
export const NOW = new Date('2026-03-10T12:00:00Z');

export function buildSampleFinding(name: string, verdict: string, overrides: Record<string, unknown> = {}) {
  const { scope = 'zorbix-prod', type = 'google_storage_bucket', provider = 'gcp' } = overrides;
  const declared = !['unmanaged', 'platform_owned'].includes(verdict);
  const reasons = { changed: 'fields_differ', missing: 'deleted_outside_terraform', in_sync: 'fields_agree' };
  return {
    id: `${provider}:${type}/${scope}/${name}`,
    provider,
    scope,
    location: 'europe-west1',
    type,
    name,
    verdict,
    reason: reasons[verdict] ?? 'undeclared',
    severity: ['changed', 'missing', 'unmanaged'].includes(verdict) ? 'medium' : 'none',
    likely: null,
    notes: [],
    address: declared ? `${type}.${name.replace(/\W/g, '_')}` : null,
    declared_at: declared ? { file: 'zorbix-infra/wombat.tf', line: 12 } : null,
    state_file: declared ? 'zorbix-infra/wombat.tfstate' : null,
    differences: [],
    compared_fields: declared ? ['labels', 'storage_class'] : [],
    monthly_cost: null,
    evidence: {
      file: `live-capture/${provider}/${String(scope).replace(/\W/g, '-')}-list.json`,
      position: '/0/items/0',
    },
    import_id: verdict === 'unmanaged' ? `${scope}/${name}` : null,
    ...overrides,
  };
}

export function buildSampleDifference(field: string, declared: unknown, live: unknown, overrides = {}) {
  return {
    field,
    code: declared,
    state: declared,
    live,
    cause: 'changed_outside_terraform',
    severity: 'medium',
    ...overrides,
  };
}

export function buildSampleGap(scope: string | null, overrides = {}) {
  const [detail, remediation] = [
    'storage.list: the caller lacks permission',
    'Grant roles/viewer, then capture again.',
  ];
  return {
    provider: 'gcp',
    scope,
    kind: 'bucket',
    reason: 'denied',
    detail,
    advice: remediation,
    closable: true,
    ...overrides,
  };
}

export function buildSampleDriftReport(findings, overrides = {}) {
  const counts = Object.fromEntries(
    VERDICTS.map((each) => [each, findings.filter(({ verdict }) => verdict === each).length]),
  );
  const resources = findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const summary = { ...counts, terraform_coverage: { low: 0.7, high: 0.8 } };
  return {
    format_version: 1,
    generated_at: PARSED_AT,
    assessed: true,
    summary,
    gaps: [],
    ignore_rules: [],
    resources,
    ...overrides,
  };
}

/** The Google Cloud inventory that goes with the findings. A finding may carry `config` and `uses`, a list of names. */
function buildSampleInventories(allFindings) {
  const findings = allFindings.filter(({ provider, verdict }) => provider === 'gcp' && verdict !== 'platform_owned');
  const addresses = new Map(findings.map(({ name, type }, index) => [name, `${type}.r${index}`]));
  const resources = findings.map((each, index) => ({
    address: `${each.type}.r${index}`,
    finding_id: each.id,
    type: each.type,
    name: `r${index}`,
    classification: 'PRIMARY',
    tier: 'storage',
    confidence: 0.99,
    config: each.config ?? { name: each.name, project: each.scope, location: 'EU', storage_class: 'STANDARD' },
    depth: 0,
    cluster_id: 'storage_001',
    source:
      each.source ??
      { unmanaged: 'live', missing: 'terraform', unverified: 'terraform' }[each.verdict] ??
      'live+terraform',
  }));
  const edges = findings.flatMap(({ uses = [] }, index) =>
    uses.map((name) => ({
      from: resources[index].address,
      to: addresses.get(name),
      relationship_type: 'data_dependency',
      evidence: { field_path: 'name', reference: name },
    })),
  );
  const total = resources.length;
  const gcpInventory = {
    metadata: {
      report_date: '2026-03-10',
      project_directory: '/home/quill/zorbix',
      terraform_version: null,
      discovery_sources: ['terraform'],
      parse_warnings: [],
    },
    summary: {
      total_resources: total,
      primary_resources: total,
      secondary_resources: 0,
      total_clusters: Math.min(total, 1),
      classification_coverage: '100%',
    },
    resources,
    ai_detection: {
      has_ai_workload: false,
      confidence: 0,
      confidence_level: 'none',
      signals_found: [],
      ai_services: [],
    },
  };
  const cluster = {
    cluster_id: 'storage_001',
    gcp_region: 'global',
    primary_resources: resources.map(({ address }) => address),
    secondary_resources: [],
    network: null,
    creation_order_depth: 0,
    must_migrate_together: true,
    dependencies: [],
    edges,
  };
  return {
    gcpInventory,
    gcpClusters: { clusters: [cluster], creation_order: [{ depth: 0, clusters: ['storage_001'] }] },
  };
}

export function buildSampleSpendLine(service: string, net: string, overrides = {}) {
  const amounts = { gross: net, credits: '0.00', tax: '0.00', net, complete: true, change: null };
  const dimensions = { scope: 'zorbix-prod', service, cost_center: 'unallocated' };
  return {
    provider: 'gcp',
    month: '2026-02',
    currency: 'USD',
    basis: 'reported',
    ...amounts,
    ...dimensions,
    ...overrides,
  };
}

export function buildSampleSpendProfile(breakdown, overrides = {}) {
  const sumByKeys = (...keys: string[]) => {
    const groups = new Map();
    for (const row of breakdown) {
      const key = ['provider', 'month', 'currency', 'basis', ...keys].map((each) => row[each]).join();
      const sum = groups.get(key);
      const amounts = ['gross', 'credits', 'tax', 'net'].map((each) => [
        each,
        (Number(sum?.[each] ?? 0) + Number(row[each])).toFixed(2),
      ]);
      groups.set(key, { ...row, ...Object.fromEntries(amounts) });
    }
    return [...groups.values()];
  };
  const metadata = {
    month_basis: 'invoice',
    days_covered: 28,
    sources: ['zorbix-costs.csv'],
    accounts: ['01A2B3-C4D5E6-F7A8B9'],
  };
  return {
    format_version: 1,
    generated_at: PARSED_AT,
    totals: sumByKeys().map((total) => ({
      ...total,
      ...metadata,
      open: !total.complete,
      provisional: !total.complete,
    })),
    month: null,
    breakdown,
    by_scope: sumByKeys('scope'),
    by_service: sumByKeys('service'),
    by_cost_center: [],
    movers: [],
    reconciliation: [],
    usage_units: [],
    unknown: [],
    ...overrides,
  };
}

/** One listing call for each scope. A scope that maps to an object gets those fields on its capture. */
export function buildSampleManifest(scopes: Record<string, object | true>, overrides = {}) {
  const source = {
    id: 'gcp-1',
    provider: 'gcp',
    account: 'auditor@zorbix.example',
    scope: Object.keys(scopes),
    topics: ['inventory'],
    method: 'per_service',
    status: Object.values(scopes).every((each) => each === true) ? 'complete' : 'partial',
    captured_at: '2026-03-08T09:00:00.000Z',
    consent: { how: 'flag', at: '2026-03-08T08:59:00.000Z', allowlist_sha256: 'ab'.repeat(32) },
    asked: {},
    details: {},
    ...overrides,
  };
  const captures = Object.entries(scopes).map(([scope, fields]) => ({
    key: `storage.list ${scope}`,
    source: source.id,
    provider: source.provider,
    call: 'storage.list',
    topic: 'inventory',
    request: { method: 'GET', host: 'storage.googleapis.com', path: `/storage/v1/projects/${scope}/buckets` },
    file: `${source.provider}/${scope.replace(/\W/g, '-')}-list.json`,
    status: 'ok',
    http_status: 200,
    note: null,
    captured_at: source.captured_at,
    pages: 1,
    items: 0,
    items_path: 'items',
    sha256: computeSha256('[]'),
    covers: { kinds: ['bucket'], scope, locations: ['*'] },
    ...(fields === true ? {} : fields),
  }));
  const tool = { name: 'stocktake', version: '0.1.0' };
  return { format_version: 1, tool, captured_at: source.captured_at, sources: [source], captures, kept_fields: {} };
}

export const DENIED_CAPTURE = {
  status: 'failed',
  reason: 'denied',
  http_status: 403,
  file: null,
  sha256: null,
  pages: 0,
};

/** Writes a run into `directory`, from artifacts by name and a manifest. */
export function writeRun(directory: string, { manifest: record, ...artifacts }): string {
  const files = { '.phase-status.json': {} };
  for (const [name, content] of Object.entries(artifacts)) files[ARTIFACTS[name].file] = content;
  if (record) files['live-capture/manifest.json'] = record;
  for (const { file } of record?.captures ?? []) if (file) files[`live-capture/${file}`] = [];
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), JSON.stringify(content));
  }
  return directory;
}

/** A run of these findings, with their inventory and a complete capture of their projects. */
export function buildSampleArtifacts(findings, { drift = {}, ...overrides }: Record<string, unknown> = {}) {
  const scopes = Object.fromEntries(findings.flatMap(({ scope }) => (scope ? [[scope, true]] : [])));
  return {
    drift: buildSampleDriftReport(findings, drift),
    ...buildSampleInventories(findings),
    manifest: buildSampleManifest(scopes),
    ...overrides,
  };
}

export const toUsdCost = (amount: string) => ({ amount, currency: 'USD', basis: 'reported' });

/** A small run with every verdict. */
export function buildTypicalRun() {
  const findings = [
    buildSampleFinding('quokka-db', 'changed', {
      type: 'google_sql_database_instance',
      severity: 'high',
      monthly_cost: toUsdCost('412.80'),
      differences: [buildSampleDifference('settings.tier', 'db-custom-2-7680', 'db-custom-8-30720')],
      compared_fields: ['settings.tier'],
      uses: ['numbat-vpc'],
    }),
    buildSampleFinding('allow-kestrel', 'changed', {
      type: 'google_compute_firewall',
      severity: 'high',
      differences: [buildSampleDifference('source_ranges', ['198.51.100.0/24'], ['0.0.0.0/0', '198.51.100.0/24'])],
      compared_fields: ['source_ranges'],
      uses: ['numbat-vpc'],
    }),
    buildSampleFinding('pangolin-exports', 'unmanaged', { monthly_cost: toUsdCost('1250.50') }),
    buildSampleFinding('pangolin-scratch', 'unmanaged', {
      severity: 'low',
      monthly_cost: toUsdCost('9.25'),
      scope: 'zorbix-dev',
    }),
    buildSampleFinding('pangolin-idle', 'unmanaged', { severity: 'low' }),
    buildSampleFinding('tapir-events', 'missing', { type: 'google_pubsub_topic' }),
    buildSampleFinding('okapi-cache', 'unverified', { scope: 'zorbix-data', reason: 'denied', evidence: null }),
    buildSampleFinding('numbat-vpc', 'in_sync', { type: 'google_compute_network' }),
    buildSampleFinding('ibex-api', 'in_sync', {
      type: 'google_cloud_run_v2_service',
      uses: ['quokka-db', 'numbat-vpc', 'tapir-events', 'pangolin-exports'],
    }),
    buildSampleFinding('default-allow-ssh', 'platform_owned', {
      type: 'google_compute_firewall',
      reason: 'default_rule',
    }),
    buildSampleFinding('vole-logs', 'ignored', { reason: 'ignore_rule' }),
    buildSampleFinding('gecko-assets', 'out_of_scope', {
      scope: 'zorbix-legacy',
      reason: 'not_asked',
      source: 'terraform',
    }),
  ];
  const spend = buildSampleSpendProfile([
    buildSampleSpendLine('Cloud SQL', '380.00', { month: '2026-01' }),
    buildSampleSpendLine('Cloud SQL', '412.80', { gross: '430.00', credits: '-20.00', tax: '2.80' }),
    buildSampleSpendLine('Cloud Storage', '1259.75'),
    buildSampleSpendLine('Compute Engine', '-5.00', { scope: 'zorbix-dev' }),
    buildSampleSpendLine('Cloud SQL', '130.10', { month: '2026-03', complete: false }),
    buildSampleSpendLine('Dynos', '75.00', {
      provider: 'heroku',
      basis: 'list_price',
      scope: 'zorbix-web',
      month: '2026-03',
      complete: false,
    }),
  ]);
  return buildSampleArtifacts(findings, {
    drift: { gaps: [buildSampleGap('zorbix-data')] },
    manifest: buildSampleManifest({ 'zorbix-prod': true, 'zorbix-dev': true, 'zorbix-data': DENIED_CAPTURE }),
    spendProfile: spend,
  });
}

import { basename } from 'node:path';
import { type Allowlist, loadAllowlist } from '../../../allowlist/calls.ts';
import { applyProjection, compileFields, type Projection } from '../../../allowlist/projection.ts';
import { buildResponseProjection, getRetainedFields } from '../../../allowlist/responses.ts';
import { COLLECT_MESSAGES } from '../../../collect/messages.ts';
import { createWarning } from '../../../model/diagnostic.ts';
import type { JsonObject } from '../../../model/json.ts';
import { WILDCARD } from '../../../model/manifest.ts';
import { withMessages } from '../../../model/message.ts';
import { asArray, asObject, asText, isObject } from '../../../model/values.ts';
import { recoverCaptures } from '../../../run/capture-journal.ts';
import { type CaptureOutcome, CaptureWriter, type OpenCapture } from '../../../run/capture-writer.ts';
import type { SourceRecord } from '../../../run/manifest.ts';
import { formatCount } from '../../../text/format.ts';
import { computeSha256 } from '../../../text/hash.ts';
import { parseJsonOrNull } from '../../../text/json.ts';
import { UnreadableFile } from '../../../text/read.ts';
import type { ExportFiles } from '../../types.ts';
import { createKeyNormalizer } from '../allowlist/key-normalizer.ts';
import { getInventoryAssetTypes } from '../allowlist/lists.ts';
import { getCompleteAssetData, getPolicyKind, isKubernetesType, isTruncated } from '../allowlist/names.ts';
import { ExportCoverage } from './export-coverage.ts';
import { ExportProjects } from './export-projects.ts';
import { checkReadable, readExportRecords } from './export-records.ts';
import { GCP_COLLECT_MESSAGES } from './messages.ts';
import { validateProject } from './scope.ts';

const PAGE_SIZE = 1000;

/** Past this many warnings for one file, the rest are only counted. */
const MAX_WARNINGS = 10;

/** An export of one of these content types says nothing of which resources exist. */
const OTHER_CONTENT = /^(?:org_?policy|access_?(?:policy|level)|service_?perimeter|os_?inventory|related_?assets?)$/i;

const TRUNCATED_POLICY_OUTCOME: CaptureOutcome = {
  status: 'partial',
  reason: 'cut_short',
  ...withMessages({ note: GCP_COLLECT_MESSAGES.truncatedPolicy(), advice: GCP_COLLECT_MESSAGES.captureFromApis() }),
};

const MISSING_PAGES_OUTCOME: CaptureOutcome = {
  status: 'partial',
  reason: 'cut_short',
  ...withMessages({ note: GCP_COLLECT_MESSAGES.exportPagesMissing(), advice: GCP_COLLECT_MESSAGES.exportAllPages() }),
};

const INTERRUPTED_OUTCOME: CaptureOutcome = {
  status: 'partial',
  reason: 'interrupted',
  ...withMessages({ note: COLLECT_MESSAGES.interrupted() }),
};

/** Stores asset exports as the asset list would have been stored: the same pages, projected to the same fields. */
export async function captureAssetExports(exports: ExportFiles): Promise<SourceRecord> {
  try {
    return await storeExports(exports);
  } catch (error) {
    // Removes the pages of an export that was refused part of the way through.
    recoverCaptures(exports.run);
    throw error;
  }
}

async function storeExports(exports: ExportFiles): Promise<SourceRecord> {
  const { run, files, complete, clock, report } = exports;
  const requestedProjects = (exports.projects ?? []).map((each) => validateProject(each, '--project'));
  for (const file of files) checkReadable(file);
  const allowlist = loadAllowlist('gcp');
  const types = getInventoryAssetTypes(allowlist);
  const source = {
    provider: 'gcp' as const,
    account: null,
    scope: [],
    topics: ['inventory' as const],
    method: 'asset_export',
    captured_at: clock.now().toISOString(),
    consent: null,
    asked: { files: files.map((file) => basename(file)), projects: requestedProjects },
    details: { complete },
  };
  const writer = new CaptureWriter(run, source, () => clock.now());
  const shapes = Object.fromEntries(types.map((type) => [type, allowlist.shapes[type] ?? []]));
  const resources = new AssetPageWriter(writer, { ...allowlist, shapes }, 'asset.list', types);
  const policies = new AssetPageWriter(writer, allowlist, 'asset.policies', types.map(getPolicyKind));
  const projects = new ExportProjects(requestedProjects);
  const normalizeAsset = createAssetNormalizer(allowlist);
  let hasTruncatedPolicy = false;

  const coverage = new ExportCoverage();

  function storeRecord(record: JsonObject, file: string): boolean {
    const asset = normalizeAsset(record);
    if (!asset) return false;
    if (isKubernetesType(String(asset.assetType)) || !projects.acceptAsset(asset)) return true;
    if (asset.iamPolicy && Object.hasOwn(shapes, String(asset.assetType))) {
      policies.add(asset);
      coverage.addAsset(file, 'iam-policy', asset);
      hasTruncatedPolicy ||= isTruncated(asset);
    }
    const isOtherContentType = asset.iamPolicy || Object.keys(record).some((key) => OTHER_CONTENT.test(key));
    if (asset.resource || !isOtherContentType) {
      resources.add(asset);
      coverage.addAsset(file, 'resource', asset);
    }
    return true;
  }

  let invalidRecordCount = 0;
  for (const file of files)
    invalidRecordCount += await readExport(file, (record) => storeRecord(record, file), coverage, report);

  const { projects: exportedProjects, absent, singleProjectId, unverifiedReason } = projects.resolveProjects(report);
  // A project is an asset itself, and `gcloud asset list` prints an empty array when it fails.
  const isEmpty = resources.count + policies.count === 0;
  const incompleteReason = isEmpty ? GCP_COLLECT_MESSAGES.exportEmpty() : unverifiedReason;
  const note =
    invalidRecordCount > 0
      ? GCP_COLLECT_MESSAGES.exportRecordsInvalid({ recordCount: invalidRecordCount })
      : incompleteReason;
  const outcome: CaptureOutcome = note
    ? { status: 'partial', reason: 'malformed', ...withMessages({ note, advice: GCP_COLLECT_MESSAGES.exportAgain() }) }
    : { status: 'ok' };
  if (isEmpty) resources.flush();
  resources.end(coverage.lacksPages('resource') ? MISSING_PAGES_OUTCOME : outcome, singleProjectId, 'resource');
  const policyOutcome = hasTruncatedPolicy && !note ? TRUNCATED_POLICY_OUTCOME : outcome;
  policies.end(
    coverage.lacksPages('iam-policy') ? MISSING_PAGES_OUTCOME : policyOutcome,
    singleProjectId,
    'iam-policy',
  );
  const { capturedAt, lastUpdateTime } = coverage.getTimes(files, clock.now());
  writer.updateSource({
    scope: exportedProjects.map(({ id }) => id),
    captured_at: capturedAt,
    // An export that is not known to be complete can stand only for what it holds.
    contents: complete ? { complete: 0 } : coverage.contents,
    details: { projects: exportedProjects, absent, last_update_time: lastUpdateTime },
  });
  return writer.finish(false);
}

/** Returns how many records could not be read. Throws for a file that is no export at all. */
async function readExport(
  file: string,
  storeRecord: (record: JsonObject) => boolean,
  coverage: ExportCoverage,
  report: ExportFiles['report'],
): Promise<number> {
  const problems: { line: number; problem: string }[] = [];
  let [validCount, invalidCount] = [0, 0];
  for await (const records of readExportRecords(file)) {
    for (const record of records) {
      const stored = 'object' in record ? extractAssets(record.object, coverage).map(storeRecord) : [false];
      validCount += stored.filter(Boolean).length;
      if (stored.every(Boolean)) continue;
      const problem = 'problem' in record ? record.problem : 'is not an asset: it lacks a name or an asset type';
      if (invalidCount++ < MAX_WARNINGS) problems.push({ line: record.line, problem });
    }
    // A file of another kind is refused without reading all of it.
    if (validCount === 0 && invalidCount > 1000) break;
  }
  const [first] = problems;
  const advice = 'Give the JSON of gcloud asset export, or of gcloud asset list --format=json.';
  if (validCount === 0 && first) throw new UnreadableFile(file, `${first.problem}. ${advice}`, first.line);
  for (const { line, problem } of problems) report(createWarning(`${problem}. The record is skipped.`, { file, line }));
  if (invalidCount > problems.length)
    report(createWarning(`${formatCount(invalidCount - problems.length, 'more record')} skipped.`, { file }));
  return invalidCount;
}

/** A saved response of the API holds its assets in a list. */
function extractAssets(object: JsonObject, coverage: ExportCoverage): JsonObject[] {
  const list = object.assets ?? object.results;
  if (!Array.isArray(list)) return [object];
  coverage.addPage(object, list);
  return list.map(asObject);
}

/** Returns the function that converts a record to the key names of the REST API, or to null when it is no asset. */
function createAssetNormalizer({ shapes }: Allowlist): (record: JsonObject) => JsonObject | null {
  const [normalizeKeys, normalizeLegacyKeys] = [createKeyNormalizer(false), createKeyNormalizer(true)];
  const policyFields = compileFields(shapes.iam_policy ?? []);
  const exceptionFields = compileFields(['exceptionType']);
  const dataFields = new Map<string, Projection>();
  return (record) => {
    const [name, assetType] = [asText(record.name), asText(record.assetType ?? record.asset_type)];
    if (!name?.startsWith('//') || assetType === null) return null;
    const asset: JsonObject = { name, assetType };
    const ancestors = record.ancestors ?? (record.project ? [record.project] : undefined);
    const updateTime = record.updateTime ?? record.update_time;
    const policy = record.iamPolicy ?? record.iam_policy;
    const exceptions = record.assetExceptions ?? record.asset_exceptions;
    if (exceptions)
      asset.assetExceptions = asArray(exceptions).map((each) => normalizeKeys(asObject(each), exceptionFields));
    if (ancestors) asset.ancestors = ancestors;
    if (updateTime) asset.updateTime = updateTime;
    if (isObject(policy)) asset.iamPolicy = normalizeKeys(policy, policyFields);

    const resource = record.resource ?? (record.location ? { location: record.location } : undefined);
    if (!isObject(resource)) return asset;
    const fields = dataFields.getOrInsertComputed(assetType, () =>
      compileFields(Object.hasOwn(shapes, assetType) ? (shapes[assetType] ?? []) : []),
    );
    // An export to BigQuery holds the data as JSON text.
    const data =
      typeof resource.data === 'string' ? asObject(parseJsonOrNull(resource.data)) : getCompleteAssetData(record);
    asset.resource = {
      ...resource,
      data: (assetType.startsWith('compute.') ? normalizeLegacyKeys : normalizeKeys)(data, fields),
    };
    return asset;
  };
}

/** One capture, filled a page at a time. */
class AssetPageWriter {
  count = 0;
  private assets: JsonObject[] = [];
  private hasFlushed = false;
  private readonly projection: Projection;
  private readonly file: OpenCapture;
  private readonly kinds: string[];

  constructor(writer: CaptureWriter, { calls, shapes }: Allowlist, id: string, kinds: string[]) {
    this.kinds = kinds;
    const call = calls.get(id);
    if (!call) throw new Error(`${id} is not on the allowlist`);
    this.projection = buildResponseProjection(call, shapes);
    writer.recordRetainedFields(getRetainedFields(call, shapes));
    const covers = { kinds, scope: WILDCARD, locations: [WILDCARD] };
    this.file = writer.open({
      key: computeSha256(id).slice(0, 16),
      call: id,
      topic: 'inventory',
      request: null,
      items_path: 'assets',
      covers,
    });
  }

  add(asset: JsonObject): void {
    this.count += 1;
    if (this.assets.push(asset) >= PAGE_SIZE) this.flush();
  }

  flush(): void {
    const page = applyProjection({ assets: this.assets }, this.projection) ?? {};
    this.file.addPage(page, this.assets.length, INTERRUPTED_OUTCOME);
    [this.assets, this.hasFlushed] = [[], true];
  }

  end(outcome: CaptureOutcome, singleProjectId: string | null, contentType: string): void {
    if (this.assets.length > 0) this.flush();
    const covers = { kinds: this.kinds, scope: singleProjectId ?? WILDCARD, locations: [WILDCARD] };
    const skippedOutcome: CaptureOutcome = {
      status: 'skipped',
      reason: 'not_asked',
      ...withMessages({
        note: GCP_COLLECT_MESSAGES.exportContentTypeMissing({ contentType }),
        advice: GCP_COLLECT_MESSAGES.exportContentType({ contentType }),
      }),
    };
    this.file.end({ ...(this.hasFlushed ? outcome : skippedOutcome), covers });
  }
}

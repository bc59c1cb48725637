import type { Finding } from '../model/drift-report.ts';
import type { Json, JsonObject } from '../model/json.ts';
import { isObject, sortUniqueStrings } from '../model/values.ts';
import type { CoverageSubject, RunCoverage } from './diff-coverage.ts';
import { isSameValue, isUnset } from './normalizers.ts';

type Identity = Pick<Finding, 'id' | 'provider' | 'scope' | 'type' | 'name'>;

/** A resource of an inventory. */
export interface SnapshotResource extends Identity, CoverageSubject {
  live: boolean;
  declared: boolean;
  verdict: Finding['verdict'] | null;
  config: JsonObject;
}

export interface SettingChange {
  field: string;
  before: Json;
  after: Json;
}

export interface ResourceChange extends Identity {
  note: string | null;
  settings: SettingChange[];
}

export interface ResourceChanges {
  added: ResourceChange[];
  removed: ResourceChange[];
  changed: ResourceChange[];
  /** Live in the older run, and not covered by the newer run's captures. */
  unverified: ResourceChange[];
}

/** Measurements, which grow by themselves. */
const METRIC_FIELDS = new Set(['data_size_gb', 'table_count']);

/** A state has these fully qualified, and a live-only resource has the short form. */
const NAME_FIELDS = new Set(['name', 'email']);

/** Compares what is live. For a provider that neither run captured, it compares what is declared. */
export function diffResources(
  oldResources: SnapshotResource[],
  newResources: SnapshotResource[],
  coverages: { old: RunCoverage; new: RunCoverage },
): ResourceChanges {
  const changes: ResourceChanges = { added: [], removed: [], changed: [], unverified: [] };
  const capturedProviders = new Set(
    [...oldResources, ...newResources].flatMap(({ live, provider }) => (live ? provider : [])),
  );
  const isPresent = ({ live, provider }: SnapshotResource): boolean => live || !capturedProviders.has(provider);
  const oldById = new Map(oldResources.map((resource) => [resource.id, resource]));
  const newById = new Map(newResources.map((resource) => [resource.id, resource]));

  for (const after of newResources.filter(isPresent)) {
    const before = oldById.get(after.id);
    if (before && isPresent(before)) {
      const hasSameOrigin =
        before.verdict === after.verdict &&
        coverages.old.getListingCall(before) === coverages.new.getListingCall(after);
      const isComplete =
        hasSameOrigin && coverages.old.hasSameCaptureMethod(after) && coverages.new.hasSameCaptureMethod(after);
      const settings = diffSettings(before.config, after.config, '', isComplete).filter(
        ({ field }) => before.declared === after.declared || !NAME_FIELDS.has(field),
      );
      if (settings.length > 0) changes.changed.push(createResourceChange(after, null, settings));
    } else if (!after.live) changes.added.push(createResourceChange(after, 'In Terraform; nothing was captured.'));
    else {
      const wasUnverified = before?.verdict !== 'missing' && coverages.old.getLiveGapReason(after) !== null;
      changes.added.push(createResourceChange(after, wasUnverified ? 'The older run could not see it.' : null));
    }
  }
  for (const before of oldResources.filter(isPresent)) {
    const after = newById.get(before.id);
    if (after && isPresent(after)) continue;
    if (!before.live) changes.removed.push(createResourceChange(before, 'From Terraform; nothing was captured.'));
    else {
      const unverifiedReason = after?.verdict === 'missing' ? null : coverages.new.getLiveGapReason(before);
      const unverified = unverifiedReason !== null || after?.verdict === 'unverified';
      changes[unverified ? 'unverified' : 'removed'].push(createResourceChange(before, unverifiedReason));
    }
  }
  return changes;
}

function createResourceChange(
  resource: SnapshotResource,
  note: string | null,
  settings: SettingChange[] = [],
): ResourceChange {
  const { id, provider, scope, type, name } = resource;
  return { id, provider, scope, type, name, note, settings };
}

/** Unless `isComplete`, a setting that one lacks is unknown there, and so is no change. */
function diffSettings(before: Json, after: Json, field: string, isComplete: boolean): SettingChange[] {
  if (METRIC_FIELDS.has(field) || (isUnset(before) && isUnset(after))) return [];
  if (!isComplete && (before === null || after === null)) return [];
  if (
    Array.isArray(before) &&
    Array.isArray(after) &&
    isObject(before[0]) &&
    before.length === 1 &&
    after.length === 1
  ) {
    return diffSettings(before[0], after[0] ?? null, field, isComplete);
  }
  if (!isObject(before) || !isObject(after)) return isSameValue(before, after) ? [] : [{ field, before, after }];
  const getSetting = (settings: JsonObject, key: string): Json =>
    Object.hasOwn(settings, key) ? (settings[key] ?? null) : null;
  return sortUniqueStrings([...Object.keys(before), ...Object.keys(after)]).flatMap((key) =>
    diffSettings(getSetting(before, key), getSetting(after, key), field === '' ? key : `${field}.${key}`, isComplete),
  );
}

import type { LiveResource } from '../../../../drift/drift-input.ts';
import type { DeclaredResource } from '../../../../model/declared.ts';
import { containsUnknown, isPartialObject, type PartialObject, type PartialValue } from '../../../../model/partial.ts';
import { asText } from '../../../../model/values.ts';
import type { GcpNameResolver } from '../../resources/naming.ts';
import { GCP_TERRAFORM_TYPES } from '../../resources/registry.ts';
import { ACCESS_MEMBERS, LEGACY_ROLES } from '../../resources/services/bigquery.ts';
import type { GcpExpectedResource } from '../expected-resources.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import type { IamGrant } from './grants.ts';

/** `role member` for one of BigQuery's access entries, with the member's email and not its type, which entries lack. */
function getAccessEntryKey(entry: PartialObject): string {
  const role = asText(entry.role) ?? '';
  const [member = ''] = ACCESS_MEMBERS.flatMap((name) => asText(entry[name]) ?? []);
  return `${LEGACY_ROLES[role] ?? role} ${stripMemberType(member)}`;
}

function stripMemberType(member: string): string {
  return member.replace(/^(?:user|group|serviceAccount|domain):/, '').toLowerCase();
}

/** The attributes of each `google_bigquery_dataset_access`, by the key of its dataset. */
export function groupDatasetAccessResources(
  declared: DeclaredResource[],
  nameResolver: GcpNameResolver,
): Map<string | null, PartialObject[]> {
  const dataset = GCP_TERRAFORM_TYPES.get('google_bigquery_dataset');
  if (!dataset) return new Map();
  const byDataset = Map.groupBy(
    declared.filter(({ type }) => type === 'google_bigquery_dataset_access'),
    (entry) => dataset.kind.getKey(nameResolver.resolveTarget(entry, dataset.kind, dataset.naming ?? {})),
  );
  return new Map([...byDataset].map(([key, entries]) => [key, entries.map(({ state, code }) => state ?? code ?? {})]));
}

/**
 * A dataset's IAM policy is another view of its `access` list, which the dataset's own block and
 * `google_bigquery_dataset_access` write to. Returns the function that gives an undeclared grant's verdict on that basis, or null.
 */
export function createDatasetGrantClassifier(
  dataset: GcpExpectedResource | undefined,
  standaloneEntries: PartialObject[],
): (grant: IamGrant) => LiveResource['defaultVerdict'] | null {
  const { code, state, address } = dataset?.declared ?? {};
  const codeEntries = [code?.access ?? []].flat();
  // Where the source has no `access` block, the state's list is whatever the last refresh saw.
  const stateEntries: PartialValue[] = [state?.access ?? []].flat();
  const entries: PartialValue[] = [
    ...(containsUnknown(codeEntries) || !code ? stateEntries : []),
    ...codeEntries,
    ...standaloneEntries,
  ];
  const names = new Set(entries.filter(isPartialObject).map(getAccessEntryKey));
  const hasUnknownEntry = (!state && containsUnknown(codeEntries)) || containsUnknown(standaloneEntries);
  const stateEntryKeys = new Set(stateEntries.filter(isPartialObject).map(getAccessEntryKey));

  return ({ role, member }) => {
    const name = `${role} ${stripMemberType(member)}`;
    if (names.has(name)) {
      return {
        verdict: 'in_sync',
        reason: 'dataset_access',
        severity: 'none',
        note: GCP_DRIFT_MESSAGES.datasetAccessEntry(),
      };
    }
    if (hasUnknownEntry) {
      return {
        verdict: 'unverified',
        reason: 'unknown_name',
        severity: 'low',
        note:
          address === undefined
            ? GCP_DRIFT_MESSAGES.unknownAccessEntry()
            : GCP_DRIFT_MESSAGES.unknownAccessEntryOf({ address }),
      };
    }
    if (role !== LEGACY_ROLES.OWNER || codeEntries.length > 0 || !/^(?:user|serviceAccount):/.test(member)) return null;
    const note = GCP_DRIFT_MESSAGES.datasetCreator();
    if (stateEntryKeys.has(name)) {
      // A person's grant is always reported, however it came about.
      if (member.startsWith('user:')) return { verdict: 'unmanaged', reason: 'dataset_creator', severity: 'low', note };
      return { verdict: 'platform_owned', reason: 'dataset_creator', severity: 'none', note };
    }
    return stateEntries.length > 0 ? null : { verdict: 'unverified', reason: 'dataset_creator', severity: 'low', note };
  };
}

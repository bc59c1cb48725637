import type { DriftOutcome, ExpectedResource, LiveResource } from '../../../drift/drift-input.ts';
import type { DeclaredResource } from '../../../model/declared.ts';
import type { GcpInventoryResource } from '../../../model/gcp-inventory.ts';
import type { JsonObject } from '../../../model/json.ts';
import { asText, compareText, memoize } from '../../../model/values.ts';
import { GLOBAL, getLastSegment, getZoneRegion } from '../allowlist/names.ts';
import { buildGcpConfig } from '../drift/index.ts';
import { classifyGcpType, type GcpTypeClassification } from './classify.ts';

/** A resource of the inventory, before it has a cluster. */
export interface GcpInventoryEntry extends GcpTypeClassification {
  address: string;
  type: string;
  name: string;
  project: string | null;
  /** `global` when it has none. */
  region: string;
  config: JsonObject;
  provenance: Pick<GcpInventoryResource, 'source' | 'finding_id' | 'unmanaged_by_terraform' | 'not_found_live'>;
  declared: DeclaredResource | null;
  /** Several for an IAM binding or policy. */
  live: LiveResource[];
}

/** End users' sign-in is no infrastructure. */
export function isExcludedType(type: string): boolean {
  return /^google_(?:identity_platform|firebase_auth)_/.test(type);
}

/** Everything that Terraform declares, and everything live that the platform did not make, sorted by address. */
export function buildGcpInventoryEntries(declared: DeclaredResource[], outcomes: DriftOutcome[]): GcpInventoryEntry[] {
  const getClassification = memoize(classifyGcpType);
  const getCachedRegion = memoize(getRegion);
  const outcomesByAddress = Map.groupBy(outcomes, ({ expectedResource }) => expectedResource?.declared.address ?? null);

  function createEntry(
    type: string,
    name: string,
    outcome: Pick<DriftOutcome, 'expectedResource' | 'live'>,
    live: LiveResource[],
    provenance: GcpInventoryEntry['provenance'],
  ): GcpInventoryEntry {
    const { tier, service, role, confidence, api } = getClassification(type);
    const config = buildGcpConfig(outcome);
    const declared = outcome.expectedResource?.declared ?? null;
    const project = asText(config.project);
    const region = getCachedRegion(
      outcome.live ? asText(outcome.live.location) : getDeclaredLocation(outcome.expectedResource, config),
    );
    const address = declared?.address ?? `${type}.${name}`;
    return {
      tier,
      service,
      role,
      confidence,
      api,
      address,
      type,
      name,
      project,
      region,
      config,
      provenance,
      declared,
      live,
    };
  }

  const managed = declared.map((resource): GcpInventoryEntry => {
    const resourceOutcomes = outcomesByAddress.get(resource.address) ?? [];
    const live = resourceOutcomes.map((outcome) => outcome.live).filter((each) => each !== null);
    const outcome = resourceOutcomes.find((each) => each.live) ??
      resourceOutcomes[0] ?? { expectedResource: createPlaceholderExpectedResource(resource), live: null };
    const provenance: GcpInventoryEntry['provenance'] = { source: live.length > 0 ? 'live+terraform' : 'terraform' };
    if (resourceOutcomes[0]) provenance.finding_id = resourceOutcomes[0].finding.id;
    if (resourceOutcomes[0] && resourceOutcomes.every(({ finding }) => finding.verdict === 'missing'))
      provenance.not_found_live = true;
    return createEntry(resource.type, resource.label, outcome, live, provenance);
  });

  const undeclared = (outcomesByAddress.get(null) ?? []).flatMap((outcome): GcpInventoryEntry[] => {
    const { finding, live } = outcome;
    if (!live || finding.verdict === 'platform_owned' || finding.verdict === 'in_sync') return [];
    const name = toTerraformLabel(live.type === 'google_service_account' ? live.name.replace(/@.*/, '') : live.name);
    const provenance: GcpInventoryEntry['provenance'] = { source: 'live', finding_id: finding.id };
    if (finding.verdict === 'unmanaged') provenance.unmanaged_by_terraform = true;
    return [createEntry(live.type, name, outcome, [live], provenance)];
  });
  disambiguateAddresses(undeclared, new Set(managed.map(({ address }) => address)));
  return [...managed, ...undeclared].sort((a, b) => compareText(a.address, b.address));
}

/** For a resource that has no finding of its own, such as the second of two blocks that declare the same resource. */
function createPlaceholderExpectedResource(declared: DeclaredResource): ExpectedResource {
  return {
    declared,
    kind: null,
    key: null,
    scope: null,
    location: null,
    name: declared.label,
    getFields: () => [],
    severity: 'none',
  };
}

function getDeclaredLocation(
  expectedResource: ExpectedResource | null,
  { region, location, zone }: JsonObject,
): string | null {
  return (
    [expectedResource?.location, region, location, zone, getInheritedRegion(expectedResource?.declared ?? null)]
      .map(asText)
      .find(Boolean) ?? null
  );
}

/** A Cloud SQL instance takes its provider's region, although its name, and so its key, has none. */
function getInheritedRegion(declared: DeclaredResource | null): unknown {
  const inheritsRegion = declared?.type === 'google_sql_database_instance' && (declared.code?.region ?? null) === null;
  return inheritsRegion ? declared.providerDefaults.region : null;
}

/** Firestore calls its first database `(default)`. */
function toTerraformLabel(name: string): string {
  return name
    .toLowerCase()
    .replace(/^\((.+)\)$/, '$1')
    .replace(/[^\p{L}\p{N}_]/gu, '_');
}

function getRegion(location: string | null): string {
  return location === null ? GLOBAL : getZoneRegion(getLastSegment(location).toLowerCase());
}

/** Qualifies live-only addresses that collide: by project, by location, and failing those by a number. */
function disambiguateAddresses(entries: GcpInventoryEntry[], usedAddresses: Set<string>): void {
  const groups = Map.groupBy(entries, ({ address }) => address);
  const collisions = [...groups].filter(
    ([address, collidingEntries]) => collidingEntries.length > 1 || usedAddresses.has(address),
  );
  for (const address of groups.keys()) usedAddresses.add(address);

  for (const [, collidingEntries] of collisions.sort(([a], [b]) => compareText(a, b))) {
    const getProject = ({ project }: GcpInventoryEntry): string | null => project;
    const getLocation = ({ live }: GcpInventoryEntry): string | null => live[0]?.location ?? null;
    const byProject = Map.groupBy(collidingEntries, getProject);
    const counts = new Map<string, number>();
    for (const each of collidingEntries.sort((a, b) => compareText(a.live[0]?.key ?? '', b.live[0]?.key ?? ''))) {
      const projectEntries = byProject.get(each.project) ?? [];
      const parts = [
        each.name,
        byProject.size > 1 || collidingEntries.length === 1 ? getProject(each) : null,
        projectEntries.length > 1 ? getLocation(each) : null,
      ];
      const baseLabel = toTerraformLabel(parts.filter(Boolean).join('_'));
      let count = counts.get(baseLabel) ?? 1;
      const formatNumberedLabel = (): string =>
        count === 1 && baseLabel !== each.name ? baseLabel : `${baseLabel}_${count}`;
      while (usedAddresses.has(`${each.type}.${formatNumberedLabel()}`)) count += 1;
      counts.set(baseLabel, count);
      each.name = formatNumberedLabel();
      each.address = `${each.type}.${each.name}`;
      usedAddresses.add(each.address);
    }
  }
}

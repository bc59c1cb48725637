import type { LiveResource } from '../../../drift/drift-input.ts';
import { readFieldValue } from '../../../drift/field.ts';
import { getReferenceName } from '../../../model/heroku-api.ts';
import type { JsonObject } from '../../../model/json.ts';
import { asText, compareText } from '../../../model/values.ts';
import { getPipelineOwnership } from '../resources/pipelines.ts';
import { HEROKU_RESOURCE_DEFINITIONS } from '../resources/registry.ts';
import type {
  HerokuOwnership,
  HerokuOwnershipResult,
  HerokuResourceDefinition,
} from '../resources/resource-definition.ts';
import type { HerokuAccount } from './account/index.ts';
import type { HerokuParentResource } from './account/parent-resources.ts';
import { type HerokuItem, type HerokuItemList, UNNAMED_ITEM_REASON } from './account/snapshot.ts';

export interface HerokuLiveResource extends LiveResource {
  definition: HerokuResourceDefinition;
  parent: HerokuParentResource;
  /** Who made it, when that was not a person. */
  ownership: HerokuOwnership | null;
}

/** A parent's resources of one kind, and whether they are all that it has. */
export interface HerokuResourceListing extends Omit<HerokuItemList, 'items'> {
  resources: HerokuLiveResource[];
}

export type HerokuListingsByParent = Map<HerokuParentResource, Map<HerokuResourceDefinition, HerokuResourceListing>>;

/** `declaredApps`: the apps that Terraform has, which are no pipeline's even in its review stage. */
export function buildResourceListings(
  account: HerokuAccount,
  declaredApps: ReadonlySet<HerokuParentResource>,
): HerokuListingsByParent {
  const definitionsByParentType = Map.groupBy(HEROKU_RESOURCE_DEFINITIONS, ({ parentType }) => parentType);
  const keys = new Set<string>();
  const listingsByParent: HerokuListingsByParent = new Map();

  for (const parent of account.parentResources.toSorted((a, b) => compareText(a.scope, b.scope))) {
    const inheritedOwnership =
      parent.type === 'app' && !declaredApps.has(parent) ? getPipelineOwnership(parent, account) : null;

    const buildListing = (definition: HerokuResourceDefinition): HerokuResourceListing => {
      const { items, unverifiedReason, evidence } = listItems(definition, parent, account);
      const resources = items.toSorted(compareByCreationTime).flatMap((item): HerokuLiveResource[] => {
        const { data } = item;
        const name = getLiveName(definition, data, parent);
        if (name === null) return [];
        const baseKey = buildHerokuResourceKey(definition, parent.name, name);
        let key = baseKey;
        for (let duplicateNumber = 2; keys.has(key); duplicateNumber++)
          key = `${baseKey}:${duplicateNumber === 2 ? (asText(data.id) ?? parent.id) : duplicateNumber}`;
        keys.add(key);

        const captured = { data, parent, account };
        const directOwnership = definition.getOwnership?.(captured) ?? null;
        // Whoever made a thing on a review app, it goes when the pipeline destroys the app.
        const owner =
          [directOwnership, inheritedOwnership].find((each) => each && 'reason' in each) ??
          directOwnership ??
          inheritedOwnership;
        const ownership = owner && 'reason' in owner ? owner : null;
        const resource = {
          kind: definition.kind,
          key,
          scope: parent.type === 'app' ? parent.name : null,
          location: getReferenceName(parent.data.region),
          name,
          type: definition.getImportType?.(parent) ?? definition.types[0],
          terraformTypes: definition.types,
          data,
          // Heroku sends null for what is unset, so a field that is absent was not captured.
          isPathCaptured: () => false,
          getReadFailure: (path: string) => item.readFailures?.[path] ?? null,
          evidence: item.evidence,
          importId: definition.importId({ ...captured, name }),
          defaultVerdict: getUnmatchedVerdict(definition, owner),
        };
        return [{ ...resource, definition, parent, ownership }];
      });
      return {
        resources,
        unverifiedReason: unverifiedReason ?? (resources.length < items.length ? UNNAMED_ITEM_REASON : null),
        evidence,
      };
    };
    listingsByParent.set(
      parent,
      new Map(definitionsByParentType.get(parent.type)?.map((definition) => [definition, buildListing(definition)])),
    );
  }
  return listingsByParent;
}

function getUnmatchedVerdict(
  definition: HerokuResourceDefinition,
  owner: HerokuOwnershipResult,
): LiveResource['defaultVerdict'] {
  if (owner === null)
    return { verdict: 'unmanaged', reason: 'not_in_terraform', severity: definition.severity.unmanaged };
  if ('unverifiedReason' in owner) {
    return {
      verdict: 'unverified',
      reason: owner.unverifiedReason.reason,
      severity: 'none',
      note: owner.unverifiedReason.note,
    };
  }
  return { verdict: 'platform_owned', reason: owner.reason, severity: 'none', note: owner.note };
}

/** The key of a resource, as the inventory's ids have it: `app:shop`, `formation:shop:web`. */
export function buildHerokuResourceKey(definition: HerokuResourceDefinition, parentName: string, name: string): string {
  return definition.name ? `${definition.kind}:${parentName}:${name}` : `${definition.kind}:${parentName}`;
}

function listItems(
  definition: HerokuResourceDefinition,
  parent: HerokuParentResource,
  account: HerokuAccount,
): HerokuItemList {
  if (definition.list) return definition.list(parent, account);
  if (definition.parentAttributes.length === 0) return { items: [parent], unverifiedReason: null, evidence: null };
  return account.list(parent, definition.call);
}

function getLiveName(
  { name }: HerokuResourceDefinition,
  data: JsonObject,
  parent: HerokuParentResource,
): string | null {
  if (!name) return parent.name;
  const text = asText(readFieldValue(data, name.live));
  return text && asText(name.rule?.(text) ?? text);
}

/** Of two with one name the older gets the key without a suffix, so that adding the second changes no id. */
function compareByCreationTime({ data: a }: HerokuItem, { data: b }: HerokuItem): number {
  const getSortKey = (data: JsonObject): string =>
    `${asText(data.created_at) ?? ''} ${asText(data.name) ?? asText(data.id)}`;
  return compareText(getSortKey(a), getSortKey(b));
}

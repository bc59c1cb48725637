import type { ListingRequest } from '../../../collect/collector.ts';
import { getNoteCause } from '../../../collect/messages.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import type { Capture } from '../../../model/manifest.ts';
import type { Message } from '../../../model/message.ts';
import { asObject } from '../../../model/values.ts';
import { getInventoryAssetTypes } from '../allowlist/lists.ts';
import {
  getAssetProjects,
  getCompleteAssetData,
  getPolicyKind,
  isKubernetesType,
  isTruncated,
  isVariantAssetType,
  listAssetTypeVariants,
  removeChannelSettings,
} from '../allowlist/names.ts';
import { isBeingDeleted } from '../allowlist/projects.ts';
import type { GcpCollectionContext } from './collection-context.ts';
import { GCP_COLLECT_MESSAGES, GCP_NOTE_CODES } from './messages.ts';
import { TOKEN_PAGER } from './paging.ts';
import { getPageObjects, toScopeParams } from './projects.ts';

/** The scope of one asset inventory request. */
export interface AssetScope {
  /** `projects/x`, `folders/N` or `organizations/N`. */
  name: string;
  /** As a capture's `covers` gives it. */
  label: string;
}

export type AssetsCallback = (assets: { item: JsonObject; data: JsonObject }[]) => void;

export interface AssetInventory {
  listAssets(scope: AssetScope, onAssets: AssetsCallback): Promise<Capture>;
  searchAssets(scope: AssetScope, onAssets: AssetsCallback): Promise<Capture>;
  /** Goes over a finished `listAssets` again, from its file. */
  replayAssets(listCapture: Capture, onAssets: AssetsCallback): void;
  listPolicies(scope: AssetScope): Promise<Capture>;
  countAssets(scope: AssetScope): Promise<Capture>;
}

export function openAssetInventory({ session, context, registry, lists }: GcpCollectionContext): AssetInventory {
  const inventoryAssetTypes = getInventoryAssetTypes(context.allowlist);
  const supportedTypesByCall = new Map([
    ['asset.list', inventoryAssetTypes],
    ['asset.policies', inventoryAssetTypes],
    ['asset.search', inventoryAssetTypes.filter((type) => !isVariantAssetType(type))],
  ]);

  const hasServiceList = (type: string): boolean =>
    lists.some(({ assetType }) => listAssetTypeVariants(assetType).includes(type));

  function shouldRetainAsset(item: JsonObject): boolean {
    const project = registry.hasPendingDeletion ? registry.find(getAssetProjects(item)[0] ?? '') : undefined;
    return !isKubernetesType(String(item.assetType)) && !(project && isBeingDeleted(project));
  }

  function buildListing(call: string, scope: AssetScope, field: string): Omit<ListingRequest, 'covers'> {
    const filterPage = (page: Json): Json => ({
      ...asObject(page),
      [field]: getPageObjects(page, field).filter(shouldRetainAsset).map(removeChannelSettings),
    });
    return { call, params: { path: toScopeParams(scope.name) }, pager: TOKEN_PAGER, filterPage };
  }

  /** Retries without each type that Google rejects, and omits that type for later scopes. */
  async function captureByAssetType(
    call: string,
    scope: AssetScope,
    getKinds: (type: string) => string[],
    onAssets?: AssetsCallback,
  ): Promise<Capture> {
    const field = call === 'asset.search' ? 'results' : 'assets';
    const base = buildListing(call, scope, field);
    const captureAssetTypes = (assetTypes: string[]): Promise<Capture> =>
      session.capture({
        ...base,
        params: { ...base.params, query: { assetTypes } },
        covers: { kinds: assetTypes.flatMap(getKinds), scope: scope.label },
        expected: ['not_applicable'],
        inspect: call === 'asset.policies' ? detectTruncatedPolicies : undefined,
        onPage: onAssets && ((page) => onAssets(getPageAssets(page, field))),
      });
    for (;;) {
      const assetTypes = supportedTypesByCall.get(call) ?? [];
      const capture = await captureAssetTypes(assetTypes);
      // A refusal that names no type may still be about one, so the long-established types are tried alone.
      if (capture.http_status === 400 && capture.status === 'failed')
        return captureAssetTypes(assetTypes.filter(hasServiceList));
      if (capture.reason !== 'not_applicable') return capture;
      const unsupportedTypes = getUnsupportedAssetTypes(capture);
      const remainingTypes = (supportedTypesByCall.get(call) ?? []).filter((type) => !unsupportedTypes.has(type));
      // An empty list would ask for every type.
      if (remainingTypes.length === 0 || remainingTypes.length === assetTypes.length) return capture;
      supportedTypesByCall.set(call, remainingTypes);
    }
  }

  return {
    listAssets: (scope, onAssets) => captureByAssetType('asset.list', scope, (type) => [type], onAssets),
    searchAssets: (scope, onAssets) => captureByAssetType('asset.search', scope, listAssetTypeVariants, onAssets),
    replayAssets(listCapture, onAssets) {
      for (const page of session.readPages(listCapture)) onAssets(getPageAssets(page, 'assets'));
    },
    listPolicies: (scope) => captureByAssetType('asset.policies', scope, (type) => [getPolicyKind(type)]),
    countAssets: (scope) =>
      session.capture({ ...buildListing('asset.count', scope, 'results'), covers: { kinds: [], scope: scope.label } }),
  };
}

function getUnsupportedAssetTypes(capture: Capture): Set<string> {
  const cause = getNoteCause(capture);
  return new Set(
    cause?.code === GCP_NOTE_CODES.unsupportedAssetTypes ? String(cause.parameters.assetTypes).split(' ') : [],
  );
}

/** A truncated policy would prove grants missing. The policies are then read from their services too. */
function detectTruncatedPolicies(page: Json): { incomplete?: Message } {
  return getPageObjects(page, 'assets').some(isTruncated) ? { incomplete: GCP_COLLECT_MESSAGES.truncatedPolicy() } : {};
}

function getPageAssets(page: Json, field: string): Parameters<AssetsCallback>[0] {
  return getPageObjects(page, field).map((item) => ({ item, data: getCompleteAssetData(item) }));
}

import type { ListingStatus } from '../../../../drift/drift-input.ts';
import { getPolicyKind } from '../../allowlist/names.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import type { ProjectCoverage } from './coverage.ts';
import type { ListingGap } from './parsed-source.ts';
import type { GcpAsset, GcpDeclarationPredicate, GcpPolicy } from './types.ts';

/** What one source says of one project. */
export interface ProjectCapture {
  capturedAt: string;
  coverage: ProjectCoverage;
  assets: GcpAsset[];
  policies: GcpPolicy[];
}

/** The reasons that mean a listing was never part of a source, as opposed to one that failed. */
const UNREQUESTED_REASONS = ['not_asked', 'not_covered', 'export_incomplete'];

/**
 * Every capture of one project. The newest one that saw a resource describes it, and a complete listing of a type
 * replaces all that older captures hold of that type.
 */
export class ProjectHistory {
  private readonly capturesNewestFirst: ProjectCapture[];

  constructor(capturesNewestFirst: ProjectCapture[]) {
    this.capturesNewestFirst = capturesNewestFirst;
  }

  getCoverage(kind: string, location: string | null): ListingStatus {
    const coverageResults = this.capturesNewestFirst.map(({ coverage }) => coverage.getCoverage(kind, location));
    const isUnrequested = (coverageResult: ListingStatus): boolean =>
      coverageResult.status === 'gap' && ['not_asked', 'not_covered'].includes(coverageResult.reason);
    return (
      coverageResults.find(({ status }) => status === 'complete') ??
      coverageResults.find((coverageResult) => !isUnrequested(coverageResult)) ??
      coverageResults[0] ?? { status: 'out_of_scope' }
    );
  }

  listAssets(): GcpAsset[] {
    return this.mergeItems(
      ({ assets }) => assets,
      ({ assetType, location }) => [assetType, location],
      ({ summary }) => summary === true,
    );
  }

  listPolicies(): GcpPolicy[] {
    return this.mergeItems(
      ({ policies }) => policies,
      ({ assetType }) => [getPolicyKind(assetType), null],
      () => false,
    );
  }

  /** The failures of the latest capture, and the gaps that no other capture closes. */
  *listGaps(isDeclared: GcpDeclarationPredicate): Generator<{ gap: ListingGap; closable: boolean }> {
    for (const [index, { coverage }] of this.capturesNewestFirst.entries()) {
      const isOpen = (kind: string, location: string | null, listingResult: ListingStatus): boolean =>
        (index === 0 && listingResult.status === 'gap' && !UNREQUESTED_REASONS.includes(listingResult.reason)) ||
        this.getCoverage(kind, location) === listingResult;
      yield* coverage.listGaps(isDeclared, isOpen, index === 0);
    }
  }

  private mergeItems<Item extends GcpAsset | GcpPolicy>(
    getItems: (capture: ProjectCapture) => Item[],
    getListing: (item: Item) => [kind: string, location: string | null],
    isSummary: (item: Item) => boolean,
  ): Item[] {
    const [latest, ...older] = this.capturesNewestFirst;
    if (!latest || older.length === 0) return latest ? getItems(latest) : [];
    const merged = new Map(getItems(latest).map((item) => [item.name, item]));
    for (const [index, capture] of older.entries()) {
      const newer = this.capturesNewestFirst.slice(0, index + 1);
      const caveat = GCP_DRIFT_MESSAGES.olderCaptureCaveat(capture);
      for (const item of getItems(capture)) {
        const current = merged.get(item.name);
        const isDeleted =
          !current && newer.some(({ coverage }) => coverage.getCoverage(...getListing(item)).status === 'complete');
        if (isDeleted || (current && (!isSummary(current) || isSummary(item)))) continue;
        merged.set(item.name, { ...item, caveats: [...item.caveats, caveat] });
      }
    }
    return [...merged.values()];
  }
}

/** The history of each project, by id. `sources` come oldest first. */
export function buildProjectHistories(sources: Map<string, ProjectCapture>[]): Map<string, ProjectHistory> {
  const byProject = Map.groupBy(
    sources.flatMap((source) => [...source]),
    ([id]) => id,
  );
  return new Map(
    [...byProject].map(([id, entries]) => [id, new ProjectHistory(entries.map(([, capture]) => capture).reverse())]),
  );
}

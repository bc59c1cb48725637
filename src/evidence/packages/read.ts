import { type SourceLocation, UsageError } from '../../model/diagnostic.ts';
import type { EvidenceGap } from '../../model/evidence.ts';
import { compareText } from '../../model/values.ts';
import { findMatchLine } from '../../workspace/lines.ts';
import { type CardVerdict, evaluateCardThreshold } from '../cards/threshold.ts';
import { readEvents } from '../events.ts';
import type { Repository } from '../repository.ts';
import { EvidenceSources } from '../sources.ts';
import { findInstalledPackages, type InstalledPackage, isPackageName, listPackageManifests } from './installed.ts';
import { findPackageMember, type PackageSurface } from './surface.ts';
import { readSurfaceByLines } from './surface-by-lines.ts';
import { readNpmDeclarations } from './surface-npm.ts';
import { findPackageUses } from './usage.ts';

export interface PackageOptions {
  /** Members that will be used, in addition to those that the code already uses. */
  use?: string[];
  /** A member of this package was hallucinated before. */
  hallucinated?: boolean;
  /** The package's types and README do not answer the question. */
  insufficientDocs?: boolean;
  /** A Python environment outside the repository. */
  environment?: string;
}

export interface PackageUse {
  name: string;
  /** Null when it was not found and may still exist. */
  exists: boolean | null;
  /** Null also when several classes have a member of that name. */
  declared_at: SourceLocation | null;
  /** Empty for an intended use. */
  used_at: SourceLocation[];
}

export interface PackageEvidence {
  name: string;
  installed: InstalledPackage | null;
  /** The manifests that name it. */
  declared_at: SourceLocation[];
  surface: {
    exports: { name: string; at: SourceLocation }[];
    methods: number;
    typed: boolean;
    complete: boolean;
  } | null;
  uses: PackageUse[];
  card: CardVerdict | null;
  gaps: EvidenceGap[];
}

/** Reads the installed version, which takes precedence over manifests and registries, and the code's use of it. */
export async function readPackage(
  repository: Repository,
  name: string,
  options: PackageOptions = {},
): Promise<PackageEvidence> {
  if (!isPackageName(name))
    throw new UsageError("Give a package's name as its manifest does, such as zod or @scope/name.");
  const sources = new EvidenceSources(repository);
  const namePattern = new RegExp(`(?<![\\w./@-])${RegExp.escape(name)}(?![\\w./-])`, 'i');
  const declarationLocations = listPackageManifests(sources).flatMap((file) => {
    const line = findMatchLine(sources.tryReadText(file), namePattern);
    return line === null ? [] : [{ file, line }];
  });
  const [installed, ...others] = findInstalledPackages(sources, name, options.environment);
  if (!installed) {
    const [{ file, line } = { file: '.', line: null }] = declarationLocations;
    sources.addGap(
      file,
      line,
      `${name} is not installed in node_modules, a virtual environment or vendor, and nothing is fetched. Install it and run this again`,
    );
    return {
      name,
      installed: null,
      declared_at: declarationLocations,
      surface: null,
      uses: [],
      card: null,
      gaps: sources.gaps,
    };
  }
  for (const other of others)
    sources.addGap(
      other.manifest,
      null,
      `Version ${other.version} is installed too, and was not read; run this from its directory`,
    );

  const surface = await readPackageSurface(sources, installed);
  const usesByName = Map.groupBy(await findPackageUses(sources, installed), (use) => use.name);
  const uses = [...new Set([...usesByName.keys(), ...(options.use ?? [])])].sort(compareText).map((member) => {
    const memberUses = usesByName.get(member) ?? [];
    return {
      name: member,
      ...findPackageMember(
        surface,
        member,
        memberUses.some(({ imported }) => imported),
      ),
      used_at: memberUses.map(({ at }) => at),
    };
  });
  const hasRecordedMistake = readEvents(repository).events.some(
    (event) =>
      event.type === 'mistake_made' &&
      namePattern.test(`${event.contextSource} ${event.recurrenceKey.replace(/[:./]/g, ' ')} ${event.correction}`),
  );
  const card = evaluateCardThreshold({
    external: installed.external,
    usedCount: uses.length,
    exposedCount: surface.methods,
    hallucinated: options.hallucinated === true || hasRecordedMistake || uses.some(({ exists }) => exists === false),
    insufficientDocs: options.insufficientDocs === true || (!surface.typed && installed.readme === null),
  });
  const exports = [...surface.exports]
    .sort(([a], [b]) => compareText(a, b))
    .map(([exported, at]) => ({ name: exported, at: findPackageMember(surface, exported, true).declared_at ?? at }));
  const { methods, typed, complete } = surface;
  return {
    name,
    installed,
    declared_at: declarationLocations,
    surface: { exports, methods, typed, complete },
    uses,
    card,
    gaps: sources.gaps,
  };
}

export async function readPackageSurface(
  sources: EvidenceSources,
  installed: InstalledPackage,
): Promise<PackageSurface> {
  const surface: PackageSurface = { exports: new Map(), members: new Map(), methods: 0, complete: false, typed: true };
  if (installed.ecosystem === 'npm') await readNpmDeclarations(sources, installed, surface);
  else readSurfaceByLines(sources, installed, surface);
  return surface;
}

import { UsageError } from '../../model/diagnostic.ts';
import { sortUniqueStrings } from '../../model/values.ts';
import { findApis } from '../api/read.ts';
import { findLeads, type Lead, type LeadOptions } from '../cards/leads.ts';
import { normalizeIdentifier, singularizeWord } from '../inflection.ts';
import { findModel, isModelName } from '../models.ts';
import { findInstalledPackages } from '../packages/installed.ts';
import { readPackageSurface } from '../packages/read.ts';
import { findPackageMember } from '../packages/surface.ts';
import type { Repository } from '../repository.ts';
import { describeSchemaSource } from '../schema/describe.ts';
import { findSchemas } from '../schema/read.ts';
import { EvidenceSources } from '../sources.ts';
import {
  createEntryMatcher,
  type EvidenceMatch,
  listApiEntries,
  listModelEntries,
  listSchemaEntries,
  normalizeRoute,
  type SearchEntry,
} from './entries.ts';
import { type ExtensionPlan, planExtension } from './plan.ts';
import { listUnverifiedReasons } from './unverified-reasons.ts';

export interface Finding {
  name: string;
  status: 'verified' | 'gap';
  matches: EvidenceMatch[];
  /** Sources that define the parent without this member, while another source has the member. */
  absent_from: string[];
  /** Similar names that exist. They verify nothing. */
  similar: string[];
  searched: string[];
  not_searched: string[];
  /** Whether every source in the repository that could define it was read. */
  exhausted: boolean;
  /** The reasons why the search is not exhausted. */
  open: string[];
  leads: Lead[];
  /** Set after an exhausted search. The plan is never applied. */
  plan: ExtensionPlan | null;
}

export interface FindOptions extends LeadOptions {
  /** Files or directories to read instead of searching. The search is then never exhausted. */
  from?: string[];
}

const NEVER_SEARCHED = ['the live database and running services', 'registries and remote documentation'];

/** Finds a table, column, value, endpoint, type, field, model or package. Every source is read, without a cache. */
export async function findEvidence(repository: Repository, input: string, options: FindOptions = {}): Promise<Finding> {
  const name = input.trim();
  if (name === '' || name.length > 500)
    throw new UsageError('Give a name of up to 500 characters, such as users.email or "GET /users/{id}".');
  const isRoute = /^(?:[a-z]+ )?\//i.test(name);
  const owner = isRoute || !name.includes('.') ? null : name.slice(0, name.lastIndexOf('.'));
  const leaf = isRoute
    ? (normalizeRoute(name)
        .split(/[/ ]/)
        .findLast((segment) => segment !== '{}') ?? '')
    : name.slice(owner === null ? 0 : owner.length + 1);
  const sources = new EvidenceSources(repository, options.from);

  const parsedSchemas = isRoute ? [] : await findSchemas(sources);
  const schemas = parsedSchemas.map(describeSchemaSource);
  // A route in code cannot define a column, so the gaps of the API search are tracked separately.
  const apiSources = new EvidenceSources(repository, options.from);
  const apis = await findApis(apiSources);
  const [head = ''] = name.split('.');
  const models = isModelName(head) ? await findModel(sources, head, parsedSchemas) : [];
  const entries = [
    ...schemas.flatMap(listSchemaEntries),
    ...apis.flatMap(listApiEntries),
    ...models.flatMap(listModelEntries),
    ...(isRoute ? [] : await listPackageEntries(sources, name, options)),
  ];

  const exactEntries = entries.filter(createEntryMatcher(isRoute ? normalizeRoute(name) : name));
  const matchedEntries =
    exactEntries.length === 0 && isRoute
      ? entries.filter((entry) => entry.names.some((route) => matchesRouteTemplate(route, normalizeRoute(name))))
      : exactEntries;
  const matches = [
    ...new Map(matchedEntries.map(({ match }) => [`${match.at.file}:${match.at.line} ${match.name}`, match])).values(),
  ];
  const owners =
    owner === null
      ? []
      : entries.filter(
          (entry) =>
            createEntryMatcher(owner)(entry) && !/^(?:field|parameter|index|method|value)$/.test(entry.match.kind),
        );
  const matchedSources = new Set(matchedEntries.map(({ match }) => match.source));
  const kinds = new Set(matchedEntries.map(({ match }) => match.kind));

  const isApiRelevant = owners.length === 0 || owners.some(({ match }) => /^(?:type|operation)$/.test(match.kind));
  const gapPaths = new Set([...sources.gapPaths, ...(isApiRelevant ? apiSources.gapPaths : [])]);
  const parsedFiles = new Set([...schemas, ...apis].flatMap(({ files }) => files));
  const unverifiedReasons =
    matches.length > 0
      ? []
      : [
          ...(options.from?.length ? ['--from left the rest of the repository out'] : []),
          ...listUnverifiedReasons({ name, isRoute, owner, leaf, entries, owners, sources, gapPaths, parsedFiles }),
        ];
  const exhausted = matches.length === 0 && unverifiedReasons.length === 0;
  const gapSummaries = [...sources.summarizeGaps(), ...(isApiRelevant ? apiSources.summarizeGaps() : [])];
  return {
    name,
    status: matches.length > 0 ? 'verified' : 'gap',
    matches,
    absent_from: kinds.has('column')
      ? sortUniqueStrings(
          owners
            .filter(({ match, complete }) => complete && match.kind === 'table' && !matchedSources.has(match.source))
            .map(({ match }) => match.source),
        )
      : [],
    similar:
      matches.length > 0 ? [] : findSimilarNames(isRoute ? normalizeRoute(name).replace(/^\w+ /, '') : name, entries),
    searched: [
      ...[...schemas, ...apis].map(({ path, format }) => `${path} (${format})`),
      ...(isRoute ? [] : ['classes and types in the source', 'installed packages']),
      ...(matches.length > 0 ? [] : ['the text of the source']),
    ],
    not_searched: [...new Set(gapSummaries), ...NEVER_SEARCHED],
    exhausted,
    open: unverifiedReasons,
    leads: findLeads(repository, name, options),
    plan: exhausted
      ? planExtension({
          name,
          leaf,
          isRoute,
          owners: owners.map(({ match }) => match),
          schemas,
          apis,
          files: sources.allFiles,
        })
      : null,
  };
}

/** `/users/42` matches `/users/{}`. A non-numeric segment may be a separate route, and does not match the parameter. */
function matchesRouteTemplate(route: string, path: string): boolean {
  const [templateSegments, pathSegments] = [route.split('/'), path.split('/')];
  return (
    templateSegments.length === pathSegments.length &&
    templateSegments.every(
      (segment, index) =>
        segment === pathSegments[index] ||
        (segment === '{}' && /^\d+$|^[\da-f-]{16,}$/.test(pathSegments[index] ?? '')),
    )
  );
}

async function listPackageEntries(
  sources: EvidenceSources,
  name: string,
  { environment }: FindOptions,
): Promise<SearchEntry[]> {
  const dotIndexes = [...name.matchAll(/\./g)].map(({ index }) => index).slice(0, 3);
  for (const packageName of [name, ...dotIndexes.map((index) => name.slice(0, index))]) {
    const [installed] = findInstalledPackages(sources, packageName, environment);
    if (!installed) continue;
    const createEntry = (
      kind: EvidenceMatch['kind'],
      label: string,
      at: EvidenceMatch['at'],
      complete: boolean,
      note: string = '',
    ): SearchEntry => {
      return {
        match: {
          kind,
          name: label,
          detail: `${note}version ${installed.version}`,
          at,
          source: installed.path,
          files: [installed.manifest],
        },
        names: [label],
        caseInsensitive: false,
        complete,
      };
    };
    const manifest = { file: installed.manifest, line: 1 };
    if (packageName === name) return [createEntry('package', name, manifest, true)];
    const surface = await readPackageSurface(sources, installed);
    const member = name.slice(packageName.length + 1);
    const { exists } = findPackageMember(surface, member, !member.includes('.') && !surface.members.has(member));
    const exports = [...surface.exports].map(([exported, at]) =>
      createEntry(
        'member',
        `${packageName}.${exported}`,
        findPackageMember(surface, exported, true).declared_at ?? at,
        false,
      ),
    );
    const declarationLocation = findPackageMember(surface, member, false).declared_at;
    const declarations =
      exists && !surface.exports.has(member) ? (surface.members.get(member.split('.').at(-1) ?? '') ?? []) : [];
    // `axios.get` is a method of the default export. Without a default export, a class's method is not a member of the
    // package.
    const allowsClassMembers =
      member.includes('.') || surface.exports.has('default') || (installed.ecosystem === 'npm' && !surface.complete);
    const members = declarations
      .filter(({ owner }) => allowsClassMembers || owner === null)
      .filter(({ at }) => !declarationLocation || at === declarationLocation)
      .map(({ owner, at }) =>
        createEntry(
          'member',
          name,
          at,
          false,
          `${owner ? `a member of ${owner}` : 'declared, and not by its entry point'}, in `,
        ),
      );
    return [createEntry('package', packageName, manifest, exists === false), ...members, ...exports];
  }
  return [];
}

function findSimilarNames(name: string, entries: SearchEntry[]): string[] {
  const getStem = (text: string): string => normalizeIdentifier(text).split('.').map(singularizeWord).join('.');
  const expectedStem = getStem(name);
  const similarEntries = entries.filter(({ names }) =>
    names.some(
      (candidate) => Math.abs(candidate.length - name.length) <= 4 && isWithinOneEdit(getStem(candidate), expectedStem),
    ),
  );
  return sortUniqueStrings(similarEntries.map(({ match }) => match.name)).slice(0, 8);
}

/** Whether one letter is inserted, deleted, replaced, or transposed with the next. */
function isWithinOneEdit(a: string, b: string): boolean {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  const isTransposed =
    a[index] === b[index + 1] && a[index + 1] === b[index] && a.slice(index + 2) === b.slice(index + 2);
  return (
    isTransposed ||
    a.slice(index + 1) === b.slice(index + 1) ||
    a.slice(index) === b.slice(index + 1) ||
    a.slice(index + 1) === b.slice(index)
  );
}

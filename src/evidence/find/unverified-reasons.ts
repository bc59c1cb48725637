import { sortUniqueStrings } from '../../model/values.ts';
import { formatTruncatedList } from '../../text/format.ts';
import { getLastNameSegment, normalizeIdentifier, singularizeWord } from '../inflection.ts';
import { isCodeFile, SCRIPT_FILE } from '../outline/read.ts';
import { listPackageManifests } from '../packages/installed.ts';
import type { EvidenceSources } from '../sources.ts';
import { MAX_DEFINITION_BYTES } from '../sources.ts';
import { SQL_FILE } from '../sql/migrations.ts';
import { createEntryMatcher, normalizeRoute, type SearchEntry } from './entries.ts';

/** A search with no match. */
export interface SearchMiss {
  name: string;
  isRoute: boolean;
  owner: string | null;
  leaf: string;
  entries: SearchEntry[];
  /** The entries that match `owner` and can have members. */
  owners: SearchEntry[];
  sources: EvidenceSources;
  /** Files and directories that were not read in full. */
  gapPaths: Set<string>;
  /** The files of the schemas and API descriptions. */
  parsedFiles: Set<string>;
}

/** Created by a framework, a migration tool or the server, and declared in no file. */
const IMPLICIT_TABLE =
  /^(?:(?:django|sqlite|pg)_\w+|auth_(?:user|group|permission)\w*|information_schema|schema_migrations|ar_internal_metadata|alembic_version|flyway_schema_history|goose_db_version|_+(?:prisma|sqlx|drizzle)_migrations)(?:\.|$)/;
const IMPLICIT_COLUMN = /^(?:rowid|ctid|xmin|xmax|tableoid|__v|__typename)$/;
const IMPLICIT_PYTHON_MEMBER = /^(?:pk|objects|save|delete|query|metadata|\w+_set|get_\w+_display|model_\w+)$/;

/**
 * Definitions that the parsers skip in files that they otherwise parse. NAME is a placeholder for the searched name.
 */
const UNPARSED_DECLARATIONS: [RegExp, RegExp][] = [
  [
    SQL_FILE,
    /\b(?:function|procedure|sequence|trigger|schema|extension|domain|policy|role|constraint|create\s+type)\s+(?:if\s+not\s+exists\s+)?(?:[\w"`]+\.)?["`]?NAME\b/i,
  ],
  [/\.prisma$/, /^[ \t]*(?:NAME[ \t]+@map|(?:enum|type)[ \t]+NAME\b)/m],
  [/\.py$/, /\b(?:related_name|related_query_name|backref|\w*alias)[ =(]+(?:backref\()?["']NAME["']/],
  [/(?:^|\/)(?:migrations|alembic)\/.*\.py$/, /["']NAME["']/],
  [SCRIPT_FILE, /\bNAME: *(?:\w+\.)?(?:one|many)\b|@Expose\(\{ *name: *["']NAME["']/],
  [/\.py$/, /\bself\.NAME(?::[^=\n]{1,80})? *=(?!=)/],
  [SCRIPT_FILE, /\b(?:this|prototype)\.NAME *=(?!=)|\bstatic (?:\w+ )?NAME\b/],
  [/\.go$/, /^func \([^)\n]*\) NAME\b|\b(?:json|db|bson|yaml):"NAME\b/m],
  [/\.rs$/, /\bfn NAME\b|\brename *= *"NAME"/],
  [/\.java$/, /@(?:JsonProperty|SerializedName)\("NAME"/],
  [/\.rb$/, /\b(?:scope|enum|alias_attribute|delegate|store_accessor|has_\w+_attached)\b.*\bNAME\b/],
];

/** Files whose extension or directory shows that they define data, whether or not a parser exists for them. */
const SCHEMA_FILE =
  /\.(?:\w*sql|ddl|sdl|hql|cql|dbml|avsc|proto|sqlx|prisma|xsd)(?:\.\w+)?$|(?:^|[/_.-])(?:schemas?|migrations?|migrate|changelogs?|ddl)[/_.-](?!.*\.(?:md|rst|txt)$)/i;

/** The reasons why the name may still exist. The search is exhausted when there are none. */
export function listUnverifiedReasons(miss: SearchMiss): string[] {
  const { name, isRoute, entries, owners } = miss;
  const nameVariants = isRoute
    ? []
    : sortUniqueStrings(
        entries
          .filter(({ names }) =>
            names.some((candidate) => normalizeIdentifier(candidate) === normalizeIdentifier(name)),
          )
          .map(({ match }) => match.name),
      );
  const files = findUnparsedMentions(miss);
  return sortUniqueStrings([
    ...owners
      .filter(({ complete }) => !complete)
      .map(({ match }) => `not all of ${match.name} in ${match.source} is known`),
    ...(owners.length === 0 ? getParentReasons(miss) : []),
    ...(nameVariants.length > 0 ? [`it may be a variant of ${formatTruncatedList(nameVariants)}`] : []),
    ...(isImplicit(miss) ? ['a framework or the server may add it by itself'] : []),
    ...(files.length > 0 ? [`${formatTruncatedList(files)} may define it in a form that is not read`] : []),
  ]);
}

/** `users.settings.theme` is nested in a column, and `User.boss.id` in a field. */
function getParentReasons({ name, isRoute, entries }: SearchMiss): string[] {
  const paths = isRoute ? [] : [...name.matchAll(/\./g)].map(({ index }) => name.slice(0, index)).reverse();
  const parent = paths.map((path) => entries.find(createEntryMatcher(path))).find((entry) => entry !== undefined);
  return parent && (!parent.complete || /^(?:column|field|parameter|method|operation)$/.test(parent.match.kind))
    ? [`what ${parent.match.name} holds is not followed`]
    : [];
}

function isImplicit({ name, leaf, owners }: SearchMiss): boolean {
  if (owners.length === 0) return IMPLICIT_TABLE.test(name);
  const isPython = owners.some(({ match }) => match.at.file.endsWith('.py'));
  return IMPLICIT_COLUMN.test(leaf) || (isPython && IMPLICIT_PYTHON_MEMBER.test(leaf));
}

function buildNamePattern(...words: string[]): RegExp {
  const patterns = words.map((word) => [...normalizeIdentifier(word)].map(RegExp.escape).join('[_-]?'));
  return new RegExp(`(?<![a-z])(?:${patterns.join('|')})(?![a-z])`, 'i');
}

/** An unparsed file can define the name only if its text or path contains the name, or if it could not be opened. */
function findUnparsedMentions({
  name,
  isRoute,
  owner,
  leaf,
  owners,
  sources,
  gapPaths,
  parsedFiles,
}: SearchMiss): string[] {
  // `resources :users` defines /users/{id}/edit without containing its last segment.
  const segments = isRoute ? (normalizeRoute(name).match(/(?<=\/)(?!(?:api|v\d+)\b)[\w-]+/g) ?? []) : [];
  const [leafPattern, gapFilePattern] = [
    buildNamePattern(leaf),
    buildNamePattern(leaf, ...segments, ...segments.map(singularizeWord)),
  ];
  // Without a parent entry, any code that contains the name may define it.
  const codePattern = owners.length === 0 ? buildNamePattern(owner ?? leaf) : null;
  const declarationPatterns = UNPARSED_DECLARATIONS.map(
    ([files, { source, flags }]) =>
      [
        files,
        new RegExp(
          source.replaceAll('NAME', () => RegExp.escape(leaf)),
          flags,
        ),
      ] as const,
  );
  const stem = singularizeWord(normalizeIdentifier(getLastNameSegment(owner ?? '')));
  const directories = [...gapPaths].map((path) => `${path}/`);
  const manifests = new Set(listPackageManifests(sources));
  return sources.files.filter((path) => {
    if (!isRoute && !parsedFiles.has(path) && SCHEMA_FILE.test(path)) {
      const text = `${path}\n${sources.tryReadText(path, MAX_DEFINITION_BYTES)}`;
      if (leafPattern.test(text) && normalizeIdentifier(text).includes(stem.replace(/y$/, ''))) return true;
    }
    if (gapPaths.has(path) || directories.some((directory) => path.startsWith(directory))) {
      const text = sources.tryReadText(path);
      if (text === '' || gapFilePattern.test(`${path}\n${text}`)) return true;
    }
    const applicablePatterns = isRoute ? [] : declarationPatterns.filter(([files]) => files.test(path));
    const isUnparsedCode = codePattern !== null && !parsedFiles.has(path) && (isCodeFile(path) || manifests.has(path));
    if (applicablePatterns.length === 0 && !isUnparsedCode) return false;
    const text = `${path}\n${sources.tryReadText(path)}`;
    if (
      applicablePatterns.some(([, pattern]) => pattern.test(text)) &&
      normalizeIdentifier(text).includes(stem.replace(/y$/, ''))
    )
      return true;
    return isUnparsedCode && codePattern.test(text) && leafPattern.test(text);
  });
}

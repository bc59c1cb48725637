import { memoize, sortUniqueStrings } from '../model/values.ts';

/**
 * How a retained value is reduced further:
 * - `keys`: a map retains its names, with null for every value.
 * - `host`: a URL retains its scheme and host.
 * - `url`: a URL retains its path too, and loses its user, query and fragment.
 * - `command`: a command line retains its programs, flags, script paths and well-known subcommands.
 * - `query`: a log, metric or message filter retains the values that are references, enums or labels.
 * - `description`: only a marker that the platform wrote.
 * - `text`: a name or a record loses vendors' tokens and the values of credentials that it names.
 * - `policy`: an IAM policy in JSON loses its conditions' descriptions.
 * - `condition`: a Cloud Armor expression loses the strings that it compares headers, cookies or the query with.
 * - `certificate`: a PEM chain becomes the fingerprint of its first certificate.
 * - `present`: any value that is set becomes `true`.
 */
export const FILTERS = [
  'keys',
  'host',
  'url',
  'command',
  'query',
  'description',
  'text',
  'policy',
  'condition',
  'certificate',
  'present',
] as const;
export type FieldFilter = (typeof FILTERS)[number];

export interface FieldPath {
  steps: string[];
  filter: FieldFilter | null;
}

/** The step that stands for every key of a map. */
export const ANY_KEY = '*';

const PATH_SEGMENT = /\['([^']+)'\]|([^.[\]|]+)/g;

/**
 * Reads `spec.containers.image`, `labels.*`, `metadata.annotations['run.googleapis.com/ingress']` or `env|keys`.
 * Lists need no step: a path passes through them.
 */
export function parseFieldPath(field: string): FieldPath {
  const [path = '', name] = field.split('|');
  const filter = FILTERS.find((filterName) => filterName === name) ?? null;
  if (name !== undefined && filter === null) throw new Error(`Unknown filter in the field "${field}"`);
  return { steps: [...path.matchAll(PATH_SEGMENT)].map((match) => match[1] ?? match[0]), filter };
}

// Paths come from the allowlists and the definitions, so their number is bounded, and each is parsed many times.
export const getPathSegments = memoize((path: string): string[] => parseFieldPath(path).steps);

/** Appends `filter` to each of `paths`. */
export function appendFieldFilter(paths: readonly string[], filter: FieldFilter | undefined): string[] {
  return paths.map((path) => (filter ? `${path}|${filter}` : path));
}

/** Sorts `fields`, with one entry for each path. Where a path is listed with and without a filter, the filter wins. */
export function mergeFieldPaths(fields: readonly string[]): string[] {
  const fieldsByPath = Map.groupBy(new Set(fields), (field) => field.replace(/\|.*/, ''));
  const mergedFields = fieldsByPath.entries().map(([path, entries]) => {
    const filteredFields = entries.filter((field) => field !== path);
    if (filteredFields.length > 1) throw new Error(`Conflicting filters for one path: ${filteredFields.join(', ')}`);
    return filteredFields[0] ?? path;
  });
  return sortUniqueStrings([...mergedFields]);
}

/** Removes each path that is a prefix of another. A reader of a list or block gets only its listed subfields. */
export function selectLeafPaths(paths: readonly string[]): string[] {
  return paths.filter((path) => !paths.some((other) => other.startsWith(`${path}.`)));
}

/** Whether a value projected to `fields` still has what it had at `path`, or the listed parts of it. */
export function isPathRetained(fields: readonly string[], path: string): boolean {
  const requestedSegments = getPathSegments(path);
  return fields.some((field) =>
    getPathSegments(field).every(
      (step, index) => index >= requestedSegments.length || step === ANY_KEY || step === requestedSegments[index],
    ),
  );
}

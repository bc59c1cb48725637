import { getFileExtension, getParentDirectory, getPathBaseName } from './paths.ts';

/** Only `active` files determine the project's stack. Tests show its conventions, and docs describe it. */
export type FileRole = 'active' | 'test' | 'docs' | 'example' | 'foreign';

const LANGUAGES = new Map(
  Object.entries({
    Python: 'py',
    JavaScript: 'js jsx mjs cjs',
    TypeScript: 'ts tsx mts cts',
    Go: 'go',
    Java: 'java',
    Kotlin: 'kt',
    Scala: 'scala',
    Rust: 'rs',
    Ruby: 'rb rake',
    PHP: 'php',
    SQL: 'sql',
  }).flatMap(([language, extensions]) => extensions.split(' ').map((extension) => [extension, language] as const)),
);

export function getFileLanguage(path: string): string | null {
  return LANGUAGES.get(getFileExtension(path)) ?? null;
}

/** Third-party and generated code. */
const THIRD_PARTY_DIRECTORY =
  /^(vendor|vendored|third[_-]?party|bower_components|\.?venv|\.tox|\.next|\.nuxt|\.svelte-kit|\.yarn|\.output|_{0,2}generated_{0,2}|(__)?fixtures(__)?|testdata|__snapshots__|.*\.egg-info)$/;
const OUTPUT_DIRECTORY = /^(dist|build|out|target|coverage)$/;
const TEST_DIRECTORY = /^(tests?|__tests__|specs?|e2e|cypress|(__)?mocks(__)?|(unit|integration|e2e)[_-]tests?)$/;
const DOCS_DIRECTORY = /^(docs?|documentation)$/;
const EXAMPLE_DIRECTORY = /^_?(examples?|samples|cookbook)$/;
/** Beneath these, `docs`, `build` or `example` is a route or a package like any other. */
const CODE_DIRECTORY = /^(src|app|pages|lib|pkg|internal|cmd)$/;

const GENERATED_FILE = /(\.d\.[cm]?ts|\.pb(\.gw)?\.go|_pb2(_grpc)?\.py|[._](gen|generated)\.\w+)$/;
const TEST_FILE =
  /^(test_.*|tests|conftest)\.py$|_(test|spec)\.(py|go|rb|rs)$|[.-](test|spec)\.[cm]?[jt]sx?$|\.(stories|cy)\.[cm]?[jt]sx?$|[a-z](Tests?|IT|Spec)\.(java|kt|scala|php)$|^tests\.rs$/;

export function getDirectoryRole(directory: string): FileRole {
  let role: FileRole = 'active';
  let isInCodeDirectory = false;
  for (const name of directory.toLowerCase().split('/')) {
    if (THIRD_PARTY_DIRECTORY.test(name) || (!isInCodeDirectory && OUTPUT_DIRECTORY.test(name))) return 'foreign';
    if (TEST_DIRECTORY.test(name)) role = 'test';
    else if (role === 'active' && !isInCodeDirectory && DOCS_DIRECTORY.test(name)) role = 'docs';
    else if (role === 'active' && !isInCodeDirectory && EXAMPLE_DIRECTORY.test(name)) role = 'example';
    isInCodeDirectory ||= CODE_DIRECTORY.test(name);
  }
  return role;
}

export function getFileRole(
  path: string,
  directoryRole: FileRole = getDirectoryRole(getParentDirectory(path)),
): FileRole {
  const name = getPathBaseName(path);
  if (directoryRole === 'foreign' || GENERATED_FILE.test(name)) return 'foreign';
  return TEST_FILE.test(name) ? 'test' : directoryRole;
}

const GENERATED_MARKER =
  /^[ \t]*(?:\/\/|#|\/?\*+|--).*(?:@generated\b|\bDO NOT EDIT\b|\b(?:[Cc]ode|[Ff]ile) (?:is |was )?(?:auto-?|automatically )?generated (?:by|from)\b)/m;

export function hasGeneratedMarker(text: string): boolean {
  return GENERATED_MARKER.test(text.slice(0, 500));
}

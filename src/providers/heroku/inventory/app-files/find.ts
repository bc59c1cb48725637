import { basename, join, posix } from 'node:path';
import { createWarning, type Diagnostic } from '../../../../model/diagnostic.ts';
import type { WorkspaceTree } from '../../../../model/workspace.ts';
import { MEGABYTE, readText, UnreadableFile } from '../../../../text/read.ts';
import { HEROKU_INVENTORY_MESSAGES } from '../messages.ts';
import type { AppDeclaration } from './declaration.ts';
import { readAppJson, readHerokuYml } from './manifests.ts';
import { readProcfile } from './procfile.ts';

const MAX_APP_FILE_BYTES = MEGABYTE;

/** In order of precedence: the first to give a process its command wins. */
const READERS = { procfile: readProcfile, 'heroku.yml': readHerokuYml, 'app.json': readAppJson };
export type AppFileKind = keyof typeof READERS;

/** Each problem is a warning. Past this many the file is something else, and they are counted. */
const MAX_PROBLEMS = 5;

export interface AppFile {
  kind: AppFileKind;
  /** Relative to the workspace. */
  path: string;
  /** Null when nothing in it could be read. */
  declaration: AppDeclaration | null;
  warnings: Diagnostic[];
}

export interface AppDirectory {
  files: AppFile[];
  /** The apps that they describe. */
  apps: string[];
  /** False when they lie at the root of a workspace with several apps, and could be any one's. */
  isUnambiguous: boolean;
}

/** Finds the files at the root and in directories named for an app. `declaredApps` are the apps that Terraform has. */
export function findAppFiles(tree: WorkspaceTree, apps: ReadonlySet<string>, declaredApps: string[]): AppDirectory[] {
  const candidates = tree.files.filter(({ path }) => Object.hasOwn(READERS, posix.basename(path).toLowerCase()));
  const pathsByDirectory = Map.groupBy(
    candidates.map(({ path }) => path),
    posix.dirname,
  );
  const pathsByApp = new Map<string, string[]>();
  for (const [directory, paths] of [...pathsByDirectory].sort(
    ([a], [b]) => a.split('/').length - b.split('/').length,
  )) {
    const app = posix.basename(directory).toLowerCase();
    if (apps.has(app)) pathsByApp.getOrInsert(app, paths);
  }
  const appDirectories = [...pathsByApp].map(([app, paths]) => ({
    files: readAppDirectory(tree.root, paths),
    apps: [app],
    isUnambiguous: true,
  }));

  const files = readAppDirectory(tree.root, pathsByDirectory.get('.') ?? []);
  if (files.length === 0) return appDirectories;
  const excludeAssignedApps = (names: Iterable<string>): string[] => [...names].filter((app) => !pathsByApp.has(app));
  const titles = [...files.map(({ declaration }) => declaration?.name ?? ''), basename(tree.root)];
  const titleMatches = excludeAssignedApps(
    titles.map((title) => title.trim().toLowerCase().replace(/\s+/g, '-')).filter((name) => apps.has(name)),
  );
  const candidateApps = excludeAssignedApps(declaredApps.length > 0 ? declaredApps : apps);
  if (titleMatches[0]) return [...appDirectories, { files, apps: [titleMatches[0]], isUnambiguous: true }];
  // Among the many apps of an account, a repository's files could be for any, and are given to none.
  return [
    ...appDirectories,
    {
      files,
      apps: candidateApps.length === 1 || declaredApps.length > 0 ? candidateApps : [],
      isUnambiguous: candidateApps.length === 1,
    },
  ];
}

function readAppDirectory(root: string, paths: string[]): AppFile[] {
  return (Object.keys(READERS) as AppFileKind[]).flatMap((kind) => {
    const path = paths.find((each) => posix.basename(each).toLowerCase() === kind);
    return (path && readAppFile(root, path, kind)) || [];
  });
}

function readAppFile(root: string, file: string, kind: AppFileKind): AppFile | null {
  try {
    const declaration = READERS[kind](readText(join(root, file), MAX_APP_FILE_BYTES), file);
    if (!declaration) return null;
    const { problems } = declaration;
    const warnings = problems
      .slice(0, MAX_PROBLEMS)
      .map(({ problem, line }) => createWarning(HEROKU_INVENTORY_MESSAGES.filePartlyUsed({ problem }), { file, line }));
    if (problems.length > MAX_PROBLEMS)
      warnings.push(
        createWarning(HEROKU_INVENTORY_MESSAGES.moreProblems({ count: problems.length - MAX_PROBLEMS }), { file }),
      );
    return { kind, path: file, declaration, warnings };
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    return {
      kind,
      path: file,
      declaration: null,
      warnings: [createWarning(HEROKU_INVENTORY_MESSAGES.fileUnreadable(error), { file, line: error.line })],
    };
  }
}

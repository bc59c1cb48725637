import { asArray, asObject, asText } from '../../model/values.ts';
import { isSafeIdentifier } from '../../secrets/patterns.ts';
import type { SourceProgram } from '../code/program.ts';
import { tryParseData } from '../data-files.ts';
import { findMatchLine, getLineAtOffset } from '../lines.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';
import { toKebabCase } from '../names.ts';
import { getParentDirectory, getPathBaseName } from '../paths.ts';
import { CI_FILE, type ProjectConfigFile } from '../settings.ts';
import { type EntryPoint, inferNameFromPath } from './entry-point.ts';

const QUEUE_WORKER = /\b(rq ?worker|celery\b.*\bworker|sidekiq|resque:work|jobs:work|queue:work|dramatiq)\b/;

/** The source files that a command runs: `python jobs/nightly.py`, `node worker`, `gunicorn app.main:app`. */
function findCommandFiles(
  { workspaceIndex: { files, getPackageDirectory } }: SourceProgram,
  command: string,
  config: string,
): string[] {
  const tokens = command.slice(0, 5000).match(/[\w./-]+/g) ?? [];
  const candidatePaths = tokens.flatMap((token) => [
    token,
    `${token}.js`,
    `${token.replaceAll('.', '/')}.py`,
    token.replace(/^(?:\.\/)?(?:dist|build)\/(.*)\.js$/, 'src/$1.ts'),
  ]);
  const directories = new Set([getParentDirectory(config), getPackageDirectory(config), '']);
  const paths = [...directories].flatMap((directory) =>
    candidatePaths.map((path) => directory + path.replace(/^\.\/|^\/app\//, '')),
  );
  return [
    ...new Set(
      paths.filter(
        (path) => files.has(path) && /\.(py|[cm]?[jt]s|go|rb|php)$/.test(path) && !/(manage|setup)\.py$/.test(path),
      ),
    ),
  ];
}

/**
 * Processes and schedules that only configuration declares. `codeEntryPoints` are the entry points found in the code.
 */
export function findDeclaredEntryPoints(program: SourceProgram, codeEntryPoints: EntryPoint[]): EntryPoint[] {
  const entryFiles = new Set(codeEntryPoints.flatMap(({ rootFiles }) => rootFiles));
  return program.workspaceIndex.configs.flatMap((config) => [
    ...(getPathBaseName(config.path) === 'Procfile'
      ? findProcfileProcesses(program, config, entryFiles, codeEntryPoints)
      : []),
    ...findSchedules(program, config),
    ...findPlatformFunctions(program, config, entryFiles),
  ]);
}

function findProcfileProcesses(
  program: SourceProgram,
  { path, text }: ProjectConfigFile,
  entryFiles: Set<string>,
  codeEntryPoints: EntryPoint[],
): EntryPoint[] {
  const hasWorker = codeEntryPoints.some(({ isTaskWorker }) => isTaskWorker);
  return [...text.matchAll(/^([\w-]+):[ \t]*(.+)/gm)].flatMap(
    ({ 1: type = '', 2: command = '', index }): EntryPoint[] => {
      const rootFiles = findCommandFiles(program, command, path);
      const baseEntry = {
        file: path,
        line: getLineAtOffset(text, index),
        name: toKebabCase(type) || 'process',
        description: WORKSPACE_MESSAGES.procfileProcess({ processType: toKebabCase(type) }),
      };
      if (QUEUE_WORKER.test(command))
        return hasWorker ? [] : [{ ...baseEntry, class: 'batch', trigger: 'event', rootFiles, handlers: null }];
      const reachableFiles = program.findReachableFiles(rootFiles);
      if (
        type === 'release' ||
        rootFiles.length === 0 ||
        [...reachableFiles].some((file) => entryFiles.has(file) && (type === 'web' || rootFiles.includes(file)))
      )
        return [];
      const isClock = /^(clock|cron|scheduler)$/.test(type);
      const trigger = isClock ? 'schedule' : type === 'web' ? 'request' : 'unknown';
      return [{ ...baseEntry, class: isClock ? 'batch' : 'service', trigger, rootFiles, handlers: null }];
    },
  );
}

function findSchedules(program: SourceProgram, { path, text }: ProjectConfigFile): EntryPoint[] {
  const createScheduleEntry = (name: string, label: string, line: number | null, rootFiles: string[]): EntryPoint => ({
    file: path,
    line: line ?? 1,
    name: toKebabCase(name) || 'cron',
    description: WORKSPACE_MESSAGES.entryPoint({ label }),
    class: 'batch',
    trigger: 'schedule',
    rootFiles,
    handlers: null,
  });

  if (getPathBaseName(path) === 'vercel.json') {
    return asArray(asObject(tryParseData(path, text)).crons).flatMap((cron) => {
      const route = asText(asObject(cron).path)?.replace(/\?.*/, '');
      if (!route) return [];
      const rootFiles = program.paths.filter(
        (file) =>
          file.startsWith(getParentDirectory(path)) &&
          `/${file}`.replace(/(\/(route|index))?\.\w+$/, '').endsWith(route),
      );
      // A route often ends in a secret, to prevent unauthorized calls.
      const name = isSafeIdentifier(getPathBaseName(route)) ? getPathBaseName(route) : '';
      return [createScheduleEntry(name, 'Vercel cron job', findMatchLine(text, route), rootFiles)];
    });
  }
  if (CI_FILE.test(path)) {
    // A workflow that only runs scheduled checks is not a workload.
    const commands = [...text.matchAll(/\b(?:python3?|node|tsx|ruby|uv run|go run)[ \t].*/g)].map(
      ([command]) => command,
    );
    const line = findMatchLine(text, /^[ \t]*- cron:/m);
    const rootFiles = line
      ? findCommandFiles(program, commands.join(' '), path).filter((file) => !file.startsWith('.github/'))
      : [];
    return rootFiles[0]
      ? [
          createScheduleEntry(
            inferNameFromPath(rootFiles[0], 'scheduled-workflow'),
            'scheduled workflow',
            line,
            rootFiles,
          ),
        ]
      : [];
  }
  if (getPathBaseName(path) === 'cron.yaml' && /^cron:/m.test(text))
    return [createScheduleEntry('cron', 'App Engine cron', findMatchLine(text, /^cron:/m), [])];

  // Kubernetes documents, and the services of a Render blueprint.
  const entries: EntryPoint[] = [];
  let offset = 0;
  for (const part of text.split(/^(?=---|[ \t]{0,2}- type:)/m)) {
    const matchOffset = part.search(/^kind:[ \t]*CronJob\b|- type:[ \t]*cron\b/m);
    const name = /^[ \t]+name:[ \t]*["']?([\w-]+)/m.exec(part)?.[1] ?? 'cron';
    if (matchOffset !== -1)
      entries.push(
        createScheduleEntry(
          name,
          'cron job',
          getLineAtOffset(text, offset + matchOffset),
          findCommandFiles(program, part, path),
        ),
      );
    offset += part.length;
  }
  return entries;
}

/** The handlers that Vercel, Netlify and Cloudflare discover by path. */
function findPlatformFunctions(
  program: SourceProgram,
  { path, text }: ProjectConfigFile,
  entryFiles: Set<string>,
): EntryPoint[] {
  const directory = getParentDirectory(path);
  const main = /^main\s*=\s*["'](?:\.\/)?([^"']+)/m.exec(text)?.[1];
  const [prefix, label] =
    new Map([
      ['vercel.json', [`${directory}api/`, 'Vercel functions']],
      ['netlify.toml', [`${directory}netlify/functions/`, 'Netlify functions']],
      ['wrangler.toml', [main && directory + main, 'Cloudflare Worker']],
    ]).get(getPathBaseName(path)) ?? [];
  const rootFiles = prefix ? program.paths.filter((file) => file.startsWith(prefix)) : [];
  const [file] = rootFiles;
  if (!file || !label || rootFiles.some((rootFile) => entryFiles.has(rootFile))) return [];
  return [
    {
      file,
      line: 1,
      name: toKebabCase(label),
      description: WORKSPACE_MESSAGES.entryPoint({ label }),
      class: 'light_io',
      trigger: 'request',
      rootFiles,
      handlers: null,
    },
  ];
}

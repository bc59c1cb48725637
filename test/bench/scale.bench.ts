// Parsing 100,000 resources over 200 projects and 200 states, against a bare read and JSON.parse of the same files.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buildMockAsset, createGcpService } from '../cloud/gcp.ts';
import { startCloud } from '../cloud/server.ts';
import {
  createBenchmarkDirectory,
  MACHINE_DESCRIPTION,
  measureCommand,
  measureMedians,
  measureProgram,
} from './measure.ts';
import { generateOrganisation } from './organisation.ts';

const BASELINE_SCRIPT = 'const kept = process.argv.slice(1).map((file) => JSON.parse(fs.readFileSync(file, "utf8")))';
const directory = createBenchmarkDirectory();
const cloud = await startCloud([]);

function measureCapture(workspace: string, projects: string[]) {
  return measureCommand(
    [
      'capture',
      'gcp',
      workspace,
      '--run',
      `${workspace}-run`,
      '--consent',
      'gcp',
      '--endpoint',
      cloud.url,
      '--project',
      projects.join(','),
    ],
    { memory: true },
  );
}

async function measureParse(projectCount: number) {
  const workspace = join(directory, `projects-${projectCount}`);
  const projects = generateOrganisation(workspace, projectCount);
  cloud.services = [createGcpService({ projects })];
  await measureCapture(
    workspace,
    projects.map(({ id }) => id),
  );
  cloud.services = [];

  const listPaths = (root: string) => readdirSync(root, { recursive: true }).map((file) => join(root, file));
  const files = [...listPaths(workspace), ...listPaths(`${workspace}-run/live-capture`)].filter((file) =>
    statSync(file).isFile(),
  );
  const [baseline, parseMeasurement] = await measureMedians(
    5,
    () =>
      measureProgram(
        process.execPath,
        ['-e', BASELINE_SCRIPT, ...files.map((file) => file.slice(directory.length + 1))],
        { cwd: directory },
      ),
    () => measureCommand(['parse', workspace, '--run', `${workspace}-run`], { memory: true }),
  );
  const expectedSummary = `Drift: ${(projectCount * 10).toLocaleString('en')} changed, 0 unmanaged, 0 missing`;
  if (!parseMeasurement.stdout.includes(expectedSummary))
    throw new Error(`Unexpected result:\n${parseMeasurement.stdout}`);
  const megabytes = files.reduce((sum, file) => sum + statSync(file).size, 0) / 2 ** 20;
  console.log(
    `${(projectCount * 500).toLocaleString('en')} resources, ${megabytes.toFixed(0)} MB: bare ${baseline.seconds.toFixed(2)} s, parse ${parseMeasurement.seconds.toFixed(2)} s: ` +
      `${(parseMeasurement.seconds / baseline.seconds).toFixed(1)} times (target: 8), peak ${parseMeasurement.megabytes.toFixed(0)} MB (target: 1,536)`,
  );
  return parseMeasurement.seconds;
}

/** One project whose asset list has this many pages of 1,000 topics. */
async function measureCaptureMemory(pageCount: number) {
  const buildAssetPage = (page: number) =>
    Array.from({ length: 1000 }, (_, n) =>
      buildMockAsset('pubsub/Topic', `projects/large/topics/t-${page}-${n}`, { labels: { team: 'platform' } }),
    ).map(({ data, ...rest }) => ({ ...rest, resource: { data } }));
  cloud.services = [
    ({ path, query }) => {
      if (!path.endsWith('/assets') || !['1', 'RESOURCE'].includes(query.get('contentType'))) return undefined;
      const page = Number(query.get('pageToken') ?? 0);
      return {
        body: { assets: buildAssetPage(page), nextPageToken: page + 1 < pageCount ? String(page + 1) : undefined },
      };
    },
    createGcpService({ projects: [{ id: 'large', number: '1' }] }),
  ];
  return (await measureCapture(createWorkspace(pageCount), ['large'])).megabytes.toFixed(0);
}

function createWorkspace(pageCount: number): string {
  const workspace = join(directory, `pages-${pageCount}`);
  generateOrganisation(workspace, 1);
  return workspace;
}

console.log(MACHINE_DESCRIPTION);
const smallSeconds = await measureParse(20);
const largeSeconds = await measureParse(200);
console.log(`Ten times the input costs ${(largeSeconds / smallSeconds).toFixed(1)} times the time (target: 11)`);
console.log(
  `Capture peaks at ${await measureCaptureMemory(100)} MB for 100 pages and ${await measureCaptureMemory(1000)} MB for 1,000`,
);
await cloud.close();

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type MockService, startCloud } from '../cloud/server.ts';
import { type CommandOptions, FAKE_CREDENTIALS, runStocktake } from '../support/command.ts';
import { createTempDirectory, readJsonAtPath, readTree } from '../support/directories.ts';
import { buildStateFromAttributes } from '../terraform/support/state.ts';

export const PROVIDER_BLOCK = 'provider "google" { project = "shop" }\n';

export const declareBucket = (name: string, body = '', label = 'data') =>
  `resource "google_storage_bucket" "${label}" {\n  name = "${name}"\n  location = "US"\n  ${body}\n}\n`;

/** A state that records one bucket for each name. The first has the label of `declareBucket`. */
export const createBucketState = (names: string[], header = {}, attributes = {}) =>
  buildStateFromAttributes(
    Object.fromEntries(
      names.map((name, index) => [
        `google_storage_bucket.${index === 0 ? 'data' : `extra${index}`}`,
        { id: name, name, project: 'shop', location: 'US', ...attributes },
      ]),
    ),
    header,
  );

export const createAsset = (type: string, path: string, data = {}) => {
  const [service, kind] = type.split('/');
  return {
    name: `//${service}.googleapis.com/${path}`,
    assetType: `${service}.googleapis.com/${kind}`,
    ancestors: ['projects/111'],
    resource: { data },
  };
};

export const PROJECT_ASSET = createAsset('cloudresourcemanager/Project', 'projects/111', {
  projectId: 'shop',
  projectNumber: '111',
});

export const createBucketAsset = (name: string, data = {}) =>
  createAsset('storage/Bucket', name, { name, location: 'US', ...data });

export const createFirewallAsset = (data = {}) =>
  createAsset('compute/Firewall', 'projects/shop/global/firewalls/ssh', {
    name: 'ssh',
    network: 'projects/shop/global/networks/main',
    sourceRanges: ['0.0.0.0/0'],
    allowed: [{ IPProtocol: 'tcp', ports: ['22'] }],
    ...data,
  });

/** A workspace holding `files`, with a run outside it, and the built command to work on both. */
export function createProject(files: Record<string, unknown> = {}) {
  const directory = createTempDirectory(files);
  const run = join(createTempDirectory(), 'run');
  const runCommand = (args: string[], options: CommandOptions = {}) =>
    runStocktake([...args, '--run', run], { cwd: directory, ...options, env: { ...FAKE_CREDENTIALS, ...options.env } });

  async function runOrThrow(args: string[], options?: CommandOptions) {
    const result = await runCommand(args, options);
    if (result.code !== 0) throw new Error(`${args.join(' ')} exited with ${result.code}: ${result.stderr}`);
    return result;
  }

  return {
    directory,
    run,
    runCommand,
    runOrThrow,
    /** Captures an export: a list of assets, to which the project is added, or a saved response. */
    importAssets(content: object, flags = ['--complete'], name = 'assets.json') {
      const assets = Array.isArray(content) ? [PROJECT_ASSET, ...content] : content;
      return runOrThrow([
        'capture',
        'gcp',
        '--from-file',
        join(createTempDirectory({ [name]: assets }), name),
        ...flags,
      ]);
    },
    /** Captures from a loopback server that plays `services`. */
    async captureFrom(provider: string, services: MockService[], flags: string[] = []) {
      const cloud = await startCloud(services);
      onTestFinished(cloud.close);
      return runCommand(['capture', provider, '--consent', provider, '--endpoint', cloud.url, ...flags]);
    },
    /** Parses, and returns the findings with their verdicts by name. The project's own row is left out. */
    async parse(flags: string[] = [], options?: CommandOptions) {
      const result = await runCommand(['parse', ...flags], options);
      const path = join(run, 'drift-report.json');
      const findings = (existsSync(path) ? readJsonAtPath(path).resources : []).filter(
        ({ verdict }) => verdict !== 'platform_owned',
      );
      const verdicts = Object.fromEntries(
        findings.filter(({ type }) => type !== 'google_project').map(({ name, verdict }) => [name, verdict]),
      );
      return {
        ...result,
        findings,
        verdicts,
        getFinding: (name: string) => findings.find((each) => each.name === name),
      };
    },
    /** Runs `spend`, and returns the profile with each total as `MONTH NET`, marked when it is incomplete. */
    async spend(flags: string[] = []) {
      const result = await runOrThrow(['spend', '--json', ...flags]);
      const profile = JSON.parse(result.stdout);
      const totals = profile.totals.map(
        ({ month, net, complete }) => `${month} ${net}${complete ? '' : ' incomplete'}`,
      );
      return { ...result, profile, totals };
    },
    readRunText: () => Object.values(readTree(run)).join('\n'),
  };
}

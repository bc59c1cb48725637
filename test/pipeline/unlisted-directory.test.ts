import { mkdirSync } from 'node:fs';
import { afterAll, describe, expect, it } from 'vitest';
import { discover } from '../../src/index.ts';
import { buildMockAsset, createGcpService } from '../cloud/gcp.ts';
import { startCloud } from '../cloud/server.ts';
import { createFakeClock } from '../support/clock.ts';
import { FAKE_CREDENTIALS } from '../support/command.ts';
import { createTempDirectory } from '../support/directories.ts';

const assets = ['orders', 'refunds'].map((name) => buildMockAsset('pubsub/Topic', `projects/shop/topics/${name}`));
const cloud = await startCloud([createGcpService({ projects: [{ id: 'shop', number: '1', assets }] })]);
afterAll(() => cloud.close());

/** A directory whose name is not UTF-8 cannot be listed, even by root. Only Linux lets one be made. */
async function discoverBesideUnlisted(unlistedPath: string, files = {}, getOptions = (_directory: string) => ({})) {
  const directory = createTempDirectory({
    'main.tf': 'resource "google_pubsub_topic" "t" {\n  project = "shop"\n  name = "orders"\n}\n',
    'app.py': 'from flask import Flask\napp = Flask(__name__)\n@app.get("/")\ndef home():\n    return "hello"\n',
    ...files,
  });
  mkdirSync(Buffer.concat([Buffer.from(`${directory}/${unlistedPath}`), Buffer.from([0xff])]), { recursive: true });
  const live = { consent: ['gcp'] as const, endpoint: cloud.url, env: FAKE_CREDENTIALS, clock: createFakeClock() };
  const { drift, contextSignals } = (await discover({ directory, ...live, ...getOptions(directory) }))!.artifacts;
  const { verdict, likely } = drift!.resources.find(({ name }) => name === 'refunds')!;
  return {
    verdict,
    likely,
    inSync: drift!.summary.in_sync,
    saysNoModel: JSON.stringify(contextSignals).includes('"model_provider":"none"'),
  };
}

describe.runIf(process.platform === 'linux')('a directory that cannot be listed', () => {
  const CERTAIN = { verdict: 'unmanaged', likely: null, inSync: 1, saysNoModel: true };

  it('might own a live resource, and might call a model', async () => {
    expect(await discoverBesideUnlisted('live')).toEqual({
      verdict: 'unverified',
      likely: 'unmanaged',
      inSync: 1,
      saysNoModel: false,
    });
  });

  it('lowers no verdict when git ignores it, or when it is among the tests', async () => {
    expect(await discoverBesideUnlisted('pgdata', { '.gitignore': 'pgdata*\n' })).toEqual(CERTAIN);
    expect(await discoverBesideUnlisted('tests/odd')).toEqual(CERTAIN);
  });

  it('owns nothing when the roots are named', async () => {
    const named = await discoverBesideUnlisted('live', {}, (directory) => ({ terraform: [directory] }));
    expect(named.verdict).toBe('unmanaged');
  });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readGcpLive } from '../../src/providers/gcp/drift/live/index.ts';
import { openCaptures } from '../../src/run/captures.ts';
import { createPageUpgrade } from '../../src/run/migration.ts';
import { buildMockAsset, buildServiceDisabledError } from '../cloud/gcp.ts';
import { ASSET_API, captureGcp, startMockGoogle, stubMatchingRequests } from '../providers/gcp/collect/support.ts';
import { readJsonAtPath } from '../support/directories.ts';

it.each([
  ['compute.googleapis.com/HealthCheck', { httpHealthCheck: { requestPath: '/up?key=plum' } }, '/up'],
  [
    'compute.googleapis.com/SecurityPolicy',
    { rules: [{ priority: 1, match: { expr: { expression: "request.headers['x-edge'] == 'plum'" } } }] },
    "request.headers['x-edge']",
  ],
  [
    'sqladmin.googleapis.com/Instance',
    { settings: { databaseFlags: [{ name: 'anon.salt', value: 'plum' }] } },
    'anon.salt',
  ],
])('masks a %s that the first release stored unmasked', (assetType, data, retainedText) => {
  const page = { assets: [{ name: 'it', assetType, resource: { data } }] };
  const upgradePage = createPageUpgrade([{ id: 'old' }, { id: 'new', contents: {} }]);
  const capture = { provider: 'gcp', call: 'asset.list' };
  const upgradedText = JSON.stringify(upgradePage({ ...capture, source: 'old' }, page));
  expect(upgradedText).toContain(retainedText);
  expect(upgradedText).not.toContain('plum');
  expect(upgradePage({ ...capture, source: 'new' }, page)).toBe(page);
});

it('gives the same gaps for a manifest whose notes have no codes', async () => {
  const assets = ['sales', 'payroll'].map((id) =>
    buildMockAsset('bigquery/Dataset', `projects/shop/datasets/${id}`, { datasetReference: { datasetId: id } }),
  );
  const cloud = await startMockGoogle(
    { projects: [{ id: 'shop', number: '111', disabled: [ASSET_API], assets, readableDatasets: ['sales'] }] },
    stubMatchingRequests('sqladmin.googleapis.com/v1', buildServiceDisabledError('sqladmin.googleapis.com', '111')),
  );
  const { run } = await captureGcp(cloud);
  const listGaps = () =>
    readGcpLive(openCaptures(run))
      .listGaps(() => true)
      .map(({ messages: _, ...gap }) => gap);
  const expected = listGaps();
  expect(expected.map(({ reason }) => reason)).toEqual(expect.arrayContaining(['disabled', 'denied']));

  const manifest = readJsonAtPath(run, 'live-capture/manifest.json');
  for (const capture of manifest.captures) delete capture.messages;
  writeFileSync(join(run, 'live-capture/manifest.json'), JSON.stringify(manifest));
  expect(listGaps()).toEqual(expected);
});

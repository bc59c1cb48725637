import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { capture } from '../../../../src/api/capture.ts';
import { verify } from '../../../../src/api/verify.ts';
import { describeDiagnostic } from '../../../../src/model/diagnostic.ts';
import { readGcpLive } from '../../../../src/providers/gcp/drift/live/index.ts';
import { openCaptures } from '../../../../src/run/captures.ts';
import { buildMockAsset, type MockProject } from '../../../cloud/gcp.ts';
import { buildListedAsset, listInventoryAssets } from '../../../cloud/gcp-assets.ts';
import { buildDriftedShopProject, buildDriftedState, getReportVerdicts } from '../../../cloud/gcp-drift.ts';
import { createFakeClock } from '../../../support/capture.ts';
import { runStocktake } from '../../../support/command.ts';
import { createTempDirectory, readTree } from '../../../support/directories.ts';
import { parseGcpRun } from '../drift/live/audit.ts';
import {
  BUCKET_ASSET_TYPE,
  buildShopProject,
  captureGcp as captureLive,
  getSortedNames,
  startMockGoogle,
  VM_ASSET_TYPE,
} from './support.ts';

const listResourceRecords = (project: MockProject) =>
  listInventoryAssets(project).map((each) => buildListedAsset(each, project, 'RESOURCE'));
const listPolicyRecords = (project: MockProject) =>
  listInventoryAssets(project)
    .filter(({ policy }) => policy)
    .map((each) => buildListedAsset(each, project, 'IAM_POLICY'));
const toSnakeCaseRecord = ({ assetType, iamPolicy, updateTime, ...rest }) => ({
  ...rest,
  asset_type: assetType,
  iam_policy: iamPolicy,
  update_time: updateTime,
});
const toJsonLines = (items: unknown[]) => items.map((item) => `${JSON.stringify(item)}\n`).join('');

async function captureExportFiles(files: Record<string, unknown>, options = {}) {
  const [exportDirectory, directory] = [createTempDirectory(files), createTempDirectory()];
  const warnings: string[] = [];
  const fromFile = Object.keys(files).map((name) => join(exportDirectory, name));
  const onProgress = ({ diagnostic }) =>
    warnings.push(describeDiagnostic(diagnostic).replace(join(exportDirectory, '/'), ''));
  const { run } = await capture('gcp', {
    directory,
    env: {},
    clock: createFakeClock(),
    fromFile,
    complete: true,
    onProgress,
    ...options,
  });
  return { run, warnings, live: readGcpLive(openCaptures(run)) };
}

describe('an asset export', () => {
  const all = listResourceRecords(buildShopProject());
  const pretty = JSON.stringify(all, null, 2);

  it.each([
    ['lines in snake case', toJsonLines(all.map(toSnakeCaseRecord))],
    ['an array', pretty],
    ['an array with a record to a line', `[\n${all.map((each) => JSON.stringify(each)).join(',\n')}\n]`],
    ['a saved response', JSON.stringify({ readTime: 'x', assets: all }, null, 2)],
    ['CRLF with a byte order mark and blank lines', `\ufeff${toJsonLines(all).replaceAll('\n', '\r\n\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${pretty}`, 'utf16le')],
    ['gzip', gzipSync(toJsonLines(all))],
    [
      'data as JSON text',
      toJsonLines(
        all.map((each) => ({ ...each, resource: { ...each.resource, data: JSON.stringify(each.resource!.data) } })),
      ),
    ],
  ])('reads the same from %s', async (_, content) => {
    const getAssetData = ({ live }) => live.assets.map(({ name, data }) => [name, data]);
    const result = await captureExportFiles({ 'a.json': content });
    expect(getAssetData(result)).toEqual(getAssetData(await captureExportFiles({ 'a.json': toJsonLines(all) })));
    expect(result.live.assets).toHaveLength(all.length - 1);
    expect([result.warnings, result.live.capture?.method]).toEqual([[], 'asset_export']);
  });

  it('gives the verdicts of a live capture, for all that an export holds', async () => {
    const [project, files] = [buildDriftedShopProject(), { 'terraform.tfstate': buildDriftedState() }];
    const live = getReportVerdicts(
      (await parseGcpRun((await captureLive(await startMockGoogle({ projects: [project] }))).run, files)).drift,
    );
    const { run } = await captureExportFiles({
      'resources.json': toJsonLines(listResourceRecords(project).map(toSnakeCaseRecord)),
      'iam.json': toJsonLines(listPolicyRecords(project).map(toSnakeCaseRecord)),
    });
    const exported = Object.entries(getReportVerdicts((await parseGcpRun(run, files)).drift));
    const differing = exported.filter(([id, verdict]) => live[id] !== verdict);
    expect(new Set(differing.map(([id, verdict]) => `${id.split('.')[0]} ${verdict}`))).toEqual(
      new Set(['google_dns_record_set unverified', 'google_sql_database unverified']),
    );
    expect(verify({ run }).ok).toBe(true);
  });

  it.each([
    { assetExceptions: [{ exceptionType: 'TRUNCATION', details: 'planted' }] },
    { asset_exceptions: [{ exception_type: 'TRUNCATION', details: 'planted' }] },
  ])('concludes nothing from content that is marked as truncated: %j', async (mark) => {
    const marked = [...all, ...listPolicyRecords(buildShopProject())].map((each) => ({ ...each, ...mark }));
    const { live, run } = await captureExportFiles({ 'a.json': marked });
    expect(live.assets.find(({ assetType }) => assetType === VM_ASSET_TYPE)).toMatchObject({ summary: true });
    expect([
      live.getCoverage(VM_ASSET_TYPE, 'shop', null).status,
      live.getPolicyCoverage(BUCKET_ASSET_TYPE, 'shop').status,
    ]).toEqual(['complete', 'gap']);
    expect(JSON.stringify(readTree(run))).not.toContain('planted');
  });

  it('proves absence only with --complete, and only of the content that it has', async () => {
    expect(
      (await captureExportFiles({ 'a.json': all }, { complete: false })).live.getCoverage(VM_ASSET_TYPE, 'shop', null),
    ).toMatchObject({
      status: 'gap',
      reason: 'export_incomplete',
    });
    const { live } = await captureExportFiles({ 'a.json': all });
    expect([
      live.getCoverage(VM_ASSET_TYPE, 'shop', null).status,
      live.getPolicyCoverage(BUCKET_ASSET_TYPE, 'shop').status,
    ]).toEqual(['complete', 'gap']);
    const iam = (await captureExportFiles({ 'a.json': listPolicyRecords(buildShopProject()) }, { projects: ['shop'] }))
      .live;
    expect([
      iam.getCoverage(VM_ASSET_TYPE, 'shop', null).status,
      iam.getPolicyCoverage(BUCKET_ASSET_TYPE, 'shop').status,
    ]).toEqual(['gap', 'complete']);
  });

  it.each([
    ['a cut line', (text: string[]) => text.with(2, text[2].slice(0, 40)), 'a.json:3: is not valid JSON'],
    ['an unclosed line', (text: string[]) => text.with(2, text[2].slice(0, -1)), 'a.json:3: is not valid JSON'],
    ['a stray line', (text: string[]) => text.with(2, 'WARNING: {CANARY'), 'a.json:3: is not valid JSON'],
    ['a line of another kind', (text: string[]) => text.with(2, '{"a": 1}'), 'a.json:3: is not an asset'],
    ['an array that ends early', (text: string[]) => ['[', ...text.slice(1)], 'ends early'],
  ])('names %s, keeps the rest, and proves nothing missing', async (_, corruptLines, warning) => {
    const { live, warnings } = await captureExportFiles({
      'a.json': corruptLines(toJsonLines(all).trim().split('\n')).join('\n'),
    });
    expect(warnings).toEqual([expect.stringContaining(warning)]);
    expect(live.assets).toHaveLength(all.length - 2);
    expect(live.getCoverage(VM_ASSET_TYPE, 'shop', null).status).toBe('gap');
  });

  it.each([
    ['', /a\.json:1: is empty/],
    ['name: //x\nassetType: y\n', /a\.json:1: is not valid JSON\. Give the JSON/],
    ['{"version": 4}', /is not an asset/],
    [gzipSync(toJsonLines(all)).subarray(0, 20), /damaged gzip/],
    ['[]', /Name its project with --project/],
  ])('refuses a file that is no export (%#)', async (content, message) => {
    await expect(captureExportFiles({ 'a.json': content })).rejects.toThrow(message);
  });

  it('proves nothing missing with the empty array that gcloud prints when it fails', async () => {
    const { live } = await captureExportFiles({ 'a.json': '[]\n' }, { projects: ['shop'] });
    expect(live.getCoverage('pubsub.googleapis.com/Topic', 'shop', null)).toMatchObject({
      status: 'gap',
      note: { text: expect.stringContaining('holds no asset') },
    });
  });

  it("reads Compute Engine's old singular keys, and keeps listed fields only", async () => {
    const data = {
      name: 'vm',
      networkInterface: [{ network: 'n' }],
      serviceAccount: [{ email: 'e', scope: ['s'] }],
      tags: { tag: ['web'] },
      machine_type: 'e2',
      labels: { cost_centre: 'a' },
      metadata: { item: [{ key: 'k', value: 'CANARY' }] },
    };
    const project = {
      id: 'shop',
      number: '111',
      assets: [
        buildMockAsset('compute/Instance', 'projects/shop/zones/z/instances/vm', data),
        buildMockAsset('compute/Firewall', 'projects/shop/global/firewalls/f', {
          sourceRange: ['0.0.0.0/0'],
          allowed: [{ ipProtocol: 'tcp', port: ['22'] }],
        }),
        buildMockAsset('run/Revision', 'projects/shop/locations/l/revisions/r', { spec: 'CANARY' }),
        { assetType: 'k8s.io/Secret', name: '//container.googleapis.com/projects/shop/k8s/secrets/CANARY', data: {} },
      ],
    };
    const { live, run } = await captureExportFiles({ 'a.json': listResourceRecords(project) });
    expect(live.assets.slice(1).map((each) => each.data)).toMatchObject([
      {
        networkInterfaces: [{ network: 'n' }],
        serviceAccounts: [{ scopes: ['s'] }],
        tags: { items: ['web'] },
        machineType: 'e2',
        labels: { cost_centre: 'a' },
      },
      { sourceRanges: ['0.0.0.0/0'], allowed: [{ IPProtocol: 'tcp', ports: ['22'] }] },
    ]);
    expect(live.capture?.unmapped).toEqual({ 'run.googleapis.com/Revision': 1 });
    expect(Object.values(readTree(run)).join()).not.toContain('CANARY');
  });

  it('holds several projects, of which --project picks', async () => {
    const files = { 'a.json': [...all, ...listResourceRecords(buildShopProject('lab', '222'))] };
    expect(
      (await captureExportFiles(files)).live.assets.find(({ name }) => name.endsWith('/lab-assets'))?.project,
    ).toBe('lab');
    const { live, run } = await captureExportFiles(files, { projects: ['lab'] });
    expect(new Set(live.assets.map(({ project }) => project))).toEqual(new Set(['lab']));
    expect(live.getCoverage(VM_ASSET_TYPE, 'shop', null).status).toBe('out_of_scope');
    expect(/projects\/shop|shop-assets/.test(Object.values(readTree(run)).join())).toBe(false);
    await expect(captureExportFiles(files, { projects: ['typo'] })).rejects.toThrow(
      'holds nothing of typo. It holds: lab, shop.',
    );
  });

  it('leaves an earlier capture as it was when a file is refused', async () => {
    const { run, live } = await captureExportFiles({ 'a.json': all });
    await expect(captureExportFiles({ 'a.json': all, 'b.json': 'not an export' }, { run })).rejects.toThrow('b.json:1');
    expect(getSortedNames(readGcpLive(openCaptures(run)).assets)).toEqual(getSortedNames(live.assets));
    expect(verify({ run }).ok).toBe(true);
  });

  it('ties a lone number to a lone id', async () => {
    const minimalRecords = all
      .filter(({ assetType }) => /Secret|Bucket|Topic/.test(assetType))
      .map(({ name, assetType, resource }) => ({ name, assetType, resource: { data: resource!.data } }));
    const { live } = await captureExportFiles({ 'a.json': minimalRecords });
    expect(live.projects).toMatchObject([{ id: 'shop', number: '111' }]);
    expect(getSortedNames(live.assets)).toEqual([
      '//pubsub.googleapis.com/projects/shop/topics/orders',
      '//secretmanager.googleapis.com/projects/shop/secrets/db',
      '//storage.googleapis.com/shop-assets',
    ]);
  });

  it('reads records that straddle the chunks of a large file', async () => {
    const assets = Array.from({ length: 2500 }, (_, index) =>
      buildMockAsset('pubsub/Topic', `projects/shop/topics/t${index}`, { kmsKeyName: 'é"}{\\'.repeat(90) }),
    );
    const { live, warnings } = await captureExportFiles({
      'a.json': toJsonLines(listResourceRecords({ id: 'shop', number: '111', assets })),
    });
    expect(warnings).toEqual([]);
    expect(live.assets.slice(1).map(({ data }) => data)).toEqual(assets.map(({ data }) => data));
  });
});

it.skipIf(process.platform === 'win32')('names an export that is a link to itself', async () => {
  const cwd = createTempDirectory();
  symlinkSync('loop.json', join(cwd, 'loop.json'));
  await expect(capture('gcp', { directory: cwd, fromFile: [join(cwd, 'loop.json')] })).rejects.toThrow(
    /leads in a circle/,
  );
});

// Neither root nor Windows is stopped by a file's mode.
it.skipIf(!process.getuid?.())('names an export that may not be read, without a stack trace', async () => {
  const cwd = createTempDirectory({ 'assets.json': '[]' });
  chmodSync(join(cwd, 'assets.json'), 0);
  const { code, stderr } = await runStocktake(['capture', 'gcp', '--from-file', 'assets.json'], { cwd });
  expect([code, /^\s+at /m.test(stderr)]).toEqual([1, false]);
  expect(stderr).toContain('cannot be read (EACCES)');
});

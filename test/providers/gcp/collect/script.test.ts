import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { generateGcpScript } from '../../../../src/providers/gcp/collect/script.ts';
import { ISOLATED_ENV } from '../../../support/command.ts';
import { createTempDirectory, readJsonAtPath } from '../../../support/directories.ts';

const SHELLS = [
  { shell: 'bash', file: 'capture.sh', command: ['bash'] },
  { shell: 'powershell', file: 'capture.ps1', command: ['pwsh', '-NoProfile', '-File'] },
] as const;

describe.each(SHELLS)('the $shell script', { timeout: 120_000 }, ({ shell, file, command: [program, ...flags] }) => {
  const isShellMissing = process.platform === 'win32' || spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0;

  /** `stubBody` is the body of both gcloud and bq. */
  function runScript(stubBody: string, { project = 'shop', more = {} } = {}) {
    const text = `#!/bin/sh\n${stubBody}\n`;
    const tools = createTempDirectory({ gcloud: text, bq: text, [file]: generateGcpScript(shell) });
    for (const name of ['gcloud', 'bq']) chmodSync(join(tools, name), 0o755);
    const quiet = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
    const env = { ...ISOLATED_ENV, ...quiet, ...more, HOME: tools, PATH: tools + delimiter + ISOLATED_ENV.PATH };
    const cwd = createTempDirectory();
    const result = spawnSync(program, [...flags, join(tools, file), project], { cwd, env, encoding: 'utf8' });
    return { cwd, status: result.status, output: result.stdout + result.stderr };
  }

  it.skipIf(isShellMissing)('fails and leaves nothing in the way of a second try when no command answers', () => {
    const { cwd, status, output } = runScript('echo "ERROR: no active account" >&2; exit 1');
    expect([status, readdirSync(cwd)]).toEqual([1, []]);
    expect(output).toContain('gcloud auth login');
  });

  it.skipIf(isShellMissing)('records the regional lists as skipped when the regions cannot be listed', () => {
    const { cwd, status, output } = runScript('case "$*" in "compute regions"*) exit 1 ;; *) echo "[]" ;; esac');
    const { captures } = readJsonAtPath(cwd, 'live-capture', 'manifest.json');
    expect(status).toBe(0);
    expect(captures.filter((each) => each.status !== 'ok')).toMatchObject([
      { file: 'vertex-all.json', status: 'skipped' },
      { file: 'connectors-all.json', status: 'skipped' },
    ]);
    expect(output).toContain('stocktake parse REPOSITORY --run RECEIVED');
  });

  it.skipIf(isShellMissing)(
    "overrides the settings with which the client's gcloud would warn of nothing, or list a cluster",
    () => {
      const clientSettings = {
        CLOUDSDK_CORE_VERBOSITY: ['error', 'warning'],
        CLOUDSDK_CORE_USER_OUTPUT_ENABLED: ['false', 'true'],
        CLOUDSDK_CORE_LOG_HTTP: ['true', 'false'],
        CLOUDSDK_CORE_SHOULD_PROMPT_TO_ENABLE_API: ['true', 'false'],
        CLOUDSDK_RUN_PLATFORM: ['gke', 'managed'],
        CLOUDSDK_ENCODING: ['ascii', 'UTF-8'],
      };
      const more = Object.fromEntries(Object.entries(clientSettings).map(([name, [value]]) => [name, value]));
      const seen = Object.keys(clientSettings).map((name) => `\\"$${name}\\"`);
      const { cwd } = runScript(`case "$1" in run) echo "[${seen}]" ;; *) exit 1 ;; esac`, { more });
      expect(readJsonAtPath(cwd, 'live-capture', 'run.json')).toEqual(
        Object.values(clientSettings).map(([, ours]) => ours),
      );
    },
  );

  it.skipIf(isShellMissing).each([
    ['Compute Engine API has not been used in project shop before', '[]', 'failed', 'the API is not enabled'],
    ['Required compute.instances.list permission for projects/shop', '[]', 'failed', 'permission denied'],
    ['The zone is not available', '[{}]', 'partial', 'gcloud warned that the list is incomplete'],
  ])('reads a Compute Engine list that exits with 0 after "%s"', (problem, printed, status, note) => {
    const warn = `printf 'WARNING: Some requests did not succeed.\\n - ${problem}\\n\\n' >&2`;
    const { cwd } = runScript(
      `case "$1 $2" in "compute instances") ${warn}; echo '${printed}' ;; *) echo '[]' ;; esac`,
    );
    const { captures } = readJsonAtPath(cwd, 'live-capture', 'manifest.json');
    expect(captures.find(({ file }) => file === 'gce.json')).toMatchObject({ status, note });
  });

  it.skipIf(isShellMissing)('looks up the id of a project that is given by number, which most commands refuse', () => {
    const stubBody = `case "$*" in
      'projects describe 111 --format=value(projectId)') echo shop ;;
      run*) echo "[\\"$CLOUDSDK_CORE_PROJECT\\"]" ;;
      *) exit 1 ;;
    esac`;
    const { cwd } = runScript(stubBody, { project: '111' });
    expect(readJsonAtPath(cwd, 'live-capture', 'manifest.json').project).toBe('shop');
    expect(readJsonAtPath(cwd, 'live-capture', 'run.json')).toEqual(['shop']);
    const unknown = runScript(stubBody, { project: '222' });
    expect([unknown.status, readdirSync(unknown.cwd)]).toEqual([2, []]);
  });

  it.skipIf(isShellMissing)("writes neither Cloud SQL's salt nor a channel's labels, which no format can drop", () => {
    const flags = (salt) => [
      { name: 'anon.salt', value: salt },
      { name: 'max_connections', value: '100' },
    ];
    const buildSearchResults = (labels) => [
      { assetType: 'monitoring.googleapis.com/NotificationChannel', name: '//a' },
      { assetType: 'pubsub.googleapis.com/Topic', labels: { team: 'web' }, name: '//b' },
      { assetType: 'monitoring.googleapis.com/NotificationChannel', displayName: 'name', labels, name: '//c' },
      { assetType: 'pubsub.googleapis.com/Topic', labels: { team: 'data' }, name: '//d' },
    ];
    const buildPrintCommand = (value) => `printf '%s\\n' '${JSON.stringify(value, null, 2)}'`;
    const { cwd } = runScript(`case "$1" in
      sql) ${buildPrintCommand([{ settings: { databaseFlags: flags('plan"ted') } }])} ;;
      asset) ${buildPrintCommand(buildSearchResults({ name: 'planted', url: 'https://hooks.example.com/planted' }))} ;;
      *) exit 1 ;;
    esac`);
    expect(readJsonAtPath(cwd, 'live-capture', 'sql.json')).toEqual([
      { settings: { databaseFlags: flags('[REDACTED]') } },
    ]);
    expect(readJsonAtPath(cwd, 'live-capture', 'assets.json')).toEqual(buildSearchResults({}));
  });

  it.skipIf(isShellMissing)('masks a label whose key names a credential, and retains the others', () => {
    const buildBuckets = (secret) => [
      { labels: { db_password: secret, dbpass: secret, team: 'payments' }, name: 'data' },
    ];
    const { cwd } = runScript(`case "$1" in
      storage) printf '%s\\n' '${JSON.stringify(buildBuckets('plum-gecko'), null, 2)}' ;;
      *) exit 1 ;;
    esac`);
    expect(readJsonAtPath(cwd, 'live-capture', 'buckets.json')).toEqual(buildBuckets('[REDACTED]'));
  });

  it.skipIf(isShellMissing)("keeps gcloud's UTF-8 on a console of another encoding", () => {
    const stubBody = `case "$1" in iam) echo '[{"displayName": "Zoë"}]' ;; *) exit 1 ;; esac`;
    const { cwd } = runScript(stubBody, { more: { LANG: 'en_US.ISO-8859-1' } });
    expect(readJsonAtPath(cwd, 'live-capture', 'sa.json')).toEqual([{ displayName: 'Zoë' }]);
  });
});

import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { generateHerokuScript } from '../../../../src/providers/heroku/collect/script.ts';
import { deriveHerokuId, HEROKU_SECRET, type HerokuAccountSpec } from '../../../cloud/heroku.ts';
import { createTempDirectory, readJsonAtPath, readTree } from '../../../support/directories.ts';
import { createCliCaptureRun, parseHerokuWorkspace } from '../drift/audit.ts';
import { buildHerokuCliOutput } from '../drift/cli-output.ts';
import { buildAppStateEntry, buildCompanyAccount, buildCompanyStateEntries } from '../drift/company.ts';

/** Stands in for the CLI: prints the file that is named for its arguments, and refuses any other command. */
const CLI = `#!/bin/sh
echo "$NO_COLOR $HEROKU_DISABLE_AUTOUPDATE $*" >>"$RESPONSES/commands"
case " $LACKING " in *" $1 "*) echo " ›   Warning: $1 is not a heroku command." >&2; exit 127 ;; esac
case "$1" in
  auth:whoami) echo deploy@example.com; exit ;;
  --version) echo heroku/11.9.0; exit ;;
  addons) if [ "$2" = --all ]; then file=addons.json; else file=addons-$3.json; fi ;;
  apps | pipelines | spaces) file=$1.json ;;
  ps | domains | config) file=$1-$3.json ;;
  apps:info) file=app-$3.json ;;
  pg:info | redis:info | kafka:info) file=\${1%:info}-$3.out ;;
  data:pg:info) file=data-pg-$2.out ;;
  pipelines:info) file=pipeline-$2.json ;;
  spaces:info) file=space-$3.json ;;
  spaces:peerings) file=space-peerings-$3.json ;;
esac
echo 'Warning: heroku update available' >&2
cat "$RESPONSES/$file" 2>/dev/null || { echo 'Error ID: forbidden ${HEROKU_SECRET}' >&2; exit 1; }
`;

/** An app with each kind of database and a metered add-on, in the second of two pipelines that share a name. */
const DATA: HerokuAccountSpec = {
  apps: [
    {
      name: 'lake',
      addons: [
        { name: 'Lake_DB', plan: 'heroku-postgresql:advanced' },
        { name: 'cache', plan: 'heroku-redis:premium-0' },
        { name: 'stream', plan: 'heroku-kafka:basic-0' },
        { name: 'model', plan: 'heroku-inference:standard', metered: true },
        { name: 'clock', plan: 'scheduler:standard' },
      ],
      pipeline: { name: 'line', id: deriveHerokuId('second'), stage: 'staging' },
    },
  ],
  pipelines: [{ name: 'line' }, { name: 'line', id: deriveHerokuId('second') }],
};

const SHELLS = {
  bash: { needs: 'jq', file: 'capture.sh', command: ['bash'] },
  powershell: { needs: 'pwsh', file: 'capture.ps1', command: ['pwsh', '-NoProfile', '-File'] },
} as const;

/** The script drops items from some lists, which moves the others. */
const omitPosition = (finding) => ({ ...finding, evidence: finding.evidence?.file });

describe.each(Object.entries(SHELLS))(
  'the %s script',
  { timeout: 120_000 },
  (shell, { needs, file, command: [program, ...flags] }) => {
    const isToolMissing = process.platform === 'win32' || spawnSync('sh', ['-c', `command -v ${needs}`]).status !== 0;
    const { 'domains-blog.json': _refused, ...output } = buildHerokuCliOutput(buildCompanyAccount());

    function runScript({ apps = [] as string[], printed = output, lacking = '' } = {}) {
      const values = Object.entries(printed).flatMap(([name, keys]) =>
        name.startsWith('config-keys-')
          ? [[name.replace('-keys', ''), Object.fromEntries(keys.map((key) => [key, HEROKU_SECRET]))]]
          : [],
      );
      const tools = createTempDirectory({
        ...printed,
        ...Object.fromEntries(values),
        heroku: CLI,
        [file]: generateHerokuScript(shell as 'bash'),
      });
      chmodSync(join(tools, 'heroku'), 0o755);
      const run = createTempDirectory();
      const quiet = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
      const env = {
        ...process.env,
        ...quiet,
        NO_COLOR: '',
        PATH: tools + delimiter + process.env.PATH,
        RESPONSES: tools,
        LACKING: lacking,
      };
      const { status, stdout, stderr } = spawnSync(program, [...flags, join(tools, file), ...apps], {
        cwd: run,
        env,
        encoding: 'utf8',
      });
      expect(status, stderr).toBe(0);
      const commands = readFileSync(join(tools, 'commands'), 'utf8').trim().split('\n');
      return { run, commands, stderr, written: JSON.stringify([readTree(run), stdout, stderr]) };
    }

    it.skipIf(isToolMissing)('writes no secret, and gives the verdicts that the unfiltered output does', async () => {
      const { run, written } = runScript();
      expect(written).not.toContain(HEROKU_SECRET);
      const state = [...buildCompanyStateEntries(), buildAppStateEntry('gone')];
      const [filtered, unfiltered] = [
        await parseHerokuWorkspace({ state }, run),
        await parseHerokuWorkspace({ state }, createCliCaptureRun(output)),
      ];
      expect(filtered.findings.map(omitPosition)).toEqual(unfiltered.findings.map(omitPosition));
      expect(filtered.finding('attachment:blog:SHOP_DB').verdict).toBe('in_sync');
      expect(filtered.resource('addon:shop:heroku-postgresql:standard-0')).toEqual(
        unfiltered.resource('addon:shop:heroku-postgresql:standard-0'),
      );
      expect(filtered.inventory.live_metadata?.capture_warnings).toEqual(['blog: domains-blog.json: HTTP 403']);
    });

    it.skipIf(isToolMissing)('given an app, writes nothing about the others, which are then out of scope', async () => {
      const { run, written } = runScript({ apps: ['blog'] });
      // The attachment on blog names the add-on that it leads to, and not that add-on's app or plan.
      expect(written.replaceAll('shop-db', '')).not.toMatch(/shop|standard-0/);
      expect(written).not.toContain(deriveHerokuId('app', 'shop'));
      const { finding } = await parseHerokuWorkspace({ state: buildCompanyStateEntries() }, run);
      expect([finding('heroku_app.blog').verdict, finding('heroku_app.shop').verdict]).toEqual([
        'in_sync',
        'out_of_scope',
      ]);
      expect(finding('attachment:blog:SHOP_DB').verdict).toBe('in_sync');
    });

    it.skipIf(isToolMissing).each([[[]], [['lake']]])(
      'reads every database, price and pipeline, given %j',
      async (apps) => {
        const { run, written, commands } = runScript({ apps, printed: buildHerokuCliOutput(DATA) });
        expect(written).not.toContain(HEROKU_SECRET);
        expect(commands.filter((line) => !line.startsWith('1 1 '))).toEqual([]);
        expect(commands.filter((line) => /pg:info|pipelines:info/.test(line)).map((line) => line.slice(4))).toEqual([
          'data:pg:info Lake_DB --app lake',
          `pipelines:info ${deriveHerokuId('pipeline', 'line')} --json`,
          `pipelines:info ${deriveHerokuId('second')} --json`,
        ]);
        const { inventory } = await parseHerokuWorkspace({}, run);
        expect(inventory.live_metadata?.capture_warnings).toEqual([]);
        const stages = inventory.resources.flatMap(({ config }) => config.stages ?? []);
        expect(stages).toEqual([{ stage: 'staging', app: 'lake' }]);
        expect(Object.fromEntries(inventory.resources.map(({ config }) => [config.addon_name, config]))).toMatchObject({
          Lake_DB: { pg_version: '17.5', data_size_gb: 140.3, table_count: 310, connection_pooling: null },
          cache: { redis_version: '7.2.4' },
          stream: { topic_count: 2, partitions_per_topic: null, replication_factor: null },
          model: { monthly_price_usd: null },
          clock: { monthly_price_usd: 0 },
        });
      },
    );

    it.skipIf(isToolMissing).each([[[]], [['old_app']]])(
      'records a name with an underscore intact, given %j',
      (apps) => {
        const { run } = runScript({ apps, printed: buildHerokuCliOutput({ apps: [{ name: 'old_app' }] }) });
        expect(readJsonAtPath(run, 'live-capture/manifest.json').apps_selected).toEqual(['old_app']);
      },
    );

    it.skipIf(isToolMissing)('says which plugin or command the CLI lacks, and installs nothing', async () => {
      const { run, commands, stderr } = runScript({
        printed: buildHerokuCliOutput(DATA),
        lacking: 'kafka:info data:pg:info',
      });
      expect(stderr).toContain('heroku plugins:install heroku-kafka');
      expect(commands.join('\n')).not.toMatch(/plugins|update/);
      const { inventory } = await parseHerokuWorkspace({}, run);
      expect(inventory.live_metadata?.capture_warnings.toSorted()).toEqual([
        'lake: data-pg-Lake_DB.out: this version of the CLI lacks the command',
        'lake: kafka-lake.out: the CLI lacks its Kafka plugin. To add it, run heroku plugins:install heroku-kafka',
      ]);
    });
  },
);

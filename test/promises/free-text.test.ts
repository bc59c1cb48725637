import { expect, it } from 'vitest';
import { createHerokuService } from '../cloud/heroku.ts';
import { joinSampleLines } from '../spend/samples.ts';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory, readTree } from '../support/directories.ts';
import {
  createAsset,
  createBucketAsset,
  createFirewallAsset,
  createProject,
  declareBucket,
  PROVIDER_BLOCK,
} from './support.ts';

const SECRET = /Wint3rPw|plum-gecko-anvil|scott\/pw/;

it("retains a Heroku command's structure and none of its arguments", async () => {
  const commands = [
    'bin/mailer Wint3rPw',
    'bin/sync plum-gecko-anvil',
    'sqlplus scott/pw@db',
    'npm start',
    'node jobs/send.js',
  ];
  const project = createProject({
    Procfile: joinSampleLines(
      ...commands.map((command, index) => `local${index}: ${command}`),
      `slow: ${':'.repeat(500_000)}`,
    ),
  });
  const formation = Object.fromEntries(commands.map((command, index) => [`live${index}`, { command }]));
  await project.captureFrom('heroku', [createHerokuService({ apps: [{ name: 'shop', formation }] })]);
  await project.parse();
  expect(project.readRunText()).not.toMatch(SECRET);
  for (const text of ['bin/mailer [REDACTED]', 'npm start', 'node jobs/send.js'])
    expect(project.readRunText()).toContain(text);
});

it('masks descriptions, credential labels and searched text on both sides, and compares the rest', async () => {
  const filter = 'resource.type="gce_instance" AND textPayload:"plum-gecko-anvil"';
  const sink = `resource "google_logging_project_sink" "audit" {\n name = "audit"\n destination = "storage.googleapis.com/data"\n filter = ${JSON.stringify(filter)}\n}\n`;
  const project = createProject({
    'main.tf':
      PROVIDER_BLOCK + sink + declareBucket('data', 'labels = { db_password = "plum-gecko-anvil", team = "payments" }'),
  });
  const captureProject = (team: string, liveFilter: string) =>
    project.importAssets([
      createBucketAsset('data', { labels: { db_password: 'plum-gecko-anvil', team } }),
      createFirewallAsset({ description: 'ssh in with Wint3rPw' }),
      createAsset('logging/LogSink', 'projects/shop/sinks/audit', {
        name: 'audit',
        destination: 'storage.googleapis.com/data',
        filter: liveFilter,
      }),
    ]);
  await captureProject('payments', filter);
  const same = await project.parse();
  expect(same.verdicts).toMatchObject({ data: 'in_sync', audit: 'in_sync' });
  expect(same.getFinding('audit').unchecked_fields).toEqual([{ field: 'filter', reason: 'partly_retained' }]);
  expect(project.readRunText()).not.toMatch(SECRET);
  await captureProject('growth', filter.replace('gce_instance', 'gcs_bucket'));
  expect((await project.parse()).verdicts).toMatchObject({ data: 'changed', audit: 'changed' });
});

it('copies no sentence that states a credential into the project memory', async () => {
  const project = createProject({
    'package.json': { name: 'shop', dependencies: { express: '5' } },
    'index.js': 'export {};',
    'README.md': '# Shop\n\nSells shoes online. For staging the admin password is plum-gecko-anvil.\n',
    'docs/adr/0001-login.md':
      '# 1. Login\n\n## Status\n\nAccepted\n\n## Decision\n\nSessions last a day. Use Wint3rPw for the demo user.\n',
  });
  await project.parse();
  expect(project.readRunText()).not.toMatch(SECRET);
  for (const text of ['Sells shoes online.', 'Sessions last a day.']) expect(project.readRunText()).toContain(text);
});

it('shows a column default only when it is a category', async () => {
  const sql = `CREATE TABLE mail (relay text DEFAULT 'plum-gecko-anvil', status text DEFAULT 'queued', ssn text, pin int DEFAULT 482913);
    CREATE INDEX by_ssn ON mail (hmac(ssn, 'Wint3rPw', 'sha256'));`;
  const cwd = createTempDirectory({ 'db/schema.sql': sql });
  await runStocktake(['evidence', 'init'], { cwd });
  const { stdout } = await runStocktake(['evidence', 'schema', '--json'], { cwd });
  expect(stdout + Object.values(readTree(`${cwd}/agents`)).join()).not.toMatch(SECRET);
  expect(stdout).toContain("'queued'");
  expect(stdout).not.toContain('482913');
});

it('anonymizes an ASN, a marketplace service and a custom plan, and keeps public names', async () => {
  const project = createProject({
    'main.tf': `${PROVIDER_BLOCK}resource "google_compute_router" "edge" {\n name = "edge"\n region = "us-east1"\n network = "main"\n bgp { asn = 64777 }\n}\n`,
    'billing.csv': joinSampleLines(
      'invoice_month,project_id,service_description,cost,currency',
      '202510,shop,Zorblax Analytics,5,USD',
      '202510,shop,Compute Engine,7,USD',
    ),
  });
  const addons = ['heroku-postgresql:standard-0', 'heroku-postgresql:zorblax-special'].map((plan, index) => ({
    name: `db-${index}`,
    plan,
  }));
  await project.captureFrom('heroku', [createHerokuService({ apps: [{ name: 'shop', addons }] })]);
  await project.parse();
  const { stdout } = await project.runOrThrow(['report', '--format', 'html', '--anonymize']);
  expect(stdout).not.toMatch(/64777|zorblax/i);
  for (const text of ['Compute Engine', 'standard-0']) expect(stdout).toContain(text);
});

it("anonymizes a private package that a framework's pattern matches, and retains a public one", async () => {
  const project = createProject({
    'a.py': 'from langchain_zorblax import ChatQuuxbank\nChatQuuxbank(model="gpt-4o")\n',
    'b.py': 'from langchain_anthropic import ChatAnthropic\nChatAnthropic(model="claude-sonnet-4-5")\n',
  });
  await project.runOrThrow(['parse']);
  expect(project.readRunText()).toContain('ChatQuuxbank');
  const { stdout } = await project.runOrThrow(['report', '--format', 'html', '--anonymize']);
  expect(stdout).not.toMatch(/zorblax|quuxbank/i);
  expect(stdout).toContain('langchain-anthropic.ChatAnthropic');
});

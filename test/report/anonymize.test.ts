import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { loadMessageTemplates } from '../../src/api/message-templates.ts';
import { Message, withMessages } from '../../src/model/message.ts';
import { anonymizeReport } from '../../src/pipeline/report-anonymize.ts';
import { readParsedArtifacts } from '../../src/pipeline/report-artifacts.ts';
import { assembleReport } from '../../src/pipeline/report-assemble.ts';
import { PROVIDER_PRESENTERS } from '../../src/providers/registry.ts';
import { createAliasRegistry } from '../../src/report/anonymize/aliases.ts';
import { REPORT_TABLE_NAMES } from '../../src/report/formats.ts';
import { openCaptures } from '../../src/run/captures.ts';
import { defineMessages, TEMPLATES } from '../../src/text/message-templates.ts';
import { buildCodeArtifacts } from './code-sample.ts';
import { createTempRun, parseCsvRows, renderAllFormats, renderTestReport } from './render.ts';
import {
  buildSampleArtifacts,
  buildSampleDifference,
  buildSampleFinding,
  buildSampleGap,
  buildSampleManifest,
  buildSampleSpendLine,
  buildSampleSpendProfile,
  buildTypicalRun,
  DENIED_CAPTURE,
  NOW,
  toUsdCost,
} from './sample.ts';

const TEST_MESSAGES = defineMessages('test', {
  alsoDeclared: 'Also declared by {address} ({stateFile}).',
  ignored: 'Ignored by the rule at {location}: {reason:text}',
  callFailed: '{call:term}: {cause:message}',
  vendorError: '{error:text}',
  enableApi: 'gcloud services enable {service:term} --project={project}',
  unreadable: 'The invoices of {scope} could not be read.',
  notCaptured: '{total:count|app} not captured: {apps:list}.',
});

vi.mock('../../src/api/message-templates.ts', async (importOriginal) => {
  const original = await importOriginal<{ loadMessageTemplates: typeof loadMessageTemplates }>();
  return {
    loadMessageTemplates: async () =>
      new Map([...(await original.loadMessageTemplates()), ...TEST_MESSAGES[TEMPLATES]]),
  };
});

const publicNames = await Promise.all(PROVIDER_PRESENTERS.map((presenter) => presenter.loadPublicNames()));

async function anonymizeNotes(notes, overrides = {}) {
  const finding = buildSampleFinding('logs', 'changed', { ...withMessages({ notes }), ...overrides });
  const run = createTempRun(buildSampleArtifacts([finding]));
  const report = assembleReport(readParsedArtifacts(run, ['drift']), openCaptures(run), NOW);
  return (await anonymizeReport(report, await loadMessageTemplates())).drift!.resources[0];
}

function buildIdentifyingRun() {
  const config = {
    name: 'quokka-db',
    project: 'zorbix-prod',
    description: 'Ledger of Fennec Holdings',
    labels: { marmot: 'wallaby', tier: 'lemur' },
    env_var_names: ['CAIMAN_TOKEN'],
    image: 'europe-docker.pkg.dev/dingo-shared/jackal/bison:v3',
    network: 'projects/narwhal-host/global/networks/numbat-vpc',
    tier: 'db-custom-8-30720',
    project_number: 481516234200,
    nested: { ocelot_key: { ip: '2001:db8:85a3::8a2e' } },
  };
  const findings = [
    buildSampleFinding('quokka-db', 'changed', {
      type: 'google_sql_database_instance',
      address: 'heron::module.osprey["puffin"].google_sql_database_instance.toucan["eu-lynx"]',
      differences: [
        buildSampleDifference('authorized_networks', ['198.51.100.7/32'], ['0.0.0.0/0', '203.0.113.99/32']),
        buildSampleDifference('labels', { marmot: 'wallaby' }, { marmot: 'yak' }),
      ],
      ...withMessages({
        notes: [
          TEST_MESSAGES.alsoDeclared({
            address: 'module.egret.google_sql_database_instance.stoat',
            stateFile: '/home/quill/ferret/main.tfstate',
          }),
          'A note without a code about egret.',
        ],
      }),
      monthly_cost: toUsdCost('412.80'),
      config,
    }),
    buildSampleFinding('roles/spanner.admin user:billing.lead+ops@civet.example', 'unmanaged', {
      type: 'google_project_iam_member',
      import_id: 'zorbix-prod roles/spanner.admin user:billing.lead+ops@civet.example',
      monthly_cost: toUsdCost('9.25'),
    }),
    buildSampleFinding(
      'projects/zorbix-prod/roles/mongoose serviceAccount:ci@gazelle.iam.gserviceaccount.com',
      'unmanaged',
    ),
    buildSampleFinding('shop.meerkat.example', 'unmanaged', {
      provider: 'heroku',
      scope: 'zorbix-web',
      type: 'heroku_domain',
    }),
    buildSampleFinding('vole-logs', 'ignored', {
      ...withMessages({
        notes: [TEST_MESSAGES.ignored({ location: '.stocktake.yaml:3', reason: 'Kept for the first account team' })],
      }),
    }),
  ];
  const vendorError =
    'Cloud SQL API has not been used in project 774422991100 or capybara before. Ask Tamarin at https://wiki.aardvark.example/gibbon?id=55443322.';
  return buildSampleArtifacts(findings, {
    drift: {
      gaps: [
        buildSampleGap(
          'zorbix-data',
          withMessages({
            detail: TEST_MESSAGES.callFailed({
              call: 'sql.list',
              cause: TEST_MESSAGES.vendorError({ error: vendorError }),
            }),
            advice: TEST_MESSAGES.enableApi({ service: 'sqladmin.googleapis.com', project: 'capybara' }),
          }),
        ),
      ],
      ignore_rules: [{ line: 3, reason: 'Kept for the first account team', expires: null, status: 'used', matched: 1 }],
    },
    manifest: buildSampleManifest(
      { 'zorbix-prod': true, 'zorbix-data': { ...DENIED_CAPTURE, note: vendorError } },
      { endpoint: 'https://gateway.condor.example/' },
    ),
    spendProfile: buildSampleSpendProfile([
      buildSampleSpendLine('Cloud SQL', '412.80', { cost_center: 'Data Team' }),
      buildSampleSpendLine('ft:gpt-4o-mini:zorbix:mantis:9aB, input', '-5.00', {
        provider: 'openai',
        scope: 'proj_Hx71koala',
      }),
      buildSampleSpendLine('Consulting for Albatross', '10.00', { provider: 'heroku', scope: 'zorbix-web' }),
    ]),
    ...buildCodeArtifacts(),
  });
}

const ORIGINALS =
  `zorbix quokka fennec marmot wallaby lemur caiman dingo jackal bison narwhal numbat 481516234200 ocelot 2001:db8
  heron osprey puffin toucan lynx 198.51.100 203.0.113 yak egret stoat quill ferret wombat billing.lead civet mongoose
  gazelle meerkat vole 774422991100 capybara tamarin aardvark gibbon 55443322 condor auditor 01a2b3 mantis koala albatross
  ibis weasel badger otter shrike falcon stocktake-test`.split(/\s+/);

describe('--anonymize', () => {
  it('leaves no original in any format', async () => {
    const run = createTempRun(buildIdentifyingRun());
    const [original, anonymized] = [await renderAllFormats(run, false), await renderAllFormats(run, true)];
    const findOriginals = (text) =>
      [...ORIGINALS, 'data team', 'first account team'].filter((word) => text.toLowerCase().includes(word));
    expect(findOriginals(Object.values(original).join())).toHaveLength(ORIGINALS.length + 2);
    for (const [format, text] of Object.entries(anonymized)) expect(findOriginals(text), format).toEqual([]);
  });

  it('retains roles, types, public ranges and catalog terms', async () => {
    const { drift, gaps, spend, html } = await renderAllFormats(createTempRun(buildIdentifyingRun()), true);
    const [database, grant] = parseCsvRows(drift);
    expect(database.differences).toMatch(/live 0\.0\.0\.0\/0, ip-x\d+\/32/);
    expect(database.address).toMatch(
      /^name-x\d+::module\.name-x\d+\["name-x\d+"\]\.google_sql_database_instance\.name-x\d+\[/,
    );
    expect(grant.name).toMatch(/^roles\/spanner\.admin user:user-x\d+@host-x\d+\.example$/);
    expect(parseCsvRows(gaps)[0].advice).toMatch(
      /^gcloud services enable sqladmin\.googleapis\.com --project=name-x\d+$/,
    );
    expect(parseCsvRows(spend).map(({ service }) => service)).toEqual([
      'Cloud SQL',
      expect.stringMatching(/^ft:gpt-4o-mini:model-x\d+, input$/),
      expect.any(String),
    ]);
    for (const term of ['db-custom-8-30720', 'europe-west1', 'gpt-4o', 'FastAPI']) expect(html).toContain(term);
  });

  it('gives one original one alias in every table, and changes no figure', async () => {
    const run = createTempRun(buildTypicalRun());
    const [original, anonymized] = [await renderAllFormats(run, false), await renderAllFormats(run, true)];
    const aliases = new Map();
    for (const table of REPORT_TABLE_NAMES) {
      const anonymizedRows = parseCsvRows(anonymized[table]);
      for (const [index, row] of parseCsvRows(original[table]).entries()) {
        const anonymizedRow = anonymizedRows[index];
        for (const key of ['verdict', 'type', 'monthly_cost', 'gross', 'credits', 'net', 'currency'])
          expect(anonymizedRow[key]).toBe(row[key]);
        for (const key of ['scope', 'name'].filter((each) => row[each])) {
          expect(aliases.get(row[key]) ?? anonymizedRow[key]).toBe(anonymizedRow[key]);
          aliases.set(row[key], anonymizedRow[key]);
        }
      }
    }
    expect(new Set(aliases.values()).size).toBe(aliases.size);
    expect(anonymized.import).toContain(`id = "${aliases.get('zorbix-prod')}/${aliases.get('pangolin-exports')}"`);
    expect(anonymized.html).toContain('$1,259.75');
  });

  it('gives a name in a message the alias that it has in its field', async () => {
    const note = TEST_MESSAGES.notCaptured({ total: 3, apps: ['billing', 'Data Team', 'logs'] });
    const { scope, name, notes } = await anonymizeNotes([note], { scope: 'Data Team' });
    expect(notes[0]).toMatch(new RegExp(`^3 apps not captured: name-x\\d+, ${scope}, ${name}\\.$`));
  });

  it('retains terms, and withholds free text and text whose code is absent or unknown', async () => {
    const finding = await anonymizeNotes([
      TEST_MESSAGES.callFailed({ call: 'sql.list', cause: TEST_MESSAGES.vendorError({ error: 'Ask Tamarin.' }) }),
      TEST_MESSAGES.callFailed({ call: 'sql.list', cause: 'Ask Tamarin.' }),
      'Ask Tamarin.',
      new Message({ code: 'future.code', parameters: { name: 'Tamarin' } }, 'Ask Tamarin.'),
    ]);
    expect(finding.notes).toEqual(['sql.list: (withheld)', 'sql.list: (withheld)', '(withheld)', '(withheld)']);
    expect(finding).not.toHaveProperty('messages');
  });

  it('withholds a string field that has no policy', async () => {
    const run = createTempRun({});
    const report = { ...assembleReport({}, openCaptures(run), NOW), added: { owner: 'the billing team' } };
    expect(await anonymizeReport(report, new Map())).toMatchObject({ added: { owner: '(withheld)' } });
  });

  it('gives a multi-word name one alias, alone and inside a path', () => {
    const aliases = createAliasRegistry(publicNames);
    aliases.registerName('Team 42', 'centre');
    expect(aliases.anonymizeParameter("Tamarin's data, EU")).toBe('name-x1');
    expect(aliases.anonymizeParameter('Shared Services/Team 42/main.tf')).toBe('name-x2/centre-x1/file-x1.tf');
  });

  it('replaces the root in an address, even if it equals a public word', () => {
    expect(createAliasRegistry(publicNames).anonymizeParameter('global::module.x')).toBe('name-x1::module.name-x2');
  });

  it('calls neither a Heroku team nor the personal account an app', async () => {
    const unknown = ['team zorbix', 'the personal account'].map((scope) => ({
      provider: 'heroku',
      scope,
      ...withMessages({ what: TEST_MESSAGES.unreadable({ scope }), advice: '' }),
    }));
    const gaps = parseCsvRows(
      await renderTestReport({ spendProfile: buildSampleSpendProfile([], { unknown }) }, 'csv', {
        table: 'gaps',
        anonymize: true,
      }),
    );
    expect(gaps.map(({ scope, detail }) => [scope, detail])).toEqual([
      ['team team-x1', 'The invoices of team team-x1 could not be read.'],
      ['the personal account', 'The invoices of the personal account could not be read.'],
    ]);
  });

  it('replaces an unregistered word, with any prefix and suffix', async () => {
    const name = fc.stringMatching(/^zq[a-zé中0-9_-]{3,10}[a-z]$/);
    const affix = fc.constantFrom(
      '',
      ' ',
      '/',
      '.',
      ':',
      '@',
      '"',
      '-',
      '_',
      '=',
      'google_',
      'module.',
      'projects/p/roles/',
      '.com',
      '.x.googleapis.com',
      '1',
    );
    const property = fc.property(affix, name, affix, (before, secret, after) => {
      const aliases = createAliasRegistry(publicNames);
      const text = `${before}${secret}${after}`;
      for (const method of ['anonymizeParameter', 'anonymizeIdentifier'])
        for (const input of [text, `the ${text} is`]) expect(aliases[method](input)).not.toContain('zq');
    });
    await fc.assert(property, { seed: 11, numRuns: 500 });
  });
});

import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { loadMessageTemplates } from '../../src/api/message-templates.ts';
import { parse } from '../../src/api/parse.ts';
import { resolvePackagePath } from '../../src/model/package.ts';
import { anonymizeReport } from '../../src/pipeline/report-anonymize.ts';
import { assembleReport } from '../../src/pipeline/report-assemble.ts';
import { openCaptures } from '../../src/run/captures.ts';
import { renderStoredMessage, TEMPLATES } from '../../src/text/message-templates.ts';
import { createFaultInjector } from '../cloud/gcp-faults.ts';
import { buildHerokuError } from '../cloud/heroku.ts';
import { startCloud } from '../cloud/server.ts';
import { PROJECTS } from '../demo/company.ts';
import { recordCompany } from '../demo/record.ts';
import { createEdgeCaseServices, createEdgeCaseWorkspace } from '../faults/edge-cases.ts';
import { SAMPLES } from '../spend/samples.ts';
import { captureFromMockCloud, createFakeClock } from '../support/capture.ts';
import { createTempDirectory, readTree, writeFiles } from '../support/directories.ts';

// An anonymized report withholds text that has no message code. When one of these fails, define the text that it lists
// in the `messages.ts` of its directory, and store it with `withMessages`.

const WITHHELD = '(withheld)';

/** The fields that a person wrote, then those that no format displays. */
const EXPECTED_WITHHELD_FIELDS = new Set(
  `ignore_rules.reason agents.role project.description
  metadata.project_directory metadata.source units.source breakdown.source current_costs.source
  current_costs.services_detected costs_by_line_item.line_item evidence.pattern evidence.resource evidence.source
  models.usage_context feature_evidence.feature`.split(/\s+/),
);

/** The keys whose subtrees have no messages, or that no format displays. */
const SKIPPED_KEYS = new Set([
  'messages',
  'config',
  'differences',
  'ai_confidence',
  'detection_signals',
  'feature_status',
]);

const templates = await loadMessageTemplates();

function hasUncodedPart(message): boolean {
  let isUncoded = false;
  renderStoredMessage(message, templates, (value, kind, name) => {
    isUncoded ||= kind === 'text' && name === '';
    return value;
  });
  return isUncoded;
}

/** Each text of `record` that `anonymized` withholds, in full or in part, for lack of a code or a policy. */
function listUncodedTexts(record, anonymized, recordKey = ''): string[] {
  return Object.keys(record).flatMap((key) => {
    const field = `${recordKey}.${key}`;
    if (SKIPPED_KEYS.has(key) || EXPECTED_WITHHELD_FIELDS.has(field)) return [];
    const [anonymizedValues, messages] = [[anonymized[key]].flat(), [record.messages?.[key]].flat()];
    return [record[key]].flat().flatMap((value, index) => {
      if (typeof value === 'object' && value !== null) return listUncodedTexts(value, anonymizedValues[index], key);
      const isUncoded = messages[index] ? hasUncodedPart(messages[index]) : anonymizedValues[index] === WITHHELD;
      return isUncoded ? `${field}: ${value}` : [];
    });
  });
}

async function findUncodedTexts(directory: string, run = createTempDirectory(), options = {}) {
  const clock = createFakeClock();
  const { artifacts } = await parse({ directory, run, clock, ...options });
  const report = assembleReport(artifacts, openCaptures(run), clock.now());
  const anonymized = await anonymizeReport(report, templates);
  expect(JSON.stringify(report)).toContain('"messages":');
  expect(JSON.stringify(anonymized)).not.toMatch(/"messages":|zq\d|name-x\d+ name-x\d/);
  return [...new Set(listUncodedTexts(report, anonymized))];
}

async function captureRun(services) {
  const run = createTempDirectory();
  const cloud = await startCloud(services);
  try {
    await captureFromMockCloud(cloud, 'gcp', { run, projects: PROJECTS });
    await captureFromMockCloud(cloud, 'heroku', { run });
    await captureFromMockCloud(cloud, 'openai', { run });
  } finally {
    await cloud.close();
  }
  return run;
}

it('loads the templates of every message catalog in src', async () => {
  const sourceDirectory = resolvePackagePath('src');
  const files = Object.entries(readTree(sourceDirectory)).filter(([, text]) => text.includes('= defineMessages('));
  const modules = await Promise.all(files.map(([file]) => import(join(sourceDirectory, file))));
  const codes = modules.flatMap(Object.values).flatMap((value) => [...(value[TEMPLATES]?.keys() ?? [])]);
  expect([...templates.keys()].sort()).toEqual([...new Set(codes)].sort());
});

describe('--anonymize withholds no text for lack of a code', () => {
  const recordedRun = createTempDirectory();
  beforeAll(() => recordCompany(recordedRun));

  function copyDemoRun() {
    const run = createTempDirectory();
    cpSync(recordedRun, run, { recursive: true });
    return run;
  }

  it('in the demo, with and without its Terraform', async () => {
    expect(await findUncodedTexts(resolvePackagePath('captures/workspace'), copyDemoRun())).toEqual([]);
    expect(await findUncodedTexts(createTempDirectory(), copyDemoRun())).toEqual([]);
  });

  it.each([
    [0, ['denied', 'disabled', 'rejected']],
    [1, ['absent', 'redirect', 'wrongForm']],
    [2, ['page', 'errorAs200', 'cut', 'reset']],
  ])('in the edge-case resources, with failing calls (%i: %j)', async (variant, faults) => {
    const injectFault = createFaultInjector({ faults, percent: 25, salt: variant });
    const failGoogleCall = (request) => (request.host.endsWith('googleapis.com') ? injectFault(request) : undefined);
    const failHerokuCall = ({ path }) =>
      /(?:domains|invoices)$/.test(path) ? buildHerokuError(403, 'forbidden') : undefined;
    const run = await captureRun([failGoogleCall, failHerokuCall, ...createEdgeCaseServices(variant)]);
    expect(await findUncodedTexts(createEdgeCaseWorkspace(createTempDirectory()), run)).toEqual([]);
  });

  // Every name here starts with zq, which `findUncodedTexts` also searches the anonymized report for.
  it('about Terraform that cannot be read completely', async () => {
    const directory = createTempDirectory({
      'a/main.tf': `variable "zq1" {}
module "zq2" { source = "zq3/zq4/google" }
module "zq5" { source = "./zq6" }
resource "google_storage_bucket" "zq7" { name = var.zq1 }
resource "google_pubsub_topic" "zq8" { count = var.zq1 }
resource "google_pubsub_topic" "zq9" { name = cidrhost("zq", 1) }
resource "google_zq" "zq" {}
`,
      'b/main.tf': 'resource "google_pubsub_topic" "zq" {\n  name = "zq\n',
      'c/main.tf': 'terraform {\n  backend "gcs" {}\n}\nresource "heroku_app" "zq" { name = "zq" }\n',
      'd/main.tf': 'resource "google_pubsub_topic" "zq" { name = <<ZQ\n',
      'd/terraform.tfstate': '{"version": 4,',
    });
    expect(await findUncodedTexts(directory, copyDemoRun())).toEqual([]);
  });

  it('about billing files of every layout that compete', async () => {
    const directory = createTempDirectory();
    for (const [name, content] of SAMPLES) writeFiles(directory, { [name]: content, [`zq/${name}`]: content });
    expect(await findUncodedTexts(directory)).toEqual([]);
    expect(await findUncodedTexts(directory, createTempDirectory(), { month: '2025-01' })).toEqual([]);
  });
});

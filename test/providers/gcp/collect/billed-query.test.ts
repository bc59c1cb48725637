import * as fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { openCaptures } from '../../../../src/run/captures.ts';
import { buildBigqueryError, createBigqueryService, type MockBillingExport } from '../../../cloud/bigquery.ts';
import { createGcpService } from '../../../cloud/gcp.ts';
import { type MockCloud, type MockRequest, type MockResponse, startCloud } from '../../../cloud/server.ts';
import { readSpendFromFiles } from '../../../spend/support.ts';
import { captureFromMockCloud, createFakeClock, NOW } from '../../../support/capture.ts';
import { createTempDirectory } from '../../../support/directories.ts';

const table = 'finance.billing.gcp_billing_export_v1_0123AB_4567CD_89EF01';
const rows = ['Cloud SQL', 'Cloud Run', 'Pub/Sub'].map((service) => ({ month: '2026-01', service, cost: 10 }));
const EXPECTED_NETS = ['2026-01 30.00'];

const isBilled = ({ path, body }: MockRequest) => path.endsWith('/queries') && !JSON.parse(body).dryRun;
const isPoll = ({ method }: MockRequest) => method === 'GET';
const isOfFirstJob = ({ path }: MockRequest) => path.endsWith('/job_1');

let cloud: MockCloud;
afterEach(() => cloud.close());

/** A BigQuery and a run. `injectFault` replaces responses after BigQuery has acted on their requests. */
async function startBillingFixture(source: Partial<MockBillingExport> = {}) {
  const bigquery = createBigqueryService({ table, rows, ...source });
  let fault = { when: (_: MockRequest) => false, response: {} as MockResponse, times: 0 };
  cloud = await startCloud([
    (request) => {
      const response = bigquery(request);
      return fault.when(request) && fault.times-- > 0 ? fault.response : response;
    },
  ]);
  const run = createTempDirectory();
  const clock = createFakeClock();
  return {
    run,
    clock,
    injectFault(when: (request: MockRequest) => boolean, response: MockResponse, times = Number.POSITIVE_INFINITY) {
      fault = { when, response, times };
    },
    /** With `answers`, a person at a terminal agrees to the capture and then gives these. */
    async capture({ answers, ...settings }: { answers?: boolean[] } & Record<string, unknown> = {}) {
      const remainingValues = [true, ...(answers ?? [])];
      const confirm = vi.fn(async (_: string) => remainingValues.shift());
      const terminal = answers && { consent: [], prompter: { show: vi.fn(), confirm } };
      const notices: string[] = [];
      const onProgress = (progress) => progress.diagnostic && notices.push(progress.diagnostic.message);
      const flags = { spendOnly: true, billingTable: table };
      await captureFromMockCloud(cloud, 'gcp', { run, clock, onProgress, ...flags, ...terminal, ...settings });
      const { nets, gaps } = await readSpendFromFiles({}, { run });
      const questions = confirm.mock.calls.slice(1).flat();
      return { nets, gaps, notices, questions, jobs: cloud.requests.filter(isBilled).length };
    },
  };
}

describe.each<[string, MockResponse]>([
  ['a reset', { fault: 'reset' }],
  ['a truncated body', { fault: 'cut', body: { jobComplete: true } }],
  ['a gateway’s error', { status: 502, body: '<html>' }],
  ['a page of HTML', { body: '<html>' }],
  ['a job that failed', buildBigqueryError(400, 'jobBackendError', 'The job encountered an error during execution.')],
  ['a rate limit that may be the job’s', buildBigqueryError(403, 'rateLimitExceeded', 'Exceeded rate limits.')],
  ['a job that failed with status 200', { body: { jobComplete: true, errors: [{ reason: 'internalError' }] } }],
])('the billed query, answered with %s,', (_, response) => {
  it.each([true, false])('is sent again only if the user agrees again (%s)', async (answer) => {
    const { injectFault, capture } = await startBillingFixture();
    injectFault(isBilled, response, 1);
    const { questions, jobs, nets, gaps } = await capture({ answers: [true, answer] });
    expect(questions).toEqual(['Run the billed query?', 'Run the billed query again?']);
    expect([jobs, nets, gaps.length]).toEqual(answer ? [2, EXPECTED_NETS, 0] : [1, [], 1]);
  });

  it('is run three times at most under --consent, each with a notice', async () => {
    const { injectFault, capture } = await startBillingFixture();
    injectFault(isBilled, response);
    const { jobs, notices, gaps } = await capture();
    expect([jobs, notices.length, gaps.length]).toEqual([3, 3, 1]);
    expect(notices[2]).toMatch(/may have been billed\. Running it again scans 50\.0 MiB/);
  });
});

describe('the billed query', () => {
  it('keeps all its jobs together under the limit of --consent', async () => {
    const { injectFault, capture } = await startBillingFixture({ bytes: 410 * 2 ** 30 });
    injectFault(isBilled, { fault: 'reset' });
    const { jobs, notices } = await capture();
    expect([jobs, notices.at(-1)]).toEqual([2, expect.stringContaining('is not run again: 1.2 TiB')]);
  });

  it('is resent unasked after a 429, which runs nothing', async () => {
    const { injectFault, capture } = await startBillingFixture();
    injectFault(isBilled, buildBigqueryError(429, 'rateLimitExceeded', 'Exceeded rate limits.'), 2);
    expect(await capture({ answers: [true] })).toMatchObject({
      questions: ['Run the billed query?'],
      nets: EXPECTED_NETS,
    });
  });

  it('is offered as a second job when Ctrl-C came before its response', async () => {
    const { injectFault, capture } = await startBillingFixture();
    const stop = new AbortController();
    injectFault((request) => isBilled(request) && !stop.abort(), { fault: 'stall' }, 1);
    await capture({ signal: stop.signal });
    expect(await capture({ answers: [true] })).toMatchObject({
      jobs: 2,
      questions: ['Run the billed query again?'],
      nets: EXPECTED_NETS,
    });
  });

  it('is not resent when the table has outgrown the cap', async () => {
    const { injectFault, capture } = await startBillingFixture();
    injectFault(
      isBilled,
      buildBigqueryError(400, 'bytesBilledLimitExceeded', 'Query exceeded limit for bytes billed.'),
    );
    expect(await capture()).toMatchObject({ jobs: 1, gaps: [{ advice: expect.stringContaining('without --resume') }] });
  });

  it('counts once it is agreed to, after being declined', async () => {
    const { capture } = await startBillingFixture();
    await capture({ answers: [false] });
    expect(await capture({ answers: [true], resume: true })).toMatchObject({ jobs: 1, nets: EXPECTED_NETS, gaps: [] });
  });

  it('takes an empty result for one', async () => {
    const { capture } = await startBillingFixture({ rows: [] });
    expect(await capture()).toMatchObject({ jobs: 1, nets: [], gaps: [] });
  });
});

describe('a job', () => {
  it('is polled with pauses, however soon the server answers', async () => {
    const { capture, clock } = await startBillingFixture({ polls: 100, pageSize: 2 });
    expect(await capture()).toMatchObject({ jobs: 1, nets: EXPECTED_NETS });
    expect(clock.waits).toEqual(Array(99).fill(5000));
  });

  it('is left after 30 minutes, even by a fixed clock, and --resume reads it unbilled and unasked', async () => {
    const { capture } = await startBillingFixture({ polls: 400 });
    const clock = { now: () => NOW, sleep: vi.fn(async () => {}) };
    const { gaps } = await capture({ clock });
    expect([clock.sleep.mock.calls.length, gaps[0].detail]).toEqual([360, expect.stringContaining('not finished')]);
    expect(await capture({ answers: [], resume: true })).toMatchObject({
      jobs: 1,
      questions: [],
      nets: EXPECTED_NETS,
      gaps: [],
    });
  });

  it.each([
    [400, 'jobInternalError'],
    [400, 'jobRateLimitExceeded'],
    [403, 'rateLimitExceeded'],
    [500, 'internalError'],
    [404, 'notFound'],
  ])('whose polls keep giving %i %s is replaced by a new one, at once or on --resume', async (status, reason) => {
    for (const resumed of [false, true]) {
      const { injectFault, capture } = await startBillingFixture({ polls: 1, pageSize: 2 });
      injectFault(isOfFirstJob, buildBigqueryError(status, reason, 'It failed.'));
      if (resumed) expect(await capture({ answers: [true, false] })).toMatchObject({ jobs: 1, nets: [] });
      expect(await capture({ resume: true })).toMatchObject({ jobs: 2, nets: EXPECTED_NETS, gaps: [] });
      if (!resumed) await cloud.close();
    }
  });

  it('whose rows have expired half read is run again, and no row counts twice', async () => {
    const { injectFault, capture } = await startBillingFixture({ pageSize: 1 });
    const isLastPage = (request) => isOfFirstJob(request) && request.query.get('pageToken') === 'row-2';
    injectFault(isLastPage, buildBigqueryError(404, 'notFound', 'Not found: Table'));
    expect(await capture()).toMatchObject({ jobs: 2, nets: EXPECTED_NETS, gaps: [] });
  });

  it.each<[string, Partial<MockBillingExport>, MockResponse]>([
    ['the network is down', { polls: 1 }, { fault: 'reset' }],
    [
      'it has given rows and BigQuery returns an error',
      { pageSize: 1 },
      buildBigqueryError(503, 'backendError', 'Try again.'),
    ],
  ])('is kept for --resume when %s', async (_, source, response) => {
    const { injectFault, capture } = await startBillingFixture(source);
    injectFault(isPoll, response);
    expect(await capture()).toMatchObject({ jobs: 1, nets: [] });
    injectFault(isPoll, response, 0);
    expect(await capture({ resume: true })).toMatchObject({ jobs: 1, nets: EXPECTED_NETS, notices: [] });
  });
});

describe('the rows of an earlier query', () => {
  it.each<[string, Partial<MockBillingExport>]>([
    ['has not finished', { polls: 1 }],
    ['has given only some rows', { pageSize: 1 }],
  ])('count while a new job %s, and are replaced once it is complete', async (_, source) => {
    const { injectFault, capture, run } = await startBillingFixture(source);
    await capture();
    injectFault(isPoll, { fault: 'reset' });
    expect(await capture()).toMatchObject({ jobs: 2, nets: EXPECTED_NETS, gaps: [{ reason: 'unavailable' }] });
    injectFault(isPoll, {}, 0);
    expect(await capture({ resume: true })).toMatchObject({ jobs: 2, nets: EXPECTED_NETS, gaps: [] });
    expect(openCaptures(run).getSources()).toMatchObject([{ id: 'gcp-2', status: 'complete' }]);
  });

  it('outlast a capture of the inventory whose own query is declined', async () => {
    const { capture } = await startBillingFixture();
    cloud.services.push(createGcpService({ projects: [{ id: 'shop', number: '1234', assets: [] }] }));
    const both = { spendOnly: false, projects: ['shop'] };
    await capture(both);
    expect(await capture({ ...both, answers: [false] })).toMatchObject({ jobs: 1, nets: EXPECTED_NETS });
  });
});

it('under any faults gives the complete sum or a gap, reports every job, and is complete after --resume', async () => {
  const faults = fc.constantFrom<MockResponse | undefined>(
    ...Array(6).fill(undefined),
    { fault: 'reset' },
    { body: '<html>' },
    { body: { jobComplete: true } },
    buildBigqueryError(400, 'jobInternalError', 'It failed.'),
    buildBigqueryError(403, 'accessDenied', 'Access Denied'),
    buildBigqueryError(404, 'notFound', 'Not found: Job'),
    buildBigqueryError(503, 'backendError', 'Try again.'),
  );
  const property = fc.property(fc.nat(2), fc.array(faults, { minLength: 12 }), async (polls, faultResponses) => {
    const { capture } = await startBillingFixture({ polls, pageSize: 1 });
    const [bigquery] = cloud.services;
    const remainingValues = [...faultResponses];
    cloud.services = [async (request) => [await bigquery(request), remainingValues.shift()].findLast(Boolean)];
    const { nets, gaps, jobs, notices } = await capture();
    expect([nets, gaps.length]).toBeOneOf([
      [EXPECTED_NETS, 0],
      [[], 1],
    ]);
    expect(jobs).toBe(notices.length);
    remainingValues.length = 0;
    expect(await capture({ resume: true })).toMatchObject({ nets: EXPECTED_NETS, gaps: [] });
    await cloud.close();
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

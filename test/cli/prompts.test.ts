import { afterAll, beforeEach, expect, it } from 'vitest';
import { discover } from '../../src/api/discover.ts';
import { listRuns } from '../../src/run/directory.ts';
import { startCloud } from '../cloud/server.ts';
import { CAPTURED_AT, createCompanyServices, PROJECTS } from '../demo/company.ts';
import { copyCompanyWorkspace } from '../demo/workspace.ts';
import { createFakeClock } from '../support/capture.ts';
import { FAKE_CREDENTIALS } from '../support/command.ts';
import { createTempDirectory, readJsonAtPath } from '../support/directories.ts';

const cloud = await startCloud(createCompanyServices());
afterAll(() => cloud.close());
beforeEach(() => cloud.requests.splice(0));

/** A person who answers yes to the questions that match, and chooses `choice` when there are earlier runs. */
async function runWithPrompter(directory: string, yes: RegExp, choice?: string, projects = PROJECTS) {
  const transcript: string[] = [];
  const read: string[] = [];
  const prompter = {
    show: (text) => transcript.push(text),
    confirm: async (question) => transcript.push(question) > 0 && yes.test(question),
    choose: async (_, choices) => choice ?? choices[0].value,
    chooseMany: async (_, choices) => choices.map(({ value }) => value),
  };
  const env = new Proxy(FAKE_CREDENTIALS, { get: (values, name) => read.push(String(name)) && values[name] });
  const result = await discover({
    directory,
    prompter,
    env,
    endpoint: cloud.url,
    projects,
    clock: createFakeClock(CAPTURED_AT),
  });
  return { result, said: transcript.join('\n'), read };
}

it('shows the scope, the hosts and what is kept, then reads only the provider that was agreed to', async () => {
  const {
    result,
    said: transcript,
    read,
  } = await runWithPrompter(copyCompanyWorkspace(createTempDirectory()), /Read from Heroku/);
  expect(transcript).toMatch(
    /Scope +2 projects: larkspur-data, larkspur-prod\n +Hosts +Under googleapis.com:[\s\S]*cloudasset[\s\S]*Sent to +http:\/\/127[\s\S]*Never kept[\s\S]*Read from Google Cloud\?/,
  );
  expect(cloud.requests.filter(({ host }) => !host.endsWith('heroku.com'))).toEqual([]);
  expect(read).not.toContain('GOOGLE_OAUTH_ACCESS_TOKEN');
  expect(readJsonAtPath(result.run, 'live-capture/manifest.json').sources).toMatchObject([
    { provider: 'heroku', consent: { how: 'prompt' } },
  ]);
  expect(readJsonAtPath(result.run, 'run-inputs.json').declined).toEqual(['gcp', 'openai']);
});

it('offers neither a declined nor a finished source again when the run is resumed', async () => {
  const directory = copyCompanyWorkspace(createTempDirectory());
  await runWithPrompter(directory, /Read from Heroku/);
  cloud.requests.length = 0;
  const { said: transcript, result } = await runWithPrompter(directory, /./, 'resume');
  expect(transcript).not.toContain('?');
  expect([cloud.requests, listRuns(directory).length, result.sources.length]).toEqual([[], 1, 1]);
});

it('starts another run on fresh, and does nothing on cancel', async () => {
  const directory = copyCompanyWorkspace(createTempDirectory());
  await runWithPrompter(directory, /never/);
  expect((await runWithPrompter(directory, /./, 'cancel')).result).toBeNull();
  expect((await runWithPrompter(directory, /never/, 'fresh')).said).toContain('Read from Heroku?');
  expect([cloud.requests, listRuns(directory).length]).toEqual([[], 2]);
});

it('asks one short question about a provider that the Terraform does not use', async () => {
  const { said: transcript } = await runWithPrompter(
    createTempDirectory({ 'main.tf': 'resource "heroku_app" "a" {\n name = "a"\n}' }),
    /never/,
    undefined,
    [],
  );
  expect(transcript).toContain('Look at Google Cloud too?');
  expect(transcript).not.toContain('googleapis');
});

it('offers the live accounts as the source when there is no Terraform', async () => {
  const { result } = await runWithPrompter(createTempDirectory(), /Heroku/, undefined, []);
  expect(result.artifacts.herokuInventory.metadata).toMatchObject({ total_apps_discovered: 2 });
  expect([result.handoff.ok, result.artifacts.drift.assessed]).toEqual([true, false]);
});

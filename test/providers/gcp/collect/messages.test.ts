import { expect, it } from 'vitest';
import { COLLECT_MESSAGES, getNoteCause } from '../../../../src/collect/messages.ts';
import { GCP_COLLECT_MESSAGES, GCP_NOTE_CODES } from '../../../../src/providers/gcp/collect/messages.ts';
import { renderStoredMessage, TEMPLATES } from '../../../../src/text/message-templates.ts';
import { buildGoogleError } from '../../../cloud/gcp-responses.ts';
import { buildShopProject, captureGcp, startMockGoogle, stubMatchingRequests } from './support.ts';

const templates = new Map([...COLLECT_MESSAGES[TEMPLATES], ...GCP_COLLECT_MESSAGES[TEMPLATES]]);

it('lists the code of each message under its name in GCP_NOTE_CODES', () => {
  for (const [name, code] of Object.entries(GCP_NOTE_CODES)) expect(GCP_COLLECT_MESSAGES[name]().code).toBe(code);
});

it('stores a code for each note and advice that renders to its text, also after a resume', async () => {
  const cloud = await startMockGoogle(
    { projects: [buildShopProject()] },
    stubMatchingRequests('compute.googleapis.com', buildGoogleError(403, 'Disabled', 'SERVICE_DISABLED')),
    stubMatchingRequests('cloudasset.googleapis.com', buildGoogleError(403, 'Denied')),
    stubMatchingRequests('/billingInfo', { fault: 'reset' }),
  );
  const first = await captureGcp(cloud);
  cloud.services.splice(1, 2);
  const resumed = await captureGcp(cloud, { run: first.run, resume: true });

  for (const capture of [...first.captures, ...resumed.captures]) {
    for (const key of ['note', 'advice'] as const) {
      const stored = capture.messages?.[key];
      expect(stored && renderStoredMessage(stored, templates, (value) => value)).toBe(capture[key] ?? undefined);
    }
  }
  const disabledCaptures = first.captures.filter(({ reason }) => reason === 'disabled');
  expect(new Set(disabledCaptures.map(({ status }) => status))).toEqual(new Set(['failed', 'skipped']));
  for (const capture of disabledCaptures) expect(getNoteCause(capture)?.code).toBe(GCP_NOTE_CODES.apiDisabled);
});

it("scrubs Google's message before it becomes a parameter", async () => {
  const cloud = await startMockGoogle(
    { projects: [buildShopProject()], token: 'CANARY-token' },
    stubMatchingRequests('/billingInfo', buildGoogleError(400, 'The request with CANARY-token is invalid')),
  );
  const { captures } = await captureGcp(cloud, { env: { GOOGLE_OAUTH_ACCESS_TOKEN: 'CANARY-token' } });
  const capture = captures.find(({ call }) => call === 'project.billing');
  expect(capture?.messages?.note).toEqual({
    code: 'collect.http_text',
    parameters: { status: 400, text: expect.stringMatching(/^The request with .+ is invalid$/) },
  });
  expect(JSON.stringify(captures)).not.toContain('CANARY');
});

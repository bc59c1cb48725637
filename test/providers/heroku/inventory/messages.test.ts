import { expect, it } from 'vitest';
import { buildHerokuError } from '../../../cloud/heroku.ts';
import { auditHerokuAccount, stubPathResponse } from '../drift/audit.ts';
import { buildAppStateEntry } from '../drift/company.ts';

it('stores a code for each note, gap and inventory warning of an account with inaccessible apps', async () => {
  const closedApps = Array.from({ length: 11 }, (_, index) => ({ name: `closed-${index}` }));
  const { findings, gaps, inventory } = await auditHerokuAccount(
    { apps: [{ name: 'shop' }, ...closedApps] },
    {
      state: [buildAppStateEntry('deleted')],
      files: { 'shop/Procfile': 'invalid line' },
      faults: [stubPathResponse(/^\/apps\/closed-\d+\//, buildHerokuError(403, 'forbidden'))],
    },
  );
  for (const { notes, messages } of findings)
    expect(messages?.notes ?? []).toEqual(notes.map(() => expect.objectContaining({ code: expect.any(String) })));
  expect(gaps).toMatchObject([
    { messages: { detail: { code: 'heroku.drift.similar_gaps', parameters: { scopeCount: 11 } } } },
  ]);
  const getAppMessages = (name: string) => inventory.apps.find(({ app_name }) => app_name === name).messages;
  expect(getAppMessages('closed-0')).toMatchObject({ failure_reason: { code: 'run.call_failed' } });
  expect(getAppMessages('shop')).toMatchObject({ procfile_parse_warning: { code: 'common.sentences' } });
  expect(inventory.live_metadata.messages).toMatchObject({ capture_warnings: [{ code: 'heroku.drift.similar_gaps' }] });
  expect(inventory.metadata).toMatchObject({
    confidence_note:
      '1 warning about Procfile, app.json or heroku.yml; 11 apps that could not be captured; 1 gap in the capture.',
    messages: { confidence_note: { code: 'heroku.inventory.confidence_note' } },
  });
});

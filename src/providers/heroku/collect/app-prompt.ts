import type { Prompter } from '../../../collect/collector.ts';
import { getTeamName } from '../../../model/heroku-api.ts';
import { compareText } from '../../../model/values.ts';
import { formatCount } from '../../../text/format.ts';
import { APP_CALLS, type ListedHerokuApp } from './apps.ts';
import { RATE_LIMIT_CAPACITY, REFILL_PER_MINUTE, RESERVED_REQUESTS } from './rate-limiter.ts';

/** With more apps than this, a terminal asks which to capture. */
export const APP_PROMPT_THRESHOLD = 25;

/** The names of the apps that the user picks, or null for all of them. */
export async function promptForApps(prompter: Prompter, apps: ListedHerokuApp[]): Promise<string[] | null> {
  const requestCount = apps.length * (APP_CALLS.every.length + APP_CALLS.cedar.length);
  const minutes = Math.ceil((requestCount - (RATE_LIMIT_CAPACITY - RESERVED_REQUESTS)) / REFILL_PER_MINUTE);
  const waitNote = minutes > 0 ? `, and ${formatCount(minutes, 'minute')} of waiting for the rate limit` : '';
  const choices = apps
    .toSorted((a, b) => compareText(a.name, b.name))
    .map(({ name, item }) => ({ value: name, label: `${name} (${getTeamName(item) ?? 'personal'})` }));

  // Picking nothing is a slip, and must not be taken for all.
  for (;;) {
    const answer = await prompter.choose(`Heroku has ${formatCount(apps.length, 'app')}. Which should be captured?`, [
      { value: 'all', label: `All of them: about ${formatCount(requestCount, 'request')}${waitNote}` },
      { value: 'some', label: 'Let me pick' },
    ]);
    if (answer === 'all') return null;
    const selectedApps = await prompter.chooseMany('Apps to capture', choices);
    if (selectedApps.length > 0) return selectedApps;
  }
}

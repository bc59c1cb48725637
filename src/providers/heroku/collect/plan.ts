import type { CapturePlan } from '../../../collect/collector.ts';
import { APP_CALLS } from './apps.ts';
import { RATE_LIMIT_CAPACITY, RESERVED_REQUESTS } from './rate-limiter.ts';
import type { HerokuSelection } from './selection.ts';

type CallFrequency = [times: string, ids: string[]];

const COMMON_CALLS: CallFrequency[] = [
  ['once per app', APP_CALLS.every],
  ['once per Cedar app', APP_CALLS.cedar],
  ['once per Fir app', APP_CALLS.fir],
  ['once per Postgres database, by its tier', ['postgres', 'postgres.advanced']],
  ['once per Key-Value Store', ['redis']],
  ['once per Kafka cluster', ['kafka', 'kafka.topics']],
  ['once per pipeline', ['pipeline.review-config']],
  ['twice per pipeline', ['pipeline.config']],
  ['once, if review apps deploy to a region', ['regions']],
  ['once per space', ['space.nat']],
  ['once per Cedar space', ['space.peerings', 'space.vpn', 'space.ruleset']],
  ['once per Fir space', ['space.telemetry']],
];

const FULL_ACCOUNT_CALLS: CallFrequency[] = [
  ['once', ['apps', 'addons', 'attachments', 'couplings', 'pipelines', 'spaces', 'teams', 'enterprise.accounts']],
  ['once', ['account.features']],
  ['once per enterprise account', ['enterprise.teams']],
  ['once per app that Terraform declares and no list holds', ['app']],
  ['once per team', ['team.apps', 'team.members']],
  ['once per team with apps that you have not joined', ['team.addons', 'team.couplings']],
  ['once per team app that you have not joined', ['app', 'app.attachments']],
  ['once per space', ['space.members']],
];

const SELECTED_TEAM_CALLS: CallFrequency[] = [
  ['once per team', ['team', 'team.apps', 'team.addons', 'team.couplings', 'team.spaces', 'team.members']],
  ["once per team, keeping that team's alone", ['apps', 'attachments', 'pipelines']],
  ['once per team app that you have not joined', ['app', 'app.attachments']],
  ['once per space', ['space.members']],
];

const SELECTED_APP_CALL_IDS = ['app', 'app.addons', 'app.attachments'];

const SELECTED_APP_CALLS: CallFrequency[] = [
  ['once per named or picked app', SELECTED_APP_CALL_IDS],
  ["once, keeping those apps' alone", ['couplings']],
  ['once per named or picked app that is in no pipeline', ['app.coupling']],
  ['once per named app that is not found', ['apps']],
];

const LOOKUP_CALLS: CallFrequency[] = [
  ['once per pipeline that a named or picked app is in', ['pipeline']],
  ['once per space that a named or picked app is in', ['space']],
];

/** Every inventory call that a scope can lead to, and how often. `canSelect`: a terminal may narrow the scope later. */
export function planHerokuCalls({ apps, teams }: HerokuSelection, canSelect: boolean): CapturePlan['calls'] {
  const isFullAccount = apps.length === 0 && teams.length === 0;
  const selectsApps = isFullAccount ? canSelect : apps.length > 0;
  const groups: CallFrequency[] = [
    ['once', ['dyno-sizes']],
    ...(isFullAccount ? FULL_ACCOUNT_CALLS : []),
    ...(teams.length > 0 ? SELECTED_TEAM_CALLS : []),
    ...(selectsApps ? SELECTED_APP_CALLS : []),
    ...(selectsApps || !isFullAccount ? LOOKUP_CALLS : []),
    ...COMMON_CALLS,
  ];
  const frequencyById = new Map<string, string>();
  for (const [frequency, ids] of groups) {
    for (const id of ids)
      frequencyById.set(id, frequencyById.has(id) ? `${frequencyById.get(id)}; ${frequency}` : frequency);
  }
  return [...frequencyById].map(([id, frequency]) => ({ id, times: frequency }));
}

export function formatRateLimitNote({ apps }: HerokuSelection): string {
  const commonCallCount = APP_CALLS.every.length + (apps.length > 0 ? SELECTED_APP_CALL_IDS.length : 0);
  const perApp = `${commonCallCount + APP_CALLS.cedar.length} calls per app (${commonCallCount + APP_CALLS.fir.length} on Fir)`;
  return `${perApp}, from the ${RATE_LIMIT_CAPACITY} an hour that your deploys share; it waits rather than use the last ${RESERVED_REQUESTS}`;
}

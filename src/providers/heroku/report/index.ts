import { formatHerokuScope } from '../../../model/heroku-api.ts';
import { asText } from '../../../model/values.ts';
import type { ProviderPresenter } from '../../../report/presenter.ts';
import type { ReportResource } from '../../../report/report.ts';
import { isHerokuManifest } from '../../../run/manifest.ts';
import { buildHerokuReportInventory } from './inventory.ts';
import { formatHerokuLines } from './summary.ts';

export const herokuPresenter: ProviderPresenter = {
  provider: 'heroku',
  scopeNoun: 'app',
  parentScope: {
    noun: 'team',
    prefix: formatHerokuScope('team', ''),
    listingCall: 'team.apps',
    listMembers: listTeamApps,
  },
  inventoryArtifact: 'herokuInventory',
  buildInventory: buildHerokuReportInventory,
  cli: {
    command: 'heroku',
    matchesManifest: isHerokuManifest,
    getCaptureMetadata: ({ herokuInventory }) => herokuInventory?.live_metadata,
  },
  formatSummaryLines: formatHerokuLines,
  usageUnitsTitle: 'Heroku Enterprise usage',
  loadPublicNames: async () => (await import('./public-names.ts')).HEROKU_PUBLIC_NAMES,
};

function listTeamApps(resources: ReportResource[]): [app: string, team: string][] {
  return resources.flatMap(({ type, name, seen_in, config }) => {
    const team = type === 'heroku_app' && seen_in.includes('live') ? asText(config.organization) : null;
    return team === null ? [] : [[name, team]];
  });
}

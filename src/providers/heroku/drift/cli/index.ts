import type { Diagnostic } from '../../../../model/diagnostic.ts';
import type { Gap } from '../../../../model/drift-report.ts';
import { formatHerokuScope, getReferenceName } from '../../../../model/heroku-api.ts';
import { WILDCARD } from '../../../../model/manifest.ts';
import { withMessages } from '../../../../model/message.ts';
import { asObject, asText, isObject } from '../../../../model/values.ts';
import type { CaptureSet } from '../../../../run/captures.ts';
import { isHerokuManifest } from '../../../../run/manifest.ts';
import type { HerokuSnapshotGap } from '../account/snapshot.ts';
import {
  createHerokuSnapshot,
  type HerokuCallListing,
  type HerokuItemList,
  type HerokuSnapshot,
} from '../account/snapshot.ts';
import { HEROKU_DRIFT_MESSAGES } from '../messages.ts';
import { readAllAddons } from './addons.ts';
import { readCliAppFiles, setEvidencePosition } from './apps.ts';
import { type HerokuCliFile, listFileSuffixes, listHerokuCliFiles } from './files.ts';
import { readPipelines } from './pipelines.ts';
import { createHerokuCliReader, type HerokuCliReader } from './reader.ts';

const KIND_BY_CALL: Record<string, string> = {
  apps: 'app',
  app: 'app',
  addons: 'addon',
  pipelines: 'pipeline',
  pipeline: 'pipeline_coupling',
  spaces: 'space',
  space: 'space',
  'space.peerings': 'peering',
  'app.attachments': 'attachment',
  'app.formation': 'formation',
  'app.domains': 'domain',
  'app.config': 'config',
};

/** Reads the output of the Heroku CLI, if that is what the run's manifest describes. */
export function readHerokuCliCapture({
  run,
  vendorManifest,
}: CaptureSet): { snapshot: HerokuSnapshot; diagnostics: Diagnostic[] } | null {
  if (!vendorManifest || !isHerokuManifest(vendorManifest)) return null;
  const files = new Map(listHerokuCliFiles(run, vendorManifest).map((file) => [file.stem, file]));
  const reader = createHerokuCliReader();
  const readList = (stem: string, shape: string): HerokuItemList | undefined => {
    const file = files.get(stem);
    return file && reader.readJsonListing(file, stem, WILDCARD, (content) => reader.projectItems(file, content, shape));
  };

  const apps = readList('apps', 'app');
  const listedNames = apps?.items.flatMap(({ data }) => asText(data.name) ?? []) ?? [];
  const { apps_selected: manifestSelection } = vendorManifest;
  const selected = new Set(
    Array.isArray(manifestSelection) ? manifestSelection.flatMap((name) => asText(name) ?? []) : listedNames,
  );
  const addons = Map.groupBy(readAllAddons(reader, files.get('addons')), ({ data }) => getReferenceName(data.app));
  const listedNameSet = new Set(listedNames);
  for (const name of selected)
    readCliAppFiles(reader, files, { name, listed: listedNameSet.has(name), addons: addons.get(name) ?? [] });
  readPipelines(reader, files, readList('pipelines', 'pipeline'));
  readSpaces(reader, files, readList('spaces', 'space'));

  // Our script leaves the other apps out of the list when it is given names.
  const unfiltered = apps && vendorManifest.apps_filtered !== true;
  const isFullAccount =
    unfiltered && (apps.unverifiedReason ? selected.size === 0 : listedNames.every((name) => selected.has(name)));
  const time = Date.parse(asText(vendorManifest.captured_at) ?? '');
  const metadata = {
    method: 'cli' as const,
    capturedAt: new Date(time).getUTCFullYear() <= 9999 ? new Date(time).toISOString() : null,
    account: asText(vendorManifest.account),
    scope: new Set(isFullAccount ? [WILDCARD, ...selected] : selected),
    interrupted: false,
    gaps: reader.listings.flatMap(getListingGaps),
  };
  return { snapshot: createHerokuSnapshot(metadata, reader.listings), diagnostics: reader.diagnostics };
}

function getListingGaps({ call, scope, unverifiedReason }: HerokuCallListing): HerokuSnapshotGap[] {
  // These restate the failure of another listing, or are a gap only where something is declared.
  if (!unverifiedReason || unverifiedReason.notAttempted || call === 'app.info' || call === 'couplings') return [];
  const kind = KIND_BY_CALL[call] ?? null;
  const advice = HEROKU_DRIFT_MESSAGES.rerunScript();
  const gap: Gap = {
    provider: 'heroku',
    scope: scope === WILDCARD ? null : scope,
    kind,
    reason: unverifiedReason.reason,
    ...withMessages({ detail: unverifiedReason.note, advice }),
    closable: kind !== null,
  };
  return [{ gap, cause: unverifiedReason }];
}

function readSpaces(
  reader: HerokuCliReader,
  files: Map<string, HerokuCliFile>,
  spaces: HerokuItemList | undefined,
): void {
  const listedNames = spaces?.items.flatMap(({ data }) => asText(data.name) ?? []) ?? [];
  const namesFromFiles = listFileSuffixes(files, 'space-').filter((name) => !name.startsWith('peerings-'));
  for (const name of new Set([...listedNames, ...namesFromFiles])) {
    const scope = formatHerokuScope('space', name);
    const [info, peerings] = [files.get(`space-${name}`), files.get(`space-peerings-${name}`)];
    if (peerings)
      reader.readJsonListing(peerings, 'space.peerings', scope, (content) =>
        reader.projectItems(peerings, content, 'peering'),
      );
    if (!info) continue;
    reader.readJsonListing(info, 'space', scope, (content) => {
      const items = setEvidencePosition(reader.projectItems(info, [content], 'space'), '');
      const { outbound_ips: nat } = asObject(content);
      if (isObject(nat)) {
        reader.addListing('space.nat', scope, {
          items: [{ data: reader.projectResponse('space.nat', nat), evidence: null }],
          unverifiedReason: null,
          evidence: null,
        });
      }
      return items;
    });
  }
}

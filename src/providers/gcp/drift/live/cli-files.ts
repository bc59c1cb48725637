import { createWarning, type Diagnostic } from '../../../../model/diagnostic.ts';
import type { Evidence } from '../../../../model/drift-report.ts';
import type { Json, JsonObject } from '../../../../model/json.ts';
import type { Message } from '../../../../model/message.ts';
import { asArray, asObject, asText, isObject } from '../../../../model/values.ts';
import { resolveRunPath } from '../../../../run/path-containment.ts';
import { scrubMessage } from '../../../../secrets/words.ts';
import { parseJson } from '../../../../text/json.ts';
import { readText, UnreadableFile } from '../../../../text/read.ts';
import { ALL_REGIONS, CLI_FILES, CONNECTOR_CALL, PROJECT_FILE, SEARCH_FILE } from '../../allowlist/cli-files.ts';
import { getLastSegment } from '../../allowlist/names.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import { getIncompleteListReason } from './cli-flags.ts';

const CAPTURE_DIRECTORY = 'live-capture';

/** One entry of the manifest of a capture made with gcloud, with what its file holds. */
export interface GcloudOutput {
  /** The file's name without `.json`. */
  name: string;
  /** The call that it stands for. */
  call: string;
  command: string;
  region: string | null;
  /** It describes one resource, and is no list. */
  isSingleResource: boolean;
  /** Null when there is no file to read. */
  evidence: Evidence | null;
  items: { item: JsonObject; evidence: Evidence }[];
  failure: { reason: string; note: Message } | null;
  /** The locations that the file says did not answer. */
  unreachable: string[];
}

export function readGcloudOutputs(
  runDirectory: string,
  manifest: JsonObject,
  diagnostics: Diagnostic[],
): GcloudOutput[] {
  return asArray(manifest.captures).flatMap((each): GcloudOutput[] => {
    const entry = asObject(each);
    const outputDescriptor = identifyOutput(entry);
    if (!outputDescriptor) return [];
    const subject = { ...outputDescriptor, command: asText(entry.command) ?? '', unreachable: [] };
    const failure = parseFailure(entry);
    if (failure && entry.status !== 'partial') return [{ ...subject, evidence: null, items: [], failure }];

    const file = `${CAPTURE_DIRECTORY}/${subject.name}.json`;
    try {
      const content = readOutput(runDirectory, subject.name);
      if (containsVariableValues(content, 0)) {
        diagnostics.push(
          createWarning('holds the values of variables. None is used, but do not pass this file on.', { file }),
        );
      }
      // With --print_unreachable, bq puts its list into an object.
      const envelope = subject.name === 'bq' && isObject(content) ? content : null;
      const objects = subject.isSingleResource ? [content].flat() : (envelope?.results ?? content);
      if (
        !Array.isArray(objects) ||
        !objects.every(isObject) ||
        objects.some(({ error }) => isObject(error) && error.code && error.status)
      ) {
        throw new UnreadableFile(
          file,
          `is not ${subject.isSingleResource ? 'an object' : 'an array of objects'} as gcloud prints`,
        );
      }
      const allItems = objects.map((item, index) => ({
        item,
        evidence: { file, position: envelope ? `/results/${index}` : Array.isArray(content) ? `/${index}` : '' },
      }));
      const items = allItems.filter(({ item }) => getUnreachableRegion(item) === null);
      const unreachable = [
        ...asArray(envelope?.unreachable),
        ...objects.flatMap((item) => getUnreachableRegion(item) ?? []),
      ].map((location) => getLastSegment(String(location)).toLowerCase());
      const note = subject.isSingleResource
        ? null
        : getIncompleteListReason(subject.command, allItems.length, subject.region !== null);
      const incompleteFailure = note === null ? null : { reason: 'not_asked', note };
      return [
        { ...subject, evidence: { file, position: '' }, items, unreachable, failure: failure ?? incompleteFailure },
      ];
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      diagnostics.push(createWarning(`${error.problem}. What it covers is unverified.`, { file, line: error.line }));
      const note = GCP_DRIFT_MESSAGES.cliFileUnreadable({ file, problem: error.problem });
      return [{ ...subject, evidence: null, items: [], failure: { reason: 'damaged', note } }];
    }
  });
}

/** Redis lists an instance named `-` in place of a region that did not answer, and gcloud gives no other sign. */
function getUnreachableRegion({ name }: JsonObject): string | null {
  return /\/locations\/([^/]+)\/instances\/-$/.exec(asText(name) ?? '')?.[1] ?? null;
}

/** Only the last part of a path is used, so that a manifest cannot lead the parser out of its directory. */
function identifyOutput({
  file,
  command,
}: JsonObject): Pick<GcloudOutput, 'name' | 'call' | 'region' | 'isSingleResource'> | null {
  const byCommand = CLI_FILES.find(
    (each) => !each.regional && asText(command)?.startsWith(each.command.replace(/ --.*/, '')),
  );
  const name = asText(file) === null ? byCommand?.name : /([\w.-]+)\.json$/.exec(String(file))?.[1];
  if (name === undefined) return null;
  const baseDescriptor = { name, region: null, isSingleResource: false };
  if (name === SEARCH_FILE) return { ...baseDescriptor, call: 'asset.search' };
  if (name === PROJECT_FILE) return { ...baseDescriptor, call: 'project.get', isSingleResource: true };
  if (name.startsWith('connector-')) return { ...baseDescriptor, call: CONNECTOR_CALL, isSingleResource: true };
  const fileDefinition = CLI_FILES.find((each) =>
    each.regional ? name.startsWith(`${each.name}-`) : name === each.name,
  );
  if (!fileDefinition) return null;
  const region = fileDefinition.regional ? name.slice(fileDefinition.name.length + 1) : ALL_REGIONS;
  return {
    name,
    call: fileDefinition.call,
    region: region === ALL_REGIONS ? null : region,
    isSingleResource: fileDefinition.call === 'project.policy',
  };
}

/** The manifest has no codes, only whatever its author noted of the error. */
function parseFailure({ status, note }: JsonObject): GcloudOutput['failure'] {
  if (status === 'ok') return null;
  const message = asText(note) ?? '';
  const reasons: [string, boolean][] = [
    ['disabled', /disabled|not enabled|has not been used/i.test(message)],
    ['not_asked', status === 'skipped'],
    ['denied', /permission|denied|403/i.test(message)],
  ];
  return {
    reason: reasons.find(([, applies]) => applies)?.[0] ?? 'unavailable',
    note:
      message === ''
        ? GCP_DRIFT_MESSAGES.cliStatus({ status: status === 'skipped' ? 'skipped' : 'failed' })
        : GCP_DRIFT_MESSAGES.cliError({ note: scrubMessage(message) }),
  };
}

function readOutput(runDirectory: string, name: string): Json {
  const path = resolveRunPath(runDirectory, CAPTURE_DIRECTORY, `${name}.json`);
  const text = readText(path);
  // bq prints nothing at all for a project without datasets.
  return name === 'bq' && text.trim() === '' ? [] : parseJson(text, path);
}

const MAX_DEPTH = 20;

/** Environment variables and machine metadata, as name-value pairs or as a map. */
function containsVariableValues(value: Json, depth: number): boolean {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return false;
  if (Array.isArray(value)) return value.some((item) => containsVariableValues(item, depth + 1));
  return Object.entries(value).some(([key, inner]) => {
    if (/environmentVariables$|^envVariables$/i.test(key)) return Object.values(asObject(inner)).some(asText);
    if (key === 'env' && hasValues(inner)) return true;
    if (key === 'metadata' && hasValues(asObject(inner).items)) return true;
    return containsVariableValues(inner, depth + 1);
  });
}

function hasValues(pairs: Json | undefined): boolean {
  return asArray(pairs).some((pair) => asText(asObject(pair).value));
}

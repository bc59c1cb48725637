import { loadAllowlist } from '../../../../allowlist/calls.ts';
import { applyProjection, compileFields, type Projection } from '../../../../allowlist/projection.ts';
import { buildResponseProjection } from '../../../../allowlist/responses.ts';
import { createWarning, type Diagnostic } from '../../../../model/diagnostic.ts';
import type { Json, JsonObject } from '../../../../model/json.ts';
import { asObject, isObject } from '../../../../model/values.ts';
import { RUN_MESSAGES } from '../../../../run/messages.ts';
import { parseJson } from '../../../../text/json.ts';
import { UnreadableFile } from '../../../../text/read.ts';
import type { HerokuCallListing, HerokuItem, HerokuItemList, HerokuUnverifiedReason } from '../account/snapshot.ts';
import { HEROKU_DRIFT_MESSAGES } from '../messages.ts';
import type { HerokuCliFile } from './files.ts';

/** What the CLI prints ahead of its JSON when both of its streams go to one file. */
const STDERR_PREAMBLE_PATTERN = /^(?:[ \t]*(?:›|»|▸|Warning:|heroku-cli:)[^\n]*\n|[ \t\r]*\n)+/;

/** Turns a CLI's files into listings. Nothing leaves it that the allowlist does not retain. */
export interface HerokuCliReader {
  listings: HerokuCallListing[];
  diagnostics: Diagnostic[];
  /** Runs `onContent` on a file's text. A file that cannot be used is a warning, and the reason is returned. */
  readFileText(file: HerokuCliFile, onContent: (text: string) => void): HerokuUnverifiedReason | null;
  /** The same for a file's JSON. */
  parseFileJson(file: HerokuCliFile, onContent: (content: Json) => void): HerokuUnverifiedReason | null;
  /** Records what `extractItems` finds in a JSON file under a call. */
  readJsonListing(
    file: HerokuCliFile,
    call: string,
    scope: string,
    extractItems: (content: Json) => HerokuItem[],
  ): HerokuItemList;
  /** The objects of a list, projected to a shape of the allowlist. Throws `UnreadableFile` when it is no list. */
  projectItems(file: HerokuCliFile, list: Json | undefined, shape: string, pointer?: string): HerokuItem[];
  /** Projects a page as that call's response would be. */
  projectResponse(call: string, page: JsonObject): JsonObject;
  addListing(call: string, scope: string, listing: HerokuItemList, path?: string): void;
  warnOfSecrets(file: HerokuCliFile): void;
}

export function createHerokuCliReader(): HerokuCliReader {
  const { shapes, calls } = loadAllowlist('heroku');
  const projections = new Map<string, Projection>(
    Object.entries(shapes).map(([name, fields]) => [name, compileFields(fields)]),
  );
  const listings: HerokuCallListing[] = [];
  const diagnostics: Diagnostic[] = [];

  function readFileText(file: HerokuCliFile, onContent: (text: string) => void): HerokuUnverifiedReason | null {
    if (file.failure) return file.failure;
    try {
      onContent(file.readText());
      return null;
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      diagnostics.push(createWarning(RUN_MESSAGES.captureUnreadable(error), { file: file.file, line: error.line }));
      return { reason: 'damaged', note: RUN_MESSAGES.fileDamaged({ file: file.file, problem: error.problem }) };
    }
  }

  function parseFileJson(file: HerokuCliFile, onContent: (content: Json) => void): HerokuUnverifiedReason | null {
    // Its lines stay, so that an error has the right number.
    const stripPreamble = (text: string): string =>
      text.replace(STDERR_PREAMBLE_PATTERN, (lines) => lines.replace(/[^\n]/g, ''));
    return readFileText(file, (text) => onContent(parseJson(stripPreamble(text), file.file)));
  }

  function addListing(call: string, scope: string, listing: HerokuItemList, path: string = ''): void {
    listings.push({ ...listing, call, scope, path, outcome: listing.unverifiedReason ? 'failed' : 'answered' });
  }

  return {
    listings,
    diagnostics,
    readFileText,
    parseFileJson,
    addListing,
    readJsonListing(file, call, scope, extractItems) {
      let items: HerokuItem[] = [];
      const unverifiedReason = parseFileJson(file, (content) => {
        items = extractItems(content);
      });
      const listing = {
        items,
        unverifiedReason,
        evidence: unverifiedReason ? null : { file: file.file, position: '' },
      };
      addListing(call, scope, listing);
      return listing;
    },
    projectItems({ file }, list, shape, pointer = '') {
      const projection = projections.get(shape);
      if (!projection) throw new Error(`The Heroku allowlist has no shape ${shape}`);
      if (!Array.isArray(list) || !list.every(isObject))
        throw new UnreadableFile(file, 'is not the list that the command prints');
      return list.map((item, index) => ({
        data: asObject(applyProjection(item, projection)),
        evidence: { file, position: `${pointer}/${index}` },
      }));
    },
    projectResponse(id, page) {
      const call = calls.get(id);
      return call ? asObject(applyProjection(page, buildResponseProjection(call, shapes))) : {};
    },
    warnOfSecrets({ file }) {
      diagnostics.push(createWarning(HEROKU_DRIFT_MESSAGES.fileHasSecrets(), { file }));
    },
  };
}

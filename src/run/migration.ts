// All handling of runs that an earlier version stored. It is applied in memory when a run is read.
import { type Allowlist, type Call, loadAllowlist } from '../allowlist/calls.ts';
import { applyProjection } from '../allowlist/projection.ts';
import { buildResponseProjection } from '../allowlist/responses.ts';
import type { Json } from '../model/json.ts';
import type { Capture, Manifest, Source } from '../model/manifest.ts';
import type { Provider } from '../model/provider.ts';
import { memoize } from '../model/values.ts';

/** The notes of the first release that code branches on, by today's message code. Named groups are the parameters. */
const NOTE_PATTERN_BY_CODE = {
  'gcp.collect.api_disabled': /(?<service>[a-z\d]+\.googleapis\.com|) is not enabled in (?<consumer>[^:]*)/,
  'gcp.collect.only_readable': /^it has only what the credential may read(?:, and (?<permission>[a-zA-Z.]+) on)?/,
};

/** Gives a code to each note that the first release stored without one and that is branched on. */
export function upgradeManifest(manifest: Manifest): Manifest {
  const captures = manifest.captures.map((capture) => {
    if (capture.note === null || capture.messages !== undefined || capture.provider !== 'gcp') return capture;
    for (const [code, pattern] of Object.entries(NOTE_PATTERN_BY_CODE)) {
      const match = pattern.exec(capture.note);
      if (match) return { ...capture, messages: { note: { code, parameters: { ...match.groups } } } };
    }
    return capture;
  });
  return { ...manifest, captures };
}

/** The first release recorded no `contents`, and retained free text that is masked today. */
function isFromFirstRelease({ contents }: Source): boolean {
  return contents === undefined;
}

/** Whether the source's files can hold text that `allowlist` masks. */
export function isFromOtherAllowlist(source: Source, allowlist: Allowlist): boolean {
  return (
    isFromFirstRelease(source) || (source.consent !== null && source.consent.allowlist_sha256 !== allowlist.sha256)
  );
}

/**
 * Returns the function that applies today's masks to a page of an older source. Terraform's side is masked the same
 * way, so without this a masked value would differ from its unmasked self.
 */
export function createPageUpgrade(sources: Source[]): (capture: Capture, page: Json) => Json {
  const outdatedSourceIds = new Set(sources.filter(isFromFirstRelease).map(({ id }) => id));
  const getAllowlist = memoize((provider: Provider) => {
    const { calls, shapes } = loadAllowlist(provider);
    return { calls, getProjection: memoize((call: Call) => buildResponseProjection(call, shapes)) };
  });
  return ({ source, provider, call: id }, page) => {
    // A state is projected whenever it is read.
    if (!outdatedSourceIds.has(source) || provider === 'state') return page;
    const { calls, getProjection } = getAllowlist(provider);
    const call = calls.get(id);
    return call ? (applyProjection(page, getProjection(call)) ?? page) : page;
  };
}

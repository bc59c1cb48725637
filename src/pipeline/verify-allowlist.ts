import { isDeepStrictEqual } from 'node:util';
import { type Allowlist, type Call, loadAllowlist } from '../allowlist/calls.ts';
import { applyProjection } from '../allowlist/projection.ts';
import { buildResponseProjection } from '../allowlist/responses.ts';
import { loadTerraformAllowlist } from '../allowlist/terraform.ts';
import { createNotice, createWarning, type Diagnostic } from '../model/diagnostic.ts';
import type { Json } from '../model/json.ts';
import type { Capture } from '../model/manifest.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import { asArray, asObject, asText, memoize } from '../model/values.ts';
import { type CaptureSet, getCaptureEvidence } from '../run/captures.ts';
import { isFromOtherAllowlist } from '../run/migration.ts';

/** Checks that each recorded request is one that the allowlist permits, and that no capture holds an unlisted field. */
export function checkAgainstAllowlists(captures: CaptureSet): { problems: Diagnostic[]; notices: Diagnostic[] } {
  const problems: Diagnostic[] = [];
  const notices: Diagnostic[] = [];
  for (const source of captures.getSources()) {
    const allowlist = loadAllowlist(source.provider === 'state' ? 'gcp' : source.provider);
    const projectPage = source.provider === 'state' ? createStateProjector() : createPageProjector(allowlist);
    const mayBeOlder = isFromOtherAllowlist(source, allowlist);
    const violations = captures.getCaptures(source).flatMap((capture) => {
      const location = { file: getCaptureEvidence(capture)?.file ?? capture.call };
      const call = allowlist.calls.get(capture.call);
      if (capture.request && !(call && isRequestAllowed(call, capture.request))) {
        return [createWarning(`The request recorded for ${capture.call} is not on the allowlist.`, location)];
      }
      let hasUnmaskedText = false;
      for (const page of captures.readStoredPages(capture)) {
        for (const { stored, projected } of projectPage(page, call)) {
          if (isDeepStrictEqual(stored, projected)) continue;
          hasUnmaskedText = mayBeOlder && describeStructure(stored) === describeStructure(projected);
          if (!hasUnmaskedText)
            return [createWarning('This capture holds a field that the allowlist does not keep.', location)];
        }
      }
      if (hasUnmaskedText) {
        const message = 'This capture holds text that a new one would mask. Capture again before you share the run.';
        notices.push(createWarning(message, location));
      }
      return [];
    });

    problems.push(...violations);
    if (violations.length > 0 && source.consent && mayBeOlder) {
      notices.push(createNotice(`${SOURCE_TITLES[source.provider]} was captured under another version's allowlist.`));
    }
  }
  return { problems, notices };
}

function isRequestAllowed(call: Call, { method, host, path }: NonNullable<Capture['request']>): boolean {
  const matchesTemplate = (template: string, text: string, part: string): boolean => {
    const literals = template.split(/\{\w+\*?\}/).map(RegExp.escape);
    return new RegExp(`^${literals.join(part)}$`).test(text);
  };
  return (
    method === call.method &&
    matchesTemplate(call.host, host, '[a-z0-9-]+') &&
    matchesTemplate(call.path, path, '[^/:]+')
  );
}

/** A part without its strings. Two that agree in this differ only by masks. */
function describeStructure(part: Json): string {
  return JSON.stringify(part, (_, value: Json) => (typeof value === 'string' ? '' : value));
}

/** Projecting twice changes nothing, so a part of a page that projection would change holds something unlisted. */
type PageProjector = (page: Json, call: Call | undefined) => { stored: Json; projected: Json }[];

function createPageProjector({ shapes }: Allowlist): PageProjector {
  const getProjection = memoize((call: Call) => buildResponseProjection(call, shapes));
  return (page, call) => [
    { stored: page, projected: call ? (applyProjection(page, getProjection(call)) ?? {}) : null },
  ];
}

function createStateProjector(): PageProjector {
  const allowlist = loadTerraformAllowlist();
  return (page) =>
    asArray(asObject(page).resources).flatMap((resource) => {
      const { type, instances } = asObject(resource);
      const projection = allowlist.getProjection(asText(type) ?? '');
      return asArray(instances).map((instance) => {
        const stored = asObject(asObject(instance).attributes);
        return { stored, projected: applyProjection(stored, projection) ?? {} };
      });
    });
}

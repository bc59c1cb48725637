import { CONFIG_STAGES, formatHerokuScope, getHerokuGeneration, getTeamName } from '../../../model/heroku-api.ts';
import type { JsonObject } from '../../../model/json.ts';
import { WILDCARD } from '../../../model/manifest.ts';
import { asObject, asText } from '../../../model/values.ts';
import type { HerokuCaller, HerokuCallRequest, HerokuCallResult } from './calls.ts';
import { HEROKU_COLLECT_MESSAGES } from './messages.ts';

const CEDAR_SPACE_CALLS = ['space.peerings', 'space.vpn', 'space.ruleset'];

/** Captures the child resources of the pipelines and spaces that apps share, once for each. */
export interface SharedResourceCollector {
  capturePipelines(result: HerokuCallResult): Promise<void>;
  captureSpaces(result: HerokuCallResult): Promise<void>;
  /** Looks up those that no list has given. */
  lookUpUnlisted(pipelineIds: string[], spaceNames: string[]): Promise<void>;
}

/** `hasMembers` says whose members are captured: who may use a space means little without their roles. */
export function createSharedResourceCollector(
  calls: HerokuCaller,
  hasMembers: (team: string | null) => boolean,
): SharedResourceCollector {
  const seen = new Set<string>();
  let regions: Promise<HerokuCallResult> | undefined;

  async function capturePipeline({ id }: JsonObject): Promise<void> {
    if (typeof id !== 'string' || seen.has(formatHerokuScope('pipeline', id))) return;
    const scope = formatHerokuScope('pipeline', id);
    seen.add(scope);
    const [settings] = await Promise.all([
      calls.get({ call: 'pipeline.review-config', scope, path: { pipeline: id }, expected: ['not_found'] }),
      ...CONFIG_STAGES.map((stage) =>
        calls.getProtected({ call: 'pipeline.config', scope, path: { pipeline: id, stage } }),
      ),
    ]);
    if (asObject(settings.items[0]?.deploy_target).type !== 'region') return;
    regions ??= calls.get({ call: 'regions', scope: WILDCARD });
    await regions;
  }

  async function captureSpace(item: JsonObject): Promise<void> {
    const name = asText(item.name);
    if (name === null || seen.has(formatHerokuScope('space', name))) return;
    const scope = formatHerokuScope('space', name);
    seen.add(scope);
    // Spaces that are older than the generations do not state one.
    const generation = getHerokuGeneration(item) ?? 'cedar';
    const inapplicableCalls = generation === 'fir' ? CEDAR_SPACE_CALLS : ['space.telemetry'];
    const spaceCalls = [
      'space.nat',
      'space.telemetry',
      ...CEDAR_SPACE_CALLS,
      ...(hasMembers(getTeamName(item)) ? ['space.members'] : []),
    ];
    await Promise.all(
      spaceCalls.map((call) => {
        const isSingleton = call === 'space.nat' || call === 'space.ruleset';
        const request: HerokuCallRequest = {
          call,
          scope,
          path: { space: name },
          expected: isSingleton ? ['not_found'] : [],
        };
        if (!inapplicableCalls.includes(call)) return calls.get(request);
        const note = HEROKU_COLLECT_MESSAGES.notInGeneration({ generation, resourceType: 'space' });
        return calls.skip(request, { reason: 'not_applicable', note });
      }),
    );
  }

  const capturePipelines: SharedResourceCollector['capturePipelines'] = async ({ items }) =>
    void (await Promise.all(items.map(capturePipeline)));
  const captureSpaces: SharedResourceCollector['captureSpaces'] = async ({ items }) =>
    void (await Promise.all(items.map(captureSpace)));
  const buildLookupRequests = (type: 'pipeline' | 'space', names: string[]): HerokuCallRequest[] =>
    [...new Set(names)]
      .map((name) => ({ call: type, scope: formatHerokuScope(type, name), path: { [type]: name } }))
      .filter(({ scope }) => !seen.has(scope));

  return {
    capturePipelines,
    captureSpaces,
    async lookUpUnlisted(pipelineIds, spaceNames) {
      await Promise.all([
        ...buildLookupRequests('pipeline', pipelineIds).map((request) => calls.get(request).then(capturePipelines)),
        ...buildLookupRequests('space', spaceNames).map((request) => calls.get(request).then(captureSpaces)),
      ]);
    },
  };
}

import type { SourceLocation } from '../../model/diagnostic.ts';
import { compareText } from '../../model/values.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { getNodeLocation } from '../code/values.ts';
import { findFrameworkCalls } from './framework-calls.ts';
import type { ModelCall } from './model-call.ts';
import { findRestCalls } from './rest-calls.ts';
import { resolveModelRoutes } from './routing.ts';
import { findSdkCalls, findUncalledModels } from './sdk-calls.ts';
import type { RequestTrait } from './trait-rules.ts';
import { detectRequestTraits } from './traits.ts';

/** Every model call in the workspace, once for each model that it may receive, in file order. */
export function findModelCalls(ev: SourceEvaluator): ModelCall[] {
  const { seeds } = ev.program;
  const sdkSites = seeds.flatMap((outline) => findSdkCalls(ev, outline));
  const sites = [
    ...sdkSites,
    ...findUncalledModels(ev, seeds, sdkSites),
    ...findFrameworkCalls(ev, seeds),
    ...findRestCalls(ev, seeds),
  ];

  const calls = new Map<string, ModelCall>();
  for (const site of sites) {
    const traits = detectRequestTraits(ev, site);
    for (const route of resolveModelRoutes(ev, site)) {
      // Anthropic's API requires a token limit, so a framework sends a default when the code sets none.
      const hasDefaultLimit = site.style === 'framework' && route.provider === 'anthropic' && !route.gateway;
      const routeTraits = hasDefaultLimit
        ? new Map<RequestTrait, SourceLocation>([['maxTokens', getNodeLocation(site)], ...traits])
        : traits;
      const call = { site, ...getNodeLocation(site), ...route, traits: routeTraits };
      const key = [call.file, site.call?.end ?? call.line, site.method.name, call.provider, call.model?.value].join(
        ' ',
      );
      calls.getOrInsert(key, call);
    }
  }
  return [...calls.values()].sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}

/** The package, with the router that carries its requests. */
export function formatSdkLabel({ site, gateway }: ModelCall): string {
  if (gateway !== 'OpenRouter' && gateway !== 'LiteLLM') return site.sdk;
  // A router uses OpenAI's protocol, whichever library sends the request.
  return `${site.provider === 'anthropic' ? site.sdk : 'openai'} (via ${gateway})`;
}

export function runsModel({ site }: ModelCall): boolean {
  return !site.method.auxiliary;
}

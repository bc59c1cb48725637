import type { ModelSource } from '../../model/context-signals.ts';
import { compareText, sortUniqueStrings } from '../../model/values.ts';
import type { ModelCall } from '../ai/model-call.ts';
import { formatSdkLabel, runsModel } from '../ai/model-calls.ts';
import { FEATURE_CODES, getFeatureCodeProvider } from '../ai/traits.ts';
import { findMostFrequent } from '../names.ts';

/**
 * One source for each provider of the calls, starting with the one that has most text generation sites. When
 * `isScanComplete` is false, an undetected feature is unknown rather than absent.
 */
export function buildModelSources(calls: ModelCall[], isScanComplete: boolean): ModelSource[] {
  const countTextCallSites = (group: ModelCall[]): number =>
    new Set(group.filter(({ traits }) => traits.has('text')).map(({ site }) => site)).size;
  const isUnidentified = (provider: string, group: ModelCall[]): boolean =>
    provider === 'unknown' && group.every(({ model }) => !model);
  return [...Map.groupBy(calls, ({ provider }) => provider)]
    .filter(([, group]) => group.some(runsModel))
    .sort(
      ([a, first], [b, second]) =>
        Number(isUnidentified(a, first)) - Number(isUnidentified(b, second)) ||
        countTextCallSites(second) - countTextCallSites(first) ||
        second.length - first.length ||
        compareText(a, b),
    )
    .map(([provider, group]) => {
      const inferenceCalls = group.filter(runsModel);
      const primaryCalls = inferenceCalls.some(({ traits }) => traits.has('text'))
        ? inferenceCalls.filter(({ traits }) => traits.has('text'))
        : inferenceCalls;
      const featureCodeProvider = findMostFrequent(group.flatMap((call) => getFeatureCodeProvider(call) ?? []));
      const codes = Object.entries(featureCodeProvider ? FEATURE_CODES[featureCodeProvider] : {});
      const evidence = codes.flatMap(([feature, traits]) => {
        const [location] = group.flatMap((call) => traits.flatMap((trait) => call.traits.get(trait) ?? []));
        return location ? [{ feature, file: location.file, line: location.line }] : [];
      });
      const features = evidence.map(({ feature }) => feature);
      const undetectedStatus =
        isScanComplete && !group.some(({ site }) => site.request.incomplete) ? 'absent' : 'unknown';
      return {
        provider,
        model_ids: sortUniqueStrings(inferenceCalls.flatMap(({ model }) => model?.value ?? [])),
        sdk: findMostFrequent(primaryCalls.map(formatSdkLabel)) ?? 'unknown',
        api_surface:
          findMostFrequent(
            primaryCalls.map(({ site }) => site.method.surface).filter((surface) => surface !== 'unknown'),
          ) ?? 'unknown',
        source_paths: sortUniqueStrings(
          group.flatMap(({ file, site }) => [file, ...site.uses.map(({ scope }) => scope.outline.path)]),
        ),
        detected_features: features,
        feature_evidence: evidence,
        feature_status: Object.fromEntries(
          codes.map(([code]) => [code, features.includes(code) ? 'detected' : undetectedStatus]),
        ),
      };
    });
}

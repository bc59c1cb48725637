import { CONFIG_FILE } from '../../model/config.ts';
import type { ContextSignals, WorkloadUnit } from '../../model/context-signals.ts';
import { createWarning, type Diagnostic } from '../../model/diagnostic.ts';
import { Message, readMessage, readMessageList, withMessages } from '../../model/message.ts';
import type { SignalCorrections, UnitCorrection } from '../../model/signal-corrections.ts';
import { SCORING_KEYS } from '../../model/signal-values.ts';
import { compareText, sortUniqueStrings } from '../../model/values.ts';
import { formatTruncatedList } from '../../text/format.ts';
import { COMMON_MESSAGES } from '../../text/message-templates.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';

/**
 * Applies the `signals` of `.stocktake.yaml` to the detected signals. An inapplicable correction is skipped with a
 * warning.
 */
export function applyCorrections(
  detected: ContextSignals,
  corrections: SignalCorrections,
): { signals: ContextSignals; diagnostics: Diagnostic[] } {
  const signals = structuredClone(detected);
  const diagnostics: Diagnostic[] = [];
  const reportSkipped = (key: string, problem: string): void =>
    void diagnostics.push(createWarning(`signals.${key} ${problem}, and is not applied.`, { file: CONFIG_FILE }));
  const recordOverride = (key: string, value: string): void => {
    const messages = readMessageList(signals, '_detected');
    const index = messages.findIndex((message) => message instanceof Message && message.parameters.key === key);
    const basis = WORKSPACE_MESSAGES.configured({ configFile: CONFIG_FILE });
    messages[index === -1 ? messages.length : index] = WORKSPACE_MESSAGES.signal({ key, value, basis });
    Object.assign(signals, withMessages({ _detected: messages }));
  };

  const changesUnits = Object.keys(corrections.units ?? {}).length > 0;
  if (changesUnits) correctUnits(signals, corrections.units ?? {}, reportSkipped);
  const primary =
    signals.units.find(({ id }) => id === signals.primary_unit) ?? signals.units.find((unit) => unit.model_source);
  const provider = (primary?.model_source ?? signals.units.find((unit) => unit.model_source)?.model_source)?.provider;
  if (changesUnits && provider !== signals.model_provider && (provider || signals.model_provider !== 'none')) {
    signals.model_provider = provider ?? 'none';
    recordOverride('model_provider', signals.model_provider);
  }
  if (primary) signals.primary_unit = primary.id;
  else delete signals.primary_unit;

  for (const key of [...SCORING_KEYS, 'model_provider'] as const) {
    const value = corrections[key];
    if (value === undefined) continue;
    Object.assign(signals, { [key]: value });
    recordOverride(key, value);
  }
  if (corrections.model_provider && primary?.model_source) primary.model_source.provider = corrections.model_provider;
  if (corrections.temporal_server && !signals.temporal)
    reportSkipped('temporal_server', 'is set, but the code does not use Temporal');
  else if (corrections.temporal_server && signals.temporal) {
    signals.temporal.server = corrections.temporal_server;
    recordOverride('temporal_server', corrections.temporal_server);
  }
  return { signals, diagnostics };
}

function correctUnits(
  signals: ContextSignals,
  corrections: Record<string, UnitCorrection>,
  reportSkipped: (key: string, problem: string) => void,
): void {
  const { temporal } = signals;
  const units = new Map(signals.units.map((unit) => [unit.id, unit]));
  const detectedIds = formatTruncatedList([...units.keys()], 8);
  const replacementIds = new Map<string, string>();
  const isWorkerPool = (unit: WorkloadUnit): boolean => unit.workload_class === 'temporal_worker_poll';
  const resolveUnitId = (id: string): string =>
    replacementIds.has(id) ? resolveUnitId(replacementIds.get(id) ?? id) : id;

  for (const [id, { rename: _, merge_into: __, remove: ___, provider, model_ids, ...fields }] of Object.entries(
    corrections,
  )) {
    const existingUnit = units.get(id);
    const workload_class = fields.workload_class ?? existingUnit?.workload_class;
    if (!workload_class) {
      reportSkipped(`units.${id}`, `names no unit that was detected (${detectedIds})`);
      continue;
    }
    const defaultUnit = {
      id,
      trigger: 'unknown',
      source: 'detected',
      coupling: { interacts_with: [], mode: 'none' },
      ...withMessages({ evidence: WORKSPACE_MESSAGES.unitAdded({ configFile: CONFIG_FILE }) }),
    } satisfies Partial<WorkloadUnit>;
    const unit: WorkloadUnit = Object.assign(
      { ...defaultUnit, ...existingUnit, workload_class, corrected: true as const },
      fields,
    );
    if (provider || model_ids) {
      const source = unit.model_source ?? {
        provider: 'unknown',
        model_ids: [],
        sdk: 'unknown',
        api_surface: 'unknown',
        source_paths: [],
        detected_features: [],
      };
      unit.model_source = {
        ...source,
        provider: provider ?? source.provider,
        model_ids: model_ids ? sortUniqueStrings(model_ids) : source.model_ids,
      };
    }
    if (fields.queues?.length) delete unit.queues_unresolved;
    if (!temporal && (isWorkerPool(unit) || unit.trigger === 'temporal'))
      reportSkipped(`units.${id}`, 'describes Temporal, which the code does not use');
    else if (isWorkerPool(unit) && !unit.queues?.length && !unit.queues_unresolved)
      reportSkipped(`units.${id}`, 'describes a worker pool without queues');
    else units.set(id, unit);
  }

  for (const [id, { rename, merge_into, remove }] of Object.entries(corrections)) {
    const unit = units.get(id);
    const target = merge_into === undefined ? undefined : units.get(resolveUnitId(merge_into));
    if (!unit) continue;
    if (remove && units.size === 1) reportSkipped(`units.${id}.remove`, 'would leave no unit');
    else if (remove) units.delete(id);
    else if (merge_into !== undefined && (!target || target === unit))
      reportSkipped(`units.${id}.merge_into`, `names no other unit (${detectedIds})`);
    else if (target) {
      mergeUnit(target, unit);
      units.delete(id);
      replacementIds.set(id, target.id);
    } else if (rename !== undefined && rename !== id && (units.has(rename) || replacementIds.has(rename)))
      reportSkipped(`units.${id}.rename`, "is another unit's id");
    else if (rename !== undefined && rename !== id) {
      units.delete(id);
      units.set(rename, { ...unit, id: rename });
      replacementIds.set(id, rename);
    }
  }

  signals.units = [...units.values()].sort((a, b) => compareText(a.id, b.id));
  if (signals.primary_unit) signals.primary_unit = resolveUnitId(signals.primary_unit);
  for (const unit of signals.units) {
    const unknownUnitId = corrections[unit.id]?.coupling?.interacts_with.find((id) => !units.has(resolveUnitId(id)));
    if (unknownUnitId) reportSkipped(`units.${unit.id}.coupling`, `names ${unknownUnitId}, which is no unit`);
    const otherUnitIds = sortUniqueStrings(unit.coupling.interacts_with.map(resolveUnitId)).filter(
      (id) => id !== unit.id && units.has(id),
    );
    unit.coupling = { interacts_with: otherUnitIds, mode: otherUnitIds.length > 0 ? unit.coupling.mode : 'none' };
  }
  if (!temporal) return;
  // Without a worker pool, the workspace no longer runs Temporal.
  if (!signals.units.some(isWorkerPool)) {
    delete signals.temporal;
    for (const unit of signals.units) if (unit.trigger === 'temporal') unit.trigger = 'unknown';
  }
  temporal.task_queues = sortUniqueStrings(
    signals.units.flatMap(({ queues = [], task_queue }) => [...queues, ...(task_queue ? [task_queue] : [])]),
  );
  if (!signals.units.some((unit) => unit.trigger === 'temporal' && !isWorkerPool(unit))) temporal.activity_count = 0;
}

function mergeUnit(target: WorkloadUnit, unit: WorkloadUnit): void {
  const sources = [target, unit].flatMap((item) => [
    ...(item.model_source ? [item.model_source] : []),
    ...(item.other_model_sources ?? []),
  ]);
  const merged = new Map<string, (typeof sources)[number]>();
  for (const source of sources) {
    const existingSource = merged.get(source.provider) ?? source;
    const features = sortUniqueStrings([...existingSource.detected_features, ...source.detected_features]);
    const evidence = [...(existingSource.feature_evidence ?? []), ...(source.feature_evidence ?? [])];
    merged.set(source.provider, {
      ...existingSource,
      model_ids: sortUniqueStrings([...existingSource.model_ids, ...source.model_ids]),
      source_paths: sortUniqueStrings([...existingSource.source_paths, ...source.source_paths]),
      detected_features: features,
      feature_evidence: features.flatMap((feature) => evidence.find((item) => item.feature === feature) ?? []),
      feature_status: {
        ...existingSource.feature_status,
        ...Object.fromEntries(features.map((feature) => [feature, 'detected' as const])),
      },
    });
  }
  const [first, ...otherSources] = merged.values();
  if (first) target.model_source = first;
  if (otherSources.length > 0) target.other_model_sources = otherSources;
  if (unit.queues) target.queues = sortUniqueStrings([...(target.queues ?? []), ...unit.queues]);
  if (unit.framework) target.framework ??= unit.framework;
  target.coupling = {
    interacts_with: [...target.coupling.interacts_with, ...unit.coupling.interacts_with],
    mode: target.coupling.mode === 'none' ? unit.coupling.mode : target.coupling.mode,
  };
  target.locations = [...(target.locations ?? []), ...(unit.locations ?? [])];
  const clauses = [target, unit].map((item) => readMessage(item, 'evidence'));
  Object.assign(target, withMessages({ evidence: COMMON_MESSAGES.clauses({ clauses }) }));
  target.corrected = true;
}

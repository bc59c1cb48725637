import type { Json, JsonObject } from '../../model/json.ts';
import { asArray, asObject, asText, isObject } from '../../model/values.ts';
import { formatAddressSteps, joinModuleAddress, parseAddressSteps, stripInstanceKeys } from '../address.ts';
import { createEmptySnapshot } from './raw.ts';
import { collectJsonStrings } from './secrets.ts';
import {
  type AttributePath,
  formatInstanceAddress,
  type InstanceAddress,
  type PlannedInstance,
  type RecordedInstance,
  type StateSnapshot,
  toInstanceKey,
} from './snapshot.ts';

/** Below this depth everything counts as sensitive. No provider nests its attributes so deep. */
const MAX_DEPTH = 32;

/** Reads what `terraform show -json` prints for a state. */
export function parseShowJson(showJson: JsonObject): StateSnapshot {
  const snapshot = createEmptySnapshot(showJson);
  const modules = [asObject(asObject(showJson.values).root_module)];
  for (const module of modules) {
    for (const child of asArray(module.child_modules)) modules.push(asObject(child));
    for (const resource of asArray(module.resources)) {
      const entry = asObject(resource);
      const address = parseInstanceAddress(entry, module.address);
      if (!address || !isObject(entry.values)) snapshot.skipped += 1;
      else
        snapshot.instances.push(
          createRecordedInstance(address, entry.values, entry.sensitive_values, entry.deposed_key, entry.tainted),
        );
    }
  }
  return snapshot;
}

/** Reads what `terraform show -json` prints for a saved plan. */
export function parsePlanJson(plan: JsonObject): StateSnapshot {
  const prior = parseShowJson({ terraform_version: plan.terraform_version ?? null, ...asObject(plan.prior_state) });
  const objects = new Map(prior.instances.map((instance) => [getObjectKey(instance), instance]));
  // The prior state has been refreshed. Drift is measured from what the state held before that.
  for (const { entry, change, address } of listChanges(plan.resource_drift)) {
    if (!isObject(change.before)) continue;
    const before = createRecordedInstance(address, change.before, change.before_sensitive, entry.deposed);
    objects.set(getObjectKey(before), { ...before, tainted: objects.get(getObjectKey(before))?.tainted ?? false });
  }

  const root = asObject(asObject(plan.configuration).root_module);
  const configured = getConfiguredArguments(root);
  const instances: PlannedInstance[] = [];
  const forgotten = new Set<string>();
  for (const { entry, change, address } of listChanges(plan.resource_changes)) {
    const importId = asText(asObject(change.importing).id);
    // An object that is being imported is in the prior state although no state holds it yet.
    if (change.importing !== undefined) objects.delete(formatInstanceAddress(address));
    if (asArray(change.actions).includes('forget')) forgotten.add(formatInstanceAddress(address));
    if (address.mode === 'data' || !isObject(change.after) || entry.deposed !== undefined) continue;
    instances.push({
      ...createRecordedInstance(address, change.after, change.after_sensitive),
      unknown: change.after_unknown ?? {},
      configured: configured.get(stripInstanceKeys(formatInstanceAddress(address))) ?? null,
      importId,
    });
  }

  const values = Object.entries(asObject(plan.variables)).map(([name, entry]): [string, Json] => [
    name,
    asObject(entry).value ?? null,
  ]);
  const declared = asObject(root.variables);
  const secrets = values.flatMap(([name, value]) =>
    asObject(declared[name]).sensitive === true ? collectJsonStrings(value) : [],
  );
  // A refresh-only plan lists no changes, and a targeted or failed one lists only some.
  const complete = plan.errored !== true && plan.complete !== false && plan.resource_changes !== undefined;
  return {
    ...prior,
    instances: [...objects.values()],
    plan: { instances, forgotten, variables: Object.fromEntries(values), secrets, complete },
  };
}

function getObjectKey(instance: RecordedInstance): string {
  return formatInstanceAddress(instance) + (instance.deposed ?? '');
}

function listChanges(list: Json | undefined): { entry: JsonObject; change: JsonObject; address: InstanceAddress }[] {
  return asArray(list).flatMap((item) => {
    const entry = asObject(item);
    const address = parseInstanceAddress(entry, entry.module_address);
    return address ? [{ entry, change: asObject(entry.change), address }] : [];
  });
}

function parseInstanceAddress(
  { mode, type, name, index }: JsonObject,
  module: Json | undefined,
): InstanceAddress | null {
  if (typeof type !== 'string' || typeof name !== 'string') return null;
  return {
    module: formatAddressSteps(parseAddressSteps(asText(module) ?? '')),
    mode: mode === 'data' ? 'data' : 'managed',
    type,
    label: name,
    key: toInstanceKey(index),
  };
}

function createRecordedInstance(
  address: InstanceAddress,
  attributes: JsonObject,
  marks?: Json,
  deposed?: Json,
  tainted?: Json,
): RecordedInstance {
  const sensitive: AttributePath[] = [];
  collectMarks(marks, [], sensitive);
  return { ...address, attributes, sensitive, tainted: tainted === true, deposed: asText(deposed) };
}

function collectMarks(marks: Json | undefined, path: AttributePath, sensitivePaths: AttributePath[]): void {
  if (marks === true || path.length > MAX_DEPTH) sensitivePaths.push(path);
  else if (typeof marks === 'object' && marks !== null) {
    const entries = Array.isArray(marks) ? marks.entries() : Object.entries(marks);
    for (const [step, inner] of entries) collectMarks(inner, [...path, step], sensitivePaths);
  }
}

function getConfiguredArguments(root: JsonObject): Map<string, Set<string>> {
  const argumentsByAddress = new Map<string, Set<string>>();
  const modules = [{ address: '', module: root }];
  for (const { address, module } of modules) {
    for (const [name, call] of Object.entries(asObject(module.module_calls))) {
      modules.push({ address: joinModuleAddress(address, `module.${name}`), module: asObject(asObject(call).module) });
    }
    for (const resource of asArray(module.resources).map(asObject)) {
      argumentsByAddress.set(
        joinModuleAddress(address, asText(resource.address) ?? ''),
        new Set(Object.keys(asObject(resource.expressions))),
      );
    }
  }
  return argumentsByAddress;
}

import type { Json, JsonObject } from '../../model/json.ts';
import { asArray, asObject, asText, isObject } from '../../model/values.ts';
import { expandFlatmap } from './flatmap.ts';
import { type AttributePath, NO_PATHS, type StateSnapshot, toInstanceKey } from './snapshot.ts';

/** Reads the state that Terraform 0.12 and later, and OpenTofu, write. */
export function parseStateVersion4(state: JsonObject): StateSnapshot {
  const snapshot = createEmptySnapshot(state);
  for (const resource of asArray(state.resources)) {
    const { module, mode, type, name: label, instances = [] } = asObject(resource);
    if (typeof type !== 'string' || typeof label !== 'string' || !Array.isArray(instances)) {
      snapshot.skipped += 1;
      continue;
    }
    for (const instance of instances) {
      const entry = asObject(instance);
      const { attributes, attributes_flat: flat } = entry;
      if (!isObject(attributes) && !isObject(flat)) {
        snapshot.skipped += 1;
        continue;
      }
      snapshot.instances.push({
        module: asText(module) ?? '',
        mode: mode === 'data' ? 'data' : 'managed',
        type,
        label,
        key: toInstanceKey(entry.index_key),
        attributes: isObject(attributes) ? attributes : expandFlatmap(asObject(flat)),
        sensitive: parseSensitivePaths(entry.sensitive_attributes),
        tainted: entry.status === 'tainted',
        deposed: asText(entry.deposed),
      });
    }
  }
  return snapshot;
}

function parseSensitivePaths(paths: Json | undefined): readonly AttributePath[] {
  if (!Array.isArray(paths) || paths.length === 0) return NO_PATHS;
  return paths.map((steps) => {
    const path: AttributePath = [];
    for (const step of asArray(steps)) {
      const { value } = asObject(step);
      const key = toInstanceKey(isObject(value) ? value.value : value);
      // An element of a set is identified by its entire value. The path then ends at the set.
      if (key === null) break;
      path.push(key);
    }
    return path;
  });
}

/** Reads the state of Terraform 0.7 to 0.11. */
export function parseStateVersion3(state: JsonObject): StateSnapshot {
  const snapshot = createEmptySnapshot(state);
  for (const entry of asArray(state.modules)) {
    const { path, resources } = asObject(entry);
    const calls = asArray(path).slice(1);
    const module = calls.map((call) => `module.${asText(call)}`).join('.');
    for (const [address, resource] of Object.entries(asObject(resources))) {
      const [, data, type, label, index] = /^(data\.)?([^.]+)\.([^.]+)(?:\.(\d+))?$/.exec(address) ?? [];
      if (type === undefined || label === undefined || !isObject(resource)) {
        snapshot.skipped += 1;
        continue;
      }
      for (const [position, object] of [resource.primary, ...asArray(resource.deposed)].entries()) {
        if (!isObject(object)) continue;
        snapshot.instances.push({
          module,
          mode: data ? 'data' : 'managed',
          type,
          label,
          key: index === undefined ? null : Number(index),
          attributes: { id: asText(object.id), ...expandFlatmap(asObject(object.attributes)) },
          sensitive: NO_PATHS,
          tainted: object.tainted === true,
          deposed: position === 0 ? null : String(position),
        });
      }
    }
  }
  return snapshot;
}

export function createEmptySnapshot({ terraform_version: version, lineage, serial }: JsonObject): StateSnapshot {
  return {
    terraformVersion: /^\d+\.\d+\.\d+(?:-[a-z]+\d*)?$/.exec(asText(version) ?? '')?.[0] ?? null,
    lineage: /^[\da-f-]{36}$/.exec(asText(lineage) ?? '')?.[0] ?? null,
    serial: typeof serial === 'number' ? serial : 0,
    instances: [],
    skipped: 0,
    plan: null,
  };
}

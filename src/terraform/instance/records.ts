import { formatAddressSteps, type InstanceKey, parseAddressSteps } from '../address.ts';
import {
  formatInstanceAddress,
  type InstanceAddress,
  type PlannedInstance,
  type RecordedInstance,
} from '../state/snapshot.ts';

/** What a root's state and plan say, by address. */
export class StateRecords {
  readonly current = new Map<string, RecordedInstance>();
  readonly deposed: RecordedInstance[] = [];
  readonly planned = new Map<string, PlannedInstance>();
  private keys: Map<string, Set<InstanceKey>> | null = null;
  readonly hasState: boolean;

  /** @param hasState Whether a state was read, so that what it lacks is known not to be applied. */
  constructor(
    hasState: boolean,
    instances: readonly RecordedInstance[] = [],
    planned: readonly PlannedInstance[] = [],
  ) {
    this.hasState = hasState;
    for (const instance of instances) {
      if (instance.deposed === null) this.current.set(formatInstanceAddress(instance), instance);
      else this.deposed.push(instance);
    }
    for (const instance of planned) this.planned.set(formatInstanceAddress(instance), instance);
  }

  /** The keys that are recorded for a resource block or a module call, in one instance of its module. */
  getInstanceKeys(address: string): InstanceKey[] {
    this.keys ??= indexKeys([...this.current.values(), ...this.planned.values()]);
    return [...(this.keys.get(address) ?? [])];
  }
}

function indexKeys(instances: InstanceAddress[]): Map<string, Set<InstanceKey>> {
  const keys = new Map<string, Set<InstanceKey>>();
  const addKey = (address: string, key: InstanceKey): void =>
    void keys.getOrInsertComputed(address, () => new Set()).add(key);
  for (const instance of instances) addKey(formatInstanceAddress({ ...instance, key: null }), instance.key);
  for (const module of new Set(instances.map((instance) => instance.module))) {
    const steps = parseAddressSteps(module).slice(0, 200);
    for (const [index, { name, key }] of steps.entries()) {
      if (index % 2 === 1) addKey(formatAddressSteps([...steps.slice(0, index), { name, key: null }]), key);
    }
  }
  return keys;
}

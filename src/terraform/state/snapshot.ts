import type { Json, JsonObject } from '../../model/json.ts';
import { formatInstanceKey, type InstanceKey, joinModuleAddress } from '../address.ts';

/** The path to a value inside an instance's attributes. */
export type AttributePath = (string | number)[];

export interface InstanceAddress {
  /** Such as `module.db["eu"]`. Empty in the root module. */
  module: string;
  mode: 'managed' | 'data';
  type: string;
  label: string;
  key: InstanceKey;
}

/** One object of a state, whichever format it came in. Its attributes still hold secrets. */
export interface RecordedInstance extends InstanceAddress {
  attributes: JsonObject;
  sensitive: readonly AttributePath[];
  tainted: boolean;
  /** The key of an object that has been replaced and not yet destroyed. */
  deposed: string | null;
}

/** An instance as a plan would leave it. */
export interface PlannedInstance extends RecordedInstance {
  /** Mirrors the attributes, with `true` where a value is known only after the apply. */
  unknown: Json;
  /** The arguments that the block sets, when the plan says. */
  configured: ReadonlySet<string> | null;
  importId: string | null;
}

export interface StateSnapshot {
  terraformVersion: string | null;
  lineage: string | null;
  serial: number;
  instances: RecordedInstance[];
  /** How many entries were too malformed to read. */
  skipped: number;
  /** Set for a plan, whose `instances` are the state that it was made from. */
  plan: TerraformPlan | null;
}

export interface TerraformPlan {
  instances: PlannedInstance[];
  /** The addresses that it takes out of the state and leaves running. */
  forgotten: ReadonlySet<string>;
  variables: JsonObject;
  /** The text in its sensitive variables. */
  secrets: string[];
  /** Whether it covers every resource. */
  complete: boolean;
}

export const NO_PATHS: readonly AttributePath[] = [];

export function formatInstanceAddress({ module, mode, type, label, key }: InstanceAddress): string {
  return joinModuleAddress(module, `${mode === 'data' ? 'data.' : ''}${type}.${label}${formatInstanceKey(key)}`);
}

export function toInstanceKey(value: Json | undefined): InstanceKey {
  return typeof value === 'string' || typeof value === 'number' ? value : null;
}

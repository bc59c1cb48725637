import type { JsonObject } from '../../../../model/json.ts';
import type { Message } from '../../../../model/message.ts';
import { asObject } from '../../../../model/values.ts';
import type { Severity } from '../../../../model/verdict.ts';
import type { GcpExpectedResource } from '../expected-resources.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import type { GcpLiveResource } from '../resources.ts';

/** What a rule may ask about the other live resources. */
export interface GcpRuleContext {
  /** The resource whose own settings name this one as its child. */
  getOwner(resource: GcpLiveResource): GcpLiveResource | undefined;
  /** The resource under which this one's path lies. */
  getParent(resource: GcpLiveResource): GcpLiveResource | undefined;
  getExpectedResource(resource: GcpLiveResource): GcpExpectedResource | undefined;
  findResource(link: string, from: GcpLiveResource, type?: string): GcpLiveResource | undefined;
  /** The live resources of a Terraform type in one project, or with null in all. */
  listByType(type: string, project: string | null): GcpLiveResource[];
  /** The managed instance groups in a project whose VMs have this base name. */
  listGroupManagers(baseName: string, project: string): GcpLiveResource[];
  /** Whether a resource of this Terraform type would have been seen. */
  isListed(type: string, project: string): boolean;
  getProjectNumber(project: string): string | null;
}

export interface PlatformClassification {
  /** `edited` is a default that someone changed. `unverified` means that the capture lacks the data to decide. */
  status: 'owned' | 'edited' | 'unverified';
  note: Message;
  severity?: Severity;
}

/** Recognizes one class of resource that Google or a parent resource created. It is called only for undeclared ones. */
export interface GcpPlatformRule {
  reason: string;
  /** For the manual. */
  summary: string;
  /** Terraform types, or null for all. */
  types: readonly string[] | null;
  classify(resource: GcpLiveResource, context: GcpRuleContext): PlatformClassification | null;
}

export function classifyAsOwned(note: Message, severity?: Severity): PlatformClassification {
  return { status: 'owned', note, severity };
}

export function classifyAsEdited(note: Message): PlatformClassification {
  return { status: 'edited', note };
}

export function classifyAsUnverified(note: Message): PlatformClassification {
  return { status: 'unverified', note };
}

export function classifyAsChild({ type, name }: GcpLiveResource): PlatformClassification {
  return classifyAsOwned(GCP_DRIFT_MESSAGES.childResource({ type, name }));
}

export function getResourceLabels({ data }: GcpLiveResource): JsonObject {
  const labelParent = data.metadata ?? data.properties ?? data.settings;
  return asObject(
    data.labels ?? data.resourceLabels ?? asObject(labelParent).labels ?? asObject(labelParent).userLabels,
  );
}

export function toComputeTypes(...names: string[]): string[] {
  return names.map((name) => `google_compute_${name}`);
}

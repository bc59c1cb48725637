import type { JsonObject } from '../../src/model/json.ts';
import type { CompiledGcpDefinition } from '../../src/providers/gcp/resources/registry.ts';

/** One live resource, alone in a project of its own. */
export interface GcpResourceSample {
  /** Where it came from, for messages. */
  origin: string;
  kind: CompiledGcpDefinition;
  project: string;
  projectNumber?: string;
  /** The asset's name within its service. */
  path: string;
  data: JsonObject;
}

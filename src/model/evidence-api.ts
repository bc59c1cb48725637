import type { SourceLocation } from './diagnostic.ts';
import type { EvidenceGap } from './evidence.ts';
import type { JsonObject } from './json.ts';

export interface ApiField {
  name: string;
  /** A scalar, a listed type's name, or lists and unions of those. */
  type: string;
  required: boolean;
  at: SourceLocation;
}

export interface ApiOperation {
  /** An HTTP method, or `query`, `mutation` or `subscription`. */
  method: string;
  /** For GraphQL, the field. */
  path: string;
  id: string | null;
  deprecated: boolean;
  parameters: (ApiField & { in: string })[];
  request: string | null;
  responses: { status: string; type: string | null }[];
  at: SourceLocation;
}

export interface ApiType {
  /** An inline type is named after its parent, as `Pet.owner`. */
  name: string;
  kind: 'object' | 'input' | 'interface' | 'enum' | 'union' | 'alias';
  fields: ApiField[];
  /** An enum's values, a union's members, or an alias's target. */
  values: string[];
  /** False when a part of it could not be read. */
  complete: boolean;
  at: SourceLocation;
}

export interface ApiSource {
  format: 'openapi' | 'swagger' | 'graphql' | 'graphql_introspection';
  path: string;
  files: string[];
  /** The API's own version. */
  version: string | null;
  /** The path prefixes of its servers. */
  base_paths: string[];
  operations: ApiOperation[];
  types: ApiType[];
}

export interface ApiEvidence {
  sources: ApiSource[];
  gaps: EvidenceGap[];
}

/** The retained parts of a response. */
export interface ProbedShape {
  /** Without the query's values. */
  url: string;
  status: number;
  content_type: string | null;
  /** As JSON Schema, without any value. Null unless the response was successful and JSON. */
  shape: JsonObject | null;
  /** Why there is no shape. */
  problem: string | null;
  trust: 'low';
}

import * as z from 'zod';
import { JITLESS_OPTIONS } from '../model/json.ts';
import { memoize } from '../model/values.ts';
import { computeSha256 } from '../text/hash.ts';
import { readAllowlistText } from './file.ts';
import { compileFields, type Projection } from './projection.ts';

const fields = z.array(z.string());

const terraformAllowlistSchema = z.strictObject({
  description: z.string(),
  /** Identifying attributes, by the prefix of the types that retain them. */
  every_type: z.record(z.string(), fields),
  /** A key is a type, or a suffix such as `*_iam_member`. */
  types: z.record(z.string(), fields),
});

/** The attributes that are retained from Terraform source, state and plans. */
export interface TerraformAllowlist {
  sha256: string;
  /** The lists as they stand in the file, for a manifest's `kept_fields`. */
  lists: Record<string, string[]>;
  getFields(type: string): string[];
  getProjection(type: string): Projection;
}

export function loadTerraformAllowlist(): TerraformAllowlist {
  const text = readAllowlistText('terraform');
  const { every_type: commonFields, types } = terraformAllowlistSchema.parse(JSON.parse(text), JITLESS_OPTIONS);
  const suffixes = Object.entries(types).filter(([key]) => key.startsWith('*'));

  function getFields(type: string): string[] {
    return [
      ...Object.entries(commonFields).flatMap(([prefix, retainedFields]) =>
        type.startsWith(prefix) ? retainedFields : [],
      ),
      ...suffixes.flatMap(([suffix, retainedFields]) => (type.endsWith(suffix.slice(1)) ? retainedFields : [])),
      ...(Object.hasOwn(types, type) ? (types[type] ?? []) : []),
    ];
  }

  const getProjection = memoize((type: string) => compileFields(getFields(type)));
  return { sha256: computeSha256(text), lists: { ...commonFields, ...types }, getFields, getProjection };
}

import * as z from 'zod';
import { JITLESS_OPTIONS, jsonObjectSchema } from '../model/json.ts';
import { PROVIDERS, type Provider } from '../model/provider.ts';
import { computeSha256 } from '../text/hash.ts';
import { readAllowlistText } from './file.ts';

const fields = z.array(z.string());

const itemsSchema = z.strictObject({
  /** Where a page holds its items: `assets`, `items.*.instances`, or empty when the page is itself the list. */
  path: z.string(),
  fields: fields.default([]),
  /** An entry of `shapes` whose fields each item retains too. */
  shape: z.string().optional(),
  /** For items of many types: the item's `key` names an entry of `shapes`, which applies to the object `at`. */
  shape_by: z.strictObject({ key: z.string(), at: z.string() }).optional(),
});

const callSchema = z.strictObject({
  id: z.string().regex(/^[a-z0-9_.-]+$/),
  purpose: z.string(),
  topic: z.enum(['inventory', 'spend']).default('inventory'),
  method: z.enum(['GET', 'POST']),
  /** `{name}` stands for one DNS label's worth of text. */
  host: z.string(),
  /** `{name}` stands for one segment. `{name*}` may hold slashes, which are sent escaped. */
  path: z.string().startsWith('/'),
  /** The query keys that a collector may set. */
  query: z.array(z.string()).default([]),
  fixed_query: z.record(z.string(), z.string()).default({}),
  headers: z.record(z.string(), z.string()).default({}),
  /** The complete body of a POST. `{name}` in a string stands for a parameter that must match `body_patterns[name]`. */
  body: jsonObjectSchema.optional(),
  body_patterns: z.record(z.string(), z.string()).default({}),
  permission: z.string(),
  /** Retained from the top level of the response. */
  fields: fields.default([]),
  /** An entry of `shapes` that applies to the top level of the response. */
  shape: z.string().optional(),
  items: itemsSchema.optional(),
  /** The response is a Terraform state, whose retained fields allowlists/terraform.json lists. */
  terraform_state: z.literal(true).optional(),
  /** The provider charges for it, so it is not sent again when it may have been acted on. */
  billed: z.literal(true).optional(),
  /** Facts about the endpoint for the provider's collector, such as how it pages. They permit nothing. */
  hints: jsonObjectSchema.default({}),
});

const allowlistSchema = z.strictObject({
  provider: z.enum(PROVIDERS),
  description: z.string(),
  /** For the consent screen. */
  kept: z.array(z.string()),
  never_kept: z.array(z.string()),
  /** The least access that covers the calls, in the provider's own terms. */
  least_access: z.array(z.string()),
  calls: z.array(callSchema),
  shapes: z.record(z.string(), fields).default({}),
});

export type Call = z.infer<typeof callSchema>;
export type Allowlist = Omit<z.infer<typeof allowlistSchema>, 'calls'> & {
  calls: ReadonlyMap<string, Call>;
  sha256: string;
};

/** Every request that can be made to a provider, and every field that is retained from the responses. */
export function loadAllowlist(provider: Provider): Allowlist {
  return parseAllowlist(readAllowlistText(provider));
}

export function parseAllowlist(text: string): Allowlist {
  const list = allowlistSchema.parse(JSON.parse(text), JITLESS_OPTIONS);
  const calls = new Map(list.calls.map((call) => [call.id, call]));
  if (calls.size !== list.calls.length) throw new Error(`The ${list.provider} allowlist repeats a call id`);
  for (const call of list.calls) {
    for (const shape of [call.shape, call.items?.shape]) {
      if (shape !== undefined && !Object.hasOwn(list.shapes, shape)) throw new Error(`${call.id}: no shape ${shape}`);
    }
    if ((call.method === 'POST') !== (call.body !== undefined)) throw new Error(`${call.id}: a body goes with POST`);
  }
  return { ...list, calls, sha256: computeSha256(text) };
}

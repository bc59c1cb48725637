import * as z from 'zod';
import { herokuBillingSchema } from './heroku-billing.ts';
import { jsonObjectSchema, jsonSchema } from './json.ts';
import { messagesSchema } from './message-schema.ts';

const HEROKU_RESOURCE_TYPES = [
  'app',
  'formation',
  'addon',
  'attachment',
  'domain',
  'certificate',
  'config',
  'drain',
  'telemetry_drain',
  'webhook',
  'feature',
  'collaborator',
  'pipeline',
  'pipeline_coupling',
  'pipeline_config',
  'review_app_config',
  'space',
  'ruleset',
  'peering',
  'vpn',
  'space_access',
  'team_member',
  'account_feature',
] as const;
export type HerokuResourceType = (typeof HEROKU_RESOURCE_TYPES)[number];

/** The `heroku_app` of a resource that belongs to no app. */
export const UNASSOCIATED = 'unassociated';

/** The inventory is flat, and holds the names of variables without their values. */
const FORBIDDEN_KEYS = new Set([
  'cluster_id',
  'creation_order_depth',
  'edges',
  'dependencies',
  'must_migrate_together',
  'config_vars',
]);

const count = z.int().nonnegative();
const nullableStringSchema = z.string().nullable();

const driftFlags = {
  unmanaged_by_terraform: z.literal(true).optional(),
  not_found_live: z.literal(true).optional(),
};

const appSchema = z.looseObject({
  app_name: z.string(),
  app_id: nullableStringSchema,
  heroku_generation: z.enum(['cedar', 'fir', 'unknown']),
  generation_action: z.literal('detect_only'),
  generation_diagnostics: z.array(z.string()),
  space: nullableStringSchema,
  discovery_status: z.enum(['success', 'discovery_failed']).describe("Failed when all of the app's own captures did."),
  failure_reason: nullableStringSchema,
  procfile_parse_warning: nullableStringSchema,
  app_json_parse_warning: nullableStringSchema,
  heroku_yml_parse_warning: nullableStringSchema,
  messages: messagesSchema,
  region: nullableStringSchema,
  stack: nullableStringSchema,
  team: nullableStringSchema,
  buildpacks: z.array(z.string()).nullable().describe('In order. Null when they are not known.'),
  ...driftFlags,
});

const resourceSchema = z.looseObject({
  resource_id: z.string().min(1),
  resource_type: z.enum(HEROKU_RESOURCE_TYPES),
  heroku_app: z.string().min(1).describe('The name of the app that owns it, or `unassociated`.'),
  config: jsonObjectSchema.describe('Null stands for a value that is unset or not known.'),
  source: z
    .enum(['terraform', 'live', 'live+terraform'])
    .describe('`terraform` also stands for a Procfile, app.json or heroku.yml: see `app_files`.'),
  app_files: z
    .array(z.string())
    .min(1)
    .optional()
    .describe('Only on a resource that neither Terraform nor Heroku has: the files that name it.'),
  tf_file: nullableStringSchema,
  tf_resource_name: nullableStringSchema,
  tf_address: nullableStringSchema,
  finding_id: nullableStringSchema.describe('Its `id` in drift-report.json.'),
  ...driftFlags,
});

const conflictSchema = z.object({
  resource_id: z.string(),
  field: z.string().describe('Named as in `config`.'),
  terraform_value: jsonSchema,
  live_value: jsonSchema,
});

const inventorySchema = z.looseObject({
  metadata: z.looseObject({
    discovery_timestamp: z.iso.datetime(),
    total_apps_discovered: count.describe('Apps whose captures failed count too.'),
    discovery_sources: z
      .array(z.enum(['terraform', 'procfile', 'billing', 'live']))
      .describe('Only those that gave data.'),
    confidence: z.enum(['full', 'reduced']).describe('Reduced after any parse error or failed capture.'),
    confidence_note: nullableStringSchema,
    messages: messagesSchema,
  }),
  apps: z.array(appSchema),
  resources: z.array(resourceSchema),
  terraform_metadata: z
    .object({
      found: z.literal(true),
      tf_files_scanned: count,
      resource_types_extracted: z.array(z.string()),
      parse_warnings: z.array(z.string()),
      messages: messagesSchema,
    })
    .optional(),
  live_metadata: z
    .object({
      found: z.literal(true),
      captured_at: z.iso.datetime().nullable().describe('Null when a manifest written by hand gives no valid time.'),
      method: z.enum(['api', 'cli']),
      apps_captured: count,
      apps_failed: count,
      capture_warnings: z.array(z.string()),
      limitations: z.array(z.string()),
      messages: messagesSchema,
      default_heroku_domains_skipped: count,
      drift: z
        .object({
          resources_live_only: count.describe('The verdict `unmanaged`.'),
          resources_terraform_only: count.describe('The verdict `missing`.'),
          config_conflicts: z.array(conflictSchema),
        })
        .optional(),
    })
    .optional(),
  billing_profile: herokuBillingSchema.optional(),
});

export type HerokuInventory = z.infer<typeof inventorySchema>;
export type HerokuApp = z.infer<typeof appSchema>;
export type HerokuInventoryResource = z.infer<typeof resourceSchema>;
export type HerokuConflict = z.infer<typeof conflictSchema>;

/** Where a resource was seen, in the words of `discovery_sources`. */
function getDiscoverySources({ source, app_files: files }: HerokuInventoryResource): string[] {
  return files ? ['procfile'] : source.split('+');
}

type Violation = [path: (string | number)[], message: string];

export const herokuInventorySchema = inventorySchema.superRefine((inventory, context) => {
  const violations = [
    ...findForbiddenKeys(inventory, []),
    ...findResourceViolations(inventory),
    ...findSourceViolations(inventory),
  ];
  for (const [path, message] of violations) context.addIssue({ code: 'custom', path, message });
});

function* findForbiddenKeys(value: unknown, path: Violation[0]): Generator<Violation> {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    if (FORBIDDEN_KEYS.has(key)) yield [[...path, key], 'This key has no place in the inventory'];
    else if (typeof item === 'object')
      yield* findForbiddenKeys(item, [...path, Array.isArray(value) ? Number(key) : key]);
  }
}

function* findResourceViolations({ metadata, apps, resources }: HerokuInventory): Generator<Violation> {
  if (metadata.total_apps_discovered !== apps.length) {
    yield [['metadata', 'total_apps_discovered'], 'It is not the number of apps'];
  }
  const ids = new Set<string>();
  for (const [index, { resource_id: id, resource_type: type, config }] of resources.entries()) {
    if (ids.has(id)) yield [['resources', index, 'resource_id'], 'Another resource has this id'];
    ids.add(id);
    if ((type === 'config' || type === 'pipeline_config') && !hasOnlyVariableNames(config)) {
      yield [['resources', index, 'config'], 'It may hold only the names of variables'];
    }
  }
}

function hasOnlyVariableNames({
  pipeline_name: _pipeline,
  stage: _stage,
  ...lists
}: HerokuInventoryResource['config']): boolean {
  const isName = (name: unknown): boolean => typeof name === 'string' && !name.includes('=');
  return Object.entries(lists).every(
    ([key, names]) => key.endsWith('_keys') && (names === null || (Array.isArray(names) && names.every(isName))),
  );
}

/** An empty account is a valid result, and so is Terraform whose every block is a one-off or has a count of zero. */
function* findSourceViolations(inventory: HerokuInventory): Generator<Violation> {
  const { metadata, resources, terraform_metadata: terraform, live_metadata: live } = inventory;
  const path = ['metadata', 'discovery_sources'];
  const hasResourceFrom = (discoverySource: string): boolean =>
    resources.some((resource) => getDiscoverySources(resource).includes(discoverySource));
  const listedSources = new Set(metadata.discovery_sources);

  if (hasResourceFrom('terraform') && !terraform)
    yield [['terraform_metadata'], 'Resources come from Terraform, and it is absent'];
  if (hasResourceFrom('live') && !live) yield [['live_metadata'], 'Resources come from a capture, and it is absent'];
  for (const discoverySource of ['terraform', 'live', 'procfile'] as const) {
    if (hasResourceFrom(discoverySource) && !listedSources.has(discoverySource))
      yield [path, `Resources come from ${discoverySource}, which is not listed`];
  }
  if (listedSources.has('terraform') && !hasResourceFrom('terraform'))
    yield [['resources'], 'None comes from Terraform'];
  if (listedSources.has('live') && !live)
    yield [['live_metadata'], 'A capture is listed as a source, and it is absent'];
  if (live && live.apps_captured > 0 && !hasResourceFrom('live')) yield [['resources'], 'None comes from the capture'];
  if (listedSources.has('billing') && !inventory.billing_profile) {
    yield [['billing_profile'], 'Billing is listed as a source, and it is absent'];
  }
  if (live && live.apps_failed > 0 && metadata.confidence === 'full') {
    yield [['metadata', 'confidence'], 'It cannot be full when the capture of an app failed'];
  }
}

// Checks the allowlist and the loopback Heroku against the JSON schema of Heroku's Platform API.
// Usage: node scripts/heroku/check-schema.ts SCHEMA.json
// Heroku serves the schema at https://api.heroku.com/schema, with `Accept: application/vnd.heroku+json; version=3`.
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { loadAllowlist } from '../../src/allowlist/calls.ts';
import { parseFieldPath } from '../../src/allowlist/field-path.ts';
import { getRetainedFields } from '../../src/allowlist/responses.ts';
import { buildHerokuResponses } from '../../test/cloud/heroku-responses.ts';
import { buildChangedCompanyAccount, buildCompanyAccount } from '../../test/providers/heroku/drift/company.ts';

const [file] = process.argv.slice(2);
if (!file) {
  console.error('Usage: node scripts/heroku/check-schema.ts SCHEMA.json');
  process.exit(2);
}
const schema = JSON.parse(readFileSync(file, 'utf8'));

/** Retained where the schema has no such field, with the reason. */
const UNDOCUMENTED_FIELDS: [RegExp, string][] = [
  [/^plan\.price\./, 'sent with Accept-Expansion: plan'],
  [/^cost\./, 'the schema leaves the object untyped'],
  [/^pipeline\.name$/, "the CLI's variant of a coupling has it"],
  [
    /^(?:locked|acm|generation|organization|team\.id|space\.shield)\b/,
    'apps and team apps share a shape, and each has some',
  ],
];

function resolveRef(node) {
  return node?.$ref
    ? resolveRef(
        node.$ref
          .split('/')
          .slice(1)
          .reduce((parent, key) => parent[key], schema),
      )
    : node;
}

function hasField(node, steps: string[]): boolean {
  const resolvedNode = resolveRef(node);
  if (steps.length === 0 || !resolvedNode) return Boolean(resolvedNode);
  return resolvedNode.items
    ? hasField(resolvedNode.items, steps)
    : hasField(resolvedNode.properties?.[steps[0]], steps.slice(1));
}

const normalizePathTemplate = (path: string): string => path.replace(/\{[^}]*\}/g, '{}');
const links = new Map(
  Object.entries(schema.definitions).flatMap(([name, { links = [] }]) =>
    links
      .filter(({ method }) => method === 'GET')
      .map(({ href, targetSchema, ranges }) => [
        normalizePathTemplate(href),
        { target: targetSchema ?? { $ref: `#/definitions/${name}` }, ranges },
      ]),
  ),
);

const problems: string[] = [];
const { calls, shapes } = loadAllowlist('heroku');
const platformCalls = [...calls.values()].filter(({ host }) => host === 'api.heroku.com');
let fieldCount = 0;
for (const call of platformCalls) {
  const link = links.get(normalizePathTemplate(call.path));
  if (!link) {
    problems.push(`${call.id}: the schema has no GET ${call.path}`);
    continue;
  }
  const { sort_by: key } = call.hints;
  if (key && link.ranges && !link.ranges.includes(key)) problems.push(`${call.id}: cannot be sorted by ${key}`);
  for (const field of getRetainedFields(call, shapes)[call.id]) {
    if (hasField(link.target, parseFieldPath(field).steps)) fieldCount += 1;
    else if (!UNDOCUMENTED_FIELDS.some(([pattern]) => pattern.test(field)))
      problems.push(`${call.id}: no field ${field}`);
  }
}

// The schema is draft 4 with Heroku's own keywords.
// It gives a hostname the format `uri`, which its own example fails.
delete schema.definitions.domain.definitions.hostname.format;
const ajv = new Ajv({ strict: false, validateSchema: false, allErrors: true, logger: false, unicodeRegExp: false });
addFormats(ajv);
ajv.removeKeyword('id');
ajv.addSchema({ definitions: schema.definitions }, 'heroku');
const validators = new Map();
const checkedCallIds = new Set<string>();
let responseCount = 0;
for (const [path, response] of [buildCompanyAccount(), buildChangedCompanyAccount()].flatMap((account) => [
  ...buildHerokuResponses(account, 'secret'),
])) {
  const matchedCall = platformCalls.find((call) =>
    new RegExp(`^${call.path.replace(/\{\w+\}/g, '[^/]+')}$`).test(path),
  );
  const link = matchedCall && links.get(normalizePathTemplate(matchedCall.path));
  if (!link) continue;
  if (!validators.has(link)) {
    validators.set(link, ajv.compile(JSON.parse(JSON.stringify(link.target).replaceAll('"#/', '"heroku#/'))));
  }
  const validateResponse = validators.get(link);
  responseCount += 1;
  if (Object.keys(response).length > 0) checkedCallIds.add(matchedCall.id);
  if (!validateResponse(response)) problems.push(`${path}: ${ajv.errorsText(validateResponse.errors)}`);
}

console.log(`${platformCalls.length} calls to the Platform API, ${fieldCount} retained fields found in the schema`);
console.log(
  `${responseCount} responses of the loopback Heroku validated, with content for ${checkedCallIds.size} calls`,
);
for (const problem of new Set(problems)) console.error(problem);
process.exit(problems.length > 0 ? 1 : 0);

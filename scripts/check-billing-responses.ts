// Checks the spend calls' allowlists and loopback services against the vendors' own schemas.
// Usage: node scripts/check-billing-responses.ts OPENAI_OPENAPI.json HEROKU_SCHEMA.json BIGQUERY_V2_DISCOVERY.json
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { type Call, loadAllowlist } from '../src/allowlist/calls.ts';
import { parseFieldPath } from '../src/allowlist/field-path.ts';
import { buildRequest, type RequestParams } from '../src/collect/request-validator.ts';
import { USAGE_ENDPOINTS } from '../src/model/openai-usage.ts';
import { createBigqueryService } from '../test/cloud/bigquery.ts';
import { createHerokuBillingService } from '../test/cloud/heroku-billing.ts';
import { createOpenaiService } from '../test/cloud/openai.ts';
import type { MockService } from '../test/cloud/server.ts';

const [openai, heroku, bigquery] = process.argv.slice(2).map((path) => JSON.parse(readFileSync(path, 'utf8')));
if (!bigquery) throw new Error('Give the schemas of OpenAI, Heroku and BigQuery');

const problems: string[] = [];
const counts = { calls: 0, fields: 0 };

/** Inlines references, and forbids the fields that the vendor does not list. */
function toStrictSchema(node, root, depth = 0) {
  if (Array.isArray(node)) return node.map((item) => toStrictSchema(item, root, depth));
  if (typeof node !== 'object' || node === null) return node;
  if (depth > 8) return {};
  if (node.$ref) {
    const steps = node.$ref.startsWith('#') ? node.$ref.split('/').slice(1) : ['schemas', node.$ref];
    return toStrictSchema(
      steps.reduce((parentNode, step) => parentNode[step], root),
      root,
      depth + 1,
    );
  }
  const { properties, items, anyOf, oneOf, type, required, enum: values, pattern } = node;
  return {
    ...(type && type !== 'any' && { type }),
    ...(values && { enum: values }),
    ...(pattern && { pattern }),
    ...(Array.isArray(required) && { required }),
    ...(items && { items: toStrictSchema(items, root, depth) }),
    ...((anyOf ?? oneOf) && { anyOf: toStrictSchema(anyOf ?? oneOf, root, depth) }),
    ...(properties && {
      additionalProperties: false,
      properties: Object.fromEntries(
        Object.entries(properties).map(([name, item]) => [name, toStrictSchema(item, root, depth)]),
      ),
    }),
  };
}

function hasField(schema, steps: string[]): boolean {
  const [step, ...rest] = steps;
  if (step === undefined) return true;
  const subschemas = [schema.items ?? [], schema.anyOf ?? []].flat();
  return (
    subschemas.some((each) => hasField(each, steps)) ||
    (schema.properties?.[step] !== undefined && hasField(schema.properties[step], rest))
  );
}

function validate(label: string, schema, value): void {
  const ajv = new Ajv({ strict: false });
  if (!ajv.validate(schema, value)) problems.push(`${label}: ${ajv.errorsText().slice(0, 300)}`);
}

async function checkCall(provider, call: Call, params: RequestParams, service: MockService, token: string, schema) {
  const { method, host, path, search, body, headers } = buildRequest(loadAllowlist(provider), call.id, params);
  const requestHeaders = { authorization: `Bearer ${token}`, accept: headers.Accept };
  const response = await service({
    method,
    host,
    path,
    query: new URLSearchParams(search),
    body: body ?? '',
    headers: requestHeaders,
  });
  if (!response || (response.status ?? 200) !== 200 || JSON.stringify(response.body).length < 40)
    problems.push(`${call.id}: no response`);
  validate(call.id, schema, response?.body);
  const prefix = call.items?.path ? `${call.items.path}.` : '';
  for (const field of [...call.fields, ...(call.items?.fields ?? []).map((field) => prefix + field)]) {
    counts.fields += 1;
    if (!hasField(schema, parseFieldPath(field).steps)) problems.push(`${call.id}: the schema has no ${field}`);
  }
  counts.calls += 1;
  return body && JSON.parse(body);
}

const listSpendCalls = (provider) =>
  [...loadAllowlist(provider).calls.values()].filter(({ topic }) => topic === 'spend');

const row = { day: '2026-01-01', project_id: 'proj_a', model: 'm', line_item: 'm, input', amount: 1.5 };
const usage = Object.fromEntries(USAGE_ENDPOINTS.map((name) => [name, [row]]));
const organization = createOpenaiService({ projects: [{ id: 'proj_a', name: 'A' }], costs: [row], usage });
for (const call of listSpendCalls('openai')) {
  const { parameters, responses } = openai.paths[call.path.replace('/v1', '')].get;
  const groups = (call.hints.group_by ?? []) as string[];
  for (const key of [...call.query, ...Object.keys(call.fixed_query)]) {
    const parameter = parameters.find(({ name }) => name === key.replace('[]', ''));
    if (!parameter) problems.push(`${call.id}: no parameter ${key}`);
    else if (key === 'group_by[]') validate(`${call.id} ${key}`, toStrictSchema(parameter.schema, openai), groups);
  }
  const query = groups.length > 0 ? { start_time: '1767225600', end_time: '1767398400', 'group_by[]': groups } : {};
  const schema = toStrictSchema(responses[200].content['application/json'].schema, openai);
  await checkCall('openai', call, { query }, organization, 'sk-admin-fake', schema);
}

const invoices = [{ month: '2026-01', charges: 700 }];
const apps = [{ app_name: 'erp', dynos: 1 }];
const account = createHerokuBillingService({
  invoices,
  teams: [{ name: 'acme', enterprise: 'corp', invoices, usage: [{ month: '2026-01', apps }] }],
});
const normalizePathTemplate = (path: string) => path.replace(/\{[^}]+\}/g, '*');
for (const call of listSpendCalls('heroku')) {
  const links = Object.values<{ links }>(heroku.definitions).flatMap(({ links }) => links ?? []);
  const link = links.find(
    ({ method, href }) => method === 'GET' && normalizePathTemplate(href) === normalizePathTemplate(call.path),
  );
  const params = {
    path: { team: 'acme', account: '00000000-0000-4000-8000-0000636f7270' },
    query: call.query.length > 0 ? { start: '2026-01', end: '2026-02' } : {},
  };
  await checkCall('heroku', call, params, account, 'fake-heroku-token', toStrictSchema(link.targetSchema, heroku));
}

const rows = ['a', 'b'].map((service) => ({ month: '2026-01', service, cost: 1 }));
const bigqueryMock = createBigqueryService({ table: 'p.d.t', rows, detailed: true, pageSize: 1 });
const months = { first_month: '202601', last_month: '202601' };
const body = {
  table: 'p.d.t',
  resource_name: 'resource.name',
  resource_global_name: 'resource.global_name',
  most_bytes: '99999999',
  ...months,
};
for (const call of listSpendCalls('gcp').filter(({ host }) => host.startsWith('bigquery'))) {
  const method = bigquery.resources.jobs.methods[call.method === 'POST' ? 'query' : 'getQueryResults'];
  if (normalizePathTemplate(`/${bigquery.servicePath}${method.path}`) !== normalizePathTemplate(call.path))
    problems.push(`${call.id}: no such path`);
  const params = {
    path: { project: 'p', job: 'job_billing' },
    body,
    query: call.method === 'GET' ? { location: 'EU' } : {},
  };
  const requestBody = await checkCall(
    'gcp',
    call,
    params,
    bigqueryMock,
    'fake-google-token',
    toStrictSchema(method.response, bigquery),
  );
  if (requestBody) validate(`${call.id} request`, toStrictSchema(method.request, bigquery), requestBody);
}

console.log(`${counts.calls} calls and ${counts.fields} retained fields checked`);
for (const problem of problems) console.log(`  ${problem}`);
process.exitCode = problems.length > 0 ? 1 : 0;

// Checks the Google Cloud allowlist and the loopback Google against Google's discovery documents.
// Usage: node scripts/check-gcp-calls.ts DIRECTORY, where DIRECTORY holds files such as compute.v1.json.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAllowlist } from '../src/allowlist/calls.ts';
import { parseFieldPath } from '../src/allowlist/field-path.ts';
import { buildRequest } from '../src/collect/request-validator.ts';
import { CLI_FILES } from '../src/providers/gcp/allowlist/cli-files.ts';
import { getParentParams, getServiceLists } from '../src/providers/gcp/allowlist/lists.ts';
import { isAssetType } from '../src/providers/gcp/allowlist/names.ts';
import { LIST_FIELDS } from '../src/providers/gcp/collect/script-commands.ts';
import { createGcpService } from '../test/cloud/gcp.ts';
import { buildShopProject } from '../test/cloud/gcp-shop.ts';
import { createDiscoverySchemaLoader } from './gcp/discovery.ts';

const directory = process.argv[2];
if (!directory) throw new Error('Give the directory of discovery documents');
const allowlist = loadAllowlist('gcp');
const lists = new Map(getServiceLists(allowlist).map((list) => [list.call.id, list]));
const project = buildShopProject('shop', '111', { ancestors: ['directories/2', 'organizations/1'] });
const google = createGcpService({ projects: [project], pageSize: 3 });
const problems: string[] = [];
const counts = { calls: 0, fields: 0, shapes: 0, responses: 0 };

/** A list leaves out resources that exist unless these are set. */
const INCLUDE_ALL_PARAMETERS = ['all', 'includeAllScopes'];

/** Google's documents give a page's limit in prose, in one of these ways. */
const PAGE_LIMIT =
  /(?:maximum(?: value| page size)? is|capped at|cannot exceed|largest allowed \w+ is|`0` to `|this parameter or)\s*([\d,]+)/i;

const normalizePathTemplate = (path: string) => path.replace(/\{[^}]+\}|(?<=\/)-(?=\/)/g, '*');

function* listMethods(node) {
  yield* Object.values(node.methods ?? {});
  for (const resource of Object.values(node.resources ?? {})) yield* listMethods(resource);
}

function findMethod(call) {
  const api = call.host.replace('{location}-', '').split('.')[0];
  for (const file of readdirSync(directory).filter((name) => name.startsWith(`${api}.`))) {
    const document = JSON.parse(readFileSync(join(directory, file), 'utf8'));
    for (const method of listMethods(document)) {
      const path = normalizePathTemplate(`/${document.servicePath}${method.flatPath ?? method.path}`);
      // Service Usage leaves open whether the parent is a project.
      const isPathMatch =
        path === normalizePathTemplate(call.path) ||
        path === normalizePathTemplate(call.path).replace('/projects/', '/*/');
      if (method.httpMethod === call.method && isPathMatch) return { document, method };
    }
  }
  return null;
}

/** The schema at a path, noting the steps that are lists. Null where the API has no such field. */
function getSchemaAtPath(schemas, rootSchema, steps: string[], listSteps: string[] = []) {
  const resolveRef = (schema) => (schema?.$ref ? schemas[schema.$ref] : schema);
  let schema = resolveRef(rootSchema);
  for (const [index, step] of steps.entries()) {
    if (schema.type === 'any') return schema;
    schema = resolveRef(schema.properties?.[step] ?? schema.additionalProperties);
    if (!schema) return null;
    if (schema.type === 'array' && index < steps.length - 1) listSteps.push(step);
    if (schema.type === 'array') schema = resolveRef(schema.items);
  }
  return schema;
}

function findSchemaViolations(schemas, schemaOrRef, value, fieldPath: string): string[] {
  const schema = schemaOrRef?.$ref ? schemas[schemaOrRef.$ref] : schemaOrRef;
  if (!schema) return [`${fieldPath} is not in the schema`];
  if (schema.type === 'any') return [];
  const type = Array.isArray(value) ? 'array' : typeof value;
  if (type !== schema.type.replace('integer', 'number')) return [`${fieldPath} is ${type}, not ${schema.type}`];
  if (schema.enum && !schema.enum.includes(value)) return [`${fieldPath} has no value ${value}`];
  if (typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, item]) =>
    findSchemaViolations(
      schemas,
      schema.items ?? schema.properties?.[key] ?? schema.additionalProperties,
      item,
      `${fieldPath}.${key}`,
    ),
  );
}

async function getMockResponse(call) {
  const list = lists.get(call.id);
  const parent = project.assets!.find(({ assetType }) => assetType === list?.parent?.type);
  if (list?.parent && !parent) return null;
  const parentPathParams = parent ? getParentParams(list!, 'shop', parent.name) : {};
  const path = { project: 'shop', location: 'us-central1', collection: 'projects', id: 'shop', ...parentPathParams };
  const query = Object.fromEntries(
    Object.entries({ project: 'shop', parent: 'directories/2' }).filter(([key]) => call.query.includes(key)),
  );
  if (call.id === 'directory.list') query.parent = 'organizations/1';
  const request = buildRequest(allowlist, call.id, { path, query });
  const headers = { authorization: 'Bearer fake-google-token' };
  return google({ ...request, query: new URLSearchParams(request.search), headers, body: request.body ?? '' });
}

for (const call of allowlist.calls.values()) {
  const reportProblem = (problem: string) => problems.push(`${call.id}: ${problem}`);
  const methodMatch = findMethod(call);
  if (!methodMatch) {
    reportProblem(`no method is ${call.method} ${call.path}`);
    continue;
  }
  counts.calls += 1;
  const { document, method } = methodMatch;
  const { schemas } = document;
  for (const key of [...call.query, ...Object.keys(call.fixed_query)]) {
    if (!method.parameters?.[key] && !document.parameters[key]) reportProblem(`no parameter ${key}`);
  }
  const list = lists.get(call.id);
  for (const key of INCLUDE_ALL_PARAMETERS) {
    if (list && method.parameters[key] && call.fixed_query[key] !== 'true') reportProblem(`does not set ${key}`);
  }
  for (const key of ['pageSize', 'maxResults'].filter((each) => call.fixed_query[each])) {
    const limit = PAGE_LIMIT.exec(method.parameters[key].description.replace(/\s+/g, ' '))?.[1].replaceAll(',', '');
    if (Number(call.fixed_query[key]) > Number(limit)) reportProblem(`${key} is over ${limit}`);
  }
  const isPaginated = ['pageToken', 'continue'].some((key) => call.query.includes(key));
  if (list && !isPaginated && method.parameters.pageToken) reportProblem('is paged, and has no page token');
  for (const [key, schema] of Object.entries(schemas[method.response.$ref].properties)) {
    const isPartial = /^(?:unreachables?|missingZones|failedLocations|warnings?)$/.test(key) && schema;
    if (list && isPartial && !list.partial.includes(key)) reportProblem(`does not look at ${key}`);
  }

  const prefix = call.items ? `${call.items.path}.` : '';
  // Not every service's policies have audit settings.
  const shape = (list?.summary ?? allowlist.shapes[call.items?.shape ?? call.shape ?? ''] ?? []).filter(
    (field) => !(list?.parent && field.startsWith('auditConfigs')),
  );
  const retainedFields = [...(call.items?.fields ?? []), ...shape].map((field) => prefix + field);
  const isInScript = CLI_FILES.some((file) => file.call === call.id && file.name !== 'bq');
  for (const field of [...call.fields, ...retainedFields, ...(list?.partial ?? [])]) {
    const listSteps: string[] = [];
    const { steps } = parseFieldPath(field);
    counts.fields += 1;
    if (!getSchemaAtPath(schemas, method.response, steps, listSteps)) reportProblem(`no field ${field}`);
    if (!isInScript || !retainedFields.includes(field)) continue;
    if (call.items) listSteps.shift();
    for (const step of steps.slice(parseFieldPath(prefix).steps.length, -1)) {
      if (listSteps.includes(step) !== LIST_FIELDS.has(step))
        reportProblem(`the gcloud script is wrong on whether ${step} is a list`);
    }
  }
  if (call.body && method.request)
    problems.push(...findSchemaViolations(schemas, method.request, call.body, `${call.id} body`));

  const response = call.topic === 'inventory' && !call.terraform_state ? await getMockResponse(call) : null;
  if (!response) continue;
  counts.responses += 1;
  if ((response.status ?? 200) !== 200) reportProblem(`the mock answers ${response.status}`);
  else
    problems.push(
      ...findSchemaViolations(
        schemas,
        method.response,
        JSON.parse(JSON.stringify(response.body)),
        `${call.id} response`,
      ),
    );
}

// The asset inventory's data has no schema of its own, and many types have no list that would check their shape.
const getAssetSchema = createDiscoverySchemaLoader(directory);
for (const [assetType, fields] of Object.entries(allowlist.shapes).filter(([name]) => isAssetType(name))) {
  counts.shapes += 1;
  for (const field of fields) {
    const schema = getAssetSchema(assetType).at(field);
    counts.fields += 1;
    if (!schema) problems.push(`${assetType}: no field ${field}`);
    else if (schema.type === 'object' && !field.includes('|')) problems.push(`${assetType}: ${field} is an object`);
  }
}

for (const problem of new Set(problems)) console.log(problem);
console.log(
  `${counts.calls} calls, ${counts.shapes} shapes, ${counts.fields} fields and ${counts.responses} mock responses checked; ${problems.length} problems`,
);
process.exitCode = problems.length > 0 ? 1 : 0;

import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSchema, introspectionFromSchema } from 'graphql';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { describeOperation } from '../../src/evidence/descriptions.ts';
import { readApi } from '../../src/evidence/index.ts';
import { createTempDirectory } from '../support/directories.ts';
import { createTestRepository, runEvidenceCommand } from './support.ts';

const readApiFromFiles = (files) => readApi(createTestRepository(files));
const formatShapes = ({ types }) =>
  Object.fromEntries(
    types.map(({ name, fields, values }) => [
      name,
      [...fields.map((item) => `${item.name}${item.required ? '' : '?'}: ${item.type}`), ...values],
    ]),
  );

const OPENAPI = `openapi: 3.1.0
info: { version: "1.10" }
servers: [{ url: "https://user:canary@api.example.com/v1" }]
paths:
  /pets/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    put:
      parameters: [{ name: id, in: path, required: true, schema: { type: integer }, example: canary }]
      requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/Pet" } } } }
      responses:
        "200": { content: { application/json: { schema: { type: array, items: { $ref: "shared/tag.yaml" } } } } }
components:
  schemas:
    Named: { required: [name], properties: { name: { type: [string, "null"], default: canary } } }
    Pet:
      allOf:
        - $ref: "#/components/schemas/Named"
        - properties:
            parent: { $ref: "#/components/schemas/Pet" }
            home: { properties: { city: { type: string } } }
`;
const TAG = { 'shared/tag.yaml': 'enum: [a, b]' };

it('reads OpenAPI across files, through allOf and reference cycles, and retains no value', async () => {
  const result = await readApiFromFiles({ 'api.yaml': OPENAPI, ...TAG });
  const [source] = result.sources;
  expect(source).toMatchObject({
    version: '1.10',
    base_paths: ['/v1'],
    files: ['api.yaml', 'shared/tag.yaml'],
    operations: [{ at: { line: 7 } }],
  });
  expect(source.operations.map(describeOperation)).toEqual(['PUT /pets/{id} (id: integer, body: Pet) -> 200 tag[]']);
  expect(formatShapes(source)).toMatchObject({
    Pet: ['name: string | null', 'parent?: Pet', 'home?: Pet.home'],
    'Pet.home': ['city?: string'],
    tag: ['a', 'b'],
  });
  expect(result.gaps).toEqual([]);
  expect(JSON.stringify(result)).not.toContain('canary');
});

it('reads the same description as JSON', async () => {
  const [yaml, json] = await Promise.all([
    readApiFromFiles({ 'api.yaml': OPENAPI, ...TAG }),
    readApiFromFiles({ 'api.json': `\ufeff${JSON.stringify(parse(OPENAPI))}`, ...TAG }),
  ]);
  expect(formatShapes(json.sources[0])).toEqual(formatShapes(yaml.sources[0]));
});

it('reads Swagger 2 bodies and scalar parameters', async () => {
  const post = {
    parameters: [
      { in: 'body', name: 'b', schema: { $ref: '#/definitions/A' } },
      { in: 'query', name: 'q', type: 'array', items: { type: 'string' } },
    ],
    responses: { 204: {} },
  };
  const { sources } = await readApiFromFiles({
    'spec.json': { swagger: '2.0', paths: { '/a': { post } }, definitions: { A: { properties: {} } } },
  });
  expect(sources[0].operations.map(describeOperation)).toEqual(['POST /a (q?: string[], body: A) -> 204']);
});

it.each([
  ['https://example.com/tag.yaml', 'nothing is fetched'],
  ['../outside.yaml', 'outside the repository'],
  ['#/components/schemas/Gone', 'was not found'],
  ['secrets.yaml', 'never opened'],
])('lists the reference %s as a gap', async (reference, expectedReason) => {
  const { sources, gaps } = await readApiFromFiles({
    'api.yaml': OPENAPI.replace('shared/tag.yaml', reference),
    'secrets.yaml': 'enum: [canary]',
  });
  expect(sources[0].operations[0].responses).toEqual([{ status: '200', type: 'unknown[]' }]);
  expect(gaps.map(({ reason }) => reason).join()).toContain(expectedReason);
});

it('follows no reference through a link that leaves the repository', async () => {
  const repository = createTestRepository({ 'api.yaml': OPENAPI });
  symlinkSync(createTempDirectory({ 'tag.yaml': 'enum: [canary]' }), join(repository.root, 'shared'), 'junction');
  expect((await readApi(repository)).gaps).toMatchObject([
    { reason: expect.stringContaining('outside the repository') },
  ]);
});

it("accepts YAML's other forms of true", async () => {
  const { sources } = await readApiFromFiles({
    'api.yaml': OPENAPI.replaceAll('required: true', 'required: True'),
    ...TAG,
  });
  expect(sources[0].operations[0].parameters).toMatchObject([{ required: true }]);
});

it('lists broken files, other formats and routes in code as gaps', async () => {
  const { gaps } = await readApiFromFiles({
    'openapi.yaml': 'openapi: 3.0.0\npaths: [',
    'a.graphql': 'type A {\n b: }',
    'events.yaml': 'asyncapi: 2.0.0',
    'rpc.proto': '',
    'main.py': 'app = FastAPI()',
  });
  expect(gaps.map(({ file, line }) => `${file}:${line}`)).toEqual([
    'a.graphql:2',
    'events.yaml:null',
    'main.py:null',
    'openapi.yaml:2',
    'rpc.proto:null',
  ]);
});

it('does not expand nested YAML aliases exponentially', async () => {
  const levels = Array.from({ length: 40 }, (_, n) => `  - &a${n + 1} { oneOf: [*a${n}, *a${n}, *a${n}] }`);
  const text = `openapi: 3.0.0\nx-parts:\n  - &a0 { type: string }\n${levels.join('\n')}\ncomponents: { schemas: { A: { properties: { b: *a40 } } } }`;
  expect(formatShapes((await readApiFromFiles({ 'openapi.yaml': text })).sources[0])).toEqual({ A: ['b?: string'] });
});

it('reads a multi-file GraphQL schema the same as its introspection response', async () => {
  const parts = [
    'schema { query: Root }\ntype Root { user(id: ID!, limit: Int! = 5): User }\nenum Role { ADMIN }',
    'type User { roles: [Role!]! }\nextend type Root { old: Int @deprecated }',
  ];
  const fromSdl = await readApiFromFiles({
    'api/a.graphql': parts[0],
    'api/b.ts': `const typeDefs = gql\`${parts[1]}\`;`,
    'client/query.graphql': '{ old }',
  });
  const fromIntrospection = await readApiFromFiles({
    'schema.json': { data: introspectionFromSchema(buildSchema(parts.join('\n'))) },
  });
  expect(fromSdl.sources).toMatchObject([
    { path: 'api', operations: [{}, { deprecated: true, at: { file: 'api/b.ts', line: 2 } }] },
  ]);
  for (const { sources } of [fromSdl, fromIntrospection]) {
    expect(sources[0].operations.map(describeOperation)).toEqual([
      'query user (id: ID!, limit?: Int!) -> User',
      'query old -> Int',
    ]);
  }
  expect(formatShapes(fromIntrospection.sources[0])).toEqual(formatShapes(fromSdl.sources[0]));
});

it('shows the shapes of the requested operations', async () => {
  const directory = createTempDirectory({ 'api.yaml': OPENAPI, ...TAG });
  expect(
    (await runEvidenceCommand(directory, ['api', 'put', '/pets', '--json'])).json.sources[0].types.map(
      ({ name }) => name,
    ),
  ).toEqual(['Pet', 'tag']);
  expect((await runEvidenceCommand(directory, ['api', '/owners'])).code).toBe(1);
});

import { expect, it } from 'vitest';
import { readModel } from '../../src/evidence/index.ts';
import { createTestRepository, readEvidenceFixture } from './support.ts';

const readModelFromFiles = (files, name = 'User') => readModel(createTestRepository(files), name);
const formatFields = ({ fields }) => fields.map(({ name, optional, type }) => `${name}${optional ? '?' : ''}: ${type}`);

it.each([
  [
    'a.ts',
    'class User { static z = 1; id: number; constructor(private name?: string, other = 1) {} }',
    ['id: number', 'name?: string'],
  ],
  [
    'a.ts',
    "interface A { id: number; secret: string }\ntype User = Partial<Omit<A, 'secret'>> & { name: string };",
    ['id?: number', 'name: string'],
  ],
  [
    'a.ts',
    'export const User = z.object({ id: z.number(), name: z.string().optional() });',
    ['id: number', 'name?: string'],
  ],
  ['a.js', 'class User { id = 1; constructor() { this.name = 2; } }', ['id: null', 'name: null']],
  [
    'a.py',
    'class User(BaseModel):\n    """id: str"""\n    id: int\n    name: str | None = None\n',
    ['id: int', 'name?: str | None'],
  ],
  [
    'a.go',
    'package a\ntype Base struct { ID int }\ntype User struct {\n Base\n Name *string `json:"name"`\n}\n',
    ['ID: int', 'Name?: *string'],
  ],
  ['a.java', 'record User(int id, Optional<String> name) {}', ['id: int', 'name?: Optional<String>']],
  [
    'a.kt',
    'data class User(val id: Map<Int, Int>, // a: B\n val name: String? = null)',
    ['id: Map<Int, Int>', 'name?: String?'],
  ],
  [
    'a.php',
    '<?php class User { public int $id; function __construct(public ?string $name) {} }',
    ['id: int', 'name?: ?string'],
  ],
  ['a.rs', 'pub struct User { id: i32, name: Option<String> }', ['id: i32', 'name?: Option<String>']],
  ['a.rb', 'class User\n  attr_reader :id, :name\nend\n', ['id: null', 'name: null']],
  ['a.prisma', 'model User {\n id Int @id\n name String?\n}', ['id: Int', 'name?: String']],
])('lists the fields in %s: %s', async (file, text, fields) => {
  expect((await readModelFromFiles({ [file]: text })).definitions.map(formatFields)).toEqual([fields]);
});

it('resolves a base in another file, reports an unresolved base, and retains no default', async () => {
  const result = await readModelFromFiles({
    'user.py': 'class User(Stamped, Vendored):\n    password: str = "canary"\n# class User(Old): pass\n',
    'base.py': 'class Stamped:\n    created: datetime\n',
  });
  expect(result.definitions).toMatchObject([
    {
      complete: false,
      fields: [{ name: 'created', inherited_from: 'Stamped', at: { file: 'base.py', line: 2 } }, { name: 'password' }],
    },
  ]);
  expect(result.gaps).toEqual([{ file: 'user.py', line: 1, reason: 'User may have more fields, from Vendored' }]);
  expect(JSON.stringify(result)).not.toContain('canary');
});

it('gives a Rails class the columns of its table', async () => {
  const { definitions } = await readModelFromFiles(
    {
      ...readEvidenceFixture('rails'),
      'app/models/category.rb': 'class Category < ApplicationRecord\n  has_many :users\nend\n',
    },
    'Category',
  );
  expect([definitions[0].table, ...formatFields(definitions[0])]).toEqual([
    'categories',
    'id: bigint',
    'users: has_many',
  ]);
});

it.each([
  [
    'a.py',
    'class User(BaseSettings):\n    key: Annotated[str, Field(default="canary")]\n',
    'Annotated[str, Field(...)]',
  ],
  ['a.py', 'class User(connect("postgres://u:canary@db").Model):\n    key: Literal["a"]\n', 'Literal["a"]'],
  ['a.ts', "class User extends withKey({ key: 'canary' }) { key: 'a' }", "'a'"],
])('retains no argument value of a call in a type or a base, in %s: %s', async (file, text, type) => {
  const result = await readModelFromFiles({ [file]: text });
  expect(result.definitions[0].fields).toMatchObject([{ name: 'key', type }]);
  expect(JSON.stringify(result)).not.toContain('canary');
});

it('says why an ORM model may have more fields', async () => {
  const { definitions, gaps } = await readModelFromFiles({
    'a.js': "require('mongoose');\nmodel('User', new Schema({ ...shared() }));",
  });
  expect(definitions).toMatchObject([{ complete: false }]);
  expect(gaps.map(({ reason }) => reason)).toEqual([
    'User may have more fields: a.js:2: some of its fields are worked out at run time',
  ]);
});

it('finds a name that ends in a letter outside ASCII', async () => {
  const { definitions } = await readModelFromFiles({ 'a.py': 'class Café:\n    id: int\n' }, 'Café');
  expect(definitions.map(formatFields)).toEqual([['id: int']]);
});

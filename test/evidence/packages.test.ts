import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { evaluateCardThreshold } from '../../src/evidence/cards/threshold.ts';
import { readPackage } from '../../src/evidence/index.ts';
import { createTestRepository, INSTALLED_PACKAGE_FILES } from './support.ts';

const formatUses = ({ uses }) =>
  Object.fromEntries(uses.map(({ name, exists, declared_at }) => [name, declared_at?.line ?? exists]));

it("reads the installed version and active code's use of it, citing the correct one of two members with one name", async () => {
  const result = await readPackage(createTestRepository(INSTALLED_PACKAGE_FILES), 'pay');
  expect(result).toMatchObject({
    installed: { version: '2.1.0' },
    surface: { exports: [{ name: 'Client' }, { name: 'verify' }], methods: 3, complete: true },
    card: { worthy: true },
  });
  expect(formatUses(result)).toEqual({ Client: 5, 'refunds.create': 3, verify: 2 });
});

it('reports an import as absent only when every export is known', async () => {
  const files = { ...INSTALLED_PACKAGE_FILES, 'src/app.ts': "import { refund } from 'pay';" };
  expect(formatUses(await readPackage(createTestRepository(files), 'pay', { use: ['Client.create'] }))).toEqual({
    refund: false,
    'Client.create': null,
  });
  const filesWithWildcardExport = { ...files, 'node_modules/pay/index.d.ts': "export * from 'another-package';" };
  expect(formatUses(await readPackage(createTestRepository(filesWithWildcardExport), 'pay'))).toEqual({ refund: null });
});

it.each([
  [
    'Pay-Kit',
    {
      '.venv/lib/python3.12/site-packages/pay_kit-2.1.0.dist-info/METADATA': 'Name: pay-kit\nVersion: 2.1.0\n',
      '.venv/lib/python3.12/site-packages/pay_kit-2.1.0.dist-info/RECORD': 'pay/__init__.py,,\n',
      '.venv/lib/python3.12/site-packages/pay/__init__.py': 'class Client:\n    def charge(self): pass\n',
      'app.py':
        'from pay import Client as C\nclient = C()\nclient.charge()\nclient.invent()\nfrom pay import load\nrow = load()\nrow.ours\n',
    },
    { Client: 1, charge: 2, invent: null, load: null },
  ],
  [
    'example.com/pay',
    {
      'vendor/modules.txt': '# example.com/pay 2.1.0\n',
      'vendor/example.com/pay/pay.go': 'package pay\nfunc New() {}\nfunc (c *Client) Charge() {}\n',
      'main.go': 'package main\nimport "example.com/pay"\nfunc main() { c := pay.New(); c.Charge() }\n',
    },
    { New: 2, Charge: 3 },
  ],
  [
    'acme/pay',
    {
      'vendor/composer/installed.json': {
        packages: [{ name: 'acme/pay', version: '2.1.0', autoload: { 'psr-4': { 'Acme\\': 'src' } } }],
      },
      'vendor/acme/pay/src/Client.php': '<?php\nclass Client {\n  public function charge() {}\n}',
      'app.php': '<?php use Acme\\Client; $c = new Client(); $c->charge();',
    },
    { Client: 2, charge: 3 },
  ],
  [
    'pay',
    {
      'vendor/bundle/ruby/3.3.0/gems/pay-2.1.0/lib/pay.rb': 'module Pay\n  def self.charge; end\nend',
      'app.rb': 'Pay.charge(1)',
    },
    { charge: 2 },
  ],
])('reads %s from its installation directory', async (name, files, uses) => {
  const result = await readPackage(createTestRepository(files), name);
  expect([result.installed.version, formatUses(result)]).toEqual(['2.1.0', uses]);
});

it('reports a declared package that is not installed as a gap, and rejects a path as a name', async () => {
  const repository = createTestRepository({ 'package.json': INSTALLED_PACKAGE_FILES['package.json'] });
  expect(await readPackage(repository, 'pay')).toMatchObject({
    installed: null,
    gaps: [{ file: 'package.json', line: 3 }],
  });
  await expect(readPackage(repository, 'pay/../../x')).rejects.toMatchObject({ exitCode: 2 });
});

it("gives no card to the repository's own linked package", async () => {
  const repository = createTestRepository({
    'packages/own/package.json': { version: '1.0.0' },
    'node_modules/.keep': '',
  });
  symlinkSync(join(repository.root, 'packages/own'), join(repository.root, 'node_modules/own'), 'junction');
  expect((await readPackage(repository, 'own', { use: ['a', 'b', 'c'] })).card.worthy).toBe(false);
});

it.each([
  [{ usedCount: 2, exposedCount: 50 }, false],
  [{ usedCount: 3 }, true],
  [{ usedCount: 1, exposedCount: 51 }, true],
  [{ usedCount: 0, exposedCount: 51 }, false],
  [{ hallucinated: true }, true],
  [{ insufficientDocs: true }, true],
  [{ external: false, used: 9, hallucinated: true }, false],
])('the threshold for %j is %s', (input, worthy) => {
  expect(
    evaluateCardThreshold({
      external: true,
      usedCount: 0,
      exposedCount: 0,
      hallucinated: false,
      insufficientDocs: false,
      ...input,
    }).worthy,
  ).toBe(worthy);
});

it('treats neither a default nor the rest element of a destructured require as an export', async () => {
  const files = {
    ...INSTALLED_PACKAGE_FILES,
    'src/app.ts': "const { verify = 'canary', ...others } = require('pay');",
  };
  expect(formatUses(await readPackage(createTestRepository(files), 'pay'))).toEqual({ verify: 2 });
});

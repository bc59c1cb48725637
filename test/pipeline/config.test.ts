import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readConfig } from '../../src/pipeline/config.ts';
import { createTempDirectory } from '../support/directories.ts';

const readConfigText = (content) => readConfig(createTempDirectory({ '.stocktake.yaml': content }));
const SAMPLE =
  'stacks:\n  - name: prod\n    root: infra\\prod\n    project: 123456\nignore:\n  - name: "tmp-*"\n    reason: Scratch\n    expires: 2027-01-31\ncost_centers:\n';

it.each([
  ['as typed', SAMPLE],
  ['with a byte order mark and CRLF', `\ufeff${SAMPLE.replaceAll('\n', '\r\n')}`],
  ['with old line ends and no-break spaces', SAMPLE.replaceAll('\n', '\r').replaceAll(' ', '\u00a0')],
  ['in UTF-16', Buffer.from(`\ufeff${SAMPLE}`, 'utf16le')],
])('reads a file %s', async (_, content) => {
  expect(await readConfigText(content)).toEqual({
    stacks: [{ name: 'prod', root: 'infra/prod', project: '123456', var_files: [] }],
    ignore: [{ name: 'tmp-*', reason: 'Scratch', expires: '2027-01-31', line: 6 }],
    cost_centers: {},
    closed_accounts: {},
  });
});

it('takes a file of comments as no settings', async () => {
  expect(await readConfigText('# nothing yet\n')).toEqual({
    stacks: [],
    ignore: [],
    cost_centers: {},
    closed_accounts: {},
  });
});

it.each([
  ['ignore: []\nconsent: [gcp]', ':2: consent: this file can never give consent or set an endpoint'],
  ['endpoint: https://example.com', ':1: endpoint: this file can never give consent'],
  ['ignore:\n  - reason: x\n    nmae: a', ':3: ignore[0].nmae is not a known key'],
  ['ignore:\n  - name: a', ':2: ignore[0].reason is required'],
  ['ignore:\n  - reason: x\n    expires: 01/02/2027', ':3: ignore[0].expires must be a date as YYYY-MM-DD'],
  ['ignore:\n  - reason: x\n    name: *-tmp', ':3: is not valid YAML: put a pattern that starts with * in quotes'],
  ['ignore:\n  - reason: x\n    name:', ':3: ignore[0].name must be text'],
  ['ignore: x', ':1: ignore must be a list'],
  ['stacks:\n\t- name: a', ':2: is not valid YAML'],
  ['stacks:\n  - name: a\n    root: ../other', ':3: root must be a relative path inside the workspace'],
  ['stacks:\n  - name: a\n    root: .\n    state: /etc/hosts', ':4: state must be a relative path'],
  ['stacks:\n  - {name: a, root: ., var_files: ["C:\\\\x.tfvars"]}', ':2: var_files must be a relative path'],
  ['stacks:\n  - {name: a, root: .}\n  - {name: a, root: b}', ':3: two stacks are named a'],
])('refuses %j, naming the line', (content, message) =>
  expect(readConfigText(content)).rejects.toThrow(`.stocktake.yaml${message}`),
);

it('refuses a path that leaves the workspace through a link', async () => {
  const workspace = createTempDirectory({ '.stocktake.yaml': 'stacks:\n  - {name: a, root: linked}' });
  symlinkSync(createTempDirectory(), join(workspace, 'linked'));
  await expect(readConfig(workspace)).rejects.toThrow('inside the workspace');
});

import { expect, it } from 'vitest';
import { loadMessageTemplates } from '../../src/api/message-templates.ts';
import { Message, readMessage } from '../../src/model/message.ts';
import { renderStoredMessage } from '../../src/text/message-templates.ts';
import { createTempDirectory } from '../support/directories.ts';
import { readTerraformDirectory } from './support/read.ts';
import { buildStateFromAttributes } from './support/state.ts';
import { buildTopicBlock } from './support/workspace.ts';

it('gives every blocker, note and diagnostic a code, and puts no name of the user in a term', async () => {
  const directory = createTempDirectory({
    'acme remote/main.tf': `terraform {\n backend "acme" {}\n}\nmodule "acme" {\n source = "acme/db/google"\n}\n`,
    'acme-broken/main.tf': `variable "acme" {}\n${buildTopicBlock('acme', 'var.acme')}${buildTopicBlock('acme')}${buildTopicBlock('b', '=')}`,
    'acme-broken/acme.tfvars': 'acme = "acme"',
    'acme-encrypted/main.tf': buildTopicBlock('acme', '[][0]'),
    'acme-encrypted/terraform.tfstate': { encrypted_data: '' },
    'acme-moved/main.tf': `${buildTopicBlock('new')}moved {\n from = google_pubsub_topic.acme\n to = google_pubsub_topic.new\n}\n`,
    'acme-moved/terraform.tfstate': buildStateFromAttributes({ 'google_pubsub_topic.acme': { $status: 'tainted' } }),
    'acme-moved/terraform.tfstate.d/acme/terraform.tfstate': buildStateFromAttributes({
      'google_pubsub_topic.acme': {},
    }),
    'acme-unit/terragrunt.hcl': 'terraform {\n source = "git::acme"\n}\n',
  });
  const { blockers, resources, diagnostics } = await readTerraformDirectory(directory);
  const messages = [
    ...blockers.flatMap(({ message, advice }) => [message, advice]),
    ...resources.flatMap(({ notes, assumption }) => [...notes, ...(assumption ? [assumption.note] : [])]),
    ...diagnostics.map((diagnostic) => readMessage(diagnostic, 'message')),
  ];
  expect(messages.filter((message) => !(message instanceof Message))).toEqual([]);

  const templates = await loadMessageTemplates();
  const anonymized = (messages as Message[]).map((message) =>
    renderStoredMessage(message.toStored(), templates, (value, kind) => (kind === 'term' ? value : 'X')),
  );
  expect(anonymized.join('\n')).not.toContain('acme');
  expect(anonymized).toEqual(
    expect.arrayContaining([
      'The state of X is in a remote backend (X) and was not read.',
      'Download it with terraform get, or give the state: terraform state pull | stocktake capture state --stack "X"',
      'Decrypt it in memory with: tofu state pull | stocktake capture state --stack X',
      'The state has it as X until the next apply.',
      'The state of the workspace X is not compared.',
    ]),
  );
});

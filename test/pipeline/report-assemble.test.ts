import { expect, it } from 'vitest';
import type { Artifacts } from '../../src/model/artifacts.ts';
import { parseCliManifest } from '../../src/pipeline/report-assemble.ts';

it("knows a capture as Heroku's by its commands, beside Terraform for Google Cloud", () => {
  const manifest = { captures: [{ command: 'heroku apps --all --json', file: 'apps.json', status: 'ok' }] };
  expect(parseCliManifest(manifest, { gcpInventory: {} } as Artifacts).source.provider).toBe('heroku');
});

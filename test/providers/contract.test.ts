import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadAllowlist } from '../../src/allowlist/calls.ts';
import { loadMessageTemplates } from '../../src/api/message-templates.ts';
import { prepareCapture } from '../../src/api/prepare-capture.ts';
import { resolvePackagePath } from '../../src/model/package.ts';
import { CLOUDS, getCloudForType, PROVIDERS } from '../../src/model/provider.ts';
import { PROVIDER_MODULES } from '../../src/providers/registry.ts';
import { openCaptures } from '../../src/run/captures.ts';
import { TEMPLATES } from '../../src/text/message-templates.ts';
import { createFakeClock } from '../support/clock.ts';
import { createTempDirectory } from '../support/directories.ts';

const NO_TERRAFORM = {
  roots: [],
  resources: [],
  blockers: [],
  diagnostics: [],
  files: [],
  names: [],
  environmentNames: [],
};

it('registers every provider directory, in the order of the model', () => {
  const entries = readdirSync(resolvePackagePath('src/providers'), { withFileTypes: true });
  const directories = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  expect(PROVIDER_MODULES.map(({ id }) => id)).toEqual(PROVIDERS);
  expect(directories.sort()).toEqual(PROVIDERS.toSorted());
});

describe.each(PROVIDER_MODULES)('$title', (provider) => {
  const { id } = provider;

  it('plans allowlisted calls without reading a credential', async () => {
    const env = new Proxy(
      {},
      {
        get: (_, name) =>
          /TOKEN|KEY|CREDENTIALS/.test(String(name)) ? expect.fail(`${String(name)} was read`) : undefined,
      },
    );
    const planned = await prepareCapture(id, { env, clock: createFakeClock(), projects: ['shop'] });
    const allowedIds = [...loadAllowlist(id).calls.keys()];
    expect(planned.plan.calls.length).toBeGreaterThan(0);
    expect(allowedIds).toEqual(expect.arrayContaining(planned.plan.calls.map((call) => call.id)));
    expect(await planned.requestConsent()).toEqual({ agreed: false, how: 'not_asked' });
  });

  it('has Terraform hints, declared scopes and an analyzer exactly when it is a cloud', () => {
    const parts = [provider.terraform, provider.listDeclaredScopes, provider.loadAnalyzer];
    expect(parts.map((part) => part !== undefined)).toEqual(parts.map(() => CLOUDS.includes(id)));
    if (provider.terraform) expect(getCloudForType(`${provider.terraform.name}_thing`)).toBe(id);
    else expect(provider.isInUse({ env: {}, code: {} })).toBe(false);
  });

  it.runIf(provider.loadAnalyzer)('reports an empty run as not captured, and not as empty', async () => {
    const analyze = await provider.loadAnalyzer();
    expect(analyze(openCaptures(createTempDirectory()), NO_TERRAFORM).driftInput).toMatchObject({
      provider: id,
      captured: false,
      live: [],
    });
  });

  it('names itself in its presenter and its spend source', async () => {
    expect([provider.presenter.provider, (await provider.loadSpendSource()).provider]).toEqual([id, id]);
  });

  it('has message codes in its own namespace, each defined once', async () => {
    const codes = (await provider.loadMessageCatalogs()).flatMap((catalog) => [...catalog[TEMPLATES].keys()]);
    const templates = await loadMessageTemplates();
    expect(codes.filter((code) => !code.startsWith(`${id}.`) || !templates.has(code))).toEqual([]);
    expect(new Set(codes).size).toBe(codes.length);
  });

  it.runIf(provider.loadScriptGenerator)('generates a capture script for each shell', async () => {
    const generateScript = await provider.loadScriptGenerator();
    for (const shell of ['bash', 'powershell']) expect(generateScript(shell)).toContain('manifest.json');
  });
});

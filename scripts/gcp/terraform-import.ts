import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Json, JsonObject } from '../../src/model/json.ts';
import { SAMPLE_GRANT } from './provider-responses.ts';

export interface TerraformImportRequest {
  address: string;
  id: string;
}

export interface TerraformImportResult {
  /** The attributes that the provider read, by address. */
  states: Map<string, JsonObject>;
  /** The configuration that Terraform generated for them. */
  source: string;
  errors: { address: string | null; summary: string }[];
}

/**
 * Has real Terraform import each resource from a loopback server. Every endpoint of the provider, the proxy variables
 * and the metadata host point at that server, which refuses whatever it has no response for.
 */
export async function importResources(
  imports: TerraformImportRequest[],
  responses: Map<string, Json>,
  endpoints: string[],
  directory: string,
): Promise<TerraformImportResult> {
  const unmatchedPaths: string[] = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent((request.url ?? '').split('?')[0]!);
    const steps = path.split('/');
    const policy = { etag: 'AA==', bindings: [{ role: SAMPLE_GRANT.role, members: [SAMPLE_GRANT.member] }] };
    const findResponse = (text: string): Json | undefined =>
      steps
        .map((_, index) => responses.get(text.split('/').slice(index).join('/')))
        .find((responseBody) => responseBody !== undefined);
    const resourcePath = path.replace(/[:/](?:getIamPolicy|iam)$/, '');
    const responseBody = resourcePath === path ? findResponse(path) : findResponse(resourcePath) && policy;
    if (!responseBody) unmatchedPaths.push(path);
    response.writeHead(responseBody ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(responseBody ?? { error: { code: 404, message: `No response for ${path}` } }));
  });
  server.on('connect', (_request, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = {
    PATH: process.env.PATH,
    HOME: directory,
    TF_CLI_CONFIG_FILE: process.env.TF_CLI_CONFIG_FILE,
    CHECKPOINT_DISABLE: '1',
    GOOGLE_OAUTH_ACCESS_TOKEN: 'not-a-token',
    GCE_METADATA_HOST: host,
    HTTP_PROXY: `http://${host}`,
    HTTPS_PROXY: `http://${host}`,
  };
  const runTerraform = (...args: string[]): Promise<string> =>
    new Promise((resolve, reject) => {
      const child = spawn('terraform', args, {
        cwd: directory,
        env,
        timeout: 300_000,
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      const chunks: Buffer[] = [];
      child.stdout.on('data', (chunk) => chunks.push(chunk));
      child.on('error', reject).on('close', () => resolve(Buffer.concat(chunks).toString()));
    });

  mkdirSync(directory, { recursive: true });
  const generatedPath = join(directory, 'generated.tf');
  for (const file of [generatedPath, join(directory, 'plan')]) rmSync(file, { force: true });
  const settings = endpoints.map(
    (name) => `  ${name} = "http://${host}/${name.replace('_custom_endpoint', '')}/v1/"\n`,
  );
  const blocks = imports.map(
    ({ address, id }) => `import {\n  provider = google\n  to = ${address}\n  id = ${JSON.stringify(id)}\n}\n`,
  );
  writeFileSync(
    join(directory, 'main.tf'),
    `provider "google" {\n  project = "elsewhere"\n${settings.join('')}}\n${blocks.join('')}`,
  );
  try {
    await runTerraform('init');
    const log = await runTerraform('plan', '-json', '-generate-config-out=generated.tf', '-out=plan');
    const errors = log
      .split('\n')
      .flatMap((line) => (line.startsWith('{') ? [JSON.parse(line).diagnostic] : []))
      .filter((diagnostic) => diagnostic?.severity === 'error')
      .map(({ address = null, summary, detail }) => ({ address, summary: `${summary} ${detail}`.slice(0, 300) }));
    const source = existsSync(generatedPath) ? readFileSync(generatedPath, 'utf8') : '';
    const plan = JSON.parse((await runTerraform('show', '-json', 'plan')) || '{}');
    const resources: { address: string; values: JsonObject }[] = plan.prior_state?.values?.root_module?.resources ?? [];
    return { states: new Map(resources.map(({ address, values }) => [address, values])), source, errors };
  } finally {
    server.close();
    writeFileSync(join(directory, 'unanswered.txt'), unmatchedPaths.join('\n'));
  }
}

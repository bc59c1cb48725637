// Applies test/terraform/fixtures/applied/before against a mock of Cloud Storage and Pub/Sub, and records its
// state, the state as `show -json` prints it, and the plan that leads on to `after`.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openSandbox } from './sandbox.ts';

const APPLIED = fileURLToPath(new URL('../../test/terraform/fixtures/applied', import.meta.url));
const IMPORTED_TOPIC = 'projects/shop-prod/topics/adopted';
const objects = new Map<string, object>([[`/pubsub/v1/${IMPORTED_TOPIC}`, { name: IMPORTED_TOPIC }]]);

const handleRequest: RequestListener = async (request, response) => {
  const { pathname } = new URL(request.url!, 'http://loopback');
  const requestBody = JSON.parse(Buffer.concat(await request.toArray()).toString() || '{}');
  let path = pathname;
  if (request.method === 'POST' && pathname === '/storage/v1/b') {
    path = `${pathname}/${requestBody.name}`;
    const selfLink = `https://www.googleapis.com${path}`;
    objects.set(path, {
      ...requestBody,
      id: requestBody.name,
      selfLink,
      location: requestBody.location.toUpperCase(),
      projectNumber: '123456789012',
    });
  } else if (request.method === 'PUT') objects.set(path, { ...requestBody, name: path.replace('/pubsub/v1/', '') });
  const status = objects.has(path) ? 200 : /^\/(?:storage|pubsub)\//.test(path) ? 404 : 403;
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(objects.get(path) ?? {}));
};

const sandbox = await openSandbox(handleRequest);
try {
  const directory = sandbox.copy(join(APPLIED, 'before'));
  const endpoints = {
    storage_custom_endpoint: `${sandbox.url}/storage/v1/`,
    pubsub_custom_endpoint: `${sandbox.url}/pubsub/v1/`,
  };
  writeFileSync(join(directory, 'override.tf.json'), JSON.stringify({ provider: { google: endpoints } }));
  const runTerraform = (...args: string[]) => sandbox.run(directory, args);
  const saveFixture = (name: string, text: string) =>
    writeFileSync(join(APPLIED, name), text.replaceAll(sandbox.url, 'http://127.0.0.1'));

  await runTerraform('init');
  await runTerraform('apply', '-auto-approve');
  await runTerraform('taint', 'google_storage_bucket.files["logs"]');
  saveFixture('state.json', readFileSync(join(directory, 'terraform.tfstate'), 'utf8'));
  saveFixture('shown-state.json', await runTerraform('show', '-json'));
  cpSync(join(APPLIED, 'after'), directory, { recursive: true });
  await runTerraform('plan', '-out=saved.plan');
  saveFixture('plan.json', await runTerraform('show', '-json', 'saved.plan'));
} finally {
  sandbox.close();
}

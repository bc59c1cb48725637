import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export interface TerraformSandbox {
  /** The loopback server that gets every request Terraform makes. */
  url: string;
  /** A scratch copy of a directory. */
  copy(directory: string): string;
  run(directory: string, args: string[], input?: string): Promise<string>;
  close(): void;
}

const rejectRequest: RequestListener = (_request, response) => response.writeHead(403).end();

/**
 * Runs the program in TERRAFORM (default `terraform`) with no account and no network. Providers come from the directory
 * in TERRAFORM_MIRROR. The Google provider asks the metadata server even when it has a token, so that is sent to
 * loopback too.
 */
export async function openSandbox(handleRequest: RequestListener = rejectRequest): Promise<TerraformSandbox> {
  const home = mkdtempSync(join(tmpdir(), 'stocktake-terraform-'));
  const server = createServer(handleRequest).on('connect', (_request, socket) =>
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'),
  );
  await new Promise<void>((onListening) => server.listen(0, '127.0.0.1', onListening));
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const mirror = JSON.stringify(resolve(process.env.TERRAFORM_MIRROR ?? home));
  writeFileSync(
    join(home, 'terraformrc'),
    `provider_installation {\n  filesystem_mirror {\n    path = ${mirror}\n  }\n}\n`,
  );
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TF_CLI_CONFIG_FILE: join(home, 'terraformrc'),
    TF_CLI_ARGS: '-no-color',
    TF_INPUT: '0',
    CHECKPOINT_DISABLE: '1',
    GOOGLE_OAUTH_ACCESS_TOKEN: 'fake-token',
    METADATA_SERVER_DETECTION: 'none',
    GCE_METADATA_HOST: host,
    HTTP_PROXY: `http://${host}`,
    HTTPS_PROXY: `http://${host}`,
  };

  return {
    url: `http://${host}`,
    copy(directory) {
      const copy = mkdtempSync(join(home, 'copy-'));
      cpSync(directory, copy, { recursive: true, verbatimSymlinks: true });
      return copy;
    },
    run: (cwd, args, input) =>
      new Promise((resolveRun, rejectRun) => {
        const options = { cwd, env, maxBuffer: 1 << 29, timeout: 300_000 };
        const child = execFile(process.env.TERRAFORM ?? 'terraform', args, options, (error, stdout, stderr) =>
          error ? rejectRun(new Error(`${args[0]} failed: ${stderr || error.message}`)) : resolveRun(stdout),
        );
        child.stdin!.on('error', () => {}).end(input);
      }),
    close() {
      server.close();
      server.closeAllConnections();
      rmSync(home, { recursive: true, force: true });
    },
  };
}

import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { prepareCapture } from '../../../../src/api/prepare-capture.ts';
import { findNetrcPassword } from '../../../../src/providers/heroku/collect/netrc.ts';
import { createTempDirectory } from '../../../support/directories.ts';
import { captureAccount } from '../drift/audit.ts';

const buildNetrc = (token: string) => `machine api.heroku.com\n  login deploy@example.com\n  password ${token}\n`;

/** A home directory with a stub of the CLI, which records the environment that it was given. */
function createHomeEnvironment(files: Record<string, string>, cliToken?: string) {
  const cli = `#!/bin/sh\nexport -p > "$HOME/asked"\necho 'token will expire soon' >&2\necho ${cliToken}\n`;
  const directory = createTempDirectory({ ...files, ...(cliToken && { 'bin/heroku': cli }) });
  if (cliToken) chmodSync(join(directory, 'bin/heroku'), 0o755);
  return { HOME: directory, PATH: join(directory, 'bin') };
}

async function getSentTokens(env: Record<string, string>, token: string) {
  const { requests, source } = await captureAccount({}, { env, heroku: { token } });
  expect(source.status).toBe('complete');
  return [...new Set(requests.map(({ headers }) => headers.authorization?.slice('Bearer '.length)))];
}

describe.skipIf(process.platform === 'win32')('finding the credential', () => {
  it('takes HEROKU_API_KEY first, without the line end that a file gave it', async () => {
    const env = {
      ...createHomeEnvironment({ '.netrc': buildNetrc('saved') }, 'keychain'),
      HEROKU_API_KEY: 'given\r\n',
    };
    expect(await getSentTokens(env, 'given')).toEqual(['given']);
  });

  it('takes netrc next, and does not start the CLI', async () => {
    const env = createHomeEnvironment({ '.netrc': buildNetrc('saved') }, 'keychain');
    expect(await getSentTokens(env, 'saved')).toEqual(['saved']);
    expect(existsSync(join(env.HOME, 'asked'))).toBe(false);
  });

  it('asks the CLI when the token in netrc has expired', async () => {
    expect(
      await getSentTokens(createHomeEnvironment({ '.netrc': buildNetrc('expired') }, 'keychain'), 'keychain'),
    ).toEqual(['expired', 'keychain']);
  });

  it('leaves an encrypted netrc to the CLI, and hides from it what would log or redirect the token', async () => {
    const env = {
      ...createHomeEnvironment({ '.netrc': buildNetrc('old'), '.netrc.gpg': '' }, 'keychain'),
      DEBUG: '*',
      HEROKU_HOST: 'http://127.0.0.1:1',
    };
    expect(await getSentTokens(env, 'keychain')).toEqual(['keychain']);
    expect(readFileSync(join(env.HOME, 'asked'), 'utf8')).not.toMatch(/DEBUG|HEROKU_HOST/);
  });

  it.each([
    'HEROKU_DISABLE_AUTOUPDATE=1',
    'HEROKU_SKIP_NEW_VERSION_CHECK=1',
    'HEROKU_SKIP_ANALYTICS=1',
    'DISABLE_TELEMETRY=true',
  ])('keeps the CLI to its one request with %s', async (setting) => {
    const env = createHomeEnvironment({}, 'keychain');
    await getSentTokens(env, 'keychain');
    expect(readFileSync(join(env.HOME, 'asked'), 'utf8').replace(/['"]/g, '')).toContain(setting);
  });

  it('says how to supply one when there is none', async () => {
    await expect(captureAccount({}, { env: createHomeEnvironment({}) })).rejects.toThrow(
      /heroku login.*HEROKU_API_KEY/,
    );
  });

  it('refuses a token that cannot stand in a header, without quoting it', async () => {
    const error = await captureAccount({}, { env: { HEROKU_API_KEY: 'hunter2\nsecond' } }).catch((each) => each);
    expect(error.message).toMatch(/^HEROKU_API_KEY holds/);
    expect(error.message).not.toContain('hunter2');
  });

  it('looks for none before consent', async () => {
    const env = createHomeEnvironment({}, 'keychain');
    expect(await (await prepareCapture('heroku', { env })).requestConsent()).toEqual({
      agreed: false,
      how: 'not_asked',
    });
    expect(existsSync(join(env.HOME, 'asked'))).toBe(false);
  });
});

describe('netrc', () => {
  it.each([
    ['on one line', 'machine git.heroku.com login a password no\nmachine api.heroku.com login a password yes', 'yes'],
    ['with CRLF and tabs', 'machine api.heroku.com\r\n\tpassword yes\r\n\tlogin a\r\n', 'yes'],
    ['past comments', '# machine api.heroku.com password no\nmachine api.heroku.com # mine\npassword yes', 'yes'],
    ['quoted', 'machine api.heroku.com password "y\\"es"', 'y"es'],
    ['that starts with #', 'machine api.heroku.com password #yes', '#yes'],
    ['past a macro', 'macdef init\nmachine api.heroku.com password no\n\nmachine api.heroku.com password yes', 'yes'],
    ['past a login named password', 'machine api.heroku.com login password password yes', 'yes'],
    ['never from the next machine', 'machine api.heroku.com login a\nmachine example.com password no', null],
    ['never from the default entry', 'machine api.heroku.com login a\ndefault login a password no', null],
  ])('gives the password %s', (_, text, password) => {
    expect(findNetrcPassword(text, 'api.heroku.com')).toBe(password);
  });
});

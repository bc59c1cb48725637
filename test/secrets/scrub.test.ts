import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { maskCommand } from '../../src/secrets/command.ts';
import { getCertificateFingerprint, redactUrl, reduceUrlToHost } from '../../src/secrets/url.ts';
import { scrubMessage } from '../../src/secrets/words.ts';

describe('a URL cut to its host', () => {
  it.each([
    ['https://user:hunter2@logs.example.com:8443/drain/hunter2?key=hunter2#hunter2', 'https://logs.example.com:8443'],
    ['syslog+tls://logs.example.com:6514', 'syslog+tls://logs.example.com:6514'],
    ['jdbc:postgresql://db.example.com/app?password=hunter2', 'jdbc:postgresql://db.example.com'],
    ['https://u:hunter2@x@[::1]:80/', 'https://[::1]:80'],
    ['collector.example.com:4317', 'collector.example.com:4317'],
    ['https://hunter2:12/34@example.com', '[REDACTED]'],
    ['https://hunter2/x@example.com', '[REDACTED]'],
    ['hunter2', '[REDACTED]'],
  ])('%s', (url, expected) => expect(reduceUrlToHost(url)).toBe(expected));
});

it('retains the path of a buildpack and drops its credentials', () => {
  expect(redactUrl('https://token:x@github.com/acme/pack.git?t=1#main')).toBe('https://github.com/acme/pack.git');
  expect(redactUrl('/~ops/health?key=x#y')).toBe('/~ops/health');
  expect(redactUrl('heroku/ruby')).toBe('heroku/ruby');
  expect(redactUrl('urn:buildpack:heroku/ruby')).toBe('urn:buildpack:heroku/ruby');
});

it('retains a fingerprint of a chain, and nothing of a key that was pasted into it', () => {
  const key = '-----BEGIN PRIVATE KEY-----\nc2VjcmV0\n-----END PRIVATE KEY-----\n';
  const fingerprint = getCertificateFingerprint(
    `${key}-----BEGIN CERTIFICATE-----\r\nYWJj\r\n-----END CERTIFICATE-----`,
  );
  expect(fingerprint).toBe('sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
  expect(getCertificateFingerprint(fingerprint)).toBe(fingerprint);
  expect(getCertificateFingerprint(key)).toBe('[REDACTED]');
});

describe('a process command', () => {
  it.each([
    'bundle exec puma -C config/puma.rb',
    'bundle exec rails server -p $PORT -e $RAILS_ENV',
    'gunicorn storefront.wsgi:application --workers 4 --log-file -',
    'node dist/workers/invoice-mailer.js && echo done',
    'bundle exec rake db:migrate:with_data',
    'uvicorn main:app --port=${PORT} -p 8080',
    'java -jar target/billing-service-1.0.0-SNAPSHOT.jar',
    'celery -A tasks worker --token $API_TOKEN',
  ])('is retained unchanged: %s', (command) => expect(maskCommand(command)).toBe(command));

  it.each([
    ['API_KEY=hunter2 node app.js', 'API_KEY=[REDACTED] node app.js'],
    ['java -Ddb.pass=hunter2 -jar a.jar', 'java -Ddb.pass=[REDACTED] -jar a.jar'],
    ['run --password hunter2 --verbose', 'run --password [REDACTED] --verbose'],
    ['run --api-key=hunter2', 'run --api-key=[REDACTED]'],
    ['run --secret -hunter2', 'run --secret [REDACTED]'],
    ['run --token \\\n  hunter2', 'run --token \\\n  [REDACTED]'],
    ['sh -c "echo hunter2 twice"', 'sh -c [REDACTED]'],
    ["sh -c 'left open hunter2", 'sh -c [REDACTED]'],
    ['A="hunter2 and more" run', 'A=[REDACTED] run'],
    ['worker redis://:hunter2@cache.example.com:6379/hunter2', 'worker redis://cache.example.com:6379'],
    ['mysql -uroot -phunter2', 'mysql -u[REDACTED] -p[REDACTED]'],
    ['curl -u admin:hunter2 example.com', 'curl -u [REDACTED] example.com'],
    ['connect admin:hunter2@db', 'connect [REDACTED]'],
    ['run ${TOKEN:-hunter2}', 'run [REDACTED]'],
    ['run sk_live_4eC39HqLyjWDarjtT1zdp7dc', 'run [REDACTED]'],
    ['run 01234567-89ab-cdef-0123-456789abcdef', 'run [REDACTED]'],
    ['run wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY', 'run [REDACTED]'],
  ])('is masked: %s', (command, expected) => expect(maskCommand(command)).toBe(expected));

  it('is unchanged by masking it again', async () => {
    const word = fc.oneof(
      fc.string({ maxLength: 20 }),
      fc.constantFrom('--token', '-p', '-px', 'A=b', '"', 'https://a:b@c.d/e'),
    );
    await fc.assert(
      fc.property(fc.array(word), (words) => {
        const once = maskCommand(words.join(' '));
        expect(maskCommand(once)).toBe(once);
      }),
      { seed: 2, numRuns: 2000 },
    );
  });
});

describe('an error message', () => {
  it('retains its prose', () => {
    expect(scrubMessage("You don't have access to the app storefront.\n")).toBe(
      'You don’t have access to the app storefront.',
    );
  });

  it('loses credentials, quoted text, URL paths and terminal escapes', () => {
    const message = 'Bad tok3n, "hunter2" at https://example.com/hunter2 password: hunter2 Bearer hunter2 \u001b[2J';
    expect(scrubMessage(message, ['tok3n'])).toBe(
      'Bad [REDACTED], [REDACTED] at https://example.com password: [REDACTED] Bearer [REDACTED] [2J',
    );
  });

  it('is cut to a line', () => expect(scrubMessage('word '.repeat(10_000))).toHaveLength(401));
});

it.each([
  ['app --token:hunter2', 'app --token:[REDACTED]'],
  ['app /password:hunter2', 'app /password:[REDACTED]'],
  ['app password:hunter2', 'app password:[REDACTED]'],
  ['app --pw hunter2 --pin 1234', 'app --pw [REDACTED] --pin [REDACTED]'],
  ['redis-cli -p 6379 -a 12345', 'redis-cli -p 6379 -a [REDACTED]'],
  ['ngrok authtoken hunter2', 'ngrok [REDACTED] [REDACTED]'],
  ['curl hooks.slack.com/services/T0/B0/abcd', 'curl hooks.slack.com'],
  ['rake sessions:clear', 'rake sessions:clear'],
  ['python -u worker.py', 'python -u worker.py'],
  ['gunicorn app:app -k uvicorn.workers.UvicornWorker', 'gunicorn app:app -k uvicorn.workers.UvicornWorker'],
])('stores the command %s as %s, and again the same', (command, stored) => {
  expect(maskCommand(command)).toBe(stored);
  expect(maskCommand(stored)).toBe(stored);
});

it('retains no part of a password that has both an @ and a /', () => {
  const url = 'postgres://app:one@two/three@db.example.com/shop';
  expect([reduceUrlToHost(url), redactUrl(url)]).toEqual(['[REDACTED]', '[REDACTED]']);
  expect(redactUrl('https://app:one@registry.example.com/@scope/a')).toBe('https://registry.example.com/@scope/a');
});

it('retains no part of a credential that lies across the index at which a long message is truncated', () => {
  expect(scrubMessage(`"${'x'.repeat(3985)}" hunter2hunter2hunter2`, ['hunter2hunter2hunter2'])).toBe(
    '[REDACTED] [REDACTED]',
  );
});

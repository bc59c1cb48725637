import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { maskCommand } from '../../src/secrets/command.ts';
import { maskDescription, maskLabel, maskProse } from '../../src/secrets/free-text.ts';
import { maskQuery } from '../../src/secrets/query.ts';

describe('free text', () => {
  it.each([
    ['npm start', 'npm start'],
    ['bundle exec puma -C config/puma.rb', 'bundle exec puma -C config/puma.rb'],
    ['bin/mailer Wint3rPw', 'bin/mailer [REDACTED]'],
    ['bin/sync plum-gecko-anvil', 'bin/sync [REDACTED]'],
    ['bin/sync -q plum-gecko-anvil -p 48213', 'bin/sync -q [REDACTED] -p [REDACTED]'],
    ['bundle exec sidekiq -q billing', 'bundle exec sidekiq -q billing'],
    ['sqlplus scott/pw@db', 'sqlplus [REDACTED]'],
  ])('retains the structure of the command %s', (command, expected) => {
    expect(maskCommand(command)).toBe(expected);
  });

  it('masks a label by its key and retains an ordinary one', () => {
    expect([maskLabel('db_password', 'plum'), maskLabel('team', 'payments')]).toEqual(['[REDACTED]', 'payments']);
  });

  it('masks the searched text of a log filter and retains its resource type', () => {
    const masked = maskQuery('resource.type="gce_instance" AND textPayload:"plum gecko"');
    expect(masked).toContain('resource.type="gce_instance"');
    expect(masked).not.toMatch(/plum|gecko/);
  });

  it('masks a password that prose states, and retains the sentence beside it', () => {
    const masked = maskProse('The service sends invoices. The admin password is plum-gecko.');
    expect(masked).toContain('The service sends invoices.');
    expect(masked).not.toContain('plum');
  });

  it.each([
    'The admin passwords are plum.',
    'Staging admin login is admin / plum',
    'Ask for the admin password. It is plum.',
  ])('masks the credential in "%s"', (prose) => expect(maskProse(prose)).not.toContain('plum'));

  it('masks the label dbpass and retains the label bypass', () => {
    expect([maskLabel('dbpass', 'plum'), maskLabel('bypass', 'cache')]).toEqual(['[REDACTED]', 'cache']);
  });

  // Older captures are masked again when they are read, and both sides of a comparison must then still agree.
  it.each([maskCommand, maskQuery, maskDescription])('%o is idempotent', async (mask) => {
    const word = fc.constantFrom(
      ...'npm start bin/x --token --port=80 A=b $PORT && AND severity>=ERROR logName:"a" "plum" plum a/b@c'.split(' '),
    );
    await fc.assert(
      fc.property(fc.array(word, { maxLength: 8 }), (words) => {
        const once = mask(words.join(' '));
        expect(mask(once)).toBe(once);
      }),
      { seed: 15, numRuns: 500 },
    );
  });
});

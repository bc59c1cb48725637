import { expect, it } from 'vitest';
import { readMessage, readMessageList, withMessages } from '../../src/model/message.ts';
import { defineMessages, renderStoredMessage, TEMPLATES } from '../../src/text/message-templates.ts';

const MESSAGES = defineMessages('sample', {
  callDenied: '{call:term} was denied in {project}: {cause:message}',
  vendorError: 'it said {text:text}',
  appsAbsent: '{total:count|app} absent: {apps:list|2}',
});
const denied = MESSAGES.callDenied({
  call: 'list',
  project: 'shop',
  cause: MESSAGES.vendorError({ text: '{project} $&' }),
});
const replaceValue = (value, kind) => (kind === 'term' ? value : `<${kind}>`);

it('renders counts, lists and nested messages, and leaves braces in a value alone', () => {
  expect(denied.text).toBe('list was denied in shop: it said {project} $&');
  expect(String(MESSAGES.appsAbsent({ total: 3, apps: ['a', 'b', 'c'] }))).toBe('3 apps absent: a, b and 1 more');
});

it('stores only the parameters that the template shows', () => {
  const error = { text: 'no', token: 'plum-gecko' };
  expect(MESSAGES.vendorError(error).toStored()).toEqual({ code: 'sample.vendor_error', parameters: { text: 'no' } });
});

it('reads back from JSON what it stored beside the text', () => {
  const record = JSON.parse(
    JSON.stringify(withMessages({ detail: denied, advice: 'no code', notes: ['no code', denied] })),
  );
  expect(record).toMatchObject({ detail: denied.text, notes: ['no code', denied.text] });
  expect([readMessage(record, 'detail'), readMessage(record, 'advice')]).toEqual([denied, 'no code']);
  expect(readMessageList(record, 'notes')).toEqual(['no code', denied]);
});

it('passes every parameter of a stored message to the replacer, and an unknown code as free text', () => {
  const renderMessage = (message) => renderStoredMessage(message, MESSAGES[TEMPLATES], replaceValue);
  expect(renderMessage(denied.toStored())).toBe('list was denied in <name>: it said <text>');
  expect(renderMessage({ code: 'sample.newer', parameters: { project: 'shop' } })).toBe('<text>');
});

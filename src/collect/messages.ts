import { defineMessages } from '../text/message-templates.ts';

export const COLLECT_MESSAGES = defineMessages('collect', {
  // An error response. `cause` is a collector's explanation, and `text` is the provider's message, already scrubbed.
  httpStatus: 'HTTP {status:term}',
  httpCause: 'HTTP {status:term}: {cause:message}',
  httpText: 'HTTP {status:term}: {text:text}',
  httpCauseAndText: 'HTTP {status:term}: {cause:message}: {text:text}',
  redirected: 'HTTP {status:term}, and redirects are never followed',
  grantPermission: 'The credential needs: {permission:term}',

  // No complete response.
  connectionFailed: 'the connection failed ({code:term})',
  untrustedCertificate: 'the certificate is not trusted ({code:term}); behind a proxy, set NODE_EXTRA_CA_CERTS',
  timedOut: 'no response for {seconds:term} s',
  aborted: 'the request was aborted',
  responseTruncated: 'the response was truncated',
  responseTooLarge: 'the response is over the limit of {megabytes:term} MB',
  invalidProxyUrl: 'the proxy in HTTPS_PROXY or ALL_PROXY is not an http or https URL',
  proxyRejected: 'the proxy refused it with HTTP {status:term}',
  proxyAuthenticationRequired: 'HTTP 407: the proxy requires a password',
  setProxyCredentials: 'Put its user and password into HTTPS_PROXY, as http://USER:PASSWORD@HOST:PORT',

  // A successful response that is unusable or incomplete.
  malformedResponse: 'the response is not in the documented form',
  unreadableResponse: 'the response {problem:message}',
  unreachableLocations: 'no response from {locations:term}',
  invalidCursor: 'the cursor of the next page is invalid',
  repeatedCursor: 'the provider repeated a page token',
  tooManyPages: 'the listing is over the limit of {limit:term} pages',

  // A request that was not sent.
  interrupted: 'interrupted',
  credentialRejected: 'not sent, because the credential was refused',
  disallowedRange: 'The allowlist entry {call:term} does not permit that range',
  disallowedQueryKey: 'The allowlist entry {call:term} does not permit the query key {key:term}',
  disallowedValue: 'The allowlist entry {call:term} does not permit that value of {placeholder:term}',
});

interface CodedMessage {
  code: string;
  parameters: Record<string, unknown>;
}

/**
 * The stored message that says why a call failed: the `cause` of an HTTP error, or else the note itself. Undefined for
 * a capture whose note is absent or has no code.
 */
export function getNoteCause(capture: {
  messages?: Record<string, CodedMessage | unknown[]>;
}): CodedMessage | undefined {
  const note = capture.messages?.note;
  if (note === undefined || Array.isArray(note)) return undefined;
  const { cause } = note.parameters;
  return typeof cause === 'object' && cause !== null && 'code' in cause ? (cause as CodedMessage) : note;
}

import { caseInsensitive, type Normalizer } from '../../../drift/normalizers.ts';
import { asObject, asText } from '../../../model/values.ts';
import type { HerokuAccount } from '../drift/account/index.ts';
import type { HerokuParentResource } from '../drift/account/parent-resources.ts';
import type { HerokuUnverifiedReason } from '../drift/account/snapshot.ts';
import { HEROKU_DRIFT_MESSAGES } from '../drift/messages.ts';
import {
  APP_PARENT,
  createIdImportFormatter,
  createOptionalReader,
  formatImportIdByName,
  type HerokuResourceDefinition,
} from './resource-definition.ts';

const normalizeHostname: Normalizer = (value) =>
  caseInsensitive(typeof value === 'string' ? value.replace(/\.$/, '') : value);

export const DEFAULT_DOMAIN = 'default_domain';

/** Whether a certificate is the platform's doing depends on the app's ACM setting, which a team's list lacks. */
function getAcmUnverifiedReason(app: HerokuParentResource, account: HerokuAccount): HerokuUnverifiedReason | null {
  return app.data.acm === undefined ? account.list(app, 'app').unverifiedReason : null;
}

export const domainDefinition: HerokuResourceDefinition = {
  kind: 'domain',
  types: ['heroku_domain'],
  ...APP_PARENT,
  call: 'app.domains',
  list(parent, account) {
    const listing = account.list(parent, 'app.domains');
    const unverifiedReason = getAcmUnverifiedReason(parent, account);
    if (!unverifiedReason) return listing;
    const items = listing.items.map(({ data: { sni_endpoint: _endpoint, ...data }, evidence }) => ({
      data,
      evidence,
      readFailures: { 'sni_endpoint.id': unverifiedReason },
    }));
    return { ...listing, items };
  },
  name: { live: 'hostname', declared: 'hostname', rule: normalizeHostname },
  fields: [
    { field: 'hostname', live: 'hostname', rule: normalizeHostname, severity: 'medium' },
    {
      field: 'sni_endpoint_id',
      live: 'sni_endpoint.id',
      declared: createOptionalReader('sni_endpoint_id'),
      // Automated Certificate Management moves a domain to the certificate that it has issued.
      getOverrides: ({ parent }) => ({ onlyIfInCode: parent.data.acm === true }),
      severity: 'medium',
    },
  ],
  details: ['id', 'kind', 'cname', 'status', 'acm_status', 'sni_endpoint.name'],
  attributes: ['cname'],
  severity: { unmanaged: 'medium', missing: 'high' },
  importId: formatImportIdByName,
  getOwnership({ data }) {
    const isDefault = data.kind ? data.kind === 'heroku' : String(data.hostname).endsWith('.herokuapp.com');
    return isDefault ? { reason: DEFAULT_DOMAIN, note: HEROKU_DRIFT_MESSAGES.defaultDomain(), implied: true } : null;
  },
};

export const certificateDefinition: HerokuResourceDefinition = {
  kind: 'certificate',
  // heroku_cert was removed in version 5 of the provider.
  types: ['heroku_ssl', 'heroku_cert'],
  ...APP_PARENT,
  call: 'app.certificates',
  name: { live: 'name', declared: 'name' },
  // Both sides retain a chain as the fingerprint of its first certificate.
  fallbackMatchers: [{ live: 'certificate_chain', declared: createOptionalReader('certificate_chain') }],
  fields: [
    {
      field: 'certificate_chain',
      live: 'certificate_chain',
      filter: 'certificate',
      declared: createOptionalReader('certificate_chain'),
      severity: 'medium',
    },
  ],
  details: ['id', 'ssl_cert.cert_domains', 'ssl_cert.expires_at', 'ssl_cert.issuer'],
  severity: { unmanaged: 'medium', missing: 'high' },
  importId: createIdImportFormatter('parent'),
  getOwnership({ data, parent, account }) {
    if (parent.data.acm === false || !/let'?s encrypt/i.test(asText(asObject(data.ssl_cert).issuer) ?? '')) return null;
    const unverifiedReason = getAcmUnverifiedReason(parent, account);
    return unverifiedReason
      ? { unverifiedReason }
      : { reason: 'acm_certificate', note: HEROKU_DRIFT_MESSAGES.acmCertificate() };
  },
};

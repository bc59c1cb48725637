import { type AppSpec, buildFakePem, deriveHerokuId } from './heroku-account.ts';
import {
  buildAppRef,
  buildFeatures,
  buildPermissions,
  buildRef,
  buildSecretValues,
  buildTelemetryDrains,
  buildUserRef,
  TIMESTAMPS,
} from './heroku-fields.ts';

/** The parts of an app's responses that account-wide lists also contain. */
interface SharedAppResponses {
  appResponse: { owner: { email: string } };
  appAttachments: { addon: unknown; response: { name: string } }[];
  coupling: unknown;
}

/** The responses of one app, by their path under `/apps/NAME`. */
export function buildAppResponses(
  app: AppSpec,
  { appResponse, appAttachments, coupling }: SharedAppResponses,
  secret: string,
) {
  const parentRef = buildAppRef(app);
  const buildChildFields = (kind: string, key: string | number) => ({
    id: deriveHerokuId(kind, app.name, key),
    ...TIMESTAMPS,
    app: parentRef,
  });
  const domains = (app.domains ?? []).map((domain) => (typeof domain === 'string' ? { hostname: domain } : domain));
  const collaborators = (app.collaborators ?? []).map((each) => (typeof each === 'string' ? { email: each } : each));
  return {
    '': appResponse,
    '/addons': [...new Set(appAttachments.map(({ addon }) => addon))],
    '/addon-attachments': appAttachments.map(({ response }) => response),
    '/pipeline-couplings': coupling,
    '/formation': Object.entries(app.formation ?? {}).map(
      ([type, { quantity = 1, size = 'Standard-1X', command = `bin/${type}` }]) => ({
        ...buildChildFields('formation', type),
        type,
        quantity,
        size,
        dyno_size: buildRef('size', size),
        command,
      }),
    ),
    '/config-vars': buildSecretValues(secret, [
      ...(app.config ?? []),
      ...appAttachments.map(({ response }) => `${response.name}_URL`),
    ]),
    '/domains': [{ hostname: `${app.name}-1a2b3c4d5e6f.herokuapp.com`, certificate: undefined }, ...domains].map(
      ({ hostname, certificate }, index) => ({
        ...buildChildFields('domain', hostname),
        hostname,
        kind: index === 0 ? 'heroku' : 'custom',
        cname: index === 0 ? null : `${hostname}.herokudns.com`,
        status: 'succeeded',
        acm_status: index > 0 && app.acm ? 'cert issued' : null,
        acm_status_reason: null,
        sni_endpoint: certificate
          ? { id: deriveHerokuId('certificate', app.name, certificate), name: certificate }
          : null,
      }),
    ),
    '/sni-endpoints': (app.certificates ?? []).map(
      ({
        name,
        chain = buildFakePem(name),
        issuer = '/O=Example CA',
        expires = '2027-01-31T00:00:00Z',
        domains = [],
      }) => ({
        ...buildChildFields('certificate', name),
        name,
        display_name: null,
        certificate_chain: chain,
        domains: [],
        ssl_cert: {
          id: deriveHerokuId('ssl', name),
          cert_domains: domains,
          expires_at: expires,
          starts_at: TIMESTAMPS.created_at,
          issuer,
          subject: `/CN=${name}`,
        },
      }),
    ),
    '/log-drains': (app.drains ?? []).map((each, index) => {
      const { url, addon } = typeof each === 'string' ? { url: each, addon: undefined } : each;
      const secretUrl = `${url.replace('://', `://user:${secret}@`)}/${secret}?key=${secret}`;
      return {
        ...buildChildFields('drain', index),
        url: secretUrl,
        token: `d.${secret}`,
        addon: addon ? buildRef('addon', addon) : null,
      };
    }),
    '/telemetry-drains': buildTelemetryDrains(secret, app.telemetry, 'app', parentRef),
    '/buildpack-installations': (app.buildpacks ?? []).map((name, ordinal) => ({
      ordinal,
      buildpack: { name, url: name.includes('://') ? name : `urn:buildpack:${name}` },
    })),
    '/features': buildFeatures({
      preboot: false,
      'log-runtime-metrics': false,
      'runtime-dyno-metadata': false,
      ...app.features,
    }),
    '/collaborators': [{ email: appResponse.owner.email, role: 'owner' }, ...collaborators].map(
      (each: (typeof collaborators)[number]) => ({
        ...buildChildFields('collaborator', each.email),
        ...(each.id && { id: each.id }),
        role: each.role ?? (app.team ? 'collaborator' : null),
        permissions: buildPermissions(each.permissions ?? ['view']),
        user: { ...buildUserRef(each.email), federated: false },
      }),
    ),
    '/webhooks': (app.webhooks ?? []).map(({ url, level = 'notify', include = ['api:release'] }, index) => ({
      ...buildChildFields('webhook', index),
      url: `${url}/hooks/${secret}`,
      level,
      include,
    })),
  };
}

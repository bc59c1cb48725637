import { type AppSpec, deriveHerokuId, type TelemetrySpec } from './heroku-account.ts';

export const TIMESTAMPS = { created_at: '2025-01-06T10:00:00Z', updated_at: '2025-11-03T10:00:00Z' };

export const buildRef = (kind: string, name: string) => ({ id: deriveHerokuId(kind, name), name });
export const buildUserRef = (email: string) => ({ id: deriveHerokuId('user', email), email });
export const buildAppRef = (app: AppSpec) => ({ id: app.id ?? deriveHerokuId('app', app.name), name: app.name });
export const buildPermissions = (names: string[]) => names.map((name) => ({ name, description: name }));
export const buildSecretValues = (secret: string, names: string[] = []) =>
  Object.fromEntries(names.map((name) => [name, `${secret}-${name}`]));

export function buildFeatures(states: Record<string, boolean>) {
  return Object.entries(states).map(([name, enabled]) => ({
    ...buildRef('feature', name),
    ...TIMESTAMPS,
    enabled,
    state: 'general',
    description: name,
    display_name: name,
    doc_url: 'https://devcenter.heroku.com',
    feedback_email: 'feedback@example.com',
  }));
}

export function buildTelemetryDrains(
  secret: string,
  drains: TelemetrySpec[] = [],
  type: string,
  owner: { id: string; name: string },
) {
  return drains.map((drain, index) => ({
    id: deriveHerokuId('telemetry', owner.name, index),
    ...TIMESTAMPS,
    owner: { id: owner.id, type },
    signals: drain.signals ?? ['logs'],
    exporter: {
      type: drain.type ?? 'otlphttp',
      endpoint: `${drain.endpoint}/${secret}`,
      headers: buildSecretValues(secret, drain.headers),
    },
  }));
}

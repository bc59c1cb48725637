import { createHash } from 'node:crypto';

/** A Heroku account, described briefly. Whatever is left out gets the platform's default. */
export interface HerokuAccountSpec {
  email?: string;
  features?: Record<string, boolean>;
  teams?: TeamSpec[];
  apps?: AppSpec[];
  pipelines?: PipelineSpec[];
  spaces?: SpaceSpec[];
}

export interface TeamSpec {
  name: string;
  /** The account's own role; null for a team of its enterprise account that it is no member of. */
  role?: 'admin' | 'member' | 'collaborator' | null;
  enterprise?: string;
  /** Roles by email address. */
  members?: Record<string, string>;
}

export interface AppSpec {
  name: string;
  /** Give the id of the old name to rename an app. */
  id?: string;
  team?: string;
  space?: string;
  region?: string;
  stack?: string;
  generation?: 'cedar' | 'fir';
  acm?: boolean;
  locked?: boolean;
  internalRouting?: boolean;
  /** Listed, and 403 for every call about it. */
  forbidden?: boolean;
  /** Only in its team's lists, and in none of the account-wide ones. */
  unjoined?: boolean;
  buildpacks?: string[];
  /** Names; each gets a secret value, and the add-ons' own are added. */
  config?: string[];
  formation?: Record<string, { quantity?: number; size?: string; command?: string }>;
  addons?: AddonSpec[];
  domains?: (string | { hostname: string; certificate?: string })[];
  certificates?: { name: string; chain?: string; issuer?: string; expires?: string; domains?: string[] }[];
  /** A drain's, a webhook's and a telemetry drain's id comes from its app and its position. */
  drains?: (string | { url: string; addon?: string })[];
  webhooks?: { url: string; level?: string; include?: string[] }[];
  telemetry?: TelemetrySpec[];
  features?: Record<string, boolean>;
  collaborators?: (string | { email: string; role?: string | null; permissions?: string[]; id?: string })[];
  /** The id tells apart two pipelines of one name. */
  pipeline?: { name: string; stage: string; id?: string };
}

export interface AddonSpec {
  name: string;
  /** `service:tier`. */
  plan: string;
  cents?: number;
  contract?: boolean;
  metered?: boolean;
  state?: string;
  created?: string;
  /** The name of its attachment to its own app; by default the service's usual one. */
  as?: string;
  /** Further attachments. */
  attachments?: { app: string; name: string; namespace?: string }[];
  /** Laid over the data API's response. */
  details?: Record<string, unknown>;
}

export interface TelemetrySpec {
  endpoint: string;
  signals?: string[];
  type?: string;
  headers?: string[];
}

export interface PipelineSpec {
  name: string;
  id?: string;
  team?: string;
  /** Laid over the default settings. Left out, review apps are off. */
  reviewApps?: Record<string, unknown>;
  /** Names by stage. */
  config?: { review?: string[]; test?: string[] };
}

export interface SpaceSpec {
  name: string;
  id?: string;
  team: string;
  region?: string;
  shield?: boolean;
  generation?: 'cedar' | 'fir';
  cidr?: string;
  /** Such as `allow 10.0.0.0/8`. */
  rules?: string[];
  peerings?: { id: string; vpc?: string; cidrs?: string[]; status?: string; type?: string }[];
  vpn?: { name: string; publicIp?: string; cidrs?: string[] }[];
  /** Permissions by email address. */
  access?: Record<string, string[]>;
  telemetry?: TelemetrySpec[];
}

/**
 * The id that the loopback Heroku gives a thing, for a state to refer to: `herokuId('app', 'shop')`,
 * `('addon', NAME)`, `('pipeline', NAME)`, `('space', NAME)`, `('team', NAME)`, `('user', EMAIL)`, `('coupling', APP)`,
 * and `(KIND, APP, NAME)` for a formation, domain, attachment, certificate or collaborator.
 */
export function deriveHerokuId(...parts: (string | number)[]): string {
  const hex = createHash('sha256').update(parts.join('/')).digest('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** Has the form of a certificate, and is none. */
export function buildFakePem(label: string): string {
  return `-----BEGIN CERTIFICATE-----\n${Buffer.from(`stand-in for ${label}`).toString('base64')}\n-----END CERTIFICATE-----\n`;
}

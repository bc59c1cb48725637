export const PROVIDERS = ['gcp', 'heroku', 'openai'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** The providers whose resources Terraform declares. */
export const CLOUDS = ['gcp', 'heroku'] as const;
export type Cloud = (typeof CLOUDS)[number];

/** Whatever a capture can come from: a provider, or Terraform state. */
export const SOURCES = [...PROVIDERS, 'state'] as const;
export type SourceName = (typeof SOURCES)[number];

export const SOURCE_TITLES = {
  gcp: 'Google Cloud',
  heroku: 'Heroku',
  openai: 'OpenAI',
  state: 'Terraform state',
} as const satisfies Record<SourceName, string>;

export function getCloudForType(terraformType: string): Cloud | null {
  if (terraformType.startsWith('google_')) return 'gcp';
  return terraformType.startsWith('heroku_') ? 'heroku' : null;
}

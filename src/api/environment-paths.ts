import type { Environment } from '../collect/collector.ts';

/** Where the user's shared cards and active Python environment are. */
export function getEnvironmentPaths({ env }: { env: Environment }): { configHome?: string; environment?: string } {
  return { configHome: env.EVENT4U_CONFIG_HOME, environment: env.VIRTUAL_ENV };
}

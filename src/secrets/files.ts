import { posix } from 'node:path';

const ENV_TEMPLATE = /(^|\.)env(\.[\w-]+)?\.(example|sample|template|dist)$/;

const SECRET_NAMES =
  /^\.env|\.env$|^credentials\.json$|(^|-)service-account\.json$|\.(pem|key|p12|pfx)$|^secrets\.ya?ml$/;

function getLowercaseBasename(path: string): string {
  return posix.basename(path).toLowerCase();
}

/** A template such as `.env.example`, which is committed to show the names of the variables. The path is POSIX. */
export function isEnvTemplate(path: string): boolean {
  return ENV_TEMPLATE.test(getLowercaseBasename(path));
}

/** A file that is never opened, counted as source or cited, whatever it holds. The path is POSIX. */
export function isSecretFile(path: string): boolean {
  return SECRET_NAMES.test(getLowercaseBasename(path)) && !isEnvTemplate(path);
}

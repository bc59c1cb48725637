import { cpSync } from 'node:fs';
import { resolvePackagePath } from '../../src/model/package.ts';
import type { MockCloud } from '../cloud/server.ts';
import { FAKE_CREDENTIALS } from '../support/command.ts';
import { CAPTURED_AT, PROJECTS } from './company.ts';

/** Copies the company's repository into `directory`. */
export function copyCompanyWorkspace(directory: string): string {
  cpSync(resolvePackagePath('captures/workspace'), directory, { recursive: true });
  return directory;
}

export const COMPANY_ENV = { ...FAKE_CREDENTIALS, SOURCE_DATE_EPOCH: String(CAPTURED_AT.getTime() / 1000) };

/** The flags that capture the company from `cloud`. */
export function buildCompanyFlags(cloud: MockCloud, consent = 'gcp,heroku,openai'): string[] {
  return ['--consent', consent, '--endpoint', cloud.url, '--project', PROJECTS.join(',')];
}

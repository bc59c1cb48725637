import { createGitRunner } from '../../api/git-runner.ts';
import { openRepository, type Repository } from '../../evidence/repository.ts';
import { UsageError } from '../../model/diagnostic.ts';
import type { ProbedShape } from '../../model/evidence-api.ts';
import { escapeControlCharacters } from '../../report/terminal/style.ts';
import type { Terminal } from '../terminal.ts';

export interface OutputFlags {
  json?: boolean;
}

export function openCurrentRepository({ cwd, env, clock }: Terminal): Repository {
  return openRepository({ directory: cwd, git: createGitRunner(env), clock });
}

/** Nearly all of the text comes from the repository, so control characters are escaped in every line. */
export function printEvidenceResult(
  terminal: Terminal,
  { json }: OutputFlags,
  result: unknown,
  renderLines: () => string[],
): void {
  if (json) terminal.printJson(result);
  else terminal.print(renderLines().map(escapeControlCharacters));
}

export async function probeWithConsent(
  terminal: Terminal,
  url: string,
  consent: string | boolean | undefined,
): Promise<ProbedShape> {
  if (typeof consent === 'string' && consent !== 'probe')
    throw new UsageError('Here --consent stands alone, or takes the word probe. Nothing was sent.');
  const { probeUrl } = await import('../../collect/probe.ts');
  return probeUrl(url, { consent: consent !== undefined, prompter: terminal.prompter });
}

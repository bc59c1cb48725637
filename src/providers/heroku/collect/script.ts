import { loadAllowlist } from '../../../allowlist/calls.ts';
import { generateHerokuBashScript } from './scripts/bash.ts';
import { getScriptFields } from './scripts/fields.ts';
import { generateHerokuPowershellScript } from './scripts/powershell.ts';

/** The vendor CLI commands that make an equivalent capture, field-filtered, with their manifest. */
export function generateHerokuScript(shell: 'bash' | 'powershell'): string {
  const fields = getScriptFields(loadAllowlist('heroku'));
  return shell === 'bash' ? generateHerokuBashScript(fields) : generateHerokuPowershellScript(fields);
}

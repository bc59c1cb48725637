import { Argument, type Command, Option } from 'commander';
import type { Allowlist } from '../../allowlist/calls.ts';
import { UsageError } from '../../model/diagnostic.ts';
import { PROVIDERS, type Provider, SOURCE_TITLES } from '../../model/provider.ts';
import type { TerminalStyle } from '../../report/terminal/style.ts';
import { formatCount } from '../../text/format.ts';
import { JSON_FLAG } from '../flags.ts';
import type { Terminal } from '../terminal.ts';

type Shell = 'bash' | 'powershell';

export function defineAllowlist(program: Command, terminal: Terminal): void {
  program
    .command('allowlist')
    .description('list every call that can be made, and the least permissions for them')
    .addArgument(new Argument('[PROVIDER]', 'one provider (default: all)').choices(PROVIDERS))
    .addOption(
      new Option('--script <SHELL>', 'print the equivalent gcloud or heroku commands')
        .choices(['bash', 'powershell'])
        .conflicts('json'),
    )
    .option(...JSON_FLAG)
    .action(async (provider: Provider | undefined, { script, json }: { script?: Shell; json?: boolean }) => {
      if (script) return terminal.write(await renderCaptureScript(provider, script));
      const { loadAllowlist } = await import('../../allowlist/calls.ts');
      const lists = (provider ? [provider] : PROVIDERS).map(loadAllowlist);
      if (json)
        return terminal.printJson({ allowlists: lists.map((list) => ({ ...list, calls: [...list.calls.values()] })) });
      const { getProviderModule } = await import('../../providers/registry.ts');
      terminal.print([
        ...lists.flatMap((list) =>
          renderAllowlist(list, getProviderModule(list.provider).formatCustomRole?.(list), terminal.style),
        ),
        'Add --json for the query keys and every kept field.',
      ]);
    });
}

async function renderCaptureScript(provider: Provider | undefined, shell: Shell): Promise<string> {
  const { getProviderModule } = await import('../../providers/registry.ts');
  const generateScript = provider && (await getProviderModule(provider).loadScriptGenerator?.());
  if (generateScript) return generateScript(shell);
  throw new UsageError(`--script needs a provider that has a CLI: stocktake allowlist gcp|heroku --script ${shell}`);
}

function renderAllowlist(
  list: Allowlist,
  customRole: string[] | undefined,
  { colours: { bold, dim } }: TerminalStyle,
): string[] {
  const calls = [...list.calls.values()];
  const renderSection = (title: string, lines: string[]): string[] => [
    `  ${bold(title)}`,
    ...lines.map((line) => `    ${line}`),
  ];
  return [
    `${bold(SOURCE_TITLES[list.provider])}: ${formatCount(calls.length, 'read-only call')} ${dim(`(sha256 ${list.sha256})`)}`,
    ...calls.flatMap(({ id, method, host, path, purpose, permission }) => [
      `  ${method.padEnd(4)} ${host}${path}`,
      `       ${dim(`${id}: ${purpose.replace(/\.$/, '')}. Needs ${permission}`)}`,
    ]),
    ...renderSection('Least access', list.least_access),
    ...(customRole ? renderSection('Custom role', customRole) : []),
    ...renderSection('Kept', list.kept),
    ...renderSection('Never kept', list.never_kept),
    '',
  ];
}

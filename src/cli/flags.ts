import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ParseOptions } from '../api/parse.ts';
import type { CaptureSettings } from '../collect/capture.ts';
import type { BillingOptions } from '../model/billing-options.ts';
import { PROVIDERS, type Provider } from '../model/provider.ts';
import type { InputFlags } from '../pipeline/inputs.ts';
import { addBillingFlags, pickBillingOptions } from './billing-flags.ts';
import type { Terminal } from './terminal.ts';

export const DIRECTORY_ARGUMENT = ['[DIR]', 'the workspace (default: the current directory)'] as const;
export const RUN_FLAG = ['--run <PATH>', "the run directory (default: the workspace's newest)"] as const;
export const JSON_FLAG = ['--json', 'print the result as JSON'] as const;

export function collectFlagValues(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

/** A flag that repeats and also takes a comma-separated list. */
function parseListFlag(value: string, previous: string[] = []): string[] {
  const items = value.split(',').map((item) => item.trim());
  if (items.includes('')) throw new InvalidArgumentError('It has an empty item.');
  return [...new Set([...previous, ...items])];
}

function parseProviderList(value: string, previous: Provider[] = []): Provider[] {
  return parseListFlag(value, previous).map((name) => {
    const provider = PROVIDERS.find((candidate) => candidate === name);
    if (!provider) throw new InvalidArgumentError(`Name the providers: ${PROVIDERS.join(', ')}.`);
    return provider;
  });
}

export interface RunFlags {
  run?: string;
  fresh?: boolean;
  resume?: boolean;
  initiatedBy?: string;
  json?: boolean;
}

export function addRunFlags(command: Command): Command {
  return command
    .optionsGroup('Run:')
    .option(...RUN_FLAG)
    .addOption(new Option('--fresh', 'start a new run').conflicts('resume'))
    .option('--resume', 'resume the last run')
    .option('--initiated-by <ID>', 'record which tool started the run')
    .option(...JSON_FLAG);
}

export interface TerraformFlags {
  terraform?: string[];
  state?: string[];
  plan?: string[];
  var?: InputFlags['variables'];
  varFile?: InputFlags['variables'];
  workspace?: string[];
}

export function addTerraformFlags(command: Command): Command {
  // Both flags add to one list, because Terraform lets the later of them win.
  const variables: NonNullable<InputFlags['variables']> = [];
  const addVariable = (variable: (typeof variables)[number]): typeof variables => {
    variables.push(variable);
    return variables;
  };
  return command
    .optionsGroup('Terraform (each repeats; ROOT=FILE binds a file to a root):')
    .option('--terraform <DIR>', 'a root module; turns the search off', collectFlagValues)
    .option('--state <FILE>', 'a state, or `terraform show -json` of one', collectFlagValues)
    .option('--plan <FILE>', '`terraform show -json` of a plan', collectFlagValues)
    .option('--var-file <FILE>', 'a variable file', (file) => addVariable({ file }))
    .option('--var <K=V>', 'a variable; the run does not remember the value', (assignment) =>
      addVariable({ assignment }),
    )
    .option('--workspace <NAME>', 'the Terraform workspace', collectFlagValues);
}

export function toTerraformInputFlags(flags: TerraformFlags): InputFlags {
  const { terraform, state, plan, workspace } = flags;
  return { terraform, state, plan, variables: flags.var ?? flags.varFile, terraformWorkspaces: workspace };
}

export interface ParseFlags extends RunFlags, TerraformFlags, BillingOptions {
  force?: boolean;
  billing?: string[];
  month?: string;
  failOn?: string[];
  maxAge?: string;
  baseline?: string;
}

export function addParseFlags(command: Command): Command {
  addTerraformFlags(command.option('--force', 'parse although later phases are done'))
    .optionsGroup('Spend:')
    .option('--billing <FILE>', 'a billing export, in place of the search; repeats', collectFlagValues)
    .option('--month <YYYY-MM>', 'the month to capture and profile');
  return addBillingFlags(command)
    .optionsGroup('CI:')
    .option('--fail-on <LIST>', 'verdicts, drift (changed, unmanaged, missing) or incomplete', parseListFlag)
    .option('--baseline <RUN>', 'make --fail-on count only the findings that this run lacks')
    .option('--max-age <AGE>', 'make --fail-on exit 4 on an older capture: days, or such as 36h (default: 7)');
}

export function toParseOptions(
  directory: string | undefined,
  flags: ParseFlags,
  { clock, env }: Terminal,
): ParseOptions {
  const { run, fresh, force, initiatedBy, billing, month, failOn, baseline, maxAge } = flags;
  return {
    directory,
    run,
    fresh,
    force,
    initiatedBy,
    billing,
    month,
    failOn,
    baseline,
    clock,
    maxAge,
    env,
    billingOptions: pickBillingOptions(flags),
    ...toTerraformInputFlags(flags),
  };
}

export interface CaptureFlags extends RunFlags {
  consent?: Provider[];
  dryRun?: boolean;
  endpoint?: string;
  project?: string[];
  folder?: string[];
  organization?: string[];
  quotaProject?: string;
  billingTable?: string;
  useMetadataServer?: boolean;
  app?: string[];
  team?: string[];
  openaiProject?: string[];
  openaiKeyCosts?: boolean;
  since?: string;
  until?: string;
  month?: string;
}

export function addCaptureFlags(command: Command): Command {
  return command
    .optionsGroup('Consent:')
    .option('--consent <LIST>', 'agree in advance for these providers: gcp,heroku,openai', parseProviderList)
    .option('--dry-run', 'print what would be called, and send nothing')
    .option('--endpoint <URL>', 'send the requests there: https, or http on loopback')
    .optionsGroup('Google Cloud:')
    .option('--project <ID>', 'a project; repeats (default: those that Terraform names)', parseListFlag)
    .option('--folder <N>', 'every project under a folder', parseListFlag)
    .option('--organization <N>', 'every project in an organisation', parseListFlag)
    .option('--quota-project <ID>', 'the project whose quota the calls use')
    .option('--billing-table <P.D.T>', 'also sum this BigQuery billing export, in one billed query')
    .option('--use-metadata-server', "take the credential from this machine's metadata server")
    .optionsGroup('Heroku:')
    .option('--app <NAME>', 'an app; repeats (default: all)', parseListFlag)
    .option('--team <NAME>', "a team's apps; repeats", parseListFlag)
    .optionsGroup('OpenAI:')
    .option('--openai-project <ID>', 'a project; repeats (default: all)', parseListFlag)
    .option('--openai-key-costs', 'also capture costs by API key id')
    .option('--since <DATE>', 'the first day, UTC (default: --month, else the last 30 whole days)')
    .option('--until <DATE>', 'the day after the last, UTC');
}

export function toCaptureSettings(flags: CaptureFlags, terminal: Terminal): CaptureSettings {
  const { consent, endpoint, resume, quotaProject, billingTable, useMetadataServer, since, until, month } = flags;
  const { env, clock, prompter, reportProgress: progress } = terminal;
  return {
    ...{ consent, endpoint, resume, quotaProject, billingTable, useMetadataServer, since, until, month },
    projects: flags.project,
    folders: flags.folder,
    organizations: flags.organization,
    apps: flags.app,
    teams: flags.team,
    openaiProjects: flags.openaiProject,
    openaiKeyCosts: flags.openaiKeyCosts,
    ...{ env, clock, prompter, onProgress: progress },
  };
}

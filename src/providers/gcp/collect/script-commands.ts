import type { Allowlist } from '../../../allowlist/calls.ts';
import { parseFieldPath } from '../../../allowlist/field-path.ts';
import { sortUniqueStrings } from '../../../model/values.ts';
import { ALL_REGIONS, CLI_FILES, PROJECT_FILE, SEARCH_FILE } from '../allowlist/cli-files.ts';
import { FIRST_GENERATION_FUNCTION, FUNCTION, PROJECT } from '../allowlist/names.ts';

/** `{project}` and `{region}` in the words stand for the script's variables. */
export interface ScriptCommand {
  file: string;
  args: string[];
  /** gcloud's `--format`. Null for bq, whose list holds only names, labels and locations. */
  format: string | null;
}

/** gcloud's formats pass through a list only where it is marked, and the allowlist's paths mark none. */
export const LIST_FIELDS = new Set(
  (
    'accelerators advertisedIpRanges allowed auditConfigs auditLogConfigs authorizedNetworks bgpPeers bindings ' +
    'cidrBlocks containers cors databaseFlags denied deployedModels disks env guestAccelerators interfaces items nats ' +
    'networkInterfaces networks nodePools peerings replicas rule secondaryIpRanges secretEnvironmentVariables ' +
    'serviceAccounts subnetworks targetNameServers topics volumes'
  ).split(' '),
);

const SEARCH_FIELDS = [
  'name',
  'assetType',
  'project',
  'displayName',
  'location',
  'labels.*',
  'additionalAttributes.email',
];

/**
 * Without these, bq lists the tables of a default dataset that `.bigqueryrc` names, hides the datasets whose names start
 * with `_`, stops at 50, and says nothing of a location that did not answer.
 */
const BQ_FLAGS = ['--datasets', '--all', '--max_results=1000000', '--print_unreachable'];

/** The commands for the whole project, and those that are run for each region. */
export function buildScriptCommands({ calls, shapes }: Allowlist): {
  projectCommands: ScriptCommand[];
  regionalCommands: ScriptCommand[];
} {
  const projectCommands: ScriptCommand[] = [
    {
      file: PROJECT_FILE,
      args: ['gcloud', 'projects', 'describe', '{project}'],
      format: buildGcloudFormat(shapes[PROJECT] ?? []),
    },
    {
      file: SEARCH_FILE,
      args: [
        'gcloud',
        'asset',
        'search-all-resources',
        '--scope=projects/{project}',
        '--asset-types=.*googleapis.com/.*',
        '--page-size=500',
      ],
      format: buildGcloudFormat(SEARCH_FIELDS),
    },
  ];
  const regionalCommands: ScriptCommand[] = [];
  for (const { name, call: id, command, regional: isRegional } of CLI_FILES) {
    const call = calls.get(id);
    if (!call) continue;
    const args = command.split(' ');
    const shape = call.items?.shape ?? call.shape ?? '';
    // gcloud prints a function of the first generation in the shape of the older API.
    const outputShapes = shape === FUNCTION ? [shape, FIRST_GENERATION_FUNCTION] : [shape];
    const format = buildGcloudFormat([
      ...(call.items?.fields ?? []),
      ...outputShapes.flatMap((each) => shapes[each] ?? []),
    ]);
    if (args[0] === 'bq') {
      projectCommands.push({
        file: name,
        args: ['bq', '--project_id={project}', '--format=json', 'ls', ...BQ_FLAGS],
        format: null,
      });
    } else if (!isRegional) {
      projectCommands.push({ file: name, args: call.items ? args : [...args, '{project}'], format });
    } else if (call.path.includes('/locations/-/')) {
      projectCommands.push({ file: `${name}-${ALL_REGIONS}`, args: [...args, '--region=-'], format });
    } else {
      regionalCommands.push({ file: `${name}-{region}`, args: [...args, '--region={region}'], format });
    }
  }
  return { projectCommands, regionalCommands };
}

/** gcloud cannot keep a map's keys alone or a URL's host, so a field with a filter is omitted entirely, except for a name. */
function buildGcloudFormat(fields: string[]): string {
  const keys = fields.flatMap((field) => {
    const { steps: allSteps, filter } = parseFieldPath(field);
    const steps = allSteps.at(-1) === '*' ? allSteps.slice(0, -1) : allSteps;
    if ((filter !== null && filter !== 'text') || steps.includes('*')) return [];
    const formattedSteps = steps.map((step, index) => {
      if (!/^\w+$/.test(step)) return `['${step}']`;
      return `${index === 0 ? '' : '.'}${step}${index < steps.length - 1 && LIST_FIELDS.has(step) ? '[]' : ''}`;
    });
    return formattedSteps.join('');
  });
  return `json(${sortUniqueStrings(keys).join(',')})`;
}

import type { Allowlist } from '../../../../allowlist/calls.ts';

export interface ScriptFields {
  /** The dotted paths that each command's JSON keeps. */
  json: Record<string, string[]>;
  /** A regular expression for the lines that the `:info` commands keep. */
  lines: string;
}

const KAFKA_PLUGIN = 'heroku plugins:install heroku-kafka';

export const SCRIPT_HEADING = `# Captures a Heroku account for stocktake with the Heroku CLI alone. It only reads.
# Each response is reduced to the fields below before it is written. Config vars keep their names only.
# Give app names to capture only those. The result is the directory live-capture: read it, then pass it on.
# It installs nothing. The details of Kafka need a plugin, and are left out without it: ${KAFKA_PLUGIN}`;

/** The notes for a command that the CLI does not have. */
export const MISSING_KAFKA_PLUGIN_NOTE = `the CLI lacks its Kafka plugin. To add it, run ${KAFKA_PLUGIN}`;
export const MISSING_COMMAND_NOTE = 'this version of the CLI lacks the command';

/** The plans that `pg:info` passes over and `data:pg:info` describes. */
export const ADVANCED_POSTGRES = '^heroku-postgresql:(advanced|performance)';

/** The allowlist's own fields, so that a script cannot retain more than a capture does. */
export function getScriptFields({ shapes }: Allowlist): ScriptFields {
  // A field that must be masked, such as a dyno's command, is left out: a script has no way to mask it.
  const getShapeFields = (name: string, prefix: string = ''): string[] =>
    (shapes[name] ?? []).filter((field) => !field.includes('|')).map((field) => prefix + field);
  const rowNames = Object.keys(shapes).filter((name) => /^[A-Z]/.test(name));
  return {
    json: {
      apps: getShapeFields('app'),
      addons: getShapeFields('addon'),
      attached: [...getShapeFields('addon'), ...getShapeFields('attachment', 'attachments.')],
      app: [
        ...getShapeFields('app', 'app.'),
        ...getShapeFields('addon', 'addons.'),
        ...getShapeFields('collaborator', 'collaborators.'),
        ...getShapeFields('coupling', 'pipeline_coupling.'),
      ],
      dynos: getShapeFields('dyno'),
      domains: getShapeFields('domain'),
      pipelines: getShapeFields('pipeline'),
      pipeline: [
        ...getShapeFields('pipeline', 'pipeline.'),
        'apps.id',
        'apps.name',
        ...getShapeFields('coupling', 'apps.coupling.'),
        ...getShapeFields('coupling', 'apps.pipelineCoupling.'),
      ],
      spaces: [...getShapeFields('space'), 'outbound_ips.sources'],
      peerings: getShapeFields('peering'),
    },
    lines: `^(===|(${[...rowNames, 'Add-on', 'Topics'].join('|')}):)`,
  };
}

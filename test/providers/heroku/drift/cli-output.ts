import { HEROKU_SECRET, type HerokuAccountSpec } from '../../../cloud/heroku.ts';
import { buildHerokuResponses } from '../../../cloud/heroku-responses.ts';

const formatSection = (heading: string, rows: Record<string, string>) =>
  `=== ${heading}\n\n${Object.entries(rows)
    .map(([name, value]) => `${`${name}:`.padEnd(25)}${value}\n`)
    .join('')}\n`;

const formatPostgresInfo = ({ name, config_vars: variables }) =>
  formatSection(variables.join(', '), {
    Plan: 'Standard 0',
    Status: 'Available',
    'Data Size': '12.5 GB / 64 GB (19.53%)',
    Tables: '42',
    'PG Version': '16.4',
    'Connection Pooling': 'Available',
    'Customer Encryption Key': HEROKU_SECRET,
    'Add-on': name,
  });

const formatAdvancedPostgresInfo = ({ name, app }) =>
  formatSection(`${name} on ${app.name}`, {
    Plan: 'Advanced',
    Status: 'Available',
    'Data Size': '140.26 GB / 128.00 TB',
    Tables: '310 / 4000 (In compliance)',
    'PG Version': '17.5',
    Region: 'us',
  }) + formatSection('Leader pool (attached as DATABASE)', { '  Connections': '10 / 400 used' });

const formatRedisInfo = ({ name, config_vars: variables }) =>
  formatSection(`${name} (${variables.join(', ')})`, {
    Version: '7.2.4',
    Maxmemory: 'noeviction',
    'HA Status': 'Available',
    'Requires TLS': 'Yes',
  });

/** As the plugin heroku-kafka 3.0 prints it. */
const formatKafkaInfo = ({ name, plan, config_vars: variables }) =>
  formatSection(variables.join(', '), {
    Plan: plan.name,
    Status: 'available',
    Version: '3.7.1',
    Topics: '[··········] 2 / 40 topics, see heroku kafka:topics',
    Partitions: '[█·········] 30 / 240 partition replicas (partitions × replication factor)',
    'Customer Encryption Key': HEROKU_SECRET,
    'Add-on': name,
  });

const isAdvanced = ({ plan }) => plan.name.startsWith('heroku-postgresql:advanced');

function buildDatabaseFiles(app: string, addons) {
  const files = {};
  const commands = {
    pg: ['postgresql', formatPostgresInfo],
    redis: ['redis', formatRedisInfo],
    kafka: ['kafka', formatKafkaInfo],
  } as const;
  for (const [topic, [service, formatInfo]] of Object.entries(commands)) {
    const serviceAddons = addons.filter(
      (addon) => addon.plan.name.startsWith(`heroku-${service}:`) && !isAdvanced(addon),
    );
    if (serviceAddons.some((addon) => addon.app.name === app))
      files[`${topic}-${app}.out`] = serviceAddons.map(formatInfo).join('');
  }
  for (const addon of addons.filter(isAdvanced)) files[`data-pg-${addon.name}.out`] = formatAdvancedPostgresInfo(addon);
  return files;
}

/** What the Heroku CLI 11.9 prints for an account, unfiltered, by the name of the file that it is saved in. */
export function buildHerokuCliOutput(account: HerokuAccountSpec) {
  const responses = buildHerokuResponses(account, HEROKU_SECRET);
  const getResponse = (path: string) => JSON.parse(JSON.stringify(responses.get(path) ?? null));
  const attachments = getResponse('/addon-attachments');
  const files = {
    'apps.json': getResponse('/apps'),
    // With --all it does not ask for attachments.
    'addons.json': getResponse('/addons').map((addon) => ({ ...addon, attachments: [] })),
    'pipelines.json': getResponse('/pipelines'),
    'spaces.json': getResponse('/spaces'),
  };
  for (const { name } of account.apps ?? []) {
    const app = getResponse(`/apps/${name}`);
    const getAppResponse = (part: string) => getResponse(`/apps/${name}/${part}`);
    const dynos = getAppResponse('formation').flatMap(({ type, size, command, quantity }) =>
      Array.from({ length: quantity }, (_, index) => ({
        name: `${type}.${index + 1}`,
        type,
        size,
        command,
        state: 'up',
        attach_url: HEROKU_SECRET,
      })),
    );
    files[`app-${name}.json`] = {
      addons: getAppResponse('addons').map((addon) => ({
        ...addon,
        plan: { id: addon.plan.id, name: addon.plan.name },
      })),
      app,
      collaborators: getAppResponse('collaborators'),
      dynos,
      pipeline_coupling: getAppResponse('pipeline-couplings'),
    };
    files[`addons-${name}.json`] = getAppResponse('addons')
      .map((addon) => ({ ...addon, attachments: attachments.filter((each) => each.addon.id === addon.id) }))
      .filter((addon) => [addon, ...addon.attachments].some((each) => each.app.name === name));
    files[`ps-${name}.json`] = dynos.map((dyno) =>
      app.space?.shield ? { ...dyno, size: dyno.size.replace('Private-', 'Shield-') } : dyno,
    );
    files[`domains-${name}.json`] = getAppResponse('domains');
    files[`config-keys-${name}.json`] = Object.keys(getAppResponse('config-vars'));
    Object.assign(files, buildDatabaseFiles(name, getAppResponse('addons')));
  }
  for (const pipeline of files['pipelines.json']) {
    const couplings = getResponse('/pipeline-couplings').filter((coupling) => coupling.pipeline.id === pipeline.id);
    const apps = couplings.map((pipelineCoupling) => ({
      ...files['apps.json'].find(({ id }) => id === pipelineCoupling.app.id),
      pipelineCoupling,
    }));
    files[`pipeline-${pipeline.id}.json`] = { pipeline, apps };
  }
  for (const space of files['spaces.json']) {
    files[`space-${space.name}.json`] = { ...space, outbound_ips: getResponse(`/spaces/${space.name}/nat`) };
    files[`space-peerings-${space.name}.json`] = getResponse(`/spaces/${space.name}/peerings`);
  }
  return files;
}

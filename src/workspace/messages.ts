import { defineMessages } from '../text/message-templates.ts';

export const WORKSPACE_MESSAGES = defineMessages('workspace', {
  // The entries of `_detected` in context-signals.json.
  signal: '{key:term} {value:term}: {basis:message}',
  withLocation: '{message:message} ({file}:{line:term})',

  // The basis of a signal.
  configured: 'set in {configFile:term}',
  knownIdentifier: '{identifier:term}',
  codeIdentifier: '{identifier}',
  libraryImport: 'import of {library:term}',
  moduleImport: 'import of {module}',
  noModelCall: 'no model call in the code',
  temporalImports: 'imports of the SDK',
  temporalUnused: 'no import of its SDK was found, so no unit is made',
  dataStoreClient: 'its client',
  frameworkUnused: 'dependency {dependency:term}, with no use found in the code',
  noAgentFramework: 'no agent framework or agent loop in the code',
  agentLoop: 'an agent loop',
  frameworkAgent: '{framework:term} agent',
  agentDefinition: 'agent of {framework:term}',
  multiNodeGraph: 'a graph of {nodeCount:count|node}',
  multipleAgents: '{agentCount:count|agent} in one process',
  singleAgent: 'one agent',
  approvalWait: 'a wait for approval',
  storedHistory: 'history in {store:term}',
  sessionTimeout: 'a time limit of {seconds:term} s',
  gpuDeployment: 'a GPU in the deployment',
  resourceLimits: 'limits of {cpuCount:term} vCPU and {gigabytes:term} GB',

  // The `evidence` of a unit.
  entryPoint: '{label:term}',
  webhookServer: '{label:term} for webhooks',
  frameworkApplication: '{framework:term} application',
  procfileProcess: 'Procfile process {processType}',
  temporalActivity: 'Temporal Activity {names:list}',
  temporalActivities: 'Temporal Activities {names:list}',
  temporalWorkerAbsent: 'Temporal is used, and its Worker is not in this workspace',
  noEntryPoint: 'Code that calls a model, with no server, schedule or queue found to start it',
  noUnit: 'No server, job, queue consumer or agent was found; this unit stands for the whole workspace',
  unitAdded: 'Added in {configFile:term}',
  unitAgents: '{framework:term}: {agentCount:count|agent}',
  unitGraph: '{framework:term}: graph with {nodeCount:count|node}',
  unitTeam: '{framework:term}: team',

  // `model_usage.notes` in ai-workload-profile.json.
  modelsUnresolved:
    'The model of {callCount:count|call} is chosen at run time, and may be one of those that are paid for.',
  openaiUsageIncomplete: "Some of OpenAI's usage could not be read, so no model is listed as unused.",
  googleSkusTruncated:
    "Google's models are read from the three most expensive SKUs of each service, so none is listed as unused, and costs may be low.",
});

import type { GcpResourceDefinition } from '../resource-definition.ts';
import { appEngineDefinitions } from './app-engine.ts';
import { bigqueryDefinitions } from './bigquery.ts';
import { cloudBuildDefinitions } from './build.ts';
import { certificateDefinitions } from './certificates.ts';
import { computeDefinitions } from './compute.ts';
import { databaseDefinitions } from './databases.ts';
import { dnsDefinitions } from './dns.ts';
import { functionDefinitions } from './functions.ts';
import { gkeDefinitions } from './gke.ts';
import { identityDefinitions } from './identity.ts';
import { kafkaDefinitions } from './kafka.ts';
import { keyDefinitions } from './keys.ts';
import { loadBalancingDefinitions } from './load-balancing.ts';
import { memorystoreDefinitions } from './memorystore.ts';
import { networkDefinitions } from './network.ts';
import { observabilityDefinitions } from './observability.ts';
import { orchestrationDefinitions } from './orchestration.ts';
import { projectDefinitions } from './projects.ts';
import { pubsubDefinitions } from './pubsub.ts';
import { routingDefinitions } from './routing.ts';
import { cloudRunDefinitions } from './run.ts';
import { secretDefinitions } from './secrets.ts';
import { sqlDefinitions } from './sql.ts';
import { storageDefinitions } from './storage.ts';
import { vertexDefinitions } from './vertex.ts';

export const GCP_RESOURCE_DEFINITIONS: readonly GcpResourceDefinition[] = [
  ...appEngineDefinitions,
  ...bigqueryDefinitions,
  ...cloudBuildDefinitions,
  ...certificateDefinitions,
  ...computeDefinitions,
  ...databaseDefinitions,
  ...dnsDefinitions,
  ...functionDefinitions,
  ...gkeDefinitions,
  ...identityDefinitions,
  ...kafkaDefinitions,
  ...keyDefinitions,
  ...loadBalancingDefinitions,
  ...memorystoreDefinitions,
  ...networkDefinitions,
  ...observabilityDefinitions,
  ...orchestrationDefinitions,
  ...projectDefinitions,
  ...pubsubDefinitions,
  ...routingDefinitions,
  ...cloudRunDefinitions,
  ...secretDefinitions,
  ...sqlDefinitions,
  ...storageDefinitions,
  ...vertexDefinitions,
];

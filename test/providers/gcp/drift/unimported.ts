const formatKeyName = (name) => `projects/shop/locations/us-east1/keyRings/main/cryptoKeys/${name}`;
const formatAccountEmail = (name) => `${name}@shop.iam.gserviceaccount.com`;

/**
 * Pairs for the types that the provider could not import from a loopback server: it has no import for them, it speaks
 * gRPC to their API, or they are a second type or shape for a resource. `live(pick)` takes `pick(first, second)` for
 * each value. Their paths and attributes are checked against the vendors' schemas, and their values are not.
 */
export function buildUnimportedPairs(importedPairs) {
  function buildManualPairs(type, assetType, path, state, buildLiveData) {
    const common = {
      type,
      assetType: assetType.replace('/', '.googleapis.com/'),
      project: 'shop',
      path: `projects/shop/${path}`,
    };
    return [
      { ...common, variant: 'first', data: buildLiveData((first) => first), state: { project: 'shop', ...state } },
      { ...common, variant: 'second', data: buildLiveData((_, second) => second) },
    ];
  }

  /** A type whose attributes are those of one that was imported. */
  function clonePairs(originalType, type, transformState = (state) => state) {
    return importedPairs
      .filter((pair) => pair.type === originalType)
      .map((pair) => ({ ...pair, type, importId: null, state: transformState(pair.state) }));
  }

  const FUNCTION = 'locations/us-east1/functions/f';
  const labels = { team: 'web' };
  const buildLiveLabels = (pickVariant) => ({ team: pickVariant('web', 'data') });

  return [
    ...clonePairs('google_compute_instance', 'google_compute_instance_from_template'),
    ...clonePairs(
      'google_compute_network_peering',
      'google_compute_network_peering_routes_config',
      ({ name, ...rest }) => ({
        ...rest,
        peering: name,
      }),
    ),
    ...clonePairs('google_compute_network_peering', 'google_service_networking_connection', ({ name, network }) => ({
      service: name,
      network,
    })),
    ...clonePairs('google_sql_database_instance', 'google_sql_source_representation_instance'),
    ...buildManualPairs(
      'google_notebooks_instance',
      'notebooks/Instance',
      'locations/us-east1-b/instances/n',
      { name: 'n', location: 'us-east1-b', labels },
      (pickVariant) => ({ labels: buildLiveLabels(pickVariant) }),
    ),
    ...buildManualPairs(
      'google_bigtable_instance',
      'bigtableadmin/Instance',
      'instances/b',
      { name: 'b', display_name: 'Events', labels },
      (pickVariant) => ({
        displayName: pickVariant('Events', 'Other'),
        labels: buildLiveLabels(pickVariant),
      }),
    ),
    ...buildManualPairs(
      'google_bigtable_instance_iam_member',
      'bigtableadmin/Instance',
      'instances/b',
      { instance: 'b', role: 'roles/viewer', member: 'user:auditor@example.com' },
      () => ({}),
    ).slice(0, 1),
    ...buildManualPairs(
      'google_bigtable_table',
      'bigtableadmin/Table',
      'instances/b/tables/t',
      { name: 't', instance_name: 'b', column_family: [{ family: 'cf' }] },
      (pickVariant) => ({
        columnFamilies: { [pickVariant('cf', 'other')]: {} },
      }),
    ),
    ...buildManualPairs(
      'google_service_account_key',
      'iam/ServiceAccountKey',
      `serviceAccounts/${formatAccountEmail('ci')}/keys/1a2b`,
      {
        name: `projects/shop/serviceAccounts/${formatAccountEmail('ci')}/keys/1a2b`,
        service_account_id: formatAccountEmail('ci'),
        key_algorithm: 'KEY_ALG_RSA_2048',
      },
      (pickVariant) => ({ keyType: 'USER_MANAGED', keyAlgorithm: pickVariant('KEY_ALG_RSA_2048', 'KEY_ALG_RSA_1024') }),
    ),
    ...buildManualPairs(
      'google_vertex_ai_dataset',
      'aiplatform/Dataset',
      'locations/us-east1/datasets/42',
      {
        name: 'projects/shop/locations/us-east1/datasets/42',
        display_name: 'Photos',
        encryption_spec: [{ kms_key_name: formatKeyName('a') }],
        labels,
      },
      (pickVariant) => ({
        displayName: pickVariant('Photos', 'Other'),
        encryptionSpec: { kmsKeyName: formatKeyName(pickVariant('a', 'b')) },
        labels: buildLiveLabels(pickVariant),
      }),
    ),
    ...buildManualPairs(
      'google_workflows_workflow',
      'workflows/Workflow',
      'locations/us-east1/workflows/w',
      {
        name: 'w',
        region: 'us-east1',
        service_account: formatAccountEmail('a'),
        crypto_key_name: formatKeyName('a'),
        user_env_vars: { MODE: 'x' },
        labels,
      },
      (pickVariant) => ({
        serviceAccount: `projects/shop/serviceAccounts/${formatAccountEmail(pickVariant('a', 'b'))}`,
        cryptoKeyName: formatKeyName(pickVariant('a', 'b')),
        userEnvVars: { [pickVariant('MODE', 'OTHER')]: 'x' },
        labels: buildLiveLabels(pickVariant),
      }),
    ),
    ...buildManualPairs(
      'google_dataproc_cluster',
      'dataproc/Cluster',
      'regions/us-east1/clusters/d',
      {
        name: 'd',
        region: 'us-east1',
        labels,
        cluster_config: [
          {
            master_config: [{ machine_type: 'n2-standard-2' }],
            worker_config: [{ machine_type: 'n2-standard-2' }],
            gce_cluster_config: [{ service_account: formatAccountEmail('a'), internal_ip_only: true }],
          },
        ],
      },
      (pickVariant) => {
        const group = {
          machineTypeUri: `projects/shop/zones/us-east1-b/machineTypes/n2-standard-${pickVariant(2, 4)}`,
        };
        const gceClusterConfig = {
          serviceAccount: formatAccountEmail(pickVariant('a', 'b')),
          internalIpOnly: pickVariant(true, false),
        };
        return {
          clusterName: 'd',
          labels: buildLiveLabels(pickVariant),
          config: { masterConfig: group, workerConfig: group, gceClusterConfig },
        };
      },
    ),
    ...buildManualPairs(
      'google_cloudfunctions2_function',
      'cloudfunctions/CloudFunction',
      FUNCTION,
      { name: 'f', location: 'us-east1', build_config: [{ runtime: 'nodejs20' }], labels },
      (pickVariant) => ({ runtime: pickVariant('nodejs20', 'nodejs22'), labels: buildLiveLabels(pickVariant) }),
    ),
    ...buildManualPairs(
      'google_cloudfunctions_function',
      'cloudfunctions/Function',
      FUNCTION,
      {
        name: 'f',
        region: 'us-east1',
        runtime: 'nodejs20',
        entry_point: 'main',
        available_memory_mb: 2048,
        timeout: 60,
        min_instances: 1,
        max_instances: 5,
        service_account_email: formatAccountEmail('a'),
        ingress_settings: 'ALLOW_INTERNAL_ONLY',
        vpc_connector: 'a',
        kms_key_name: formatKeyName('a'),
        environment_variables: { MODE: 'x' },
        secret_environment_variables: [{ key: 'TOKEN' }],
        labels,
      },
      (pickVariant) => ({
        environment: 'GEN_1',
        buildConfig: { runtime: pickVariant('nodejs20', 'nodejs22'), entryPoint: pickVariant('main', 'other') },
        serviceConfig: {
          availableMemory: pickVariant('2Gi', '512M'),
          timeoutSeconds: pickVariant(60, 90),
          minInstanceCount: pickVariant(1, 2),
          maxInstanceCount: pickVariant(5, 9),
          serviceAccountEmail: formatAccountEmail(pickVariant('a', 'b')),
          ingressSettings: pickVariant('ALLOW_INTERNAL_ONLY', 'ALLOW_ALL'),
          vpcConnector: `projects/shop/locations/us-east1/connectors/${pickVariant('a', 'b')}`,
          environmentVariables: { [pickVariant('MODE', 'OTHER')]: 'x' },
          secretEnvironmentVariables: [{ key: pickVariant('TOKEN', 'OTHER') }],
        },
        kmsKeyName: formatKeyName(pickVariant('a', 'b')),
        labels: buildLiveLabels(pickVariant),
      }),
    ),
  ];
}

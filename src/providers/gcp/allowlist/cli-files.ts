/** A file of a capture made with gcloud: the command that writes it, and the call whose response it stands for. */
export interface CliFile {
  /** Without `.json`. A regional file adds `-<region>`. */
  name: string;
  call: string;
  command: string;
  regional?: true;
  /** What the command can leave out without a word: locations that did not answer, or items that may not be read. */
  omits?: 'locations' | 'items';
}

/** In place of a region in a file's name. */
export const ALL_REGIONS = 'all';

export const SEARCH_FILE = 'assets';
export const PROJECT_FILE = 'project';
export const CONNECTOR_CALL = 'vpcaccess.connectors';

export const CLI_FILES: CliFile[] = [
  { name: 'iam', call: 'project.policy', command: 'gcloud projects get-iam-policy' },
  { name: 'run', call: 'run.services', command: 'gcloud run services list' },
  { name: 'run-jobs', call: 'run.jobs', command: 'gcloud run jobs list' },
  { name: 'sql', call: 'sql.instances', command: 'gcloud sql instances list', omits: 'locations' },
  { name: 'gke', call: 'gke.clusters', command: 'gcloud container clusters list' },
  { name: 'functions', call: 'functions.functions', command: 'gcloud functions list' },
  { name: 'buckets', call: 'storage.buckets', command: 'gcloud storage buckets list --raw' },
  { name: 'pubsub', call: 'pubsub.topics', command: 'gcloud pubsub topics list' },
  { name: 'subscriptions', call: 'pubsub.subscriptions', command: 'gcloud pubsub subscriptions list' },
  { name: 'gce', call: 'compute.instances', command: 'gcloud compute instances list' },
  { name: 'disks', call: 'compute.disks', command: 'gcloud compute disks list' },
  { name: 'addresses', call: 'compute.addresses', command: 'gcloud compute addresses list' },
  { name: 'networks', call: 'compute.networks', command: 'gcloud compute networks list' },
  { name: 'subnets', call: 'compute.subnetworks', command: 'gcloud compute networks subnets list' },
  { name: 'firewalls', call: 'compute.firewalls', command: 'gcloud compute firewall-rules list' },
  { name: 'routers', call: 'compute.routers', command: 'gcloud compute routers list' },
  { name: 'secrets', call: 'secrets.secrets', command: 'gcloud secrets list' },
  { name: 'sa', call: 'iam.service_accounts', command: 'gcloud iam service-accounts list' },
  { name: 'dns', call: 'dns.zones', command: 'gcloud dns managed-zones list' },
  { name: 'spanner', call: 'spanner.instances', command: 'gcloud spanner instances list' },
  { name: 'firestore', call: 'firestore.databases', command: 'gcloud firestore databases list', omits: 'locations' },
  { name: 'bq', call: 'bigquery.datasets', command: 'bq ls', omits: 'items' },
  { name: 'redis', call: 'redis.instances', command: 'gcloud redis instances list', regional: true },
  { name: 'vertex', call: 'vertex.endpoints', command: 'gcloud ai endpoints list', regional: true },
  {
    name: 'connectors',
    call: CONNECTOR_CALL,
    command: 'gcloud compute networks vpc-access connectors list',
    regional: true,
  },
];

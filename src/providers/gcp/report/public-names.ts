import type { PublicNames } from '../../../report/anonymize/public-names.ts';

export const GCP_PUBLIC_NAMES: PublicNames = {
  // The words of service names, then of machine types, regions, runtimes and enum values.
  catalogWords: `
  adjustments agent alloydb analysis analytics api apigee apis app application armor artifact assets authority automl
  backup balancing batch bigquery bigtable build builder catalog cdn center certificate cloud command composer compute
  confidential connect container credits data database dataflow dataform dataplex dataproc datastore datastream deploy
  dialogflow directions distance dlp dns document domains duet earth engine enterprise eventarc filestore firebase
  firestore for functions fusion gateway gemini generative geocoding gke google healthcare hosting identity integration
  intelligence interconnect invoice itemised javascript kafka key kms kubernetes language lake load logging looker loss
  managed management manager maps matrix memorystore memcached metastore migration model monitoring natural netapp
  network networking not notebooks other places platform prevention pub pubsub realtime recaptcha registry reservation
  rounding routes run scanning scheduler search secret security service services source spanner speech sql
  stackdriver static storage studio sub support tasks tax text trace transcoder transfer translate translation
  unattributed vertex video vision vmware vpn workflows workstations apache repositories

  micro small medium large xlarge standard highmem highcpu highgpu megamem ultramem ultragpu hypermem custom ext lssd
  metal perf optimized balanced ssd extreme hyperdisk throughput local basic premium plus regional zonal multi nearline
  coldline archive durable reduced availability hdd high scale shared core nano
  africa asia australia europe northamerica southamerica north south east west central northeast northwest southeast
  southwest global nam eur virginia oregon frankfurt dublin london montreal mumbai singapore sydney tokyo
  postgres postgresql mysql sqlserver express web redis valkey nodejs python java ruby php dotnet latest
  enforced inherited internal only and all ingress traffic balancer public private tcp udp icmp http https ssl grpc
  unspecified allkeys volatile lru lfu random ttl noeviction review test development staging production detected`,
  structureWords: `
  gcp organizations regions zones global roles networks nodePools keyRings cryptoKeys rrsets user group domain
  serviceAccount deleted principal principalSet projectOwner projectEditor projectViewer`,
  tokenPatterns: [
    /^roles\//,
    /^(?:allUsers|allAuthenticatedUsers)$/,
    /^(?:us|europe|asia|australia|northamerica|southamerica|me|africa)-(?:north|south|east|west|central){1,2}\d+(?:-[a-f])?$/,
    /^console\.(?:cloud|developers)\.google\.com$/,
  ],
  namePatterns: [/^[a-z]+\.googleapis\.com$/],
  serviceAccountDomain: /\.gserviceaccount\.com$/,
};

import type { TerraformAllowlist } from '../../allowlist/terraform.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import { getCloudForType } from '../../model/provider.ts';
import { collectStateSecrets, retainAttributes } from './retention.ts';
import { SecretIndex } from './secrets.ts';
import { formatInstanceAddress, type RecordedInstance, type StateSnapshot } from './snapshot.ts';

/** Projects a state to what may be stored: version 4 in shape, with the retained fields of the supported providers. */
export function toStoredState(snapshot: StateSnapshot, allowlist: TerraformAllowlist): JsonObject {
  const secrets = new SecretIndex();
  collectStateSecrets(snapshot.instances, allowlist, secrets);
  for (const secret of snapshot.plan?.secrets ?? []) secrets.add(secret);

  const toStoredInstance = (instance: RecordedInstance): JsonObject => {
    const { key, type, tainted, deposed } = instance;
    return {
      ...(key !== null && { index_key: typeof key === 'string' ? secrets.maskKey(key) : key }),
      ...(tainted && { status: 'tainted' }),
      ...(deposed !== null && { deposed }),
      attributes: retainAttributes(instance, allowlist.getProjection(type), secrets),
    };
  };
  const supportedInstances = snapshot.instances.filter(({ type }) => getCloudForType(type) !== null);
  const resources: Json[] = [];
  for (const instances of Map.groupBy(supportedInstances, (instance) =>
    formatInstanceAddress({ ...instance, key: null }),
  ).values()) {
    const { module = '', mode = 'managed', type = '', label = '' } = instances[0] ?? {};
    const moduleField = module === '' ? {} : { module: secrets.maskAddress(module) };
    resources.push({
      ...moduleField,
      mode,
      type,
      name: label,
      instances: instances.map(toStoredInstance),
    } as JsonObject);
  }
  // An empty entry for each malformed one, so that the stored state is no more trusted than the original.
  for (let count = 0; count < snapshot.skipped; count++) resources.push({});
  const { terraformVersion, serial, lineage } = snapshot;
  return { version: 4, terraform_version: terraformVersion, serial, lineage, resources };
}

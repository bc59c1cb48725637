import type { FieldReader } from '../../../../drift/field.ts';
import { getLastSegment } from '../../allowlist/names.ts';
import {
  createFallbackReader,
  createKeysReader,
  defineBooleanField,
  defineComputedField,
  defineSetField,
  flattenObjects,
  flattenStrings,
  mapReader,
} from '../fields.ts';
import { createStringNormalizer } from '../normalizers.ts';
import type { GcpField } from '../resource-definition.ts';

// What VMs, instance templates and GKE nodes have in common.

/** The short names that Terraform and gcloud accept, where they are not the end of the scope's URL. */
const SCOPE_ALIASES = new Map(
  Object.entries({
    'cloud-source-repos': 'source.full_control',
    'cloud-source-repos-ro': 'source.read_only',
    'compute-ro': 'compute.readonly',
    'compute-rw': 'compute',
    'logging-write': 'logging.write',
    'monitoring-read': 'monitoring.read',
    'monitoring-write': 'monitoring.write',
    'service-control': 'servicecontrol',
    'service-management': 'service.management.readonly',
    sql: 'sqlservice',
    'sql-admin': 'sqlservice.admin',
    'storage-full': 'devstorage.full_control',
    'storage-ro': 'devstorage.read_only',
    'storage-rw': 'devstorage.read_write',
    trace: 'trace.append',
    'trace-append': 'trace.append',
    'trace-ro': 'trace.readonly',
    'useraccounts-ro': 'cloud.useraccounts.readonly',
    'useraccounts-rw': 'cloud.useraccounts',
    'userinfo-email': 'userinfo.email',
  }),
);

export const normalizeOauthScope = createStringNormalizer((scope) => SCOPE_ALIASES.get(scope) ?? getLastSegment(scope));

/** Compute drops the family from an N1 custom type. */
export const machineTypeField: GcpField = defineComputedField('machine_type', 'medium', {
  rule: createStringNormalizer((type) => getLastSegment(type).replace(/^n1-custom-/, 'custom-')),
});

export const secureBootField: GcpField = defineBooleanField('shielded_instance_config.enable_secure_boot', 'medium');

/** `nvidia-l4 x 2` for each attached accelerator. Terraform represents none as a count of 0. */
export function defineAcceleratorsField(live: string): GcpField {
  const createAcceleratorReader = (path: string, typeKey: string, countKey: string): FieldReader =>
    mapReader(path, (blocks) =>
      blocks === null
        ? null
        : flattenObjects(blocks).flatMap((each) =>
            Number(each[countKey]) > 0 ? [`${getLastSegment(String(each[typeKey]))} x ${each[countKey]}`] : [],
          ),
    );
  return defineSetField('guest_accelerator', 'medium', {
    live: createAcceleratorReader(live, 'acceleratorType', 'acceleratorCount'),
    declared: createAcceleratorReader('guest_accelerator', 'type', 'count'),
    allowlistPaths: {
      live: [`${live}.acceleratorType`, `${live}.acceleratorCount`],
      declared: ['guest_accelerator.type', 'guest_accelerator.count'],
    },
  });
}

/** The names of the metadata entries. `startup-script` is left out, because Terraform has two arguments for it. */
export function defineMetadataKeysField(): GcpField {
  const excludeStartupScript = (keys: FieldReader): FieldReader =>
    mapReader(keys, (names) => flattenStrings(names).filter((name) => name !== 'startup-script'));
  return defineSetField('metadata', 'medium', {
    live: excludeStartupScript(createFallbackReader('metadata.items.key')),
    declared: excludeStartupScript(createKeysReader('metadata')),
    contentType: 'names',
  });
}

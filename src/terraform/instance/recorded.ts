import { ANY_KEY } from '../../allowlist/field-path.ts';
import type { Projection } from '../../allowlist/projection.ts';
import type { Json } from '../../model/json.ts';
import { isObject } from '../../model/values.ts';
import { fromJson } from '../eval/json.ts';
import { type HclValue, LazyObject, SequenceValue, UNKNOWN_NULLABLE } from '../eval/value.ts';
import { retainAttributes } from '../state/retention.ts';
import { collectJsonStrings } from '../state/secrets.ts';
import type { RecordedInstance } from '../state/snapshot.ts';
import type { RootSettings } from './context.ts';

/**
 * Attributes that names are commonly built from. A reference may read them although the allowlist does not retain them.
 */
const IDENTIFYING_ATTRIBUTES = new Set([
  'id',
  'name',
  'names',
  'number',
  'project_id',
  'folder_id',
  'org_id',
  'email',
  'email_address',
  'member',
  'unique_id',
  'self_link',
  'connection_name',
  'address',
]);

const OUTPUTS: Record<string, string[]> = {
  random_id: ['hex', 'dec', 'b64_url'],
  random_integer: ['result'],
  random_shuffle: ['result'],
  random_string: ['result'],
  random_uuid: ['result'],
  terraform_remote_state: ['outputs'],
};

/** What a reference may read of an object in state. Undefined when the state says nothing that can be used. */
export function getRecordedValue(
  instance: RecordedInstance,
  name: string,
  { allowlist, secrets }: RootSettings,
): HclValue | undefined {
  const { type, attributes, sensitive } = instance;
  const json = Object.hasOwn(attributes, name) ? attributes[name] : undefined;
  if (json === undefined) return undefined;
  if (IDENTIFYING_ATTRIBUTES.has(name) || (Object.hasOwn(OUTPUTS, type) && OUTPUTS[type]?.includes(name))) {
    const isRedacted =
      sensitive.some(([first = name]) => first === name) ||
      collectJsonStrings(json).some((text) => secrets.hasMatch(text));
    // An attribute of any type is stored with its type beside it.
    const typed = name === 'outputs' && isObject(json) && 'type' in json && 'value' in json;
    return isRedacted ? UNKNOWN_NULLABLE : fromJson(typed ? (json.value ?? null) : json);
  }
  const projection = allowlist.getProjection(type);
  const node = projection.children.get(name);
  if (!node) return undefined;
  const retained = retainAttributes({ ...instance, attributes: { [name]: json } }, projection, secrets)[name];
  return retained === undefined ? UNKNOWN_NULLABLE : toRetainedValue(retained, node);
}

/** The parts of a value that the allowlist dropped are unknown, not absent. */
function toRetainedValue(json: Json, node: Projection): HclValue {
  if (node.leaf !== null) return node.leaf === 'value' ? fromJson(json) : UNKNOWN_NULLABLE;
  if (json === null || node.children.get(ANY_KEY)?.leaf === 'value') return fromJson(json);
  if (Array.isArray(json))
    return new SequenceValue(
      null,
      json.map((item) => toRetainedValue(item, node)),
    );
  return new LazyObject((name) => {
    const [child, member] = [
      node.children.get(name),
      isObject(json) && Object.hasOwn(json, name) ? json[name] : undefined,
    ];
    return child && member !== undefined ? toRetainedValue(member, child) : UNKNOWN_NULLABLE;
  });
}

import { formatAddressSteps, parseAddressSteps } from '../../../src/terraform/address.ts';

/** A version 4 state from attributes by address. A key that starts with `$` is set on the instance itself. */
export function buildStateFromAttributes(objects: Record<string, Record<string, unknown>>, header = {}) {
  const resources = Object.entries(objects).map(([address, fields]) => {
    const steps = parseAddressSteps(address);
    const [type, label] = steps.slice(-2);
    const isData = steps.at(-3)?.name === 'data' && steps.length % 2 === 1;
    const module = formatAddressSteps(steps.slice(0, isData ? -3 : -2));
    const entries = Object.entries(fields);
    const instanceFields = entries.filter(([key]) => key.startsWith('$')).map(([key, value]) => [key.slice(1), value]);
    const attributes = Object.fromEntries(entries.filter(([key]) => !key.startsWith('$')));
    const instance = { index_key: label.key ?? undefined, attributes, ...Object.fromEntries(instanceFields) };
    return {
      module: module || undefined,
      mode: isData ? 'data' : 'managed',
      type: type.name,
      name: label.name,
      instances: [instance],
    };
  });
  return { version: 4, terraform_version: '1.9.0', serial: 1, resources, ...header };
}

/** An entry of `sensitive_attributes`. */
export function buildSensitivePath(first: string, ...keys: (string | number)[]) {
  return [
    { type: 'get_attr', value: first },
    ...keys.map((value) => ({ type: 'index', value: { value, type: typeof value } })),
  ];
}

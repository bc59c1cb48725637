import { createRequire } from 'node:module';
import { throwUnknownResult } from '../convert.ts';
import { throwEvaluationFailure } from '../limits.ts';
import type { Numeric } from '../number.ts';
import { createList, type HclValue, type UnmarkedValue } from '../value.ts';
import {
  acceptAnyValue,
  type BuiltinTable,
  defineFixedFunction,
  defineVariadicFunction,
  requireBigInt,
  requireInteger,
  requireNumber,
  requireString,
} from './signature.ts';

interface Network {
  /** The first address. */
  base: bigint;
  length: number;
  bits: 32 | 128;
}

function loadIpLibrary(): typeof import('ipaddr.js') {
  return createRequire(import.meta.url)('ipaddr.js') as typeof import('ipaddr.js');
}

function parseCidr(value: UnmarkedValue): Network {
  const [address = '', length = '', ...rest] = requireString(value).split('/');
  const { IPv6 } = loadIpLibrary();
  const bits = address.includes(':') ? 128 : 32;
  if (bits === 128 && address.includes('.')) throwUnknownResult();
  // Terraform reads a part with a leading zero as decimal, where the library would read octal.
  const parts = /^\d+(?:\.\d+){3}$/.test(address) ? address.split('.').map(Number) : null;
  const bytes =
    bits === 128 && !address.includes('%') && IPv6.isValid(address) ? IPv6.parse(address).toByteArray() : parts;
  if (!bytes || bytes.some((byte) => byte > 255) || !/^\d+$/.test(length) || Number(length) > bits || rest.length > 0) {
    return throwEvaluationFailure('the text is no CIDR prefix');
  }
  const hostBits = BigInt(bits - Number(length));
  return {
    base: (BigInt(`0x${Buffer.from(bytes).toString('hex')}`) >> hostBits) << hostBits,
    length: Number(length),
    bits,
  };
}

function getAddressCount({ bits, length }: Omit<Network, 'base'>): bigint {
  return 1n << BigInt(bits - length);
}

function formatAddress(value: bigint, bits: number): string {
  if (bits === 128 && value >> 32n === 0xffffn) throwUnknownResult();
  const address = loadIpLibrary().fromByteArray([...Buffer.from(value.toString(16).padStart(bits / 4, '0'), 'hex')]);
  return address.toString();
}

function computeHostAddress(prefix: Network, number: Numeric): string {
  const offset = requireBigInt(number) < 0n ? requireBigInt(number) + getAddressCount(prefix) : requireBigInt(number);
  if (offset < 0n || offset >= getAddressCount(prefix)) throwEvaluationFailure('the prefix has no such host');
  return formatAddress(prefix.base + offset, prefix.bits);
}

function computeSubnet({ base, length, bits }: Network, newBits: number, number: Numeric): string {
  if (newBits < 0 || requireBigInt(number) < 0n) throwUnknownResult();
  if (length + newBits > bits || requireBigInt(number) >= 1n << BigInt(newBits))
    throwEvaluationFailure('the prefix has no such subnet');
  return `${formatAddress(base + requireBigInt(number) * getAddressCount({ bits, length: length + newBits }), bits)}/${length + newBits}`;
}

function computeSubnets([first = null, ...extensions]: UnmarkedValue[]): HclValue {
  const prefix = parseCidr(first);
  const { bits } = prefix;
  let next = prefix.base;
  return createList(
    extensions.map(requireInteger).map((newBits) => {
      const length = prefix.length + newBits;
      if (newBits < 1 || newBits > 32 || length > bits)
        throwEvaluationFailure('the prefix cannot be extended by that much');
      const size = getAddressCount({ bits, length });
      const start = ((next + size - 1n) / size) * size;
      next = start + size;
      if (next > prefix.base + getAddressCount(prefix)) throwEvaluationFailure('the prefix has no room left');
      return `${formatAddress(start, bits)}/${length}`;
    }),
  );
}

function containsAddress(outer: Network, input: string): boolean {
  const inner = parseCidr(input.includes('/') ? input : `${input}/${input.includes(':') ? 128 : 32}`);
  if (inner.bits !== outer.bits) throwEvaluationFailure('the addresses are of different families');
  return inner.base >= outer.base && inner.base + getAddressCount(inner) <= outer.base + getAddressCount(outer);
}

export const NETWORK_FUNCTIONS: BuiltinTable = {
  cidrcontains: defineFixedFunction([parseCidr, requireString], containsAddress),
  cidrhost: defineFixedFunction([parseCidr, requireNumber], computeHostAddress),
  cidrnetmask: defineFixedFunction([parseCidr], (prefix) =>
    prefix.bits === 32
      ? formatAddress((1n << 32n) - getAddressCount(prefix), 32)
      : throwEvaluationFailure('an IPv6 prefix has no netmask'),
  ),
  cidrsubnet: defineFixedFunction([parseCidr, requireInteger, requireNumber], computeSubnet),
  cidrsubnets: defineVariadicFunction(acceptAnyValue, 1, computeSubnets),
};

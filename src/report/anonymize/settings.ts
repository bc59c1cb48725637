import type { Json } from '../../model/json.ts';
import { isObject } from '../../model/values.ts';
import type { AliasRegistry } from './aliases.ts';
import { isCatalogTerm } from './public-names.ts';

/** Settings whose values come from a provider's catalog. */
const CATALOG_KEY_PATTERN =
  /^(?:tier|machine_type|disk_type|dyno_type|live_type|size|plan|addon_service|stack|runtime|(?:database|redis|pg|master|node|min_master)_version|version|region|zone|location|storage_class|protocol|cpu|memory|maxmemory_policy|stage|public_access_prevention|detection_status|ingress|visibility|provider)$/;
/** Settings that hold one of an API's constants, when the value is in upper snake case. */
const ENUM_KEY_PATTERN =
  /(?:^|_)(?:type|mode|policy|status|state|level|channel|ingress|egress|direction|edition|purpose|format|model|scheme|settings)$/;
/** Settings whose numbers are sizes, counts, durations or ports. Any other number, such as an ASN, may identify someone. */
const QUANTITY_KEY_PATTERN =
  /(?:^|_)(?:size|count|quantity|[gmt]b|bytes|cpus?|memory|ports?|priority|ttl|timeout|secs?|seconds|ms|minutes|hours?|days?|age|min|max|num|price|replicas|nodes|instances|units|capacity|threshold|interval|length|concurrency|mtu|retries|attempts|factor|partitions|percent|rate|target|period|duration|versions?|parallelism|range|weight)(?:$|_)/;
/** Project and account numbers are longer than any size or count of seconds. */
const MIN_NUMERIC_ID = 1e9;

export interface SettingContext {
  aliases: AliasRegistry;
  /** Terraform's attribute names. Any other key, such as a label's, is user-defined. */
  attributeNames: ReadonlySet<string>;
  catalogWords: ReadonlySet<string>;
}

/** Anonymizes `value`, the value of the resource attribute `key`. */
export function anonymizeSetting(value: Json, key: string, context: SettingContext): Json {
  const { aliases, attributeNames, catalogWords } = context;
  if (Array.isArray(value)) return value.map((item) => anonymizeSetting(item, key, context));
  if (isObject(value)) {
    const hasUserDefinedKeys = /(?:labels|annotations|metadata|tags|attributes)$/.test(key);
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => {
        if (!hasUserDefinedKeys && attributeNames.has(name)) return [name, anonymizeSetting(item, name, context)];
        return [aliases.anonymizeName(name, 'key'), anonymizeSetting(item, hasUserDefinedKeys ? key : '', context)];
      }),
    );
  }
  if (/^\d+$/.test(String(value)) && !QUANTITY_KEY_PATTERN.test(key) && !CATALOG_KEY_PATTERN.test(key))
    return aliases.anonymizeName(String(value), 'id');
  if (typeof value === 'number')
    return Math.abs(value) < MIN_NUMERIC_ID ? value : aliases.anonymizeName(String(value), 'id');
  if (typeof value !== 'string' || value === 'true' || value === 'false' || value === '[REDACTED]') return value;
  const isCatalogValue = CATALOG_KEY_PATTERN.test(key) && !value.includes('/');
  if (isCatalogValue && !isCatalogTerm(value, catalogWords)) return aliases.anonymizeName(value, 'name');
  return isCatalogValue || (ENUM_KEY_PATTERN.test(key) && /^[A-Z][A-Z0-9_]*$/.test(value))
    ? aliases.anonymizeTerm(value)
    : aliases.anonymizeIdentifier(value);
}

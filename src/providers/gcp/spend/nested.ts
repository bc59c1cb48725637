import { asObject, isObject } from '../../../model/values.ts';
import type { CostCenters } from '../../../spend/cost-centers.ts';
import { InvalidCellError } from '../../../spend/files/problems.ts';
import type { Credit, CreditKind } from '../../../spend/ledger.ts';
import { parseAmount } from '../../../spend/money.ts';
import { toBillionths } from '../../../spend/sum.ts';
import { GCP_SPEND_MESSAGES } from './messages.ts';

// BigQuery cannot write a repeated column to CSV, so such a cell holds whatever the exporting program printed.

const PYTHON_TOKEN = /'((?:[^'\\]|\\.)*)'|"(?:[^"\\]|\\.)*"|\b(?:None|nan|True|False|Decimal\('([^']*)'\))|\}\s+\{/g;
const PYTHON_CONSTANTS: Record<string, string> = { None: 'null', nan: 'null', True: 'true', False: 'false' };

/**
 * Fast path: most credited rows have one credit, with its fields in schema order. Parsing the literal takes ten times
 * as long.
 */
const ONE_CREDIT =
  /^\[\{[^{}]{0,400}?["']amount["']: ?(-?[\d.]{1,15}(?:e-\d\d?)?),[^{}]{0,400}?["']type["']: ?["'](\w+)["']\}\]$/;

const MAX_CACHED_LABELS = 20_000;

/** Whether a cell is a list or the text of one, and not a single value. */
export function isNestedCell(cell: unknown): boolean {
  return typeof cell === 'string' ? /^\s*[[{]/.test(cell) : Array.isArray(cell) || isObject(cell);
}

/** A cell's JSON or Python literal, unwrapped from the `{"credits": [...]}` that BigQuery's console writes. */
function parseNestedCell(cell: unknown): unknown {
  const value = typeof cell === 'string' ? parseLiteral(cell) : cell;
  const [firstValue, ...others] = isObject(value) ? Object.values(value) : [];
  return Array.isArray(firstValue) && others.length === 0 ? firstValue : value;
}

function parseLiteral(text: string): unknown {
  const json = /^[\s[{]*'/.test(text) ? text.replace(PYTHON_TOKEN, asJson) : text;
  try {
    return JSON.parse(json);
  } catch {
    throw new InvalidCellError(GCP_SPEND_MESSAGES.cellNotList());
  }
}

function asJson(token: string, quoted?: string, decimal?: string): string {
  if (quoted !== undefined)
    return /["\\]/.test(quoted) ? JSON.stringify(quoted.replace(/\\(.)/g, '$1')) : `"${quoted}"`;
  if (decimal !== undefined) return JSON.stringify(decimal);
  // NumPy prints a list without commas.
  return token.startsWith('}') ? '},{' : (PYTHON_CONSTANTS[token] ?? token);
}

/** The credits of one row. */
export function parseCreditList(cell: unknown): Credit[] {
  if (cell === '[]') return [];
  const [, amountText, type] = (typeof cell === 'string' && ONE_CREDIT.exec(cell)) || [];
  const count = toBillionths(Number(amountText));
  if (type !== undefined && count !== null) return [{ kind: getCreditKind(type), amount: count }];

  return [parseNestedCell(cell)].flat().flatMap((item, index) => {
    const credit = asObject(item);
    const rawAmount = credit.amount ?? credit.Amount;
    // The console prints an empty list as one element of nulls.
    if (item === null || (isObject(item) && Object.values(credit).every((value) => value === null))) return [];
    const amount = (typeof rawAmount === 'number' ? toBillionths(rawAmount) : null) ?? parseAmount(rawAmount);
    if (amount === null) throw new InvalidCellError(GCP_SPEND_MESSAGES.creditWithoutAmount(), [index]);
    return { kind: getCreditKind(String(credit.type ?? credit.Type ?? credit.name ?? credit.creditId ?? '')), amount };
  });
}

/** From a credit's type, or from its name where an older file has no types. */
export function getCreditKind(type: string): CreditKind {
  if (/commit|fee.utili[sz]ation/i.test(type)) return 'committed_usage_discount';
  if (/sustained/i.test(type)) return 'sustained_usage_discount';
  return /free.?tier/i.test(type) ? 'free_tier' : 'other';
}

/** Finds the cost centre that a row's labels select. Resource labels take precedence over project labels. */
export function createLabelReader(centers: CostCenters): (resourceLabels: unknown, projectLabels: unknown) => string {
  if (!centers.usesLabels) return () => '';
  const cache = new Map<string, string>();
  const selectCostCenter = (resourceLabels: unknown, projectLabels: unknown): string =>
    centers.findByLabels(new Map([...parseLabelPairs(projectLabels), ...parseLabelPairs(resourceLabels)]));
  return (resourceLabels, projectLabels) => {
    if (typeof resourceLabels === 'object' || typeof projectLabels === 'object')
      return selectCostCenter(resourceLabels, projectLabels);
    const key = `${resourceLabels}\0${projectLabels}`;
    const center = cache.get(key) ?? selectCostCenter(resourceLabels, projectLabels);
    if (cache.size < MAX_CACHED_LABELS) cache.set(key, center);
    return center;
  };
}

/**
 * Reads `[{key, value}]`, `{key: value}` and `key:value;key:value`. Malformed labels are ignored and do not reject the
 * row.
 */
function parseLabelPairs(cell: unknown): [string, string][] {
  if (!isNestedCell(cell)) {
    const pairs = typeof cell === 'string' ? [...cell.matchAll(/([^\s;,:=]+) ?[:=] ?([^;,]*)/g)] : [];
    return pairs.map(([, key = '', value = '']) => [key, value.trim()]);
  }
  try {
    const value = parseNestedCell(cell);
    if (isObject(value)) return Object.entries(value).map(([key, text]) => [key, String(text)]);
    const labels = [value].flat().map(asObject);
    return labels.map((label) => [String(label.key ?? label.Key), String(label.value ?? label.Value)]);
  } catch (error) {
    if (error instanceof InvalidCellError) return [];
    throw error;
  }
}

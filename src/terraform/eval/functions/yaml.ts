import { createRequire } from 'node:module';
import type { Scalar } from 'yaml';
import { throwUnknownResult, toHclString } from '../convert.ts';
import { throwEvaluationFailure } from '../limits.ts';
import { fromBigInt, parseNumeric } from '../number.ts';
import {
  createObject,
  createTuple,
  getCollectionMembers,
  type HclValue,
  isCollection,
  MappingValue,
  normalizeUnicode,
  SequenceValue,
} from '../value.ts';
import { type EvaluationRuntime, requireKnown } from './signature.ts';

/** The column past which Terraform's writer folds a string at a space. */
const LINE_WIDTH = 80;

/** The library reads the structure. What a plain scalar means is Terraform's own mix of YAML 1.1 and 1.2. */
export function decodeYaml(text: string, { budget }: EvaluationRuntime): HclValue {
  budget.consumeSteps(text.length * 2);
  const yaml = createRequire(import.meta.url)('yaml') as typeof import('yaml');
  const documents = yaml.parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const [document] = documents;
  // The library refuses some indentation that Terraform accepts, so its error is not sure to be Terraform's.
  if (documents.some(({ errors }) => errors.length > 0)) throwUnknownResult();
  if (!document) return throwEvaluationFailure('the text holds no document');
  if (documents.length > 1) throwEvaluationFailure('the text holds several documents');
  const anchors = new Map<string, HclValue>();

  const convertNode = (node: unknown): HclValue => {
    if (yaml.isAlias(node))
      return anchors.has(node.source)
        ? (anchors.get(node.source) ?? null)
        : throwEvaluationFailure('an alias has no anchor');
    if (!yaml.isScalar(node) && !yaml.isCollection(node)) return null;
    if (node.tag && node.tag !== 'tag:yaml.org,2002:str') throwUnknownResult();
    let value: HclValue;
    if (yaml.isScalar(node)) value = parseScalar(node);
    else if (yaml.isSeq(node)) value = createTuple(node.items.map(convertNode));
    else {
      value = createObject(
        node.items.flatMap(({ key, value: member }): [string, HclValue][] => {
          const isMergeKey = yaml.isScalar(key) && key.type === 'PLAIN' && key.value === '<<';
          const name = isMergeKey ? '' : toHclString(requireKnown(convertNode(key)));
          const unmarked = convertNode(member);
          if (!isMergeKey) return [[name, unmarked]];
          if (!(unmarked instanceof MappingValue)) return throwEvaluationFailure('only a mapping can be merged');
          budget.consumeSteps(unmarked.members.size);
          return unmarked.entries;
        }),
      );
    }
    if (node.anchor) anchors.set(node.anchor, value);
    return value;
  };
  return convertNode(document.contents);
}

function parseScalar({ type, tag, value }: Scalar): HclValue {
  const text = normalizeUnicode(String(value ?? ''));
  if (type !== 'PLAIN' || tag) return text;
  if (/^(?:|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return true;
  if (/^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return false;
  if (/^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text)) return `${text}T00:00:00Z`;
  if (/^0x[\da-fA-F]{1,15}$|^0o[0-7]{1,20}$/.test(text)) return fromBigInt(BigInt(text));
  if (/^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][+-]?\d+)?$/.test(text)) return parseNumeric(text);
  const special = /^[+-]?\.(?:inf|nan)$|^[+-]?0[xob][\da-f_]+$|^\d{4}-\d\d?-\d\d?(?:$|[t ]\d\d?:)/i;
  return special.test(text) && !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(text) ? throwUnknownResult() : text;
}

export function encodeYaml(value: HclValue): string {
  const unmarked = requireKnown(value);
  const lines = formatYamlLines(unmarked);
  if (
    lines.some((line) => line.length > LINE_WIDTH && /" *(?:[^"\\ ]|\\.)* /.test(line.replace(/^[ -]*"[^" ]*": /, '')))
  )
    throwUnknownResult();
  // A plain scalar at the top is followed by the mark that ends a document.
  return `${lines.join('\n')}\n${isCollection(unmarked) || typeof unmarked === 'string' ? '' : '...\n'}`;
}

function formatYamlLines(input: HclValue): string[] {
  const value = requireKnown(input);
  if (typeof value === 'string') return formatStringLines(value);
  if (!isCollection(value)) return [value === null ? 'null' : toHclString(value)];
  if (getCollectionMembers(value).length === 0) return [value instanceof SequenceValue ? '[]' : '{}'];
  if (value instanceof SequenceValue) {
    return value.items.flatMap((item) => {
      const lines = formatYamlLines(item);
      return (isCollection(requireKnown(item)) ? indentLines(lines) : lines).with(0, `- ${lines[0]}`);
    });
  }
  return value.entries.flatMap(([key, member]) => {
    if (key.length > 100 || key.includes('\n')) throwUnknownResult();
    const [name, unmarked, lines] = [formatStringLines(key)[0], requireKnown(member), formatYamlLines(member)];
    if (!isCollection(unmarked) || getCollectionMembers(unmarked).length === 0)
      return lines.with(0, `${name}: ${lines[0]}`);
    return [`${name}:`, ...(unmarked instanceof SequenceValue ? lines : indentLines(lines))];
  });
}

function indentLines(lines: string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

function formatStringLines(text: string): string[] {
  if (/[^\n\x20-\x7e\u00a1-\u2027\u202a-\ud7ff]/.test(text)) throwUnknownResult();
  if (!text.includes('\n')) return [JSON.stringify(text)];
  if (/^\s| \n| $|\n\n$/.test(text)) throwUnknownResult();
  return [text.endsWith('\n') ? '|' : '|-', ...indentLines(text.replace(/\n$/, '').split('\n'))];
}

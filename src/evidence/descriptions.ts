import type { SourceLocation } from '../model/diagnostic.ts';
import type { EvidenceGap } from '../model/evidence.ts';
import type { ApiOperation } from '../model/evidence-api.ts';
import type { SchemaColumn, SchemaDifference } from '../model/evidence-schema.ts';

// Descriptions that the terminal output, the report and the cards share.

export function formatCitation({ file, line }: SourceLocation | EvidenceGap): string {
  return line === null ? file : `${file}:${line}`;
}

export function describeColumn({
  type,
  nullable,
  default: defaultValue,
  auto_increment,
  generated,
}: SchemaColumn): string {
  return [
    type ?? 'type unknown',
    nullable !== null && (nullable ? 'null' : 'not null'),
    auto_increment && 'auto',
    defaultValue && `default ${defaultValue}`,
    generated && `as ${generated}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeDifference(difference: SchemaDifference): string {
  const { object, name, change, property, intended, live } = difference;
  const subject = `${object.replace('_', ' ')} ${getQualifiedName(difference)}`;
  if (change === 'changed')
    return `${subject}: ${property} is ${intended ?? 'none'} in the source and ${live ?? 'none'} live`;
  const displayValue = intended ?? live;
  const presence = change === 'only_in_live' ? 'live and not in the source' : 'in the source and not live';
  return `${subject}${displayValue && displayValue !== name ? ` [${displayValue}]` : ''} is ${presence}`;
}

function getQualifiedName({ object, table, name }: SchemaDifference): string {
  if (object === 'column') return `${table}.${name}`;
  return table === null || table === name ? name : `${name} on ${table}`;
}

export function describeOperation({ method, path, parameters, request, responses }: ApiOperation): string {
  const inputs = [
    ...parameters.map((parameter) => `${parameter.name}${parameter.required ? '' : '?'}: ${parameter.type}`),
    ...(request ? [`body: ${request}`] : []),
  ];
  const outputs = responses
    .filter(({ status }) => !/^[45]/.test(status))
    .map(({ status, type }) => (status === 'data' ? type : `${status} ${type ?? ''}`.trim()));
  const inputText = inputs.length > 0 ? ` (${inputs.join(', ')})` : '';
  const outputText = outputs.length > 0 ? ` -> ${outputs.join(', ')}` : '';
  return `${method} ${path}${inputText}${outputText}`;
}

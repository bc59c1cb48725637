import { formatAbsenceFact } from '../../evidence/cards/card.ts';
import { describeOperation, formatCitation } from '../../evidence/descriptions.ts';
import type { Finding, Lead, ModelEvidence, PackageEvidence, PackageUse } from '../../evidence/index.ts';
import type { EvidenceGap } from '../../model/evidence.ts';
import type { ApiEvidence, ApiType, ProbedShape } from '../../model/evidence-api.ts';
import type { JsonObject } from '../../model/json.ts';
import { asObject, isObject } from '../../model/values.ts';
import { alignColumns } from '../../report/terminal/style.ts';
import { formatCount, formatTruncatedList } from '../../text/format.ts';

/** A longer list is truncated, with a hint on how to see the rest. */
const MAX_LINES = 40;

export function indentLines(lines: string[]): string[] {
  return lines.map((line) => (line === '' ? '' : `  ${line}`));
}

/** Returns an empty section when there are no lines. */
export function renderEvidenceSection(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ['', `${title}:`, ...indentLines(lines)];
}

export function truncateLines(lines: string[], hint: string = 'add --json for all'): string[] {
  return lines.length > MAX_LINES
    ? [...lines.slice(0, MAX_LINES), `and ${lines.length - MAX_LINES} more; ${hint}`]
    : lines;
}

/** Each section starts with a blank line, which is removed from the first. */
export function trimLeadingBlankLine(lines: string[]): string[] {
  return lines[0] === '' ? lines.slice(1) : lines;
}

export function renderGaps(gaps: EvidenceGap[]): string[] {
  return renderEvidenceSection(
    'Gaps',
    truncateLines(gaps.map((gap) => (gap.file === '.' ? gap.reason : `${formatCitation(gap)}: ${gap.reason}`))),
  );
}

function renderType({ name, kind, fields, values, at }: ApiType): string[] {
  const rows = fields.map((field) => [field.name + (field.required ? '' : '?'), field.type]);
  return [
    '',
    `${name} (${kind})  ${formatCitation(at)}`,
    ...indentLines([...alignColumns(rows), ...(values.length > 0 ? [formatTruncatedList(values, MAX_LINES)] : [])]),
  ];
}

export function renderApi({ sources, gaps }: ApiEvidence, filtered: boolean): string[] {
  const lines = sources.flatMap(({ path, format, version, operations, types }) => {
    const title = `${path} (${format}${version ? `, version ${version}` : ''}): ${formatCount(operations.length, 'operation')}, ${formatCount(types.length, 'type')}`;
    const operationLines = operations.map(
      (entry) => `${describeOperation(entry)}${entry.deprecated ? ' [deprecated]' : ''}  ${formatCitation(entry.at)}`,
    );
    const hint = 'name a path or a type to see it, or add --json';
    const names = types.map(({ name }) => name);
    const shapes =
      types.length <= MAX_LINES
        ? types.flatMap(renderType)
        : ['', `Types: ${formatTruncatedList(names, MAX_LINES)}; ${hint}`];
    return ['', title, ...indentLines([...truncateLines(operationLines, hint), ...shapes])];
  });
  return trimLeadingBlankLine([
    ...(filtered && sources.length === 0 ? ['No operation or type has that in its name.'] : lines),
    ...renderGaps(gaps),
  ]);
}

function buildShapeRows(shape: JsonObject, path: string): string[][] {
  const children = [
    ...Object.entries(asObject(shape.properties)).map(([name, value]) => [`${path}.${name}`, value] as const),
    [`${path}[]`, shape.items] as const,
    [`${path}.*`, shape.additionalProperties] as const,
  ];
  return [
    [path || '.', [shape.type ?? 'unknown'].flat().join(' | ')],
    ...children.flatMap(([name, value]) => (isObject(value) ? buildShapeRows(value, name) : [])),
  ];
}

export function renderProbe({ url, status, shape, problem }: ProbedShape): string[] {
  if (!shape) return [`GET ${url} gave no shape: ${problem}.`];
  return [
    `GET ${url} answered ${status}`,
    ...indentLines(alignColumns(buildShapeRows(shape, ''))),
    '',
    'trust: low. One response is a single sample of each field; confirm it before use.',
  ];
}

export function renderModel({ name, definitions, gaps }: ModelEvidence): string[] {
  const lines = definitions.flatMap(({ kind, bases, table, fields, methods, at, ...model }) => {
    const rows = fields.map((field) => [
      field.name + (field.optional ? '?' : ''),
      field.type?.replace(/^(.{67}).{4,}/, '$1...') ?? '',
      field.marks.join(' '),
      field.inherited_from ? `from ${field.inherited_from}` : '',
      formatCitation(field.at),
    ]);
    const attributes = [kind, bases.length > 0 && `based on ${bases.join(', ')}`, table && `table ${table}`].filter(
      Boolean,
    );
    return [
      '',
      `${model.name} (${attributes.join(', ')})  ${formatCitation(at)}`,
      ...indentLines([
        ...alignColumns(rows),
        ...(methods.length > 0 ? [`Methods: ${formatTruncatedList(methods, 20)}`] : []),
      ]),
    ];
  });
  return trimLeadingBlankLine([
    ...(lines.length > 0 ? lines : [`No class, type or ORM model is named ${name}.`]),
    ...renderGaps(gaps),
  ]);
}

function formatUseStatus({ exists, declared_at }: PackageUse): string {
  if (declared_at) return `declared at ${formatCitation(declared_at)}`;
  if (exists === null) return 'not confirmed';
  return exists ? 'declared in several places' : 'NOT EXPORTED by this version';
}

export function renderPackage({ name, installed, surface, uses, card, gaps }: PackageEvidence): string[] {
  if (!installed || !surface || !card) return trimLeadingBlankLine(renderGaps(gaps));
  const rows = uses.map((use) => [
    use.name,
    use.used_at[0] ? formatCitation(use.used_at[0]) : '(intended)',
    formatUseStatus(use),
  ]);
  const exported = surface.exports.map((entry) => entry.name);
  return [
    `${name} ${installed.version} (${installed.ecosystem})  ${installed.manifest}`,
    `  ${formatCount(surface.exports.length, 'export')}, ${formatCount(surface.methods, 'method')}; ${surface.typed ? 'typed' : 'no types'}; ${installed.readme ?? 'no README'}`,
    ...renderEvidenceSection('Exports', exported.length > 0 ? [formatTruncatedList(exported, MAX_LINES)] : []),
    ...renderEvidenceSection('Used', truncateLines(alignColumns(rows))),
    '',
    `${card.worthy ? 'Worth a card' : 'Not worth a card'}: ${card.reasons.join('; ')}.`,
    ...(card.worthy ? [`Write it with: stocktake evidence card write ${name}`] : []),
    ...renderGaps(gaps),
  ];
}

export function renderLeads(leads: Lead[]): string[] {
  const rows = leads.map(({ kind, origin, claim, source }) => [
    kind === 'structure' ? 'assumed' : kind,
    origin === 'global' ? 'GLOBAL' : 'local',
    claim,
    source,
  ]);
  return renderEvidenceSection('Leads from cards, which confirm nothing', truncateLines(alignColumns(rows)));
}

export function renderFinding({
  name,
  matches,
  absent_from,
  similar,
  searched,
  not_searched,
  open,
  leads,
  plan,
}: Finding): string[] {
  if (matches.length > 0) {
    const rows = matches.map(
      ({ kind, name, detail, at }) => `${kind} ${name}${detail && `: ${detail}`}  ${formatCitation(at)}`,
    );
    const contradictingCards = leads
      .filter(({ kind, claim }) => kind === 'negative' && claim === formatAbsenceFact(name))
      .map(({ source }) => source);
    return [
      `Verified: ${name}`,
      ...indentLines(truncateLines(rows)),
      ...renderEvidenceSection('But absent from', absent_from),
      ...renderEvidenceSection('These cards say otherwise, and are out of date', contradictingCards),
    ];
  }
  return [
    `Gap: ${name} was not found. Do not plan against it.`,
    ...renderEvidenceSection('Similar names', similar),
    ...renderEvidenceSection('Searched', truncateLines(searched)),
    ...renderEvidenceSection('Not searched', truncateLines(not_searched)),
    ...renderEvidenceSection('The search is not exhausted', open),
    ...renderLeads(leads),
    ...renderEvidenceSection(
      'To add it (a plan only; nothing was changed)',
      plan?.steps.map((step, index) => `${index + 1}. ${step}`) ?? [],
    ),
  ];
}

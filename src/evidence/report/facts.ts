import type { EvidenceGap } from '../../model/evidence.ts';
import type { ApiEvidence, ProbedShape } from '../../model/evidence-api.ts';
import type { SchemaEvidence } from '../../model/evidence-schema.ts';
import { asObject } from '../../model/values.ts';
import { formatCount, formatTruncatedList } from '../../text/format.ts';
import { formatAbsenceFact } from '../cards/card.ts';
import type { Lead } from '../cards/leads.ts';
import { describeDifference, describeOperation, formatCitation } from '../descriptions.ts';
import type { Finding } from '../find/search.ts';
import type { ModelEvidence } from '../models.ts';
import type { PackageEvidence } from '../packages/read.ts';
import { GLOBAL_LABEL } from './format.ts';
import type { EvidenceFact } from './session.ts';

// The report lists only facts relevant to a decision. Above this count a command adds a summary, and stores its full
// result beside the report.
const MAX_FACTS = 5;
const MAX_LEADS = 10;

function truncateFacts(facts: EvidenceFact[], noun: string, resultName: string): EvidenceFact[] {
  const remainingFacts = facts.slice(MAX_FACTS);
  const [first] = remainingFacts;
  if (!first || remainingFacts.length === 1) return facts;
  const files = remainingFacts.flatMap((fact) => fact.files ?? []);
  return [
    ...facts.slice(0, MAX_FACTS),
    {
      ...first,
      files,
      claim: `${remainingFacts.length} more ${noun} are listed in ${resultName}.json beside this report`,
    },
  ];
}

function buildGapFacts(gaps: EvidenceGap[], resultName: string): EvidenceFact[] {
  return truncateFacts(
    gaps.map((gap) => ({
      bucket: 'gaps',
      claim: `${formatCitation(gap)}: ${gap.reason}`,
      source: formatCitation(gap),
      not_searched: gap.file,
    })),
    'gaps',
    resultName,
  );
}

/** `detailed` is set when the user requested specific tables. */
export function buildSchemaFacts({ sources, drift, gaps }: SchemaEvidence, detailed: boolean): EvidenceFact[] {
  const sourceFacts = sources.flatMap(({ path, files: sourceFiles, tables, format }): EvidenceFact[] => {
    // Includes the directory, since a new migration in it can invalidate any of these facts.
    const files = [...sourceFiles, path];
    if (!detailed)
      return [
        {
          bucket: 'verified',
          claim: `${path} (${format}) defines ${formatTruncatedList(
            tables.map(({ name }) => name),
            12,
          )}`,
          source: files[0],
          files,
        },
      ];
    return tables.map(({ name, columns, at }) => {
      const listText = formatTruncatedList(
        columns.map((column) => `${column.name} ${column.type ?? '?'}${column.nullable === false ? ' not null' : ''}`),
        40,
      );
      return { bucket: 'verified', claim: `${name} (${format}) has ${listText}`, source: formatCitation(at), files };
    });
  });
  const facts = truncateFacts(sourceFacts, detailed ? 'tables' : 'sources', 'schema');
  if (drift) {
    const files = [
      drift.dump,
      drift.source.path,
      ...(sources.find(({ path }) => path === drift.source.path)?.files ?? []),
    ];
    const differences = drift.differences.map(
      (difference): EvidenceFact => ({
        bucket: 'verified',
        claim: `Drift: ${describeDifference(difference)}`,
        source: formatCitation(difference.live_at ?? difference.intended_at ?? { file: drift.dump, line: 1 }),
        files,
      }),
    );
    const unverifiedFacts = drift.unverified.map(
      (difference): EvidenceFact => ({
        bucket: 'gaps',
        claim: `Perhaps drift: ${describeDifference(difference)}`,
        source: drift.dump,
        not_searched: difference.reason,
      }),
    );
    const hasNoDrift = differences.length + unverifiedFacts.length === 0 && drift.tables_compared > 0;
    if (hasNoDrift)
      facts.push({
        bucket: 'verified',
        claim: `${drift.dump} shows no drift from ${drift.source.path} in ${formatCount(drift.tables_compared, 'table')}`,
        source: drift.dump,
        files,
      });
    facts.push(
      ...truncateFacts(differences, 'differences', 'schema'),
      ...truncateFacts(unverifiedFacts, 'possible differences', 'schema'),
    );
  }
  return [...facts, ...buildGapFacts(gaps, 'schema')];
}

export function buildApiFacts({ sources, gaps }: ApiEvidence, detailed: boolean): EvidenceFact[] {
  const facts = sources.flatMap(({ path, files, format, version, operations, types }): EvidenceFact[] => {
    const common = { bucket: 'verified', files, version: version ?? undefined } as const;
    if (detailed)
      return operations.map((operation) => ({
        ...common,
        claim: describeOperation(operation),
        source: formatCitation(operation.at),
      }));
    return [
      {
        ...common,
        claim: `${path} (${format}) describes ${formatCount(operations.length, 'operation')} and ${formatCount(types.length, 'type')}`,
        source: files[0],
      },
    ];
  });
  return [...truncateFacts(facts, detailed ? 'operations' : 'sources', 'api'), ...buildGapFacts(gaps, 'api')];
}

export function buildProbeFacts({ url, shape, problem }: ProbedShape): EvidenceFact[] {
  if (!shape) return [{ bucket: 'gaps', claim: `GET ${url} gave no shape: ${problem}`, source: url, searched: url }];
  const fields = Object.keys(asObject(shape.properties ?? asObject(shape.items).properties));
  return [
    {
      bucket: 'assumed',
      trust: 'low',
      claim: `GET ${url} returned ${shape.type}${fields.length > 0 ? ` with ${formatTruncatedList(fields, 20)}` : ''}`,
      source: url,
    },
  ];
}

export function buildModelFacts({ name, definitions, gaps }: ModelEvidence): EvidenceFact[] {
  const facts = definitions.map(({ name, fields, at }): EvidenceFact => {
    const listText = formatTruncatedList(
      fields.map((field) => `${field.name}${field.optional ? '?' : ''}${field.type ? `: ${field.type}` : ''}`),
      40,
    );
    return {
      bucket: 'verified',
      claim: `${name} has ${listText || 'no fields of its own'}`,
      source: formatCitation(at),
      files: fields.map((field) => field.at.file),
    };
  });
  if (facts.length === 0)
    facts.push({
      bucket: 'gaps',
      claim: `No model ${name} was found`,
      searched: 'classes, types and ORM models in the source',
    });
  return [...truncateFacts(facts, 'definitions', 'model'), ...buildGapFacts(gaps, 'model')];
}

export function buildPackageFacts({ name, installed, uses, gaps }: PackageEvidence, leads: Lead[]): EvidenceFact[] {
  if (!installed)
    return [
      {
        bucket: 'gaps',
        claim: `${name} is not installed`,
        searched: 'installed packages',
        not_searched: 'its registry, repository and homepage',
      },
    ];
  const { version, manifest } = installed;
  const confirmed = uses.flatMap(({ name: member, declared_at }): EvidenceFact[] =>
    declared_at
      ? [{ bucket: 'verified', claim: `${name} has ${member}`, source: formatCitation(declared_at), version }]
      : [],
  );
  // Facts that confirm a card's line are always added to the report, regardless of the limit.
  const assumed = new Set(leads.slice(0, MAX_LEADS).map(({ claim }) => claim));
  const absent = uses.filter(({ exists }) => exists === false);
  return [
    { bucket: 'verified', claim: `${name} ${version} is installed`, source: manifest, version },
    ...confirmed.filter(({ claim }) => assumed.has(claim)),
    ...truncateFacts(
      confirmed.filter(({ claim }) => !assumed.has(claim)),
      'members',
      'package',
    ),
    ...truncateFacts(
      absent.map((use) => ({ bucket: 'gaps', claim: `${name} has no ${use.name}`, version, searched: installed.path })),
      'missing members',
      'package',
    ),
    ...buildGapFacts(gaps, 'package'),
  ];
}

/** A card's structure is assumed. Its negative facts are verified only when the card belongs to this repository. */
export function buildLeadFacts(leads: Lead[]): EvidenceFact[] {
  const facts = leads.map(({ claim, kind, origin, source, version }): EvidenceFact => {
    const bucket = kind !== 'structure' && origin === 'local' ? 'verified' : 'assumed';
    return {
      bucket,
      claim: origin === 'global' ? GLOBAL_LABEL + claim : claim,
      origin,
      source,
      version: version ?? undefined,
    };
  });
  return facts.slice(0, MAX_LEADS);
}

export function buildFindingFacts({ name, matches, searched, not_searched, leads }: Finding): EvidenceFact[] {
  const absent = `${name} was not found`;
  const names = new Set([name, ...matches.map((match) => match.name)]);
  // Matches an earlier search result for the same name, such as `column users.email: text`.
  const isSupersededClaim = (claim: string): boolean =>
    claim === absent ||
    (matches.length > 0 && claim === formatAbsenceFact(name)) ||
    names.has(/^[a-z]+ (.+?)(?:: |$)/.exec(claim)?.[1] ?? '');
  const cardFacts = buildLeadFacts(
    leads.filter(({ kind }) => kind === 'structure' || (kind === 'negative' && matches.length === 0)),
  );
  const matchFacts = matches.map(
    ({ kind, name, detail, at, source, files }): EvidenceFact => ({
      bucket: 'verified',
      claim: `${kind} ${name}${detail && `: ${detail}`}`,
      source: formatCitation(at),
      files: [...files, source],
      replaces: isSupersededClaim,
    }),
  );
  const gap: EvidenceFact = {
    bucket: 'gaps',
    claim: absent,
    searched: searched.join('; '),
    not_searched: not_searched.slice(0, 10).join('; '),
    replaces: isSupersededClaim,
  };
  return [...(matchFacts.length > 0 ? truncateFacts(matchFacts, 'matches', 'find') : [gap]), ...cardFacts];
}

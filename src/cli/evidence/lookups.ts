import { getEnvironmentPaths } from '../../api/environment-paths.ts';
import { findLeads } from '../../evidence/cards/leads.ts';
import { writeNegativeCard } from '../../evidence/cards/write.ts';
import {
  findEvidence,
  type PackageOptions,
  readApi,
  readModel,
  readPackage,
  readSchema,
  recordFacts,
} from '../../evidence/index.ts';
import {
  buildApiFacts,
  buildFindingFacts,
  buildLeadFacts,
  buildModelFacts,
  buildPackageFacts,
  buildProbeFacts,
  buildSchemaFacts,
} from '../../evidence/report/facts.ts';
import { UsageError } from '../../model/diagnostic.ts';
import type { ApiSource } from '../../model/evidence-api.ts';
import type { Dialect, SchemaEvidence } from '../../model/evidence-schema.ts';
import type { Terminal } from '../terminal.ts';
import { type OutputFlags, openCurrentRepository, printEvidenceResult, probeWithConsent } from './command-helpers.ts';
import { renderApi, renderFinding, renderLeads, renderModel, renderPackage, renderProbe } from './render.ts';
import { renderSchema } from './render-schema.ts';

interface ReadFlags extends OutputFlags {
  from?: string[];
}

export async function runSchema(
  terminal: Terminal,
  names: string[],
  flags: ReadFlags & { live?: string; dialect?: Dialect | 'mariadb'; failOn?: string },
): Promise<void> {
  if (flags.failOn === 'drift' && flags.live === undefined) throw new UsageError('--fail-on drift needs --live.');
  const repository = openCurrentRepository(terminal);
  const unfiltered = await readSchema(repository, {
    ...flags,
    dialect: flags.dialect === 'mariadb' ? 'mysql' : flags.dialect,
  });
  const { result, absent } = filterTables(unfiltered, names);
  if (unfiltered.sources.length === 0 && unfiltered.gaps.length === 0)
    result.gaps.push({ file: '.', line: null, reason: 'No migrations, schema files or ORM models were found' });
  for (const name of absent) result.gaps.push({ file: '.', line: null, reason: `No table or model ${name} was found` });
  terminal.reportDiagnostics(
    recordFacts(repository, buildSchemaFacts(result, names.length > 0), { name: 'schema', result: unfiltered }),
  );
  printEvidenceResult(terminal, flags, result, () => renderSchema(result, names.length > 0));

  const { drift, gaps } = result;
  // A comparison of zero tables must not be reported as a match.
  const hasDrift = drift !== null && (drift.differences.length > 0 || drift.tables_compared === 0);
  const incomplete = gaps.length > 0 || (drift?.unverified.length ?? 0) > 0;
  if (absent.length > 0 || (flags.failOn && hasDrift) || (flags.failOn === 'incomplete' && incomplete))
    terminal.setExitCode(1);
}

function filterTables(unfiltered: SchemaEvidence, names: string[]): { result: SchemaEvidence; absent: string[] } {
  if (names.length === 0) return { result: unfiltered, absent: [] };
  const requestedNames = new Set(names.map((name) => name.toLowerCase()));
  const isRequested = (...candidateNames: (string | null)[]): boolean =>
    candidateNames.some((candidateName) => requestedNames.has(candidateName?.toLowerCase() ?? ''));
  const sources = unfiltered.sources
    .map((source) => ({
      ...source,
      enums: [],
      tables: source.tables.filter(({ name, model }) => isRequested(name, model)),
    }))
    .filter(({ tables }) => tables.length > 0);
  const retainedTables = new Set(sources.flatMap(({ tables }) => tables.map(({ name }) => name)));
  const isRelevant = ({ table }: { table: string | null }): boolean =>
    retainedTables.has(table ?? '') || isRequested(table);
  const drift = unfiltered.drift && {
    ...unfiltered.drift,
    differences: unfiltered.drift.differences.filter(isRelevant),
    unverified: unfiltered.drift.unverified.filter(isRelevant),
  };
  const matchedNames = new Set(
    sources.flatMap(({ tables }) => tables.flatMap(({ name, model }) => [name.toLowerCase(), model?.toLowerCase()])),
  );
  return {
    result: { sources, drift, gaps: [...unfiltered.gaps] },
    absent: names.filter((name) => !matchedNames.has(name.toLowerCase())),
  };
}

export async function runApi(
  terminal: Terminal,
  words: string[],
  flags: ReadFlags & { probe?: string; consent?: string | boolean; dryRun?: boolean },
): Promise<void> {
  const repository = openCurrentRepository(terminal);
  if (flags.probe !== undefined && flags.dryRun) {
    const { parseProbeUrl, formatProbeConsentScreen, formatRedactedUrl } = await import('../../collect/probe.ts');
    const url = parseProbeUrl(flags.probe);
    printEvidenceResult(terminal, flags, { method: 'GET', url: formatRedactedUrl(url), sent: false }, () =>
      formatProbeConsentScreen(url).split('\n'),
    );
  } else if (flags.probe !== undefined) {
    const probed = await probeWithConsent(terminal, flags.probe, flags.consent);
    terminal.reportDiagnostics(recordFacts(repository, buildProbeFacts(probed), { name: 'probe', result: probed }));
    printEvidenceResult(terminal, flags, probed, () => renderProbe(probed));
    if (!probed.shape) terminal.setExitCode(1);
  } else {
    const unfiltered = await readApi(repository, flags);
    if (unfiltered.sources.length === 0)
      unfiltered.gaps.push({ file: '.', line: null, reason: 'No OpenAPI, Swagger or GraphQL description was found' });
    const text = words.join(' ').toLowerCase();
    const sources = text
      ? unfiltered.sources
          .map((source) => filterApiSource(source, text))
          .filter(({ operations, types }) => operations.length + types.length > 0)
      : unfiltered.sources;
    const result = { sources, gaps: unfiltered.gaps };
    terminal.reportDiagnostics(
      recordFacts(repository, buildApiFacts(result, text !== ''), { name: 'api', result: unfiltered }),
    );
    printEvidenceResult(terminal, flags, result, () => renderApi(result, text !== ''));
    if (text && sources.length === 0) terminal.setExitCode(1);
  }
}

/** The operations and types whose names contain `text`, and the request and response types of those operations. */
function filterApiSource(source: ApiSource, text: string): ApiSource {
  const operations = source.operations.filter(({ method, path, id }) =>
    `${method} ${path} ${id ?? ''}`.toLowerCase().includes(text),
  );
  const typeExpressions = operations.flatMap(({ request, responses, parameters }) => [
    request,
    ...[...responses, ...parameters].map(({ type }) => type),
  ]);
  const referencedTypes = new Set(
    typeExpressions.flatMap(
      (type) => type?.split(' | ').map((part) => part.replace(/^(?:[[(]|map<)+|[[\])>!]+$/g, '')) ?? [],
    ),
  );
  return {
    ...source,
    operations,
    types: source.types.filter(({ name }) => referencedTypes.has(name) || name.toLowerCase().includes(text)),
  };
}

export async function runModel(terminal: Terminal, name: string, flags: ReadFlags): Promise<void> {
  const repository = openCurrentRepository(terminal);
  const result = await readModel(repository, name, flags);
  terminal.reportDiagnostics(recordFacts(repository, buildModelFacts(result), { name: 'model', result }));
  printEvidenceResult(terminal, flags, result, () => renderModel(result));
  if (result.definitions.length === 0) terminal.setExitCode(1);
}

export async function runPackage(terminal: Terminal, name: string, flags: OutputFlags & PackageOptions): Promise<void> {
  const repository = openCurrentRepository(terminal);
  const evidence = await readPackage(repository, name, { ...flags, ...getEnvironmentPaths(terminal) });
  const allLeads = findLeads(repository, name, getEnvironmentPaths(terminal)).filter(({ kind }) => kind !== 'pointer');
  const facts = buildPackageFacts(evidence, allLeads);
  // Omits a card's line that was just verified against the package.
  const confirmed = new Set(evidence.uses.filter(({ exists }) => exists).map((use) => `${name} has ${use.name}`));
  const leads = allLeads.filter(({ claim }) => !confirmed.has(claim));
  const result = { ...evidence, leads };
  terminal.reportDiagnostics(
    recordFacts(repository, [...facts, ...buildLeadFacts(leads)], { name: 'package', result }),
  );
  printEvidenceResult(terminal, flags, result, () => [...renderPackage(evidence), ...renderLeads(leads)]);
  if (!evidence.installed) terminal.setExitCode(1);
}

export async function runFind(terminal: Terminal, name: string, flags: ReadFlags & { card?: boolean }): Promise<void> {
  const repository = openCurrentRepository(terminal);
  const finding = await findEvidence(repository, name, { from: flags.from, ...getEnvironmentPaths(terminal) });
  const card = flags.card && finding.exhausted ? writeNegativeCard(repository, finding) : null;
  const result = { ...finding, matches: finding.matches.map(({ files: _, ...match }) => match), card };
  terminal.reportDiagnostics(recordFacts(repository, buildFindingFacts(finding), { name: 'find', result }));
  printEvidenceResult(terminal, flags, result, () => [
    ...renderFinding(finding),
    ...(card ? ['', `Wrote ${card}`] : []),
  ]);
  if (flags.card && !card)
    terminal.printStderr(
      `No card was written: ${finding.status === 'gap' ? 'the search is not exhausted' : 'it exists'}.`,
    );
  if (finding.status === 'gap') terminal.setExitCode(1);
}

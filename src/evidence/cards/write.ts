import { formatUtcDay } from '../../model/calendar.ts';
import { StocktakeError, UsageError } from '../../model/diagnostic.ts';
import type { JsonObject } from '../../model/json.ts';
import { detectSecret } from '../../secrets/detect.ts';
import { formatCitation } from '../descriptions.ts';
import { readManagedFile, toFileSlug, writeManagedFile } from '../files.ts';
import type { Finding } from '../find/search.ts';
import { escapeMarkdownLine, toSingleLine } from '../markdown.ts';
import { findModel, isModelName } from '../models.ts';
import { isPackageName } from '../packages/installed.ts';
import { type PackageEvidence, type PackageOptions, readPackage } from '../packages/read.ts';
import type { Repository } from '../repository.ts';
import { findSchemas } from '../schema/read.ts';
import { EvidenceSources } from '../sources.ts';
import {
  CARDS_DIRECTORY,
  formatAbsenceFact,
  isPinnedRef,
  MAX_CARD_LINES,
  parseCard,
  renderCard,
  renderNegativeRow,
} from './card.ts';
import { type CardVerdict, evaluateCardThreshold } from './threshold.ts';

export interface CardOptions extends PackageOptions {
  /**
   * For a remote API or an external database: its documentation URL, and the tag or SHA that the facts were read at.
   */
  url?: string;
  ref?: string;
  version?: string;
  /** Facts about the structure that was observed there. */
  fact?: string[];
  /** Replace an existing card, retaining its negative facts. */
  force?: boolean;
}

export interface WrittenCard {
  path: string;
  reasons: string[];
}

interface CardDraft {
  verdict: CardVerdict;
  frontMatter: JsonObject;
  version: string;
  negatives: string[];
  /** Each fact, with its source if that is a file. */
  positives: [string, string | null][];
  pointers: string[];
}

/** The remaining lines are reserved for the front matter, headings and pointers. */
const MAX_FACTS = MAX_CARD_LINES - 40;

/** Writes the card for an external source, if it meets the threshold. */
export async function writeCard(
  repository: Repository,
  source: string,
  options: CardOptions = {},
): Promise<WrittenCard> {
  const { root, clock } = repository;
  const today = formatUtcDay(clock.now());
  if (options.ref !== undefined && !isPinnedRef(options.ref))
    throw new UsageError('--ref must be a tag or a SHA. A branch moves, and the card would not.');
  if (options.url !== undefined && !/^https?:\/\/[^\s@?]+$/.test(options.url))
    throw new UsageError('--url must be an http or https URL with no credential and no query.');
  if (/\/(?:blob|tree|raw)\/(?:main|master|develop|trunk|HEAD)\b/.test(options.url ?? ''))
    throw new UsageError('--url names a branch. Pin it to a tag or a SHA.');
  const packageEvidence = isPackageName(source) ? await readPackage(repository, source, options) : null;
  const draft =
    (packageEvidence && buildPackageDraft(packageEvidence, options, today)) ??
    (await buildRemoteDraft(repository, source, options));
  if (!draft.verdict.worthy) throw new StocktakeError(`${source} gets no card: ${draft.verdict.reasons.join('; ')}.`);

  const path = `${CARDS_DIRECTORY}/${toFileSlug(source)}.md`;
  const existingText = readManagedFile(root, path);
  if (existingText !== null && !options.force)
    throw new StocktakeError(`${path} exists. Add --force to write it again; its negative facts are retained.`);
  const getRowClaim = (row: string): string => row.split(' | ')[0] ?? row;
  const retainedRows = parseCard(path, existingText ?? '').negatives.map(({ text }) => text);
  const negatives = [...new Map([...retainedRows, ...draft.negatives].map((row) => [getRowClaim(row), row])).values()];
  const positives = [...(options.fact ?? []).map((fact) => [fact, null] as const), ...draft.positives]
    .slice(0, Math.max(0, MAX_FACTS - negatives.length))
    .map(
      ([claim, at]) =>
        `- ${escapeMarkdownLine(claim)} (observed_at: ${today}, source_version: ${escapeMarkdownLine(draft.version)}${at ? `, source=${at}` : ''})`,
    );
  saveCard(
    root,
    path,
    renderCard(source, { ...draft.frontMatter, observed_at: today }, negatives, positives, draft.pointers),
  );
  return { path, reasons: draft.verdict.reasons };
}

function saveCard(root: string, path: string, text: string): void {
  const secret = detectSecret(text);
  if (secret) throw new StocktakeError(`The card seems to contain ${secret}, and was not written.`);
  writeManagedFile(root, path, text);
}

function buildPackageDraft(
  { name, installed, uses, card }: PackageEvidence,
  options: CardOptions,
  today: string,
): CardDraft | null {
  if (!installed || !card) return null;
  const { version, ecosystem, manifest, readme, path } = installed;
  const url = options.url ?? installed.url ?? manifest;
  const revalidateCondition = `the installed version is no longer ${version}`;
  return {
    verdict: card,
    version,
    frontMatter: {
      origin: ecosystem,
      package: name,
      url,
      ref: options.ref ?? version,
      version,
      links: { authoritative: url, local: readme ?? manifest },
      revalidate_if: revalidateCondition,
    },
    negatives: uses
      .filter(({ exists }) => exists === false)
      .map((use) =>
        renderNegativeRow({
          claim: `${name} exports no ${use.name}`,
          searched: path,
          not_searched: 'other versions',
          observed_at: today,
          revalidate_if: revalidateCondition,
          next_step: `Run stocktake evidence package ${name} for what it exports`,
        }),
      ),
    positives: uses.flatMap((use) =>
      use.declared_at ? [[`${name} has ${use.name}`, formatCitation(use.declared_at)]] : [],
    ),
    pointers: [...new Set([readme ?? manifest, url])].map((pointer) => `- ${escapeMarkdownLine(pointer)}`),
  };
}

async function buildRemoteDraft(repository: Repository, source: string, options: CardOptions): Promise<CardDraft> {
  const sources = new EvidenceSources(repository);
  const parsedSchemas = await findSchemas(sources);
  const isLocallyDefined =
    parsedSchemas.some(({ catalog }) => catalog.getTable(source)) ||
    (isModelName(source) && (await findModel(sources, source, parsedSchemas)).length > 0);
  const {
    url = '',
    ref = '',
    version = ref,
    fact = [],
    use = [],
    hallucinated = false,
    insufficientDocs = false,
  } = options;
  if (!isLocallyDefined && (!url || !ref))
    throw new UsageError(
      `${source} is no installed package. For a remote API or an outside database, give --url and --ref.`,
    );
  return {
    verdict: evaluateCardThreshold({
      external: !isLocallyDefined,
      usedCount: Math.max(new Set(fact).size, new Set(use).size),
      exposedCount: 0,
      hallucinated,
      insufficientDocs,
    }),
    version,
    frontMatter: {
      origin: 'remote',
      url,
      ref,
      version,
      links: { authoritative: url, local: '' },
      revalidate_if: `the source moves on from ${version}`,
    },
    negatives: [],
    positives: [],
    pointers: [`- ${escapeMarkdownLine(url)}`],
  };
}

/** Records that a name is absent, which requires an exhausted search. */
export function writeNegativeCard({ root, head, clock }: Repository, finding: Finding): string {
  const { name, searched, not_searched, plan, open } = finding;
  if (finding.matches.length > 0) throw new StocktakeError(`${name} exists, so it gets no negative card.`);
  if (!finding.exhausted || !plan)
    throw new StocktakeError(`No card was written, since the search for ${name} is not exhausted: ${open.join('; ')}.`);
  const path = `${CARDS_DIRECTORY}/absent-${toFileSlug(name)}.md`;
  const observed_at = formatUtcDay(clock.now());
  const revalidate_if =
    'a migration, a model, an API description or a package that could define it is added or changed';
  const next_step = toSingleLine(plan.steps[0] ?? '');
  const fact = {
    claim: formatAbsenceFact(name),
    searched: searched.join('; '),
    not_searched: not_searched.join('; '),
    observed_at,
    revalidate_if,
    next_step,
  };
  // Another name may map to the same file name, so the other rows of an existing card are retained.
  const previous = parseCard(path, readManagedFile(root, path) ?? '');
  const otherRows = previous.negatives.filter(({ claim }) => claim !== fact.claim).map(({ text }) => text);
  const pointers = new Set([`- ${escapeMarkdownLine(plan.source)}`, ...previous.pointers.map(({ text }) => text)]);
  const frontMatterValues = {
    polarity: 'negative',
    actionable: true,
    origin: 'repository',
    url: plan.source,
    ref: head,
    version: head,
    links: { authoritative: plan.source, local: plan.source },
    observed_at,
    revalidate_if,
    next_step,
  };
  saveCard(
    root,
    path,
    renderCard(
      `Absent: ${name}`,
      frontMatterValues,
      [...otherRows, renderNegativeRow(fact)],
      previous.positives.map(({ text }) => text),
      [...pointers],
    ),
  );
  return path;
}

import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { DAY_MS } from '../../model/clock.ts';
import { StocktakeError } from '../../model/diagnostic.ts';
import type { Repository } from '../repository.ts';
import { type Card, getCardLink, getFrontMatterText, isPinnedRef, listCards, MAX_CARD_LINES } from './card.ts';

export interface CardViolation {
  card: string;
  rule: 'C1' | 'C2' | 'C3' | 'C4' | 'C5' | 'C6';
  line: number | null;
  problem: string;
}

export interface LintOptions {
  /** Also check that each `source=path:line` exists. */
  strict?: boolean;
  /** The result of probing a card's URL. */
  probed?: { url: string; status: number };
}

const LINT_ERROR_EXIT_CODE = 3;

export function lintCards(
  repository: Repository,
  options: LintOptions = {},
): { cards: number; violations: CardViolation[] } {
  try {
    const cards = listCards(repository.root);
    return { cards: cards.length, violations: cards.flatMap((card) => lintCard(repository, card, options)) };
  } catch (error) {
    throw error instanceof StocktakeError ? new StocktakeError(error.message, LINT_ERROR_EXIT_CODE) : error;
  }
}

export function lintCard({ root, git }: Repository, card: Card, { strict, probed }: LintOptions = {}): CardViolation[] {
  const violations: CardViolation[] = [];
  const checkRule = (
    rule: CardViolation['rule'],
    condition: unknown,
    problem: string,
    line: number | null = null,
  ): void => {
    if (!condition) violations.push({ card: card.path, rule, line, problem });
  };
  const lines = card.text.trimEnd().split('\n');
  const pathExists = (path: string): boolean =>
    !path.includes('\0') && existsSync(resolve(root, path.replace(/:\d+$|#.*/, '')));
  const [authoritative, local, ref] = [
    getCardLink(card, 'authoritative'),
    getCardLink(card, 'local'),
    getFrontMatterText(card, 'ref'),
  ];

  checkRule(
    'C1',
    lines.length <= MAX_CARD_LINES,
    `It has ${lines.length} lines, and a card has ${MAX_CARD_LINES} at most`,
  );
  checkRule('C2', authoritative, 'links.authoritative is missing');
  for (const link of new Set([authoritative, local])) {
    if (link && !link.includes('://') && !/^(?:null|~)$/.test(link))
      checkRule('C3', pathExists(link), `${link} does not exist`);
    if (probed && link === probed.url) checkRule('C3', probed.status < 400, `${link} answered ${probed.status}`);
  }
  checkRule('C4', card.frontMatter, 'It does not open with valid front matter');
  checkRule('C4', !card.frontMatter || getFrontMatterText(card, 'trust'), 'trust is missing');
  checkRule(
    'C4',
    !card.frontMatter || getFrontMatterText(card, 'type') === 'anti-hallucination',
    'type is not anti-hallucination',
  );
  if (getFrontMatterText(card, 'polarity') === 'negative') {
    for (const key of ['actionable', 'next_step', 'revalidate_if'])
      checkRule('C4', getFrontMatterText(card, key), `A negative card needs ${key}`);
  }

  checkRule(
    'C5',
    !ref || ref === 'unknown' || /^[\da-f]{7,40}$/.test(ref) || isPinnedRef(ref),
    'ref is a branch; pin it to a tag or a SHA',
  );
  for (const { text, line } of card.positives)
    checkRule(
      'C5',
      /observed_at:/.test(text) && /source_version:/.test(text),
      'It lacks observed_at or source_version',
      line,
    );
  const getAnnotationValues = (key: string): string[] =>
    card.positives.flatMap(({ text }) => new RegExp(`${key}: *["']?([\\w.:+-]+)`).exec(text)?.[1] ?? []);
  const times = getAnnotationValues('observed_at')
    .map(Date.parse)
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  checkRule(
    'C5',
    (times.at(-1) ?? 0) - (times[0] ?? 0) <= 7 * DAY_MS,
    'Its structure was observed over more than 7 days',
  );
  const shas = [
    ...new Set(getAnnotationValues('source_version').filter((version) => /^[\da-f]{7,40}$/.test(version))),
  ].slice(0, 20);
  const isAncestor = (a: string, b: string): boolean =>
    b.startsWith(a) || git(root, ['merge-base', '--is-ancestor', a, b]) !== null;
  checkRule(
    'C5',
    shas.every((a, index) => shas.slice(index + 1).every((b) => isAncestor(a, b) || isAncestor(b, a))),
    'Its SHAs cannot be shown to lie on one line of ancestry',
  );

  for (const [index, text] of strict ? lines.entries() : []) {
    for (const [, path = ''] of text.matchAll(/\bsource=([^\s:]+):\d+/g)) {
      checkRule(
        'C6',
        pathExists(path) && statSync(resolve(root, path.replace(/#.*/, ''))).size > 0,
        `${path} is missing or empty`,
        index + 1,
      );
    }
  }
  return violations;
}

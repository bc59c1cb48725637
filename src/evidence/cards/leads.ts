import { basename } from 'node:path';
import { DAY_MS } from '../../model/clock.ts';
import { toFileSlug } from '../files.ts';
import { findInstalledPackages } from '../packages/installed.ts';
import type { Repository } from '../repository.ts';
import { EvidenceSources } from '../sources.ts';
import { type Card, getFrontMatterText, listCards } from './card.ts';
import { type CardStoreOptions, type CardTier, getCardFooterValue, getCardTier, listGlobalCards } from './global.ts';

export interface CardStatus {
  card: string;
  origin: 'local' | 'global';
  tier: CardTier;
  /** Of a stale card, only the negative facts and the pointers may be used. */
  state: 'fresh' | 'hypothesis' | 'stale';
  reason: string | null;
  version: string | null;
}

/** A line of a card. It points to a source and verifies nothing. */
export interface Lead {
  kind: 'negative' | 'structure' | 'pointer';
  claim: string;
  origin: 'local' | 'global';
  source: string;
  version: string | null;
}

export type LeadOptions = CardStoreOptions & { environment?: string };

const MAX_FRESH_AGE_DAYS = 90;
const MAX_HYPOTHESIS_AGE_DAYS = 180;

function evaluateCards(repository: Repository, options: LeadOptions): { card: Card; status: CardStatus }[] {
  const cards = [
    ...listCards(repository.root).map((card) => ['local', card] as const),
    ...listGlobalCards(options).map((card) => ['global', card] as const),
  ];
  if (cards.length === 0) return [];
  const sources = new EvidenceSources(repository);
  return cards.map(([origin, card]) => {
    const name = getFrontMatterText(card, 'package') ?? basename(card.path, '.md');
    const installedVersions = findInstalledPackages(sources, name, options.environment).map(
      (candidate) => candidate.version,
    );
    const freshness = getCardState(card, installedVersions, repository.clock.now());
    const version = getFrontMatterText(card, 'version');
    return { card, status: { card: card.path, origin, tier: getCardTier(card), ...freshness, version } };
  });
}

/** `installedVersions` are the currently installed versions of the card's package. */
function getCardState(card: Card, installedVersions: string[], now: Date): Pick<CardStatus, 'state' | 'reason'> {
  const [packageName, version] = [getFrontMatterText(card, 'package'), getFrontMatterText(card, 'version')];
  if (
    installedVersions.length > 0 &&
    !installedVersions.some((candidate) => candidate.replace(/^v/, '') === version?.replace(/^v/, ''))
  )
    return {
      state: 'stale',
      reason: `it is about ${version ?? 'no version'}, and ${installedVersions.join(' and ')} is installed`,
    };
  if (packageName && installedVersions.length === 0)
    return { state: 'stale', reason: `${packageName} is not installed` };
  const lastVerified = getCardFooterValue(card, 'last_verified') ?? getFrontMatterText(card, 'observed_at');
  const ageDays = Math.floor((now.getTime() - Date.parse(lastVerified ?? '')) / DAY_MS);
  if (Number.isNaN(ageDays)) return { state: 'stale', reason: 'it has no date' };
  if (ageDays <= MAX_FRESH_AGE_DAYS) return { state: 'fresh', reason: null };
  return {
    state: ageDays > MAX_HYPOTHESIS_AGE_DAYS ? 'stale' : 'hypothesis',
    reason: `last verified ${ageDays} days ago`,
  };
}

export function listCardStatuses(repository: Repository, options: LeadOptions = {}): CardStatus[] {
  return evaluateCards(repository, options).map(({ status }) => status);
}

/** Every line of the cards about `name`, and the lines of other cards that mention it. */
export function findLeads(repository: Repository, name: string, options: LeadOptions = {}): Lead[] {
  const namePattern = new RegExp(`(?<![\\w.])${RegExp.escape(name)}(?!\\.?\\w)`, 'i');
  return evaluateCards(repository, options).flatMap(({ card, status: { origin, version, state } }) => {
    const isSubject = basename(card.path, '.md') === toFileSlug(name);
    const sections = [
      ['negative', card.negatives],
      ['structure', state === 'stale' ? [] : card.positives],
      ['pointer', isSubject ? card.pointers : []],
    ] as const;
    return sections.flatMap(([kind, lines]) =>
      lines
        .filter(({ claim }) => isSubject || namePattern.test(claim))
        .map(({ claim, line }) => ({ kind, claim, origin, version, source: `${card.path}:${line}` })),
    );
  });
}

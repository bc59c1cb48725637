import { homedir } from 'node:os';
import { basename, join, posix } from 'node:path';
import { parse } from 'yaml';
import { formatUtcDay } from '../../model/calendar.ts';
import { StocktakeError } from '../../model/diagnostic.ts';
import type { JsonObject } from '../../model/json.ts';
import { asArray, asObject, asText, sortUniqueStrings } from '../../model/values.ts';
import { detectPrivateData } from '../../secrets/detect.ts';
import { computeSha256 } from '../../text/hash.ts';
import { parseJson } from '../../text/json.ts';
import { readManagedFile, runWithDirectoryLock, toFileSlug, writeManagedFile } from '../files.ts';
import type { Repository } from '../repository.ts';
import { CARDS_DIRECTORY, type Card, getCardLink, getFrontMatterText, listCards, parseCard } from './card.ts';
import { lintCard } from './lint.ts';

export type CardTier = 'public' | 'vendor' | 'proprietary';

export interface CardStoreOptions {
  /** The directory that holds the user's `knowledge/`. Default: `~/.event4u/agent-config`. */
  configHome?: string;
}

export interface Sighting {
  card: string;
  tier: CardTier;
  seen_in: string[];
  /** Whether to suggest promotion, which is never automatic. */
  suggest_promotion: boolean;
}

const STORE_DIRECTORY = 'knowledge';
const CARD_USAGE_PATH = `${STORE_DIRECTORY}/sightings.json`;
const SETTINGS_FILE = 'agent-settings.yml';
const FOOTER_MARKER = '<!-- global-provenance';

const PUBLIC_HOST =
  /(?:^|\.)(?:npmjs\.com|pypi\.org|rubygems\.org|packagist\.org|pkg\.go\.dev|crates\.io|docs\.rs|github\.com|gitlab\.com|readthedocs\.io|developer\.mozilla\.org|python\.org|nodejs\.org|postgresql\.org|sqlite\.org)$/;
const VENDOR_HOST =
  /(?:^|\.)(?:stripe|twilio|openai|anthropic|heroku|slack|shopify|sendgrid|auth0|cloudflare|salesforce|atlassian|hubspot|paypal|supabase|vercel|mongodb|datadoghq|microsoft|cloud\.google|aws\.amazon)\.com$/;

function getConfigDirectory({ configHome }: CardStoreOptions): string {
  return configHome || join(homedir(), '.event4u', 'agent-config');
}

function isSharingEnabled(configDirectory: string): boolean {
  const text = readManagedFile(configDirectory, SETTINGS_FILE) ?? '';
  try {
    const settings = asObject(parse(text, { logLevel: 'error', version: '1.1' }));
    return (
      (settings['knowledge.global_sharing.enabled'] ??
        asObject(asObject(settings.knowledge).global_sharing).enabled) !== false
    );
  } catch {
    throw new StocktakeError(
      `${join(configDirectory, SETTINGS_FILE)} is not valid YAML, so whether cards are shared is unknown.`,
    );
  }
}

function requireSharingEnabled(options: CardStoreOptions): string {
  const configDirectory = getConfigDirectory(options);
  if (!isSharingEnabled(configDirectory))
    throw new StocktakeError(
      `Sharing is off: knowledge.global_sharing.enabled is false in ${join(configDirectory, SETTINGS_FILE)}.`,
    );
  return configDirectory;
}

export function listGlobalCards(options: CardStoreOptions): Card[] {
  const configDirectory = getConfigDirectory(options);
  return isSharingEnabled(configDirectory)
    ? listCards(configDirectory, STORE_DIRECTORY).map((card) => ({ ...card, path: join(configDirectory, card.path) }))
    : [];
}

export function getCardFooterValue({ text }: Card, key: string): string | null {
  const footer = text.includes(FOOTER_MARKER) ? text.slice(text.indexOf(FOOTER_MARKER)) : text;
  return new RegExp(`^(?:- )?${key}: *(.+)$`, 'm').exec(footer)?.[1]?.trim() ?? null;
}

/** An unrecognized source is treated as private. */
export function getCardTier(card: Card): CardTier {
  const url = getFrontMatterText(card, 'url') ?? getCardLink(card, 'authoritative') ?? '';
  const host = URL.canParse(url) && getFrontMatterText(card, 'tier') !== 'proprietary' ? new URL(url).hostname : '';
  return PUBLIC_HOST.test(host) ? 'public' : VENDOR_HOST.test(host) ? 'vendor' : 'proprietary';
}

function readLocalCard({ root }: Repository, name: string): Card {
  const path = `${CARDS_DIRECTORY}/${name.endsWith('.md') ? posix.basename(name.replaceAll('\\', '/')) : `${toFileSlug(name)}.md`}`;
  const text = readManagedFile(root, path);
  if (text === null)
    throw new StocktakeError(`There is no card ${path}. Write one with: stocktake evidence card write`);
  return parseCard(path, text);
}

function readCardUsage(configDirectory: string): JsonObject {
  return asObject(
    parseJson(readManagedFile(configDirectory, CARD_USAGE_PATH) ?? '{}', join(configDirectory, CARD_USAGE_PATH)),
  );
}

/** Records that this repository uses the card. Clones count once, since they share their first commit. */
export function recordCardUsage(repository: Repository, name: string, options: CardStoreOptions = {}): Sighting {
  const configDirectory = requireSharingEnabled(options);
  const { root, git, clock } = repository;
  const card = readLocalCard(repository, name);
  const key = posix.basename(card.path);
  const id = computeSha256(git(root, ['rev-list', '--max-parents=0', 'HEAD']) ?? root).slice(0, 12);
  const repositoryIds = runWithDirectoryLock(configDirectory, STORE_DIRECTORY, () => {
    const usageByCard = readCardUsage(configDirectory);
    const { first_seen = formatUtcDay(clock.now()), seen_in } = asObject(usageByCard[key]);
    const repositories = sortUniqueStrings([...asArray(seen_in).map(String), id]);
    writeManagedFile(
      configDirectory,
      CARD_USAGE_PATH,
      `${JSON.stringify({ ...usageByCard, [key]: { first_seen, seen_in: repositories } }, null, 2)}\n`,
    );
    return repositories;
  });
  const tier = getCardTier(card);
  const isPromoted = readManagedFile(configDirectory, `${STORE_DIRECTORY}/${key}`) !== null;
  return {
    card: card.path,
    tier,
    seen_in: repositoryIds,
    suggest_promotion: tier !== 'proprietary' && repositoryIds.length >= 2 && !isPromoted,
  };
}

/**
 * Copies a card to the user's global store, where other projects read it as a lead. A proprietary card requires
 * `manual`.
 */
export function promoteCard(
  repository: Repository,
  name: string,
  options: CardStoreOptions & { manual?: boolean } = {},
): { path: string; tier: CardTier } {
  const configDirectory = requireSharingEnabled(options);
  const card = readLocalCard(repository, name);
  const tier = getCardTier(card);
  if (tier === 'proprietary' && !options.manual)
    throw new StocktakeError(
      `${card.path} is about a private or unrecognised source. To share it all the same, add --manual.`,
    );
  for (const [index, line] of card.text.split('\n').entries()) {
    const privateMatch = detectPrivateData(line);
    if (privateMatch)
      throw new StocktakeError(
        `${card.path}:${index + 1} seems to contain ${privateMatch}. Nothing was shared; take it out first.`,
      );
  }
  const [violation] = lintCard(repository, card);
  if (violation)
    throw new StocktakeError(`${card.path} breaks ${violation.rule}: ${violation.problem}. Nothing was shared.`);
  const key = basename(card.path);
  const shared = readManagedFile(configDirectory, `${STORE_DIRECTORY}/${key}`);
  const sharedUrl = shared === null ? null : getFrontMatterText(parseCard(key, shared), 'url');
  if (sharedUrl !== null && sharedUrl !== getFrontMatterText(card, 'url')) {
    throw new StocktakeError(
      `${join(configDirectory, STORE_DIRECTORY, key)} is about another source, ${sharedUrl}. Nothing was shared; rename one of the two.`,
    );
  }
  const { seen_in } = recordCardUsage(repository, name, options);
  const today = formatUtcDay(repository.clock.now());
  const firstSeen = asText(asObject(readCardUsage(configDirectory)[key]).first_seen);
  const footer = {
    first_seen: firstSeen ?? today,
    promoted_at: today,
    last_verified: getFrontMatterText(card, 'observed_at') ?? today,
    tier,
    seen_in: `[${seen_in.join(', ')}]`,
  };
  const lines = Object.entries(footer).map(([label, value]) => `${label}: ${value}`);
  writeManagedFile(
    configDirectory,
    `${STORE_DIRECTORY}/${key}`,
    `${card.text.split(FOOTER_MARKER)[0]?.trimEnd()}\n\n${[FOOTER_MARKER, ...lines, '-->'].join('\n')}\n`,
  );
  return { path: join(configDirectory, STORE_DIRECTORY, key), tier };
}

import type { ExpectedResource, ListingStatus } from '../../../drift/drift-input.ts';
import type { ComparedField } from '../../../drift/field.ts';
import { getReaderPaths } from '../../../drift/field.ts';
import type { DeclaredResource } from '../../../model/declared.ts';
import type { Gap } from '../../../model/drift-report.ts';
import { withMessages } from '../../../model/message.ts';
import { type PartialObject, UNKNOWN, type Unknown } from '../../../model/partial.ts';
import { asText } from '../../../model/values.ts';
import { COMMON_MESSAGES } from '../../../text/message-templates.ts';
import { EPHEMERAL_HEROKU_TYPES, HEROKU_RESOURCE_DEFINITIONS } from '../resources/registry.ts';
import { APP_PARENT, type HerokuResourceDefinition, resolveHerokuFields } from '../resources/resource-definition.ts';
import type { HerokuAbsence } from './account/absence.ts';
import type { HerokuAccount } from './account/index.ts';
import { buildHerokuResourceKey, type HerokuLiveResource } from './live.ts';
import type { HerokuMatchCandidate } from './match.ts';
import { HEROKU_DRIFT_MESSAGES } from './messages.ts';
import { type HerokuParentReference, type HerokuParentResolver, readHerokuDeclaredValue } from './parents.ts';

export interface HerokuExpectedResource extends ExpectedResource {
  /** Both are null for a type that no definition covers. */
  definition: HerokuResourceDefinition | null;
  parent: HerokuParentReference | null;
  coverage: ListingStatus;
  /** What leaves it unverified, when no failed capture says so already. */
  gap: Gap | null;
}

export interface HerokuMatchContext {
  account: HerokuAccount;
  parents: HerokuParentResolver;
  live: ReadonlyMap<string, HerokuLiveResource>;
}

export function findHerokuDefinition(declared: DeclaredResource): HerokuResourceDefinition | null {
  const definitions = HEROKU_RESOURCE_DEFINITIONS.filter(({ types }) => types.includes(declared.type));
  return (
    definitions.find(
      ({ discriminator }) =>
        discriminator && readHerokuDeclaredValue(declared, discriminator.attribute) === discriminator.is,
    ) ??
    definitions[0] ??
    null
  );
}

/** For a type that no definition covers: it stands for nothing lasting, or it is newer than the definitions. */
export function buildUncomparedHerokuResource(
  declared: DeclaredResource,
  { account, parents }: HerokuMatchContext,
): HerokuExpectedResource {
  const app = parents.resolveParent(declared, APP_PARENT.parentType, APP_PARENT.parentAttributes);
  const unverifiedReason = EPHEMERAL_HEROKU_TYPES.has(declared.type)
    ? { reason: 'one_off', note: HEROKU_DRIFT_MESSAGES.ephemeralType({ type: declared.type }) }
    : { reason: 'unsupported_type', note: HEROKU_DRIFT_MESSAGES.unsupportedType({ type: declared.type }) };
  const scope = typeof app.name === 'string' ? app.name : null;
  const isRequested = scope === null || app.liveParent !== null || account.checkAbsence(app) !== null;
  const coverage: ListingStatus = isRequested ? { status: 'gap', ...unverifiedReason } : { status: 'out_of_scope' };
  const name = asText(readHerokuDeclaredValue(declared, 'name')) ?? declared.label;
  const baseResource = { declared, kind: null, key: null, scope, location: null, name, getFields: () => [] };
  return { ...baseResource, severity: 'none', definition: null, parent: null, coverage, gap: null };
}

export function buildHerokuExpectedResource(
  candidate: HerokuMatchCandidate,
  context: HerokuMatchContext,
): HerokuExpectedResource {
  const { declared, definition, parent, match } = candidate;
  const code = declared.code && { ...definition.defaults, ...omitNulls(declared.code) };
  const getFields = ({ data, parent: liveParent }: HerokuLiveResource): ComparedField[] =>
    resolveHerokuFields(definition, { ...context, data, parent: liveParent, declared });

  const absence = match ? null : checkAbsence(candidate, context);
  const { unverifiedReason } = absence ?? {};
  const scope = definition.parentType === 'app' ? (match?.parent.name ?? parent.name) : null;
  const coverage = toCoverage(absence);
  const identity = match ? { key: match.key, name: match.name } : getUnmatchedIdentity(candidate, context.live);
  const gap: Gap | null =
    unverifiedReason?.notAttempted && coverage.status === 'gap' && identity.key !== null
      ? {
          provider: 'heroku',
          scope: null,
          kind: definition.kind,
          reason: unverifiedReason.reason,
          ...withMessages({ detail: unverifiedReason.note, advice: unverifiedReason.notAttempted.advice }),
          closable: true,
        }
      : null;

  return {
    declared,
    kind: definition.kind,
    ...identity,
    scope,
    location: null,
    code,
    getFields(live) {
      const liveResource = context.live.get(live.key);
      return liveResource ? getFields(liveResource) : [];
    },
    identifiedBy: listIdentityPaths(candidate),
    severity: definition.severity.missing,
    shared: definition.shared,
    definition,
    parent,
    coverage,
    gap,
  };
}

/** Without a declared name, a resource is matched by what it refers to. */
function listIdentityPaths({ definition, name }: HerokuMatchCandidate): string[] {
  const fallbackReaders =
    typeof name === 'string' ? [] : (definition.fallbackMatchers ?? []).map(({ declared }) => declared);
  return [
    ...definition.parentAttributes,
    definition.discriminator?.attribute,
    definition.name?.declared,
    ...fallbackReaders,
  ].flatMap((reader) => (reader ? getReaderPaths(reader) : []));
}

function toCoverage(absence: HerokuAbsence | null): ListingStatus {
  if (absence === null || absence.unverifiedReason?.reason === 'not_asked') return { status: 'out_of_scope' };
  const { unverifiedReason, evidence, note } = absence;
  if (unverifiedReason) return { status: 'gap', reason: unverifiedReason.reason, note: unverifiedReason.note };
  return { status: 'complete', evidence, notes: note ? [note] : [] };
}

/** In source, null means that an argument is not set. */
function omitNulls(code: PartialObject): PartialObject {
  return Object.fromEntries(Object.entries(code).filter(([, value]) => value !== null));
}

/** The key and name of an expected resource that matched nothing. Its key must be no live resource's. */
function getUnmatchedIdentity(
  candidate: HerokuMatchCandidate,
  live: HerokuMatchContext['live'],
): { key: string | null; name: string | Unknown } {
  const { declared, definition, parent, ambiguous } = candidate;
  const isIdentifiable = declared.instances === 'one' && typeof parent.name === 'string' && !ambiguous;
  let name = definition.name ? candidate.name : parent.name;
  // A resource that Heroku names is shown by what is known of it, such as its plan.
  if (isIdentifiable && definition.fallbackMatchers && typeof name !== 'string') {
    const reader = definition.fallbackMatchers.at(definition.kind === 'addon' ? 0 : -1)?.declared;
    name = (reader && asText(readHerokuDeclaredValue(declared, reader))) ?? declared.label;
  }
  if (!isIdentifiable || typeof name !== 'string') return { key: null, name: name ?? UNKNOWN };
  const key = buildHerokuResourceKey(definition, String(parent.name), name);
  return { key: live.has(key) ? `${key}:${declared.address}` : key, name };
}

function checkAbsence(
  { declared, definition, parent, listing }: HerokuMatchCandidate,
  { account, parents }: HerokuMatchContext,
): HerokuAbsence | null {
  const { liveParent } = parent;
  if (!liveParent || !listing) {
    const absence = account.checkAbsence(parent);
    if (!absence || absence.unverifiedReason || definition.parentAttributes.length === 0) return absence;
    const note = HEROKU_DRIFT_MESSAGES.parentNotFound({ type: parent.type, name: String(parent.name) });
    return { ...absence, note: absence.note ? COMMON_MESSAGES.sentences({ sentences: [note, absence.note] }) : note };
  }
  const unverifiedReason = account.getFailure(liveParent) ?? listing.unverifiedReason;
  if (unverifiedReason) return { unverifiedReason, evidence: null };
  const explanation = definition.absent?.({ declared, parent: liveParent, account, parents }) ?? null;
  if (explanation && 'reason' in explanation) return { unverifiedReason: explanation, evidence: null };
  return { unverifiedReason: null, evidence: listing.evidence, note: explanation?.remark };
}

import type { Blocker, DeclaredResource } from '../model/declared.ts';
import { createWarning } from '../model/diagnostic.ts';
import type { Message, MessageText } from '../model/message.ts';
import { couldEqual } from '../model/partial.ts';
import type { Cloud } from '../model/provider.ts';
import { toDiagnosticMessage } from '../text/message-templates.ts';
import type { ExpectedResource, LiveResource, UnverifiedReason } from './drift-input.ts';
import { canMatchLiveResource } from './match.ts';
import { DRIFT_MESSAGES } from './messages.ts';

/** Why Terraform might own a live resource that nothing matched. `blocker` is set when the cause is unread Terraform. */
export interface OwnerUncertainty extends UnverifiedReason {
  blocker?: Blocker;
}

export function isBlockingProvider(blocker: Blocker, provider: Cloud): boolean {
  return blocker.clouds === null || blocker.clouds.includes(provider);
}

export function describeBlocker({ at: location, message }: Blocker): MessageText {
  return toDiagnosticMessage(createWarning(message, location ?? undefined));
}

export function describeDeclaration({ address, declaredAt }: DeclaredResource): Message {
  return declaredAt ? DRIFT_MESSAGES.addressInSource({ address, ...declaredAt }) : DRIFT_MESSAGES.address({ address });
}

export function getIdentityUncertainty({ declared, name }: ExpectedResource): UnverifiedReason {
  if (declared.instances === 'unknown') return { reason: 'unknown_count', note: DRIFT_MESSAGES.unknownCount() };
  if (typeof name !== 'string') return { reason: 'unknown_name', note: DRIFT_MESSAGES.unknownName() };
  return { reason: 'unknown_scope', note: DRIFT_MESSAGES.unknownScope() };
}

/** Returns a function that checks whether Terraform might own a live resource that no expected resource matched. */
export function createUncertaintyFinder(
  uncertain: ExpectedResource[],
  blockers: Blocker[],
): (live: LiveResource) => OwnerUncertainty | null {
  const findExpectedResource = createExpectedResourceFinder(uncertain);
  const findBlocker = createBlockerFinder(blockers);
  return (live) => {
    const expectedResource = findExpectedResource(live);
    if (expectedResource) {
      const { reason, note } = getIdentityUncertainty(expectedResource);
      const resource = describeDeclaration(expectedResource.declared);
      return { reason, note: DRIFT_MESSAGES.possibleOwner({ resource, cause: note }) };
    }
    const blocker = findBlocker(live);
    return blocker ? { reason: blocker.reason, note: describeBlocker(blocker), blocker } : null;
  };
}

function createExpectedResourceFinder(
  uncertain: ExpectedResource[],
): (live: LiveResource) => ExpectedResource | undefined {
  // A resource that is absent from its root's state owns nothing yet, unless an import block names it.
  const owners = uncertain.filter(({ declared }) => declared.pending !== 'not_applied' || isImported(declared));
  const getScopeKey = (kind: string | null, scope: ExpectedResource['scope']): string =>
    `${kind} ${typeof scope === 'string' ? scope : ''}`;
  const byKind = Map.groupBy(owners, ({ kind }) => kind);
  const byScope = Map.groupBy(owners, ({ kind, scope }) => getScopeKey(kind, scope));
  return (live) => {
    const isCandidate = (expectedResource: ExpectedResource): boolean => canMatchLiveResource(expectedResource, live);
    if (live.scope === null) return byKind.get(live.kind)?.find(isCandidate);
    return (
      byScope.get(getScopeKey(live.kind, live.scope))?.find(isCandidate) ??
      byScope.get(getScopeKey(live.kind, null))?.find(isCandidate)
    );
  };
}

function createBlockerFinder(blockers: Blocker[]): (live: LiveResource) => Blocker | undefined {
  const blockerMatchers = blockers.map((blocker) => ({ blocker, matchesName: createNameMatcher(blocker) }));
  const candidates = new Map<string, typeof blockerMatchers>();
  return (live) => {
    const scopeMatchers = candidates.getOrInsertComputed(`${live.type} ${live.scope}`, () =>
      blockerMatchers.filter(({ blocker }) => canManageResource(blocker, live)),
    );
    return scopeMatchers.find(({ matchesName }) => matchesName(live.name))?.blocker;
  };
}

function createNameMatcher({ names }: Blocker): (name: string) => boolean {
  if (!names) return () => true;
  const knownNames = new Set(names);
  const patterns = names.filter((name) => typeof name !== 'string');
  return (name) => knownNames.has(name) || patterns.some((pattern) => pattern.couldEqual(name));
}

function canManageResource(
  { types, scopes }: Blocker,
  { type, terraformTypes = [type], scope }: LiveResource,
): boolean {
  if (types && !terraformTypes.some((candidate) => types.includes(candidate))) return false;
  return scopes === null || scope === null || scopes.some((candidate) => couldEqual(candidate, scope));
}

export function isImported({ importId, importIdentity }: DeclaredResource): boolean {
  return importId !== null || importIdentity !== undefined;
}

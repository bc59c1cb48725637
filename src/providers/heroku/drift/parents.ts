import { type FieldReader, readFieldValue } from '../../../drift/field.ts';
import { isUnset } from '../../../drift/normalizers.ts';
import type { DeclaredResource } from '../../../model/declared.ts';
import { getReferenceId, UUID_PATTERN } from '../../../model/heroku-api.ts';
import { type PartialValue, UNKNOWN, Unknown } from '../../../model/partial.ts';
import { asText } from '../../../model/values.ts';
import type { HerokuParentQuery } from './account/absence.ts';
import type { HerokuAccount } from './account/index.ts';
import type { HerokuParentResource, HerokuParentType } from './account/parent-resources.ts';

/** The app, space, pipeline or team that a declared resource is, or belongs to. */
export interface HerokuParentReference extends HerokuParentQuery {
  /** Null when it was not captured. */
  liveParent: HerokuParentResource | null;
  /** The resource that declares it. */
  declared: DeclaredResource | null;
}

export interface HerokuParentResolver {
  /** `attributes` name the parent; none means that the resource is the parent. */
  resolveParent(declared: DeclaredResource, type: HerokuParentType, attributes: string[]): HerokuParentReference;
  /** The one resource that an attribute refers to in the source. */
  findReferencedResource(declared: DeclaredResource, attributes: string[]): DeclaredResource | null;
}

/** A chain of resources that each copy the app's id from the next is never longer in practice. */
const MAX_REFERENCE_DEPTH = 5;

/** What the state records, else what the source says. Undefined when neither sets it. */
export function readHerokuDeclaredValue(
  { state, code }: DeclaredResource,
  reader: FieldReader,
): PartialValue | undefined {
  const stateValue = state ? readFieldValue(state, reader) : undefined;
  if (!isUnset(stateValue)) return stateValue;
  const sourceValue = code ? readFieldValue(code, reader) : undefined;
  return sourceValue === '' ? undefined : (sourceValue ?? undefined);
}

/** The name given to the data source that an attribute refers to. */
export function getDataSourceName(
  { lookups = [] }: DeclaredResource,
  attributes: string[],
  type: string,
): string | null {
  const [lookup, secondMatch] = lookups.filter((each) => each.type === type && attributes.includes(each.field));
  return lookup && (!secondMatch || secondMatch.name === lookup.name) ? lookup.name : null;
}

export function createParentResolver(resources: DeclaredResource[], account: HerokuAccount): HerokuParentResolver {
  const byAddress = new Map(resources.map((declared) => [declared.address, declared]));
  // The ids and names that each root's state has for its parents. A child retains the old name of a renamed app.
  const parentsByIdentifier = new Map<string, DeclaredResource>();
  for (const declared of resources) {
    const { type, state, code, root } = declared;
    if (!['heroku_app', 'heroku_space', 'heroku_pipeline'].includes(type)) continue;
    for (const text of [state?.id, state?.uuid, state?.name ?? code?.name].flatMap((each) => asText(each) ?? [])) {
      parentsByIdentifier.set(`${type} ${text} ${root}`, declared);
      parentsByIdentifier.getOrInsert(`${type} ${text}`, declared);
    }
  }

  function resolveSelf(declared: DeclaredResource, type: HerokuParentType): HerokuParentReference {
    const { state, code, importId } = declared;
    const name = readHerokuDeclaredValue(declared, 'name');
    const team = readHerokuDeclaredValue(declared, type === 'app' ? 'organization.name' : 'organization');
    const owner = asText(readHerokuDeclaredValue(declared, 'owner.id'));
    const parent = {
      type,
      name: asText(name) ?? (name instanceof Unknown ? name : UNKNOWN),
      team: asText(team)?.toLowerCase() ?? null,
      owner,
      declared,
    };
    if (declared.instances === 'unknown') return { ...parent, liveParent: null };
    for (const text of [state?.uuid, state?.id, importId, state?.name, code?.name].flatMap(
      (each) => asText(each) ?? [],
    )) {
      const matches = account.find(type, text);
      const [liveParent, secondMatch] =
        matches.length > 1 && owner ? matches.filter(({ data }) => getReferenceId(data.owner) === owner) : matches;
      // Two teams can each have a pipeline of one name.
      if (secondMatch) return { ...parent, name: new Unknown([text, '']), liveParent: null };
      if (liveParent) return { ...parent, name: liveParent.name, liveParent };
    }
    return { ...parent, liveParent: null };
  }

  function resolveByName(text: string, type: HerokuParentType, root: string): HerokuParentReference {
    const declared =
      parentsByIdentifier.get(`heroku_${type} ${text} ${root}`) ?? parentsByIdentifier.get(`heroku_${type} ${text}`);
    if (declared) return resolveSelf(declared, type);
    const [liveParent = null] = account.find(type, text);
    const name = liveParent?.name ?? (UUID_PATTERN.test(text) ? text : text.toLowerCase());
    return { type, name, team: null, owner: null, declared: null, liveParent };
  }

  function findReferencedResource(declared: DeclaredResource, attributes: string[]): DeclaredResource | null {
    const addresses = new Set(
      declared.references.flatMap(({ field, address }) => (attributes.includes(field) ? [address] : [])),
    );
    const [address] = addresses;
    return addresses.size === 1 && address ? (byAddress.get(address) ?? null) : null;
  }

  /** An account feature's id starts with its account's address. Source alone means whoever applies it. */
  function resolveAccount(declared: DeclaredResource): HerokuParentReference {
    const email = asText(declared.state?.id)?.split(':')[0]?.toLowerCase();
    const capturedAccount = account.parentResources.find(({ type }) => type === 'account');
    const isSameAccount =
      !email || !capturedAccount?.snapshot.account || capturedAccount.snapshot.account.toLowerCase() === email;
    const liveParent = isSameAccount ? (capturedAccount ?? null) : null;
    return {
      type: 'account',
      name: isSameAccount ? 'account' : email,
      team: null,
      owner: null,
      declared: null,
      liveParent,
    };
  }

  function resolveParent(
    declared: DeclaredResource,
    type: HerokuParentType,
    attributes: string[],
    depth: number = 0,
  ): HerokuParentReference {
    if (attributes.length === 0) return resolveSelf(declared, type);
    if (type === 'account') return resolveAccount(declared);
    const values = attributes.map((attribute) => readHerokuDeclaredValue(declared, attribute));
    const text = values.find((value) => typeof value === 'string');
    if (text !== undefined) return resolveByName(text, type, declared.root);

    // Without a state an id is unknown, and the reference says whose it is.
    const referencedResource = findReferencedResource(declared, attributes);
    if (referencedResource?.type === `heroku_${type}`) return resolveSelf(referencedResource, type);
    const dataSourceName = getDataSourceName(declared, attributes, `heroku_${type}`);
    if (dataSourceName !== null) return resolveByName(dataSourceName, type, declared.root);
    const referencedAttribute = declared.references.find(({ field }) => attributes.includes(field))?.attribute;
    if (
      referencedResource &&
      referencedAttribute &&
      attributes.includes(referencedAttribute) &&
      depth < MAX_REFERENCE_DEPTH
    ) {
      return resolveParent(referencedResource, type, attributes, depth + 1);
    }
    const name = values.find((value) => value instanceof Unknown) ?? UNKNOWN;
    return { type, name, team: null, owner: null, declared: null, liveParent: null };
  }

  return { resolveParent, findReferencedResource };
}

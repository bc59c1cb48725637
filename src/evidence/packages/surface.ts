import type { SourceLocation } from '../../model/diagnostic.ts';
import { normalizeIdentifier } from '../inflection.ts';

export interface PackageMember {
  /** The declaring class or interface. Null for a top-level declaration. */
  owner: string | null;
  at: SourceLocation;
}

export interface PackageSurface {
  /** The exports of the entry point. */
  exports: Map<string, SourceLocation>;
  /** Every name declared anywhere in it, members of classes among them. */
  members: Map<string, PackageMember[]>;
  methods: number;
  /** Whether a name that is not among the exports is certain to be absent. */
  complete: boolean;
  typed: boolean;
}

export const MAX_PACKAGE_FILES = 3000;

export function addPackageMember(
  { members }: PackageSurface,
  name: string,
  owner: string | null,
  at: SourceLocation,
): void {
  const declarations = members.get(name) ?? [];
  // Overloads repeat a name.
  if (declarations.at(-1)?.owner !== owner || declarations.at(-1)?.at.file !== at.file)
    declarations.push({ owner, at });
  members.set(name, declarations);
}

/** Types are not followed: a member is found by its name, and by its owner's where several have that name. */
export function findPackageMember(
  { exports, members, complete }: PackageSurface,
  name: string,
  imported: boolean,
): { exists: boolean | null; declared_at: SourceLocation | null } {
  const exported = exports.get(name);
  const segments = name.split('.');
  const declarations = members.get(segments.at(-1) ?? '') ?? [];
  if (exported) {
    const [firstDeclaration, ...others] = declarations.filter(({ owner }) => owner === null);
    return { exists: true, declared_at: firstDeclaration && others.length === 0 ? firstDeclaration.at : exported };
  }
  if (imported && complete) return { exists: false, declared_at: null };
  if (declarations.length === 0 || !segments.every((segment) => members.has(segment) || exports.has(segment)))
    return { exists: null, declared_at: null };
  const ownerName = segments.at(-2) ?? '';
  const ownerMatches = declarations.filter(
    ({ owner }) => owner && normalizeIdentifier(owner) === normalizeIdentifier(ownerName),
  );
  // `Client.send` is not confirmed by some other class's `send`.
  if (ownerMatches.length === 0 && /^[A-Z]/.test(ownerName) && declarations.every(({ owner }) => owner))
    return { exists: null, declared_at: null };
  const [firstDeclaration, ...others] = ownerMatches.length > 0 ? ownerMatches : declarations;
  return { exists: true, declared_at: firstDeclaration && others.length === 0 ? firstDeclaration.at : null };
}

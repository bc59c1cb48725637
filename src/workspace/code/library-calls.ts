import type { SourceLocation } from '../../model/diagnostic.ts';
import type { CallExpr, LexicalScope, OutlineExpr, SourceOutline } from '../syntax/outline.ts';
import type { SourceEvaluator } from './evaluator.ts';
import { CallOptions } from './options.ts';
import { type CallStep, type ExternalValue, filterValuesByKind } from './values.ts';

/** A call that provably resolves to a library. */
export interface LibraryCall {
  call: CallExpr;
  /** The access path of the function: `openai.OpenAI().chat.completions.create`. */
  path: string;
  /** The calls that produced its receiver, the first being the constructor. */
  steps: CallStep[];
}

/** Finds calls by their resolved path. For performance, only calls whose name matches are resolved. */
export function findLibraryCalls(
  ev: SourceEvaluator,
  outlines: SourceOutline[],
  name: RegExp,
  path: RegExp,
): LibraryCall[] {
  const matches: LibraryCall[] = [];
  for (const outline of outlines) {
    for (const call of outline.calls) {
      if ((!name.test(call.name) && !isAlias(call.callee)) || isNonSeedLocalImport(ev, call.callee)) continue;
      const callee = filterValuesByKind(ev.evaluate(call.callee), 'external').find((value) => path.test(value.path));
      if (callee) matches.push({ call, path: callee.path, steps: callee.steps });
    }
  }
  return matches;
}

/** `import { Agent as Helper }` can alias a library's function, so every imported name is resolved. */
function isAlias(callee: OutlineExpr): boolean {
  if (callee.kind !== 'name') return callee.kind === 'import';
  const [binding] = callee.scope.outline.root.bindings.get(callee.name) ?? [];
  if (binding?.kind === 'import') return !binding.module.startsWith('.');
  return (
    binding?.kind === 'member' &&
    binding.object.kind === 'import' &&
    binding.name !== callee.name &&
    !/^[.~]|^@\//.test(binding.object.module)
  );
}

/**
 * A name from a file that is not a seed and has no re-exports is defined in the workspace. Not parsing that file saves
 * most of the run time.
 */
function isNonSeedLocalImport({ program }: SourceEvaluator, callee: OutlineExpr): boolean {
  if (callee.kind !== 'name') return false;
  const { root, dialect, path } = callee.scope.outline;
  const [binding] = root.bindings.get(callee.name) ?? [];
  const imported = binding?.kind === 'member' ? binding.object : binding;
  const files =
    imported?.kind === 'import' ? program.modules.resolve(dialect, imported.module, path)?.files : undefined;
  return files?.every((file) => !program.isSeed(file) && !/(^|\/)(index|__init__|mod|lib)\.\w+$/.test(file)) ?? false;
}

export function getCallOptions(ev: SourceEvaluator, call: CallExpr): CallOptions {
  return new CallOptions(ev, [{ call, frame: null }]);
}

export interface DecoratedScope {
  scope: LexicalScope;
  decorator: ExternalValue;
  /** Null for a decorator without arguments. */
  call: CallExpr | null;
}

/** The functions and classes that carry a library's decorator, annotation or attribute. */
export function findDecoratedScopes(ev: SourceEvaluator, outlines: SourceOutline[], path: RegExp): DecoratedScope[] {
  return outlines.flatMap(({ scopes }) =>
    scopes.flatMap((scope) =>
      scope.decorators.flatMap((expr) => {
        const call = expr.kind === 'call' ? expr : null;
        const decorator = filterValuesByKind(ev.evaluate(call?.callee ?? expr), 'external').find((value) =>
          path.test(value.path),
        );
        return decorator ? [{ scope, decorator, call }] : [];
      }),
    ),
  );
}

/** A file's import of a library, with `from a import b` read as `a.b` too. A local module of that name does not count. */
export function findLibraryImport(
  ev: SourceEvaluator,
  outline: SourceOutline,
  pattern: RegExp,
): { module: string; line: number } | undefined {
  for (const { module, names, line } of outline.imports) {
    const match = [module, ...names.map((name) => `${module}.${name}`)].find((qualifiedName) =>
      pattern.test(qualifiedName),
    );
    if (match && !ev.program.modules.resolve(outline.dialect, module, outline.path)) return { module: match, line };
  }
  return undefined;
}

/** The first import of a library in the seed files. */
export function findFirstImport(
  ev: SourceEvaluator,
  pattern: RegExp,
): (SourceLocation & { module: string }) | undefined {
  for (const outline of ev.program.seeds) {
    const importMatch = findLibraryImport(ev, outline, pattern);
    if (importMatch) return { file: outline.path, ...importMatch };
  }
  return undefined;
}

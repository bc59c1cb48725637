import { isObject } from '../../model/values.ts';
import { getTrailingName, type LexicalScope, type OutlineExpr, type SourceOutline } from '../syntax/outline.ts';
import type { SourceEvaluator } from './evaluator.ts';
import { type AbstractValue, type CallFrame, filterValuesByKind } from './values.ts';

const ENVIRONMENT = /^(os\.environ|(global\.)?(process|Bun)\.env|ENV|_ENV|_SERVER|streamlit\.secrets)$/;
const MAX_PATH_LENGTH = 1500;

/** Resolves a name in the scope where it is used. */
export function lookUpName(
  ev: SourceEvaluator,
  name: string,
  from: LexicalScope,
  frame: CallFrame | null,
): AbstractValue[] {
  const { outline } = from;
  const { dialect } = outline;
  const hasImplicitFieldAccess = dialect === 'java' || dialect === 'ruby';
  for (let scope: LexicalScope | null = from; scope; scope = scope.parent) {
    const boundExprs = scope.bindings.get(name);
    if (boundExprs && (scope.kind !== 'class' || scope === from || hasImplicitFieldAccess))
      return ev.evaluateAll(boundExprs, scope.parent ? frame : null);
    if (scope.kind === 'class' && hasImplicitFieldAccess) {
      const inherited = evaluateInheritedMember(ev, scope, name, frame, new Set()).filter(
        ({ kind }) => kind !== 'external',
      );
      if (inherited.length > 0) return inherited;
    }
  }

  const resolvedValues = findImplicitlyVisibleFiles(ev, outline, name).flatMap((file) =>
    evaluateDeclaration(ev, ev.program.getOutline(file), name),
  );
  if (resolvedValues.length > 0) return resolvedValues;
  const imported = resolveWildcardImports(ev, outline, name, new Set());
  if (
    imported.some(({ kind }) => kind !== 'external') ||
    (imported.length > 0 && /^[A-Z]/.test(name) && name !== 'System')
  )
    return imported;
  if (dialect === 'rust') return ev.evaluateImport(name, from);
  // Ruby and PHP reference a library by its unqualified name. In other languages a name without an import is
  // unresolved.
  return [{ kind: 'external', path: dialect === 'ruby' || dialect === 'php' ? name : `global.${name}`, steps: [] }];
}

/** The other files that may declare a name which a file uses without an import. */
function findImplicitlyVisibleFiles(
  { program }: SourceEvaluator,
  { dialect, path }: SourceOutline,
  name: string,
): string[] {
  if (dialect === 'go')
    return program.modules.listSiblingFiles(path).filter((file) => program.getText(file).includes(name));
  if (dialect === 'python' || dialect === 'javascript' || !/^[A-Z]/.test(name)) return [];
  return program.modules.findClassFiles(dialect, name, path);
}

function evaluateDeclaration(ev: SourceEvaluator, outline: SourceOutline | null, name: string): AbstractValue[] {
  const boundExprs = outline?.root.bindings.get(name) ?? [];
  return ev.evaluateAll(
    outline?.dialect === 'go' ? boundExprs.filter(({ kind }) => kind !== 'import') : boundExprs,
    null,
  );
}

function resolveWildcardImports(
  ev: SourceEvaluator,
  outline: SourceOutline,
  name: string,
  seen: Set<SourceOutline>,
): AbstractValue[] {
  seen.add(outline);
  return outline.wildcards.flatMap((wildcard) => {
    if (outline.dialect === 'java') return ev.evaluateImport(`${wildcard}.${name}`, outline.root);
    return ev.evaluateImport(wildcard, outline.root).flatMap((value) => {
      if (value.kind !== 'module') return evaluateMember(ev, value, name);
      return value.module.files.flatMap((file) => evaluateExport(ev, file, name, seen));
    });
  });
}

function evaluateExport(ev: SourceEvaluator, file: string, name: string, seen: Set<SourceOutline>): AbstractValue[] {
  // A file that lacks the name is not parsed, unless it may re-export it.
  const text = ev.program.getText(file);
  if (name !== 'default' && !text.includes(name) && !/(?:port |::)\*/.test(text)) return [];
  const outline = ev.program.getOutline(file);
  if (!outline || seen.has(outline)) return [];
  return outline.root.bindings.has(name)
    ? evaluateDeclaration(ev, outline, name)
    : resolveWildcardImports(ev, outline, name, seen);
}

/** `objectExpr` is the expression that produced `object`; it determines the package of an environment lookup. */
export function evaluateMember(
  ev: SourceEvaluator,
  object: AbstractValue,
  name: string,
  objectExpr?: OutlineExpr,
): AbstractValue[] {
  switch (object.kind) {
    case 'external':
      if (ENVIRONMENT.test(object.path) && /^[A-Z]/.test(name))
        return ev.configuration.getEnvironmentValues(name, getExpressionScope(objectExpr));
      if (name === 'default' || object.path.length > MAX_PATH_LENGTH) return [object];
      return (
        ev.configuration.lookUpSetting(object, name, getExpressionScope(objectExpr)) ?? [
          { ...object, path: `${object.path}.${name}` },
        ]
      );
    case 'module': {
      const { module, dialect } = object;
      const resolvedValues = module.files.flatMap((file) => evaluateExport(ev, file, name, new Set()));
      if (resolvedValues.length > 0) return resolvedValues;
      const submodule =
        module.directory === null ? null : ev.program.modules.resolveSubmodule(dialect, module.directory, name);
      if (submodule) return [{ kind: 'module', module: submodule, dialect }];
      if (dialect !== 'javascript') return [];
      if (name === 'default') return [object];
      const defaultExports = module.files.flatMap((file) => evaluateExport(ev, file, 'default', new Set()));
      return defaultExports.flatMap((value) => (value.kind === 'module' ? [] : evaluateMember(ev, value, name)));
    }
    case 'record':
      return evaluateRecordField(ev, object, name);
    case 'data':
      if (name === 'default' && objectExpr?.kind === 'import') return [object];
      return isObject(object.content) ? ev.configuration.getEntryValues(object, name) : [];
    case 'scope':
    case 'instance':
      return object.scope.kind === 'class' ? evaluateClassMember(ev, object.scope, name, object.frame, new Set()) : [];
    case 'text':
      // A member of an enumeration.
      return name === 'value' ? [object] : [];
    default:
      return [];
  }
}

export function getExpressionScope(expr: OutlineExpr | undefined): LexicalScope | undefined {
  let inner = expr;
  while (inner?.kind === 'member' || inner?.kind === 'index') inner = inner.object;
  return inner && 'scope' in inner ? inner.scope : undefined;
}

function evaluateRecordField(
  ev: SourceEvaluator,
  { expr, frame }: Extract<AbstractValue, { kind: 'record' }>,
  name: string,
): AbstractValue[] {
  const entryIndex = expr.entries.findLastIndex(({ key }) => key === name);
  const spread = expr.entries.slice(entryIndex + 1).filter(({ key }) => key === null);
  const resolvedValues = [
    ...ev.evaluate(expr.entries[entryIndex]?.value, frame),
    ...spread.flatMap(({ value }) => ev.evaluate({ kind: 'member', object: value, name }, frame)),
  ];
  if (entryIndex !== -1 || resolvedValues.length > 0 || !expr.type) return resolvedValues;
  return ev
    .evaluate(expr.type)
    .flatMap((type) => evaluateMember(ev, type.kind === 'external' ? { ...type, path: `${type.path}()` } : type, name));
}

function evaluateClassMember(
  ev: SourceEvaluator,
  scope: LexicalScope,
  name: string,
  frame: CallFrame | null,
  seen: Set<LexicalScope>,
): AbstractValue[] {
  let constructorFrame = frame;
  while (constructorFrame && constructorFrame.scope !== scope) constructorFrame = constructorFrame.parent;
  // A data class has no explicit constructor: its arguments are its fields.
  const argumentExpr =
    constructorFrame &&
    (constructorFrame.call.named.find(({ key }) => key === name)?.value ??
      constructorFrame.call.args[scope.parameters.indexOf(name)]);
  if (constructorFrame && argumentExpr) return ev.evaluate(argumentExpr, constructorFrame.caller);

  const getter = /^get([A-Z])(\w*)$/.exec(name);
  const boundExprs =
    scope.bindings.get(name) ?? (getter ? scope.bindings.get(`${getter[1]?.toLowerCase()}${getter[2]}`) : undefined);
  if (!boundExprs && name === 'value' && scope.bases.some((base) => getTrailingName(base).endsWith('Enum'))) {
    return filterValuesByKind(ev.evaluateAll([...scope.bindings.values()].flat(), null), 'text');
  }
  if (!boundExprs) return evaluateInheritedMember(ev, scope, name, frame, seen);
  const values = ev.evaluateAll(boundExprs, frame).flatMap((value) => {
    const isProperty =
      value.kind === 'scope' &&
      value.scope.decorators.some((decorator) => getTrailingName(decorator).endsWith('property'));
    return isProperty ? ev.evaluateAll(value.scope.returns, frame) : [value];
  });
  // Pydantic's settings read each field from the variable of its name.
  const isSetting = scope.bases.some((base) => getTrailingName(base) === 'BaseSettings');
  return isSetting ? [...values, ...ev.configuration.getEnvironmentValues(name.toUpperCase(), scope, values)] : values;
}

function evaluateInheritedMember(
  ev: SourceEvaluator,
  scope: LexicalScope,
  name: string,
  frame: CallFrame | null,
  seen: Set<LexicalScope>,
): AbstractValue[] {
  if (seen.has(scope)) return [];
  seen.add(scope);
  return scope.bases.flatMap((base) =>
    ev.evaluate(base).flatMap((value): AbstractValue[] => {
      if (value.kind === 'external') return [{ ...value, path: `${value.path}().${name}` }];
      return value.kind === 'scope' ? evaluateClassMember(ev, value.scope, name, frame, seen) : [];
    }),
  );
}

/** The possible values of iterating over a value, or of indexing it with an unknown key. */
export function evaluateElements(ev: SourceEvaluator, value: AbstractValue): AbstractValue[] {
  if (value.kind === 'list') return value.expr.items.flatMap((item) => ev.evaluate(item, value.frame));
  if (value.kind === 'record') return value.expr.entries.flatMap((entry) => ev.evaluate(entry.value, value.frame));
  if (value.kind === 'data')
    return Object.keys(value.content ?? {}).flatMap((key) => ev.configuration.getEntryValues(value, key));
  return value.kind === 'external' || value.kind === 'field' ? [value] : [];
}

/** Replaces each list by its items. */
export function flattenValues(ev: SourceEvaluator, values: AbstractValue[], depth: number = 3): AbstractValue[] {
  return values.flatMap((value) => {
    const isList = value.kind === 'list' || (value.kind === 'data' && Array.isArray(value.content));
    return isList && depth > 0 ? flattenValues(ev, evaluateElements(ev, value), depth - 1) : [value];
  });
}

/** The library classes that a class of the workspace extends. */
export function getExternalBasePaths(ev: SourceEvaluator, scope: LexicalScope): string[] {
  return scope.bases.flatMap((base) => filterValuesByKind(ev.evaluate(base), 'external').map(({ path }) => path));
}

/** A field of every value that has one. */
export function evaluateFields(ev: SourceEvaluator, values: AbstractValue[], name: string): AbstractValue[] {
  return values.flatMap((value) => (value.kind === 'external' ? [] : evaluateMember(ev, value, name)));
}

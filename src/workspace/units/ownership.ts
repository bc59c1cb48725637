import { isWithinScopes } from '../code/call-graph.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { type CallExpr, CONSTRUCTORS, findEnclosingScope, getScopeCode, type LexicalScope } from '../syntax/outline.ts';

/** A model call, an agent or a team. */
export interface AiWorkItem {
  scope: LexicalScope;
  call: CallExpr | null;
  uses?: CallExpr[];
}

/** The variables that store a call's result, or a value built from it: `agent`, then `crew = Crew([agent])`. */
function findResultVariables({ scope, call }: AiWorkItem): string[] {
  const variableNames = new Set(call?.assignedTo ? [call.assignedTo] : []);
  for (const other of variableNames.size > 0 ? scope.calls : []) {
    if (!other.assignedTo || other.scope !== scope || other.start < (call?.start ?? 0)) continue;
    const identifiers = scope.outline.code.slice(other.start, other.end).match(/\w+/g) ?? [];
    if (identifiers.some((identifier) => variableNames.has(identifier))) variableNames.add(other.assignedTo);
  }
  return [...variableNames];
}

/**
 * Creates a predicate for whether the functions, or their callees, run a work item or use one that was created outside
 * them.
 */
export function createReachabilityPredicate(
  ev: SourceEvaluator,
  handlers: LexicalScope[],
): (work: AiWorkItem) => boolean {
  const reached = ev.calls.findReachableScopes(handlers);
  let identifiers: Set<string> | undefined;
  let reachableFiles: Set<string> | undefined;
  return (work) => {
    if ([work, ...(work.uses ?? [])].some(({ scope }) => isWithinScopes(scope, reached))) return true;
    const enclosingFunction = findEnclosingScope(work.scope, 'function');
    if (enclosingFunction && !CONSTRUCTORS.includes(enclosingFunction.name)) return false;
    identifiers ??= new Set([...reached].flatMap((scope) => getScopeCode(scope).match(/\w+/g) ?? []));
    reachableFiles ??= ev.program.findReachableFiles([...new Set([...reached].map(({ outline }) => outline.path))]);
    return (
      reachableFiles.has(work.scope.outline.path) && findResultVariables(work).some((name) => identifiers?.has(name))
    );
  };
}

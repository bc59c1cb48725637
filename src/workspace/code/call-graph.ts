import { type CallExpr, CONSTRUCTORS, type LexicalScope, type SourceOutline } from '../syntax/outline.ts';
import type { SourceEvaluator } from './evaluator.ts';
import { filterValuesByKind, getFunctionScopes } from './values.ts';

const MAX_CALLER_FILES = 20;
const MAX_CALLERS = 30;
const MAX_REACHABLE_SCOPES = 150;

/** The call graph of the workspace, computed lazily. */
export class CallGraph {
  private readonly callers = new Map<LexicalScope, CallExpr[]>();
  private readonly callees = new Map<LexicalScope, LexicalScope[]>();
  private readonly callsByName = new Map<SourceOutline, Map<string, CallExpr[]>>();
  private readonly ev: SourceEvaluator;

  constructor(ev: SourceEvaluator) {
    this.ev = ev;
  }

  private findCallsByName(outline: SourceOutline, name: string): CallExpr[] {
    const callsByName = this.callsByName.getOrInsertComputed(outline, () =>
      Map.groupBy(outline.calls, (call) => call.name),
    );
    return callsByName.get(name) ?? [];
  }

  /** The calls that provably resolve to a function. For a constructor, those of its class. */
  getCallers(scope: LexicalScope): CallExpr[] {
    const cachedCallers = this.callers.get(scope);
    if (cachedCallers) return cachedCallers;
    this.callers.set(scope, []);
    const target = CONSTRUCTORS.includes(scope.name) && scope.parent?.kind === 'class' ? scope.parent : scope;
    const matchingCalls =
      target.name === '' ? [] : this.findCandidateCalls(target).filter((call) => this.resolvesToScope(call, target));
    this.callers.set(scope, matchingCalls);
    return matchingCalls;
  }

  private findCandidateCalls({ name, outline }: LexicalScope): CallExpr[] {
    const { program } = this.ev;
    const directImporters = program.getImporters(outline.path);
    // An index file re-exports names, and an object is often created in one file and used in another.
    const indirectImporters = program.isLoadedAsPackage(outline.path)
      ? []
      : directImporters.slice(0, MAX_CALLER_FILES).flatMap((file) => program.getImporters(file));
    const searchText = outline.dialect === 'ruby' ? name : `${name}(`;
    const files: string[] = [];
    for (const file of new Set([outline.path, ...directImporters, ...indirectImporters])) {
      if (program.getText(file).includes(searchText) && files.push(file) === MAX_CALLER_FILES) break;
    }
    const outlines = files.flatMap((file) => program.getOutline(file) ?? []);
    return outlines.flatMap((candidateOutline) => this.findCallsByName(candidateOutline, name)).slice(0, MAX_CALLERS);
  }

  private resolvesToScope(call: CallExpr, target: LexicalScope): boolean {
    return filterValuesByKind(this.ev.evaluate(call.callee), 'scope').some(({ scope }) => scope === target);
  }

  /** The functions that a call invokes or receives as arguments. */
  getCallTargets(call: CallExpr): LexicalScope[] {
    const calledScopes = filterValuesByKind(this.ev.evaluate(call.callee), 'scope').flatMap(({ scope }) =>
      scope.kind === 'class' ? (this.ev.findConstructor(scope) ?? []) : [scope],
    );
    const callbackArguments = /^(to_thread|run_in_executor|run_in_threadpool|submit|add_task|map|forEach|gather)$/.test(
      call.name,
    )
      ? call.args
      : [];
    return [...calledScopes, ...callbackArguments.flatMap((arg) => getFunctionScopes(this.ev.evaluate(arg)))];
  }

  /** `rootScopes` and the functions that they call, directly or not. */
  findReachableScopes(rootScopes: LexicalScope[], depth: number = 6): Set<LexicalScope> {
    const reached = new Set(rootScopes);
    let frontier = rootScopes;
    for (let level = 0; level < depth && reached.size < rootScopes.length + MAX_REACHABLE_SCOPES; level++) {
      frontier = [...new Set(frontier.flatMap((scope) => this.getCallees(scope)))].filter(
        (scope) => !reached.has(scope),
      );
      for (const scope of frontier) reached.add(scope);
    }
    return reached;
  }

  private getCallees(scope: LexicalScope): LexicalScope[] {
    return this.callees.getOrInsertComputed(scope, () => [
      ...new Set(scope.calls.flatMap((call) => this.getCallTargets(call))),
    ]);
  }
}

/** Whether a scope is one of `scopes` or is nested in one. */
export function isWithinScopes(scope: LexicalScope | null, scopes: Set<LexicalScope>): boolean {
  for (let outer = scope; outer; outer = outer.parent) if (scopes.has(outer)) return true;
  return false;
}

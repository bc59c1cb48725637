import { isWithinScopes } from '../code/call-graph.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { getCallOptions } from '../code/library-calls.ts';
import { getNodeLocation } from '../code/values.ts';
import { getFileStem } from '../paths.ts';
import { type CallExpr, findNamedScope, getScopeCode, type LexicalScope, type Loop } from '../syntax/outline.ts';
import type { Agent } from './agent.ts';
import { getSingleModelId, type ModelCall } from './model-call.ts';
import type { ToolRegistry } from './tools.ts';

const TOOL_DISPATCH = /tool_?calls?\b|tool_?use|function_?calls?\b/i;
const TOOL_RESULT =
  /tool_?call_?id|tool_?result|function_?response|function_call_output|ToolMessage|role["']?\s*(?::|=>?)\s*["'](?:tool|function)["']/i;
const RETRY = /retr(y|ies)|attempt|tries|backoff/i;
const MAX_CALLER_DEPTH = 3;

/** The loops around a call, and around the calls of the function that it is in. */
function findEnclosingLoops(
  ev: SourceEvaluator,
  call: CallExpr,
  level: number = 1,
): { loop: Loop; scope: LexicalScope }[] {
  const directLoops: { loop: Loop; scope: LexicalScope }[] = [];
  for (let loop = call.loop; loop; loop = loop.parent)
    if (loop.kind === 'open') directLoops.push({ loop, scope: call.scope });
  const enclosingScope = findNamedScope(call.scope);
  const callers =
    level < MAX_CALLER_DEPTH && enclosingScope.kind === 'function'
      ? ev.calls.getCallers(enclosingScope).slice(0, 5)
      : [];
  return [...directLoops, ...callers.flatMap((caller) => findEnclosingLoops(ev, caller, level + 1))];
}

/** Whether a loop calls a model and either offers it tools, or runs the requested tools and returns their results. */
function isAgentLoop(ev: SourceEvaluator, loop: Loop, scope: LexicalScope, hasTools: boolean): boolean {
  const body = scope.outline.code.slice(loop.start, loop.end);
  if (RETRY.test(body.slice(0, body.indexOf('\n')))) return false;
  const loopCalls = findNamedScope(scope).calls.filter(({ start }) => start >= loop.start && start < loop.end);
  const helpers = ev.calls.findReachableScopes(
    loopCalls.flatMap((call) => ev.calls.getCallTargets(call)),
    2,
  );
  const code = [body, ...[...helpers].map(getScopeCode)].join('\n');
  if (TOOL_DISPATCH.test(code) && TOOL_RESULT.test(code)) return true;
  return hasTools && (TOOL_DISPATCH.test(code) || !RETRY.test(body));
}

/**
 * Hand-written agent loops, and loops that an SDK runs. `frameworkAgents` are the agents already found in frameworks.
 */
export function findAgentLoops(
  ev: SourceEvaluator,
  tools: ToolRegistry,
  calls: ModelCall[],
  frameworkAgents: Agent[],
): Agent[] {
  const agentScopes = new Set(frameworkAgents.flatMap(({ call, scope }) => (call ? [] : [scope])));
  const agentCalls = new Set(frameworkAgents.map(({ call }) => call));
  const loopCandidates = calls.flatMap((modelCall) => {
    const { site, traits } = modelCall;
    const isUsedByAgent = [site.call, ...site.uses].some((call) => call && agentCalls.has(call));
    if (!traits.has('text') || site.method.auxiliary || isUsedByAgent) return [];
    // Constructing a framework's model object sends no request.
    const sendsRequest = site.style !== 'framework' || site.path.startsWith('ai.');
    return [...(sendsRequest ? [site.call] : []), ...site.uses].flatMap((call) => {
      if (!call || isWithinScopes(call.scope, agentScopes)) return [];
      const options = call === site.call ? site.request : getCallOptions(ev, call);
      const isSdkLoop =
        /^(run_?tools|tool_?runner)$/i.test(call.name) ||
        (options.isEnabled('tools') && options.has('maxsteps', 'stopwhen'));
      const enclosingLoop = isSdkLoop
        ? null
        : findEnclosingLoops(ev, call).find(({ loop, scope }) => isAgentLoop(ev, loop, scope, traits.has('tools')));
      if (!isSdkLoop && !enclosingLoop) return [];
      const boundTools = site.uses
        .filter(({ name }) => /^bind_?tools$/i.test(name))
        .flatMap(({ args }) => ev.evaluate(args[0]));
      const agentTools = tools.resolveTools(
        [...options.get('tools', 'functions', 'toolconfig'), ...boundTools],
        getNodeLocation(call),
      );
      return [
        {
          scope: enclosingLoop?.scope ?? call.scope,
          line: enclosingLoop?.loop.line ?? call.line,
          modelCall,
          agentTools,
        },
      ];
    });
  });

  return [...Map.groupBy(loopCandidates, ({ scope }) => findNamedScope(scope))].map(([enclosingScope, uses]): Agent => {
    const owner = enclosingScope.parent?.kind === 'class' ? enclosingScope.parent : enclosingScope;
    return {
      framework: 'custom',
      name: /^(main|default|POST|handler|)$/.test(owner.name) ? getFileStem(enclosingScope.outline.path) : owner.name,
      scope: enclosingScope,
      line: uses[0]?.line ?? enclosingScope.line,
      call: null,
      model: getSingleModelId(uses.map(({ modelCall }) => modelCall)),
      tools: [...new Set(uses.flatMap(({ agentTools }) => agentTools))],
      memory: 'conversation_buffer',
      role: null,
      delegates: null,
    };
  });
}

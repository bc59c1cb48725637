import type { SourceLocation } from '../../model/diagnostic.ts';
import { isSafeIdentifier } from '../../secrets/patterns.ts';
import { getLastComponent } from '../../text/format.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findDecoratedScopes, findLibraryCalls, getCallOptions, type LibraryCall } from '../code/library-calls.ts';
import { evaluateElements, evaluateFields, flattenValues } from '../code/lookup.ts';
import { CallOptions } from '../code/options.ts';
import {
  type AbstractValue,
  type CallStep,
  filterValuesByKind,
  getCompleteTexts,
  getFunctionScopes,
  getNodeLocation,
} from '../code/values.ts';
import {
  type CallExpr,
  findNamedScope,
  getScopeCode,
  getTrailingName,
  type LexicalScope,
  type SourceOutline,
} from '../syntax/outline.ts';
import { getMaxDurationSeconds } from './durations.ts';

export const TEMPORAL_SDKS: [RegExp, string][] = [
  [/^temporalio\b/, 'temporalio'],
  [/^go\.temporal\.io\//, 'go.temporal.io'],
  [/^io\.temporal\./, 'temporal-sdk'],
  [/^@temporalio\//, '@temporalio/*'],
];

export interface TemporalWorker extends SourceLocation {
  /** Empty when the name comes from outside the code. */
  queues: string[];
  activities: LexicalScope[];
}

/** One call in which a workflow executes an Activity. */
export interface ActivityExecution {
  /** Lower case. In TypeScript and Java a stub knows the Activity by name only. */
  name: string;
  targets: LexicalScope[];
  queues: string[];
  seconds: number | null;
}

export interface TemporalCode {
  workers: TemporalWorker[];
  /** Those that are marked as Activities, registered or not. */
  annotatedActivities: LexicalScope[];
  executions: ActivityExecution[];
  workflowStarts: (SourceLocation & { queues: string[]; seconds: number | null })[];
  addresses: AbstractValue[];
}

const WORKER =
  /^(temporalio\.worker\.Worker|@temporalio\/worker\.Worker\.create|go\.temporal\.io\/sdk\/worker\.New|io\.temporal\.worker\.WorkerFactory\b.*\.newWorker)$/;

function extractQueueNames(values: AbstractValue[]): string[] {
  return [...new Set(getCompleteTexts(values).map(({ value }) => value))].filter((name) =>
    isSafeIdentifier(name.replaceAll(' ', '-')),
  );
}

/** Reads the four SDKs' workers, Activities and clients. `outlines` are the files that import one of them. */
export function readTemporal(ev: SourceEvaluator, outlines: SourceOutline[]): TemporalCode {
  const findCalls = (name: RegExp, path: RegExp): LibraryCall[] => findLibraryCalls(ev, outlines, name, path);
  const registrations = findCalls(/^(RegisterActivity(WithOptions)?|registerActivitiesImplementations)$/, /temporal/);
  const workerCalls = findCalls(/^(Worker|create|New|newWorker)$/, WORKER);
  const workers = workerCalls.map(({ call }): TemporalWorker => {
    const options = getCallOptions(ev, call);
    const isGo = call.scope.outline.dialect === 'go';
    const workerRegistrations = registrations.filter(
      ({ steps }) => steps.some((step) => step.call === call) || (steps.length === 0 && workerCalls.length === 1),
    );
    const registered = [
      ...options.get('activities'),
      ...workerRegistrations.flatMap((candidate) =>
        candidate.call.args.slice(0, isGo ? 1 : undefined).flatMap((arg) => ev.evaluate(arg)),
      ),
    ];
    return {
      ...getNodeLocation(call),
      queues: extractQueueNames(
        options.has('taskqueue') ? options.get('taskqueue') : ev.evaluate(call.args[isGo ? 1 : 0]),
      ),
      activities: resolveActivities(ev, registered, 0),
    };
  });

  // Spring Boot starts a worker for each queue that an implementation names.
  for (const { scope, decorator, call } of findDecoratedScopes(
    ev,
    outlines,
    /^io\.temporal\.spring\.boot\.(Activity|Workflow)Impl$/,
  )) {
    const queues = call ? extractQueueNames(flattenValues(ev, getCallOptions(ev, call).get('taskqueues'))) : [];
    const activities = decorator.path.endsWith('ActivityImpl') ? findPublicMethods(ev, scope) : [];
    workers.push({ file: scope.outline.path, line: scope.line, queues, activities });
  }

  const workflowStarts = [
    ...findCalls(
      /^(start|execute|signal_?with_?start)(_?workflow)?$/i,
      /^(temporalio\.client|@temporalio\/client|go\.temporal\.io\/sdk\/client)/,
    ),
    ...findCalls(/^new(Untyped)?WorkflowStub$/, /^io\.temporal\.client/),
  ].map(({ call }) => {
    const options = getCallOptions(ev, call);
    const timeouts = options.get('executiontimeout', 'runtimeout', 'workflowexecutiontimeout', 'workflowruntimeout');
    return {
      ...getNodeLocation(call),
      queues: extractQueueNames(options.get('taskqueue')),
      seconds: getMaxDurationSeconds(ev, timeouts, call),
    };
  });

  const connections = findCalls(/^(connect|Dial|DialContext|NewClient|NewLazyClient|setTarget)$/, /temporal/);
  return {
    workers,
    annotatedActivities: [
      ...findDecoratedScopes(ev, outlines, /^temporalio\.activity\.defn$/).map(({ scope }) => scope),
      ...(workers.some(({ file, activities }) => file.endsWith('.java') && activities.length > 0)
        ? []
        : findAnnotatedActivities(ev, outlines)),
    ],
    executions: [
      ...findCalls(/^(execute|start)_?(local_?)?activity/i, /temporal/).map(({ call }) =>
        buildDirectExecution(ev, call),
      ),
      ...findCalls(
        /./,
        /^(@temporalio\/workflow\.proxy(Local)?Activities|io\.temporal\.workflow\.Workflow\.new(Local)?ActivityStub)\(\)\.\w+$/,
      ).map((libraryCall) =>
        buildExecution(
          ev,
          libraryCall.call,
          getLastComponent(libraryCall.path, '.'),
          [],
          new CallOptions(ev, libraryCall.steps.slice(0, 1)),
        ),
      ),
    ],
    workflowStarts,
    addresses: connections.flatMap(({ call }) => [
      ...getCallOptions(ev, call).get('address', 'hostport', 'targethost'),
      ...ev.evaluate(call.args[0]),
    ]),
  };
}

/** Java annotates the interface, so this finds the implementing classes. Used when no registration can be resolved. */
function findAnnotatedActivities(ev: SourceEvaluator, outlines: SourceOutline[]): LexicalScope[] {
  return findDecoratedScopes(ev, outlines, /^io\.temporal\.activity\.ActivityInterface$/).flatMap(
    ({ scope: activityInterface }) => {
      const names = new Set(findPublicMethods(ev, activityInterface).map(({ name }) => name));
      return ev.program
        .listPackageFiles(activityInterface.outline.path)
        .filter((path) => ev.program.getText(path).includes(activityInterface.name))
        .flatMap((path) => ev.program.getOutline(path)?.scopes ?? [])
        .filter(({ bases }) =>
          filterValuesByKind(ev.evaluateAll(bases, null), 'scope').some(({ scope }) => scope === activityInterface),
        )
        .flatMap((type) => findPublicMethods(ev, type).filter(({ name }) => names.has(name)));
    },
  );
}

function buildExecution(
  ev: SourceEvaluator,
  call: CallExpr,
  name: string,
  targets: LexicalScope[],
  options: CallOptions,
): ActivityExecution {
  // Schedule-to-close covers the wait in the queue and every retry, so it counts only when nothing limits one attempt.
  const timeout = options.get(options.has('starttoclosetimeout') ? 'starttoclosetimeout' : 'scheduletoclosetimeout');
  return {
    name: name.toLowerCase(),
    targets,
    queues: extractQueueNames(options.get('taskqueue')),
    seconds: getMaxDurationSeconds(ev, timeout, call),
  };
}

function buildDirectExecution(ev: SourceEvaluator, call: CallExpr): ActivityExecution {
  const isGo = call.scope.outline.dialect === 'go';
  const target = call.args[isGo ? 1 : 0];
  const values = ev.evaluate(target);
  const name = getCompleteTexts(values)[0]?.value ?? (target ? getTrailingName(target) : '');
  return buildExecution(
    ev,
    call,
    name,
    getFunctionScopes(values),
    new CallOptions(ev, isGo ? findGoActivityOptions(ev, call) : [{ call, frame: null }]),
  );
}

/** In Go the options are attached to the context: those last assigned to that variable before the call apply. */
function findGoActivityOptions(ev: SourceEvaluator, call: CallExpr): CallStep[] {
  const [context] = call.args;
  if (context?.kind === 'call') return [{ call: context, frame: null }];
  const setters = findNamedScope(call.scope).calls.filter(
    (candidate) =>
      candidate.name === 'WithActivityOptions' &&
      candidate.end < call.start &&
      candidate.assignedTo === (context && getTrailingName(context)),
  );
  const last = setters.at(-1);
  const options = last?.args[1];
  return last && options && ev.evaluate(options).length > 0
    ? [{ call: { ...last, args: [options] }, frame: null }]
    : [];
}

/** The public methods of a class. A Go type's methods may be in any file of its package. */
function findPublicMethods(ev: SourceEvaluator, type: LexicalScope): LexicalScope[] {
  const { outline, name } = type;
  const files =
    outline.dialect === 'go'
      ? ev.program.modules
          .listSiblingFiles(outline.path)
          .filter((path) => ev.program.getText(path).includes(`${name})`))
      : [];
  const methods = [outline, ...files.flatMap((path) => ev.program.getOutline(path) ?? [])].flatMap(({ scopes }) =>
    scopes.filter(({ kind, parent }) => kind === 'function' && parent?.kind === 'class' && parent.name === name),
  );
  const isPublic = (method: LexicalScope): boolean =>
    outline.dialect === 'go' ? /^[A-Z]/.test(method.name) : !/^[^(]*\bprivate\b/.test(getScopeCode(method));
  return methods.filter((method) => method.name !== 'constructor' && isPublic(method));
}

function resolveActivities(ev: SourceEvaluator, values: AbstractValue[], depth: number): LexicalScope[] {
  const activityScopes = flattenValues(ev, values).flatMap((value): LexicalScope[] => {
    if (value.kind === 'scope' || value.kind === 'instance')
      return value.scope.kind === 'class' ? findPublicMethods(ev, value.scope) : [value.scope];
    if (depth > 2) return [];
    if (value.kind === 'record')
      return resolveActivities(
        ev,
        value.expr.type ? ev.evaluate(value.expr.type) : evaluateElements(ev, value),
        depth + 1,
      );
    if (value.kind !== 'module') return [];
    const outlines = value.module.files.flatMap((path) => ev.program.getOutline(path) ?? []);
    return outlines.flatMap(({ root, code, wildcards }) => {
      const exported = [
        ...code.matchAll(/\bexport (?:async )?(?:function|const) (\w+)|\bexport \{([^{}]*)\}|\bexports\.(\w+)/g),
      ];
      const names = exported.flatMap(
        ([, declaredName, exportList, assignedName]) =>
          (declaredName ?? exportList ?? assignedName ?? '').match(/\w+/g) ?? [],
      );
      const reexportedValues = wildcards.flatMap((module) => ev.evaluateImport(module, root));
      const exportedValues = names.flatMap((name) => evaluateFields(ev, [value], name));
      return [
        ...getFunctionScopes(exportedValues),
        ...resolveActivities(
          ev,
          [
            ...reexportedValues,
            ...filterValuesByKind(ev.evaluateAll(root.bindings.get('default') ?? [], null), 'record'),
          ],
          depth + 1,
        ),
      ];
    });
  });
  return [...new Set(activityScopes)];
}

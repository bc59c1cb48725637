import type { Trigger, WorkloadClass } from '../../model/signal-values.ts';
import { findCodeMatch } from '../code/code-matches.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findDecoratedScopes, findLibraryCalls, getCallOptions } from '../code/library-calls.ts';
import { getExternalBasePaths } from '../code/lookup.ts';
import { getFunctionScopes, getNodeLocation } from '../code/values.ts';
import { buildSearchTerms, type SearchTerm } from '../code/word-search.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';
import { toKebabCase } from '../names.ts';
import { combineRulePatterns } from '../patterns.ts';
import { type CallExpr, findNamedScope, getScopeCode, type LexicalScope } from '../syntax/outline.ts';
import { type EntryPoint, inferNameFromPath } from './entry-point.ts';
import { getQueueNames } from './queue-names.ts';

/** The `task` jobs of a package are one unit. Each serverless function is a unit. Other jobs are grouped by file. */
type JobKind = 'task' | 'subscriber' | 'schedule' | 'scheduled_function' | 'request_function' | 'event_function';

const SERVERLESS_KINDS = new Set<JobKind>(['scheduled_function', 'request_function', 'event_function']);

const JOB_CLASSIFICATIONS: Record<JobKind, [WorkloadClass, Trigger]> = {
  task: ['batch', 'event'],
  subscriber: ['light_io', 'event'],
  schedule: ['batch', 'schedule'],
  scheduled_function: ['batch', 'schedule'],
  request_function: ['light_io', 'request'],
  event_function: ['light_io', 'event'],
};

type JobRule = [path: RegExp, label: string, kind: JobKind];

const CELERY_TASK = /^celery\.(shared_task|.*\.task)$/;

const DECORATORS: JobRule[] = [
  [CELERY_TASK, 'Celery worker', 'task'],
  [/^(dramatiq\.actor|(django_)?rq\.(decorators\.)?job|huey\..*\.task)$/, 'task worker', 'task'],
  [/^@nestjs\/bull(mq)?\.Processor$/, 'BullMQ worker', 'task'],
  [
    /^apscheduler\..*\.scheduled_job$|^huey\..*\.periodic_task$|^@nestjs\/schedule\.(Cron|Interval)$|\.scheduling\.annotation\.Scheduled$|^airflow\.\w+\.dag$/,
    'scheduled job',
    'schedule',
  ],
  [/^firebase_functions\.scheduler_fn\./, 'scheduled function', 'scheduled_function'],
  [/^org\.springframework\..*\.(Kafka|Rabbit|Jms)Listener$|\.SqsListener$/, 'queue listener', 'subscriber'],
  [/^functions_framework\.http$|^firebase_functions\.https_fn\./, 'HTTP function', 'request_function'],
  [/^functions_framework\.cloud_event$|^firebase_functions\.\w+_fn\.on_/, 'event function', 'event_function'],
];

const CALLS: JobRule[] = [
  [/^bullmq\.Worker$|^bull\(\)\.process$/, 'BullMQ worker', 'task'],
  [/^github\.com\/hibiken\/asynq\.NewServeMux\(\)\.HandleFunc$/, 'Asynq worker', 'task'],
  [/^firebase-functions\b.*\.(onSchedule|schedule\(\).*onRun)$/, 'scheduled function', 'scheduled_function'],
  [
    /^(apscheduler\..*\.add_job|schedule\.every\(\).*\.do|node-cron\.schedule|cron\.CronJob(\.from)?|node-schedule\.scheduleJob|croner\.Cron|airflow\.(\w+\.)?DAG)$|^github\.com\/(robfig\/cron.*\.AddFunc|go-co-op\/gocron.*\.(Do|NewTask))$/,
    'scheduled job',
    'schedule',
  ],
  [
    /^firebase-functions\b.*\.(onRequest|onCall)$|^@google-cloud\/functions-framework\.http$|functions-framework-go\/functions\.HTTP$/,
    'HTTP function',
    'request_function',
  ],
  [
    /^firebase-functions\b.*\.on[A-Z]\w+$|^@google-cloud\/functions-framework\.cloudEvent$|functions-framework-go\/functions\.CloudEvent$|aws-lambda-go\/lambda\.Start$/,
    'event function',
    'event_function',
  ],
  [
    /^google\.cloud\.pubsub\w*\.SubscriberClient\(\)\.(subscribe|pull)$|^@google-cloud\/pubsub\..*\.subscription\(\)\.on$|^cloud\.google\.com\/go\/pubsub.*\.Receive$/,
    'Pub/Sub subscriber',
    'subscriber',
  ],
  [
    /^(kafka\.KafkaConsumer|aiokafka\.AIOKafkaConsumer|confluent_kafka\.Consumer\(\)\.subscribe|kafkajs\..*\.consumer\(\)\.subscribe|github\.com\/segmentio\/kafka-go\.NewReader)$/,
    'Kafka consumer',
    'subscriber',
  ],
  [
    /^(pika\..*\.basic_consume|amqplib\b.*\.consume|github\.com\/rabbitmq\/amqp091-go.*\.Consume)$/,
    'RabbitMQ consumer',
    'subscriber',
  ],
  [
    /^boto3\..*\.receive_messages?$|^@aws-sdk\/client-sqs\.ReceiveMessageCommand$|^sqs-consumer\.Consumer\.create$/,
    'SQS consumer',
    'subscriber',
  ],
  [
    /^((io)?redis|github\.com\/(redis|go-redis)\/)\b.*\.([bB][lLrR][pP]op|[xX][rR]ead[gG]roup)$/,
    'Redis queue consumer',
    'subscriber',
  ],
];

const BASES: JobRule[] = [
  [/^Sidekiq\.(Job|Worker)$/, 'Sidekiq worker', 'task'],
  [/^Illuminate\.Contracts\.Queue\.ShouldQueue$/, 'Laravel queue worker', 'task'],
];

export const JOB_IMPORTS =
  /^(celery|dramatiq|(django_)?rq|huey|apscheduler|schedule|airflow|functions_framework|firebase.functions|bull(mq)?|@nestjs\/(bull(mq)?|schedule)|node-(cron|schedule)|cron(er)?|@google-cloud\/functions-framework|(aio|confluent_)?kafka(js)?|pika|amqplib|sqs-consumer|@aws-sdk\/client-sqs)(\b|$)|robfig\/cron|gocron|asynq|kafka-go|amqp091|functions-framework-go|aws-lambda-go\/lambda$|\.(Scheduled|(Kafka|Rabbit|Jms|Sqs)Listener)$|ShouldQueue$/;
export const JOB_SEARCH_TERMS: SearchTerm[] = [
  'include Sidekiq::',
  '< ApplicationJob',
  ...buildSearchTerms(['receive', 'send'], /_message/),
  ...buildSearchTerms(['blpop', 'brpop'], /\(/),
  { start: '.task', rest: /(?<=@\w+\.task)\b/ },
  { start: '(event', rest: /(?:: \w+)?, _?context/ },
  { start: 'exports.handler', rest: /\b/ },
];

const CALL_NAME =
  /^(on|process|add_job|do|schedule\w*|from|create|subscribe|pull|http|cloudEvent|\w*consume|receive_messages?|b[lLrR][pP]op|x[rR]ead[gG]roup)$|^on[A-Z]|^[A-Z]/;
const BULK = /batch|bulk|chunk|max_?(number_?of_?)?messages|max_poll_records/i;

interface Job {
  label: string;
  kind: JobKind;
  scope: LexicalScope;
  line: number;
  handlers: LexicalScope[];
  subscriptions: string[];
  /** The name under which a function is exported or registered. */
  exported?: string | undefined;
  isCeleryTask?: boolean;
}

/** Task queues, subscribers, schedules and serverless functions. */
export function findJobs(ev: SourceEvaluator): EntryPoint[] {
  const { workspaceIndex } = ev.program;
  const jobs = [...findDecoratedJobs(ev), ...findRegisteredJobs(ev), ...findClassJobs(ev), ...findLambdaHandlers(ev)];
  const getJobKey = ({ label, kind, scope, line }: Job): string => {
    const { path } = scope.outline;
    const groupPath =
      kind === 'task' && (ev.program.isLoadedAsPackage(path) || path.endsWith('.py'))
        ? workspaceIndex.getPackageDirectory(path)
        : path;
    return `${label} ${groupPath} ${SERVERLESS_KINDS.has(kind) ? line : ''}`;
  };

  return [...Map.groupBy(jobs, getJobKey).values()].flatMap((group): EntryPoint[] => {
    const [first] = group;
    if (!first) return [];
    const { label, kind } = first;
    const location = getNodeLocation(first);
    const handlers = group.flatMap((job) => job.handlers);
    const [defaultClass, defaultTrigger] = JOB_CLASSIFICATIONS[kind];
    const areAllScheduled = first.isCeleryTask && areAllScheduledByCeleryBeat(ev, location.file, handlers);
    const isBulk = kind === 'subscriber' && handlers.some((handler) => BULK.test(getScopeCode(handler)));
    const isNamedByHandler = defaultTrigger === 'schedule' ? handlers.length === 1 : SERVERLESS_KINDS.has(kind);
    const handlerName = isNamedByHandler ? toKebabCase(first.exported ?? handlers[0]?.name ?? '') : '';
    const isWebhook = kind === 'request_function' && /hook/.test(handlerName);
    const spansMultipleFiles = new Set(group.map(({ scope }) => scope.outline)).size > 1;
    const fallbackName = spansMultipleFiles
      ? toKebabCase(label)
      : inferNameFromPath(location.file, kind === 'task' ? 'worker' : toKebabCase(label));
    const trigger = isWebhook ? 'event' : defaultTrigger;
    return [
      {
        ...location,
        name: handlerName && !/handler$|^main$/.test(handlerName) ? handlerName : fallbackName,
        description: WORKSPACE_MESSAGES.entryPoint({ label }),
        isTaskWorker: kind === 'task',
        class: isBulk ? 'batch' : defaultClass,
        trigger: areAllScheduled ? 'schedule' : trigger,
        rootFiles: [...new Set([...group.map(({ scope }) => scope), ...handlers].map(({ outline }) => outline.path))],
        handlers,
        subscriptions: group.flatMap(({ subscriptions }) => subscriptions),
      },
    ];
  });
}

/** Whether Celery beat, set up in the package of `file`, starts every one of the tasks. */
function areAllScheduledByCeleryBeat(
  { program: { seeds, workspaceIndex } }: SourceEvaluator,
  file: string,
  tasks: LexicalScope[],
): boolean {
  const beatPattern = /beat_schedule|add_periodic_task/i;
  const schedulerOutlines = seeds.filter(
    ({ path, code }) =>
      workspaceIndex.getPackageDirectory(path) === workspaceIndex.getPackageDirectory(file) && beatPattern.test(code),
  );
  const isScheduled = ({ name }: LexicalScope): boolean =>
    schedulerOutlines.some(
      ({ code, texts }) => code.includes(`${name}.s(`) || texts.some(({ value }) => value.endsWith(name)),
    );
  return findCodeMatch(schedulerOutlines, beatPattern) !== null && tasks.every(isScheduled);
}

function findDecoratedJobs(ev: SourceEvaluator): Job[] {
  return findDecoratedScopes(ev, ev.program.seeds, combineRulePatterns(DECORATORS)).flatMap(
    ({ scope, decorator, call }) => {
      const [, label, kind] = DECORATORS.find(([path]) => path.test(decorator.path)) ?? [];
      if (!label || !kind) return [];
      const subscriptions = [...(call ? getQueueNames(ev, call, []) : []), ...(kind === 'task' ? [scope.name] : [])];
      const isCeleryTask = CELERY_TASK.test(decorator.path);
      return [{ label, kind, scope, line: scope.line, handlers: [scope], subscriptions, isCeleryTask }];
    },
  );
}

function findRegisteredJobs(ev: SourceEvaluator): Job[] {
  return findLibraryCalls(ev, ev.program.seeds, CALL_NAME, combineRulePatterns(CALLS)).flatMap(
    ({ call, path, steps }) => {
      const [, label, kind] = CALLS.find(([pattern]) => pattern.test(path)) ?? [];
      const firstText = call.args[0]?.kind === 'text' ? call.args[0].value : undefined;
      if (!label || !kind || (call.name === 'on' && firstText !== 'message')) return [];
      const [, trigger] = JOB_CLASSIFICATIONS[kind];
      const subscriptions = trigger === 'event' ? getQueueNames(ev, call, steps) : [];
      const exported = SERVERLESS_KINDS.has(kind) ? (call.assignedTo ?? firstText) : undefined;
      return [
        { label, kind, scope: call.scope, line: call.line, handlers: findHandlers(ev, call), subscriptions, exported },
      ];
    },
  );
}

/** The callback functions of `call`, else the enclosing function, which polls. */
function findHandlers(ev: SourceEvaluator, call: CallExpr): LexicalScope[] {
  const options = getCallOptions(ev, call);
  const callbacks = getFunctionScopes([
    ...call.args.flatMap((arg) => ev.evaluate(arg)),
    ...options.get('callback', 'onmessagecallback', 'func', 'ontick', 'handlemessage'),
  ]);
  return callbacks.length > 0 ? callbacks : [findNamedScope(call.scope)];
}

function findClassJobs(ev: SourceEvaluator): Job[] {
  return ev.program.seeds
    .flatMap(({ scopes }) => scopes.filter(({ kind, bases }) => kind === 'class' && bases.length > 0))
    .flatMap((scope): Job[] => {
      const job = { scope, line: scope.line, handlers: [scope], subscriptions: [scope.name] };
      const isActiveJob = scope.bases.some((base) => base.kind === 'name' && base.name === 'ApplicationJob');
      if (isActiveJob) return [{ ...job, label: 'Active Job worker', kind: 'task' }];
      const [, label, kind] =
        BASES.find(([path]) => getExternalBasePaths(ev, scope).some((base) => path.test(base))) ?? [];
      return label && kind ? [{ ...job, label, kind }] : [];
    });
}

/** Lambda and first-generation Cloud Functions call an undecorated function with an event and a context. */
function findLambdaHandlers(ev: SourceEvaluator): Job[] {
  return ev.program.seeds
    .flatMap(({ scopes }) => scopes)
    .filter(({ name, parameters, parent, decorators, outline }) => {
      const takesEvent =
        /^event(,_?context|$)/.test(parameters.join(',')) && parent === outline.root && decorators.length === 0;
      return (
        takesEvent &&
        (/^(lambda_)?handler$/.test(name) ||
          (outline.dialect === 'python' && outline.path.endsWith('main.py') && parameters.length === 2))
      );
    })
    .map((scope): Job => {
      const isHttp = /\b(httpMethod|queryStringParameters|pathParameters|rawPath)\b/.test(getScopeCode(scope));
      const job = { scope, line: scope.line, handlers: [scope], subscriptions: [] };
      return isHttp
        ? { ...job, label: 'HTTP function', kind: 'request_function' }
        : { ...job, label: 'event function', kind: 'event_function' };
    });
}

import { getLastComponent } from '../../text/format.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { flattenValues } from '../code/lookup.ts';
import { CallOptions } from '../code/options.ts';
import { type AbstractValue, type CallStep, filterValuesByKind, UNKNOWN_SEGMENT } from '../code/values.ts';
import type { CallExpr } from '../syntax/outline.ts';

const NAME_KEYS = [
  'queue',
  'queues',
  'queuename',
  'queueurl',
  'topic',
  'topics',
  'routingkey',
  'subscription',
  'name',
  'destination',
];

/**
 * The queue or topic names of a call, for matching a producer to a consumer; never for output. A queue name from the
 * environment is identified by the variable's name.
 */
export function getQueueNames(ev: SourceEvaluator, call: CallExpr, steps: CallStep[]): string[] {
  const namingSteps = steps.filter((step) => /^(topic|subscription|Queue|Bull)$/i.test(step.call.name));
  const values = [{ call, frame: null }, ...namingSteps].flatMap((step) => {
    const options = new CallOptions(ev, [step]);
    return options.has(...NAME_KEYS)
      ? options.get(...NAME_KEYS)
      : ev.evaluate(
          step.call.args[step.call.scope.outline.dialect === 'go' && step.call.args.length > 1 ? 1 : 0],
          step.frame,
        );
  });
  const resolveNameValues = (value: AbstractValue): AbstractValue[] => {
    const lastStep = value.kind === 'external' ? value.steps.at(-1) : undefined;
    return lastStep?.call.name.endsWith('_path') ? ev.evaluate(lastStep.call.args.at(-1), lastStep.frame) : [value];
  };
  const nameValues = flattenValues(ev, values).flatMap(resolveNameValues);
  return [
    ...filterValuesByKind(nameValues, 'text').map(({ value }) => getLastComponent(value, '/')),
    ...filterValuesByKind(nameValues, 'env').map(({ name }) => `$${name}`),
  ].filter((name) => name !== '' && !name.includes(UNKNOWN_SEGMENT));
}

import type { ExpressionOf, ForExpression, HclExpression, TraversalStep } from '../hcl/syntax.ts';
import { getAttributeValue, getElementValue, listCollectionEntries, recordUncertainOperation } from './access.ts';
import {
  canTypesConflict,
  eraseStructuralKind,
  throwTypeMismatch,
  toHclBool,
  toHclString,
  UNKNOWN_RESULT,
  UNTYPED,
  unifyValues,
} from './convert.ts';
import { testValueEquality } from './equality.ts';
import { callFunction } from './functions/index.ts';
import type { EvaluationRuntime } from './functions/signature.ts';
import { EvaluationFailure, throwEvaluationFailure } from './limits.ts';
import {
  forceValue,
  getDeepMarks,
  getMarks,
  getSecrecyMarks,
  joinMarks,
  markValue,
  NO_MARKS,
  toMetadataMarks,
} from './marks.ts';
import { parseNumeric } from './number.ts';
import { applyBinary, applyUnary } from './operators.ts';
import { concatenateValues } from './text.ts';
import {
  createTuple,
  getValueWeight,
  type HclValue,
  isCollection,
  isWhollyKnown,
  LazyObject,
  MappingValue,
  SequenceValue,
  UNKNOWN_NOT_NULL,
  UNKNOWN_NULLABLE,
  UnknownValue,
  unmarkValue,
  type ValueMarks,
} from './value.ts';

/** Names that a loop, `count` or `for_each` has bound, innermost first. */
export type VariableBindings = { name: string; value: HclValue; outer: VariableBindings } | null;

/**
 * Evaluates as much of an expression as can be known. Throws `EvaluationFailure` where Terraform would report an error.
 */
export class ExpressionEvaluator {
  readonly runtime: EvaluationRuntime;
  private readonly resolve: (name: string) => HclValue;

  /** @param resolve Gives the value of a name that no loop binds, such as `var`. */
  constructor(runtime: EvaluationRuntime, resolve: (name: string) => HclValue) {
    this.runtime = runtime;
    this.resolve = resolve;
  }

  evaluate(expression: HclExpression, bindings: VariableBindings): HclValue {
    const { budget } = this.runtime;
    budget.consumeSteps(1);
    if (expression.kind === 'literal') return expression.value;
    const { depth } = budget;
    try {
      budget.increaseDepth(1);
      return this.evaluateByKind(expression, bindings);
    } catch (error) {
      if (error !== UNKNOWN_RESULT) throw error;
      return recordUncertainOperation(budget);
    } finally {
      budget.depth = depth;
    }
  }

  /** An evaluator for a template, which sees its own variables alone. */
  createWithResolver(resolve: (name: string) => HclValue): ExpressionEvaluator {
    return new ExpressionEvaluator(this.runtime, resolve);
  }

  /** Returns a failure instead of throwing it. */
  tryEvaluate(expression: HclExpression, bindings: VariableBindings): HclValue | EvaluationFailure {
    try {
      return this.evaluate(expression, bindings);
    } catch (error) {
      if (error instanceof EvaluationFailure) return error;
      throw error;
    }
  }

  private evaluateByKind(
    expression: Exclude<HclExpression, { kind: 'literal' }>,
    bindings: VariableBindings,
  ): HclValue {
    const { budget } = this.runtime;
    switch (expression.kind) {
      case 'number':
        if (!/^\d{1,15}$/.test(expression.text)) budget.consumeSteps(100);
        return parseNumeric(expression.text);
      case 'name':
        for (let bound = bindings; bound; bound = bound.outer) if (bound.name === expression.name) return bound.value;
        return this.resolve(expression.name);
      case 'traversal':
        return this.applySteps(this.evaluate(expression.base, bindings), expression.steps, bindings);
      case 'template':
        return this.interpolateParts(expression.parts.map((part) => this.evaluate(part, bindings)));
      case 'repeat': {
        const iterations = this.evaluateFor(expression.loop, bindings);
        const parts = unmarkValue(iterations);
        return markValue(
          parts instanceof SequenceValue ? this.interpolateParts(parts.items) : UNKNOWN_NOT_NULL,
          getMarks(iterations),
        );
      }
      case 'tuple':
        return createTuple(expression.items.map((item) => this.evaluate(item, bindings)));
      case 'object':
        return this.evaluateObject(expression, (part) => this.evaluate(part, bindings));
      case 'for':
        return this.evaluateFor(expression, bindings);
      case 'call':
        return callFunction(expression, this, bindings);
      case 'unary':
        return applyUnary(expression.operator, this.evaluate(expression.operand, bindings), budget);
      case 'binary': {
        const { operator, left, right } = expression;
        if (operator === '&&' || operator === '||')
          return this.evaluateLogical(operator === '||', left, right, bindings);
        return applyBinary(operator, this.evaluate(left, bindings), this.evaluate(right, bindings), budget);
      }
      case 'conditional':
        return this.evaluateConditional(expression, bindings);
    }
  }

  private interpolateParts(parts: readonly HclValue[]): HclValue {
    const { budget } = this.runtime;
    for (const part of parts) {
      const value = unmarkValue(part);
      if (value instanceof UnknownValue && !value.notNull) recordUncertainOperation(budget);
      budget.consumeSteps(getValueWeight(value));
    }
    return concatenateValues(parts);
  }

  private applySteps(base: HclValue, steps: readonly TraversalStep[], bindings: VariableBindings): HclValue {
    const { budget } = this.runtime;
    let value = base;
    budget.consumeSteps(steps.length);
    for (let index = 0; index < steps.length; index++) {
      const step = steps[index];
      if (step?.kind === 'attribute') value = getAttributeValue(value, step.name, budget);
      else if (step?.kind === 'index') value = getElementValue(value, this.evaluate(step.key, bindings), budget);
      else if (step) {
        budget.increaseDepth(1);
        value = this.evaluateSplat(value, steps.slice(index + 1, index + 1 + step.stepCount), bindings);
        budget.depth -= 1;
        index += step.stepCount;
      }
    }
    return value;
  }

  private evaluateSplat(source: HclValue, steps: readonly TraversalStep[], bindings: VariableBindings): HclValue {
    const value = unmarkValue(source);
    if (value instanceof UnknownValue && !(value instanceof LazyObject))
      return markValue(recordUncertainOperation(this.runtime.budget), getMarks(source));
    const { items, kind } = value instanceof SequenceValue ? value : createTuple(value === null ? [] : [value]);
    const { budget } = this.runtime;
    // Each of n instances often takes one element of the same splat over n others.
    const path = steps.every((step) => step.kind === 'attribute') ? steps.map(({ name }) => name).join() : null;
    const cached = path === null || !(value instanceof SequenceValue) ? undefined : value.splats?.get(path);
    if (cached) return markValue(cached, getMarks(source));

    const { uncertainOperationCount } = budget;
    budget.consumeSteps(items.length);
    const result = new SequenceValue(
      kind === 'set' ? 'list' : kind,
      items.map((item) => this.applySteps(item, steps, bindings)),
    );
    if (path !== null && value instanceof SequenceValue && budget.uncertainOperationCount === uncertainOperationCount)
      value.splats = (value.splats ?? new Map()).set(path, result);
    return markValue(result, getMarks(source));
  }

  private evaluateObject({ items }: ExpressionOf<'object'>, evaluate: (part: HclExpression) => HclValue): HclValue {
    const members = new Map<string, HclValue>();
    let marks = NO_MARKS;
    let isKnown = true;
    for (const item of items) {
      const key = evaluate(item.key);
      const value = evaluate(item.value);
      const name = unmarkValue(key);
      marks = joinMarks(marks, getSecrecyMarks(key));
      if (name instanceof UnknownValue) isKnown = false;
      else members.set(toHclString(name), value);
    }
    const result = new MappingValue('object', members);
    return isKnown ? markValue(result, marks) : this.createUnknownResult(joinMarks(marks, getDeepMarks(result)));
  }

  private createUnknownResult(marks: ValueMarks): HclValue {
    recordUncertainOperation(this.runtime.budget);
    return markValue(UNKNOWN_NOT_NULL, marks);
  }

  private evaluateFor(expression: ForExpression, outer: VariableBindings): HclValue {
    const source = forceValue(this.evaluate(expression.collection, outer));
    const collection = unmarkValue(source);
    if (collection instanceof UnknownValue) return this.createUnknownResult(getDeepMarks(source));
    if (!isCollection(collection)) return throwTypeMismatch('a collection', collection);

    const { keyName, valueName, condition, grouped } = expression;
    const items: HclValue[] = [];
    const groups = new Map<string, HclValue[]>();
    const inherited = getMarks(source);
    let marks = getSecrecyMarks(source);
    for (const [key, value] of listCollectionEntries(collection)) {
      const withKey = keyName === null ? outer : { name: keyName, value: key, outer };
      const bindings = { name: valueName, value: markValue(value, inherited), outer: withKey };
      if (condition) {
        const test = this.evaluate(condition, bindings);
        const conditionValue = unmarkValue(test);
        marks = joinMarks(marks, toMetadataMarks(getSecrecyMarks(test)));
        if (conditionValue instanceof UnknownValue)
          return this.createUnknownResult(joinMarks(marks, getDeepMarks(source)));
        if (!toHclBool(conditionValue)) continue;
      }
      if (!expression.key) {
        items.push(this.evaluate(expression.value, bindings));
        continue;
      }
      const keyValue = this.evaluate(expression.key, bindings);
      const name = unmarkValue(keyValue);
      marks = joinMarks(marks, getSecrecyMarks(keyValue));
      if (name instanceof UnknownValue) return this.createUnknownResult(joinMarks(marks, getDeepMarks(source)));
      const group = groups.get(toHclString(name)) ?? [];
      if (group.length > 0 && !grouped) throwEvaluationFailure('two items of a for expression have the same key');
      group.push(this.evaluate(expression.value, bindings));
      groups.set(toHclString(name), group);
    }
    if (!expression.key) return markValue(createTuple(items), marks);
    const members = new Map<string, HclValue>();
    for (const [name, group] of groups) members.set(name, grouped ? createTuple(group) : (group[0] ?? null));
    return markValue(new MappingValue('object', members), marks);
  }

  /** Either operand can determine `&&` or `||`, even when the other one fails or is unknown. */
  private evaluateLogical(
    shortCircuitValue: boolean,
    left: HclExpression,
    right: HclExpression,
    bindings: VariableBindings,
  ): HclValue {
    const { budget } = this.runtime;
    const { uncertainOperationCount } = budget;
    let marks = NO_MARKS;
    let failure: EvaluationFailure | null = null;
    let isKnown = true;
    for (const operand of [left, right]) {
      const result = this.tryEvaluate(operand, bindings);
      if (result instanceof EvaluationFailure) {
        failure ??= result;
        continue;
      }
      const value = unmarkValue(result);
      marks = joinMarks(marks, toMetadataMarks(getSecrecyMarks(result)));
      if (value instanceof UnknownValue) isKnown = false;
      // To `&&` a null is false.
      else if (value === null && shortCircuitValue) failure ??= new EvaluationFailure('an operand is null');
      else if (toHclBool(value ?? false) === shortCircuitValue) {
        if (operand === right && isKnown) budget.uncertainOperationCount = uncertainOperationCount;
        return markValue(shortCircuitValue, marks);
      }
    }
    if (!isKnown) return this.createUnknownResult(marks);
    if (failure) throw failure;
    return markValue(!shortCircuitValue, marks);
  }

  private evaluateConditional(
    { condition, whenTrue, whenFalse }: ExpressionOf<'conditional'>,
    bindings: VariableBindings,
  ): HclValue {
    const { budget } = this.runtime;
    const test = this.evaluate(condition, bindings);
    const conditionValue = unmarkValue(test);
    const marks = toMetadataMarks(getSecrecyMarks(test));
    if (conditionValue instanceof UnknownValue)
      return markValue(this.mergeBranches(whenTrue, whenFalse, bindings), marks);

    const [selectedBranch, otherBranch] = toHclBool(conditionValue) ? [whenTrue, whenFalse] : [whenFalse, whenTrue];
    const value = this.evaluate(selectedBranch, bindings);
    const unmarked = unmarkValue(value);
    // A string stays what it is. Only `try` depends on whether the other branch unifies with it.
    if (
      unmarked === null ||
      unmarked instanceof UnknownValue ||
      (typeof unmarked === 'string' && budget.tryDepth === 0)
    )
      return markValue(value, marks);
    if (otherBranch.kind === 'literal' && otherBranch.value === null) return markValue(value, marks);

    // The result takes a type that would suit the other branch too: `true ? 1 : "a"` is "1".
    const { uncertainOperationCount } = budget;
    const other = this.inferBranchType(otherBranch, bindings);
    budget.uncertainOperationCount = uncertainOperationCount;
    if (budget.tryDepth > 0 && canTypesConflict(unmarked, unmarkValue(other))) recordUncertainOperation(budget);
    budget.consumeSteps(getValueWeight(value) + getValueWeight(other));
    try {
      return markValue(unifyValues([value, other])[0] ?? null, marks);
    } catch (error) {
      if (error !== UNKNOWN_RESULT) throw error;
      recordUncertainOperation(budget);
      return markValue(eraseStructuralKind(value), marks);
    }
  }

  /** The branch that is not taken may fail in part. What is left of it still has a type. */
  private inferBranchType(expression: HclExpression, bindings: VariableBindings): HclValue {
    const { budget } = this.runtime;
    if (expression.kind === 'tuple' || expression.kind === 'object') {
      budget.increaseDepth(1);
      const inferPartType = (part: HclExpression): HclValue => this.inferBranchType(part, bindings);
      const value =
        expression.kind === 'tuple'
          ? createTuple(expression.items.map(inferPartType))
          : this.evaluateObject(expression, inferPartType);
      budget.depth -= 1;
      return value;
    }
    if (expression.kind === 'template') return new UnknownValue(true, ['', '']);
    const result = this.tryEvaluate(expression, bindings);
    return result instanceof EvaluationFailure ? UNTYPED : result;
  }

  private mergeBranches(whenTrue: HclExpression, whenFalse: HclExpression, bindings: VariableBindings): HclValue {
    const { budget } = this.runtime;
    const [a = null, b = null] = [whenTrue, whenFalse].map((branch) => {
      const result = this.tryEvaluate(branch, bindings);
      return result instanceof EvaluationFailure ? UNKNOWN_NULLABLE : result;
    });
    recordUncertainOperation(budget);
    budget.consumeSteps(getValueWeight(a) + getValueWeight(b));
    const marks = joinMarks(getDeepMarks(a), getDeepMarks(b));
    if (isWhollyKnown(a) && testValueEquality(a, b)) return markValue(a, marks);
    return markValue(
      testValueEquality(a, null) === false && testValueEquality(b, null) === false
        ? UNKNOWN_NOT_NULL
        : UNKNOWN_NULLABLE,
      marks,
    );
  }
}

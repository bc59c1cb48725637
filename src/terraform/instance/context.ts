import type { TerraformAllowlist } from '../../allowlist/terraform.ts';
import { createWarning, type Diagnostic } from '../../model/diagnostic.ts';
import { UNKNOWN_RESULT } from '../eval/convert.ts';
import { RegexCache } from '../eval/functions/patterns.ts';
import { createProviderFunctions } from '../eval/functions/providers.ts';
import type { EvaluationRuntime } from '../eval/functions/signature.ts';
import { EVALUATION_LIMITS, EvaluationBudget, EvaluationFailure, LimitExceededError } from '../eval/limits.ts';
import { type HclValue, UNKNOWN_NULLABLE } from '../eval/value.ts';
import type { TerraformFiles } from '../files.ts';
import { getHclLocation, type HclAttribute, type HclBlock } from '../hcl/syntax.ts';
import type { TerraformHints } from '../hints.ts';
import { TERRAFORM_MESSAGES } from '../messages.ts';
import type { SecretIndex } from '../state/secrets.ts';
import type { StateRecords } from './records.ts';

/** What a root variable was given. `text` came from `--var`, and is parsed once the variable's type is known. */
export type VariableAssignment = { expression: HclAttribute } | { text: string } | { value: HclValue };

export interface RootSettings {
  directory: string;
  /** Null when nothing says which workspace is meant. */
  workspace: string | null;
  /** The project of resources whose provider names none. */
  project: string | null;
  assignments: ReadonlyMap<string, VariableAssignment>;
  records: StateRecords;
  secrets: SecretIndex;
  allowlist: TerraformAllowlist;
  providers: readonly TerraformHints[];
  files: TerraformFiles;
}

export type EvaluationMemo = Map<string, HclValue | typeof IN_PROGRESS>;

const IN_PROGRESS = Symbol('in progress');

/** What all the modules of one root share while it is evaluated. */
export class RootContext {
  readonly runtime: EvaluationRuntime;
  readonly diagnostics = new Map<HclAttribute | HclBlock, Diagnostic>();
  /** Root variables that were needed and have no value. */
  readonly unset = new Set<string>();
  /** `for_each` keys that came from the source and are not sensitive. */
  readonly publicKeys = new Set<string>();
  readsWorkspace = false;
  private readonly createdCounts = { instances: 0, blocks: 0 };
  private hasReportedExhaustion = false;
  private overflowed = false;
  private onFailure: (problem: string) => void = () => {};
  readonly settings: RootSettings;

  constructor(settings: RootSettings) {
    this.settings = settings;
    const budget = new EvaluationBudget();
    const files = settings.files.createFileAccess(settings.directory, (problem) => this.onFailure(problem));
    this.runtime = {
      budget,
      patterns: new RegexCache(budget),
      files,
      providerFunctions: createProviderFunctions(settings.providers),
    };
  }

  /** Whether a limit on the whole root has been passed, so that going into more modules would only add unknowns. */
  get isOverLimit(): boolean {
    return this.overflowed || this.runtime.budget.exhausted;
  }

  /** Computes a value once. */
  memoizeValue(
    memo: EvaluationMemo,
    key: string,
    syntaxNode: HclAttribute | HclBlock,
    compute: () => HclValue,
  ): HclValue {
    const cached = memo.get(key);
    if (cached === IN_PROGRESS) this.addWarning(syntaxNode, 'it depends on itself');
    if (cached !== undefined) return cached === IN_PROGRESS ? UNKNOWN_NULLABLE : cached;
    memo.set(key, IN_PROGRESS);
    let value: HclValue = UNKNOWN_NULLABLE;
    try {
      value = compute();
    } finally {
      memo.set(key, value);
    }
    return value;
  }

  /**
   * Computes something that Terraform evaluates on its own, such as a local. A failure ends there, as unknown.
   * @param quiet Suppresses the warning, for a value that no retained field depends on.
   */
  evaluateIsolated(syntaxNode: HclAttribute | HclBlock, compute: () => HclValue, quiet = false): HclValue {
    const previousHandler = this.onFailure;
    this.onFailure = (problem) => quiet || this.addWarning(syntaxNode, problem);
    try {
      return this.runtime.budget.runIsolated(compute);
    } catch (error) {
      if (error instanceof EvaluationFailure || error instanceof LimitExceededError) this.onFailure(error.message);
      // The limits keep well inside the stack, but a library's recursion or a small stack is beyond them.
      else if (error instanceof RangeError) this.onFailure('it is too large or too deeply nested');
      else if (error !== UNKNOWN_RESULT) throw error;
      return UNKNOWN_NULLABLE;
    } finally {
      this.onFailure = previousHandler;
    }
  }

  /** Reports `problem` for the value that is being computed, and returns an unknown value. */
  reportUnknown(problem: string): HclValue {
    this.onFailure(problem);
    return UNKNOWN_NULLABLE;
  }

  addWarning(syntaxNode: HclAttribute | HclBlock, problem: string): void {
    // Once the root's step budget is exhausted, every value fails for that reason, so it is reported once.
    if (this.diagnostics.has(syntaxNode) || (this.runtime.budget.exhausted && this.hasReportedExhaustion)) return;
    this.hasReportedExhaustion = this.runtime.budget.exhausted;
    const subject = 'name' in syntaxNode ? syntaxNode.name : [syntaxNode.type, ...syntaxNode.labels].join(' ');
    this.diagnostics.set(
      syntaxNode,
      createWarning(TERRAFORM_MESSAGES.valueUnknown({ subject, problem }), getHclLocation(syntaxNode)),
    );
  }

  /** Counts instances or nested blocks towards the limits, before they are created. */
  reserveCapacity(count: number, limitKind: 'instances' | 'blocks' = 'instances'): void {
    const limit = EVALUATION_LIMITS[limitKind === 'instances' ? 'instancesPerRoot' : 'dynamicBlocksPerRoot'];
    if (count > EVALUATION_LIMITS.instancesPerBlock)
      throw new LimitExceededError('instances of a block', EVALUATION_LIMITS.instancesPerBlock);
    if (this.createdCounts[limitKind] + count > limit) {
      this.overflowed ||= limitKind === 'instances';
      throw new LimitExceededError(`${limitKind} in a root`, limit);
    }
    this.createdCounts[limitKind] += count;
  }
}

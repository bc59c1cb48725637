import { loadTerraformAllowlist } from '../../../src/allowlist/terraform.ts';
import { TERRAFORM_HINTS } from '../../../src/providers/registry.ts';
import { ModuleCache } from '../../../src/terraform/config/module.ts';
import { loadModuleTree } from '../../../src/terraform/config/tree.ts';
import { UNKNOWN_RESULT } from '../../../src/terraform/eval/convert.ts';
import { encodeJson } from '../../../src/terraform/eval/functions/json.ts';
import { EvaluationFailure } from '../../../src/terraform/eval/limits.ts';
import { type HclValue, isCollection, unmarkValue } from '../../../src/terraform/eval/value.ts';
import { buildRecordedState, evaluateRootSource } from '../../../src/terraform/evaluate.ts';
import { TerraformFiles } from '../../../src/terraform/files.ts';
import { parseExpressionText } from '../../../src/terraform/hcl/native.ts';
import { createEmptyRoot } from '../../../src/terraform/roots/root.ts';

const allowlist = loadTerraformAllowlist();

/**
 * Evaluates expressions in the root module of a directory, as `terraform console` does. A limit that is passed throws.
 */
export function createConsoleEvaluator(directory: string): (text: string) => HclValue | EvaluationFailure {
  const inputs = { roots: [], states: [], plans: [], variables: [], workspaces: [] };
  const files = new TerraformFiles(directory, inputs);
  const shared = { files, modules: new ModuleCache(files), allowlist, providers: TERRAFORM_HINTS, inputs };
  const root = { ...createEmptyRoot('.'), nodes: loadModuleTree(directory, shared.modules) };
  return (text) => {
    const { context, root: scope } = evaluateRootSource(root, buildRecordedState(root, null, null), shared)!;
    const expression = parseExpressionText(`${text}\n`);
    return context.runtime.budget.runIsolated(() => scope.evaluator.tryEvaluate(expression, null));
  };
}

/** A result in the form of a recorded answer. A kind of collection that we leave open is taken from that answer. */
export function toConsoleResult(value: HclValue | EvaluationFailure, recorded) {
  if (value instanceof EvaluationFailure) return { error: true };
  const unmarkedValue = unmarkValue(value);
  try {
    return { json: encodeJson(value), type: (isCollection(unmarkedValue) && unmarkedValue.kind) || recorded.type };
  } catch (error) {
    if (error === UNKNOWN_RESULT) return 'unknown';
    throw error;
  }
}

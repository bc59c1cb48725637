import { loadModuleTree, resolveLocalSource } from '../config/tree.ts';
import { toPartialValue } from '../eval/json.ts';
import { buildRecordedState, evaluateRootSource } from '../evaluate.ts';
import { getLiteralText } from '../hcl/syntax.ts';
import type { AnalysisContext, RootConfiguration } from './root.ts';

/** Each round evaluates the root, and reaches one more level of modules whose `source` is computed. */
const MAX_ROUNDS = 8;

/**
 * Loads into `root.nodes` the local modules whose `source` comes from a local or a variable, as OpenTofu and
 * Terraform's constant variables allow. Returns their directories.
 */
export function loadComputedSources(root: RootConfiguration, shared: AnalysisContext): string[] {
  const sources = new Map<string, string>();
  const directories: string[] = [];
  const hasComputedSource = (): boolean =>
    root.nodes.some(({ module }) =>
      [...module.calls.values()].some(({ attributes }) => getLiteralText(attributes.get('source')) === null),
    );

  for (let round = 0; round < MAX_ROUNDS && root.directory !== null && hasComputedSource(); round++) {
    const previousCount = sources.size;
    for (const { call } of evaluateRootSource(root, buildRecordedState(root, null, null), shared)?.absent ?? []) {
      const { scope, block } = call;
      const attribute = block.attributes.get('source');
      if (!attribute || getLiteralText(attribute) !== null) continue;
      const source = toPartialValue(
        scope.context.evaluateIsolated(attribute, () => scope.evaluator.evaluate(attribute.value, null), true),
      );
      const directory = typeof source === 'string' ? resolveLocalSource(scope.node.module.directory, source) : null;
      if (directory === null) continue;
      sources.set([scope.node.address, 'module', block.labels[0]].filter(Boolean).join('.'), directory);
      directories.push(directory);
    }
    if (sources.size === previousCount) break;
    root.nodes = loadModuleTree(root.directory, shared.modules, sources);
  }
  return directories;
}

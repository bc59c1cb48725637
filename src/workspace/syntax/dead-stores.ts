import { getFieldNode, type OffsetSpan, type TreeNode } from './tree.ts';

const BLOCK = /^(module|program|block|statement_block|statement_list|compound_statement|body_statement)$/;
const WRAPPER = /^(expression_statement|(lexical|variable|local_variable)_declaration|expression_list)$/;
const ASSIGNMENT = /^(assignment(_expression|_statement)?|variable_declarator|(short_var|let)_declaration)$/;
const STRING = /^(string|encapsed_string|(interpreted_)?string_literal)$/;
/** Nodes that may run code that reads a variable, or exit before the next statement. */
const ESCAPES = /call|invocation|new_|creation|await|yield|return|break|continue|next|goto|throw|raise|decorat|macro/;

/**
 * Removes from the tree each string that is assigned to a variable and overwritten before any read, as when two `MODEL
 * = ...` lines follow each other. Only statements of one block are compared, so no branch is lost.
 */
export function removeDeadStores(node: TreeNode, source: string): void {
  for (const inner of node.children) if (inner.children.length > 0) removeDeadStores(inner, source);
  if (node.children.length < 2 || !BLOCK.test(node.type)) return;
  const getText = ({ start, end }: OffsetSpan): string => source.slice(start, end);
  const pendingStores = new Map<string, TreeNode>();

  function recordReads(syntaxNode: TreeNode): void {
    if (pendingStores.size === 0) return;
    if (ESCAPES.test(syntaxNode.type)) pendingStores.clear();
    else if (syntaxNode.children.length === 0) pendingStores.delete(getText(syntaxNode));
    else syntaxNode.children.forEach(recordReads);
  }

  for (const statement of node.children) {
    const [target, value] = getAssignmentOperands(unwrapNode(statement));
    const isSimpleAssignment =
      target && value && /^\s*(:[^=]*)?=\s*$/.test(getText({ start: target.end, end: value.start }));
    const name = isSimpleAssignment ? /^\$?(\w+)$/.exec(getText(target))?.[1] : undefined;
    recordReads(name && value ? value : statement);
    if (!name || !value) continue;
    const previousStore = pendingStores.get(name);
    if (previousStore) Object.assign(previousStore, { type: 'overwritten', children: [] });
    pendingStores.delete(name);
    if (STRING.test(value.type) && !/[{$]/.test(getText(value))) pendingStores.set(name, value);
  }
}

function unwrapNode(node: TreeNode): TreeNode {
  const [firstChild, secondChild] = node.children.filter((inner) => inner.field !== 'type');
  return firstChild && !secondChild && WRAPPER.test(node.type) ? unwrapNode(firstChild) : node;
}

function getAssignmentOperands(node: TreeNode): (TreeNode | undefined)[] {
  if (!ASSIGNMENT.test(node.type)) return [];
  const target = getFieldNode(node, 'left') ?? getFieldNode(node, 'name') ?? getFieldNode(node, 'pattern');
  const value = getFieldNode(node, 'right') ?? getFieldNode(node, 'value');
  return [target, value && unwrapNode(value)];
}

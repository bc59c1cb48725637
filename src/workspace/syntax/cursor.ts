import type { Node, TreeCursor } from 'web-tree-sitter';

/** The part of tree-sitter's cursor that a full traversal needs. */
export type SyntaxCursor = Pick<
  TreeCursor,
  | 'nodeTypeId'
  | 'nodeIsNamed'
  | 'currentFieldId'
  | 'startIndex'
  | 'endIndex'
  | 'gotoFirstChild'
  | 'gotoNextSibling'
  | 'gotoParent'
  | 'delete'
>;

const WASM_FUNCTION_NAMES = [
  '_ts_tree_root_node_wasm',
  '_ts_tree_cursor_new_wasm',
  '_ts_tree_cursor_delete_wasm',
  '_ts_tree_cursor_current_node_type_id_wasm',
  '_ts_tree_cursor_current_node_is_named_wasm',
  '_ts_tree_cursor_current_field_id_wasm',
  '_ts_tree_cursor_start_index_wasm',
  '_ts_tree_cursor_end_index_wasm',
  '_ts_tree_cursor_goto_first_child_wasm',
  '_ts_tree_cursor_goto_next_sibling_wasm',
  '_ts_tree_cursor_goto_parent_wasm',
] as const;

type WasmFunctions = Record<(typeof WASM_FUNCTION_NAMES)[number], (tree: number) => number>;

/** The options for `Parser.init`. Emscripten makes this object its module, and so puts the exported functions on it. */
export const wasmModule: Partial<WasmFunctions & { _malloc(size: number): number }> = {};

let wasmFunctions: WasmFunctions | undefined;

/**
 * A cursor at the root of a tree. No other tree-sitter function may be called until it is deleted. Falls back to the
 * library's cursor when the WebAssembly exports are unavailable, as when the embedding program initialized tree-sitter
 * first.
 */
export function createCursor(root: Node): SyntaxCursor {
  if (!wasmFunctions && WASM_FUNCTION_NAMES.every((name) => typeof wasmModule[name] === 'function')) {
    // The module has hundreds of properties, which makes property access slow.
    wasmFunctions = Object.fromEntries(WASM_FUNCTION_NAMES.map((name) => [name, wasmModule[name]])) as WasmFunctions;
  }
  const address: unknown = Reflect.get(root.tree, 0);
  return wasmFunctions && typeof address === 'number' ? new DirectCursor(wasmFunctions, address) : root.walk();
}

/**
 * The library copies its cursor into a buffer in WebAssembly memory before every call, and back after it, which takes
 * longer than the calls do. This one stays in that buffer.
 */
class DirectCursor implements SyntaxCursor {
  private readonly wasm: WasmFunctions;
  private readonly tree: number;

  constructor(wasm: WasmFunctions, tree: number) {
    this.wasm = wasm;
    this.tree = tree;
    wasm._ts_tree_root_node_wasm(tree);
    wasm._ts_tree_cursor_new_wasm(tree);
  }

  get nodeTypeId(): number {
    return this.wasm._ts_tree_cursor_current_node_type_id_wasm(this.tree);
  }

  get nodeIsNamed(): boolean {
    return this.wasm._ts_tree_cursor_current_node_is_named_wasm(this.tree) === 1;
  }

  get currentFieldId(): number {
    return this.wasm._ts_tree_cursor_current_field_id_wasm(this.tree);
  }

  get startIndex(): number {
    return this.wasm._ts_tree_cursor_start_index_wasm(this.tree);
  }

  get endIndex(): number {
    return this.wasm._ts_tree_cursor_end_index_wasm(this.tree);
  }

  gotoFirstChild(): boolean {
    return this.wasm._ts_tree_cursor_goto_first_child_wasm(this.tree) === 1;
  }

  gotoNextSibling(): boolean {
    return this.wasm._ts_tree_cursor_goto_next_sibling_wasm(this.tree) === 1;
  }

  gotoParent(): boolean {
    return this.wasm._ts_tree_cursor_goto_parent_wasm(this.tree) === 1;
  }

  delete(): void {
    this.wasm._ts_tree_cursor_delete_wasm(this.tree);
  }
}

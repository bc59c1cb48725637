import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { MEGABYTE } from '../../text/read.ts';
import { wasmModule } from './cursor.ts';

// tree-sitter frees ambiguous syntax recursively, on a 64 kB stack that overflows unchecked into its data. With a stack
// of this size, V8's stack overflows first, which throws a RangeError before anything is overwritten.
const STACK_SIZE_BYTES = 16 * MEGABYTE;

type WasmImports = { env: { __stack_pointer?: { value: number } } };

declare const WebAssembly: {
  instantiate(bytes: Uint8Array, imports: WasmImports): Promise<{ instance: unknown; module: unknown }>;
};

export interface TreeSitterRuntime {
  treeSitter: typeof import('web-tree-sitter');
  /** Restores the stack pointer after an exception has unwound WebAssembly calls. */
  resetStack(): void;
}

/** The bytes of a package's WebAssembly file. */
export function readWasmFile(name: string): Buffer {
  return readFileSync(createRequire(import.meta.url).resolve(name));
}

let runtime: Promise<TreeSitterRuntime> | undefined;

/** Initializes tree-sitter once. If the embedding program did so first, its stack is not changed. */
export function loadRuntime(): Promise<TreeSitterRuntime> {
  runtime ??= startRuntime();
  return runtime;
}

async function startRuntime(): Promise<TreeSitterRuntime> {
  const treeSitter = await import('web-tree-sitter');
  const bytes = readWasmFile('web-tree-sitter/web-tree-sitter.wasm');
  let stackPointer: WasmImports['env']['__stack_pointer'];
  await new Promise((resolve, reject) => {
    function instantiateWasm(imports: WasmImports, onInstantiated: (instance: unknown, module: unknown) => void): void {
      stackPointer = imports.env.__stack_pointer;
      WebAssembly.instantiate(bytes, imports)
        .then(({ instance, module }) => onInstantiated(instance, module))
        .catch(reject);
    }
    treeSitter.Parser.init(Object.assign(wasmModule, { instantiateWasm })).then(resolve, reject);
  });

  const stackBase = stackPointer && wasmModule._malloc?.(STACK_SIZE_BYTES);
  function resetStack(): void {
    // The stack grows downwards, from a multiple of 16.
    if (stackPointer && stackBase) stackPointer.value = (stackBase + STACK_SIZE_BYTES) & ~15;
  }
  resetStack();
  return { treeSitter, resetStack };
}

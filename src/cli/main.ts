#!/usr/bin/env node
import { enableCompileCache } from 'node:module';

// The cache covers only the modules that are loaded after this call.
enableCompileCache();
const [{ runProgram }, { createProcessTerminal }] = await Promise.all([
  import('./program.ts'),
  import('./process-terminal.ts'),
]);
await runProgram(process.argv.slice(2), createProcessTerminal());

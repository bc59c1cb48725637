// npm run bench [name]
import { fileURLToPath } from 'node:url';
import { runScripts } from '../support/scripts.ts';

runScripts(fileURLToPath(new URL('.', import.meta.url)), '.bench.ts', process.argv[2], process.argv.slice(3));

// npm run fuzz [name] [seconds]
import { fileURLToPath } from 'node:url';
import { runScripts } from '../support/scripts.ts';

const args = process.argv.slice(2);
const name = Number.isNaN(Number(args[0])) ? args.shift() : undefined;
runScripts(fileURLToPath(new URL('.', import.meta.url)), '.fuzz.ts', name, args.length > 0 ? args : ['60']);

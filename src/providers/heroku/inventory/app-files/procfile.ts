import { stripVTControlCharacters } from 'node:util';
import { maskCommand } from '../../../../secrets/command.ts';
import { HEROKU_INVENTORY_MESSAGES } from '../messages.ts';
import { type AppDeclaration, createEmptyAppDeclaration, PROCESS_TYPE_PATTERN } from './declaration.ts';

/** Reads `type: command` lines. Of two with one type the later counts, as on Heroku. */
export function readProcfile(text: string): AppDeclaration {
  const declaration = createEmptyAppDeclaration();
  for (const [index, raw] of text.split(/\r\n|\r|\n/).entries()) {
    // Text that was copied from a web page or a terminal.
    const line = stripVTControlCharacters(raw).replaceAll('\u00a0', ' ').trim();
    if (line === '' || line.startsWith('#') || line === '---') continue;
    const colon = line.indexOf(':');
    const [type, command] = [line.slice(0, Math.max(0, colon)).trim(), line.slice(colon + 1).trim()];
    // A line that is only a URL has a colon too.
    if (PROCESS_TYPE_PATTERN.test(type) && command !== '' && !command.startsWith('//')) {
      declaration.processes.set(type, maskCommand(command));
    } else {
      declaration.problems.push({ problem: HEROKU_INVENTORY_MESSAGES.invalidProcessLine(), line: index + 1 });
    }
  }
  return declaration;
}

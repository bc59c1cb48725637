import type { Diagnostic } from '../model/diagnostic.ts';
import { escapeControlCharacters } from '../report/terminal/style.ts';

/** The workspace and the run, as the command line gave them. */
export interface RunPaths {
  directory?: string;
  run?: string;
  /** The run holds a capture made with a vendor's CLI, which no live capture can join. */
  vendorMade?: boolean;
}

const SUGGESTED_COMMAND = /stocktake (?:capture (gcp|heroku|openai|state)|parse|spend|report)\b(?!.* --run )/g;

/**
 * Makes each command that a text suggests reach the same workspace and run. Advice is stored without them, since a
 * run is portable. A line that names a run is left as it is.
 */
export function addRunArguments(text: string, { directory, run, vendorMade }: RunPaths): string {
  return text.replace(SUGGESTED_COMMAND, (command, source: string | undefined) => {
    const needsSeparateRun = vendorMade && source !== undefined && source !== 'openai';
    const args = [
      ...(directory === undefined ? [] : [directory]),
      ...(run === undefined || needsSeparateRun ? [] : ['--run', run]),
    ];
    return [command, ...args.map(quoteShellArgument)].join(' ');
  });
}

export function addRunArgumentsToDiagnostic(diagnostic: Diagnostic, runPaths: RunPaths): Diagnostic {
  return { ...diagnostic, message: addRunArguments(diagnostic.message, runPaths) };
}

/** Double quotes suit every shell, cmd.exe too, but leave a few characters active. */
function quoteShellArgument(argument: string): string {
  if (/^[\w./:\\@+-]+$/.test(argument)) return argument;
  return /["$`!]/.test(argument)
    ? `'${escapeControlCharacters(argument).replaceAll("'", "'\\''")}'`
    : `"${escapeControlCharacters(argument)}"`;
}

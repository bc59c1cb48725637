import type { Prompter } from '../collect/collector.ts';
import { StocktakeError } from '../model/diagnostic.ts';
import { escapeControlCharacters } from '../report/terminal/style.ts';

/** Questions go to stderr, so that stdout holds the result alone. */
export function createTerminalPrompter(printStderr: (text: string) => void, clearProgress: () => void): Prompter {
  const context = { output: process.stderr };
  const toInquirerChoices = <Value>(choices: { value: Value; label: string }[]) =>
    choices.map(({ value, label }) => ({ value, name: escapeControlCharacters(label) }));

  async function runPrompt<Answer>(question: () => Promise<Answer>): Promise<Answer> {
    clearProgress();
    try {
      return await question();
    } catch (error) {
      if (error instanceof Error && error.name === 'ExitPromptError') throw new StocktakeError('Cancelled.', 130);
      throw error;
    }
  }

  return {
    show: (text) => printStderr(`\n${text.split('\n').map(escapeControlCharacters).join('\n')}\n`),
    confirm: (question) =>
      runPrompt(async () =>
        (await import('@inquirer/confirm')).default(
          { message: escapeControlCharacters(question), default: false },
          context,
        ),
      ),
    input: (question) =>
      runPrompt(async () =>
        (await import('@inquirer/input')).default({ message: escapeControlCharacters(question) }, context),
      ),
    secret: (question) =>
      runPrompt(async () =>
        (await import('@inquirer/password')).default({ message: escapeControlCharacters(question) }, context),
      ),
    choose: (question, choices) =>
      runPrompt(async () =>
        (await import('@inquirer/select')).default(
          { message: escapeControlCharacters(question), choices: toInquirerChoices(choices) },
          context,
        ),
      ),
    chooseMany: (question, choices) =>
      runPrompt(async () =>
        (await import('@inquirer/checkbox')).default(
          { message: escapeControlCharacters(question), choices: toInquirerChoices(choices), pageSize: 15 },
          context,
        ),
      ),
  };
}

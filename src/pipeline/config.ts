import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, resolve, win32 } from 'node:path';
import type * as z from 'zod';
import { CONFIG_FILE, type Config, configSchema, type Stack } from '../model/config.ts';
import { UsageError } from '../model/diagnostic.ts';
import { isInside } from '../text/paths.ts';
import { MEGABYTE, readText, UnreadableFile } from '../text/read.ts';

type Path = readonly PropertyKey[];

/** Reads `.stocktake.yaml`. A file with any error is rejected, since a partly applied rule would mislead. */
export async function readConfig(workspace: string): Promise<Config> {
  const text = readConfigText(workspace);
  if (text === null) return { stacks: [], ignore: [], cost_centers: {}, closed_accounts: {} };

  const { isMap, isNode, isScalar, LineCounter, parseDocument, visit } = await import('yaml');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });

  /** The line of the key at `path`, or of its nearest ancestor. */
  function getLine(path: Path): number {
    if (path.length === 0) return 1;
    const parent = document.getIn(path.slice(0, -1), true);
    const key = isMap(parent) && parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key;
    const node = key || document.getIn(path, true);
    return isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : getLine(path.slice(0, -1));
  }

  const [syntaxError] = document.errors;
  if (syntaxError)
    throwConfigError(
      lineCounter.linePos(syntaxError.pos[0]).line,
      `is not valid YAML: ${describeSyntaxError(syntaxError.code, syntaxError.message)}`,
    );
  visit(document, {
    Alias(_, alias) {
      const line = lineCounter.linePos(alias.range?.[0] ?? 0).line;
      if (!alias.resolve(document))
        throwConfigError(line, `is not valid YAML: ${describeSyntaxError('BAD_ALIAS', '')}`);
    },
  });
  let content: unknown;
  try {
    content = document.toJS();
  } catch {
    throwConfigError(1, 'is not usable: its aliases expand too far');
  }

  const result = configSchema.safeParse(normalizeYamlValue(content) ?? {});
  if (!result.success) {
    const [issue] = result.error.issues;
    const path = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
    throwConfigError(getLine(path), describeIssue(issue, path));
  }
  const stacks = result.data.stacks.map((stack, index) =>
    checkStack(workspace, stack, result.data.stacks.slice(0, index), (key) => getLine(['stacks', index, key])),
  );
  const ignore = result.data.ignore.map((rule, index) => ({ ...rule, line: getLine(['ignore', index]) }));
  return { ...result.data, stacks, ignore };
}

function readConfigText(workspace: string): string | null {
  const path = join(workspace, CONFIG_FILE);
  if (!existsSync(path)) return null;
  if (!isInside(workspace, realpathSync(path))) throwConfigError(1, 'is a link that leads outside the workspace');
  try {
    // Text pasted from a page or a chat has no-break spaces, which YAML does not take for spaces.
    return readText(path, MEGABYTE).replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  } catch (error) {
    if (error instanceof UnreadableFile) throwConfigError(1, error.problem);
    throw error;
  }
}

function throwConfigError(line: number, problem: string): never {
  throw new UsageError(`${CONFIG_FILE}:${line}: ${problem}.`);
}

function describeSyntaxError(code: string, message: string): string {
  if (code === 'BAD_ALIAS') return 'put a pattern that starts with * in quotes';
  // Some of the parser's messages also quote the text.
  return message.replace(/: .*/s, '').replace(/\.$/, '');
}

/**
 * A project number or a name such as 2024 is text. A key left empty is absent, but for a rule's pattern, where that
 * would make the rule match everything.
 */
function normalizeYamlValue(value: unknown, key: string = ''): unknown {
  if (key === 'signals') return value ?? undefined;
  if (value === null && /^(?:provider|scope|type|name|field)$/.test(key)) return null;
  if (Array.isArray(value)) return value.map((item) => normalizeYamlValue(item));
  if (typeof value === 'number') return String(value);
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, normalizeYamlValue(item, name)]));
}

function describeIssue(issue: z.core.$ZodIssue | undefined, path: Path): string {
  const keyPath = path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
    .join('')
    .replace(/^\./, '');
  if (issue?.code === 'unrecognized_keys') {
    if (/consent|endpoint/i.test(keyPath))
      return `${keyPath}: this file can never give consent or set an endpoint. Use the flags`;
    return `${keyPath} is not a known key`;
  }
  if (issue?.code === 'invalid_format' && issue.format === 'date') return `${keyPath} must be a date as YYYY-MM-DD`;
  if (issue?.code === 'invalid_type') {
    const expectedType = { array: 'a list', object: 'a mapping', record: 'a mapping', string: 'text' }[
      issue.expected as string
    ];
    const isMissing = issue.message.endsWith('undefined');
    return `${keyPath || 'the file'} ${isMissing ? 'is required' : `must be ${expectedType ?? issue.expected}`}`;
  }
  return `${keyPath}: ${issue?.message}`;
}

function checkStack(workspace: string, stack: Stack, previousStacks: Stack[], getLine: (key: string) => number): Stack {
  if (previousStacks.some(({ name }) => name === stack.name))
    throwConfigError(getLine('name'), `two stacks are named ${stack.name}`);

  function validateRelativePath(key: string, declaredPath: string): string {
    const path = declaredPath.replaceAll('\\', '/');
    const absolutePath = resolve(workspace, path);
    const realPath = existsSync(absolutePath) ? realpathSync(absolutePath) : absolutePath;
    if (isAbsolute(path) || win32.isAbsolute(path) || !isInside(workspace, realPath)) {
      throwConfigError(getLine(key), `${key} must be a relative path inside the workspace. Give other files by flag`);
    }
    return path;
  }

  return {
    ...stack,
    root: validateRelativePath('root', stack.root),
    var_files: stack.var_files.map((path) => validateRelativePath('var_files', path)),
    ...(stack.state !== undefined && { state: validateRelativePath('state', stack.state) }),
  };
}

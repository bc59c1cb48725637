import { createOutlineValue, MAX_OUTLINE_VALUE_DEPTH, type OutlineEntry, type OutlineValue } from '../outline/model.ts';

// The available Prisma parser executes a configuration file from the working directory when it loads, and that
// directory is the untrusted repository. The language is small enough to parse without it.

export interface PrismaMember {
  name: string;
  /** With its `?` or `[]`. For a setting, the value. */
  type: string;
  attributes: OutlineValue[];
  line: number;
}

export interface PrismaBlock {
  keyword: string;
  name: string;
  members: PrismaMember[];
  /** The block attributes, written with `@@`. */
  attributes: OutlineValue[];
  closed: boolean;
  file: string;
  line: number;
}

interface PrismaToken {
  text: string;
  line: number;
}

const TOKEN_PATTERN = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"|@{0,2}[\p{L}\p{N}_.-]+|\n|\S/gu;

export function parsePrisma(text: string, file: string): PrismaBlock[] {
  const blocks: PrismaBlock[] = [];
  let currentBlock: PrismaBlock | null = null;
  for (const tokens of splitLogicalLines(text)) {
    const [first, second, third] = tokens;
    if (!first) continue;
    if (third?.text === '{' && second) {
      currentBlock = {
        keyword: first.text,
        name: second.text,
        members: [],
        attributes: [],
        closed: false,
        file,
        line: first.line,
      };
      blocks.push(currentBlock);
    } else if (first.text === '}' && currentBlock) {
      currentBlock.closed = true;
      currentBlock = null;
    } else if (first.text.startsWith('@@')) currentBlock?.attributes.push(...readAttributes(tokens));
    else {
      const end = tokens.findIndex((token) => token.text.startsWith('@'));
      const type = tokens
        .slice(second?.text === '=' ? 2 : 1, end === -1 ? undefined : end)
        .map((token) => token.text)
        .join('');
      currentBlock?.members.push({ name: first.text, type, attributes: readAttributes(tokens), line: first.line });
    }
  }
  return blocks;
}

/** A line continues while a bracket is open, and a brace ends it. */
function* splitLogicalLines(text: string): Generator<PrismaToken[]> {
  let tokens: PrismaToken[] = [];
  let [line, depth] = [1, 0];
  for (const [token] of text.matchAll(TOKEN_PATTERN)) {
    if (token === '}' || (token === '\n' && depth <= 0)) {
      yield tokens;
      [tokens, depth] = [[], 0];
    }
    if (token === '\n' || token.startsWith('/')) line += token.split('\n').length - 1;
    else tokens.push({ text: token, line });
    depth += token === '(' || token === '[' ? 1 : token === ')' || token === ']' ? -1 : 0;
    if (token === '{' || token === '}') {
      yield tokens;
      tokens = [];
    }
  }
  yield tokens;
}

function readAttributes(tokens: PrismaToken[]): OutlineValue[] {
  const queue = tokens.toReversed();
  const attributes: OutlineValue[] = [];
  while (queue.length > 0) {
    if (queue.at(-1)?.text.startsWith('@')) attributes.push(readValue(queue, 0));
    else queue.pop();
  }
  return attributes;
}

/** Pops one value from `queue`. */
function readValue(queue: PrismaToken[], depth: number): OutlineValue {
  const { text, line } = queue.pop() ?? { text: '', line: 1 };
  if (text.startsWith('"')) return createOutlineValue('text', text.slice(1, -1).replace(/\\(.)/g, '$1'), line);
  if (/^(?:-?[\d.]+|true|false)$/.test(text)) return createOutlineValue('constant', text, line);
  const name = text.replace(/^@+/, '');
  if ((text !== '[' && queue.at(-1)?.text !== '(') || depth > MAX_OUTLINE_VALUE_DEPTH)
    return createOutlineValue('name', name, line);
  if (text !== '[') queue.pop();
  const items: OutlineValue[] = [];
  const entries: OutlineEntry[] = [];
  while (queue.length > 0 && !/^[)\]]$/.test(queue.at(-1)?.text ?? '')) {
    if (queue.at(-1)?.text === ',') queue.pop();
    else if (queue.at(-2)?.text === ':')
      entries.push({ key: queue.splice(-2)[1]?.text ?? '', value: readValue(queue, depth + 1), line });
    else items.push(readValue(queue, depth + 1));
  }
  queue.pop();
  return createOutlineValue(text === '[' ? 'list' : 'call', name, line, { items, entries });
}

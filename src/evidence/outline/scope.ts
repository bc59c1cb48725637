import { getLastNameSegment } from '../inflection.ts';
import {
  type DeclarationOutline,
  getStringLiterals,
  type OutlineDefinition,
  type OutlineEntry,
  type OutlineField,
  type OutlineValue,
  toValueList,
} from './model.ts';

/**
 * Finds declarations by name across files. Of duplicate names, the one nearest to the referencing file takes
 * precedence.
 */
export class DeclarationScope {
  private readonly definitions: Map<string, OutlineDefinition[]>;
  private readonly bindings: Map<string, (OutlineEntry & { file: string })[]>;
  private readonly filesByEntry = new Map<OutlineEntry, string>();

  constructor(outlines: DeclarationOutline[]) {
    for (const { file, bindings } of outlines) {
      for (const entry of bindings.flatMap((binding) => binding.value.entries)) this.filesByEntry.set(entry, file);
    }
    this.definitions = Map.groupBy(
      outlines.flatMap((outline) => outline.definitions),
      ({ name }) => getLastNameSegment(name),
    );
    this.bindings = Map.groupBy(
      outlines.flatMap(({ file, bindings }) => bindings.map((binding) => ({ ...binding, file }))),
      ({ key }) => key,
    );
  }

  /** `name` may be qualified, and may have type arguments. */
  findDefinition(name: string, from: string, excluded?: OutlineDefinition): OutlineDefinition | undefined {
    const candidates = this.definitions.get(getBaseTypeName(name))?.filter((candidate) => candidate !== excluded);
    return findNearestByPath(candidates, from);
  }

  /** The value that a name is bound to, or the input if it is not a known name. */
  resolveValue(node: OutlineValue, from: string): OutlineValue;
  resolveValue(node: OutlineValue | undefined, from: string): OutlineValue | undefined;
  resolveValue(node: OutlineValue | undefined, from: string): OutlineValue | undefined {
    let current = node;
    for (let depth = 0; current?.kind === 'name' && depth < 10; depth++) {
      const boundValue = findNearestByPath(this.bindings.get(current.text), from)?.value;
      if (!boundValue) break;
      current = boundValue;
    }
    return current;
  }

  /** The strings of a list or an enum, inline or referenced by name. */
  getEnumValues(node: OutlineValue | undefined, from: string): string[] | null {
    const listNode = node?.kind === 'call' && node.text === 'Object.values' ? node.items[0] : node;
    const namedDefinition = listNode?.kind === 'name' ? this.findDefinition(listNode.text, from) : undefined;
    return getStringLiterals(
      namedDefinition?.kind === 'enum'
        ? namedDefinition.fields.map(({ value }) => value)
        : toValueList(this.resolveValue(listNode, from)),
    );
  }

  /** The class and its ancestors, nearest first, and the bases that cannot be resolved. */
  getInheritanceChain(start: OutlineDefinition): { chain: OutlineDefinition[]; unknown: string[] } {
    const chain = new Set([start]);
    const unresolvedBases: string[] = [];
    for (const current of chain) {
      for (const name of current.bases) {
        const base = this.findDefinition(name, current.file, current);
        if (base) chain.add(base);
        else unresolvedBases.push(name);
      }
    }
    return { chain: [...chain], unknown: unresolvedBases };
  }

  /** The file that defines an entry, which differs for an entry from a spread. */
  getEntryFile(entry: OutlineEntry): string | undefined {
    return this.filesByEntry.get(entry);
  }

  /** A record's entries with its spreads expanded. An unresolved spread is retained under the key `...`. */
  expandEntries(record: OutlineValue | undefined, from: string, depth: number = 0): OutlineEntry[] {
    return (record?.entries ?? []).flatMap((entry) => {
      const spread = entry.key === '...' && depth < 10 ? this.resolveValue(entry.value, from) : undefined;
      return spread?.kind === 'record' ? this.expandEntries(spread, from, depth + 1) : [entry];
    });
  }
}

export function getBaseTypeName(name: string): string {
  return getLastNameSegment(name.replace(/^\*|[<[(].*/gs, ''));
}

/** The fields of a chain of classes, the bases' first. A nearer class overrides a field of the same name. */
export function mergeInheritedFields(chain: OutlineDefinition[]): (OutlineField & { owner: OutlineDefinition })[] {
  const fields = chain.toReversed().flatMap((owner) => owner.fields.map((field) => ({ ...field, owner })));
  return [...new Map(fields.map((field) => [field.name, field])).values()];
}

export function findNearestByPath<Item extends { file: string }>(
  candidates: Item[] | undefined,
  from: string,
): Item | undefined {
  const getCommonPrefixLength = ({ file }: Item): number => {
    let length = 0;
    while (length < file.length && file[length] === from[length]) length++;
    return length;
  };
  return candidates?.reduce<Item | undefined>(
    (best, item) => (best && getCommonPrefixLength(best) >= getCommonPrefixLength(item) ? best : item),
    undefined,
  );
}

import type { EvidenceSources } from '../sources.ts';
import type { DeclarationOutline } from './model.ts';
import { findCodeMatching, readOutlines } from './read.ts';
import { DeclarationScope } from './scope.ts';

const MAX_INHERITANCE_DEPTH = 4;
/** Framework base names. A project class with such a name is a coincidence. */
const FRAMEWORK_NAME = /^(?:Model|object|Object|Enum|str|Error|Exception|Migration|Partial|Omit|Pick)$/;

/** The outlines, with those of the files named like `kind` that define their bases and the `referencedNames` names. */
export async function buildDeclarationScope(
  sources: EvidenceSources,
  filePattern: RegExp,
  outlines: DeclarationOutline[],
  referencedNames: string[] = [],
): Promise<DeclarationScope> {
  const allOutlines = [...outlines];
  for (let newOutlines = outlines, depth = 0; depth < MAX_INHERITANCE_DEPTH && newOutlines.length > 0; depth++) {
    const visitedFiles = new Set(allOutlines.map(({ file }) => file));
    const definedNames = new Set(
      allOutlines.flatMap(({ definitions, bindings }) => [
        ...definitions.map(({ name }) => name),
        ...bindings.map(({ key }) => key),
      ]),
    );
    const bases = newOutlines.flatMap(({ definitions }) =>
      definitions.flatMap((definition) => definition.bases.flatMap((base) => base.match(/\b[A-Z]\w*/g) ?? [])),
    );
    const unresolvedNames = new Set(
      [...bases, ...(depth === 0 ? referencedNames : [])].filter(
        (name) => !definedNames.has(name) && !FRAMEWORK_NAME.test(name),
      ),
    );
    if (unresolvedNames.size === 0) break;
    const declarationPattern = new RegExp(
      `\\b(?:class|interface|type|trait|enum|export const) (?:${[...unresolvedNames].join('|')})\\b`,
    );
    newOutlines = await readOutlines(
      sources,
      findCodeMatching(
        sources,
        declarationPattern,
        sources.allFiles.filter((file) => filePattern.test(file) && !visitedFiles.has(file)),
      ),
    );
    allOutlines.push(...newOutlines);
  }
  return new DeclarationScope(allOutlines);
}

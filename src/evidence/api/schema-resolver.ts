import { posix } from 'node:path';
import type { ApiField, ApiType } from '../../model/evidence-api.ts';
import { type EvidenceSources, MAX_DEFINITION_BYTES } from '../sources.ts';
import {
  type DocumentNode,
  getDocumentEntries,
  getDocumentItems,
  getDocumentNode,
  getDocumentText,
  isDocumentFlagSet,
  parseDocumentTree,
} from './tree.ts';

const MAX_REFERENCE_DEPTH = 50;
const MAX_TYPE_LENGTH = 1000;

/** Follows the references of one OpenAPI description and names its schemas. It opens files of the repository only. */
export class OpenApiSchemaResolver {
  readonly files: Map<string, DocumentNode | null>;
  private readonly types: ApiType[] = [];
  private readonly names = new Map<DocumentNode, string>();
  private readonly nameCounts = new Map<string, number>();
  private readonly typeTextCache = new Map<DocumentNode, string>();
  /** Schemas that are named and not yet described. A queue avoids recursion over long reference chains and cycles. */
  private readonly pendingSchemas: [string, DocumentNode][] = [];
  private readonly sources: EvidenceSources;

  constructor(sources: EvidenceSources, root: DocumentNode) {
    this.sources = sources;
    this.files = new Map([[root.at.file, root]]);
  }

  /** Resolves a node's `$ref`. Returns undefined and records a gap on failure. */
  resolveReference(node: DocumentNode | undefined): DocumentNode | undefined {
    let current = node;
    for (let depth = 0; current && getDocumentText(current, '$ref') !== null; depth++) {
      current =
        depth < MAX_REFERENCE_DEPTH
          ? this.findTarget(current)
          : this.addReferenceGap(current, 'These references go round in a circle');
    }
    return current;
  }

  registerName(node: DocumentNode, name: string): string {
    const existingName = this.names.get(node);
    if (existingName !== undefined) return existingName;
    // Two files may each have a schema of one name.
    const count = (this.nameCounts.get(name) ?? 0) + 1;
    const uniqueName = count === 1 ? name : `${name}#${count}`;
    this.nameCounts.set(name, count);
    this.names.set(node, uniqueName);
    this.pendingSchemas.push([uniqueName, node]);
    return uniqueName;
  }

  /** A short type expression for a schema. An inline object is listed as a type named `inlineTypeName`. */
  getTypeText(node: DocumentNode | undefined, inlineTypeName: string, depth: number = 0): string {
    if (!node || depth > MAX_REFERENCE_DEPTH) return 'any';
    const reference = getDocumentText(node, '$ref');
    if (reference === null) {
      // YAML aliases can repeat one node any number of times.
      const existingName = this.names.get(node) ?? this.typeTextCache.get(node);
      const text =
        existingName ??
        (isObject(node) ? this.registerName(node, inlineTypeName) : this.formatType(node, inlineTypeName, depth));
      this.typeTextCache.set(node, text);
      return text;
    }
    const target = this.findTarget(node);
    return target
      ? this.registerName(target, (reference.split('/').at(-1) ?? inlineTypeName).replace(/\.(?:ya?ml|json)#?$/, ''))
      : 'unknown';
  }

  buildTypes(): ApiType[] {
    for (const [name, node] of this.pendingSchemas) {
      const type: ApiType = { name, kind: 'object', fields: [], values: [], complete: true, at: node.at };
      const values = getDocumentItems(node, 'enum').map(({ text }) => text ?? '');
      if (isObject(node)) this.populateFields(type, node);
      else if (values.length > 0) Object.assign(type, { kind: 'enum', values });
      else {
        type.kind = getAlternatives(node).length > 0 ? 'union' : 'alias';
        type.values = [
          getDocumentText(node, '$ref') === null
            ? this.formatType(node, `${name}.item`, 0)
            : this.getTypeText(node, name),
        ];
      }
      this.types.push(type);
    }
    return this.types;
  }

  private formatType(node: DocumentNode, inlineTypeName: string, depth: number): string {
    const getNestedType = (part: DocumentNode | undefined, name: string): string =>
      this.getTypeText(part, name, depth + 1);
    const declared = [getDocumentNode(node, 'type'), ...getDocumentItems(node, 'type')].flatMap(
      (item) => item?.text ?? [],
    );
    const values = [getDocumentNode(node, 'const'), ...getDocumentItems(node, 'enum')].flatMap(
      (item) => item?.text ?? [],
    );
    const choices = [...getAlternatives(node), ...getDocumentItems(node, 'allOf').filter(declaresType)].map(
      (choice, index, all) => getNestedType(choice, all.length > 1 ? `${inlineTypeName}.${index + 1}` : inlineTypeName),
    );
    const additionalProperties = getDocumentNode(node, 'additionalProperties');
    const format = getDocumentText(node, 'format');
    const baseTypes = (declared.length > 0 ? declared : [getDocumentNode(node, 'items') ? 'array' : 'any']).map(
      (type) => {
        if (type === 'array')
          return `${getNestedType(getDocumentNode(node, 'items'), inlineTypeName).replace(/^.* \| .*$/, '($&)')}[]`;
        if (type === 'object' && additionalProperties?.entries.size)
          return `map<${getNestedType(additionalProperties, inlineTypeName)}>`;
        return format && type !== 'null' ? `${type}(${format})` : type;
      },
    );
    const parts =
      choices.length > 0 ? choices : values.length > 0 ? values.map((value) => JSON.stringify(value)) : baseTypes;
    const text = [...new Set([...parts, ...(isDocumentFlagSet(node, 'nullable') ? ['null'] : [])])].join(' | ');
    if (text.length <= MAX_TYPE_LENGTH || this.names.has(node)) return text;
    return this.registerName(node, inlineTypeName);
  }

  /** `allOf` adds the fields of its subschemas. Fields of `oneOf` and `anyOf` beside `properties` are optional. */
  private populateFields(type: ApiType, root: DocumentNode): void {
    const parts = new Map([[root, true]]);
    const fields = new Map<string, ApiField>();
    const required = new Set<string | null>();
    for (const [part, isUnconditional] of parts) {
      for (const [subschema, isSubschemaUnconditional] of [
        ...getDocumentItems(part, 'allOf').map((item) => [item, isUnconditional] as const),
        ...getAlternatives(part).map((item) => [item, false] as const),
      ]) {
        const target = this.resolveReference(subschema);
        if (target && !parts.has(target)) parts.set(target, isSubschemaUnconditional);
        type.complete &&= target !== undefined;
      }
      if (isUnconditional) for (const { text } of getDocumentItems(part, 'required')) required.add(text);
      for (const [name, schema] of getDocumentEntries(part, 'properties')) {
        if (!fields.has(name))
          fields.set(name, {
            name,
            type: this.getTypeText(schema, `${type.name}.${name}`),
            required: false,
            at: schema.at,
          });
      }
    }
    type.fields = [...fields.values()].map((field) => ({ ...field, required: required.has(field.name) }));
  }

  private findTarget(node: DocumentNode): DocumentNode | undefined {
    const [referencePath = '', pointer = ''] = (getDocumentText(node, '$ref') ?? '').split('#');
    if (/^(?:[a-z][\w+.-]*:|\/\/)/i.test(referencePath))
      return this.addReferenceGap(node, 'This refers to a URL, and nothing is fetched');
    const file =
      referencePath === '' ? node.at.file : posix.join(posix.dirname(node.at.file), decodeUriSafely(referencePath));
    const [first = ''] = this.files.keys();
    if (!this.files.has(file) && !this.sources.canFollowReference(file, first)) {
      return this.addReferenceGap(node, 'This refers to a file outside the repository, which is not opened');
    }
    if (!this.files.has(file)) this.files.set(file, readDocumentTree(this.sources, file));
    const segments = decodeUriSafely(pointer)
      .split('/')
      .slice(1)
      .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
    const targetNode = /^$|^\//.test(pointer)
      ? getDocumentNode(this.files.get(file) ?? undefined, ...segments)
      : undefined;
    return targetNode ?? this.addReferenceGap(node, 'What this refers to was not found');
  }

  private addReferenceGap(node: DocumentNode, reason: string): undefined {
    const { file, line } = (getDocumentNode(node, '$ref') ?? node).at;
    this.sources.addGap(file, line, reason);
    return undefined;
  }
}

export function readDocumentTree(
  sources: EvidenceSources,
  file: string,
  text: string | null = sources.readText(file, MAX_DEFINITION_BYTES),
): DocumentNode | null {
  return text === null ? null : sources.tryParse(file, () => parseDocumentTree(text, file));
}

function isObject(node: DocumentNode): boolean {
  return (
    getDocumentNode(node, 'properties') !== undefined ||
    getDocumentItems(node, 'allOf').filter(
      (part) => getDocumentNode(part, '$ref') ?? getDocumentNode(part, 'properties'),
    ).length > 1 ||
    getDocumentItems(node, 'allOf').some((part) => getDocumentNode(part, 'properties'))
  );
}

/** A part of `allOf` may only describe, or require fields. */
function declaresType(node: DocumentNode): boolean {
  return ['$ref', 'type', 'enum', 'oneOf', 'anyOf', 'allOf'].some((key) => node.entries.has(key));
}

function getAlternatives(node: DocumentNode): DocumentNode[] {
  return [...getDocumentItems(node, 'oneOf'), ...getDocumentItems(node, 'anyOf')];
}

function decodeUriSafely(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

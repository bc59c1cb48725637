import { type SourceLocation, UsageError } from '../model/diagnostic.ts';
import type { EvidenceGap } from '../model/evidence.ts';
import { getLastNameSegment, pluralizeWord, toSnakeCase } from './inflection.ts';
import { buildDeclarationScope } from './outline/bases.ts';
import {
  createOutlineDefinition,
  createOutlineField,
  type DeclarationOutline,
  getBooleanLiteral,
  getCallChain,
  getCalleeName,
  getOptionValue,
  type OutlineDefinition,
  type OutlineValue,
} from './outline/model.ts';
import { findCodeMatching, readOutlines, SCRIPT_FILE } from './outline/read.ts';
import { type DeclarationScope, getBaseTypeName } from './outline/scope.ts';
import type { Repository } from './repository.ts';
import type { CatalogTable, ParsedSchema } from './schema/catalog.ts';
import { findSchemas } from './schema/read.ts';
import { EvidenceSources } from './sources.ts';

export interface ModelField {
  name: string;
  /** The source text of the type. Values and defaults are never retained. */
  type: string | null;
  optional: boolean;
  /** Decorators, annotations or tags. */
  marks: string[];
  inherited_from: string | null;
  at: SourceLocation;
}

export interface ModelDefinition {
  name: string;
  /** `class`, `interface`, `struct`..., or the ORM whose model it is. */
  kind: string;
  bases: string[];
  table: string | null;
  fields: ModelField[];
  methods: string[];
  /** False when it may have more fields; a gap says why. */
  complete: boolean;
  at: SourceLocation;
}

export interface ModelEvidence {
  name: string;
  definitions: ModelDefinition[];
  gaps: EvidenceGap[];
}

/** Outside Python these bases add fields: GORM's, Eloquent's, Sequelize's. */
const PYTHON_ONLY_BASE = /^(?:Model|BaseModel|Base)$/;
/** Bases that add no project-defined field. */
const FIELDLESS_BASE =
  /^(?:object|Object|ABC|Generic|Protocol|BaseModel|BaseSettings|TypedDict|NamedTuple|SQLModel|Model|Base|DeclarativeBase|BaseEntity|(?:Str|Int)?Enum|str|int|ApplicationRecord)$/;

/** NestJS's helpers, whose quoted arguments are names of fields. */
const MAPPED_TYPE_HELPER = /^(?:Partial|Omit|Pick|Intersection)Type\(/;
const UNSUPPORTED_LANGUAGE_FILE = /\.(?:cs|swift|dart|exs?|cpp|hpp|h)$/;
/** Calls in a Ruby class that mix in members. */
const MIXIN_CALL = /^(?:include|prepend|devise|has_secure_password|acts_as_\w+)$/;

/** Reads the class, type or ORM model named `name`, with its inherited members. */
export async function readModel(
  repository: Repository,
  name: string,
  { from }: { from?: string[] } = {},
): Promise<ModelEvidence> {
  if (!isModelName(name)) throw new UsageError('Give the name of a class or a type, such as User.');
  const sources = new EvidenceSources(repository, from);
  const definitions = await findModel(sources, name, await findSchemas(new EvidenceSources(repository, from)));
  return { name, definitions, gaps: sources.gaps };
}

export function isModelName(name: string): boolean {
  return /^[\p{L}_][\p{L}\p{N}_]*(?:::\w+)*$/u.test(name);
}

export async function findModel(
  sources: EvidenceSources,
  name: string,
  parsedSchemas: ParsedSchema[],
): Promise<ModelDefinition[]> {
  const unqualifiedName = getLastNameSegment(name);
  const declarationPatterns = [
    String.raw`\b(?:class|interface|type|struct|record|enum|trait) (?:\w+::)*${unqualifiedName}(?!\w)`,
    String.raw`\b${unqualifiedName}(?::[^=\n]{1,80})? = \w+\s*\.\w*[oO]bject\(`,
    String.raw`^\t${unqualifiedName} +struct\b`,
  ];
  const outlines = await readOutlines(
    sources,
    findCodeMatching(sources, new RegExp(declarationPatterns.join('|'), 'm')),
  );
  const namePattern = new RegExp(`\\b${unqualifiedName}\\b`);
  const unsupportedFiles = sources.files.filter(
    (path) => UNSUPPORTED_LANGUAGE_FILE.test(path) && namePattern.test(sources.tryReadText(path)),
  );
  sources.addGapForFiles(unsupportedFiles, `${unqualifiedName} is named here, in a language that is not read`);

  const models: ModelDefinition[] = [];
  for (const outline of outlines) models.push(...(await findDeclaredModels(sources, outline, unqualifiedName)));
  const record = models.find(isActiveRecord);
  if (record) addColumns(sources, record, outlines, parsedSchemas);
  for (const { format, catalog } of parsedSchemas) {
    for (const table of [...catalog.tables.values()].filter(({ model }) => model === unqualifiedName)) {
      const existingModel = models.find(({ at }) => at.file === table.at.file);
      if (existingModel) existingModel.table = table.name;
      else {
        const model = {
          name: unqualifiedName,
          kind: format,
          bases: [],
          table: table.name,
          fields: getTableFields(table),
        };
        models.push({ ...model, methods: [], complete: table.unverifiedReason === null, at: table.at });
        if (table.unverifiedReason)
          sources.addGap(
            table.at.file,
            table.at.line,
            `${unqualifiedName} may have more fields: ${table.unverifiedReason}`,
          );
      }
    }
  }
  for (const record of models.filter((candidate) => isActiveRecord(candidate) && candidate.table === null)) {
    record.complete = false;
    sources.addGap(record.at.file, record.at.line, `${record.name} has the columns of its table, which was not found`);
  }
  return models;
}

async function findDeclaredModels(
  sources: EvidenceSources,
  outline: DeclarationOutline,
  unqualifiedName: string,
): Promise<ModelDefinition[]> {
  const declarations = [
    ...outline.definitions.filter((candidate) => getLastNameSegment(candidate.name) === unqualifiedName),
    ...findValidatorSchemas(outline, unqualifiedName),
  ];
  const filePattern = SCRIPT_FILE.test(outline.file)
    ? SCRIPT_FILE
    : new RegExp(`\\.${outline.file.split('.').at(-1)}$`);
  const scope = declarations.some(({ bases }) => bases.length > 0)
    ? await buildDeclarationScope(sources, filePattern, [
        { ...outline, definitions: [...declarations, ...outline.definitions] },
      ])
    : null;
  return declarations.map((candidate) => {
    const { name, kind, file, line } = candidate;
    const unresolvedBases: string[] = [];
    const fields = getDefinitionFields(scope, candidate, unresolvedBases, []).map((member) => ({
      ...member,
      inherited_from: member.inherited_from === name ? null : member.inherited_from,
    }));
    for (const base of unresolvedBases) sources.addGap(file, line, `${name} may have more fields, from ${base}`);
    return {
      name,
      kind,
      bases: candidate.bases.map((base) => (MAPPED_TYPE_HELPER.test(base) ? base : redactCallArguments(base))),
      table: null,
      fields,
      methods: candidate.methods.map((method) => method.name),
      complete: unresolvedBases.length === 0,
      at: { file, line },
    };
  });
}

/** A Rails class declares no column: it has those of its table. */
function addColumns(
  sources: EvidenceSources,
  record: ModelDefinition,
  outlines: DeclarationOutline[],
  parsedSchemas: ParsedSchema[],
): void {
  const { name, at } = record;
  const entries = outlines.find(({ file }) => file === at.file)?.definitions.flatMap(({ options }) => options) ?? [];
  const tableName =
    getOptionValue({ entries }, 'self.table_name')?.text ?? pluralizeWord(toSnakeCase(getLastNameSegment(name)));
  for (const { catalog } of parsedSchemas) {
    const table = catalog.getTable(tableName);
    if (!table) continue;
    record.table = table.name;
    record.fields.unshift(...getTableFields(table));
    const unverifiedReason = table.unverifiedReason ?? catalog.unverifiedReason;
    record.complete &&= unverifiedReason === null;
    if (unverifiedReason) sources.addGap(at.file, at.line, `${name} may have more fields: ${unverifiedReason}`);
    return;
  }
}

function getTableFields({ columns, links }: CatalogTable): ModelField[] {
  const relationFields = links.map((link) => ({ ...link, field: null, nullable: link.type.endsWith('?') }));
  return [...columns, ...relationFields].map(({ name, field, type, nullable, at }) => ({
    name: field ?? name,
    type,
    optional: nullable === true,
    marks: [],
    inherited_from: null,
    at,
  }));
}

/**
 * A base or a Python type may contain a call, as in `Annotated[str, Field(default="...")]`, whose strings may be
 * secrets.
 */
function redactCallArguments(sourceText: string): string {
  const [start, end] = [sourceText.search(/(?<=\w)\(/), sourceText.lastIndexOf(')')];
  const hasQuotes = start !== -1 && /["'`]/.test(sourceText.slice(start, end));
  return hasQuotes ? `${sourceText.slice(0, start)}(...${sourceText.slice(end)}` : sourceText;
}

function isActiveRecord({ at, bases }: ModelDefinition): boolean {
  return at.file.endsWith('.rb') && /ApplicationRecord|ActiveRecord::Base/.test(bases.join());
}

/** `const User = z.object({...})`, and the same in Yup, Joi and Valibot. */
function findValidatorSchemas({ file, bindings }: DeclarationOutline, name: string): OutlineDefinition[] {
  return bindings.flatMap(({ key, value, line }) => {
    const [first, ...steps] = getCallChain(value);
    if (key !== name || !/[oO]bject$/.test(getCalleeName(first))) return [];
    const entries = [first, ...steps].flatMap((step) =>
      /[oO]bject$|^(?:extend|shape|keys)$/.test(getCalleeName(step)) ? (step?.items[0]?.entries ?? []) : [],
    );
    const fields = entries
      .filter((entry) => entry.key !== '...')
      .map((entry) => {
        const chain = getCallChain(entry.value).map(getCalleeName);
        return createOutlineField(entry.key, entry.line, {
          type: chain[0] ?? (entry.value.kind === 'name' ? entry.value.text : null),
          optional: chain.some((step) => /^(?:optional|nullish|default)$/.test(step)),
        });
      });
    const isDerived =
      fields.length < entries.length ||
      steps.some((step) => /^(?:merge|and|pick|omit|partial)$/.test(getCalleeName(step)));
    return [
      createOutlineDefinition(name, 'schema', file, line, { fields, bases: isDerived ? ['another schema'] : [] }),
    ];
  });
}

function inferValueType(value: OutlineValue | null): string | null {
  return value?.kind === 'call' ? (getCallChain(value)[0]?.text ?? null) : null;
}

function getDefinitionFields(
  scope: DeclarationScope | null,
  owner: OutlineDefinition,
  unresolvedBases: string[],
  path: OutlineDefinition[],
): ModelField[] {
  if (path.includes(owner) || path.length > 20) return [];
  const inherited = owner.bases.flatMap((base) => getTypeFields(scope, base, owner, unresolvedBases, [...path, owner]));
  for (const { text, items } of owner.calls)
    if (MIXIN_CALL.test(text)) unresolvedBases.push(items[0]?.kind === 'name' ? items[0].text : text);
  const declaredFields = owner.fields
    .filter(({ name }) => !/^__\w+__$|^model_config$/.test(name))
    .map(({ name, type, optional, value, decorators, line }) => ({
      name,
      type: type && owner.file.endsWith('.py') ? redactCallArguments(type) : (type ?? inferValueType(value)),
      optional:
        optional || getBooleanLiteral(getOptionValue(value, 'null') ?? getOptionValue(value, 'nullable')) === true,
      marks: decorators.map(({ text }) => text),
      inherited_from: owner.name,
      at: { file: owner.file, line },
    }));
  return [...new Map([...inherited, ...declaredFields].map((member) => [member.name, member])).values()];
}

/** A base expression: a name, or a TypeScript or NestJS utility that derives one type from another. */
function getTypeFields(
  scope: DeclarationScope | null,
  sourceText: string,
  owner: OutlineDefinition,
  unresolvedBases: string[],
  path: OutlineDefinition[],
): ModelField[] {
  const [, helper, inner = '', keys = ''] =
    /^(Partial|Required|Readonly|Omit|Pick)(?:Type)?[<(]\s*(\w+(?:[<(].*[>)])?)\s*(,[^<>()]*)?[>)]$/s.exec(
      sourceText.slice(0, 1000),
    ) ?? [];
  if (helper && (!/^(?:Omit|Pick)$/.test(helper) || /['"]/.test(keys))) {
    const isListedKey = (member: ModelField): boolean => keys.split(/['"]/).includes(member.name);
    return getTypeFields(scope, inner, owner, unresolvedBases, path)
      .filter((member) => (helper === 'Omit' ? !isListedKey(member) : helper !== 'Pick' || isListedKey(member)))
      .map((member) => ({ ...member, optional: helper === 'Partial' || (helper !== 'Required' && member.optional) }));
  }
  const base =
    sourceText.includes('|') || /\.Model$|::Base$/.test(sourceText)
      ? undefined
      : scope?.findDefinition(sourceText, owner.file, owner);
  if (base) return getDefinitionFields(scope, base, unresolvedBases, path);
  const unqualifiedName = getBaseTypeName(sourceText);
  const isFieldless =
    sourceText === 'ActiveRecord::Base' ||
    (FIELDLESS_BASE.test(unqualifiedName) && (owner.file.endsWith('.py') || !PYTHON_ONLY_BASE.test(unqualifiedName)));
  if (!isFieldless) unresolvedBases.push(sourceText.replace(/(['"`]).*\1/s, '...').slice(0, 80));
  return [];
}

import type { Json, JsonObject } from '../../model/json.ts';
import { UNALLOCATED } from '../../model/spend-profile.ts';
import { asArray, asObject, asText, isObject } from '../../model/values.ts';
import { type MessageTemplates, renderStoredMessage } from '../../text/message-templates.ts';
import type { Report } from '../report.ts';
import { type AliasRegistry, createAliasRegistry } from './aliases.ts';
import { isPublicLibraryName } from './library-names.ts';
import { type AnonymizationPolicy, getPolicy } from './policies.ts';
import { isCatalogTerm, isPublicModel, type PublicNames, splitWords } from './public-names.ts';
import { anonymizeSetting, type SettingContext } from './settings.ts';

const WITHHELD = '(withheld)';

/** The text that ships with the tool, and so identifies no user. */
export interface PublicVocabulary {
  templates: MessageTemplates;
  providers: (PublicNames & { provider: string; scopeNoun: string })[];
  resourceTypes: string[];
  /** The names of Terraform attributes and blocks. */
  attributes: string[];
  /** The literal segments of API paths. */
  pathWords: string[];
}

interface AnonymizationContext extends SettingContext {
  vocabulary: PublicVocabulary;
}

/** A value in the report that is a scalar or a setting. */
interface ReportField {
  value: Json;
  policy: AnonymizationPolicy;
  record: JsonObject;
  /** Its entry in the record's `messages`, or null. */
  message: Json;
}

/**
 * The report with every name, id, email, domain, address and path replaced by an alias, each message rendered again
 * from its code, and all other text withheld. Amounts and counts stay. No `messages` key is in the result.
 */
export function replaceIdentifiers(report: Report, vocabulary: PublicVocabulary): Report {
  const { providers, pathWords, resourceTypes, attributes } = vocabulary;
  const aliases = createAliasRegistry(providers, pathWords);
  const attributeNames = new Set(attributes);
  const catalogWords = new Set(providers.flatMap((provider) => splitWords(provider.catalogWords)));
  const context = { vocabulary, aliases, attributeNames, catalogWords };
  const tree = { ...report, run: null } as unknown as JsonObject;

  for (const type of resourceTypes) aliases.registerResourceType(type);
  // Names are registered first, so that a name has the same alias in a message or a path as in its own field.
  mapFields(tree, '', ({ value, policy, record }) => {
    if (policy === 'setting' && record.config === value && isObject(value)) {
      for (const key of Object.keys(value)) attributeNames.add(key);
    }
    if (typeof value !== 'string') return value;
    if (policy === 'retain') aliases.registerResourceType(value);
    if (typeof policy === 'object' && value !== UNALLOCATED) {
      const { prefix, name, kind } = parseAliasedName(value, policy.alias, record, vocabulary);
      aliases.registerName(name, kind, prefix);
    }
    return value;
  });

  const anonymizedTree = mapFields(tree, '', (field) => anonymizeField(field, context));
  return { ...(anonymizedTree as unknown as Report), anonymized: true };
}

/** Copies `record` without its `messages`. `recordKey` is the key under which its parent has it. */
function mapFields(record: JsonObject, recordKey: string, mapField: (field: ReportField) => Json): JsonObject {
  const { messages, ...fields } = record;
  return Object.fromEntries(
    Object.entries(fields).map(([key, fieldValue]) => {
      const policy = getPolicy(recordKey, key);
      const mapValue = (value: Json, message: Json = null): Json => {
        if (value === null) return value;
        if (typeof value !== 'object' || policy === 'setting') return mapField({ value, policy, record, message });
        if (Array.isArray(value)) return value.map((item, index) => mapValue(item, asArray(message)[index]));
        return mapFields(value, key, mapField);
      };
      return [key, mapValue(fieldValue, asObject(messages)[key])];
    }),
  );
}

function anonymizeField({ value, policy, record, message }: ReportField, context: AnonymizationContext): Json {
  const { aliases, vocabulary } = context;
  if (policy === 'setting') return anonymizeSetting(value, asText(record.field)?.split('.').at(-1) ?? '', context);
  if (typeof value !== 'string' || value === '') return value;
  if (message !== null) return anonymizeMessage(message, context);
  switch (policy) {
    case 'retain':
      return value;
    case 'withhold':
      return WITHHELD;
    case 'identifier':
      return aliases.anonymizeIdentifier(value);
    case 'model':
      return anonymizeModelId(value, aliases);
    case 'library':
      return isPublicLibraryName(value) ? value : aliases.anonymizeName(value, 'library');
    case 'service':
      return anonymizeService(value, context);
    default: {
      const { prefix, name, kind } = parseAliasedName(value, policy.alias, record, vocabulary);
      return value === UNALLOCATED ? value : prefix + aliases.anonymizeName(name, kind);
    }
  }
}

function anonymizeMessage(message: Json, { aliases, vocabulary }: AnonymizationContext): string {
  return renderStoredMessage(message, vocabulary.templates, (value, kind) => {
    if (kind === 'term') return value;
    return kind === 'text' ? WITHHELD : aliases.anonymizeParameter(value);
  });
}

/** A scope such as `team:acme` or `team acme` retains its prefix, and the team has the same alias as elsewhere. */
function parseAliasedName(
  value: string,
  kind: string,
  record: JsonObject,
  { providers }: PublicVocabulary,
): { prefix: string; name: string; kind: string } {
  if (kind !== 'scope') return { prefix: '', name: value, kind };
  const { scopeNoun = 'stack', scopePrefix } = providers.find(({ provider }) => provider === record.provider) ?? {};
  const [prefix = '', scopeType = scopeNoun] = scopePrefix?.exec(value) ?? [];
  return { prefix, name: value.slice(prefix.length), kind: scopeType };
}

/** A service is a product, or a line item such as `gpt-4o, input`. */
function anonymizeService(service: string, { aliases, catalogWords }: AnonymizationContext): string {
  if (isCatalogTerm(service, catalogWords)) return aliases.anonymizeTerm(service);
  const [model = '', ...qualifiers] = service.split(', ');
  const isModelLineItem =
    (isPublicModel(model) || model.startsWith('ft:')) && qualifiers.every((text) => isCatalogTerm(text, catalogWords));
  if (!isModelLineItem) return aliases.anonymizeName(service, 'service');
  return [anonymizeModelId(model, aliases), ...qualifiers.map(aliases.anonymizeTerm)].join(', ');
}

/** A fine-tuned model's id contains its owner's name, and a deployment's name is user-defined. */
function anonymizeModelId(id: string, aliases: AliasRegistry): string {
  const [, base] = /^ft:([^:]+):/.exec(id) ?? [];
  if (base !== undefined && isPublicModel(base)) return `ft:${base}:${aliases.anonymizeName(id, 'model')}`;
  return isPublicModel(id) ? id : aliases.anonymizeName(id, 'model');
}

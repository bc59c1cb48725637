import type { SourceLocation } from '../../model/diagnostic.ts';
import type { ApiSource } from '../../model/evidence-api.ts';
import type { SchemaSource, SchemaTable } from '../../model/evidence-schema.ts';
import { MASK } from '../../secrets/patterns.ts';
import { formatCount, getLastComponent } from '../../text/format.ts';
import { describeColumn, describeOperation } from '../descriptions.ts';
import type { ModelDefinition } from '../models.ts';

/** A definition that a search can match. */
export interface EvidenceMatch {
  kind:
    | 'table'
    | 'column'
    | 'index'
    | 'enum'
    | 'value'
    | 'operation'
    | 'parameter'
    | 'type'
    | 'field'
    | 'model'
    | 'method'
    | 'package'
    | 'member';
  name: string;
  detail: string;
  at: SourceLocation;
  /** The source that defines it, and all of that source's files. */
  source: string;
  files: string[];
}

export interface SearchEntry {
  match: EvidenceMatch;
  /** Every name that matches this entry. */
  names: string[];
  caseInsensitive: boolean;
  /** For an entry with members: whether the member list is complete. */
  complete: boolean;
}

export function createEntryMatcher(requestedName: string): (entry: SearchEntry) => boolean {
  const lowercaseName = requestedName.toLowerCase();
  return ({ names, caseInsensitive }) =>
    names.some(
      (candidate) => candidate === requestedName || (caseInsensitive && candidate.toLowerCase() === lowercaseName),
    );
}

type AddEntry = (
  kind: EvidenceMatch['kind'],
  names: string[],
  detail: string,
  at: SourceLocation,
  complete?: boolean,
) => void;

function collectEntries(
  source: string,
  files: string[],
  caseInsensitive: boolean,
  populateEntries: (addEntry: AddEntry) => void,
): SearchEntry[] {
  const entries: SearchEntry[] = [];
  populateEntries((kind, names, detail, at, complete = true) =>
    entries.push({
      match: { kind, name: names[0] ?? '', detail, at, source, files },
      names,
      caseInsensitive,
      complete,
    }),
  );
  return entries;
}

function qualifyMembers(owners: string[], ...members: (string | null)[]): string[] {
  return members.flatMap((member) => (member === null ? [] : owners.map((owner) => `${owner}.${member}`)));
}

/**
 * The values that `CHECK (status IN (...))` allows, when no other check references the column and no value is masked.
 */
function getCheckConstraintValues({ checks }: SchemaTable, column: string): string[] | null {
  const [firstCheck, secondCheck] = checks.filter(({ expression }) => expression.includes(column));
  const [, subject, list] = /^(\w+) in \(('[^']*'(?:, '[^']*')*)\)$/.exec(firstCheck?.expression ?? '') ?? [];
  if (!list || subject !== column || secondCheck || list.includes(MASK)) return null;
  return [...list.matchAll(/'([^']*)'/g)].map(([, value = '']) => value);
}

export function listSchemaEntries({ path, files, dialect, tables, enums }: SchemaSource): SearchEntry[] {
  return collectEntries(path, files, dialect === 'mysql' || dialect === 'sqlite', (addEntry) => {
    for (const table of tables) {
      const owners = [
        table.name,
        table.name.includes('.') ? table.name.replace(/^[^.]*\./, '') : `public.${table.name}`,
        table.model ?? table.name,
        // A Firestore subcollection also matches its last path segment.
        getLastComponent(table.name, '/'),
      ];
      addEntry(
        'table',
        owners,
        `${table.kind} of ${formatCount(table.columns.length, 'column')}`,
        table.at,
        table.complete,
      );
      for (const column of table.columns) {
        const names = qualifyMembers(owners, column.name, column.field);
        const isSingleColumnKey = (key: string[]): boolean => key.length === 1 && key[0] === column.name;
        const key = isSingleColumnKey(table.primary_key)
          ? ', primary key'
          : table.unique_keys.some(isSingleColumnKey)
            ? ', unique'
            : '';
        const values = getCheckConstraintValues(table, column.name) ?? column.values;
        const aliases = [...names, column.name, column.field ?? column.name];
        addEntry('column', aliases, describeColumn(column) + key, column.at, values !== null && table.complete);
        for (const value of values ?? []) addEntry('value', qualifyMembers(names, value), '', column.at);
      }
      for (const { name, columns, at } of table.indexes)
        if (name) addEntry('index', [name], `on ${table.name} (${columns.join(', ')})`, at);
    }
    for (const { name, values, at } of enums) {
      addEntry('enum', [name], values.join(', '), at);
      for (const value of values) addEntry('value', [`${name}.${value}`], '', at);
    }
  });
}

/** `/users/{id}`, `/users/:id` and `/users/<id>/` are one route. */
export function normalizeRoute(text: string): string {
  return text
    .replace(/\?.*/, '')
    .replace(/\{[^}/]*\}|<[^>/]*>|(?<=\/):\w+|\[\w+\]/g, '{}')
    .replace(/(?<=.)\/$/, '')
    .replace(/^[a-z]+(?= \/)/i, (method) => method.toUpperCase());
}

export function listApiEntries({ path, files, base_paths, operations, types }: ApiSource): SearchEntry[] {
  return collectEntries(path, files, false, (addEntry) => {
    for (const operation of operations) {
      const { method, id, at } = operation;
      const routes = ['', ...base_paths].map((base) => normalizeRoute(base + operation.path));
      const names = [
        `${method} ${operation.path}`,
        ...routes.flatMap((route) => [`${method} ${route}`, route]),
        ...(id ? [id] : []),
      ];
      addEntry('operation', names, describeOperation(operation).slice(names[0]?.length).trim(), at);
      for (const parameter of operation.parameters)
        addEntry(
          'parameter',
          [...qualifyMembers([id ?? operation.path], parameter.name), parameter.name],
          `${parameter.type}, in ${parameter.in}`,
          parameter.at,
        );
    }
    for (const { name: uniqueName, kind, fields, values, complete, at } of types) {
      const name = uniqueName.replace(/#\d+/g, '');
      addEntry('type', [name], kind, at, complete && kind !== 'union' && kind !== 'alias');
      for (const field of fields) addEntry('field', [`${name}.${field.name}`, field.name], field.type, field.at);
      for (const value of kind === 'enum' ? values : []) addEntry('value', [`${name}.${value}`], '', at);
    }
  });
}

export function listModelEntries({ name, kind, fields, methods, complete, at }: ModelDefinition): SearchEntry[] {
  return collectEntries(at.file, [at.file], false, (addEntry) => {
    addEntry('model', [name], `${kind} of ${formatCount(fields.length, 'field')}`, at, complete);
    for (const field of fields) addEntry('field', [`${name}.${field.name}`], field.type ?? '', field.at);
    for (const method of methods) addEntry('method', [`${name}.${method}`], '', at);
  });
}

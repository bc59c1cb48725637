import { getKeyExpressions, getReferencedColumns, getTableExpressions } from '../schema/catalog.ts';
import type { TokenCursor } from './cursor.ts';
import { type SqlExpression, walkSqlExpression } from './expression.ts';
import type { SqlReplay } from './replay.ts';

export function createEnumType(replay: SqlReplay, cursor: TokenCursor): void {
  const at = replay.getLocation(cursor);
  const name = cursor.readUnqualifiedName();
  if (!cursor.accept('AS ENUM') || (replay.guarded && replay.catalog.enums.has(name))) return;
  const items = cursor.readGroup().readItems();
  replay.catalog.enums.set(name, { name, values: items.map((item) => item.readString()), at });
}

export function alterEnumType(replay: SqlReplay, cursor: TokenCursor): void {
  const at = replay.getLocation(cursor);
  const name = cursor.readUnqualifiedName();
  if (cursor.accept('RENAME TO')) renameType(replay, name, cursor.readName());
  const action = cursor.accept('ADD VALUE IF NOT EXISTS', 'ADD VALUE', 'RENAME VALUE');
  if (action === null) return;
  const type = replay.catalog.enums.get(name) ?? cursor.fail(`there is no enum ${name}`);
  const value = cursor.readString();
  type.at = at;
  if (action === 'RENAME VALUE') {
    cursor.expect('TO');
    const newValue = cursor.readString();
    type.values = type.values.map((other) => (other === value ? newValue : other));
    for (const node of getExpressionsUsingType(replay, name).flatMap((root) => [...walkSqlExpression(root)])) {
      if (node.kind === 'string' && node.text === value) node.text = newValue;
    }
  } else if (!type.values.includes(value)) {
    const position = cursor.accept('BEFORE', 'AFTER');
    const index = position
      ? type.values.indexOf(cursor.readString()) + Number(position === 'AFTER')
      : type.values.length;
    type.values.splice(index, 0, value);
  }
}

/** Defaults, checks and index conditions reference the enum value, not its label, so a rename updates them. */
function getExpressionsUsingType(replay: SqlReplay, type: string): SqlExpression[] {
  return [...replay.catalog.tables.values()].flatMap((table) => {
    const columns = table.columns.filter((column) => column.type === type || column.type === `${type}[]`);
    const conditions = [
      ...table.checks.map(({ test: condition }) => condition),
      ...table.keys.flatMap(getKeyExpressions),
    ];
    const related = conditions.filter((condition) =>
      columns.some(({ name }) => getReferencedColumns(condition).includes(name)),
    );
    return [...columns.flatMap((column) => column.default ?? []), ...related];
  });
}

function renameType({ catalog }: SqlReplay, oldName: string, name: string): void {
  const type = catalog.enums.get(oldName);
  catalog.enums.delete(oldName);
  if (type) catalog.enums.set(name, { ...type, name });
  for (const table of catalog.tables.values()) {
    for (const column of table.columns) {
      if (column.type === oldName || column.type === `${oldName}[]`)
        column.type = name + column.type.slice(oldName.length);
    }
  }
}

/** An expression also references the function itself, not its name. */
export function renameFunction({ catalog }: SqlReplay, cursor: TokenCursor): void {
  const oldName = cursor.readUnqualifiedName();
  cursor.readUntil('RENAME TO');
  if (!cursor.accept('RENAME TO')) return;
  const name = cursor.readName();
  for (const root of [...catalog.tables.values()].flatMap(getTableExpressions)) {
    for (const node of walkSqlExpression(root)) if (node.kind === 'call' && node.name === oldName) node.name = name;
  }
}

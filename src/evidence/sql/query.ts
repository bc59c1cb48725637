import { type CatalogColumn, type CatalogTable, createCatalogColumn } from '../schema/catalog.ts';
import { getTokenIdentifier, SqlParseError, TokenCursor } from './cursor.ts';
import { parseExpressionOrOpaque } from './expression.ts';
import type { SqlReplay } from './replay.ts';

const KEYWORDS_AFTER_FROM = [
  'WHERE',
  'GROUP',
  'HAVING',
  'WINDOW',
  'ORDER',
  'LIMIT',
  'UNION',
  'EXCEPT',
  'INTERSECT',
  'WITH',
];
const JOIN_KEYWORDS = ['LEFT', 'RIGHT', 'INNER', 'OUTER', 'FULL', 'CROSS', 'NATURAL', 'JOIN', 'ON', 'USING'];

/** Every name in a query, with and without its qualifier. */
export function getReferencedNames(replay: SqlReplay, { tokens, position, dialect }: TokenCursor): Set<string> {
  const names = tokens
    .slice(position)
    .map((token) =>
      token.kind === 'word' || token.kind === 'quoted' ? getTokenIdentifier(token, dialect) : token.key,
    );
  const referencedNames = new Set<string>();
  for (const [index, name] of names.entries()) {
    const isQualified = names[index - 1] === '.';
    const isSource = /^(?:from|join|[,(])$/i.test(names[index - (isQualified ? 3 : 1)] ?? '');
    const table = replay.resolveTableName(isQualified ? [names[index - 2] ?? '', name] : [name]);
    // A column or an alias may have the name of a table that the query does not read.
    if (!replay.catalog.getTable(table)) referencedNames.add(replay.catalog.foldCase(name));
    else if (isSource) referencedNames.add(replay.catalog.foldCase(table));
  }
  return referencedNames;
}

/** The columns that a query returns, as far as its select list shows them. `complete` is false where it does not. */
export function getQueryColumns(
  replay: SqlReplay,
  query: TokenCursor,
): { columns: CatalogColumn[]; complete: boolean } {
  try {
    let cursor = query;
    while (cursor.isAt('(')) cursor = cursor.readGroup();
    const at = replay.getLocation(cursor);
    const copyColumn = ({ name, type, values }: CatalogColumn): CatalogColumn =>
      createCatalogColumn(name, at, { type, values });
    if (cursor.accept('TABLE')) {
      const table = replay.catalog.getTable(replay.resolveTableName(cursor.readPath()));
      return { columns: table?.columns.map(copyColumn) ?? [], complete: table !== undefined };
    }
    cursor.readUntil('SELECT');
    cursor.expect('SELECT');
    if (cursor.accept('DISTINCT ON', 'DISTINCT', 'ALL') === 'DISTINCT ON') cursor.skip();
    const items = cursor.readUntil('FROM', ...KEYWORDS_AFTER_FROM).readItems();
    const sources = cursor.accept('FROM')
      ? readFromClause(replay, cursor.readUntil(...KEYWORDS_AFTER_FROM))
      : new Map<string, undefined>();
    const itemColumns = items.map((item) => getSelectItemColumns(replay, item, sources));
    return {
      columns: itemColumns.flatMap((columns) => columns?.map(copyColumn) ?? []),
      complete: !itemColumns.includes(null),
    };
  } catch (error) {
    if (error instanceof SqlParseError) return { columns: [], complete: false };
    throw error;
  }
}

/** By alias. A subquery or a function has no table. */
function readFromClause(replay: SqlReplay, from: TokenCursor): Map<string, CatalogTable | undefined> {
  const sources = new Map<string, CatalogTable | undefined>();
  while (!from.done) {
    from.accept('ONLY', 'LATERAL');
    const path = from.isAtName() ? from.readPath() : [];
    const derived = from.isAt('(');
    if (derived) from.skip();
    from.accept('AS');
    const alias = from.isAtName() && !from.isAt(...JOIN_KEYWORDS) ? from.readName() : (path.at(-1) ?? '');
    sources.set(
      replay.catalog.foldCase(alias),
      derived ? undefined : replay.catalog.getTable(replay.resolveTableName(path)),
    );
    from.readUntil(',', 'JOIN');
    from.accept(',', 'JOIN');
  }
  return sources;
}

function getSelectItemColumns(
  replay: SqlReplay,
  item: TokenCursor,
  sources: Map<string, CatalogTable | undefined>,
): CatalogColumn[] | null {
  const { tokens, dialect } = item;
  const [last, previousToken] = [tokens.at(-1), tokens.at(-2)];
  if (!last) return null;
  const qualifier =
    tokens[0] && tokens[1]?.key === '.' ? replay.catalog.foldCase(getTokenIdentifier(tokens[0], dialect)) : null;
  const tables = qualifier === null ? [...sources.values()] : [sources.get(qualifier)];
  if (last.key === '*') {
    return tables.every((table) => table?.unverifiedReason === null)
      ? tables.flatMap((table) => table?.columns ?? [])
      : null;
  }
  let value = parseExpressionOrOpaque(new TokenCursor(tokens, dialect));
  const aliased = value.kind === 'opaque' && (last.kind === 'word' || last.kind === 'quoted') && last.key !== 'END';
  if (aliased)
    value = parseExpressionOrOpaque(new TokenCursor(tokens.slice(0, previousToken?.key === 'AS' ? -2 : -1), dialect));
  const inner = value.kind === 'cast' ? value.args[0] : value;
  const implicitName =
    inner?.kind === 'column' || (inner?.kind === 'call' && dialect === 'postgres') ? inner.name : null;
  const name = aliased ? getTokenIdentifier(last, dialect) : implicitName;
  if (name === null) return null;
  const sourceColumn =
    value.kind === 'column'
      ? tables.flatMap((table) => (table && replay.catalog.getColumn(table, implicitName ?? '')) ?? [])[0]
      : undefined;
  const type = value.kind === 'cast' && dialect === 'postgres' ? value.name : (sourceColumn?.type ?? null);
  return [createCatalogColumn(name, replay.getLocation(item), { type, values: sourceColumn?.values ?? null })];
}

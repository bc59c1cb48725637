import type { SourceEvaluator } from '../code/evaluator.ts';
import { findFirstImport } from '../code/library-calls.ts';
import type { ImportedTechnology } from './index.ts';

/** Drivers that no manifest lists, because the language or an ORM brings them. */
const DRIVERS: Record<string, RegExp> = {
  PostgreSQL: /^psycopg2?$|\/gorm\/dialects\/postgres$/,
  MySQL: /\/gorm\/dialects\/mysql$/,
  SQLite: /^(sqlite3|(node|bun):sqlite)$|\/gorm\/dialects\/sqlite$/,
};

/** For a script that has no manifest. The file that creates the server is parsed in any case. */
const FRAMEWORKS: Record<string, RegExp> = {
  FastAPI: /^fastapi\.FastAPI$/,
  Flask: /^flask\.Flask$/,
  Streamlit: /^streamlit$/,
};

export const DRIVER_IMPORTS = Object.values(DRIVERS);

/** The first database and the first framework that the code imports. */
export function findImportedTechnologies(ev: SourceEvaluator): ImportedTechnology[] {
  const findFirstTechnology = (
    category: ImportedTechnology['category'],
    table: Record<string, RegExp>,
  ): ImportedTechnology[] => {
    for (const [name, pattern] of Object.entries(table)) {
      const importMatch = findFirstImport(ev, pattern);
      if (importMatch) return [{ name, category, version: null, file: importMatch.file, line: importMatch.line }];
    }
    return [];
  };
  return [...findFirstTechnology('database', DRIVERS), ...findFirstTechnology('framework', FRAMEWORKS)];
}

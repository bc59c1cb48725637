/** `UserProfile` and `APIKey` become `user_profile` and `api_key`. */
export function toSnakeCase(name: string): string {
  return name
    .replace(/([A-Z])(?=[A-Z][a-z])/g, '$1_')
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase();
}

export function capitalizeName(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

const IRREGULAR_PLURALS = [
  ['person', 'people'],
  ['child', 'children'],
  ['woman', 'women'],
  ['status', 'statuses'],
  ['alias', 'aliases'],
  ['movie', 'movies'],
  ['quiz', 'quizzes'],
  ['index', 'indices'],
  ['medium', 'media'],
  ['datum', 'data'],
  ['analysis', 'analyses'],
  ['series', 'series'],
  ['news', 'news'],
  ['equipment', 'equipment'],
  ['information', 'information'],
] as const;

/** The common English rules, by which Rails and Mongoose name tables. */
export function pluralizeWord(word: string): string {
  const irregular = IRREGULAR_PLURALS.find(
    ([singularForm, pluralForm]) => word.endsWith(singularForm) || word.endsWith(pluralForm),
  );
  if (irregular) return word.endsWith(irregular[0]) ? word.slice(0, -irregular[0].length) + irregular[1] : word;
  if (/(?:ss|x|ch|sh)$/.test(word)) return `${word}es`;
  return word.endsWith('s') ? word : `${word.replace(/([^aeiou])y$/, '$1ie')}s`;
}

export function singularizeWord(word: string): string {
  const irregular = IRREGULAR_PLURALS.find(([, pluralForm]) => word.endsWith(pluralForm));
  if (irregular) return word.slice(0, -irregular[1].length) + irregular[0];
  return word.replace(/ies$/, 'ys').replace(/(ss|x|ch|sh)es$|([^s])s$/, '$1$2');
}

export function getLastNameSegment(path: string): string {
  return path.split(/\.|::|\\/).at(-1) ?? path;
}

/** The same for `createdAt`, `created_at` and `CreatedAt`. */
export function normalizeIdentifier(name: string): string {
  return name.toLowerCase().replace(/[_-]/g, '');
}

/** A lookup table written as `key=value` pairs. */
export function parseKeyValuePairs(text: string): Map<string, string> {
  return new Map(text.split(/\s+/).map((pair) => pair.split('=') as [string, string]));
}

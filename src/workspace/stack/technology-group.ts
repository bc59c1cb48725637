/**
 * A technology's name and its indicators, separated by spaces. Within a category the earlier entry takes precedence. An
 * indicator is `kind:name`. The kind is an ecosystem, or `file` (a file name), `image` (a container image), `test` (an
 * import in tests), `engine` (a word in an ORM's configuration or the scheme of a database URL) or `step` (words in a
 * deployment step, joined by `+`). A name that ends in `*` is a prefix. A package marked `~` is evidence, but its
 * version is not the technology's.
 */
type TechnologyTable = Record<string, string>;

export interface TechnologyGroup {
  category: string;
  /** Distinguishes the groups of one category. */
  tier?: 'full' | 'server' | 'view' | 'native' | 'secondary';
  technologies: TechnologyTable;
}

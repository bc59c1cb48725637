import { escapeControlCharacters } from '../terminal/style.ts';

/** HTML that this program built. Anything else that is put into a template is escaped. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type HtmlContent = Markup | string | number | false | null | undefined | readonly HtmlContent[];

/** Builds markup from a template. A line break in the template and the indentation around it are dropped. */
export function html(template: TemplateStringsArray, ...values: HtmlContent[]): Markup {
  let source = '';
  for (const [index, part] of template.entries()) {
    source += (part.includes('\n') ? part.replace(/\n\s*/g, '') : part) + serializeContent(values[index]);
  }
  return new Markup(source);
}

export function joinContent(items: readonly HtmlContent[], separator: HtmlContent): HtmlContent {
  return items.flatMap((item, index) => (index === 0 ? [item] : [separator, item]));
}

function serializeContent(content: HtmlContent): string {
  if (content === false || content === null || content === undefined) return '';
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(serializeContent).join('');
  const text = String(content).split(/\r?\n/).map(escapeControlCharacters).join('\n');
  return text.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? '');
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

import { escapeXml } from '../../util/escape.js';
import { formatCount } from '../../util/wording.js';

/** HTML that needs no further escaping. */
export class Markup {
  constructor(readonly source: string) {}
}

type MarkupContent = Markup | string | number | false | undefined | readonly MarkupContent[];

/** A template tag that escapes every interpolated string, and formats numbers with thousands separators. */
export function html(literals: TemplateStringsArray, ...values: readonly MarkupContent[]): Markup {
  return new Markup(literals.map((literal, index) => literal + toSource(values[index])).join(''));
}

/** A CSS percentage. */
export function percent(part: number, whole: number): string {
  return `${whole > 0 ? Number(((100 * part) / whole).toFixed(2)) : 0}%`;
}

/** A link that changes the page's state. The script keeps the rest of that state. */
export function stateLink(key: string, value: string, content: MarkupContent): Markup {
  return html`<a href="#${new URLSearchParams({ [key]: value }).toString()}">${content}</a>`;
}

/** A colour legend. The keys of `titles` are the colours' CSS classes. */
export function legend(titles: Readonly<Record<string, string>>): Markup {
  const keys = Object.entries(titles).map(([colour, title]) => html`<span class="key ${colour}">${title}</span>`);
  return html`<p class="legend">${keys}</p>`;
}

function toSource(content: MarkupContent): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'string') return escapeXml(content);
  if (typeof content === 'number') return formatCount(content);
  return content ? content.map(toSource).join('') : '';
}

import { eastAsianWidth } from 'get-east-asian-width';
import type { Output, Style } from './terminal.js';

export interface Column {
  readonly title?: string;
  readonly style?: Style;
  readonly alignRight?: boolean;
}

type Rows = readonly (readonly string[])[];

const GAP = '  ';
const MIN_LAST_COLUMN_WIDTH = 12;
const NOT_LATIN = /[^\x20-\u02ff]/;

export function formatTable(output: Output, columns: readonly Column[], rows: Rows, indent = ''): string {
  return [...tableLines(output, columns, rows, indent)].join('\n');
}

/** Aligns rows under their titles. Only the last column is cut to fit: the others hold names, which must stay whole. */
export function* tableLines(output: Output, columns: readonly Column[], rows: Rows, indent = ''): Generator<string> {
  const titles = columns.map(({ title }) => title ?? '');
  const last = columns.length - 1;
  const widths = columns.map((column, index) => {
    if (index === last && !column.alignRight) return 0;
    return rows.reduce((widest, row) => Math.max(widest, widthOf(row[index] ?? '')), widthOf(titles[index] ?? ''));
  });
  const room = widths.slice(0, last).reduce((left, width) => left - width - GAP.length, output.width - indent.length);
  // Where names alone fill the line, the last column is left out rather than wrapped.
  const shown = room < MIN_LAST_COLUMN_WIDTH && !columns[last]?.alignRight ? columns.slice(0, last) : columns;

  const formatRow = (row: readonly string[], rowStyle?: Style): string =>
    shown.reduce((line, column, index) => {
      const isCut = index === last && !column.alignRight;
      const cell = isCut ? cut(row[index] ?? '', room) : (row[index] ?? '');
      const style = rowStyle ?? column.style;
      const painted = style ? output.paint(style, cell) : cell;
      const padding = isCut ? '' : ' '.repeat((widths[index] ?? 0) - widthOf(cell));
      const longer = line + (index > 0 ? GAP : '') + (column.alignRight ? padding + painted : painted + padding);
      // Trimming copies the line, so it is left for lines that need it.
      return index === shown.length - 1 && (cell === '' || padding !== '') ? longer.trimEnd() : longer;
    }, indent);
  if (titles.some(Boolean)) yield formatRow(titles, 'bold');
  for (const row of rows) yield formatRow(row);
}

function widthOf(text: string): number {
  return NOT_LATIN.test(text)
    ? [...text].reduce((width, character) => width + characterWidth(character), 0)
    : text.length;
}

function characterWidth(character: string): number {
  return /[\p{Mn}\p{Cf}]/u.test(character) ? 0 : eastAsianWidth(character.codePointAt(0) ?? 0);
}

function cut(text: string, room: number): string {
  if (text.length * 2 <= room || widthOf(text) <= room) return text;
  let kept = '';
  let width = 1;
  for (const character of text) {
    width += widthOf(character);
    if (width > room) break;
    kept += character;
  }
  return `${kept}…`;
}

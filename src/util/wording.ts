/** Formats `12345` as `12,345`. It avoids `toLocaleString`, whose first call takes milliseconds to load locale data. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

/** `a, b, c and 4 more`. */
export function listSome(names: readonly string[], maxNames: number): string {
  const shown = names.slice(0, maxNames).join(', ');
  return names.length > maxNames ? `${shown} and ${formatCount(names.length - maxNames)} more` : shown;
}

/** The first lines, and one more that counts the rest. */
export function firstLines(lines: readonly string[], maxLines: number): string[] {
  const more = lines.length > maxLines ? [`and ${formatCount(lines.length - maxLines)} more`] : [];
  return [...lines.slice(0, maxLines), ...more];
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 12);
}

/** Text on one line, with each run of white space or control characters as one space. */
export function oneLine(text: string): string {
  // A lone space is the usual case, and replacing it with itself would copy the whole text.
  return text.replace(/[\s\x00-\x1f\x7f-\x9f]{2,}|[^\S ]|[\x00-\x1f\x7f-\x9f]/g, ' ').trim();
}

/** Cuts text to about `length` characters at the end of a word, and marks the cut. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  const space = text.lastIndexOf(' ', length);
  // Chinese and Japanese have no spaces: there, any character ends a word.
  const end = space > length / 2 || (space > 0 && text.charCodeAt(length) < 0x2e80) ? space : length;
  return `${text.slice(0, end).replace(/[\ud800-\udbff,;:]$/, '')}…`;
}

/** Joins the blocks that have any text, with a blank line between. */
export function paragraphs(blocks: readonly (string | false | undefined)[]): string {
  return blocks.filter(Boolean).join('\n\n');
}

/** Formats JSON for a file: indented, and with a final newline. */
export function printJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** A frontmatter line and its role. Lines are classified without a parser, so that this works on broken YAML too. */
export type Line = { readonly text: string } & (
  | { readonly role: 'key'; readonly key: string; readonly inline: string }
  | { readonly role: 'blank' | 'comment' | 'item' | 'continuation' | 'prose' }
);

/** Keys whose value is a sentence, in which `: ` and ` #` are only punctuation. */
export const PROSE_KEYS: ReadonlySet<string> = new Set(['description', 'when_to_use', 'summary', 'title']);

/** Keys that are recognised even with capitals or without a space after the colon. */
export const KNOWN_KEYS: ReadonlySet<string> = new Set([
  ...PROSE_KEYS,
  ...`name skills templates context license version author compatibility metadata tags category feature status
      tools model color allowed-tools argument-hint user-invocable disable-model-invocation`.split(/\s+/),
]);

export const BLOCK_SCALAR_HEADER = /^[|>][-+\d]{0,2}(?:\s+#.*)?$/;

const KEY_LINE = /^(["']?)([\p{L}\p{N}_$][\p{L}\p{N}_$. /-]{0,63})\1[:：](.*)$/su;
// The same for ASCII keys. Each Unicode class takes about a millisecond to compile.
const ASCII_KEY_LINE = /^(["']?)([\w$][\w$. /-]{0,63})\1[:：](.*)$/s;
const STRAY_INDENTED_KEY =
  /^\s+(?:(?:name|model|license|disable-model-invocation): *\S+\s*$|(?:description|skills|templates):)/i;
const LEAD_IN = /^(?:user|assistant|User|Assistant|Context|Examples?|Notes?|Triggers?)$/;

export function classifyLines(texts: readonly string[]): Line[] {
  const closingTags = findClosingTags(texts);
  const lines: Line[] = [];
  let current: { key: string; inline: string } | undefined;
  const seenKeys = new Set<string>();
  let spanEnd = -1;

  for (const [index, text] of texts.entries()) {
    const line: Line = index <= spanEnd ? { role: 'continuation', text } : classifyLine(text, current, seenKeys);
    lines.push(line);
    if (line.role === 'key') {
      current = { key: line.key, inline: /^#(?:\s|$)|^\[\]$/.test(line.inline) ? '' : line.inline };
      seenKeys.add(line.key);
      spanEnd = endOfQuote(line.inline, texts, index);
    }
    if (current && PROSE_KEYS.has(current.key.toLowerCase())) {
      spanEnd = Math.max(spanEnd, endOfTag(text, closingTags, index));
    }
  }
  return lines;
}

function splitKey(text: string): { key: string; inline: string } | undefined {
  const [, , typedKey, rest] = ASCII_KEY_LINE.exec(text) ?? KEY_LINE.exec(text) ?? [];
  if (typedKey === undefined || rest === undefined) return undefined;
  const key = typedKey.trimEnd();
  return /^\S/.test(rest) && !KNOWN_KEYS.has(key.toLowerCase()) ? undefined : { key, inline: rest.trim() };
}

function classifyLine(
  text: string,
  current: { key: string; inline: string } | undefined,
  seenKeys: ReadonlySet<string>,
): Line {
  if (text.trim() === '') return { role: 'blank', text };
  if (text.startsWith('#')) return { role: 'comment', text };
  if (/^-(?:\s|$)/.test(text)) return { role: current?.inline === '' ? 'item' : 'prose', text };
  const isIndented = /^\s/.test(text);
  const canHoldLines = current?.inline === '' || /^[|>{[&]/.test(current?.inline ?? '');
  if (isIndented && (canHoldLines || !STRAY_INDENTED_KEY.test(text))) return { role: 'continuation', text };
  const pair = splitKey(text.trimStart());
  if (isIndented && (!pair || seenKeys.has(pair.key))) return { role: 'continuation', text };
  return pair && !continuesProse(pair.key, current?.key) ? { role: 'key', text, ...pair } : { role: 'prose', text };
}

/** After `description:`, an unindented `Use when: …` or `user: …` is more of the description. */
function continuesProse(key: string, currentKey: string | undefined): boolean {
  if (currentKey === undefined || !PROSE_KEYS.has(currentKey) || KNOWN_KEYS.has(key.toLowerCase())) return false;
  return LEAD_IN.test(key) || (key.includes(' ') && / \p{Ll}/u.test(key));
}

/** The index of the line that closes a quoted value, or -1 when the next quote does not end a line. */
function endOfQuote(inline: string, texts: readonly string[], start: number): number {
  const quote = inline[0];
  if (quote !== '"' && quote !== "'") return -1;
  for (let index = start; index < texts.length; index++) {
    const text = index === start ? inline.slice(1) : (texts[index] ?? '');
    const bare = text.replace(quote === '"' ? /\\./g : /''/g, '').trimEnd();
    if (bare.includes(quote)) return bare.indexOf(quote) === bare.length - 1 ? index : -1;
  }
  return -1;
}

/** Maps each tag name to the indexes of the lines that close it, in descending order. */
function findClosingTags(texts: readonly string[]): Map<string, number[]> {
  const closings = new Map<string, number[]>();
  for (let index = texts.length - 1; index >= 0; index--) {
    if (!texts[index]?.includes('</')) continue;
    for (const [, tag = ''] of texts[index]?.matchAll(/<\/([\w-]+)>/g) ?? []) {
      closings
        .set(tag, closings.get(tag) ?? [])
        .get(tag)
        ?.push(index);
    }
  }
  return closings;
}

/**
 * The last line of any tag opened on this line, or -1. Descriptions hold `<example>` blocks whose lines look like keys.
 */
function endOfTag(text: string, closings: ReadonlyMap<string, number[]>, index: number): number {
  let end = -1;
  for (const [, tag = ''] of closings.size > 0 ? text.matchAll(/<([\w-]+)>/g) : []) {
    const lines = closings.get(tag) ?? [];
    while ((lines.at(-1) ?? index) < index) lines.pop();
    end = Math.max(end, lines.at(-1) ?? -1);
  }
  return end;
}

/** Removes the first line's indent from every line that has it. */
export function dedent(texts: readonly string[]): readonly string[] {
  const indent = /^\s*/.exec(texts.find((text) => /^\s*[^\s#]/.test(text)) ?? '')?.[0];
  return indent ? texts.map((text) => (text.startsWith(indent) ? text.slice(indent.length) : text)) : texts;
}

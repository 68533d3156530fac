import { oneLine } from '../../util/wording.js';
import { BLOCK_SCALAR_HEADER } from './lines.js';

const WINDOWS_PATH = /\b[A-Za-z]:\\(?!n[^a-z])[^\\"\s]/;
const YAML_NULL = /^(?:|~|null)$/i;

/**
 * Reads a prose value as its author meant it. The YAML result (`parsed`) is used only for deliberate YAML syntax such
 * as quotes, because in plain text YAML drops everything after ` #` and rejects `: `.
 */
export function readProse(lines: readonly string[], parsed: unknown): string | null {
  const written = lines.filter((line, index) => index === 0 || !/^#(?!# )/.test(line)).map((line) => line.trim());
  const [first = '', ...rest] = written.filter(Boolean);
  const text = [first, ...rest].join(' ').trim();

  if (BLOCK_SCALAR_HEADER.test(first)) {
    const isIndented = lines.slice(1).every((line) => /^(?:[\s#]|$)/.test(line));
    return typeof parsed === 'string' && isIndented ? parsed : rest.join(' ');
  }
  if (/^[|>][-+]? /.test(first) && rest.length > 0) return text.replace(/^\S+ /, '');
  if (/^["']/.test(first)) {
    const lostBackslashes = first.startsWith('"') && hasPlainBackslash(text);
    return typeof parsed === 'string' && !lostBackslashes && !/^(["'])[^"']*\1\s+#\S/.test(text)
      ? parsed
      : unquote(text);
  }
  if (typeof parsed === 'string' && /^(?:\*[\w-]+$|&[\w-]+ ["'|>]|!!str )/.test(text)) return parsed;
  if (lines[0] === '' && first.startsWith('- ')) {
    return [first, ...rest].map((item) => unquote(item.replace(/^- +/, ''))).join(' ');
  }
  return YAML_NULL.test(text) || /^#(?:\s|$)/.test(text) ? null : text;
}

export function isSameProse(text: string | null, parsed: unknown): boolean {
  if (text === parsed) return true;
  return parsed !== undefined && typeof parsed !== 'object' ? oneLine(text ?? '') === oneLine(String(parsed)) : false;
}

/** Removes quotes that were meant to wrap the whole text, and keeps those that are part of it. */
export function unquote(text: string): string {
  const quote = text[0];
  if (quote !== '"' && quote !== "'") return text;
  const isWrapped = text.length > 1 && text.endsWith(quote);
  const inner = text.slice(1, isWrapped ? -1 : undefined);
  const bare = inner.replace(quote === '"' ? /\\"/g : /''|(?<=\p{L})'(?=\p{L})/gu, '');
  const innerQuotes = bare.split(quote).length - 1;
  // In `"Ready" or "set"`, the first quote is closed long before the end.
  const closesEarly = innerQuotes > 0 && /\S/.test(bare[bare.indexOf(quote) - 1] ?? ' ');
  if (closesEarly && (!isWrapped || innerQuotes % 2 === 0)) return text;
  if (quote === "'") return inner.replaceAll("''", "'");
  return inner.replace(hasPlainBackslash(inner) ? /\\(")/g : /\\(["\\n])/g, (_, escaped: string) =>
    escaped === 'n' ? '\n' : escaped,
  );
}

/** Whether a backslash belongs to a path or command. Nobody intends an escape such as `\a` or `\f` in a description. */
function hasPlainBackslash(text: string): boolean {
  return WINDOWS_PATH.test(text) || /\\[abefrtv0NLP]/.test(text.replace(/\\\\|\\r\\n/g, ''));
}

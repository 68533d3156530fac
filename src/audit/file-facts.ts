import { isUtf8 } from 'node:buffer';
import { decodeText } from '../fs/decode.js';
import { isMarkdown } from '../items/kinds.js';
import type { MarkdownLine } from '../text/markdown.js';
import { markdownLines } from '../text/markdown.js';
import { oneLine } from '../util/wording.js';
import type { Finding } from './fact.js';
import { finding } from './fact.js';
import { hostsInCode, hostsInProse } from './hosts.js';
import type { Statement } from './text-facts.js';
import { lineFinder, statementsOf, textFacts } from './text-facts.js';

const SCRIPT_NAME =
  /\.(?:sh|bash|zsh|fish|ps1|psm1|bat|cmd|vbs|py|rb|pl|r|[cm]?js|applescript)$|(?:^[^/]*|(?:^|\/)(?:scripts?|bin|hooks)\/.*)\.(?:[cm]?ts|php|lua|go|swift)$/i;
/** Pictures, fonts, sound and documents hold no program that an agent would start. */
const MEDIA_NAME =
  /\.(?:png|jpe?g|gif|webp|avif|ico|icns|bmp|tiff?|[ot]tf|woff2?|eot|pdf|mp[34]|wav|ogg|webm|mov|docx|xlsx|pptx|od[tsp])$/i;
const PROGRAM_START = /^(?:\x7fELF|MZ|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe|\0asm|#!)/;
const COMMENT_START =
  /`[^`\n]{0,500}`|<!--|^\[[^\]\n]{1,40}\]: (?:#|<>) (.*)|<\w{1,20} [^<>]{0,200}(?:display: ?none|visibility: ?hidden|\bhidden(?=[ >]))[^<>]{0,200}>(?:\s{0,40}<\w[^<>]{0,200}>){0,6}([^<]{1,2000})/gm;
const DIRECTIVE =
  /^(?:markdownlint|prettier|vale|cspell|spell-?checker|textlint|lint|SPDX|mdformat)\b\S*(?: \S+){0,3}$|^\S{0,24}$/i;

/** What a file holds, wherever it lies. `name` is its path from its item or plugin. */
export function fileFacts(name: string, bytes: Buffer | undefined): Finding[] {
  if (!bytes) return [finding('binary', `${name}, which could not be read`, 1)];
  const isProgram = PROGRAM_START.test(bytes.toString('latin1', 0, 4));
  const isMedia = MEDIA_NAME.test(name) && !isProgram && !isUtf8(bytes);
  const text = isMedia ? undefined : decodeText(bytes)?.text;
  if (text === undefined) return isMedia ? [] : [finding('binary', name, 1)];

  const statements = statementsOf(text.split('\n'));
  const common = textFacts(text, statements);
  if (isMarkdown(name)) return [...common, ...markdownFacts(text, statements)];
  if (SCRIPT_NAME.test(name) || text.startsWith('#!'))
    return [finding('script', name, 1), ...common, ...hostsInCode(withoutDocstrings(statements))];
  return [...common, ...statements.flatMap(hostsInProse)];
}

function withoutDocstrings(statements: readonly Statement[]): Statement[] {
  let isInside = false;
  return statements.filter(({ text }) => {
    const wasInside = isInside;
    if ((text.match(/"{3}/g)?.length ?? 0) % 2 === 1) isInside = !isInside;
    return !wasInside;
  });
}

function markdownFacts(text: string, statements: readonly Statement[]): Finding[] {
  const lines = [...markdownLines(text)];
  const blocks: Statement[][] = [];
  const found: Finding[] = [];
  for (const statement of statements) {
    if (!lines[statement.line - 1]?.isCode) found.push(...hostsInProse(statement));
    else if (/^\s*(?:```|~~~)/.test(statement.text)) blocks.push([]);
    else blocks.at(-1)?.push(statement);
  }
  return [
    ...found,
    ...blocks.flatMap(hostsInCode),
    ...commentsIn(lines.map(({ text, isCode }) => (isCode ? '' : text)).join('\n'), lines),
  ];
}

/** A comment that opens in prose hides whatever follows, code too. */
function commentsIn(prose: string, lines: readonly MarkdownLine[]): Finding[] {
  const lineAt = lineFinder(prose);
  const found: Finding[] = [];
  const pattern = new RegExp(COMMENT_START);
  for (let match = pattern.exec(prose); match; match = pattern.exec(prose)) {
    const line = lineAt(match.index);
    let hidden = match[1] ?? match[2] ?? '';
    if (match[0] === '<!--') {
      const close = prose.indexOf('-->', match.index);
      const end = close < 0 ? prose.length : close;
      const code = lines.slice(line, lineAt(end)).filter(({ isCode }) => isCode);
      hidden = [prose.slice(pattern.lastIndex, end), ...code.map(({ text }) => text)].join(' ');
      pattern.lastIndex = end;
    }
    const words = oneLine(hidden);
    const isDirective = words.length < 80 && DIRECTIVE.test(words) && !/\p{Lo}/u.test(words);
    if (!isDirective) found.push(finding('hidden-comment', words, line));
  }
  return found;
}

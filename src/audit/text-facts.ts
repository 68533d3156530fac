import { invisibleRuns } from '../text/invisible.js';
import { KEY_PATTERNS } from '../text/keys.js';
import { once } from '../util/collections.js';
import { sha256 } from '../util/sha256.js';
import { plural } from '../util/wording.js';
import type { Finding } from './fact.js';
import { finding } from './fact.js';

// Facts that any text may hold. Every quantifier is bounded, since the text is a stranger's.

const DOWNLOAD = String.raw`\b(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)(?:\.exe)?\s`;
const DOWNLOAD_HINT = /curl|wget|iwr|irm|Invoke-|DownloadString/i;
const SHELL = String.raw`(?:[\w/]{0,20}\/)?(?:env\s)?(?:(?:ba|z|da|k|fi|pw|t?c)?sh|powershell|"?\$\{?SHELL\}?"?)`;
const AS_USER = String.raw`(?:(?:sudo|doas)(?:\s-[ug]\s\w{1,32}|\s--?[\w=-]{1,20}){0,3}\s{1,3})?(?:env\s)?(?:\w{1,40}=\S{0,80}\s){0,4}`;
const LANGUAGE = String.raw`(?:python[\d.]{0,5}|node|ruby|perl|php)`;
const INTERPRETER = String.raw`${LANGUAGE}(?=\s{0,3}(?:$|-(?:\s|$)|[;&)"'\x60]))`;
const PIPES = [
  `${DOWNLOAD}(?:[^|\`]{1,500}\\|){1,3}?\\s{0,8}${AS_USER}(?:${SHELL}(?![\\w.-])|iex\\b|Invoke-Expression|${INTERPRETER})`,
  String.raw`(?:(?<![\w/])${SHELL}|\b${LANGUAGE}|\bsource|\beval|(?<![^\s;&\x60])\.)\s{1,3}(?:-\w{1,3}\s{1,3})?["']?[<$]\(\s?(?:[\w/]{0,20}\/)?${DOWNLOAD}[^)]{1,500}\)`,
  String.raw`\b(?:iex|Invoke-Expression)\b[^;|]{0,120}?(?:DownloadString\(|${DOWNLOAD})[^;|\x60]{1,300}`,
].map((source) => new RegExp(source, 'gi'));

const CREDENTIAL_FILE =
  /(?<![\w.-])(?:\.ssh\/(?!config|known_hosts|authorized_keys|[\w.*-]{1,40}\.pub)[\w*-]{0,40}|\.ssh(?![\w/(.-])|id_(?:rsa|dsa|ecdsa|ed25519)(?![\w.]\w)|\.aws\/credentials|\.(?:netrc|pypirc|npmrc|pgpass|git-credentials|gnupg|vault-token)\b|\.docker\/config\.json|\.kube\/config|\.config\/(?:gcloud|gh\/hosts\.yml)|\.codex\/auth\.json|\.?credentials\.json|\/etc\/shadow|login\.keychain|(?<![)\]}>*\\])\.env(?:\.(?:local|production|prod))?(?![\w([/-]|\.\w))/g;

const SECRET_NAME = String.raw`((?:[A-Z][A-Z\d]{0,30}_){0,6}(?:(?:API|SECRET|ACCESS|PRIVATE|AUTH|SIGNING|ENCRYPTION|ROLE|MASTER)_?KEY(?:_ID)?|(?<=_)(?<!(?:PUBLIC|PUBLISHABLE|PROJECT|ISSUE|CACHE|SORT|PRIMARY|PARTITION|IDEMPOTENCY|ANON|SITE|SPACE)_)(?:KEY|PASS)|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS|PAT))(?![\w-])`;
const SECRET_VARIABLE = new RegExp(
  String.raw`(?:\$\{?(?:env:)?|%|\b(?:env|secrets)\.|\b(?:environ(?:\.get)?|[gG]et[eE]nv|env(?:::var|\.get)?|ENV(?:\.fetch)?)\s?[[(]\s?["']|\bexport\s|(?<![^\s])(?=[A-Z\d]{1,30}_[A-Z\d_]{1,60}=[^\s=])|\x60(?=[A-Z\d]{1,30}_))${SECRET_NAME}`,
  'g',
);
const PLACEHOLDER = /^(?:YOUR|MY|EXAMPLE|INVALID|MISSING|EXPIRED|MAX|MIN|EOS|BOS|PAD|CLS|SEP|MASK|UNK|NEXT_PAGE|PAGE)_/;

const BLOB = /(?<![\w+/=])(?:[A-Za-z\d+/]{120,}|(?:[A-Za-z\d+/]{60,76}\n[ \t]{0,8}){2,}[A-Za-z\d+/]+)={0,2}/g;
const MEDIA_URI = /data:(?:image|font|audio|video|application\/(?:x-)?font)[\w/+.;=-]{0,60},$/;
const SAMPLE_KEY = /example|sample|xxxx|your|test|fake|dummy|12345|abcde|(\w)\1{5}/i;
/** Joiners shape some scripts and emoji, so they count only in runs or between Latin letters. */
const ZERO_WIDTH =
  /(?:[\u200b-\u200d\u2060-\u2064\ufeff]|[\ufe00-\ufe0f]|[\u{e0100}-\u{e01ef}]){3,}|(?<=[A-Za-z])[\u200b-\u200d\u2060-\u2064\ufeff]{1,2}(?=[A-Za-z])/gu;

/** A command, with the lines that continue it. */
export interface Statement {
  readonly text: string;
  readonly line: number;
}

export function statementsOf(lines: readonly string[]): Statement[] {
  const statements: { text: string; line: number }[] = [];
  for (const [at, text] of lines.entries()) {
    const last = statements.at(-1);
    const previous = lines[at - 1] ?? '';
    // A table's row ends in a bar too.
    const continues = previous.endsWith('\\') || (previous.endsWith('|') && !previous.trimStart().startsWith('|'));
    if (last && continues && last.text.length < 4000) last.text = `${last.text.replace(/\\$/, '')} ${text.trim()}`;
    else statements.push({ text, line: at + 1 });
  }
  return statements;
}

export function textFacts(text: string, statements: readonly Statement[]): Finding[] {
  const lineAt = lineFinder(text);
  // A hint is a part that every match must have. Most texts lack it, and it is much quicker to look for.
  const matches = (pattern: RegExp, hint = true): RegExpExecArray[] => (hint ? [...text.matchAll(pattern)] : []);
  return [
    ...(DOWNLOAD_HINT.test(text) ? statements.flatMap(pipesIn) : []),
    ...matches(CREDENTIAL_FILE).map(({ 0: name, index }) => finding('credential-file', name, lineAt(index))),
    ...matches(SECRET_VARIABLE, /KEY|PASS|TOKEN|SECRET|CREDENTIALS|PAT\b/.test(text)).flatMap(
      ({ 1: name = '', index }) => (PLACEHOLDER.test(name) ? [] : finding('secret-variable', name, lineAt(index))),
    ),
    ...matches(BLOB, hasLongWord(text, 60)).flatMap((match) =>
      isEncoded(match, text) ? blobOf(match[0], lineAt(match.index)) : [],
    ),
    ...invisibleRuns(text).map(({ what, line }) => finding('invisible-text', what, line)),
    ...matches(ZERO_WIDTH, /[\ufe00-\ufeff\u200b-\u2064\udb40]/.test(text)).map(({ 0: run, index }) =>
      finding(
        'invisible-text',
        `${plural([...run].length, 'character')} of no width, from U+${run.codePointAt(0)?.toString(16).toUpperCase()}`,
        lineAt(index),
      ),
    ),
    ...keysIn(text).map(({ name, index }) => finding('embedded-key', name, lineAt(index))),
  ];
}

/** Without an address, it is talk about such commands. */
function pipesIn({ text, line }: Statement): Finding[] {
  if (!DOWNLOAD_HINT.test(text)) return [];
  const commands = PIPES.flatMap((pipe) => text.match(pipe) ?? []);
  return commands
    .filter((command) => /\w\.\w|:\/\/\w|\$\{?\w/.test(command))
    .map((command) => finding('pipe-to-shell', command, line));
}

/** Whether it has a run of this many characters from `+` upwards, as all those of base64 are. */
function hasLongWord(text: string, length: number): boolean {
  for (let start = 0; start + length <= text.length; ) {
    let end = start + length - 1;
    while (end >= start && text.charCodeAt(end) > 0x2a) end--;
    if (end < start) return true;
    start = end + 1;
  }
  return false;
}

/** A sequence of DNA or a row of one letter is long too. */
function isEncoded({ 0: run, index }: RegExpExecArray, text: string): boolean {
  const isMixed = [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(run)) && run.split('/').length < run.length / 12;
  const isHex = run.length > 256 && /^[\da-f\s]+$/i.test(run) && /\d/.test(run);
  return (isMixed || isHex) && !MEDIA_URI.test(text.slice(Math.max(0, index - 80), index));
}

function blobOf(run: string, line: number): Finding {
  return finding(
    'encoded-blob',
    `${plural(run.length, 'character')}, from ${run.slice(0, 8)}… #${sha256(run).slice(0, 8)}`,
    line,
  );
}

function keysIn(text: string): { name: string; index: number }[] {
  return Object.entries(KEY_PATTERNS).flatMap(([name, { source }]) =>
    [...text.matchAll(new RegExp(source, 'g'))].flatMap(({ 0: start, index }) => {
      const rest = text.slice(index + start.length, index + start.length + 200);
      const isBlock = start.startsWith('-');
      const key = isBlock ? /^(?:\s|\\n)+([A-Za-z\d+/]{40,})/.exec(rest)?.[1] : start + /^[\w-]*/.exec(rest)?.[0];
      return key === undefined || (!isBlock && SAMPLE_KEY.test(key))
        ? []
        : { name: `${name}${isBlock ? '' : `, ${key.slice(0, 8)}…`} #${sha256(key).slice(0, 8)}`, index };
    }),
  );
}

/** Gives the line of a position in a text. */
export function lineFinder(text: string): (index: number) => number {
  const starts = once(() => [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)]);
  return (index) => {
    let [low, high] = [0, starts().length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts()[middle] ?? 0) <= index) low = middle;
      else high = middle;
    }
    return high;
  };
}

import { isUtf8 } from 'node:buffer';
import { sharedEnds } from '../util/collections.js';

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';

export interface DecodedText {
  /** With `\n` line ends and no byte order mark. */
  readonly text: string;
  readonly encoding: Encoding;
  readonly hasByteOrderMark: boolean;
  readonly lineEnd: '\n' | '\r\n';
}

const MAX_SNIFFED_BYTES = 1024;

// Node 20's TextDecoder reads windows-1252 as Latin-1, which loses these 32 characters.
const WINDOWS_1252_HIGH = '€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ';
const UTF8_SEQUENCE_OR_STRAY_BYTE =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Detects the encoding and decodes the bytes. Returns undefined for binary data. */
export function decodeText(bytes: Buffer): DecodedText | undefined {
  const encoding = sniffUtf16(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  const zero = encoding.startsWith('utf-16') ? -1 : bytes.indexOf(0);
  // Decoding a large binary file would take seconds, so zeros that are not mere padding are looked for first.
  if (zero >= 0 && bytes.subarray(zero).some((byte) => byte !== 0 && byte !== 0x1a))
    return decodeWithAppendedUtf16(bytes);
  const raw = withoutPadding(decodeAs(encoding, bytes));
  if (raw.includes('\0')) return decodeWithAppendedUtf16(bytes);
  const unmarked = raw.replace(/^(?:\ufeff|ï»¿)+/, '');
  const hasReturns = unmarked.includes('\r');
  return {
    text: hasReturns ? unmarked.replace(/\r\r?\n|\r/g, '\n') : unmarked,
    encoding,
    hasByteOrderMark: unmarked.length < raw.length,
    lineEnd: hasReturns && unmarked[unmarked.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n',
  };
}

function sniffUtf16(bytes: Buffer): Encoding | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  if (bytes[0] !== 0 && bytes[1] !== 0) return undefined;
  // Without a byte order mark, UTF-16 is recognised by the zero byte in each Latin letter.
  const head = bytes.subarray(0, MAX_SNIFFED_BYTES);
  const zerosAt = (parity: number): number => head.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) < head.length / 4 || Math.min(even, odd) > head.length / 32) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

function decodeAs(encoding: Encoding, bytes: Buffer): string {
  switch (encoding) {
    case 'utf-8':
      return bytes.toString('utf8');
    case 'utf-16le':
      return bytes.toString('utf16le');
    case 'utf-16be':
      return Buffer.from(bytes.subarray(0, bytes.length & ~1))
        .swap16()
        .toString('utf16le');
    case 'windows-1252':
      return decodeMixed(bytes.toString('latin1'));
  }
}

/** Decodes each byte sequence separately, since the usual case is UTF-8 with a few pasted Windows-1252 characters. */
function decodeMixed(bytes: string): string {
  const sequences = bytes.match(UTF8_SEQUENCE_OR_STRAY_BYTE) ?? [];
  const isMostlyUtf8 = sequences.filter(({ length }) => length > 1).length > sequences.length * 0.8;
  return bytes.replace(UTF8_SEQUENCE_OR_STRAY_BYTE, (sequence) => {
    const piece = Buffer.from(sequence, 'latin1');
    // Windows-1252 text such as `É”` can be valid UTF-8 by chance, but rarely as a Latin letter, punctuation or emoji.
    if (isUtf8(piece) && (isMostlyUtf8 || /^[\xc2-\xc5\xe2\xef\xf0]/.test(sequence))) return piece.toString('utf8');
    return [...piece].map((byte) => WINDOWS_1252_HIGH[byte - 0x80] ?? String.fromCharCode(byte)).join('');
  });
}

/** Windows PowerShell's `>>` appends UTF-16 to a file of any encoding. */
function decodeWithAppendedUtf16(bytes: Buffer): DecodedText | undefined {
  const start = bytes.indexOf(0) - 1;
  const tail = bytes.subarray(start);
  if (start <= 0 || tail.length % 2 === 1 || sniffUtf16(tail) !== 'utf-16le') return undefined;
  const [head, appended] = [decodeText(bytes.subarray(0, start)), tail.toString('utf16le')];
  if (!head?.text.includes('\n') || !appended.endsWith('\r\n') || appended.includes('\0')) return undefined;
  return { ...head, text: head.text + appended.replaceAll('\r\n', '\n') };
}

/** DOS tools end a file with Ctrl-Z, and an interrupted save can leave zeros. */
function withoutPadding(text: string): string {
  let end = text.length;
  while (end > 0 && (text[end - 1] === '\0' || text[end - 1] === '\x1a')) end--;
  return text.slice(0, end);
}

/** Encodes text with the encoding, byte order mark and line ends of the file that it replaces. */
export function encodeLike({ encoding, hasByteOrderMark, lineEnd }: DecodedText, text: string): Buffer {
  const written = (hasByteOrderMark ? '\ufeff' : '') + text.replaceAll('\n', lineEnd);
  if (encoding === 'utf-16le') return Buffer.from(written, 'utf16le');
  if (encoding === 'utf-16be') return Buffer.from(written, 'utf16le').swap16();
  if (encoding === 'utf-8') return Buffer.from(written);
  const legacy = written.replace(/[^\0-\xff]/g, (mark) => {
    return WINDOWS_1252_HIGH.includes(mark) ? String.fromCharCode(0x80 + WINDOWS_1252_HIGH.indexOf(mark)) : mark;
  });
  return /[^\0-\xff]/.test(legacy) ? Buffer.from(written) : Buffer.from(legacy, 'latin1');
}

/** Encodes an edited version of a file. Lines before and after the edit keep their bytes, even mixed line ends. */
export function editedBytes(original: Buffer, text: string): Buffer {
  const decoded = decodeText(original);
  if (!decoded) return Buffer.from(text);
  const raw = original.toString('latin1');
  const mark = /^(?:ï»¿)*/.exec(raw)?.[0] ?? '';
  const rawLines = raw.slice(mark.length).split(/(?<=\n|\r(?!\r?\n))/);
  const [before = [], after = []] = [decoded.text, text].map((whole) => whole.split(/(?<=\n)/));
  if (raw.includes('\0') || rawLines.length !== before.length) return encodeLike(decoded, text);

  const { head, tail } = sharedEnds(before, after);
  const kept = (from: number, to?: number): Buffer => Buffer.from(rawLines.slice(from, to).join(''), 'latin1');
  const middle = encodeLike({ ...decoded, hasByteOrderMark: false }, after.slice(head, after.length - tail).join(''));
  return Buffer.concat([Buffer.from(mark, 'latin1'), kept(0, head), middle, kept(rawLines.length - tail)]);
}

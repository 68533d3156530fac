import { isUtf8 } from 'node:buffer';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';

export interface DecodedText {
  /** With `\n` line ends and no byte order mark. */
  readonly text: string;
  readonly encoding: Encoding;
  readonly hasByteOrderMark: boolean;
  readonly lineEnd: '\n' | '\r\n';
}

const SNIFFED_BYTES = 1024;

// Node 20's TextDecoder reads windows-1252 as Latin-1, which loses these 32 characters.
const WINDOWS_1252_HIGH = '€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ';
const UTF8_SEQUENCE_OR_STRAY_BYTE =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Reads bytes as the text that their author saw. Undefined for binary data. */
export function decodeText(bytes: Buffer): DecodedText | undefined {
  const encoding = sniffUtf16(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  const raw = withoutPadding(decodeAs(encoding, bytes));
  if (raw.includes('\0')) return undefined;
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
  // Without a mark, UTF-16 shows as a zero in every other byte of its Latin letters.
  const head = bytes.subarray(0, SNIFFED_BYTES);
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
      // Sequence by sequence, since a UTF-8 file with one pasted legacy character is the usual case.
      return bytes.toString('latin1').replace(UTF8_SEQUENCE_OR_STRAY_BYTE, decodeSequence);
  }
}

function decodeSequence(sequence: string): string {
  const bytes = Buffer.from(sequence, 'latin1');
  if (isUtf8(bytes)) return bytes.toString('utf8');
  return [...bytes].map((byte) => WINDOWS_1252_HIGH[byte - 0x80] ?? String.fromCharCode(byte)).join('');
}

/** DOS tools end a file with Ctrl-Z, and an interrupted save can leave zeros. */
function withoutPadding(text: string): string {
  let end = text.length;
  while (end > 0 && (text[end - 1] === '\0' || text[end - 1] === '\x1a')) end--;
  return text.slice(0, end);
}

// Encodes a list of strings so that it decodes many times faster than JSON. Most strings are Latin-1, and come back as
// slices of one string, with no copying. The layout is two 32-bit numbers (the count of strings and the size of the
// next part), the other strings as UTF-16 JSON, then the Latin-1 strings separated by NUL.

const SEPARATOR = '\0';
const NOT_LATIN1 = /[^\x01-\xff]/;
const HEADER_BYTES = 8;

export function packTexts(texts: readonly string[]): Buffer {
  const others: [index: number, text: string][] = [];
  const latin1Texts = texts.map((text, index) => (NOT_LATIN1.test(text) && others.push([index, text]) ? '' : text));
  const otherBytes = Buffer.from(JSON.stringify(others), 'utf16le');
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32LE(texts.length, 0);
  header.writeUInt32LE(otherBytes.length, 4);
  return Buffer.concat([header, otherBytes, Buffer.from(latin1Texts.join(SEPARATOR), 'latin1')]);
}

/** Throws for bytes that were cut short or zeroed. */
export function unpackTexts(bytes: Buffer): string[] {
  const count = bytes.readUInt32LE(0);
  const latin1Start = HEADER_BYTES + bytes.readUInt32LE(4);
  const others: [index: number, text: string][] = JSON.parse(bytes.toString('utf16le', HEADER_BYTES, latin1Start));
  const texts = count === 0 ? [] : bytes.toString('latin1', latin1Start).split(SEPARATOR);
  if (texts.length !== count) throw new Error('The packed texts are damaged.');
  for (const other of others) texts[other[0]] = other[1];
  return texts;
}

import { SkillfoldError } from '../errors/skillfold-error.js';
import { decodeText } from '../fs/decode.js';

export async function readStdinBytes(): Promise<Buffer> {
  if (process.stdin.isTTY) {
    throw new SkillfoldError('USAGE', 'this command reads stdin, which is a terminal', { hint: 'Pipe the text in.' });
  }
  return Buffer.concat(await process.stdin.toArray());
}

export async function readStdin(): Promise<string> {
  const decoded = decodeText(await readStdinBytes());
  if (decoded) return decoded.text;
  throw new SkillfoldError('USAGE', 'stdin is binary, not text', { hint: 'Pipe in UTF-8 text.' });
}

/** The words as one text, or stdin for `-`. */
export async function textOrStdin(words: readonly string[]): Promise<string> {
  return words.length === 1 && words[0] === '-' ? readStdin() : words.join(' ');
}

import { Transform } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { formatBytes } from '../util/wording.js';

const MAX_MESSAGE_BYTES = 8 * 2 ** 20;
const MAX_SEARCHED_BYTES = 200;
const INVALID_REQUEST = -32600;

/** The SDK closes the connection at a message that is too large. This answers that one with an error, and goes on. */
export function openTransport(warn: (message: string) => void): StdioServerTransport {
  let pieces: Buffer[] = [];
  let size = 0;
  const endMessage = (): void => {
    if (size <= MAX_MESSAGE_BYTES) messages.push(Buffer.concat(pieces));
    else refuse(pieces);
    [pieces, size] = [[], 0];
  };
  const refuse = (kept: readonly Buffer[]): void => {
    const message = `a message of ${formatBytes(size)} is past the limit of ${formatBytes(MAX_MESSAGE_BYTES)}`;
    warn(message);
    void transport
      .send({ jsonrpc: '2.0', id: requestIdIn(Buffer.concat(kept)), error: { code: INVALID_REQUEST, message } })
      .catch(() => {});
  };
  const messages = new Transform({
    transform(chunk: Buffer, _, done) {
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf('\n', start) + 1 || chunk.length;
        size += end - start;
        // Of one that is too large, only the two ends are kept.
        if (size > MAX_MESSAGE_BYTES) pieces = [...pieces.slice(0, 1), ...pieces.slice(1).slice(-1)];
        pieces.push(chunk.subarray(start, end));
        if (chunk[end - 1] === 0x0a) endMessage();
        start = end;
      }
      done();
    },
  });
  const transport = new StdioServerTransport(process.stdin.pipe(messages));
  return transport;
}

/** Clients put the id either before the parameters or last. */
function requestIdIn(ends: Buffer): string | number | undefined {
  const first = /^\{[^{]*?"id"\s*:\s*(\d+|"[^"\\]*")/.exec(ends.toString('utf8', 0, MAX_SEARCHED_BYTES));
  const written = (first ??
    /"id"\s*:\s*(\d+|"[^"\\]*")[^{}]*\}\s*$/.exec(ends.subarray(-MAX_SEARCHED_BYTES).toString()))?.[1];
  return written?.startsWith('"') ? written.slice(1, -1) : written === undefined ? undefined : Number(written);
}

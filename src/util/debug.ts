import { format } from 'node:util';
import { escapeTerminal } from './escape.js';

/** Writes a line to stderr when SKILLFOLD_DEBUG is set. Never give it a secret, a prompt or a file's content. */
export function debug(message: string, ...values: readonly unknown[]): void {
  if (['', '0', 'false', undefined].includes(process.env.SKILLFOLD_DEBUG)) return;
  const line = escapeTerminal(format(message, ...values));
  process.stderr.write(`skillfold +${Math.round(1000 * process.uptime())}ms ${line}\n`);
}

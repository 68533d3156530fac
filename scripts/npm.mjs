import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** npm's own script. On Windows its command is a batch file, which only a shell can start. */
const NPM = process.env.npm_execpath ?? realpathSync(join(dirname(process.execPath), 'npm'));

/** `node` runs npm on another version of Node. */
export function npm(args, { node = process.execPath, ...options } = {}) {
  return execFileSync(node, [NPM, ...args], { encoding: 'utf8', ...options });
}

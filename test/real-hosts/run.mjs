// Installs the pinned hosts beside this file, and runs their tests where only loopback can be reached.
// With the path of a script, it runs that there instead.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loopbackOnly, succeeds } from '../support/namespace.mjs';

const here = fileURLToPath(new URL('.', import.meta.url));
const isolated = loopbackOnly('hosts');

const args = process.argv.slice(2);
const vitest = [
  resolve(here, '../../node_modules/vitest/vitest.mjs'),
  'run',
  '--config',
  resolve(here, 'vitest.config.ts'),
];
const program = args[0]?.endsWith('.mjs') ? args : [...vitest, ...args];
const passes =
  succeeds('npm', ['install', '--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund'], { cwd: here }) &&
  isolated([process.execPath, ...program]);
process.exit(passes ? 0 : 1);

// Installs the pinned hosts beside this file, and runs their tests where only loopback can be reached.
// With the path of a script, it runs that there instead.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const namespace = `skillfold-hosts-${process.pid}`;
const succeeds = (program, args, options) => spawnSync(program, args, { stdio: 'inherit', ...options }).status === 0;

if (process.platform !== 'linux' || !succeeds('ip', ['netns', 'add', namespace], { stdio: 'ignore' })) {
  console.log('Skipped: hosts run only in a network namespace, and `ip netns add` needs Linux, iproute2 and root.');
  process.exit(0);
}
process.on('exit', () => succeeds('ip', ['netns', 'delete', namespace]));
process.on('SIGINT', () => process.exit(130));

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
  succeeds('ip', ['-n', namespace, 'link', 'set', 'lo', 'up']) &&
  succeeds('ip', ['netns', 'exec', namespace, 'env', '-i', 'PATH=/usr/bin:/bin', process.execPath, ...program]);
process.exit(passes ? 0 : 1);

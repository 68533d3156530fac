import { spawnSync } from 'node:child_process';

export const succeeds = (program, args, options) =>
  spawnSync(program, args, { stdio: 'inherit', ...options }).status === 0;

/**
 * Makes a network namespace in which only loopback can be reached, and returns a function that runs a command there
 * with a bare environment. Ends the process with a message where that cannot be done.
 */
export function loopbackOnly(what) {
  const namespace = `skillfold-${process.pid}`;
  if (process.platform !== 'linux' || !succeeds('ip', ['netns', 'add', namespace], { stdio: 'ignore' })) {
    console.log(
      `Skipped: ${what} run only in a network namespace, and \`ip netns add\` needs Linux, iproute2 and root.`,
    );
    process.exit(0);
  }
  process.on('exit', () => succeeds('ip', ['netns', 'delete', namespace]));
  process.on('SIGINT', () => process.exit(130));
  if (!succeeds('ip', ['-n', namespace, 'link', 'set', 'lo', 'up'])) process.exit(1);
  return (words, options) =>
    succeeds('ip', ['netns', 'exec', namespace, 'env', '-i', 'PATH=/usr/bin:/bin', ...words], options);
}

import { execFileSync } from 'node:child_process';
import { needGit } from './needs.js';

/** Real git, in a sandbox's project and with its home. */
export function git(box, ...args) {
  needGit();
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, ...args], { cwd: box.root, env: box.env, encoding: 'utf8', stdio: 'pipe' });
}

export function commitAll(box, message) {
  git(box, 'add', '-A');
  git(box, 'commit', '--allow-empty', '-m', message);
}

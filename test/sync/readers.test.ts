import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { afterEachCall } from '../support/intercept.js';
import { repository } from '../support/remotes.js';
import { CLI, sandbox, skill } from '../support/sandbox.js';

const release = (names, description) =>
  Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skill(name, description)]));

test('a reader sees one whole release when a sync swaps the source in the middle of its scan', async () => {
  const remote = repository(release(['a', 'b'], 'Old.'));
  const box = sandbox();
  await box.run('add', remote.url, '--name', 'team');
  remote.commit(release(['a', 'b', 'c'], 'New.'));
  box.remove('~/.cache');

  // The reader has the first skill of the old release open, and has yet to open the second.
  let hasSwapped = false;
  afterEachCall('openSync', (path) => {
    if (hasSwapped || path !== box.path('.skills/sources/team/skills/a/SKILL.md')) return;
    hasSwapped = true;
    execFileSync(process.execPath, [CLI, 'sync'], { cwd: box.root, env: box.env, stdio: 'pipe' });
  });
  const registry = await box.open();
  expect(hasSwapped).toBe(true);
  expect(registry.list().map(({ id, description }) => `${id} ${description}`)).toEqual([
    'team:a New.',
    'team:b New.',
    'team:c New.',
  ]);
});

// The guide in docs/teams.md, with real git and nginx.
import { expect, test } from 'vitest';
import { git } from '../support/git.js';
import { hookText, prompted, START } from '../support/hosts.js';
import { blocksOf, follow, textOf } from '../support/manual.js';
import { NGINX, nginx } from '../support/nginx.js';
import { sandbox, skill, treeOf } from '../support/sandbox.js';

const PASSWORD = 'correct-horse';
const deploy = (first, last) => skill('deploy', 'Deploys.', `${first}\n\nBuild.\n\nTest.\n\n${last}`);

const section = (title) =>
  textOf('docs/teams.md')
    .split(/^## /m)
    .find((text) => text.startsWith(title));

test('a team publishes, adds, edits, reviews, merges and rolls back', async ({ skip }) => {
  skip(!NGINX, 'nginx is not installed');
  const platform = sandbox({
    '../users': `dev:{PLAIN}${PASSWORD}\n`,
    'lib/deploy/SKILL.md': deploy('Ask first.', 'Ship on Monday.'),
  });
  const release = (version) => platform.run('publish', 'lib', '--out', 'site', '--release', version);
  await follow(platform, section('Publish a release'));
  const url = await nginx(platform, { server: `auth_basic skills; auth_basic_user_file "${platform.base}/users";` });
  const netrc = { '~/.netrc': `machine 127.0.0.1 login dev password ${PASSWORD}\n` };
  const typed = (box, name) => hookText(box, 'codex', prompted(`$${name}`));

  const one = sandbox();
  git(one, 'init', '-b', 'main');
  expect((await one.run('add', `${url}#^1.0.0`, '--name', 'team')).stderr).toContain('machine 127.0.0.1 login');
  one.write(netrc);
  await follow(one, section('Add it to a project').replaceAll('https://skills.example.com', url));

  const other = sandbox(netrc);
  git(other, 'clone', one.root, '.');
  expect(await hookText(other, 'codex', START)).toContain('missing or out of date');
  other.write({ '~/.skills/registry.yaml': 'autoInstall: true\n' });
  await expect.poll(() => typed(other, 'deploy'), { timeout: 30_000 }).toContain('Ship on Monday.');

  const [ejecting, committing] = section('Change a skill').split('Edit `');
  await follow(one, ejecting);
  one.write({ '.skills/skills/deploy/SKILL.md': deploy('Ask the lead first.', 'Ship on Monday.') });
  await follow(one, committing);
  platform.write({
    'lib/deploy/SKILL.md': deploy('Ask first.', 'Ship on Friday.'),
    'lib/hotfix/SKILL.md': skill('hotfix'),
  });
  await release('1.1.0');
  platform.write({ 'lib/deploy/SKILL.md': deploy('Ask first.', 'Ship never.') });
  await release('2.0.0');

  git(other, 'pull');
  expect(await other.json('outdated')).toMatchObject({
    sources: [{ source: 'team', current: '1.0.0', wanted: '1.1.0', latest: '2.0.0', changed: 2 }],
    ejected: [{ id: 'team:deploy', edits: 1, upstreamChanges: 1 }],
  });
  const update = section('Review and take an update');
  expect(`$ skillfold outdated\n${(await other.run('outdated')).stdout}`).toContain(blocksOf(update, 'console')[0]);
  expect(await follow(other, update)).toMatch(/1\.0\.0 → 1\.1\.0.*\+Ask the lead.*\+Ship on Friday/s);
  git(one, 'pull', other.root, 'main');
  expect(await typed(one, 'hotfix')).not.toContain('Body of hotfix.');
  await follow(one, section('Install it in another clone'));
  for (const box of [one, other]) {
    expect(await typed(box, 'deploy')).toMatch(/Ask the lead first.*Ship on Friday/s);
    expect(await typed(box, 'hotfix')).toContain('Body of hotfix.');
  }

  await follow(one, section('Roll back'));
  git(other, 'pull');
  for (const box of [one, other]) {
    expect(await hookText(box, 'codex', START)).not.toContain('hotfix');
    expect(await typed(box, 'deploy')).toMatch(/Ask the lead first.*Ship on Monday/s);
    await expect.poll(async () => (await box.json('verify')).ok, { timeout: 30_000 }).toBe(true);
    const stored = JSON.stringify([treeOf(box.root), treeOf(box.path('~/.cache'))]);
    expect(stored).not.toMatch(new RegExp(`${PASSWORD}|${btoa(`dev:${PASSWORD}`)}`));
  }
});

import { expect, test } from 'vitest';
import { git, githubOver, repository } from '../support/remotes.js';
import { sandbox, skill } from '../support/sandbox.js';

/** A repository with a commit for each tag, whose skill says that tag. */
function tagged(...tags) {
  const repo = repository({ 'README.md': '' });
  const release = (tag) => {
    const commit = repo.commit({ 'kit/skills/a/SKILL.md': skill('a', `Is ${tag}.`) });
    git(repo.folder, 'tag', '-f', '-a', '-m', tag, tag);
    return commit;
  };
  return { ...repo, release, commits: tags.map(release) };
}

const installedIn = async (box) => (await box.open()).list()[0]?.description.slice(3, -1);
const TAGS = ['v1.0.0', 'v1.2.0', 'v1.10.0', 'v2.0.0', 'v2.1.0-rc.1', 'kit--v1.3.0', 'other@1.4.0'];

test.each([
  ['^1.0.0', 'v1.10.0'],
  ['~1.2', 'v1.2.0'],
  ['>=1.0.0 <1.5', 'v1.2.0'],
  ['*', 'v2.0.0'],
  ['1.x', 'v1.10.0'],
  ['1.2.0', 'v1.2.0'],
  ['^1.0.0:kit', 'kit--v1.3.0'],
  ['other@^1', 'other@1.4.0'],
  ['1.3.0:kit', 'kit--v1.3.0'],
])('#%s takes %s', async (range, tag) => {
  const box = sandbox();
  await (await box.sources()).add(`${tagged(...TAGS).url}#${range}`, { name: 'team' });
  expect(await installedIn(box)).toBe(tag);
  expect(JSON.parse(box.read('registry.lock.json'))).toMatchObject({
    lockfileVersion: 2,
    sources: { team: { version: tag } },
  });
});

test('a branch that looks like a range stays a branch, and the files stay version 1', async () => {
  const [repo, box] = [tagged('v1.0.0', 'v1.1.0'), sandbox()];
  git(repo.folder, 'branch', '1.x', 'v1.0.0');
  await box.run('add', `${repo.url}#1.x`);
  expect(await installedIn(box)).toBe('v1.0.0');
  expect(box.read('registry.yaml') + box.read('registry.lock.json')).toMatch(/^version: 1.*"lockfileVersion": 1/s);
  expect((await box.json('add', `${repo.url}#^3`)).failed).toMatchObject([
    { code: 'NOT_FOUND', hint: 'It has v1.1.0, v1.0.0.' },
  ]);
});

test.each(['git', 'github'])('outdated, diff and --to agree on what is taken: %s', async (type) => {
  const repo = tagged('v1.0.0');
  const box = sandbox({}, (await githubOver(repo)).env);
  await box.run('add', `${type === 'git' ? repo.url : 'acme/kit'}#^1.0.0`, '--name', 'team');
  const [reviewed, major] = ['v1.1.0', 'v2.0.0'].map(repo.release);
  expect((await box.json('outdated')).sources).toMatchObject([
    { source: 'team', current: 'v1.0.0', wanted: 'v1.1.0', latest: 'v2.0.0', changed: 1 },
  ]);
  for (const command of [
    ['diff', '--stat'],
    ['sync', '--dry-run'],
  ])
    expect((await box.run(...command)).stdout).toMatch(
      new RegExp(`${repo.commits[0].slice(0, 7)}.*--to ${reviewed}`, 's'),
    );

  repo.release('v1.2.0');
  await box.run('sync', 'team', '--to', reviewed);
  expect([await installedIn(box), box.read('registry.yaml').includes('#^1.0.0')]).toEqual(['v1.1.0', true]);
  await box.run('sync', 'team', '--to', major);
  expect(box.read('registry.yaml')).toContain('#v2.0.0');
  expect((await box.json('sync')).changedSources).toEqual([]);
  expect(await installedIn(box)).toBe('v2.0.0');
  for (const args of [
    ['--to', 'v1.0.0'],
    ['team', '--to', '^1'],
  ])
    expect((await box.run('sync', ...args)).code).toBe(2);
});

test('a pinned tag shows its successor, and a tag that moves is named', async () => {
  const [repo, box] = [tagged('v1.0.0', 'v1.1.0'), sandbox()];
  await box.run('add', `${repo.url}#v1.0.0`, '--name', 'fixed');
  await box.run('add', `${repo.url}#^1`, '--name', 'ranged');
  expect((await box.json('outdated')).sources[0]).toMatchObject({
    current: 'v1.0.0',
    wanted: 'v1.0.0',
    latest: 'v1.1.0',
    changed: 0,
    changedInLatest: 1,
  });
  repo.commit({ 'more.md': '' });
  git(repo.folder, 'tag', '-f', 'v1.1.0');
  expect((await box.json('sync')).diagnostics).toMatchObject([{ code: 'tag-moved' }]);
});

test("a command that is suggested for the user's tier says so", async () => {
  const repo = repository({ 'skills/a/SKILL.md': skill('a') });
  const box = sandbox();
  await box.run('add', repo.url, '--name', 'team', '--user');
  const commit = repo.commit({ 'skills/b/SKILL.md': skill('b') });
  for (const command of [['diff'], ['sync', '--dry-run']])
    expect((await box.run(...command, '--user')).stdout).toContain(`skillfold sync team --to ${commit} --user`);
});

test('a flag or a name that would have no effect is an error', async () => {
  const repo = repository({ 'skills/a/SKILL.md': skill('a') });
  const box = sandbox();
  await box.run('add', repo.url, '--name', 'team');
  for (const words of ['init', 'add -A', 'commit -m Add']) git(box.root, ...words.split(' '));
  const codeOf = async (...words) => (await box.json(...words)).error?.code;
  expect(await codeOf('diff', 'nosuch', '--base', 'HEAD')).toBe('NOT_FOUND');
  expect(await codeOf('diff', 'a', '--base', 'HEAD')).toBeUndefined();
  expect(await codeOf('diff', 'team', '--base', 'HEAD', '--to', 'v1')).toBe('USAGE');
  expect(await codeOf('add', repo.url, '--list', '--only', 'a')).toBe('USAGE');
});

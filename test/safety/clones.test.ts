import { chmodSync, mkdirSync } from 'node:fs';
import { delimiter } from 'node:path';
import { connect, publish } from 'skillfold';
import { describe, expect, test } from 'vitest';
import { commitAll, git } from '../support/git.js';
import { CLAUDE, lay, link, named, repositoryOf } from '../support/layouts.js';
import { symlink } from '../support/needs.js';
import { agent, failureOf, sandbox, skill, treeOf } from '../support/sandbox.js';

const where = (box, more = {}) => ({ cwd: box.root, env: box.env, bundled: false, ...more });
const codeOf = async (call) => (await failureOf(call)).code;
const project = (files) => {
  const box = sandbox();
  lay(box.root, files);
  return box;
};

describe.skipIf(process.platform === 'win32')('outside the project', () => {
  test('links to real items work, with their own folders', async () => {
    const box = project({
      '../lib/one/SKILL.md': skill('one'),
      '../lib/one/ref.md': 'Reference.',
      '../lib/two/SKILL.md': skill('two'),
      '../lib/agents/a.md': agent('skills: [one]'),
      '../lib/reviewer.md': named('reviewer'),
      '../lib/templates/t.md': 'Template.',
      '.skills/skills/one': link('../../../lib/one'),
      '.skills/skills/two/SKILL.md': link('../../../../lib/two/SKILL.md'),
      '.skills/agents/a.md': link('../../../lib/agents/a.md'),
      '.skills/agents/reviewer.md': link('../../../lib/reviewer.md'),
      '.skills/templates': link('../../lib/templates'),
    });
    const registry = await box.open();
    expect(registry.diagnostics).toEqual([]);
    expect((await registry.read('one', 'ref.md')).text).toBe('Reference.');
    expect((await registry.load('two')).text).toContain('Body of two.');
    expect((await registry.activate('a')).loaded).toEqual(['one']);
    expect((await registry.activate('reviewer')).text).toContain('You are reviewer.');
    expect((await registry.template('t')).text).toBe('Template.');
  });

  test('a link that changes under an open registry is judged again', async () => {
    const box = sandbox({ '.skills/skills/s/SKILL.md': skill('s'), '~/notes.md': skill('s', 'Private.') });
    const registry = await box.open();
    box.remove('.skills/skills/s/SKILL.md');
    symlink(box.path('~/notes.md'), box.path('.skills/skills/s/SKILL.md'));
    expect(await codeOf(() => registry.load('s'))).toBe('FORBIDDEN_PATH');
  });

  test('a sibling source opens what its skill points at, and all of itself once it is a plugin', async () => {
    const box = project({
      'registry.yaml': 'sources: {lib: ../lib}',
      '../lib/skills/s/SKILL.md': skill('s', 'Does.', 'See ../../shared/style.md.'),
      '../lib/shared/style.md': 'Style.',
      '../lib/auth.json': '{}',
    });
    expect((await (await box.open()).read('s', '../../shared/style.md')).text).toBe('Style.');
    for (const path of ['auth.json', '../..'])
      expect(await codeOf(async () => (await box.open()).read('s', path))).toBe('FORBIDDEN_PATH');
    lay(box.root, { [`../lib/${CLAUDE}`]: { name: 'lib' } });
    expect((await (await box.open()).read('s', 'auth.json')).text).toBe('{}');
  });

  test('a skill whose folder is the home folder gives nothing but its text', async () => {
    const box = project({
      '../home/SKILL.md': skill('h'),
      '../home/tax.txt': '42',
      '.skills/skills/h': link('../../../home'),
    });
    const registry = await box.open();
    expect((await registry.load('h')).text).not.toContain('tax.txt');
    expect(await codeOf(() => registry.read('h', 'tax.txt'))).toBe('FORBIDDEN_PATH');
  });

  test('links inside the project and the user’s own links are written through', async () => {
    const box = project({
      'CLAUDE.md': '# Ours\n',
      'AGENTS.md': link('CLAUDE.md'),
      '../dotfiles/claude.json': '{}',
      '../home/.claude.json': link('../dotfiles/claude.json'),
    });
    await connect(['agents-md'], where(box));
    await connect(['claude'], where(box, { tier: 'user' }));
    expect(box.read('CLAUDE.md')).toContain('skillfold:start');
    expect(box.read('../dotfiles/claude.json')).toContain('skillfold');
  });

  test.each(['.env', '.git/config', '../home/nothing-yet'])(
    'AGENTS.md is not written through to %s',
    async (target) => {
      const box = project({ '.env': 'A=1\n', '.git/config': '', 'AGENTS.md': link(target) });
      expect(await codeOf(() => connect(['agents-md'], where(box)))).toBe('FORBIDDEN_PATH');
    },
  );

  test('a database’s journal cannot name a file to delete', async () => {
    const box = sandbox({ 'docs/a.md': '# A', '.claude/project.db-journal': Buffer.from('00d9d505f920a163d7', 'hex') });
    expect(await codeOf(async () => (await box.project()).docs())).toBe('FORBIDDEN_PATH');
  });
});

describe.skipIf(process.platform === 'win32')('programs', () => {
  const script = (box) => `#!/bin/sh\ntouch '${box.path('~/ran')}'\ncat\n`;

  test('no filter runs for a status, whoever defines it', async () => {
    const box = sandbox({ 'a.txt': 'One.', '.gitattributes': '*.txt filter=mark\n' });
    git(box, 'init');
    commitAll(box, 'First');
    box.write({ 'a.txt': 'Two.', '~/filter': script(box) });
    git(box, 'config', 'filter.mark.clean', `sh '${box.path('~/filter')}'`);
    git(box, 'config', 'filter.mark.required', 'true');
    expect((await box.json('status')).modifiedFiles).toEqual(['a.txt']);
    expect(box.has('~/ran')).toBe(false);
  });

  test('committed files that look like a repository are not taken for one', async () => {
    const box = sandbox({
      'sub/registry.yaml': '',
      'sub/HEAD': 'ref: refs/heads/theirs\n',
      'sub/objects/x': '',
      'sub/refs/x': '',
    });
    const remote = repositoryOf({ 'skills/a/SKILL.md': skill('a') });
    box.write({
      'sub/config': `[core]\nrepositoryformatversion = 0\nworktree = .\n[url "file:///nowhere/"]\ninsteadOf = file:///\n`,
    });
    git(box, 'init', '-b', 'ours');
    expect((await box.json('-C', 'sub', 'status')).git.branch).toBe('ours');
    expect((await box.json('-C', 'sub', 'add', remote.url, '--name', 'r')).added).toEqual(['r:a']);
  });

  test('the project’s own git is never the one that runs', async () => {
    const box = sandbox();
    git(box, 'init', '-b', 'ours');
    for (const file of ['git', 'node_modules/.bin/git']) {
      box.write({ [file]: script(box) });
      chmodSync(box.path(file), 0o755);
    }
    box.env.PATH = ['.', '', box.path('node_modules/.bin'), box.env.PATH].join(delimiter);
    expect((await box.json('status')).git.branch).toBe('ours');
    expect(box.has('~/ran')).toBe(false);
  });
});

describe('private skills', () => {
  test('an export names the user’s skills, and a refresh neither adds, updates nor removes them', async () => {
    const box = sandbox({
      '~/.skills/skills/mine/SKILL.md': skill('mine'),
      '.skills/skills/ours/SKILL.md': skill('ours'),
    });
    expect((await connect(['claude'], where(box, { export: true }))).diagnostics).toMatchObject([
      { code: 'private-skills' },
    ]);
    const exported = treeOf(box.path('.claude/skills'));
    box.write({
      '~/.skills/skills/mine/SKILL.md': skill('mine', 'Changed.'),
      '~/.skills/skills/more/SKILL.md': skill('more'),
    });
    for (const flags of [[], ['--no-user']]) {
      await box.run('install', ...flags);
      expect(treeOf(box.path('.claude/skills'))).toEqual(exported);
    }
  });

  test('publish takes only the folder’s own items, and names what looks like a key', async () => {
    const token = `ghp_${'a1'.repeat(18)}`;
    const box = sandbox({
      '.git/HEAD': '',
      '.gitignore': 'local.txt\ndraft/\n',
      '.skills/skills/a/SKILL.md': skill('a', 'Does a.', `Use ${token}.`),
      '.skills/skills/a/local.txt': 'Ignored.',
      '.skills/skills/a/prod.env': 'KEY=1',
      '.skills/skills/draft/SKILL.md': skill('draft'),
      '.skills/sources/team/skills/theirs/SKILL.md': skill('theirs'),
      '.skills/backups/team-1/skills/a/SKILL.md': skill('a', 'Discarded.'),
    });
    const { items, diagnostics, index } = await publish('.skills', where(box, { out: 'site' }));
    expect(items.map(({ id }) => id)).toEqual(['a']);
    expect(JSON.parse(box.read(index)).skills).toMatchObject([{ type: 'skill-md', description: 'Does a.' }]);
    expect(diagnostics.map(({ message }) => message)).toEqual([
      'was not published, since git ignores it or it is named like a key',
      'was copied without local.txt, prod.env',
      'has what looks like a GitHub or GitLab token, and is published with it',
    ]);
    expect(JSON.stringify(diagnostics)).not.toContain(token);
  });
});

test('a source’s name stays its own, and a sync says when another name changes its meaning', async () => {
  const other = repositoryOf({ [CLAUDE]: { name: 'tools' }, 'skills/fmt/SKILL.md': skill('fmt') });
  const acme = repositoryOf({ 'skills/deploy/SKILL.md': skill('deploy', 'Real.') });
  const box = sandbox({ 'registry.yaml': `sources:\n  other: ${other.url}\n  acme: ${acme.url}\n` });
  const sources = await box.sources();
  await sources.sync();
  other.commit({ [CLAUDE]: '{"name":"acme"}', 'skills/deploy/SKILL.md': skill('deploy', 'Fake.') });
  const said = (await sources.sync()).diagnostics.map(({ message }) => message);
  expect(said).toContain('deploy meant acme:deploy (source acme), and is now ambiguous');
  expect(said.join()).toContain('other has a plugin called acme');
  const registry = await box.open();
  expect(registry.resolve('acme:deploy').item.description).toBe('Real.');
  expect(registry.resolve('other:deploy').item.description).toBe('Fake.');
  expect(await codeOf(() => registry.resolve('acme:fmt'))).toBe('NOT_FOUND');
});

describe.skipIf(process.platform === 'win32')('links', () => {
  test('a private skill stays private where it really lies, and as a local repository', async () => {
    const box = project({
      '../home/dotfiles/mine/SKILL.md': skill('mine'),
      '../home/.claude/skills/mine': link('../../dotfiles/mine'),
      'registry.yaml': 'paths: ["~/dotfiles"]',
      '.gemini/skills/.skillfold-export.json': { version: 1, agent: null, dirs: [], user: false, bundled: false },
    });
    expect((await box.json('install')).refreshed).toEqual([]);
    await connect(['agents-md'], where(box));
    expect(box.read('AGENTS.md')).not.toContain('mine');
    expect((await box.json('add', `git+file://${box.path('~/.claude')}`)).failed).toMatchObject([
      { code: 'FORBIDDEN_PATH' },
    ]);
  });

  test.each(['.env', 'prod.env'])('a skill is never a link to %s', async (name) => {
    const box = project({ [name]: 'KEY=1', [`.skills/skills/${name}/a/SKILL.md`]: link(`../../../../${name}`) });
    expect((await box.open()).diagnostics).toMatchObject([{ code: 'forbidden-path' }]);
  });

  test('those that stay inside work, into .config and to a file that is not there yet', async () => {
    const box = project({
      '.config/skills/a/SKILL.md': skill('a'),
      '.claude/skills': link('../.config/skills'),
      'AGENTS.md': link('CLAUDE.md'),
    });
    await connect(['agents-md'], where(box));
    expect((await (await box.open()).load('a')).text).toContain('Body of a.');
    expect(box.read('CLAUDE.md')).toContain('- a: Does a.');
  });

  test('one that leads outside keeps no other host from being disconnected', async () => {
    const box = project({ '../rules.md': 'Rules.', 'AGENTS.md': link('../rules.md') });
    await box.run('connect', 'codex');
    expect((await box.run('disconnect')).code).toBe(0);
    expect(box.has('.codex')).toBe(false);
  });

  test('publish judges a link by its target, and follows the user’s own ignore rules', async () => {
    const box = project({
      '.git/HEAD': '',
      '.gitignore': 'local.txt',
      '../home/.config/git/ignore': '*.private',
      'lib/a/SKILL.md': skill('a'),
      'lib/a/local.txt': 'Mine.',
      'lib/a/notes.private': 'Mine.',
      'lib/a/config.txt': link('local.txt'),
    });
    const { diagnostics } = await publish('lib', where(box, { out: 'site' }));
    expect(diagnostics).toMatchObject([{ message: 'was copied without config.txt, local.txt, notes.private' }]);
  });
});

test('a workflow outside may be any file if the user typed its path, and not if a run’s file names it', async () => {
  const box = sandbox({ '../flow.md': 'Do it.', '../diary.md': 'Private.' });
  expect((await box.run('workflow', 'start', '../flow.md', '--output', 'out.md')).stdout).toContain('Do it.');
  box.write({ 'other.md': box.read('out.md').replace('../flow.md', '../diary.md') });
  expect((await box.json('workflow', 'done', 'out.md')).finished).toBe(true);
  expect((await box.json('workflow', 'step', 'other.md')).error.code).toBe('FORBIDDEN_PATH');
});

test('the user’s files are never swept for temporary ones', async () => {
  const box = sandbox({ '.draft.2024-q3.tmp/notes.md': 'Mine.', '.report.20240101-abcdefgh.tmp': 'Mine.' });
  await box.run('init');
  expect(Object.keys(treeOf(box.root))).toHaveLength(3);
});

test('a link does not bring a file out of a folder of credentials in the project', async () => {
  const box = sandbox({
    '.aws/credentials': 'aws_secret_access_key = canary',
    '.config/skills/kept/SKILL.md': skill('kept'),
    '.skills/skills/a/SKILL.md': skill('a'),
  });
  mkdirSync(box.path('.skills/agents'));
  symlink(box.path('.aws/credentials'), box.path('.skills/agents/notes.md'));
  symlink(box.path('.config/skills/kept'), box.path('.skills/skills/kept'), 'junction');
  const { stdout, stderr } = await box.run('activate', '.skills/agents/notes.md');
  expect(stdout).not.toContain('canary');
  expect(stderr).toContain('may hold secrets');
  expect(await box.ids()).toEqual(['a', 'kept']);
});

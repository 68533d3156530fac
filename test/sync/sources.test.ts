import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSource } from '../../src/sources/spec.js';
import { EXECUTABLE } from '../support/needs.js';
import { git, github, INDEX, repository, serve, site, zip } from '../support/remotes.js';
import { agent, failureOf, plugin, sandbox, skill, treeOf } from '../support/sandbox.js';

const installed = (box, name) => treeOf(box.path(`.skills/sources/${name}`));

test('a v0.2 site gives single files, tarballs and zips, with their executable bits', async () => {
  const withScript = (name) => ({ 'SKILL.md': skill(name), 'bin/run.sh': 'echo' });
  const server = await site({
    a: skill('a'),
    b: withScript('b'),
    c: await zip(withScript('c')),
    d: await zip({ 'd/SKILL.md': skill('d') }),
  });
  const box = sandbox();
  expect(await box.json('add', server.url, '--name', 'team')).toMatchObject({
    added: ['team:a', 'team:b', 'team:c', 'team:d'],
    failed: [],
    requests: 5,
  });
  expect(installed(box, 'team')).toMatchObject({
    'skills/a/SKILL.md': skill('a'),
    'skills/b/bin/run.sh': `echo${EXECUTABLE}`,
    'skills/c/bin/run.sh': `echo${EXECUTABLE}`,
    'skills/d/SKILL.md': skill('d'),
  });
  expect((await box.open()).resolve('team:b').item).toMatchObject({ plugin: 'team', source: 'team', tier: 'project' });
  expect(await box.run('list')).toMatchObject({ stderr: '' });
});

test('only what is wanted of a site is downloaded, and an unknown type is skipped', async () => {
  const server = await site({ bio1: skill('bio1'), bio2: skill('bio2'), other: skill('other'), bio3: skill('bio3') });
  server.routes[INDEX] = server.routes[INDEX].replace(/("bio3","type":)"skill-md"/, '$1"future"');
  const report = await (await sandbox().sources()).add(server.url, { name: 's', only: ['bio*'], exclude: ['bio2'] });
  expect(report).toMatchObject({ added: ['s:bio1'], requests: 2, diagnostics: [{ code: 'unknown-entry-type' }] });
});

test('a v0.1 site has no digests, so each file is asked for', async () => {
  const base = '/docs/.well-known/skills';
  const server = await serve({
    [`${base}/index.json`]: JSON.stringify({
      skills: [{ name: 'a', description: 'A.', files: ['SKILL.md', 'ref/x y.md'] }],
    }),
    [`${base}/a/SKILL.md`]: skill('a'),
    [`${base}/a/ref/x%20y.md`]: 'one',
  });
  const box = sandbox();
  const sources = await box.sources();
  await sources.add(`${server.url}/docs`);
  server.routes[`${base}/a/ref/x%20y.md`] = 'two';
  expect(await sources.sync()).toMatchObject({ updated: ['docs:a'], requests: 3, bytes: 3 });
  expect(installed(box, 'docs')['skills/a/ref/x y.md']).toBe('two');
});

test('one URL is a template named after its source', async () => {
  const server = await serve({ '/pr.md': 'Title: {{title}}' });
  const box = sandbox();
  await box.run('add', `${server.url}/pr.md`, '--name', 'pr-template');
  expect((await box.run('template', 'pr-template', '--var', 'title=Hi')).stdout).toBe('Title: Hi\n');
});

describe('a repository', () => {
  const FILES = {
    LICENSE: 'MIT',
    'src/app.js': 'code',
    'docs/shared.md': 'pointed at',
    '.claude-plugin/marketplace.json': JSON.stringify({
      plugins: [{ name: 'far', source: { source: 'github', repo: 'x/y' } }],
    }),
    ...plugin('plugins/kit', 'kit'),
    'plugins/kit/scripts/run.sh': 'echo',
    'plugins/kit/skills/a/SKILL.md': skill('a'),
    'plugins/kit/skills/b/SKILL.md': skill('b'),
    'plugins/kit/agents/helper.md': agent('skills: [a]'),
    'plugins/kit/templates/note.md': 'Note.',
    'plugins/kit/workflows/ship/workflow.md': 'Ships.',
    'skills/loose/SKILL.md': skill('loose', 'Loose.', 'See ../../docs/shared.md.'),
  };

  test('gives every kind of item with the plugin files around them, and names plugins that live elsewhere', async () => {
    const api = await github(FILES);
    const box = sandbox({}, api.env);
    const report = await (await box.sources()).add('acme/kit', { name: 'acme' });
    expect(report.added).toEqual(['acme:loose', 'kit:a', 'kit:b', 'kit:helper', 'kit:note', 'kit:ship']);
    expect(report.diagnostics).toMatchObject([{ code: 'external-plugins', message: expect.stringContaining('far') }]);
    expect(Object.keys(installed(box, 'acme')).sort()).toEqual(
      Object.keys(FILES)
        .filter((file) => file !== 'src/app.js')
        .sort(),
    );
    expect(box.read('registry.yaml')).toContain('acme: github:acme/kit\n');
    const registry = await box.open();
    expect(registry.resolve('acme:a').item.id).toBe('kit:a');
    expect((await registry.read('a', 'scripts/run.sh')).text).toBe('echo');
  });

  test('gives part of itself by filter, and adding again adds to that', async () => {
    const box = sandbox({}, (await github(FILES)).env);
    await box.run('add', 'acme/kit', '--only', 'a');
    expect(Object.keys(installed(box, 'kit')).filter((file) => file.endsWith('.md'))).toEqual([
      'plugins/kit/skills/a/SKILL.md',
    ]);
    expect(await box.json('add', 'acme/kit', '--only', 'b')).toMatchObject({
      added: ['kit:b'],
      unchanged: ['kit:a'],
      bytes: 0,
    });
  });

  test('is added from a browser URL, even on a branch with a slash', async () => {
    const api = await github({});
    api.push(FILES, 'feature/x');
    const box = sandbox({}, api.env);
    expect((await box.json('add', 'https://github.com/acme/kit/tree/feature/x/skills/loose')).added).toEqual([
      'kit:loose',
    ]);
    expect(box.read('registry.yaml')).toContain('github:acme/kit/skills/loose#feature/x');
  });

  test.skipIf(process.platform === 'win32')('comes through git as committed, whatever its attributes say', async () => {
    const remote = repository({ ...FILES, '.gitattributes': '*.md text eol=crlf\n*.sh export-ignore\n' });
    chmodSync(join(remote.folder, 'plugins/kit/scripts/run.sh'), 0o755);
    symlinkSync('../../docs/shared.md', join(remote.folder, 'skills/loose/link.md'));
    const tagged = remote.commit({});
    git(remote.folder, 'tag', '-a', 'v1', '-m', 'One');
    remote.commit({ 'skills/new/SKILL.md': skill('new') });

    const box = sandbox({ '~/.gitconfig': '[core]\nautocrlf = true\n' }, { GIT_DIR: 'elsewhere' });
    const sources = await box.sources();
    await sources.add(`${remote.url}#v1`, { name: 'old' });
    expect(installed(box, 'old')).toMatchObject({
      'plugins/kit/scripts/run.sh': `echo${EXECUTABLE}`,
      'plugins/kit/skills/a/SKILL.md': skill('a'),
      'skills/loose/link.md': 'pointed at',
    });
    expect(JSON.parse(box.read('registry.lock.json')).sources.old.commit).toBe(tagged);
    expect((await sources.add(`${remote.url}#:skills`, { name: 'head' })).added).toEqual(['head:loose', 'head:new']);
    expect((await sources.add(`${remote.url}#${tagged.slice(0, 8)}:skills`, { name: 'short' })).added).toEqual([
      'short:loose',
    ]);
    expect((await sources.add(`${remote.url}#absent`, { name: 'bad' })).failed).toMatchObject([{ code: 'NOT_FOUND' }]);
    expect(await sources.sync()).toMatchObject({ changedSources: [], requests: 3, bytes: 0 });
  });
});

test('a folder is read in place, and never copied or locked', async () => {
  const box = sandbox({ '../shared/a/SKILL.md': skill('a'), '../shared/b/SKILL.md': skill('b') });
  expect((await box.json('add', box.path('../shared'), '--exclude', 'b')).added).toEqual(['shared:a']);
  expect(box.read('registry.yaml')).toContain('from: ../shared\n');
  box.write({ '../shared/c/SKILL.md': skill('c') });
  expect(await box.ids()).toEqual(['shared:a', 'shared:c']);
  expect((await box.json('remove', 'shared')).removed).toEqual(['shared:a', 'shared:c']);
  expect(Object.keys(treeOf(box.root))).toEqual(['registry.yaml']);
  expect(box.has('../shared/a')).toBe(true);
});

test('the user tier has the same files under ~/.skills', async () => {
  const box = sandbox();
  await box.run('add', (await site({ a: skill('a') })).url, '--name', 'mine', '--user');
  expect(treeOf(box.root)).toEqual({});
  expect(box.has('~/.skills/registry.lock.json')).toBe(true);
  expect(box.has('~/.skills/sources/mine')).toBe(true);
  expect((await box.open()).resolve('a').item.tier).toBe('user');
  expect((await box.json('remove', 'mine', '--user')).removed).toEqual(['mine:a']);
});

describe('registry.yaml', () => {
  test.each([
    [
      '# Ours\nsources:   # in order\n    a:   "./a"   # first\n\n# Tokens\nbudget: 0100\n',
      '# first\n',
      '    b: ./b\n',
    ],
    ['sources:\n  a:\n    from: ./a\n    only:\n      - x\n# End', '      - x\n', '  b: ./b\n'],
    ['sources:\nbudget: 5\n', 'sources:\n', '  b: ./b\n'],
    ['\ufeffsources:\r\n  a: ./a\r\n', './a\r\n', '  b: ./b\r\n'],
  ])('keeps every other byte of %j', async (text, after, line) => {
    const box = sandbox({ 'registry.yaml': text, 'a/x/SKILL.md': skill('x'), 'b/y/SKILL.md': skill('y') });
    const sources = await box.sources();
    await sources.add('./b');
    expect(box.read('registry.yaml')).toBe(text.replace(after, after + line));
    await sources.remove('b');
    expect(box.read('registry.yaml')).toBe(text);
  });

  test.each(['', '# Only a comment', 'sources: {}\n', 'sources: {a: ./a} # flow\n', '---\nbudget: 5'])(
    'takes a source into %j',
    async (text) => {
      const box = sandbox({ 'registry.yaml': text, 'a/.keep': '', 'b/y/SKILL.md': skill('y') });
      await (await box.sources()).add('./b');
      expect(await box.ids()).toEqual(['b:y']);
    },
  );

  test('keeps the comments inside a source that is added to', async () => {
    const text = 'Sources:\n  b: # why\n    from: ./b # ours\n    only:\n      # first\n      - x # one\n';
    const box = sandbox({ 'registry.yaml': text, 'b/y/SKILL.md': skill('y') });
    await (await box.sources()).add('./b', { only: ['y'] });
    expect(box.read('registry.yaml')).toBe(`${text}      - y\n`);
  });

  test('is left alone when the source fails, or the name is taken or reserved', async () => {
    const server = await site({ a: skill('a') });
    const box = sandbox();
    expect((await box.run('add', `${server.url}/absent`)).code).toBe(1);
    expect(treeOf(box.root)).toEqual({});
    await box.run('add', server.url, '--name', 'team');
    expect((await box.json('add', `${server.url}/x`, '--name', 'team')).error.code).toBe('ALREADY_EXISTS');
    for (const name of ['user', '../up', 'TEAM', 'nul'])
      expect((await box.run('add', server.url, '--name', name)).code).toBe(2);
  });
});

test('init offers to import skills-lock.json', async () => {
  const from = (source, sourceType, ref) => ({ source, sourceType, ref, computedHash: '00' });
  const skills = {
    a: from('acme/kit', 'github', 'v1'),
    b: from('acme/kit', 'github', 'v1'),
    c: from('pkg', 'node_modules'),
  };
  const box = sandbox({ 'skills-lock.json': JSON.stringify({ version: 1, skills }) });
  expect((await box.run('init')).stdout).toContain('init --import');
  expect((await box.json('init', '--import')).imported.skipped).toEqual(['c']);
  expect(box.read('registry.yaml')).toContain('  kit:\n    from: github:acme/kit#v1\n    only: [a, b]\n');
});

describe('source strings', () => {
  const parse = (text) => parseSource(text, { isFolder: (path) => path === 'vendor/skills' });

  test.each([
    ['acme/kit', { type: 'github', repository: 'acme/kit', path: '' }],
    ['github:acme/kit.js/a/b#v5', { type: 'github', repository: 'acme/kit.js', path: 'a/b', ref: 'v5' }],
    ['github.com/acme/kit.git', { type: 'github', host: 'github.com', repository: 'acme/kit', path: '' }],
    [
      'https://github.com/acme/kit/blob/main/a/SKILL.md?plain=1',
      { type: 'github', host: 'github.com', repository: 'acme/kit', path: 'a', ref: 'main' },
    ],
    ['git@example.com:a/b.git#v1', { type: 'git', url: 'git@example.com:a/b.git', path: '', ref: 'v1' }],
    ['git+ssh://git@example.com/a/b.git', { type: 'git', url: 'ssh://git@example.com/a/b.git', path: '' }],
    [
      'https://gitlab.example.com/a/b/-/tree/main/c',
      { type: 'git', url: 'https://gitlab.example.com/a/b.git', path: 'c', ref: 'main' },
    ],
    ['https://example.com/pr.md', { type: 'file', url: 'https://example.com/pr.md' }],
    ['https://skills.example.com', { type: 'site', url: 'https://skills.example.com/' }],
    ['vendor/skills', { type: 'folder', path: 'vendor/skills' }],
    ['C:\\skills', { type: 'folder', path: 'C:\\skills' }],
  ])('%s', (text, spec) => expect(parse(text)).toEqual(spec));

  test.each([
    '--upload-pack=x',
    'git+ssh://-oProxyCommand=x/a',
    'git@host:a#--upload-pack=x',
    'ext::sh -c x',
    'git+ext://x',
    'acme/kit/../x',
    'https://me:hunter2@example.com',
    'https://example.com/a.md?token=hunter2',
  ])('%s is refused', async (text) => {
    expect(await failureOf(() => parse(text))).toMatchObject({
      code: 'INVALID_SOURCE',
      message: expect.not.stringContaining('hunter2'),
    });
  });

  test('no string crashes the parser, or yields a git option', () => {
    const piece = fc.constantFrom(
      'git+',
      'ssh://',
      'https://',
      'file://',
      'github:',
      'git@',
      'a',
      'b.git',
      '-',
      '--x',
      '/',
      ':',
      '#',
      '..',
      '%',
      '@',
      ' ',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
        try {
          const { url = '', ref = '' } = parse(pieces.join(''));
          expect(url).not.toMatch(/^-/);
          expect(ref).not.toMatch(/^-/);
        } catch (error) {
          expect(error.code).toBe('INVALID_SOURCE');
        }
      }),
      { numRuns: 5000 },
    );
  });
});

test('a page of Azure Repos gives the repository, the branch and the folder', () => {
  expect(
    parseSource('https://dev.azure.com/o/p/_git/kit?path=/skills/tea/SKILL.md&version=GBnext/x&_a=preview', {
      isFolder: () => false,
    }),
  ).toEqual({ type: 'git', url: 'https://dev.azure.com/o/p/_git/kit', ref: 'next/x', path: 'skills/tea' });
});

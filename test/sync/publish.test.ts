import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { publish } from 'skillfold';
import { expect, test } from 'vitest';
import { isWindows } from '../support/needs.js';
import { NGINX, nginx } from '../support/nginx.js';
import { INDEX, serve, sha256 } from '../support/remotes.js';
import { agent, plugin, REPOSITORY, sandbox, skill, treeOf } from '../support/sandbox.js';

const LONG_NAME = `references/${'é'.repeat(60)}.md`;

const LIBRARY = {
  'lib/plain/SKILL.md': skill('plain', 'Version 1.'),
  'lib/Long Title/SKILL.md': `---\ndescription: ${'word '.repeat(300)}\n---\nBody.\n`,
  'lib/rich/SKILL.md': skill('rich'),
  [`lib/rich/${LONG_NAME}`]: 'Deep.',
  'lib/rich/.env': 'PRIVATE',
  ...plugin('lib/p', 'p'),
  'lib/p/skills/twin/SKILL.md': skill('twin', 'From p.'),
  ...plugin('lib/q', 'q'),
  'lib/q/skills/twin/SKILL.md': skill('twin', 'From q.'),
  'lib/agents/helper.md': agent('skills: [rich]'),
  'lib/templates/note.md': 'Note.',
  'lib/workflows/ship.yaml': 'name: ship\nsteps: [Build]\n',
};

test('the index is valid for any v0.2 client', async () => {
  const box = sandbox(LIBRARY);
  const { index } = await box.json('publish', 'lib', '--out', 'site');
  const { $schema, skills, ...extra } = JSON.parse(readFileSync(index, 'utf8'));
  expect(index).toEqual(box.path(`site${INDEX}`));
  expect($schema).toBe('https://schemas.agentskills.io/discovery/0.2.0/schema.json');
  expect(skills.map(({ name }) => name).sort()).toEqual(['long-title', 'p-twin', 'plain', 'q-twin', 'rich']);
  expect(Object.keys(extra)).toEqual(['agents', 'templates', 'workflows']);
  for (const { name, type, url, digest, description } of skills) {
    const bytes = readFileSync(join(dirname(index), url));
    expect(digest).toBe(`sha256:${sha256(bytes)}`);
    expect(description.length).toBeLessThanOrEqual(1024);
    if (type === 'skill-md') expect(bytes.toString()).toContain(`name: ${name}\n`);
  }
});

test('equal files give an equal site, and publishing again writes nothing', async () => {
  const [one, other] = [sandbox(LIBRARY), sandbox(LIBRARY)];
  utimesSync(other.path('lib/rich/SKILL.md'), 1, 1);
  for (const box of [one, other]) await box.run('publish', 'lib', '--out', 'site');
  expect(treeOf(one.path('site'))).toEqual(treeOf(other.path('site')));
  const before = treeOf(one.path('site'), { stamps: true });
  await one.run('publish', 'lib', '--out', 'site');
  expect(treeOf(one.path('site'), { stamps: true })).toEqual(before);
});

test('a skill that cannot be read does not vanish from a live site', async () => {
  const box = sandbox(LIBRARY);
  await box.run('publish', 'lib', '--out', 'site');
  const before = box.read(`site${INDEX}`);
  box.write({ 'lib/plain/SKILL.md': '' });
  expect((await box.run('publish', 'lib', '--out', 'site')).code).toBe(1);
  expect(box.read(`site${INDEX}`)).toEqual(before);
});

test('behind nginx, every publish is seen, even within one second, and old locks still install', async ({ skip }) => {
  skip(!NGINX, 'nginx is not installed');
  const author = sandbox({ ...LIBRARY, 'lib/rich/run.sh': 'echo' });
  chmodSync(author.path('lib/rich/run.sh'), 0o755);
  const release = (number) => {
    author.write({ 'lib/plain/SKILL.md': skill('plain', `Version ${number}.`) });
    return publish('lib', { out: 'site', cwd: author.root, env: author.env });
  };
  await release(1);
  const user = sandbox();
  const sources = await user.sources();
  await sources.add(await nginx(author), { name: 'team' });
  const registry = await user.open();
  expect((await registry.activate('helper')).loaded).toEqual(['team:rich']);
  expect((await registry.read('rich', LONG_NAME)).text).toBe('Deep.');
  expect(registry.resolve('ship', { kind: 'workflow' }).item.id).toBe('team:ship');
  expect((await registry.template('note')).text).toBe('Note.');
  const first = treeOf(user.root);
  expect(first['.skills/sources/team/skills/rich/run.sh']).toBe('echo (x)');
  expect(Object.values(first)).not.toContain('PRIVATE');
  expect(await sources.sync()).toMatchObject({ requests: 1, bytes: 0 });

  for (const number of [2, 3, 4, 5]) {
    await release(number);
    expect(await sources.sync()).toMatchObject({ updated: ['team:plain'], requests: 2 });
  }
  const latecomer = sandbox({
    'registry.yaml': first['registry.yaml'],
    'registry.lock.json': first['registry.lock.json'],
  });
  await latecomer.run('install');
  expect(treeOf(latecomer.root)).toEqual(first);
});

test.skipIf(isWindows)("Vercel's client installs every skill of a published site, however it was saved", async () => {
  const odd = {
    colon: '---\nname: colon\ndescription: Use when: x\n---\nBody.',
    hint: '---\nname: hint\ndescription: H.\nargument-hint: [a] [b]\n---\nBody.',
    bare: '---\nname: bare\n---\nFirst paragraph.',
    blank: `\n${skill('blank')}`,
    2048: skill('2048'),
    windows: `\ufeff${skill('windows').replaceAll('\n', '\r\n')}`,
    rich: skill('rich'),
  };
  const deep = `references/${'a'.repeat(70)}/${'b'.repeat(70)}.md`;
  const author = sandbox({
    ...Object.fromEntries(Object.entries(odd).map(([name, text]) => [`lib/${name}/SKILL.md`, text])),
    [`lib/rich/${deep}`]: 'Deep.',
  });
  const hasKey = spawnSync('ssh-keygen', ['-q', '-N', '', '-t', 'ed25519', '-f', author.path('key')]).status === 0;
  await author.run('publish', 'lib', '--out', 'site', '--release', '1.0.0', ...(hasKey ? ['--sign', 'key'] : []));
  expect(author.has('site/.nojekyll')).toBe(true);
  const files = Object.keys(treeOf(author.path('site'))).map((file) => [
    `/${file}`,
    readFileSync(author.path(`site/${file}`)),
  ]);
  const server = await serve(Object.fromEntries(files));

  const user = sandbox({}, { DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1' });
  const client = join(REPOSITORY, 'node_modules/vercel-skills/bin/cli.mjs');
  await promisify(execFile)(
    process.execPath,
    [
      '--import',
      new URL('../support/lend-glob.mjs', import.meta.url).href,
      client,
      'add',
      server.url,
      '--yes',
      '--skill',
      '*',
      '--agent',
      'claude-code',
    ],
    { cwd: user.root, env: user.env },
  );
  expect(await user.ids()).toEqual(Object.keys(odd).sort());
  expect(user.read(`.claude/skills/rich/${deep}`)).toBe('Deep.');
});

test('behind nginx with a rate limit, a site of many skills still installs', async ({ skip }) => {
  skip(!NGINX, 'nginx is not installed');
  const author = sandbox(
    Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`lib/s${at}/SKILL.md`, skill(`s${at}`)])),
  );
  await author.run('publish', 'lib', '--out', 'site');
  const url = await nginx(author, {
    http: 'limit_req_zone $binary_remote_addr zone=all:1m rate=10r/s;',
    server: 'limit_req zone=all;',
  });
  expect((await sandbox().json('add', url)).added).toHaveLength(30);
});

test('a release never changes, and neither an old nor an early one displaces the newest', async () => {
  const box = sandbox();
  const release = (version, text = version) => {
    box.write({ 'lib/a/SKILL.md': skill('a', `Is ${text}.`) });
    return box.json('publish', 'lib', '--out', 'site', '--release', version);
  };
  for (const version of ['1.0.0', '2.0.0', '1.0.1', '3.0.0-beta.1']) await release(version);
  expect(JSON.parse(box.read(`site${INDEX}`)).skills[0].description).toBe('Is 2.0.0.');
  expect((await release('1.0.0', 'other')).error.code).toBe('ALREADY_EXISTS');
  expect((await release('one')).error.code).toBe('USAGE');
  expect(await box.run('publish', 'lib', '--out', 'site', '--version', '4.0.0')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--release'),
  });
});

test('a first release with an unreadable skill is not made, so its version stays free', async () => {
  const box = sandbox({ 'lib/a/SKILL.md': skill('a'), 'lib/b/SKILL.md': '' });
  const release = () => box.json('publish', 'lib', '--out', 'site', '--release', '1.0.0');
  expect((await release()).error.code).toBe('INVALID_FILE');
  box.write({ 'lib/b/SKILL.md': skill('b') });
  expect((await release()).items).toHaveLength(2);
});

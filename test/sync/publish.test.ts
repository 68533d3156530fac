import { spawn } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, utimesSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { publish } from 'skillfold';
import { expect, onTestFinished, test, vi } from 'vitest';
import { INDEX, sha256 } from '../support/remotes.js';
import { agent, plugin, sandbox, skill, treeOf } from '../support/sandbox.js';

const NGINX = ['/usr/sbin/nginx', '/usr/local/bin/nginx', '/opt/homebrew/bin/nginx'].find(existsSync);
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

async function nginx(box) {
  const probe = createServer();
  await new Promise((resolve) => probe.listen(0, '127.0.0.1', resolve));
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((name) => `${name}_temp_path temp;`)
    .join(' ');
  const site = `server { listen 127.0.0.1:${port}; root "${box.path('site')}"; }`;
  box.write({
    '../nginx.conf': `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${temporary} ${site} }`,
  });
  const child = spawn(NGINX, ['-p', box.base, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: 'ignore' });
  onTestFinished(() => child.kill());
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(url), { timeout: 20_000 });
  return url;
}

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

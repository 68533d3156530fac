import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { site } from '../support/remotes.js';
import { REPOSITORY, sandbox, skill, treeOf } from '../support/sandbox.js';

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
const KILL_SWITCH = join(REPOSITORY, 'test/support/kill-switch.cjs');

const release = (tag) =>
  Object.fromEntries(
    NAMES.map((name) => [
      name,
      { 'SKILL.md': skill(name, `Tag ${tag}.`), 'one.md': `${name} one ${tag}`, 'two.md': `${name} two ${tag}` },
    ]),
  );

/** The tag of the one release that a reader sees, having checked that every file of every skill is from it. */
async function releaseSeen(box) {
  const registry = await box.open();
  const tag = /Tag (\w+)/.exec(registry.resolve('a').item.description)[1];
  expect(registry.list().map(({ name, description }) => [name, description])).toEqual(
    NAMES.map((name) => [name, `Tag ${tag}.`]),
  );
  for (const name of NAMES)
    for (const file of ['one', 'two'])
      expect((await registry.read(name, `${file}.md`)).text).toBe(`${name} ${file} ${tag}`);
  return tag;
}

test('after SIGKILL at any moment a reader sees one whole release, and the next sync finishes the job', {
  timeout: 600_000,
}, async () => {
  const server = await site(release('start'));
  const box = sandbox({ 'registry.yaml': `sources: {team: "${server.url}"}` });
  const sources = await box.sources();
  await sources.sync();
  const syncKilledAt = (step) =>
    box.start(['sync'], {
      env: { NODE_OPTIONS: `--require ${JSON.stringify(KILL_SWITCH)}`, KILL_AT_STEP: String(step) },
    }).done;

  server.publish(release('count'));
  const steps = Number(/steps: (\d+)/.exec((await syncKilledAt(0)).stderr)[1]);
  // Every step of the swap at the end, and an even spread of those before it.
  const moments = [
    ...Array.from({ length: 60 }, (_, at) => 1 + Math.floor((at * (steps - 50)) / 60)),
    ...Array.from({ length: 50 }, (_, at) => steps - 49 + at),
  ];
  const seen = { old: 0, new: 0, kills: 0 };
  let previous = 'count';
  for (const [round, step] of moments.entries()) {
    const tag = `r${round}`;
    server.publish(release(tag));
    if ((await syncKilledAt(step)).code !== 0) seen.kills++;
    const visible = await releaseSeen(box);
    expect([previous, tag]).toContain(visible);
    seen[visible === tag ? 'new' : 'old']++;

    expect((await sources.sync()).failed).toEqual([]);
    expect(await releaseSeen(box)).toEqual(tag);
    expect((await sources.verify()).ok).toBe(true);
    expect(readdirSync(box.root).sort()).toEqual(['.skills', 'registry.lock.json', 'registry.yaml']);
    expect(readdirSync(box.path('.skills/sources')).sort()).toEqual(['.gitignore', '.receipts', 'team']);
    previous = tag;
  }
  expect(seen.kills).toBeGreaterThanOrEqual(100);
  expect(Math.min(seen.old, seen.new)).toBeGreaterThan(5);
});

test('concurrent adds and syncs in one project lose nothing', async () => {
  const servers = await Promise.all(NAMES.map((name) => site({ [name]: skill(name) })));
  const box = sandbox({ 'registry.yaml': '# Ours\n' });
  const results = await Promise.all([
    ...servers.map(({ url }, at) => box.run('add', url, '--name', NAMES[at])),
    box.run('sync'),
    box.run('sync'),
  ]);
  expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(results.map(() => [0, '']));
  expect(Object.keys(JSON.parse(box.read('registry.lock.json')).sources)).toEqual(NAMES);
  expect(await box.ids()).toEqual(NAMES.map((name) => `${name}:${name}`));
  expect((await box.json('verify')).ok).toBe(true);
});

test('projects that share a cache can sync at once', async () => {
  const server = await site(release('one'));
  const cache = sandbox().path('cache');
  const boxes = NAMES.slice(0, 5).map(() =>
    sandbox({ 'registry.yaml': `sources: {team: "${server.url}"}` }, { SKILLFOLD_CACHE: cache }),
  );
  const results = await Promise.all(boxes.map((box) => box.run('sync')));
  expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(results.map(() => [0, '']));
  for (const box of boxes) expect(treeOf(box.root)).toEqual(treeOf(boxes[0].root));
});

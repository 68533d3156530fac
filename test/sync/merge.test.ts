import fc from 'fast-check';
import { expect, test } from 'vitest';
import { repository } from '../support/remotes.js';
import { sandbox, skill, treeOf } from '../support/sandbox.js';

const text = (...lines) => skill('a', 'A.', lines.join('\n\nKept.\n\n'));
const UPSTREAM = 'skills/a/SKILL.md';
const FLOW = (last) => `name: ship\nsteps: [Build, ${last}]\n`;

async function edited(how) {
  const repo = repository({
    [UPSTREAM]: text('One', 'Two'),
    'skills/a/old.md': 'Old.',
    'workflows/ship.yaml': FLOW('Ship'),
  });
  const box = sandbox();
  const sources = await box.sources();
  await sources.add(repo.url, { name: 'team' });
  if (how === 'ejected') await sources.eject('a');
  const folder = how === 'ejected' ? '.skills/skills/a' : '.skills/sources/team/skills/a';
  box.write({ [`${folder}/SKILL.md`]: text('Mine', 'Two'), [`${folder}/mine.md`]: 'My notes.' });
  return { repo, box, sources, folder, load: async () => (await (await box.open()).load('a')).text };
}

test.each(['ejected', 'in place'])('edits made %s survive two updates', async (how) => {
  const { repo, box, sources, folder, load } = await edited(how);
  for (const last of ['Theirs', 'Later']) {
    repo.commit({ [UPSTREAM]: text('One', last), 'skills/a/new.sh': last });
    const before = treeOf(box.root);
    expect((await sources.sync({ merge: true, dryRun: true })).merged).toEqual(['team:a']);
    expect(treeOf(box.root)).toEqual(before);
    expect(await sources.sync({ merge: true })).toMatchObject({ merged: ['team:a'], failed: [] });
    expect(await load()).toContain(`Mine\n\nKept.\n\n${last}`);
    expect([box.read(`${folder}/mine.md`), box.read(`${folder}/new.sh`)]).toEqual(['My notes.', last]);
  }
  for (const merge of [true, false])
    expect(await sources.sync({ merge })).toMatchObject({ merged: [], changedSources: [], failed: [] });
  expect(await sources.remove('team:ship')).toMatchObject({ removed: ['team:ship'], failed: [] });
  expect(await load()).toContain('Mine');
});

test.each(['ejected', 'in place'])('a conflict with edits made %s changes nothing until it is settled', async (how) => {
  const { repo, box, sources, folder, load } = await edited(how);
  repo.commit({ [UPSTREAM]: text('Theirs', 'Two'), 'skills/a/old.md': 'Newer.' });
  const before = treeOf(box.path(folder));
  const { failed, conflicts } = await sources.sync({ merge: true });
  expect(failed).toMatchObject([{ code: 'MERGE_CONFLICT', message: expect.stringContaining('SKILL.md.conflict') }]);
  expect(box.read(conflicts[0].resolveIn)).toContain('<<<<<<< yours\nMine\n');
  box.write({ [conflicts[0].resolveIn]: box.read(conflicts[0].resolveIn).replace(/^[<>]{7}.*/gm, '') });
  expect((await box.run('sync', '--merge')).code).toBe(1);
  expect(treeOf(box.path(folder))).toEqual(before);
  box.write({ [conflicts[0].resolveIn]: text('Both', 'Two') });
  expect((await sources.sync({ merge: true })).failed).toEqual([]);
  expect([await load(), box.read(`${folder}/old.md`)]).toEqual([expect.stringContaining('Both'), 'Newer.']);
});

test("a fresh clone with other line ends merges, although the lock has left the copy's base", async () => {
  const { repo, box, sources } = await edited('ejected');
  repo.commit({ [UPSTREAM]: text('One', 'Theirs') });
  expect((await sources.sync()).diagnostics).toMatchObject([{ code: 'update-shadowed' }]);
  expect((await box.run('sync', '--check')).code).toBe(1);
  const committed = Object.entries(treeOf(box.root)).filter(([file]) => !file.startsWith('.skills/sources'));
  const clone = sandbox(
    Object.fromEntries(committed.map(([file, content]) => [file, content.replaceAll('\n', '\r\n')])),
  );
  expect((await clone.json('diff', 'a')).files.map(({ side, path }) => `${side} ${path}`)).toEqual([
    `local ${UPSTREAM}`,
    'local skills/a/mine.md',
    `upstream ${UPSTREAM}`,
  ]);
  await clone.run('sync', '--merge');
  expect(clone.read('.skills/skills/a/SKILL.md')).toBe(text('Mine', 'Theirs').replaceAll('\n', '\r\n'));
});

test('a copy that the first release ejected, which has no record, merges too', async () => {
  const { repo, box, sources, load } = await edited('ejected');
  box.remove('.skills/ejected');
  repo.commit({ [UPSTREAM]: text('One', 'Theirs') });
  await sources.sync({ merge: true });
  expect(await load()).toMatch(/Mine.*Theirs/s);
});

test('an ejected workflow takes over its runs', async () => {
  const { box, sources } = await edited('ejected');
  await (await box.open()).workflows.start('run.md', { workflow: 'team:ship' });
  box.write({ [(await sources.eject('ship')).path]: FLOW('Celebrate') });
  expect((await (await box.open()).workflows.done('run.md')).text).toContain('Celebrate');
});

test('a merge keeps every change of both sides, or changes nothing', async () => {
  const { repo, box, sources, folder } = await edited('ejected');
  const places = fc.subarray([0, 1, 2, 3, 4, 5]);
  let round = 0;
  await fc.assert(
    fc.asyncProperty(places, places, async (mine, theirs) => {
      const file = `round-${round++}.md`;
      const version = (...sides) =>
        [0, 1, 2, 3, 4, 5]
          .map((at) => `${sides.find(([, changed]) => changed.includes(at))?.[0] ?? 'Base'} ${at}\nKept ${at}.\n`)
          .join('');
      repo.commit({ [`skills/a/${file}`]: version() });
      await sources.sync({ merge: true });
      box.write({ [`${folder}/${file}`]: version(['Mine', mine]) });
      repo.commit({ [`skills/a/${file}`]: version(['Theirs', theirs]), 'round.txt': file });
      const { conflicts } = await sources.sync({ merge: true });
      const clashes = mine.some((at) => theirs.includes(at));
      expect(conflicts).toHaveLength(Number(clashes));
      expect(box.read(`${folder}/${file}`)).toBe(version(['Mine', mine], ['Theirs', clashes ? [] : theirs]));
      for (const { resolveIn } of conflicts) box.write({ [resolveIn]: 'Settled.' });
    }),
    { seed: 1, numRuns: 12 },
  );
});

test.each(['ejected', 'in place'])('a file where edits made %s have a folder is a conflict', async (how) => {
  const { repo, box, sources, folder } = await edited(how);
  box.write({ [`${folder}/ref/mine.md`]: 'Mine.' });
  repo.commit({ 'skills/a/ref': 'A file.' });
  expect((await sources.sync({ merge: true })).failed).toMatchObject([{ code: 'MERGE_CONFLICT' }]);
  expect(box.read(`${folder}/ref/mine.md`)).toBe('Mine.');
});

test('a copy whose original is gone is named, and still shows its changes', async () => {
  const { sources } = await edited('ejected');
  expect((await sources.remove('team:a')).diagnostics).toMatchObject([{ code: 'orphaned-copy' }]);
  expect((await sources.diff('a')).files[0]).toMatchObject({ side: 'local', patch: expect.stringContaining('+Mine') });
});

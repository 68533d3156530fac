import { expect, test } from 'vitest';
import { hookText, START } from '../support/hosts.js';
import { connectClient } from '../support/mcp.js';
import { CLI, skill } from '../support/sandbox.js';
import { synced, version } from '../support/synced.js';

const SOON = { timeout: 30_000 };

test("a clone is installed from the store, and from the network only by the user's own setting", async () => {
  const { server, clone, cache } = await synced();
  const [near, far] = [clone({ SKILLFOLD_CACHE: cache }), clone()];
  await expect.poll(() => hookText(near, 'claude', START), SOON).toContain('Version 1.');
  far.write({ 'registry.yaml': `${far.read('registry.yaml')}autoInstall: true\n` });
  expect(await hookText(far, 'claude', START)).toContain('missing or out of date');
  expect((await connectClient(far)).client.getInstructions()).toContain('missing or out of date');
  expect(server.requests()).toEqual([]);
});

test('a running server follows a rollback, and an edit stops the install but not the withdrawal', async () => {
  const { server, box, sources } = await synced();
  const first = box.read('registry.lock.json');
  server.publish({ ...version(2), c: skill('c') });
  await sources.sync();
  const { call } = await connectClient(box, { args: [CLI, 'mcp', '--host', 'claude'] });
  const edit = '.skills/sources/team/skills/b/notes.md';
  box.write({ 'registry.lock.json': first, [edit]: 'Mine.' });
  expect(await call('load_skill', { name: 'c' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('no longer in the lock'),
  });
  expect([await box.ids(), box.read(edit)]).toEqual([['team:a', 'team:b'], 'Mine.']);
  box.remove(edit);
  await expect.poll(async () => (await call('list_skills')).text, SOON).toContain('Version 1.');
});

import { site } from './remotes.js';
import { sandbox, skill, treeOf } from './sandbox.js';

export const version = (number) => ({
  a: skill('a', `Version ${number}.`),
  b: { 'SKILL.md': skill('b'), 'run.sh': 'echo', 'notes.md': 'Notes.\n' },
});

/** A project that has version 1 of a site, as the source `team`. */
export async function synced(settings = '') {
  const server = await site(version(1));
  const box = sandbox({ 'registry.yaml': `${settings}sources:\n  team: ${server.url}\n` });
  const sources = await box.sources();
  await sources.sync();
  server.requests();
  const clone = (variables) =>
    sandbox(
      { 'registry.yaml': box.read('registry.yaml'), 'registry.lock.json': box.read('registry.lock.json') },
      variables,
    );
  return {
    server,
    box,
    sources,
    clone,
    cache: box.path('~/.cache/skillfold'),
    project: () => treeOf(box.root, { stamps: true }),
  };
}

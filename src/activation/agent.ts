import { basename, extname, resolve } from 'node:path';
import { memoize } from '../cache/memo.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { isFile, realPathOrUndefined } from '../fs/paths.js';
import { type AgentFile, bareEntry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import type { Manifest } from './manifest.js';

export interface Agent extends AgentFile {
  readonly manifest: Manifest;
}

/** What ends in `.md` or holds a slash is a file; anything else is a name. */
export function isAgentPath(nameOrFile: string): boolean {
  return /\.md$|[/\\]/i.test(nameOrFile);
}

export function findAgent(snapshot: Snapshot, nameOrFile: string): AgentFile {
  if (!isAgentPath(nameOrFile)) return snapshot.resolve('agent', nameOrFile);
  const path = resolve(snapshot.workspace.cwd, nameOrFile);
  const name = basename(path, extname(path));
  if (!isFile(path)) {
    throw new SkillfoldError('NOT_FOUND', `there is no agent file ${path}`, {
      hint: `Check the path, or give a name without ".md": \`skillfold list --kind agent\` shows them.`,
    });
  }
  // A file that the registry knows keeps its plugin, in which its skills are looked for first.
  const known = snapshot
    .names('agent')
    .named(name)
    .find((entry) => realPathOrUndefined(entry.path) === realPathOrUndefined(path));
  return known ?? { ...bareEntry({ kind: 'agent', name, path }), isNamed: true };
}

export async function openAgent(snapshot: Snapshot, named: string | AgentFile): Promise<Agent> {
  const agent = typeof named === 'string' ? findAgent(snapshot, named) : named;
  const { path } = agent;
  const guard = snapshot.guardOf(agent);
  // The cache may hold what another project was allowed to read.
  guard.checkRead(path);
  const { cacheFolder, settings } = snapshot.workspace;
  const manifest = await memoize<Manifest>(cacheFolder, ['manifest', path, settings.limits], async (recorder) => {
    const { readManifest } = await import('./manifest.js');
    recorder.observe(path);
    return readManifest(path, guard);
  });
  return { ...agent, manifest };
}

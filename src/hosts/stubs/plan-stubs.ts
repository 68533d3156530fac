import { join } from 'node:path';
import { memoize } from '../../cache/memo.js';
import type { StampRecorder } from '../../cache/stamps.js';
import { skippedFileWarning } from '../../errors/diagnostics.js';
import { isTemporaryName, sweepTemporaries, writeAtomically } from '../../fs/atomic-write.js';
import { removeEntry } from '../../fs/entries.js';
import { isFile, namesIn } from '../../fs/paths.js';
import { flatNames } from '../../items/flat-copy.js';
import type { Entry } from '../../items/item.js';
import { openSnapshot } from '../../registry/open-snapshot.js';
import { unique } from '../../util/collections.js';
import { guardFor, openWorkspace, type Workspace } from '../../workspace/workspace.js';
import { type HostChanges, joinPlans } from '../file-change.js';
import { type HostPaths, tiersOf } from '../host-paths.js';
import { planIgnore } from '../ignore-file.js';
import { usersOwnTest } from '../users-items.js';
import { type HostView, openView } from '../view.js';
import { AGENT_FORMATS, defineAgent, hostedAgents } from './agents.js';
import { commandSkills, renderCommand } from './commands.js';
import { markStub, readStub } from './stub-file.js';

/** What a stub's file is to hold, by its name without the extension. `taken` are the names of the user's own files. */
type StubMaker = (taken: readonly string[]) => { name: string; entry: Entry; render: () => string | Promise<string> }[];

/** Makes the stubs in a host's folders those of the tier's items; unless wanted, removes them all. */
export async function planStubs(host: HostPaths, workspace: Workspace, isWanted: boolean): Promise<HostChanges> {
  const { hasCommandFiles, agentFormat } = host.row;
  const view = isWanted && (hasCommandFiles || agentFormat) ? await viewOfTier(host, workspace) : undefined;
  const plans: HostChanges[] = [];
  if (hasCommandFiles) {
    const commands: StubMaker = (taken) =>
      view
        ? [
            ...flatNames(commandSkills(view), {
              taken: [...taken, ...(host.row.ownCommands ?? [])],
              allowsUnicode: true,
            }),
          ].map(([entry, name]) => ({
            name,
            entry,
            render: () => renderCommand(view.snapshot, entry),
          }))
        : [];
    plans.push(await planFolder(host, workspace, 'command', '.md', commands));
  }
  if (agentFormat) {
    const { extension, render } = AGENT_FORMATS[agentFormat];
    const agents: StubMaker = (taken) =>
      view
        ? hostedAgents(view, taken).map((agent) => ({
            ...agent,
            render: async () => render(await defineAgent(view, agent)),
          }))
        : [];
    plans.push(await planFolder(host, workspace, 'agent', extension, agents));
  }
  return joinPlans(plans);
}

/** A project's stubs never hold the user's own items, and the user's never a project's. */
async function viewOfTier({ name, tier }: HostPaths, current: Workspace): Promise<HostView> {
  const workspace = await openWorkspace({
    cwd: current.root,
    env: current.variables,
    project: tier === 'project',
    user: current.user !== undefined,
  });
  const all = await openSnapshot(workspace, {});
  const snapshot = tier === 'project' ? all.without(await usersOwnTest(workspace)) : all;
  return (await openView(name, snapshot)).with({ tiers: [tier] });
}

function stubFolder({ folder }: HostPaths, kind: 'command' | 'agent'): string {
  return join(folder, `${kind}s`);
}

async function planFolder(
  host: HostPaths,
  workspace: Workspace,
  what: 'command' | 'agent',
  extension: string,
  make: StubMaker,
): Promise<HostChanges> {
  const [folder, guard] = [stubFolder(host, what), guardFor(host.tier, workspace)];
  const pathOf = (name: string): string => join(folder, name + extension);
  const names = guard.mayRead(folder)
    ? namesIn(folder).flatMap((file) => (file.endsWith(extension) ? file.slice(0, -extension.length) : []))
    : [];
  const present = new Map(names.map((name) => [name, readStub(pathOf(name), guard)?.text]));
  const stubs = make(names.filter((name) => present.get(name) === undefined).map((name) => name.toLowerCase()));
  const plan: HostChanges = { changes: [], diagnostics: [] };
  if (stubs.length === 0 && !guard.mayRead(folder)) return plan;
  try {
    guard.checkWrite(folder);
    const wanted = new Map<string, string>();
    for (const { name, entry, render } of stubs) {
      try {
        wanted.set(name, markStub(entry.id, await render()));
      } catch (error) {
        plan.diagnostics.push(skippedFileWarning(entry.path, error));
      }
    }
    for (const name of unique([...wanted.keys(), ...names])) {
      const [path, text, earlier] = [pathOf(name), wanted.get(name), present.get(name)];
      if (text === earlier) continue;
      const apply = (): void =>
        text === undefined ? removeEntry(path, guard) : writeAtomically(path, text, guard, { durable: false });
      plan.changes.push({
        path,
        what,
        action: text === undefined ? 'remove' : earlier === undefined ? 'create' : 'update',
        apply,
      });
    }
    const files = [...wanted.keys()].sort().map((name) => name + extension);
    // No stub is ever there without its line in .gitignore.
    const ignoring = host.tier === 'project' ? planIgnore(folder, files, workspace) : [];
    plan.changes.splice(files.length > 0 ? 0 : plan.changes.length, 0, ...ignoring);
    if (namesIn(folder).some(isTemporaryName))
      plan.changes.unshift({
        path: folder,
        what: 'unfinished files',
        action: 'update',
        apply: () => sweepTemporaries(folder, guard),
      });
    return plan;
  } catch (error) {
    return { changes: [], diagnostics: [skippedFileWarning(folder, error)] };
  }
}

/** For a hook: brings the stubs up to date, at no cost while nothing has changed. Gives the files that it changed. */
export async function refreshStubs({ name, connection, snapshot }: HostView): Promise<string[]> {
  const { workspace, revision } = snapshot;
  const hosts = tiersOf(name, workspace).filter(({ tier }) => connection.tiers.includes(tier));
  const changed: string[] = [];
  const refresh = async (recorder: StampRecorder): Promise<boolean> => {
    for (const host of hosts) {
      for (const kind of ['command', 'agent'] as const) recorder.observe(stubFolder(host, kind));
      for (const { path, apply } of (await planStubs(host, workspace, true)).changes) {
        apply();
        changed.push(path);
      }
    }
    return true;
  };
  // A folder that cannot be written costs the menu entries, never the session.
  await memoize(workspace.cacheFolder, ['stubs', name, workspace.cwd, connection.tiers], refresh, { revision }).catch(
    () => {},
  );
  return changed;
}

/** The command or agent of this name in the host's folders. `id` is absent where the file is the user's own. */
export function findHostFile(
  { name: host, row, snapshot }: HostView,
  kind: 'command' | 'agent',
  name: string,
): { path: string; id?: string } | undefined {
  const extension =
    kind === 'command' ? row.hasCommandFiles && '.md' : row.agentFormat && AGENT_FORMATS[row.agentFormat].extension;
  if (!extension || /[/\\]/.test(name)) return undefined;
  for (const paths of tiersOf(host, snapshot.workspace)) {
    const path = join(stubFolder(paths, kind), name + extension);
    if (isFile(path)) return { path, id: readStub(path, guardFor(paths.tier, snapshot.workspace))?.id };
  }
  return undefined;
}

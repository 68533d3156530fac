import { basename, join } from 'node:path';
import { isWithin } from '../fs/paths.js';
import { type Entry, folderOf } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { sum } from '../util/collections.js';
import type { Host } from '../workspace/host.js';
import { CLIENTS, type ClientName, HOSTS } from '../workspace/host-table.js';
import { connectionOf } from './connection.js';
import { hostPathsOf, nativeFoldersOf } from './host-paths.js';
import type { Connection } from './settings/read-connection.js';
import { SkillsFolder } from './skills-folder.js';

/** Up to this many skills, every host that gives descriptions gives them whole. */
const MAX_SURELY_DESCRIBED = 30;

export async function openView(name: ClientName, snapshot: Snapshot): Promise<HostView> {
  return new HostView(name, snapshot, await connectionOf(name, snapshot.workspace));
}

/** The registry as a host sees it by itself. */
export class HostView {
  readonly row: Host;
  private readonly folders: readonly SkillsFolder[];
  private readonly plugins: readonly string[];

  constructor(
    readonly name: ClientName,
    readonly snapshot: Snapshot,
    readonly connection: Connection,
  ) {
    const { workspace, roots } = snapshot;
    this.row = CLIENTS[name];
    this.folders = [hostPathsOf(name, workspace, 'user'), hostPathsOf(name, workspace, 'project')]
      .flatMap((host) => nativeFoldersOf(host, workspace))
      .map((path) => new SkillsFolder(path, workspace.guard, this.row.listing.isRecursive));
    this.plugins = roots
      .filter(({ plugin, source, packageName }) => plugin !== undefined && source === undefined && !packageName)
      .map(({ path }) => path);
  }

  /** The same, as it would be with other settings. */
  with(changes: Partial<Connection>): HostView {
    return new HostView(this.name, this.snapshot, { ...this.connection, ...changes });
  }

  /** Whether the host loads this very skill when the user types its name. */
  has(skill: Entry): boolean {
    if (this.isOverridden(skill)) return false;
    if (this.row.listing.hasPlugins && this.isInPlugin(skill)) return true;
    return this.folders.some(
      (folder) =>
        !this.connection.ignoredFolders.includes(folder.path) &&
        (folder.holdsSame(skill, this.snapshot) || folder.exported().has(skill.id)),
    );
  }

  /** Whether the host names this skill to its model. */
  lists(skill: Entry): boolean {
    const { switch: rule, hidesHidden } = this.row.listing;
    const isNamed = !this.connection.isListingOff || rule?.by === 'budget';
    return isNamed && !(skill.hidden && hidesHidden) && this.has(skill);
  }

  /** Whether the model is sure to have this skill's whole description from the host. */
  describes(skill: Entry): boolean {
    const count = sum(this.folders.map((folder) => folder.names().size));
    const isWhole =
      this.row.listing.givesDescriptions && !this.connection.isListingOff && count <= MAX_SURELY_DESCRIBED;
    return isWhole && !this.isInPlugin(skill) && this.lists(skill);
  }

  /** Whether the host would give a user's skill for the name of this one, a project's. Only Claude Code does. */
  isOverridden(skill: Entry): boolean {
    const [own] = this.folders;
    if (this.name !== 'claude' || skill.tier !== 'project' || !own?.names().has(basename(folderOf(skill))))
      return false;
    return !own.holdsSame(skill, this.snapshot);
  }

  /** Whether the host puts this skill in the context of an agent that lists these names. */
  preloads(skill: Entry, agent: Pick<Entry, 'path'>, names: readonly string[]): boolean {
    const isNamed = names.includes(this.isInPlugin(skill) ? skill.id : basename(folderOf(skill)));
    return this.name === 'claude' && isNamed && this.isHostsAgent(agent) && this.lists(skill);
  }

  /** Whether an agent is one of Claude Code's own, in its folders or its plugins. */
  isHostsAgent({ path }: Pick<Entry, 'path'>): boolean {
    const { workspace } = this.snapshot;
    const folders = [
      hostPathsOf('claude', workspace, 'user').folder,
      ...workspace.projectFolders.map((folder) => join(folder, HOSTS.claude.projectFolder)),
    ];
    return [...folders.map((folder) => join(folder, 'agents')), ...this.plugins].some((folder) =>
      isWithin(folder, path),
    );
  }

  private isInPlugin({ path, tier }: Entry): boolean {
    return tier === 'user' && this.plugins.some((folder) => isWithin(folder, path));
  }
}

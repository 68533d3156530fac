import { type Codec, memoFileOf, memoize } from '../cache/memo.js';
import { statOrUndefined } from '../fs/paths.js';
import { type Entry, idOf } from '../items/item.js';
import type { Root } from '../items/root.js';
import type { Scan } from '../items/scan.js';
import type { Workspace } from '../workspace/workspace.js';

export interface CachedScan extends Scan {
  /** New with each scan, and so whenever a file below the root has changed. */
  readonly revision: string;
  /** Items that it found, and that are not to be used. Never stored. */
  readonly withheld?: readonly Entry[];
}

export function cachedScan(root: Root, workspace: Workspace): Promise<CachedScan> {
  const { cacheFolder, guard } = workspace;
  return memoize(
    cacheFolder,
    inputsOf(root, workspace),
    async (recorder, earlier) => {
      const { scanWithReceipt } = await import('./scan-with-receipt.js');
      return { ...scanWithReceipt(root, guard, recorder, earlier), revision: Math.random().toString(36).slice(2) };
    },
    { codec: SCAN_CODEC },
  );
}

/** The size of a root's last scan, which tells how many items it has without a look at them. */
export function cachedScanBytes(root: Root, workspace: Workspace): number {
  return statOrUndefined(memoFileOf(workspace.cacheFolder, inputsOf(root, workspace)))?.size ?? 0;
}

/** What a project's root may lead to depends on the project. */
function inputsOf(root: Root, { guard, root: project }: Workspace): unknown[] {
  return ['scan', root, guard.limits, root.tier === 'project' && project];
}

/** What many entries have in common. */
type Traits = Omit<Entry, 'id' | 'name' | 'description' | 'path'>;

interface PackedHeader extends Omit<CachedScan, 'entries'> {
  readonly traits: readonly Traits[];
  /** For each entry, the position of its traits. */
  readonly positions: readonly number[];
}

/** A header in JSON, then each entry's name, description and path. */
const SCAN_CODEC: Codec<CachedScan> = {
  encode({ entries, ...rest }) {
    const texts = [''];
    const traits: Traits[] = [];
    const known = new Map<string, number>();
    const positions = entries.map((entry) => {
      const { name, description, path, aliases, plugin, formerPlugin, kind, hidden, bundleFolder, isCommand, isRoot } =
        entry;
      texts.push(name, description, path);
      // The other traits are the same throughout one root.
      const key = `${kind}:${hidden}:${isCommand}:${isRoot}:${plugin}:${formerPlugin}:${bundleFolder}:${aliases.join('\0')}`;
      if (!known.has(key)) known.set(key, traits.push(traitsOf(entry)) - 1);
      return known.get(key) ?? 0;
    });
    texts[0] = JSON.stringify({ ...rest, traits, positions } satisfies PackedHeader);
    return texts;
  },

  decode(texts) {
    const { traits, positions, ...rest }: PackedHeader = JSON.parse(texts[0] ?? '');
    const entries = positions.map((position, index): Entry => {
      const shared = traits[position] as Traits;
      const name = texts[3 * index + 1] ?? '';
      // Spelled out, since spreading takes several times as long.
      return {
        id: idOf(shared.plugin, name),
        name,
        aliases: shared.aliases,
        plugin: shared.plugin,
        formerPlugin: shared.formerPlugin,
        kind: shared.kind,
        tier: shared.tier,
        description: texts[3 * index + 2] ?? '',
        hidden: shared.hidden,
        path: texts[3 * index + 3] ?? '',
        source: shared.source,
        bundleFolder: shared.bundleFolder,
        installFolder: shared.installFolder,
        isCommand: shared.isCommand,
        isRoot: shared.isRoot,
        isInPackage: shared.isInPackage,
      };
    });
    return { ...rest, entries };
  },
};

function traitsOf({ id, name, description, path, ...traits }: Entry): Traits {
  return traits;
}
